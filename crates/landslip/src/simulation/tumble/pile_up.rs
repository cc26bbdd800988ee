//! Keeps bodies from passing through one that a tick has stopped short or knocked aside.
//!
//! Floors that fall one above the other have no contacts, as they do not close. When the lowest lands, the next would go on
//! into it. So that one is taken back along its way. It keeps its velocity, and gets its contacts in the next tick.

use std::collections::VecDeque;

use super::candidates::{self, Candidate, Side};
use super::solver::UNEVEN;
use super::{Body, Island, Moved, Role, Scene, World};
use crate::base::math;
use crate::base::vector::{Vector, Y};
use crate::simulation::broad_phase::BroadPhase;

/// Contacts mend an overlap of this many cells.
const MENDABLE: f64 = 0.4;
/// How often one body is taken back, at most.
const MOST_SETBACKS: u8 = 4;

/// What a body has done in the tick.
struct Course<'m, const N: usize> {
    moved: Option<&'m mut Moved<N>>,
    way: Vector<N>,
    /// How far that is from the way that its contacts were found for.
    stray: Vector<N>,
    setbacks: u8,
}

pub(super) fn prevent<const N: usize>(scene: &Scene<N>, world: &World<N>, islands: &mut [Island<N>]) {
    let has_strayed = |moved: &&Moved<N>| {
        let body = &scene.bodies[moved.number];
        (moved.transform.position - body.transform.position).distance(body.way()) > MENDABLE && !body.is_pinned
    };
    let mut strays = Vec::from_iter(islands.iter().flat_map(|it| &it.bodies).filter(has_strayed).map(|it| it.number));
    if strays.is_empty() || scene.bodies.len() == 1 {
        return;
    }
    strays.sort_unstable();
    let mut courses = courses(scene, islands);
    let reaches: Vec<_> = scene.bodies.iter().map(|body| body.reach).collect();
    let broad_phase = BroadPhase::new(&reaches);
    let (mut queue, mut near, mut found) = (VecDeque::from(strays), Vec::new(), Vec::new());
    while let Some(stray) = queue.pop_front() {
        near.clear();
        broad_phase.each_near(&reaches[stray], |other| near.push(other as usize));
        near.sort_unstable();
        near.dedup();
        for &other in &near {
            let pair = [stray, other];
            if courses[stray].stray.distance(courses[other].stray) > MENDABLE
                && let Some((number, share)) = setback(scene, world, pair, &courses, &mut found)
            {
                courses[number].shorten(&scene.bodies[number], share, world);
                queue.push_back(number);
            }
        }
    }
}

fn courses<'m, const N: usize>(scene: &Scene<N>, islands: &'m mut [Island<N>]) -> Vec<Course<'m, N>> {
    let as_expected = |body: &Body<N>| Course { moved: None, way: body.way(), stray: Vector::ZERO, setbacks: 0 };
    let mut courses: Vec<_> = scene.bodies.iter().map(as_expected).collect();
    for moved in islands.iter_mut().flat_map(|island| &mut island.bodies) {
        let course = &mut courses[moved.number];
        let way = moved.transform.position - scene.bodies[moved.number].transform.position;
        *course = Course { way, stray: way - course.way, moved: Some(moved), setbacks: 0 };
    }
    courses
}

/// Which of two bodies has run too far into the other, and the share of its way that it may keep. `found` is only a buffer.
fn setback<const N: usize>(
    scene: &Scene<N>,
    world: &World<N>,
    pair: [usize; 2],
    courses: &[Course<N>],
    found: &mut Vec<Candidate<N>>,
) -> Option<(usize, f64)> {
    let (bodies, ways) = (pair.map(|number| &scene.bodies[number]), pair.map(|number| courses[number].way));
    let may_yield = |side: usize| {
        let (body, other) = (bodies[side], bodies[1 - side]);
        // What is much heavier ploughs on.
        body.role == Role::Dynamic
            && courses[pair[side]].setbacks < MOST_SETBACKS
            && (other.role != Role::Dynamic || body.mass.mass < UNEVEN * other.mass.mass)
    };
    let closing = ways[0] - ways[1];
    if closing.length() < MENDABLE || !(may_yield(0) || may_yield(1)) || !bodies[0].comes_near(bodies[1], closing, 0.0)
    {
        return None;
    }
    found.clear();
    let side = |side: usize| Side::of(bodies[side], ways[side], Vector::ZERO, world);
    candidates::between([&side(0), &side(1)], 0.0, found);

    let depth = |it: &Candidate<N>| it.normal.dot(it.points[0] - it.points[1]).min(0.0) - it.least_gap;
    let deepest = found.iter().max_by(|a, b| math::order(depth(a), depth(b))).filter(|it| depth(it) > MENDABLE)?;
    let advances = [-deepest.normal.dot(ways[0]), deepest.normal.dot(ways[1])];
    let side = usize::from(advances[1] > advances[0]);
    (may_yield(side) && advances[side] > 0.0).then(|| (pair[side], (1.0 - depth(deepest) / advances[side]).max(0.0)))
}

impl<const N: usize> Course<'_, N> {
    fn shorten(&mut self, body: &Body<N>, share: f64, world: &World<N>) {
        let Some(moved) = &mut self.moved else { return };
        let lost = self.way * (1.0 - share);
        moved.transform = body.transform.lerp(&moved.transform, share);
        (self.way, self.stray, self.setbacks) = (self.way - lost, self.stray - lost, self.setbacks + 1);
        // It must not keep the speed of a fall that it has not had.
        let (square, unearned) = (moved.velocity.length_squared(), -2.0 * world.flight.tumbling_gravity() * lost[Y]);
        if unearned > 0.0 && square > 0.0 {
            moved.velocity = moved.velocity * (1.0 - unearned / square).max(0.0).sqrt();
        }
    }
}
