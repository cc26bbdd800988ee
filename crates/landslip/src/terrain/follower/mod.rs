//! A copy of part of an infinite world, which is kept like the whole by corrections.
//!
//! A follower gets the same commands and ticks as its leader, so away from its edge it does the same. A
//! correction is whatever differs after a tick: what has come in from outside, or gone there.

mod apply;
mod make;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Terrain;
use super::queue::Queue;
use super::save::{SavedGrain, SavedPiece};
use crate::data::grid::{Cell, ChunkPos, Grid};
use crate::simulation::debris::DebrisId;
use crate::simulation::stream::Stream;

/// What makes a [follower](Terrain::follower) like its leader.
// A follower's replay holds these bytes, which name no field, so a change to `Differences` needs a new replay format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Correction(ByteBuf);

impl Correction {
    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Differences<const N: usize> {
    unloads: Vec<ChunkPos<N>>,
    /// Each with the tick at which the leader loaded it.
    loads: Vec<(ChunkPos<N>, u64)>,
    chunks: Vec<(ChunkPos<N>, Mend)>,
    next_debris: Option<u64>,
    queue: Option<Queue<N>>,
    retired: Vec<DebrisId>,
    /// One that comes with no cells keeps those that it has.
    pieces: Vec<SavedPiece<N>>,
    dust: Option<Vec<Grains<N>>>,
}

#[derive(Serialize, Deserialize)]
enum Mend {
    Cells(Vec<(u16, Cell)>),
    Whole(ByteBuf),
}

#[derive(Serialize, Deserialize)]
enum Grains<const N: usize> {
    Kept(std::ops::Range<usize>),
    New(SavedGrain<N>),
}

impl<const N: usize> Terrain<N> {
    /// A copy of an infinite world with nothing loaded, that loads nothing by itself and forgets what is
    /// edited outside what it holds: a client's part of a server's world. A bounded terrain is copied whole.
    ///
    /// Give it the same commands and ticks, and after each tick a [correction](Self::correction_for).
    #[doc(hidden)]
    pub fn follower(&self) -> Self {
        let mut follower = Self { log: None, ..self.clone() };
        if let Some(stream) = &self.stream {
            follower.stream.insert(Stream::new(stream.source.clone())).follows = true;
            (follower.store.grid, follower.store.data) = (Grid::infinite(), Default::default());
            (follower.debris.pieces, follower.dust, follower.edge, follower.mirror) = Default::default();
            follower.flow.change_rules(&self.store.materials, &self.settings);
            follower.restart_ledger();
        }
        follower
    }

    /// Whether it is a client's part of a server's infinite world. Calls that load do nothing in one.
    pub fn is_follower(&self) -> bool {
        self.stream.as_ref().is_some_and(|stream| stream.follows)
    }
}
