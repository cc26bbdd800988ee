//! What cells look like.

use std::sync::Arc;

use crate::base::math;
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::{Channel, Grid, NO_COLOR, Packed, Region, Values, damage_of, kernels};
use crate::data::material::{ByteSet, MaterialDef, MaterialFilter, Materials, Rgb};

/// The stages in which damage shows.
pub(crate) const DAMAGE_STAGES: u8 = 8;

/// How to draw one cell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// Its own color, or else its material's texture or color with noise, darkened by any damage. Alpha is the material's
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

impl Look {
    /// What the sRGB color of a cell with this [damage](crate::Cell::damage) is multiplied by, for a renderer that has tiles.
    #[inline]
    pub fn brightness_of_damage(damage: u16) -> f32 {
        f32::from(worn([u8::MAX; 3], damage_stage(damage))[0]) / 255.0
    }
}

impl Style {
    /// Catches up, and returns the materials whose cells look different since the last call.
    pub fn update(&mut self, materials: &Arc<Materials>, seed: u64) -> ByteSet {
        let Some((old, old_seed)) = self.known.replace((materials.clone(), seed)) else { return ByteSet::EMPTY };
        if Arc::ptr_eq(&old, materials) && old_seed == seed {
            return ByteSet::EMPTY;
        }
        let differs = |byte, new: &MaterialDef| !new.looks_like(old.of(byte)) || (old_seed != seed && new.noise > 0.0);
        materials.by_byte().filter(|&(byte, new)| differs(byte, new)).map(|(byte, _)| byte).collect()
    }
}

impl Painter<'_> {
    #[inline]
    pub fn look<const N: usize>(self, cell: IVector<N>, contents: Packed) -> Look {
        let material = self.materials.of(contents.byte);
        let stage = damage_stage(damage_of(contents.channels[Channel::Marks]));
        let [red, green, blue] = worn(self.color(cell, contents), stage);
        Look { rgba: [red, green, blue, alpha(material)], glow: material.glow }
    }

    #[inline]
    pub fn color<const N: usize>(self, cell: IVector<N>, contents: Packed) -> Rgb {
        if let Some(own) = contents.unpack().color {
            return own;
        }
        let material = self.materials.of(contents.byte);
        let color = material.texture.as_ref().map_or(material.color, |texture| texture.at(cell));
        shaded(color, noise(material), Random::new(self.seed).at(cell))
    }

    pub fn paint(self, grid: &Grid<2>, region: Region<2>, only: &MaterialFilter) -> Picture {
        let width = region.size()[X] as usize;
        let mut pixels = vec![[0; 4]; region.cell_count() as usize];
        for (position, chunk) in grid.chunks_in(&region) {
            let local = position.clip(&region);
            let clip = kernels::span(local.min[X], local.max[X]);
            let Vector([left, bottom]) = position.origin();
            let marks = &chunk.channels()[Channel::Marks];
            // Most of the work of a cell's noise depends on its x alone.
            let columns: [u64; 64] = math::each(|x| Random::new(self.seed).at([left + x as i32]).next());
            for y in local.min[Y]..local.max[Y] {
                let row = &mut pixels[(region.max[Y] - 1 - bottom - y) as usize * width..][..width];
                let at = y as usize;
                let parts = chunk.planes().iter().flat_map(|plane| plane.by_material(at, plane.band().word(at) & clip));
                for (byte, cells) in parts.filter(|&(byte, _)| only.admits(self.materials.of(byte).phase, byte)) {
                    let material = self.materials.of(byte);
                    let first = left - region.min[X];
                    let plain_color = material.color;
                    let noise = noise(material);
                    let alpha = alpha(material);
                    let is_plain = material.texture.is_none();
                    for x in kernels::ones(cells) {
                        let color = chunk.channels()[Channel::Color].get(at * 64 + x);
                        let [red, green, blue] = if is_plain && color == NO_COLOR {
                            shaded(plain_color, noise, Random::new(columns[x] ^ (bottom + y) as u64))
                        } else {
                            self.color(Vector([left + x as i32, bottom + y]), Packed::colored(byte, color))
                        };
                        row[(first + x as i32) as usize] = [red, green, blue, alpha];
                    }
                    if !matches!(marks, Values::Same(0)) {
                        for x in kernels::ones(cells) {
                            let pixel = &mut row[(first + x as i32) as usize];
                            let stage = damage_stage(damage_of(marks.get(at * 64 + x)));
                            let [red, green, blue] = worn([pixel[0], pixel[1], pixel[2]], stage);
                            *pixel = [red, green, blue, alpha];
                        }
                    }
                }
            }
        }
        Picture { region, rgba: pixels.into_flattened() }
    }
}

#[inline]
pub(crate) fn alpha(material: &MaterialDef) -> u8 {
    (material.opacity * 255.0 + 0.5) as u8
}

/// From 0 for a whole cell to [`DAMAGE_STAGES`]. The least damage shows.
#[inline]
pub(crate) fn damage_stage(damage: u16) -> u8 {
    damage.div_ceil(u16::MAX / u16::from(DAMAGE_STAGES) + 1) as u8
}

/// A color at a stage of damage. The last stage halves it.
#[inline]
pub(crate) fn worn(color: Rgb, stage: u8) -> Rgb {
    let whole = 2 * u16::from(DAMAGE_STAGES);
    math::each(|channel| (u16::from(color[channel]) * (whole - u16::from(stage)) / whole) as u8)
}

#[inline(always)]
fn shaded(color: Rgb, noise: i64, mut random: Random) -> Rgb {
    // The three channels are scaled at once, each in 21 bits of a word.
    let brightness = (4096 + ((noise * (random.next() as i64 >> 48)) >> 15)) as u64;
    let [red, green, blue] = color.map(u64::from);
    let scaled = (red | green << 21 | blue << 42) * brightness + (2048 | 2048 << 21 | 2048 << 42);
    math::each(|channel| (scaled >> (21 * channel + 12) & 511).min(255) as u8)
}

/// How far a material's brightness varies, out of 4,096.
#[inline]
fn noise(material: &MaterialDef) -> i64 {
    (material.noise * 4096.0) as i64
}
