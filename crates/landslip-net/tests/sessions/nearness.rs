//! What a client is sent follows what is near it, and its own edits show at once.

use std::collections::BTreeMap;

use landslip::Edit;
use landslip::prelude::*;
use landslip_net::{Client, ClientEvent, Game, Input, PlayerId, Request, Server, SharedWorld, Turn};
use serde::{Deserialize, Serialize};

use crate::quarry::{self, at};
use crate::table::Table;

in_both_dimensions!(
    an_edit_is_sent_only_to_the_clients_near_it,
    a_client_shows_its_edits_at_once_and_loses_those_that_are_refused
);

fn an_edit_is_sent_only_to_the_clients_near_it<const N: usize>() {
    let sent_with_an_edit_at = |x: Option<i32>| {
        let mut table = Table::<N>::new(quarry::infinite());
        table.join(0);
        table.run(200, u32::MAX);
        let before = table.sent;
        for depth in 0..20 {
            let ball = x.map(|x| Shape::ball(at(x, 4 - depth, 6), 1));
            ball.into_iter().for_each(|ball| table.server.command(Edit::Carve(ball.into()).into()));
            table.run(3, u32::MAX);
        }
        assert_eq!(table.client(0).take_events(), [ClientEvent::Joined]);
        table.sent - before
    };
    let quiet = sent_with_an_edit_at(None);
    assert_eq!(sent_with_an_edit_at(Some(5000)), quiet);
    assert!(sent_with_an_edit_at(Some(12)) > quiet + 20 * 16);
}

fn a_client_shows_its_edits_at_once_and_loses_those_that_are_refused<const N: usize>() {
    let mut table = Table::<N>::new(quarry::bounded());
    table.join(1);
    table.run(1, u32::MAX);
    let cells = [at::<N, _>(200, 100, 6), at(210, 100, 6), at(20, 20, 6)];
    let [refused, built, dug] = cells.map(|cell| Shape::ball(cell, 2));
    let edits = [
        Edit::Fill(refused, MaterialId::WOOD.into()),
        Edit::Deposit(built.into(), MaterialId::WOOD.into()),
        Edit::Carve(dug.into()),
    ];
    let client = table.client(1);
    assert_eq!(client.predicted().map(|world| world.state_hash()), client.world().map(|world| world.state_hash()));
    let mut cursor = client.predicted().unwrap().terrain.watch();
    drop(cursor.changes(&client.predicted().unwrap().terrain));
    for edit in edits {
        client.request(Request::Edit(edit)).unwrap();
        assert!(!cursor.changes(&client.predicted().unwrap().terrain).is_empty());
    }
    let are_air = |terrain: &Terrain<N>| cells.map(|cell| terrain.cell(cell).is_air());
    assert_eq!(are_air(&client.world().unwrap().terrain), [true, true, false]);
    assert_eq!(are_air(&client.predicted().unwrap().terrain), [false, false, true]);
    let score = client.predicted().unwrap().game.players[&1].2;
    assert!(score > 0);

    // A tick takes two requests, so the third is still only predicted.
    table.run(1, u32::MAX);
    assert_eq!(are_air(&table.client(1).world().unwrap().terrain), [true, false, false]);
    assert_eq!(are_air(&table.client(1).predicted().unwrap().terrain), [true, false, true]);
    table.run(1, u32::MAX);
    let hash = table.server.world().state_hash();
    let predicted = table.client(1).predicted().unwrap();
    assert_eq!((predicted.state_hash(), predicted.game.players[&1].2), (hash, score));
    let mut drawn = Terrain::<N>::bounded([1; N]).unwrap();
    drawn.restore(&table.client(1).predicted_snapshot().unwrap());
    assert_eq!(are_air(&drawn), [true, false, true]);
}

/// Each player has a count, and hears only of the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Counts(BTreeMap<u64, u32>);

impl Game<2> for Counts {
    type Action = [u64; 32];

    const VERSION: &'static str = "counts";

    fn on_input(&mut self, _: Turn<2>, input: &Input<2, [u64; 32]>) {
        if let Input::Request(player, _) = input {
            *self.0.entry(player.0).or_default() += 1;
        }
    }

    fn seen_by(&self, player: PlayerId) -> Option<Self> {
        Some(Self(self.0.range(player.0..=player.0 + 1).map(|(&id, &count)| (id, count)).collect()))
    }

    fn hears(&self, player: PlayerId, other: PlayerId) -> bool {
        other.0 == player.0 + 1
    }
}

#[test]
fn a_clients_traffic_does_not_grow_with_the_players_that_the_game_keeps_from_it() {
    let sent_among = |players: u64| {
        let mut server =
            Server::new(SharedWorld::new(Terrain2::infinite(Archipelago::V1, 1).unwrap(), Counts::default()));
        let (mut client, mut sent) = (Client::<2, Counts>::with_any_materials(), 0);
        (1..players).for_each(|player| server.add_local_player(PlayerId(player)).unwrap());
        server.tick();
        server.connect(PlayerId(0)).unwrap();
        server.receive(PlayerId(0), &client.next_message().unwrap());
        for _ in 0..40 {
            (1..players).for_each(|player| server.request(PlayerId(player), Request::Action([u64::MAX; 32])).unwrap());
            server.tick();
            while let Some(message) = server.next_message(PlayerId(0)) {
                sent += message.len();
                client.receive(&message).unwrap();
            }
            while client.tick().unwrap() {}
        }
        assert_eq!(
            (client.take_events(), &client.world().unwrap().game),
            (vec![ClientEvent::Joined], &Counts([(1, 40)].into()))
        );
        sent
    };
    assert_eq!(sent_among(20), sent_among(2));
}
