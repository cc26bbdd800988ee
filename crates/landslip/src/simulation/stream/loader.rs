//! Chunks that come and go around viewers.
//!
//! A chunk that leaves as it was generated is dropped. Any other is put on the shelf, compressed.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::residents::{Resident, Residents, SavedResidents};
use super::shelved::Shelved;
use super::source::ChunkSource;
use super::viewers::{Plan, Sight};
use crate::base::error::{BadState, Error};
use crate::base::hash::Hasher;
use crate::base::random::Random;
use crate::base::shared::Shared;
use crate::data::grid::{ChunkPos, ChunkSet, Contents, Grid};
use crate::data::material::Materials;
use crate::operations::edit::Store;
use crate::operations::support::Frontier;
use crate::simulation::event::{Events, TerrainEvent};

/// Workers generate the chunks of this many ticks ahead.
const TICKS_AHEAD: usize = 8;
/// A chunk whose store cannot be read is tried again after this many ticks.
const TICKS_BETWEEN_TRIES: u64 = 60;

#[derive(Clone)]
pub(crate) struct Loader<const N: usize> {
    pub residents: Residents<N>,
    /// The chunks that have been changed, and are not loaded.
    pub shelf: Shared<FxHashMap<ChunkPos<N>, Shelved<N>>>,
    /// Every chunk that has ever been loaded.
    visited: Shared<ChunkSet<N>>,
    /// A cache.
    plan: Option<Plan<N>>,
    /// When to plan afresh, because the plan has passed over a chunk that could not be read.
    retry_at: Option<u64>,
    lent: LentData<N>,
}

/// All of a [`Loader`] but its shelf, each chunk of which has a record of its own.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedLoader<const N: usize> {
    pub(super) residents: SavedResidents<N>,
    visited: ChunkSet<N>,
}

/// Holds the data of chunks that are not loaded while the game borrows it. It is emptied whenever that may change.
#[derive(Default)]
struct LentData<const N: usize>(elsa::sync::FrozenMap<ChunkPos<N>, Vec<u8>>);

impl<const N: usize> Clone for LentData<N> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// The chunks that are about to come and go in a tick.
pub(crate) struct Turnover<const N: usize> {
    plan: Plan<N>,
    budget: usize,
    loads: Vec<ChunkPos<N>>,
    pub unloads: Vec<ChunkPos<N>>,
}

/// All that loading a chunk changes, apart from the loader.
pub(crate) struct Destination<'a, const N: usize> {
    pub store: &'a mut Store<N>,
    pub frontier: &'a mut Frontier<N>,
    pub events: &'a mut Events<N>,
    pub tick: u64,
}

impl<const N: usize> Loader<N> {
    pub fn new(residents: Residents<N>) -> Self {
        Self {
            residents,
            shelf: Shared::default(),
            visited: Shared::default(),
            plan: None,
            retry_at: None,
            lent: LentData::default(),
        }
    }

    pub(super) fn hash(&self, hasher: &mut Hasher) {
        let Self { residents, shelf, visited, plan: _, retry_at: _, lent: _ } = self;
        residents.hash(hasher);
        let shelf = shelf.hash_with(|all| Random::sum(all.iter().map(|(chunk, shelved)| (chunk.0, shelved.digest))));
        hasher.add(&(shelf, visited.hash_with(ChunkSet::digest)));
    }

    pub(super) fn save(&self) -> SavedLoader<N> {
        let Self { residents, shelf: _, visited, plan: _, retry_at: _, lent: _ } = self;
        SavedLoader { residents: residents.save(), visited: ChunkSet::clone(visited) }
    }

    pub(super) fn restore(
        saved: SavedLoader<N>,
        source: ChunkSource<N>,
        store: &mut Store<N>,
    ) -> Result<Self, BadState> {
        let SavedLoader { residents, visited } = saved;
        Ok(Self { visited: Shared::new(visited), ..Self::new(Residents::restore(residents, source, store)?) })
    }

    /// Chooses what a tick streams: up to `budget` chunks to load, nearest first, and up to twice as many to unload.
    pub fn choose(&mut self, sights: Vec<Sight<N>>, budget: usize, grid: &Grid<N>, now: u64) -> Turnover<N> {
        if self.retry_at.take_if(|tick| *tick <= now).is_some() {
            self.plan = None;
        }
        let mut plan = self.plan.take().unwrap_or_else(|| Plan::new(self.residents.loaded.keys().copied()));
        plan.follow(sights, grid);
        let loads = plan.loads.drain(plan.loads.len().saturating_sub(budget)..).rev();
        let loads = loads.map(|(_, chunk)| chunk).collect();
        let unloads: Vec<_> =
            plan.unloads.drain(plan.unloads.len().saturating_sub(budget.saturating_mul(2))..).rev().collect();
        Turnover { plan, budget, loads, unloads }
    }

    /// The streaming step of a tick. Returns the chunks that were loaded, and those that were unloaded.
    pub fn step(&mut self, turnover: Turnover<N>, into: Destination<N>) -> [Vec<ChunkPos<N>>; 2] {
        let Turnover { plan, budget, mut loads, unloads } = turnover;
        self.put_away(&unloads, into.store);
        for &chunk in &unloads {
            into.store.grid.mark_loaded(chunk, false);
            into.events.push(TerrainEvent::ChunkUnloaded { chunk });
        }
        let materials = into.store.materials.clone();
        self.load(&mut loads, into);

        let due_next = plan.loads.iter().rev().map(|&(_, chunk)| chunk).take(budget.saturating_mul(TICKS_AHEAD));
        self.residents.source.prepare(due_next, &materials);
        self.plan = Some(plan);
        [loads, unloads]
    }

