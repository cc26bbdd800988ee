//! What the collisions of a tick break.
//!
//! The solver has stopped everything as if nothing could break. The energy that each stop took is then spent on the
//! cells around it, on both sides. Where those give way, the bodies get back the speed that the rest of it stands for.

use std::collections::BTreeMap;

use super::Context;
use super::bystanders::is_box;
use super::wreckage::{SPRAY, Spray, Wreckage};
use crate::base::vector::Vector;
use crate::data::grid::{Frame, Region};
use crate::data::id::DebrisId;
use crate::data::material::{MaterialId, Tally};
use crate::operations::damage::{self, Damage, Hit, Spot};
use crate::simulation::blow::Struck;
use crate::simulation::event::TerrainEvent;
use crate::simulation::setup::Purpose;
use crate::simulation::tumble::{Body, Collision, CollisionPoint, Island, Role, Scene};

/// A collision is a blow if it is faster than a fall from this height.
const LEAST_DROP: f64 = 1.5;
/// Points of one collision that are nearer than this make one blow.
const ONE_BLOW: f64 = 6.0;
/// Points whose normals have a product above this are of one face.
const ONE_FACE: f64 = 0.9;
/// The shares of the energy of its collisions that a piece which snaps has left to be crushed with, and that its parts
/// spring apart with.
const LEFT_BY_SNAPPING: f64 = 0.5;
const SPRINGING: f64 = 0.12;

/// A game's blow is pointed if it fits through a hole of this radius.
const POINTED: f64 = 3.0;
/// The share of the speed of a blow at which what breaks off the smaller side leaves sideways.
const SQUEEZED_OUT: f64 = 0.5;

/// One of the two things that meet in a blow.
pub(super) struct Side<const N: usize> {
    /// `None` for the terrain.
    pub id: Option<DebrisId>,
    pub frame: Frame<N>,
    /// Where it is hit, in its own grid.
    pub point: Vector<N>,
    /// The center of its cells, in the same.
    pub middle: Vector<N>,
    pub cell_count: f64,
    /// The radius of a hole that it fits through.
    pub clearance: f64,
    pub can_break: bool,
}

/// Two sides that meet at one place.
pub(super) struct Meeting<const N: usize> {
    pub sides: [Side<N>; 2],
    /// The unit vector from the first into the second.
    pub direction: Vector<N>,
    pub speed: f64,
    pub energy: f64,
}

/// What a meeting came to.
#[derive(Default)]
pub(super) struct Aftermath {
    /// The energy that is left because a side gave way.
    pub energy_left: f64,
    pub broken: Tally,
}

/// The energy that the collisions of one body took, and how much of that it gets back.
#[derive(Default)]
struct Account<const N: usize> {
    taken: f64,
    returned: f64,
    /// The share that snapping has not used.
    unspent: f64,
    speed: f64,
    /// Each with its point, in the body's grid.
    impulses: Vec<(Vector<N>, Vector<N>)>,
}

