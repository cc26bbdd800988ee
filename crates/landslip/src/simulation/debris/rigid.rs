//! A piece that a physics engine moves.

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use crate::base::limits;
use crate::base::math;
use crate::base::rotation::{Rotation, Z_AXIS};
use crate::base::vector::Vector;
use crate::data::grid::Frame;

/// A piece is still while no cell of it strays further than the first of these, in cells. That grows to
/// the second over some times its rest time, so that one which rocks for ever lands all the same.
const STILL: [f64; 2] = [0.2, 2.0];
const PATIENCE: f64 = 30.0;
/// One that has gained speed in this many moves in a row is starting to fall, however slowly.
const GATHERING: u8 = 8;
/// A piece may hang over the edge of the valid cells by its own length, which is less than this.
pub(super) const OVERHANG: i32 = limits::COORDINATE / 8;

/// Where a [rigid](crate::Motion::Rigid) piece is and how it moves, in world units and seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BodyState<const N: usize> {
    /// Where its origin is. That is its [pivot](crate::DebrisPiece::pivot_in_cells) when it becomes a body, and
    /// stays the same point of it however it is carved.
    #[serde(with = "BigArray")]
    pub position: [f64; N],
    /// A quaternion: x, y, z, w. In 2D only the turn about z counts.
    pub rotation: [f64; 4],
    /// The velocity of its center of mass.
    #[serde(with = "BigArray")]
    pub velocity: [f64; N],
    /// Its angular velocity, in radians a second. In 2D only z counts.
    pub spin: [f64; 3],
    /// By how much a collision has just changed its velocity. A hard knock [shatters](crate::Landing) it.
    pub knock: f64,
    /// Whether it bears on the terrain or its floor, and not only on other bodies. It lands only if so.
    pub is_grounded: bool,
}

impl<const N: usize> BodyState<N> {
    /// At rest in the air, and not turned.
    pub fn at<T: Into<f64>>(position: impl Into<[T; N]>) -> Self {
        let position = Vector::of(position);
        Self {
            position: position.0,
            rotation: Rotation::IDENTITY.to_array(),
            velocity: [0.0; N],
            spin: [0.0; 3],
            knock: 0.0,
            is_grounded: false,
        }
    }

    /// The same, turned counter-clockwise about z by this many radians.
    #[must_use]
    pub fn with_angle(self, angle: impl Into<f64>) -> Self {
        Self { rotation: Rotation::about(Z_AXIS, angle.into()).to_array(), ..self }
    }

    /// How far it is turned about z.
    pub fn angle(&self) -> f64 {
        Rotation::from_array(self.rotation).axis_and_angle::<2>().1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Transform<const N: usize> {
    pub position: Vector<N>,
    pub rotation: Rotation,
}

/// In cells and ticks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rigid<const N: usize> {
    /// The point of its grid that is its origin.
    #[serde(rename = "anchor")]
    pub origin: Vector<N>,
    pub stance: Transform<N>,
    pub spin: [f64; 3],
    pub persistent: bool,
    /// Where it last stirred to, and the ticks since.
    pub mark: Transform<N>,
    pub still_ticks: u32,
    /// The ticks since it was made, cut or pushed.
    pub age: u32,
    /// The moves in a row in which it has gained speed.
    pub gathering: u8,
    pub is_grounded: bool,
    /// Where it was before its last move, and whether a tick has run since. It is only drawn.
    #[serde(skip)]
    pub before: Option<(Transform<N>, bool)>,
}

impl<const N: usize> Rigid<N> {
    pub fn new(origin: Vector<N>, stance: Transform<N>, spin: [f64; 3]) -> Self {
        Self {
            origin,
            stance,
            spin,
            persistent: false,
            mark: stance,
            still_ticks: 0,
            age: 0,
            gathering: 0,
            is_grounded: false,
            before: None,
        }
    }

    pub fn frame(&self) -> Frame<N> {
        Frame::turned(self.origin, self.stance.position, self.stance.rotation)
    }

    /// Where it is drawn, `progress` of the way through its last move.
    pub fn drawn(&self, progress: f64) -> Transform<N> {
        let Some((before, _)) = self.before else { return self.stance };
        Transform {
            position: before.position.lerp(self.stance.position, progress),
            rotation: before.rotation.nlerp(self.stance.rotation, progress),
        }
    }

    /// `radius` is from its origin to its furthest cell.
    pub fn move_to(&mut self, stance: Transform<N>, radius: f64, is_faster: bool, rest_ticks: u32) {
        self.before = Some((std::mem::replace(&mut self.stance, stance), false));
        self.gathering = if is_faster { self.gathering.saturating_add(1) } else { 0 };
        let strayed = (stance.position - self.mark.position).length();
        let impatience = (f64::from(self.age) / f64::from(rest_ticks) / PATIENCE).min(1.0);
        let allowed = STILL[0] + (STILL[1] - STILL[0]) * impatience * impatience;
        if strayed + radius * stance.rotation.distance(self.mark.rotation) > allowed || self.gathering >= GATHERING {
            (self.mark, self.still_ticks) = (stance, 0);
        }
    }

    pub fn stir(&mut self) {
        (self.mark, self.still_ticks, self.age) = (self.stance, 0, 0);
    }

    pub fn tick(&mut self) {
        self.before = self.before.filter(|(_, is_old)| !is_old).map(|(stance, _)| (stance, true));
        (self.still_ticks, self.age) = (self.still_ticks.saturating_add(1), self.age.saturating_add(1));
    }

    /// Whether it could have been saved so.
    pub fn is_sane(&self) -> bool {
        let is_near =
            |point: Vector<N>| point.iter().all(|part| part.abs() <= f64::from(limits::COORDINATE + OVERHANG));
        let is_sane = |it: &Transform<N>| is_near(it.position) && it.rotation.is_normalized();
        is_near(self.origin) && is_sane(&self.stance) && is_sane(&self.mark) && math::are_moderate(&self.spin)
    }
}
