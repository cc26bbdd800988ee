//! Tries a jump or a drop with the real controller and the real steering. So a move that a route has is one that works.

use super::follow::{PATIENCE, Route};
use super::lattice::Lattice;
use super::moves::Step;
use super::places::Places;
use super::route::{Move, RouteEnd};
use crate::base::error::Result;
use crate::base::vector::{IVector, Y};
use crate::data::grid::{Probe, Region};
use crate::readers::character::{Character, Footing};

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
    /// Whether a move through the air works.
    pub fn tries(&mut self, from: IVector<N>, footing: Footing, step: Step<N>) -> bool {
        let is_plain = footing == Footing::Grounded && self.is_plain_drop(from, step);
        debug_assert!(
            !is_plain || self.rehearse(from, footing, step) == Ok(true),
            "the plain drop from {from:?} fails"
        );
        is_plain || self.rehearse(from, footing, step).unwrap_or(false)
    }

    /// Whether a move only steps off a block and falls straight onto another, with time to spare. Among blocks most do.
    fn is_plain_drop(&mut self, from: IVector<N>, step: Step<N>) -> bool {
        let (character, cell) = (&self.character, self.lattice.space.cell_size);
        let depth = f64::from(from[Y] - step.to[Y]) * cell;
        let stepping = 4.0 * (cell / character.acceleration.min(character.air_acceleration)).sqrt();
        let falling = (2.0 * depth / character.gravity).sqrt().max(2.0 * depth / character.terminal_speed);
        let has_time = stepping <= PATIENCE && falling <= PATIENCE / 2.0 + 2.0 * depth / self.mob.speed;
        let is_beside = (step.to - from).horizontal().iter().map(|part| part.abs()).sum::<i32>() == 1;
        let is_simple = (step.by, step.footing) == (Move::Drop, Footing::Grounded) && !self.lattice.feels_slopes;
        let mut passed = (step.to[Y]..=from[Y]).map(|y| step.to.with(Y, y)).chain([from]);
        has_time
            && is_beside
            && is_simple
            && passed.all(|place| matches!(self.at(place), it if !it.climbs && !it.swims))
    }

    fn rehearse(&self, from: IVector<N>, footing: Footing, step: Step<N>) -> Result<bool> {
        let (lattice, terrain) = (&self.lattice, &self.still.terrain);
        let (start, end) =
            (lattice.waypoint(from, footing, Move::Walk, 0), lattice.waypoint(step.to, step.footing, step.by, 0));
        let mut route = Route::new(vec![start, end], RouteEnd::Goal, lattice, &self.mob);
        let mut character = Character::new(start.position, self.character.clone())?;
        // A character that is new has not found its footing.
        character.footing = footing;
        let (airspace, seconds) = (lattice.airspace(from, step.to), terrain.settings().tick_length.clamp(0.008, 0.1));
        let mut hazards = Probe::new(terrain.grid(), &self.mob.avoids);
        let is_safe = !hazards.has_any(&airspace);
        for _ in 0..MOST_STEPS {
            let intent = route.steer(&character, seconds)?.intent;
            if route.is_finished() || route.is_lost() {
                break;
            }
            let fell = character.step(terrain, intent, seconds)?.fell;
            let cells = lattice.space.cells_under(&character.bounds())?;
            let has_fallen_far = fell.is_some_and(|height| height > self.mob.max_drop + self.character.jump_height);
            if has_fallen_far || !airspace.encloses(&cells) || (!is_safe && hazards.has_any(&cells)) {
                return Ok(false);
            }
        }
        Ok(route.is_finished())
    }
}
