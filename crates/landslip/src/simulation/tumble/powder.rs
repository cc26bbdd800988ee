//! Which grains bear a body.

use super::{Body, World};
use crate::base::vector::{IVector, Y};
use crate::data::material::Phase;
use crate::simulation::filling::{Filling, Fillings};

/// A column of this many grains bears if it goes on past the body, whatever is under it.
const DEEP: i32 = 24;
/// A thinner layer on a piece bears nothing.
const THINNEST_BED: i32 = 3;

/// Whether a cell is a blocker that flows, and stands on something other than the body itself. The grains that ride on
/// a body, or fall on it, would otherwise pin it in the air. Grains stand still to the solver, so those on a raft would
/// moor it.
pub(super) fn bears<const N: usize>(cell: IVector<N>, body: &Body<N>, world: &World<N>) -> bool {
    let mut cells = Fillings::of(world.grid);
    // The column may stand on the body's own floor, as in a tall keg.
    for down in 0..DEEP.max(cell[Y] - body.reach.min[Y]) {
        let under = cell - IVector::vertical(down);
        match cells.at(under) {
            Filling::Powder(_) => {}
            Filling::Liquid(byte) if world.blockers.admits(Phase::Liquid, byte) => {}
            Filling::Liquid(_) | Filling::Air => return false,
            Filling::Piece => {
                let mut rafts = world.immersions.iter().filter_map(|it| it.raft.as_ref());
                let is_own = body.cells.grid.phase_at(body.frame.inner_cell(under)).is_some();
                return down >= THINNEST_BED && !is_own && !rafts.any(|raft| raft.has(under));
            }
            Filling::Wall => return down > 0,
        }
    }
    true
}
