//! The cells of a row that a capsule covers.

use crate::base::math::TOLERANCE;
use crate::base::vector::{Vector, X};
use crate::data::grid::kernels::centers_within;

pub(super) struct Capsule<const N: usize> {
    ends: [Vector<N>; 2],
    direction: Vector<N>,
    length: f64,
    radius_squared: f64,
}

const EVERYWHERE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

impl<const N: usize> Capsule<N> {
    pub fn new(from: Vector<N>, to: Vector<N>, radius: f64) -> Self {
        let line = to - from;
        let direction = line.normalized().unwrap_or(Vector::along(X, 1.0));
        let radius = radius + TOLERANCE;
        Self { ends: [from, to], direction, length: line.length(), radius_squared: radius * radius }
    }

    /// The covered cells of the row that runs along x from `start`.
    pub fn row(&self, start: Vector<N>) -> u64 {
        let [first, second] = self.ends.map(|end| self.within_radius(start - end, Vector::along(X, 1.0)));
        let spans = [first, second, self.through_tube(start - self.ends[0])];
        spans.into_iter().flatten().fold(0, |bits, [from, to]| bits | centers_within(from, to))
    }

    /// The span of a row that is in the tube between the two ends. The row's `start` is relative to the first end.
    fn through_tube(&self, start: Vector<N>) -> Option<[f64; 2]> {
        let distance = start.dot(self.direction);
        let rate = self.direction[X];
        let between = if rate == 0.0 {
            if !(0.0..=self.length).contains(&distance) {
                return None;
            }
            EVERYWHERE
        } else {
            let (a, b) = (-distance / rate, (self.length - distance) / rate);
            [a.min(b), a.max(b)]
        };
        let across = |vector, along| vector - self.direction * along;
        let near = self.within_radius(across(start, distance), across(Vector::along(X, 1.0), rate))?;
        Some([between[0].max(near[0]), between[1].min(near[1])])
    }

    /// The span of `t` for which `start + t * step` is no longer than the radius.
    fn within_radius(&self, start: Vector<N>, step: Vector<N>) -> Option<[f64; 2]> {
        let speed_squared = step.length_squared();
        if speed_squared < 1e-30 {
            return (start.length_squared() <= self.radius_squared).then_some(EVERYWHERE);
        }
        let middle = -start.dot(step) / speed_squared;
        let nearest = start + step * middle;
        let room = self.radius_squared - nearest.length_squared();
        let half = (room >= 0.0).then(|| (room / speed_squared).sqrt())?;
        Some([middle - half, middle + half])
    }
}
