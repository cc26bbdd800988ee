//! Powders, liquids and gases.
//!
//! A step finds the chunks where something may happen ([`wake`]), and lets materials react and fade ([`chemistry`]). It
//! spreads those chunks into [`tiles`], in which cells [`fall`], [`sink`] and slide ([`pairs`]). Then each [`liquid`]
//! moves as waves. With no momentum, a body of liquid is only levelled ([`survey`], [`pools`], [`level`]).
//!
//! Every rule is a function of the cells, their momentum, the seed and the number of steps, so a chunk where no rule
//! can apply is skipped without changing any result.

mod avalanche;
mod brink;
mod chemistry;
mod churn;
mod columns;
mod descent;
mod dice;
mod fall;
mod friction;
mod gauge;
mod legend;
mod level;
mod liquid;
mod on_pieces;
mod pace;
mod pair_search;
mod pairs;
mod pools;
mod reacting;
mod rules;
mod sea;
mod sink;
mod spray;
mod stillness;
mod survey;
mod tiles;
#[cfg(test)]
mod twin;
mod wake;
mod words;

use std::marker::PhantomData;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::base::dimension::PerDimension;
use crate::base::error::{self, BadState};
use crate::base::hash::Hasher;
use crate::base::threads;
use crate::data::grid::{ChunkPos, Grid, Layout, Region};
use crate::data::material::Materials;
use crate::data::settings::Settings;
use crate::operations::edit::{Footings, Store};
use crate::simulation::debris::{Context, Debris};
use crate::simulation::dust::ParticleState;
use crate::simulation::flight::Flight;
use crate::simulation::momentum::Momentum;
use columns::cache::SheetCache;
use descent::Splash;
use dice::Dice;
pub(crate) use gauge::{above_liquid, submerged_share, velocity_in};
use liquid::ColumnStep;
pub(crate) use on_pieces::Prelude;
use pace::Pace;
use pools::Pools;
use reacting::Reactions;
use rules::Rules;
use sea::Sea;
use tiles::Tiles;
pub(crate) use wake::SavedAwakeSet;
use wake::{AwakeSet, Zone};

/// With fewer words than this in the chunks that are awake, handing work over costs more than it saves.
const LEAST_SHARED_WORDS: usize = if cfg!(test) { 0 } else { 4096 };

/// All of flow that affects any cell, apart from the cells and their momentum. A follower that differs in it is replaced.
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
    sheets: SheetCache<N>,
    pieces: on_pieces::Watch,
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
pub(crate) struct Step<'a, const N: usize> {
    rules: &'a Rules,
    dice: Dice,
    flight: &'a Flight<N>,
    pace: Pace,
    sea: Option<Sea<N>>,
    /// Whether there is enough work to share among threads.
    shared: bool,
}

impl<'a, const N: usize> Step<'a, N> {
    fn new(rules: &'a Rules, dice: Dice, flight: &'a Flight<N>, generated_sea_level: Option<i32>) -> Self {
        let sea = Sea::new(flight, generated_sea_level);
        Self { rules, dice, flight, pace: Pace::new(flight), sea, shared: false }
    }
}

/// What decides whether flow is awake.
pub(crate) struct Surroundings<'a, const N: usize> {
    pub grid: &'a Grid<N>,
    pub momentum: &'a Momentum<N>,
    pub flight: Flight<N>,
    pub generated_sea_level: Option<i32>,
}

/// What a step works on.
pub(crate) struct Work<'a, const N: usize> {
    pub store: &'a mut Store<N>,
    pub momentum: &'a mut Momentum<N>,
    pub flight: &'a Flight<N>,
    pub seed: u64,
    pub prelude: Prelude<N>,
    pub generated_sea_level: Option<i32>,
}

/// What a step leaves for the rest of the tick.
#[derive(Default)]
pub(crate) struct Aftermath<const N: usize> {
    /// Cells that have left the grid, where they are when the tick ends.
    pub thrown: Vec<ParticleState<N>>,
    pub reactions: Reactions<N>,
}

