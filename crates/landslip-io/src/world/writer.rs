//! One save after another to one path.

use std::path::PathBuf;

use landslip::Terrain;
use landslip::save::SaveCursor;
use redb::{CompactionMode, Database};

use super::{access, store};
use crate::error::Result;
use crate::file::in_file;

pub(super) struct Writer<const N: usize> {
    path: PathBuf,
    /// The open file and what it holds. Without it the next save writes a whole new one.
    target: Option<(Database, SaveCursor<N>)>,
    /// Keeps others from the file that is to be replaced.
    claim: Option<Box<dyn Send>>,
}

impl<const N: usize> Writer<N> {
    pub fn replacing(path: PathBuf) -> Result<Self> {
        Ok(Self { claim: in_file(&path, || access::claim(&path))?, path, target: None })
    }

    pub fn continuing(path: PathBuf, database: Database, cursor: SaveCursor<N>) -> Self {
        Self { path, target: Some((database, cursor)), claim: None }
    }

    pub fn save(&mut self, terrain: &Terrain<N>, game_data: &[u8]) -> Result<()> {
        in_file(&self.path.clone(), || match self.target.take() {
            Some((database, mut cursor)) => {
                let written = store::write(&database, &cursor.changes(terrain), game_data);
                match written {
                    Ok(()) => self.target = Some((database, cursor)),
                    // After a failure redb takes no more writes.
                    Err(_) => self.claim = Some(Box::new(database)),
                }
                written
            }
            None => self.save_whole(terrain, game_data),
        })
    }

    fn save_whole(&mut self, terrain: &Terrain<N>, game_data: &[u8]) -> Result<()> {
        let mut cursor = SaveCursor::default();
        let database = access::replace(&self.path, |database| {
            store::write(database, &cursor.changes(terrain), game_data)?;
            // A new database has a megabyte to spare.
            store::guarded(|| Ok(database.compact(CompactionMode::Balanced)?))?;
            // Windows does not replace a file that is open.
            access::close(self.claim.take());
            access::claim(&self.path).map(drop)
        })?;
        self.target = Some((database, cursor));
        Ok(())
    }
}

impl<const N: usize> Drop for Writer<N> {
    fn drop(&mut self) {
        access::close((self.target.take(), self.claim.take()));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicI64, Ordering};

    use landslip::prelude::*;
    use redb::backends::FileBackend;
    use redb::{BackendError, StorageBackend};

    use super::*;
    use crate::{load_world, save_world};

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
            let mut writer = Writer::continuing(path.clone(), database.unwrap(), SaveCursor::default());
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
}
