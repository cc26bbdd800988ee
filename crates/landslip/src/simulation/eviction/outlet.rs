//! Where single cells go that a piece has run into.

use super::{Evicted, Stroke};
use crate::base::vector::{IVector, Y};
use crate::data::grid::{Grid, Layout};
use crate::data::material::Phase;
use crate::operations::edit::{FURTHEST_SEEP, Store};
use crate::simulation::dust;

/// Pushes grains and gas ahead of the piece where there is air, and returns the rest. A grain that is pushed upward lifts
/// its column, so a heap keeps its shape on a lift.
pub(super) fn push_along<const N: usize>(
    store: &mut Store<N>,
    stroke: &Stroke<N>,
    mut evicted: Vec<Evicted<N>>,
) -> Vec<Evicted<N>> {
    evicted.retain(|&Evicted { cell, phase, contents }| {
        let ahead = (phase != Phase::Liquid).then(|| cell_ahead(&store.grid, stroke, cell)).flatten();
        let Some(mut place) = ahead else { return true };
        if phase == Phase::Powder && place[Y] > cell[Y] {
            let highest = place[Y] + 4 * Layout::<N>::EDGE;
            while place[Y] < highest && store.grid.phase_at(place) == Some(Phase::Powder) {
                place[Y] += 1;
            }
        }
        let is_free = store.grid.phase_at(place).is_none() && store.grid.is_open(place);
        if is_free {
            store.grid.put(place, phase, contents);
        }
        !is_free
    });
    evicted
}

/// The cell against the piece's face that it has pushed a cell's contents to.
pub(super) fn cell_ahead<const N: usize>(grid: &Grid<N>, stroke: &Stroke<N>, cell: IVector<N>) -> Option<IVector<N>> {
    dust::open_cell_at(grid, stroke.pushed(cell.center())?)
}

/// The first air over a cell that is under a piece, if only that piece and what flows are in the way. No piece fits its
/// pit so well that nothing gets past it.
pub(super) fn past_the_piece<const N: usize>(
    grid: &Grid<N>,
    stroke: &Stroke<N>,
    mut cell: IVector<N>,
) -> Option<IVector<N>> {
    let cells = &stroke.piece.cells;
    for _ in 0..FURTHEST_SEEP {
        let home = stroke.to.inner_cell(cell);
        if grid.phase_at(cell) == Some(Phase::Solid) {
            return None;
        }
        if cells.grid.phase_at(home).is_none() && !cells.hull().is_hollow(home) {
            if !grid.is_open(cell) {
                return None;
            }
            if grid.phase_at(cell).is_none() {
                return Some(cell);
            }
        }
        cell[Y] += 1;
    }
    None
}
