//! A way for a door or a lift to go.

use serde::{Deserialize, Serialize};

use super::transform::{Transform, is_within_reach};
use crate::base::error::{self, Result};
use crate::base::limits;
use crate::base::math;
use crate::base::rotation::{Rotation, Z_AXIS};
use crate::base::vector::Vector;
use crate::data::grid::Space;

/// The moves of a [driven](crate::Terrain::drive_debris) piece, one after another, each at a steady speed.
///
/// ```
/// use landslip::Path;
///
/// let lift = Path::<2>::new().move_by([0, 40], 2.0).wait(1.0).move_by([0, -40], 2.0).wait(1.0).repeat();
/// let door = Path::<3>::new().turn_about([10, 0, 4], [0, 1, 0], std::f64::consts::FRAC_PI_2, 0.8);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Path<const N: usize> {
    legs: Vec<Leg<N>>,
    repeats: bool,
}

/// One move. It is in world units and seconds in a [`Path`], and in cells and whole ticks in a [`Drive`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Leg<const N: usize> {
    shift: Vector<N>,
    hinge: Vector<N>,
    axis: Vector<3>,
    angle: f64,
    time: f64,
}

impl<const N: usize> Leg<N> {
    const STANDING: Self = Self { shift: Vector::ZERO, hinge: Vector::ZERO, axis: Z_AXIS, angle: 0.0, time: 1.0 };
}

impl<const N: usize> Path<N> {
    /// A path with no moves, which holds a piece where it is.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a move in a straight line.
    pub fn move_by<T: Into<f64>>(self, shift: impl Into<[T; N]>, seconds: impl Into<f64>) -> Self {
        self.then(Leg { shift: Vector::of(shift), time: seconds.into(), ..Leg::STANDING })
    }

    /// Adds a turn, counter-clockwise about an axis through a point of the world. In 2D the axis is `[0, 0, 1]`.
    pub fn turn_about<T: Into<f64>, U: Into<f64>>(
        self,
        hinge: impl Into<[T; N]>,
        axis: impl Into<[U; 3]>,
        radians: impl Into<f64>,
        seconds: impl Into<f64>,
    ) -> Self {
        let (hinge, axis) = (Vector::of(hinge), Vector::of(axis));
        self.then(Leg { hinge, axis, angle: radians.into(), time: seconds.into(), ..Leg::STANDING })
    }

    /// Adds a pause.
    pub fn wait(self, seconds: impl Into<f64>) -> Self {
        self.then(Leg { time: seconds.into(), ..Leg::STANDING })
    }

    /// Makes the moves start again after the last, from wherever that ends.
    pub fn repeat(self) -> Self {
        Self { repeats: true, ..self }
    }

    fn then(mut self, leg: Leg<N>) -> Self {
        self.legs.push(leg);
        self
    }

    /// Checks the numbers, and sets out from `start`.
    pub(crate) fn drive(&self, start: Transform<N>, space: &Space<N>, tick_length: f64) -> Result<Drive<N>> {
        error::at_most("moves in a path", self.legs.len() as u64, limits::PATH_MOVES)?;
        let in_cells = |leg: &Leg<N>| {
            error::require(
                leg.time > 0.0 && leg.time <= 1e6,
                "a move's seconds",
                leg.time,
                "above zero, and up to 1e6",
            )?;
            error::require(leg.angle.abs() <= 1e9, "a turn's radians", leg.angle, "within 1e9 of zero")?;
            Ok(Leg {
                shift: Space { origin: Vector::ZERO, ..*space }.point("a move", leg.shift)?,
                hinge: if leg.angle == 0.0 { Vector::ZERO } else { space.point("a hinge", leg.hinge)? },
                axis: unit_axis::<N>(leg.axis)?,
                angle: leg.angle,
                time: math::floor(leg.time / tick_length + 0.5).max(1).into(),
            })
        };
        let legs = self.legs.iter().map(in_cells).collect::<Result<_>>()?;
        Ok(Drive { legs, repeats: self.repeats, leg: 0, ticks: 0, start })
    }
}

/// Checks an axis that a game gives.
pub(crate) fn unit_axis<const N: usize>(axis: Vector<3>) -> Result<Vector<3>> {
    error::all_finite("an axis", &axis[..])?;
    error::require(
        N == 3 || axis[..2] == [0.0; 2],
        "the x or y of an axis in 2D",
        axis[0].abs().max(axis[1].abs()),
        "zero",
    )?;
    let unit = axis.normalized();
    error::require(unit.is_some(), "the length of an axis", 0, "above zero")?;
    Ok(unit.unwrap_or(Z_AXIS))
}

/// How far a piece has got along its path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Drive<const N: usize> {
    legs: Vec<Leg<N>>,
    repeats: bool,
    leg: u32,
    /// The ticks that the piece has spent on that leg, and where it began it.
    ticks: u32,
    pub start: Transform<N>,
}

impl<const N: usize> Drive<N> {
    pub fn has_ended(&self) -> bool {
        self.leg as usize >= self.legs.len()
    }

    /// Where the next tick takes the piece, or `None` if the path has ended.
    pub fn next(&self) -> Option<Transform<N>> {
        let leg = self.legs.get(self.leg as usize)?;
        let share = (f64::from(self.ticks) + 1.0) / leg.time;
        let mut next = self.start;
        if leg.angle != 0.0 {
            let turn = Rotation::about(leg.axis, leg.angle * share);
            next.position = leg.hinge + turn.matrix() * (next.position - leg.hinge);
            next.rotation = (turn * next.rotation).renormalized();
        }
        next.position += leg.shift * share;
        next.is_possible().then_some(next)
    }

    /// Goes on by a tick, and returns where the piece is then. A path that would leave the valid cells ends.
    pub fn advance(&mut self) -> Option<Transform<N>> {
        let Some(next) = self.next() else {
            self.leg = self.legs.len() as u32;
            return None;
        };
        self.ticks += 1;
        if f64::from(self.ticks) >= self.legs[self.leg as usize].time {
            (self.leg, self.ticks, self.start) = (self.leg + 1, 0, next);
            if self.repeats && self.has_ended() {
                self.leg = 0;
            }
        }
        Some(next)
    }

    pub(super) fn is_possible(&self) -> bool {
        let is_possible = |leg: &Leg<N>| {
            is_within_reach(leg.shift)
                && is_within_reach(leg.hinge)
                && (leg.axis.length() - 1.0).abs() < 1e-6
                && (N == 3 || leg.axis[..2] == [0.0; 2])
                && leg.angle.abs() <= 1e9
                && (1.0..=i32::MAX.into()).contains(&leg.time)
        };
        self.start.is_possible() && self.ticks < i32::MAX as u32 && self.legs.iter().all(is_possible)
    }
}
