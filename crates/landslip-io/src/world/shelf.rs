//! The world file as the place where far chunks wait, for any thread to read them from.

use std::sync::{Arc, PoisonError, RwLock, RwLockWriteGuard};

use landslip::ChunkPos;
use landslip::save::ChunkStore;
use redb::{Database, ReadTransaction, ReadableDatabase};

use super::access::Reader;
use super::store;
use crate::error::{Error, Result};

/// The saving thread opens the file in one way after another, and a read waits while it changes over.
#[derive(Default)]
pub(super) struct Shelf(RwLock<Source>);

#[derive(Default)]
pub(super) enum Source {
    #[default]
    Closed,
    Reader(Reader),
    Writer(Arc<Database>),
}

impl Shelf {
    pub fn source(&self) -> RwLockWriteGuard<'_, Source> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn with<T>(&self, read: impl FnOnce(&ReadTransaction) -> Result<T>) -> Result<T> {
        match &*self.0.read().unwrap_or_else(PoisonError::into_inner) {
            Source::Closed => Err(std::io::Error::other("the world file is closed").into()),
            Source::Reader(reader) => reader.read(read),
            Source::Writer(database) => read(&store::guarded(|| Ok(database.begin_read()?))?),
        }
    }
}

impl<const N: usize> ChunkStore<N> for Shelf {
    fn read(&self, chunk: ChunkPos<N>) -> Result<Option<Vec<u8>>, String> {
        match self.with(|from| store::chunk(from, chunk)) {
            Err(Error::Io(error)) => Err(error.to_string()),
            // Any other fault is in the file itself, and will not go away.
            found => Ok(found.ok().flatten()),
        }
    }
}
