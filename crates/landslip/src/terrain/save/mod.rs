//! A terrain's whole state as bytes: a head, and a record for each chunk that is stored.
//!
//! `docs/world-file.md` gives the format.

mod cursor;
mod error;
mod head;
mod materials;
mod open;
mod parts;
mod restore;

pub use cursor::{SaveChanges, SaveCursor};
pub use error::OpenError;
pub use head::SaveInfo;
pub use open::{Opened, Opener};

pub(super) use parts::{SavedGrain, SavedPiece};

use super::Terrain;

/// What the state starts with when it is in one piece.
const MAGIC: &[u8] = b"LANDSLIP";

impl<const N: usize> Terrain<N> {
    /// The whole state, for a game's own save system. An [`Opener`] reads it, in any later release.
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
        let SaveChanges { head, written, .. } = SaveCursor::default().changes(self);
        let mut bytes = MAGIC.to_vec();
        for record in [&head].into_iter().chain(written.iter().map(|(_, record)| record)) {
            bytes.extend((record.len() as u32).to_le_bytes());
            bytes.extend(record);
        }
        bytes
    }
}

/// The head and then the chunks, for as far as they are whole.
fn records(bytes: &[u8]) -> Result<impl Iterator<Item = &[u8]>, OpenError> {
    let mut rest = bytes.strip_prefix(MAGIC).ok_or(OpenError::NotASave)?;
    Ok(std::iter::from_fn(move || {
        let (length, after) = rest.split_first_chunk()?;
        let (record, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        rest = after;
        Some(record)
    }))
}
