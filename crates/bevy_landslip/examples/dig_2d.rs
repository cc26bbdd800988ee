//! A and D walk, Space jumps, and a click blasts.

use bevy::prelude::*;
use bevy_landslip::prelude::*;

fn main() {
    let plugins = (DefaultPlugins, LandslipPlugin::default());
    App::new().add_plugins(plugins).add_systems(Startup, build).add_systems(Update, (walk, dig)).run();
}

fn build(mut commands: Commands) -> Result {
    let mut terrain = Landslip2::bounded([640, 360])?;
    terrain.deposit(Shape::ball([320, -700], 820), MaterialId::DIRT)?;
    terrain.deposit(Shape::cuboid([400, 110], [416, 240]), MaterialId::WOOD)?;
    terrain.deposit(Shape::ball([408, 260], 48), MaterialId::LEAVES)?;
    commands.spawn((terrain, Transform::from_xyz(-640.0, -360.0, 0.0).with_scale(Vec3::splat(2.0))));

    let player = Walker2::new(CharacterSettings::platformer().scaled(2.0))?;
    commands.spawn((player, Sprite::from_color(Color::WHITE, vec2(12.0, 28.0))));
    commands.spawn(Camera2d);
    Ok(())
}

fn walk(mut player: Single<&mut Walker2>, keys: Res<ButtonInput<KeyCode>>) {
    let way = f32::from(keys.pressed(KeyCode::KeyD)) - f32::from(keys.pressed(KeyCode::KeyA));
    player.intent = Intent::walk([140.0 * way, 0.0]).with_jump(keys.pressed(KeyCode::Space));
}

fn dig(mut map: Single<&mut Landslip2>, aim: Res<TerrainPointer2>, mouse: Res<ButtonInput<MouseButton>>) -> Result {
    if let Some(point) = aim.point.filter(|_| mouse.just_pressed(MouseButton::Left)) {
        map.explode(Explosion::new(point, 36))?;
    }
    Ok(())
}
