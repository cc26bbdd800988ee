//! The cells of a terrain that loose pieces fill. They hold nothing of the terrain's, and are walls to all that flows.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Band, Bits, ChunkPos, Grid, Layout, sorted_keys};
use crate::base::shared::Shared;
use crate::base::vector::IVector;

/// It is a cache of where the pieces are, which debris keeps. Only a terrain with pieces has one.
pub(super) type Imprint<const N: usize> = Option<Shared<FxHashMap<ChunkPos<N>, Arc<Bits>>>>;

impl<const N: usize> Grid<N> {
    #[inline]
    pub(crate) fn has_imprint(&self) -> bool {
        self.imprint.is_some()
    }

    #[inline]
    pub(crate) fn imprint(&self, chunk: ChunkPos<N>) -> Band<'_> {
        self.imprint.as_ref().and_then(|all| all.get(&chunk)).map_or(Band::default(), |cells| cells.band())
    }

    /// In order.
    pub(crate) fn imprinted_chunks(&self) -> Vec<ChunkPos<N>> {
        self.imprint.as_ref().map(|all| sorted_keys(all)).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn is_imprinted(&self, cell: IVector<N>) -> bool {
        self.has_imprint() && self.imprint(ChunkPos::of_cell(cell)).contains(Layout::index(cell))
    }

    /// Whether something that flows can be put in a cell, if the terrain has nothing there.
    #[inline]
    pub(crate) fn is_open(&self, cell: IVector<N>) -> bool {
        self.can_hold(cell) && !self.is_imprinted(cell)
    }

    /// Has the journal's readers look at a chunk again, because a piece in it has changed.
    pub(crate) fn touch(&mut self, chunk: ChunkPos<N>) {
        self.journal.record(chunk, self.chunks.len() + self.imprint.as_ref().map_or(0, |all| all.len()));
    }

    /// A change is noted in the journal, because what lies beside the cells may move.
    pub(crate) fn set_imprint(&mut self, chunk: ChunkPos<N>, cells: Band) {
        let new = cells.trimmed();
        if self.imprint(chunk).is_same(new) {
            return;
        }
        let all = self.imprint.get_or_insert_default();
        if new.words.is_empty() {
            all.remove(&chunk);
        } else {
            all.insert(chunk, Arc::new(new.to_bits()));
        }
        self.touch(chunk);
        self.imprint.take_if(|all| all.is_empty());
    }
}
