//! Survival: a world of blocks with no edge, from the side.

mod bag;
mod chests;
mod ghouls;
mod hands;
mod rabbits;
mod saving;
mod tiles;
mod walls;

use bag::Bag;
use bevy::camera::ScalingMode;
use bevy::prelude::*;
use bevy::window::ExitSystems;
use bevy_landslip::Landslip;
use bevy_landslip::landslip::{Form, character::Footing};
use bevy_landslip::prelude::*;
use ghouls::Health;
use saving::{Progress, Saves};

use crate::controls::Controls;
use crate::hud::{self, Slot, Status};
use crate::level::{self, Opened};
use crate::options::{Mode, Options};
use crate::{art, clock};

const HELP: &str =
    "A D run   W S climb or drop   Space jump   Left button dig or hit   Right button build or use a chest";
const USUAL_SAVE: &str = "landslip-survival.slip";
const SEED: u64 = 11;
const FIRST_HOUR: f32 = 14.0;
const SECONDS_IN_AN_HOUR: f32 = 20.0;
/// In blocks.
const VIEW: Vec2 = vec2(53.0, 30.0);

/// A block is one cell, unless the player's own world was generated with more.
#[derive(Resource)]
struct Block {
    cells: i32,
    size: f32,
    plank: MaterialId,
    chest: MaterialId,
}

#[derive(Resource)]
struct Pictures {
    miner: [Handle<Image>; 2],
    rabbit: Handle<Image>,
    ghoul: Handle<Image>,
}

impl FromWorld for Pictures {
    fn from_world(world: &mut World) -> Self {
        let mut add = |rows| world.add_asset(art::figure(rows));
        Self { miner: art::MINER.map(&mut add), rabbit: add(art::RABBIT), ghoul: add(art::GHOUL) }
    }
}

pub fn plugin(app: &mut App) {
    let is_on = || in_state(Mode::Survival).and_then(resource_exists::<Block>);
    app.init_resource::<Pictures>()
        .add_systems(OnEnter(Mode::Survival), start)
        .add_systems(OnExit(Mode::Survival), |mut commands: Commands| commands.remove_resource::<Saves>())
        .add_systems(
            FixedUpdate,
            (rabbits::roam, ghouls::rise, ghouls::hunt, pass_time).before(LandslipSystems::Walk).run_if(is_on()),
        )
        .add_systems(
            Update,
            (run, follow, chests::salvage, (hands::work, ghouls::fend_off).run_if(clock::is_running)).run_if(is_on()),
        )
        .add_systems(Last, saving::save.after(ExitSystems).run_if(resource_exists::<Saves>));
}

/// Leaves and seedlings are walked through.
fn walks_on() -> MaterialFilter {
    MaterialFilter::FIRM.without(MaterialId::LEAVES).without(MaterialId::SAPLING)
}

fn new_world() -> Result<Terrain2> {
    let mut terrain = Terrain2::infinite(Archipelago::default(), SEED)?;
    terrain.configure(|settings| {
        settings.gravity = 45.0;
        settings.terminal_speed = 40.0;
    })?;
    Ok(terrain)
}

