//! The still part of a large pile, which need not be solved while a few pieces move on top of it.

use super::{Body, Role, World};

/// A smaller island is always solved whole.
const LEAST_PILE: usize = 48;
/// A body is calm once it has been still for this many ticks, and is slower than this share of a tick of falling.
const CALM_TICKS: u32 = 6;
const CALM_SPEED: f64 = 0.3;
/// The whole island is solved in one tick of this many, so that a change of load or a lost prop is felt far off.
const CHECK_INTERVAL: u64 = 12;
/// It is also solved for this many ticks before it sleeps, so that it does not sleep out of balance.
const LAST_TICKS: u32 = 9;
/// The bodies this many contacts from one that moves are solved with it.
const RINGS: u8 = 2;

/// For each of an island's bodies, whether it stays where it is in this tick. Each of `contacts` has the place of a body,
/// and that of another or else what that is.
pub(super) fn find<const N: usize>(
    bodies: &[&Body<N>],
    contacts: impl Iterator<Item = (usize, Result<usize, Role>)> + Clone,
    world: &World<N>,
) -> Vec<bool> {
    let is_about_to_sleep =
        || bodies.iter().all(|body| body.still_ticks.saturating_add(LAST_TICKS) >= world.flight.rest_ticks);
    if bodies.len() < LEAST_PILE || world.tick.is_multiple_of(CHECK_INTERVAL) || is_about_to_sleep() {
        return vec![false; bodies.len()];
    }
    let is_calm = |body: &Body<N>| {
        body.still_ticks >= CALM_TICKS
            && body.velocity.length() + body.radius * body.angular_velocity.length() < CALM_SPEED * world.flight.gravity
    };
    let mut distances: Vec<_> = bodies.iter().map(|body| if is_calm(body) { u8::MAX } else { 0 }).collect();
    for ring in 0..RINGS {
        for (body, other) in contacts.clone() {
            match other {
                Ok(other) if distances[body].min(distances[other]) == ring => {
                    distances[body] = distances[body].min(ring + 1);
                    distances[other] = distances[other].min(ring + 1);
                }
                Err(Role::Kinematic) => distances[body] = 0,
                _ => {}
            }
        }
    }
    distances.into_iter().map(|distance| distance > RINGS).collect()
}
