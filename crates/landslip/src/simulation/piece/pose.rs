//! Where to draw a piece.

use super::{Movement, Piece, Transform};
use crate::base::rotation::Rotation;
use crate::base::vector::Vector;
use crate::data::grid::{Frame, Space};

/// Where to draw a piece: turn it about its [pivot](crate::DebrisPiece::pivot_in_cells), then put the pivot
/// at `position`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose<const N: usize> {
    /// The piece's center, in world units.
    pub position: [f64; N],
    /// The unit vector that it is turned about. In 2D that is z.
    pub axis: [f64; 3],
    /// How far it is turned, in radians, counter-clockwise.
    pub angle: f64,
}

impl<const N: usize> Pose<N> {
    /// The pose `progress` of the way through the last tick.
    pub(crate) fn of(piece: &Piece<N>, progress: f64, space: &Space<N>) -> Self {
        let (center, axis, angle) = match &piece.movement {
            Movement::Falling(falling) => {
                let (offset, angle) = falling.drawn(progress);
                (piece.cells.center + offset, falling.spin_axis, angle)
            }
            Movement::Rigid(rigid) => {
                let Transform { position, rotation } = rigid.drawn(progress);
                let (axis, angle) = rotation.axis_and_angle::<N>();
                (Frame::turned(rigid.origin, position, rotation).outer(piece.cells.center), axis, angle)
            }
        };
        Self { position: space.world(center).into(), axis: axis.into(), angle }
    }

    /// The rotation as a unit quaternion: x, y, z, w.
    pub fn quaternion(&self) -> [f64; 4] {
        Rotation::about(Vector(self.axis), self.angle).to_array()
    }
}
