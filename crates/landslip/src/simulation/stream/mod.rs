//! Chunks that come and go around viewers.
//!
//! A chunk that leaves as it was generated is dropped. Any other is put on the shelf, compressed.

mod source;
mod viewers;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use source::Source;
use viewers::Plan;
pub(crate) use viewers::{Sight, Viewers};
pub use viewers::{Viewer, ViewerId};

use crate::base::error::Error;
use crate::base::random::Random;
use crate::base::shared::Shared;
use crate::data::grid::{ChunkPos, ChunkSet, Contents};
use crate::data::material::{Materials, Renumbering};
use crate::operations::edit::Store;

/// Workers generate the chunks of this many ticks ahead.
const TICKS_AHEAD: usize = 8;

#[derive(Clone)]
pub(crate) struct Stream<const N: usize> {
    pub source: Source<N>,
    pub residents: Shared<FxHashMap<ChunkPos<N>, Resident<N>>>,
    pub shelf: Shared<FxHashMap<ChunkPos<N>, Shelved>>,
    /// Every chunk that has ever been loaded.
    pub visited: Shared<ChunkSet<N>>,
    /// Whether its chunks come by corrections, and not by viewers.
    pub follows: bool,
    pub plan: Option<Plan<N>>,
    lent: LentData<N>,
}

/// Holds the data of chunks that are not loaded while the game borrows it. It is emptied whenever that may change.
#[derive(Default)]
struct LentData<const N: usize>(elsa::sync::FrozenMap<ChunkPos<N>, Vec<u8>>);

impl<const N: usize> Clone for LentData<N> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// A chunk whose cells are in the grid.
#[derive(Clone)]
pub(crate) struct Resident<const N: usize> {
    pub generated: Contents<N>,
    pub loaded_at: u64,
}

#[derive(Clone)]
pub(crate) struct Shelved {
    pub record: Arc<[u8]>,
    digest: u64,
}

impl Shelved {
    pub fn of<const N: usize>(chunk: ChunkPos<N>, contents: &Contents<N>) -> Self {
        Self { record: contents.encode(chunk).into(), digest: contents.digest() }
    }

    fn open<const N: usize>(&self, chunk: ChunkPos<N>, materials: &Materials) -> Option<Contents<N>> {
        Contents::decode(&self.record, chunk, materials, &Renumbering::default())
    }
}

impl<const N: usize> Stream<N> {
    pub fn new(source: Source<N>) -> Self {
        let (residents, shelf, visited) = Default::default();
        Self { source, residents, shelf, visited, follows: false, plan: None, lent: LentData::default() }
    }

    /// The chunks to load next, nearest first, and those to unload: up to `budget`, and twice that.
    pub fn due(&mut self, sights: Vec<Sight<N>>, store: &Store<N>, budget: usize) -> [Vec<ChunkPos<N>>; 2] {
        let known = self.plan.take().filter(|plan| plan.sights == sights);
        let plan = known.unwrap_or_else(|| Plan::new(sights, &store.grid, self.residents.keys().copied()));
        let plan = self.plan.insert(plan);
        let take = |chunks: &mut Vec<_>, count| chunks.drain(chunks.len().saturating_sub(count)..).rev().collect();
        [take(&mut plan.loads, budget), take(&mut plan.unloads, budget.saturating_mul(2))]
    }

    /// Sets workers to the chunks that are due after those that have been loaded.
    pub fn look_ahead(&mut self, budget: usize, materials: &Arc<Materials>) {
        let next = self.plan.iter().flat_map(|plan| plan.loads.iter().rev().copied());
        self.source.prepare(next.take(budget.saturating_mul(TICKS_AHEAD)), materials);
    }

    /// For when chunks are loaded out of turn.
    pub fn drop_plan(&mut self) {
        self.plan = None;
    }

    /// Puts the cells of some chunks in the grid, and returns the generator's mistakes in them.
    pub fn bring_in(&mut self, chunks: &[ChunkPos<N>], store: &mut Store<N>, tick: u64) -> Vec<(ChunkPos<N>, Error)> {
        let mut mistakes = Vec::new();
        for (&chunk, (generated, mistake)) in chunks.iter().zip(self.source.generate_all(chunks, &store.materials)) {
            let shelved = self.shelf.contains_key(&chunk).then(|| self.shelf.remove(&chunk)).flatten();
            let kept = shelved.and_then(|shelved| shelved.open(chunk, &store.materials));
            store.put_chunk(chunk, kept.unwrap_or_else(|| generated.clone()));
            self.residents.insert(chunk, Resident { generated, loaded_at: tick });
            mistakes.extend(mistake.map(|mistake| (chunk, mistake)));
        }
        mistakes
    }

    /// Takes the cells of some chunks out of the grid.
    pub fn put_away(&mut self, chunks: &[ChunkPos<N>], store: &mut Store<N>) {
        self.lent = LentData::default();
        for &chunk in chunks {
            let contents = store.take_chunk(chunk);
            if self.residents.remove(&chunk).is_none_or(|resident| !resident.generated.is_same_as(&contents)) {
                self.shelf.insert(chunk, Shelved::of(chunk, &contents));
            }
        }
        if !chunks.is_empty() {
            store.grid.tighten_reach();
        }
    }

    /// Loads a chunk as it was generated, for a terrain that is told what is loaded.
    pub fn adopt(&mut self, chunk: ChunkPos<N>, generated: Contents<N>, loaded_at: u64, store: &mut Store<N>) {
        store.put_chunk(chunk, generated.clone());
        store.grid.mark_loaded(chunk, true);
        self.residents.insert(chunk, Resident { generated, loaded_at });
    }

    /// For when a material has changed its phase. Chunks are hashed and compared phase by phase, so those
    /// that are kept outside the grid have to be filed as they would be if they were read from a save.
    pub fn sort_again(&mut self, materials: &Materials) {
        for (&chunk, shelved) in self.shelf.iter_mut() {
            shelved.digest = shelved.open(chunk, materials).map_or(shelved.digest, |contents| contents.digest());
        }
        for (&chunk, resident) in self.residents.iter_mut() {
            if let Some(sorted) = Shelved::of(chunk, &resident.generated).open(chunk, materials) {
                resident.generated = sorted;
            }
        }
    }

    /// What a chunk that is not loaded holds.
    pub fn peek(&self, chunk: ChunkPos<N>, materials: &Materials) -> Contents<N> {
        let kept = self.shelf.get(&chunk).and_then(|shelved| shelved.open(chunk, materials));
        kept.unwrap_or_else(|| self.source.generate(chunk, materials).0)
    }

    /// The game's bytes for a chunk that is not loaded.
    pub fn peek_at_data(&self, chunk: ChunkPos<N>, materials: &Materials) -> &[u8] {
        self.lent.0.get(&chunk).unwrap_or_else(|| match self.peek(chunk, materials).data {
            Some(data) => self.lent.0.insert(chunk, data.bytes.to_vec()),
            None => &[],
        })
    }

    /// Drops what was generated with other materials.
    pub fn discard_generated(&mut self) {
        self.source.discard();
        self.lent = LentData::default();
    }

    pub fn digests(&self) -> [u64; 4] {
        let loaded = self.residents.hash_with(|all| Random::sum(all.iter().map(|(chunk, it)| (chunk.0, it.loaded_at))));
        let shelf = self.shelf.hash_with(|all| Random::sum(all.iter().map(|(chunk, it)| (chunk.0, it.digest))));
        [self.source.seed, loaded, shelf, self.visited.hash_with(ChunkSet::digest) ^ u64::from(self.follows)]
    }
}
