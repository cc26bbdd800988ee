//! The bytes that a game keeps with a chunk.

use super::{Command, Terrain};
use crate::base::error::{self, Error, Result};
use crate::base::limits;
use crate::data::grid::{ChunkPos, GameData};

impl<const N: usize> Terrain<N> {
    /// The game's own bytes for a chunk, such as the contents of its chests. They are empty unless
    /// the game or its generator has set some. The chunk need not be loaded, except in a client's
    /// [part](Self::is_follower) of a world, which cannot know it.
    pub fn chunk_data(&self, chunk: ChunkPos<N>) -> Result<&[u8]> {
        match &self.stream {
            Some(stream) if !stream.follows && !self.grid().is_loaded(chunk) => {
                self.require_inside(chunk).map(|()| stream.peek_at_data(chunk, self.materials()))
            }
            _ => self.require_loaded(chunk).map(|()| self.store.data.get(&chunk).map_or(&[][..], |data| &data.bytes)),
        }
    }

    /// Replaces the game's own bytes for a chunk, loaded or not. They are hashed and saved with it.
    pub fn set_chunk_data(&mut self, chunk: ChunkPos<N>, bytes: impl Into<Vec<u8>>) -> Result<()> {
        self.apply(&Command::SetChunkData { chunk, bytes: bytes.into() }).map(drop)
    }

    pub(super) fn run_set_chunk_data(&mut self, chunk: ChunkPos<N>, bytes: &[u8]) -> Result<()> {
        error::at_most("bytes of a chunk's data", bytes.len() as u64, limits::CHUNK_DATA)?;
        self.require_inside(chunk)?;
        self.reaching([chunk].into_iter(), |terrain| match GameData::of(bytes) {
            Some(data) => _ = terrain.store.data.insert(chunk, data),
            None => _ = terrain.store.data.remove(&chunk),
        })
    }

    fn require_inside(&self, chunk: ChunkPos<N>) -> Result<()> {
        let chunks = self.region().in_chunks();
        for axis in 0..N {
            let inside = (chunks.min[axis]..chunks.max[axis]).contains(&chunk.0[axis]);
            error::require(inside, "a chunk's coordinate", chunk.0[axis], "inside the terrain")?;
        }
        Ok(())
    }

    pub(super) fn require_loaded(&self, chunk: ChunkPos<N>) -> Result<()> {
        if self.grid().is_loaded(chunk) { Ok(()) } else { Err(Error::NotLoaded { chunk: chunk.0.into() }) }
    }
}
