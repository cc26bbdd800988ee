//! Outlines beside imageproc, and meshes beside binary-greedy-meshing.

use std::collections::{BTreeSet, HashMap};

use binary_greedy_meshing as bgm;
use image::{GrayImage, Luma};
use imageproc::contours::find_contours;
use imageproc::geometry::approximate_polygon_dp;
use landslip::ChunkPos;
use landslip::draw::{Meshing, Outlining, PackedMesh, ViewMesher, ViewSettings};
use landslip::prelude::*;

use crate::harness::{Benchmark, Result, Side, Unit, expect, expect_near, sides, time};
use crate::input::flat;

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::timed("outline-2d", 3.0, outlines),
    Benchmark::timed("mesh-3d", 1.5, || quads(false)),
    Benchmark::timed("mesh-shaded", 2.0, || quads(true)),
    Benchmark { name: "far-3d", target: 100.0, unit: Unit::Bytes, sides: || sides(far_view, every_chunk_as_triangles) },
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
        let mut mesh = PackedMesh::default();
        let ((), micros) = time(|| {
            for _ in 0..REPEATS {
                terrain.pack_mesh(chunk, meshing, std::hint::black_box(&mut mesh));
            }
            Ok(())
        })?;
        let covered = mesh.quads().map(|quad| u64::from(quad.size[0]) * u64::from(quad.size[1])).sum();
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

/// The radius of the far view, and of what is simulated in it.
const FAR: u32 = 512;
const SIMULATED: u32 = 112;

/// The world, loaded to a radius around an eye that stands on the ground at its origin.
fn islands(radius: u32) -> Result<(Terrain3, [i32; 3])> {
    let mut terrain = Terrain3::infinite(Archipelago::V1, 1)?;
    let eye = [0, Archipelago::V1.ground_level(1, [0; 3]) + 2, 0];
    terrain.set_viewer(ViewerId(0), eye, radius)?;
    terrain.load_in_view();
    Ok((terrain, eye))
}

fn far_view() -> Result<f64> {
    let (terrain, eye) = islands(SIMULATED)?;
    let mut view = ViewMesher::new(Meshing::default());
    view.configure(ViewSettings::to_distance(FAR))?;
    let mut meshes = HashMap::new();
    loop {
        view.draw(&terrain, [eye], 256, |remesh| {
            drop(meshes.insert((remesh.chunk, remesh.layer), remesh.mesh.clone()))
        })?;
        if view.is_idle() {
            break;
        }
    }
    let mut roofed = BTreeSet::new();
    for ((chunk, _), mesh) in &meshes {
        for quad in mesh.quads().filter(|quad| quad.side == landslip::Side::Top) {
            let [x, _, z] = std::array::from_fn(|axis| chunk.region().min[axis] + i32::from(quad.cell[axis]));
            roofed.extend(Region::new([x, z], [x + i32::from(quad.size[0]), z + i32::from(quad.size[1])]).cells());
        }
    }
    let columns =
        Region::of_cell([0, 0]).grown(FAR as i32).cells().filter(|[x, z]| (x * x + z * z) as u32 <= FAR * FAR);
    expect("columns with no ground or water drawn", columns.filter(|column| !roofed.contains(column)).count(), 0)?;
    let bytes = |mesh: &PackedMesh| {
        mesh.parts.iter().map(|it| size_of_val(&it[..])).sum::<usize>() + size_of_val(&mesh.looks[..])
    };
    Ok(meshes.values().map(bytes).sum::<usize>() as f64)
}

fn every_chunk_as_triangles() -> Result<f64> {
    let (terrain, _) = islands(FAR)?;
    let mut bytes = 0;
    for mesh in terrain.grid().filled_chunks().into_iter().map(|chunk| terrain.mesh(chunk, Meshing::default())) {
        for part in mesh.parts() {
            bytes += size_of_val(&part.positions[..]) + size_of_val(&part.normals[..]) + size_of_val(&part.colors[..]);
            bytes +=
                size_of_val(&part.materials[..]) + size_of_val(&part.openness[..]) + size_of_val(&part.indices[..]);
        }
    }
    Ok(bytes as f64)
}
