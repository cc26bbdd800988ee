//! That cost follows the work. Here the peer is the engine itself, on a smaller world or piece.

use crate::harness::{Benchmark, Result, Side, sides};
use crate::input::{self, Islands, Quarry};
use crate::{dim2, dim3};

/// The larger case may take half as long again.
const TARGET: f64 = 1.0 / 1.5;

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::timed("scale-2d", TARGET, || ten_times_wider(input::flat(2000), dim2::LEFT_BY_CUTS)),
    Benchmark::timed("scale-3d", TARGET, || ten_times_wider(input::block(), dim3::LEFT_BY_CUTS)),
    Benchmark::timed("scale-fracture", TARGET, || {
        sides(|| Ok(dim3::time_fracture(128)? / 8.0), || dim3::time_fracture(64))
    }),
];

/// The same cuts, each with its tick, in a world ten times as wide.
fn ten_times_wider<const N: usize>(small: Quarry<N>, remaining: u64) -> Result<[Side; 2]> {
    let mut large = small.clone();
    large.size[0] *= 10;
    let cuts = small.cuts.len() as f64;
    let in_small = small.stone();
    sides(
        move || {
            let (world, micros) = large.dig(Islands::Vanish)?;
            // The new stone holds a few cells at the old edge that would have fallen.
            let left = world.terrain.tally_cells(in_small)?.total();
            crate::harness::expect_near("cells that remain", left as f64, remaining as f64, 1e-4)
                .map(|()| micros / cuts)
        },
        move || Ok(small.time_digging(Islands::Vanish, remaining)? / cuts),
    )
}
