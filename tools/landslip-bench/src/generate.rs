//! Infinite worlds, beside U.

use landslip::ChunkPos;
use landslip::prelude::*;
use landslip::save::SaveCursor;

use crate::flow::plain_loop;
use crate::harness::{Benchmark, NO_TARGET, Result, expect, sides, time, time_on};

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::timed("generate-2d", 1.5, || sides(screen, || Ok(10.0 * plain_loop()?))),
    Benchmark::timed("generate-3d", 8.0, || sides(surface_chunks, plain_loop)),
    Benchmark::timed("travel-3d", NO_TARGET, || sides(travel, plain_loop)),
    Benchmark::timed("save-stall", NO_TARGET, || sides(save_stall, plain_loop)),
];

const SEED: u64 = 1;

/// At this scale the ground goes down past the bottom of the screen.
fn screen() -> Result<f64> {
    let screen = Region::new([-960, -540], [960, 540]);
    let (picture, micros) = time_on(1, || {
        let mut terrain = Terrain2::infinite(Archipelago::V1.with_scale(6)?, SEED)?;
        terrain.load_cells(screen)?;
        Ok(terrain.paint_cells(screen)?)
    })?;
    let painted = picture.rgba.as_chunks::<4>().0.iter().filter(|pixel| pixel[3] != 0).count();
    expect("whether about half is painted", (900_000..1_300_000).contains(&painted), true).map(|()| micros)
}

/// Chunks that have both a tree and a cave in them.
fn surface_chunks() -> Result<f64> {
    static CHUNKS: std::sync::OnceLock<Vec<ChunkPos<3>>> = std::sync::OnceLock::new();
    let scout = Terrain3::infinite(Archipelago::V1, SEED)?;
    let has_both = |chunk: &ChunkPos<3>| {
        let is_cave = |cells: &Grid3, cell: [i32; 3]| {
            cells.get(cell).is_air() && cell[1] < Archipelago::V1.ground_level(SEED, cell)
        };
        scout.copy_cells(chunk.region()).is_ok_and(|cells| {
            cells.tally().count(MaterialId::WOOD) > 0
                && chunk.region().cells().step_by(7).any(|cell| is_cave(&cells, cell))
        })
    };
    let chunks = CHUNKS
        .get_or_init(|| Region::new([-960, 0, -960], [960, 1, 960]).chunks().filter(has_both).take(256).collect());
    expect("chunks with a tree and a cave", chunks.len(), 256)?;

    let mut terrain = Terrain3::infinite(Archipelago::V1, SEED)?;
    let ((), micros) = time_on(1, || {
        for chunk in chunks {
            terrain.load_cells(chunk.region())?;
        }
        Ok(())
    })?;
    expect("loaded chunks", terrain.loaded_chunks().len(), 256)?;
    expect("a balanced ledger", terrain.ledger().is_balanced(), true).map(|()| micros / 256.0)
}

fn at_home() -> Result<Terrain3> {
    let mut terrain = Terrain3::infinite(Archipelago::V1, SEED)?;
    terrain.set_viewer(ViewerId(0), [0, 10, 0], 128)?;
    terrain.load_in_view();
    terrain.tick();
    Ok(terrain)
}

/// The 99th percentile of a tick, for a viewer that flies out to sea at 30 cells a second.
fn travel() -> Result<f64> {
    let mut terrain = at_home()?;
    let (mut ticks, _) = time_on(2, || {
        let tick = |tick| {
            terrain.set_viewer(ViewerId(0), [-0.5 * f64::from(tick), 10.0, 0.0], 128)?;
            let start = std::time::Instant::now();
            terrain.tick();
            Ok(start.elapsed().as_secs_f64() * 1e6)
        };
        (0..1200).map(tick).collect::<Result<Vec<_>>>()
    })?;
    ticks.sort_by(f64::total_cmp);
    expect("whether it kept up", terrain.is_loaded(Region::of_cell([-600, 10, 0]).grown(64)), true)
        .map(|()| ticks[1188])
}

/// What a save costs the thread that ticks, which is a clone.
fn save_stall() -> Result<f64> {
    let mut terrain = at_home()?;
    terrain.carve(Shape::cuboid([-512, -40, -512], [512, -38, 512]))?;
    terrain.mark_start();
    let (clone, micros) = time(|| Ok(terrain.clone()))?;
    expect("changed chunks", SaveCursor::default().changes(&clone).written.len(), 1024).map(|()| micros)
}
