//! Playing a replay.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use landslip::save::Opener;
use landslip::{ChunkPos, Command, Terrain};
use serde_bytes::ByteBuf;

use super::format::{self, Checkpoint, Frame, Restore};
use super::{ChunkHashes, Replay, game_hash};
use crate::error::{Error, Result, describe};
use crate::game::Game;
use crate::world::SharedWorld;

/// Plays a replay's ticks on the terrain or the world that it was opened with, and checks them.
///
/// A replay of this release fails at the first check that differs. A replay of another release plays to its end, and
/// [`divergence`](Self::divergence) says from where this release simulates differently.
#[derive(Clone, Debug)]
pub struct Playback<const N: usize> {
    frames: Arc<[u8]>,
    /// How many bytes of the frames have been read.
    read: usize,
    /// The frame that was read last, if its tick is yet to come.
    next: Option<Frame<N>>,
    /// The last tick that has been played, and the last of all, as frames count them.
    tick: u64,
    last_tick: u64,
    /// What each chunk should be.
    chunks: ChunkHashes<N>,
    pub(super) is_same_release: bool,
    /// Another release may hash settings and materials, or the engine's types in a game's state, in another way. Then
    /// the hashes that cover them are not compared.
    has_same_hashes: bool,
    pub(super) has_same_game_hashes: bool,
    divergence: Option<Divergence>,
    commands: Vec<Command<N>>,
    /// The chunks of the last restore, and what opens them.
    stored: BTreeMap<ChunkPos<N>, ByteBuf>,
    opener: Opener<N>,
}

/// Where a replay of another release first plays differently.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// The first tick that was checked and differs, counted as [`Terrain::tick_count`] does.
    pub tick: u64,
    /// The first chunk that differs then, if any does.
    pub chunk: Option<Vec<i32>>,
    /// What differs, if no chunk does.
    pub cause: String,
}

impl fmt::Display for Divergence {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let cause = describe(&self.chunk, &self.cause);
        write!(formatter, "this release simulates differently from tick {}: {cause}", self.tick)
    }
}

impl<const N: usize> Playback<N> {
    pub(super) fn new(replay: &Replay, start: &Terrain<N>, opener: &Opener<N>) -> Self {
        Self {
            frames: replay.frames.clone(),
            read: 0,
            next: None,
            tick: start.tick_count(),
            last_tick: start.tick_count().saturating_add(replay.head.ticks),
            chunks: ChunkHashes::of(start),
            is_same_release: replay.version() == landslip::VERSION,
            has_same_hashes: start.state_hash() == replay.head.hash,
            has_same_game_hashes: true,
            divergence: None,
            commands: Vec::new(),
            stored: BTreeMap::new(),
            opener: opener.clone(),
        }
    }

    /// Plays the next tick, and says whether there was one.
    pub fn tick(&mut self, terrain: &mut Terrain<N>) -> Result<bool> {
        let Some(frame) = self.frame()? else { return Ok(false) };
        self.restore(terrain, frame.restores_before)?;
        self.apply(terrain, &frame.before, terrain.tick_count() + 1)?;
        terrain.tick();
        self.restore(terrain, frame.restores_after)?;
        self.apply(terrain, &frame.after, terrain.tick_count())?;
        self.commands = [frame.before, frame.after].concat();
        self.check(terrain, frame.check, None)?;
        Ok(true)
    }

    /// Like [`tick`](Self::tick), for a world, whose game is run on the recorded inputs and checked too.
    pub fn tick_world<G: Game<N>>(&mut self, world: &mut SharedWorld<N, G>) -> Result<bool> {
        let Some(frame) = self.frame()? else { return Ok(false) };
        // A restore with no game was the game's own doing, which it does again.
        for restore in frame.restores_before.into_iter().chain(frame.restores_after) {
            match &restore.game {
                Some(game) => {
                    world.game = format::read(&mut &game[..])?;
                    self.restore(&mut world.terrain, vec![restore])?;
                }
                None => {
                    self.store(restore);
                }
            }
        }
        world.tick(&frame.inputs.map(|bytes| format::read::<Vec<_>>(&mut &bytes[..])).transpose()?.unwrap_or_default());
        let hash = (frame.check.is_some() && self.has_same_game_hashes).then(|| game_hash(&world.game));
        self.check(&world.terrain, frame.check, hash)?;
        Ok(true)
    }

    /// The commands that the last [`tick`](Self::tick) applied.
    pub fn commands(&self) -> &[Command<N>] {
        &self.commands
    }

    /// For a replay of another release, where it first played differently, if it has so far.
    pub fn divergence(&self) -> Option<&Divergence> {
        self.divergence.as_ref()
    }

    fn frame(&mut self) -> Result<Option<Frame<N>>> {
        if self.next.is_none() && self.read < self.frames.len() {
            let mut rest = &self.frames[self.read..];
            self.next = Some(Frame::read(&mut rest)?);
            self.read = self.frames.len() - rest.len();
        }
        if self.tick == self.last_tick {
            return Ok(None);
        }
        self.tick += 1;
        Ok(Some(self.next.take_if(|next| next.tick <= self.tick).unwrap_or_default()))
    }

    fn apply(&mut self, terrain: &mut Terrain<N>, commands: &[Command<N>], tick: u64) -> Result<()> {
        for command in commands {
            if let Err(cause) = terrain.apply(command) {
                self.differ(Divergence { tick, chunk: None, cause: format!("a command was refused: {cause}") })?;
            }
        }
        Ok(())
    }

    /// Stores each restore's chunks, and puts the terrain back to the last restore.
    fn restore(&mut self, terrain: &mut Terrain<N>, restores: Vec<Restore<N>>) -> Result<()> {
        let mut head = None;
        for restore in restores {
            head = Some(self.store(restore));
        }
        let Some(head) = head else { return Ok(()) };
        let mut opened = self.opener.open_parts(&head, |chunk| self.stored.get(&chunk).map(|it| it.to_vec()))?;
        terrain.restore(&opened.terrain.snapshot());
        Ok(())
    }

    /// Stores a restore's chunks, and returns the restore's head.
    fn store(&mut self, Restore { head, written, erased, .. }: Restore<N>) -> ByteBuf {
        for chunk in erased {
            self.stored.remove(&chunk);
        }
        self.stored.extend(written);
        head
    }

    fn check(&mut self, terrain: &Terrain<N>, check: Option<Checkpoint<N>>, game_hash: Option<u64>) -> Result<()> {
        if self.divergence.is_some() {
            return Ok(());
        }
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
        self.differ(Divergence { tick: terrain.tick_count(), chunk, cause: cause.into() })
    }

    fn differ(&mut self, found: Divergence) -> Result<()> {
        if self.is_same_release {
            return Err(Error::Differs { tick: found.tick, chunk: found.chunk, cause: found.cause });
        }
        self.divergence.get_or_insert(found);
        Ok(())
    }
}
