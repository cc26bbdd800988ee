//! Powders and liquids fall by one cell, from the bottom up, so that a column falls as one.

use super::Step;
use super::dice::{Coins, Roll};
use super::tiles::{Kind, Tile, Tiles};
use super::words::{self, Words, band};
use crate::base::threads;
use crate::base::vector::Y;
use crate::data::grid::Layout;
use crate::data::grid::kernels::ones;
use crate::data::material::Phase;

pub(super) fn run<const N: usize, const W: usize>(tiles: &mut Tiles<N, W>, step: &Step<N>) {
    let columns = tiles.all.chunk_by_mut(|_, upper| upper.below.is_some());
    threads::for_each(step.shared, columns, |column| fall(column, &tiles.kinds, step));
}

/// Lets the cells fall in tiles that stand on each other, from the lowest tile.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn fall<const N: usize, const W: usize>(column: &mut [Tile<N, W>], kinds: &[Kind], step: &Step<N>) {
    for number in 0..column.len() {
        let (lower, [tile, ..]) = column.split_at_mut(number) else { return };
        if !tile.has_movers {
            continue;
        }
        let coins = step.dice.coins(Roll::Sinking, tile.position);
        if let Some(under) = lower.last_mut() {
            fall_across(under, tile, kinds, coins);
        }
        fall_in_tile(tile, kinds, coins);
    }
    for tile in column {
        tile.has_movers = has_movers(tile);
    }
}

/// Whether a tile has a cell that has not moved yet.
#[inline(always)]
fn has_movers<const N: usize, const W: usize>(tile: &Tile<N, W>) -> bool {
    let mut any = false;
    for plane in &tile.planes[1..] {
        any |= words::any::<W>(|at| plane[at] & !tile.moved[at]);
    }
    any
}

/// Lets all but the bottom layer of a tile fall, with its channels.
#[inline(always)]
fn fall_in_tile<const N: usize, const W: usize>(tile: &mut Tile<N, W>, kinds: &[Kind], coins: Coins) {
    let mut landed = [0; W];
    match &mut *tile.planes {
        [air, cells] if kinds[1].phase != Phase::Gas => fall_through_air::<N, W>(air, cells, &mut landed),
        planes => fall_within::<N, W>(planes, kinds, coins, &mut landed, tile.restless),
    }
    if words::any::<W>(|at| landed[at]) {
        words::add(tile.moved, |at| landed[at]);
        words::add(tile.restless, |at| landed[at]);
        tile.channels.swap(band(&landed), Layout::<N>::stride(Y));
        tile.changed = true;
    }
}

/// The cells of a word that fall, and the cells that lie on something lighter than they are, other than air. A cell
/// always falls into air, and sinks through anything else on half of the steps.
///
/// `upper` gives the word of each kind, and `lower` the word under it.
#[inline(always)]
fn falling(
    kinds: &[Kind],
    upper: impl Fn(usize) -> u64,
    lower: impl Fn(usize) -> u64,
    coin: impl Fn() -> u64,
) -> (u64, u64) {
    let (mut heavy, mut sinking) = (0, 0);
    // The kinds come from the lightest, so these hold what is below and lighter than the kind in hand.
    let (mut lighter_fluids, mut lighter_powders) = (0, 0);
    for kind in 1..kinds.len() {
        // All ones if the kind has the phase, which spares a branch.
        let is = |phase| u64::from(kinds[kind].phase == phase).wrapping_neg();
        let cells = upper(kind) & !is(Phase::Gas);
        heavy |= cells;
        sinking |= cells & (lighter_fluids | (lighter_powders & is(Phase::Liquid)));
        lighter_fluids |= lower(kind) & !is(Phase::Powder);
        lighter_powders |= lower(kind) & is(Phase::Powder);
    }
    let into_air = heavy & lower(0);
    let sunk = if sinking == 0 { 0 } else { sinking & coin() };
    (into_air | sunk, sinking)
}

/// Moves the cells within a tile, and notes where they land.
#[inline(always)]
fn fall_within<const N: usize, const W: usize>(
    planes: &mut [Words<W>],
    kinds: &[Kind],
    coins: Coins,
    landed: &mut Words<W>,
    restless: &mut Words<W>,
) {
    let layer = Layout::<N>::LAYER_WORDS;
    let planes = &mut planes[..kinds.len()];
    for at in layer..W {
        let (swaps, sinking) =
            falling(kinds, |kind| planes[kind][at], |kind| planes[kind][at - layer], || coins.word(at));
        for plane in &mut *planes {
            let differ = (plane[at] ^ plane[at - layer]) & swaps;
            plane[at] ^= differ;
            plane[at - layer] ^= differ;
        }
        landed[at - layer] = swaps;
        restless[at] |= sinking;
    }
}

/// [`fall_within`] for one material alone. Only finding the cells that fall has to go layer by layer.
#[inline(always)]
fn fall_through_air<const N: usize, const W: usize>(air: &mut Words<W>, cells: &mut Words<W>, landed: &mut Words<W>) {
    let layer = Layout::<N>::LAYER_WORDS;
    let mut fell = [0; W];
    for at in layer..W {
        fell[at] = cells[at] & (air[at - layer] | fell[at - layer]);
    }
    landed[..W - layer].copy_from_slice(&fell[layer..]);
    for at in 0..W {
        cells[at] ^= fell[at] ^ landed[at];
        air[at] ^= fell[at] ^ landed[at];
    }
}

/// The bottom layer of a tile falls into the top layer of the tile under it.
#[inline(always)]
fn fall_across<'a, const N: usize, const W: usize>(
    under: &mut Tile<'a, N, W>,
    tile: &mut Tile<'a, N, W>,
    kinds: &[Kind],
    coins: Coins,
) {
    let layer = Layout::<N>::LAYER_WORDS;
    for (at, top) in (0..layer).zip(W - layer..) {
        let (swaps, sinking) =
            falling(kinds, |kind| tile.planes[kind][at], |kind| under.planes[kind][top], || coins.word(at));
        tile.restless[at] |= sinking | swaps;
        if swaps == 0 {
            continue;
        }
        for (upper, lower) in tile.planes.iter_mut().zip(&mut *under.planes) {
            let differ = (upper[at] ^ lower[top]) & swaps;
            upper[at] ^= differ;
            lower[top] ^= differ;
        }
        under.moved[top] |= swaps;
        tile.changed = true;
        under.changed = true;
        if !tile.channels.are_uniform_with(&under.channels) {
            for bit in ones(swaps) {
                tile.trade_channels(at * 64 + bit, under, top * 64 + bit);
            }
        }
    }
}
