//! A file that reads as zeros past its end.

use redb::{BackendError, StorageBackend};

/// A damaged index may point past the end of the file. After a read that fails, redb refuses all others, and the
/// whole world would be lost. A page of zeros loses only what is behind that pointer.
#[derive(Debug)]
pub(super) struct Padded<B>(pub B);

impl<B: StorageBackend> StorageBackend for Padded<B> {
    fn len(&self) -> Result<u64, BackendError> {
        self.0.len()
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        match self.0.read(offset, out) {
            // Nothing points at the header: if that is not whole, the file is cut short.
            Err(_) if offset > 0 && offset.saturating_add(out.len() as u64) > self.len()? => {
                out.fill(0);
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        self.0.set_len(len)
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        self.0.sync_data()
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        self.0.write(offset, data)
    }
}
