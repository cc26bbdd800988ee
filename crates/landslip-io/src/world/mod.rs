//! The world file, `.slip`: a terrain's whole state in a redb database.

mod access;
mod background;
mod backup;
mod padded;
mod scratch;
mod shelf;
mod store;
mod writer;

use std::path::Path;

use landslip::save::{Opened, Opener, Renumbering, SaveCursor, SaveInfo};
use landslip::{ChunkPos, Terrain};
use redb::ReadTransaction;

use crate::error::Result;
use crate::file::{in_file, need_files};
use crate::lock::LockedFile;
pub use background::WorldFile;
pub use backup::backup_path;
use writer::Writer;

/// What a world file holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SavedWorld<const N: usize> {
    /// The terrain, as it was saved.
    pub terrain: Terrain<N>,
    /// The game's own bytes.
    pub game_data: Vec<u8>,
    /// The chunks that were [damaged](landslip::save::Opened::damaged). Tell the player. [`WorldFile::open`] leaves far chunks
    /// unread, and a tick [reports](landslip::TerrainEvent::BadChunk) one of those when it loads.
    pub damaged: Vec<ChunkPos<N>>,
    /// How the save's material ids map to the terrain's, for the ids in the game's own bytes.
    pub renumbering: Renumbering,
}

impl<const N: usize> SavedWorld<N> {
    /// The world that was read, and the cursor that goes on saving it.
    fn of((opened, game_data): (Opened<N>, Vec<u8>)) -> (Self, SaveCursor<N>) {
        let Opened { terrain, damaged, renumbering, cursor, .. } = opened;
        (Self { terrain, game_data, damaged, renumbering }, cursor)
    }
}

/// What can be told of a world file before it is opened, such as whether it is 2D or 3D.
pub fn world_info(path: impl AsRef<Path>) -> Result<SaveInfo> {
    read_at(path.as_ref(), |from| Ok(store::head(from)?.1))
}

/// Reads a world file, and leaves it as it is.
pub fn load_world<const N: usize>(path: impl AsRef<Path>, opener: &Opener<N>) -> Result<SavedWorld<N>> {
    let read = read_at(path.as_ref(), |from| store::read(from, opener))?;
    Ok(SavedWorld::of(read).0)
}

fn read_at<T>(path: &Path, read: impl FnOnce(&ReadTransaction) -> Result<T>) -> Result<T> {
    in_file(path, need_files)?;
    backup::opening(path, || access::read(&LockedFile::for_reading(path)?, read))
}

/// Reads the bytes of a world file, for an asset system.
pub fn decode_world<const N: usize>(bytes: &[u8], opener: &Opener<N>) -> Result<SavedWorld<N>> {
    let read = access::read_bytes(bytes, |from| store::read(from, opener))?;
    Ok(SavedWorld::of(read).0)
}

/// Writes a world file, whole or not at all, before it returns. A world that it replaces becomes the
/// [backup](backup_path).
pub fn save_world<const N: usize>(path: impl AsRef<Path>, terrain: &Terrain<N>, game_data: &[u8]) -> Result<()> {
    Writer::replacing(path.as_ref().into())?.save(terrain, game_data)
}
