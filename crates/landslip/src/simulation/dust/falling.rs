//! Which cells of the terrain fall, for particles that ask about many.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::base::vector::IVector;
use crate::data::grid::{Bits, ChunkPos, Layout};
use crate::simulation::momentum::{Hindrance, Momentum};

/// The cells that have an [age](Momentum::age_of), as bits for each chunk that is asked about.
pub(super) struct FallingCells<'a, const N: usize> {
    pub momentum: &'a Momentum<N>,
    chunks: FxHashMap<ChunkPos<N>, OnceLock<Bits>>,
}

impl<'a, const N: usize> FallingCells<'a, N> {
    pub fn of(momentum: &'a Momentum<N>) -> Self {
        Self { momentum, chunks: momentum.unordered_chunks().map(|chunk| (chunk, OnceLock::new())).collect() }
    }

    #[inline]
    pub fn has(&self, cell: IVector<N>) -> bool {
        let chunk = ChunkPos::of_cell(cell);
        let cells = self.chunks.get(&chunk).map(|cells| cells.get_or_init(|| self.in_chunk(chunk)));
        cells.is_some_and(|cells| cells.band().contains(Layout::index(cell)))
    }

    fn in_chunk(&self, chunk: ChunkPos<N>) -> Bits {
        let mut cells = Bits::empty_over(0..Layout::<N>::WORDS);
        for fallers in self.momentum.fallers(chunk).iter().filter(|it| it.hindrance != Hindrance::Waiting) {
            cells.add_word(fallers.word.into(), fallers.cells);
        }
        cells
    }
}
