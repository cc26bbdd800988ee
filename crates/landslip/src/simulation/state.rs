//! All that affects a terrain's future.
//!
//! Each subsystem owns one field of [`State`], and says for itself how that is hashed, saved and restored. The functions
//! here and in [`correction`](super::correction) name every field, so one that is added and not handled does not compile.
//! A snapshot is a clone.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::buoyancy::Gauge;
use super::debris::{AtRest, Context, Debris, SavedDebris};
use super::dust::Dust;
use super::event::Events;
use super::flight::Flight;
use super::flow::{Flow, Prelude, SavedFlow, Surroundings};
use super::generate::Generator;
use super::growth::Growth;
use super::load::{Load, SavedLoad, Site};
use super::momentum::{Momentum, SavedMomentum};
use super::queue::Queue;
use super::setup::Setup;
use super::stream::{Extent, SavedExtent, Shelved, Viewers};
use crate::base::error::{self, BadState};
use crate::base::hash::{self, Hasher};
use crate::base::shared::Shared;
use crate::data::grid::{ChunkPos, Contents, Grid};
use crate::data::material::{MaterialFilter, Materials, Renumbering, SavedMaterials};
use crate::operations::edit::{SavedStore, Store};
use crate::operations::ledger::{Census, Ledger};
use crate::operations::paint::Painter;
use crate::operations::support::{Anchors, Frontier, Structure};

#[derive(Clone)]
pub(crate) struct State<const N: usize> {
    pub ticks: u64,
    pub setup: Setup<N>,
    pub growth: Shared<Growth<N>>,
    pub store: Store<N>,
    pub frontier: Frontier<N>,
    pub load: Load<N>,
    pub queue: Queue<N>,
    pub flow: Flow<N>,
    pub momentum: Momentum<N>,
    pub debris: Debris<N>,
    pub dust: Dust<N>,
    pub viewers: Viewers<N>,
    pub extent: Extent<N>,
}

/// All of the state but the chunks. A field that is added here, or to a type within, needs a `#[serde(default)]` that
/// gives an older save the behavior that it had.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedState<const N: usize> {
    ticks: u64,
    setup: Setup<N>,
    growth: Growth<N>,
    store: SavedStore<N>,
    frontier: Frontier<N>,
    #[serde(default)]
    load: SavedLoad<N>,
    queue: Queue<N>,
    flow: SavedFlow<N>,
    #[serde(default)]
    momentum: SavedMomentum<N>,
    debris: SavedDebris<N>,
    dust: Dust<N>,
    viewers: Viewers<N>,
    extent: SavedExtent<N>,
}

/// What a save is opened with.
pub(crate) struct Opening<'a, const N: usize> {
    /// `None` for a bounded terrain.
    pub generator: Option<Arc<dyn Generator<N>>>,
    /// Whether that is the generator that the save was made with.
    pub is_same_generator: bool,
    pub materials: Materials,
    /// From the ids in the save to those of `materials`.
    pub ids: &'a Renumbering,
    /// Each stored chunk, with what stands for it on the shelf if it may be left unread.
    pub stored: Vec<(ChunkPos<N>, Option<Shelved<N>>)>,
    /// Gives a chunk's record, if the store has that.
    pub record: &'a mut dyn FnMut(ChunkPos<N>) -> Option<Vec<u8>>,
}

impl<const N: usize> SavedState<N> {
    pub fn materials(&self) -> &SavedMaterials {
        &self.store.materials
    }
}

impl<const N: usize> State<N> {
    /// A terrain that has just been made, with the default settings.
    pub fn new(store: Store<N>, extent: Extent<N>) -> Self {
        let setup = Setup::default();
        Self {
            ticks: 0,
            flow: Flow::new(&store.materials, &setup.settings),
            setup,
            growth: Shared::default(),
            store,
            frontier: Frontier::default(),
            load: Load::default(),
            queue: Queue::default(),
            momentum: Momentum::default(),
            debris: Debris::default(),
            dust: Dust::default(),
            viewers: Viewers::default(),
            extent,
        }
    }

    pub fn hash(&self) -> u64 {
        let Self {
            ticks: _,
            setup: _,
            growth: _,
            store,
            frontier,
            load,
            queue,
            flow: _,
            momentum,
            debris,
            dust,
            viewers,
            extent,
        } = self;
        let mut hasher = Hasher::default();
        hasher.add(&(self.rules_hash(), frontier, queue, dust, viewers));
        store.hash_cells(&mut hasher);
        load.hash(&mut hasher);
        momentum.hash(&mut hasher);
        debris.hash(&mut hasher);
        extent.hash(&mut hasher);
        hasher.finish()
    }

