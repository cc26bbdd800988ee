//! Replays: a start, the commands, and hashes to check them by.

mod format;
mod record;

use std::collections::BTreeMap;
use std::sync::Arc;

use format::{Check, Frame, Head};
use landslip::save::{Opener, SaveInfo};
use landslip::{ChangeCursor, ChunkPos, Command, Terrain};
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

/// Plays a replay's ticks on the terrain or the world that it was opened with, and checks them.
#[derive(Clone, Debug)]
pub struct Playback<const N: usize> {
    frames: Arc<[u8]>,
    /// How many of their bytes have been read, and the frame that was read last if it is yet to come.
    read: usize,
    next: Option<Frame<N>>,
    last_tick: u64,
    /// What each chunk should be.
    chunks: ChunkHashes<N>,
    /// Another release may hash settings and materials in another way. Then only the chunks are compared.
    has_same_hashes: bool,
    commands: Vec<Command<N>>,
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

    /// How many ticks it has.
    pub fn tick_count(&self) -> u64 {
        self.head.ticks
    }

    /// The release of Landslip that recorded it.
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
        let playback = Playback {
            frames: self.frames.clone(),
            read: 0,
            next: None,
            last_tick: terrain.tick_count().saturating_add(self.head.ticks),
            chunks: ChunkHashes::of(&terrain),
            has_same_hashes: terrain.state_hash() == self.head.hash,
            commands: Vec::new(),
        };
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
        let (terrain, playback) = self.open(opener)?;
        Ok((SharedWorld::new(terrain, format::read(&mut &self.head.game_state[..])?), playback))
    }
}

impl<const N: usize> Playback<N> {
    /// Plays the next tick, and says whether there was one. It fails at the first check that differs.
    pub fn tick(&mut self, terrain: &mut Terrain<N>) -> Result<bool> {
        let Some(Frame { tick, before, after, check, .. }) = self.frame(terrain)? else { return Ok(false) };
        let apply = |terrain: &mut Terrain<N>, commands: &[Command<N>]| {
            let refused = commands.iter().try_for_each(|command| terrain.apply(command).map(drop));
            refused.map_err(|cause| Error::Differs {
                tick,
                chunk: None,
                cause: format!("a command was refused: {cause}"),
            })
        };
        apply(terrain, &before)?;
        terrain.tick();
        apply(terrain, &after)?;
        self.commands = [before, after].concat();
        self.check(terrain, check, None).map(|()| true)
    }

    /// The same for a world, whose game is run on the recorded inputs and checked too.
    pub fn tick_world<G: Game<N>>(&mut self, world: &mut SharedWorld<N, G>) -> Result<bool> {
        let Some(Frame { inputs, check, .. }) = self.frame(&world.terrain)? else { return Ok(false) };
        world.tick(&inputs.map(|bytes| format::read::<Vec<_>>(&mut &bytes[..])).transpose()?.unwrap_or_default());
        let hash = check.as_ref().map(|_| game_hash(&world.game));
        self.check(&world.terrain, check, hash).map(|()| true)
    }

    /// The commands that the last [`tick`](Self::tick) applied.
    pub fn commands(&self) -> &[Command<N>] {
        &self.commands
    }

    fn frame(&mut self, terrain: &Terrain<N>) -> Result<Option<Frame<N>>> {
        if self.next.is_none() && self.read < self.frames.len() {
            let mut rest = &self.frames[self.read..];
            self.next = Some(Frame::read(&mut rest)?);
            self.read = self.frames.len() - rest.len();
        }
        let tick = terrain.tick_count() + 1;
        Ok((tick <= self.last_tick)
            .then(|| self.next.take_if(|next| next.tick <= tick).unwrap_or(Frame { tick, ..Frame::default() })))
    }

    fn check(&mut self, terrain: &Terrain<N>, check: Option<Check<N>>, game_hash: Option<u64>) -> Result<()> {
        let Some(check) = check else { return Ok(()) };
        let chunk = self.chunks.first_difference(terrain, &check.chunks).map(|chunk| chunk.0.to_vec());
        let cause = match game_hash.zip(check.game_hash) {
            _ if chunk.is_some() => "cells differ",
            _ if self.has_same_hashes && terrain.state_hash() != check.hash => {
                "the cells agree, but not the debris, the dust or the settings"
            }
            Some((own, recorded)) if own != recorded => "the terrain agrees, but not the game's state",
            _ => return Ok(()),
        };
        Err(Error::Differs { tick: terrain.tick_count(), chunk, cause: cause.into() })
    }
}
