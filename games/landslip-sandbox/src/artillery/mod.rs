//! Artillery: tanks on a map of pixels.

mod battle;
mod figures;
mod online;
mod rival;

use battle::{Battle, Orders, POURED, Tool};
use bevy::prelude::*;
use bevy_landslip::prelude::*;
use bevy_landslip::{Landslip, TickedByGame};
use landslip_scene::AnyScene;
pub use online::Role;
use online::Session;

use crate::art;
use crate::controls::Controls;
use crate::hud::{self, Palette, Slot};
use crate::level::{self, Opened};
use crate::options::Mode;

const HELP: &str = "A D drive   Space jump   Mouse aim: further is harder   Click fire or pour";
const RIVAL: u64 = 1;

/// What is shown until the host has answered.
#[derive(Component)]
struct Lobby;

#[derive(Resource)]
struct Duel {
    battle: Battle,
    player: u64,
    /// The player's latest orders. A click is kept until a tick has seen it.
    orders: Orders,
    is_seen: bool,
}

impl Duel {
    fn new(battle: Battle, player: u64) -> Self {
        Self {
            orders: battle.tanks.get(&player).map(|tank| tank.orders).unwrap_or_default(),
            battle,
            player,
            is_seen: true,
        }
    }
}

pub fn plugin(app: &mut App) {
    let is_on = || in_state(Mode::Artillery).and_then(resource_exists::<Duel>);
    let stop = |mut commands: Commands| {
        commands.remove_resource::<Duel>();
        commands.remove_resource::<Session>();
    };
    let fights =
        (fight.run_if(is_on()).run_if(resource_equals(Role::Alone)), online::fight.run_if(resource_exists::<Session>));
    app.init_resource::<figures::FigureImages>()
        .add_systems(OnEnter(Mode::Artillery), start)
        .add_systems(OnExit(Mode::Artillery), stop)
        .add_systems(FixedUpdate, fights.after(LandslipSystems::Tick))
        .add_systems(
            Update,
            ((steer, figures::draw).run_if(is_on()), online::exchange.run_if(resource_exists::<Session>)),
        );
}

fn start(
    (opened, role): (Res<Opened>, Res<Role>),
    mut images: ResMut<Assets<Image>>,
    mut commands: Commands,
) -> Result {
    let AnyScene::Flat(gorge) = AnyScene::parse(include_str!("../../maps/gorge.toml"), "gorge.toml".as_ref())? else {
        return Err("the map is not 2D".into());
    };
    let own = opened.scene_2d(Mode::Artillery);
    let has_rival = own.is_none();
    let (terrain, script) = level::staged(own.unwrap_or(gorge));
    let session = match *role {
        Role::Host(address) => Session::host(terrain.0, address),
        Role::Guest(address) => {
            let notice = (
                Node { margin: auto().into(), ..default() },
                hud::text(format!("Joining {address}. Esc gives up."), 20.0),
            );
            commands.spawn((Camera2d, Lobby, DespawnOnExit(Mode::Artillery)));
            commands.spawn((notice, Lobby, DespawnOnExit(Mode::Artillery)));
            Session::join(address)
        }
        Role::Alone => {
            let mut battle = Battle::new(&terrain);
            for player in 0..=u64::from(has_rival) {
                battle.add_tank(&terrain, player)?;
            }
            level::match_physics(&terrain, 10.0, &mut commands);
            show(&terrain, Duel::new(battle, 0), &mut images, &mut commands)?;
            commands.spawn((terrain, script, art::fluids_in_front(), DespawnOnExit(Mode::Artillery)));
            return Ok(());
        }
    };
    match session {
        Ok(session) => commands.insert_resource(session),
        Err(error) => online::give_up(&error, &mut commands),
    }
    Ok(())
}

/// Spawns all that goes around the terrain: the backdrop, the camera, the sky and the palette.
fn show(terrain: &Terrain2, duel: Duel, images: &mut Assets<Image>, commands: &mut Commands) -> Result {
    commands.run_system_cached(|lobby: Query<Entity, With<Lobby>>, mut commands: Commands| {
        for it in lobby.iter() {
            commands.entity(it).despawn();
        }
    });
    commands.insert_resource(duel);
    // The earth as it was, in shadow, is the back of every crater. In a drawn map all is stone.
    let earth = MaterialFilter::only([MaterialId::DIRT, MaterialId::CRYSTAL, MaterialId::OIL, MaterialId::LAVA]);
    let is_drawn = terrain.grid().iter().next().is_some_and(|(_, cell)| cell.color.is_some());
    let earth = if is_drawn { MaterialFilter::NONE } else { earth.with(MaterialId::STONE) };
    let shadow = TerrainLook2::of_layers([DrawLayer::new(earth, -1.0).with_tint(Srgba::gray(0.45))]);
    commands.spawn((Landslip(terrain.clone()), shadow, Backdrop, TickedByGame, DespawnOnExit(Mode::Artillery)));

    art::frame_map(terrain, Mode::Artillery, images, commands);
    let tools = [("shell", 0.75), ("bomb", 0.4), ("drill", 1.0)]
        .map(|(name, gray)| Ok(Slot::of_tool(name, Srgba::gray(gray).into())));
    let slots = tools.into_iter().chain(POURED.map(|material| Slot::of_material(terrain, material)));
    hud::show(commands, Mode::Artillery, HELP, slots.collect::<Result<_>>()?);
    Ok(())
}

fn steer(controls: Controls, (pointer, palette): (Res<TerrainPointer2>, Res<Palette>), mut duel: ResMut<Duel>) {
    let tool = [Tool::Shell, Tool::Bomb, Tool::Drill].get(palette.chosen).copied();
    let tool = tool.unwrap_or_else(|| Tool::Pour(palette.chosen as u8 - 3));
    let unseen = if std::mem::take(&mut duel.is_seen) { Orders::default() } else { duel.orders };
    duel.orders = Orders {
        drive: controls.way(KeyCode::KeyA, KeyCode::KeyD) as i8,
        jump: controls.holds(KeyCode::Space) || unseen.jump,
        aim: pointer.point.map_or(duel.orders.aim, |point| point.map(|part| part as i16)),
        using: controls.presses(MouseButton::Left).then_some(tool).or(unseen.using),
    };
}

fn fight(mut terrain: Single<&mut Landslip2, Without<Backdrop>>, mut duel: ResMut<Duel>) -> Result {
    let Duel { battle, player, orders, is_seen } = &mut *duel;
    *is_seen = true;
    for (tank, orders) in [(*player, Some(*orders)), (RIVAL, rival::orders(battle, &terrain, [RIVAL, *player]))] {
        if let Some(tank) = battle.tanks.get_mut(&tank)
            && let Some(orders) = orders
        {
            tank.orders = orders;
        }
    }
    Ok(battle.advance(&mut terrain)?)
}
