//! A server and honest clients.

use landslip::prelude::*;
use landslip::{ChunkPos, Edit};
use landslip_net::ClientEvent::{Drifted, Joined, Refused, Repaired};
use landslip_net::{PlayerId, Request, ServerEvent};

use crate::quarry::{self, Action, at};
use crate::table::Table;

in_both_dimensions!(
    a_client_that_joins_in_mid_avalanche_agrees_for_1000_ticks,
    a_client_that_has_drifted_is_found_and_repaired,
    the_games_rule_refuses_with_its_reason,
    in_an_infinite_world_a_client_has_the_servers_cells_near_it_and_no_others,
    in_an_infinite_world_a_drift_is_found_by_chunk,
);

fn a_client_that_joins_in_mid_avalanche_agrees_for_1000_ticks<const N: usize>() {
    let mut table = Table::<N>::new(quarry::bounded());
    table.join(1);
    assert!(table.server.add_local_player(PlayerId(0)).is_ok() && table.server.connect(PlayerId(0)).is_err());
    table.server.request(PlayerId(0), Request::Edit(quarry::breach())).unwrap();
    table.run(12, 3);
    let terrain = &table.server.world().terrain;
    assert!(terrain.is_flowing() && terrain.all_debris().len() > 5);

    table.join(2);
    table.run(1, 20);
    let joined = table.sent;
    for _ in 0..1000 {
        table.run(1, 20);
        table.assert_agreement();
    }
    assert!(table.clients.values_mut().all(|client| client.take_events() == [Joined]));
    assert!(
        table.server.world().game.players[&2].2 > 0 && table.sent - joined < 2 * 1000 * 10,
        "{}",
        table.sent - joined
    );

    table.clients.remove(&1);
    table.server.disconnect(PlayerId(1));
    table.run(1, 20);
    assert!(table.client(2).world().unwrap().game.players.keys().eq(&[0, 2]));
}

fn a_client_that_has_drifted_is_found_and_repaired<const N: usize>() {
    let mut table = Table::<N>::new(quarry::bounded());
    (1..=3).for_each(|player| table.join(player));
    table.run(130, 9);
    table.client(1).world_mut().unwrap().terrain.set_cell([1; N], MaterialId::WOOD).unwrap();
    table.client(2).world_mut().unwrap().game.players.get_mut(&1).unwrap().2 += 1;
    table.run(30, 9);
    table.assert_agreement();
    for player in [1, 2] {
        let events = table.client(player).take_events();
        assert!(matches!(&events[..], [Joined, Drifted { tick: 150, chunks, .. }, Repaired] if chunks.is_empty()));
    }
    assert_eq!(table.client(3).take_events(), [Joined]);
}

fn the_games_rule_refuses_with_its_reason<const N: usize>() {
    let mut table = Table::<N>::new(quarry::bounded());
    table.join(1);
    table.run(1, u32::MAX);
    let ball = Shape::ball(at(200, 100, 6), 2);
    let fill = Request::Edit(Edit::Fill(ball.clone(), MaterialId::BEDROCK.into()));
    table.server.add_local_player(PlayerId(0)).and_then(|()| table.server.request(PlayerId(0), fill.clone())).unwrap();
    table.client(1).request(fill).unwrap();
    table.client(1).request(Request::Edit(Edit::Deposit(ball.into(), MaterialId::WOOD.into()))).unwrap();
    table.run(1, u32::MAX);
    assert!(matches!(&table.client(1).take_events()[..], [Joined, Refused { reason, .. }] if reason == "no filling"));
    let told = table.server.take_events().pop();
    assert!(matches!(told, Some(ServerEvent::Refused { player: PlayerId(0), reason, .. }) if reason == "no filling"));
    assert_eq!(table.client(1).world().unwrap().terrain.cell(at(200, 100, 6)).material, MaterialId::WOOD);
}

