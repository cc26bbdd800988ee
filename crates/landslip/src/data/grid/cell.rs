//! The contents of one cell.

use serde::{Deserialize, Serialize};

use super::channel::{CellChannels, Channel};
use crate::base::error::{Error, Result};
use crate::data::material::{MaterialId, Rgb};

/// What one cell holds. The default is air. A [`MaterialId`] converts into a cell with no color.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cell {
    /// What it is made of.
    pub material: MaterialId,
    /// Its own color, which is shown in place of its material's. Air has none.
    pub color: Option<Rgb>,
}

impl Cell {
    /// An empty cell.
    pub const AIR: Self = Self { material: MaterialId::AIR, color: None };

    /// A cell with a color of its own.
    pub const fn colored(material: MaterialId, color: Rgb) -> Self {
        Self { material, color: Some(color) }
    }

    /// Whether it is empty.
    #[inline]
    pub fn is_air(&self) -> bool {
        self.material == MaterialId::AIR
    }

    #[inline]
    pub(crate) fn pack(self) -> Result<Packed> {
        let Self { material, color } = self;
        let byte = material.byte().ok_or(Error::UnknownMaterial(material))?;
        let channels = CellChannels::from_fn(|channel| match channel {
            Channel::Color => pack_color(color),
        });
        Ok(Packed { byte, channels })
    }
}

impl From<MaterialId> for Cell {
    fn from(material: MaterialId) -> Self {
        Self { material, color: None }
    }
}

/// A cell as chunks keep it. It is stored as a [`Cell`], because a material's byte is no part of any format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Cell", into = "Cell")]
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
        Cell { material: MaterialId::from_byte(self.byte), color: unpack_color(self.channels[Channel::Color]) }
    }
}

impl From<Packed> for Cell {
    #[inline]
    fn from(packed: Packed) -> Self {
        packed.unpack()
    }
}

impl TryFrom<Cell> for Packed {
    type Error = Error;

    fn try_from(cell: Cell) -> Result<Self> {
        cell.pack()
    }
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
