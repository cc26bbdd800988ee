//! Sets of chunks that may be very large.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{ChunkPos, kernels};
use crate::base::math;
use crate::base::random::Random;

/// A bit for each chunk, in blocks of 8x8 or 4x4x4.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct ChunkSet<const N: usize>(BTreeMap<ChunkPos<N>, u64>);

impl<const N: usize> ChunkSet<N> {
    const SHIFT: usize = 6 / N;
    const MASK: i32 = (1 << Self::SHIFT) - 1;

    /// Adds a chunk, and says whether it is new.
    pub fn insert(&mut self, chunk: ChunkPos<N>) -> bool {
        let bit = 1 << (0..N).map(|axis| (chunk.0[axis] & Self::MASK) << (axis * Self::SHIFT)).sum::<i32>();
        let word = self.0.entry(ChunkPos(chunk.0.map(|part| part >> Self::SHIFT))).or_default();
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }

    pub fn iter(&self) -> impl Iterator<Item = ChunkPos<N>> {
        self.0.iter().flat_map(|(block, &word)| {
            kernels::ones(word).map(|bit| {
                ChunkPos(math::each(|axis| {
                    block.0[axis] << Self::SHIFT | (bit >> (axis * Self::SHIFT)) as i32 & Self::MASK
                }))
            })
        })
    }

    pub fn digest(&self) -> u64 {
        Random::sum(self.0.iter().map(|(block, &word)| (block.0, word)))
    }
}

impl<const N: usize> FromIterator<ChunkPos<N>> for ChunkSet<N> {
    fn from_iter<I: IntoIterator<Item = ChunkPos<N>>>(chunks: I) -> Self {
        let mut set = Self::default();
        for chunk in chunks {
            set.insert(chunk);
        }
        set
    }
}
