//! Saving only what changed.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::head::Head;
use crate::base::error::{Error, Result};
use crate::data::grid::{ChunkPos, Contents, sorted_keys};
use crate::simulation::state::State;
use crate::simulation::stream::{ChunkStore, Shelved, WeakShelved};
use crate::terrain::Terrain;

/// One store's memory of what it holds, for incremental saves. The default holds nothing.
///
/// `landslip-io` builds its world file on this, and a game can build another store. Call it on another
/// thread with a clone of the terrain, and the tick never waits.
///
/// ```
/// # use landslip::prelude::*;
/// use landslip::save::{Opener, SaveCursor};
///
/// let (mut terrain, mut cursor) = (Terrain2::bounded([256, 64])?, SaveCursor::default());
/// let mut store = std::collections::BTreeMap::new();
/// terrain.deposit(Shape::ball([20, 20], 9), MaterialId::STONE)?;
///
/// let changes = cursor.changes(&terrain);
/// store.retain(|chunk, _| !changes.erased.contains(chunk));
/// store.extend(changes.written);
///
/// let opened = Opener::new().open_parts(&changes.head, |chunk| store.get(&chunk).cloned())?;
/// assert_eq!(opened.terrain.state_hash(), terrain.state_hash());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct SaveCursor<const N: usize> {
    stored: FxHashMap<ChunkPos<N>, Held<N>>,
}

/// What a store holds for one chunk.
#[derive(Clone, Debug)]
enum Held<const N: usize> {
    /// It is boxed, as most chunks of a long game are shelved.
    Loaded(Box<Contents<N>>),
    Shelved(WeakShelved<N>),
    /// Whatever the store has for the chunk has to be replaced.
    Stale,
}

/// What a store has to do, all or nothing, to hold a terrain as it is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SaveChanges<const N: usize> {
    /// Replaces the head: all of the state but the chunks.
    pub head: Vec<u8>,
    /// The chunks to add or replace, in order, each with its record.
    pub written: Vec<(ChunkPos<N>, Vec<u8>)>,
    /// The chunks to remove, in order.
    pub erased: Vec<ChunkPos<N>>,
    /// Why a chunk could not be read from the store that it was [released](SaveCursor::release) to. Then write none of
    /// these changes. The cursor is as it was, and gives them again.
    pub failure: Option<Error>,
}

impl<const N: usize> SaveCursor<N> {
    /// What changed since the last call. If the store then fails to take it, start a new store and cursor.
    #[must_use = "a store that is not given them lacks those chunks"]
    #[inline(never)]
    pub fn changes(&mut self, terrain: &Terrain<N>) -> SaveChanges<N> {
        let old = std::mem::replace(&mut self.stored, worth_storing(terrain));
        let mut failure = None;
        for (&chunk, held) in &old {
            let Held::Shelved(was) = held else { continue };
            // A snapshot may still need what the store is about to lose.
            if !matches!(self.stored.get(&chunk), Some(Held::Shelved(is)) if is.is_same_as(was)) {
                failure = was.upgrade().and_then(|shelved| shelved.recall(chunk).err()).or(failure);
            }
        }
        let stored = sorted_keys(&self.stored);
        let written = stored.iter().filter_map(|&chunk| match (old.get(&chunk), &self.stored[&chunk]) {
            (Some(Held::Loaded(old)), Held::Loaded(new)) if old.is_same_as(new) => None,
            (Some(Held::Shelved(old)), Held::Shelved(new)) if old.digest == new.digest => None,
            (_, Held::Loaded(contents)) => Some((chunk, contents.encode(chunk))),
            (_, Held::Shelved(shelved)) => {
                let record = shelved.upgrade()?.record(chunk).map_err(|error| failure = Some(error));
                Some((chunk, record.unwrap_or_default().to_vec()))
            }
            (_, Held::Stale) => None,
        });
        let changes = SaveChanges {
            head: Head::encode(terrain, &stored),
            written: written.collect(),
            erased: sorted_keys(&old).into_iter().filter(|chunk| !self.stored.contains_key(chunk)).collect(),
            failure,
        };
        if changes.failure.is_some() {
            self.stored = old;
        }
        changes
    }

    /// Drops from memory the changed chunks that are not loaded, in the terrain and in all its copies and snapshots. Call
    /// it when a store has taken the last changes. The chunks are read from there when they are needed, and later changes
    /// first read back what a snapshot would lose.
    pub fn release(&self, store: &Arc<dyn ChunkStore<N>>) {
        self.shelved().for_each(|(_, shelved)| shelved.release(store));
    }

    /// Reads back all that has been [released](Self::release) and that a terrain still has. Call it before the store is
    /// closed, or this cursor dropped. It goes on past a failure, and returns the first.
    pub fn recall(&self) -> Result<()> {
        let outcomes: Vec<_> = self.shelved().map(|(chunk, shelved)| shelved.recall(chunk)).collect();
        outcomes.into_iter().collect()
    }

    fn shelved(&self) -> impl Iterator<Item = (ChunkPos<N>, Shelved<N>)> {
        self.stored.iter().filter_map(|(&chunk, held)| match held {
            Held::Shelved(shelved) => Some((chunk, shelved.upgrade()?)),
            Held::Loaded(_) | Held::Stale => None,
        })
    }

    /// For a store that a terrain was opened from. It has these chunks, each with whether it is as the terrain has it.
    pub(super) fn after_opening(terrain: &Terrain<N>, chunks: impl Iterator<Item = (ChunkPos<N>, bool)>) -> Self {
        let mut current = worth_storing(terrain);
        let known = chunks.map(|(chunk, good)| (chunk, current.remove(&chunk).filter(|_| good).unwrap_or(Held::Stale)));
        Self { stored: known.collect() }
    }
}

fn worth_storing<const N: usize>(terrain: &Terrain<N>) -> FxHashMap<ChunkPos<N>, Held<N>> {
    let loaded = changed_in_memory(terrain).map(|(chunk, contents)| (chunk, Held::Loaded(contents.into())));
    let shelved = terrain.state().extent.all_shelved().map(|(chunk, it)| (chunk, Held::Shelved(it.downgrade())));
    loaded.chain(shelved).collect()
}

/// The loaded chunks that are not as they were generated, in no order. In a bounded terrain that is as air.
pub(super) fn changed_in_memory<const N: usize>(
    terrain: &Terrain<N>,
) -> impl Iterator<Item = (ChunkPos<N>, Contents<N>)> {
    let State { store, extent, .. } = terrain.state();
    let with_contents = |chunk| (chunk, store.contents(chunk));
    let changed: Vec<_> = if let Some(residents) = extent.residents() {
        let loaded = residents.loaded.keys().copied().map(with_contents);
        loaded.filter(|(chunk, contents)| !contents.is_same_as(&residents.loaded[chunk].generated)).collect()
    } else {
        let only_data = store.data.keys().copied().filter(|&chunk| store.grid.chunk(chunk).is_none());
        store.grid.unordered_chunks().chain(only_data).map(with_contents).collect()
    };
    changed.into_iter()
}
