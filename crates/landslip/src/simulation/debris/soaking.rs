//! Wakes the sleepers that liquid or powder has come to lift or weigh on, or has left.

use super::sleepers::Sleeper;
use super::{Context, Debris};
use crate::data::grid::{Bookmark, CellSet};
use crate::data::id::DebrisId;
use crate::data::material::Phase;
use crate::operations::edit::Store;
use crate::simulation::buoyancy::{Buoyancy, Gauge};
use crate::simulation::piece::Piece;

/// Each sleeper is looked at in one tick of this many.
pub(super) const TURNS: usize = 8;
/// A piece that floats wakes when the level has changed by this many cells, by the number of pieces in its island. The
/// level wavers in the gaps of a crowd, and any one piece would wake them all.
const RISE: [f64; 5] = [0.6, 0.9, 1.2, 1.5, 2.0];
/// No piece wakes for less than the first share of its weight, and one on the ground needs the second.
const LEAST_CHANGE: [f64; 2] = [0.02, 0.3];
/// A piece wakes when liquid pushes it sideways by this share of its weight more than it did.
const LEAST_THRUST: f64 = 0.1;

impl<const N: usize> Context<'_, N> {
    pub(super) fn wake_soaked(&mut self) {
        if self.flight.is_tangible {
            let turn = self.tick as usize % TURNS;
            let mut checked = self.debris.soaking_checked[turn];
            let ids = self.debris.soaked(self.store, turn, &mut checked);
            self.debris.soaking_checked[turn] = checked;
            self.disturb(ids);
        }
    }
}

impl<const N: usize> Debris<N> {
    /// The buoyancy that a sleeper is judged by. It leaves out momentum, which can change while no cell does.
    pub(super) fn still_buoyancy(&self, piece: &Piece<N>, imprint: &CellSet<N>, store: &Store<N>) -> Buoyancy<N> {
        self.buoyancy(piece, imprint, &Gauge { grid: &store.grid, materials: &store.materials, momentum: None })
    }

    pub(super) fn has_soaked_sleepers(&self, store: &Store<N>) -> bool {
        (0..TURNS).any(|turn| !self.soaked(store, turn, &mut { self.soaking_checked[turn] }).is_empty())
    }

    /// Those that have to wake, of the sleepers with this turn. The bookmark only spares looking where nothing has
    /// changed, and buoyancy reads no further than the next chunk.
    fn soaked(&self, store: &Store<N>, turn: usize, checked: &mut Bookmark) -> Vec<DebrisId> {
        let grid = &store.grid;
        if self.sleepers.is_empty() {
            *checked = grid.journal().bookmark();
            return Vec::new();
        }
        let has_turn = |sleeper: &&Sleeper<N>| sleeper.piece.id.to_bits() as usize % TURNS == turn;
        let touched = grid.suspects(checked, || self.sleepers.chunks().collect());
        let mut suspects = Vec::new();
        for chunk in touched.iter().filter(|chunk| self.sleepers.reach().meets(&chunk.region().grown(1))) {
            let near = chunk.region().grown(1).chunks().flat_map(|chunk| self.sleepers.in_chunk(chunk));
            suspects.extend(near.map(|sleeper| &**sleeper).filter(has_turn));
        }
        suspects.sort_unstable_by_key(|sleeper| sleeper.piece.id);
        suspects.dedup_by_key(|sleeper| sleeper.piece.id);
        suspects.into_iter().filter(|sleeper| is_soaked(sleeper, self, store)).map(|sleeper| sleeper.piece.id).collect()
    }
}

fn is_soaked<const N: usize>(sleeper: &Sleeper<N>, debris: &Debris<N>, store: &Store<N>) -> bool {
    let (piece, near) = (&sleeper.piece, sleeper.region.grown(1));
    let Some(tumbling) = piece.movement.as_tumbling().filter(|tumbling| tumbling.drive.is_none()) else { return false };
    let flows =
        |chunk| store.grid.planes(chunk).iter().any(|plane| matches!(plane.phase, Phase::Powder | Phase::Liquid));
    // At the edge of what is loaded, a lake cannot be read.
    if (tumbling.lift == 0.0 && !near.chunks().any(flows))
        || (store.grid.is_infinite() && !sleeper.chunks().into_iter().all(|chunk| store.grid.is_loaded(chunk)))
    {
        return false;
    }
    let (buoyancy, mass) =
        (debris.still_buoyancy(piece, sleeper.imprint(), store), piece.cells.weight(&store.materials));
    let (change, weight) = ((buoyancy.lift() - tumbling.lift).abs(), mass - tumbling.lift.min(0.0));
    if buoyancy.thrust.length() - tumbling.thrust > LEAST_THRUST * weight {
        true
    } else if buoyancy.floats(mass) || tumbling.ground_cells().next().is_none() && tumbling.lift > 0.0 {
        let company = debris.sleepers.island_of(piece.id).len().clamp(1, RISE.len());
        change > (RISE[company - 1] * buoyancy.stiffness).max(LEAST_CHANGE[0] * weight)
    } else {
        change > LEAST_CHANGE[1] * weight
    }
}
