//! Replacing a file whole or not at all.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::lock::LockedFile;

const PREFIX: &str = ".landslip-draft-";

/// A file that takes the place of another when it is whole. A draft that is dropped unpublished is deleted.
///
/// A draft is locked while it is written, so a draft that is not locked was left by a program that was killed.
pub(crate) struct Draft {
    pub file: LockedFile,
    path: tempfile::TempPath,
    target: PathBuf,
}

impl Draft {
    /// A draft that is to be at `path`, with the permissions of `model` if there is such a file.
    pub fn new(path: &Path, model: &Path) -> Result<Self> {
        let target = resolve(path)?;
        clear_abandoned(&target);
        loop {
            // Opened like any new file, so that it gets the usual permissions.
            let made = tempfile::Builder::new().prefix(PREFIX).make_in(folder_of(&target), |it| File::create_new(it));
            let (file, path) = made?.into_parts();
            if let Ok(model) = model.metadata() {
                file.set_permissions(model.permissions())?;
            }
            // Another writer may have cleared the file away before it was locked.
            if let Ok(file) = LockedFile::exclusive(file)
                && path.exists()
            {
                return Ok(Self { file, path, target });
            }
        }
    }

    /// Puts the draft in its target's place, and returns the file still locked.
    pub fn publish(self) -> Result<LockedFile> {
        self.file.sync()?;
        self.path.persist(&self.target).map_err(|failed| failed.error)?;
        // Syncing the folder makes the new name outlast a power cut. Not every system can open a folder.
        let _ = File::open(folder_of(&self.target)).and_then(|folder| folder.sync_all());
        Ok(self.file)
    }
}

/// The file that a path leads to. A link stays a link, and the file that it names is replaced.
pub(crate) fn resolve(path: &Path) -> std::io::Result<PathBuf> {
    path.canonicalize().or_else(|_| std::path::absolute(path))
}

/// Deletes the drafts beside a file that nobody is writing. It is only tidying, so it never fails.
fn clear_abandoned(path: &Path) {
    let Ok(entries) = folder_of(path).read_dir() else { return };
    for entry in entries.flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(_locked) = LockedFile::for_reading(&entry.path())
        {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
