//! Keeps each body's manifolds up to date.

use super::candidates::{self, Candidate, MARGIN, Side};
use super::reduce::{self, Claim, Quota};
use super::{Body, GroundSkin, World};
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{Frame, Grid};
use crate::data::id::DebrisId;
use crate::data::material::{MaterialDef, MaterialId};
use crate::operations::skin::FEATURE_RADIUS;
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

/// What a body is so deep in that its contacts cannot push it out.
#[derive(Clone, Default)]
pub(crate) struct Burials {
    pub in_terrain: bool,
    pub with_pieces: Vec<DebrisId>,
}

pub(super) struct Finder<'w, 'a, const N: usize> {
    world: &'w World<'a, N>,
    candidates: Vec<Candidate<N>>,
    claims: Vec<Claim>,
    old_manifolds: Vec<Manifold<N>>,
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
        Self { world, candidates: Vec::new(), claims: Vec::new(), old_manifolds: Vec::new() }
    }

    /// Replaces a body's manifolds by those with the terrain and with `others`, which are in order.
    pub fn update<'b>(
        &mut self,
        body: &Body<N>,
        ground: &GroundSkin<N>,
        others: impl Iterator<Item = &'b Body<N>>,
        manifolds: &mut Vec<Manifold<N>>,
    ) -> Burials {
        let mut old_manifolds = std::mem::take(&mut self.old_manifolds);
        old_manifolds.append(manifolds);
        let mut old = old_manifolds.drain(..).peekable();
        let mut burials = Burials::default();

        let surface = ground.surface(self.world, &body.reach);
        let (digest, previous) = (surface.digest(), old.next_if(|old| old.other.is_none()));
        if digest.is_some() || !self.world.flight.room.encloses(&body.reach) {
            let standing = Standing {
                transform: body.transform,
                radius: body.radius,
                speed: body.velocity.length() + body.radius * body.angular_velocity.length(),
                digest: Random::new(body.cells.count).with(digest.unwrap_or(0)).next() | 1,
            };
            manifolds.push(self.kept_or_found(body, None, &standing, previous, |finder| {
                let own = finder.side(body);
                if digest.is_some() {
                    let (frame, cells) = (Frame::IDENTITY, surface.within);
                    let (center, way, turn) = (Vector::ZERO, Vector::ZERO, Vector::ZERO);
                    let terrain = Side { surface, frame, cells, center, way, turn, radius: f64::INFINITY, swing: 0.0 };
                    burials.in_terrain = candidates::between([&own, &terrain], 0.0, &mut finder.candidates);
                }
                candidates::on_walls(&own, &body.reach, &finder.world.flight.room, &mut finder.candidates);
            }));
        }

        for other in others {
            while old.next_if(|old| old.other < Some(other.id)).is_some() {}
            let previous = old.next_if(|old| old.other == Some(other.id));
            manifolds.push(self.kept_or_found(
                body,
                Some(other),
                &Standing::between(body, other),
                previous,
                |finder| {
                    if finder.find_between(body, other) {
                        burials.with_pieces.push(other.id);
                    }
                },
            ));
        }
        drop(old);
        self.old_manifolds = old_manifolds;
        burials
    }

    /// Whether two bodies touch, or will in this tick.
    pub fn touches(&mut self, body: &Body<N>, other: &Body<N>, manifolds: &[Manifold<N>]) -> bool {
        let previous = manifolds.iter().find(|manifold| manifold.other == Some(other.id));
        if previous.is_some_and(|it| it.points.is_empty() && self.holds(it, &Standing::between(body, other))) {
            return false;
        }
        self.candidates.clear();
        self.find_between(body, other);
        // Gravity would take a body that lies on something else into this one.
        let fall = body.way(self.world) - body.velocity;
        self.candidates.iter().any(|it| it.least_gap - it.normal.dot(fall).min(0.0) < TOUCH)
    }

    fn holds(&self, manifold: &Manifold<N>, standing: &Standing<N>) -> bool {
        let allowed = if manifold.points.is_empty() { 2.0 * MOST_DRIFT } else { MOST_DRIFT };
        let allowed = allowed.min(MARGIN - self.world.flight.gravity);
        manifold.found_from == standing.digest
            && standing.speed < allowed
            && standing.transform.distance(&manifold.found_at, standing.radius) + standing.speed < allowed
    }

    #[inline]
    fn kept_or_found(
        &mut self,
        body: &Body<N>,
        other: Option<&Body<N>>,
        standing: &Standing<N>,
        previous: Option<Manifold<N>>,
        find_candidates: impl FnOnce(&mut Self),
    ) -> Manifold<N> {
        let old_points = match previous {
            Some(manifold) if self.holds(&manifold, standing) => return manifold,
            Some(manifold) => manifold.points,
            None => Vec::new(),
        };
        self.candidates.clear();
        find_candidates(self);
        let mut points = Vec::new();
        if !self.candidates.is_empty() {
            points = self.chosen_points(body, other, standing.radius);
            inherit_impulses(&old_points, &mut points, body, other.map_or(&Frame::IDENTITY, |other| &other.frame));
        }
        Manifold {
            other: other.map(|other| other.id),
            found_at: standing.transform,
            found_from: standing.digest,
            points,
        }
    }

    fn find_between(&mut self, body: &Body<N>, other: &Body<N>) -> bool {
        candidates::between([&self.side(body), &self.side(other)], SLACK, &mut self.candidates)
    }

    fn side<'b>(&self, body: &'b Body<N>) -> Side<'b, N> {
        Side {
            surface: body.cells.surface(self.world.is_smooth),
            frame: body.frame,
            cells: body.cells.grid.region(),
            center: body.transform.position,
            radius: body.radius,
            way: body.way(self.world),
            turn: body.angular_velocity,
            swing: body.radius * body.angular_velocity.length(),
        }
    }

    /// `radius` is that of the smaller of the two.
    fn chosen_points(&mut self, body: &Body<N>, other: Option<&Body<N>>, radius: f64) -> Vec<ContactPoint<N>> {
        let quota = match other {
            _ if radius > LARGE => Quota { in_all: MOST_POINTS / 2 * (N - 1), alike: 4 * (N - 1) },
            None => Quota { in_all: 3 * N, alike: 2 * N - 1 },
            Some(_) => Quota { in_all: N + 2, alike: N + 1 },
        };
        reduce::reduce(&mut self.candidates, quota, &mut self.claims);
        forgive_overlaps(&mut self.candidates);
        let frame = other.map_or(Frame::IDENTITY, |other| other.frame);
        Vec::from_iter(self.candidates.iter().map(|candidate| {
            let own = self.material(Some(body), candidate.cells[0]);
            let theirs = self.material(other, candidate.cells[1]);
            ContactPoint {
                in_piece: body.frame.inner(candidate.points[0] + candidate.normal * FEATURE_RADIUS),
                in_other: frame.inner(candidate.points[1] - candidate.normal * FEATURE_RADIUS),
                normal: frame.inner_vector(candidate.normal),
                ground: candidate.cells[1].filter(|_| other.is_none()),
                friction: (own.friction * theirs.friction).sqrt(),
                restitution: own.restitution.max(theirs.restitution),
                normal_impulse: 0.0,
                friction_impulse: Vector::ZERO,
            }
        }))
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
            // A piece only ever loses cells, so their number tells its shapes apart.
            digest: body.cells.count.rotate_left(33) ^ other.cells.count << 1 | 1,
        }
    }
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
