//! Powders, liquids and gases.
//!
//! A step finds the chunks where something may happen ([`wake`]), lets materials react and fade
//! ([`chemistry`]), moves cells by one ([`tiles`], [`fall`], [`pairs`]), and levels each body of liquid
//! ([`pools`], [`level`]). Every rule is a function of the cells, the seed and the number of steps,
//! so a chunk where no rule can apply is skipped without changing any result.

mod chemistry;
mod dice;
mod fall;
mod level;
mod pairs;
mod pools;
mod rules;
mod tiles;
#[cfg(test)]
mod twin;
mod wake;
mod words;

use std::marker::PhantomData;
use std::sync::Arc;

use crate::base::dimension::PerDimension;
use crate::base::threads;
use crate::data::grid::{ChunkPos, Grid, Layout, Region};
use crate::data::material::{Materials, Tally};
use crate::data::settings::{Settings, Side};
use crate::operations::edit::Store;
use crate::simulation::flight::Flight;
use dice::Dice;
use pools::Pools;
use rules::Rules;
use wake::Alarm;
pub(crate) use wake::SavedAlarm;

/// With fewer words than this in the chunks that are awake, handing work over costs more than it saves.
const LEAST_SHARED_WORDS: usize = if cfg!(test) { 0 } else { 4096 };

#[derive(Clone)]
pub(crate) struct Flow<const N: usize> {
    /// How many steps have run. Of all these fields, only this one affects any cell.
    pub steps: u64,
    /// Whether anything moved or could have in the last step.
    pub stirring: bool,
    rules: Arc<Rules>,
    alarm: Alarm<N>,
    pools: Pools<N>,
    arena: Arena,
}

/// The words that tiles are made of, kept so that a step need not ask the system for memory.
#[derive(Default)]
struct Arena(Vec<u64>);

impl Clone for Arena {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// What each part of one step works by.
struct Step<'a, const N: usize> {
    rules: &'a Rules,
    dice: Dice,
    flight: &'a Flight<N>,
    /// Whether there is enough work to share among threads.
    shared: bool,
}

impl<const N: usize> Flow<N> {
    pub fn new(materials: &Materials, settings: &Settings) -> Self {
        let (alarm, pools, arena) = Default::default();
        Self { steps: 0, stirring: false, rules: Arc::new(Rules::new(materials, settings)), alarm, pools, arena }
    }

    /// Takes up new materials or settings, and looks at everything again.
    pub fn change_rules(&mut self, materials: &Materials, settings: &Settings) {
        *self = Self { steps: self.steps, stirring: self.stirring, ..Self::new(materials, settings) };
    }

    /// Drops what it knows of a chunk that has been unloaded.
    pub fn forget(&mut self, chunk: ChunkPos<N>) {
        self.pools.forget(chunk);
    }

    /// Whether the next step has anything to look at.
    pub fn is_awake(&self, grid: &Grid<N>) -> bool {
        self.stirring || !self.awake_regions(grid).is_empty()
    }

    /// What is awake, for a save or a snapshot.
    pub fn save_alarm(&self, grid: &Grid<N>) -> SavedAlarm<N> {
        self.alarm.save(grid)
    }

    pub fn restore_alarm(&mut self, saved: &SavedAlarm<N>, grid: &mut Grid<N>) {
        self.alarm = Alarm::restore(saved, grid);
    }

    /// The cells that the next step looks at.
    pub fn awake_regions(&self, grid: &Grid<N>) -> Vec<Region<N>> {
        self.alarm.zones(grid, &grid.region(), &self.rules).into_iter().map(|(_, cells)| cells).collect()
    }

    /// Runs one step, and returns what left by each open side, which is counted as removed.
    pub fn step(&mut self, store: &mut Store<N>, flight: &Flight<N>, seed: u64) -> Vec<(Side, Tally)> {
        RunStep::run::<N>((self, store, flight, seed))
    }

    /// `W` is the number of words in a chunk.
    fn run<const W: usize>(&mut self, store: &mut Store<N>, flight: &Flight<N>, seed: u64) -> Vec<(Side, Tally)> {
        let zones = self.alarm.zones(&store.grid, &flight.room, &self.rules);
        let shared = zones.len() * W > LEAST_SHARED_WORDS && threads::are_several();
        let step = Step { rules: &self.rules, dice: Dice::new(seed, self.steps), flight, shared };
        self.alarm.clear();
        let left = if zones.is_empty() {
            self.arena = Arena::default();
            Vec::new()
        } else {
            threads::enter(shared, || {
                let held = chemistry::run::<N, W>(store, &zones, &step, &mut self.alarm);
                let mut tiles = tiles::Tiles::<N, W>::gather(&store.grid, &zones, &held, &step, &mut self.arena.0);
                fall::run(&mut tiles, &step);
                pairs::run(&mut tiles, &step);
                let mut left = tiles.scatter(store, &step, &mut self.alarm);
                let transfers = self.pools.plan(&store.grid, &zones, &tiles, &step, &mut self.alarm);
                level::carry_out(&mut store.grid, transfers, &step, &mut left, |cell| {
                    self.alarm.set(Region::of_cell(cell))
                });
                left.iter().for_each(|(_, cells)| store.removed.merge(cells));
                left
            })
        };
        self.alarm.catch_up(&mut store.grid);
        self.stirring = self.alarm.is_set();
        self.steps += 1;
        left
    }
}

/// A step has its own body in each dimension, as the number of words in a chunk cannot be worked out from a generic `N`.
/// So all of flow is compiled, optimized, with this crate.
struct RunStep<'a>(PhantomData<&'a ()>);

impl<'a> PerDimension for RunStep<'a> {
    type Input<const N: usize> = (&'a mut Flow<N>, &'a mut Store<N>, &'a Flight<N>, u64);
    type Output<const N: usize> = Vec<(Side, Tally)>;

    fn in_2d((flow, store, flight, seed): Self::Input<2>) -> Self::Output<2> {
        flow.run::<{ Layout::<2>::WORDS }>(store, flight, seed)
    }

    fn in_3d((flow, store, flight, seed): Self::Input<3>) -> Self::Output<3> {
        flow.run::<{ Layout::<3>::WORDS }>(store, flight, seed)
    }
}
