//! Flow, beside U: one tick of the plain sand loop on Rain.

use landslip::Grid;
use landslip::prelude::*;

use crate::harness::{Benchmark, NO_TARGET, Result, Side, expect, expect_near, sides, time, time_on};
use crate::input::{Numbers, Watched};

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::timed("sand-2d", 25.0, || sides(|| rain(MaterialId::SAND, 100), plain_loop)),
    Benchmark::timed("sand-watched", NO_TARGET, || sides(|| rain(MaterialId::SAND, 1), plain_loop)),
    Benchmark::timed("water-2d", 5.0, || sides(|| rain(MaterialId::WATER, 100), plain_loop)),
    Benchmark::timed("sand-3d", 8.0, || sides(sand_3d, plain_loop)),
    Benchmark::timed("asleep", 2000.0, asleep),
    Benchmark::timed("mixed-2d", NO_TARGET, || sides(|| mixed(1), plain_loop)),
    Benchmark::timed("mixed-threads", NO_TARGET, || sides(|| mixed(2), || mixed(1))),
];

const SIDE: usize = 1024;
const GRAINS: u64 = 500_548;

/// The cells of a box from a height up, each there if the next number is odd.
fn half_filled<const N: usize>(
    size: [i32; N],
    from: i32,
    mut contents: impl FnMut(&mut Numbers) -> Cell,
) -> Result<Grid<N>> {
    let mut n = Numbers::new();
    let mut region = Region::of_size(size);
    region.min[1] = from;
    let cells: Vec<_> = region.cells().map(|_| if n.below(2) == 1 { contents(&mut n) } else { Cell::AIR }).collect();
    Ok(Grid::from_cells(region, &cells)?)
}

fn mean_height<const N: usize>(cells: impl Iterator<Item = [i32; N]>) -> f64 {
    let (count, sum) = cells.fold((0.0, 0.0), |(count, sum), cell| (count + 1.0, sum + f64::from(cell[1])));
    sum / count
}

/// The mean height of Rain after 100 ticks: most of it has fallen 100 cells, and the rest has landed.
const HEIGHT_AFTER_RAIN: f64 = 436.0;

/// The yardstick U: the microseconds of one tick of the plain sand loop.
pub fn plain_loop() -> Result<f64> {
    let mut n = Numbers::new();
    let mut cells: Vec<u8> = (0..SIDE * SIDE).map(|at| u8::from(at >= 48 * SIDE && n.below(2) == 1)).collect();
    let ((), micros) = time(|| {
        for _ in 0..100 {
            for y in 1..SIDE {
                for x in 0..SIDE {
                    let here = y * SIDE + x;
                    let below = (y - 1) * SIDE + x;
                    if cells[here] == 0 {
                        continue;
                    }
                    if cells[below] == 0 {
                        cells.swap(here, below);
                    } else if x > 0 && cells[below - 1] == 0 {
                        cells.swap(here, below - 1);
                    } else if x + 1 < SIDE && cells[below + 1] == 0 {
                        cells.swap(here, below + 1);
                    }
                }
            }
        }
        Ok(())
    })?;
    let grains = || (0..SIDE * SIDE).filter(|&at| cells[at] == 1).map(|at| [0, (at / SIDE) as i32]);
    expect("the peer's grains", grains().count() as u64, GRAINS)?;
    expect_near("the peer's mean height", mean_height(grains()), HEIGHT_AFTER_RAIN, 0.01).map(|()| micros / 100.0)
}

/// The microseconds of a tick, on a pool of some threads. The changes are read after each `batch` of ticks.
fn time_ticks<const N: usize>(world: &mut Watched<N>, [ticks, batch]: [u32; 2], threads: usize) -> Result<f64> {
    let ((), micros) = time_on(threads, || {
        for _ in 0..ticks / batch {
            for _ in 0..batch {
                world.terrain.tick();
            }
            world.read_changes();
        }
        Ok(())
    })?;
    Ok(micros / f64::from(ticks))
}

