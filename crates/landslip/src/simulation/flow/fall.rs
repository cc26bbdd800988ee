//! Free fall: powders and liquids speed up as they go down through air and gas.
//!
//! The cells of one word that have fallen for equally long move as one, so a cloud of grains costs a few operations for
//! each 64 of them. The lowest go first, and make way for the next.

use super::Step;
use super::dice::Roll;
use super::legend::{AIR, Legend};
use super::tiles::{Tile, Tiles};
use super::words::{self, Words};
use crate::base::threads;
use crate::base::vector::{IVector, Y};
use crate::data::grid::{Band, ChunkPos, Grid, Layout};
use crate::simulation::flight::Flight;
use crate::simulation::momentum::{Fallers, Hindrance, Momentum};

/// A chunk is churned while more than one of this many cells lies on something lighter.
const CHURNED: usize = 16;

/// How far a cell falls in each tick.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    gravity: f64,
    fastest: f64,
    /// The age that a grain starts with when it slides off a ledge: that of a fall of four or five cells. If each
    /// started from rest, a slope would creep where it should run.
    pub rolling_age: u16,
}

impl Pace {
    /// No cell falls further in a tick than the least edge of a chunk.
    const MOST: f64 = Layout::<3>::EDGE as f64;

    pub fn new<const N: usize>(flight: &Flight<N>) -> Self {
        let gravity = flight.gravity;
        let rolling_age = ((3.0 * gravity.sqrt()).min(1.0) / gravity + 0.5) as u16;
        Self { gravity, fastest: flight.terminal_speed.min(Self::MOST), rolling_age }
    }

    pub fn fastest(self) -> f64 {
        self.fastest
    }

    pub fn speed(self, age: u16) -> f64 {
        (self.gravity * f64::from(age)).min(self.fastest)
    }

    /// The most cells that any falls in a tick.
    pub fn longest(self) -> i32 {
        (self.fastest as i32 + 1).min(Self::MOST as i32)
    }

    /// The whole cells that a cell of this age falls in this step. They add up to what a particle would fall.
    #[inline]
    pub fn distance(self, age: u16, step: u64) -> usize {
        let ticks = f64::from(age);
        let speed = self.gravity * (ticks + 1.0);
        if speed >= self.fastest || age == u16::MAX {
            return self.steady_distance(age.saturating_add(1), step);
        }
        whole_cells(speed * ticks / 2.0 + 0.5, speed)
    }

    /// The same for a cell that keeps the speed of this age. The step decides when the fractions make one more cell.
    pub fn steady_distance(self, age: u16, step: u64) -> usize {
        whole_cells(self.speed(age) * (step % 65_536) as f64, self.speed(age))
    }

    /// Whether some cells go no faster than grains roll.
    #[inline]
    pub fn is_slow(self, fallers: &Fallers) -> bool {
        fallers.age <= self.rolling_age.saturating_add(1) && fallers.hindrance != Hindrance::Waiting
    }
}

/// How many faces of cells are passed on the way from `start` on.
#[inline]
fn whole_cells(start: f64, length: f64) -> usize {
    (((start + length) as u64 - start as u64) as usize).min(Pace::MOST as usize)
}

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

/// Moves what is falling, and starts the grains that nothing holds. The answer is in the order of the tiles.
pub(super) fn run<const N: usize, const W: usize>(
    tiles: &mut Tiles<N, W>,
    grid: &Grid<N>,
    momentum: &Momentum<N>,
    step: &Step<N>,
) -> Vec<Fallen<N>> {
    let mut fallen: Vec<Fallen<N>> = tiles.all.iter().map(|_| Fallen::default()).collect();
    if step.flight.is_flow_weightless() {
        return fallen;
    }
    let mut rest = &mut fallen[..];
    let mut braked = &*tiles.pairs;
    let columns = tiles.all.chunk_by_mut(|_, upper| upper.below.is_some()).map(|column| {
        let own = rest.split_off_mut(..column.len()).zip(braked.split_off(..column.len()));
        (column, own.expect("there is one for each tile"))
    });
    threads::for_each(step.shared, columns, |(column, (fallen, braked))| {
        let floor = column[0].position.step(Y, -1);
        let waits_on_floor = !grid.is_loaded(floor) && step.flight.room.meets(&floor.region());
        fall(column, fallen, braked, &tiles.legend, momentum, waits_on_floor, step);
    });
    fallen
}

