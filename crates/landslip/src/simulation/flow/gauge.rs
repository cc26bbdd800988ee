//! How deep a liquid is.

use crate::base::vector::{IVector, Y};
use crate::data::grid::Grid;
use crate::data::material::{Materials, Phase};
use crate::data::shape::Placed;
use crate::operations::query;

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
