//! Pixels, and the light that spills from those that glow.

use glam::{Vec2, Vec3, vec2, vec3};
use landslip::draw::Look;
use landslip_io::RgbaImage;
use rayon::prelude::*;

/// Glow is spread over a grid whose squares are this many pixels a side.
const HALO_STEP: usize = 4;
const HALO_BLUR: usize = 2;
const HALO_STRENGTH: f32 = 0.9;

#[derive(Clone, Copy, Default)]
pub(crate) struct Pixel {
    /// sRGB from 0 to 1.
    pub color: Vec3,
    pub glow: Vec3,
}

/// Something to be laid over a pixel, with its coverage multiplied in.
#[derive(Clone, Copy, Default)]
pub(super) struct Ink {
    pub pixel: Pixel,
    pub coverage: f32,
}

impl Ink {
    pub fn of(look: Look) -> Self {
        let color = color_of(look);
        Self { pixel: Pixel { color, glow: color * look.glow.min(4.0) }, coverage: 1.0 }
            .thinned(f32::from(look.rgba[3]) / 255.0)
    }

    pub fn thinned(self, share: f32) -> Self {
        Self {
            pixel: Pixel { color: self.pixel.color * share, glow: self.pixel.glow * share },
            coverage: self.coverage * share,
        }
    }

    pub fn plus(self, other: Self) -> Self {
        let pixel = Pixel { color: self.pixel.color + other.pixel.color, glow: self.pixel.glow + other.pixel.glow };
        Self { pixel, coverage: self.coverage + other.coverage }
    }

    pub fn over(self, under: Pixel) -> Pixel {
        self.plus(Self { pixel: under, coverage: 1.0 }.thinned(1.0 - self.coverage)).pixel
    }
}

pub(super) fn color_of(look: Look) -> Vec3 {
    vec3(look.rgba[0].into(), look.rgba[1].into(), look.rgba[2].into()) / 255.0
}

pub(crate) struct Canvas {
    pub(super) size: [usize; 2],
    /// Top row first.
    pub(super) pixels: Vec<Pixel>,
}

impl Canvas {
    /// Draws each pixel, from its column, its row and the sky behind it.
    pub(super) fn paint([width, height]: [usize; 2], pixel: impl Fn(usize, usize, Pixel) -> Pixel + Sync) -> Self {
        let mut pixels = vec![Pixel::default(); width * height];
        pixels.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
            let color = vec3(0.40, 0.60, 0.84).lerp(vec3(0.86, 0.90, 0.92), y as f32 / height as f32);
            for (x, each) in row.iter_mut().enumerate() {
                *each = pixel(x, y, Pixel { color, glow: Vec3::ZERO });
            }
        });
        Self { size: [width, height], pixels }
    }

    /// Lays `ink` over each pixel that reaches into a box. `ink` is given the pixel's center.
    pub(super) fn lay(&mut self, min: Vec2, max: Vec2, ink: impl Fn(Vec2) -> Ink) {
        let [width, height] = self.size;
        for y in min.y as usize..(max.y.ceil() as usize).min(height) {
            for x in min.x as usize..(max.x.ceil() as usize).min(width) {
                let pixel = &mut self.pixels[y * width + x];
                *pixel = ink(vec2(x as f32, y as f32) + 0.5).over(*pixel);
            }
        }
    }

    pub(super) fn develop(&self) -> RgbaImage {
        let [width, height] = self.size;
        let (halo, across) = self.halo();
        let mut rgba = vec![[0; 4]; width * height];
        rgba.par_chunks_mut(width).zip(self.pixels.par_chunks(width)).enumerate().for_each(|(y, (row, pixels))| {
            for (x, (bytes, pixel)) in row.iter_mut().zip(pixels).enumerate() {
                let place = (vec2(x as f32, y as f32) + 0.5) / HALO_STEP as f32 + 0.5;
                let corner = place.y as usize * across + place.x as usize;
                let share = place - place.as_uvec2().as_vec2();
                let along = |first: usize| halo[first].lerp(halo[first + 1], share.x);
                let light = (along(corner).lerp(along(corner + across), share.y) * HALO_STRENGTH).min(Vec3::ONE);
                let color = (pixel.color + light * (1.0 - pixel.color).max(Vec3::ZERO)) * 255.0 + 0.5;
                *bytes = [color.x as u8, color.y as u8, color.z as u8, 255];
            }
        });
        RgbaImage { size: [width as i32, height as i32], rgba: rgba.into_flattened() }
    }

    /// The blurred glow on a coarse grid with a margin of one, and that grid's width.
    fn halo(&self) -> (Vec<Vec3>, usize) {
        let [across, down] = self.size.map(|side| side / HALO_STEP + 3);
        let mut halo = vec![Vec3::ZERO; across * down];
        for (y, row) in self.pixels.chunks(self.size[0]).enumerate() {
            for (x, pixel) in row.iter().enumerate().filter(|(_, pixel)| pixel.glow != Vec3::ZERO) {
                halo[(y / HALO_STEP + 1) * across + x / HALO_STEP + 1] += pixel.glow / (HALO_STEP * HALO_STEP) as f32;
            }
        }
        for (stride, length) in [(1, across), (across, down)].repeat(2) {
            let blurred = (0..halo.len()).map(|at| {
                let place = at / stride % length;
                let near = place.saturating_sub(HALO_BLUR)..(place + HALO_BLUR + 1).min(length);
                near.map(|other| halo[at - place * stride + other * stride]).sum::<Vec3>() / (2 * HALO_BLUR + 1) as f32
            });
            halo = blurred.collect();
        }
        (halo, across)
    }
}
