//! The terrain's cells whose centers are in a piece.

use crate::base::math;
use crate::base::vector::{IVector, Vector, X};
use crate::data::grid::{Bits, CellSet, Frame, Layout, Region};

/// Adds the outer cells whose centers are in a box of an inner grid, and in a cell of that which `has` says is there.
/// A chunk may come to stand twice, until the set is [tidied](CellSet::tidy).
#[inline(always)]
pub(super) fn sample<const N: usize>(
    inner: &Region<N>,
    frame: &Frame<N>,
    has: impl Fn(IVector<N>) -> bool,
    out: &mut CellSet<N>,
) {
    let [min, max] = frame.outer_box(inner);
    let centers = Region::around([min + Vector::splat(0.499), max - Vector::splat(0.499)]);
    let step = frame.inner_vector(Vector::along(X, 1.0));
    let per_step = step.map(|part| if part.abs() < 1e-6 { 0.0 } else { 1.0 / part });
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
            let mut row = 0;
            for x in math::ceil(from)..math::floor(to) + 1 {
                let home = frame.inner_cell(first + Vector::along(X, x));
                row |= u64::from(inner.contains(home) && has(home)) << x;
            }
            cells.add_row::<N>(Layout::row(first), row << (first[X] - chunk.origin()[X]));
        }
        out.add_any(chunk, cells);
    }
}
