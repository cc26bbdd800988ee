//! One tick of a group of bodies that touch.

use std::ops::Range;

use super::constraint::{Contact, Mover, Twist, narrow, widen};
use super::manifolds::Touch;
use super::solver::{Placement, SUBSTEPS, Solver};
use super::{Body, LEAST_BEARING, Role, Scene, World, damping, sweep};
use crate::base::rotation::Matrix;
use crate::base::vector::{Vector, Y};
use crate::data::grid::Frame;
use crate::data::material::Phase;
use crate::operations::skin::FEATURE_RADIUS;
use crate::simulation::piece::{Manifold, Transform};

/// A body that is squeezed by more than this many times its weight gets more inertia, though no more weight. What it
/// bears at rest is the same, but the solver settles a house on a pebble as fast as a box on a box.
const MOST_LOAD: f64 = 3.0;
/// That inertia may hold no more energy than the squeeze does over this distance, so a body that flies gets none.
const SQUEEZE_DEPTH: f64 = 0.03;
/// Nor may it be more than this many times that of the island's heaviest body. More inertia makes a contact stiffer, so
/// the squeeze of a body that is jammed would grow without end.
const MOST_INERTIA: f64 = 2.0;
/// An island of this many bodies that lies on something is a pile. It is solved more firmly, and its bodies may doze.
const LEAST_PILE: usize = 48;
/// One of this many is a stack, whose top the iterations would not stop in time.
const LEAST_STACK: usize = 4;
/// A contact that bears less than this share of a body's weight is not missed.
const LEAST_SUPPORT: f64 = 0.25;
/// A point that a blow leaves less than this far from touching shares in it.
const CRUMPLING: f64 = 1.0;
/// How often an island is solved in one tick, at most.
const MOST_ATTEMPTS: u32 = 3;
/// The lever of rolling resistance, as a share of a body's least radius.
const ROLLING_RESISTANCE: f64 = 0.02;
/// The share of its spin that a body which lies on something loses in each second, besides.
const ROLLING_DAMPING: f64 = 0.5;

/// Bodies that no contact leads out of.
#[derive(Default)]
pub(super) struct Group<'m, const N: usize> {
    pub members: Vec<Member<'m, N>>,
    pub touches: Vec<Touch>,
}

pub(super) struct Member<'m, const N: usize> {
    /// Its place among the scene's bodies.
    pub number: usize,
    pub manifolds: &'m mut Vec<Manifold<N>>,
}

/// What a tick has done to an island.
pub(crate) struct Island<const N: usize> {
    /// In the order of their ids.
    pub bodies: Vec<Moved<N>>,
    pub collisions: Vec<Collision<N>>,
    /// Whether it bears on something that the solver does not move, and whether any such thing that it is near moves.
    pub is_borne: bool,
    pub is_carried: bool,
    /// Whether any of it floats, which bears it too.
    pub is_afloat: bool,
    /// Whether it is only a part of a pile, whose rest dozes.
    pub is_partial: bool,
    pub may_doze: bool,
    /// The places among the scene's bodies of those that are pinned, and have lost a contact that held them up.
    pub let_down: Vec<usize>,
}

pub(crate) struct Moved<const N: usize> {
    /// Its place among the scene's bodies.
    pub number: usize,
    pub transform: Transform<N>,
    pub velocity: Vector<N>,
    pub angular_velocity: Vector<3>,
    pub squeeze: f64,
    /// Of the points that bore on it, the one that closed fastest, with that speed.
    pub hardest_touch: Option<(Vector<N>, f64)>,
}

/// Two bodies, or a body and the terrain, that have met hard.
pub(crate) struct Collision<const N: usize> {
    /// Their places among the scene's bodies.
    pub body: usize,
    pub other: Option<usize>,
    pub points: Vec<CollisionPoint<N>>,
}

#[derive(Clone, Copy)]
pub(crate) struct CollisionPoint<const N: usize> {
    /// The point of each surface, in its own grid.
    pub on: [Vector<N>; 2],
    /// Out of the second, in the terrain's cell space.
    pub normal: Vector<N>,
    pub closing_speed: f64,
    pub impulse: f64,
}

impl<const N: usize> CollisionPoint<N> {
    /// The energy that stopping at this point took.
    pub fn energy(&self) -> f64 {
        0.5 * self.impulse * self.closing_speed
    }
}

