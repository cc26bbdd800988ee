//! Leaving out, four at a time, the features that come nowhere near another surface. Those are most.

use wide::f32x4;

use super::halo::{Halo, Quad, splat};
use crate::base::vector::{IVector, Vector};
use crate::base::{math, rotation};
use crate::data::grid::Frame;

/// Where one surface is in the grid of another, and how it moves there in a tick.
pub(crate) struct Passage<const N: usize> {
    pub frame: Frame<N>,
    /// It turns about this point, which goes this way.
    pub center: Vector<N>,
    pub way: Vector<N>,
    pub turn: Vector<3>,
    /// At how many even steps along its way a feature is tried, after its start. No step may be a cell long.
    pub strides: i32,
}

impl<const N: usize> Passage<N> {
    #[inline]
    pub fn way_at(&self, point: Vector<N>) -> Vector<N> {
        self.way + rotation::tangential_velocity(self.turn, point - self.center)
    }
}

/// A test that gives a bit for each of four features that comes into a halo on its passage. It takes their offsets from
/// the cell `first`.
#[inline(always)]
pub(super) fn sieve<const N: usize>(
    first: IVector<N>,
    passage: &Passage<N>,
    halo: &Halo<N>,
) -> impl Fn(&Quad<N>) -> u32 {
    let origin = passage.frame.outer(first.center());
    let columns: [_; N] = math::each(|axis| passage.frame.outer_vector(Vector::along(axis, 1.0)));
    let (strides, share) = (passage.strides, 1.0 / f64::from(passage.strides.max(1)));
    let start = Affine::new(origin - Vector(halo.region.min).as_f64(), |axis| columns[axis]);
    let stride = Affine::new(passage.way_at(origin) * share, |axis| {
        rotation::tangential_velocity(passage.turn, columns[axis]) * share
    });
    let in_halo = halo.test();
    #[inline(always)]
    move |offsets: &Quad<N>| {
        let mut points = start.apply(offsets);
        let mut passing = in_halo(&points);
        if strides > 0 {
            let stride = stride.apply(offsets);
            for _ in 0..strides {
                points = math::each(|axis| points[axis] + stride[axis]);
                passing |= in_halo(&points);
            }
        }
        passing
    }
}

struct Affine<const N: usize> {
    origin: Quad<N>,
    columns: [Quad<N>; N],
}

impl<const N: usize> Affine<N> {
    #[inline(always)]
    fn new(origin: Vector<N>, column: impl Fn(usize) -> Vector<N>) -> Self {
        let mut columns = [[f32x4::ZERO; N]; N];
        for axis in 0..N {
            columns[axis] = splat(column(axis));
        }
        Self { origin: splat(origin), columns }
    }

    #[inline(always)]
    fn apply(&self, offsets: &Quad<N>) -> Quad<N> {
        math::each(|row| (0..N).fold(self.origin[row], |sum, axis| sum + self.columns[axis][row] * offsets[axis]))
    }
}
