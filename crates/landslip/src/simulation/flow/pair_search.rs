//! Which neighbors along an axis may change places. A pair is named by its first cell.

use super::dice::Coins;
use super::legend::{AIR, Legend, is_less};
use super::tiles::Tile;
use super::words::{self, Words, ahead};
use crate::data::grid::Layout;

/// The most words in a layer of a chunk.
const LAYER: usize = Layout::<3>::LAYER_WORDS;

/// The tile at one end of the pairs, and the tile under it. A missing tile is closed and empty.
#[derive(Clone, Copy)]
pub(super) struct End<'t, 'a, const N: usize, const W: usize> {
    tile: Option<&'t Tile<'a, N, W>>,
    under: Option<&'t Tile<'a, N, W>>,
}

impl<'t, 'a, const N: usize, const W: usize> End<'t, 'a, N, W> {
    #[inline(always)]
    pub fn new(all: &'t [Tile<'a, N, W>], number: Option<usize>) -> Self {
        let tile = number.map(|number| &all[number]);
        Self { tile, under: tile.and_then(|tile| tile.below).map(|below| &all[below]) }
    }
}

/// The planes of a tile that the rules read.
#[derive(Clone, Copy)]
struct Planes<'t, const W: usize> {
    all: &'t [Words<W>],
    air: &'t Words<W>,
    powder: &'t Words<W>,
    liquid: &'t Words<W>,
    /// The liquid that may slide into air.
    loose_liquid: &'t Words<W>,
    gas: &'t Words<W>,
    stiff: &'t Words<W>,
    moved: &'t Words<W>,
    falling: &'t Words<W>,
    curtain: &'t Words<W>,
}

impl<'t, const W: usize> Planes<'t, W> {
    #[inline(always)]
    fn of<const N: usize>(tile: Option<&'t Tile<N, W>>, legend: &Legend) -> Self {
        let plane = |plane| tile.map_or(&[0; W], |tile| tile.plane(plane));
        Self {
            all: tile.map_or(&[], |tile| tile.planes),
            air: plane(Some(AIR)),
            powder: plane(legend.powder),
            liquid: plane(legend.liquid),
            loose_liquid: plane(legend.liquid.filter(|_| tile.is_some_and(|tile| tile.has_loose_liquid))),
            gas: plane(legend.gas),
            stiff: plane(legend.stiff),
            moved: tile.map_or(&[0; W], |tile| tile.moved),
            falling: tile.map_or(&[0; W], Tile::falling),
            curtain: tile.map_or(&[0; W], Tile::curtain),
        }
    }
}

/// One bit for the first and for the second cell of each pair.
type Both<const W: usize> = [Words<W>; 2];

pub(super) struct PairSearch<'t, 'a, const N: usize, const W: usize> {
    pub ends: [End<'t, 'a, N, W>; 2],
    pub legend: &'t Legend,
    pub axis: usize,
}