/// A manifold in the solver.
struct Link {
    member: usize,
    manifold: usize,
    /// The other body, among the scene's and among the members.
    other: Option<usize>,
    other_member: Option<usize>,
    contacts: Range<usize>,
    batch: Option<usize>,
}

/// What a body's contacts add up to.
#[derive(Clone, Copy, Default)]
struct Load<const N: usize> {
    sum: Vector<N>,
    sum_of_sizes: f64,
    hardest_touch: Option<(Vector<N>, f64)>,
}

/// `places` has each dynamic body's place among the members of its island.
pub(super) fn step<const N: usize>(
    scene: &Scene<N>,
    world: &World<N>,
    group: Group<N>,
    places: &[Option<u32>],
) -> Island<N> {
    let mut island = if const { N == 2 } {
        world.solvers.planar.lend(|solver| solve(solver, scene, world, group, places))
    } else {
        world.solvers.spatial.lend(|solver| solve(solver, scene, world, group, places))
    };
    if !island.is_carried {
        damping::keep_energy_from_rising(scene, world, island.is_borne, &mut island.bodies);
        damping::damp_trembling(scene, &mut island);
    }
    for moved in &mut island.bodies {
        sweep::stop_at_terrain(&scene.bodies[moved.number], world, &mut moved.transform);
    }
    island
}

fn solve<const N: usize, const A: usize>(
    solver: &mut Solver<N, A>,
    scene: &Scene<N>,
    world: &World<N>,
    Group { mut members, touches }: Group<N>,
    places: &[Option<u32>],
) -> Island<N> {
    let least_speed = world.least_impact();
    let bodies: Vec<_> = members.iter().map(|member| &scene.bodies[member.number]).collect();
    let mut links = links(&touches, places);
    // This also brings the points into the cache, many at a time.
    let points = links.iter().flat_map(|link| &members[link.member].manifolds[link.manifold].points);
    let bearing_points = points.filter(|point| point.normal_impulse > 0.0).count();

    let mut squeezes: Vec<_> = bodies.iter().map(|body| body.squeeze).collect();
    let is_partial = !links.is_empty() && bodies.iter().any(|body| body.is_pinned);
    let is_held = is_partial || links.last().is_some_and(|link| link.other_member.is_none());
    let is_pile = is_partial || (is_held && bodies.len() >= LEAST_PILE);
    let heaviest = bodies.iter().fold(0.0, |most: f64, body| most.max(body.mass.mass));
    let most_squeeze = MOST_INERTIA * heaviest * MOST_LOAD * world.flight.weighing_gravity;
    let mut attempts = 1..MOST_ATTEMPTS;
    let loads = loop {
        solver.reset(world.flight.gravity, least_speed, is_pile);
        solver.reserve_friction(bearing_points);
        for (place, body) in bodies.iter().enumerate() {
            add_body(solver, body, squeezes[place].min(most_squeeze), world);
        }
        run(solver, scene, world, &members, &mut links, is_pile || (is_held && bodies.len() >= LEAST_STACK));
        let loads = loads(solver, &links, members.len());
        // The attempt has shown what is squeezed, and the next gives that more inertia.
        let is_more = |(load, &squeeze): (&Load<N>, &f64)| load.squeeze().min(most_squeeze) > 2.0 * squeeze;
        if !(is_held && solver.has_overrun() && loads.iter().zip(&squeezes).any(is_more)) || attempts.next().is_none() {
            break loads;
        }
        for (squeeze, load) in squeezes.iter_mut().zip(&loads) {
            *squeeze = squeeze.max(load.squeeze());
        }
    };

    let is_afloat = bodies.iter().any(|body| body.is_afloat);
    let mut island = Island {
        bodies: Vec::new(),
        collisions: Vec::new(),
        is_borne: is_partial || is_afloat,
        is_afloat,
        is_carried: false,
        is_partial,
        let_down: Vec::new(),
        may_doze: is_partial || (is_pile && !bodies.iter().all(|body| body.has_nearly_rested)),
    };
    for link in links {
        let Member { number, manifolds } = &mut members[link.member];
        manifolds[link.manifold].rolling_impulse =
            link.batch.map_or(Vector::ZERO, |batch| solver.rolling_impulse(batch));
        let (mut hard_points, body_meets_powder) = (Vec::new(), scene.bodies[*number].meets_powder);
        for index in link.contacts {
            let point = &mut manifolds[link.manifold].points[solver.sources[index].number];
            let contact = &solver.contacts[index];
            let (normal, impulse, closing_speed) =
                (contact.normal.direction, contact.total_impulse, contact.closing_speed);
            island.is_borne |= impulse > 0.0 && link.other_member.is_none();
            if is_partial && contact.normal.impulse == 0.0 && normal[Y].abs() > LEAST_BEARING {
                let has_lost_support = |body: &Body<N>| {
                    body.is_pinned
                        && point.normal_impulse * f64::from(SUBSTEPS)
                            > LEAST_SUPPORT * body.mass.mass * world.flight.gravity
                };
                let upper = if normal[Y] > 0.0 { Some(*number) } else { link.other };
                island.let_down.extend(upper.filter(|&upper| has_lost_support(&scene.bodies[upper])));
            }
            let is_hard = closing_speed > least_speed;
            // Powder cushions a blow.
            let is_on_powder =
                || body_meets_powder && point.ground.is_some_and(|it| world.grid.phase_at(it) != Some(Phase::Solid));
            if is_hard && !is_on_powder() && (impulse > 0.0 || contact.current_gap < CRUMPLING) {
                let rim = scene.bodies[*number].frame.inner_vector(normal) * FEATURE_RADIUS;
                hard_points.push(CollisionPoint {
                    on: [point.in_piece - rim, point.in_other + point.normal * FEATURE_RADIUS],
                    normal,
                    closing_speed,
                    impulse,
                });
            }
            if is_hard && impulse > 0.0 {
                // A blow is over, so the next tick must not start by giving it again.
                point.normal_impulse = point.normal_impulse.min(contact.normal.impulse);
                point.friction_impulse = Vector::ZERO;
            } else {
                point.normal_impulse = contact.normal.impulse;
                point.friction_impulse = solver.friction_impulse(index);
            }
        }
        island.is_carried |= link.other.is_some_and(|other| scene.bodies[other].role == Role::Kinematic);
        if hard_points.iter().any(|point| point.impulse > 0.0) {
            island.collisions.push(Collision { body: *number, other: link.other, points: hard_points });
        }
    }
    island.bodies.extend(members.iter().zip(loads).enumerate().map(|(place, (member, load))| {
        let Mover { moved: way, velocity, .. } = solver.movers[place];
        if bodies[place].is_pinned {
            unmoved(member.number, bodies[place])
        } else {
            moved(member.number, bodies[place], way, velocity, load, world)
        }
    }));
    island
}

