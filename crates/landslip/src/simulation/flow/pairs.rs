//! Sliding, drifting and rising, as swaps within pairs of neighbors.
//!
//! The even pairs along an axis go, and then the odd ones, in an order drawn for each layer. So no
//! cell is in two pairs at once, no amount ever changes, and neither direction comes first.

use super::Step;
use super::dice::Roll;
use super::legend::Legend;
use super::pair_search::{End, PairSearch};
use super::tiles::{Tile, Tiles};
use super::words::{self, Words, ahead, band, behind, far_face};
use crate::base::threads;
use crate::base::vector::{X, Y};
use crate::data::grid::Layout;

/// One round of pairs.
#[derive(Clone, Copy)]
struct Pass {
    number: usize,
    axis: usize,
    /// Whether it takes the pairs of each layer that the dice did not put first.
    second: bool,
}

pub(super) fn run<const N: usize, const W: usize>(tiles: &mut Tiles<N, W>, step: &Step<N>) {
    if !tiles.all.iter().any(|tile| tile.has_movers) {
        return;
    }
    let sideways = step.dice.axes::<N>().iter().flat_map(|&axis| [(axis, false), (axis, true)]);
    let upward = tiles.legend.gas.map(|_| (Y, step.dice.step % 2 == 1));
    for (number, (axis, second)) in sideways.chain(upward).enumerate() {
        swap_pairs(tiles, Pass { number, axis, second }, step);
    }
}

fn swap_pairs<const N: usize, const W: usize>(tiles: &mut Tiles<N, W>, pass: Pass, step: &Step<N>) {
    let Tiles { legend, all, pairs } = tiles;
    let busy: Vec<bool> = all
        .iter()
        .map(|tile| tile.has_movers || tile.ahead[pass.axis].is_some_and(|next| all[next].has_movers))
        .collect();
    let searched = pairs.iter_mut().enumerate().filter(|(number, _)| busy[*number]);
    threads::for_each(step.shared, searched, |(number, pairs)| find_pairs(all, number, legend, pass, step, pairs));
    let swapped = all.iter_mut().zip(&**pairs).enumerate().filter(|(number, _)| busy[*number]);
    let grains = legend.powder.filter(|_| step.flight.has_momentum && pass.axis != Y);
    let crossings = threads::map(step.shared, swapped, |(number, (tile, pairs))| {
        (number, swap_within(tile, pairs, pass.axis, grains))
    });
    let across = Layout::<N>::stride(pass.axis) * (Layout::<N>::EDGE as usize - 1);
    for (number, indices) in crossings {
        if let Some(Ok([tile, next])) = all[number].ahead[pass.axis].map(|next| all.get_disjoint_mut([number, next])) {
            for index in indices {
                tile.swap_across(index, next, index - across);
                for (tile, index) in [(&mut *tile, index), (&mut *next, index - across)] {
                    if band(tile.plane(grains)).contains(index) {
                        tile.slid.add_cell(index);
                    }
                }
            }
        }
    }
}

/// Finds the cells of a tile that change places with the next along the axis, and the cells that could.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn find_pairs<const N: usize, const W: usize>(
    all: &[Tile<N, W>],
    number: usize,
    legend: &Legend,
    pass: Pass,
    step: &Step<N>,
    out: &mut [Words<W>; 2],
) {
    let [swaps, could] = out;
    let position = all[number].position;
    let coins = step.dice.coins(Roll::Drifting(pass.number), position);
    for (slab, (swaps, could)) in swaps.as_chunks_mut().0.iter_mut().zip(could.as_chunks_mut().0).enumerate() {
        let search = PairSearch::new(all, End { tile: Some(&all[number]), slab }, legend, pass.axis);
        swaps.fill(0);
        could.fill(0);
        if pass.axis == Y {
            search.add_rising(swaps);
            *could = *swaps;
        } else {
            if !step.flight.is_flow_weightless() {
                search.add_sliding(swaps, could);
            }
            search.add_drifting(coins, step.flight.wind[pass.axis], swaps, could);
        }
    }
    keep_pairs_in_turn::<N, W>(swaps, pass, position.0[Y], step);
}

/// Keeps the even or the odd pairs of each layer, whichever go in this pass.
#[inline(always)]
fn keep_pairs_in_turn<const N: usize, const W: usize>(swaps: &mut Words<W>, pass: Pass, chunk_y: i32, step: &Step<N>) {
    const EVEN_BITS: u64 = u64::MAX / 3;
    // A vertical pair starts at every cell of every other layer, so there the layers take turns at all and at nothing.
    let (even_cells, odd_first) = match pass.axis {
        X => (EVEN_BITS, step.dice.odd_first(pass.axis, chunk_y)),
        Y => (0, EVEN_BITS),
        _ => (u64::MAX >> 32, step.dice.odd_first(pass.axis, chunk_y)),
    };
    for (layer, words) in swaps.chunks_exact_mut(Layout::<N>::LAYER_WORDS).enumerate() {
        let takes_odd = (odd_first >> layer & 1) ^ u64::from(pass.second);
        let in_turn = even_cells ^ takes_odd.wrapping_neg();
        for word in words {
            *word &= in_turn;
        }
    }
}

/// Swaps the pairs that are within a tile, and returns the cells whose partners are in the next tile. The cells of
/// the plane `grains` that it moves are noted as having slid.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn swap_within<const N: usize, const W: usize>(
    tile: &mut Tile<N, W>,
    pairs: &[Words<W>; 2],
    axis: usize,
    grains: Option<usize>,
) -> Vec<usize> {
    let [swaps, could] = pairs;
    words::add(tile.restless, |at| could[at]);
    if !words::any::<W>(|at| swaps[at]) {
        return Vec::new();
    }
    let [mut firsts, mut scratch, mut shifted] = [[0; W]; 3];
    words::set(&mut firsts, |at| swaps[at] & !far_face::<N>(axis, at));
    for plane in &mut *tile.planes {
        swap_bits::<N, W>(plane, &firsts, axis, [&mut scratch, &mut shifted]);
    }
    let seconds = &mut shifted;
    behind::<N, W>(seconds, &firsts, &[0; W], axis);
    words::add(tile.moved, |at| firsts[at] | seconds[at]);
    if let Some(grains) = grains {
        words::set(&mut scratch, |at| (firsts[at] | seconds[at]) & tile.planes[grains][at]);
        tile.slid.add(band(&scratch).trimmed());
    }
    tile.channels.swap(band(&firsts), Layout::<N>::stride(axis));
    tile.changed = true;

    let crossing = &mut scratch;
    words::set(crossing, |at| swaps[at] & !firsts[at]);
    band(crossing).trimmed().indices().collect()
}

/// Swaps the bit of each of `firsts` with the next along the axis, by flipping both where they differ. The last two
/// planes are room to work in.
#[inline(always)]
fn swap_bits<const N: usize, const W: usize>(
    plane: &mut Words<W>,
    firsts: &Words<W>,
    axis: usize,
    [differ, shifted]: [&mut Words<W>; 2],
) {
    ahead::<N, W>(shifted, plane, &[0; W], axis);
    words::set(differ, |at| (plane[at] ^ shifted[at]) & firsts[at]);
    behind::<N, W>(shifted, differ, &[0; W], axis);
    for at in 0..W {
        plane[at] ^= differ[at] | shifted[at];
    }
}
