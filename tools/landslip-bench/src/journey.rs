//! A long walk through an infinite world that is saved on the way, beside a short one.

use landslip::prelude::*;
use landslip_io::WorldFile;
use tempfile::TempDir;

use crate::harness::{Benchmark, NO_TARGET, Result, Side, Unit, expect, sides, time};
use crate::heap::held_by;

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark { name: "walk-memory", target: NO_TARGET, unit: Unit::Bytes, sides: || both(memory) },
    Benchmark::timed("walk-open", NO_TARGET, || both(opening)),
];

/// In cells. Both walks end at the origin, so the same chunks are loaded.
const LONG: i32 = 100_000;
const SHORT: i32 = 2000;
const SIGHT: i32 = 64;
const STRIDE: usize = 4;
const TICKS_BETWEEN_SAVES: u64 = 300;

fn both(side: fn(i32) -> Result<Side>) -> Result<[Side; 2]> {
    sides(side(LONG)?, side(SHORT)?)
}

fn on_the_ground(x: i32) -> [i32; 3] {
    [x, Archipelago::V1.ground_level(1, [x, 0, 0]), 0]
}

/// Digs a trench along the ground, and keeps the file open.
fn walk(length: i32) -> Result<(Terrain3, WorldFile<3>, TempDir)> {
    let folder = tempfile::tempdir()?;
    let (mut terrain, mut file) =
        (Terrain3::infinite(Archipelago::V1, 1)?, WorldFile::create(folder.path().join("walk.slip"))?);
    for place in (-length..=0).step_by(STRIDE).map(on_the_ground) {
        terrain.set_viewer(ViewerId(0), place, SIGHT)?;
        terrain.carve(Shape::ball(place, 3))?;
        terrain.tick();
        if terrain.tick_count().is_multiple_of(TICKS_BETWEEN_SAVES) {
            file.save(&terrain, [])?;
        }
    }
    file.save(&terrain, [])?;
    file.wait().map(|()| (terrain, file, folder)).map_err(Into::into)
}

fn check(terrain: &Terrain3, length: i32) -> Result<()> {
    let [x, y, z] = on_the_ground(-length);
    let start = terrain.copy_cells(Region::of_cell([x, y - 2, z]))?.get([x, y - 2, z]);
    expect(
        "the start of the trench is solid",
        MaterialFilter::SOLID.includes(start.material, terrain.materials()),
        false,
    )
}

fn memory(length: i32) -> Result<Side> {
    let (walked, bytes) = held_by(|| walk(length));
    check(&walked?.0, length)?;
    Ok(Box::new(move || Ok(bytes)))
}

fn opening(length: i32) -> Result<Side> {
    let (terrain, file, folder) = walk(length)?;
    drop((terrain, file));
    Ok(Box::new(move || {
        let (opened, micros) = time(|| {
            let (file, mut world) = WorldFile::<3>::open(folder.path().join("walk.slip"), &Default::default())?;
            world.terrain.tick();
            Ok((world, file))
        })?;
        check(&opened.0.terrain, length).map(|()| micros)
    }))
}