fn poured<const N: usize>(mut world: Watched<N>, cells: Grid<N>) -> Result<Watched<N>> {
    world.terrain.write_cells(cells)?;
    world.read_changes();
    Ok(world)
}

fn height_of<const N: usize>(world: &Watched<N>) -> f64 {
    mean_height(world.terrain.grid().iter().map(|(cell, _)| cell))
}

fn rain(material: MaterialId, ticks_between_reads: u32) -> Result<f64> {
    let size = [SIDE as i32; 2];
    let mut world = poured(Watched::with_stone(size, &[])?, half_filled(size, 48, |_| material.into())?)?;
    let micros = time_ticks(&mut world, [100, ticks_between_reads], 1)?;
    world.expect_cells(GRAINS)?;
    expect_near("the mean height", height_of(&world), HEIGHT_AFTER_RAIN, 0.01).map(|()| micros)
}

fn sand_3d() -> Result<f64> {
    let size = [128, 64, 128];
    let mut world = poured(Watched::with_stone(size, &[])?, half_filled(size, 8, |_| MaterialId::SAND.into())?)?;
    let grains = world.terrain.grid().cell_count();
    let micros = time_ticks(&mut world, [50; 2], 1)?;
    world.expect_cells(grains)?;
    // The sand has all landed, in a bed 28 cells deep.
    expect_near("the mean height", height_of(&world), 13.5, 0.02).map(|()| micros)
}

/// Sand under water across Flat, and a grain that falls toward them.
fn asleep() -> Result<[Side; 2]> {
    let ours = || {
        let mut world = Watched::with_stone([4096, 2048], &[([0, 0], [4096, 1024]), ([4000, 1024], [4096, 1300])])?;
        world.terrain.deposit(Shape::cuboid([0, 1024], [4000, 1149]), MaterialId::SAND)?;
        world.terrain.deposit(Shape::cuboid([0, 1149], [4000, 1274]), MaterialId::WATER)?;
        world.terrain.tick();
        expect("whether all is asleep", world.terrain.is_quiet(), true)?;
        world.terrain.set_cell([2000, 2000], MaterialId::SAND)?;
        world.read_changes();
        let micros = time_ticks(&mut world, [700; 2], 1)?;
        world.expect_cells(4096 * 1024 + 96 * 276 + 1_000_001)?;
        expect("where the grain is", world.terrain.cell([2000, 1300]).material, MaterialId::SAND).map(|()| micros)
    };
    sides(ours, plain_loop)
}

/// Rain of two powders, four liquids and two gases, each cell in a color of its own.
fn mixed(threads: usize) -> Result<f64> {
    let size = [SIDE as i32; 2];
    let mut world = Watched::with_stone(size, &[])?;
    let mut kinds = vec![MaterialId::SAND, MaterialId::WATER, MaterialId::OIL];
    let own = [
        ("gravel", Phase::Powder, 1.9),
        ("brine", Phase::Liquid, 1.2),
        ("mercury", Phase::Liquid, 13.5),
        ("helium", Phase::Gas, 0.0002),
        ("argon", Phase::Gas, 0.0018),
    ];
    for (name, phase, density) in own {
        let mut material = MaterialDef::new(name, [0; 3]);
        material.phase = phase;
        material.density = density;
        kinds.push(world.terrain.define_material(material)?);
    }
    let contents = |n: &mut Numbers| Cell::colored(kinds[n.below(8) as usize], [(); 3].map(|()| n.below(256) as u8));
    let mut world = poured(world, half_filled(size, 48, contents)?)?;
    let reds = |world: &Watched<2>| {
        world.terrain.grid().iter().map(|(_, it)| it.color.map_or(0, |color| u64::from(color[0]))).sum::<u64>()
    };
    let before = (world.terrain.grid().tally(), reds(&world));
    let micros = time_ticks(&mut world, [100; 2], threads)?;
    expect("the cells and their colors", (world.terrain.grid().tally(), reds(&world)), before).map(|()| micros)
}
