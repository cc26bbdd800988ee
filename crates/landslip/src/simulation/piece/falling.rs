//! The movement of a piece that falls by itself.

use serde::{Deserialize, Serialize};

use crate::base::math;
use crate::base::random::Random;
use crate::base::rotation::Z_AXIS;
use crate::base::vector::{IVector, Vector};

/// A piece further than this from its center to a corner, in cells, turns more slowly in
/// proportion, so that it is not drawn far from where it collides.
const NIMBLE_RADIUS: f64 = 6.0;

/// A falling piece always fills whole cells, so it collides exactly. It slides between them only in `lag`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Falling<const N: usize> {
    /// From the cells of its grid to the cells of the terrain that it fills.
    pub at: IVector<N>,
    /// From those cells to where it is: half a cell either way sideways, and up to a cell upward.
    pub lag: Vector<N>,
    pub velocity: Vector<N>,
    /// The greatest speed at which it has met the ground.
    pub hardest_knock: f64,
    /// For how many more ticks it may slide off steep ground instead of landing. Only fragments do.
    pub slides: u16,
    /// A unit vector, the radians about it each tick, and the radians so far. The turn is only drawn.
    pub spin_axis: Vector<3>,
    spin: f64,
    angle: f64,
    /// The offset and the angle before the last tick. They are only drawn.
    #[serde(skip)]
    before: Option<(Vector<N>, f64)>,
}

impl<const N: usize> Falling<N> {
    /// The movement of a piece that is where its cells are.
    pub fn new(velocity: Vector<N>) -> Self {
        Self {
            at: IVector::ZERO,
            lag: Vector::ZERO,
            velocity,
            hardest_knock: 0.0,
            slides: 0,
            spin_axis: Z_AXIS,
            spin: 0.0,
            angle: 0.0,
            before: None,
        }
    }

    /// How far the piece is from where its grid has it.
    #[inline]
    pub fn offset(&self) -> Vector<N> {
        self.at.as_f64() + self.lag
    }

    /// Sets a piece of this size turning at up to `fastest` radians a tick.
    pub fn start_spin(&mut self, size: IVector<N>, fastest: f64, mut random: Random) {
        let radius = size.as_f64().length() / 2.0;
        self.spin = fastest * random.signed() * (NIMBLE_RADIUS / radius).min(1.0);
        if N == 3 {
            self.spin_axis = Vector::from_fn(|_| random.signed()).normalized().unwrap_or(self.spin_axis);
        }
    }

    /// Notes where the piece is before a tick moves it.
    pub fn begin_tick(&mut self) {
        self.before = Some((self.offset(), self.angle));
    }

    /// One tick of turning. A piece that is held up hardly turns, and one that has met the ground
    /// turns back, so that it does not jump when it lands as it collides.
    pub fn turn(&mut self, gravity: f64) {
        if self.hardest_knock > 0.0 {
            self.angle -= self.angle.clamp(-self.spin.abs(), self.spin.abs());
        } else {
            let speed = self.velocity.length();
            let free_fall_speed = 8.0 * gravity;
            self.angle += if speed < free_fall_speed { self.spin * speed / free_fall_speed } else { self.spin };
        }
    }

    /// The offset and the angle that are drawn, `progress` of the way through the last tick.
    pub fn drawn(&self, progress: f64) -> (Vector<N>, f64) {
        let (offset, angle) = self.before.unwrap_or((self.offset(), self.angle));
        (offset.lerp(self.offset(), progress), math::lerp(angle, self.angle, progress))
    }

    /// How far the piece came in the last tick.
    pub fn moved(&self) -> Vector<N> {
        self.before.map_or(Vector::ZERO, |(offset, _)| self.offset() - offset)
    }

    /// Whether a movement that was read is one that a piece could have had.
    pub(super) fn is_possible(&self) -> bool {
        math::are_moderate(&self.velocity[..])
            && math::are_moderate(&self.spin_axis[..])
            && math::are_moderate(&[self.hardest_knock, self.spin, self.angle])
            && self.lag.iter().all(|lag| lag.abs() <= 2.0)
    }
}
