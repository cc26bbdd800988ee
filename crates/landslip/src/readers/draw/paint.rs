//! The look of a cell, and pictures of 2D terrains and pieces.

use crate::base::error::Result;
use crate::base::vector::{Vector, X, Y};
use crate::data::grid::{Cell, ChunkPos, Raster, Region, Spread};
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
}

impl Terrain<2> {
    /// What to draw behind the pieces: each cell that one fills, with the liquid or powder that touches the cell. A piece
    /// is drawn between cells, so without these the background shows along its edge.
    pub fn cells_behind_pieces(&self) -> Vec<([i32; 2], Cell)> {
        let (grid, mut all) = (self.grid(), Vec::new());
        let flows = |phase| matches!(phase, Phase::Liquid | Phase::Powder);
        for chunk in grid.imprinted_chunks() {
            let region = grid.imprint(chunk).bounds().shifted(chunk.origin()).grown(1);
            let [mut wet, mut filled] = [(); 2].map(|()| Raster::new(region));
            for position in region.chunks() {
                for plane in grid.planes(position).iter().filter(|plane| flows(plane.phase)) {
                    wet.add(position, plane.band());
                }
            }
            filled.add(chunk, grid.imprint(chunk));
            // A corner counts from above alone, or the liquid would stand over its own level.
            let beside = wet.stepped(X, 1).or(&wet.stepped(X, -1));
            let touched = beside.stepped(Y, -1).or(&wet.grown(Spread::AllWays));
            for cell in touched.and(&filled).cells().filter(|&cell| grid.phase_at(cell).is_none()) {
                let mut around =
                    [[-1, 0], [1, 0], [0, -1], [0, 1], [-1, 1], [1, 1]].map(|way| cell + Vector(way)).into_iter();
                all.extend(around.find(|&near| wet.has(near)).map(|near| (cell.into(), grid.packed(near).unpack())));
            }
        }
        all
    }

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
