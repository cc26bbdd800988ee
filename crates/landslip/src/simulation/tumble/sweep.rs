//! The last guard against passing through the terrain.
//!
//! Contacts are found along the way that a body is expected to go. One that is knocked another way, or that spins fast,
//! may have no contact with what it meets there.

use super::{Body, World};
use crate::base::math;
use crate::data::grid::{Frame, Probe};
use crate::simulation::piece::Transform;

/// No cell of a body that goes less far than this, or strays less from its expected way, gets through anything.
const HARMLESS: f64 = 0.7;
/// A feature whose center is less deep than this in a cell still finds its way out by the side that it came in by.
const GRAZE: f64 = 0.3;

/// Takes `end` back to where the body last had all its features clear of the terrain's cells. It keeps its velocity,
/// and gets its contacts in the next tick.
pub(super) fn stop_at_terrain<const N: usize>(body: &Body<N>, world: &World<N>, end: &mut Transform<N>) {
    let start = body.transform;
    let distance = start.distance(end, body.radius);
    if distance < HARMLESS {
        return;
    }
    let turn = body.angular_velocity.length();
    let expected =
        Transform { position: start.position + body.way(), rotation: start.rotation.turned_by(body.angular_velocity) };
    if expected.distance(end, body.radius) + body.radius * turn * turn / 2.0 < HARMLESS {
        return;
    }
    let mut terrain = Probe::new(world.grid, world.walls);
    let cells = body.cells.grid.region();
    if !terrain.has_any(&body.frame.outer_region(&cells).grown(math::ceil(distance)).intersection(&world.grid.reach()))
    {
        return;
    }

    let steps = math::ceil(distance / HARMLESS);
    let at_step = |step: i32| start.lerp(end, f64::from(step) / f64::from(steps));
    let frame_at = |Transform { position, rotation }| Frame::turned(body.mass.center, position, rotation);
    let frames: Vec<_> = (1..=steps).map(|step| frame_at(at_step(step))).collect();
    let mut clear_steps = frames.len();
    body.cells.surface(world.is_smooth).each_feature(&cells, |feature| {
        let point_at = |frame: &Frame<N>| frame.outer(feature.center);
        let Some(entry) = frames[..clear_steps].iter().position(|frame| terrain.has(point_at(frame).floor())) else {
            return;
        };
        let outside = point_at(if entry == 0 { &body.frame } else { &frames[entry - 1] }).floor();
        let cell = point_at(&frames[entry]).floor();
        // One that only grazes the face that it came in by is pushed out again.
        let goes_deep = |axis: usize| {
            let way = f64::from((cell[axis] - outside[axis]).signum());
            let depth = |frame| (point_at(frame)[axis] - cell.center()[axis]) * way + 0.5;
            way != 0.0 && frames[entry..].iter().any(|frame| depth(frame) > GRAZE)
        };
        if !terrain.has(outside) && (0..N).any(goes_deep) {
            clear_steps = entry;
        }
    });
    if clear_steps < frames.len() {
        *end = at_step(clear_steps as i32);
    }
}
