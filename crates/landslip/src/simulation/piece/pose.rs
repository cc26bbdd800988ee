//! Where to draw a piece.

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use super::path::unit_axis;
use super::{Movement, Piece, Transform};
use crate::base::error::{self, Result};
use crate::base::math;
use crate::base::rotation::{Rotation, Z_AXIS};
use crate::base::vector::Vector;
use crate::data::grid::{Frame, Space};

/// Where to draw a piece: turn it about its [pivot](crate::DebrisPiece::pivot_in_cells), then put the pivot
/// at `position`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pose<const N: usize> {
    /// The piece's center, in world units.
    #[serde(with = "BigArray")]
    pub position: [f64; N],
    /// The unit vector that it is turned about. In 2D that is z.
    pub axis: [f64; 3],
    /// How far it is turned, in radians, counter-clockwise.
    pub angle: f64,
}

impl<const N: usize> Pose<N> {
    /// The pose of a piece whose center is at a point of the world, and which is not turned.
    pub fn at<T: Into<f64>>(position: impl Into<[T; N]>) -> Self {
        Self { position: math::point(position), axis: Z_AXIS.into(), angle: 0.0 }
    }

    /// The same, turned counter-clockwise about its axis by this many radians.
    #[must_use]
    pub fn with_angle(self, radians: impl Into<f64>) -> Self {
        Self { angle: radians.into(), ..self }
    }

    /// The same with another axis to be turned about, in 3D.
    #[must_use]
    pub fn with_axis<T: Into<f64>>(self, axis: impl Into<[T; 3]>) -> Self {
        Self { axis: math::point(axis), ..self }
    }

    /// The pose `progress` of the way through the last tick.
    pub(crate) fn of(piece: &Piece<N>, progress: f64, space: &Space<N>) -> Self {
        let turned = |origin, Transform { position, rotation }| {
            let (axis, angle) = rotation.axis_and_angle::<N>();
            (Frame::turned(origin, position, rotation).outer(piece.cells.center), axis, angle)
        };
        let (center, axis, angle) = match &piece.movement {
            Movement::Falling(falling) => {
                let (offset, angle) = falling.drawn(progress);
                (piece.cells.center + offset, falling.spin_axis, angle)
            }
            Movement::Rigid(rigid) => turned(rigid.origin, rigid.drawn(progress)),
            Movement::Tumbling(tumbling) => turned(tumbling.origin, tumbling.drawn(progress)),
        };
        Self { position: space.world(center).into(), axis: axis.into(), angle }
    }

    /// Checks a pose that a game gives, and returns the transform of the piece's center.
    pub(crate) fn in_cells(&self, space: &Space<N>) -> Result<Transform<N>> {
        error::require(self.angle.abs() <= 1e9, "a pose's angle", self.angle, "within 1e9 of zero")?;
        let rotation = Rotation::about(unit_axis::<N>(Vector(self.axis))?, self.angle);
        Ok(Transform { position: space.point("a pose's position", Vector(self.position))?, rotation })
    }

    /// The rotation as a unit quaternion: x, y, z, w.
    pub fn quaternion(&self) -> [f64; 4] {
        Rotation::about(Vector(self.axis), self.angle).to_array()
    }
}
