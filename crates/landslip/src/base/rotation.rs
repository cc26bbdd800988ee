//! Rotations. In 2D they are about z.

use serde::{Deserialize, Serialize};

use crate::base::math;

/// A unit quaternion: x, y, z, w.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rotation(pub [f64; 4]);

impl Rotation {
    pub const NONE: Self = Self([0.0, 0.0, 0.0, 1.0]);

    /// The nearest rotation that `N` dimensions have, or `None` if the quaternion gives none.
    pub fn nearest<const N: usize>([x, y, z, w]: [f64; 4]) -> Option<Self> {
        let parts = if N == 2 { [0.0, 0.0, z, w] } else { [x, y, z, w] };
        math::normalize(parts).filter(|unit| unit.iter().all(|part| part.is_finite())).map(Self)
    }

    pub fn about(axis: [f64; 3], angle: f64) -> Self {
        let [x, y, z] = math::scale(axis, libm::sin(angle / 2.0));
        Self([x, y, z, libm::cos(angle / 2.0)])
    }

    pub fn axis_and_angle<const N: usize>(self) -> ([f64; 3], f64) {
        let [x, y, z, w] = self.0;
        match math::normalize([x, y, z]).filter(|_| N == 3) {
            Some(axis) => (axis, 2.0 * libm::atan2(math::length([x, y, z]), w)),
            None => ([0.0, 0.0, 1.0], 2.0 * libm::atan2(z, w)),
        }
    }

    /// About `share` of the short way to `other`.
    pub fn toward(self, other: Self, share: f64) -> Self {
        math::normalize(math::between(self.beside(other), other.0, share)).map_or(other, Self)
    }

    /// How far apart the two can take a point that is 1 from the center.
    pub fn distance(self, other: Self) -> f64 {
        2.0 * math::length(math::sub(self.beside(other), other.0))
    }

    /// Where each axis goes.
    pub fn axes<const N: usize>(self) -> [[f64; N]; N] {
        let [x, y, z, w] = self.0;
        let axes = [
            [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)],
            [2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + w * x)],
            [2.0 * (x * z + w * y), 2.0 * (y * z - w * x), 1.0 - 2.0 * (x * x + y * y)],
        ];
        std::array::from_fn(|axis| math::each(|part| axes[axis][part]))
    }

    /// Of the two quaternions that stand for it, the nearer to `other`.
    fn beside(self, other: Self) -> [f64; 4] {
        math::scale(self.0, if math::dot(self.0, other.0) < 0.0 { -1.0 } else { 1.0 })
    }
}

/// The velocity of a point that is `arm` from the center of something with this angular velocity.
pub(crate) fn swing<const N: usize>(spin: [f64; 3], arm: [f64; N]) -> [f64; N] {
    let arm: [f64; 3] = math::each(|axis| arm.get(axis).copied().unwrap_or(0.0));
    math::each(|axis| spin[(axis + 1) % 3] * arm[(axis + 2) % 3] - spin[(axis + 2) % 3] * arm[(axis + 1) % 3])
}
