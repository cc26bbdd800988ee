//! Generating chunks, ahead of time where there are threads for it.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::base::error::Error;
use crate::base::threads;
use crate::data::grid::{ChunkPos, Contents};
use crate::data::material::Materials;
use crate::simulation::generate::{Draft, Generator, GeneratorId, Site};

/// A chunk as it is generated, and the generator's mistake in it.
pub(crate) type Generated<const N: usize> = (Contents<N>, Option<Error>);

#[derive(Clone)]
pub(crate) struct ChunkSource<const N: usize> {
    pub generator: Arc<dyn Generator<N>>,
    pub id: GeneratorId,
    pub seed: u64,
    /// A cache. The tick or a worker makes each chunk, whichever comes first, and the other waits or is spared the work.
    ahead: FxHashMap<ChunkPos<N>, Arc<OnceLock<Generated<N>>>>,
}

impl<const N: usize> ChunkSource<N> {
    pub fn new(generator: Arc<dyn Generator<N>>, seed: u64) -> Self {
        Self { id: GeneratorId::of(&*generator), generator, seed, ahead: FxHashMap::default() }
    }

    pub fn generate(&self, chunk: ChunkPos<N>, materials: &Materials) -> Generated<N> {
        let make = || Draft::make(&*self.generator, &Site { seed: self.seed, chunk, materials });
        self.ahead.get(&chunk).map_or_else(make, |slot| slot.get_or_init(make).clone())
    }

    /// Generates some chunks, in order, on all threads.
    pub fn generate_all(&self, chunks: &[ChunkPos<N>], materials: &Materials) -> Vec<Generated<N>> {
        let is_ready = |chunk| self.ahead.get(chunk).is_some_and(|slot| slot.get().is_some());
        let shared = chunks.iter().filter(|chunk| !is_ready(chunk)).count() > 1 && threads::are_several();
        threads::map(shared, chunks.iter(), |&chunk| self.generate(chunk, materials))
    }

    /// Has workers generate these chunks, and drops their work on any others.
    pub fn prepare(&mut self, chunks: impl Iterator<Item = ChunkPos<N>>, materials: &Arc<Materials>) {
        let mut old = std::mem::take(&mut self.ahead);
        if !threads::are_several() {
            return;
        }
        for chunk in chunks {
            let slot = old.remove(&chunk).unwrap_or_else(|| {
                let slot = Arc::new(OnceLock::new());
                let (wanted, seed) = (Arc::downgrade(&slot), self.seed);
                let (generator, materials) = (self.generator.clone(), materials.clone());
                threads::offer(move || {
                    let make = || Draft::make(&*generator, &Site { seed, chunk, materials: &materials });
                    if let Some(slot) = wanted.upgrade() {
                        slot.get_or_init(make);
                    }
                });
                slot
            });
            self.ahead.insert(chunk, slot);
        }
    }

    /// Replaces what is ready by some chunks that the same generator has made.
    pub fn take_as_generated(&mut self, chunks: impl Iterator<Item = (ChunkPos<N>, Contents<N>)>) {
        self.ahead = chunks.map(|(chunk, contents)| (chunk, Arc::new(OnceLock::from((contents, None))))).collect();
    }

    /// Drops what was generated with other materials.
    pub fn discard(&mut self) {
        self.ahead.clear();
    }
}
