//! All that one chunk holds.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::{Chunk, difference};
use crate::base::random::Random;
use crate::data::material::MaterialFilter;

/// The game's own bytes for a chunk.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GameData {
    pub digest: u64,
    pub bytes: Arc<[u8]>,
}

impl GameData {
    /// `None` for no bytes.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        (!bytes.is_empty()).then(|| Self { digest: xxh3_64(bytes), bytes: bytes.into() })
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Contents<const N: usize> {
    pub cells: Chunk<N>,
    pub data: Option<GameData>,
}

impl<const N: usize> Contents<N> {
    /// This costs nothing while the two share their buffers.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let Self { cells, data } = self;
        *data == other.data && difference(cells, &other.cells, &MaterialFilter::ALL).band().is_empty()
    }

    pub fn digest(&self) -> u64 {
        let Self { cells, data } = self;
        Random::new(cells.digest()).with(data.as_ref().map_or(0, |data| data.digest)).next()
    }
}
