//! What a server keeps for one player.

use std::collections::VecDeque;

use super::shadow::{News, Shadow};
use crate::game::{Game, PlayerId, Request};
use crate::limits::Limits;
use crate::protocol::{Check, Tick, ToClient, encode};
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
    /// `None` if the client holds the whole world.
    shadow: Option<Shadow<N, G>>,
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
    pub fn serve(&mut self, player: PlayerId, world: &SharedWorld<N, G>, limits: Limits) -> usize {
        self.shadow = world.terrain.generator().map(|_| Shadow::new(world, player));
        let SharedWorld { terrain, game } = self.shadow.as_ref().map_or(world, |shadow| &shadow.world);
        let (terrain, game) = (terrain.to_bytes(), encode(game));
        let bytes = terrain.len() + game.len();
        self.send(&ToClient::State { terrain: terrain.into(), game: game.into(), limits, player });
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

    /// Sends the tick that the world has just run.
    pub fn send_tick(&mut self, player: PlayerId, news: &News<N, G>) {
        let mut tick = match &mut self.shadow {
            Some(shadow) => {
                let (tick, is_in_step) = shadow.follow(player, news);
                self.has_drifted |= !is_in_step;
                tick
            }
            None => Tick::of_inputs(
                news.inputs.to_vec(),
                news.is_checked.then(|| Check { hash: news.hash(), chunks: Vec::new() }),
            ),
        };
        tick.taken = self.taken;
        self.send(&ToClient::Tick(tick));
    }
}
