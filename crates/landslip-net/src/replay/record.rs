//! Writing a replay.

use landslip::Terrain;
use landslip::replica::Logged;
use landslip::save::{SaveCursor, Snapshot};

use super::format::{self, Checkpoint, Frame, Head, Restore};
use super::{ChunkHashes, game_hash};
use crate::game::{Game, Input};
use crate::world::SharedWorld;

/// Records a terrain from one moment on: how it starts, each command, whichever call made it, each
/// [restore](Terrain::restore) or undo, and its hashes. A terrain has one recorder at a time.
///
/// ```
/// # use landslip::prelude::*;
/// # use landslip_net::{Recorder, Replay};
/// let mut terrain = Terrain2::bounded([64, 64])?;
/// let mut recorder = Recorder::new(&mut terrain, 1);
/// for x in 0..30 {
///     terrain.set_cell([x, 40], MaterialId::SAND)?;
///     terrain.tick();
///     recorder.after_tick(&mut terrain);
/// }
/// let bytes = recorder.finish(&mut terrain);
///
/// let (mut copy, mut playback) = Replay::from_bytes(&bytes)?.open::<2>(&Default::default())?;
/// while playback.tick(&mut copy)? {}
/// assert_eq!(copy.state_hash(), terrain.state_hash());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Recorder<const N: usize> {
    head: Head,
    frames: Vec<u8>,
    /// The frame of the last tick. It is not written until it is known whether it is the last.
    latest: Option<Frame<N>>,
    /// What has been done so far before the next tick.
    next: Frame<N>,
    check_every: u64,
    /// The terrain's count of ticks at the start, and at the last thing that has been recorded.
    first_tick: u64,
    terrain_tick: u64,
    chunks: ChunkHashes<N>,
    /// What the restores so far have stored.
    stored: SaveCursor<N>,
}

impl<const N: usize> Recorder<N> {
    /// Starts here. A check costs a [hash](Terrain::state_hash), and with one in every tick a difference is
    /// found at the very tick. Zero is only at the end.
    pub fn new(terrain: &mut Terrain<N>, check_every: u64) -> Self {
        terrain.take_log();
        terrain.keep_log(true);
        let (engine, start, hash) = (landslip::VERSION.into(), terrain.to_bytes().into(), terrain.state_hash());
        let (game_state, game_data) = Default::default();
        let head = Head { engine, game: None, ticks: 0, terrain: start, game_state, game_data, hash };
        Self {
            head,
            frames: Vec::new(),
            latest: None,
            next: Frame::default(),
            check_every,
            first_tick: terrain.tick_count(),
            terrain_tick: terrain.tick_count(),
            chunks: ChunkHashes::of(terrain),
            stored: SaveCursor::default(),
        }
    }

    /// The same, with bytes of the caller's own that the replay [gives back](crate::Replay::game_data).
    #[must_use]
    pub fn with_game_data(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.head.game_data = bytes.into().into();
        self
    }

    /// Starts to record a world. Run it through [`tick`](Self::tick).
    pub fn of_world<G: Game<N>>(world: &mut SharedWorld<N, G>, check_every: u64) -> Self {
        let mut recorder = Self::new(&mut world.terrain, check_every);
        recorder.head.game = Some(G::VERSION.into());
        format::write(&world.game, &mut recorder.head.game_state);
        recorder
    }

    /// Runs and records a [tick](SharedWorld::tick).
    pub fn tick<G: Game<N>>(&mut self, world: &mut SharedWorld<N, G>, inputs: &[Input<N, G::Action>]) {
        self.tick_with(world, &mut inputs.to_vec());
    }

    pub(crate) fn tick_with<G: Game<N>>(
        &mut self,
        world: &mut SharedWorld<N, G>,
        inputs: &mut Vec<Input<N, G::Action>>,
    ) {
        let log = world.terrain.take_log();
        if has_restore(&log) {
            let mut game = Vec::new();
            format::write(&world.game, &mut game);
            let restore = Restore { game: Some(game.into()), ..self.store(&world.terrain) };
            self.next.restores_before.push(restore);
        } else {
            self.take_in(log, &world.terrain);
        }
        let ticks = self.head.ticks;
        world.tick_with(inputs);
        self.take_in(world.terrain.take_log(), &world.terrain);
        self.close_frame();
        if !inputs.is_empty()
            && let Some(frame) = &mut self.latest
        {
            format::write(&inputs, frame.inputs.insert(Default::default()));
        }
        if self.is_due(ticks) {
            self.check(&world.terrain, Some(game_hash(&world.game)));
        }
    }

