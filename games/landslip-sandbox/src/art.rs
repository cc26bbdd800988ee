//! The figures and the sky, drawn here as text and sums.

use bevy::asset::RenderAssetUsages;
use bevy::camera::ScalingMode;
use bevy::image::ImageSampler;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy_landslip::prelude::*;

use crate::options::Mode;

/// The share of a map's height that is left under it, for the palette.
const FOOTER: f32 = 0.1;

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

#[rustfmt::skip]
pub const LORRY: &[&str] = &[
    "..gg.ggg.gg.......",
    ".ggggggggggg.rrr..",
    "yyyyyyyyyyyy.rwwr.",
    "yyyyyyyyyyyy.rwwrr",
    "yyyyyyyyyyyy.rrrrr",
    "hhhhhhhhhhhhhrrrry",
    "hhkkhhhhhhhhhhkkhh",
    ".kggk........kggk.",
    "..kk..........kk..",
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

#[rustfmt::skip]
pub const GHOUL: &[&str] = &[
    "..kkkk..", ".kzzzzz.", ".zzzrzr.", ".zzzzzz.", "..zzkk..", ".hhhh...", "hhhhhzzz",
    "hhhhhh.z", "hhhhhzz.", ".hhhh...", ".kkkkk..", ".kk.kk..", ".zz.zz..", ".zz.zzz.",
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
        b'z' => [150, 200, 120, 255],
        _ => [0; 4],
    })
}

/// A backdrop of this size, far behind everything.
pub fn sky(images: &mut Assets<Image>, size: Vec2) -> impl Bundle + use<> {
    let shades = image(uvec2(1, 2), |_, y| [[86, 146, 214, 255], [214, 228, 238, 255]][y as usize]);
    let image = images.add(Image { sampler: ImageSampler::linear(), ..shades });
    (Sprite { image, custom_size: Some(size), ..default() }, Transform::from_xyz(0.0, 0.0, -100.0))
}

/// Spawns a camera that shows all of a bounded map, and the sky behind that.
pub fn frame_map(terrain: &Terrain2, mode: Mode, images: &mut Assets<Image>, commands: &mut Commands) {
    let map = terrain.cells_to_world(terrain.region());
    let center = map.center().to_vector().extend(0.0);
    let size = map.max.to_vector() - map.min.to_vector();
    let scaling_mode = ScalingMode::AutoMin { min_width: size.x, min_height: size.y * (1.0 + FOOTER) };
    commands.spawn((
        (Camera2d, Camera { clear_color: Color::srgb(0.08, 0.09, 0.12).into(), ..default() }, Msaa::Off),
        Projection::Orthographic(OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() }),
        Transform::from_translation(center - Vec3::Y * size.y * FOOTER / 2.0),
        DespawnOnExit(mode),
    ));
    commands.spawn((
        Transform::from_translation(center),
        Visibility::default(),
        children![sky(images, size)],
        DespawnOnExit(mode),
    ));
}

/// Water and fire are drawn over the figures.
pub fn fluids_in_front() -> TerrainLook2 {
    let fluids = MaterialFilter::NONE.with_phase(Phase::Liquid).with_phase(Phase::Gas);
    TerrainLook2::of_layers([DrawLayer::new(MaterialFilter::FIRM, 0.0), DrawLayer::new(fluids, 2.0)])
}
