//! What a server keeps for one player.

use std::collections::VecDeque;

use landslip::ViewerId;
use landslip::replica::Correction;

use crate::game::{Game, Input, PlayerId, Request};
use crate::limits::Limits;
use crate::protocol::{Check, Tick, ToClient, difference, encode, short_hash};
use crate::world::SharedWorld;

/// The least ticks between two copies of the world for one client, however often it asks.
const TICKS_BETWEEN_REPAIRS: u64 = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    /// It has yet to say who it is. It connected at this tick.
    Greeting(u64),
    Joining,
    Playing,
    /// It plays on the server itself, and is sent nothing.
    Local,
    /// It is only waiting to be told why.
    Dropped,
}

pub(super) struct Seat<const N: usize, G: Game<N>> {
    pub phase: Phase,
    pub requests: VecDeque<Request<N, G::Action>>,
    /// How many of them the tick that is being run has taken.
    pub taken: u8,
    pub has_drifted: bool,
    /// The tick at which it was last sent the world.
    served_at: u64,
    /// Each message, and the bytes that it counts for.
    outbox: VecDeque<(Vec<u8>, usize)>,
    pub unsent_bytes: usize,
    /// What a client that holds only part of the world has, which is run here as it is there.
    shadow: Option<SharedWorld<N, G>>,
}

impl<const N: usize, G: Game<N>> Seat<N, G> {
    pub fn new(phase: Phase) -> Self {
        let (requests, outbox) = Default::default();
        Self { phase, requests, taken: 0, has_drifted: false, served_at: 0, outbox, unsent_bytes: 0, shadow: None }
    }

    pub fn send(&mut self, message: &ToClient<N, G::Action>) {
        let bytes = encode(message);
        // The world may be of any size, but only one copy may be waiting for free.
        let is_free = matches!(message, ToClient::State { .. }) && self.outbox.iter().all(|&(_, counted)| counted > 0);
        let counted = if is_free { 0 } else { bytes.len() + size_of::<(Vec<u8>, usize)>() };
        self.unsent_bytes += counted;
        self.outbox.push_back((bytes, counted));
    }

    pub fn next_message(&mut self) -> Option<Vec<u8>> {
        self.outbox.pop_front().inspect(|(_, counted)| self.unsent_bytes -= counted).map(|(bytes, _)| bytes)
    }

    /// Sends the world, and returns the size of that.
    pub fn serve(&mut self, world: &SharedWorld<N, G>, limits: Limits) -> usize {
        self.shadow = world.terrain.generator().map(|_| SharedWorld::new(world.terrain.replica(), world.game.clone()));
        let SharedWorld { terrain, game } = self.shadow.as_ref().unwrap_or(world);
        let (terrain, game) = (terrain.to_bytes(), encode(game));
        let bytes = terrain.len() + game.len();
        self.send(&ToClient::State { terrain: terrain.into(), game: game.into(), limits });
        self.phase = Phase::Playing;
        self.has_drifted = false;
        self.served_at = world.terrain.tick_count();
        bytes
    }

    pub fn is_due_repair(&self, world: &SharedWorld<N, G>) -> bool {
        self.phase == Phase::Playing
            && self.has_drifted
            && world.terrain.tick_count().abs_diff(self.served_at) >= TICKS_BETWEEN_REPAIRS
    }

    /// Sends the tick that the world has just run. `hash` is the world's, if this is a tick to check.
    pub fn send_tick(
        &mut self,
        player: PlayerId,
        world: &SharedWorld<N, G>,
        inputs: &[Input<N, G::Action>],
        hash: Option<u64>,
    ) {
        let check = hash.map(|hash| Check { hash, chunks: Vec::new() });
        let mut tick =
            Tick { inputs: inputs.to_vec(), taken: self.taken, correction: Correction::default(), game: None, check };
        if let Some(shadow) = &mut self.shadow {
            shadow.tick(inputs);
            let viewer = world.terrain.viewers().find(|(id, _)| *id == ViewerId(player.0)).map(|(_, viewer)| viewer);
            let correction = world.terrain.correction_for(&shadow.terrain, viewer).ok().flatten();
            match correction.filter(|correction| shadow.terrain.correct(correction.clone()).is_ok()) {
                Some(correction) => tick.correction = correction,
                None => self.has_drifted = true,
            }
            let [old, new] = [&shadow.game, &world.game].map(encode);
            if old != new {
                tick.game = Some(difference(&old, &new));
                shadow.game.clone_from(&world.game);
            }
            let chunks =
                || shadow.terrain.loaded_chunks().into_iter().map(|chunk| short_hash(&world.terrain, chunk)).collect();
            tick.check = tick.check.map(|_| Check { hash: shadow.state_hash(), chunks: chunks() });
        }
        self.send(&ToClient::Tick(tick));
    }
}
