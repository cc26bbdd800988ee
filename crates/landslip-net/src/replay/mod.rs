//! Replays: a start, the commands, and hashes to check them by.

mod format;
mod play;
mod record;

use std::collections::BTreeMap;
use std::sync::Arc;

use format::Head;
use landslip::save::{Opener, SaveInfo};
use landslip::{ChangeCursor, ChunkPos, Terrain};
pub use play::{Divergence, Playback};
pub use record::Recorder;
use serde::Serialize;

use crate::error::{Error, Result};
use crate::game::Game;
use crate::world::SharedWorld;

/// A replay that has been read. It needs no other file.
#[derive(Clone, Debug)]
pub struct Replay {
    head: Head,
    dimensions: usize,
    frames: Arc<[u8]>,
}

#[derive(Clone, Debug, Default)]
struct ChunkHashes<const N: usize> {
    cursor: ChangeCursor<N>,
    hashes: BTreeMap<ChunkPos<N>, u64>,
}

impl<const N: usize> ChunkHashes<N> {
    fn of(terrain: &Terrain<N>) -> Self {
        let mut all = Self::default();
        all.hashes = all.update(terrain).into_iter().collect();
        all
    }

    /// The chunks whose cells have changed since the last call, with their hashes.
    fn update(&mut self, terrain: &Terrain<N>) -> Vec<(ChunkPos<N>, u64)> {
        self.cursor.changes(terrain).iter().map(|change| (change.chunk, terrain.chunk_hash(change.chunk))).collect()
    }

    /// The first chunk that has changed, here or when it was recorded, and is not as it was then.
    fn first_difference(&mut self, terrain: &Terrain<N>, recorded: &[(ChunkPos<N>, u64)]) -> Option<ChunkPos<N>> {
        self.hashes.extend(recorded.iter().copied());
        let changed = self.update(terrain).into_iter().chain(recorded.iter().copied()).map(|(chunk, _)| chunk);
        changed.filter(|chunk| self.hashes.get(chunk) != Some(&terrain.chunk_hash(*chunk))).min()
    }
}

fn game_hash(game: &impl Serialize) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&crate::protocol::encode(game))
}

impl Replay {
    /// Whether a file starts as a replay does. Its first 8 bytes are enough.
    pub fn is_replay(start: &[u8]) -> bool {
        start.starts_with(format::MAGIC)
    }

    /// Reads the bytes from [`Recorder::finish`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let body = format::unpack(bytes)?;
        let mut rest = &body[..];
        let head: Head = format::read(&mut rest)?;
        Ok(Self { dimensions: SaveInfo::from_bytes(&head.terrain)?.dimensions, frames: rest.into(), head })
    }

    /// 2 or 3.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// How many ticks the replay has.
    pub fn tick_count(&self) -> u64 {
        self.head.ticks
    }

    /// The release of Landslip that recorded the replay.
    pub fn version(&self) -> &str {
        &self.head.engine
    }

    /// What the recorder [was given](Recorder::with_game_data).
    pub fn game_data(&self) -> &[u8] {
        &self.head.game_data
    }

    /// The terrain at the start, and what plays it. A game's replay opens too, without the game.
    pub fn open<const N: usize>(&self, opener: &Opener<N>) -> Result<(Terrain<N>, Playback<N>)> {
        let terrain = opener.open(&self.head.terrain)?.terrain;
        let playback = Playback::new(self, &terrain, opener);
        Ok((terrain, playback))
    }

    /// The world at the start, for a replay of [that game](Recorder::of_world) in the same version.
    pub fn open_world<const N: usize, G: Game<N>>(
        &self,
        opener: &Opener<N>,
    ) -> Result<(SharedWorld<N, G>, Playback<N>)> {
        if self.head.game.as_deref() != Some(G::VERSION) {
            let recorded = self.head.game.as_ref().map_or("a terrain alone".into(), |game| format!("{game:?}"));
            return Err(Error::Mismatch(format!("the replay is of {recorded}, and not of {:?}", G::VERSION)));
        }
        let (terrain, mut playback) = self.open(opener)?;
        let (game, mut written): (G, _) = (format::read(&mut &self.head.game_state[..])?, Vec::new());
        format::write(&game, &mut written);
        playback.has_same_game_hashes = playback.is_same_release || written == *self.head.game_state;
        Ok((SharedWorld::new(terrain, game), playback))
    }
}
