//! Light in pictures and meshes.

use super::{Daylight, Light, LightMap};
use crate::base::error::{self, Result};
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::{ChunkPos, Region};
use crate::operations::mesh::{CellMesh, Meshing};
use crate::operations::paint::Picture;
use crate::terrain::Terrain;

impl LightMap<2> {
    /// Multiplies each pixel of a [picture of the terrain](Terrain::paint) by the light on it. It fails if the pixels
    /// are not as many as the cells.
    pub fn illuminate(&self, picture: &mut Picture, daylight: Daylight) -> Result<()> {
        let region = picture.region;
        region.validate_bulk()?;
        error::exact_length("a picture's bytes", picture.rgba.len(), 4 * region.cell_count())?;
        let cells =
            (region.min[Y]..region.max[Y]).rev().flat_map(|y| (region.min[X]..region.max[X]).map(move |x| [x, y]));
        for (pixel, cell) in picture.rgba.as_chunks_mut::<4>().0.iter_mut().zip(cells).filter(|(it, _)| it[3] != 0) {
            let light = self.smooth_at(cell.map(|part| f64::from(part) + 0.5)).under(daylight);
            for (channel, share) in pixel.iter_mut().zip(light) {
                *channel = (f32::from(*channel) * share + 0.5) as u8;
            }
        }
        Ok(())
    }

    /// An opaque picture of the light itself. Multiplied over a scene, it darkens sprites and pieces too.
    pub fn paint(&self, region: Region<2>, daylight: Daylight) -> Result<Picture> {
        region.validate_bulk()?;
        let mut picture = Picture { region, rgba: vec![u8::MAX; 4 * region.cell_count() as usize] };
        self.illuminate(&mut picture, daylight).map(|()| picture)
    }
}

impl LightMap<3> {
    /// A chunk's [mesh](Terrain::mesh) with the [light of each vertex](crate::draw::Triangles::light). Quads are split
    /// where their light varies. Mesh again each chunk whose light has changed, and those that touch it.
    pub fn mesh(&self, terrain: &Terrain<3>, chunk: ChunkPos<3>, meshing: Meshing) -> CellMesh {
        let light = |front: IVector<3>, point: Vector<3>| {
            self.field.as_ref().map_or(Light::DARK, |field| field.blend(front, point))
        };
        let place = (terrain.space(), chunk.region().min.map(f64::from));
        terrain.mesher(meshing).mesh(terrain.grid(), &[chunk], place, Some(&light))
    }
}
