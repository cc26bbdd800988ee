//! Bridge: build one over a river, and drive a lorry across.

use bevy::prelude::*;
use bevy_landslip::Landslip;
use bevy_landslip::landslip::character::Footing;
use bevy_landslip::prelude::*;
use landslip_scene::AnyScene;

use crate::controls::Controls;
use crate::hud::{self, Palette, Slot, Status};
use crate::options::Mode;
use crate::{art, clock};

const HELP: &str = "Drag to lay a beam   Right button cut   A D drive   R start again";
/// Each material with the thickness of its beams, and the cells of it that there are.
const STOCK: [(MaterialId, f32, u32); 4] = [
    (MaterialId::WOOD, 4.0, 3200),
    (MaterialId::STONE, 12.0, 3000),
    (MaterialId::BRICK, 8.0, 3000),
    (MaterialId::STEEL, 2.0, 360),
];
/// The ends of beams snap to a lattice of this pitch, which has a line along the road.
const PITCH: f32 = 10.0;
const ROAD: f32 = 130.0;
const FAR_BANK: f32 = 400.0;
const LORRY_SIZE: Vec2 = vec2(36.0, 18.0);
/// Too much for one beam of wood across the whole river, and not for a truss.
const LORRY_MASS: f32 = 3000.0;
/// From the lorry's middle.
const WHEELS: [f32; 2] = [-12.0, 12.0];
const SPEED: f32 = 40.0;

#[derive(Component)]
struct Lorry;

/// The point at which the player began to drag.
#[derive(Component, Default)]
struct Drag(Option<Vec2>);

pub fn plugin(app: &mut App) {
    let stop = |mut gizmos: ResMut<TerrainGizmos>, mut status: ResMut<Status>| {
        gizmos.stress = false;
        status.0.clear();
    };
    app.add_systems(OnEnter(Mode::Bridge), start)
        .add_systems(OnExit(Mode::Bridge), stop)
        .add_systems(FixedUpdate, weigh.before(LandslipSystems::Tick).run_if(in_state(Mode::Bridge)))
        .add_systems(Update, (drive, build.run_if(clock::is_running), start_again).run_if(in_state(Mode::Bridge)));
}

fn start(mut images: ResMut<Assets<Image>>, mut gizmos: ResMut<TerrainGizmos>, mut commands: Commands) -> Result {
    let AnyScene::Flat(scene) = AnyScene::parse(include_str!("../maps/crossing.toml"), "crossing.toml".as_ref())?
    else {
        return Err("the map is not 2D".into());
    };
    let terrain = scene.terrain;
    let slot = |(material, _, cells)| Ok(Slot { count: Some(cells), ..Slot::of_material(&terrain, material)? });
    hud::show(&mut commands, Mode::Bridge, HELP, STOCK.into_iter().map(slot).collect::<Result<_>>()?);
    art::frame_map(&terrain, Mode::Bridge, &mut images, &mut commands);
    gizmos.stress = true;

    let mut settings = CharacterSettings::for_terrain(&terrain, Preset::Pixels);
    (settings.size, settings.step_height, settings.density) = (LORRY_SIZE.as_dvec2().into(), 4.0, 4.0);
    commands.spawn((
        (Lorry, Walker2::new(settings)?, DespawnOnExit(Mode::Bridge)),
        Sprite { image: images.add(art::figure(art::LORRY)), custom_size: Some(LORRY_SIZE), ..default() },
        Transform::from_xyz(50.0, ROAD + LORRY_SIZE.y / 2.0, 1.0),
    ));
    commands.spawn((Landslip(terrain), art::fluids_in_front(), Drag::default(), DespawnOnExit(Mode::Bridge)));
    Ok(())
}

fn start_again(keys: Res<ButtonInput<KeyCode>>, all: Query<(Entity, &DespawnOnExit<Mode>)>, mut commands: Commands) {
    if keys.just_pressed(KeyCode::KeyR) {
        for (entity, _) in all.iter().filter(|(_, owner)| owner.0 == Mode::Bridge) {
            commands.entity(entity).try_despawn();
        }
        commands.run_system_cached(start);
    }
}

fn drive(controls: Controls, mut lorry: Single<&mut Walker2, With<Lorry>>, mut status: ResMut<Status>) {
    lorry.intent = Intent::walk(Vec2::X * controls.way(KeyCode::KeyA, KeyCode::KeyD) * SPEED);
    let place: Vec2 = lorry.character.position().to_vector();
    let news = match place {
        _ if place.y < ROAD - 3.0 * PITCH => "The lorry is lost. R starts again",
        _ if place.x > FAR_BANK => "Across!",
        _ => "Get the lorry to the far bank",
    };
    news.clone_into(&mut status.0);
}

/// The lorry is no piece, so the terrain has to be told what it weighs.
fn weigh(lorry: Single<&Walker2, With<Lorry>>, mut terrain: Single<&mut Landslip2>) -> Result {
    let feet: Vec2 = lorry.character.position().to_vector();
    for (id, wheel) in (0..).map(WeightId).zip(WHEELS) {
        if lorry.character.footing() == Footing::Grounded {
            terrain.set_weight(id, feet + Vec2::X * wheel, LORRY_MASS / WHEELS.len() as f32)?;
        } else {
            terrain.remove_weight(id);
        }
    }
    Ok(())
}

fn build(
    controls: Controls,
    pointer: Res<TerrainPointer2>,
    mut palette: ResMut<Palette>,
    world: Single<(&mut Landslip2, &mut Drag)>,
    mut gizmos: Gizmos,
) -> Result {
    let (mut terrain, mut drag) = world.into_inner();
    let (Some(point), chosen) = (pointer.point.map(|point| point.to_vector()), palette.chosen) else { return Ok(()) };
    let ((material, thickness, _), end): (_, Vec2) = (STOCK[chosen], (point / PITCH).round() * PITCH);
    gizmos.circle_2d(end, 1.5, Color::WHITE);
    if controls.presses(MouseButton::Right) {
        terrain.carve(Shape::ball(point, 4))?;
    }
    if controls.clicks(MouseButton::Left) {
        drag.0 = Some(end);
    }
    let Some(start) = drag.0 else { return Ok(()) };
    // A beam hangs under its line, so that a deck is level with the road.
    let [from, to] = [start, end].map(|end| end - Vec2::Y * thickness / 2.0);
    let beam = Shape::capsule(from, to, thickness / 2.0);
    let Some(stock) = &mut palette.slots[chosen].count else { return Ok(()) };
    let can_afford = from.distance(to) * thickness <= *stock as f32;
    if controls.presses(MouseButton::Left) {
        gizmos.line_2d(from, to, if can_afford { Color::WHITE } else { Color::srgb(1.0, 0.2, 0.2) });
        return Ok(());
    }
    drag.0 = None;
    if can_afford && start != end {
        let room = MaterialFilter::only([MaterialId::AIR, MaterialId::WATER]);
        *stock = stock.saturating_sub(terrain.deposit(Brush::new(beam).only(room), material)?.added.total() as u32);
        terrain.extract_unanchored();
    }
    Ok(())
}
