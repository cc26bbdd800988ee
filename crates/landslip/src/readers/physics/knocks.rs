//! What a game's bodies do to the terrain and the pieces that they run into.
//!
//! To the physics engine neither ever gives way, so it has stopped the body already. The link goes back to the velocity
//! that the body had before that step, strikes or pushes with it, and gives the body what is left.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{BodyContact, BodyKey, Mover, PhysicsOrder, PhysicsSettings};
use crate::base::rotation;
use crate::base::vector::{Vector, Y};
use crate::data::grid::sides;
use crate::data::id::DebrisId;
use crate::data::material::MaterialFilter;
use crate::data::shape::Placed;
use crate::operations::query;
use crate::simulation::blow::Blow;
use crate::terrain::Terrain;

/// A body strikes once it is as fast as something that has fallen for this many seconds. Less is only leaning.
const STRIKING_FALL: f64 = 0.1;
/// A piece that is leaned on moves off as fast as something that has fallen for this many ticks.
const NUDGE_TICKS: f64 = 4.0;
/// A body that leans on a piece moves it if it presses with this share of the piece's weight.
const FRICTION: f64 = 0.6;
/// A body lies on a piece if the normal points up by more than this.
const BEARING: f64 = 0.5;
/// Two contacts are on one face if the dot product of their normals is more than this.
const SAME_FACE: f64 = 0.7;
/// A cell's side is part of a face if the dot product of their normals is more than this.
const FACING: f64 = 0.5;
/// A piece that has less than this share of a push left after a tick has something behind it.
const YIELDING: f64 = 0.3;
/// A crash lasts for this many seconds after the last blow that broke anything.
const CRASH_TIME: f64 = 0.5;
/// A contact may be this many cells from the cells that it is with.
const SLACK: f64 = 1.5;

#[derive(Clone, Debug, Default)]
pub(super) struct Knocks<const N: usize> {
    /// The contacts of the last step, by the number of the body.
    reported: BTreeMap<u64, Vec<BodyContact<N>>>,
    bodies: FxHashMap<u64, Memory<N>>,
}

/// A body as it went into the last step.
#[derive(Clone, Debug)]
struct Memory<const N: usize> {
    velocity: Vector<N>,
    spin: [f64; 3],
    /// The pieces that it touched.
    pieces: Vec<(DebrisId, Shove<N>)>,
    /// The terrain's count of ticks when the body last broke anything.
    broke_at: Option<u64>,
}

impl<const N: usize> Memory<N> {
    fn is_crashing(&self, terrain: &Terrain<N>) -> bool {
        let seconds_since = |tick: u64| terrain.tick_count().abs_diff(tick) as f64 * terrain.settings().tick_length;
        self.broke_at.is_some_and(|tick| seconds_since(tick) < CRASH_TIME)
    }
}

#[derive(Clone, Copy, Debug)]
enum Shove<const N: usize> {
    /// The piece was given this speed along a direction, when the terrain had run this many ticks.
    Given { direction: Vector<N>, speed: f64, tick: u64 },
    /// The piece did not move off, so the body can rest against it.
    Resisted,
}

/// Where a body met one face of the terrain or a piece.
struct Face<const N: usize> {
    debris: Option<DebrisId>,
    point: Vector<N>,
    /// Toward the body.
    normal: Vector<N>,
    impulse: f64,
}

/// One body's last step, as it is gone through again.
struct Encounter<'a, const N: usize> {
    terrain: &'a mut Terrain<N>,
    mover: &'a Mover<N>,
    strikes: bool,
    before: &'a Memory<N>,
    after: Memory<N>,
}

impl<const N: usize> Knocks<N> {
    pub fn report(&mut self, number: u64, contact: BodyContact<N>) {
        let numbers = contact.point.iter().chain(&contact.normal).chain([&contact.impulse]);
        // An engine that has lost a body reports nonsense about it.
        if numbers.into_iter().all(|number| number.abs() < 1e30) && contact.impulse > 0.0 {
            self.reported.entry(number).or_default().push(contact);
        }
    }

    /// Whether a body has just broken something, and so is among fragments.
    pub fn is_crashing(&self, body: BodyKey, terrain: &Terrain<N>) -> bool {
        let BodyKey::Other(number) = body else { return false };
        self.bodies.get(&number).is_some_and(|body| body.is_crashing(terrain))
    }