    /// The hash of the part that belongs to no place. A follower has to have the same as its leader.
    pub fn rules_hash(&self) -> u64 {
        let mut hasher = Hasher::default();
        hasher.add(&(self.ticks, &self.setup, self.growth.hash_with(hash::of)));
        self.flow.hash(&mut hasher);
        hasher.add(&self.extent.source().map(|source| &source.id));
        self.store.hash_rules(&mut hasher);
        hasher.finish()
    }

    pub fn save(&self) -> SavedState<N> {
        let Self { ticks, setup, growth, store, frontier, load, queue, flow, momentum, debris, dust, viewers, extent } =
            self;
        SavedState {
            ticks: *ticks,
            setup: setup.clone(),
            growth: Growth::clone(growth),
            store: store.save(),
            frontier: frontier.clone(),
            load: load.save(self.site()),
            queue: queue.clone(),
            flow: flow.save(&self.surroundings(), &setup.settings),
            momentum: momentum.save(),
            debris: debris.save(),
            dust: dust.clone(),
            viewers: viewers.clone(),
            extent: extent.save(),
        }
    }

    /// Builds the state from a save, in which nothing is trusted. Returns the chunks that are damaged too.
    pub fn restore(saved: SavedState<N>, opening: Opening<N>) -> Result<(Self, Vec<ChunkPos<N>>), BadState> {
        let SavedState {
            ticks,
            setup,
            growth,
            store: saved_store,
            frontier,
            load,
            queue,
            flow: saved_flow,
            momentum,
            debris,
            dust,
            viewers,
            extent,
        } = saved;
        let Opening { generator, is_same_generator, materials, ids, stored, record } = opening;
        error::countable(ticks)?;
        let setup = setup.restore(ids)?;
        let growth = Shared::new(growth.restore(&materials, ids)?);
        let frontier = if setup.settings.detach { frontier.restore()? } else { Frontier::default() };
        let queue = queue.restore(ids)?;
        let viewers = viewers.restore()?;
        let grid = if generator.is_some() { Grid::infinite() } else { Grid::for_terrain(saved_store.region)? };
        let flight = Flight::new(&setup.settings, &setup.space, grid.region());
        let mut dust = dust.restore(&materials, ids)?;
        let has_same_materials = ids.changes_nothing() && materials.save() == saved_store.materials;
        let mut debris = Debris::restore(debris, &materials, (ids, has_same_materials), &flight, &mut dust)?;

        let mut store = Store::new(grid, Arc::new(materials));
        store.keep_cuts(setup.settings.detach);
        let mut extent = Extent::restore(extent, generator, &mut store)?;
        error::possible(debris.shelf.is_empty() || matches!(extent, Extent::Streamed(_)), "debris")?;
        let mut damaged = Vec::new();
        for (chunk, unread) in stored {
            // With other materials its record and its digest may be outdated.
            if unread.is_some_and(|shelved| has_same_materials && extent.restore_unread(chunk, shelved)) {
                continue;
            }
            let contents = record(chunk).and_then(|record| Contents::decode(&record, chunk, &store.materials, ids));
            if !contents.is_some_and(|contents| extent.restore_chunk(chunk, contents, &mut store)) {
                damaged.push(chunk);
            }
        }

        let as_saved = damaged.is_empty() && is_same_generator && has_same_materials;
        debris.refresh_imprint(&mut store, &dust, &flight);
        let mut flow = Flow::new(&store.materials, &setup.settings);
        flow.restore(saved_flow, &mut store.grid, as_saved)?;
        error::possible(setup.settings.momentum || momentum.is_empty(), "momentum")?;
        let momentum = Momentum::restore(momentum, &store.grid, ids)?;
        store.restore(saved_store, ids)?;

        let site = Site { store: &store, debris: &debris, setup: &setup, tick: ticks };
        let load = Load::restore(load, has_load(&setup, &extent), site, ids)?;

        let mut state =
            Self { ticks, setup, growth, store, frontier, load, queue, flow, momentum, debris, dust, viewers, extent };
        if !state.ledger().is_balanced() {
            state.restart_ledger();
        }
        Ok((state, damaged))
    }

    pub fn ledger(&self) -> Ledger {
        self.store.accounts.ledger(self.census())
    }

    /// Takes out of the imprint what a command has changed or removed, so that what lay against that wakes.
    #[inline]
    pub fn mend_imprint(&mut self) {
        if self.debris.is_imprint_stale() {
            let flight = self.flight();
            self.debris.refresh_imprint(&mut self.store, &self.dust, &flight);
        }
    }

