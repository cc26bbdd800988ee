//! The fall of one tile's cells.

use super::Step;
use super::dice::Roll;
use super::legend::{AIR, Legend};
use super::tiles::Tile;
use super::words::{self, Words};
use crate::base::vector::IVector;
use crate::data::grid::{Band, Layout, kernels};
use crate::simulation::momentum::{Fallers, Hindrance};

/// Cells of liquid that have landed in this step.
pub(super) struct Splash<const N: usize> {
    /// The first cell of their word.
    pub first: IVector<N>,
    pub cells: u64,
    pub age: u16,
}

/// What the fall has left in one tile.
#[derive(Default)]
pub(super) struct Fallen<const N: usize> {
    pub fallers: Vec<Fallers>,
    /// The last, and so the highest.
    pub splash: Option<Splash<N>>,
}

/// Some planes of a tile, each after the same plane of the tile under it, so that a fall need not know which it is in.
pub(super) struct Shaft<const W: usize> {
    open: [Words<W>; 2],
    /// The cells that have had their turn and are still falling.
    falling: [Words<W>; 2],
    /// Those of them that wait for a chunk.
    waiting: [Words<W>; 2],
    /// For each word, where in its tile's list the last cells to arrive there may be.
    latest: [[u16; W]; 2],
}

impl<const W: usize> Shaft<W> {
    /// The shaft under the lowest tile of a column. `floor` are the fallers of the chunk there, which is asleep.
    #[inline(always)]
    pub fn new(is_floor_missing: bool, floor: &[Fallers]) -> Self {
        let mut waiting = [[0; W], [u64::from(is_floor_missing).wrapping_neg(); W]];
        for fallers in floor.iter().filter(|fallers| fallers.hindrance == Hindrance::Waiting) {
            waiting[1][usize::from(fallers.word)] |= fallers.cells;
        }
        Self { open: [[0; W]; 2], falling: [[0; W]; 2], waiting, latest: [[0; W]; 2] }
    }

    /// Goes up to the next tile.
    #[inline(always)]
    pub fn enter<const N: usize>(&mut self, tile: &Tile<N, W>, legend: &Legend) {
        for planes in [&mut self.open, &mut self.falling, &mut self.waiting] {
            planes[0] = planes[1];
            planes[1] = [0; W];
        }
        self.latest[0] = self.latest[1];
        let gas = tile.plane(legend.gas);
        words::set(&mut self.open[1], |at| tile.planes[AIR][at] | gas[at]);
    }

    /// Whether any of some cells of the tile has nothing firm under it.
    #[inline(always)]
    pub fn lets_go<const N: usize>(&self, cells: impl Fn(usize) -> u64) -> bool {
        let [open, falling] =
            [&self.open, &self.falling].map(|it| &it.as_flattened()[W - Layout::<N>::LAYER_WORDS..][..W]);
        words::any::<W>(|at| cells(at) & (open[at] | falling[at]))
    }
}

/// A word is named by its place in the [`Shaft`], where the tile's own start at `W`.
pub(super) struct Descent<'d, 'a, const N: usize, const W: usize> {
    pub shaft: &'d mut Shaft<W>,
    pub tile: &'d mut Tile<'a, N, W>,
    pub own: &'d mut Fallen<N>,
    pub under: Option<(&'d mut Tile<'a, N, W>, &'d mut Fallen<N>)>,
    pub legend: &'d Legend,
    pub step: &'d Step<'d, N>,
}

impl<const N: usize, const W: usize> Descent<'_, '_, N, W> {
    const LAYER: usize = Layout::<N>::LAYER_WORDS;

