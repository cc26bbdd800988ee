//! Getting at the database in a file, without harming what is there.

use redb::{Builder, Database, DatabaseError, ReadTransaction, ReadableDatabase};

use super::padded::Padded;
use super::scratch::Scratch;
use super::store::{self, guarded};
use crate::error::{Error, Result};
use crate::lock::LockedFile;
use crate::sniff::expect_format;

const MAGIC: &[u8] = b"redb";
/// The format of redb's own that world files have, and where each of the header's two commit slots names it.
const REDB_FORMAT: u8 = 3;
const REDB_FORMAT_AT: [usize; 2] = [64, 192];
const HEADER_BYTES: u64 = 320;
/// Each chunk is read once, so a larger cache would only hold memory.
const CACHE_BYTES: usize = 1 << 20;

/// Whether to compare every page with its checksum. redb does not as it reads.
#[derive(Clone, Copy, PartialEq)]
enum Pages {
    Trusted,
    Checked,
}

fn builder(pages: Pages) -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(CACHE_BYTES).set_check_integrity_on_open(pages == Pages::Checked);
    builder
}

/// redb would call a later format of its own corrupt.
fn check_format(start: &[u8]) -> Result<()> {
    expect_format(start, MAGIC, "a world file")?;
    match REDB_FORMAT_AT.iter().filter_map(|&at| start.get(at)).find(|&&format| format != REDB_FORMAT && format != 0) {
        Some(format) => Err(Error::Unsupported(format!(
            "it is in redb's format {format}, and this version of Landslip reads only format {REDB_FORMAT}"
        ))),
        None => Ok(()),
    }
}

/// Whether a file was closed properly and every page is whole. redb may end the process if it writes to any
/// other file.
pub(super) fn is_fit_to_write(file: &LockedFile) -> bool {
    guarded(|| Ok(builder(Pages::Checked).open_read_only_with_backend(file.clone()).map(drop)?)).is_ok()
}

/// Whether a file is a world with every page whole. Its writer may have been killed.
pub(super) fn is_sound(file: &LockedFile) -> bool {
    read_file(file, Pages::Checked, store::head).is_ok()
}

/// Opens a file that is empty or [fit to write](is_fit_to_write).
pub(super) fn open_to_write(file: &LockedFile) -> Result<Database> {
    guarded(|| Ok(builder(Pages::Trusted).create_with_backend(file.clone())?))
}

/// Reads a file and leaves it as it is.
pub(super) fn read<T>(file: &LockedFile, read: impl FnOnce(&ReadTransaction) -> Result<T>) -> Result<T> {
    read_file(file, Pages::Trusted, read)
}

pub(super) fn read_bytes<T>(bytes: &[u8], read: impl FnOnce(&ReadTransaction) -> Result<T>) -> Result<T> {
    check_format(bytes)?;
    Reader::of_copy(bytes, Pages::Trusted)?.read(read)
}

fn read_file<T>(file: &LockedFile, pages: Pages, read: impl FnOnce(&ReadTransaction) -> Result<T>) -> Result<T> {
    Reader::of_file(file, pages)?.read(read)
}

/// A database that is only read.
pub(super) struct Reader {
    /// `None` once it is closed.
    database: Option<Box<dyn ReadableDatabase + Send + Sync>>,
    /// The bytes that it is in, if they are a copy.
    copy: Option<Scratch>,
}

impl Reader {
    /// It leaves the file as it is.
    pub fn open(file: &LockedFile) -> Result<Self> {
        Self::of_file(file, Pages::Trusted)
    }

    fn of_file(file: &LockedFile, pages: Pages) -> Result<Self> {
        check_format(&file.bytes(0, HEADER_BYTES)?)?;
        match guarded(|| Ok(builder(pages).open_read_only_with_backend(Padded(file.clone()))))? {
            // The file's writer was killed. Recovery writes to the file, so a copy is recovered instead.
            Err(DatabaseError::RepairAborted) => Self::of_copy(&file.bytes(0, u64::MAX)?, pages),
            database => Ok(Self { database: Some(Box::new(guarded(|| Ok(database?))?)), copy: None }),
        }
    }

    fn of_copy(bytes: &[u8], pages: Pages) -> Result<Self> {
        let copy = Scratch::default();
        let database = guarded(|| {
            copy.fill(bytes).map_err(redb::StorageError::from)?;
            // Opening to write meets more of any damage, so that is only for recovery.
            Ok(match builder(pages).open_read_only_with_backend(Padded(copy.clone())) {
                Err(DatabaseError::RepairAborted) => {
                    Box::new(builder(pages).set_cache_size(0).create_with_backend(Padded(copy.clone()))?) as _
                }
                database => Box::new(database?) as Box<dyn ReadableDatabase + Send + Sync>,
            })
        })?;
        Ok(Self { database: Some(database), copy: Some(copy) })
    }

    pub fn read<T>(&self, read: impl FnOnce(&ReadTransaction) -> Result<T>) -> Result<T> {
        read(&guarded(|| Ok(self.database.as_ref().ok_or(redb::Error::DatabaseClosed)?.begin_read()?))?)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.copy.as_ref().inspect(|copy| copy.discard());
        close(self.database.take());
    }
}

/// Closing writes, and so may meet damage too.
pub(super) fn close<T>(database: T) {
    let _ = guarded(|| {
        drop(database);
        Ok(())
    });
}
