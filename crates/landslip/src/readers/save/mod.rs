//! Keeping a terrain: as [bytes](Terrain::to_bytes) that any later release opens, or as a
//! [snapshot](Terrain::snapshot) in memory. `landslip-io` has the world file.

mod bytes;
mod cursor;
mod encoder;
mod error;
mod head;
mod history;
mod materials;
mod open;

pub use cursor::{SaveChanges, SaveCursor};
pub use encoder::Encoder;
pub use error::OpenError;
pub use head::SaveInfo;
pub use history::History;
pub use open::{Opened, Opener};

use crate::base::error::Result;
pub use crate::data::material::Renumbering;
pub use crate::simulation::stream::ChunkStore;
pub use crate::terrain::Snapshot;
use crate::terrain::Terrain;

impl<const N: usize> Terrain<N> {
    /// The whole state, for a game's own save system. An [`Opener`] reads it, in any later release. A chunk that
    /// its [store](ChunkStore) cannot give is named as damaged when the bytes are opened, so for a terrain that has a store use
    /// [`try_to_bytes`](Self::try_to_bytes).
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// # let mut terrain = Terrain2::infinite(Archipelago::default(), 1)?;
    /// terrain.carve(Shape::ball([9000, -20], 5))?;
    /// let bytes = terrain.to_bytes();
    ///
    /// let opened = landslip::save::Opener::<2>::new().open(&bytes)?;
    /// assert_eq!(opened.terrain.state_hash(), terrain.state_hash());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline(never)]
    pub fn to_bytes(&self) -> Vec<u8> {
        self.encoder().into_parts().0
    }

    /// The same, but it fails if a far chunk cannot be read from its [store](ChunkStore).
    pub fn try_to_bytes(&self) -> Result<Vec<u8>> {
        self.encoder().finish()
    }
}
