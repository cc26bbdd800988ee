//! What a server keeps for one player.

use std::collections::VecDeque;

use super::shadow::{News, Shadow};
use crate::game::{Game, PlayerId, Request};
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

struct Message {
    bytes: Vec<u8>,
    /// The bytes that it counts for against the limit.
    counted: usize,
}

pub(super) struct Seat<const N: usize, G: Game<N>> {
    pub phase: Phase,
    pub requests: VecDeque<Request<N, G::Action>>,
    /// How many of them the tick that is being run has taken.
    pub taken: u8,
    pub has_drifted: bool,
    /// The tick at which it was last sent the world. It is `None` while it waits for a copy.
    served_at: Option<u64>,
    /// `None` stands for a copy of the world that is being encoded, and holds up what follows.
    outbox: VecDeque<Option<Message>>,
    pub unsent_bytes: usize,
    /// `None` if the client holds the whole world.
    shadow: Option<Shadow<N, G>>,
}

impl<const N: usize, G: Game<N>> Seat<N, G> {
    pub fn new(phase: Phase) -> Self {
        let (requests, outbox) = Default::default();
        Self { phase, requests, taken: 0, has_drifted: false, served_at: None, outbox, unsent_bytes: 0, shadow: None }
    }

    pub fn send(&mut self, message: &ToClient<N, G::Action>) {
        let message = self.counted(encode(message));
        self.outbox.push_back(Some(message));
    }

    fn counted(&mut self, bytes: Vec<u8>) -> Message {
        let counted = bytes.len() + size_of::<Message>();
        self.unsent_bytes += counted;
        Message { bytes, counted }
    }

    pub fn next_message(&mut self) -> Option<Vec<u8>> {
        let Message { bytes, counted } = self.outbox.pop_front_if(|message| message.is_some())??;
        self.unsent_bytes -= counted;
        Some(bytes)
    }

    /// Keeps a place among its messages for the world as it is, and returns what the client is to have of that.
    pub fn await_world<'w>(&'w mut self, player: PlayerId, world: &'w SharedWorld<N, G>) -> &'w SharedWorld<N, G> {
        self.outbox.push_back(None);
        self.phase = Phase::Playing;
        self.has_drifted = false;
        self.served_at = None;
        self.shadow = world.terrain.generator().map(|_| Shadow::new(world, player));
        self.shadow.as_ref().map_or(world, |shadow| &shadow.world)
    }

    pub fn awaits_world(&self) -> bool {
        self.served_at.is_none() && self.phase == Phase::Playing
    }

    /// Puts the world in the place that was kept for it.
    pub fn send_world(&mut self, world: &ToClient<N, G::Action>, now: u64) {
        let Some(place) = self.outbox.iter().position(Option::is_none) else { return };
        // The world may be of any size, but only one copy may be waiting for free.
        let is_free = self.outbox.iter().flatten().all(|message| message.counted > 0);
        let bytes = encode(world);
        self.outbox[place] = Some(if is_free { Message { bytes, counted: 0 } } else { self.counted(bytes) });
        self.served_at = Some(now);
    }

    /// Whether it is to be sent the world, as it is new or has drifted.
    pub fn needs_world(&self, world: &SharedWorld<N, G>) -> bool {
        self.phase == Phase::Joining || self.is_due_repair(world)
    }

    fn is_due_repair(&self, world: &SharedWorld<N, G>) -> bool {
        self.phase == Phase::Playing
            && self.has_drifted
            && self.served_at.is_some_and(|tick| world.terrain.tick_count().abs_diff(tick) >= TICKS_BETWEEN_REPAIRS)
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
