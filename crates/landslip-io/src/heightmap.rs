//! Heightmaps.

use landslip::{Cell, ChunkPos, Grid3, Region, limits};

use crate::error::{self, Result};

/// Reads an image as a [`Heightmap`], and makes [its grid](Heightmap::to_grid).
pub fn decode_heightmap(bytes: &[u8], height: i32, contents: impl Into<Cell>) -> Result<Grid3> {
    let [width, depth] = crate::image::size_of(bytes)?;
    let chunks = [width, height.max(0) as u32, depth].map(|side| u64::from(side.div_ceil(ChunkPos::<3>::EDGE as u32)));
    error::at_most("chunks of 32 cells a side, at this height", chunks.iter().product(), limits::EDIT_CHUNKS)?;
    Heightmap::from_png(bytes)?.to_grid(height, contents)
}

/// The heights in an image of 8 or 16 bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heightmap {
    size: [i32; 2],
    samples: Vec<u16>,
}

impl Heightmap {
    /// Reads a PNG, or any other image that [`RgbaImage`](crate::RgbaImage) does. A colored pixel counts as the mean
    /// of its channels, and alpha is ignored.
    pub fn from_png(bytes: &[u8]) -> Result<Self> {
        let image = crate::image::decode(bytes)?;
        let size = [image.width() as i32, image.height() as i32];
        if !image.color().has_color() {
            return Ok(Self { size, samples: image.into_luma16().into_raw() });
        }
        let mean = |pixel: &image::Rgb<u16>| (pixel.0.map(u32::from).iter().sum::<u32>() / 3) as u16;
        Ok(Self { size, samples: image.into_rgb16().pixels().map(mean).collect() })
    }

    /// The width and the height of the image.
    pub fn size(&self) -> [i32; 2] {
        self.size
    }

    /// A sample for each pixel, top row first, from 0 for black to 65,535 for white.
    pub fn samples(&self) -> &[u16] {
        &self.samples
    }

    /// A grid that is `height` cells high, with a column for each pixel: one cell for black, and
    /// all of them for white. The image is the view from above, with its top left at x and z zero.
    pub fn to_grid(&self, height: i32, contents: impl Into<Cell>) -> Result<Grid3> {
        let [width, depth] = self.size;
        Ok(Grid3::from_heights(Region::of_size([width, height, depth]), contents, |[x, _, z]| {
            let sample = i64::from(self.samples[(z * width + x) as usize]);
            1 + ((sample * i64::from(height - 1) + 32_767) / 65_535) as i32
        })?)
    }
}
