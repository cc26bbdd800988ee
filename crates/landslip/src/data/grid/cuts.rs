//! The solid cells that have been removed, and that support has not yet seen.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Bits, ChunkPos, Layout, sorted_keys};

/// The solid cells that one chunk has lost, and what else may have left something unheld.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Cut {
    pub cells: Bits,
    /// Those of the cells that were of an anchor material.
    pub anchors: Bits,
    /// The grains that it has lost from under a solid cell.
    #[serde(default, skip_serializing_if = "Bits::is_empty")]
    pub footings: Bits,
    /// The solid cells that reactions have made of cells that were not solid.
    #[serde(default, skip_serializing_if = "Bits::is_empty")]
    pub made: Bits,
}

impl Cut {
    pub fn add(&mut self, other: &Self) {
        self.cells.add(other.cells.band());
        self.anchors.add(other.anchors.band());
    }
}

/// The cut of each chunk that has one. It is stored as a list, in the order of the chunks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cuts<const N: usize>(FxHashMap<ChunkPos<N>, Cut>);

impl<const N: usize> Cuts<N> {
    /// Whether cuts that were read lie within valid chunks.
    pub fn are_valid(&self) -> bool {
        self.iter().all(|(chunk, cut)| {
            let fits = |bits: &Bits| bits.band().range().end <= Layout::<N>::WORDS;
            chunk.region().validate().is_ok()
                && [&cut.cells, &cut.anchors, &cut.footings, &cut.made].into_iter().all(fits)
        })
    }
}

impl<const N: usize> Deref for Cuts<N> {
    type Target = FxHashMap<ChunkPos<N>, Cut>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<const N: usize> DerefMut for Cuts<N> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<const N: usize> Serialize for Cuts<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(sorted_keys(self).into_iter().map(|chunk| (chunk, &self[&chunk])))
    }
}

impl<'de, const N: usize> Deserialize<'de> for Cuts<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Vec::<(ChunkPos<N>, Cut)>::deserialize(deserializer)?.into_iter().collect()))
    }
}
