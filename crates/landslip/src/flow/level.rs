//! Pressure: a body of liquid moves its highest cells to the lowest places that it can reach.
//!
//! Every such move is downward, so a body always comes to rest, and is then level to one cell.

use std::array::from_fn;

use super::Step;
use super::dice::Purpose;
use crate::grid::{Grid, Region, lowest_first};
use crate::material::{Phase, Tally};
use crate::math;
use crate::settings::Side;

/// How many cells a liquid runs along the ground in one step.
const RUN: i32 = 6;

/// A cell of liquid, and where it goes.
pub(super) type Transfer<const N: usize> = ([i32; N], [i32; N]);

/// The places that a liquid can run to from a cell at its edge: through more of itself, along the
/// ground and down its steps, and over a brink. A deep one right beside it is left to sliding.
#[inline]
pub(super) fn run_out<const N: usize>(
    mut cell: [i32; N],
    way: [i32; N],
    terrain: &Region<N>,
    is_open: impl Fn([i32; N]) -> bool,
    is_same: impl Fn([i32; N]) -> bool,
    mut place: impl FnMut([i32; N]),
) {
    let mut on_ground = false;
    for _ in 0..RUN {
        if !terrain.contains(cell) {
            return;
        }
        cell = math::add(cell, way);
        let below = math::sub(cell, math::along(1, 1));
        match is_open(cell) {
            false if !on_ground && is_same(cell) => continue,
            false => return,
            true if !is_open(below) => {}
            true if !is_open(math::sub(below, math::along(1, 1))) => cell = below,
            true if on_ground => return place(below),
            true => return,
        }
        place(cell);
        on_ground = true;
    }
}

/// Pairs a body's top cells with lower places. Each of the one has to be above some of the other,
/// and each of the other below some of the one.
///
/// Half of the top cells go in a step, the furthest first, so that a thin sheet drains whole. The
/// nearest places are filled first.
pub(super) fn plan<const N: usize>(tops: Vec<[i32; N]>, mut places: Vec<[i32; N]>, step: &Step<N>) -> Vec<Transfer<N>> {
    places.sort_unstable_by_key(|&cell| lowest_first(cell));
    places.dedup();
    let count = tops.len().div_ceil(2).min(places.len());
    let (from, to) = (first(&tops, count, &places, -1, step), first(&places, count, &tops, 1, step));
    from.into_iter().zip(to).take_while(|(from, to)| from[1] > to[1]).collect()
}

/// The first `count` of some cells by height and then by distance from the middle of `others`,
/// both times `sign`. Ties go by chance, so that neither side is favored.
fn first<const N: usize>(
    cells: &[[i32; N]],
    count: usize,
    others: &[[i32; N]],
    sign: i64,
    step: &Step<N>,
) -> Vec<[i32; N]> {
    let middle: [f64; N] =
        from_fn(|axis| others.iter().map(|cell| i64::from(cell[axis])).sum::<i64>() as f64 / others.len() as f64);
    let random = step.dice.stream(Purpose::Levelling);
    let ranked = cells.iter().map(|&cell| {
        let distance: f64 =
            (0..N).step_by(2).map(|axis| f64::from(cell[axis]) - middle[axis]).map(|gap| gap * gap).sum();
        (sign * i64::from(cell[1]), sign * distance.to_bits() as i64, random.at(cell).next(), cell)
    });
    let mut ranked: Vec<_> = ranked.collect();
    if count < ranked.len() {
        ranked.select_nth_unstable(count);
        ranked.truncate(count);
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(.., cell)| cell).collect()
}

/// Makes the transfers of every body, each unless an earlier one has taken its cells. What goes
/// past an open side is added to `left`.
pub(super) fn carry_out<const N: usize>(
    grid: &mut Grid<N>,
    mut transfers: Vec<(Transfer<N>, u8)>,
    step: &Step<N>,
    left: &mut Vec<(Side, Tally)>,
    mut changed: impl FnMut([i32; N]),
) {
    transfers.sort_unstable_by_key(|((from, _), _)| lowest_first(*from));
    for ((from, to), liquid) in transfers {
        let (moving, displaced) = (grid.packed(from), grid.packed(to));
        if moving.byte != liquid || !step.rules.gives_way(displaced.byte, liquid) {
            continue;
        }
        for (cell, contents) in [(to, moving), (from, displaced)] {
            if let Some(side) = step.flight.side_passed(&Region::of_cell(cell)) {
                side.tally(left).add(liquid, 1u32);
            } else {
                grid.put(cell, step.rules.phase(contents.byte).unwrap_or(Phase::Gas), contents);
                changed(cell);
            }
        }
    }
}
