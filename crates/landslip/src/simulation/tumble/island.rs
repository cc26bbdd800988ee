//! One tick of a group of bodies that touch.

use std::ops::Range;

use super::constraint::{Contact, Mover, Twist, narrow, widen};
use super::manifolds::Burials;
use super::solver::{Placement, Solver};
use super::{Body, Role, Scene, World, dozing, sweep};
use crate::base::rotation::Matrix;
use crate::base::vector::{Vector, Y};
use crate::data::grid::Frame;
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
/// The share of its speed that a body which trembles in a heap of at least this many keeps in each tick.
const KEPT_BY_TREMBLING: f64 = 0.85;
const LEAST_HEAP: usize = 8;
/// How often an island is solved in one tick, at most.
const MOST_ATTEMPTS: u32 = 3;
/// The lever of rolling resistance, as a share of a body's least radius.
const ROLLING_RESISTANCE: f64 = 0.02;
/// The share of its spin that a body which lies on something loses in each second, besides.
const ROLLING_DAMPING: f64 = 0.5;
/// Bodies that meet at less than the speed of a fall from this height only lean on each other.
const LEAST_DROP: f64 = 0.5;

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
    pub burials: Burials,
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
    members: Vec<Member<N>>,
    places: &[Option<u32>],
    burials: &[Burials],
) -> Island<N> {
    let mut island = if const { N == 2 } {
        solve::<N, 1>(scene, world, members, places)
    } else {
        solve::<N, 3>(scene, world, members, places)
    };
    for moved in &mut island.bodies {
        moved.burials = burials[moved.number].clone();
    }
    if !island.is_carried {
        keep_energy_from_rising(scene, world, island.is_borne, &mut island.bodies);
        damp_trembling(scene, &mut island);
    }
    for moved in &mut island.bodies {
        sweep::stop_at_terrain(&scene.bodies[moved.number], world, &mut moved.transform);
    }
    island
}

