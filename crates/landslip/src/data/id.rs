//! The names that the engine gives to what it keeps for a while.

use serde::{Deserialize, Serialize};

/// Names a piece of debris. It is the same on every machine and in every copy of the terrain, and
/// once the piece is gone it names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DebrisId(u64);

impl DebrisId {
    /// The id as a number, to store or send.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The id that [`to_bits`](Self::to_bits) gave.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// Names a character that a terrain is [shown](crate::Terrain::show_character). The game chooses the number, below 2⁶³:
/// a player's, or an entity's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CharacterId(pub u64);

/// Names a [weight](crate::Terrain::set_weight) of the game's own. The game chooses the number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct WeightId(pub u64);

/// Names a queued edit. Later ones are greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EditId(pub(crate) u64);