fn add_body<const N: usize, const A: usize>(
    solver: &mut Solver<N, A>,
    body: &Body<N>,
    squeeze: f64,
    world: &World<N>,
) -> usize {
    // The share of its inertia that is its own.
    let mut share = 0.0;
    if body.role == Role::Dynamic {
        let speed = body.speed;
        let wanted = squeeze / (MOST_LOAD * world.flight.weighing_gravity);
        let allowed = body.mass.mass + squeeze * SQUEEZE_DEPTH / (speed * speed).max(1e-12);
        share = body.mass.mass / wanted.min(allowed).max(body.mass.mass);
    }
    let inverse_inertia =
        if share > 0.0 { body.mass.inverse_inertia(body.transform.rotation) * share } else { Matrix::ZERO };
    let placement = Placement {
        frame: body.frame,
        center: body.transform.position,
        inverse_inertia,
        acceleration: if body.is_pinned { Vector::ZERO } else { body.acceleration() * share },
        angular_acceleration: if body.is_pinned || body.torque == Vector::ZERO {
            Vector::ZERO
        } else {
            inverse_inertia * body.torque
        },
        radius: body.radius,
        is_pinned: body.is_pinned,
    };
    let velocity = Twist { linear: body.velocity, angular: narrow(body.angular_velocity) };
    solver.add_body(placement, if body.is_pinned { Twist::default() } else { velocity }, share / body.mass.mass)
}

/// Contacts with what cannot move go last, so that they have the last word.
fn links(touches: &[Touch], places: &[Option<u32>]) -> Vec<Link> {
    let (mut links, mut with_fixed) = (Vec::with_capacity(touches.len()), Vec::new());
    let member_of = |number: usize| places[number].map(|place| place as usize);
    for &Touch { body, manifold, other } in touches {
        let (Some(member), other_member) = (member_of(body), other.and_then(member_of)) else { continue };
        let link = Link { member, manifold, other, other_member, contacts: 0..0, batch: None };
        if other_member.is_some() { &mut links } else { &mut with_fixed }.push(link);
    }
    links.append(&mut with_fixed);
    links
}

