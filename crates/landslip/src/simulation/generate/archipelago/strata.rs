//! The layers of each column, the sea, and ore.

use super::Biome;
use super::land::{FLOOR, Feature, Land, LandColumn};
use crate::base::math;
use crate::base::vector::{IVector, Vector, Y, horizontal_axes};
use crate::data::grid::{Layout, Region};
use crate::data::material::MaterialId;
use crate::simulation::generate::noise::Noise;
use crate::simulation::generate::{Draft, Site};

/// The depth of sand, in blocks.
pub(super) const SAND_DEPTH: i32 = 3;
/// The depth of dirt and the grass on it, in blocks.
const SOIL_DEPTH: i32 = 5;
/// The blocks of rock that are left between a cave and any sand or water.
const ROOF: i32 = 5;
/// Each box of this many blocks a side may have a lump of ore.
const ORE_SPACING: i32 = 13;

/// The y at which each layer of a column ends.
#[derive(Clone, Copy)]
pub(super) struct Strata {
    pub bedrock: i32,
    stone: i32,
    dirt: i32,
    pub top: i32,
    cover: MaterialId,
    /// The y at which caves end.
    pub roof: i32,
}

/// Fills a chunk that is above all ground, or below it.
pub(super) fn fill_beyond<const N: usize>(site: &Site<N>, draft: &mut Draft<N>) {
    if site.region().min[Y] < 0 {
        draft.fill(site.region(), MaterialId::BEDROCK);
    }
}

/// The chunk's columns, in the order of the cells of a layer.
pub(super) fn survey<const N: usize>(land: &Land, site: &Site<N>) -> Vec<Strata> {
    let layer = |mut cells: Region<N>| {
        (cells.min[Y], cells.max[Y]) = (0, 1);
        cells
    };
    let around = layer(site.region().grown(1));
    let columns: Vec<LandColumn> = around.iter().map(|cell| land.column(cell)).collect();
    let scale = land.scale;
    let floor = Noise::new(land.seed, Feature::Floor as u64);
    let near_floor = site.region().min[Y] < (FLOOR + 16) * scale;

    let strata = layer(site.region()).iter().map(|cell| {
        let column @ LandColumn { top, biome } = columns[around.cell_number(cell)];
        let beside = horizontal_axes::<N>().flat_map(|axis| [-1, 1].map(|step| cell + Vector::along(axis, step)));
        let lowest = beside.map(|cell| columns[around.cell_number(cell)].top).fold(top, i32::min);
        let (cover, [stone, dirt]) = match biome {
            Biome::MOUNTAINS => (MaterialId::STONE, [0, 0]),
            _ if land.is_green(column) => (MaterialId::GRASS, [SOIL_DEPTH, 1]),
            // Sand would slide off a steeper step.
            _ if lowest >= top - 1 => (MaterialId::SAND, [SAND_DEPTH; 2]),
            _ => (MaterialId::STONE, [0, 0]),
        };
        let bumps = || floor.at(cell.as_f64() / f64::from(7 * scale)).clamp(-1.0, 1.0);
        // In 2D a cave that came out on both sides would cut a peak off.
        let has_mouths = N == 3 && biome == Biome::MOUNTAINS;
        Strata {
            bedrock: (FLOOR + 4) * scale + if near_floor { math::floor(bumps() * f64::from(4 * scale)) } else { 0 },
            stone: top - stone * scale,
            dirt: top - dirt * scale,
            top,
            cover,
            roof: if has_mouths { top + 8 * scale } else { lowest - (SAND_DEPTH + ROOF) * scale },
        }
    });
    strata.collect()
}

pub(super) fn lay<const N: usize>(columns: &[Strata], site: &Site<N>, draft: &mut Draft<N>) {
    let bottom = site.region().min[Y];
    let lowest_dirt = columns.iter().map(|column| column.stone).fold(i32::MAX, i32::min);
    let [highest, highest_bedrock] =
        columns.iter().fold([0, i32::MIN], |[top, bedrock], column| [top.max(column.top), bedrock.max(column.bedrock)]);
    if bottom >= highest {
        return;
    }
    for (y, layer) in (bottom..highest).zip(draft.bytes().chunks_exact_mut(Layout::<N>::stride(Y))) {
        if (highest_bedrock..lowest_dirt).contains(&y) {
            layer.fill(byte(MaterialId::STONE));
            continue;
        }
        for (cell, column) in layer.iter_mut().zip(columns) {
            *cell = byte(match y {
                _ if y < column.bedrock => MaterialId::BEDROCK,
                _ if y < column.stone => MaterialId::STONE,
                _ if y < column.dirt => MaterialId::DIRT,
                _ if y < column.top => column.cover,
                ..0 => MaterialId::WATER,
                _ => MaterialId::AIR,
            });
        }
    }
}

/// Lumps of crystal in the stone below the sea's level.
pub(super) fn scatter_ore<const N: usize>(land: &Land, site: &Site<N>, draft: &mut Draft<N>) {
    let side = ORE_SPACING * land.scale;
    let scale = f64::from(land.scale);
    for place in site.region().in_boxes_of(side).iter().filter(|place| place[Y] < 0) {
        let mut random = land.random(Feature::Ore).at(place);
        if random.below(3) != 0 {
            continue;
        }
        let radii: Vector<N> = Vector::from_fn(|_| (1.7 + 0.6 * random.signed()) * scale);
        let center: IVector<N> =
            Vector::from_fn(|axis| place[axis] * side + 3 * land.scale + random.below(side - 6 * land.scale));
        for cell in Region::of_cell(center).grown(3 * land.scale).intersection(&site.region()).iter() {
            let away: Vector<N> = Vector::from_fn(|axis| f64::from(cell[axis] - center[axis]) / radii[axis]);
            if away.length_squared() <= 1.0 && draft.get(cell.into()).material == MaterialId::STONE {
                draft.set(cell.into(), MaterialId::CRYSTAL);
            }
        }
    }
}

/// The byte of a standard material is its id.
#[inline]
fn byte(standard: MaterialId) -> u8 {
    standard.to_bits() as u8
}
