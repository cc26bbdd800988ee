//! What wind does to a particle.

use crate::base::vector::Vector;
use crate::simulation::flight::Flight;

/// The share of what it lacks of the wind's speed that a particle gains in a second.
const WIND_DRAG: f64 = 1.5;

/// A velocity after a tick in the wind. Still air has no drag, so a wind only ever pushes along itself.
#[inline]
pub(super) fn carry<const N: usize>(velocity: Vector<N>, flight: &Flight<N>) -> Vector<N> {
    let strength = flight.wind.length_squared();
    if strength == 0.0 {
        return velocity;
    }
    let lacking = (1.0 - velocity.dot(flight.wind) / strength).max(0.0);
    velocity + flight.wind * (lacking * (WIND_DRAG * flight.tick_length).min(1.0))
}
