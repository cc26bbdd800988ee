//! Douglas-Peucker that keeps every ring apart from the others, and from itself.
//!
//! A run of corners becomes one edge only if no other corner of any ring is in the strip that it lies
//! in. An edge that crossed another would have a corner of that one's run there. Two pinned corners
//! are never joined by a new edge, so no ring collapses, and what is on a seam stays as it is.

use super::bitmap::Bitmap;
use super::trace::{Point, Ring};
use crate::base::math;
use crate::base::vector::Vector;

pub(super) struct Simplifier {
    corners: Bitmap,
    tolerance: f64,
}

impl Simplifier {
    pub fn new(size: [i32; 2], rings: &[Ring], tolerance: f64) -> Self {
        let mut corners = Bitmap::blank(size);
        rings.iter().flat_map(|ring| &ring.corners).for_each(|&corner| corners.set(corner));
        Self { corners, tolerance }
    }

    /// Calls `keep` with each corner that stays, in order.
    pub fn simplify(&self, mut ring: Ring, mut keep: impl FnMut(Point)) {
        if self.tolerance == 0.0 || ring.corners.len() == 4 {
            return ring.corners.into_iter().for_each(keep);
        }
        let (first, count) = (ring.pinned.first().copied().unwrap_or(0), ring.corners.len());
        ring.corners.rotate_left(first);
        ring.corners.push(ring.corners[0]);
        let mut ends: Vec<usize> = ring.pinned.iter().skip(1).map(|pinned| pinned - first).collect();
        if ends.is_empty() {
            ends.push(furthest(&ring.corners).0);
        }
        ends.push(count);

        let (mut from, mut pending) = (0, Vec::new());
        for end in ends {
            pending.push(end);
            let pinned = (from, end);
            while let Some(&to) = pending.last() {
                let run = &ring.corners[from..=to];
                let (split, distance) = furthest(run);
                if run.len() == 2
                    || ((from, to) != pinned && distance <= self.tolerance && self.is_alone(run, distance))
                {
                    keep(run[0]);
                    (from, _) = (to, pending.pop());
                } else {
                    pending.push(from + split);
                }
            }
        }
    }

    /// Whether a run's are the only corners in its box that are within `distance` of the line through its ends.
    fn is_alone(&self, run: &[Point], distance: f64) -> bool {
        let (from, way) = (from_to([0; 2], run[0]), from_to(run[0], run[run.len() - 1]));
        let bound =
            |pick: fn(i32, i32) -> i32| run.iter().fold(run[0], |all, it| [pick(all[0], it[0]), pick(all[1], it[1])]);
        let (min, max) = (bound(i32::min), bound(i32::max));
        let (lean, reach) = match way[1] {
            0.0 => (0.0, f64::from(max[0] - min[0])),
            rise => (way[0] / rise, distance * way.length() / rise.abs() + 1e-6),
        };
        let rows = (min[1]..=max[1]).map(|y| {
            let middle = from[0] + lean * (f64::from(y) - from[1]);
            let [left, right] = [math::ceil(middle - reach).max(min[0]), math::floor(middle + reach).min(max[0])];
            if left <= right { self.corners.count(y, left, right) } else { 0 }
        });
        rows.sum::<u32>() as usize == run.len()
    }
}

/// The inner corner of a run that is furthest from the edge between its ends, and how far.
#[inline]
fn furthest(run: &[Point]) -> (usize, f64) {
    let way = from_to(run[0], run[run.len() - 1]);
    let (squared, mut best) = (way.length_squared(), (1, 0.0));
    for (number, corner) in run.iter().enumerate().take(run.len() - 1).skip(1) {
        let offset = from_to(run[0], *corner);
        let (along, aside) = (offset.dot(way), offset[0] * way[1] - offset[1] * way[0]);
        let beyond = along - along.clamp(0.0, squared);
        let measure = if squared == 0.0 { offset.length_squared() } else { aside * aside + beyond * beyond };
        if measure > best.1 {
            best = (number, measure);
        }
    }
    (best.0, (best.1 / squared.max(1.0)).sqrt())
}

#[inline(always)]
fn from_to(from: Point, to: Point) -> Vector<2> {
    Vector::from_fn(|axis| f64::from(to[axis] - from[axis]))
}
