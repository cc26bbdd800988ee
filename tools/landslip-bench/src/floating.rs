//! Pieces in water, beside U.

use landslip::prelude::*;

use crate::flow::plain_loop;
use crate::harness::{Benchmark, Result, expect, sides, time_on};
use crate::input::{Numbers, Watched};

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::timed("resting", 200.0, || sides(resting, plain_loop)),
    Benchmark::timed("afloat-2d", 2.0, || sides(afloat, plain_loop)),
];

/// A grain falls again and again into a pond where 1,000 pieces sleep, with 1,000 more on the shore.
fn resting() -> Result<f64> {
    const TICKS: u32 = 700;
    const FALL: u32 = 100;
    let mut world = basin([4096, 512], &[([0, 0], [4096, 64]), ([2046, 64], [2050, 160])])?;
    for (column, row) in (0..200).flat_map(|column| (0..10).map(move |row| (column, row))) {
        let [x, y] = [24 + 20 * column + 40 * (column / 100), 64 + 6 * row];
        world.terrain.spawn_prop(Shape::cuboid([x, y], [x + 12, y + 6]), MaterialId::STONE, [0, 0])?;
    }
    // Water goes around pieces once they are at rest.
    settle(&mut world.terrain)?;
    world.terrain.deposit(Brush::new(Shape::cuboid([0, 64], [2046, 150])).air_only(), MaterialId::WATER)?;
    settle(&mut world.terrain)?;
    world.read_changes();
    let ((), micros) = time_on(1, || {
        for tick in 0..TICKS {
            if tick.is_multiple_of(FALL) {
                world.terrain.set_cell([1000, 500], MaterialId::SAND)?;
            }
            world.terrain.tick();
        }
        world.read_changes();
        Ok(())
    })?;
    expect("the sleepers", world.terrain.all_debris().filter(|piece| piece.is_asleep()).count(), 2000)?;
    expect("the grains", world.terrain.ledger().terrain.count(MaterialId::SAND), (TICKS / FALL).into())?;
    Ok(micros / f64::from(TICKS))
}

/// As in the piles, nothing breaks, so that the pieces can be counted.
fn basin(size: [i32; 2], stone: &[([i32; 2], [i32; 2])]) -> Result<Watched<2>> {
    let mut world = Watched::with_stone(size, stone)?;
    world.terrain.configure(|it| (it.motion, it.landing, it.breaking) = (Motion::Tumble, Landing::Rest, false))?;
    Ok(world)
}

fn settle(terrain: &mut Terrain2) -> Result<()> {
    let is_quiet = (0..6000).any(|_| {
        terrain.tick();
        terrain.is_quiet()
    });
    expect("whether all is asleep", is_quiet, true)
}

/// Eight rows of 25 pieces of about 100 cells drop into a lake.
fn afloat() -> Result<f64> {
    const TICKS: u32 = 600;
    let (mut world, mut numbers) = (basin([1024, 512], &[([0, 0], [1024, 8])])?, Numbers::new());
    world.terrain.deposit(Shape::cuboid([0, 8], [1024, 208]), MaterialId::WATER)?;
    for (column, row) in (0..25).flat_map(|column| (0..8).map(move |row| (column, row))) {
        let [x, y] = [8 + 40 * column + numbers.below(16), 216 + 16 * row];
        let [width, height] = [10 + numbers.below(10), 5 + numbers.below(5)];
        world.terrain.spawn_prop(Shape::cuboid([x, y], [x + width, y + height]), MaterialId::WOOD, [0, 0])?;
    }
    world.read_changes();
    let ((), micros) = time_on(1, || {
        for _ in 0..TICKS {
            world.terrain.tick();
        }
        world.read_changes();
        Ok(())
    })?;
    let afloat = world.terrain.all_debris().filter(|piece| piece.pose().position[1] > 160.0);
    expect("the pieces that float", afloat.count(), 200)?;
    expect("whether the ledger balances", world.terrain.ledger().is_balanced(), true)?;
    Ok(micros / f64::from(TICKS))
}
