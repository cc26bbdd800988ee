//! Flow, beside U: one tick of the plain sand loop on Rain.

use std::collections::HashMap;

use landslip::Grid;
use landslip::prelude::*;

use crate::harness::{Benchmark, NO_TARGET, Result, Side, expect, expect_near, sides, time, time_on};
use crate::input::{Numbers, Watched};

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::timed("sand-2d", 10.0, || sides(|| rain(MaterialId::SAND, true, 100), plain_loop)),
    Benchmark::timed("sand-plain", 25.0, || sides(|| rain(MaterialId::SAND, false, 100), plain_loop)),
    Benchmark::timed("sand-watched", NO_TARGET, || sides(|| rain(MaterialId::SAND, true, 1), plain_loop)),
    Benchmark::timed("water-2d", 5.0, || sides(|| rain(MaterialId::WATER, true, 100), plain_loop)),
    Benchmark::timed("sand-3d", 8.0, || sides(sand_3d, plain_loop)),
    Benchmark::timed("asleep", 2000.0, asleep),
    Benchmark::timed("mixed-2d", 0.6, || sides(|| mixed(1), plain_loop)),
    Benchmark::timed("mixed-threads", NO_TARGET, || sides(|| mixed(2), || mixed(1))),
    Benchmark::timed("materials-2d", NO_TARGET, || sides(many_materials, plain_loop)),
    Benchmark::timed("flood-2d", 1.0, || sides(|| flood([512, 400]), plain_loop)),
    Benchmark::timed("flood-3d", 1.0, || sides(|| flood([128, 64, 128]), plain_loop)),
    Benchmark::timed("scale-splash", 0.67, || sides(|| splash(512), || splash(160))),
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

/// The mean height of Rain after 100 ticks at a cell a tick: most of it has fallen 100 cells, and the rest has landed.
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

/// The cells that are not air, with those in flight.
fn all_cells<const N: usize>(world: &Watched<N>) -> impl Iterator<Item = ([i32; N], Cell)> {
    let flying = world.terrain.particles().map(|it| (it.position.map(|part| part.floor() as i32), it.contents));
    world.terrain.grid().iter().chain(flying)
}

/// The mean height that some cells have after falling freely, each onto those under it.
fn height_after_falling<const N: usize>(world: &Watched<N>, ticks: u32) -> f64 {
    let settings = world.terrain.settings();
    let fallen = settings.gravity * settings.tick_length.powi(2) * f64::from(ticks * (ticks + 1)) / 2.0;
    let mut cells: Vec<_> = all_cells(world).map(|(cell, _)| cell).collect();
    cells.sort_by_key(|cell| cell[1]);
    let mut stacks = HashMap::new();
    mean_height(cells.into_iter().map(|mut cell| {
        let stack = stacks.entry((cell[0], cell.get(2).copied())).or_insert(-1);
        *stack += 1;
        cell[1] = (cell[1] - fallen.round() as i32).max(*stack);
        cell
    }))
}

/// Times a fall, and checks that no cell is lost and that they end at a mean height.
fn time_fall<const N: usize>(mut world: Watched<N>, ticks: [u32; 2], height: f64, tolerance: f64) -> Result<f64> {
    let cells = all_cells(&world).count();
    let micros = time_ticks(&mut world, ticks, 1)?;
    expect("the cells", all_cells(&world).count(), cells)?;
    expect_near("the mean height", mean_height(all_cells(&world).map(|(cell, _)| cell)), height, tolerance)?;
    Ok(micros)
}

fn rain(material: MaterialId, momentum: bool, ticks_between_reads: u32) -> Result<f64> {
    let size = [SIDE as i32; 2];
    let mut world = poured(Watched::with_stone(size, &[])?, half_filled(size, 48, |_| material.into())?)?;
    world.expect_cells(GRAINS)?;
    world.terrain.configure(|settings| settings.momentum = momentum)?;
    let height = if momentum { height_after_falling(&world, 100) } else { HEIGHT_AFTER_RAIN };
    time_fall(world, [100, ticks_between_reads], height, 0.01)
}

fn sand_3d() -> Result<f64> {
    let size = [128, 64, 128];
    let world = poured(Watched::with_stone(size, &[])?, half_filled(size, 8, |_| MaterialId::SAND.into())?)?;
    // The sand has all landed, in a bed 28 cells deep.
    time_fall(world, [50; 2], 13.5, 0.02)
}

