//! What a physics engine and the terrain tell each other of a rigid piece.

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use super::transform::Transform;
use crate::base::error::{self, Result};
use crate::base::math;
use crate::base::rotation::{Rotation, Z_AXIS};
use crate::base::vector::Vector;
use crate::data::grid::Space;
use crate::simulation::flight::Flight;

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
        let position = math::point(position);
        Self {
            position,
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

    /// Checks the numbers, and returns the transform and the velocity in cells and ticks.
    pub(crate) fn in_cells(&self, space: &Space<N>, flight: &Flight<N>) -> Result<(Transform<N>, Vector<N>)> {
        let position = space.point("a body's position", Vector(self.position))?;
        let rotation = Rotation::nearest::<N>(self.rotation);
        let length = Vector(self.rotation).length();
        error::require(rotation.is_some(), "the length of a body's rotation", length, "finite and above zero")?;
        for part in self.spin {
            error::require(part.abs() <= 1e9, "a spin", part, "within 1e9 of zero")?;
        }
        error::not_negative("a knock", self.knock)?;
        let transform = Transform { position, rotation: rotation.unwrap_or(Rotation::IDENTITY) };
        Ok((transform, flight.velocity(Vector(self.velocity))?))
    }
}
