//! Outlines in 2D and meshes in 3D, of the terrain and of debris.

use super::{DebrisPiece, Terrain};
use crate::error::{self, Result};
use crate::grid::{ChunkPos, Grid, Region, Space};
use crate::mesh::{CellMesh, Mesher, Meshing, Quad};
use crate::outline::{Outline, Outlining};

impl Terrain<2> {
    /// The outline of the cells in a region, such as [a chunk's](ChunkPos::cells), from its least corner.
    ///
    /// It is closed along the region's border and exact there, so those of neighbors meet with no gap.
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// let mut terrain = Terrain2::bounded([64, 64])?;
    /// terrain.deposit(Shape::ball([32, 32], 20), MaterialId::STONE)?;
    /// terrain.carve(Shape::ball([32, 32], 8))?;
    /// let outline = terrain.outline(terrain.region(), Default::default())?;
    /// assert!(matches!(&outline.polygons[..], [ring] if ring.outer.len() < 30 && ring.holes.len() == 1));
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn outline(&self, region: Region<2>, outlining: Outlining) -> Result<Outline> {
        self.outline_in(self.grid(), region, outlining, &self.space, region.min.map(f64::from))
    }

    fn outline_in(
        &self,
        grid: &Grid<2>,
        region: Region<2>,
        how: Outlining,
        space: &Space<2>,
        origin: [f64; 2],
    ) -> Result<Outline> {
        region.validate_bulk()?;
        let tolerance = how.tolerance.unwrap_or(self.settings.outline_tolerance);
        error::not_negative("an outline's tolerance", tolerance)?;
        let region = if region.is_empty() { Region::EMPTY } else { region };
        Ok(Outline::of(grid, &region, &how.materials, tolerance / space.cell_size, space, origin))
    }
}

impl DebrisPiece<'_, 2> {
    /// Its outline, unturned, from its [pivot](Self::pivot). It fails for a piece whose box is too large.
    pub fn outline(&self, outlining: Outlining) -> Result<Outline> {
        let space = self.piece.space(&self.terrain.space);
        self.terrain.outline_in(self.grid(), self.grid().region().grown(1), outlining, &space, self.pivot())
    }
}

impl Terrain<3> {
    /// The mesh of a chunk, from its least corner. It depends on the cells around the chunk too, so
    /// mesh again all the chunks that a change [affects](crate::Change::affected_chunks).
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// let mut terrain = Terrain3::bounded([64; 3])?;
    /// terrain.deposit(Shape::cuboid([2; 3], [20; 3]), MaterialId::STONE)?;
    /// for redraw in terrain.redraw_queue().with_neighbors().draw(&terrain, [0; 3], 8, |chunk| terrain.mesh(chunk, Default::default())) {
    ///     assert_eq!(redraw.drawn.unwrap().opaque.indices.len(), 6 * 6);
    /// }
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn mesh(&self, chunk: ChunkPos<3>, meshing: Meshing) -> CellMesh {
        self.mesher(self.grid(), meshing).mesh(&[chunk], &self.space, chunk.cells().min.map(f64::from))
    }

    /// The same faces as quads, in cells.
    pub fn quads(&self, chunk: ChunkPos<3>, meshing: Meshing) -> Vec<Quad> {
        self.mesher(self.grid(), meshing).quads(chunk)
    }

    fn mesher<'a>(&'a self, grid: &'a Grid<3>, meshing: Meshing) -> Mesher<'a> {
        Mesher { grid, painter: self.painter(), meshing }
    }
}

impl DebrisPiece<'_, 3> {
    /// Its mesh, unturned, from its [pivot](Self::pivot).
    pub fn mesh(&self, meshing: Meshing) -> CellMesh {
        let space = self.piece.space(&self.terrain.space);
        self.terrain.mesher(self.grid(), meshing).mesh(&self.grid().filled_chunks(), &space, self.pivot())
    }
}
