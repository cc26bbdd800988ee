//! Asking which cells changed.

use rustc_hash::FxHashMap;

use super::Terrain;
use crate::grid::{Band, Bits, Bookmark, Chunk, ChunkPos, Region, difference};
use crate::material::ByteSet;
use crate::paint::Style;

/// One reader's memory of a terrain's cells. A renderer, a physics engine and a saver each hold
/// their own, and none affects another.
///
/// It shares the chunks that it last saw, so it costs a copy of only those that have changed since.
/// It stays right however long it goes unread, and if the terrain is replaced by another.
#[derive(Clone, Debug, Default)]
pub struct ChangeCursor<const N: usize> {
    seen: FxHashMap<ChunkPos<N>, Chunk<N>>,
    bookmark: Bookmark,
    style: Style,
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
    /// Exactly the cells that changed.
    pub fn cells(&self) -> impl Iterator<Item = [i32; N]> {
        self.cells.band().indices().map(|index| self.chunk.cell(index))
    }

    /// The chunk, and each neighbor that touches the changed region, even at a corner. These are
    /// the chunks whose outlines or meshes may be out of date.
    pub fn affected_chunks(&self) -> impl Iterator<Item = ChunkPos<N>> + use<N> {
        self.region.grown(1).chunks()
    }
}

impl<const N: usize> Terrain<N> {
    /// A cursor that has seen nothing, so its first read gives every cell that is not air.
    pub fn watch(&self) -> ChangeCursor<N> {
        ChangeCursor::default()
    }
}

impl<const N: usize> ChangeCursor<N> {
    /// What changed since the last call, each chunk once, in order. A cell that changed and changed
    /// back has not changed.
    pub fn changes(&mut self, terrain: &Terrain<N>) -> Vec<Change<N>> {
        let grid = terrain.grid();
        let restyled = self.style.update(&terrain.ground.materials, terrain.settings.seed);
        if restyled != ByteSet::EMPTY {
            self.bookmark = Bookmark::default();
        }
        let suspects = grid.suspects(&mut self.bookmark, || self.seen.keys().copied().collect());

        let air = Chunk::default();
        let changes = suspects.into_iter().filter_map(|chunk| {
            let (old, new) = match grid.chunk(chunk) {
                Some(new) => (self.seen.insert(chunk, new.clone()), new),
                None => (self.seen.remove(&chunk), &air),
            };
            let mut cells = difference(old.as_ref().unwrap_or(&air), new);
            cells.add(new.select(Band::full::<N>(), |_, byte| restyled.contains(byte)).band());
            let region = cells.band().bounds().shifted(chunk.origin());
            (!region.is_empty()).then_some(Change { chunk, region, cells })
        });
        changes.collect()
    }
}