impl<const N: usize> Context<'_, N> {
    pub(super) fn break_what_collided(&mut self, scene: &Scene<N>, islands: &[Island<N>]) {
        let least_speed = (2.0 * self.flight.weighing_gravity * LEAST_DROP).sqrt();
        let is_hard = |collision: &&Collision<N>| {
            collision.points.iter().any(|point| point.closing_speed > least_speed)
                && !collision.other.is_some_and(|other| is_box(scene.bodies[other].id))
        };
        let collisions: Vec<_> = islands.iter().flat_map(|island| &island.collisions).filter(is_hard).collect();
        let mut accounts = accounts(scene, &collisions);
        let mut wreckage = Wreckage::default();
        for (&number, account) in &mut accounts {
            self.snap(&scene.bodies[number], account, &mut wreckage);
        }
        for collision in collisions {
            let numbers = || [Some(collision.body), collision.other].into_iter().flatten();
            let unspent = numbers().map(|number| accounts[&number].unspent).fold(1.0, f64::min);
            let energy_left = self.collide(scene, collision, unspent, &mut wreckage);
            for number in numbers() {
                accounts.entry(number).or_default().returned += energy_left;
            }
        }
        for (number, account) in accounts.into_iter().filter(|(_, account)| account.returned > 0.0) {
            let body = &scene.bodies[number];
            if let (Role::Dynamic, Some(index)) = (body.role, self.debris.find(body.id)) {
                let share = (account.returned / account.taken).min(1.0).sqrt();
                let tumbling = self.debris.pieces[index].make_tumbling();
                tumbling.velocity = tumbling.velocity.lerp(body.velocity, share);
                tumbling.angular_velocity = tumbling.angular_velocity.lerp(body.angular_velocity, share);
            }
        }
        self.scatter(wreckage);
    }

    fn snap(&mut self, body: &Body<N>, account: &mut Account<N>, wreckage: &mut Wreckage<N>) {
        account.unspent = 1.0;
        if body.role != Role::Dynamic || !self.can_break(body) {
            return;
        }
        let random = self.random(Purpose::Breaking).at(body.transform.position.floor());
        let blow = (&account.impulses[..], account.taken);
        let shape = (body.mass.center, body.mass.spread());
        let breaks =
            damage::snap(&body.cells.grid, &self.store.materials, shape, blow, self.flight.weighing_gravity, random);
        for (center, damage) in &breaks {
            let spray = Spray { center: *center, carried: Vector::ZERO, speed: SPRAY * account.speed };
            self.break_off(wreckage, Some(body.id), damage, spray);
        }
        if !breaks.is_empty() {
            account.unspent = LEFT_BY_SNAPPING;
            let sum = account.impulses.iter().fold(Vector::ZERO, |sum, &(_, impulse)| sum + impulse);
            let speed = (2.0 * SPRINGING * account.taken / body.mass.mass).sqrt();
            let carried = sum.normalized().unwrap_or(Vector::ZERO) * (speed / 2.0);
            wreckage.springs.insert(body.id, Spray { center: body.mass.center, carried, speed });
        }
    }

    /// A physics engine's piece is not the solver's to break.
    fn can_break(&self, body: &Body<N>) -> bool {
        self.setup.settings.breaking
            && self.debris.get(body.id).is_some_and(|piece| piece.movement.as_tumbling().is_some())
    }

    /// Spends a `share` of a collision's energy, reports it, and returns the energy that is left.
    fn collide(&mut self, scene: &Scene<N>, collision: &Collision<N>, share: f64, wreckage: &mut Wreckage<N>) -> f64 {
        let bodies = [Some(&scene.bodies[collision.body]), collision.other.map(|other| &scene.bodies[other])];
        let energy: f64 = collision.points.iter().map(CollisionPoint::energy).sum();
        let mut all = Aftermath::default();
        let mut report = None;
        for (point, energy_there) in blows(&collision.points) {
            let side = |side: usize| match bodies[side] {
                Some(body) => Side {
                    id: Some(body.id),
                    frame: body.frame,
                    point: point.on[side],
                    middle: body.cells.center,
                    cell_count: body.cells.count as f64,
                    clearance: clearance(&body.cells.grid.region(), body.frame.inner_vector(point.normal)),
                    can_break: self.can_break(body),
                },
                None => Side::terrain(point.on[side], self.setup.settings.breaking),
            };
            let (direction, speed) = (-point.normal, point.closing_speed);
            let meeting = Meeting { sides: [side(0), side(1)], direction, speed, energy: share * energy_there };
            report.get_or_insert_with(|| self.report_of(&meeting, energy, wreckage));
            let aftermath = self.resolve(&meeting, energy_there / energy, wreckage);
            all.energy_left += aftermath.energy_left;
            all.broken += &aftermath.broken;
        }
        if let Some(mut struck) = report {
            // The one that came at the other is the striker.
            let speed_of = |side: usize| bodies[side].map_or(0.0, |body| body.velocity.dot(Vector(struck.direction)));
            if speed_of(0) + speed_of(1) < 0.0 && struck.target.is_some() {
                (struck.striker, struck.target) = (struck.target, struck.striker);
                struck.direction = struck.direction.map(|part| -part);
                struck.materials.reverse();
            }
            let speed_kept = (all.energy_left / energy).sqrt();
            self.events.push(TerrainEvent::Struck(Struck { broken: all.broken, speed_kept, ..struck }));
        }
        all.energy_left
    }

    /// The report of a blow of this energy, before it has broken anything.
    pub(super) fn report_of(&self, meeting: &Meeting<N>, energy: f64, wreckage: &Wreckage<N>) -> Struck<N> {
        let material = |side: usize| {
            let Side { id, frame, point, .. } = &meeting.sides[side];
            let (grid, inside) =
                (self.cells_left(wreckage, *id)?, *point + frame.inner_vector(meeting.inward(side)) * 0.5);
            Some(MaterialId::from_byte(grid.packed(Spot::nearest_cell(grid, inside, 1)?.1).byte))
        };
        let (space, per_second) = (&self.setup.space, self.flight.world_speed(1.0));
        let [striker, target] = &meeting.sides;
        Struck {
            point: space.world(target.frame.outer(target.point)).into(),
            direction: meeting.direction.into(),
            energy: energy * space.cell_measure() * per_second * per_second,
            striker: striker.id,
            target: target.id,
            materials: [0, 1].map(|side| material(side).unwrap_or(MaterialId::BEDROCK)),
            broken: Tally::default(),
            speed_kept: 0.0,
        }
    }

    /// Breaks both sides of a meeting, the weaker first. It is this `share` of all that the two do to each other.
    pub(super) fn resolve(&mut self, meeting: &Meeting<N>, share: f64, wreckage: &mut Wreckage<N>) -> Aftermath {
        let Meeting { sides, speed, energy, .. } = meeting;
        let larger = usize::from(sides[1].cell_count >= sides[0].cell_count);
        let spots = [0, 1].map(|side| {
            let Side { id, frame, point, can_break, .. } = &sides[side];
            let grid = self.cells_left(wreckage, *id).filter(|_| *can_break)?;
            let open = if id.is_some() { Region::ALL } else { self.flight.room };
            let blow = (*point, frame.inner_vector(meeting.inward(side)));
            Spot::new(grid, &self.store.materials, blow, &open, self.flight.weighing_gravity)
        });
        let cells = damage::sharing_cells::<N>(sides[1 - larger].cell_count);
        let [gives, resistances] = [false, true].map(|wants_resistance| {
            [0, 1].map(|side| match &spots[side] {
                None => f64::INFINITY,
                Some(spot) if wants_resistance => spot.resistance(side == larger, sides[side].id.is_some()),
                Some(spot) => share * spot.give(cells, (side == larger).then_some(sides[1 - side].clearance)),
            })
        });
        let is_harmed = gives.map(|give| *energy > give);
        let weaker = usize::from(is_harmed[1] && (!is_harmed[0] || resistances[1] <= resistances[0]));
        let stronger = 1 - weaker;
        let stronger_share =
            if is_harmed[stronger] { resistances[weaker] / (resistances[0] + resistances[1]) } else { 0.0 };

        let damage_to = |side: usize, energy: f64| {
            let Some(spot) = spots[side].as_ref().filter(|_| energy > 0.0) else { return Damage::default() };
            let sideways = if side == larger { SPRAY / 2.0 } else { SQUEEZED_OUT };
            let cracked_energy = 0.5 * (SPRAY * SPRAY + sideways * sideways) * speed * speed;
            spot.damage(&Hit {
                energy,
                clearance: sides[1 - side].clearance,
                punched_energy: if side == larger { 0.4 * speed * speed } else { cracked_energy },
                cracked_energy,
                is_loose: sides[side].id.is_some(),
                is_pointed: sides[0].id.is_none() && sides[0].clearance <= POINTED,
                random: self.random(Purpose::Breaking).at(sides[side].point.floor()),
            })
        };
        let first = damage_to(weaker, (energy - gives[weaker]) * (1.0 - stronger_share));
        // The stronger feels only what it took to get through the weaker.
        let felt = if first.gave_way { gives[weaker] + first.spent } else { *energy };
        let second = damage_to(stronger, (felt - gives[stronger]) * stronger_share);
        let has_way = first.gave_way || second.gave_way;
        let energy_left = if has_way { (energy - gives[weaker] - first.spent - second.spent).max(0.0) } else { 0.0 };

        let mut broken = Tally::default();
        for (side, damage) in [(weaker, first), (stronger, second)] {
            let inward = sides[side].frame.inner_vector(meeting.inward(side));
            let carried = match damage.is_through {
                true if side == larger => inward * (speed * (energy_left / energy).sqrt().max(0.5)),
                false if side == larger => inward * (-SPRAY * speed / 2.0),
                // What a piece comes down on squeezes its fragments out at the nearest side.
                _ => {
                    let outward = sides[side].point - sides[side].middle;
                    (outward - inward * inward.dot(outward)).normalized().unwrap_or(Vector::ZERO)
                        * (SQUEEZED_OUT * speed)
                }
            };
            let spray = Spray { center: sides[side].point, carried, speed: SPRAY * speed };
            broken += &self.break_off(wreckage, sides[side].id, &damage, spray);
        }
        Aftermath { energy_left, broken }
    }
}

