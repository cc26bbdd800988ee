//! A changed chunk that is not loaded. Its record is in memory, or in a store.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use crate::base::error::{Error, Result};
use crate::data::grid::{ChunkPos, Contents};
use crate::data::material::{Materials, Renumbering};

/// Gives back the records that a [`SaveCursor`](crate::save::SaveCursor) has had written, so that they need not stay in memory.
pub trait ChunkStore<const N: usize>: Send + Sync + 'static {
    /// The record that was last written for a chunk, or `None` if that is lost for good. An error says why the store
    /// cannot be read for the moment. It is called on any thread, and a tick waits for it.
    fn read(&self, chunk: ChunkPos<N>) -> Result<Option<Vec<u8>>, String>;
}

#[derive(Clone)]
pub(crate) struct Shelved<const N: usize> {
    /// Every copy and snapshot of the terrain shares this, so the record leaves memory for all of them at once.
    place: Arc<Mutex<Place<N>>>,
    pub digest: u64,
}

enum Place<const N: usize> {
    /// A record that is lost has no bytes.
    Memory(Arc<[u8]>),
    Store(Arc<dyn ChunkStore<N>>),
}

/// Leads to a [`Shelved`] for as long as any terrain has it.
#[derive(Clone, Debug)]
pub(crate) struct WeakShelved<const N: usize> {
    place: Weak<Mutex<Place<N>>>,
    pub digest: u64,
}

impl<const N: usize> Shelved<N> {
    pub fn of(chunk: ChunkPos<N>, contents: &Contents<N>) -> Self {
        Self { place: Arc::new(Mutex::new(Place::Memory(contents.encode(chunk).into()))), digest: contents.digest() }
    }

    pub fn in_store(store: Arc<dyn ChunkStore<N>>, digest: u64) -> Self {
        Self { place: Arc::new(Mutex::new(Place::Store(store))), digest }
    }

    pub fn downgrade(&self) -> WeakShelved<N> {
        WeakShelved { place: Arc::downgrade(&self.place), digest: self.digest }
    }

    /// The store is read under the lock, so its record cannot be [recalled](Self::recall) and replaced in the meantime.
    pub fn record(&self, chunk: ChunkPos<N>) -> Result<Arc<[u8]>> {
        self.place().record(chunk)
    }

    pub fn open(&self, chunk: ChunkPos<N>, materials: &Materials) -> Result<Contents<N>> {
        let contents = Contents::decode(&self.record(chunk)?, chunk, materials, &Renumbering::default());
        contents.ok_or_else(|| Error::DamagedChunk { chunk: chunk.0.into() })
    }

    /// Brings the record into memory.
    pub fn recall(&self, chunk: ChunkPos<N>) -> Result<()> {
        let mut place = self.place();
        place.record(chunk).map(|record| *place = Place::Memory(record))
    }

    /// Drops the record from memory. The store has to hold it.
    pub fn release(&self, store: &Arc<dyn ChunkStore<N>>) {
        let mut place = self.place();
        if let Place::Memory(_) = *place {
            *place = Place::Store(store.clone());
        }
    }

    fn place(&self) -> MutexGuard<'_, Place<N>> {
        self.place.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<const N: usize> Place<N> {
    fn record(&self, chunk: ChunkPos<N>) -> Result<Arc<[u8]>> {
        match self {
            Self::Memory(record) => Ok(record.clone()),
            Self::Store(store) => match store.read(chunk) {
                Ok(record) => Ok(record.unwrap_or_default().into()),
                Err(cause) => Err(Error::UnreadableChunk { chunk: chunk.0.into(), cause }),
            },
        }
    }
}

impl<const N: usize> WeakShelved<N> {
    pub fn upgrade(&self) -> Option<Shelved<N>> {
        Some(Shelved { place: self.place.upgrade()?, digest: self.digest })
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.place.ptr_eq(&other.place)
    }
}
