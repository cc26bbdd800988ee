//! What a client shows until the server has answered.

use std::collections::VecDeque;

use crate::game::{Game, Input, PlayerId, Request};
use crate::world::SharedWorld;

/// A client's requests that the server is not known to have taken, and its world as they would leave it.
pub(crate) struct Prediction<const N: usize, G: Game<N>> {
    waiting: VecDeque<Request<N, G::Action>>,
    world: Option<SharedWorld<N, G>>,
    /// How many of the requests that world has had, or `None` if the real one has changed since.
    applied: Option<usize>,
}

impl<const N: usize, G: Game<N>> Prediction<N, G> {
    pub fn new() -> Self {
        Self { waiting: VecDeque::new(), world: None, applied: None }
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    pub fn add(&mut self, request: Request<N, G::Action>) {
        self.waiting.push_back(request);
    }

    /// Notes that the real world has changed, and that the server has taken some more requests, to accept or to refuse.
    pub fn outdate(&mut self, taken: usize) {
        self.waiting.drain(..taken.min(self.waiting.len()));
        self.applied = None;
    }

    pub fn world(&mut self, real: &mut SharedWorld<N, G>, player: PlayerId) -> &mut SharedWorld<N, G> {
        let world = self.world.get_or_insert_with(|| real.clone());
        let applied = self.applied.replace(self.waiting.len()).unwrap_or_else(|| {
            world.restore(&real.snapshot());
            0
        });
        for request in self.waiting.iter().skip(applied) {
            world.take_input(&Input::Request(player, request.clone()));
        }
        world
    }
}
