//! Which neighbors along an axis may change places. A pair is named by its first cell.

use super::dice::Coins;
use super::legend::{AIR, Legend, is_less};
use super::tiles::Tile;
use super::words::{self, Words, ahead};
use crate::base::vector::Y;
use crate::data::grid::Layout;

/// The most words in a layer of a chunk.
const LAYER: usize = Layout::<3>::LAYER_WORDS;

/// The words that are searched at once: a chunk in 2D, and four of its layers in 3D. Most such slabs have no surface in
/// them, and are passed over.
pub(super) const SLAB: usize = 64;
pub(super) type Slab = Words<SLAB>;

/// A slab of a tile. One with no tile is closed and empty.
#[derive(Clone, Copy)]
pub(super) struct End<'t, 'a, const N: usize, const W: usize> {
    pub tile: Option<&'t Tile<'a, N, W>>,
    pub slab: usize,
}

impl<'t, 'a, const N: usize, const W: usize> End<'t, 'a, N, W> {
    #[inline(always)]
    pub fn next(self, all: &'t [Tile<'a, N, W>], axis: usize) -> Self {
        let tile = self.tile.and_then(|tile| Some(&all[tile.ahead[axis]?]));
        match axis {
            Y if self.slab + 1 < W / SLAB => Self { slab: self.slab + 1, ..self },
            Y => Self { tile, slab: 0 },
            _ => Self { tile, ..self },
        }
    }

    #[inline(always)]
    fn under(self, all: &'t [Tile<'a, N, W>]) -> Self {
        match self.slab.checked_sub(1) {
            Some(slab) => Self { slab, ..self },
            None => Self { tile: self.tile.and_then(|tile| Some(&all[tile.below?])), slab: W / SLAB - 1 },
        }
    }
}

/// The planes of a slab that the rules read.
#[derive(Clone, Copy)]
struct Planes<'t, const W: usize> {
    all: &'t [Words<W>],
    slab: usize,
    air: &'t Slab,
    powder: &'t Slab,
    liquid: &'t Slab,
    /// The liquid that may slide into air.
    loose_liquid: &'t Slab,
    gas: &'t Slab,
    stiff: &'t Slab,
    moved: &'t Slab,
    falling: &'t Slab,
    curtain: &'t Slab,
}

impl<'t, const W: usize> Planes<'t, W> {
    #[inline(always)]
    fn of<const N: usize>(End { tile, slab }: End<'t, '_, N, W>, legend: &Legend) -> Self {
        let part = |words: Option<&'t Words<W>>| words.map_or(&[0; SLAB], |words| &words.as_chunks().0[slab]);
        let plane = |plane: Option<usize>| part(tile.zip(plane).map(|(tile, plane)| &tile.planes[plane]));
        Self {
            all: tile.map_or(&[], |tile| tile.planes),
            slab,
            air: plane(Some(AIR)),
            powder: plane(legend.powder),
            liquid: plane(legend.liquid),
            loose_liquid: plane(legend.liquid.filter(|_| tile.is_some_and(|tile| tile.has_loose_liquid))),
            gas: plane(legend.gas),
            stiff: plane(legend.stiff),
            moved: part(tile.map(|tile| &*tile.moved)),
            falling: part(tile.and_then(|tile| tile.falling)),
            curtain: part(tile.and_then(|tile| tile.curtain)),
        }
    }

    #[inline(always)]
    fn is_open(&self, at: usize) -> u64 {
        self.air[at] | self.gas[at]
    }

    /// The cells that bear nothing: the open ones, and those that have just moved.
    #[inline(always)]
    fn is_soft(&self, at: usize) -> u64 {
        self.is_open(at) | self.moved[at]
    }

    #[inline(always)]
    fn is_loose(&self, at: usize) -> u64 {
        (self.powder[at] | self.loose_liquid[at]) & !self.moved[at]
    }

