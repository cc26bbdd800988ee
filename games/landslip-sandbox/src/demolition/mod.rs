//! Demolition: first person, in a town that comes down.

mod tools;
mod town;

use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions};
use bevy_landslip::Landslip;
use bevy_landslip::prelude::*;

use crate::controls::Controls;
use crate::level::{self, Opened};
use crate::options::Mode;
use crate::{clock, hud};

const HELP: &str = "W A S D walk   Space jump   Right button or Tab, then the mouse, looks   Click use";
const SKY: Color = Color::srgb(0.62, 0.76, 0.92);
/// Fog is tone mapped and the sky is not, so this is what comes out as the sky's color.
const FOG: Color = Color::linear_rgb(0.55, 1.02, 1.9);
/// How many cells of an infinite world are in view.
const VIEW: u32 = 512;
/// Radians for each pixel that the mouse moves.
const SENSITIVITY: f32 = 0.0025;

/// The world units in a metre.
#[derive(Resource, Clone, Copy)]
struct Metre(f32);

#[derive(Component)]
struct Crosshair;

pub fn plugin(app: &mut App) {
    let is_on = || in_state(Mode::Demolition).and_then(resource_exists::<Metre>);
    app.init_resource::<tools::Looks>()
        .add_systems(OnEnter(Mode::Demolition), start)
        .add_systems(FixedUpdate, (tools::fly, tools::age).before(LandslipSystems::Tick).run_if(is_on()))
        .add_systems(Update, (look, walk, tools::wield.run_if(clock::is_running)).chain().run_if(is_on()));
}

fn start(opened: Res<Opened>, mut commands: Commands) -> Result {
    let world = commands.spawn(DespawnOnExit(Mode::Demolition)).id();
    let mut terrain = match opened.scene_3d().map(level::staged) {
        Some((terrain, script)) => {
            commands.entity(world).insert(script);
            terrain.0
        }
        None => town::build()?,
    };
    let metre = terrain.cell_size() as f32 * if terrain.generator().is_some() { 2.0 } else { 4.0 };
    let feet = entrance(&mut terrain)?;
    let range = 90.0 * metre;
    let sight = if terrain.generator().is_some() { VIEW as f32 * terrain.cell_size() as f32 } else { 1.2 * range };

    let mut settings = CharacterSettings::first_person().scaled(metre.into());
    settings.max_slope = 2.0;
    settings.gravity = terrain.settings().gravity;
    let fog = DistanceFog { color: FOG, falloff: FogFalloff::Linear { start: 0.46 * sight, end: sight }, ..default() };
    let lens =
        Projection::Perspective(PerspectiveProjection { fov: 1.1, near: 0.05 * metre, far: 4.0 * sight, ..default() });
    let ambient = AmbientLight { color: Color::srgb(0.8, 0.88, 1.0), brightness: 420.0, ..default() };
    let eye = Transform::from_xyz(0.0, 0.7 * metre, 0.0).with_rotation(Quat::from_rotation_x(0.12));
    commands.spawn((
        (Walker3::new(settings)?, TerrainViewer::new(range), Visibility::default()),
        (Transform::from_translation(feet + Vec3::Y * metre), DespawnOnExit(Mode::Demolition)),
        children![(Camera3d::default(), Camera { clear_color: SKY.into(), ..default() }, lens, fog, ambient, eye)],
    ));
    commands.spawn((
        DirectionalLight {
            illuminance: 4200.0,
            color: Color::srgb(1.0, 0.95, 0.85),
            shadow_maps_enabled: true,
            ..default()
        },
        CascadeShadowConfigBuilder {
            num_cascades: 2,
            first_cascade_far_bound: range / 5.0,
            maximum_distance: range,
            ..default()
        }
        .build(),
        (Transform::default().looking_to(vec3(-0.5, -0.8, -0.6), Vec3::Y), DespawnOnExit(Mode::Demolition)),
    ));
    let dot =
        Node { position_type: PositionType::Absolute, width: px(4), height: px(4), margin: auto().into(), ..default() };
    commands.spawn((Crosshair, dot, BackgroundColor(Color::WHITE), DespawnOnExit(Mode::Demolition)));
    hud::show(&mut commands, Mode::Demolition, HELP, tools::slots(&terrain)?);
    level::match_physics(&terrain, metre, &mut commands);
    commands.insert_resource(Metre(metre));
    let mut look = TerrainLook3::default();
    look.meshing.noise = terrain.generator().is_none();
    look.view.distance = VIEW;
    commands.entity(world).insert((Landslip(terrain), look));
    Ok(())
}

/// The ground at the middle of the front, or at the origin of a world with no edge.
fn entrance(terrain: &mut Terrain3) -> Result<Vec3> {
    let Region { min, max } = terrain.region();
    let [x, z] =
        if terrain.generator().is_some() { [0; 2] } else { [min[0].midpoint(max[0]), (max[2] - 6).max(min[2])] };
    terrain.load_cells(Region::new([x, -64, z], [x + 1, 512, z + 1]))?;
    let column = terrain.cell_center([x, min[1], z]);
    let ground = terrain.sample(Column::through(column), None).map_or(column[1], |ground| ground.height);
    Ok([column[0], ground, column[2]].to_vector())
}

fn look(
    (keys, mouse, motion): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>, Res<AccumulatedMouseMotion>),
    mut cursor: Single<&mut CursorOptions>,
    mut eye: Single<&mut Transform, With<Camera3d>>,
    mut crosshair: Single<&mut Visibility, With<Crosshair>>,
) {
    let is_grabbed = cursor.grab_mode != CursorGrabMode::None;
    if mouse.just_pressed(MouseButton::Right) || keys.just_pressed(KeyCode::Tab) {
        cursor.grab_mode = if is_grabbed { CursorGrabMode::None } else { CursorGrabMode::Locked };
        cursor.visible = is_grabbed;
    } else if is_grabbed {
        let (yaw, pitch, _) = eye.rotation.to_euler(EulerRot::YXZ);
        let turn = motion.delta * SENSITIVITY;
        eye.rotation = Quat::from_euler(EulerRot::YXZ, yaw - turn.x, (pitch - turn.y).clamp(-1.5, 1.5), 0.0);
    }
    crosshair.set_if_neq(if is_grabbed { Visibility::Inherited } else { Visibility::Hidden });
}

fn walk(
    controls: Controls,
    metre: Res<Metre>,
    eye: Single<&Transform, With<Camera3d>>,
    mut player: Single<&mut Walker3>,
) {
    let way = vec3(controls.way(KeyCode::KeyA, KeyCode::KeyD), 0.0, controls.way(KeyCode::KeyW, KeyCode::KeyS));
    let way = Quat::from_rotation_y(eye.rotation.to_euler(EulerRot::YXZ).0) * way.normalize_or_zero();
    player.intent = Intent::walk(way * 6.0 * metre.0).with_jump(controls.holds(KeyCode::Space));
}
