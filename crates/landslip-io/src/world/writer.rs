//! One save after another to one path.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use landslip::Terrain;
use landslip::save::{Opener, SaveCursor};
use redb::CompactionMode;

use super::access::{self, Reader};
use super::shelf::Shelf;
use super::{SavedWorld, backup, store};
use crate::draft::Draft;
use crate::error::{Error, Result};
use crate::file::in_file;
use crate::lock::LockedFile;

pub(super) struct Writer<const N: usize> {
    path: PathBuf,
    /// The file that is at the path, which nobody else can open meanwhile.
    file: Option<LockedFile>,
    /// Whether the file is an earlier writer's work, of which there is no copy yet.
    needs_backup: bool,
    /// What the file holds, if it `is_known`. If not, the next save writes a whole new file.
    cursor: SaveCursor<N>,
    is_known: bool,
    /// The first save opens it to write, as that changes the file.
    shelf: Arc<Shelf>,
    /// Whether any terrain may be reading its chunks from the shelf.
    has_released: bool,
}

impl<const N: usize> Writer<N> {
    pub fn replacing(path: PathBuf) -> Result<Self> {
        Ok(Self::new(in_file(&path, || claim(&path))?, path))
    }

    /// Opens a world, and leaves its far chunks in the file.
    pub fn continuing(path: PathBuf, opener: &Opener<N>) -> Result<(Self, SavedWorld<N>)> {
        let file = LockedFile::for_writing(&path)?;
        let reader = Reader::open(&file)?;
        let (head, game_data) = reader.read(|from| Ok((store::head(from)?.0, store::game_data(from))))?;
        let mut writer = Self::new(Some(file.clone()), path);
        writer.shelf.read_with(file, reader);
        let opened = opener.open_store(&head, &(writer.shelf.clone() as _))?;
        let world;
        (world, writer.cursor) = SavedWorld::of((opened, game_data?));
        writer.is_known = true;
        writer.release();
        Ok((writer, world))
    }

    fn new(file: Option<LockedFile>, path: PathBuf) -> Self {
        let (cursor, shelf) = Default::default();
        Self { path, file, needs_backup: true, cursor, is_known: false, shelf, has_released: false }
    }

    /// Has the far chunks of the last save leave memory.
    pub fn release(&mut self) {
        self.has_released = true;
        self.cursor.release(&(self.shelf.clone() as _));
    }

    /// Reads back those that are still needed.
    pub fn recall(&mut self) -> Result<()> {
        if self.has_released {
            self.cursor.recall()?;
        }
        self.has_released = false;
        Ok(())
    }

    pub fn back_up(&mut self) -> Result<()> {
        if self.needs_backup
            && let Some(file) = &self.file
        {
            backup::keep_copy(&self.path, file)?;
        }
        self.needs_backup = false;
        Ok(())
    }

    pub fn save(&mut self, terrain: &Terrain<N>, game_data: &[u8]) -> Result<()> {
        in_file(&self.path.clone(), || {
            // It stays unknown if anything fails.
            if !(std::mem::take(&mut self.is_known) && self.shelf.open_to_write()?) {
                return self.save_whole(terrain, game_data);
            }
            self.shelf.write(&self.cursor.changes(terrain), game_data)?;
            self.is_known = true;
            Ok(())
        })
    }

    fn save_whole(&mut self, terrain: &Terrain<N>, game_data: &[u8]) -> Result<()> {
        self.recall()?;
        self.shelf.close();
        let draft = Draft::new(&self.path, &self.path)?;
        let mut cursor = SaveCursor::default();
        let mut database = access::open_to_write(&draft.file)?;
        store::write(&database, &cursor.changes(terrain), game_data)?;
        // A new database has a megabyte to spare.
        store::guarded(|| Ok(database.compact(CompactionMode::Balanced)?))?;

        // Another program may have made a world here since this writer began.
        if self.file.is_none() {
            self.file = claim(&self.path)?;
            self.needs_backup = true;
        }
        self.back_up()?;
        // Windows does not replace a file that is open.
        self.file = None;
        self.file = Some(draft.publish()?);
        self.shelf.write_with(self.file.clone(), database);
        (self.cursor, self.is_known) = (cursor, true);
        Ok(())
    }
}

/// Locks a file that is about to be replaced, if there is one.
fn claim(path: &Path) -> Result<Option<LockedFile>> {
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(found) if !found.is_file() => Err(Error::Unsupported("a world file has to be a regular file".into())),
        _ => LockedFile::for_writing(path).map(Some),
    }
}

