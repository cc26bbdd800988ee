//! Sets of cells that span chunks.

use super::layout::lowest_first;
use super::{Band, Bits, ChunkPos, Layout, Region};
use crate::base::vector::IVector;

/// Some cells, without their contents.
#[derive(Clone, Debug, Default)]
pub(crate) struct CellSet<const N: usize> {
    /// No chunk stands twice, and no part is empty.
    pub parts: Vec<(ChunkPos<N>, Bits)>,
}

impl<const N: usize> FromIterator<IVector<N>> for CellSet<N> {
    /// For cells of a few chunks, in any order.
    fn from_iter<I: IntoIterator<Item = IVector<N>>>(cells: I) -> Self {
        let mut set = Self::default();
        for cell in cells {
            let chunk = ChunkPos::of_cell(cell);
            let part = set.parts.iter().rposition(|part| part.0 == chunk).unwrap_or_else(|| {
                set.parts.push((chunk, Bits::default()));
                set.parts.len() - 1
            });
            set.parts[part].1.add_cell(Layout::index(cell));
        }
        set
    }
}

impl<const N: usize> CellSet<N> {
    pub fn bands(&self) -> impl Iterator<Item = (ChunkPos<N>, Band<'_>)> {
        self.parts.iter().map(|(chunk, bits)| (*chunk, bits.band()))
    }

    /// Adds cells. The cells of one chunk have to be added one after another.
    #[inline]
    pub fn add(&mut self, chunk: ChunkPos<N>, cells: Band) {
        match self.parts.last_mut() {
            Some((last, bits)) if *last == chunk => bits.add(cells),
            _ => self.parts.push((chunk, cells.to_bits())),
        }
    }

    /// Adds a chunk that the set does not have yet, unless `cells` is empty.
    pub fn add_any(&mut self, chunk: ChunkPos<N>, cells: Bits) {
        if !cells.band().is_empty() {
            self.parts.push((chunk, cells));
        }
    }

    /// Puts the chunks in order, and joins the parts of each that has come to stand twice.
    pub fn tidy(&mut self) {
        self.parts.sort_by_key(|&(chunk, _)| chunk);
        self.parts.dedup_by(|later, first| {
            if later.0 == first.0 {
                first.1.add(later.1.band());
            }
            later.0 == first.0
        });
    }

    /// Adds the cells of another set, if it is tidy. It stays so.
    pub fn unite(&mut self, other: &Self) {
        for (chunk, cells) in other.bands() {
            match self.parts.binary_search_by_key(&chunk, |&(chunk, _)| chunk) {
                Ok(place) => self.parts[place].1.add(cells),
                Err(place) => self.parts.insert(place, (chunk, cells.to_bits())),
            }
        }
    }

    /// Its cells in one chunk, if it is tidy.
    #[inline]
    pub fn band_in(&self, chunk: ChunkPos<N>) -> Band<'_> {
        let place = self.parts.binary_search_by_key(&chunk, |&(chunk, _)| chunk);
        place.map_or(Band::default(), |place| self.parts[place].1.band())
    }

    /// Whether it has a cell, if it is tidy.
    #[inline]
    pub fn has(&self, cell: IVector<N>) -> bool {
        self.band_in(ChunkPos::of_cell(cell)).contains(Layout::index(cell))
    }

    /// Whether two sets that are tidy have the same cells.
    pub fn is_same(&self, other: &Self) -> bool {
        let is_same = |((a, own), (b, other)): ((_, Band), (_, Band))| a == b && own.nonzero().eq(other.nonzero());
        self.parts.len() == other.parts.len() && self.bands().zip(other.bands()).all(is_same)
    }

    pub fn cells(&self) -> impl Iterator<Item = IVector<N>> {
        self.bands().flat_map(|(chunk, cells)| cells.indices().map(move |index| chunk.cell(index)))
    }

    pub fn bounds(&self) -> Region<N> {
        self.bands().fold(Region::EMPTY, |all, (chunk, cells)| all.union(&cells.bounds().shifted(chunk.origin())))
    }

    /// A key that sorts sets by their lowest cells.
    pub fn lowest(&self) -> Option<[i32; 3]> {
        self.bands().filter_map(|(chunk, cells)| Some(lowest_first(chunk.cell(cells.indices().next()?)))).min()
    }
}
