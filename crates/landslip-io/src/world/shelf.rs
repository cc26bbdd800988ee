//! The open database, which the saving thread writes to and any thread reads far chunks from.

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use landslip::ChunkPos;
use landslip::save::{ChunkStore, SaveChanges};
use redb::{Database, ReadableDatabase};

use super::access::{self, Reader};
use super::store;
use crate::error::{Error, Result};
use crate::lock::LockedFile;

/// The file is opened in one way after another, and a read waits while that changes.
#[derive(Default)]
pub(super) struct Shelf(RwLock<Opening>);

#[derive(Default)]
struct Opening {
    /// `None` once the shelf is closed.
    file: Option<LockedFile>,
    reader: Option<Reader>,
    writer: Option<Database>,
}

impl Shelf {
    pub fn read_with(&self, file: LockedFile, reader: Reader) {
        self.exclusive().replace(Some(file), Some(reader), None);
    }

    pub fn write_with(&self, file: Option<LockedFile>, database: Database) {
        self.exclusive().replace(file, None, Some(database));
    }

    pub fn close(&self) {
        self.exclusive().replace(None, None, None);
    }

    /// Says whether the file can be written to, after opening it for that if it is fit.
    pub fn open_to_write(&self) -> Result<bool> {
        let file = match &*self.shared() {
            Opening { writer: Some(_), .. } => return Ok(true),
            opening => opening.file.clone(),
        };
        let Some(file) = file.filter(access::is_fit_to_write) else { return Ok(false) };
        let mut opening = self.exclusive();
        opening.replace(Some(file.clone()), None, None);
        opening.writer = Some(access::open_to_write(&file)?);
        Ok(true)
    }

    pub fn write<const N: usize>(&self, changes: &SaveChanges<N>, game_data: &[u8]) -> Result<()> {
        store::write(self.shared().writer.as_ref().ok_or_else(closed)?, changes, game_data)
    }

    fn chunk<const N: usize>(&self, chunk: ChunkPos<N>) -> Result<Option<Vec<u8>>> {
        match &*self.shared() {
            Opening { writer: Some(database), .. } => {
                store::chunk(&store::guarded(|| Ok(database.begin_read()?))?, chunk)
            }
            opening => opening.reader.as_ref().ok_or_else(closed)?.read(|from| store::chunk(from, chunk)),
        }
    }

    /// After one read or write has failed, redb refuses all others until the file is opened again.
    fn reopen(&self) -> Result<()> {
        let mut opening = self.exclusive();
        let file = opening.file.clone().ok_or_else(closed)?;
        opening.replace(Some(file.clone()), None, None);
        opening.reader = Some(Reader::open(&file)?);
        Ok(())
    }

    fn shared(&self) -> RwLockReadGuard<'_, Opening> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn exclusive(&self) -> RwLockWriteGuard<'_, Opening> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Opening {
    fn replace(&mut self, file: Option<LockedFile>, reader: Option<Reader>, writer: Option<Database>) {
        access::close(std::mem::replace(&mut self.writer, writer));
        (self.reader, self.file) = (reader, file);
    }
}

impl Drop for Opening {
    fn drop(&mut self) {
        self.replace(None, None, None);
    }
}

fn closed() -> Error {
    std::io::Error::other("the world file is not open").into()
}

impl<const N: usize> ChunkStore<N> for Shelf {
    fn read(&self, chunk: ChunkPos<N>) -> Result<Option<Vec<u8>>, String> {
        let mut found = self.chunk(chunk);
        if let Err(Error::Io(_)) = found {
            self.reopen().map_err(|error| error.to_string())?;
            found = self.chunk(chunk);
        }
        match found {
            Err(Error::Io(error)) => Err(error.to_string()),
            // Any other fault is in the file itself, and will not go away.
            found => Ok(found.ok().flatten()),
        }
    }
}
