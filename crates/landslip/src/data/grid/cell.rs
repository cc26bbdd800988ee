//! The contents of one cell.

use serde::{Deserialize, Serialize};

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
        let byte = self.material.byte().ok_or(Error::UnknownMaterial(self.material))?;
        Ok(Packed { byte, color: pack_color(self.color) })
    }
}

impl From<MaterialId> for Cell {
    fn from(material: MaterialId) -> Self {
        Self { material, color: None }
    }
}

/// A cell as chunks keep it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Packed {
    pub byte: u8,
    /// Red in the low byte and 255 in the high one, or [`NO_COLOR`].
    pub color: u32,
}

pub(crate) const NO_COLOR: u32 = 0;

#[inline]
pub(crate) fn pack_color(color: Option<Rgb>) -> u32 {
    color.map_or(NO_COLOR, |[red, green, blue]| u32::from_le_bytes([red, green, blue, 255]))
}

impl Packed {
    #[inline]
    pub fn unpack(self) -> Cell {
        let [red, green, blue, _] = self.color.to_le_bytes();
        let color = (self.color != NO_COLOR).then_some([red, green, blue]);
        Cell { material: MaterialId::from_byte(self.byte), color }
    }
}