    /// Strikes and pushes what the movers have run into. One for which anything gave way gets a new velocity.
    pub fn settle(
        &mut self,
        terrain: &mut Terrain<N>,
        settings: &PhysicsSettings,
        movers: &mut [Mover<N>],
        orders: &mut Vec<PhysicsOrder<N>>,
    ) {
        let (reported, earlier) = (std::mem::take(&mut self.reported), std::mem::take(&mut self.bodies));
        let strikes = settings.strikes && terrain.settings().breaking;
        for mover in movers.iter_mut().filter(|mover| mover.is_dynamic && mover.mass > 0.0 && mover.mass < 1e30) {
            let BodyKey::Other(number) = mover.key else { continue };
            let broke_at = earlier.get(&number).and_then(|before| before.broke_at);
            let mut memory =
                Memory { velocity: Vector(mover.velocity), spin: mover.spin, pieces: Vec::new(), broke_at };
            if let Some((before, contacts)) = earlier.get(&number).zip(reported.get(&number)) {
                let after = Memory { pieces: Vec::new(), ..*before };
                let mut encounter = Encounter { terrain, mover, strikes, before, after };
                let has_given_way = encounter.meet_all(contacts);
                if has_given_way {
                    memory = encounter.after;
                    mover.velocity = memory.velocity.into();
                    orders.push(PhysicsOrder::SetVelocity {
                        body: mover.key,
                        velocity: mover.velocity,
                        spin: memory.spin,
                    });
                } else {
                    (memory.pieces, memory.broke_at) = (encounter.after.pieces, encounter.after.broke_at);
                    // An engine may take two steps to stop a body, and that is still one blow.
                    for contact in contacts {
                        let normal = Vector(contact.normal);
                        memory.velocity += normal * (-memory.velocity.dot(normal)).max(0.0);
                    }
                }
            }
            if memory.velocity.iter().chain(&memory.spin).all(|part| part.abs() < 1e30) {
                self.bodies.insert(number, memory);
            }
        }
    }
}

