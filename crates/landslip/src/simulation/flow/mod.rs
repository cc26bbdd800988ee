//! Powders, liquids and gases.
//!
//! A step finds the chunks where something may happen ([`wake`]), lets materials react and fade
//! ([`chemistry`]), moves cells by one ([`tiles`], [`fall`], [`pairs`]), and levels each body of liquid
//! ([`survey`], [`pools`], [`level`]). Every rule is a function of the cells, the seed and the number of
//! steps, so a chunk where no rule can apply is skipped without changing any result.

mod chemistry;
mod dice;
mod fall;
mod gauge;
mod level;
mod pairs;
mod pools;
mod rules;
mod survey;
mod tiles;
#[cfg(test)]
mod twin;
mod wake;
mod words;

use std::marker::PhantomData;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::dimension::PerDimension;
use crate::base::error::{self, BadState};
use crate::base::hash::Hasher;
use crate::base::threads;
use crate::data::grid::{ChunkPos, Grid, Layout, Region};
use crate::data::material::Materials;
use crate::data::settings::Settings;
use crate::operations::edit::Store;
use crate::simulation::flight::Flight;
use dice::Dice;
pub(crate) use gauge::{above_liquid, submerged_share};
use pools::Pools;
use rules::Rules;
use wake::AwakeSet;
pub(crate) use wake::SavedAwakeSet;

/// With fewer words than this in the chunks that are awake, handing work over costs more than it saves.
const LEAST_SHARED_WORDS: usize = if cfg!(test) { 0 } else { 4096 };

/// All of flow that affects any cell, apart from the cells. A follower that differs in it is replaced, so what belongs to a
/// place goes in a channel instead.
#[derive(Clone, Default, Serialize, Deserialize)]
struct FlowState {
    /// How many steps have run.
    steps: u64,
}

#[derive(Clone)]
pub(crate) struct Flow<const N: usize> {
    state: FlowState,
    /// Whether anything moved or could have in the last step.
    pub is_flowing: bool,
    awake: AwakeSet<N>,
    cache: FlowCache<N>,
}

/// Sleep changes no cell, so it is not hashed. It is saved all the same, as a game can ask whether all is quiet.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedFlow<const N: usize> {
    state: FlowState,
    is_flowing: bool,
    /// Without it, all is awake.
    awake: Option<SavedAwakeSet<N>>,
}

