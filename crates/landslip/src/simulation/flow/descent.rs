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
    /// Those of them that go no faster than grains roll.
    slow: [Words<W>; 2],
    /// For each word, where in its tile's list the last cells to arrive there may be.
    latest: [[u16; W]; 2],
}

impl<const W: usize> Shaft<W> {
    pub const EMPTY: Self =
        Self { open: [[0; W]; 2], falling: [[0; W]; 2], waiting: [[0; W]; 2], slow: [[0; W]; 2], latest: [[0; W]; 2] };

    /// Says what is under the lowest tile of a column. `floor` are the fallers of the chunk there, which is asleep.
    #[inline(always)]
    pub fn stand_on(&mut self, is_floor_missing: bool, floor: &[Fallers]) {
        if is_floor_missing {
            self.waiting[0] = [u64::MAX; W];
        }
        for fallers in floor.iter().filter(|fallers| fallers.hindrance == Hindrance::Waiting) {
            self.waiting[0][usize::from(fallers.word)] |= fallers.cells;
        }
    }

    /// Goes up to the next tile.
    #[inline(always)]
    pub fn enter<const N: usize>(&mut self, tile: &Tile<N, W>, legend: &Legend) {
        if tile.below.is_some() {
            self.open[0] = self.open[1];
            self.latest[0] = self.latest[1];
            for planes in [&mut self.falling, &mut self.waiting, &mut self.slow] {
                planes[0] = planes[1];
                planes[1] = [0; W];
            }
        }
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

/// The top of a tile, from the word `first`, where there is nothing but cells that have fallen freely for equally long.
struct Cloud {
    first: usize,
    age: u16,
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

    #[inline(always)]
    pub fn run(mut self, mut old: &[Fallers], braked: &Words<W>) {
        let [powder, liquid] = [self.legend.powder, self.legend.liquid].map(|plane| self.tile.plane(plane));
        let moving: Words<W> = words::each(|at| powder[at] | liquid[at]);
        let liquid_is_loose = u64::from(self.tile.has_loose_liquid).wrapping_neg();
        let loose: Words<W> = words::each(|at| powder[at] | (liquid[at] & liquid_is_loose));
        let cloud = self.cloud(old, &moving, braked);
        let mut known = (0, self.step.pace.distance(0, self.step.dice.step));
        let at_first = known.1;
        let rolling = self.step.pace.rolling_age;
        let at_rolling = self.step.pace.steady_distance(rolling, self.step.dice.step);
        let coins = (!old.is_empty()).then(|| self.step.dice.coins(Roll::Starting, self.tile.position));
        // Cells go down into words that have had their turn, so a word that is empty at the start has nothing to do.
        let filled = kernels::used(&moving);
        let filled = filled.start / Self::LAYER * Self::LAYER..filled.end;
        old = &old[old.partition_point(|it| usize::from(it.word) < filled.start)..];
        for at in filled {
            if at >= cloud.first && at % Self::LAYER == 0 && self.drop_as_one(at, cloud.age, &moving) {
                return;
            }
            let (mut unclaimed, loose) = (moving[at], loose[at]);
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

    #[inline(always)]
    fn cloud(&self, old: &[Fallers], moving: &Words<W>, braked: &Words<W>) -> Cloud {
        // A few words go sooner one by one.
        let Some(&Fallers { age, .. }) = old.last().filter(|_| old.len() >= W / 8) else {
            return Cloud { first: W, age: 0 };
        };
        let (mut cells, mut first) = ([0; W], 0);
        for fallers in old.iter().rev() {
            if (fallers.age, fallers.hindrance) != (age, Hindrance::None) {
                first = usize::from(fallers.word) + 1;
                break;
            }
            cells[usize::from(fallers.word)] = fallers.cells;
        }
        let open = &self.shaft.open[1];
        let others: Words<W> = words::each(|at| (cells[at] ^ !open[at]) | (cells[at] ^ moving[at]) | braked[at]);
        Cloud { first: first.max(kernels::used(&others).end), age }
    }

    /// Moves the `cells` of a cloud from the word `first` up all at once, and says so, if nothing is in their way. That is so
    /// for most of a large fall.
    #[inline(always)]
    fn drop_as_one(&mut self, first: usize, age: u16, cells: &Words<W>) -> bool {
        let shift = self.step.pace.distance(age, self.step.dice.step) * Self::LAYER;
        let (Some(floor), lowest) = ((W + first).checked_sub(shift + Self::LAYER), W + first - shift) else {
            return false;
        };
        let Shaft { open, falling, waiting, slow, .. } = &mut *self.shaft;
        let [open, falling, waiting, slow] = [open, falling, waiting, slow].map(|it| it.as_flattened_mut());
        let age = age.saturating_add(1);
        let is_slow = age <= self.step.pace.oldest_slow_age();
        let holding_up = |at: usize| waiting[at] | if is_slow { 0 } else { slow[at] };
        let is_clear = open[lowest..W + first].iter().all(|&word| word == u64::MAX)
            && (floor..lowest).all(|at| (open[at] | falling[at]) & !holding_up(at) == u64::MAX);
        if !is_clear {
            return false;
        }
        if let Some((under, fallen_under)) = &mut self.under {
            for at in (first..shift).filter(|&at| cells[at] != 0) {
                self.tile.swap_down(at, under, W + at - shift, cells[at]);
                under.restless[W + at - shift] |= cells[at];
                fallen_under.fallers.push(Fallers::new(W + at - shift, age, cells[at]));
            }
        }
        let landed = Band { first: first.saturating_sub(shift), words: &cells[first.max(shift)..] };
        if shift > 0 {
            for plane in &mut *self.tile.planes {
                for (to, &cells) in (landed.first..).zip(landed.words) {
                    let differ = (plane[to] ^ plane[to + shift]) & cells;
                    plane[to] ^= differ;
                    plane[to + shift] ^= differ;
                }
            }
            self.tile.channels.swap(landed, 64 * shift);
            self.tile.changed = true;
        }
        self.own.fallers.extend(landed.nonzero().map(|(to, cells)| Fallers::new(to, age, cells)));
        let cells = &cells[first..];
        kernels::unite(&mut self.tile.restless[first..], cells);
        kernels::unite(&mut self.tile.restless[landed.first..], landed.words);
        open[W + first..].fill(u64::MAX);
        kernels::subtract(&mut open[lowest..], cells);
        kernels::unite(&mut falling[lowest..], cells);
        if is_slow {
            kernels::unite(&mut slow[lowest..], cells);
        }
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
        let is_braked = fallers.hindrance == Hindrance::Braked;
        let hindrance = if is_braked { Hindrance::Braked } else { Hindrance::None };
        let (age, slow_age) = (fallers.age.saturating_add((!is_braked).into()), self.step.pace.oldest_slow_age());
        // What has caught up with slow cells goes on at their pace, or it would shoot off once they were out of its way.
        let slow = self.shaft.slow.as_flattened_mut();
        let held_up =
            if age > slow_age { to.checked_sub(Self::LAYER).map_or(0, |below| free & slow[below]) } else { 0 };
        slow[to] |= if age > slow_age { held_up } else { free };
        if held_up != 0 {
            fallen.fallers.push(Fallers::new(at, slow_age, held_up));
        }
        if free != held_up {
            let arrived = Fallers { hindrance, ..Fallers::new(at, age, free & !held_up) };
            let latest = &mut self.shaft.latest.as_flattened_mut()[to];
            match fallen.fallers.get_mut(usize::from(*latest)) {
                Some(known) if Fallers { cells: arrived.cells, ..*known } == arrived => known.cells |= arrived.cells,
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