impl<const N: usize> Flow<N> {
    pub fn new(materials: &Materials, settings: &Settings) -> Self {
        let rules = Arc::new(Rules::new(materials, settings));
        let cache = FlowCache {
            rules,
            pools: Pools::default(),
            sheets: SheetCache::default(),
            pieces: on_pieces::Watch::default(),
            arena: Arena::default(),
        };
        Self { state: FlowState::default(), is_flowing: false, awake: AwakeSet::default(), cache }
    }

    pub fn hash(&self, hasher: &mut Hasher) {
        let Self { state, is_flowing: _, awake: _, cache: _ } = self;
        hasher.add(state);
    }

    pub fn save(&self, world: &Surroundings<N>, settings: &Settings) -> SavedFlow<N> {
        let Self { state, is_flowing, awake, cache: _ } = self;
        // With flow off, the chunks that have been touched would pile up in every save.
        let awake = if settings.flow {
            Some(awake.save(world.grid))
        } else {
            (!self.is_awake(world)).then(SavedAwakeSet::asleep)
        };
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
        if !new.flows_as(old) {
            self.change_rules(materials, new);
        }
        self.is_flowing &= new.flow;
    }

    /// Drops what it knows of a chunk that has been unloaded.
    pub fn forget(&mut self, chunk: ChunkPos<N>) {
        self.cache.pools.forget(chunk);
    }

    /// Lets flow sleep on around those of some chunks, which have just come or gone, that disturb nothing.
    #[inline(never)]
    pub fn pass_over(
        &mut self,
        streamed: &[ChunkPos<N>],
        (grid, momentum): (&mut Grid<N>, &Momentum<N>),
        (flight, generated_sea_level): (&Flight<N>, Option<i32>),
    ) {
        let step = Step::new(&self.cache.rules, Dice::new(0, 0), flight, generated_sea_level);
        let harmless = stillness::harmless(streamed.iter().copied(), grid, momentum, &step);
        self.awake.pass_over(&harmless, grid, momentum);
    }

    /// Whether the next step has anything to look at.
    pub fn is_awake(&self, world: &Surroundings<N>) -> bool {
        self.is_flowing || world.momentum.is_stirred() || !self.awake_regions(world).is_empty()
    }

    /// The cells that the next step looks at.
    pub fn awake_regions(&self, world: &Surroundings<N>) -> Vec<Region<N>> {
        let step = Step::new(&self.cache.rules, Dice::new(0, 0), &world.flight, world.generated_sea_level);
        let zones = self.awake.zones(world.grid, world.momentum, &step).into_iter();
        zones.map(|(_, cells)| cells.intersection(&world.flight.terrain)).filter(|cells| !cells.is_empty()).collect()
    }

    /// Whether any cell of a piece has a chance to change in the next step.
    pub fn do_pieces_react(&self, debris: &Debris<N>, grid: &Grid<N>) -> bool {
        self.cache.pieces.is_awake(debris, grid, &self.cache.rules)
    }

    /// The first part of a step, in which the cells of pieces react.
    pub fn react_on_pieces(&mut self, context: &mut Context<N>) -> Prelude<N> {
        let dice = Dice::new(context.setup.settings.seed, self.state.steps);
        let prelude = self.cache.pieces.run(context, &self.cache.rules, dice);
        context.make_way_for_changes();
        context.evict_intruders();
        prelude
    }

    pub fn step(&mut self, work: Work<N>) -> Aftermath<N> {
        RunStep::run::<N>((self, work))
    }

    /// `W` is the number of words in a chunk.
    fn run<const W: usize>(&mut self, mut work: Work<N>) -> Aftermath<N> {
        let rules = self.cache.rules.clone();
        let (step, zones) = self.prepare::<W>(&rules, &work);
        let mut aftermath = Aftermath { thrown: Vec::new(), reactions: std::mem::take(&mut work.prelude.reactions) };
        let footings = if step.flight.powder_bears {
            Footings::among(&work.store.grid, zones.iter().map(|zone| zone.0))
        } else {
            Footings::default()
        };
        if zones.is_empty() && !work.momentum.is_stirred() {
            self.cache.arena = Arena::default();
        } else {
            threads::enter(step.shared, || {
                let Some(moved) = self.move_cells::<W>(&mut work, &zones, &step, &mut aftermath.reactions) else {
                    return;
                };
                let (Work { store, momentum, .. }, awake, thrown) = (&mut work, &mut self.awake, &mut aftermath.thrown);
                for splash in &moved.splashes {
                    spray::throw(splash, &mut store.grid, &step, awake, thrown);
                }
                let (cache, churned) = (&mut self.cache.sheets, &moved.churned);
                ColumnStep { store, momentum, cache, awake, thrown, churned, step: &step }.run(
                    &zones,
                    &moved.steep,
                    &moved.with_fallers,
                );
            });
        }
        footings.note_lost(work.store);
        self.awake.catch_up(&mut work.store.grid);
        self.is_flowing = self.awake.has_active_cells() || work.momentum.is_stirred();
        self.state.steps += 1;
        aftermath
    }

