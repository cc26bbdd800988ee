//! Dust: single cells in flight.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::edit::Store;
use crate::flight::Flight;
use crate::grid::{ChunkPos, Grid, Packed, Region, beside};
use crate::material::{Phase, Rubble, Tally};
use crate::math;
use crate::random::Random;
use crate::settings::Side;
use crate::threads;

/// The share of its speed that a particle keeps when it bounces off a wall or a ceiling.
const BOUNCE: f64 = 0.2;
/// The most cells that are searched for a buried particle's way out.
const MAX_DIG: usize = 4096;
/// A particle rolls no more cells than this, which bounds the cost of a tall heap.
const MAX_ROLL: u32 = 48;
/// The particles that one thread takes at a time.
const BATCH: usize = 1024;

#[derive(Clone, Copy)]
pub(crate) struct Grain<const N: usize> {
    /// In cell space. The particle is in the cell that holds this point.
    pub position: [f64; N],
    pub before: [f64; N],
    pub velocity: [f64; N],
    pub contents: Packed,
    /// The cell that it came from, which decides its texture and noise.
    pub home: [i32; N],
}

enum Fate {
    Flying,
    Resting,
    Crushed,
    Left(Side),
}

#[derive(Clone, Default)]
pub(crate) struct Dust<const N: usize> {
    pub grains: Vec<Grain<N>>,
}

impl<const N: usize> Dust<N> {
    /// Adds the `count` particles of `grains`, or an even spread of them if they do not all fit
    /// under `limit`. The rest are counted in `removed`.
    pub fn throw(&mut self, grains: impl Iterator<Item = Grain<N>>, count: u64, limit: u32, removed: &mut Tally) {
        let room = u64::from(limit).saturating_sub(self.grains.len() as u64).min(count);
        let mut owed = 0;
        for grain in grains {
            owed += room;
            if owed >= count {
                owed -= count;
                self.grains.push(grain);
            } else {
                removed.add(grain.contents.byte, 1u32);
            }
        }
    }

    /// Counts the newest particles as removed until `limit` are left.
    pub fn limit_to(&mut self, limit: u32, removed: &mut Tally) {
        let kept = self.grains.len().min(limit as usize);
        self.grains.drain(kept..).for_each(|grain| removed.add(grain.contents.byte, 1u32));
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        self.grains.iter().for_each(|grain| tally.add(grain.contents.byte, 1u32));
        tally
    }

    /// Moves every particle, and returns what left by each open side, which is counted as removed.
    ///
    /// None comes to rest in a cell that is `taken`. One that is buried by rubble, or by cells that
    /// have just `landed`, digs its way out through them.
    pub fn fly(
        &mut self,
        store: &mut Store<N>,
        flight: &Flight<N>,
        random: Random,
        taken: impl Fn([i32; N]) -> bool,
        landed: impl Fn([i32; N]) -> bool,
    ) -> Vec<(Side, Tally)> {
        let (mut left, mut laid) = (Vec::new(), FxHashSet::default());
        let shared = self.grains.len() > 2 * BATCH && threads::are_several();
        let coasted = threads::map(shared, self.grains.chunks_mut(BATCH), |grains| {
            grains.iter_mut().map(|grain| grain.coast(&store.grid, flight)).collect::<Vec<_>>()
        });
        let mut coasted = coasted.into_iter().flatten();
        self.grains.retain_mut(|grain| {
            if coasted.next() == Some(true) {
                return true;
            }
            let (byte, rubble) = (grain.contents.byte, grain.rubble(store));
            grain.before = grain.position;
            if !store.grid.has_loaded_cell(grain.cell()) {
                return true;
            }
            let fate = match grain.dig_out(store, |cell| laid.contains(&cell) || landed(cell)) {
                true => Way::new(store, flight, grain, rubble).travel(grain, rubble.is_some(), random),
                false => Fate::Crushed,
            };
            match fate {
                Fate::Flying => return true,
                Fate::Resting if rubble.is_some() && taken(grain.cell()) => return true,
                Fate::Resting => {
                    grain.rest(rubble, store);
                    laid.extend(rubble.map(|_| grain.cell()));
                }
                Fate::Crushed => store.removed.add(byte, 1u32),
                Fate::Left(side) => {
                    store.removed.add(byte, 1u32);
                    side.tally(&mut left).add(byte, 1u32);
                }
            }
            false
        });
        // By the next tick this rubble is ground like any other. One that is stuck is crushed then.
        for grain in self.grains.iter_mut().filter(|grain| laid.contains(&grain.cell())) {
            grain.dig_out(store, |cell| laid.contains(&cell) || landed(cell));
        }
        left
    }
}

