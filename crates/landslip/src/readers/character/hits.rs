//! Debris that comes down on a character.

use super::body::KinematicBody;
use super::cells::TerrainCells;
use super::{Character, Stepped};
use crate::base::math;
use crate::base::vector::Vector;
use crate::data::grid::{Bounds, Frame, Grid, Probe, Region};
use crate::data::id::DebrisId;
use crate::data::material::MaterialFilter;
use crate::readers::ground::GroundSurface;
use crate::readers::pieces::DebrisPiece;
use crate::simulation::event::TerrainEvent;
use crate::simulation::piece::Piece;

/// A moving piece that has met a character.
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

impl<const N: usize> Character<N> {
    /// Reports the pieces that have met the box, and gives way to them.
    #[inline]
    pub(super) fn meet_pieces<S: GroundSurface<N> + ?Sized>(
        &mut self,
        body: &mut KinematicBody<N, S>,
        stepped: &mut Stepped<N>,
    ) {
        let states = || body.terrains.iter().map(|cells| cells.terrain.state());
        let is_any_awake = states().any(|state| !state.debris.pieces.is_empty());
        let ticks = is_any_awake.then(|| states().fold(0, |sum: u64, state| sum.wrapping_add(state.ticks)));
        let has_ticked = std::mem::replace(&mut self.last_ticks, ticks) != ticks && is_any_awake;
        for cells in &body.terrains {
            let first = stepped.hits.len();
            find(cells, &body.bounds(), self.floor(), &mut stepped.hits);
            // What has landed on the character is cells again, and shoves no more.
            let has_landed = |hit: &DebrisHit<N>| cells.terrain.state().debris.get(hit.debris).is_none();
            self.is_pinned |= cells.terrain.settings().tangible && stepped.hits[first..].iter().any(has_landed);
        }
        if !std::mem::take(&mut self.was_placed) && has_ticked && body.is_ready() {
            let shoves = self.give_way(body);
            self.take_shoves(body, &shoves, stepped);
        }
        if !(stepped.hits.is_empty() && self.touching.is_empty()) {
            let known = std::mem::replace(&mut self.touching, stepped.hits.iter().map(|hit| hit.debris).collect());
            stepped.hits.retain(|hit| !known.contains(&hit.debris));
            let bounds = body.bounds();
            for id in known {
                if !self.touching.contains(&id) && body.terrains.iter().any(|cells| cells.is_beside(id, &bounds)) {
                    self.touching.push(id);
                }
            }
        }
    }
}

/// Adds the moving pieces that are in a box, or came through it in the terrain's last tick, but for its floor.
#[inline]
fn find<const N: usize>(
    cells: &TerrainCells<N>,
    body: &Bounds<N>,
    floor: Option<DebrisId>,
    hits: &mut Vec<DebrisHit<N>>,
) {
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
    for piece in terrain.state().at_rest().moving().filter(|piece| Some(piece.id) != floor) {
        let movement = &piece.movement;
        if movement.as_rigid().is_none() && !piece.meets(&near) {
            continue;
        }
        // The character may be standing on a piece that has slept.
        let exposed = if piece.touches_a_character() {
            cells.above_knees.grown(1)
        } else if movement.has_slept() {
            cells.above_knees
        } else {
            body
        };
        if was_met(exposed, &piece.cells.grid, movement.filled_frame(), movement.moved()) {
            let view = DebrisPiece { terrain, piece };
            hits.push(DebrisHit { debris: piece.id, velocity: view.velocity(), mass: view.mass() });
        }
    }
    for event in terrain.events() {
        let TerrainEvent::Impact(impact) = event else { continue };
        let is_known = Some(impact.debris) == floor || hits[first..].iter().any(|hit| hit.debris == impact.debris);
        let has_slept = terrain.state().debris.get(impact.debris).is_some_and(|piece| piece.movement.has_slept());
        // A piece that the shown box has stopped lies against it, and not in it.
        let was_stopped = terrain.state().debris.get(impact.debris).is_some_and(Piece::touches_a_character);
        let exposed = if was_stopped {
            cells.above_knees.grown(1)
        } else if terrain.settings().tangible {
            // What is only at the feet is something that the character has followed down.
            cells.above_knees
        } else {
            body
        };
        if !is_known && (was_stopped || !has_slept) && was_met(exposed, &impact.piece.grid, impact.frame, impact.moved)
        {
            hits.push(DebrisHit {
                debris: impact.debris,
                velocity: Vector::vertical(-impact.speed).into(),
                mass: impact.mass,
            });
        }
    }
}
