//! A grid's hash, kept up to date from its journal.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{Bookmark, ChunkPos, Grid};
use crate::base::random::Random;

/// Adding up this many chunks again costs less than remembering them.
const FEW_CHUNKS: usize = 64;

#[derive(Default)]
pub(super) struct Digests<const N: usize>(Mutex<Option<Box<RunningSum<N>>>>);

/// Each chunk's term of the hash, and their sum, as of a bookmark.
#[derive(Default)]
struct RunningSum<const N: usize> {
    terms: FxHashMap<ChunkPos<N>, u64>,
    sum: u64,
    bookmark: Bookmark,
}

impl<const N: usize> Clone for Digests<N> {
    /// A copy of a grid has a journal of its own.
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<const N: usize> Grid<N> {
    /// A hash of the cells. It costs a pass over only the chunks that changed since the last call.
    pub(crate) fn digest(&self) -> u64 {
        let term = |position: ChunkPos<N>| Some(Random::new(self.chunk(position)?.digest()).at(position.0).next());
        if self.chunks.len() <= FEW_CHUNKS {
            return self.unordered_chunks().filter_map(term).fold(0, u64::wrapping_add);
        }
        let mut known = self.digests.0.lock().unwrap_or_else(PoisonError::into_inner);
        let RunningSum { terms, sum, bookmark } = &mut **known.get_or_insert_default();
        for position in self.suspects(bookmark, || terms.keys().copied().collect()) {
            let new = term(position);
            let old = if let Some(new) = new { terms.insert(position, new) } else { terms.remove(&position) };
            *sum = sum.wrapping_sub(old.unwrap_or(0)).wrapping_add(new.unwrap_or(0));
        }
        *sum
    }
}
