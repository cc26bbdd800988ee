//! What a map's colors are made of.

use landslip::{Cell, MaterialId, Rgb};
use rustc_hash::FxHashMap;

/// Says what a map's colors, or a .vox's palette indices, are made of. The default is all stone.
///
/// ```
/// # use landslip::MaterialId;
/// # use landslip_io::MaterialTable;
/// let table = MaterialTable::new(MaterialId::DIRT)
///     .color([0, 0, 255], MaterialId::WATER)
///     .color([255, 0, 255], MaterialId::AIR)
///     .index(17, MaterialId::WOOD);
/// ```
#[derive(Clone, Debug)]
pub struct MaterialTable {
    pub(crate) fallback: MaterialId,
    colors: FxHashMap<Rgb, MaterialId>,
    indices: FxHashMap<u8, MaterialId>,
    keep_colors: bool,
}

impl Default for MaterialTable {
    fn default() -> Self {
        Self::new(MaterialId::STONE)
    }
}

impl MaterialTable {
    /// A table in which everything is `material`, and keeps its color.
    pub fn new(material: MaterialId) -> Self {
        Self { fallback: material, colors: FxHashMap::default(), indices: FxHashMap::default(), keep_colors: true }
    }

    /// Makes pixels or voxels of exactly this color a material, which may be air.
    #[must_use]
    pub fn color(mut self, color: Rgb, material: MaterialId) -> Self {
        self.colors.insert(color, material);
        self
    }

    /// Makes voxels with this palette index a material, whatever their color. Indices run from 1
    /// to 255, as MagicaVoxel shows them.
    #[must_use]
    pub fn index(mut self, index: u8, material: MaterialId) -> Self {
        self.indices.insert(index, material);
        self
    }

    /// Whether cells keep the map's colors. If not, they look like their materials.
    #[must_use]
    pub fn keep_colors(self, keep_colors: bool) -> Self {
        Self { keep_colors, ..self }
    }

    /// The material that the table names for a color or an index, if it names one.
    pub(crate) fn named(&self, color: Rgb, index: Option<u8>) -> Option<MaterialId> {
        index.and_then(|index| self.indices.get(&index)).or_else(|| self.colors.get(&color)).copied()
    }

    pub(crate) fn cell(&self, material: MaterialId, color: Rgb) -> Cell {
        if self.keep_colors { Cell::colored(material, color) } else { material.into() }
    }
}
