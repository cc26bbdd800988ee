//! The movement of a piece that a physics engine moves.

use serde::{Deserialize, Serialize};

use super::transform::{Transform, is_within_reach};
use crate::base::math;
use crate::base::vector::Vector;
use crate::data::grid::{Frame, Region};

/// A piece is still while no cell of it strays further than this, in cells.
const STILL_DISTANCE: f64 = 0.2;
/// That distance grows to this one over [`PATIENCE`] rest times, so that a piece which rocks for ever lands all the same.
const LOOSEST_STILL_DISTANCE: f64 = 2.0;
const PATIENCE: f64 = 30.0;
/// A piece that has gained speed in this many moves in a row is starting to fall, however slowly.
const SPEEDING_MOVES: u8 = 8;

/// In cells and ticks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rigid<const N: usize> {
    /// The point of the piece's grid that is its origin.
    pub origin: Vector<N>,
    pub transform: Transform<N>,
    pub velocity: Vector<N>,
    pub angular_velocity: Vector<3>,
    /// The greatest change of velocity that a collision has given it.
    pub hardest_knock: f64,
    pub is_persistent: bool,
    pub is_grounded: bool,
    /// Where it has been still, and for how many ticks.
    still_at: Transform<N>,
    pub still_ticks: u32,
    /// The ticks since it was made, cut or pushed.
    age: u32,
    /// The moves in a row in which it has gained speed.
    speeding_moves: u8,
    /// Where it was before its last move, and whether a tick has run since. It is only drawn.
    #[serde(skip)]
    before: Option<(Transform<N>, bool)>,
}

impl<const N: usize> Rigid<N> {
    pub fn new(origin: Vector<N>, transform: Transform<N>, velocity: Vector<N>, hardest_knock: f64) -> Self {
        Self {
            origin,
            transform,
            velocity,
            angular_velocity: Vector::ZERO,
            hardest_knock,
            is_persistent: false,
            is_grounded: false,
            still_at: transform,
            still_ticks: 0,
            age: 0,
            speeding_moves: 0,
            before: None,
        }
    }

    /// The same movement for a part that has come away, as a body of its own with its origin at `center` of the grid.
    pub(super) fn for_part(&self, center: Vector<N>, position: Vector<N>) -> Self {
        let transform = Transform { position, ..self.transform };
        Self {
            angular_velocity: self.angular_velocity,
            ..Self::new(center, transform, self.velocity, self.hardest_knock)
        }
    }

    pub fn frame(&self) -> Frame<N> {
        Frame::turned(self.origin, self.transform.position, self.transform.rotation)
    }

    /// Where the piece is drawn, `progress` of the way through its last move.
    pub fn drawn(&self, progress: f64) -> Transform<N> {
        self.before.map_or(self.transform, |(before, _)| before.lerp(&self.transform, progress))
    }

    /// Takes a move from the physics engine, and judges whether the piece, whose grid has `cells`, is still.
    pub fn move_to(
        &mut self,
        transform: Transform<N>,
        (velocity, angular_velocity): (Vector<N>, Vector<3>),
        cells: &Region<N>,
        rest_ticks: u32,
    ) {
        let reach = |axis: usize, end: i32| (f64::from(end) - self.origin[axis]).abs();
        let radius =
            Vector::<N>::from_fn(|axis| reach(axis, cells.min[axis]).max(reach(axis, cells.max[axis]))).length();
        let old_speed = self.velocity.length() + radius * self.angular_velocity.length();
        let new_speed = velocity.length() + radius * angular_velocity.length();
        self.speeding_moves = if new_speed > old_speed { self.speeding_moves.saturating_add(1) } else { 0 };

        self.before = Some((self.transform, false));
        self.transform = transform;
        self.velocity = velocity;
        self.angular_velocity = angular_velocity;

        let strayed = transform.distance(&self.still_at, radius);
        let impatience = (f64::from(self.age) / f64::from(rest_ticks) / PATIENCE).min(1.0);
        let allowed = STILL_DISTANCE + (LOOSEST_STILL_DISTANCE - STILL_DISTANCE) * impatience * impatience;
        if strayed > allowed || self.speeding_moves >= SPEEDING_MOVES {
            self.still_at = transform;
            self.still_ticks = 0;
        }
    }

    /// Starts its wait for rest again.
    pub fn wake(&mut self) {
        self.still_at = self.transform;
        self.still_ticks = 0;
        self.age = 0;
    }

    pub fn tick(&mut self) {
        // A move is drawn for the one tick that follows it.
        self.before = match self.before {
            Some((transform, false)) => Some((transform, true)),
            _ => None,
        };
        self.still_ticks = self.still_ticks.saturating_add(1);
        self.age = self.age.saturating_add(1);
    }

    /// Whether a movement that was read is one that a piece could have had.
    pub(super) fn is_possible(&self) -> bool {
        is_within_reach(self.origin)
            && self.transform.is_possible()
            && self.still_at.is_possible()
            && math::are_moderate(&self.velocity[..])
            && math::are_moderate(&self.angular_velocity[..])
            && math::are_moderate(&[self.hardest_knock])
    }
}
