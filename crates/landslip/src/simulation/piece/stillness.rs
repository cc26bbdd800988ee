//! Judging when a tumbling piece has come to rest.

use serde::{Deserialize, Serialize};

use super::transform::Transform;

/// A piece is still while no cell of it strays further than this, in cells.
const STILL_DISTANCE: f64 = 0.15;
/// A piece lingers while no cell of it strays further than this.
const LINGERING_DISTANCE: f64 = 2.0;
/// A piece that has lingered for this many rest times counts as still, so that one which trembles sleeps all the same.
const PATIENCE: u32 = 4;
/// A piece that has gained speed in this many ticks in a row is starting to fall, however slowly.
const SPEEDING_TICKS: u8 = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stillness<const N: usize> {
    still: Stay<N>,
    lingering: Stay<N>,
    /// The ticks in a row in which the piece has gained speed.
    speeding_ticks: u8,
}

/// A place that a piece has kept near, and for how many ticks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Stay<const N: usize> {
    at: Transform<N>,
    ticks: u32,
}

impl<const N: usize> Stillness<N> {
    /// That of a piece which has just got to where it is.
    pub fn new(at: Transform<N>) -> Self {
        Self { still: Stay { at, ticks: 0 }, lingering: Stay { at, ticks: 0 }, speeding_ticks: 0 }
    }

    /// Notes where a tick has taken a piece whose cells are within `radius` of its origin, and at most this fast.
    pub fn note(&mut self, at: Transform<N>, radius: f64, speed: f64, has_gained_speed: bool) {
        self.speeding_ticks = if has_gained_speed { self.speeding_ticks.saturating_add(1) } else { 0 };
        let still_distance = if self.speeding_ticks >= SPEEDING_TICKS { -1.0 } else { STILL_DISTANCE };
        for (stay, allowed) in [(&mut self.still, still_distance), (&mut self.lingering, LINGERING_DISTANCE)] {
            let has_left = at.distance(&stay.at, radius).max(speed) > allowed;
            *stay =
                if has_left { Stay { at, ticks: 0 } } else { Stay { ticks: stay.ticks.saturating_add(1), ..*stay } };
        }
    }

    pub fn ticks(&self) -> u32 {
        self.still.ticks
    }

    /// Whether it has got nowhere for a rest time, and is not starting to.
    pub fn is_trembling(&self, rest_ticks: u32) -> bool {
        self.lingering.ticks > rest_ticks.max(SPEEDING_TICKS.into()) && self.speeding_ticks < SPEEDING_TICKS
    }

    pub fn has_rested(&self, rest_ticks: u32) -> bool {
        self.still.ticks >= rest_ticks
            || (self.lingering.ticks / PATIENCE >= rest_ticks && self.speeding_ticks < SPEEDING_TICKS)
    }

    pub(super) fn is_possible(&self) -> bool {
        self.still.at.is_possible() && self.lingering.at.is_possible()
    }
}
