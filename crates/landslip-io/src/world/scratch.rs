//! A copy of a file in memory, for redb to recover.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use redb::backends::InMemoryBackend;
use redb::{BackendError, StorageBackend};

type Result<T> = std::result::Result<T, BackendError>;

#[derive(Clone, Debug, Default)]
pub(super) struct Scratch(Arc<(InMemoryBackend, AtomicBool)>);

impl Scratch {
    pub fn fill(&self, bytes: &[u8]) -> Result<()> {
        self.set_len(bytes.len() as u64).and_then(|()| self.write(0, bytes))
    }

    /// Has all further use fail. Closing would otherwise tidy pages that may be damaged.
    pub fn discard(&self) {
        self.0.1.store(true, Ordering::Relaxed);
    }

    fn memory(&self) -> Result<&InMemoryBackend> {
        if self.0.1.load(Ordering::Relaxed) { Err(std::io::Error::other("discarded").into()) } else { Ok(&self.0.0) }
    }
}

impl StorageBackend for Scratch {
    fn len(&self) -> Result<u64> {
        self.memory()?.len()
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        self.memory()?.read(offset, out)
    }

    fn set_len(&self, len: u64) -> Result<()> {
        self.memory()?.set_len(len)
    }

    fn sync_data(&self) -> Result<()> {
        self.memory()?.sync_data()
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<()> {
        self.memory()?.write(offset, data)
    }
}
