//! How deep a liquid is, and how fast things flow.

use super::pace::Pace;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::Grid;
use crate::data::material::{Materials, Phase};
use crate::data::shape::Placed;
use crate::operations::query;
use crate::simulation::flight::Flight;
use crate::simulation::momentum::Momentum;

/// The share of the cells under a shape that are liquid.
pub(crate) fn submerged_share<const N: usize>(grid: &Grid<N>, materials: &Materials, shape: &Placed<N>) -> f64 {
    let under = query::count(grid, shape);
    let liquid =
        under.iter().filter(|&(id, _)| materials.get(id).is_ok_and(|material| material.phase == Phase::Liquid));
    liquid.map(|(_, count)| count).sum::<u64>() as f64 / shape.cell_count().max(1) as f64
}

/// The first cell that is not liquid, going straight up from `cell`.
pub(crate) fn above_liquid<const N: usize>(grid: &Grid<N>, mut cell: IVector<N>) -> IVector<N> {
    while grid.phase_at(cell) == Some(Phase::Liquid) {
        cell[Y] += 1;
    }
    cell
}

/// The velocity of what is in a cell, in cells a tick.
pub(crate) fn velocity_in<const N: usize>(
    grid: &Grid<N>,
    momentum: &Momentum<N>,
    flight: &Flight<N>,
    cell: IVector<N>,
) -> Vector<N> {
    match (grid.phase_at(cell), momentum.age_of(cell)) {
        (None | Some(Phase::Gas), _) => flight.wind,
        (Some(Phase::Powder | Phase::Liquid), Some(age)) => Vector::vertical(0.0 - Pace::new(flight).speed(age)),
        (Some(Phase::Liquid), None) => momentum.current_at(grid, cell),
        (Some(Phase::Solid | Phase::Powder), _) => Vector::ZERO,
    }
}