/// Three planes of a tile, each after the same plane of the tile under it, so that a fall need not know which it is in.
struct Shaft<const W: usize> {
    open: [Words<W>; 2],
    /// The cells that have had their turn and are still falling.
    falling: [Words<W>; 2],
    /// Those of them that wait for a chunk.
    waiting: [Words<W>; 2],
}

/// Lets the cells fall in tiles that stand on each other, from the lowest tile.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn fall<const N: usize, const W: usize>(
    column: &mut [Tile<N, W>],
    fallen: &mut [Fallen<N>],
    braked: &[[Words<W>; 2]],
    legend: &Legend,
    momentum: &Momentum<N>,
    waits_on_floor: bool,
    step: &Step<N>,
) {
    let layer = Layout::<N>::LAYER_WORDS;
    let mut shaft = Shaft::<W> { open: [[0; W]; 2], falling: [[0; W]; 2], waiting: [[0; W]; 2] };
    if waits_on_floor {
        shaft.waiting[1].fill(u64::MAX);
    }
    for number in 0..column.len() {
        let (lower, [tile, ..]) = column.split_at_mut(number) else { return };
        let (fallen_lower, [own, ..]) = fallen.split_at_mut(number) else { return };
        let old = momentum.fallers(tile.position);
        for planes in [&mut shaft.open, &mut shaft.falling, &mut shaft.waiting] {
            planes[0] = planes[1];
            planes[1] = [0; W];
        }
        let gas = tile.plane(legend.gas);
        words::set(&mut shaft.open[1], |at| tile.planes[AIR][at] | gas[at]);
        if !tile.has_movers {
            continue;
        }
        tile.has_loose_liquid = is_churned(tile, old, legend);
        let loose = [legend.powder, legend.liquid.filter(|_| tile.has_loose_liquid)];
        let may_start = || {
            let [powder, liquid] = loose.map(|plane| tile.plane(plane));
            let [open, falling] = [&shaft.open, &shaft.falling].map(|it| &it.as_flattened()[W - layer..][..W]);
            words::any::<W>(|at| (powder[at] | liquid[at]) & (open[at] | falling[at]))
        };
        if old.is_empty() && !may_start() {
            continue;
        }
        own.fallers.reserve(old.len());
        let under = lower.last_mut().zip(fallen_lower.last_mut());
        let braked = if tile.has_braked_grains { &braked[number][0] } else { &[0; W] };
        Descent { shaft: &mut shaft, tile, own, under, legend, step }.run(old, loose, braked);
    }
    for (tile, fallen) in column.iter_mut().zip(fallen).filter(|(_, fallen)| !fallen.fallers.is_empty()) {
        let falling = tile.room_for_falling.take().expect("a tile falls once");
        *falling = [0; W];
        for fallers in &fallen.fallers {
            falling[usize::from(fallers.word)] |= fallers.cells;
        }
        words::add(tile.moved, |at| falling[at]);
        tile.falling = Some(falling);
    }
}