fn solve<const N: usize, const A: usize>(
    scene: &Scene<N>,
    world: &World<N>,
    mut members: Vec<Member<N>>,
    places: &[Option<u32>],
) -> Island<N> {
    let least_speed = (2.0 * world.flight.weighing_gravity * LEAST_DROP).sqrt();
    let bodies: Vec<_> = members.iter().map(|member| &scene.bodies[member.number]).collect();
    let mut links = links(scene, &members, places);
    let role_of = |link: &Link| link.other.map_or(Role::Fixed, |other| scene.bodies[other].role);
    let dozes =
        dozing::find(&bodies, links.iter().map(|link| (link.member, link.other_member.ok_or(role_of(link)))), world);
    links.retain(|link| !(dozes[link.member] && link.other_member.is_none_or(|other| dozes[other])));
    let points = links.iter().map(|link| members[link.member].manifolds[link.manifold].points.len()).sum();

    let mut squeezes: Vec<_> = bodies.iter().map(|body| body.squeeze).collect();
    let is_held = dozes.contains(&true) || links.last().is_some_and(|link| link.other_member.is_none());
    let heaviest = bodies.iter().fold(0.0, |most: f64, body| most.max(body.mass.mass));
    let most_squeeze = MOST_INERTIA * heaviest * MOST_LOAD * world.flight.weighing_gravity;
    let mut attempts = 1..MOST_ATTEMPTS;
    let (solver, loads) = loop {
        let mut solver = Solver::<N, A>::with_room_for(members.len() + 1, points, world.flight.gravity, least_speed);
        for (place, body) in bodies.iter().enumerate() {
            add_body(&mut solver, body, squeezes[place].min(most_squeeze), dozes[place], world);
        }
        add_manifolds(&mut solver, scene, world, &members, &mut links);
        solver.run();
        let loads = loads(&solver, &links, members.len());
        // The attempt has shown what is squeezed, and the next gives that more inertia.
        let is_more = |(load, &squeeze): (&Load<N>, &f64)| load.squeeze().min(most_squeeze) > 2.0 * squeeze;
        if !(is_held && solver.has_overrun() && loads.iter().zip(&squeezes).any(is_more)) || attempts.next().is_none() {
            break (solver, loads);
        }
        for (squeeze, load) in squeezes.iter_mut().zip(&loads) {
            *squeeze = squeeze.max(load.squeeze());
        }
    };

    let mut island =
        Island { bodies: Vec::new(), collisions: Vec::new(), is_borne: dozes.contains(&true), is_carried: false };
    for link in links {
        let Member { number, manifolds } = &mut members[link.member];
        let mut hard_points = Vec::new();
        for index in link.contacts {
            let point = &mut manifolds[link.manifold].points[solver.sources[index].0];
            let contact = &solver.contacts[index];
            let (normal, impulse, closing_speed) =
                (contact.normal.direction, contact.total_impulse, contact.closing_speed);
            island.is_borne |= impulse > 0.0 && link.other_member.is_none();
            if impulse > 0.0 && closing_speed > least_speed {
                // A blow is over, so the next tick must not start by giving it again.
                let rim = scene.bodies[*number].frame.inner_vector(normal) * FEATURE_RADIUS;
                hard_points.push(CollisionPoint {
                    on: [point.in_piece - rim, point.in_other + point.normal * FEATURE_RADIUS],
                    normal,
                    closing_speed,
                    impulse,
                });
                point.normal_impulse = point.normal_impulse.min(contact.normal.impulse);
                point.friction_impulse = Vector::ZERO;
            } else {
                point.normal_impulse = contact.normal.impulse;
                point.friction_impulse = solver.friction_impulse(index);
            }
        }
        island.is_carried |= link.other.is_some_and(|other| scene.bodies[other].role == Role::Kinematic);
        if !hard_points.is_empty() {
            island.collisions.push(Collision { body: *number, other: link.other, points: hard_points });
        }
    }
    island.bodies.extend(members.iter().zip(loads).enumerate().map(|(place, (member, load))| {
        let Mover { moved: way, velocity, .. } = solver.movers[place];
        if dozes[place] {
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
    dozes: bool,
    world: &World<N>,
) -> usize {
    // The share of its inertia that is its own.
    let mut share = 0.0;
    if body.role == Role::Dynamic {
        let speed = body.velocity.length() + body.radius * body.angular_velocity.length();
        let wanted = squeeze / (MOST_LOAD * world.flight.weighing_gravity);
        let allowed = body.mass.mass + squeeze * SQUEEZE_DEPTH / (speed * speed).max(1e-12);
        share = body.mass.mass / wanted.min(allowed).max(body.mass.mass);
    }
    let placement = Placement {
        frame: body.frame,
        center: body.transform.position,
        inverse_inertia: body.mass.inverse_inertia(body.transform.rotation) * share,
        gravity: if dozes { 0.0 } else { world.flight.tumbling_gravity() * share },
        is_pinned: dozes,
    };
    let velocity = Twist { linear: body.velocity, angular: narrow(body.angular_velocity) };
    solver.add_body(placement, if dozes { Twist::default() } else { velocity }, share / body.mass.mass)
}

/// Contacts with what cannot move go last, so that they have the last word.
fn links<const N: usize>(scene: &Scene<N>, members: &[Member<N>], places: &[Option<u32>]) -> Vec<Link> {
    let (mut links, mut with_fixed) = (Vec::new(), Vec::new());
    for (member, Member { number, manifolds }) in members.iter().enumerate() {
        for (manifold, other) in scene.touching(*number, manifolds) {
            let other_member = other.and_then(|other| places[other]).map(|place| place as usize);
            let link = Link { member, manifold, other, other_member, contacts: 0..0 };
            if other_member.is_some() { &mut links } else { &mut with_fixed }.push(link);
        }
    }
    links.append(&mut with_fixed);
    links
}

fn add_manifolds<const N: usize, const A: usize>(
    solver: &mut Solver<N, A>,
    scene: &Scene<N>,
    world: &World<N>,
    members: &[Member<N>],
    links: &mut [Link],
) {
    let fixed = Placement {
        frame: Frame::IDENTITY,
        center: Vector::ZERO,
        inverse_inertia: Matrix::ZERO,
        gravity: 0.0,
        is_pinned: false,
    };
    let terrain = solver.add_body(fixed, Twist::default(), 0.0);
    for link in links {
        let other = match (link.other_member, link.other) {
            (Some(member), _) => member,
            (None, Some(number)) => add_body(solver, &scene.bodies[number], 0.0, false, world),
            (None, None) => terrain,
        };
        link.contacts =
            solver.add_manifold([link.member, other], &members[link.member].manifolds[link.manifold].points);
    }
}

fn loads<const N: usize, const A: usize>(solver: &Solver<N, A>, links: &[Link], members: usize) -> Vec<Load<N>> {
    let mut loads = vec![Load::default(); members];
    for link in links {
        for index in link.contacts.clone().filter(|&index| solver.contacts[index].total_impulse > 0.0) {
            let Contact { normal, total_impulse, closing_speed, .. } = &solver.contacts[index];
            loads[link.member].add(solver.sources[index].1, normal.direction, *total_impulse, *closing_speed);
            if let Some(other) = link.other_member {
                loads[other].add(solver.sources[index].1, -normal.direction, *total_impulse, *closing_speed);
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
    Moved { number, transform, velocity, angular_velocity, squeeze, hardest_touch, burials: Burials::default() }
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
    let momentum = body.mass.turned_inertia(transform.rotation) * spin;
    if turn != Vector::ZERO {
        transform.rotation = transform.rotation.turned_by(turn);
        if N == 3 {
            // It is the angular momentum that stays as a body turns. So coarse a step could add energy, though.
            let turned = body.mass.inverse_inertia(transform.rotation) * momentum;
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
    Moved {
        number,
        transform,
        velocity,
        angular_velocity,
        squeeze: load.squeeze(),
        hardest_touch: load.hardest_touch,
        burials: Burials::default(),
    }
}

fn damp_trembling<const N: usize>(scene: &Scene<N>, island: &mut Island<N>) {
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
fn keep_energy_from_rising<const N: usize>(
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
    let (mut before, mut after, mut fall) = (0.0, 0.0, 0.0);
    for moved in island.iter() {
        let Body { mass, transform, velocity, angular_velocity, .. } = &scene.bodies[moved.number];
        before += mass.kinetic_energy(transform.rotation, *velocity - drift_before, *angular_velocity);
        after += mass.kinetic_energy(moved.transform.rotation, moved.velocity - drift, moved.angular_velocity);
        fall += mass.mass * (transform.position[Y] - moved.transform.position[Y]);
    }
    let allowed = (before + if is_borne { world.flight.tumbling_gravity() * fall } else { 0.0 }).max(0.0);
    if after > allowed * (1.0 + 1e-9) {
        let share = (allowed / after).sqrt();
        for moved in island {
            moved.velocity = drift + (moved.velocity - drift) * share;
            moved.angular_velocity = moved.angular_velocity * share;
        }
    }
}
