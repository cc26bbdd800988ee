//! Where a piece that turns is.

use serde::{Deserialize, Serialize};

use crate::base::limits;
use crate::base::rotation::Rotation;
use crate::base::vector::Vector;

/// A piece may hang over the edge of the valid cells by its own length, which is less than this.
pub(super) const OVERHANG: i32 = limits::COORDINATE / 8;

/// Where a piece's origin is, and how it is turned about that.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Transform<const N: usize> {
    pub position: Vector<N>,
    pub rotation: Rotation,
}

impl<const N: usize> Transform<N> {
    /// About `share` of the way to `end`. At 1 it is exactly `end`.
    pub fn lerp(&self, end: &Self, share: f64) -> Self {
        if share == 1.0 {
            return *end;
        }
        Self { position: self.position.lerp(end.position, share), rotation: self.rotation.nlerp(end.rotation, share) }
    }

    /// How far apart the two can take a point that is within `radius` of the origin.
    #[inline]
    pub fn distance(&self, other: &Self, radius: f64) -> f64 {
        self.position.distance(other.position) + radius * self.rotation.distance(other.rotation)
    }

    /// Whether a transform that was read is one that a piece could have had.
    pub fn is_possible(&self) -> bool {
        is_within_reach(self.position) && self.rotation.is_normalized()
    }
}

/// Whether a point is one that a piece can be at.
pub(crate) fn is_within_reach<const N: usize>(point: Vector<N>) -> bool {
    point.iter().all(|part| part.abs() <= f64::from(limits::COORDINATE + OVERHANG))
}