impl<const N: usize> Drop for Writer<N> {
    fn drop(&mut self) {
        // If a chunk cannot be read back, the file stays open for as long as a terrain needs that.
        if self.recall().is_ok() {
            self.shelf.close();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicI64, Ordering};

    use landslip::prelude::*;
    use redb::backends::FileBackend;
    use redb::{BackendError, Database, StorageBackend};

    use super::*;
    use crate::{load_world, save_world};

    /// In place of the writes that are left, it has reads fail.
    const UNREADABLE: i64 = i64::MIN;

    /// A file on a disk that is full after some writes. The one that fills it is cut in half.
    #[derive(Debug)]
    struct Failing(FileBackend, Arc<AtomicI64>);

    impl Failing {
        fn spend(&self) -> std::result::Result<(), BackendError> {
            let has_room = self.1.fetch_sub(1, Ordering::Relaxed) > 0;
            if has_room { Ok(()) } else { Err(std::io::Error::from(std::io::ErrorKind::StorageFull).into()) }
        }
    }

    impl StorageBackend for Failing {
        fn len(&self) -> std::result::Result<u64, BackendError> {
            self.0.len()
        }

        fn read(&self, offset: u64, out: &mut [u8]) -> std::result::Result<(), BackendError> {
            if self.1.load(Ordering::Relaxed) == UNREADABLE {
                return Err(std::io::Error::other("no disk").into());
            }
            self.0.read(offset, out)
        }

        fn set_len(&self, len: u64) -> std::result::Result<(), BackendError> {
            self.spend().and_then(|()| self.0.set_len(len))
        }

        fn sync_data(&self) -> std::result::Result<(), BackendError> {
            self.spend()
        }

        fn write(&self, offset: u64, data: &[u8]) -> std::result::Result<(), BackendError> {
            if self.1.load(Ordering::Relaxed) == 0 {
                self.0.write(offset, &data[..data.len() / 1024 * 512])?;
            }
            self.spend().and_then(|()| self.0.write(offset, data))
        }
    }

    #[test]
    fn a_write_that_fails_at_any_point_leaves_a_whole_save_and_the_next_one_works() {
        let folder = tempfile::tempdir().unwrap();
        let (path, old) = (folder.path().join("a.slip"), Terrain2::infinite(Archipelago::V1, 1).unwrap());
        let mut new = old.clone();
        new.carve(Shape::cuboid([0, -40], [2000, -30])).unwrap();
        let saved =
            || load_world::<2>(&path, &Default::default()).map(|it| (it.terrain.state_hash(), it.game_data)).unwrap();
        let [before, after] =
            [(&old, b"old"), (&new, b"new")].map(|(terrain, data)| (terrain.state_hash(), data.to_vec()));

        for writes in 0.. {
            save_world(&path, &old, b"old").unwrap();
            let (file, room) =
                (std::fs::File::options().read(true).write(true).open(&path), Arc::new(AtomicI64::new(i64::MAX)));
            let database =
                Database::builder().create_with_backend(Failing(FileBackend::new(file.unwrap()), room.clone()));
            let mut writer = Writer::new(None, path.clone());
            (writer.needs_backup, writer.is_known) = (false, true);
            writer.shelf.write_with(None, database.unwrap());
            room.store(writes, Ordering::Relaxed);
            let Err(error) = writer.save(&new, b"new") else {
                assert!(writes > 5 && saved() == after);
                break;
            };
            assert!(error.to_string().contains("no storage space"), "{error}");
            assert!(saved() == before || (writes > 5 && saved() == after), "after {writes} writes");
            writer.save(&new, b"new").unwrap();
            drop(writer);
            assert_eq!(saved(), after);
        }
    }

    #[test]
    fn a_far_chunk_is_read_and_saves_go_on_after_a_read_has_failed() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut terrain) = (folder.path().join("a.slip"), Terrain2::infinite(Archipelago::V1, 1).unwrap());
        terrain.set_cell([9000, -60], MaterialId::WOOD).unwrap();
        save_world(&path, &terrain, &[]).unwrap();
        let (mut writer, world) = Writer::<2>::continuing(path.clone(), &Default::default()).unwrap();
        let (file, room) =
            (std::fs::File::options().read(true).write(true).open(&path), Arc::new(AtomicI64::new(i64::MAX)));
        let backend = Failing(FileBackend::new(file.unwrap()), room.clone());
        writer.shelf.write_with(
            writer.file.clone(),
            Database::builder().set_cache_size(0).create_with_backend(backend).unwrap(),
        );
        room.store(UNREADABLE, Ordering::Relaxed);

        assert_eq!(world.terrain.try_to_bytes(), Ok(terrain.to_bytes()));
        writer.save(&world.terrain, b"new").unwrap();
        drop(writer);
        assert_eq!(load_world::<2>(&path, &Default::default()).unwrap().terrain.state_hash(), terrain.state_hash());
    }
}
