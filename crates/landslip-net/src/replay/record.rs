//! Writing a replay.

use landslip::{ChunkPos, Terrain};

use super::format::{self, Check, Frame, Head};
use super::{ChunkHashes, game_hash};
use crate::game::{Game, Input};
use crate::world::SharedWorld;

/// Records a terrain from one moment on: how it starts, each command, whichever call made it, and its hashes.
///
/// A [restore](Terrain::restore) is no command, so a replay of a terrain that had one will differ there. A terrain has one
/// recorder at a time.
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
    /// It is not written until it is known whether it is the last.
    latest: Option<Frame<N>>,
    check_every: u64,
    /// The terrain's count of ticks at the start, and at the last frame.
    ticks: [u64; 2],
    chunks: ChunkHashes<N>,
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
            check_every,
            ticks: [terrain.tick_count(); 2],
            chunks: ChunkHashes::of(terrain),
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
        world.tick_with(inputs);
        let mut bytes = Vec::new();
        format::write(&inputs, &mut bytes);
        let hash = self.is_due(world.terrain.tick_count()).then(|| game_hash(&world.game));
        self.write(&mut world.terrain, (!inputs.is_empty()).then_some(bytes), hash);
    }

    /// Call it after each tick, or each [`advance`](Terrain::advance).
    pub fn after_tick(&mut self, terrain: &mut Terrain<N>) {
        if terrain.tick_count() > self.ticks[1] {
            self.write(terrain, None, None);
        }
    }

    /// The replay's bytes. It ends with a check of the terrain as it is.
    #[must_use]
    pub fn finish(mut self, terrain: &mut Terrain<N>) -> Vec<u8> {
        self.after_tick(terrain);
        if let Some(last) = &mut self.latest {
            last.after.extend(terrain.take_log().into_iter().map(|(_, command)| command));
            let (game_hash, earlier) = last.check.take().map(|it| (it.game_hash, it.chunks)).unwrap_or_default();
            last.check = Some(Check {
                hash: terrain.state_hash(),
                game_hash,
                chunks: [earlier, self.chunks.update(terrain)].concat(),
            });
        }
        self.add(Frame::default());
        terrain.keep_log(false);
        let mut body = Vec::new();
        format::write(&Head { ticks: self.ticks[1].saturating_sub(self.ticks[0]), ..self.head }, &mut body);
        body.append(&mut self.frames);
        format::pack(&body)
    }

    fn is_due(&self, tick: u64) -> bool {
        self.check_every > 0 && tick / self.check_every > self.ticks[1] / self.check_every
    }

    fn write(&mut self, terrain: &mut Terrain<N>, inputs: Option<Vec<u8>>, game_hash: Option<u64>) {
        let (now, mut log) = (terrain.tick_count(), terrain.take_log());
        let mut take =
            |until: u64| Vec::from_iter(log.extract_if(.., |(ticks, _)| *ticks < until).map(|(_, command)| command));
        for tick in self.ticks[1] + 1..now {
            self.add(Frame { tick, before: take(tick), ..Frame::default() });
        }
        let check = self.is_due(now).then(|| {
            let chunks: Vec<(ChunkPos<N>, u64)> = self.chunks.update(terrain);
            Check { hash: terrain.state_hash(), game_hash, chunks }
        });
        self.add(Frame { tick: now, before: take(now), after: take(u64::MAX), inputs: inputs.map(Into::into), check });
        self.ticks[1] = now;
    }

    fn add(&mut self, next: Frame<N>) {
        let Some(frame) = self.latest.replace(next) else { return };
        if !(frame.before.is_empty() && frame.after.is_empty() && frame.inputs.is_none() && frame.check.is_none()) {
            frame.write(&mut self.frames);
        }
    }
}