    /// `loose` are the planes whose cells start to fall by themselves.
    #[inline(always)]
    pub fn run(mut self, mut old: &[Fallers], loose: [Option<usize>; 2], braked: &Words<W>) {
        if !self.tile.has_braked_grains && self.drop_as_one(old) {
            return;
        }
        let heavy = [self.legend.powder, self.legend.liquid];
        let mut known = (0, self.step.pace.distance(0, self.step.dice.step));
        let at_first = known.1;
        let rolling = self.step.pace.rolling_age;
        let at_rolling = self.step.pace.steady_distance(rolling, self.step.dice.step);
        let coins = (!old.is_empty()).then(|| self.step.dice.coins(Roll::Starting, self.tile.position));
        for at in 0..W {
            let word_of = |planes: [Option<usize>; 2]| self.tile.plane(planes[0])[at] | self.tile.plane(planes[1])[at];
            let (mut unclaimed, loose) = (word_of(heavy), word_of(loose));
            while let [fallers, rest @ ..] = old
                && usize::from(fallers.word) == at
            {
                old = rest;
                let cells = fallers.cells & unclaimed;
                unclaimed &= !cells;
                if known.0 != fallers.age {
                    known = (fallers.age, self.step.pace.distance(fallers.age, self.step.dice.step));
                }
                let may_brake = fallers.age >= rolling && self.step.pace.is_slow(fallers);
                let mut held = if may_brake { cells & braked[at] } else { 0 };
                if let (Hindrance::Braked, Some(coins)) = (fallers.hindrance, coins) {
                    // Grains that come out of a hole break free one by one.
                    held |= cells & coins.word(W + at);
                }
                if held != 0 {
                    self.drop(Fallers { hindrance: Hindrance::Braked, ..Fallers::new(at, rolling, held) }, at_rolling);
                }
                let hindrance =
                    if fallers.hindrance == Hindrance::Braked { Hindrance::None } else { fallers.hindrance };
                self.drop(Fallers { cells: cells & !held, hindrance, ..*fallers }, known.1);
            }
            let below = W + at - Self::LAYER;
            let [open, falling] = [&self.shaft.open, &self.shaft.falling].map(|planes| planes.as_flattened());
            let mut starting = unclaimed & loose & (open[below] | falling[below]);
            if let Some(coins) = coins.filter(|_| starting != 0) {
                // Some of the grains that follow others wait a step, or a steady stream would fall as bars.
                let following = (1..=3).fold(0, |all, down| all | falling[below - down * Self::LAYER]) & open[below];
                self.tile.restless[at] |= starting;
                starting &= !(following & coins.word(at));
            }
            if starting != 0 {
                self.drop(Fallers::new(at, 0, starting), at_first);
            }
        }
    }

    /// Moves all of the tile's cells at once, and says so, if they are of one age and nothing is in their way. That is so
    /// for most of a large fall.
    #[inline(always)]
    fn drop_as_one(&mut self, old: &[Fallers]) -> bool {
        let (Some(&Fallers { age, .. }), Some((under, fallen_under))) = (old.first(), &mut self.under) else {
            return false;
        };
        let shift = self.step.pace.distance(age, self.step.dice.step) * Self::LAYER;
        let Some(floor) = W.checked_sub(shift + Self::LAYER) else { return false };
        let (Shaft { open, falling, waiting, .. }, mut cells) = (&mut *self.shaft, [0; W]);
        for fallers in old {
            cells[usize::from(fallers.word)] =
                if (fallers.age, fallers.hindrance) == (age, Hindrance::None) { fallers.cells } else { 0 };
        }
        let [powder, liquid] = [self.legend.powder, self.legend.liquid].map(|plane| self.tile.plane(plane));
        let is_clear = !words::any::<W>(|at| (cells[at] ^ !open[1][at]) | (cells[at] ^ (powder[at] | liquid[at])))
            && open[0][W - shift..].iter().all(|&word| word == u64::MAX)
            && (floor..W - shift).all(|at| (open[0][at] | falling[0][at]) & !waiting[0][at] == u64::MAX);
        if !is_clear {
            return false;
        }
        let age = age.saturating_add(1);
        for at in (0..shift).filter(|&at| cells[at] != 0) {
            self.tile.swap_down(at, under, W + at - shift, cells[at]);
            under.restless[W + at - shift] |= cells[at];
            fallen_under.fallers.push(Fallers::new(W + at - shift, age, cells[at]));
        }
        let landed = &cells[shift..];
        if shift > 0 {
            for plane in &mut *self.tile.planes {
                for (to, &cells) in landed.iter().enumerate() {
                    let differ = (plane[to] ^ plane[to + shift]) & cells;
                    plane[to] ^= differ;
                    plane[to + shift] ^= differ;
                }
            }
            self.tile.channels.swap(Band { first: 0, words: landed }, 64 * shift);
            self.tile.changed = true;
        }
        let arrived = landed.iter().enumerate().filter(|(_, cells)| **cells != 0);
        self.own.fallers.extend(arrived.map(|(to, &cells)| Fallers::new(to, age, cells)));
        words::add(self.tile.restless, |at| cells[at]);
        kernels::unite(&mut self.tile.restless[..], landed);
        open[1] = [u64::MAX; W];
        kernels::subtract(&mut open.as_flattened_mut()[W - shift..], &cells);
        kernels::unite(&mut falling.as_flattened_mut()[W - shift..], &cells);
        true
    }