impl<'t, const N: usize, const W: usize> PairSearch<'t, '_, N, W> {
    /// Some bit of the two cells of each pair. `word` gives it for a word of a tile.
    #[inline(always)]
    fn both(&self, word: impl Fn(&Planes<'t, W>, usize) -> u64) -> Both<W> {
        let [own, beyond] = [0, 1].map(|end| Planes::of(self.ends[end].tile, self.legend));
        let mut both = [words::each(|at| word(&own, at)), [0; W]];
        let [first, second] = &mut both;
        ahead::<N, W>(second, first, &words::each(|at| word(&beyond, at)), self.axis);
        both
    }

    /// The same bit of the cells under the two. `both` is what [`Self::both`] gave for this `word`.
    #[inline(always)]
    fn under_both(&self, both: &Both<W>, word: impl Fn(&Planes<'t, W>, usize) -> u64) -> Both<W> {
        let layer = Layout::<N>::LAYER_WORDS;
        let mut tops = [[0; LAYER]; 2];
        for (top, end) in tops.iter_mut().zip(self.ends) {
            let planes = Planes::of(end.under, self.legend);
            for at in 0..layer {
                top[at] = word(&planes, W - layer + at);
            }
        }
        let mut next = [0; LAYER];
        ahead::<N, LAYER>(&mut next, &tops[0], &tops[1], self.axis);
        let mut under = [[0; W]; 2];
        for (end, top) in [&tops[0], &next].into_iter().enumerate() {
            under[end][..layer].copy_from_slice(&top[..layer]);
            under[end][layer..].copy_from_slice(&both[end][..W - layer]);
        }
        under
    }

    #[inline(always)]
    fn has_any(&self, word: impl Fn(&Planes<'t, W>, usize) -> u64) -> bool {
        let [own, beyond] = [0, 1].map(|end| Planes::of(self.ends[end].tile, self.legend));
        words::any::<W>(|at| word(&own, at) | word(&beyond, at))
    }

    /// A powder or a liquid slides into a lighter cell, if the cell below that is lighter too or has just moved.
    #[inline(always)]
    pub fn add_sliding(&self, swaps: &mut Words<W>, could: &mut Words<W>) {
        let is_open = |it: &Planes<W>, at: usize| it.air[at] | it.gas[at];
        let is_soft = |it: &Planes<W>, at: usize| it.air[at] | it.gas[at] | it.moved[at];
        let is_loose = |it: &Planes<W>, at: usize| (it.powder[at] | it.loose_liquid[at]) & !it.moved[at];
        let (open, loose) = (self.both(is_open), self.both(is_loose));
        let mut gives_below = self.under_both(&self.both(is_soft), is_soft);
        // For each end, the cells that can slide to the other.
        let mut sliding = [[0; W]; 2];
        if self.legend.has_layers && self.has_any(|it, at| (it.powder[at] | it.liquid[at]) & !it.moved[at]) {
            self.find_displacing(&mut gives_below, &mut sliding);
        }
        for (from, to) in [(0, 1), (1, 0)] {
            words::add(&mut sliding[from], |at| loose[from][at] & open[to][at] & gives_below[to][at]);
        }
        words::add(could, |at| sliding[0][at] | sliding[1][at]);
        if self.ends.iter().any(|end| end.tile.is_some_and(|tile| tile.curtain.is_some())) {
            let curtain = self.both(|it, at| it.curtain[at]);
            for (from, to) in [(0, 1), (1, 0)] {
                sliding[from] = words::each(|at| sliding[from][at] & !curtain[to][at]);
            }
        }
        if self.legend.stiff.is_some() {
            let stiff = self.both(|it, at| it.stiff[at]);
            words::add(swaps, |at| (sliding[0][at] & !stiff[0][at]) | (sliding[1][at] & !stiff[1][at]));
        } else {
            words::add(swaps, |at| sliding[0][at] | sliding[1][at]);
        }
    }

    /// Finds the cells that slide into a lighter powder or liquid, and adds to `gives_below` where one of those is under
    /// the other end. A liquid takes the place of a lighter powder, but a powder does not.
    #[inline(always)]
    fn find_displacing(&self, gives_below: &mut Both<W>, sliding: &mut Both<W>) {
        // For each end, whether it is lighter than the other end, and whether the cell under it is.
        let [mut lighter, mut lighter_below] = [[[0; W]; 2]; 2];
        for plane in self.legend.ranks.clone() {
            let bit = |it: &Planes<W>, at: usize| it.all.get(plane).unwrap_or(&[0; W])[at];
            let bits = self.both(bit);
            let under = self.under_both(&bits, bit);
            for (from, to) in [(0, 1), (1, 0)] {
                for at in 0..W {
                    lighter[to][at] = is_less(bits[to][at], bits[from][at], lighter[to][at]);
                    lighter_below[to][at] = is_less(under[to][at], bits[from][at], lighter_below[to][at]);
                }
            }
        }
        let is_powder = |it: &Planes<W>, at: usize| it.powder[at] & !it.falling[at];
        let is_liquid = |it: &Planes<W>, at: usize| it.liquid[at] & !it.falling[at];
        let (powder, liquid, moved) = (self.both(is_powder), self.both(is_liquid), self.both(|it, at| it.moved[at]));
        let (on_powder, on_liquid) = (self.under_both(&powder, is_powder), self.under_both(&liquid, is_liquid));
        for (from, to) in [(0, 1), (1, 0)] {
            for at in 0..W {
                let may_displace = |powder_there: u64, liquid_there: u64| {
                    (powder[from][at] & liquid_there) | (liquid[from][at] & (liquid_there | powder_there))
                };
                gives_below[to][at] |= lighter_below[to][at] & may_displace(on_powder[to][at], on_liquid[to][at]);
                let displaces = lighter[to][at] & may_displace(powder[to][at], liquid[to][at]);
                sliding[from][at] = displaces & gives_below[to][at] & !moved[from][at];
            }
        }
    }

    /// A gas drifts into air by chance, and more often with the `wind` than against it.
    #[inline(always)]
    pub fn add_drifting(&self, coins: Coins, wind: f64, swaps: &mut Words<W>, could: &mut Words<W>) {
        let is_free_gas = |it: &Planes<W>, at: usize| it.gas[at] & !it.moved[at];
        if self.legend.gas.is_none() || !self.has_any(is_free_gas) {
            return;
        }
        let (gas, air) = (self.both(is_free_gas), self.both(|it, at| it.air[at]));
        for at in 0..W {
            let (forward, backward) = (gas[0][at] & air[1][at], gas[1][at] & air[0][at]);
            let pairs = forward | backward;
            if pairs == 0 {
                continue;
            }
            could[at] |= pairs;
            let blown = if wind == 0.0 { 0 } else { coins.blown(at, wind) };
            let downwind = if wind > 0.0 { forward } else { backward };
            swaps[at] |= (pairs & coins.drifting::<N>(at) & !blown) | (downwind & blown);
        }
    }

    /// A gas rises through air and heavier gases.
    #[inline(always)]
    pub fn add_rising(&self, swaps: &mut Words<W>) {
        let own = Planes::of(self.ends[0].tile, self.legend);
        if !words::any::<W>(|at| own.gas[at] & !own.moved[at]) {
            return;
        }
        let mut is_lighter = [0; W];
        for plane in self.legend.ranks.clone() {
            let [lower, upper] = self.both(|it, at| it.all.get(plane).unwrap_or(&[0; W])[at]);
            is_lighter = words::each(|at| is_less(lower[at], upper[at], is_lighter[at]));
        }
        let ([_, air], [_, gas]) = (self.both(|it, at| it.air[at]), self.both(|it, at| it.gas[at]));
        words::add(swaps, |at| own.gas[at] & !own.moved[at] & (air[at] | (gas[at] & is_lighter[at])));
    }
}
