//! Terrains and random input that several tests share.

use std::array::from_fn;

use fastrand::Rng;
use landslip::prelude::*;
use landslip::{Impact, Island, Materials};

use crate::plain::Solid;

pub const STONE: MaterialId = MaterialId::STONE;
pub const RED: [u8; 3] = [200, 30, 30];

/// A point of a side view. 3D puts it at `z`.
pub fn at<const N: usize, T: Copy>(x: T, y: T, z: T) -> [T; N] {
    from_fn(|axis| [x, y, z][axis])
}

/// How deep a side view is in 3D.
pub fn depth<const N: usize>() -> u64 {
    if N == 2 { 1 } else { 4 }
}

/// An empty side view.
pub fn stage<const N: usize>(width: i32, height: i32) -> Terrain<N> {
    Terrain::bounded(at(width, height, 4)).unwrap()
}

/// A box through the whole depth of a side view.
pub fn block<const N: usize>([x0, y0]: [i32; 2], [x1, y1]: [i32; 2]) -> Shape<N> {
    Shape::cuboid(at(x0, y0, 0), at(x1, y1, 4))
}

/// A side view with boxes of stone.
pub fn built<const N: usize>(width: i32, height: i32, boxes: &[[i32; 4]]) -> Terrain<N> {
    let mut terrain = stage(width, height);
    for &[x0, y0, x1, y1] in boxes {
        terrain.fill(block([x0, y0], [x1, y1]), STONE).unwrap();
    }
    terrain.mark_start();
    terrain
}

/// Makes a terrain's pieces fall square to the grid and settle, at the gravity of pixels.
pub fn falling<const N: usize>(mut terrain: Terrain<N>) -> Terrain<N> {
    terrain.set_preset(Preset::Pixels).unwrap();
    terrain.configure(|settings| (settings.motion, settings.landing) = (Motion::Fall, Landing::Settle)).unwrap();
    terrain
}

/// Spawns a box of stone in a side view.
pub fn throw<const N: usize>(terrain: &mut Terrain<N>, [x0, y0, x1, y1]: [i32; 4], [vx, vy]: [f64; 2]) -> DebrisId {
    let grid = landslip::Grid::from_fn(Region::of_size(at(x1 - x0, y1 - y0, 4)), |_| STONE).unwrap();
    terrain.spawn_debris(Shape::stamp(Stamp::new(grid), at(x0, y0, 0)), at(vx, vy, 0.0)).unwrap()[0]
}

pub fn change_material<const N: usize>(
    terrain: &mut Terrain<N>,
    id: MaterialId,
    change: impl FnOnce(&mut MaterialDef),
) {
    terrain.change_material(id, change).unwrap();
}

/// Ticks until all is quiet, checking the ledger each time, and returns the events.
#[track_caller]
pub fn settle<const N: usize>(terrain: &mut Terrain<N>) -> Vec<TerrainEvent<N>> {
    settle_within(terrain, 2000)
}

/// The same for what takes longer, such as a fire.
#[track_caller]
pub fn settle_within<const N: usize>(terrain: &mut Terrain<N>, ticks: u32) -> Vec<TerrainEvent<N>> {
    let mut events = Vec::new();
    for _ in 0..ticks {
        terrain.tick();
        assert!(terrain.ledger().is_balanced(), "{:?}", terrain.ledger());
        events.extend_from_slice(terrain.events());
        if terrain.is_quiet() {
            return events;
        }
    }
    panic!("still moving: {terrain:?}");
}

pub fn islands<const N: usize>(events: &[TerrainEvent<N>]) -> Vec<&Island<N>> {
    events
        .iter()
        .filter_map(|event| if let TerrainEvent::Detached(island) = event { Some(island) } else { None })
        .collect()
}

pub fn impacts<const N: usize>(events: &[TerrainEvent<N>]) -> Vec<&Impact<N>> {
    events
        .iter()
        .filter_map(|event| if let TerrainEvent::Impact(impact) = event { Some(impact) } else { None })
        .collect()
}

/// An empty terrain of a few chunks around zero, whose sides are not chunk borders.
pub fn around_zero<const N: usize>(rng: &mut Rng) -> Terrain<N> {
    let reach = if N == 2 { 40..90 } else { 8..22 };
    let shift: [i32; N] = from_fn(|_| [0, 0, 20, -20][rng.usize(..4)]);
    let min = from_fn(|axis| shift[axis] - rng.i32(reach.clone()));
    let region = Region::new(min, from_fn(|axis| shift[axis] + rng.i32(reach.clone())));
    Terrain::from_grid(&landslip::Grid::new(region).unwrap(), Materials::default()).unwrap()
}

/// A point in or just outside a region. Half are on a lattice, where shapes end on cell centers.
pub fn random_point<const N: usize>(rng: &mut Rng, region: Region<N>) -> [f64; N] {
    let exact = rng.bool();
    from_fn(|axis| {
        let fraction = if exact { f64::from(rng.u8(..2)) / 2.0 } else { rng.f64() };
        f64::from(rng.i32(region.min[axis] - 3..region.max[axis] + 3)) + fraction
    })
}

pub fn random_solid<const N: usize>(rng: &mut Rng, region: Region<N>, size: i32) -> Solid<N> {
    let a = random_point(rng, region);
    let b = random_point(rng, Region::of_cell(a.map(|part| part as i32)).grown(2 * size));
    let radius = f64::from(rng.i32(0..=size)) + if rng.bool() { rng.f64() } else { 0.0 };
    match rng.u8(..3) {
        0 => Solid::Ball(a, radius),
        1 => Solid::Cuboid(from_fn(|axis| a[axis].min(b[axis])), from_fn(|axis| a[axis].max(b[axis]))),
        _ => Solid::Capsule(a, b, radius / 2.0),
    }
}

pub fn random_cell(rng: &mut Rng) -> Cell {
    use MaterialId as M;
    let materials = [STONE, STONE, STONE, M::DIRT, M::WOOD, M::CRYSTAL, M::SAND, M::WATER, M::OIL, M::SMOKE];
    let material = if rng.u8(..30) == 0 { M::BEDROCK } else { materials[rng.usize(..materials.len())] };
    if rng.u8(..3) == 0 { Cell::colored(material, [rng.u8(..3), 0, 0]) } else { material.into() }
}

/// Shapes of all kinds of material, around zero.
pub fn jumble<const N: usize>(rng: &mut Rng) -> Terrain<N> {
    let mut terrain = around_zero(rng);
    for _ in 0..rng.u8(4..30) {
        let solid = random_solid(rng, terrain.region(), if N == 2 { 24 } else { 7 });
        terrain.fill(solid.shape(), random_cell(rng)).unwrap();
    }
    terrain.mark_start();
    terrain
}
