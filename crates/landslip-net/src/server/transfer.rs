//! A copy of the world on its way to clients.

use std::collections::VecDeque;

use landslip::save::Encoder;

use crate::game::{Game, PlayerId};
use crate::protocol::encode;
use crate::world::SharedWorld;

/// So many cells are encoded in a tick, which takes a small part of a frame.
const CELLS_IN_A_TICK: usize = 1 << 20;

pub(super) struct Transfer<const N: usize> {
    /// `None` once it has made the `terrain`.
    encoder: Option<Encoder<N>>,
    pub terrain: Vec<u8>,
    pub game: Vec<u8>,
    /// Each player who has yet to get it, with whether they are new.
    pub players: VecDeque<(PlayerId, bool)>,
}

impl<const N: usize> Transfer<N> {
    pub fn of<G: Game<N>>(SharedWorld { terrain, game }: &SharedWorld<N, G>) -> Self {
        Self { encoder: Some(terrain.encoder()), terrain: Vec::new(), game: encode(game), players: VecDeque::new() }
    }

    /// Does a tick's share of the encoding.
    pub fn advance(&mut self) {
        if let Some(encoder) = self.encoder.take_if(|encoder| encoder.advance(CELLS_IN_A_TICK)) {
            self.terrain = encoder.finish().expect("neither a bounded terrain nor a replica has a store");
        }
    }

    pub fn is_ready(&self) -> bool {
        self.encoder.is_none()
    }
}
