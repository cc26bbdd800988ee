//! One color of a map, and how a color is written.

use landslip::Rgb;

/// One of a map's [colors](crate::MapColors).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Swatch {
    /// The color.
    pub color: Rgb,
    /// In a .vox, the color's palette index as MagicaVoxel shows it.
    pub index: Option<u8>,
    /// How many pixels or placed voxels have the color.
    pub count: u64,
}

/// A color as `#rrggbb`.
pub fn hex_color([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