fn in_an_infinite_world_a_client_has_the_servers_cells_near_it_and_no_others<const N: usize>() {
    let mut table = Table::<N>::new(quarry::infinite());
    (0..3).for_each(|player| table.join(player));
    table.run(9, u32::MAX);
    table.client(0).request(Request::Action(Action::Walk(40))).unwrap();
    table.client(0).request(Request::Edit(Edit::Carve(Shape::ball([90_000; N], 3).into()))).unwrap();
    for tick in 0..400 {
        // Sand comes in from above all that the clients see.
        if tick % 50 == 0 {
            table.server.command(Edit::Deposit(Shape::ball(at(150, 130, 6), 3).into(), MaterialId::SAND.into()).into());
            table.server.command(landslip::Command::SetViewer {
                id: ViewerId(99),
                viewer: Some(landslip::Viewer::new(at(150, 100, 6), 50)),
            });
        }
        table.run(1, 8);
        let server = table.server.world();
        for (player, world) in table.clients.iter().map(|(player, client)| (player, client.world().unwrap())) {
            let held = world.terrain.loaded_chunks();
            let feet = server.terrain.world_to_cell(server.game.players[player].0.position()).unwrap();
            assert!(held.contains(&ChunkPos::of_cell(feet)) && held.len() < server.terrain.loaded_chunks().len());
            assert!(
                held.iter().all(|&chunk| world.terrain.chunk_hash(chunk) == server.terrain.chunk_hash(chunk)),
                "tick {tick}"
            );
            assert_eq!(world.game.players, server.game.players);
        }
    }
    let [first, second] = [0, 1].map(|player| table.client(player).take_events());
    assert!(
        matches!(&first[..], [Joined, Refused { reason, .. }] if reason.contains("not loaded")) && second == [Joined]
    );
    assert!(table.server.take_events().iter().all(|event| matches!(event, ServerEvent::Joined { .. })));
    eprintln!("{N}D: {} bytes a second for each client", table.sent * 60 / 409 / 3);
}

fn in_an_infinite_world_a_drift_is_found_by_chunk<const N: usize>() {
    let mut table = Table::<N>::new(quarry::infinite());
    table.join(0);
    table.run(130, u32::MAX);
    let terrain = &mut table.client(0).world_mut().unwrap().terrain;
    terrain.set_cell(at(3, 2, 3), MaterialId::CRYSTAL).unwrap();
    table.run(30, u32::MAX);
    let events = table.client(0).take_events();
    assert!(
        matches!(&events[..], [Joined, Drifted { tick: 150, chunks, .. }, Repaired] if *chunks == [ChunkPos([0; N])])
    );
    assert_eq!(
        table.client(0).world().unwrap().terrain.loaded_cell(at(3, 2, 3)),
        Some(table.server.world().terrain.cell(at(3, 2, 3)))
    );
}

#[test]
fn a_large_world_is_encoded_over_several_ticks_for_all_who_wait_and_they_catch_up() {
    let mut terrain = Terrain2::bounded([8192, 1024]).unwrap();
    terrain.fill(Shape::cuboid([0, 0], [8192, 60]), MaterialId::DIRT).unwrap();
    terrain.fill(Shape::cuboid([300, 0], [8192, 600]), MaterialId::STONE).unwrap();
    let mut table = Table::<2>::new(landslip_net::SharedWorld::new(terrain, quarry::Quarry::default()));
    table.server.add_local_player(PlayerId(0)).unwrap();
    (1..=3).for_each(|player| table.join(player));
    // The ticks that wait behind the world are not held against a client.
    table.server.limits.unsent_bytes = 0;
    table.run(2, 1);
    assert_eq!((table.sent, table.server.take_events()), (0, vec![]));

    // The last chunks change before they are encoded. One player comes back, and has to wait for the next copy.
    let dig = Edit::Carve(Shape::ball([8000, 590], 20).into());
    table.server.request(PlayerId(0), Request::Edit(dig)).unwrap();
    table.server.disconnect(PlayerId(3));
    table.join(3);
    table.run(4, 1);
    let joined = |table: &mut Table<2>| {
        let player = |event| if let ServerEvent::Joined { player, .. } = event { Some(player.0) } else { None };
        Vec::from_iter(table.server.take_events().into_iter().map(player))
    };
    assert_eq!(joined(&mut table), [Some(1), Some(2)]);
    table.run(40, 5);
    assert_eq!(joined(&mut table), [Some(3)]);
    table.assert_agreement();
    assert!(table.clients.values_mut().all(|client| client.take_events() == [Joined]));
    assert_eq!(table.client(1).world().unwrap().terrain.cell([8000, 590]), Cell::AIR);
}
