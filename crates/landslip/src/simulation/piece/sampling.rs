//! The terrain's cells whose centers are in a piece.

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
    let steps: [_; N] = std::array::from_fn(|axis| frame.inner_vector(Vector::along(axis, 1.0)).map(fixed));
    let size = Vector(inner.size());
    for chunk in centers.chunks() {
        let part = centers.intersection(&chunk.region());
        let mut cells = Bits::empty_over(Layout::words_of(&chunk.clip(&part)));
        let corner = (frame.inner(Vector(part.min).center()) - Vector(inner.min).as_f64()).map(fixed);
        for first in part.rows() {
            let start = (1..N).fold(corner, |start, axis| advanced(start, steps[axis], first[axis] - part.min[axis]));
            // Only the stretch of the row that crosses the box is looked at.
            let (mut from, mut to) = (0, part.size()[X] - 1);
            for axis in (0..N).filter(|&axis| per_step[axis] != 0.0) {
                let start = start[axis] as f64 / ONE;
                let [a, b] = [0, size[axis]].map(|side| (f64::from(side) - start) * per_step[axis]);
                let [enters, leaves] = if per_step[axis] > 0.0 { [a, b] } else { [b, a] };
                (from, to) = (from.max((enters + 0.75) as i32), to.min((leaves + 0.25) as i32));
            }
            if from <= to {
                let row = along_row(advanced(start, steps[X], from), steps[X], to - from + 1, size, &bits);
                cells.add_row::<N>(Layout::row(first), row << (from + first[X] - chunk.origin()[X]));
            }
        }
        out.add_any(chunk, cells);
    }
}

/// The bits of a fixed-point number that are its fraction. Within a chunk, the error stays under a millionth of a cell.
const FRACTION: u32 = 32;
const ONE: f64 = (1_u64 << FRACTION) as f64;

#[inline(always)]
fn fixed(value: f64) -> i64 {
    (value * ONE) as i64
}

#[inline(always)]
fn advanced<const N: usize>(point: Vector<N, i64>, step: Vector<N, i64>, count: i32) -> Vector<N, i64> {
    Vector::from_fn(|axis| point[axis] + step[axis] * i64::from(count))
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
    let (first, last) = (cell_of(point), cell_of(advanced(point, step, count - 1)));
    if last == first + Vector::along(X, count - 1) && is_inside(first) && is_inside(last) {
        return bits(first, count) & u64::MAX >> (64 - count);
    }
    let mut row = 0;
    for x in 0..count {
        let cell = cell_of(point);
        if is_inside(cell) {
            row |= (bits(cell, 1) & 1) << x;
        }
        point = advanced(point, step, 1);
    }
    row
}
