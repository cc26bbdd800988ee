//! The figures and the sky, drawn here as text and sums.

use bevy::asset::RenderAssetUsages;
use bevy::image::ImageSampler;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

/// The tank is gray, so that it can be tinted in its team's color.
#[rustfmt::skip]
pub const TANK: &[&str] = &[
    "....wwww....",
    "...wwwwww...",
    "...gggggg...",
    ".wwwwwwwwww.",
    "wwwwwwwwwwww",
    "kkkkkkkkkkkk",
    "kgkgkggkgkgk",
    ".kkkkkkkkkk.",
];

/// Standing, and in mid-stride.
#[rustfmt::skip]
pub const MINER: [&[&str]; 2] = [
    &[".yyyyy..", ".yyyyyyy", ".hssks..", ".hssss..", "..sss...", ".rrrrr..", "rrrrrrr.",
      "rrrrrrr.", "srrrrrs.", ".bbbbb..", ".bbbbb..", ".bb.bb..", ".bb.bb..", ".kk.kkk."],
    &[".yyyyy..", ".yyyyyyy", ".hssks..", ".hssss..", "..sss...", ".rrrrr..", "rrrrrrrs",
      "srrrrr..", ".rrrrr..", ".bbbbb..", ".bbbbbb.", "bbb..bb.", "kb...bb.", "k....kkk"],
];

#[rustfmt::skip]
pub const RABBIT: &[&str] = &[
    "....w.w.",
    "....w.w.",
    "....www.",
    "w.wwwkww",
    ".wwwwww.",
    ".wwwww..",
    ".ggg.gg.",
];

pub fn image(size: UVec2, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Image {
    let rgba = (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y))).flat_map(|(x, y)| pixel(x, y)).collect();
    let size = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    Image::new(size, TextureDimension::D2, rgba, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default())
}

pub fn figure(rows: &[&str]) -> Image {
    image(uvec2(rows[0].len() as u32, rows.len() as u32), |x, y| match rows[y as usize].as_bytes()[x as usize] {
        b'w' => [244, 242, 236, 255],
        b'g' => [170, 168, 166, 255],
        b'k' => [38, 34, 40, 255],
        b'y' => [250, 200, 50, 255],
        b'h' => [96, 60, 36, 255],
        b's' => [240, 190, 150, 255],
        b'r' => [206, 66, 54, 255],
        b'b' => [58, 84, 150, 255],
        _ => [0; 4],
    })
}

/// A backdrop of this size, far behind everything.
pub fn sky(images: &mut Assets<Image>, size: Vec2) -> impl Bundle + use<> {
    let shades = image(uvec2(1, 2), |_, y| [[86, 146, 214, 255], [214, 228, 238, 255]][y as usize]);
    let image = images.add(Image { sampler: ImageSampler::linear(), ..shades });
    (Sprite { image, custom_size: Some(size), ..default() }, Transform::from_xyz(0.0, 0.0, -100.0))
}
