//! The removals that support has not yet seen.

use rustc_hash::FxHashMap;

use super::{Bits, ChunkPos};

/// The solid cells that one chunk has lost.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wound {
    pub cells: Bits,
    /// Those of them that were of an anchor material.
    pub anchors: Bits,
}

impl Wound {
    pub fn add(&mut self, other: &Self) {
        self.cells.add(other.cells.band());
        self.anchors.add(other.anchors.band());
    }
}

pub(crate) type Wounds<const N: usize> = FxHashMap<ChunkPos<N>, Wound>;

/// The chunks of a map, in an order that does not depend on the map.
pub(crate) fn sorted_keys<const N: usize, T>(map: &FxHashMap<ChunkPos<N>, T>) -> Vec<ChunkPos<N>> {
    let mut keys: Vec<_> = map.keys().copied().collect();
    keys.sort_unstable();
    keys
}
