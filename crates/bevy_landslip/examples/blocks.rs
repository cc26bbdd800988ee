//! A cave of textured blocks, at nightfall. W, A, S and D walk, the arrows look around, and Space jumps. Hold the left
//! button to dig, and click the right one to put up a torch. L switches the player's own lamp, and T hurries the day.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy_landslip::BlockAtlas;
use bevy_landslip::prelude::*;

const SKY: Srgba = Srgba::rgb(0.5, 0.7, 0.95);
const LANTERN: Color = Color::srgb(0.6, 0.55, 0.45);
/// The hardness that is dug through in a second. Stone has 50.
const DIGGING: f32 = 40.0;
/// The texels along a side of a tile, and the tiles.
const TILE: u32 = 16;
const TILES: u32 = 9;

fn main() {
    let plugins = (DefaultPlugins, LandslipPlugin::default());
    App::new().add_plugins(plugins).add_systems(Startup, build).add_systems(Update, (walk, work, pass_time)).run();
}

fn build(mut commands: Commands, mut images: ResMut<Assets<Image>>) -> Result {
    let mut look = TerrainLook3::default();
    look.atlas = Some(
        BlockAtlas::new(images.add(atlas()), TILES, 1)
            .with_tile(MaterialId::STONE, 0)
            .with_tile(MaterialId::DIRT, 1)
            .with_tiles(MaterialId::GRASS, 2, 3, 1)
            .with_tile(MaterialId::WOOD, 4)
            .with_tile(MaterialId::LEAVES, 5)
            .with_tile(MaterialId::PLATFORM, 4)
            .with_tile(MaterialId::LADDER, 8)
            .with_tiles(MaterialId::TORCH, 7, 6, 4),
    );
    commands.spawn((hill()?, look, Lighting::at_hour(18.0)));
    let sun = DirectionalLight { illuminance: 4000.0, ..default() };
    commands.spawn((sun, Transform::default().looking_to(vec3(1.0, -3.0, -2.0), Vec3::Y)));
    commands.insert_resource(GlobalAmbientLight { brightness: 400.0, ..default() });

    let eye = (Camera3d::default(), Transform::from_xyz(0.0, 0.7, 0.0), Lamp::new(Color::BLACK));
    let player = Walker3::new(CharacterSettings::first_person())?;
    commands.spawn((player, Transform::from_xyz(32.5, 13.0, 58.0), Visibility::default(), children![eye]));
    Ok(())
}

/// A meadow with a tree, and a hill with a tunnel that leads to a cave.
fn hill() -> Result<Landslip3> {
    let mut land = Landslip3::bounded([64, 48, 64])?;
    land.set_preset(Preset::Blocks)?;
    for (material, depth) in [(MaterialId::GRASS, 0), (MaterialId::DIRT, 1), (MaterialId::STONE, 3)] {
        land.fill(Shape::cuboid([0; 3], [64, 12 - depth, 64]), material)?;
        land.fill(Shape::ball([32, 2 - depth, 22], 24), material)?;
    }
    land.fill(Shape::capsule([32.5, 14.0, 46.0], [32.5, 11.0, 24.0], 2.6), Cell::AIR)?;
    land.fill(Shape::capsule([26, 12, 18], [38, 12, 18], 6), Cell::AIR)?;
    land.fill(Shape::ball([38, 7, 14], 2), MaterialId::CRYSTAL)?;
    land.fill(Shape::ball([24.5, 18.0, 46.5], 2.8), MaterialId::LEAVES)?;
    land.fill(Shape::cuboid([24, 12, 46], [25, 18, 47]), MaterialId::WOOD)?;
    land.fill(Shape::cuboid([31, 6, 13], [32, 12, 14]), MaterialId::LADDER)?;
    land.fill(Shape::cuboid([32, 11, 12], [36, 12, 15]), MaterialId::PLATFORM)?;
    for [x, y, z] in [[36, 14, 46], [31, 12, 32], [27, 12, 16]] {
        let floor = (0..y).rfind(|&y| !land.cell([x, y, z]).is_air()).ok_or("a torch has no floor")?;
        land.set_cell([x, floor + 1, z], MaterialId::TORCH)?;
    }
    land.mark_start();
    Ok(land)
}

