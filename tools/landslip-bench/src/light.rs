//! Relighting after edits and torches, beside U.

use landslip::light::LightMap;
use landslip::prelude::*;

use crate::flow::plain_loop;
use crate::harness::{Benchmark, Result, expect, sides, time};
use crate::input::Numbers;

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::timed("light-2d", 8.0, || sides(relight::<2>, plain_loop)),
    Benchmark::timed("light-3d", 8.0, || sides(relight::<3>, plain_loop)),
];

const EDITS: usize = 1000;
const SEED: u64 = 1;

/// The 99th percentile of the updates after each edit, in 1920x1080 pixels or within a radius of 112 blocks. By turns an
/// edit digs a hole, puts a torch in that, builds a ball of stone, and puts up a torch on the surface or takes one away.
fn relight<const N: usize>() -> Result<f64> {
    let (scale, aside, down, radius) = if N == 2 { (4, 940, 200, 12) } else { (1, 64, 24, 2) };
    let islands = Archipelago::V1.with_scale(scale)?;
    let mut terrain = Terrain::<N>::infinite(islands, SEED)?;
    if N == 2 {
        let corner = |sign: i32| std::array::from_fn(|axis| sign * [960, 540][axis]);
        terrain.load_cells(Region::new(corner(-1), corner(1)))?;
    } else {
        terrain.set_viewer(ViewerId(0), [0; N], 112)?;
        terrain.load_in_view();
    }
    let mut light = LightMap::default();
    light.update(&terrain)?;

    let (mut n, mut torches, mut hole) = (Numbers::new(), Vec::new(), [0; N]);
    let (mut times, mut relit) = (Vec::new(), 0);
    for edit in 0..EDITS {
        let mut cell: [i32; N] = std::array::from_fn(|_| n.below(2 * aside) - aside);
        cell[1] = islands.ground_level(SEED, cell);
        match edit % 4 {
            0 => {
                cell[1] -= n.below(down);
                hole = cell;
                terrain.carve(Shape::ball(terrain.cell_center(hole), radius))?;
            }
            1 => {
                terrain.set_cell(hole, MaterialId::TORCH)?;
                torches.push(hole);
            }
            2 => {
                cell[1] += n.below(down);
                terrain.deposit(Shape::ball(terrain.cell_center(cell), radius), MaterialId::STONE)?;
            }
            _ => {
                // A torch's light goes furthest in the open.
                if edit % 8 == 3 {
                    terrain.set_cell(cell, MaterialId::TORCH)?;
                    torches.push(cell);
                } else {
                    terrain.set_cell(torches.swap_remove(n.below(torches.len() as i32) as usize), Cell::AIR)?;
                }
            }
        }
        let (changed, micros) = time(|| Ok(light.update(&terrain)?))?;
        relit += usize::from(!changed.is_empty());
        times.push(micros);
    }

    let mut fresh = LightMap::default();
    let wrong = fresh.update(&terrain)?.into_iter().filter(|&chunk| fresh.samples(chunk) != light.samples(chunk));
    expect("chunks that differ from a rebuild", wrong.count(), 0)?;
    expect("most edits changed the light", relit > EDITS / 2, true)?;
    times.sort_by(f64::total_cmp);
    Ok(times[EDITS * 99 / 100])
}
