//! Things that games do, which a join or a part of a world must not upset.

use landslip::prelude::*;
use landslip::{Command, Edit};
use landslip_net::{Client, ClientEvent, Game, Input, PlayerId, Recorder, Replay, Server, SharedWorld, Turn};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
struct Habits {
    events: usize,
    quiet_joins: u32,
    far_ground: Option<i32>,
    ballast: Vec<u8>,
}

impl Game<2> for Habits {
    type Action = ();

    const VERSION: &'static str = "habits";

    fn on_input(&mut self, turn: Turn<2>, _: &Input<2, ()>) {
        self.quiet_joins += u32::from(turn.terrain.is_quiet());
        self.events += turn.terrain.events().len();
    }

    fn tick(&mut self, Turn { terrain, .. }: Turn<2>) {
        self.events += terrain.events().iter().filter(|event| matches!(event, TerrainEvent::Detached(_))).count();
        if terrain.tick_count() > 20 {
            terrain.loosen(Shape::ball([terrain.tick_count() as u32 % 60, 9], 2)).unwrap();
        }
        self.far_ground = terrain.surface_below([5000, 99], MaterialFilter::SOLID).unwrap().map(|hit| hit.cell[1]);
        if let Some(y) = self.far_ground.filter(|_| terrain.tick_count().is_multiple_of(40)) {
            terrain.queue_edit(0, Edit::Carve(Shape::ball([5000, y], 2).into())).unwrap();
        }
    }
}

/// Returns the bytes that the client is sent after the world.
fn join_at(tick: u64, terrain: Terrain2, command: Option<Command<2>>) -> usize {
    let mut rng = fastrand::Rng::with_seed(1);
    let game = Habits { ballast: Vec::from_iter((0..5000).map(|_| rng.u8(..))), ..Habits::default() };
    let (mut server, mut client, player) =
        (Server::new(SharedWorld::new(terrain, game)), Client::<2, Habits>::with_any_materials(), PlayerId(0));
    (0..tick).for_each(|_| server.tick());
    server.connect(player).unwrap();
    server.receive(player, &client.next_message().unwrap());
    command.into_iter().for_each(|command| server.command(command));
    (0..300).for_each(|_| server.tick());
    let messages = Vec::from_iter(std::iter::from_fn(|| server.next_message(player)));
    messages.iter().for_each(|message| client.receive(message).unwrap());
    while client.tick().unwrap() {}
    assert_eq!(
        (client.take_events(), client.world().unwrap().game.events),
        (vec![ClientEvent::Joined], server.world().game.events)
    );
    messages[1..].iter().map(Vec::len).sum()
}

fn pond() -> Terrain2 {
    let mut terrain = Terrain2::bounded([64, 64]).unwrap();
    terrain.deposit(Shape::cuboid([0, 0], [64, 10]), MaterialId::STONE).unwrap();
    terrain.deposit(Shape::cuboid([0, 10], [64, 14]), MaterialId::WATER).unwrap();
    terrain
}

#[test]
fn a_game_that_reads_events_or_waits_for_quiet_can_be_joined() {
    assert!([10, 30].into_iter().all(|tick| join_at(tick, pond(), None) < 3000));
}

#[test]
fn what_happens_far_away_costs_a_client_little() {
    let mut terrain = Terrain2::infinite(Archipelago::default(), 3).unwrap();
    (0..2).for_each(|number| terrain.set_viewer(ViewerId(number), [5000.0 * number as f64, 0.0], 130).unwrap());
    terrain.load_in_view();
    // Only the server has cells of this, so only it refuses to change their phase.
    terrain.set_cell([5010, 90], MaterialId::SAPLING).unwrap();
    let mut sapling = terrain.materials().get(MaterialId::SAPLING).unwrap().clone();
    sapling.phase = Phase::Powder;
    assert!(join_at(5, terrain, Some(Command::DefineMaterial(sapling))) < 300 * 100);
}

#[test]
fn a_replay_is_checked_to_its_end() {
    let mut terrain = pond();
    let mut recorder = Recorder::new(&mut terrain, 30);
    terrain.set_cell([5, 50], MaterialId::WOOD).unwrap();
    // The recording loses the edit.
    terrain.take_log();
    terrain.tick();
    recorder.after_tick(&mut terrain);
    let (mut copy, mut playback) =
        Replay::from_bytes(&recorder.finish(&mut terrain)).unwrap().open::<2>(&Default::default()).unwrap();
    assert!(playback.tick(&mut copy).is_err());
}
