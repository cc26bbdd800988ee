//! The copy that is kept of a world file before it is changed.

use std::path::{Path, PathBuf};

use landslip::save::OpenError;

use super::access;
use crate::draft::{Draft, resolve};
use crate::error::{Error, Result};
use crate::file::in_file;
use crate::lock::LockedFile;

const BLOCK_BYTES: u64 = 1 << 20;

/// Where the backup of a world file is kept: `world.slip.bak` for `world.slip`. It is a world file like any other.
pub fn backup_path(path: impl AsRef<Path>) -> PathBuf {
    beside(path.as_ref(), "bak")
}

fn beside(path: &Path, extension: &str) -> PathBuf {
    let target = if path.is_symlink() { resolve(path).unwrap_or(path.into()) } else { path.into() };
    target.with_added_extension(extension)
}

/// Copies the file that is at `path`.
///
/// A file that is not sound gets another name, so that it takes no backup's place. The backup is set aside too, because
/// what is saved next lacks whatever was damaged, and will become the backup in its turn.
pub(super) fn keep_copy(path: &Path, file: &LockedFile) -> Result<()> {
    if access::is_sound(file) {
        return copy(file, path, &backup_path(path));
    }
    let backup = backup_path(path);
    let bad = beside(path, "bad");
    if backup.is_file() {
        copy(&in_file(&backup, || LockedFile::for_reading(&backup))?, &backup, &backup_path(&bad))?;
    }
    copy(file, path, &bad)
}

fn copy(file: &LockedFile, from: &Path, to: &Path) -> Result<()> {
    let length = file.length()?;
    if length == 0 {
        return Ok(());
    }
    in_file(to, || {
        let draft = Draft::new(to, from)?;
        for offset in (0..length).step_by(BLOCK_BYTES as usize) {
            draft.file.put(offset, &file.bytes(offset, BLOCK_BYTES)?)?;
        }
        draft.publish()?;
        Ok(())
    })
}

/// Runs what opens a world file. Any error names the file, and the backup if that may help.
pub(super) fn opening<T>(path: &Path, open: impl FnOnce() -> Result<T>) -> Result<T> {
    open().map_err(|cause| {
        let is_the_files_fault = match &cause {
            Error::Open(cause) => matches!(cause, OpenError::NotASave | OpenError::Damaged { .. }),
            cause => !matches!(cause, Error::InUse),
        };
        let backup = Some(backup_path(path)).filter(|backup| is_the_files_fault && backup.is_file());
        Error::File { path: path.into(), cause: Box::new(cause), backup }
    })
}