/// Whether a tile's liquids are so mixed with air or other materials that they have no surface for waves to run on.
#[inline(always)]
fn is_churned<const N: usize, const W: usize>(tile: &Tile<N, W>, fallers: &[Fallers], legend: &Legend) -> bool {
    let (layer, limit) = (Layout::<N>::LAYER_WORDS, (Layout::<N>::CELLS / CHURNED) as u32);
    let (air, liquid) = (&tile.planes[AIR], tile.plane(legend.liquid));
    if legend.liquid.is_none() || !words::any::<W>(|at| liquid[at]) {
        return false;
    }
    let mut resting = words::each::<W>(|at| !air[at]);
    for fallers in fallers {
        resting[usize::from(fallers.word)] &= !fallers.cells;
    }
    let mut count: u32 = (layer..W).map(|at| (liquid[at] & resting[at] & air[at - layer]).count_ones()).sum();
    for at in (layer..W).filter(|&at| legend.kinds.len() > 1 && resting[at] & resting[at - layer] != 0) {
        let sinking = legend.sinking(|plane| tile.planes[plane][at], |plane| tile.planes[plane][at - layer]);
        count += (sinking & resting[at] & resting[at - layer]).count_ones();
    }
    count > limit
}

/// The fall of one tile's cells. A word is named by its place in the [`Shaft`], where the tile's own start at `W`.
struct Descent<'d, 'a, const N: usize, const W: usize> {
    shaft: &'d mut Shaft<W>,
    tile: &'d mut Tile<'a, N, W>,
    own: &'d mut Fallen<N>,
    under: Option<(&'d mut Tile<'a, N, W>, &'d mut Fallen<N>)>,
    legend: &'d Legend,
    step: &'d Step<'d, N>,
}

impl<const N: usize, const W: usize> Descent<'_, '_, N, W> {
    const LAYER: usize = Layout::<N>::LAYER_WORDS;

    /// `loose` are the planes whose cells start to fall by themselves.
    #[inline(always)]
    fn run(mut self, mut old: &[Fallers], loose: [Option<usize>; 2], braked: &Words<W>) {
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
            fallen
                .fallers
                .push(Fallers { hindrance, ..Fallers::new(at, fallers.age.saturating_add((!is_braked).into()), free) });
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

/// Adds the grains that have slid off a ledge to what falls, and keeps it all for the next step.
pub(super) fn finish<const N: usize, const W: usize>(
    tiles: &Tiles<N, W>,
    fallen: &mut [Fallen<N>],
    momentum: &mut Momentum<N>,
    step: &Step<N>,
) {
    let age = step.pace.rolling_age;
    for (tile, Fallen { fallers, .. }) in tiles.all.iter().zip(fallen) {
        let is_open_under = |at: usize| {
            let (under, at) = match at.checked_sub(Layout::<N>::LAYER_WORDS) {
                Some(below) => (Some(tile), below),
                None => (tile.below.map(|below| &tiles.all[below]), W - Layout::<N>::LAYER_WORDS + at),
            };
            under.map_or(0, |it| it.planes[AIR][at] | it.plane(tiles.legend.gas)[at] | it.falling()[at])
        };
        let slid = tile.slid.band().nonzero().map(|(at, cells)| (at, cells & is_open_under(at))).filter(|it| it.1 != 0);
        fallers.extend(slid.map(|(at, cells)| Fallers::new(at, age, cells)));
        if !step.flight.terrain.encloses(&tile.position.region()) {
            let inside: Words<W> = words::within(tile.position, &step.flight.terrain);
            fallers.retain_mut(|fallers| {
                fallers.cells &= inside[usize::from(fallers.word)];
                fallers.cells != 0
            });
        }
        keep(std::mem::take(fallers), tile.position, momentum);
    }
}

/// Replaces what falls in a chunk. The same cells and ages always give the same list.
pub(super) fn keep<const N: usize>(mut fallers: Vec<Fallers>, chunk: ChunkPos<N>, momentum: &mut Momentum<N>) {
    if fallers.is_empty() && momentum.fallers(chunk).is_empty() {
        return;
    }
    let key =
        |fallers: &Fallers| u64::from(fallers.word) << 32 | u64::from(fallers.age) << 2 | fallers.hindrance as u64;
    fallers.sort_unstable_by_key(key);
    fallers.dedup_by(|later, first| {
        let is_same = key(later) == key(first);
        first.cells |= if is_same { later.cells } else { 0 };
        is_same
    });
    momentum.change(chunk, |momentum| momentum.fallers = fallers);
}
