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
/// A pile is solved whole for this many ticks before it sleeps, so that it does not sleep out of balance.
const LAST_TICKS: u32 = SPEEDING_TICKS as u32 + 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stillness<const N: usize> {
    still: Stay<N>,
    lingering: Stay<N>,
    /// The ticks in a row in which the piece has gained speed.
    speeding_ticks: u8,
    /// Whether it is part of a pile in which it may doze.
    pub is_in_pile: bool,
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
        Self { still: Stay { at, ticks: 0 }, lingering: Stay { at, ticks: 0 }, speeding_ticks: 0, is_in_pile: false }
    }

    /// Notes where a tick has taken a piece whose cells are within `radius` of its origin, and at most this fast.
    pub fn note(&mut self, at: Transform<N>, radius: f64, speed: f64, has_gained_speed: bool, rest_ticks: u32) {
        self.speeding_ticks = if has_gained_speed { self.speeding_ticks.saturating_add(1) } else { 0 };
        let has_left = |stay: &Stay<N>, allowed: f64| speed > allowed || at.distance(&stay.at, radius) > allowed;
        if self.speeding_ticks >= SPEEDING_TICKS || has_left(&self.still, STILL_DISTANCE) {
            self.still = Stay { at, ticks: 0 };
        } else {
            self.still.go_on(at, rest_ticks);
        }
        if has_left(&self.lingering, LINGERING_DISTANCE) {
            self.lingering = Stay { at, ticks: 0 };
        } else {
            self.lingering.go_on(at, rest_ticks.saturating_mul(PATIENCE));
        }
    }

    /// Notes a tick in which the piece was not solved. Those do not count toward its last few before it has rested.
    pub fn doze(&mut self, at: Transform<N>, rest_ticks: u32) {
        self.speeding_ticks = 0;
        if !(rest_ticks.saturating_sub(LAST_TICKS)..rest_ticks).contains(&self.still.ticks) {
            self.still.go_on(at, rest_ticks);
        }
        self.lingering.go_on(at, rest_ticks.saturating_mul(PATIENCE));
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

    /// Whether it has got nowhere for so long that it never will.
    pub fn has_dithered(&self, rest_ticks: u32) -> bool {
        self.lingering.ticks / (2 * PATIENCE) >= rest_ticks
    }

    pub fn has_nearly_rested(&self, rest_ticks: u32) -> bool {
        self.still.ticks.saturating_add(LAST_TICKS) >= rest_ticks || self.has_rested(rest_ticks)
    }

    pub(super) fn is_possible(&self) -> bool {
        self.still.at.is_possible() && self.lingering.at.is_possible()
    }
}

impl<const N: usize> Stay<N> {
    /// Each `period` is judged by itself. Else, in a pile of thousands that creeps, some piece would always have just left.
    fn go_on(&mut self, at: Transform<N>, period: u32) {
        self.ticks = self.ticks.saturating_add(1);
        if self.ticks.is_multiple_of(period) {
            self.at = at;
        }
    }
}
