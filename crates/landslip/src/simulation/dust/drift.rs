//! What currents do to a particle, and how drops make spray.

use super::particle::ParticleState;
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::Accessor;
use crate::data::material::Phase;
use crate::simulation::flight::Flight;

/// A particle sinks through liquid at the speed of a fall of this many cells.
const SINKING: f64 = 2.0;
/// Liquid throws spray after a fall of this many cells.
const SPRAYING: f64 = 12.0;
/// One drop in this many is thrown up again.
const REBOUNDING: i32 = 5;
/// The most ticks of its flight that a drop goes on within its own liquid.
const PLUNGING: f64 = 8.0;

/// Drags a particle that is in liquid toward the liquid's velocity.
#[inline]
pub(super) fn drag<const N: usize>(particle: &mut ParticleState<N>, current: Vector<N>, flight: &Flight<N>) {
    particle.velocity = particle.velocity.lerp(current, (flight.gravity / (2.0 * SINKING)).sqrt().min(1.0));
}

/// Takes a drop that has met its own liquid at `entry` some way on into it. If all of a jet stopped where it lands, it
/// would heap up there, and the heap would climb back along it.
pub(super) fn plunge<const N: usize>(
    particle: &mut ParticleState<N>,
    entry: IVector<N>,
    grid: &mut Accessor<N>,
    random: Random,
) {
    let way = particle.velocity.horizontal();
    let cells = way.max_abs() * PLUNGING * (1.0 + random.at(entry).with(way.max_abs().to_bits()).signed()) / 2.0;
    let step = way / way.max_abs().max(1.0);
    let path = (0..=cells as i32).map(|far| (entry.center() + step * f64::from(far)).floor());
    if let Some(last) = path.take_while(|&cell| grid.packed(cell).byte == particle.contents.byte).last() {
        // Just under a lighter liquid it takes a place of that one's, as what it pushes aside goes up to the air.
        let above =
            (1..=4).map(|up| last + IVector::vertical(up)).find(|&it| grid.packed(it).byte != particle.contents.byte);
        particle.position = above.filter(|&it| grid.phase_at(it) == Some(Phase::Liquid)).unwrap_or(last).center();
    }
}

pub(crate) fn is_fast_enough_to_spray<const N: usize>(speed: f64, flight: &Flight<N>) -> bool {
    speed * speed > 2.0 * flight.gravity * SPRAYING
}

/// The velocity of spray from liquid that has landed at some speed: up, and out to any side.
pub(crate) fn spray_velocity<const N: usize>(speed: f64, random: &mut Random) -> Vector<N> {
    let outward = Vector::from_fn(|_| 0.3 * random.signed());
    outward.with(Y, 0.3 + 0.15 * random.signed()) * speed
}

/// Throws a drop that has landed up again, by chance, and says whether it did.
pub(super) fn rebounds<const N: usize>(particle: &mut ParticleState<N>, flight: &Flight<N>, random: Random) -> bool {
    let speed = -particle.velocity[Y];
    let mut random = random.at(particle.cell()).with(speed.to_bits());
    let rebounds = is_fast_enough_to_spray(speed, flight) && random.below(REBOUNDING) == 0;
    if rebounds {
        particle.velocity = particle.velocity.horizontal() * 0.5 + spray_velocity(speed, &mut random);
    }
    rebounds
}
