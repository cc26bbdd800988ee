//! Material ids, and the bytes that stand for them in cells. They are in this row because an error can name a material.

use serde::{Deserialize, Serialize};

use super::limits;

/// Names a material: a standard one by its constant, a game's own by what
/// [`Materials::define`](crate::Materials::define) returned.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MaterialId(u16);

impl std::fmt::Debug for MaterialId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.standard_name() {
            Some(name) => write!(formatter, "MaterialId::{}", name.to_uppercase()),
            None => write!(formatter, "MaterialId({})", self.0),
        }
    }
}

/// Bytes below this are kept for standard materials, so that a new one takes none from a game.
pub(crate) const FIRST_GAME_BYTE: u16 = 256 - limits::GAME_MATERIALS as u16;
const FIRST_GAME_ID: u16 = 256;

/// In the order of the ids.
const STANDARD_NAMES: [&str; 30] = [
    "air",
    "bedrock",
    "stone",
    "dirt",
    "grass",
    "wood",
    "leaves",
    "cactus",
    "crystal",
    "sand",
    "water",
    "oil",
    "lava",
    "steam",
    "smoke",
    "fire",
    "sapling",
    "brick",
    "glass",
    "steel",
    "ember",
    "char",
    "ash",
    "burning_oil",
    "gunpowder",
    "acid",
    "ice",
    "torch",
    "platform",
    "ladder",
];

impl MaterialId {
    /// An empty cell.
    pub const AIR: Self = Self(0);
    /// An indestructible solid, and an anchor.
    pub const BEDROCK: Self = Self(1);
    /// A hard solid.
    pub const STONE: Self = Self(2);
    /// A soft solid.
    pub const DIRT: Self = Self(3);
    /// A soft solid.
    pub const GRASS: Self = Self(4);
    /// A light solid.
    pub const WOOD: Self = Self(5);
    /// The lightest and softest solid.
    pub const LEAVES: Self = Self(6);
    /// A soft solid.
    pub const CACTUS: Self = Self(7);
    /// A hard solid. It is translucent, and glows.
    pub const CRYSTAL: Self = Self(8);
    /// A powder.
    pub const SAND: Self = Self(9);
    /// A liquid.
    pub const WATER: Self = Self(10);
    /// A liquid, lighter than water.
    pub const OIL: Self = Self(11);
    /// A heavy liquid that glows.
    pub const LAVA: Self = Self(12);
    /// A gas.
    pub const STEAM: Self = Self(13);
    /// A gas.
    pub const SMOKE: Self = Self(14);
    /// A gas that glows.
    pub const FIRE: Self = Self(15);
    /// A soft solid that [grows](crate::growth::Growth) into a tree.
    pub const SAPLING: Self = Self(16);
    /// A solid that bears much weight, and cracks easily.
    pub const BRICK: Self = Self(17);
    /// The weakest solid. It is translucent.
    pub const GLASS: Self = Self(18);
    /// The heaviest, strongest and hardest destructible solid.
    pub const STEEL: Self = Self(19);
    /// Wood that is burning: a solid that glows, and gives off flames.
    pub const EMBER: Self = Self(20);
    /// Wood that has been blackened, or put out. It can burn again.
    pub const CHAR: Self = Self(21);
    /// A powder, which is what is left of some embers.
    pub const ASH: Self = Self(22);
    /// Oil that is burning. It floats on oil.
    pub const BURNING_OIL: Self = Self(23);
    /// A powder that explodes when it is lit.
    pub const GUNPOWDER: Self = Self(24);
    /// A liquid that eats most solids, and is used up by that.
    pub const ACID: Self = Self(25);
    /// A slippery solid that melts by fire. It is translucent.
    pub const ICE: Self = Self(26);
    /// A [fixture](crate::Form::Fixture) that glows. Water puts it out.
    pub const TORCH: Self = Self(27);
    /// A wooden [platform](crate::Form::Platform).
    pub const PLATFORM: Self = Self(28);
    /// A wooden [ladder](crate::Form::Ladder).
    pub const LADDER: Self = Self(29);

    /// The id as a number, to store or send. It is the same in every release.
    pub const fn to_bits(self) -> u16 {
        self.0
    }

    /// The id that [`to_bits`](Self::to_bits) gave. A call that gets an unknown one returns an error.
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    /// Whether this is a standard material, and none of a game's own.
    pub fn is_standard(self) -> bool {
        self.standard_name().is_some()
    }

    /// Whether this is a standard material whose name and letter a game's own material may take. Those from brick on
    /// are, because games had materials of such names before the engine did.
    pub(crate) fn gives_way(self) -> bool {
        self.is_standard() && self >= Self::BRICK
    }

    /// The name of a standard material, or `None` for any other.
    pub(crate) fn standard_name(self) -> Option<&'static str> {
        STANDARD_NAMES.get(usize::from(self.0)).copied()
    }

    /// The byte that cells hold, or `None` for an id that no registry gives out.
    #[inline]
    pub(crate) const fn byte(self) -> Option<u8> {
        if self.0 < FIRST_GAME_BYTE {
            Some(self.0 as u8)
        } else if self.0 >= FIRST_GAME_ID && self.0 - FIRST_GAME_ID < 256 - FIRST_GAME_BYTE {
            Some((self.0 - FIRST_GAME_ID + FIRST_GAME_BYTE) as u8)
        } else {
            None
        }
    }

    #[inline]
    pub(crate) fn from_byte(byte: u8) -> Self {
        match u16::from(byte) {
            standard @ ..FIRST_GAME_BYTE => Self(standard),
            game => Self(game - FIRST_GAME_BYTE + FIRST_GAME_ID),
        }
    }
}