impl<const N: usize> Grain<N> {
    pub fn new(position: [f64; N], velocity: [f64; N], home: [i32; N], contents: Packed) -> Self {
        Self { position, before: position, velocity, contents, home }
    }

    pub fn cell(&self) -> [i32; N] {
        math::each(|axis| math::floor(self.position[axis]))
    }

    /// Whether it is in, or lies on, a chunk that is not loaded.
    pub fn waits(&self, grid: &Grid<N>) -> bool {
        !(grid.has_loaded_cell(self.cell()) && grid.has_loaded_cell(math::sub(self.cell(), math::along(1, 1))))
    }

    /// Moves it for a tick, and says so, if there is nothing but air and gas around its way. That is most of them.
    #[inline]
    fn coast(&mut self, grid: &Grid<N>, flight: &Flight<N>) -> bool {
        let velocity = flight.accelerate(self.velocity);
        let end = math::add(self.position, velocity);
        let (from, to) = (self.cell(), math::cell_of(end));
        let way = Region {
            min: math::each(|axis| from[axis].min(to[axis])),
            max: math::each(|axis| from[axis].max(to[axis]) + 1),
        };
        let is_clear = |chunk, local: Region<N>| match grid.planes(chunk) {
            [] => grid.is_loaded(chunk),
            planes => planes.iter().all(|it| it.phase == Phase::Gas || !it.band().meets_box(&local)),
        };
        let (chunk, origin) = (ChunkPos::of_cell(from), ChunkPos::of_cell(from).origin());
        let coasts = match flight.terrain.contains(from) && flight.terrain.contains(to) {
            false => false,
            true if chunk == ChunkPos::of_cell(to) => {
                is_clear(chunk, Region { min: math::sub(way.min, origin), max: math::sub(way.max, origin) })
            }
            // The box around a very long way has more chunks than the way has cells.
            true if way.size().iter().any(|&side| side > 2 * ChunkPos::<N>::EDGE) => false,
            true => way.chunks().all(|chunk| is_clear(chunk, chunk.clip(&way))),
        };
        if coasts {
            (self.before, self.position, self.velocity) = (self.position, end, velocity);
        }
        coasts
    }

    fn rubble(&self, store: &Store<N>) -> Option<u8> {
        match store.materials.of(self.contents.byte).rubble {
            Rubble::Same => Some(self.contents.byte),
            Rubble::Other(id) => id.byte().filter(|&byte| byte != 0),
            Rubble::None => None,
        }
    }

    /// Says whether it is clear of solid cells, after moving through `fresh` ones if it has to.
    #[inline]
    fn dig_out(&mut self, store: &Store<N>, fresh: impl Fn([i32; N]) -> bool) -> bool {
        let is_solid = |cell| store.grid.phase_at(cell) == Some(Phase::Solid);
        let is_free = |cell| !is_solid(cell) && store.grid.can_hold(cell);
        let mut above = self.cell();
        if !is_solid(above) {
            return true;
        }
        while is_solid(above) && fresh(above) {
            above[1] += 1;
        }
        let nearest = || {
            let (mut seen, mut pending) = (FxHashSet::default(), VecDeque::from([self.cell()]));
            while let Some(cell) = pending.pop_front().filter(|_| seen.len() < MAX_DIG) {
                if is_free(cell) {
                    return Some(cell);
                }
                pending.extend(beside(cell).filter(|&next| fresh(cell) && seen.insert(next)));
            }
            None
        };
        let way_out = is_free(above).then_some(above).or_else(nearest);
        way_out.inspect(|&cell| self.position = math::center_of(cell)).is_some()
    }

