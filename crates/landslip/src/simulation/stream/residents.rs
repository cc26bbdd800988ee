//! The chunks of an infinite world that are in the grid.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::source::ChunkSource;
use crate::base::error::{self, BadState};
use crate::base::hash::Hasher;
use crate::base::random::Random;
use crate::base::shared::Shared;
use crate::data::grid::{ChunkPos, Contents, sorted_keys};
use crate::data::material::{Materials, Renumbering};
use crate::operations::edit::Store;

#[derive(Clone)]
pub(crate) struct Residents<const N: usize> {
    pub source: ChunkSource<N>,
    pub loaded: Shared<FxHashMap<ChunkPos<N>, Resident<N>>>,
}

#[derive(Clone)]
pub(crate) struct Resident<const N: usize> {
    /// It shares its buffers with the chunk in the grid until that changes, so a change is found at no cost.
    pub generated: Contents<N>,
    pub loaded_at: u64,
}

impl<const N: usize> Resident<N> {
    /// All that is hashed and saved of it. The chunk can be generated again.
    fn state(&self) -> u64 {
        let Self { generated: _, loaded_at } = self;
        *loaded_at
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedResidents<const N: usize> {
    pub(super) seed: u64,
    /// Each chunk with the tick at which it was loaded.
    loaded: Vec<(ChunkPos<N>, u64)>,
}

impl<const N: usize> Residents<N> {
    pub fn new(source: ChunkSource<N>) -> Self {
        Self { source, loaded: Shared::default() }
    }

    pub(super) fn hash(&self, hasher: &mut Hasher) {
        let Self { source, loaded } = self;
        let loaded =
            loaded.hash_with(|all| Random::sum(all.iter().map(|(chunk, resident)| (chunk.0, resident.state()))));
        hasher.add(&(source.seed, loaded));
    }

    pub(super) fn save(&self) -> SavedResidents<N> {
        let Self { source, loaded } = self;
        let loaded = sorted_keys(loaded).into_iter().map(|chunk| (chunk, loaded[&chunk].state())).collect();
        SavedResidents { seed: source.seed, loaded }
    }

    /// Loads each saved chunk as it is generated. What was changed in one comes from its record afterward.
    pub(super) fn restore(
        saved: SavedResidents<N>,
        source: ChunkSource<N>,
        store: &mut Store<N>,
    ) -> Result<Self, BadState> {
        let SavedResidents { seed: _, loaded } = saved;
        let chunks: Vec<_> = loaded.iter().map(|&(chunk, _)| chunk).collect();
        let are_valid = chunks.iter().all(|chunk| chunk.region().validate().is_ok());
        error::possible(are_valid && chunks.is_sorted_by(|a, b| a < b), "loaded chunks")?;
        let generated = source.generate_all(&chunks, &store.materials);
        let mut residents = Self::new(source);
        for ((chunk, loaded_at), (generated, _)) in loaded.into_iter().zip(generated) {
            residents.adopt(chunk, Resident { generated, loaded_at }, store);
        }
        Ok(residents)
    }

    pub fn loaded_at(&self, chunk: ChunkPos<N>) -> Option<u64> {
        self.loaded.get(&chunk).map(|resident| resident.loaded_at)
    }

    /// Loads a chunk as it was generated, for a terrain that is told what is loaded.
    pub fn adopt(&mut self, chunk: ChunkPos<N>, resident: Resident<N>, store: &mut Store<N>) {
        store.put_chunk(chunk, resident.generated.clone());
        store.grid.mark_loaded(chunk, true);
        self.loaded.insert(chunk, resident);
    }

    /// Unloads a chunk, and keeps nothing of it.
    pub fn evict(&mut self, chunk: ChunkPos<N>, store: &mut Store<N>) {
        store.take_chunk(chunk);
        store.grid.mark_loaded(chunk, false);
        self.loaded.remove(&chunk);
    }

    /// Files each cell under the phase that its material has, as reading it from a save would.
    pub(super) fn sort_again(&mut self, materials: &Materials) {
        for (&chunk, resident) in self.loaded.iter_mut() {
            let record = resident.generated.encode(chunk);
            if let Some(sorted) = Contents::decode(&record, chunk, materials, &Renumbering::default()) {
                resident.generated = sorted;
            }
        }
    }
}
