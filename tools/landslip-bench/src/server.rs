//! A server with many players, beside its terrain alone.

use std::collections::BTreeMap;

use landslip::Edit;
use landslip::prelude::*;
use landslip_net::{Client, ClientEvent, Game, Input, Petition, PlayerId, Request, Server, SharedWorld, Turn};
use serde::{Deserialize, Serialize};

use crate::harness::{Benchmark, Result, expect, sides, time, time_on};

pub const BENCHMARKS: &[Benchmark] =
    &[Benchmark::timed("server-32", 0.5, || sides(|| on_one_thread(served), || on_one_thread(alone)))];

const PLAYERS: u64 = 32;
/// In cells.
const APART: f64 = 600.0;
const SIGHT: f64 = 112.0;
/// In cells a second.
const SPEED: f64 = 5.0;
/// The ticks in which all join and their views load, and the ticks that are timed.
const WARM_UP: u64 = 720;
const TICKS: u64 = 1200;

/// Where each player is. They walk along x, on the ground as it was generated.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Walk(BTreeMap<u64, [f64; 3]>);

impl Game<3> for Walk {
    type Action = ();

    const VERSION: &'static str = "walk";

    fn judge(&self, _: Petition<3, ()>) -> std::result::Result<(), String> {
        Ok(())
    }

    fn on_input(&mut self, _: Turn<3>, input: &Input<3, ()>) {
        if let &Input::Joined(PlayerId(player)) = input {
            // They do not all cross into new chunks in the same tick.
            self.0.insert(player, [APART * (player % 8) as f64 + player as f64, 0.0, APART * (player / 8) as f64]);
        }
    }

    fn tick(&mut self, Turn { terrain, .. }: Turn<3>) {
        for (&player, place) in &mut self.0 {
            place[0] += SPEED / 60.0;
            place[1] = Archipelago::V1.ground_level(1, place.map(|part| part as i32)).into();
            _ = terrain.set_viewer(ViewerId(player), *place, SIGHT);
        }
    }

    fn seen_by(&self, player: PlayerId) -> Option<Self> {
        let own = self.0.get(&player.0);
        let is_near =
            |place: &[f64; 3]| own.is_some_and(|own| (0..3).all(|axis| (place[axis] - own[axis]).abs() < SIGHT));
        Some(Self(self.0.iter().filter(|(_, place)| is_near(place)).map(|(&id, &place)| (id, place)).collect()))
    }
}

fn on_one_thread(run: fn() -> Result<f64>) -> Result<f64> {
    time_on(1, run).map(|(micros, _)| micros)
}

fn world() -> Result<SharedWorld<3, Walk>> {
    Ok(SharedWorld::new(Terrain3::infinite(Archipelago::V1, 1)?, Walk::default()))
}

/// The players who dig in a tick, which each does twice a second, with their edits.
fn digs(world: &SharedWorld<3, Walk>, tick: u64) -> Vec<(PlayerId, Request<3, ()>)> {
    let diggers = world.game.0.iter().filter(|&(player, _)| tick >= WARM_UP && (tick + player).is_multiple_of(30));
    diggers
        .map(|(&player, &place)| (PlayerId(player), Request::Edit(Edit::Carve(Shape::ball(place, 2.5).into()))))
        .collect()
}

fn check(world: &SharedWorld<3, Walk>) -> Result<()> {
    expect("the views are loaded", world.terrain.loaded_chunks().len() as u64 > PLAYERS * 350, true)?;
    expect("the players have dug", world.terrain.ledger().removed.total() > PLAYERS * TICKS / 30 * 10, true)
}

fn alone() -> Result<f64> {
    let (mut world, mut total) = (world()?, 0.0);
    for tick in 0..WARM_UP + TICKS {
        let mut inputs = Vec::from_iter((tick < PLAYERS).then_some(Input::Joined(PlayerId(tick))));
        inputs.extend(digs(&world, tick).into_iter().map(|(player, dig)| Input::Request(player, dig)));
        let ((), micros) = time(|| {
            world.tick(&inputs);
            Ok(())
        })?;
        total += if tick >= WARM_UP { micros } else { 0.0 };
    }
    check(&world).map(|()| total / TICKS as f64)
}

fn served() -> Result<f64> {
    let (mut server, mut total) = (Server::new(world()?), 0.0);
    let mut clients = Vec::from_iter((0..PLAYERS).map(|_| Client::<3, Walk>::with_any_materials()));
    for player in 0..PLAYERS {
        server.connect(PlayerId(player))?;
    }
    for tick in 0..WARM_UP + TICKS {
        for (player, dig) in digs(server.world(), tick) {
            clients[player.0 as usize].request(dig)?;
        }
        let asked = (0..)
            .zip(&mut clients)
            .flat_map(|(player, client)| std::iter::from_fn(move || Some((player, client.next_message()?))));
        let asked = Vec::from_iter(asked);
        let (told, micros) = time(|| {
            for (player, message) in &asked {
                server.receive(PlayerId(*player), message);
            }
            server.tick();
            let messages = |player| Vec::from_iter(std::iter::from_fn(|| server.next_message(PlayerId(player))));
            Ok(Vec::from_iter((0..PLAYERS).map(messages)))
        })?;
        total += if tick >= WARM_UP { micros } else { 0.0 };
        // Every client is on a machine of its own, so they run seldom, and leave the server's caches alone.
        for (client, messages) in clients.iter_mut().zip(told) {
            messages.iter().try_for_each(|message| client.receive(message))?;
            while (tick == PLAYERS || (tick + 1).is_multiple_of(960)) && client.tick()? {}
        }
    }
    for client in &mut clients {
        expect("a client's events", client.take_events(), vec![ClientEvent::Joined])?;
        expect("a client has its view", client.world().is_some_and(|it| it.terrain.loaded_chunks().len() > 350), true)?;
    }
    check(server.world()).map(|()| total / TICKS as f64)
}