    /// Loads chunks that are not loaded, in or out of their turn. It leaves in the list those that could be read.
    pub fn load(&mut self, chunks: &mut Vec<ChunkPos<N>>, into: Destination<N>) {
        self.plan = None;
        let (mut kept, mut failures) = (Vec::new(), Vec::new());
        chunks.retain(|&chunk| {
            let found = self.open_shelved(chunk, &into.store.materials);
            failures.extend(found.as_ref().err().map(|error| (chunk, error.clone())));
            let is_unreadable = matches!(found, Err(Error::UnreadableChunk { .. }));
            if is_unreadable {
                self.retry_at.get_or_insert(into.tick + TICKS_BETWEEN_TRIES);
            } else {
                kept.push(found.ok().flatten());
            }
            !is_unreadable
        });
        failures.extend(self.bring_in(chunks, kept, into.store, into.tick));
        for &chunk in &*chunks {
            into.frontier.release(into.store, chunk);
            into.store.grid.mark_loaded(chunk, true);
            if self.visited.insert(chunk) {
                into.events.push(TerrainEvent::ChunkGenerated { chunk });
            }
            into.events.push(TerrainEvent::ChunkLoaded { chunk });
        }
        for (chunk, error) in failures {
            into.events.push(TerrainEvent::BadChunk { chunk, error });
        }
    }

    /// Puts the cells of some chunks in the grid for the length of an edit, or else changes nothing.
    pub(super) fn lend(&mut self, chunks: &[ChunkPos<N>], store: &mut Store<N>, tick: u64) -> Result<(), Error> {
        let kept = chunks.iter().map(|&chunk| self.open_shelved(chunk, &store.materials)).collect::<Result<_, _>>()?;
        // The generator's mistakes are told when the chunk is really loaded.
        self.bring_in(chunks, kept, store, tick);
        Ok(())
    }

    fn open_shelved(&self, chunk: ChunkPos<N>, materials: &Materials) -> Result<Option<Contents<N>>, Error> {
        self.shelf.get(&chunk).map(|shelved| shelved.open(chunk, materials)).transpose()
    }

    /// Puts some chunks in the grid, each as it was `kept` or else as it is generated. Returns the generator's mistakes.
    fn bring_in(
        &mut self,
        chunks: &[ChunkPos<N>],
        kept: Vec<Option<Contents<N>>>,
        store: &mut Store<N>,
        tick: u64,
    ) -> Vec<(ChunkPos<N>, Error)> {
        let mut mistakes = Vec::new();
        let all_generated = self.residents.source.generate_all(chunks, &store.materials);
        for ((&chunk, kept), (generated, mistake)) in chunks.iter().zip(kept).zip(all_generated) {
            // To borrow the shelf mutably would copy it, if a snapshot shares it.
            if self.shelf.contains_key(&chunk) {
                self.shelf.remove(&chunk);
            }
            store.put_chunk(chunk, kept.unwrap_or_else(|| generated.clone()));
            self.residents.loaded.insert(chunk, Resident { generated, loaded_at: tick });
            if let Some(mistake) = mistake {
                mistakes.push((chunk, mistake));
            }
        }
        mistakes
    }

    /// Takes the cells of some chunks out of the grid.
    pub(super) fn put_away(&mut self, chunks: &[ChunkPos<N>], store: &mut Store<N>) {
        self.lent = LentData::default();
        for &chunk in chunks {
            let contents = store.take_chunk(chunk);
            let resident = self.residents.loaded.remove(&chunk);
            if resident.is_none_or(|resident| !resident.generated.is_same_as(&contents)) {
                self.shelve(chunk, &contents);
            }
        }
        if !chunks.is_empty() {
            store.grid.tighten_reach();
        }
    }

    pub(super) fn shelve(&mut self, chunk: ChunkPos<N>, contents: &Contents<N>) {
        self.shelf.insert(chunk, Shelved::of(chunk, contents));
    }

    /// What a chunk that is not loaded holds.
    pub(super) fn peek(&self, chunk: ChunkPos<N>, materials: &Materials) -> Result<Contents<N>, Error> {
        let generated = || Ok(self.residents.source.generate(chunk, materials).0);
        self.shelf.get(&chunk).map_or_else(generated, |shelved| shelved.open(chunk, materials))
    }

    /// The game's bytes for a chunk that is not loaded.
    pub fn peek_at_data(&self, chunk: ChunkPos<N>, materials: &Materials) -> Result<&[u8], Error> {
        if let Some(known) = self.lent.0.get(&chunk) {
            return Ok(known);
        }
        Ok(self.peek(chunk, materials)?.data.map_or(&[], |data| self.lent.0.insert(chunk, data.bytes.to_vec())))
    }

    /// Takes up new materials. If one has changed its phase, the shelf is hashed again, as chunks are hashed by phase.
    pub(super) fn change_materials(&mut self, materials: &Materials, phase_changed: bool) {
        self.lent = LentData::default();
        if !phase_changed {
            return;
        }
        for (&chunk, shelved) in self.shelf.iter_mut() {
            if let Ok(contents) = shelved.open(chunk, materials) {
                shelved.digest = contents.digest();
            }
        }
    }
}
