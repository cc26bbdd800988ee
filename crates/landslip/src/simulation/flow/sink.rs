//! Powders and liquids sink by one cell through what is lighter, from the bottom up, so that a column goes as one.
//!
//! A cell sinks on half of the steps. With no momentum this is also how it falls, on every step, into air.

use super::Step;
use super::dice::{Coins, Roll};
use super::legend::{AIR, Legend};
use super::tiles::{Tile, Tiles};
use super::words::{self, Words, band};
use crate::base::threads;
use crate::base::vector::Y;
use crate::data::grid::Layout;

pub(super) fn run<const N: usize, const W: usize>(tiles: &mut Tiles<N, W>, step: &Step<N>) {
    let columns = tiles.all.chunk_by_mut(|_, upper| upper.below.is_some());
    threads::for_each(step.shared, columns, |column| sink(column, &tiles.legend, step));
}

/// Lets the cells sink in tiles that stand on each other, from the lowest tile.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn sink<const N: usize, const W: usize>(column: &mut [Tile<N, W>], legend: &Legend, step: &Step<N>) {
    let enters_air = !step.flight.has_momentum;
    let may_sink = enters_air || (legend.kinds.len() > 1 && !step.flight.is_flow_weightless());
    for number in (0..column.len()).filter(|_| may_sink) {
        let (lower, [tile, ..]) = column.split_at_mut(number) else { return };
        if !tile.has_movers {
            continue;
        }
        let rule = Sinking { legend, coins: step.dice.coins(Roll::Sinking, tile.position), enters_air };
        if let Some(under) = lower.last_mut() {
            rule.across(under, tile);
        }
        rule.within(tile);
    }
    for tile in column.iter_mut().filter(|tile| tile.has_movers || tile.changed) {
        let may_slide = tile.has_loose_liquid || legend.has_layers;
        let mut planes = [legend.powder, legend.liquid.filter(|_| may_slide), legend.gas].into_iter().flatten();
        tile.has_movers = planes.any(|plane| words::any::<W>(|at| tile.planes[plane][at] & !tile.moved[at]));
    }
}

#[derive(Clone, Copy)]
struct Sinking<'a> {
    legend: &'a Legend,
    coins: Coins,
    enters_air: bool,
}

impl Sinking<'_> {
    /// The cells of word `at` that go down, and those that could have. `upper` gives the word of each plane, and `lower`
    /// the word under it. Only the `resting` pairs take part.
    #[inline(always)]
    fn of_word(self, at: usize, upper: impl Fn(usize) -> u64, lower: impl Fn(usize) -> u64, resting: u64) -> [u64; 2] {
        let heavy = [self.legend.powder, self.legend.liquid].into_iter().flatten().fold(0, |all, it| all | upper(it));
        if heavy & resting == 0 {
            return [0; 2];
        }
        let into_air = if self.enters_air { heavy & lower(AIR) } else { 0 };
        let could = self.legend.sinking(upper, lower) & resting;
        [into_air | if could == 0 { 0 } else { could & self.coins.word(at) }, could]
    }

    /// Lets all but the bottom layer of a tile sink, with its channels.
    #[inline(always)]
    fn within<const N: usize, const W: usize>(self, tile: &mut Tile<N, W>) {
        let layer = Layout::<N>::LAYER_WORDS;
        let mut landed = [0; W];
        let falling = tile.falling.unwrap_or(&[0; W]);
        match &mut *tile.planes {
            [air, cells] if self.legend.gas.is_none() => fall_through_air::<N, W>(air, cells, &mut landed),
            planes => {
                for at in layer..W {
                    let resting = !(falling[at] | falling[at - layer]);
                    let [swaps, could] = self.of_word(at, |it| planes[it][at], |it| planes[it][at - layer], resting);
                    tile.restless[at] |= could;
                    landed[at - layer] = swaps;
                    for plane in planes.iter_mut().filter(|_| swaps != 0) {
                        let differ = (plane[at] ^ plane[at - layer]) & swaps;
                        plane[at] ^= differ;
                        plane[at - layer] ^= differ;
                    }
                }
            }
        }
        if words::any::<W>(|at| landed[at]) {
            words::add(tile.moved, |at| landed[at]);
            words::add(tile.restless, |at| landed[at]);
            tile.channels.swap(band(&landed), Layout::<N>::stride(Y));
            tile.changed = true;
        }
    }

    /// The bottom layer of a tile sinks into the top layer of the tile under it.
    #[inline(always)]
    fn across<'a, const N: usize, const W: usize>(self, under: &mut Tile<'a, N, W>, tile: &mut Tile<'a, N, W>) {
        let layer = Layout::<N>::LAYER_WORDS;
        for (at, top) in (0..layer).zip(W - layer..) {
            let resting = !(tile.falling()[at] | under.falling()[top]);
            let [swaps, could] = self.of_word(at, |it| tile.planes[it][at], |it| under.planes[it][top], resting);
            tile.restless[at] |= could | swaps;
            if swaps != 0 {
                under.moved[top] |= swaps;
                tile.swap_down(at, under, top, swaps);
            }
        }
    }
}

/// For one material alone, with no momentum. Only finding the cells that fall has to go layer by layer.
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
