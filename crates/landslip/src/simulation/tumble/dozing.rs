//! The still part of a large pile, which is left out of a tick while a few pieces move on top of it.
//!
//! The calm pieces around one that stirs are solved with it, as far out as its momentum could move them. The next ones
//! are pinned, as a floor for those. The rest are not looked at.

use std::collections::BinaryHeap;

use super::body::LEEWAY;
use super::{Body, Role, World};
use crate::base::vector::Vector;
use crate::data::grid::{Probe, Region};
use crate::data::id::DebrisId;
use crate::simulation::broad_phase::BroadPhase;
use crate::simulation::piece::{Piece, Tumbling};

/// A piece is calm once it has been still for this many ticks, and is slower than this share of a tick of falling.
const CALM_TICKS: u32 = 6;
const CALM_SPEED: f64 = 0.5;
/// A piece of a pile that is slower than this many times the least impact moves no calm one.
const GENTLE: f64 = 2.0;
/// Every pile is solved whole in one tick of this many, so that a change of load is felt far off.
const CHECK_INTERVAL: u64 = 30;

/// The bodies of a tick, in no order, and the places of the pieces that doze in it. A pinned piece is among both.
pub(crate) fn bodies_and_dozers<const N: usize>(pieces: &[Piece<N>], world: &World<N>) -> (Vec<Body<N>>, Vec<usize>) {
    let (mut bodies, mut calm) = (Vec::with_capacity(pieces.len()), Vec::new());
    let may_doze = !world.tick.is_multiple_of(CHECK_INTERVAL);
    let (mut ground, mut undermined) = (Probe::new(world.grid, world.blockers), Vec::new());
    for (place, piece) in pieces.iter().enumerate() {
        let tumbling = piece.movement.as_tumbling().filter(|tumbling| may_doze && tumbling.stillness.is_in_pile);
        if tumbling.is_some_and(|tumbling| !tumbling.ground_cells().all(|cell| ground.has(cell))) {
            undermined.push(piece.id);
        } else if let Some(piece) = tumbling.and_then(|tumbling| Calm::of(place, piece, tumbling, world)) {
            calm.push(piece);
            continue;
        }
        bodies.extend(Body::of(piece, world));
    }
    if !calm.is_empty() && !bodies.is_empty() {
        add_neighbors(&mut bodies, &mut calm, &undermined, pieces, world);
    }
    (bodies, calm.iter().filter(|piece| piece.part != Part::Solved).map(|piece| piece.place).collect())
}

struct Calm<const N: usize> {
    place: usize,
    center: Vector<N>,
    /// A ball of this radius holds its reach.
    radius: f64,
    part: Part,
}

/// What a calm piece does in a tick.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Absent,
    Pinned,
    Solved,
}

impl<const N: usize> Calm<N> {
    #[inline]
    fn of(place: usize, piece: &Piece<N>, tumbling: &Tumbling<N>, world: &World<N>) -> Option<Self> {
        if tumbling.stillness.ticks() < CALM_TICKS || tumbling.drive.is_some() {
            return None;
        }
        let radius = piece.cells.radius_about(tumbling.origin);
        let speed = tumbling.velocity.length() + radius * tumbling.angular_velocity.length();
        let is_calm = speed < CALM_SPEED * world.flight.gravity;
        let radius = radius + speed + world.flight.gravity + LEEWAY / 2.0;
        is_calm.then_some(Self { place, center: tumbling.transform.position, radius, part: Part::Absent })
    }
}

/// Adds the calm pieces that are solved or pinned to the bodies, which are those that stir. All of a pile is solved
/// if one of its pieces is `undermined`.
fn add_neighbors<const N: usize>(
    bodies: &mut Vec<Body<N>>,
    calm: &mut [Calm<N>],
    undermined: &[DebrisId],
    pieces: &[Piece<N>],
    world: &World<N>,
) {
    let around = |piece: &Calm<N>| {
        let extent = Vector::splat(piece.radius + LEEWAY / 2.0);
        Region::around([piece.center - extent, piece.center + extent])
    };
    let boxes: Vec<_> = calm.iter().map(around).collect();
    let broad_phase = BroadPhase::new(&boxes);
    let mut found = Vec::new();
    let mut take_neighbors = |body: &Body<N>, part: Part, found: &mut Vec<usize>| {
        let radius = body.radius + body.velocity.length();
        broad_phase.each_near(&body.reach, |number| {
            let other = &mut calm[number as usize];
            let near = radius + other.radius;
            if other.part == Part::Absent && (other.center - body.transform.position).length_squared() < near * near {
                other.part = part;
                found.push(other.place);
            }
        });
    };

    // The most momentum goes first, so each piece is reached with the most that gets to it. Numbers that are not
    // negative are in the order of their bits.
    let stirring = bodies.iter().enumerate().filter(|(_, body)| body.role <= Role::Kinematic);
    let (mut queue, mut outermost) = (BinaryHeap::new(), Vec::new());
    for (number, body) in stirring {
        if undermined.binary_search(&body.id).is_ok() {
            queue.push((f64::INFINITY.to_bits(), number));
        } else if body.role == Role::Dynamic && body.is_in_pile && body.speed < GENTLE * world.least_impact() {
            outermost.push(number);
        } else {
            queue.push(((body.mass.mass * body.speed).to_bits(), number));
        }
    }
    while let Some((momentum, number)) = queue.pop() {
        take_neighbors(&bodies[number], Part::Solved, &mut found);
        for body in found.drain(..).filter_map(|place| Body::of(&pieces[place], world)) {
            let left = f64::from_bits(momentum) - body.mass.mass * world.least_impact();
            if left > 0.0 {
                queue.push((left.to_bits(), bodies.len()));
            } else {
                outermost.push(bodies.len());
            }
            bodies.push(body);
        }
    }
    for number in outermost {
        take_neighbors(&bodies[number], Part::Pinned, &mut found);
    }
    let pinned = found.into_iter().filter_map(|place| Body::of(&pieces[place], world));
    bodies.extend(pinned.map(|body| Body { is_pinned: body.role == Role::Dynamic, ..body }));
}