    /// Takes some cells down by `distance`, or as far as each gets.
    #[inline(always)]
    fn drop(&mut self, fallers: Fallers, distance: usize) {
        let mut at = W + usize::from(fallers.word);
        let mut cells = fallers.cells;
        for _ in 0..distance {
            let going = cells & self.shaft.open.as_flattened()[at - Self::LAYER];
            if going != cells {
                self.arrive(&fallers, cells & !going, at);
                cells = going;
            }
            if cells == 0 {
                return;
            }
            at -= Self::LAYER;
        }
        self.arrive(&fallers, cells, at);
    }

    /// Moves `cells`, which are some of `fallers`, to the word `to`. What is under each says whether it has landed.
    #[inline(always)]
    fn arrive(&mut self, fallers: &Fallers, cells: u64, to: usize) {
        if cells == 0 {
            return;
        }
        let from = usize::from(fallers.word);
        let [open, falling, waiting] =
            [&mut self.shaft.open, &mut self.shaft.falling, &mut self.shaft.waiting].map(|it| it.as_flattened_mut());
        // Cells that have fallen through the whole tile below find out what is under them in the next step.
        let (free, wait) = to
            .checked_sub(Self::LAYER)
            .map_or((cells, 0), |below| (cells & (open[below] | falling[below]), cells & waiting[below]));
        let free = free & !wait;
        open[W + from] |= cells;
        open[to] &= !cells;
        falling[to] |= free | wait;
        waiting[to] |= wait;

        let stays = to == W + from;
        self.tile.restless[from] |=
            if stays && fallers.hindrance == Hindrance::Waiting { cells & !wait } else { cells };
        let (tile, fallen) = match &mut self.under {
            Some((under, fallen)) if to < W => {
                self.tile.swap_down(from, under, to, cells);
                (&mut **under, &mut **fallen)
            }
            _ => {
                if !stays {
                    swap_within(self.tile, from, to - W, cells);
                }
                (&mut *self.tile, &mut *self.own)
            }
        };
        let at = to % W;
        if !stays {
            tile.restless[at] |= cells;
        }
        if free != 0 {
            let is_braked = fallers.hindrance == Hindrance::Braked;
            let hindrance = if is_braked { Hindrance::Braked } else { Hindrance::None };
            let arrived =
                Fallers { hindrance, ..Fallers::new(at, fallers.age.saturating_add((!is_braked).into()), free) };
            let latest = &mut self.shaft.latest.as_flattened_mut()[to];
            match fallen.fallers.get_mut(usize::from(*latest)) {
                Some(known) if Fallers { cells: free, ..*known } == arrived => known.cells |= free,
                _ => {
                    *latest = fallen.fallers.len() as u16;
                    fallen.fallers.push(arrived);
                }
            }
        }
        if wait != 0 {
            fallen.fallers.push(Fallers { hindrance: Hindrance::Waiting, ..Fallers::new(at, fallers.age, wait) });
        }
        let splashing = cells & !(free | wait) & tile.plane(self.legend.liquid)[at];
        if splashing != 0 {
            fallen.splash = Some(Splash { first: tile.position.cell(64 * at), cells: splashing, age: fallers.age });
        }
    }
}

#[inline(always)]
fn swap_within<const N: usize, const W: usize>(tile: &mut Tile<N, W>, from: usize, to: usize, cells: u64) {
    for plane in &mut *tile.planes {
        let differ = (plane[from] ^ plane[to]) & cells;
        plane[from] ^= differ;
        plane[to] ^= differ;
    }
    tile.channels.swap(Band::of_word(to, &cells), 64 * (from - to));
    tile.changed = true;
}
