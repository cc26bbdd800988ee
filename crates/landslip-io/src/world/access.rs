//! Getting at the database in a file, without harming what is there.

use std::fs::File;
use std::io::Read;
use std::ops::Bound;
use std::path::Path;

use redb::backends::FileBackend;
use redb::{Builder, Database, DatabaseError, ReadTransaction, ReadableDatabase, StorageBackend};

use super::scratch::Scratch;
use super::store::guarded;
use crate::error::{Error, Result};
use crate::file::Draft;
use crate::sniff::expect_format;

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

/// Opens a file to go on saving to it, if it was closed properly and every page is whole. redb may end
/// the process if it writes to one that is not. Nobody else can open it until this is dropped.
pub(super) fn open_if_sound(path: &Path) -> Result<Option<Database>> {
    check_format(path)?;
    match guarded(|| Ok(builder().set_check_integrity_on_open(true).open_read_only(path).map(drop)?)) {
        Ok(()) => guarded(|| Ok(builder().open(path)?)).map(Some),
        Err(_) => Ok(None),
    }
}

/// Keeps others from a file that is about to be replaced, or fails if one has it. It is not written to.
pub(super) fn claim(path: &Path) -> Result<Option<Box<dyn Send>>> {
    if path.metadata().is_ok_and(|it| !it.is_file()) {
        return Err(Error::Unsupported("a world file has to be a regular file".into()));
    }
    let Ok(file) = File::options().read(true).write(true).open(path).map(FileBackend::new) else { return Ok(None) };
    match file.try_lock_range(Bound::Unbounded, Bound::Unbounded) {
        Ok(false) => Err(Error::InUse),
        _ => Ok(Some(Box::new(file))),
    }
}

/// Reads a file and leaves it as it is.
pub(super) fn read<T>(path: &Path, read: impl FnOnce(&ReadTransaction) -> Result<T>) -> Result<T> {
    check_format(path)?;
    match guarded(|| Ok(builder().open_read_only(path)))? {
        // Its writer was killed, and recovering from that is a write. So that is done to a copy.
        Err(DatabaseError::RepairAborted) => read_bytes(&std::fs::read(path)?, read),
        database => read_from(guarded(|| Ok(database?))?, read, || {}),
    }
}

pub(super) fn read_bytes<T>(bytes: &[u8], read: impl FnOnce(&ReadTransaction) -> Result<T>) -> Result<T> {
    expect_format(&bytes[..bytes.len().min(32)], MAGIC, "a world file")?;
    let copy = Scratch::default();
    let database = guarded(|| {
        copy.fill(bytes).map_err(redb::StorageError::from)?;
        Ok(builder().set_cache_size(0).create_with_backend(copy.clone())?)
    })?;
    read_from(database, read, || copy.discard())
}

fn read_from<T>(
    database: impl ReadableDatabase,
    read: impl FnOnce(&ReadTransaction) -> Result<T>,
    before_closing: impl FnOnce(),
) -> Result<T> {
    let found = guarded(|| Ok(database.begin_read()?)).and_then(|transaction| read(&transaction));
    before_closing();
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