    #[inline(always)]
    fn numbered(&self, plane: usize) -> &'t Slab {
        self.all.get(plane).map_or(&[0; SLAB], |words| &words.as_chunks().0[self.slab])
    }
}

/// One bit for the first and for the second cell of each pair.
type Both = [Slab; 2];

pub(super) struct PairSearch<'t, const N: usize, const W: usize> {
    /// The slab that the pairs start in, and the next along the axis.
    ends: [Planes<'t, W>; 2],
    under: [Planes<'t, W>; 2],
    has_curtain: bool,
    legend: &'t Legend,
    axis: usize,
}

impl<'t, const N: usize, const W: usize> PairSearch<'t, N, W> {
    #[inline(always)]
    pub fn new<'a>(all: &'t [Tile<'a, N, W>], own: End<'t, 'a, N, W>, legend: &'t Legend, axis: usize) -> Self {
        let next = own.next(all, axis);
        Self {
            ends: [Planes::of(own, legend), Planes::of(next, legend)],
            under: [Planes::of(own.under(all), legend), Planes::of(next.under(all), legend)],
            has_curtain: [own, next].iter().any(|end| end.tile.is_some_and(|tile| tile.curtain.is_some())),
            legend,
            axis,
        }
    }

    /// Some bit of the two cells of each pair. `word` gives it for a word of a slab.
    #[inline(always)]
    fn both(&self, word: impl Fn(&Planes<'t, W>, usize) -> u64) -> Both {
        let [own, beyond] = &self.ends;
        let mut both = [words::each(|at| word(own, at)), [0; SLAB]];
        let [first, second] = &mut both;
        ahead::<N, SLAB>(second, first, &words::each(|at| word(beyond, at)), self.axis);
        both
    }

    /// The same bit of the cells under the two. `both` is what [`Self::both`] gave for this `word`.
    #[inline(always)]
    fn under_both(&self, both: &Both, word: impl Fn(&Planes<'t, W>, usize) -> u64) -> Both {
        let layer = Layout::<N>::LAYER_WORDS;
        let mut tops = [[0; LAYER]; 2];
        for (top, planes) in tops.iter_mut().zip(&self.under) {
            for at in 0..layer {
                top[at] = word(planes, SLAB - layer + at);
            }
        }
        let mut next = [0; LAYER];
        ahead::<N, LAYER>(&mut next, &tops[0], &tops[1], self.axis);
        let mut under = [[0; SLAB]; 2];
        for (end, top) in [&tops[0], &next].into_iter().enumerate() {
            under[end][..layer].copy_from_slice(&top[..layer]);
            under[end][layer..].copy_from_slice(&both[end][..SLAB - layer]);
        }
        under
    }

    #[inline(always)]
    fn has_any(&self, word: impl Fn(&Planes<'t, W>, usize) -> u64) -> bool {
        words::any::<SLAB>(|at| word(&self.ends[0], at) | word(&self.ends[1], at))
    }

    /// A powder or a liquid slides into a lighter cell, if the cell below that is lighter too or has just moved.
    #[inline(always)]
    pub fn add_sliding(&self, swaps: &mut Slab, could: &mut Slab) {
        // For each end, the cells that can slide to the other.
        let mut sliding =
            if self.legend.has_layers && self.has_any(|it, at| (it.powder[at] | it.liquid[at]) & !it.moved[at]) {
                self.sliding_in_layers()
            } else if self.has_any(Planes::is_loose) && self.has_any(Planes::is_open) {
                self.sliding_in_air()
            } else {
                return;
            };
        words::add(could, |at| sliding[0][at] | sliding[1][at]);
        if self.has_curtain {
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

    #[inline(always)]
    fn sliding_in_air(&self) -> Both {
        let layer = Layout::<N>::LAYER_WORDS;
        let mut drops = [[0; SLAB]; 2];
        for ((drops, own), under) in drops.iter_mut().zip(&self.ends).zip(&self.under) {
            for at in 0..layer {
                drops[at] = own.is_open(at) & under.is_soft(SLAB - layer + at);
            }
            for at in layer..SLAB {
                drops[at] = own.is_open(at) & own.is_soft(at - layer);
            }
        }
        let (mut sliding, mut drops_ahead) = (self.both(Planes::is_loose), [0; SLAB]);
        ahead::<N, SLAB>(&mut drops_ahead, &drops[0], &drops[1], self.axis);
        for at in 0..SLAB {
            sliding[0][at] &= drops_ahead[at];
            sliding[1][at] &= drops[0][at];
        }
        sliding
    }

    /// The same where a cell may also slide into a lighter powder or liquid, or over one. A liquid takes the place of a
    /// lighter powder, but a powder does not.
    #[inline(always)]
    fn sliding_in_layers(&self) -> Both {
        let (open, mut sliding) = (self.both(Planes::is_open), self.both(Planes::is_loose));
        let soft_below = self.under_both(&self.both(Planes::is_soft), Planes::is_soft);
        // For each end, whether it is lighter than the other end, and whether the cell under it is.
        let [mut lighter, mut lighter_below] = [[[0; SLAB]; 2]; 2];
        for plane in self.legend.ranks.clone() {
            let bit = |it: &Planes<W>, at: usize| it.numbered(plane)[at];
            let bits = self.both(bit);
            let under = self.under_both(&bits, bit);
            for (from, to) in [(0, 1), (1, 0)] {
                for at in 0..SLAB {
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
            for at in 0..SLAB {
                let may_displace = |powder_there: u64, liquid_there: u64| {
                    (powder[from][at] & liquid_there) | (liquid[from][at] & (liquid_there | powder_there))
                };
                let gives_below =
                    soft_below[to][at] | (lighter_below[to][at] & may_displace(on_powder[to][at], on_liquid[to][at]));
                let displaces = lighter[to][at] & may_displace(powder[to][at], liquid[to][at]);
                sliding[from][at] = ((sliding[from][at] & open[to][at]) | (displaces & !moved[from][at])) & gives_below;
            }
        }
        sliding
    }

    /// A gas drifts into air by chance, and more often with the `wind` than against it.
    #[inline(always)]
    pub fn add_drifting(&self, coins: Coins, wind: f64, swaps: &mut Slab, could: &mut Slab) {
        let is_free_gas = |it: &Planes<W>, at: usize| it.gas[at] & !it.moved[at];
        if self.legend.gas.is_none() || !self.has_any(is_free_gas) {
            return;
        }
        let (gas, air) = (self.both(is_free_gas), self.both(|it, at| it.air[at]));
        for at in 0..SLAB {
            let (forward, backward) = (gas[0][at] & air[1][at], gas[1][at] & air[0][at]);
            let pairs = forward | backward;
            if pairs == 0 {
                continue;
            }
            could[at] |= pairs;
            let word = SLAB * self.ends[0].slab + at;
            let blown = if wind == 0.0 { 0 } else { coins.blown(word, wind) };
            let downwind = if wind > 0.0 { forward } else { backward };
            swaps[at] |= (pairs & coins.drifting::<N>(word) & !blown) | (downwind & blown);
        }
    }

    /// A gas rises through air and heavier gases.
    #[inline(always)]
    pub fn add_rising(&self, swaps: &mut Slab) {
        let own = &self.ends[0];
        if !words::any::<SLAB>(|at| own.gas[at] & !own.moved[at]) {
            return;
        }
        let mut is_lighter = [0; SLAB];
        for plane in self.legend.ranks.clone() {
            let [lower, upper] = self.both(|it, at| it.numbered(plane)[at]);
            is_lighter = words::each(|at| is_less(lower[at], upper[at], is_lighter[at]));
        }
        let ([_, air], [_, gas]) = (self.both(|it, at| it.air[at]), self.both(|it, at| it.gas[at]));
        words::add(swaps, |at| own.gas[at] & !own.moved[at] & (air[at] | (gas[at] & is_lighter[at])));
    }
}