/// A row of tiles, so that the example needs no file.
fn atlas() -> Image {
    let [stone, dirt, grass, wood, flame] =
        [[130, 130, 134], [128, 92, 60], [96, 160, 66], [140, 100, 58], [255, 210, 110]];
    let mut random = fastrand::Rng::with_seed(1);
    let mut texels = Vec::new();
    for (y, x) in (0..TILE).flat_map(|y| (0..TILES * TILE).map(move |x| (y, x))) {
        let (tile, x) = (x / TILE, x % TILE);
        let (color, shade) = match tile {
            0 if y % 8 == 0 || (x + y / 8 * 5) % 8 == 0 => (stone, 0.75),
            0 => (stone, 1.0),
            1 => (dirt, 1.0),
            2 => (grass, 1.0),
            3 => (if y < random.u32(3..6) { grass } else { dirt }, 1.0),
            4 => (wood, if x % 4 == 0 { 0.7 } else { 1.0 }),
            5 => (grass, 0.4 + 0.5 * random.f32()),
            6 if y >= 5 => (wood, 0.7),
            6 | 7 => (flame, 1.0),
            _ => (wood, 1.0),
        };
        let shade = shade * (0.85 + 0.15 * random.f32());
        let is_between_rungs = tile == 8 && (2..14).contains(&x) && y % 8 < 6;
        texels.extend(color.map(|part: u8| (f32::from(part) * shade) as u8).into_iter().chain([if is_between_rungs {
            0
        } else {
            255
        }]));
    }
    let size = Extent3d { width: TILES * TILE, height: TILE, depth_or_array_layers: 1 };
    Image::new(size, TextureDimension::D2, texels, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default())
}

fn walk(
    mut player: Single<&mut Walker3>,
    eye: Single<(&mut Transform, &mut Lamp)>,
    (keys, time): (Res<ButtonInput<KeyCode>>, Res<Time>),
) {
    let (mut eye, mut lamp) = eye.into_inner();
    let way = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let (yaw, pitch, _) = eye.rotation.to_euler(EulerRot::YXZ);
    let yaw = yaw + 2.0 * time.delta_secs() * way(KeyCode::ArrowRight, KeyCode::ArrowLeft);
    let pitch = pitch + 1.5 * time.delta_secs() * way(KeyCode::ArrowDown, KeyCode::ArrowUp);
    eye.rotation = Quat::from_euler(EulerRot::YXZ, yaw, pitch.clamp(-1.5, 1.5), 0.0);

    let heading =
        Quat::from_rotation_y(yaw) * vec3(way(KeyCode::KeyA, KeyCode::KeyD), 0.0, way(KeyCode::KeyW, KeyCode::KeyS));
    player.intent = Intent::walk(4.5 * heading).with_jump(keys.pressed(KeyCode::Space));
    if keys.just_pressed(KeyCode::KeyL) {
        lamp.color = if lamp.color == LANTERN { Color::BLACK } else { LANTERN };
    }
}

fn work(
    mut land: Single<&mut Landslip3>,
    aim: Res<TerrainPointer3>,
    (mouse, time): (Res<ButtonInput<MouseButton>>, Res<Time>),
) -> Result {
    let whole = land.region();
    if let Some(aim) = aim.cell {
        let (cell, front) = (IVec3::from(aim.cell), IVec3::from(aim.cell) + IVec3::from(aim.face));
        if mouse.pressed(MouseButton::Left) {
            land.dig(Shape::cuboid(cell, cell + 1), DIGGING * time.delta_secs())?;
        } else if mouse.just_pressed(MouseButton::Right) {
            land.deposit(Shape::cuboid(front, front + 1), MaterialId::TORCH)?;
        }
    }
    land.heal(Shape::cuboid(whole.min, whole.max), 0.05 * time.delta_secs())?;
    Ok(())
}

fn pass_time(
    land: Single<(&mut Lighting, &TerrainLight3)>,
    mut backdrop: ResMut<ClearColor>,
    (keys, time): (Res<ButtonInput<KeyCode>>, Res<Time>),
) {
    let (mut lighting, light) = land.into_inner();
    lighting.hour += time.delta_secs() * if keys.pressed(KeyCode::KeyT) { 3.0 } else { 0.04 };
    backdrop.0 = Srgba::from_vec3(SKY.to_vec3() * Vec3::from(light.daylight().sky)).into();
}
