//! Keeps each body's manifolds up to date.

use super::candidates::{self, Candidate, MARGIN, Side};
use super::reduce::{self, Claim, Quota};
use super::{Body, GroundSkin, World, powder};
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{Frame, Grid};
use crate::data::id::DebrisId;
use crate::data::material::{MaterialDef, MaterialId};
use crate::operations::skin::{FEATURE_RADIUS, Surface};
use crate::simulation::piece::{ContactPoint, MOST_POINTS, Manifold, Transform};

/// Two pieces may overlap by this much, in cells, so that fragments which fit exactly do not lock.
const SLACK: f64 = 0.02;
/// How far a smoothed surface may be from where its cells would have it.
const ROUGHNESS: f64 = 0.3;
/// Normals whose product is below this push against each other.
const OPPOSED: f64 = -0.2;
/// A manifold is kept while its two bodies stay within this of where it was found.
const MOST_DRIFT: f64 = 0.2;
/// A body that comes this near to a sleeping one wakes it.
const TOUCH: f64 = 0.05;
/// A body with a greater radius than this gets more points.
const LARGE: f64 = 16.0;

/// A body that is so deep in another, or in the terrain, that its contacts cannot push it out. Bodies go by their places
/// in the scene.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Burial {
    pub body: usize,
    pub other: Option<usize>,
}

/// A manifold that has points. Bodies go by their places in the scene.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub body: usize,
    /// Its place among the body's.
    pub manifold: usize,
    pub other: Option<usize>,
}

pub(super) struct Finder<'w, 'a, const N: usize> {
    world: &'w World<'a, N>,
    /// Those of the bodies that it has updated.
    pub touches: Vec<Touch>,
    pub burials: Vec<Burial>,
    candidates: Vec<Candidate<N>>,
    claims: Vec<Claim>,
    points: Vec<ContactPoint<N>>,
}

/// How a body stands to another, or to the terrain, and how fast that changes.
struct Standing<const N: usize> {
    transform: Transform<N>,
    radius: f64,
    speed: f64,
    digest: u64,
}

impl<'w, 'a, const N: usize> Finder<'w, 'a, N> {
    pub fn new(world: &'w World<'a, N>) -> Self {
        Self {
            world,
            touches: Vec::new(),
            burials: Vec::new(),
            candidates: Vec::new(),
            claims: Vec::new(),
            points: Vec::new(),
        }
    }

    /// Leaves a body with its manifolds with the terrain and with `others`, which are in order. A pinned body keeps
    /// the rest too, as they are.
    pub fn update(
        &mut self,
        bodies: &[Body<N>],
        number: usize,
        others: impl Iterator<Item = usize>,
        ground: &GroundSkin<N>,
        manifolds: &mut Vec<Manifold<N>>,
    ) {
        let (body, mut place) = (&bodies[number], 0);
        let surface = ground.walls.surface(self.world, self.world.walls, &body.reach);
        let digest = if body.is_pinned { None } else { surface.digest() };
        let powder = (body.meets_powder && !body.is_pinned)
            .then(|| ground.blockers.surface(self.world, self.world.blockers, &body.reach));
        if !body.is_pinned && (digest.is_some() || powder.is_some() || !self.world.flight.room.encloses(&body.reach)) {
            let standing = Standing {
                transform: body.transform,
                radius: body.radius,
                speed: body.speed,

                digest: Random::new(body.cells.count)
                    .with(digest.unwrap_or(0) ^ powder.and_then(|it| it.digest()).unwrap_or(0).rotate_left(1))
                    .next()
                    | 1,
            };
            let manifold = seek(manifolds, &mut place, None, body);
            if !self.holds(manifold, &standing) {
                if self.find_on_terrain(body, digest.and(Some(surface))) {
                    self.burials.push(Burial { body: number, other: None });
                }
                if let Some(powder) = powder {
                    self.find_on_powder(body, powder);
                }
                self.renew(manifold, body, None, &standing);
            }
            self.touches.extend((!manifold.points.is_empty()).then_some(Touch {
                body: number,
                manifold: 0,
                other: None,
            }));
            place += 1;
        }

        for other_number in others {
            let other = &bodies[other_number];
            let (manifold, standing) =
                (seek(manifolds, &mut place, Some(other.id), body), Standing::between(body, other));
            if !self.holds(manifold, &standing) {
                manifold.clearance =
                    manifold.points.is_empty().then(|| self.clearance(body, other)).flatten().unwrap_or(0.0);
                self.candidates.clear();
                if manifold.clearance <= standing.speed && self.find_between(body, other) {
                    self.burials.push(Burial { body: number, other: Some(other_number) });
                }
                self.renew(manifold, body, Some(other), &standing);
            }
            if !manifold.points.is_empty() {
                self.touches.push(Touch { body: number, manifold: place, other: Some(other_number) });
            }
            place += 1;
        }
        if !body.is_pinned {
            manifolds.truncate(place);
        }
    }

