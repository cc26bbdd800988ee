//! Where a terrain's chunks come from.

mod loader;
mod residents;
mod shelved;
mod source;
mod unloaded;
mod viewers;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use loader::SavedLoader;
pub(crate) use loader::{Destination, Loader};
use residents::SavedResidents;
pub(crate) use residents::{Resident, Residents};
pub use shelved::ChunkStore;
pub(crate) use shelved::{Shelved, WeakShelved};
pub(crate) use source::ChunkSource;
pub(crate) use unloaded::{ShelfVersion, Unloaded};
pub(crate) use viewers::{Sight, Viewers};
pub use viewers::{Viewer, ViewerId};

use super::generate::Generator;
use crate::base::error::{self, BadState, Result};
use crate::base::hash::Hasher;
use crate::base::{limits, threads};
use crate::data::grid::{ChunkPos, Contents, Grid, Region};
use crate::data::material::Materials;
use crate::operations::edit::Store;

#[derive(Clone)]
pub(crate) enum Extent<const N: usize> {
    /// Every chunk is always in the grid.
    Bounded,
    /// An infinite world, which loads what its viewers see.
    Streamed(Loader<N>),
    /// A follower: the part of an infinite world that corrections have given it. It keeps nothing of the rest.
    Replicated(Residents<N>),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum SavedExtent<const N: usize> {
    Bounded,
    Streamed(SavedLoader<N>),
    Replicated(SavedResidents<N>),
}

impl<const N: usize> Extent<N> {
    pub fn hash(&self, hasher: &mut Hasher) {
        match self {
            Self::Bounded => hasher.add("Bounded"),
            Self::Streamed(loader) => {
                hasher.add("Streamed");
                loader.hash(hasher);
            }
            Self::Replicated(residents) => {
                hasher.add("Replicated");
                residents.hash(hasher);
            }
        }
    }

    pub fn save(&self) -> SavedExtent<N> {
        match self {
            Self::Bounded => SavedExtent::Bounded,
            Self::Streamed(loader) => SavedExtent::Streamed(loader.save()),
            Self::Replicated(residents) => SavedExtent::Replicated(residents.save()),
        }
    }

    /// Puts the chunks that were loaded in the store, as they are generated.
    pub fn restore(
        saved: SavedExtent<N>,
        generator: Option<Arc<dyn Generator<N>>>,
        store: &mut Store<N>,
    ) -> Result<Self, BadState> {
        match (saved, generator) {
            (SavedExtent::Bounded, None) => Ok(Self::Bounded),
            (SavedExtent::Streamed(saved), Some(generator)) => {
                let source = ChunkSource::new(generator, saved.residents.seed);
                Ok(Self::Streamed(Loader::restore(saved, source, store)?))
            }
            (SavedExtent::Replicated(saved), Some(generator)) => {
                let source = ChunkSource::new(generator, saved.seed);
                Ok(Self::Replicated(Residents::restore(saved, source, store)?))
            }
            _ => Err(BadState::Impossible("a generator")),
        }
    }

    /// Takes in a chunk from its record, and says whether there is a place for it.
    pub fn restore_chunk(&mut self, chunk: ChunkPos<N>, contents: Contents<N>, store: &mut Store<N>) -> bool {
        let region = store.grid.region();
        if !(region.meets(&chunk.region()) && chunk.clip(&region).encloses(&contents.cells.filled().band().bounds())) {
            return false;
        }
        match self {
            _ if store.grid.is_loaded(chunk) => store.replace_chunk(chunk, contents),
            Self::Streamed(loader) => loader.shelve(chunk, &contents),
            _ => return false,
        }
        true
    }

    /// Puts a chunk on the shelf unread, and says whether that is its place.
    pub fn restore_unread(&mut self, chunk: ChunkPos<N>, shelved: Shelved<N>) -> bool {
        let Self::Streamed(loader) = self else { return false };
        let is_far = chunk.region().validate().is_ok() && !loader.residents.loaded.contains_key(&chunk);
        if is_far {
            loader.shelf.insert(chunk, shelved);
        }
        is_far
    }

