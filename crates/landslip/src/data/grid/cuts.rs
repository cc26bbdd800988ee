//! The removals that support has not yet seen.

use rustc_hash::FxHashMap;

use super::{Bits, ChunkPos};

/// The solid cells that one chunk has lost.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cut {
    pub cells: Bits,
    /// Those of them that were of an anchor material.
    pub anchors: Bits,
}

impl Cut {
    pub fn add(&mut self, other: &Self) {
        self.cells.add(other.cells.band());
        self.anchors.add(other.anchors.band());
    }
}

pub(crate) type Cuts<const N: usize> = FxHashMap<ChunkPos<N>, Cut>;
