//! Ground samples and characters on generated hills, beside U.

use landslip::character::Footing;
use landslip::generate::Relief;
use landslip::prelude::*;

use crate::flow::plain_loop;
use crate::harness::{Benchmark, NO_TARGET, Result, expect, sides, time};
use crate::input::Numbers;

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::timed("sample-2d", NO_TARGET, || sides(sample::<2>, plain_loop)),
    Benchmark::timed("sample-3d", NO_TARGET, || sides(sample::<3>, plain_loop)),
    Benchmark::timed("walkers-2d", 4.0, || sides(|| walkers::<2>(CharacterSettings::platformer(), 70.0), plain_loop)),
    Benchmark::timed("walkers-3d", 4.0, || {
        sides(|| walkers::<3>(CharacterSettings::first_person().scaled(2.0), 9.0), plain_loop)
    }),
];

/// Loaded hills, and 1,000 points above them.
fn hills<const N: usize>() -> Result<(Terrain<N>, Vec<[f64; N]>)> {
    let (scale, reach) = if N == 2 { (4, 8000) } else { (2, 128) };
    let islands = Archipelago::V1.with_relief(Relief::SineHills).with_scale(scale)?;
    let mut terrain = Terrain::infinite(islands, 1)?;
    let mut n = Numbers::new();
    let corner = |aside: i32, y: i32| std::array::from_fn(|axis| if axis == 1 { y } else { aside });
    terrain.load_cells(Region::new(corner(-reach * 5 / 4, 0), corner(reach * 5 / 4, 48 * scale as i32)))?;
    let points = (0..1000).map(|_| {
        let mut cell: [i32; N] = std::array::from_fn(|_| n.below(2 * reach) - reach);
        cell[1] = islands.ground_level(1, cell) + 6;
        terrain.cell_center(cell)
    });
    let points = points.collect();
    Ok((terrain, points))
}

/// One `sample` near a height, with its normal.
fn sample<const N: usize>() -> Result<f64> {
    let (terrain, points) = hills::<N>()?;
    let is_right = |point: &&[f64; N]| {
        terrain.sample(Column::through(**point), Some(point[1])).is_some_and(|hit| hit.height == point[1] - 6.5)
    };
    let (right, micros) = time(|| Ok(points.iter().cycle().take(100_000).filter(is_right).count()))?;
    expect("samples that found the ground", right, 100_000).map(|()| micros / 100_000.0)
}

/// One step of each of 1,000 walkers, a tenth of whom keep jumping.
fn walkers<const N: usize>(settings: CharacterSettings<N>, speed: f64) -> Result<f64> {
    let (terrain, points) = hills::<N>()?;
    let mut walkers =
        points.iter().map(|&point| Ok(Character::new(point, settings.clone())?)).collect::<Result<Vec<_>>>()?;
    let ((), micros) = time(|| {
        for tick in 0..120 {
            for (number, walker) in walkers.iter_mut().enumerate() {
                let way = [[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.8, 0.0, 0.6], [-0.6, 0.0, -0.8]][number % (2 * N - 2)];
                let intent = Intent::walk(std::array::from_fn::<_, N, _>(|axis| way[axis] * speed));
                walker.step(&terrain, intent.with_jump(number % 10 == 0 && tick % 50 < 25), 1.0 / 60.0)?;
            }
        }
        Ok(())
    })?;
    let has_walked = |(walker, start): &(&Character<N>, [f64; N])| {
        (walker.position()[0] - start[0]).abs() > speed
            && matches!(walker.footing(), Footing::Grounded | Footing::Airborne)
    };
    expect("walkers that got on", walkers.iter().zip(points).filter(has_walked).count(), 1000).map(|()| micros / 120.0)
}
