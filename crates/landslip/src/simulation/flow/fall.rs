//! Free fall: powders and liquids speed up as they go down through air and gas.
//!
//! The cells of one word that have fallen for equally long move as one, so a cloud of grains costs a few operations for
//! each 64 of them. The lowest go first, and make way for the next.

use smallvec::SmallVec;

use super::Step;
use super::churn::is_churned;
use super::descent::{Descent, Fallen, Shaft};
use super::legend::{AIR, Legend};
use super::pace::Pace;
use super::tiles::{Tile, Tiles};
use super::words::{self, Words};
use crate::base::threads;
use crate::base::vector::Y;
use crate::data::grid::{ChunkPos, Grid, Layout};
use crate::simulation::momentum::{Fallers, Hindrance, Momentum};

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
    let columns = columns.filter(|(column, _)| column.iter().any(|tile| tile.has_movers));
    threads::for_each(step.shared, columns, |(column, (fallen, braked))| {
        let floor = column[0].position.step(Y, -1);
        let waits_on_floor = !grid.is_loaded(floor) && step.flight.room.meets(&floor.region());
        fall(column, fallen, braked, &tiles.legend, momentum, waits_on_floor, step);
    });
    fallen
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
    let mut shaft = Shaft::<W>::EMPTY;
    shaft.stand_on(waits_on_floor, momentum.fallers(column[0].position.step(Y, -1)));
    for number in 0..column.len() {
        let (lower, [tile, ..]) = column.split_at_mut(number) else { return };
        let (fallen_lower, [own, ..]) = fallen.split_at_mut(number) else { return };
        let old = momentum.fallers(tile.position);
        shaft.enter(tile, legend);
        if !tile.has_movers {
            continue;
        }
        tile.has_loose_liquid = is_churned(tile, old, legend);
        let loose = [legend.powder, legend.liquid.filter(|_| tile.has_loose_liquid)];
        let [powder, liquid] = loose.map(|plane| tile.plane(plane));
        if old.is_empty() && !shaft.lets_go::<N>(|at| powder[at] | liquid[at]) {
            continue;
        }
        own.fallers.reserve(old.len() + old.len() / 2 + 4);
        let under = lower.last_mut().zip(fallen_lower.last_mut());
        let braked = if tile.has_braked_grains { &braked[number][0] } else { &[0; W] };
        Descent { shaft: &mut shaft, tile, own, under, legend, step }.run(old, braked);
    }
    for (tile, fallen) in column.iter_mut().zip(&*fallen).filter(|(_, fallen)| !fallen.fallers.is_empty()) {
        let falling = tile.room_for_falling.take().expect("a tile falls once");
        *falling = [0; W];
        for fallers in &fallen.fallers {
            falling[usize::from(fallers.word)] |= fallers.cells;
        }
        words::add(tile.moved, |at| falling[at]);
        tile.falling = Some(falling);
    }
    for number in 0..column.len() {
        let tile = &column[number];
        let [powder, liquid] =
            [legend.powder, legend.liquid.filter(|_| tile.has_loose_liquid)].map(|it| tile.plane(it));
        let near = number..column.len().min(number + 2);
        let may_slide = || words::any::<W>(|at| (powder[at] | liquid[at]) & !tile.moved[at]);
        if tile.has_movers && fallen[near.clone()].iter().any(|it| !it.fallers.is_empty()) && may_slide() {
            let cells = curtain(&column[near.clone()], &fallen[near], legend, step.pace);
            let curtain = column[number].room_for_curtain.take().expect("a tile falls once");
            *curtain = cells;
            column[number].curtain = Some(curtain);
        }
    }
}

/// The cells of the lowest of some tiles that have a fast cell above them, with only open cells between. A grain that
/// slid there would hold up the fall, and leave the heap full of holes.
#[inline(always)]
fn curtain<const N: usize, const W: usize>(
    tiles: &[Tile<N, W>],
    fallen: &[Fallen<N>],
    legend: &Legend,
    pace: Pace,
) -> Words<W> {
    let layer = Layout::<N>::LAYER_WORDS;
    let (mut cells, mut from_above) = ([0; W], [0; Layout::<3>::LAYER_WORDS]);
    for (tile, fallen) in tiles.iter().zip(fallen).rev() {
        let (air, gas) = (&tile.planes[AIR], tile.plane(legend.gas));
        cells = [0; W];
        for fallers in fallen.fallers.iter().filter(|it| !pace.is_slow(it) && it.hindrance != Hindrance::Waiting) {
            cells[usize::from(fallers.word)] |= fallers.cells;
        }
        for at in (0..W).rev() {
            cells[at] |= from_above[at % layer] & (air[at] | gas[at]);
            from_above[at % layer] = cells[at];
        }
    }
    cells
}

/// Adds the grains that have slid off a ledge to what falls, and keeps it all for the next step. It returns the chunks
/// that have falling cells, or had them.
pub(super) fn finish<const N: usize, const W: usize>(
    tiles: &Tiles<N, W>,
    fallen: &mut [Fallen<N>],
    momentum: &mut Momentum<N>,
    step: &Step<N>,
) -> SmallVec<[ChunkPos<N>; 4]> {
    let (age, mut with_fallers) = (step.pace.rolling_age, SmallVec::new());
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
        if !fallers.is_empty() || !momentum.fallers(tile.position).is_empty() {
            keep(std::mem::take(fallers), tile.position, momentum);
            with_fallers.push(tile.position);
        }
    }
    with_fallers
}

/// Replaces what falls in a chunk. The same cells and ages always give the same list.
pub(super) fn keep<const N: usize>(mut fallers: Vec<Fallers>, chunk: ChunkPos<N>, momentum: &mut Momentum<N>) {
    let key =
        |fallers: &Fallers| u64::from(fallers.word) << 32 | u64::from(fallers.age) << 2 | fallers.hindrance as u64;
    if !fallers.is_sorted_by(|a, b| key(a) < key(b)) {
        fallers = by_word::<N>(fallers);
        for in_word in fallers.chunk_by_mut(|a, b| a.word == b.word) {
            in_word.sort_unstable_by_key(key);
        }
        fallers.dedup_by(|later, first| {
            let is_same = key(later) == key(first);
            first.cells |= if is_same { later.cells } else { 0 };
            is_same
        });
    }
    momentum.change(chunk, |momentum| momentum.fallers = fallers);
}

/// Sorts fallers by their words. Many are sorted by counting.
fn by_word<const N: usize>(mut fallers: Vec<Fallers>) -> Vec<Fallers> {
    if fallers.len() < Layout::<N>::WORDS / 8 {
        fallers.sort_unstable_by_key(|fallers| fallers.word);
        return fallers;
    }
    let places = &mut [0u32; Layout::<3>::WORDS][..Layout::<N>::WORDS];
    for fallers in &fallers {
        places[usize::from(fallers.word)] += 1;
    }
    let mut before = 0;
    for place in places.iter_mut() {
        before += std::mem::replace(place, before);
    }
    let mut sorted = fallers.clone();
    for fallers in fallers {
        let place = &mut places[usize::from(fallers.word)];
        sorted[*place as usize] = fallers;
        *place += 1;
    }
    sorted
}
