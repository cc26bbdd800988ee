//! What a map's colors are made of.

use landslip::{Cell, MaterialId, Rgb};
use rustc_hash::FxHashMap;

/// Says what a map's colors, or a .vox's palette indices, are made of. The default is all stone.
///
/// ```
/// # use landslip::MaterialId;
/// # use landslip_io::{Background, MaterialTable};
/// let table = MaterialTable::new(MaterialId::DIRT)
///     .with_color([0, 0, 255], MaterialId::WATER)
///     .with_background(Background::Color([255, 0, 255]))
///     .with_index(17, MaterialId::WOOD)
///     .with_tolerance(60);
/// ```
#[derive(Clone, Debug)]
pub struct MaterialTable {
    pub(crate) fallback: MaterialId,
    colors: FxHashMap<Rgb, MaterialId>,
    indices: FxHashMap<u8, MaterialId>,
    keep_colors: bool,
    tolerance: Option<u8>,
    pub(crate) background: Background,
}

/// Which of an image's pixels are air.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Background {
    /// The pixels whose alpha is under 128. An image with no air whose top edge is mostly one color is
    /// [refused](crate::Error::FlatBackground), unless the table names that color.
    #[default]
    Transparent,
    /// Transparent pixels, and pixels that have this color, within the table's
    /// [tolerance](MaterialTable::with_tolerance).
    Color(Rgb),
    /// None: the whole image is solid.
    None,
}

/// The most that the default tolerance is for a JPEG or a lossy WebP, whose colors are never exact.
const LOSSY_TOLERANCE: u8 = 48;

impl Default for MaterialTable {
    fn default() -> Self {
        Self::new(MaterialId::STONE)
    }
}

impl MaterialTable {
    /// A table in which everything is `material`, and keeps its color.
    pub fn new(material: MaterialId) -> Self {
        Self {
            fallback: material,
            colors: FxHashMap::default(),
            indices: FxHashMap::default(),
            keep_colors: true,
            tolerance: None,
            background: Background::default(),
        }
    }

    /// Makes pixels or voxels of this color a material, which may be air.
    #[must_use]
    pub fn with_color(mut self, color: Rgb, material: MaterialId) -> Self {
        self.colors.insert(color, material);
        self
    }

    /// Makes voxels with this palette index a material, whatever their color. Indices run from 1
    /// to 255, as MagicaVoxel shows them.
    #[must_use]
    pub fn with_index(mut self, index: u8, material: MaterialId) -> Self {
        self.indices.insert(index, material);
        self
    }

    /// Says which of an image's pixels are air. It means nothing for a .vox.
    #[must_use]
    pub fn with_background(self, background: Background) -> Self {
        Self { background, ..self }
    }

    /// Gives any other color the material of the nearest in the table, if no channel differs by more than this. The
    /// default is 0. For a JPEG or a lossy WebP it is 12, and 48 within two pixels of such a match. An antialiased map needs it, or the blended pixels on a lake are
    /// a solid lid. With 255 and every paint of the map in the table, each pixel goes to the nearest. Glass and
    /// emissive voxels are left as they are.
    #[must_use]
    pub fn with_tolerance(self, tolerance: u8) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Whether cells keep the map's colors. If not, they look like their materials.
    #[must_use]
    pub fn with_map_colors(self, keep_colors: bool) -> Self {
        Self { keep_colors, ..self }
    }

    /// The material that the table names for a color or an index, if it names one.
    pub(crate) fn named(&self, color: Rgb, index: Option<u8>) -> Option<MaterialId> {
        index.and_then(|index| self.indices.get(&index)).or_else(|| self.colors.get(&color)).copied()
    }

    pub(crate) fn tolerance(&self, is_lossy: bool) -> u8 {
        self.tolerance.unwrap_or(if is_lossy { LOSSY_TOLERANCE } else { 0 })
    }

    pub(crate) fn has_default_tolerance(&self) -> bool {
        self.tolerance.is_none()
    }

    /// The material for a color that the table does not name.
    pub(crate) fn nearest(&self, color: Rgb, tolerance: u8) -> MaterialId {
        if tolerance == 0 {
            return self.fallback;
        }
        let near = self.colors.iter().filter(|(other, _)| are_within(color, **other, tolerance));
        // A tie goes by the color, as the map has no order.
        let distance = |other: Rgb| gaps(color, other).iter().map(|&gap| u32::from(gap).pow(2)).sum::<u32>();
        near.min_by_key(|(other, _)| (distance(**other), **other)).map_or(self.fallback, |(_, &material)| material)
    }

    pub(crate) fn cell(&self, material: MaterialId, color: Rgb) -> Cell {
        if self.keep_colors { Cell::colored(material, color) } else { material.into() }
    }
}

pub(crate) fn are_within(a: Rgb, b: Rgb, tolerance: u8) -> bool {
    gaps(a, b).iter().all(|&gap| gap <= tolerance)
}

fn gaps(a: Rgb, b: Rgb) -> [u8; 3] {
    [0, 1, 2].map(|channel| a[channel].abs_diff(b[channel]))
}
