//! Rotations, as quaternions and as matrices. In 2D they are about z.

use std::ops::Mul;

use serde::{Deserialize, Serialize};

use super::math;
use super::vector::Vector;

/// The axis that everything turns about in 2D.
pub(crate) const Z_AXIS: Vector<3> = Vector([0.0, 0.0, 1.0]);

/// A unit quaternion: x, y, z, w.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rotation(Vector<4>);

impl Rotation {
    pub const IDENTITY: Self = Self(Vector([0.0, 0.0, 0.0, 1.0]));

    /// Takes a quaternion as it is, whatever its length.
    pub fn from_array(quaternion: [f64; 4]) -> Self {
        Self(Vector(quaternion))
    }

    pub fn to_array(self) -> [f64; 4] {
        self.0.into()
    }

    /// The nearest rotation that `N` dimensions have, or `None` if the quaternion gives none.
    pub fn nearest<const N: usize>([x, y, z, w]: [f64; 4]) -> Option<Self> {
        let quaternion = Vector(if N == 2 { [0.0, 0.0, z, w] } else { [x, y, z, w] });
        quaternion.normalized().filter(|unit| unit.iter().all(|part| part.is_finite())).map(Self)
    }

    pub fn about(axis: Vector<3>, angle: f64) -> Self {
        let Vector([x, y, z]) = axis * libm::sin(angle / 2.0);
        Self::from_array([x, y, z, libm::cos(angle / 2.0)])
    }

    /// The same rotation, without the rounding that products gather.
    #[inline]
    pub fn renormalized(self) -> Self {
        Self(self.0 / self.0.length())
    }

    #[inline]
    pub fn inverse(self) -> Self {
        let [x, y, z, w] = self.to_array();
        Self::from_array([-x, -y, -z, w])
    }

    /// This rotation and then one about `turn` by its length, which is under a radian.
    #[inline]
    pub fn turned_by(self, turn: Vector<3>) -> Self {
        // The tangent of the half angle by its series, which needs no library call.
        let square = turn.length_squared();
        let Vector([x, y, z]) = turn * (0.5 + square * (1.0 / 24.0 + square / 240.0));
        (Self::from_array([x, y, z, 1.0]) * self).renormalized()
    }

    /// The axis times the angle of the short way from `start` to this rotation.
    pub fn turn_from(self, start: Self) -> Vector<3> {
        let (axis, angle) = (Self(self.nearer_to(start)) * start.inverse()).axis_and_angle::<3>();
        axis * angle
    }

    pub fn is_normalized(self) -> bool {
        (self.0.length() - 1.0).abs() < 1e-6
    }

    pub fn axis_and_angle<const N: usize>(self) -> (Vector<3>, f64) {
        let [x, y, z, w] = self.to_array();
        let imaginary = Vector([x, y, z]);
        match imaginary.normalized() {
            Some(axis) if N == 3 => (axis, 2.0 * libm::atan2(imaginary.length(), w)),
            _ => (Z_AXIS, 2.0 * libm::atan2(z, w)),
        }
    }

    /// About `share` of the short way to `end`.
    pub fn nlerp(self, end: Self, share: f64) -> Self {
        self.nearer_to(end).lerp(end.0, share).normalized().map_or(end, Self)
    }

    /// How far apart the two rotations can take a point that is 1 from the center.
    pub fn distance(self, other: Self) -> f64 {
        2.0 * self.nearer_to(other).distance(other.0)
    }

    pub fn matrix<const N: usize>(self) -> Matrix<N> {
        let [x, y, z, w] = self.to_array();
        let columns = [
            [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)],
            [2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + w * x)],
            [2.0 * (x * z + w * y), 2.0 * (y * z - w * x), 1.0 - 2.0 * (x * x + y * y)],
        ];
        Matrix { columns: math::each(|column| Vector::from_fn(|row| columns[column][row])) }
    }

    /// Of the two quaternions that stand for this rotation, the nearer to `other`.
    fn nearer_to(self, other: Self) -> Vector<4> {
        if self.0.dot(other.0) < 0.0 { -self.0 } else { self.0 }
    }
}

impl Mul for Rotation {
    type Output = Self;

    /// `first`, and then this rotation.
    #[inline]
    fn mul(self, first: Self) -> Self {
        let ([ax, ay, az, aw], [bx, by, bz, bw]) = (self.to_array(), first.to_array());
        let (a, b) = (Vector([ax, ay, az]), Vector([bx, by, bz]));
        let Vector([x, y, z]) = b * aw + a * bw + a.cross(b);
        Self::from_array([x, y, z, aw * bw - a.dot(b)])
    }
}

/// A square matrix. That of a rotation turns many vectors for less than its quaternion would.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Matrix<const N: usize> {
    /// Where each axis goes.
    columns: [Vector<N>; N],
}

impl<const N: usize> Matrix<N> {
    pub const ZERO: Self = Self { columns: [Vector::ZERO; N] };

    /// The matrix whose parts `part` gives for each row and column.
    #[inline]
    pub fn from_fn(part: impl Fn(usize, usize) -> f64) -> Self {
        Self { columns: math::each(|column| Vector::from_fn(|row| part(row, column))) }
    }

    #[inline]
    pub fn at(&self, row: usize, column: usize) -> f64 {
        self.columns[column][row]
    }

    /// For a rotation, this is the inverse.
    #[inline]
    pub fn transposed(self) -> Self {
        Self { columns: math::each(|column| Vector::from_fn(|row| self.columns[row][column])) }
    }

    /// Times half the size of a box, this gives half the size of the box around the turned one.
    #[inline]
    pub fn abs(self) -> Self {
        Self { columns: math::each(|column| self.columns[column].map(f64::abs)) }
    }
}

impl<const N: usize> Mul<Vector<N>> for Matrix<N> {
    type Output = Vector<N>;

    #[inline]
    fn mul(self, vector: Vector<N>) -> Vector<N> {
        (0..N).fold(Vector::ZERO, |sum, axis| sum + self.columns[axis] * vector[axis])
    }
}

impl<const N: usize> Mul for Matrix<N> {
    type Output = Self;

    #[inline]
    fn mul(self, first: Self) -> Self {
        Self { columns: math::each(|column| self * first.columns[column]) }
    }
}

impl<const N: usize> Mul<f64> for Matrix<N> {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self { columns: math::each(|column| self.columns[column] * factor) }
    }
}

impl Matrix<3> {
    /// The inverse of a matrix that has one.
    pub fn inverse(self) -> Self {
        let [a, b, c] = self.columns;
        Self { columns: [b.cross(c), c.cross(a), a.cross(b)] }.transposed() * (1.0 / a.dot(b.cross(c)))
    }
}

/// The moment of a force or an impulse that acts `arm` from a center. In 2D it is along z.
#[inline]
pub(crate) fn moment<const N: usize>(arm: Vector<N>, force: Vector<N>) -> Vector<3> {
    if N == 2 {
        return Vector([0.0, 0.0, arm[0] * force[1] - arm[1] * force[0]]);
    }
    arm.resized::<3>().cross(force.resized())
}

/// The velocity of a point that is `arm` from the center of something with this angular velocity.
#[inline]
pub(crate) fn tangential_velocity<const N: usize>(angular_velocity: Vector<3>, arm: Vector<N>) -> Vector<N> {
    angular_velocity.cross(arm.resized()).resized()
}
