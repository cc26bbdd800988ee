//! Outlines beside imageproc, and meshes beside binary-greedy-meshing.

use std::collections::BTreeSet;

use binary_greedy_meshing as bgm;
use image::{GrayImage, Luma};
use imageproc::contours::find_contours;
use imageproc::geometry::approximate_polygon_dp;
use landslip::ChunkPos;
use landslip::draw::{Meshing, Outlining};
use landslip::prelude::*;

use crate::harness::{Benchmark, NO_TARGET, Result, Side, expect, expect_near, sides, time};
use crate::input::flat;

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::timed("outline-2d", 3.0, outlines),
    Benchmark::timed("mesh-3d", 1.5, || quads(false)),
    Benchmark::timed("mesh-shaded", NO_TARGET, || quads(true)),
];

fn area(ring: impl Iterator<Item = [f64; 2]> + Clone) -> f64 {
    ring.clone().zip(ring.cycle().skip(1)).map(|(from, to)| (from[0] * to[1] - from[1] * to[0]) / 2.0).sum()
}

fn outlines() -> Result<[Side; 2]> {
    let quarry = flat(2000);
    let mut terrain = Terrain2::bounded([4096, 2048])?;
    terrain.deposit(Shape::cuboid([0, 0], quarry.stone().max), MaterialId::STONE)?;
    for &cell in &quarry.cuts {
        terrain.carve(Shape::ball(terrain.cell_center(cell), quarry.radius))?;
    }
    let chunks = Vec::from_iter(quarry.stone().chunks());
    let cells = terrain.grid().cell_count() as f64;
    // The peer finds no outer border that runs along the image's own, so it has a margin.
    let image = |chunk: &ChunkPos<2>| {
        let cells = chunk.region();
        let corner = chunk.region().grown(1).min;
        let is_solid = |cell| cells.contains(cell) && !terrain.cell(cell).is_air();
        GrayImage::from_fn(66, 66, |x, y| Luma([u8::from(is_solid([corner[0] + x as i32, corner[1] + y as i32]))]))
    };
    let images = Vec::from_iter(chunks.iter().map(image));

    let ours = move || {
        let outline = |chunk: &ChunkPos<2>| Ok(terrain.outline(chunk.region(), Outlining::within(1))?);
        let (outlines, micros) = time(|| chunks.iter().map(outline).collect::<Result<Vec<_>>>())?;
        let rings = outlines.iter().flat_map(|it| &it.polygons).flat_map(|it| it.rings());
        let found = rings.map(|ring| area(ring.iter().map(|point| point.map(f64::from)))).sum();
        expect_near("the area", found, cells, 0.01).map(|()| micros / chunks.len() as f64)
    };
    let peer = move || {
        let simplified =
            |image| find_contours::<i32>(image).into_iter().map(|it| approximate_polygon_dp(&it.points, 1.0, true));
        let (rings, micros) = time(|| Ok(Vec::from_iter(images.iter().flat_map(simplified))))?;
        let found: f64 =
            rings.iter().map(|ring| area(ring.iter().map(|point| [point.x, point.y].map(f64::from)))).sum();
        // Its outlines run through the centers of the outermost cells.
        expect_near("the peer's area", found.abs(), cells, 0.12).map(|()| micros / images.len() as f64)
    };
    sides(ours, peer)
}

/// Hills of grass and dirt over stone, with caves.
fn hills([x, y, z]: [i32; 3]) -> MaterialId {
    let [x, y, z] = [x, y, z].map(f64::from);
    let depth = 22.0 + 4.0 * (x / 5.0).sin() + 3.0 * (z / 4.0).cos() - y;
    match depth {
        _ if depth < 0.0 || (x / 3.5).sin() * (y / 3.0).sin() * (z / 4.0).sin() > 0.38 => MaterialId::AIR,
        ..1.0 => MaterialId::GRASS,
        ..4.0 => MaterialId::DIRT,
        _ => MaterialId::STONE,
    }
}

fn quads(occlusion: bool) -> Result<[Side; 2]> {
    const REPEATS: u32 = 200;
    let chunk = ChunkPos([0; 3]);
    let terrain = Terrain3::from_grid(&Grid3::from_fn(chunk.region().grown(32), hills)?, Default::default())?;
    expect_near("the share that is solid", terrain.tally_cells(chunk.region())?.total() as f64 / 32768.0, 0.6, 0.1)?;
    let open_sides = |[x, y, z]: [i32; 3]| {
        let around = [[x - 1, y, z], [x + 1, y, z], [x, y - 1, z], [x, y + 1, z], [x, y, z - 1], [x, y, z + 1]];
        around.into_iter().filter(|&cell| hills(cell) == MaterialId::AIR).count() as u64
    };
    let faces: u64 = chunk.region().cells().filter(|&cell| hills(cell) != MaterialId::AIR).map(open_sides).sum();

    let mut meshing = Meshing::default();
    meshing.occlusion = occlusion;
    let ours = move || {
        let (quads, micros) =
            time(|| Ok((0..REPEATS).fold(Vec::new(), |_, _| std::hint::black_box(terrain.quads(chunk, meshing)))))?;
        let covered = quads.iter().map(|quad| u64::from(quad.size[0]) * u64::from(quad.size[1])).sum();
        expect("faces", covered, faces).map(|()| micros / f64::from(REPEATS))
    };

    // The peer's cells run along z first, then x, then y.
    let voxels = Vec::from_iter(chunk.region().grown(1).cells().map(|[z, y, x]| hills([x, y, z]).to_bits()));
    let peer = move || {
        let mut mesher = bgm::Mesher::<32>::new();
        let none = BTreeSet::new();
        let clear = vec![0; 34 * 34];

        let ((), micros) = time(|| {
            for _ in 0..REPEATS {
                mesher.clear();
                mesher.fast_mesh(&voxels, &bgm::compute_opaque_mask::<32>(&voxels, &none), &clear);
            }
            Ok(())
        })?;
        let covered = mesher.quads.iter().flatten().map(|quad| quad.width() * quad.height()).sum();
        expect("the peer's faces", covered, faces).map(|()| micros / f64::from(REPEATS))
    };
    sides(ours, peer)
}
