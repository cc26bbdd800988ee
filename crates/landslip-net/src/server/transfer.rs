//! A copy of the world on its way to clients.

use landslip::save::Encoder;

use crate::game::{Game, PlayerId};
use crate::protocol::encode;
use crate::world::SharedWorld;

/// So many cells are encoded in a tick, which takes a small part of a frame.
const CELLS_IN_A_TICK: usize = 1 << 20;

pub(super) struct Transfer<const N: usize> {
    pub terrain: Encoder<N>,
    pub game: Vec<u8>,
    /// Each player that it is for, with whether they are new.
    pub players: Vec<(PlayerId, bool)>,
}

impl<const N: usize> Transfer<N> {
    pub fn of<G: Game<N>>(SharedWorld { terrain, game }: &SharedWorld<N, G>) -> Self {
        Self { terrain: terrain.encoder(), game: encode(game), players: Vec::new() }
    }

    /// Does a tick's share, and says whether the copy is whole.
    pub fn advance(&mut self) -> bool {
        self.terrain.advance(CELLS_IN_A_TICK)
    }
}