    /// `None` if the terrain is bounded.
    pub fn residents(&self) -> Option<&Residents<N>> {
        match self {
            Self::Bounded => None,
            Self::Streamed(loader) => Some(&loader.residents),
            Self::Replicated(residents) => Some(residents),
        }
    }

    pub fn source(&self) -> Option<&ChunkSource<N>> {
        self.residents().map(|residents| &residents.source)
    }

    /// Spares a follower the generating of some chunks that its leader has.
    pub fn borrow_generated(&mut self, leader: &Self, chunks: &[ChunkPos<N>]) {
        if let (Self::Replicated(own), Some(theirs)) = (self, leader.residents())
            && (&own.source.id, own.source.seed) == (&theirs.source.id, theirs.source.seed)
        {
            own.source.take_as_generated(chunks.iter().map(|chunk| (*chunk, theirs.loaded[chunk].generated.clone())));
        }
    }

    /// Makes ready for an edit of some chunks, and returns those that are not loaded, to be [given back](Self::give_back).
    /// An infinite world lends their cells to the grid. A follower lets the edit see air.
    #[inline]
    pub fn lend(
        &mut self,
        chunks: impl Iterator<Item = ChunkPos<N>>,
        store: &mut Store<N>,
        tick: u64,
    ) -> Result<Vec<ChunkPos<N>>> {
        let missing = not_loaded(&store.grid, chunks)?;
        if let Self::Streamed(loader) = self {
            loader.lend(&missing, store, tick)?;
        }
        Ok(missing)
    }

    /// Takes what an edit has left in chunks that are not loaded out of the grid. A follower forgets it.
    #[inline]
    pub fn give_back(&mut self, missing: &[ChunkPos<N>], store: &mut Store<N>) {
        match self {
            Self::Bounded => {}
            Self::Streamed(loader) => loader.put_away(missing, store),
            Self::Replicated(_) => {
                for &chunk in missing {
                    store.take_chunk(chunk);
                }
            }
        }
    }

    /// A grid of the cells in a region, loaded or not. A follower takes what it lacks from the generator.
    pub fn copy_cells(&self, store: &Store<N>, region: Region<N>) -> Result<Grid<N>> {
        let mut cells = store.grid.copy(region)?;
        let Some(source) = self.source() else { return Ok(cells) };
        region.validate_edit()?;
        let peek = |chunk| match self {
            Self::Streamed(loader) => (chunk, loader.peek(chunk, &store.materials)),
            _ => (chunk, Ok(source.generate(chunk, &store.materials).0)),
        };
        for (chunk, contents) in threads::map(true, not_loaded(&store.grid, region.chunks())?.into_iter(), peek) {
            cells.set_chunk(chunk, contents?.cells);
        }
        cells.copy(region)
    }

    /// Takes up new materials. Chunks are hashed and compared phase by phase, so if a material has changed its phase,
    /// those that are kept outside the grid are filed again.
    pub fn change_materials(&mut self, materials: &Materials, phase_changed: bool) {
        let residents = match self {
            Self::Bounded => return,
            Self::Streamed(loader) => {
                loader.change_materials(materials, phase_changed);
                &mut loader.residents
            }
            Self::Replicated(residents) => residents,
        };
        residents.source.discard();
        if phase_changed {
            residents.sort_again(materials);
        }
    }
}

/// Those of some chunks that are not loaded. It fails if there are too many for one call to generate.
#[inline]
pub(crate) fn not_loaded<const N: usize>(
    grid: &Grid<N>,
    chunks: impl Iterator<Item = ChunkPos<N>>,
) -> Result<Vec<ChunkPos<N>>> {
    if !grid.is_infinite() {
        return Ok(Vec::new());
    }
    let missing: Vec<_> = chunks.filter(|&chunk| !grid.is_loaded(chunk)).take(limits::EDIT_CHUNKS as usize).collect();
    error::at_most("chunks that are not loaded in one call", missing.len() as u64, limits::UNLOADED_CHUNKS)?;
    Ok(missing)
}
