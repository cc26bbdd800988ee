//! Keeps a follower, which is a copy of part of an infinite world, like its leader.
//!
//! A follower gets the same commands and ticks as its leader, so away from its edge it does the same. A
//! correction is whatever differs after a tick: what has come in from outside, or gone there.

mod apply;
mod make;
mod scope;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub(crate) use apply::apply;
pub(crate) use make::{between, follower_of};
pub(crate) use scope::Agreement;

use super::dust::ParticleState;
use super::momentum::SavedMomentum;
use super::piece::SavedPiece;
use super::queue::Queue;
use crate::data::grid::{ChunkPos, Packed};
use crate::data::id::DebrisId;

/// What makes a [follower](crate::Terrain::replica) like its leader. It is bytes, to be sent or stored through serde.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Correction(ByteBuf);

impl Correction {
    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// What a correction holds. Pieces, particles and the queue are as a save has them, so they need nothing of their own here.
#[derive(Default, Serialize, Deserialize)]
struct Differences<const N: usize> {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unloads: Vec<ChunkPos<N>>,
    /// Each chunk with the tick at which the leader loaded it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    loads: Vec<(ChunkPos<N>, u64)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    chunks: Vec<(ChunkPos<N>, ChunkPatch)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    next_debris: Option<u64>,
    /// All the momentum of each chunk that differs in it, which may be none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    momentum: SavedMomentum<N>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    queue: Option<Queue<N>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    retired: Vec<DebrisId>,
    /// A piece that comes with no cells keeps those that it has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pieces: Vec<SavedPiece<N>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    dust: Option<Vec<Splice<N>>>,
}

impl<const N: usize> Differences<N> {
    fn is_empty(&self) -> bool {
        let Self { unloads, loads, chunks, next_debris, momentum, queue, retired, pieces, dust } = self;
        [unloads.len(), loads.len(), chunks.len(), momentum.len(), retired.len(), pieces.len()] == [0; 6]
            && next_debris.is_none()
            && queue.is_none()
            && dust.is_none()
    }
}

#[derive(Serialize, Deserialize)]
enum ChunkPatch {
    /// Each cell by its index.
    Cells(Vec<(u16, Packed)>),
    /// The chunk's record.
    Whole(ByteBuf),
}

/// A stretch of the new list of particles.
#[derive(Serialize, Deserialize)]
enum Splice<const N: usize> {
    /// These of the follower's own.
    Kept(Range<usize>),
    New(ParticleState<N>),
}
