//! The look of a cell, and pictures of 2D terrains and pieces.

use crate::base::error::Result;
use crate::base::vector::Vector;
use crate::data::grid::{Cell, ChunkPos, Region, beside};
use crate::data::material::{MaterialFilter, Phase};
use crate::operations::paint::{Look, Picture};
use crate::readers::pieces::DebrisPiece;
use crate::terrain::Terrain;

impl<const N: usize> Terrain<N> {
    /// How to draw a cell of the terrain's grid or a piece's, given what it holds. The cell decides
    /// texture and noise.
    #[inline]
    pub fn cell_look(&self, cell: impl Into<[i32; N]>, contents: Cell) -> Look {
        self.state().painter().look(Vector(cell.into()), contents.pack().unwrap_or_default())
    }

    /// What to draw behind a piece, in a cell that it fills: the liquid or powder that touches the cell. A piece is drawn
    /// between cells, so without this the background shows along its edge. It is `None` for any other cell.
    pub fn cell_behind_piece(&self, cell: impl Into<[i32; N]>) -> Option<Cell> {
        let (grid, cell) = (self.grid(), Vector(cell.into()));
        if !grid.is_imprinted(cell) || grid.phase_at(cell).is_some() {
            return None;
        }
        let mut around = beside(cell).chain(Region::of_cell(cell).grown(1).iter());
        let touching = around.find(|&near| matches!(grid.phase_at(near), Some(Phase::Liquid | Phase::Powder)))?;
        Some(grid.packed(touching).unpack())
    }
}

impl Terrain<2> {
    /// A picture of a whole chunk. What lies outside the terrain is transparent, and so is a chunk that is not
    /// loaded, as a [change cursor](Self::watch) has it.
    pub fn paint(&self, chunk: ChunkPos<2>) -> Picture {
        self.state().painter().paint(self.grid(), chunk.region(), &MaterialFilter::ALL)
    }

    /// A picture of some cells, loaded or not, such as the [region of a change](crate::Change::region).
    pub fn paint_cells(&self, region: Region<2>) -> Result<Picture> {
        self.paint_only(region, MaterialFilter::ALL)
    }

    /// A picture of some cells with all but some materials transparent: one layer of several.
    pub fn paint_only(&self, region: Region<2>, materials: MaterialFilter) -> Result<Picture> {
        region.validate_bulk()?;
        let grid = if self.is_loaded(region) { self.grid() } else { &self.copy_cells(region)? };
        Ok(self.state().painter().paint(grid, region, &materials))
    }
}

impl DebrisPiece<'_, 2> {
    /// A picture of its [grid](Self::grid). It fails for a piece whose box is too large to paint.
    pub fn paint(&self) -> Result<Picture> {
        self.paint_only(self.grid().region(), MaterialFilter::ALL)
    }

    /// A picture of some materials in a region of its grid.
    pub fn paint_only(&self, region: Region<2>, materials: MaterialFilter) -> Result<Picture> {
        region.validate_bulk()?;
        Ok(self.terrain.state().painter().paint(self.grid(), region, &materials))
    }
}
