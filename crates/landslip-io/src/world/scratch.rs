//! A copy of a file in memory, for redb to recover.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use redb::backends::InMemoryBackend;
use redb::{BackendError, StorageBackend};

type BackendResult<T> = Result<T, BackendError>;

#[derive(Clone, Debug, Default)]
pub(super) struct Scratch(Arc<(InMemoryBackend, AtomicBool)>);

impl Scratch {
    pub fn fill(&self, bytes: &[u8]) -> BackendResult<()> {
        self.set_len(bytes.len() as u64).and_then(|()| self.write(0, bytes))
    }

    /// Makes every further use of the copy fail. Closing would otherwise tidy pages that may be damaged.
    pub fn discard(&self) {
        self.0.1.store(true, Ordering::Relaxed);
    }

    fn memory(&self) -> BackendResult<&InMemoryBackend> {
        if self.0.1.load(Ordering::Relaxed) { Err(std::io::Error::other("discarded").into()) } else { Ok(&self.0.0) }
    }
}

impl StorageBackend for Scratch {
    fn len(&self) -> BackendResult<u64> {
        self.memory()?.len()
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> BackendResult<()> {
        self.memory()?.read(offset, out)
    }

    fn set_len(&self, len: u64) -> BackendResult<()> {
        self.memory()?.set_len(len)
    }

    fn sync_data(&self) -> BackendResult<()> {
        self.memory()?.sync_data()
    }

    fn write(&self, offset: u64, data: &[u8]) -> BackendResult<()> {
        self.memory()?.write(offset, data)
    }
}