    /// Whether two bodies touch, or will in this tick.
    pub fn do_touch(&mut self, body: &Body<N>, other: &Body<N>, manifolds: &[Manifold<N>]) -> bool {
        let previous = manifolds.iter().find(|manifold| manifold.other == Some(other.id));
        if previous.is_some_and(|it| it.points.is_empty() && self.holds(it, &Standing::between(body, other))) {
            return false;
        }
        self.find_between(body, other);
        // Gravity would take a body that lies on something else into this one.
        let fall = body.way() - body.velocity;
        self.candidates.iter().any(|it| it.least_gap - it.normal.dot(fall).min(0.0) < TOUCH)
    }

    fn holds(&self, manifold: &Manifold<N>, standing: &Standing<N>) -> bool {
        let allowed = if manifold.points.is_empty() { 2.0 * MOST_DRIFT } else { MOST_DRIFT };
        let allowed = allowed.min(MARGIN - self.world.flight.gravity);
        let allowed = allowed.max(manifold.clearance);
        manifold.found_from == standing.digest
            && standing.speed < allowed
            && standing.transform.distance(&manifold.found_at, standing.radius) + standing.speed < allowed
    }

    /// Gives a manifold the best of the candidates.
    #[inline]
    fn renew(&mut self, manifold: &mut Manifold<N>, body: &Body<N>, other: Option<&Body<N>>, standing: &Standing<N>) {
        self.points.clear();
        if !self.candidates.is_empty() {
            self.choose_points(body, other, standing.radius);
            let frame = other.map_or(&Frame::IDENTITY, |other| &other.frame);
            inherit_impulses(&manifold.points, &mut self.points, body, frame);
        }
        if self.points.is_empty() {
            manifold.rolling_impulse = Vector::ZERO;
        }
        manifold.points.clone_from(&self.points);
        manifold.found_at = standing.transform;
        manifold.found_from = standing.digest;
    }

    /// How far two bodies can come toward each other without a touch, by their extents along the line between them.
    #[inline]
    fn clearance(&self, body: &Body<N>, other: &Body<N>) -> Option<f64> {
        let line = other.transform.position - body.transform.position;
        let (distance, direction) = (line.length(), line.normalized()?);
        let extent = |body: &Body<N>, direction: Vector<N>| {
            let direction = body.frame.inner_vector(direction);
            Some(body.cells.surface(self.world.is_smooth).extent(direction)? - body.mass.center.dot(direction))
        };
        let gap = distance - extent(body, direction)? - extent(other, -direction)?;
        Some(gap - self.world.flight.gravity - TOUCH).filter(|&gap| gap > 0.0)
    }

    /// Finds the candidates with the walls and with the terrain's surface. Returns whether the body is buried.
    fn find_on_terrain(&mut self, body: &Body<N>, surface: Option<Surface<N>>) -> bool {
        self.candidates.clear();
        let own = self.side(body);
        let is_buried =
            surface.is_some_and(|it| candidates::between([&own, &Side::of_terrain(it)], 0.0, &mut self.candidates));
        candidates::on_walls(&own, &body.reach, &self.world.flight.room, &mut self.candidates);
        is_buried
    }

    /// Adds the candidates with grains that can bear the body.
    fn find_on_powder(&mut self, body: &Body<N>, surface: Surface<N>) {
        let mut found = Vec::new();
        candidates::between([&self.side(body), &Side::of_terrain(surface)], 0.0, &mut found);
        for mut candidate in found {
            if candidate.cells[1].is_some_and(|cell| powder::bears(cell, body, self.world)) {
                // A grain may lie in a cell that the body half fills. To push the body out of that would let in the next.
                let depth = candidate.normal.dot(candidate.points[1] - candidate.points[0]).max(0.0);
                candidate.points[1] -= candidate.normal * depth;
                self.candidates.push(candidate);
            }
        }
    }

    /// Finds the candidates between two bodies. Returns whether either is buried in the other.
    fn find_between(&mut self, body: &Body<N>, other: &Body<N>) -> bool {
        self.candidates.clear();
        candidates::between([&self.side(body), &self.side(other)], SLACK, &mut self.candidates)
    }

