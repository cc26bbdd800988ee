//! Taking out of an island the motion that a few iterations leave in it.

use super::{Body, Island, Moved, Scene, World};
use crate::base::vector::{Vector, Y};

/// The share of its speed that a body which trembles in a heap of at least this many keeps in each tick.
const KEPT_BY_TREMBLING: f64 = 0.85;
const LEAST_HEAP: usize = 8;

pub(super) fn damp_trembling<const N: usize>(scene: &Scene<N>, island: &mut Island<N>) {
    if island.bodies.len() < LEAST_HEAP || !island.is_borne {
        return;
    }
    for moved in island
        .bodies
        .iter_mut()
        .filter(|moved| scene.bodies[moved.number].is_trembling && moved.hardest_touch.is_some())
    {
        moved.velocity = moved.velocity * KEPT_BY_TREMBLING;
        moved.angular_velocity = moved.angular_velocity * KEPT_BY_TREMBLING;
    }
}

/// A few iterations can leave a tangle of contacts with more energy than it had. This takes that out again.
pub(super) fn keep_energy_from_rising<const N: usize>(
    scene: &Scene<N>,
    world: &World<N>,
    is_borne: bool,
    island: &mut [Moved<N>],
) {
    if island.iter().all(|moved| moved.hardest_touch.is_none()) {
        return;
    }
    // Bodies in flight have to keep their momentum, so only their motion against each other counts.
    let mass_of = |moved: &Moved<N>| scene.bodies[moved.number].mass.mass;
    let mean = |velocity_of: &dyn Fn(&Moved<N>) -> Vector<N>| {
        let flying = island.iter().filter(|_| !is_borne);
        flying.fold(Vector::ZERO, |sum, moved| sum + velocity_of(moved) * mass_of(moved))
            / island.iter().map(mass_of).sum()
    };
    let (drift_before, drift) = (mean(&|moved| scene.bodies[moved.number].velocity), mean(&|moved| moved.velocity));
    let (mut before, mut after, mut fall, gravity) = (0.0, 0.0, 0.0, world.flight.tumbling_gravity());
    for moved in island.iter() {
        let body @ Body { mass, transform, velocity, angular_velocity, .. } = &scene.bodies[moved.number];
        before += mass.kinetic_energy(transform.rotation, *velocity - drift_before, *angular_velocity);
        after += mass.kinetic_energy(moved.transform.rotation, moved.velocity - drift, moved.angular_velocity);
        let drop = mass.mass * (transform.position[Y] - moved.transform.position[Y]);
        fall += drop;
        if body.gravity != gravity || body.torque != Vector::ZERO {
            // The work that liquid and powder have done on it.
            let pushing = mass.mass * body.thrust.dot(moved.transform.position - transform.position);
            let lifting = drop * (body.gravity - gravity) + pushing;
            before += if is_borne { lifting } else { lifting.abs() }
                + body.torque.length() * transform.rotation.distance(moved.transform.rotation);
        }
    }
    let allowed = (before + if is_borne { gravity * fall } else { 0.0 }).max(0.0);
    if after > allowed * (1.0 + 1e-9) {
        let share = (allowed / after).sqrt();
        for moved in island {
            moved.velocity = drift + (moved.velocity - drift) * share;
            moved.angular_velocity = moved.angular_velocity * share;
        }
    }
}
