//! What cells look like.

use std::sync::Arc;

use crate::grid::{Grid, Packed, Region};
use crate::material::{ByteSet, Materials, Rgb};
use crate::math::Random;

/// How to draw one cell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// Its own color, or else its material's texture or color with noise. Alpha is the material's
    /// opacity, and is not multiplied in. Air is all zero.
    pub rgba: [u8; 4],
    /// Its material's glow.
    pub glow: f32,
}

/// Cells of a 2D terrain as pixels, one each.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// The cells that it shows. Their [size](Region::size) is its width and height.
    pub region: Region<2>,
    /// Four bytes a pixel as in [`Look::rgba`], top row first.
    pub rgba: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(crate) struct Painter<'a> {
    pub materials: &'a Materials,
    pub seed: u64,
}

/// What a reader last knew of how materials look.
#[derive(Clone, Debug, Default)]
pub(crate) struct Style {
    known: Option<(Arc<Materials>, u64)>,
}

impl Style {
    /// Catches up, and returns the materials whose cells look different since the last call.
    pub fn update(&mut self, materials: &Arc<Materials>, seed: u64) -> ByteSet {
        match self.known.replace((materials.clone(), seed)) {
            Some((old, old_seed)) if !Arc::ptr_eq(&old, materials) || old_seed != seed => materials
                .by_byte()
                .filter(|(byte, new)| !new.looks_like(old.of(*byte)) || (old_seed != seed && new.noise > 0.0))
                .map(|(byte, _)| byte)
                .collect(),
            _ => ByteSet::EMPTY,
        }
    }
}

impl Painter<'_> {
    #[inline]
    pub fn look<const N: usize>(self, cell: [i32; N], contents: Packed) -> Look {
        let material = self.materials.of(contents.byte);
        let [red, green, blue] = self.color(cell, contents);
        Look { rgba: [red, green, blue, (material.opacity * 255.0 + 0.5) as u8], glow: material.glow }
    }

    #[inline]
    pub fn color<const N: usize>(self, cell: [i32; N], contents: Packed) -> Rgb {
        if let Some(own) = contents.unpack().color {
            return own;
        }
        let material = self.materials.of(contents.byte);
        let color = material.texture.as_ref().map_or(material.color, |texture| texture.at(cell));
        let brightness = 1.0 + material.noise * Random::new(self.seed).at(cell).signed() as f32;
        color.map(|channel| (f32::from(channel) * brightness + 0.5) as u8)
    }

    pub fn paint(self, grid: &Grid<2>, region: Region<2>) -> Picture {
        let width = region.size()[0] as usize;
        let mut pixels = vec![[0; 4]; region.cell_count() as usize];
        grid.each_cell(&region, |cell, contents| {
            let (column, row) = (cell[0] - region.min[0], region.max[1] - 1 - cell[1]);
            pixels[row as usize * width + column as usize] = self.look(cell, contents).rgba;
        });
        Picture { region, rgba: pixels.into_flattened() }
    }
}
