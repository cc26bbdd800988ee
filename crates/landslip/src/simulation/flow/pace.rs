//! How far a cell falls in each tick.

use crate::data::grid::Layout;
use crate::simulation::flight::Flight;
use crate::simulation::momentum::{Fallers, Hindrance};

#[derive(Clone, Copy)]
pub(super) struct Pace {
    gravity: f64,
    fastest: f64,
    /// The age that a grain starts with when it slides off a ledge: that of a fall of four or five cells. If each
    /// started from rest, a slope would creep where it should run.
    pub rolling_age: u16,
}

impl Pace {
    /// No cell falls further in a tick than the least edge of a chunk.
    const MOST: f64 = Layout::<3>::EDGE as f64;

    pub fn new<const N: usize>(flight: &Flight<N>) -> Self {
        let gravity = flight.gravity;
        let rolling_age = ((3.0 * gravity.sqrt()).min(1.0) / gravity + 0.5) as u16;
        Self { gravity, fastest: flight.terminal_speed.min(Self::MOST), rolling_age }
    }

    pub fn fastest(self) -> f64 {
        self.fastest
    }

    pub fn speed(self, age: u16) -> f64 {
        (self.gravity * f64::from(age)).min(self.fastest)
    }

    /// The most cells that any falls in a tick.
    pub fn longest(self) -> i32 {
        (self.fastest as i32 + 1).min(Self::MOST as i32)
    }

    /// The whole cells that a cell of this age falls in this step. They add up to what a particle would fall.
    #[inline]
    pub fn distance(self, age: u16, step: u64) -> usize {
        let ticks = f64::from(age);
        let speed = self.gravity * (ticks + 1.0);
        if speed >= self.fastest || age == u16::MAX {
            return self.steady_distance(age.saturating_add(1), step);
        }
        whole_cells(speed * ticks / 2.0 + 0.5, speed)
    }

    /// The same for a cell that keeps the speed of this age. The step decides when the fractions make one more cell.
    pub fn steady_distance(self, age: u16, step: u64) -> usize {
        whole_cells(self.speed(age) * (step % 65_536) as f64, self.speed(age))
    }

    /// Whether some cells go no faster than grains roll.
    #[inline]
    pub fn is_slow(self, fallers: &Fallers) -> bool {
        fallers.age <= self.oldest_slow_age() && fallers.hindrance != Hindrance::Waiting
    }

    #[inline]
    pub fn oldest_slow_age(self) -> u16 {
        self.rolling_age.saturating_add(1)
    }
}

/// How many faces of cells are passed on the way from `start` on.
#[inline]
fn whole_cells(start: f64, length: f64) -> usize {
    (((start + length) as u64 - start as u64) as usize).min(Pace::MOST as usize)
}