#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn run<const N: usize, const A: usize>(
    solver: &mut Solver<N, A>,
    scene: &Scene<N>,
    world: &World<N>,
    members: &[Member<N>],
    links: &mut [Link],
    is_stack: bool,
) {
    let fixed = Placement {
        frame: Frame::IDENTITY,
        center: Vector::ZERO,
        inverse_inertia: Matrix::ZERO,
        acceleration: Vector::ZERO,
        angular_acceleration: Vector::ZERO,
        radius: f64::INFINITY,
        is_pinned: false,
    };
    let terrain = solver.add_body(fixed, Twist::default(), 0.0);
    for link in links {
        let other = match (link.other_member, link.other) {
            (Some(member), _) => member,
            (None, Some(number)) => add_body(solver, &scene.bodies[number], 0.0, world),
            (None, None) => terrain,
        };
        (link.contacts, link.batch) =
            solver.add_manifold([link.member, other], &members[link.member].manifolds[link.manifold]);
    }
    solver.run(is_stack);
}

fn loads<const N: usize, const A: usize>(solver: &Solver<N, A>, links: &[Link], members: usize) -> Vec<Load<N>> {
    let mut loads = vec![Load::default(); members];
    for link in links {
        for index in link.contacts.clone().filter(|&index| solver.contacts[index].total_impulse > 0.0) {
            let Contact { normal, total_impulse, closing_speed, .. } = &solver.contacts[index];
            loads[link.member].add(solver.sources[index].point, normal.direction, *total_impulse, *closing_speed);
            if let Some(other) = link.other_member {
                loads[other].add(solver.sources[index].point, -normal.direction, *total_impulse, *closing_speed);
            }
        }
    }
    loads
}

impl<const N: usize> Load<N> {
    /// The part of it that cancels out.
    fn squeeze(&self) -> f64 {
        ((self.sum_of_sizes - self.sum.length()) / 2.0).max(0.0)
    }

    fn add(&mut self, point: Vector<N>, direction: Vector<N>, impulse: f64, closing_speed: f64) {
        self.sum += direction * impulse;
        self.sum_of_sizes += impulse;
        if self.hardest_touch.is_none_or(|(_, fastest)| closing_speed > fastest) {
            self.hardest_touch = Some((point, closing_speed.max(0.0)));
        }
    }
}

fn unmoved<const N: usize>(number: usize, body: &Body<N>) -> Moved<N> {
    let Body { transform, velocity, angular_velocity, squeeze, .. } = *body;
    let hardest_touch = Some((transform.position, 0.0));
    Moved { number, transform, velocity, angular_velocity, squeeze, hardest_touch }
}

/// Where the solver has left a body, and how it goes on.
fn moved<const N: usize, const A: usize>(
    number: usize,
    body: &Body<N>,
    moved: Twist<N, A>,
    velocity: Twist<N, A>,
    load: Load<N>,
    world: &World<N>,
) -> Moved<N> {
    let (shift, turn) = world.flight.limit_tumbling(moved.linear, widen(moved.angular), body.radius);
    let mut transform = Transform { position: body.transform.position + shift, ..body.transform };
    let mut spin = widen(velocity.angular);
    let momentum = if spin == Vector::ZERO { spin } else { body.mass.angular_momentum(transform.rotation, spin) };
    if turn != Vector::ZERO {
        transform.rotation = transform.rotation.turned_by(turn);
        if N == 3 {
            // It is the angular momentum that stays as a body turns. So coarse a step could add energy, though.
            let turned = body.mass.angular_velocity(transform.rotation, momentum);
            let (before, after) = (spin.dot(momentum), turned.dot(momentum));
            spin = if after > before { turned * (before / after) } else { turned };
        }
    }

    let weight = body.mass.mass * world.flight.gravity;
    if load.sum_of_sizes > 0.0 && weight > 0.0 && momentum.length() > 0.0 {
        let least_radius = f64::from(body.cells.grid.region().size().into_iter().fold(i32::MAX, i32::min)) / 2.0;
        let resistance = ROLLING_RESISTANCE * least_radius * load.sum_of_sizes.min(weight);
        spin = spin * (1.0 - ROLLING_DAMPING * world.flight.tick_length - resistance / momentum.length()).max(0.0);
    }
    let (velocity, angular_velocity) = world.flight.limit_tumbling(velocity.linear, spin, body.radius);
    Moved { number, transform, velocity, angular_velocity, squeeze: load.squeeze(), hardest_touch: load.hardest_touch }
}
