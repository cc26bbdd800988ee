//! A terrain's light on the GPU, in one texture of entries of two words. A change of light or of the hour writes only to
//! that, and touches no mesh or material.
//!
//! The first row has the place of a box of chunks around the eye, and the daylight. Next is a table of those chunks. An
//! entry of it has the place of the chunk's samples, or else zero and one light for all of them. The samples come last.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use landslip::light::Light;
use landslip::{ChunkPos, Region, Terrain3};

use super::uploads::{PageAssets, WIDTH};
use crate::light::TerrainLight3;
use crate::vectors::{point, vec3};

const EDGE: i32 = ChunkPos::<3>::EDGE;
/// The chunks along each side of the box. `surface.wgsl` has this too.
const BOX: IVec3 = ivec3(32, 16, 32);
const TABLE: u32 = (BOX.x * BOX.y * BOX.z) as u32;
/// The entries for one chunk's samples.
const BRICK: u32 = (EDGE * EDGE * EDGE / 2) as u32;
/// The most rows that every GPU allows.
const ROWS: u32 = 2048;
const BRICKS: u32 = (WIDTH * ROWS - WIDTH - TABLE) / BRICK;

pub(super) struct Volume {
    pub image: Handle<Image>,
    /// The first chunk of the box.
    corner: Option<IVec3>,
    header: [f32; 12],
    table: Vec<[u32; 2]>,
    /// Where the samples of each chunk are, and the places that have none.
    bricks: HashMap<ChunkPos<3>, u32>,
    free: Vec<u32>,
}

impl Volume {
    pub fn new(assets: &mut PageAssets) -> Self {
        let free = (0..BRICKS).rev().map(|brick| WIDTH + TABLE + brick * BRICK).collect();
        Self {
            image: assets.image(WIDTH, ROWS),
            corner: None,
            header: default(),
            table: default(),
            bricks: default(),
            free,
        }
    }

    pub fn update(&mut self, terrain: &Terrain3, light: &Ref<TerrainLight3>, eye: Vec3, assets: &mut PageAssets) {
        let middle = IVec3::from(ChunkPos::of_cell(terrain.world_to_cell(point::<3>(eye)).unwrap_or([0; 3])).0);
        let corner = middle - BOX / 2;
        if self.corner.replace(corner) != Some(corner) || light.is_added() || !light.changed_chunks().is_empty() {
            self.arrange(light, corner, assets);
        }

        let place =
            vec3(terrain.cells_to_world(ChunkPos(corner.into()).region()).min).extend(terrain.cell_size() as f32);
        let [sky, ambient] =
            [light.daylight().sky, light.daylight().ambient].map(|color| Vec3::from(color).extend(0.0));
        let header = bytemuck::cast([place, sky, ambient].map(|it| it.to_array()));
        if std::mem::replace(&mut self.header, header) != header {
            assets.write(&self.image, 0, bytemuck::cast_slice(&header).iter().copied());
        }
    }

    /// Gives the bricks to the nearest chunks whose light varies, and writes what has changed.
    fn arrange(&mut self, light: &Ref<TerrainLight3>, corner: IVec3, assets: &mut PageAssets) {
        let number = |chunk: ChunkPos<3>| (IVec3::from(chunk.0) - corner).dot(ivec3(1, BOX.x * BOX.z, BOX.x)) as usize;
        let mut table = vec![[0, word(Light::OPEN_SKY)]; TABLE as usize];
        let mut varied = Vec::new();
        for chunk in light.chunks().filter(|chunk| Region::new(corner, corner + BOX).contains(chunk.0)) {
            match light.uniform_light(chunk) {
                Some(uniform) => table[number(chunk)][1] = word(uniform),
                None => varied.push(chunk),
            }
        }
        varied.sort_unstable_by_key(|&chunk| (IVec3::from(chunk.0).distance_squared(corner + BOX / 2), chunk));
        for far in varied.split_off(varied.len().min(BRICKS as usize)) {
            table[number(far)][1] = word(rough_light(light, far));
        }

        let mut old = std::mem::take(&mut self.bricks);
        self.bricks.extend(varied.iter().filter_map(|chunk| old.remove_entry(chunk)));
        self.free.extend(old.into_values());
        for chunk in varied {
            let known = self.bricks.get(&chunk).copied();
            let Some(brick) = known.or_else(|| self.free.pop()) else { continue };
            if known.is_none() || light.is_added() || light.changed_chunks().binary_search(&chunk).is_ok() {
                let samples = light.samples(chunk);
                assets.write(&self.image, brick, samples.as_chunks().0.iter().map(|pair: &[Light; 2]| pair.map(word)));
            }
            self.bricks.insert(chunk, brick);
            table[number(chunk)][0] = brick;
        }
        if table != self.table {
            assets.write(&self.image, WIDTH, table.iter().copied());
            self.table = table;
        }
    }
}

fn word(light: Light) -> u32 {
    u32::from_le_bytes(light.to_bytes())
}

/// One light for a far chunk: the open sky if that is over some of its top, so that land is lit and caves are not.
fn rough_light(light: &TerrainLight3, chunk: ChunkPos<3>) -> Light {
    let first = IVec3::from(chunk.region().min) + ivec3(0, EDGE, 0);
    let mut over = Region::of_size([3, 1, 3]).cells().map(|step| first + IVec3::from(step) * (EDGE / 2 - 1));
    if over.any(|cell| light.at(cell).sky > 0) { Light::OPEN_SKY } else { Light::DARK }
}
