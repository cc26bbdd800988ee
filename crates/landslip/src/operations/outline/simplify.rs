//! Douglas-Peucker that keeps every ring apart from the others, and from itself.
//!
//! A run of corners becomes one edge only if no other corner of any ring is in the strip that the run lies
//! in. If the edge crossed another edge, a corner of that edge's run would be in the strip. Two pinned corners
//! are never joined by a new edge, so no ring collapses, and what is on a seam stays as it is.

use super::bitmap::Bitmap;
use super::trace::Ring;
use crate::base::math;
use crate::base::vector::{IVector, Vector, X, Y};

pub(super) struct Simplifier {
    corners: Bitmap,
    tolerance: f64,
}

impl Simplifier {
    pub fn new(size: IVector<2>, rings: &[Ring], tolerance: f64) -> Self {
        let mut corners = Bitmap::blank(size);
        for &corner in rings.iter().flat_map(|ring| &ring.corners) {
            corners.set(corner);
        }
        Self { corners, tolerance }
    }

    /// Calls `keep` with each corner that stays, in order.
    pub fn simplify(&self, mut ring: Ring, mut keep: impl FnMut(IVector<2>)) {
        if self.tolerance == 0.0 || ring.corners.len() == 4 {
            for corner in ring.corners {
                keep(corner);
            }
            return;
        }
        let first = ring.pinned.first().copied().unwrap_or(0);
        let count = ring.corners.len();
        ring.corners.rotate_left(first);
        ring.corners.push(ring.corners[0]);
        let mut ends: Vec<usize> = ring.pinned.iter().skip(1).map(|pinned| pinned - first).collect();
        if ends.is_empty() {
            ends.push(furthest(&ring.corners).0);
        }
        ends.push(count);

        let mut from = 0;
        let mut pending = Vec::new();
        for end in ends {
            pending.push(end);
            let pinned = (from, end);
            while let Some(&to) = pending.last() {
                let run = &ring.corners[from..=to];
                if run.len() > 2 {
                    let (split, distance) = furthest(run);
                    if (from, to) == pinned || distance > self.tolerance || !self.is_alone(run, distance) {
                        pending.push(from + split);
                        continue;
                    }
                }
                keep(run[0]);
                pending.pop();
                from = to;
            }
        }
    }

    /// Whether a run's own corners are the only ones in its box within `distance` of the line through its ends.
    #[inline]
    fn is_alone(&self, run: &[IVector<2>], distance: f64) -> bool {
        let from = run[0].as_f64();
        let way = from_to(run[0], run[run.len() - 1]);
        let (mut min, mut max) = (run[0], run[0]);
        for corner in run {
            for axis in [X, Y] {
                (min[axis], max[axis]) = (min[axis].min(corner[axis]), max[axis].max(corner[axis]));
            }
        }
        let (lean, reach) = match way[Y] {
            0.0 => (0.0, f64::from(max[X] - min[X])),
            rise => (way[X] / rise, distance * way.length() / rise.abs() + 1e-6),
        };
        let mut count = 0;
        for y in min[Y]..max[Y] + 1 {
            let middle = from[X] + lean * (f64::from(y) - from[Y]);
            let [left, right] = [math::ceil(middle - reach).max(min[X]), math::floor(middle + reach).min(max[X])];
            if left <= right {
                count += self.corners.count(y, left, right);
            }
        }
        count as usize == run.len()
    }
}

/// The inner corner of a run that is furthest from the edge between its ends, and how far.
#[inline]
fn furthest(run: &[IVector<2>]) -> (usize, f64) {
    let way = from_to(run[0], run[run.len() - 1]);
    let squared = way.length_squared();
    let mut best = (1, 0.0);
    for (number, corner) in run.iter().enumerate().take(run.len() - 1).skip(1) {
        let offset = from_to(run[0], *corner);
        let (along, aside) = (offset.dot(way), offset[X] * way[Y] - offset[Y] * way[X]);
        let beyond = along - along.clamp(0.0, squared);
        let measure = if squared == 0.0 { offset.length_squared() } else { aside * aside + beyond * beyond };
        if measure > best.1 {
            best = (number, measure);
        }
    }
    (best.0, (best.1 / squared.max(1.0)).sqrt())
}

#[inline(always)]
fn from_to(from: IVector<2>, to: IVector<2>) -> Vector<2> {
    (to - from).as_f64()
}
