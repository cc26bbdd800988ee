//! The terrain's cells whose centers are in a piece.

use crate::base::math;
use crate::base::vector::{IVector, Vector, X};
use crate::data::grid::{Bits, CellSet, Frame, Layout, Region};

/// Adds the outer cells whose centers are in a box of an inner grid, and in a cell of that which is there.
/// `bits` is given a cell, counted from the box's least corner, and a length. It has the first bit of its answer say whether
/// that cell is there, and so on along x for the length.
/// A chunk may come to stand twice, until the set is [tidied](CellSet::tidy).
#[inline(always)]
pub(super) fn sample<const N: usize>(
    inner: &Region<N>,
    frame: &Frame<N>,
    bits: impl Fn(IVector<N>, i32) -> u64,
    out: &mut CellSet<N>,
) {
    let [min, max] = frame.outer_box(inner);
    let centers = Region::around([min + Vector::splat(0.499), max - Vector::splat(0.499)]);
    let step = frame.inner_vector(Vector::along(X, 1.0));
    let per_step = step.map(|part| if part.abs() < 1e-6 { 0.0 } else { 1.0 / part });
    let fixed_step = step.map(fixed);
    for chunk in centers.chunks() {
        let part = centers.intersection(&chunk.region());
        let mut cells = Bits::empty_over(Layout::words_of(&chunk.clip(&part)));
        for first in part.rows() {
            // Only the stretch of the row that crosses the box is looked at.
            let (start, mut from, mut to) = (frame.inner(first.center()), 0.0_f64, f64::from(part.size()[X] - 1));
            for axis in (0..N).filter(|&axis| per_step[axis] != 0.0) {
                let [a, b] = [inner.min, inner.max].map(|side| (f64::from(side[axis]) - start[axis]) * per_step[axis]);
                (from, to) = (from.max(a.min(b) - 0.25), to.min(a.max(b) + 0.25));
            }
            let (from, to) = (math::ceil(from), math::floor(to));
            let row = if from > to {
                0
            } else {
                let start = start - Vector(inner.min).as_f64() + step * f64::from(from);
                along_row(start.map(fixed), fixed_step, to - from + 1, Vector(inner.size()), &bits) << from
            };
            cells.add_row::<N>(Layout::row(first), row << (first[X] - chunk.origin()[X]));
        }
        out.add_any(chunk, cells);
    }
}

/// The bits of a fixed-point number that are its fraction. Along a row, the error stays under a millionth of a cell.
const FRACTION: u32 = 32;

#[inline(always)]
fn fixed(value: f64) -> i64 {
    (value * (1_u64 << FRACTION) as f64) as i64
}

/// Whether each of `count` points, a step apart, is in a cell of a box of this size.
#[inline(always)]
fn along_row<const N: usize>(
    mut point: Vector<N, i64>,
    step: Vector<N, i64>,
    count: i32,
    size: IVector<N>,
    bits: &impl Fn(IVector<N>, i32) -> u64,
) -> u64 {
    let cell_of = |point: Vector<N, i64>| point.map(|part| (part >> FRACTION) as i32);
    let is_inside = |cell: IVector<N>| (0..N).fold(true, |all, axis| all & ((cell[axis] as u32) < size[axis] as u32));
    // A piece that has hardly turned has whole rows along the terrain's.
    let (first, last) =
        (cell_of(point), cell_of(Vector::from_fn(|axis| point[axis] + step[axis] * i64::from(count - 1))));
    if last == first + Vector::along(X, count - 1) && is_inside(first) && is_inside(last) {
        return bits(first, count) & u64::MAX >> (64 - count);
    }
    let mut row = 0;
    for x in 0..count {
        let cell = cell_of(point);
        if is_inside(cell) {
            row |= (bits(cell, 1) & 1) << x;
        }
        point = Vector::from_fn(|axis| point[axis] + step[axis]);
    }
    row
}
