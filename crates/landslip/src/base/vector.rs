//! Vectors of any dimension, with the same bits on every platform.
//!
//! glam has a type for each dimension, so nothing could be written once for both. nalgebra has one type for all, but
//! takes longer to build than the engine, and does not promise the order in which it adds.

use std::ops::{Add, AddAssign, Deref, DerefMut, Div, Mul, Neg, Sub, SubAssign};

use serde::{Deserialize, Serialize};

use super::math;

/// The axis that runs along a row of cells.
pub(crate) const X: usize = 0;
/// The axis that points up.
pub(crate) const Y: usize = 1;

/// The axes that are not [`Y`].
#[inline]
pub(crate) fn horizontal_axes<const N: usize>() -> impl Iterator<Item = usize> + Clone {
    (0..N).step_by(2)
}

/// A point or a direction. The public API has arrays in its place, and serde writes it as one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent, bound(serialize = "T: Serialize + serde::de::DeserializeOwned"))]
#[serde(bound(deserialize = "T: Serialize + Deserialize<'de>"))]
pub(crate) struct Vector<const N: usize, T = f64>(#[serde(with = "serde_big_array::BigArray")] pub [T; N]);

/// A cell, or a step between cells.
pub(crate) type IVector<const N: usize> = Vector<N, i32>;

/// The numbers that points and cells are made of.
pub(crate) trait Scalar: Copy {
    const ZERO: Self;
    const ONE: Self;
}

impl Scalar for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;
}

impl Scalar for i32 {
    const ZERO: Self = 0;
    const ONE: Self = 1;
}

impl<const N: usize, T: Scalar> Vector<N, T> {
    pub const ZERO: Self = Self([T::ZERO; N]);

    pub const UP: Self = {
        let mut up = [T::ZERO; N];
        up[Y] = T::ONE;
        Self(up)
    };
}

impl<const N: usize, T: Copy + Default> Vector<N, T> {
    /// The vector whose part along each axis is what `part` gives for that axis.
    #[inline(always)]
    pub fn from_fn(part: impl FnMut(usize) -> T) -> Self {
        Self(math::each(part))
    }

    #[inline(always)]
    pub fn splat(part: T) -> Self {
        Self([part; N])
    }

    /// `value` along `axis`, and zero along the others.
    #[inline(always)]
    pub fn along(axis: usize, value: T) -> Self {
        Self::from_fn(|each| if each == axis { value } else { T::default() })
    }

    /// Like `UP * height`, which would give negative zeros for a negative height.
    #[inline(always)]
    pub fn vertical(height: T) -> Self {
        Self::along(Y, height)
    }

    /// The vector without its height.
    #[inline(always)]
    pub fn horizontal(self) -> Self {
        self.with(Y, T::default())
    }

    /// The vector with another part along one axis.
    #[inline(always)]
    pub fn with(self, axis: usize, value: T) -> Self {
        Self::from_fn(|each| if each == axis { value } else { self[each] })
    }

    /// The vector in another number of dimensions. It is zero along the axes that it gains.
    #[inline(always)]
    pub fn resized<const M: usize>(self) -> Vector<M, T> {
        Vector::from_fn(|axis| if axis < N { self[axis] } else { T::default() })
    }

    #[inline(always)]
    pub fn map<U: Copy + Default>(self, mut change: impl FnMut(T) -> U) -> Vector<N, U> {
        Vector::from_fn(|axis| change(self[axis]))
    }
}

