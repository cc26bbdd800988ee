//! Outlines in 2D and meshes in 3D, of the terrain and of debris.

use crate::base::error::{self, Result};
use crate::data::grid::{ChunkPos, Grid, Region, Space};
use crate::operations::mesh::{CellMesh, Mesher, Meshing, PackedMesh, Quad, Subject};
use crate::operations::outline::{Outline, Outlining};
use crate::operations::paint::Painter;
use crate::readers::pieces::DebrisPiece;
use crate::terrain::Terrain;

impl Terrain<2> {
    /// The outline of the cells in a region, such as [a chunk's](ChunkPos::region), from its least corner.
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
        self.outline_in(self.grid(), region, outlining, self.space(), region.min.map(f64::from))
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
        let tolerance = how.tolerance.unwrap_or(self.settings().outline_tolerance);
        error::not_negative("an outline's tolerance", tolerance)?;
        let region = if region.is_empty() { Region::EMPTY } else { region };
        Ok(Outline::of(grid, &region, &how.materials, tolerance / space.cell_size, space, origin))
    }
}

impl DebrisPiece<'_, 2> {
    /// Its outline, unturned, from its [pivot](Self::pivot_in_cells). It fails for a piece whose box is too large.
    pub fn outline(&self, outlining: Outlining) -> Result<Outline> {
        let space = self.piece.space(self.terrain.space());
        self.terrain.outline_in(self.grid(), self.grid().region().grown(1), outlining, &space, self.pivot_in_cells())
    }
}

impl Terrain<3> {
    /// The mesh of a chunk, from its least corner. It depends on the cells around the chunk too, so
    /// mesh again all the chunks that a change [affects](crate::Change::affected_chunks), as a [queue](Self::mesh_queue) does.
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// let mut terrain = Terrain3::bounded([64; 3])?;
    /// terrain.deposit(Shape::cuboid([2; 3], [20; 3]), MaterialId::STONE)?;
    /// let meshing = landslip::draw::Meshing::default();
    /// let mut queue = terrain.mesh_queue(meshing);
    /// for redraw in queue.draw(&terrain, [0; 3], 8, |chunk| terrain.mesh(chunk, meshing)) {
    ///     assert_eq!(redraw.drawn.unwrap().opaque.indices.len(), 6 * 6);
    /// }
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn mesh(&self, chunk: ChunkPos<3>, meshing: Meshing) -> CellMesh {
        self.mesher(meshing).mesh(self.grid(), &[chunk], (self.space(), chunk.region().min.map(f64::from)), None)
    }

    /// The same [mesh](Self::mesh), to be made on another thread. The job shares the cells as they are.
    pub fn mesh_later(&self, chunk: ChunkPos<3>, meshing: Meshing) -> impl FnOnce() -> CellMesh + Send + use<> {
        let mut around = Grid::empty(self.region());
        for (position, cells) in self.grid().chunks_in(&chunk.region().grown(1)) {
            around.set_chunk(position, cells.clone());
        }
        self.job(around, vec![chunk], meshing, (*self.space(), chunk.region().min.map(f64::from)))
    }

    fn job(
        &self,
        grid: Grid<3>,
        chunks: Vec<ChunkPos<3>>,
        meshing: Meshing,
        (space, origin): (Space<3>, [f64; 3]),
    ) -> impl FnOnce() -> CellMesh + Send + use<> {
        let (materials, seed) = (self.state().store.materials.clone(), self.settings().seed);
        move || {
            Mesher { painter: Painter { materials: &materials, seed }, meshing }.mesh(
                &grid,
                &chunks,
                (&space, origin),
                None,
            )
        }
    }

    /// The faces of a chunk's [mesh](Self::mesh) as quads, in cells.
    pub fn quads(&self, chunk: ChunkPos<3>, meshing: Meshing) -> Vec<Quad> {
        let mut mesh = PackedMesh::default();
        self.pack_mesh(chunk, meshing, &mut mesh);
        mesh.quads().collect()
    }

    /// Writes a chunk's [quads](Self::quads) into a mesh, in eight bytes each. It is the fastest way to mesh, and
    /// allocates nothing if the mesh has been as large before.
    pub fn pack_mesh(&self, chunk: ChunkPos<3>, meshing: Meshing, mesh: &mut PackedMesh) {
        self.mesher(meshing).pack(&Subject::in_grid(self.grid(), chunk), mesh);
    }

    pub(crate) fn mesher(&self, meshing: Meshing) -> Mesher<'_> {
        Mesher { painter: self.state().painter(), meshing }
    }
}

impl DebrisPiece<'_, 3> {
    /// Its mesh, unturned, from its [pivot](Self::pivot_in_cells).
    pub fn mesh(&self, meshing: Meshing) -> CellMesh {
        self.mesh_later(meshing)()
    }

    /// A job that makes its [mesh](Self::mesh) on another thread.
    pub fn mesh_later(&self, meshing: Meshing) -> impl FnOnce() -> CellMesh + Send + use<> {
        let place = (self.piece.space(self.terrain.space()), self.pivot_in_cells());
        self.terrain.job(self.grid().clone(), self.grid().filled_chunks(), meshing, place)
    }
}
