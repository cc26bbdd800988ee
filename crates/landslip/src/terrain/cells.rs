//! Reading cells, and where they are in the world.

use super::Terrain;
use crate::base::error::Result;
use crate::base::math;
use crate::base::vector::Vector;
use crate::data::grid::{Bounds, Cell, ChunkPos, Grid, Region};
use crate::data::material::MaterialFilter;
use crate::operations::paint::{Look, Picture};

impl<const N: usize> Terrain<N> {
    /// The terrain's cells, to read, count or copy by region. Debris, dust and chunks that are not
    /// loaded are not in it.
    #[inline]
    pub fn grid(&self) -> &Grid<N> {
        &self.store.grid
    }

    /// The cells that the terrain is bounded by. For an infinite one that is every valid cell.
    #[inline]
    pub fn region(&self) -> Region<N> {
        self.grid().region()
    }

    /// What a cell holds, or `None` if it is not loaded.
    #[inline]
    pub fn loaded_cell(&self, cell: impl Into<[i32; N]>) -> Option<Cell> {
        Some(cell.into()).filter(|&cell| self.grid().has_loaded_cell(Vector(cell))).map(|cell| self.cell(cell))
    }

    /// What a cell holds. Outside the terrain, and where it is not loaded, that is air.
    #[inline]
    pub fn cell(&self, cell: impl Into<[i32; N]>) -> Cell {
        self.grid().get(cell)
    }

    /// Where the corner of cell zero is in the world.
    pub fn origin(&self) -> [f64; N] {
        self.space.origin.0
    }

    /// The edge of a cell, in world units.
    pub fn cell_size(&self) -> f64 {
        self.space.cell_size
    }

    /// The cell that holds a point. A point on a face belongs to the cell with the greater coordinate.
    pub fn world_to_cell<T: Into<f64>>(&self, point: impl Into<[T; N]>) -> Result<[i32; N]> {
        Ok(self.space.snapped_point("the point", Vector::of(point))?.map(math::floor).0)
    }

    /// The least corner of a cell, in the world.
    pub fn cell_to_world(&self, cell: impl Into<[i32; N]>) -> [f64; N] {
        self.space.world(Vector(cell.into()).as_f64()).0
    }

    /// The center of a cell, in the world.
    pub fn cell_center(&self, cell: impl Into<[i32; N]>) -> [f64; N] {
        self.space.world(Vector(cell.into()).center()).0
    }

    /// The box that some cells fill in the world.
    pub fn cells_to_world(&self, region: Region<N>) -> Bounds<N> {
        self.space.bounds(&region)
    }

    /// How to draw a cell of the terrain's grid or a piece's, given what it holds. The cell decides
    /// texture and noise.
    #[inline]
    pub fn cell_look(&self, cell: impl Into<[i32; N]>, contents: Cell) -> Look {
        self.painter().look(Vector(cell.into()), contents.pack().unwrap_or_default())
    }
}

impl Terrain<2> {
    /// A picture of a whole chunk. What lies outside the terrain is transparent, and so is a chunk that is not
    /// loaded, as a [change cursor](Self::watch) has it.
    pub fn paint(&self, chunk: ChunkPos<2>) -> Picture {
        self.painter().paint(self.grid(), chunk.region(), &MaterialFilter::ALL)
    }

    /// A picture of some cells, loaded or not, such as the [region of a change](crate::Change::region).
    pub fn paint_cells(&self, region: Region<2>) -> Result<Picture> {
        self.paint_only(region, MaterialFilter::ALL)
    }

    /// The same, with all but some materials transparent: one layer of several.
    pub fn paint_only(&self, region: Region<2>, materials: MaterialFilter) -> Result<Picture> {
        region.validate_bulk()?;
        let unloaded = (!self.is_loaded(region)).then(|| self.copy_cells(region)).transpose()?;
        Ok(self.painter().paint(unloaded.as_ref().unwrap_or(self.grid()), region, &materials))
    }
}