impl<const N: usize> Vector<N> {
    /// A point as a game gives it: anything that turns into an array of numbers.
    #[inline]
    pub fn of<T: Into<f64>>(point: impl Into<[T; N]>) -> Self {
        Self(math::point(point))
    }

    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        (0..N).fold(0.0, |sum, axis| sum + self[axis] * other[axis])
    }

    #[inline]
    pub fn length_squared(self) -> f64 {
        self.dot(self)
    }

    #[inline]
    pub fn length(self) -> f64 {
        self.length_squared().sqrt()
    }

    #[inline]
    pub fn distance(self, other: Self) -> f64 {
        (self - other).length()
    }

    /// The vector, shortened if it is longer than this.
    #[inline]
    pub fn at_most(self, longest: f64) -> Self {
        let length = self.length();
        if length > longest { self * (longest / length) } else { self }
    }

    /// The size of its largest part.
    #[inline]
    pub fn max_abs(self) -> f64 {
        self.iter().fold(0.0, |most: f64, part| most.max(part.abs()))
    }

    /// The unit vector along it, or `None` for zero.
    #[inline]
    pub fn normalized(self) -> Option<Self> {
        let length = self.length();
        if length > 1e-100 && length < 1e100 {
            return Some(self / length);
        }
        // The squares left the range of f64.
        let largest = self.max_abs();
        let near_one = self / largest;
        (largest > 0.0).then(|| near_one / near_one.length())
    }

    /// The point `share` of the way to `end`. At 1 it is exactly `end`.
    #[inline]
    pub fn lerp(self, end: Self, share: f64) -> Self {
        end + (self - end) * (1.0 - share)
    }

    /// The cell that holds a point of cell space.
    #[inline]
    pub fn floor(self) -> IVector<N> {
        self.map(math::floor)
    }
}

impl Vector<3> {
    #[inline]
    pub fn cross(self, other: Self) -> Self {
        Self::from_fn(|axis| {
            let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
            self[next] * other[last] - self[last] * other[next]
        })
    }
}

impl<const N: usize> IVector<N> {
    /// A cell's least corner, or a step as a vector of cell space.
    #[inline]
    pub fn as_f64(self) -> Vector<N> {
        self.map(f64::from)
    }

    /// A cell's center, in cell space.
    #[inline]
    pub fn center(self) -> Vector<N> {
        self.map(|part| f64::from(part) + 0.5)
    }
}

impl<const N: usize, T: Copy + Default + Add<Output = T>> Add for Vector<N, T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::from_fn(|axis| self[axis] + other[axis])
    }
}

impl<const N: usize, T: Copy + Default + Sub<Output = T>> Sub for Vector<N, T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::from_fn(|axis| self[axis] - other[axis])
    }
}

impl<const N: usize, T: Copy + Default + Mul<Output = T>> Mul<T> for Vector<N, T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        self.map(|part| part * factor)
    }
}

impl<const N: usize> Div<f64> for Vector<N> {
    type Output = Self;

    #[inline(always)]
    fn div(self, divisor: f64) -> Self {
        self.map(|part| part / divisor)
    }
}

impl<const N: usize, T: Copy + Default + Neg<Output = T>> Neg for Vector<N, T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.map(T::neg)
    }
}

impl<const N: usize, T: Copy + Default + Add<Output = T>> AddAssign for Vector<N, T> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<const N: usize, T: Copy + Default + Sub<Output = T>> SubAssign for Vector<N, T> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl<const N: usize, T> Deref for Vector<N, T> {
    type Target = [T; N];

    #[inline(always)]
    fn deref(&self) -> &[T; N] {
        &self.0
    }
}

impl<const N: usize, T> DerefMut for Vector<N, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T; N] {
        &mut self.0
    }
}

impl<const N: usize, T> IntoIterator for Vector<N, T> {
    type Item = T;
    type IntoIter = std::array::IntoIter<T, N>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<const N: usize, T> From<Vector<N, T>> for [T; N] {
    #[inline(always)]
    fn from(vector: Vector<N, T>) -> Self {
        vector.0
    }
}

impl<const N: usize, T: Copy + Default> Default for Vector<N, T> {
    #[inline(always)]
    fn default() -> Self {
        Self::splat(T::default())
    }
}

impl<const N: usize, T: std::fmt::Debug> std::fmt::Debug for Vector<N, T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}
