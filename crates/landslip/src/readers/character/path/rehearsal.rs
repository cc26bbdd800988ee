//! Tries a jump or a drop with the real controller and the real steering. So a move that a route has is one that works.

use super::follow::Route;
use super::lattice::Lattice;
use super::moves::Step;
use super::places::Places;
use super::route::{Move, RouteEnd};
use crate::base::vector::{IVector, Y};
use crate::data::grid::{Probe, Region};
use crate::readers::character::{Character, Footing};
use crate::terrain::Terrain;

/// How far ahead of its box the controller looks for a way past a jog.
pub(super) const LOOK_AHEAD: i32 = 18;
/// No move takes more steps.
const MOST_STEPS: u32 = 600;

impl<const N: usize> Lattice<N> {
    /// The cells that a move through the air keeps to. One that goes further has failed.
    pub fn airspace(&self, from: IVector<N>, to: IVector<N>) -> Region<N> {
        let mut cells = self.cells(from).union(&self.cells(to)).grown(self.size[0] + 1);
        cells.max[Y] += self.jump[1];
        // A dive goes on under the surface.
        cells.min[Y] -= self.drop / 2;
        cells
    }
}

impl<const N: usize> Places<N> {
    /// Whether a move through the air works. It is `None` if the character has left `room`.
    pub fn rehearse(
        &self,
        terrain: &Terrain<N>,
        room: Region<N>,
        (from, footing): (IVector<N>, Footing),
        step: Step<N>,
    ) -> Option<bool> {
        let lattice = &self.lattice;
        let (start, end) =
            (lattice.waypoint(from, footing, Move::Walk, 0), lattice.waypoint(step.to, step.footing, step.by, 0));
        let mut route = Route::new(vec![start, end], RouteEnd::Goal, lattice, &self.mob);
        let mut character = Character::new(start.position, self.character.clone()).ok()?;
        // A character that is new has not found its footing.
        character.footing = footing;
        let seconds = terrain.settings().tick_length.clamp(0.008, 0.1);
        let mut hazards = Probe::new(terrain.grid(), &self.mob.avoids);
        let is_safe = !hazards.has_any(&room);
        for _ in 0..MOST_STEPS {
            let intent = route.steer(&character, seconds).ok()?.intent;
            if route.is_finished() || route.is_lost() {
                break;
            }
            let fell = character.step(terrain, intent, seconds).ok()?.fell;
            let cells = lattice.space.cells_under(&character.bounds()).ok().filter(|cells| room.encloses(cells))?;
            let has_fallen_far = fell.is_some_and(|height| height > self.mob.max_drop + self.character.jump_height);
            if has_fallen_far || (!is_safe && hazards.has_any(&cells)) {
                return Some(false);
            }
        }
        Some(route.is_finished())
    }
}
