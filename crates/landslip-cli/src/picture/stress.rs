//! Colors a copy of a terrain by how near to breaking its cells are.

use landslip::{Brush, Cell, Grid, MaterialFilter, MaterialId, Region, Shape, Stamp, StressMap, Terrain, Tint};
use landslip_scene::Result;

/// A lesser stress has the color of none.
const LEAST_SHOWN: f64 = 0.02;

#[derive(Default)]
pub(super) struct StressColors<const N: usize> {
    map: StressMap<N>,
    /// The colors of the cells that are under stress.
    colors: Option<Shape<N>>,
}

impl<const N: usize> StressColors<N> {
    /// A unit of the terrain's world has to be a cell.
    pub fn lay_on(&mut self, terrain: &mut Terrain<N>) -> Result<()> {
        if self.map.update(terrain, terrain.region()) {
            let cells: Vec<_> = self.map.cells_above(LEAST_SHOWN).collect();
            let region = cells.iter().map(|&(cell, _)| Region::of_cell(cell)).reduce(|all, cell| all.union(&cell));
            self.colors = None;
            if let Some(region) = region {
                let mut grid = Grid::new(region)?;
                for (cell, stress) in cells {
                    grid.set(cell, Cell::colored(MaterialId::STONE, StressMap::<N>::color(stress)))?;
                }
                self.colors = Some(Shape::stamp(Stamp::new(grid), region.min));
            }
        }
        let solids = |shape| Brush::new(shape).only(MaterialFilter::SOLID).terrain_only();
        for region in terrain.grid().filled_chunks().into_iter().map(|chunk| chunk.region()) {
            terrain.recolor(solids(Shape::cuboid(region.min, region.max)), StressMap::<N>::color(0.0))?;
        }
        if let Some(colors) = &self.colors {
            terrain.recolor(solids(colors.clone()), Tint::Stamp)?;
        }
        Ok(())
    }
}