    /// The next step, and where it has to look.
    fn prepare<'a, const W: usize>(&mut self, rules: &'a Rules, work: &Work<'a, N>) -> (Step<'a, N>, Vec<Zone<N>>) {
        let mut step = Step::new(rules, Dice::new(work.seed, self.state.steps), work.flight, work.generated_sea_level);
        let zones = self.awake.zones(&work.store.grid, work.momentum, &step);
        step.shared = zones.len() * W > LEAST_SHARED_WORDS && threads::are_several();
        self.awake.clear();
        (step, zones)
    }

    /// The part of a step that changes and moves single cells. With no momentum that is all of it.
    fn move_cells<const W: usize>(
        &mut self,
        Work { store, momentum, prelude, .. }: &mut Work<N>,
        zones: &[Zone<N>],
        step: &Step<N>,
        reactions: &mut Reactions<N>,
    ) -> Option<Moved<N>> {
        let Self { awake, cache: FlowCache { pools, arena, .. }, .. } = self;
        let held = chemistry::run::<N, W>(store, zones, step, awake, reactions, std::mem::take(&mut prelude.held));
        let mut tiles = Tiles::<N, W>::gather(&store.grid, zones, &held, step, &mut arena.0);
        if !step.flight.has_momentum {
            sink::run(&mut tiles, step);
            pairs::run(&mut tiles, step);
            tiles.scatter(store, step, awake);
            let transfers = pools.plan(&store.grid, zones, &tiles, step, awake);
            level::carry_out(store, transfers, step, |cell| awake.add(Region::of_cell(cell)));
            return None;
        }
        friction::find_braked(&mut tiles, momentum, step.pace);
        let mut fallen = fall::run(&mut tiles, &store.grid, momentum, step);
        sink::run(&mut tiles, step);
        pairs::run(&mut tiles, step);
        let with_fallers = fall::finish(&tiles, &mut fallen, momentum, step);
        tiles.scatter(store, step, awake);
        Some(Moved {
            splashes: fallen.into_iter().filter_map(|fallen| fallen.splash).collect(),
            churned: tiles.all.iter().filter(|tile| tile.has_loose_liquid).map(|tile| tile.position).collect(),
            steep: avalanche::steep_chunks(&tiles, momentum),
            with_fallers,
        })
    }
}

/// What the moves of single cells leave for the rest of a step.
struct Moved<const N: usize> {
    splashes: Vec<Splash<N>>,
    /// The chunks whose liquids have moved as grains do.
    churned: FxHashSet<ChunkPos<N>>,
    /// The chunks whose powder slumps.
    steep: Vec<ChunkPos<N>>,
    /// The chunks that have falling cells, or had them.
    with_fallers: SmallVec<[ChunkPos<N>; 4]>,
}

/// A step has its own body in each dimension, as the number of words in a chunk cannot be worked out from a generic
/// `N`. So all of flow is compiled, optimized, with this crate.
struct RunStep<'a>(PhantomData<&'a ()>);

impl<'a> PerDimension for RunStep<'a> {
    type Input<const N: usize> = (&'a mut Flow<N>, Work<'a, N>);
    type Output<const N: usize> = Aftermath<N>;

    fn in_2d((flow, work): Self::Input<2>) -> Aftermath<2> {
        flow.run::<{ Layout::<2>::WORDS }>(work)
    }

    fn in_3d((flow, work): Self::Input<3>) -> Aftermath<3> {
        flow.run::<{ Layout::<3>::WORDS }>(work)
    }
}
