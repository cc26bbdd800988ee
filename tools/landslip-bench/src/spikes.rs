//! The slowest tick of single actions that could take a frame, on two threads, beside U.

use landslip::prelude::*;
use landslip_net::{Client, ClientEvent, Game, Input, Petition, PlayerId, Server, SharedWorld, Turn};
use serde::{Deserialize, Serialize};

use crate::flow::plain_loop;
use crate::harness::{Benchmark, NO_TARGET, Result, Side, expect, sides, time, time_on};
use crate::input::{Islands, block};

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::timed("spike-splash", NO_TARGET, || beside_u(splash)),
    Benchmark::timed("spike-shatter", NO_TARGET, || beside_u(shatter)),
    Benchmark::timed("spike-viewers", NO_TARGET, || beside_u(viewers)),
    Benchmark::timed("spike-join", NO_TARGET, || beside_u(join)),
];

const TICKS: usize = 240;

fn beside_u(run: fn() -> Result<f64>) -> Result<[Side; 2]> {
    sides(move || Ok(time_on(2, run)?.0), plain_loop)
}

fn worst_of(mut tick: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..TICKS).try_fold(0.0, |worst: f64, _| Ok(worst.max(time(&mut tick)?.1)))
}

fn worst_tick(terrain: &mut Terrain3) -> Result<f64> {
    worst_of(|| {
        terrain.tick();
        Ok(())
    })
}

/// Drops a cube of stone toward a floor, and returns the slowest tick.
fn drop_cube(prepare: impl FnOnce(&mut Terrain3) -> landslip::Result<()>) -> Result<(Terrain3, f64)> {
    let mut terrain = Terrain3::bounded([192; 3])?;
    terrain.deposit(Shape::cuboid([0; 3], [192, 8, 192]), MaterialId::STONE)?;
    prepare(&mut terrain)?;
    worst_tick(&mut terrain)?;
    let cube = Stamp::new(landslip::Grid::from_fn(Region::of_size([40; 3]), |_| MaterialId::STONE)?);
    terrain.spawn_debris(Shape::stamp(cube, [76, 100, 76]), [0; 3])?;
    let worst = worst_tick(&mut terrain)?;
    expect("the ledger holds", terrain.ledger().is_balanced(), true).map(|()| (terrain, worst))
}

fn splash() -> Result<f64> {
    let (terrain, worst) =
        drop_cube(|terrain| terrain.deposit(Shape::cuboid([0, 8, 0], [192, 56, 192]), MaterialId::WATER).map(drop))?;
    let lowest = terrain.all_debris().map(|piece| piece.bounds().min[1]).reduce(f64::min);
    expect("the cube has sunk", lowest.is_some_and(|height| height < 12.0), true).map(|()| worst)
}

fn shatter() -> Result<f64> {
    let (terrain, worst) = drop_cube(|terrain| terrain.configure(|settings| settings.landing = Landing::Shatter))?;
    expect("the pieces that are left", terrain.all_debris().len(), 0).map(|()| worst)
}

fn viewers() -> Result<f64> {
    let mut terrain = Terrain3::infinite(Archipelago::V1, 1)?;
    for number in 0..100 {
        terrain.set_viewer(ViewerId(number as u64), [600 * (number % 10), 10, 600 * (number / 10)], 112)?;
    }
    terrain.load_in_view();
    let worst = worst_tick(&mut terrain)?;
    expect("the views are loaded", terrain.loaded_chunks().len() > 30_000, true).map(|()| worst)
}

#[derive(Clone, Serialize, Deserialize)]
struct Lobby;

impl Game<3> for Lobby {
    type Action = ();

    const VERSION: &'static str = "lobby";

    fn judge(&self, _: Petition<3, ()>) -> std::result::Result<(), String> {
        Ok(())
    }

    fn on_input(&mut self, _: Turn<3>, _: &Input<3, ()>) {}

    fn tick(&mut self, _: Turn<3>) {}
}

fn join() -> Result<f64> {
    let terrain = block().dig(Islands::Vanish)?.0.terrain;
    let (mut server, mut client) =
        (Server::new(SharedWorld::new(terrain, Lobby)), Client::<3, Lobby>::with_any_materials());
    for _ in 0..TICKS {
        server.tick();
    }
    server.connect(PlayerId(0))?;
    server.receive(PlayerId(0), &client.next_message().ok_or("the client has no greeting")?);
    let mut messages = Vec::new();
    let worst = worst_of(|| {
        server.tick();
        messages.extend(std::iter::from_fn(|| server.next_message(PlayerId(0))));
        Ok(())
    })?;
    messages.iter().try_for_each(|message| client.receive(message))?;
    while client.tick()? {}
    expect("the client's events", client.take_events(), vec![ClientEvent::Joined])?;
    expect("its hash", client.world().map(SharedWorld::state_hash), Some(server.world().state_hash())).map(|()| worst)
}
