//! Reading chunks that are not loaded, for what is drawn in the distance.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Extent, Shelved};
use crate::base::shared::Version;
use crate::data::grid::{Chunk, ChunkPos};
use crate::data::material::Materials;
use crate::simulation::generate::{Draft, Generator, Site};

pub(crate) type ShelfVersion<const N: usize> = Version<FxHashMap<ChunkPos<N>, Shelved<N>>>;

/// All that it takes to get at a chunk's cells on another thread.
pub(crate) struct Unloaded<const N: usize> {
    chunk: ChunkPos<N>,
    generator: Arc<dyn Generator<N>>,
    seed: u64,
    shelved: Option<Shelved<N>>,
}

impl<const N: usize> Unloaded<N> {
    /// One that cannot be read is drawn as it is generated, and reported when it is loaded.
    pub fn cells(&self, materials: &Materials) -> Chunk<N> {
        let Self { chunk, generator, seed, shelved } = self;
        let kept = shelved.as_ref().and_then(|shelved| shelved.open(*chunk, materials).ok());
        kept.unwrap_or_else(|| Draft::make(&**generator, &Site { seed: *seed, chunk: *chunk, materials }).0).cells
    }
}

impl<const N: usize> Extent<N> {
    /// `None` if the terrain is bounded. A follower has only its generator to go by.
    pub fn unloaded(&self, chunk: ChunkPos<N>) -> Option<Unloaded<N>> {
        let source = self.source()?;
        Some(Unloaded {
            chunk,
            generator: source.generator.clone(),
            seed: source.seed,
            shelved: self.shelved(chunk).cloned(),
        })
    }

    /// The digest of a chunk that has been changed, and is not loaded.
    pub fn shelved_digest(&self, chunk: ChunkPos<N>) -> Option<u64> {
        self.shelved(chunk).map(|shelved| shelved.digest)
    }

    /// Whether the shelf may differ from the version that a reader has seen, which is brought up to date.
    pub fn has_shelf_changed(&self, seen: &mut Option<ShelfVersion<N>>) -> bool {
        let Self::Streamed(loader) = self else { return seen.take().is_some() };
        !seen.replace(loader.shelf.version()).is_some_and(|seen| seen.is_of(&loader.shelf))
    }

    /// The chunks that have been changed and are not loaded, in no order.
    pub fn all_shelved(&self) -> impl Iterator<Item = (ChunkPos<N>, &Shelved<N>)> {
        let shelf = if let Self::Streamed(loader) = self { Some(loader.shelf.iter()) } else { None };
        shelf.unwrap_or_default().map(|(&chunk, shelved)| (chunk, shelved))
    }

    fn shelved(&self, chunk: ChunkPos<N>) -> Option<&Shelved<N>> {
        if let Self::Streamed(loader) = self { loader.shelf.get(&chunk) } else { None }
    }
}
