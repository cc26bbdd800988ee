//! Asking which cells changed.

use rustc_hash::FxHashMap;

use crate::base::threads;
use crate::data::grid::{Band, Bits, Bookmark, Chunk, ChunkPos, Layout, Region, difference};
use crate::data::material::{ByteSet, MaterialFilter};
use crate::operations::paint::Style;
use crate::terrain::Terrain;

/// Fewer words than this are compared sooner than another thread wakes.
const LEAST_SHARED_WORDS: usize = 8192;

/// One reader's memory of a terrain's cells. A renderer, a physics engine and a saver each hold
/// their own, and none affects another.
///
/// It shares the chunks that it last saw, so it costs a copy of only those that have changed since.
/// It stays right however long it goes unread, and if the terrain is replaced by another.
///
/// ```
/// # use landslip::prelude::*;
/// # let mut terrain = Terrain2::bounded([256, 64])?;
/// let mut minimap = terrain.watch();
/// terrain.set_cell([70, 3], MaterialId::WOOD)?;
/// let changes = minimap.changes(&terrain);
/// assert_eq!((changes[0].chunk.0, changes[0].region), ([1, 0], Region::of_cell([70, 3])));
/// assert!(minimap.changes(&terrain).is_empty());
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ChangeCursor<const N: usize> {
    seen: FxHashMap<ChunkPos<N>, Chunk<N>>,
    bookmark: Bookmark,
    style: Style,
    only: Option<MaterialFilter>,
}

/// The cells of one chunk that are not as a cursor last saw them: in material, in color, or because
/// their material has a new look.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change<const N: usize> {
    /// The chunk.
    pub chunk: ChunkPos<N>,
    /// The tight box around the changed cells.
    pub region: Region<N>,
    cells: Bits,
}

impl<const N: usize> Change<N> {
    pub(crate) fn of(chunk: ChunkPos<N>, cells: Bits) -> Self {
        Self { chunk, region: cells.band().bounds().shifted(chunk.origin()), cells }
    }

    /// Exactly the cells that changed.
    pub fn cells(&self) -> impl Iterator<Item = [i32; N]> {
        self.cells.band().indices().map(|index| self.chunk.cell(index).into())
    }

    /// The chunk, and each neighbor that touches a changed cell, even at a corner. These are
    /// the chunks whose outlines or meshes may be out of date.
    pub fn affected_chunks(&self) -> impl Iterator<Item = ChunkPos<N>> + use<'_, N> {
        self.region.grown(1).chunks().filter(|near| self.meets(&near.region().grown(1)))
    }

    /// Whether a cell of a region changed.
    pub(crate) fn meets(&self, region: &Region<N>) -> bool {
        let part = self.region.intersection(region);
        !part.is_empty() && self.cells.band().meets_box(&self.chunk.clip(&part))
    }
}

impl<const N: usize> Terrain<N> {
    /// A cursor that has seen nothing, so its first read gives every cell that is not air.
    pub fn watch(&self) -> ChangeCursor<N> {
        ChangeCursor::default()
    }
}

impl<const N: usize> ChangeCursor<N> {
    /// A cursor that has seen nothing, and reports only the cells that are or were of some materials.
    #[must_use]
    pub fn only(self, materials: MaterialFilter) -> Self {
        Self { only: Some(materials), ..Self::default() }
    }

    /// What changed since the last call, each chunk once, in order. A cell that changed and changed
    /// back has not changed.
    #[must_use = "each change is reported once"]
    #[inline(never)]
    pub fn changes(&mut self, terrain: &Terrain<N>) -> Vec<Change<N>> {
        let grid = terrain.grid();
        let restyled = self.style.update(&terrain.state().store.materials, terrain.settings().seed);
        if restyled != ByteSet::EMPTY {
            self.bookmark = Bookmark::default();
        }
        let suspects = grid.suspects(&mut self.bookmark, || self.seen.keys().copied().collect());

        let (air, only) = (Chunk::default(), self.only.unwrap_or(MaterialFilter::ALL));
        let pairs = suspects.into_iter().map(|chunk| match grid.chunk(chunk) {
            Some(new) => (chunk, self.seen.insert(chunk, new.clone()), new),
            None => (chunk, self.seen.remove(&chunk), &air),
        });
        let shared = pairs.len() * Layout::<N>::WORDS > LEAST_SHARED_WORDS && threads::are_several();
        let changes = threads::map(shared, pairs, |(chunk, old, new)| {
            let mut cells = difference(old.as_ref().unwrap_or(&air), new, &only);
            let is_restyled = |phase, byte| restyled.contains(byte) && only.admits(phase, byte);
            cells.add(new.select(Band::full::<N>(), is_restyled).band());
            Some(Change::of(chunk, cells)).filter(|change| !change.region.is_empty())
        });
        changes.into_iter().flatten().collect()
    }
}
