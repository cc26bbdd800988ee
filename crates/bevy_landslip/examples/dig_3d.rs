//! W, A, S and D walk, Space jumps, and a click blasts.

use bevy::prelude::*;
use bevy_landslip::prelude::*;

fn main() {
    let plugins = (DefaultPlugins, LandslipPlugin::default());
    App::new().add_plugins(plugins).add_systems(Startup, build).add_systems(Update, (walk, dig)).run();
}

fn build(mut commands: Commands, assets: Res<AssetServer>) -> Result {
    commands.spawn((Landslip3::infinite(Archipelago::default(), 7)?, Transform::from_scale(Vec3::splat(0.5))));
    let sun = DirectionalLight { illuminance: 4000.0, ..default() };
    commands.spawn((sun, Transform::default().looking_to(vec3(1.0, -3.0, -2.0), Vec3::Y)));

    let (player, viewer) = (Walker3::new(CharacterSettings::first_person())?, TerrainViewer::new(48.0));
    let capsule = Mesh3d(assets.add(Capsule3d::new(0.3, 1.2).into()));
    let body = (capsule, MeshMaterial3d::<StandardMaterial>(assets.add(default())));
    let camera = (Camera3d::default(), Transform::from_xyz(0.0, 6.0, 10.0).looking_at(Vec3::ZERO, Vec3::Y));
    commands.spawn((player, viewer, body, Transform::from_xyz(0.0, 16.0, 0.0), children![camera]));
    Ok(())
}

fn walk(mut player: Single<&mut Walker3>, keys: Res<ButtonInput<KeyCode>>) {
    let way = |less, more| 4.5 * (f32::from(keys.pressed(more)) - f32::from(keys.pressed(less)));
    let velocity = [way(KeyCode::KeyA, KeyCode::KeyD), 0.0, way(KeyCode::KeyW, KeyCode::KeyS)];
    player.intent = Intent::walk(velocity).with_jump(keys.pressed(KeyCode::Space));
}

fn dig(mut map: Single<&mut Landslip3>, aim: Res<TerrainPointer3>, mouse: Res<ButtonInput<MouseButton>>) -> Result {
    if let Some(point) = aim.point.filter(|_| mouse.just_pressed(MouseButton::Left)) {
        map.explode(Explosion::new(point, 2))?;
    }
    Ok(())
}