    fn side<'b>(&self, body: &'b Body<N>) -> Side<'b, N> {
        Side::of(body, body.way(), body.angular_velocity, self.world)
    }

    /// `radius` is that of the smaller of the two.
    fn choose_points(&mut self, body: &Body<N>, other: Option<&Body<N>>, radius: f64) {
        let quota = match other {
            _ if radius > LARGE => Quota { in_all: MOST_POINTS / 2 * (N - 1), alike: 4 * (N - 1) },
            None => Quota { in_all: 3 * N, alike: 2 * N - 1 },

            Some(_) => Quota { in_all: N + 2, alike: N + 1 },
        };
        reduce::reduce(&mut self.candidates, quota, &mut self.claims);
        forgive_overlaps(&mut self.candidates);
        let frame = other.map_or(Frame::IDENTITY, |other| other.frame);
        for candidate in &self.candidates {
            let own = self.material(Some(body), candidate.cells[0]);
            let theirs = self.material(other, candidate.cells[1]);
            self.points.push(ContactPoint {
                in_piece: body.frame.inner(candidate.points[0] + candidate.normal * FEATURE_RADIUS),
                in_other: frame.inner(candidate.points[1] - candidate.normal * FEATURE_RADIUS),
                normal: frame.inner_vector(candidate.normal),
                ground: candidate.cells[1].filter(|_| other.is_none()),
                friction: (own.friction * theirs.friction).sqrt(),
                restitution: own.restitution.max(theirs.restitution),
                normal_impulse: 0.0,
                friction_impulse: Vector::ZERO,
            });
        }
    }

    /// The material of a cell of a body or of the terrain. A wall is of bedrock.
    fn material(&self, body: Option<&Body<N>>, cell: Option<IVector<N>>) -> &'a MaterialDef {
        let in_grid =
            |grid: &Grid<N>| cell.map_or(MaterialId::BEDROCK.byte().unwrap_or(0), |cell| grid.packed(cell).byte);
        let byte = match body {
            Some(body) => body.cells.only_material.unwrap_or_else(|| in_grid(&body.cells.grid)),
            None => in_grid(self.world.grid),
        };
        self.world.materials.of(byte)
    }
}

impl<const N: usize> Standing<N> {
    #[inline]
    fn between(body: &Body<N>, other: &Body<N>) -> Self {
        let (small, large) = if body.radius <= other.radius { (body, other) } else { (other, body) };
        let Transform { position, rotation } = small.transform;
        let turn = small.angular_velocity - large.angular_velocity;
        Self {
            transform: Transform {
                position: large.frame.inner(position),
                rotation: large.transform.rotation.inverse() * rotation,
            },
            radius: small.radius,
            speed: (small.velocity - large.velocity_at(position)).length() + small.radius * turn.length(),
            // A piece seldom gains as many cells as it loses, so their number tells its shapes apart.
            digest: body.cells.count.rotate_left(33) ^ other.cells.count << 1 | 1,
        }
    }
}

/// Moves `place` on to a body's manifold with `other`, which it adds if there is none. Those that it passes are dropped,
/// unless the body is pinned.
#[inline]
fn seek<'m, const N: usize>(
    manifolds: &'m mut Vec<Manifold<N>>,
    place: &mut usize,
    other: Option<DebrisId>,
    body: &Body<N>,
) -> &'m mut Manifold<N> {
    let passed = manifolds[*place..].iter().take_while(|manifold| manifold.other < other).count();
    if body.is_pinned {
        *place += passed;
    } else if passed > 0 {
        manifolds.drain(*place..*place + passed);
    }
    if manifolds.get(*place).is_none_or(|manifold| manifold.other != other) {
        manifolds.insert(
            *place,
            Manifold {
                other,
                found_at: body.transform,
                found_from: 0,
                clearance: 0.0,
                rolling_impulse: Vector::ZERO,
                points: Vec::new(),
            },
        );
    }
    &mut manifolds[*place]
}

/// Takes overlaps that pushing could not mend for a touch. Two jagged pieces that are wedged would be pushed both ways at
/// once, and so would crawl for ever. And smoothed surfaces may overlap a little where their cells do not.
fn forgive_overlaps<const N: usize>(points: &mut [Candidate<N>]) {
    let depth = |point: &Candidate<N>| point.normal.dot(point.points[1] - point.points[0]);
    if points.iter().all(|point| depth(point) <= 0.0) {
        return;
    }
    let mut forgiven = [0.0; MOST_POINTS];
    for (point, forgiven) in points.iter().zip(&mut forgiven).filter(|(point, _)| depth(point) > 0.0) {
        let is_wedged =
            points.iter().any(|other| other.normal.dot(point.normal) < OPPOSED && depth(other) + depth(point) > 0.0);
        if is_wedged || point.is_rough {
            *forgiven = if is_wedged { depth(point) } else { depth(point).min(ROUGHNESS) };
        }
    }
    for (point, forgiven) in points.iter_mut().zip(forgiven) {
        point.points[1] -= point.normal * forgiven;
    }
}

/// Gives the impulses of each old point to the new point that is most like it, so that none of a load is dropped.
fn inherit_impulses<const N: usize>(
    old: &[ContactPoint<N>],
    new: &mut [ContactPoint<N>],
    body: &Body<N>,
    frame: &Frame<N>,
) {
    for old in old.iter().filter(|old| old.normal_impulse > 0.0) {
        let unlikeness = |new: &ContactPoint<N>| {
            let gap = new.gap(&body.frame, frame);
            new.in_piece.distance(old.in_piece) + 8.0 * (1.0 - new.normal.dot(old.normal)) + 8.0 * gap.max(0.0)
        };
        let facing = new.iter_mut().filter(|new| new.normal.dot(old.normal) > 0.5).map(|new| (unlikeness(new), new));
        if let Some((_, heir)) = facing.min_by(|a, b| a.0.total_cmp(&b.0)) {
            heir.normal_impulse += old.normal_impulse;
            heir.friction_impulse += old.friction_impulse;
        }
    }
}
