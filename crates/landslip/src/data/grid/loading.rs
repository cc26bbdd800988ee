//! Which chunks of an infinite grid are in memory. A chunk that is not loaded has no cells in the grid.

use rustc_hash::FxHashSet;

use super::{Band, Bits, Chunk, ChunkPos, Grid, Region};
use crate::base::shared::Shared;
use crate::base::vector::IVector;

impl<const N: usize> Grid<N> {
    /// A grid of every valid cell, of which nothing is loaded.
    pub(crate) fn infinite() -> Self {
        Self { loaded: Some(Default::default()), ..Self::empty(Region::ALL) }
    }

    #[inline]
    pub(crate) fn is_infinite(&self) -> bool {
        self.loaded.is_some()
    }

    /// A bounded grid has everything loaded, even what is outside it.
    #[inline]
    pub(crate) fn is_loaded(&self, chunk: ChunkPos<N>) -> bool {
        self.loaded.as_ref().is_none_or(|loaded| loaded.contains(&chunk))
    }

    /// Those of an infinite grid, in no order.
    pub(crate) fn loaded_chunks(&self) -> impl Iterator<Item = ChunkPos<N>> {
        self.loaded.iter().flat_map(|loaded| loaded.iter().copied())
    }

    /// The same as a set, which tells whether it has changed.
    pub(crate) fn loaded_set(&self) -> Option<&Shared<FxHashSet<ChunkPos<N>>>> {
        self.loaded.as_ref()
    }

    #[inline]
    pub(crate) fn has_loaded_cell(&self, cell: IVector<N>) -> bool {
        self.is_loaded(ChunkPos::of_cell(cell))
    }

    #[inline]
    pub(crate) fn has_loaded(&self, region: &Region<N>) -> bool {
        !self.is_infinite() || region.chunks().all(|chunk| self.is_loaded(chunk))
    }

    /// Whether something can be put in a cell.
    #[inline]
    pub(crate) fn can_hold(&self, cell: IVector<N>) -> bool {
        self.region.contains(cell) && self.has_loaded_cell(cell)
    }

    /// Even for a chunk of air this is a change, because what lies beside it may move.
    pub(crate) fn mark_loaded(&mut self, chunk: ChunkPos<N>, is_loaded: bool) {
        let Some(loaded) = &mut self.loaded else { return };
        self.journal.record(chunk, loaded.len());
        if is_loaded {
            loaded.insert(chunk);
        } else {
            loaded.remove(&chunk);
        }
    }

    pub(crate) fn remove_chunk(&mut self, position: ChunkPos<N>) -> Chunk<N> {
        let mut removed = Chunk::default();
        self.change_filled(position, |chunk| removed = std::mem::take(chunk));
        removed
    }

    /// Forgets where cells once were, so that a query does not cross all that has been travelled.
    pub(crate) fn tighten_reach(&mut self) {
        self.reach = self.chunks.keys().fold(Region::EMPTY, |all, chunk| all.union(&chunk.region()));
    }

    /// For each side on which the next chunk is not loaded, that chunk and the `cells` that touch it.
    pub(crate) fn at_edge(&self, position: ChunkPos<N>, cells: Band) -> Vec<(ChunkPos<N>, Bits)> {
        if !self.is_infinite() {
            return Vec::new();
        }
        let beside = super::sides::<N>().map(|(axis, step)| position.step(axis, step));
        let missing = beside.filter(|&next| !self.is_loaded(next) && self.region.meets(&next.region()));
        let touching = missing.filter_map(|next| {
            let (mut face, mut both) = (Bits::default(), Bits::default());
            face.set_box(&position.clip(&next.region().grown(1)));
            (both.set_intersection(face.band(), cells) > 0).then_some((next, both))
        });
        touching.collect()
    }
}
