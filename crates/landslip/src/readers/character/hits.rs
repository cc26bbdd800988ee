//! Debris that comes down on a character.

use super::cells::TerrainCells;
use crate::base::math;
use crate::base::vector::Vector;
use crate::data::grid::{Bounds, Frame, Grid, Probe, Region};
use crate::data::id::DebrisId;
use crate::data::material::MaterialFilter;
use crate::readers::pieces::DebrisPiece;
use crate::simulation::event::TerrainEvent;

/// A moving piece that has met a character. Neither stops the other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DebrisHit<const N: usize> {
    /// The piece, which may have landed already.
    pub debris: DebrisId,
    /// Its velocity.
    pub velocity: [f64; N],
    /// Its mass.
    pub mass: f64,
}

/// Adds the moving pieces that are in a box, or came through it in the terrain's last tick.
#[inline]
pub(super) fn find<const N: usize>(cells: &TerrainCells<N>, body: &Bounds<N>, hits: &mut Vec<DebrisHit<N>>) {
    let terrain = cells.terrain;
    if terrain.state().debris.pieces.is_empty() && terrain.events().is_empty() {
        return;
    }
    let body = cells.under(body);
    let was_met = |body: Region<N>, grid: &Grid<N>, frame: Frame<N>, moved: Vector<N>| {
        let (here, moved) = (frame.inner_region(&body), frame.inner_vector(moved));
        let along_its_way: Region<N> = here.union(&here.shifted(moved.map(|part| part as i32)));
        let near = along_its_way.intersection(&grid.region());
        !near.is_empty() && Probe::new(grid, &MaterialFilter::SOLID).has_any(&near)
    };
    // Nearly every piece is far off. None that falls by itself has come further than this in a tick.
    let near = body.grown(math::ceil(terrain.state().flight().terminal_speed) + 1);
    let first = hits.len();
    for piece in terrain.state().at_rest().moving() {
        let movement = &piece.movement;
        let is_near = movement.as_rigid().is_some() || piece.region().meets(&near);
        // The character may be standing on a piece that has slept.
        let exposed = if movement.has_slept() { cells.above_knees } else { body };
        if is_near && was_met(exposed, &piece.cells.grid, movement.filled_frame(), movement.moved()) {
            let view = DebrisPiece { terrain, piece };
            hits.push(DebrisHit { debris: piece.id, velocity: view.velocity(), mass: view.mass() });
        }
    }
    for event in terrain.events() {
        let TerrainEvent::Impact(impact) = event else { continue };
        let is_known = hits[first..].iter().any(|hit| hit.debris == impact.debris);
        let has_slept = terrain.state().debris.get(impact.debris).is_some_and(|piece| piece.movement.has_slept());
        if !is_known && !has_slept && was_met(body, &impact.piece.grid, impact.frame, impact.moved) {
            hits.push(DebrisHit {
                debris: impact.debris,
                velocity: Vector::vertical(-impact.speed).into(),
                mass: impact.mass,
            });
        }
    }
}
