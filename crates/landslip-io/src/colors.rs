//! The colors that a map has, to write a table from and to check one by.

use std::cmp::Reverse;

use landslip::Rgb;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::image::{RgbaImage, is_lossy, is_opaque};
use crate::swatch::Swatch;
use crate::table::{MaterialTable, are_within};

/// The colors of an image, or the palette entries that a .vox uses.
#[derive(Clone, Debug)]
pub struct MapColors {
    swatches: Vec<Swatch>,
    is_lossy: bool,
    is_opaque_image: bool,
}

impl MapColors {
    /// The colors of an image's pixels, but for the transparent ones.
    pub fn of_image(bytes: &[u8]) -> Result<Self> {
        let image = RgbaImage::from_png(bytes)?;
        let swatches = sorted(count(image.pixels()));
        let is_opaque_image = image.pixels().iter().all(is_opaque);
        Ok(Self { swatches, is_lossy: is_lossy(bytes), is_opaque_image })
    }

    /// The palette entries of a scene's visible voxels.
    pub fn of_vox(bytes: &[u8]) -> Result<Self> {
        Ok(Self { swatches: sorted(crate::vox::swatches(bytes)?), is_lossy: false, is_opaque_image: false })
    }

    /// Whether the map is an image with no transparent pixel, which may need a [`Background`](crate::Background).
    pub fn is_opaque_image(&self) -> bool {
        self.is_opaque_image
    }

    /// All of the map's colors, the commonest first.
    pub fn swatches(&self) -> &[Swatch] {
        &self.swatches
    }

    /// Whether a color matches any of the map's colors, within a table's tolerance.
    pub fn has_color(&self, color: Rgb, table: &MaterialTable) -> bool {
        let tolerance = table.tolerance(self.is_lossy);
        self.swatches.iter().any(|swatch| are_within(swatch.color, color, tolerance))
    }
}

fn sorted(mut swatches: Vec<Swatch>) -> Vec<Swatch> {
    swatches.sort_unstable_by_key(|swatch| (Reverse(swatch.count), swatch.index, swatch.color));
    swatches
}

/// The colors of the opaque pixels, in no order.
pub(crate) fn count(pixels: &[[u8; 4]]) -> Vec<Swatch> {
    let mut counts = FxHashMap::<Rgb, u64>::default();
    for run in pixels.chunk_by(|a, b| a == b).filter(|run| is_opaque(&run[0])) {
        let [color @ .., _] = run[0];
        *counts.entry(color).or_default() += run.len() as u64;
    }
    counts.into_iter().map(|(color, count)| Swatch { color, index: None, count }).collect()
}
