//! Rollback, beside copying the world.

use landslip::prelude::*;

use crate::harness::{Benchmark, Result, expect, sides, time};
use crate::input::{self, Watched};

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::timed("snapshot", 300.0, || sides(|| roll_back(1), copy_densely)),
    Benchmark::timed("scale-snapshot", 1.0 / 1.5, || sides(|| roll_back(10), || roll_back(1))),
];

/// Each Ball is carved, and rolled back, in a Block this many times as wide.
fn roll_back(widths: i32) -> Result<f64> {
    let block = input::block();
    let size = [512 * widths, 256, 512];
    let stone = [512 * widths, 128, 512];
    let mut world = Watched::with_stone(size, &[([0; 3], stone)])?;
    world.terrain.tick();
    let start = world.terrain.snapshot();
    let hash = world.terrain.state_hash();
    let (hashes, micros) = time(|| {
        let hashes = block.cuts.iter().map(|&cell| {
            world.terrain.carve(Shape::ball(world.terrain.cell_center(cell), block.radius))?;
            world.terrain.tick();
            let taken = (world.terrain.snapshot(), world.terrain.state_hash());
            world.terrain.restore(&start);
            world.read_changes();
            Ok(std::hint::black_box(taken).1)
        });
        hashes.collect::<Result<std::collections::HashSet<_>>>()
    })?;
    expect("different hashes", hashes.len(), block.cuts.len())?;
    expect("the hash at the end", world.terrain.state_hash(), hash).map(|()| micros / block.cuts.len() as f64)
}

fn copy_densely() -> Result<f64> {
    let cells: Vec<u8> = (0..512 * 256 * 512).map(|index| u8::from(index < 512 * 128 * 512)).collect();
    let (copy, micros) = time(|| Ok(cells.clone()))?;
    expect("the copy is the same", copy == cells, true).map(|()| micros)
}
