//! A file that is locked for as long as it is open.

use std::fs::File;
use std::ops::Bound::Unbounded;
use std::path::Path;
use std::sync::Arc;

use redb::backends::FileBackend;
use redb::{BackendError, StorageBackend};

use crate::error::{Error, Result};

/// A file under the lock that redb takes, which lasts until the last clone is dropped.
///
/// All reads go through the handle that has the lock, because Windows refuses them through any other. Databases can
/// be opened on it one after another, with no moment between in which another program could take the file.
#[derive(Clone, Debug)]
pub(crate) struct LockedFile(Arc<Unlocking>);

#[derive(Debug)]
struct Unlocking(FileBackend);

impl LockedFile {
    /// Keeps out writers, or fails with [`Error::InUse`] if there is one.
    pub fn for_reading(path: &Path) -> Result<Self> {
        let file = FileBackend::new(File::open(path)?);
        Self::unless_refused(file.try_lock_shared_range(Unbounded, Unbounded), file)
    }

    /// Keeps out all others, or fails with [`Error::InUse`] if there are any.
    pub fn for_writing(path: &Path) -> Result<Self> {
        Self::exclusive(File::options().read(true).write(true).open(path)?)
    }

    pub fn exclusive(file: File) -> Result<Self> {
        let file = FileBackend::new(file);
        Self::unless_refused(file.try_lock_range(Unbounded, Unbounded), file)
    }

    /// A file system that has no locks gives an error, and its files are used without a lock.
    fn unless_refused(locked: Result<bool, BackendError>, file: FileBackend) -> Result<Self> {
        if matches!(locked, Ok(false)) { Err(Error::InUse) } else { Ok(Self(Arc::new(Unlocking(file)))) }
    }

    pub fn length(&self) -> Result<u64> {
        self.len().map_err(refused)
    }

    /// Up to `most` bytes from `offset` on.
    pub fn bytes(&self, offset: u64, most: u64) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.length()?.saturating_sub(offset).min(most) as usize];
        self.read(offset, &mut bytes).map_err(refused)?;
        Ok(bytes)
    }

    pub fn put(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.write(offset, bytes).map_err(refused)
    }

    pub fn sync(&self) -> Result<()> {
        self.sync_data().map_err(refused)
    }
}

fn refused(error: BackendError) -> Error {
    Error::Io(error.into())
}

/// The backend offers redb no locks, as the file is locked already.
impl StorageBackend for LockedFile {
    fn len(&self) -> Result<u64, BackendError> {
        self.0.0.len()
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        self.0.0.read(offset, out)
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        self.0.0.set_len(len)
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        self.0.0.sync_data()
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        self.0.0.write(offset, data)
    }
}

/// Closing the file is not enough, as a child process that is starting shares it.
impl Drop for Unlocking {
    fn drop(&mut self) {
        let _ = self.0.close();
    }
}