/// Sand under water across Flat, and a grain that falls toward them. It is dropped again whenever it lands.
fn asleep() -> Result<[Side; 2]> {
    const TICKS: u32 = 700;
    /// The ticks of a fall of 726 cells.
    const FALL: u32 = 114;
    let ours = || {
        let mut world = Watched::with_stone([4096, 2048], &[([0, 0], [4096, 1024]), ([4000, 1024], [4096, 1300])])?;
        world.terrain.deposit(Shape::cuboid([0, 1024], [4000, 1149]), MaterialId::SAND)?;
        world.terrain.deposit(Shape::cuboid([0, 1149], [4000, 1274]), MaterialId::WATER)?;
        world.terrain.tick();
        expect("whether all is asleep", world.terrain.is_quiet(), true)?;
        world.terrain.set_cell([2000, 2000], MaterialId::SAND)?;
        world.read_changes();
        let (landings, micros) = time_on(1, || {
            let mut landings = 0;
            for tick in 1..=TICKS {
                world.terrain.tick();
                if tick.is_multiple_of(FALL) {
                    // In the tick in which it lands, it may slide or sink by a cell.
                    landings += world.terrain.carve(Shape::cuboid([1998, 1274], [2003, 1275]))?.removed.total();
                    world.terrain.deposit(Shape::cuboid([1998, 1273], [2003, 1274]), MaterialId::WATER)?;
                    world.terrain.set_cell([2000, 2000], MaterialId::SAND)?;
                }
            }
            world.read_changes();
            Ok(landings)
        })?;
        world.expect_cells(4096 * 1024 + 96 * 276 + 1_000_001)?;
        expect("the landings", landings, (TICKS / FALL).into()).map(|()| micros / f64::from(TICKS))
    };
    sides(ours, plain_loop)
}

/// Rain on 512 by 512 of as many powders, liquids and gases as a game may have, each in a patch of its own.
fn many_materials() -> Result<f64> {
    let mut world = Watched::with_stone([512; 2], &[])?;
    let mut kinds = Vec::new();
    for number in 0..landslip::limits::GAME_MATERIALS as usize {
        let mut material = MaterialDef::new(format!("material {number}"), [0; 3]);
        material.phase = [Phase::Powder, Phase::Liquid, Phase::Gas][number % 3];
        material.density = 1.0 + number as f64 / 100.0;
        kinds.push(world.terrain.define_material(material)?);
    }
    let half = half_filled([512; 2], 48, |_| MaterialId::SAND.into())?;
    let patch = |[x, y]: [i32; 2]| {
        if half.get([x, y]).is_air() { MaterialId::AIR } else { kinds[(y / 32 * 16 + x / 32) as usize % kinds.len()] }
    };
    let mut world = poured(world, Grid::from_fn(half.region(), patch)?)?;
    let micros = time_ticks(&mut world, [100; 2], 1)?;
    expect("the cells", all_cells(&world).count() as u64, half.cell_count()).map(|()| micros)
}

/// The time of each tick until all is quiet.
fn ticks_until_quiet<const N: usize>(world: &mut Watched<N>) -> Result<Vec<f64>> {
    let (times, _) = time_on(1, || {
        let mut times = Vec::new();
        while !world.terrain.is_quiet() {
            expect("whether it has slept within a minute", times.len() < 3600, true)?;
            let ((), micros) = time(|| {
                world.terrain.tick();
                Ok(())
            })?;
            times.push(micros);
        }
        Ok(times)
    })?;
    world.read_changes();
    Ok(times)
}

/// A block of water runs out into three times its room. The figure is the 99th percentile of the ticks until it sleeps.
fn flood<const N: usize>(dam: [i32; N]) -> Result<f64> {
    let mut size = dam;
    (size[0], size[1]) = (3 * dam[0], dam[1] + dam[1] / 2);
    let mut world = Watched::with_stone(size, &[])?;
    world.terrain.set_preset(world.terrain.default_preset())?;
    let cells = world.terrain.deposit(Shape::cuboid([0; N], dam), MaterialId::WATER)?.added.total();
    world.read_changes();
    let mut times = ticks_until_quiet(&mut world)?;
    world.expect_cells(cells)?;
    expect("the level", world.terrain.grid().filled_region().max[1], dam[1] / 3 + 1)?;
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() * 99 / 100])
}

/// A ball of water falls into a square lake. The figure is all the ticks until it sleeps.
fn splash(width: i32) -> Result<f64> {
    let mut world = Watched::with_stone([width, 64, width], &[])?;
    world.terrain.set_preset(Preset::Voxels)?;
    world.terrain.deposit(Shape::cuboid([0; 3], [width, 20, width]), MaterialId::WATER)?;
    ticks_until_quiet(&mut world)?;
    world.terrain.deposit(Shape::ball([80, 40, 80], 5), MaterialId::WATER)?;
    let times = ticks_until_quiet(&mut world)?;
    expect("the level", world.terrain.grid().filled_region().max[1], 21).map(|()| times.iter().sum())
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
    let census = |world: &Watched<2>| {
        let mut reds = HashMap::new();
        for (_, cell) in all_cells(world) {
            let (count, sum) = reds.entry(cell.material).or_insert((0, 0));
            *count += 1;
            *sum += cell.color.map_or(0, |color| u64::from(color[0]));
        }
        reds
    };
    let before = census(&world);
    let micros = time_ticks(&mut world, [100; 2], threads)?;
    expect("the cells and their colors", census(&world), before).map(|()| micros)
}