    pub fn restart_ledger(&mut self) {
        self.store.accounts.restart(&self.census());
    }

    fn census(&self) -> Census {
        Census { terrain: self.store.grid.tally(), debris: self.debris.tally(), particles: self.dust.tally() }
    }

    pub fn flight(&self) -> Flight<N> {
        Flight::new(&self.setup.settings, &self.setup.space, self.store.grid.region())
    }

    /// No fixture stops a piece, whatever the settings say.
    pub fn debris_blockers(&self) -> MaterialFilter {
        self.setup.settings.debris_blockers.without_any(self.store.materials.forms().fixtures)
    }

    pub fn site(&self) -> Site<'_, N> {
        Site { store: &self.store, debris: &self.debris, setup: &self.setup, tick: self.ticks }
    }

    pub fn load_and_site(&mut self) -> (&mut Load<N>, Site<'_, N>) {
        (&mut self.load, Site { store: &self.store, debris: &self.debris, setup: &self.setup, tick: self.ticks })
    }

    /// Turns load on or off, if the settings have changed in that.
    pub fn switch_load(&mut self) {
        if has_load(&self.setup, &self.extent) != self.load.is_on() {
            self.restart_load();
        }
    }

    /// Takes the terrain as it stands for the start of load.
    pub fn restart_load(&mut self) {
        let is_on = has_load(&self.setup, &self.extent);
        let (load, site) = self.load_and_site();
        load.restart(is_on, site);
    }

    pub fn gauge(&self) -> Gauge<'_, N> {
        Gauge { grid: &self.store.grid, materials: &self.store.materials, momentum: Some(&self.momentum) }
    }

    pub fn surroundings(&self) -> Surroundings<'_, N> {
        let generated_sea_level = self.extent.source().and_then(|source| source.generator.sea_level());
        Surroundings { grid: &self.store.grid, momentum: &self.momentum, flight: self.flight(), generated_sea_level }
    }

    /// Tells flow of chunks that have just been loaded or unloaded.
    pub fn spare_flow(&mut self, streamed: &[ChunkPos<N>]) {
        if self.setup.settings.flow && self.setup.settings.momentum && !streamed.is_empty() {
            let Surroundings { flight, generated_sea_level, .. } = self.surroundings();
            self.flow.pass_over(streamed, (&mut self.store.grid, &self.momentum), (&flight, generated_sea_level));
        }
    }

    /// The terrain's cells, as held by some anchors.
    pub fn structure<'a>(&'a self, anchors: &'a Anchors<N>) -> Structure<'a, N> {
        Structure::new(&self.store.grid, &self.store.materials, anchors)
    }

    #[inline]
    pub fn painter(&self) -> Painter<'_> {
        Painter { materials: &self.store.materials, seed: self.setup.settings.seed }
    }

    #[inline]
    pub fn at_rest(&self) -> AtRest<'_, N> {
        AtRest::new(&self.debris, &self.setup)
    }

    /// The first part of a step of flow.
    #[inline]
    pub fn react_on_pieces(&mut self, events: &mut Events<N>) -> Prelude<N> {
        if !self.setup.settings.tangible || self.debris.is_empty() {
            return Prelude::default();
        }
        let (flight, blockers) = (self.flight(), self.debris_blockers());
        let Self { ticks, setup, store, flow, momentum, debris, dust, .. } = self;
        debris.drop_caches();
        flow.react_on_pieces(&mut Context {
            store,
            momentum,
            debris,
            dust,
            events,
            setup,
            flight,
            blockers,
            tick: *ticks,
        })
    }

    /// What a step of debris or dust works on. Support's frontier comes beside it, for the step that needs both.
    pub fn debris_context<'a>(&'a mut self, events: &'a mut Events<N>) -> (Context<'a, N>, &'a mut Frontier<N>) {
        let (flight, blockers) = (self.flight(), self.debris_blockers());
        let Self { ticks, setup, store, frontier, momentum, debris, dust, .. } = self;
        debris.drop_caches();
        (Context { store, momentum, debris, dust, events, setup, flight, blockers, tick: *ticks }, frontier)
    }
}

/// A follower cannot see all of a structure, so it gets what breaks from its leader.
fn has_load<const N: usize>(setup: &Setup<N>, extent: &Extent<N>) -> bool {
    let settings = &setup.settings;
    settings.load && settings.detach && settings.gravity > 0.0 && !matches!(extent, Extent::Replicated(_))
}