    /// Call it after each tick, or each [`advance`](Terrain::advance).
    pub fn after_tick(&mut self, terrain: &mut Terrain<N>) {
        let (ticks, log) = (self.head.ticks, terrain.take_log());
        self.take_in(log, terrain);
        if self.head.ticks > ticks {
            self.close_frame();
            if self.is_due(ticks) {
                self.check(terrain, None);
            }
        }
    }

    /// The replay's bytes. It ends with a check of the terrain as it is. That of a world that has been restored since its
    /// last tick ends with that tick.
    #[must_use]
    pub fn finish(mut self, terrain: &mut Terrain<N>) -> Vec<u8> {
        let log = terrain.take_log();
        terrain.keep_log(false);
        if self.head.game.is_none() || !has_restore(&log) {
            self.take_in(log, terrain);
            self.close_frame();
            self.check(terrain, None);
        }
        self.write_latest();
        let mut body = Vec::new();
        format::write(&self.head, &mut body);
        body.append(&mut self.frames);
        format::pack(&body)
    }

    /// Whether a check has fallen due since the replay had this many ticks.
    fn is_due(&self, ticks: u64) -> bool {
        let checks = |ticks: u64| (self.first_tick + ticks).checked_div(self.check_every);
        checks(self.head.ticks) > checks(ticks)
    }

    /// Makes a frame of each tick that has run, with what was done before it.
    fn take_in(&mut self, log: Vec<(u64, Logged<N>)>, terrain: &Terrain<N>) {
        for (tick, entry) in log {
            self.run_to(tick);
            match entry {
                Logged::Command(command) => self.next.before.push(command),
                Logged::Restore(snapshot) => {
                    let restore = self.store(&terrain_of(&snapshot, terrain));
                    self.next.restores_before.push(restore);
                }
            }
        }
        self.run_to(terrain.tick_count());
    }

    fn run_to(&mut self, terrain_tick: u64) {
        for _ in self.terrain_tick..terrain_tick {
            self.write_latest();
            self.head.ticks += 1;
            self.latest = Some(Frame { tick: self.first_tick + self.head.ticks, ..std::mem::take(&mut self.next) });
        }
        self.terrain_tick = terrain_tick;
    }

    /// Takes a terrain as the one to go on from. The commands since the last tick have come to nothing.
    fn store(&mut self, terrain: &Terrain<N>) -> Restore<N> {
        self.next.before.clear();
        self.terrain_tick = terrain.tick_count();
        let changes = self.stored.changes(terrain);
        let written = changes.written.into_iter().map(|(chunk, record)| (chunk, record.into())).collect();
        Restore { head: changes.head.into(), written, erased: changes.erased, game: None }
    }

    /// Puts what has been done since the last tick in that tick's frame, so that a check can follow.
    fn close_frame(&mut self) {
        let Some(frame) = &mut self.latest else { return };
        if !self.next.restores_before.is_empty() {
            frame.after.clear();
        }
        frame.restores_after.append(&mut self.next.restores_before);
        frame.after.append(&mut self.next.before);
    }

    fn check(&mut self, terrain: &Terrain<N>, game_hash: Option<u64>) {
        let Some(frame) = &mut self.latest else { return };
        let (game_hash, mut chunks) =
            frame.check.take().map_or((game_hash, Vec::new()), |check| (check.game_hash, check.chunks));
        chunks.extend(self.chunks.update(terrain));
        frame.check = Some(Checkpoint { hash: terrain.state_hash(), game_hash, chunks });
    }

    fn write_latest(&mut self) {
        if let Some(frame) = self.latest.take().filter(|frame| !frame.is_empty()) {
            frame.write(&mut self.frames);
        }
    }
}

fn has_restore<const N: usize>(log: &[(u64, Logged<N>)]) -> bool {
    log.iter().any(|(_, entry)| matches!(entry, Logged::Restore(_)))
}

/// `like` is any terrain, and the more like the snapshot it is the less there is to do.
fn terrain_of<const N: usize>(snapshot: &Snapshot<N>, like: &Terrain<N>) -> Terrain<N> {
    let mut terrain = like.clone();
    terrain.restore(snapshot);
    terrain
}
