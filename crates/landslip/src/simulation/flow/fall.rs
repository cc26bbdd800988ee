//! Powders and liquids fall by one cell, from the bottom up, so that a column falls as one.

use super::Step;
use super::dice::{Coins, Purpose};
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

#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn fall<const N: usize, const W: usize>(column: &mut [Tile<N, W>], kinds: &[Kind], step: &Step<N>) {
    for number in 0..column.len() {
        let (under, [tile, ..]) = column.split_at_mut(number) else { return };
        if !tile.has_movers {
            continue;
        }
        let coins = step.dice.coins(Purpose::Sinking, tile.position);
        if let Some(under) = under.last_mut() {
            fall_across(under, tile, kinds, coins);
        }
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
    for tile in column {
        tile.has_movers = false;
        for plane in &tile.planes[1..] {
            tile.has_movers |= words::any::<W>(|at| plane[at] & !tile.moved[at]);
        }
    }
}

/// The cells of a word that fall, and those that lie on something lighter. They always fall into
/// air, and sink through anything else on half of the steps.
#[inline(always)]
fn falling(
    kinds: &[Kind],
    upper: impl Fn(usize) -> u64,
    lower: impl Fn(usize) -> u64,
    coin: impl Fn() -> u64,
) -> (u64, u64) {
    let (mut heavy, mut sinking, mut fluids, mut powders) = (0, 0, 0, 0);
    for number in 1..kinds.len() {
        let is = |phase| 0u64.wrapping_sub(u64::from(kinds[number].phase == phase));
        let cells = upper(number) & !is(Phase::Gas);
        heavy |= cells;
        sinking |= cells & (fluids | powders & is(Phase::Liquid));
        fluids |= lower(number) & !is(Phase::Powder);
        powders |= lower(number) & is(Phase::Powder);
    }
    (heavy & lower(0) | if sinking == 0 { 0 } else { sinking & coin() }, sinking)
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
    let (layer, planes) = (Layout::<N>::LAYER_WORDS, &mut planes[..kinds.len()]);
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

/// The same for one material alone. Only finding the cells that fall has to go layer by layer.
#[inline(always)]
fn fall_through_air<const N: usize, const W: usize>(air: &mut Words<W>, cells: &mut Words<W>, landed: &mut Words<W>) {
    let (layer, mut fell) = (Layout::<N>::LAYER_WORDS, [0; W]);
    for at in layer..W {
        fell[at] = cells[at] & (air[at - layer] | fell[at - layer]);
    }
    landed[..W - layer].copy_from_slice(&fell[layer..]);
    for at in 0..W {
        cells[at] ^= fell[at] ^ landed[at];
        air[at] ^= fell[at] ^ landed[at];
    }
}

/// The bottom layer of a tile falls into the top one of the tile under it.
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
        (tile.changed, under.changed) = (true, true);
        if !tile.channels.are_uniform_with(&under.channels) {
            ones(swaps).for_each(|bit| tile.trade_channels(at * 64 + bit, under, top * 64 + bit));
        }
    }
}
