//! The cells of a row that a capsule covers.

use crate::base::math::{self, TOLERANCE};
use crate::data::grid::kernels::centers_within;

pub(super) struct Capsule<const N: usize> {
    ends: [[f64; N]; 2],
    direction: [f64; N],
    length: f64,
    radius_squared: f64,
}

const EVERYWHERE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

impl<const N: usize> Capsule<N> {
    pub fn new(from: [f64; N], to: [f64; N], radius: f64) -> Self {
        let line = math::sub(to, from);
        let direction = math::normalize(line).unwrap_or(math::along(0, 1.0));
        let radius = radius + TOLERANCE;
        Self { ends: [from, to], direction, length: math::length(line), radius_squared: radius * radius }
    }

    /// The covered cells of the row that runs along x from `start`.
    pub fn row(&self, start: [f64; N]) -> u64 {
        let [first, second] = self.ends.map(|end| self.within_radius(math::sub(start, end), math::along(0, 1.0)));
        let spans = [first, second, self.through_tube(math::sub(start, self.ends[0]))];
        spans.into_iter().flatten().fold(0, |bits, [from, to]| bits | centers_within(from, to))
    }

    /// Where a row, from `start` relative to the first end, is in the part between the two ends.
    fn through_tube(&self, start: [f64; N]) -> Option<[f64; 2]> {
        let (distance, rate) = (math::dot(start, self.direction), self.direction[0]);
        let between = if rate == 0.0 {
            (0.0..=self.length).contains(&distance).then_some(EVERYWHERE)?
        } else {
            let (a, b) = (-distance / rate, (self.length - distance) / rate);
            [a.min(b), a.max(b)]
        };
        let across = |vector, along| math::sub(vector, math::scale(self.direction, along));
        let near = self.within_radius(across(start, distance), across(math::along(0, 1.0), rate))?;
        Some([between[0].max(near[0]), between[1].min(near[1])])
    }

    /// The span of `t` for which `start + t * step` is no longer than the radius.
    fn within_radius(&self, start: [f64; N], step: [f64; N]) -> Option<[f64; 2]> {
        let speed_squared = math::dot(step, step);
        if speed_squared < 1e-30 {
            return (math::dot(start, start) <= self.radius_squared).then_some(EVERYWHERE);
        }
        let middle = -math::dot(start, step) / speed_squared;
        let nearest = math::add(start, math::scale(step, middle));
        let room = self.radius_squared - math::dot(nearest, nearest);
        let half = (room >= 0.0).then(|| (room / speed_squared).sqrt())?;
        Some([middle - half, middle + half])
    }
}
