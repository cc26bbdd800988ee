//! Saving on a thread of its own.

use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use landslip::Terrain;
use landslip::save::Opener;

use super::writer::Writer;
use super::{SavedWorld, backup};
use crate::error::{Error, Result};

/// A world file that a game saves to as it plays. Each save writes only what changed, on a thread
/// of its own, and whatever happens the file holds the last save that was finished.
///
/// Changed chunks that are not loaded leave memory when they have been saved, and the terrain reads them from the file.
///
/// No other program can open the file meanwhile. Dropping this waits for the last save, and reads back the chunks that
/// any terrain or snapshot still needs. Drop those first to spare that.
///
/// ```
/// # use landslip::prelude::*;
/// # use landslip_io::WorldFile;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("world.slip");
/// let mut terrain = Terrain2::infinite(Archipelago::default(), 1)?;
/// let mut file = WorldFile::create(&path)?;
/// terrain.carve(Shape::ball([0, 0], 9))?;
/// file.save(&terrain, "the player's inventory")?;
/// file.close()?;
///
/// let (file, world) = WorldFile::<2>::open(&path, &Default::default())?;
/// assert_eq!(world.terrain.state_hash(), terrain.state_hash());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct WorldFile<const N: usize> {
    desk: Arc<Desk<N>>,
    thread: Option<JoinHandle<()>>,
}

/// What the game and the writing thread share.
#[derive(Debug, Default)]
struct Desk<const N: usize> {
    work: Mutex<Work<N>>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct Work<const N: usize> {
    next: Option<(Terrain<N>, Vec<u8>)>,
    writing: bool,
    closing: bool,
    failure: Option<Error>,
}

impl<const N: usize> WorldFile<N> {
    /// A new world file. What is at the path stays until the first save is whole, and then becomes the
    /// [backup](crate::backup_path).
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        Self::start(Writer::replacing(path.as_ref().into())?, false)
    }

    /// Reads what is loaded in a world file, and keeps it to go on saving to. The saving thread first copies it to its
    /// [backup](crate::backup_path). If it is damaged, or its last writer was killed, the first save replaces it whole.
    pub fn open(path: impl AsRef<Path>, opener: &Opener<N>) -> Result<(Self, SavedWorld<N>)> {
        let path = path.as_ref();
        let (writer, world) = backup::opening(path, || Writer::continuing(path.into(), opener))?;
        Ok((Self::start(writer, true)?, world))
    }

    /// Starts to save a terrain as it is, with bytes of the game's own. It costs a clone of the
    /// terrain, which copies no cells. A save that has not begun yet gives way to this one.
    ///
    /// An error comes from an earlier save, or from the backup. The new save is tried all the same, and holds every
    /// change that the failed save held.
    pub fn save(&mut self, terrain: &Terrain<N>, game_data: impl Into<Vec<u8>>) -> Result<()> {
        let next = (terrain.clone(), game_data.into());
        let mut work = self.desk.when(|_| true);
        work.next = Some(next);
        self.desk.changed.notify_all();
        work.failure.take().map_or(Ok(()), Err)
    }

    /// Whether a save, or the backup, has yet to reach the disk.
    pub fn is_saving(&self) -> bool {
        !self.desk.when(|_| true).is_done()
    }

    /// Waits until the last save is on the disk, or has failed.
    pub fn wait(&mut self) -> Result<()> {
        self.desk.when(Work::is_done).failure.take().map_or(Ok(()), Err)
    }

    /// [Waits](Self::wait), and lets go of the file.
    pub fn close(mut self) -> Result<()> {
        self.stop();
        self.wait()
    }

    fn stop(&mut self) {
        self.desk.when(|_| true).closing = true;
        self.desk.changed.notify_all();
        if self.thread.take().is_some_and(|thread| thread.join().is_err()) {
            self.desk.when(|_| true).next = None;
            self.desk.report(Err(std::io::Error::other("the saving thread has panicked").into()));
        }
    }

    fn start(mut writer: Writer<N>, backs_up: bool) -> Result<Self> {
        let desk =
            Arc::new(Desk { work: Mutex::new(Work { writing: backs_up, ..Work::default() }), ..Desk::default() });
        let theirs = desk.clone();
        let thread = std::thread::Builder::new().name("landslip saves".into()).spawn(move || {
            if backs_up {
                theirs.report(writer.back_up());
            }
            while let Some((terrain, game_data)) = theirs.take_next() {
                theirs.report(writer.save(&terrain, &game_data).map(|()| writer.release()));
            }
            theirs.report(writer.recall());
        })?;
        Ok(Self { desk, thread: Some(thread) })
    }
}

impl<const N: usize> Drop for WorldFile<N> {
    fn drop(&mut self) {
        self.stop();
    }
}

impl<const N: usize> Desk<N> {
    fn when(&self, ready: impl Fn(&Work<N>) -> bool) -> MutexGuard<'_, Work<N>> {
        let work = self.work.lock().unwrap_or_else(PoisonError::into_inner);
        self.changed.wait_while(work, |work| !ready(work)).unwrap_or_else(PoisonError::into_inner)
    }

    fn report(&self, outcome: Result<()>) {
        let mut work = self.when(|_| true);
        work.writing = false;
        work.failure = outcome.err().or(work.failure.take());
        self.changed.notify_all();
    }

    fn take_next(&self) -> Option<(Terrain<N>, Vec<u8>)> {
        let mut work = self.when(|work| work.next.is_some() || work.closing);
        work.writing = work.next.is_some();
        work.next.take()
    }
}

impl<const N: usize> Work<N> {
    fn is_done(&self) -> bool {
        self.next.is_none() && !self.writing
    }
}
