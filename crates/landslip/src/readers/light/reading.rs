//! Asking for the light at a cell, at a point, or in a chunk.

use super::samples::RUN;
use super::{Field, Light, LightMap};
use crate::base::math;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{ChunkPos, Region};

impl<const N: usize> LightMap<N> {
    /// The light at a cell, as of the last update. In 3D an opaque cell is dark, so ask for the cell in front of a face.
    ///
    /// All around a bounded terrain is open sky. What is not loaded is open sky from the generator's
    /// [sky level](crate::generate::Generator::sky_level) up, and dark below it.
    pub fn at(&self, cell: impl Into<[i32; N]>) -> Light {
        self.field.as_ref().map_or(Light::DARK, |field| field.at(Vector(cell.into())))
    }

    /// The light at a point that is measured in cells, blended from the samples around it. It does not reach around the
    /// edge of an opaque cell. To light a face in 3D, ask half a cell in front of it.
    pub fn smooth_at(&self, point_in_cells: impl Into<[f64; N]>) -> Light {
        let point = Vector(point_in_cells.into());
        let cell = point.floor();
        match &self.field {
            Some(field) if field.region.contains(cell) => field.blend(cell, point),
            _ => self.at(cell),
        }
    }

    /// The cells along a side of one sample of light, as of the last update: 4 for pixels, and else 1.
    pub fn sample_size(&self) -> i32 {
        self.field.as_ref().map_or(1, |field| field.lattice.size() as i32)
    }

    /// Every [sample](Self::sample_size) of a chunk, for a texture. They go along x, then z, then y.
    pub fn samples(&self, chunk: ChunkPos<N>) -> Vec<Light> {
        let Some(field) = &self.field else {
            return vec![Light::DARK; Region::of_size([ChunkPos::<N>::EDGE; N]).cell_count() as usize];
        };
        let (lattice, region) = (field.lattice, chunk.region());
        let all = 0..lattice.runs() * RUN;
        if !field.region.meets(&region) {
            return vec![Light::OPEN_SKY; all.end];
        }
        let Some(tile) = field.tiles.get(&chunk) else {
            let columns = 0..lattice.layer_runs() * RUN;
            let levels = Vec::from_iter(columns.map(|index| field.sky.level(lattice.cells(chunk, index).min)));
            let heights = (region.min[Y]..region.max[Y]).step_by(lattice.size());
            return heights.flat_map(|y| levels.iter().map(move |&level| sky_if(y >= level))).collect();
        };
        let mut samples = Vec::from_iter(all.map(|index| Light::from_bytes(tile.light.get(index).to_le_bytes())));
        if !field.region.encloses(&region) {
            for (index, sample) in samples.iter_mut().enumerate() {
                if !field.region.meets(&lattice.cells(chunk, index)) {
                    *sample = Light::OPEN_SKY;
                }
            }
        }
        samples
    }

    /// The light of all a chunk's [samples](Self::samples), if it is known without reading them that they are the same.
    pub fn uniform_light(&self, chunk: ChunkPos<N>) -> Option<Light> {
        let field = self.field.as_ref()?;
        let light = Light::from_bytes(field.tiles.get(&chunk)?.light.uniform()?.to_le_bytes());
        (light == Light::OPEN_SKY || field.region.encloses(&chunk.region())).then_some(light)
    }

    /// The chunks that are lit, in no order: all of a bounded terrain, and those of an infinite one that are loaded.
    pub fn chunks(&self) -> impl Iterator<Item = ChunkPos<N>> {
        self.field.iter().flat_map(|field| field.tiles.keys().copied())
    }
}

impl<const N: usize> Field<N> {
    #[inline]
    fn at(&self, cell: IVector<N>) -> Light {
        if !self.region.contains(cell) {
            return Light::OPEN_SKY;
        }
        match self.tiles.get(&ChunkPos::of_cell(cell)) {
            Some(tile) => Light::from_bytes(tile.light.get(self.lattice.index(cell)).to_le_bytes()),
            None => {
                let first = cell.map(|part| part >> self.lattice.shift << self.lattice.shift);
                sky_if(first[Y] >= self.sky.level(first.into()))
            }
        }
    }

    fn stops_light(&self, cell: IVector<N>) -> bool {
        self.tiles.get(&ChunkPos::of_cell(cell)).is_none_or(|tile| tile.loss.get(self.lattice.index(cell)) == u8::MAX)
    }

    /// Blends the sample of a cell with those toward a point in it, or on its border.
    pub(super) fn blend(&self, cell: IVector<N>, point: Vector<N>) -> Light {
        if !self.region.contains(cell) {
            return Light::OPEN_SKY;
        }
        let size = self.lattice.size() as i32;
        let off_center: [f64; N] =
            math::each(|axis| point[axis] / f64::from(size) - f64::from(cell[axis] >> self.lattice.shift) - 0.5);
        let (mut sum, mut total, mut reached) = ([0.0; 4], 0.0, 0u8);
        for corner in 0..1usize << N {
            let (mut other, mut weight, mut is_reached) = (cell, 1.0, corner == 0);
            for axis in 0..N {
                if corner >> axis & 1 == 0 {
                    weight *= 1.0 - off_center[axis].abs();
                    continue;
                }
                weight *= off_center[axis].abs();
                let next = cell[axis] + if off_center[axis] < 0.0 { -size } else { size };
                other[axis] = next.clamp(self.region.min[axis], self.region.max[axis] - 1);
                is_reached |= reached >> (corner ^ 1 << axis) & 1 == 1;
            }
            if !is_reached || weight == 0.0 {
                continue;
            }
            let light = self.at(other);
            // What stops light is dark, and would make every corner dark too.
            let is_wall = light == Light::DARK && self.stops_light(other);
            reached |= u8::from(corner == 0 || !is_wall) << corner;
            if !is_wall {
                total += weight;
                sum = math::each(|channel| sum[channel] + weight * f64::from(light.to_bytes()[channel]));
            }
        }
        if total > 0.0 { Light::from_bytes(sum.map(|part| (part / total + 0.5) as u8)) } else { Light::DARK }
    }
}

fn sky_if(is_sky: bool) -> Light {
    if is_sky { Light::OPEN_SKY } else { Light::DARK }
}
