//! One piece in flight.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Body;
use crate::grid::{Grid, Region, Space};
use crate::math::{self, Random};

/// Names a piece of debris. It is the same on every machine and in every copy of the terrain, and
/// once the piece is gone it names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DebrisId(u64);

impl DebrisId {
    /// The id as a number, to store or send.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The id that [`to_bits`](Self::to_bits) gave.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// A piece further than this from its center to a corner, in cells, turns more slowly in
/// proportion, so that it is not drawn far from where it collides.
const NIMBLE_RADIUS: f64 = 6.0;

/// A piece always fills whole cells, so it collides exactly. It slides between them only in `lag`.
#[derive(Clone)]
pub(crate) struct Piece<const N: usize> {
    pub id: DebrisId,
    pub body: Arc<Body<N>>,
    /// From the cells of its grid to the cells of the terrain that it fills.
    pub at: [i32; N],
    /// From there to where it is: half a cell either way sideways, and up to a cell upward.
    pub lag: [f64; N],
    pub velocity: [f64; N],
    /// For how many more ticks it may slide off steep ground instead of landing. Only fragments do.
    pub slides: u16,
    /// The greatest speed at which it has met the ground.
    pub hardest_knock: f64,
    /// A unit vector, the radians about it each tick, and those so far. They are only drawn.
    pub spin_axis: [f64; 3],
    pub spin: f64,
    pub angle: f64,
    /// The offset and the angle before the last tick.
    pub before: ([f64; N], f64),
}

impl<const N: usize> Piece<N> {
    pub fn new(body: Arc<Body<N>>) -> Self {
        let still = [0.0; N];
        Self {
            id: DebrisId(0),
            body,
            at: [0; N],
            lag: still,
            velocity: still,
            slides: 0,
            hardest_knock: 0.0,
            spin_axis: [0.0, 0.0, 1.0],
            spin: 0.0,
            angle: 0.0,
            before: (still, 0.0),
        }
    }

    /// Sets it turning at up to `fastest` radians a tick.
    pub fn start_spin(&mut self, fastest: f64, mut random: Random) {
        let radius = math::length(self.body.grid.region().size().map(f64::from)) / 2.0;
        self.spin = fastest * random.signed() * (NIMBLE_RADIUS / radius).min(1.0);
        if N == 3 {
            self.spin_axis = math::normalize([(); 3].map(|()| random.signed())).unwrap_or(self.spin_axis);
        }
    }

    /// One tick of turning. A piece that is held up hardly turns, and one that has met the ground
    /// turns back, so that it does not jump when it lands as it collides.
    pub fn turn(&mut self, gravity: f64) {
        if self.hardest_knock > 0.0 {
            self.angle -= self.angle.clamp(-self.spin.abs(), self.spin.abs());
        } else {
            let (speed, falling_freely) = (math::length(self.velocity), 8.0 * gravity);
            self.angle += if speed < falling_freely { self.spin * speed / falling_freely } else { self.spin };
        }
    }

    pub fn offset(&self) -> [f64; N] {
        math::add(self.at.map(f64::from), self.lag)
    }

    /// Its center, in the terrain's cell space.
    pub fn center(&self) -> [f64; N] {
        math::add(self.body.center, self.offset())
    }

    /// The box of the terrain's cells that it fills.
    #[inline]
    pub fn region(&self) -> Region<N> {
        self.body.grid.region().shifted(self.at)
    }

    /// Where its own grid stands in the world.
    pub fn space(&self, terrain: &Space<N>) -> Space<N> {
        Space { origin: terrain.world(self.offset()), ..*terrain }
    }

    /// Whether it is in, or lies on, a chunk that is not loaded.
    pub fn waits(&self, grid: &Grid<N>) -> bool {
        ![0, -1].into_iter().all(|by| self.body.footprint.is_loaded(math::add(self.at, math::along(1, by)), grid))
    }

    /// Whether it shares a cell with another, if it is moved by `step`.
    #[inline]
    pub fn meets(&self, step: [i32; N], other: &Self) -> bool {
        self.region().shifted(step).meets(&other.region())
            && self.body.footprint.meets(math::add(math::sub(self.at, other.at), step), &other.body.footprint)
    }
}