fn start(
    (opened, options, pictures): (Res<Opened>, Res<Options>, Res<Pictures>),
    mut images: ResMut<Assets<Image>>,
    mut commands: Commands,
) -> Result {
    let world = commands.spawn(DespawnOnExit(Mode::Survival)).id();
    let scene = opened.scene_2d(Mode::Survival);
    let path = options.save.clone().or_else(|| scene.is_none().then(|| USUAL_SAVE.into()));
    let (saved, notice) = match path.map(|path| Saves::open(&path)) {
        Some(Ok((saves, saved))) => {
            commands.insert_resource(saves);
            let damaged = saved.as_ref().map(|it| it.damaged.len()).filter(|&chunks| chunks > 0);
            (saved, damaged.map(|chunks| format!("{chunks} chunks were damaged")).unwrap_or_default())
        }
        Some(Err(error)) => (None, format!("Not saved: {error}")),
        None => (None, "Not saved: add --save FILE.slip to keep your play".into()),
    };
    let (mut terrain, progress) = match (saved, scene) {
        (Some(saved), _) => (saved.terrain, Progress::of(&saved.game_data)),
        (None, Some(scene)) => {
            let progress = Progress::of(&scene.game_data);
            let (terrain, script) = level::staged(scene);
            commands.entity(world).insert(script);
            (terrain.0, progress)
        }
        (None, None) => (new_world()?, Progress::default()),
    };

    let islands = terrain.generator().and_then(Archipelago::from_id).unwrap_or_default();
    let seed = terrain.world_seed().unwrap_or(0);
    let cells = islands.scale() as i32;
    let plank = terrain
        .materials()
        .id("plank")
        .or_else(|_| terrain.define_material(MaterialDef::new("plank", [198, 150, 92])))?;
    let mut chest = MaterialDef::new("chest", [176, 116, 44]);
    (chest.form, chest.hardness) = (Form::Fixture, 20.0);
    let chest = terrain.materials().id("chest").or_else(|_| terrain.define_material(chest))?;
    let size = (f64::from(cells) * terrain.cell_size()) as f32;
    let ground = || terrain.cell_center([0, islands.ground_level(seed, [0, 0]) + 2 * cells]).to_vector();
    let position = progress.position.map_or_else(ground, Vec2::from);

    let health = Health { hearts: ghouls::FULL_HEALTH, bitten_at: 0, home: ground() };
    let bag = Bag::new(&terrain, [plank, chest], &progress.bag)?;
    let slots = bag.0.iter().map(|item| Slot::of_material(&terrain, item.material)).collect::<Result<Vec<_>>>()?;
    let mut settings = CharacterSettings::platformer().scaled(f64::from(size) / 8.0);
    settings.step_height = 1.05 * f64::from(size);
    settings.blockers = walks_on();
    commands.spawn((
        (
            Walker2::new(settings)?,
            bag,
            health,
            TerrainViewer::new(72.0 * size),
            Lamp::new(Color::srgb(0.45, 0.42, 0.34)),
        ),
        Sprite { image: pictures.miner[0].clone(), custom_size: Some(vec2(1.0, 1.75) * size), ..default() },
        (Transform::from_translation(position.extend(1.0)), DespawnOnExit(Mode::Survival)),
    ));
    let scaling_mode = ScalingMode::AutoMax { max_width: VIEW.x * size, max_height: VIEW.y * size };
    commands.spawn((
        (Camera2d, Msaa::Off, Transform::from_translation(position.extend(0.0))),
        Projection::Orthographic(OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() }),
        (children![art::sky(&mut images, VIEW * size)], DespawnOnExit(Mode::Survival)),
    ));
    hud::show(&mut commands, Mode::Survival, HELP, slots);
    commands.insert_resource(Status(notice));
    commands.insert_resource(Block { cells, size, plank, chest });
    commands.insert_resource(progress.chests);

    let atlas = (cells == 1).then(|| tiles::atlas(&terrain, [plank, chest], &mut images)).transpose()?;
    let fluids = MaterialFilter::NONE.with_phase(Phase::Liquid).with_phase(Phase::Gas);
    let mut front = TerrainLook2::of_layers([DrawLayer::new(MaterialFilter::FIRM, 0.0), DrawLayer::new(fluids, 2.0)]);
    let mut back =
        TerrainLook2::of_layers([DrawLayer::new(MaterialFilter::ALL, -1.0).with_tint(Srgba::rgb(0.42, 0.42, 0.48))]);
    front.atlas = atlas.clone();
    back.atlas = atlas;
    let walls = Terrain2::infinite(walls::Walls(islands), seed)?
        .with_origin(terrain.origin())?
        .with_cell_size(terrain.cell_size())?;
    commands.spawn((Landslip(walls), back, Backdrop, DespawnOnExit(Mode::Survival)));
    let hour = options.hour.map(f32::from).or(progress.hour).unwrap_or(FIRST_HOUR);
    level::match_physics(&terrain, size, &mut commands);
    commands.entity(world).insert((Landslip(terrain), front, Lighting::at_hour(hour)));
    Ok(())
}

fn pass_time(time: Res<Time>, mut lighting: Single<&mut Lighting>) {
    lighting.hour = (lighting.hour + time.delta_secs() / SECONDS_IN_AN_HOUR) % 24.0;
}

fn run(
    controls: Controls,
    (block, pictures): (Res<Block>, Res<Pictures>),
    player: Single<(&mut Walker2, &mut Sprite)>,
) {
    let (mut walker, mut sprite) = player.into_inner();
    let speed = 9.0 * block.size;
    let way = vec2(controls.way(KeyCode::KeyA, KeyCode::KeyD), controls.way(KeyCode::KeyS, KeyCode::KeyW));
    walker.intent = Intent::walk(way * speed).with_jump(controls.holds(KeyCode::Space));
    sprite.flip_x = way.x < 0.0 || (way.x == 0.0 && sprite.flip_x);
    let strides = way.x != 0.0 && (walker.character.position()[0] as f32 / block.size).rem_euclid(2.0) < 1.0;
    sprite.image = pictures.miner[usize::from(strides || walker.character.footing() == Footing::Airborne)].clone();
}

fn follow(
    time: Res<Time<Real>>,
    player: Single<&Transform, With<Bag>>,
    mut camera: Single<&mut Transform, (With<Camera2d>, Without<Bag>)>,
) {
    camera.translation.smooth_nudge(&player.translation.with_z(0.0), 10.0, time.delta_secs());
}
