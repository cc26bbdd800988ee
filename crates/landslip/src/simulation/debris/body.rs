//! The cells of a piece, which do not change as it moves.

use super::footprint::Footprint;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::Grid;
use crate::data::material::{Materials, Tally};

#[derive(Debug)]
pub(crate) struct Body<const N: usize> {
    /// One component of solid cells, at the coordinates where they came loose, in a tight region.
    pub grid: Grid<N>,
    pub footprint: Footprint<N>,
    pub materials: Tally,
    pub cells: u64,
    /// The mean of the cells' centers.
    pub center: Vector<N>,
}

impl<const N: usize> Body<N> {
    pub fn new(grid: Grid<N>) -> Self {
        let (footprint, materials) = (Footprint::of(&grid), grid.tally());
        Self { center: footprint.center(), cells: materials.total(), grid, footprint, materials }
    }

    /// One of its cells, near its center if there is one.
    pub fn heart(&self) -> IVector<N> {
        let middle = Some(self.center.floor()).filter(|&cell| self.grid.packed(cell).byte != 0);
        middle.or_else(|| self.grid.iter_packed().next().map(|(cell, _)| cell)).unwrap_or(IVector::ZERO)
    }

    pub fn is_destructible(&self, materials: &Materials) -> bool {
        self.materials.iter().all(|(id, _)| materials.get(id).is_ok_and(|material| material.destructible))
    }

    /// Its mass, if a cell had an area or a volume of 1.
    pub fn weight(&self, materials: &Materials) -> f64 {
        let weights =
            self.materials.iter().filter_map(|(id, cells)| Some(materials.get(id).ok()?.density * cells as f64));
        weights.sum::<f64>().min(1e100)
    }
}