impl<const N: usize> Side<N> {
    pub fn terrain(point: Vector<N>, can_break: bool) -> Self {
        Self {
            id: None,
            frame: Frame::IDENTITY,
            point,
            middle: point,
            cell_count: f64::INFINITY,
            clearance: Spot::<N>::REACH,
            can_break,
        }
    }
}

impl<const N: usize> Meeting<N> {
    /// The unit vector into one side.
    fn inward(&self, side: usize) -> Vector<N> {
        if side == 0 { -self.direction } else { self.direction }
    }
}

fn accounts<const N: usize>(scene: &Scene<N>, collisions: &[&Collision<N>]) -> BTreeMap<usize, Account<N>> {
    let mut accounts: BTreeMap<usize, Account<N>> = BTreeMap::new();
    for collision in collisions {
        for (side, number) in [Some(collision.body), collision.other].into_iter().flatten().enumerate() {
            let account = accounts.entry(number).or_default();
            for point in &collision.points {
                let impulse = point.normal * if side == 0 { point.impulse } else { -point.impulse };
                account.impulses.push((point.on[side], scene.bodies[number].frame.inner_vector(impulse)));
                account.taken += point.energy();
                account.speed = account.speed.max(point.closing_speed);
            }
        }
    }
    accounts
}

/// The points of a collision that took most energy, hardest first, each with that of the points near it.
fn blows<const N: usize>(points: &[CollisionPoint<N>]) -> Vec<(CollisionPoint<N>, f64)> {
    // The solver stops a flat landing at any three corners, but all that touch share it.
    let mut shares: Vec<_> = points.iter().map(|&point| (point, 0.0)).collect();
    for point in points {
        let weight = |other: &CollisionPoint<N>| {
            if other.normal.dot(point.normal) > ONE_FACE { other.closing_speed * other.closing_speed } else { 0.0 }
        };
        let sum: f64 = points.iter().map(weight).sum();
        for (other, energy) in &mut shares {
            *energy += point.energy() * weight(other) / sum;
        }
    }
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut blows: Vec<(CollisionPoint<N>, f64)> = Vec::new();
    for (point, share) in shares.into_iter().filter(|&(_, share)| share > 0.0) {
        match blows.iter_mut().find(|(first, _)| first.on[0].distance(point.on[0]) < ONE_BLOW) {
            Some((_, energy)) => *energy += share,
            None => blows.push((point, share)),
        }
    }
    blows
}

/// The radius of a hole that a box gets into along a direction. A plank needs several in a row.
pub(super) fn clearance<const N: usize>(cells: &Region<N>, direction: Vector<N>) -> f64 {
    let across =
        |axis: usize| f64::from(cells.size()[axis]) / 2.0 * (1.0 - direction[axis] * direction[axis]).max(0.0).sqrt();
    let mut radii = Vector::<N>::from_fn(across);
    radii.sort_by(f64::total_cmp);
    (1.2 * radii[1] + 1.0).min(Spot::<N>::REACH)
}
