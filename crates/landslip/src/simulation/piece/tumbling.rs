//! The movement of a piece that the engine's own solver moves.

use serde::{Deserialize, Serialize};

use super::manifold::Manifold;
use super::path::Drive;
use super::stillness::Stillness;
use super::transform::{Transform, is_within_reach};
use crate::base::vector::{IVector, Vector};
use crate::base::{math, rotation};
use crate::data::grid::Frame;
use crate::data::id::DebrisId;

/// In cells and ticks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tumbling<const N: usize> {
    /// The point of the piece's grid that the transform and the velocity are of. A tick moves it to the center of mass.
    pub origin: Vector<N>,
    pub transform: Transform<N>,
    pub velocity: Vector<N>,
    pub angular_velocity: Vector<3>,
    /// In the order of what they are with, the terrain first. Of two pieces that touch, only one has their manifold.
    pub manifolds: Vec<Manifold<N>>,
    /// How hard it was pressed from opposite sides in the last tick, as an impulse.
    pub squeeze: f64,
    pub stillness: Stillness<N>,
    /// The ticks since anything last bore on it.
    pub airborne_ticks: u8,
    /// While it sleeps, the first of the pieces that sleep and wake with it.
    pub island: Option<DebrisId>,
    pub has_slept: bool,
    /// Whether a game put it there, so that it is never taken for rubble or culled.
    pub is_prop: bool,
    /// Whether it was a particle that came to float.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_flotsam: bool,
    /// The path that it follows, whatever is in its way.
    pub drive: Option<Box<Drive<N>>>,
    /// By how much liquid and powder made it lighter when it last went to sleep, as a mass.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub lift: f64,
    /// How hard the liquid that it held back pushed it then, as a mass.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub thrust: f64,
    /// Where it was before the last tick. It is only drawn.
    #[serde(skip)]
    pub before: Option<Transform<N>>,
}

fn is_zero(mass: &f64) -> bool {
    *mass == 0.0
}

impl<const N: usize> Tumbling<N> {
    pub fn new(origin: Vector<N>, transform: Transform<N>, velocity: Vector<N>, angular_velocity: Vector<3>) -> Self {
        Self {
            origin,
            transform,
            velocity,
            angular_velocity,
            manifolds: Vec::new(),
            squeeze: 0.0,
            stillness: Stillness::new(transform),
            airborne_ticks: u8::MAX,
            island: None,
            has_slept: false,
            is_prop: false,
            is_flotsam: false,
            drive: None,
            lift: 0.0,
            thrust: 0.0,
            before: None,
        }
    }

    /// The same movement for a part that has come away, as a body of its own.
    pub(super) fn for_part(&self) -> Self {
        let Self { origin, transform, velocity, angular_velocity, airborne_ticks, before, .. } = *self;
        Self { airborne_ticks, before, ..Self::new(origin, transform, velocity, angular_velocity) }
    }

    #[inline]
    pub fn frame(&self) -> Frame<N> {
        Frame::turned(self.origin, self.transform.position, self.transform.rotation)
    }

    /// The velocity of the piece at a point of the terrain's cell space.
    #[inline]
    pub fn velocity_at(&self, point: Vector<N>) -> Vector<N> {
        self.velocity + rotation::tangential_velocity(self.angular_velocity, point - self.transform.position)
    }

    /// Describes the same movement by another point of the piece's grid.
    pub fn move_origin(&mut self, origin: Vector<N>) {
        if origin == self.origin {
            return;
        }
        let position = self.frame().outer(origin);
        self.velocity = self.velocity_at(position);
        self.transform.position = position;
        let drive_start = self.drive.as_mut().map(|drive| &mut drive.start);
        for earlier in self.before.iter_mut().chain(drive_start) {
            earlier.position += earlier.rotation.matrix() * (origin - self.origin);
        }
        self.origin = origin;
        self.restart_rest();
    }

    /// The terrain's cells that it touched in the last tick.
    pub fn ground_cells(&self) -> impl Iterator<Item = IVector<N>> {
        let with_terrain = self.manifolds.first().filter(|manifold| manifold.other.is_none());
        with_terrain.into_iter().flat_map(|manifold| &manifold.points).filter_map(|point| point.ground)
    }

    /// Starts its wait for rest again.
    pub fn restart_rest(&mut self) {
        self.stillness = Stillness::new(self.transform);
    }

    /// Where the piece is drawn, `progress` of the way through the last tick.
    pub fn drawn(&self, progress: f64) -> Transform<N> {
        self.before.map_or(self.transform, |before| before.lerp(&self.transform, progress))
    }

    /// Whether a movement that was read is one that a piece could have had.
    pub(super) fn is_possible(&self) -> bool {
        let [x, y, ..] = self.transform.rotation.to_array();
        is_within_reach(self.origin)
            && self.transform.is_possible()
            && (N == 3 || [x, y, self.angular_velocity[0], self.angular_velocity[1]] == [0.0; 4])
            && math::are_moderate(&self.velocity[..])
            && math::are_moderate(&self.angular_velocity[..])
            && (0.0..=1e100).contains(&self.squeeze)
            && math::are_moderate(&[self.lift, self.thrust])
            && self.manifolds.is_sorted_by(|a, b| a.other < b.other)
            && self.manifolds.iter().all(Manifold::is_possible)
            && self.stillness.is_possible()
            && self.drive.as_ref().is_none_or(|drive| drive.is_possible())
    }
}