/// What can be worked out again from the cells, the materials and the settings.
#[derive(Clone)]
struct FlowCache<const N: usize> {
    rules: Arc<Rules>,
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
        let rules = Arc::new(Rules::new(materials, settings));
        let cache = FlowCache { rules, pools: Pools::default(), arena: Arena::default() };
        Self { state: FlowState::default(), is_flowing: false, awake: AwakeSet::default(), cache }
    }

    pub fn hash(&self, hasher: &mut Hasher) {
        let Self { state, is_flowing: _, awake: _, cache: _ } = self;
        hasher.add(state);
    }

    pub fn save(&self, grid: &Grid<N>, settings: &Settings) -> SavedFlow<N> {
        let Self { state, is_flowing, awake, cache: _ } = self;
        // With flow off, the chunks that have been touched would pile up in every save.
        let awake =
            if settings.flow { Some(awake.save(grid)) } else { (!self.is_awake(grid)).then(SavedAwakeSet::asleep) };
        SavedFlow { state: state.clone(), is_flowing: *is_flowing, awake }
    }

    /// Finishes a new flow, once the grid has its chunks. Unless the cells and their rules are `as_saved`, all wakes.
    pub fn restore(&mut self, saved: SavedFlow<N>, grid: &mut Grid<N>, as_saved: bool) -> Result<(), BadState> {
        let SavedFlow { state, is_flowing, awake } = saved;
        error::countable(state.steps)?;
        self.state = state;
        self.is_flowing = is_flowing;
        if let Some(awake) = awake
            && as_saved
            && awake.is_possible()
        {
            self.restore_awake_set(&awake, grid);
        }
        Ok(())
    }

    /// What is awake, apart from the grid's journal, which a snapshot does not keep.
    pub fn save_awake_set(&self, grid: &Grid<N>) -> SavedAwakeSet<N> {
        self.awake.save(grid)
    }

    pub fn restore_awake_set(&mut self, saved: &SavedAwakeSet<N>, grid: &mut Grid<N>) {
        self.awake = AwakeSet::restore(saved, grid);
    }

    /// Takes up new materials or settings, and looks at everything again.
    pub fn change_rules(&mut self, materials: &Materials, settings: &Settings) {
        let Self { state: _, is_flowing: _, awake, cache } = Self::new(materials, settings);
        self.awake = awake;
        self.cache = cache;
    }

    /// Takes up the settings that replace `old`.
    pub fn configure(&mut self, materials: &Materials, old: &Settings, new: &Settings) {
        if (new.flow, new.tick_length, &new.open_sides) != (old.flow, old.tick_length, &old.open_sides) {
            self.change_rules(materials, new);
        }
        self.is_flowing &= new.flow;
    }

    /// Drops what it knows of a chunk that has been unloaded.
    pub fn forget(&mut self, chunk: ChunkPos<N>) {
        self.cache.pools.forget(chunk);
    }

    /// Whether the next step has anything to look at.
    pub fn is_awake(&self, grid: &Grid<N>) -> bool {
        self.is_flowing || !self.awake_regions(grid).is_empty()
    }

    /// The cells that the next step looks at.
    pub fn awake_regions(&self, grid: &Grid<N>) -> Vec<Region<N>> {
        self.awake.zones(grid, &grid.region(), &self.cache.rules).into_iter().map(|(_, cells)| cells).collect()
    }

    pub fn step(&mut self, store: &mut Store<N>, flight: &Flight<N>, seed: u64) {
        RunStep::run::<N>((self, store, flight, seed));
    }

    /// `W` is the number of words in a chunk.
    fn run<const W: usize>(&mut self, store: &mut Store<N>, flight: &Flight<N>, seed: u64) {
        let Self { awake, cache: FlowCache { rules, pools, arena }, .. } = self;
        let zones = awake.zones(&store.grid, &flight.room, rules);
        let shared = zones.len() * W > LEAST_SHARED_WORDS && threads::are_several();
        let step = Step { rules, dice: Dice::new(seed, self.state.steps), flight, shared };
        awake.clear();
        if zones.is_empty() {
            *arena = Arena::default();
        } else {
            threads::enter(shared, || {
                let held = chemistry::run::<N, W>(store, &zones, &step, awake);
                let mut tiles = tiles::Tiles::<N, W>::gather(&store.grid, &zones, &held, &step, &mut arena.0);
                fall::run(&mut tiles, &step);
                pairs::run(&mut tiles, &step);
                tiles.scatter(store, &step, awake);
                let transfers = pools.plan(&store.grid, &zones, &tiles, &step, awake);
                level::carry_out(store, transfers, &step, |cell| awake.add(Region::of_cell(cell)));
            });
        }
        awake.catch_up(&mut store.grid);
        self.is_flowing = awake.has_active_cells();
        self.state.steps += 1;
    }
}

/// A step has its own body in each dimension, as the number of words in a chunk cannot be worked out from a generic
/// `N`. So all of flow is compiled, optimized, with this crate.
struct RunStep<'a>(PhantomData<&'a ()>);

impl<'a> PerDimension for RunStep<'a> {
    type Input<const N: usize> = (&'a mut Flow<N>, &'a mut Store<N>, &'a Flight<N>, u64);
    type Output<const N: usize> = ();

    fn in_2d((flow, store, flight, seed): Self::Input<2>) {
        flow.run::<{ Layout::<2>::WORDS }>(store, flight, seed);
    }

    fn in_3d((flow, store, flight, seed): Self::Input<3>) {
        flow.run::<{ Layout::<3>::WORDS }>(store, flight, seed);
    }
}
