//! What a map's colors are made of.

use landslip::{Cell, MaterialId, Rgb};
use rustc_hash::FxHashMap;

/// Says what a map's colors, or a .vox's palette indices, are made of. The default is all stone.
///
/// ```
/// # use landslip::MaterialId;
/// # use landslip_io::MaterialTable;
/// let table = MaterialTable::new(MaterialId::DIRT)
///     .with_color([0, 0, 255], MaterialId::WATER)
///     .with_color([255, 0, 255], MaterialId::AIR)
///     .with_index(17, MaterialId::WOOD)
///     .with_tolerance(60);
/// ```
#[derive(Clone, Debug)]
pub struct MaterialTable {
    pub(crate) fallback: MaterialId,
    colors: FxHashMap<Rgb, MaterialId>,
    indices: FxHashMap<u8, MaterialId>,
    keep_colors: bool,
    tolerance: u8,
}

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
            tolerance: 0,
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

    /// Gives any other color the material of the nearest in the table, if no channel differs by more than this. The
    /// default is 0. An antialiased map needs it, or the blended pixels on a lake are a solid lid. With 255 and every
    /// paint of the map in the table, each pixel goes to the nearest. Glass and emissive voxels are left as they are.
    #[must_use]
    pub fn with_tolerance(self, tolerance: u8) -> Self {
        Self { tolerance, ..self }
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

    /// The material for a color that the table does not name.
    pub(crate) fn nearest(&self, color: Rgb) -> MaterialId {
        let gaps = |other: &Rgb| [0, 1, 2].map(|channel| color[channel].abs_diff(other[channel]));
        let listed = self.colors.iter().take_while(|_| self.tolerance > 0);
        let near = listed.filter(|(other, _)| gaps(other).iter().all(|&gap| gap <= self.tolerance));
        // A tie goes by the color, as the map has no order.
        let distance = |other: &Rgb| gaps(other).iter().map(|&gap| u32::from(gap).pow(2)).sum::<u32>();
        near.min_by_key(|(other, _)| (distance(other), **other)).map_or(self.fallback, |(_, &material)| material)
    }

    pub(crate) fn cell(&self, material: MaterialId, color: Rgb) -> Cell {
        if self.keep_colors { Cell::colored(material, color) } else { material.into() }
    }
}