impl<const N: usize> Encounter<'_, N> {
    /// Says whether anything gave way.
    fn meet_all(&mut self, contacts: &[BodyContact<N>]) -> bool {
        let mut faces = self.faces(contacts);
        faces.sort_by(|a, b| self.approach(b).total_cmp(&self.approach(a)));
        let mut has_given_way = false;
        for face in &faces {
            let approach = self.approach(face);
            let lost = self.meet(face, approach, has_given_way);
            self.after.velocity += face.normal * lost.unwrap_or(approach.max(0.0));
            has_given_way |= lost.is_some();
        }
        has_given_way
    }

    /// Returns the speed that the body loses to a face that gives way, or `None` if the face holds.
    fn meet(&mut self, face: &Face<N>, approach: f64, has_broken_through: bool) -> Option<f64> {
        // A piece that has broken up since the step is out of the way.
        if face.debris.is_some_and(|id| self.terrain.debris(id).is_none()) {
            return Some(0.0);
        }
        let loose = face.debris.filter(|&id| self.is_loose(id));
        // The share of the speed between the two that the body would lose, if they went on together.
        let share =
            loose.and_then(|id| self.give_of(id, face)).map_or(1.0, |give| 1.0 / (1.0 + self.mover.mass * give));
        let is_hard = approach > 0.0 && approach >= self.terrain.settings().gravity * STRIKING_FALL;
        let lost = if is_hard && self.strikes {
            match self.strike(face, approach) {
                Some(kept) => (kept > 0.0 || loose.is_some()).then_some(approach * (1.0 - kept) * share),
                None => has_broken_through.then_some(0.0),
            }
        } else {
            self.push(loose?, face, approach, is_hard, share)
        };
        if let (Some(_), Some(piece)) = (lost, loose.and_then(|id| self.terrain.debris(id))) {
            let (direction, tick) = (-face.normal, self.terrain.tick_count());
            let speed = Vector(piece.velocity()).dot(direction);
            self.after.pieces.push((piece.id(), Shove::Given { direction, speed, tick }));
        }
        lost
    }

    /// Whether a piece can move off. One that has not after a push is remembered for as long as the body touches it.
    fn is_loose(&mut self, id: DebrisId) -> bool {
        let Some(piece) = self.terrain.debris(id) else { return false };
        let has_resisted = match self.earlier_shove(id) {
            Some(Shove::Given { direction, speed, tick }) => {
                let speed_left = Vector(piece.velocity()).dot(direction);
                tick != self.terrain.tick_count() && speed > 0.0 && speed_left < speed * YIELDING
            }
            Some(Shove::Resisted) => true,
            None => false,
        };
        if has_resisted {
            self.after.pieces.push((id, Shove::Resisted));
        }
        !has_resisted && !piece.is_driven() && piece.piece.movement.as_tumbling().is_some()
    }

    fn earlier_shove(&self, id: DebrisId) -> Option<Shove<N>> {
        self.before.pieces.iter().find(|(other, _)| *other == id).map(|&(_, shove)| shove)
    }

    /// Gathers the contacts by face. A car's flat front has one at each corner, and strikes between them.
    fn faces(&self, contacts: &[BodyContact<N>]) -> Vec<Face<N>> {
        let mut groups: Vec<Vec<&BodyContact<N>>> = Vec::new();
        for contact in contacts {
            let is_alike = |first: &BodyContact<N>| {
                first.debris == contact.debris && Vector(first.normal).dot(Vector(contact.normal)) > SAME_FACE
            };
            match groups.iter_mut().find(|group| is_alike(group[0])) {
                Some(group) => group.push(contact),
                None => groups.push(vec![contact]),
            }
        }
        let face = |group: &Vec<&BodyContact<N>>| {
            let points = || group.iter().map(|contact| Vector(contact.point));
            let bound = |axis: usize, pick: fn(f64, f64) -> f64| points().map(|point| point[axis]).reduce(pick);
            let middle = Vector::from_fn(|axis| {
                bound(axis, f64::min).zip(bound(axis, f64::max)).map_or(0.0, |(min, max)| min.midpoint(max))
            });
            let normals = group.iter().map(|contact| Vector(contact.normal) * contact.impulse);
            let normal = normals.fold(Vector::ZERO, |sum, normal| sum + normal).normalized()?;
            // Between two posts, or in the middle of a hole, there is nothing to strike.
            let is_solid = match group[0].debris {
                Some(id) => self.piece_has_cells_at(id, middle),
                None => self.terrain_has_face(middle, normal),
            };
            let nearest = || points().min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)));
            Some(Face {
                debris: group[0].debris,
                point: if is_solid { middle } else { nearest()? },
                normal,
                impulse: group.iter().map(|contact| contact.impulse).sum(),
            })
        };
        groups.iter().filter_map(face).collect()
    }

    /// Whether a piece has a solid cell near a point.
    fn piece_has_cells_at(&self, id: DebrisId, point: Vector<N>) -> bool {
        let Some(piece) = self.terrain.state().debris.get(id) else { return false };
        let (grid, frame) = (&piece.cells.grid, piece.movement.frame());
        let Ok(point) = self.terrain.space().point("a contact", point) else { return false };
        query::overlaps(grid, &Placed::ball(frame.inner(point), SLACK, &grid.reach()), &MaterialFilter::SOLID)
    }

    /// Whether the terrain faces about this way near a point. The floor of a hole in a wall does not.
    fn terrain_has_face(&self, point: Vector<N>, normal: Vector<N>) -> bool {
        let slack = SLACK * self.terrain.cell_size();
        // A contact may be on an edge, so rays go on every side of it.
        let offsets = sides::<N>().map(|(axis, toward)| Vector::along(axis, f64::from(toward) * slack / 3.0));
        let mut hits = offsets.filter_map(|offset| {
            let start = point + offset + normal * slack;
            self.terrain.cast_ray(start, -normal, 2.0 * slack, MaterialFilter::SOLID).ok()?
        });
        hits.any(|hit| hit.debris.is_none() && hit.distance > 0.0 && Vector(hit.normal).dot(normal) > FACING)
    }

    /// How fast the body and a face close on each other.
    fn approach(&self, face: &Face<N>) -> f64 {
        (self.velocity_of(face) - self.after.velocity).dot(face.normal)
    }

    fn velocity_of(&self, face: &Face<N>) -> Vector<N> {
        let state = self.terrain.state();
        let tumbling = face.debris.and_then(|id| state.debris.get(id)?.movement.as_tumbling());
        let point = self.terrain.space().point("a contact", face.point).ok();
        let velocity = tumbling.zip(point).map_or(Vector::ZERO, |(tumbling, point)| tumbling.velocity_at(point));
        velocity * state.flight().world_speed(1.0)
    }

    /// Returns the share of its speed against the face that the body keeps, if there was anything to strike.
    fn strike(&mut self, face: &Face<N>, approach: f64) -> Option<f64> {
        let size = Vector(self.mover.bounds.max) - Vector(self.mover.bounds.min);
        let across = |axis: usize| size[axis] * (1.0 - face.normal[axis] * face.normal[axis]).max(0.0).sqrt();
        // The hole is round, and has to take the corners of a square body.
        let across = Vector::<N>::from_fn(across);
        let radius = across.max_abs().max(0.9 * across.length()) / 2.0;
        // Only the speed into the face strikes, or a body that slides would plough the ground.
        let velocity = self.velocity_of(face) - face.normal * approach;
        let aim = self.aim(face, approach, size);
        // A stump that was met may have been broken since, and the floor under it is not to take the blow.
        let is_gone = || face.debris.is_none() && !self.terrain_has_face(face.point, face.normal);
        if aim.is_none() && self.before.is_crashing(self.terrain) && is_gone() {
            return Some(1.0);
        }
        // Just under the surface, no fragment is nearer than the face itself.
        let point = aim.unwrap_or(face.point) - face.normal * (self.terrain.cell_size() / 4.0);
        let blow = Blow::new(point, velocity, self.mover.mass).with_radius(radius);
        // A blow that is refused is one far outside the terrain.
        let struck = self.terrain.strike(blow).ok()??;
        if !struck.broken.is_empty() {
            self.after.broke_at = Some(self.terrain.tick_count());
        }
        // If a fragment took the blow all the same, the face gets its own after the next step.
        let has_missed = struck.target.is_some() && struck.target != face.debris && !struck.broken.is_empty();
        Some(if has_missed { 1.0 } else { struck.speed_kept })
    }

    /// A point of the terrain that is nearer than the contact to the middle of the body's front, if there is one. An engine
    /// may stop a car by the corner that it has on the ground, and the wall is what has to take the blow.
    fn aim(&self, face: &Face<N>, approach: f64, size: Vector<N>) -> Option<Vector<N>> {
        let inward = Vector(self.mover.bounds.center()) - face.point;
        let aside = inward - face.normal * inward.dot(face.normal);
        // A thin body, such as a pole, strikes where it touches.
        let shift = aside.length().min(size.into_iter().fold(f64::INFINITY, f64::min) / 2.0);
        let slack = SLACK * self.terrain.cell_size();
        let start = face.point + aside.normalized()? * shift + face.normal * slack;
        let reach = 2.0 * slack + approach * self.terrain.settings().tick_length;
        let hit = self.terrain.cast_ray(start, -face.normal, reach, MaterialFilter::SOLID).ok()??;
        (face.debris.is_none() && hit.debris.is_none()).then_some(Vector(hit.point))
    }

    /// Shares the body's momentum with a loose piece, if it presses hard enough. Returns the speed that it loses.
    fn push(&mut self, id: DebrisId, face: &Face<N>, approach: f64, is_hard: bool, share: f64) -> Option<f64> {
        let (mass, settings) = (self.terrain.debris(id)?.mass(), self.terrain.settings());
        let tick_of_falling = settings.gravity * settings.tick_length;
        let is_pressed = face.impulse > FRICTION * mass * tick_of_falling || self.earlier_shove(id).is_some();
        if !is_hard && (face.normal[Y] > BEARING || !is_pressed) {
            return None;
        }
        // The piece leaves a little faster than the body follows, so that the body has free steps to speed up in.
        let parting = approach + NUDGE_TICKS * tick_of_falling * (1.0 - share);
        let lost = parting.max(0.0) * share;
        if lost > 0.0 {
            self.terrain.push_debris_at(id, face.point, face.normal * (-lost * self.mover.mass)).ok()?;
        }
        Some(lost)
    }

    /// The speed that a unit of impulse gives the point of a piece that it acts on. Off its center, a piece gives more.
    fn give_of(&self, id: DebrisId, face: &Face<N>) -> Option<f64> {
        let (piece, space) = (self.terrain.state().debris.get(id)?, self.terrain.space());
        let mass = piece.cells.mass(self.terrain.materials());
        let arm = space.point("a contact", face.point).ok()? - piece.movement.frame().outer(mass.center);
        let moment = rotation::moment(arm, face.normal);
        let by_turning = moment.dot(mass.inverse_inertia(piece.transform().rotation) * moment);
        Some((1.0 / mass.mass + by_turning) / space.cell_measure())
    }
}
