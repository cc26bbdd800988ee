//! Getting at the database in a file, without harming what is there.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use redb::backends::{FileBackend, InMemoryBackend};
use redb::{Builder, Database, DatabaseError, ReadTransaction, ReadableDatabase, StorageBackend};

use super::store::guarded;
use crate::error::{Error, Result, expect_format};
use crate::file::Draft;

const MAGIC: &[u8] = b"redb";
/// Each chunk is read once, so a larger cache would only hold memory.
const CACHE_BYTES: usize = 8 << 20;

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(CACHE_BYTES);
    builder
}

fn check_format(path: &Path) -> Result<()> {
    let mut start = Vec::new();
    File::open(path)?.take(32).read_to_end(&mut start)?;
    expect_format(&start, MAGIC, "a world file")
}

/// Opens a file to go on saving to it. Nobody else can open it until this is dropped.
pub(super) fn open(path: &Path) -> Result<Database> {
    check_format(path)?;
    guarded(|| Ok(builder().open(path)?))
}

/// Keeps others from a file that is about to be replaced, or fails if one has it. It is not written to.
pub(super) fn claim(path: &Path) -> Result<Option<Box<dyn Send>>> {
    if path.metadata().is_ok_and(|it| !it.is_file()) {
        return Err(Error::Unsupported("a world file has to be a regular file".into()));
    }
    match check_format(path).and_then(|()| guarded(|| Ok(builder().open_read_only(path)?))) {
        Err(Error::InUse) => Err(Error::InUse),
        held => Ok(held.ok().map(|held| Box::new(held) as _)),
    }
}

/// Reads a file and leaves it as it is.
pub(super) fn read<T>(path: &Path, read: impl FnOnce(&ReadTransaction) -> Result<T>) -> Result<T> {
    check_format(path)?;
    let database = guarded(|| -> std::result::Result<Box<dyn ReadableDatabase>, _> {
        match builder().open_read_only(path) {
            // Its writer was killed, and recovering from that is a write. So that is done to a copy.
            Err(DatabaseError::RepairAborted) => {
                let (bytes, copy) = (std::fs::read(path)?, InMemoryBackend::new());
                copy.set_len(bytes.len() as u64)
                    .and_then(|()| copy.write(0, &bytes))
                    .map_err(redb::StorageError::from)?;
                Ok(Box::new(builder().create_with_backend(copy)?))
            }
            database => Ok(Box::new(database?)),
        }
    })?;
    let found = guarded(|| Ok(database.begin_read()?)).and_then(|transaction| read(&transaction));
    close(database);
    found
}

/// Makes a database beside a path, and puts it in that place once `fill` has succeeded.
pub(super) fn replace(path: &Path, fill: impl FnOnce(&mut Database) -> Result<()>) -> Result<Database> {
    let draft = Draft::beside(path)?;
    let mut database = guarded(|| Ok(builder().create_with_backend(FileBackend::new(draft.file().try_clone()?))?))?;
    fill(&mut database)?;
    draft.publish().map(|()| database)
}

/// Closing writes, and so may meet damage too.
pub(super) fn close<T>(database: T) {
    _ = guarded(|| {
        drop(database);
        Ok(())
    });
}