    fn rest(&self, rubble: Option<u8>, store: &mut Store<N>) {
        if rubble != Some(self.contents.byte) {
            store.removed.add(self.contents.byte, 1u32);
            rubble.into_iter().for_each(|byte| store.added.add(byte, 1u32));
        }
        if let Some(byte) = rubble {
            store.settle_cell(self.cell(), Packed { byte, ..self.contents });
        }
    }
}

/// What one particle can pass through.
struct Way<'a, const N: usize> {
    store: &'a Store<N>,
    flight: &'a Flight<N>,
    /// Whether it passes through powder and liquid.
    sinks: bool,
}

impl<'a, const N: usize> Way<'a, N> {
    /// Solid rubble sinks to solid ground, or it would hang there when what it lay on moved.
    /// Anything else lands on powder and liquid, unless it is in them already.
    #[inline]
    fn new(store: &'a Store<N>, flight: &'a Flight<N>, grain: &Grain<N>, rubble: Option<u8>) -> Self {
        let sinks = rubble.is_some_and(|rubble| store.materials.of(rubble).phase == Phase::Solid)
            || matches!(store.grid.phase_at(grain.cell()), Some(Phase::Powder | Phase::Liquid));
        Self { store, flight, sinks }
    }

    #[inline]
    fn is_blocked(&self, cell: [i32; N]) -> bool {
        let phase = self.store.grid.phase_at(cell);
        phase == Some(Phase::Solid)
            || (matches!(phase, Some(Phase::Powder | Phase::Liquid)) && !self.sinks)
            || !self.flight.has_room(&self.store.grid, cell)
    }

    /// Moves a particle a cell at a time for one tick. One that `piles` rolls off steep ground.
    fn travel(&self, grain: &mut Grain<N>, piles: bool, random: Random) -> Fate {
        let mut cell = grain.cell();
        grain.velocity = self.flight.accelerate(grain.velocity);
        let moments = math::ceil(grain.velocity.iter().fold(0.0, |most: f64, part| most.max(part.abs()))).max(1);
        let share = 1.0 / f64::from(moments);
        let mut landed = false;
        'moving: for _ in 0..moments {
            for axis in 0..N {
                let wanted = grain.position[axis] + grain.velocity[axis] * share;
                let step = (math::floor(wanted) - cell[axis]).signum();
                if step == 0 || !self.is_blocked(math::add(cell, math::along(axis, step))) {
                    cell[axis] += step;
                    // Rounding must not carry it past the cell that was checked.
                    grain.position[axis] = wanted.clamp(cell[axis].into(), f64::from(cell[axis] + 1).next_down());
                } else if (axis, step) == (1, -1) && grain.waits(&self.store.grid) {
                    grain.velocity = [0.0; N];
                    return Fate::Flying;
                } else if (axis, step) == (1, -1) {
                    landed = true;
                    break 'moving;
                } else {
                    grain.velocity[axis] *= -BOUNCE;
                }
            }
        }
        let rests = landed && !(piles && (self.roll(grain, cell, random) || grain.waits(&self.store.grid)));
        match self.flight.side_passed(&Region::of_cell(grain.cell())) {
            Some(side) => Fate::Left(side),
            None if rests => Fate::Resting,
            None => Fate::Flying,
        }
    }

    /// Rolls a particle that has landed down the slope, and says whether it has gone over an edge.
    fn roll(&self, grain: &mut Grain<N>, mut cell: [i32; N], random: Random) -> bool {
        // Its luck is its own, so that a follower which lacks other dust still rolls it the same way.
        let mut random = random.at(cell).at(grain.home);
        let ways = 2 * (N - 1);
        let below = |cell: [i32; N]| math::sub(cell, math::along(1, 1));
        for _ in 0..MAX_ROLL {
            let first = (random.next() % ways as u64) as usize;
            let mut beside =
                (first..first + ways).map(|way| math::add(cell, math::along(way % ways / 2 * 2, [-1, 1][way % 2])));
            let Some(free) = beside.find(|&cell| !self.is_blocked(below(cell)) && !self.is_blocked(cell)) else {
                break;
            };
            cell = below(free);
            grain.position = math::center_of(cell);
            if !self.is_blocked(below(cell)) {
                grain.velocity = math::along(1, grain.velocity[1].max(-1.0));
                return true;
            }
        }
        false
    }
}
