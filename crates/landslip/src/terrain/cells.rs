//! Reading cells, and where they are in the world.

use super::Terrain;
use crate::base::error::Result;
use crate::base::vector::Vector;
use crate::data::grid::{Bounds, Cell, Grid, Region};
use crate::simulation::debris;

impl<const N: usize> Terrain<N> {
    /// The terrain's cells, to read, count or copy by region. Debris, dust and chunks that are not
    /// loaded are not in it.
    #[inline]
    pub fn grid(&self) -> &Grid<N> {
        &self.state.store.grid
    }

    /// A copy of the [grid](Self::grid) with the cells of every piece and of the dust laid where they are: the world as
    /// it looks, for a map or a picture.
    ///
    /// A cell takes what a piece has at its center, so a turned piece has no holes, and keeps about its number of cells.
    /// The terrain's solid cells stay. A particle takes the nearest air within two cells, if there is any.
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// let mut terrain = Terrain2::bounded([64, 64])?;
    /// terrain.spawn_prop(Shape::cuboid([10, 30], [20, 40]), MaterialId::WOOD, [0, 0])?;
    /// assert_eq!((terrain.grid().cell_count(), terrain.flatten().cell_count()), (0, 100));
    /// # Ok::<(), landslip::Error>(())
    /// ```
    #[inline(never)]
    pub fn flatten(&self) -> Grid<N> {
        let mut cells = self.grid().copy(self.region()).expect("a terrain's region is valid");
        debris::flatten(self.state.debris.iter(), &self.state.dust, self.materials(), &mut cells);
        cells
    }

    /// Like [`flatten`](Self::flatten), for the cells and the pieces in a region, loaded or not.
    #[inline(never)]
    pub fn flatten_cells(&self, region: Region<N>) -> Result<Grid<N>> {
        let mut cells = self.copy_cells(region)?;
        let shelved = self.state.debris.shelf.copies_in(&region, self.materials());
        debris::flatten(self.state.debris.iter().chain(&shelved), &self.state.dust, self.materials(), &mut cells);
        Ok(cells)
    }

    /// The cells that the terrain is bounded by. For an infinite one that is every valid cell.
    #[inline]
    pub fn region(&self) -> Region<N> {
        self.grid().region()
    }

    /// What a cell holds, or `None` if it is not loaded.
    #[inline]
    pub fn loaded_cell(&self, cell: impl Into<[i32; N]>) -> Option<Cell> {
        let cell = cell.into();
        self.grid().has_loaded_cell(Vector(cell)).then(|| self.cell(cell))
    }

    /// What a cell holds. Outside the terrain, and where it is not loaded, that is air.
    #[inline]
    pub fn cell(&self, cell: impl Into<[i32; N]>) -> Cell {
        self.grid().get(cell)
    }

    /// Where the corner of cell zero is in the world.
    pub fn origin(&self) -> [f64; N] {
        self.space().origin.into()
    }

    /// The edge of a cell, in world units.
    pub fn cell_size(&self) -> f64 {
        self.space().cell_size
    }

    /// The cell that holds a point. A point on a face belongs to the cell with the greater coordinate.
    pub fn world_to_cell<T: Into<f64>>(&self, point: impl Into<[T; N]>) -> Result<[i32; N]> {
        Ok(self.space().snapped_point("the point", Vector::of(point))?.floor().into())
    }

    /// The least corner of a cell, in the world.
    pub fn cell_to_world(&self, cell: impl Into<[i32; N]>) -> [f64; N] {
        self.space().world(Vector(cell.into()).as_f64()).into()
    }

    /// The center of a cell, in the world.
    pub fn cell_center(&self, cell: impl Into<[i32; N]>) -> [f64; N] {
        self.space().world(Vector(cell.into()).center()).into()
    }

    /// The box that some cells fill in the world.
    pub fn cells_to_world(&self, region: Region<N>) -> Bounds<N> {
        self.space().bounds(&region)
    }
}
