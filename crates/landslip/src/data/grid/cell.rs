//! The contents of one cell.

use serde::{Deserialize, Serialize};

use super::channel::{CellChannels, Channel};
use crate::base::error::{Error, Result};
use crate::data::material::{MaterialId, Rgb};

/// What one cell holds. The default is air. A [`MaterialId`] converts into a cell that carries nothing else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cell {
    /// What it is made of.
    pub material: MaterialId,
    /// Its own color, which is shown in place of its material's. Air has none.
    pub color: Option<Rgb>,
    /// The game's own value, or zero for none. It goes wherever the cell does, and is
    /// [handed back](crate::TerrainEvent::TagRemoved) when the cell is removed.
    #[serde(default)]
    pub tag: u32,
    /// How much of it has been [dug](crate::Terrain::dig) away, out of 65,536.
    #[serde(default)]
    pub damage: u16,
    /// Joined cells that have the same number here, other than zero, are one [object](crate::Terrain::mark_object).
    #[serde(default)]
    pub object: u16,
}

impl Cell {
    /// An empty cell.
    pub const AIR: Self = Self { material: MaterialId::AIR, color: None, tag: 0, damage: 0, object: 0 };

    /// A cell with a color of its own.
    pub const fn colored(material: MaterialId, color: Rgb) -> Self {
        Self { material, color: Some(color), ..Self::AIR }
    }

    /// A cell with a [`tag`](Self::tag).
    pub const fn tagged(material: MaterialId, tag: u32) -> Self {
        Self { material, tag, ..Self::AIR }
    }

    /// Whether it is empty.
    #[inline]
    pub fn is_air(&self) -> bool {
        self.material == MaterialId::AIR
    }

    #[inline]
    pub(crate) fn pack(self) -> Result<Packed> {
        let Self { material, color, tag, damage, object } = self;
        let byte = material.byte().ok_or(Error::UnknownMaterial(material))?;
        let channels = CellChannels::from_fn(|channel| match channel {
            Channel::Color => pack_color(color),
            Channel::Tag => tag,
            Channel::Marks => pack_marks(damage, object),
        });
        Ok(Packed { byte, channels })
    }
}

impl From<MaterialId> for Cell {
    fn from(material: MaterialId) -> Self {
        Self { material, ..Self::AIR }
    }
}

/// A cell as chunks keep it. It is stored by its material's id, because the byte is no part of any format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "StoredCell", into = "StoredCell")]
pub(crate) struct Packed {
    pub byte: u8,
    pub channels: CellChannels,
}

impl Packed {
    /// A cell of a material that carries nothing else.
    #[inline]
    pub fn plain(byte: u8) -> Self {
        Self { byte, channels: CellChannels::default() }
    }

    /// A cell of a material that carries only a [packed color](pack_color).
    #[inline]
    pub fn colored(byte: u8, color: u32) -> Self {
        let mut cell = Self::plain(byte);
        cell.channels[Channel::Color] = color;
        cell
    }

    #[inline]
    pub fn unpack(self) -> Cell {
        Cell {
            material: MaterialId::from_byte(self.byte),
            color: unpack_color(self.channels[Channel::Color]),
            tag: self.tag(),
            damage: damage_of(self.channels[Channel::Marks]),
            object: self.object(),
        }
    }

    #[inline]
    pub fn tag(self) -> u32 {
        self.channels[Channel::Tag]
    }

    #[inline]
    pub fn object(self) -> u16 {
        object_of(self.channels[Channel::Marks])
    }
}

/// A [`Cell`] without the fields that few have, as there may be very many particles.
#[derive(Serialize, Deserialize)]
struct StoredCell {
    material: MaterialId,
    color: Option<Rgb>,
    #[serde(default, skip_serializing_if = "is_zero")]
    tag: u32,
    #[serde(default, skip_serializing_if = "is_zero")]
    marks: u32,
}

fn is_zero(value: &u32) -> bool {
    *value == 0
}

impl From<Packed> for StoredCell {
    #[inline]
    fn from(packed: Packed) -> Self {
        let Cell { material, color, tag, .. } = packed.unpack();
        Self { material, color, tag, marks: packed.channels[Channel::Marks] }
    }
}

impl TryFrom<StoredCell> for Packed {
    type Error = Error;

    fn try_from(StoredCell { material, color, tag, marks }: StoredCell) -> Result<Self> {
        Cell { material, color, tag, damage: damage_of(marks), object: object_of(marks) }.pack()
    }
}

/// What [`Channel::Marks`] holds.
#[inline]
pub(crate) fn pack_marks(damage: u16, object: u16) -> u32 {
    u32::from(object) << 16 | u32::from(damage)
}

#[inline]
pub(crate) fn damage_of(marks: u32) -> u16 {
    marks as u16
}

#[inline]
pub(crate) fn object_of(marks: u32) -> u16 {
    (marks >> 16) as u16
}

pub(crate) const NO_COLOR: u32 = 0;

/// A color as [`Channel::Color`] holds it.
#[inline]
pub(crate) fn pack_color(color: Option<Rgb>) -> u32 {
    color.map_or(NO_COLOR, |[red, green, blue]| u32::from_le_bytes([red, green, blue, 255]))
}

#[inline]
fn unpack_color(color: u32) -> Option<Rgb> {
    let [red, green, blue, _] = color.to_le_bytes();
    (color != NO_COLOR).then_some([red, green, blue])
}
