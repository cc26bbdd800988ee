//! When a moving box or ball first touches one box that stands still.

use crate::base::vector::Vector;

/// An overlap thinner than this, in cells, is only a touch. So a body that was moved up to a
/// surface can slide along it, or leave it, whatever the rounding.
const SKIN: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(crate) enum Swept<const N: usize> {
    Cuboid { half_size: Vector<N> },
    Ball { radius: f64 },
}

/// A body's way along a unit vector, with the obstacle's corners relative to where it starts.
pub(super) struct Approach<const N: usize> {
    pub direction: Vector<N>,
    pub min: Vector<N>,
    pub max: Vector<N>,
}

/// How far along its way a body meets an obstacle.
#[derive(Clone, Copy)]
pub(super) struct TimeOfImpact<const N: usize> {
    /// How far the body goes before it is deeper than the skin. The obstacle with the least such distance is the hit.
    pub pierces_at: f64,
    /// How far the body goes before it touches.
    pub distance: f64,
    pub normal: Vector<N>,
}

impl<const N: usize> TimeOfImpact<N> {
    const INSIDE: Self = Self { pierces_at: f64::NEG_INFINITY, distance: 0.0, normal: Vector::ZERO };
}

impl<const N: usize> Swept<N> {
    pub fn half_size(&self) -> Vector<N> {
        match *self {
            Self::Cuboid { half_size } => half_size,
            Self::Ball { radius } => Vector::splat(radius),
        }
    }

    pub(super) fn time_of_impact(&self, approach: &Approach<N>) -> Option<TimeOfImpact<N>> {
        // A body is never thinner than its skin, or it could slip between two rows.
        let as_box = approach.of_box(self.half_size().map(|half| half.max(2.0 * SKIN)))?;
        match *self {
            Self::Cuboid { .. } => Some(as_box),
            Self::Ball { radius } => approach.of_ball(radius.max(2.0 * SKIN)),
        }
    }
}

impl<const N: usize> Approach<N> {
    fn of_box(&self, half_size: Vector<N>) -> Option<TimeOfImpact<N>> {
        let mut first = TimeOfImpact::INSIDE;
        let mut leaves_at = f64::INFINITY;
        for axis in 0..N {
            let (low, high) = (self.min[axis] - half_size[axis], self.max[axis] + half_size[axis]);
            let rate = self.direction[axis];
            if rate == 0.0 {
                if low + SKIN >= 0.0 || high - SKIN <= 0.0 {
                    return None;
                }
                continue;
            }
            let (near, far, skin) = if rate > 0.0 { (low, high, SKIN) } else { (high, low, -SKIN) };
            let pierces_at = (near + skin) / rate;
            leaves_at = leaves_at.min((far - skin) / rate);
            if pierces_at >= 0.0 && pierces_at > first.pierces_at {
                first = TimeOfImpact {
                    pierces_at,
                    distance: not_behind(near / rate),
                    normal: Vector::along(axis, -rate.signum()),
                };
            }
        }
        (leaves_at > first.pierces_at && leaves_at > 0.0).then_some(first)
    }

    fn of_ball(&self, radius: f64) -> Option<TimeOfImpact<N>> {
        if self.gap(0.0).length() < radius - SKIN {
            return Some(TimeOfImpact::INSIDE);
        }
        let pierces_at = self.comes_within(radius - SKIN)?;
        let distance = self.comes_within(radius)?;
        Some(TimeOfImpact { pierces_at, distance, normal: self.gap(distance).normalized()? })
    }

    /// From the nearest point of the obstacle to the body's center, after it has gone `distance`.
    fn gap(&self, distance: f64) -> Vector<N> {
        let center = self.direction * distance;
        Vector::from_fn(|axis| center[axis] - center[axis].clamp(self.min[axis], self.max[axis]))
    }

    /// How far the center goes before it is within `reach` of the obstacle. Between the moments
    /// at which it passes the obstacle's planes, the gap changes at a steady rate.
    fn comes_within(&self, reach: f64) -> Option<f64> {
        let planes = (0..N).flat_map(|axis| [self.min[axis], self.max[axis]].map(|plane| plane / self.direction[axis]));
        let mut from = 0.0;
        while from < f64::INFINITY {
            let gap = self.gap(from);
            if gap.length() <= reach {
                return Some(from);
            }
            let to = planes.clone().filter(|&at| at > from).fold(f64::INFINITY, f64::min);
            let outside = self.gap(if to.is_finite() { from.midpoint(to) } else { 2.0 * from + 1.0 });
            let rate: Vector<N> = Vector::from_fn(|axis| if outside[axis] == 0.0 { 0.0 } else { self.direction[axis] });
            let speed_squared = rate.length_squared();
            let nearest_at = -gap.dot(rate) / speed_squared;
            let nearest = gap + rate * nearest_at;
            let within_at = from + nearest_at - ((reach * reach - nearest.length_squared()) / speed_squared).sqrt();
            // A gap that never gets small enough gives NaN, which fails this test too.
            if nearest_at > 0.0 && within_at <= to {
                return Some(within_at.max(from));
            }
            from = to;
        }
        None
    }
}

fn not_behind(distance: f64) -> f64 {
    if distance > 0.0 { distance } else { 0.0 }
}
