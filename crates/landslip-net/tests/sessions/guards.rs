//! A server and clients that are wrong.

use fastrand::Rng;
use landslip::prelude::*;
use landslip::{Edit, Materials};
use landslip_net::{Client, Identity, PlayerId, Request, Server, ServerEvent};

use crate::quarry::{self, Action, Quarry};
use crate::table::Table;

/// The reason that a server gives for dropping a client which sends these, if it does. Another client plays on.
fn verdict(is_greeted: bool, messages: &[Vec<u8>]) -> Option<String> {
    let mut table = Table::<2>::new(quarry::bounded());
    table.join(1);
    table.server.connect(PlayerId(2)).unwrap();
    if is_greeted {
        table.server.receive(PlayerId(2), &Identity::of::<2, Quarry<2>>(None).to_bytes());
    }
    table.run(2, 1);
    messages.iter().for_each(|message| table.server.receive(PlayerId(2), message));
    table.run(2, 1);
    table.assert_agreement();
    assert!(table.endings.is_empty() && table.server.world().terrain.ledger().is_balanced());
    table.server.take_events().into_iter().find_map(|event| match event {
        ServerEvent::Dropped { player: PlayerId(2), reason, .. } => {
            Some(reason).filter(|_| !table.server.world().game.players.contains_key(&2))
        }
        _ => None,
    })
}

/// A request as a client would send it, if it kept to no limits.
fn message(request: Request<2, Action>) -> Vec<u8> {
    postcard::to_allocvec(&(0u8, request)).unwrap()
}

#[test]
fn a_peer_that_differs_is_refused_with_the_reason() {
    let own = quarry::bounded::<2>().terrain.materials().clone();
    let (mut more, mut calmer) = (own.clone(), own.clone());
    more.define(MaterialDef::new("armor", [9; 3])).unwrap();
    calmer.define_reaction(Reaction::new([MaterialId::FIRE, MaterialId::WOOD], [MaterialId::FIRE; 2], 0.0)).unwrap();
    let of = |materials: &Materials| Identity::of::<2, Quarry<2>>(Some(materials)).to_bytes();
    for (greeting, cause) in [
        (postcard::to_allocvec(&("9.9.9", "a format to come")).unwrap(), "the other \"9.9.9\""),
        (Identity::of::<2, ()>(None).to_bytes(), "the games differ"),
        (Identity::of::<3, Quarry<3>>(None).to_bytes(), "\"3D\""),
        (of(&Materials::default()), "`stone` is not the same"),
        (of(&more), "only one side has the material `armor`"),
        (of(&calmer), "reactions"),
        (vec![0; 40_000], "over the limit"),
    ] {
        let reason = verdict(false, &[greeting]).unwrap();
        assert!(reason.contains(cause), "{reason}");
    }
    assert_eq!(verdict(false, &[of(&own)]), None);

    let mut table = Table::<2>::new(quarry::bounded());
    table.server.connect(PlayerId(1)).unwrap();
    table.clients.insert(1, Client::new(&more));
    table.run(1, 1);
    assert_eq!(table.endings, ["the server ended the session: only one side has the material `armor`"]);
}

#[test]
fn a_bad_message_drops_that_client_and_no_other() {
    let edit = |edit| vec![message(Request::Edit(edit))];
    let dot = Stamp::new(Grid2::from_fn(Region::of_size([1, 1]), |_| MaterialId::STONE).unwrap());
    for (messages, cause) in [
        (vec![vec![]], "cannot be read"),
        (vec![vec![1, 1]], "bytes to spare"),
        (vec![vec![0; 3000]], "bytes in a request: 3000"),
        (vec![message(Request::Action(Action::Blast(0))); 300], "requests that are waiting: 257"),
        (edit(Edit::Carve(Shape::ball([0.0, f64::NAN], 3).into())), "NaN"),
        (edit(Edit::Deposit(Shape::ball([0, 0], 3).into(), MaterialId::from_bits(999).into())), "999"),
    ] {
        let reason = verdict(true, &messages).unwrap();
        assert!(reason.contains(cause), "{reason}");
    }
    assert_eq!(verdict(true, &vec![message(Request::Action(Action::Nothing)); 256]), None);

    for edit in
        [Edit::Explode(Explosion::new([0, 0], 200)), Edit::Stamp(Shape::stamp(dot.scaled(16_000), [0, 0]).into())]
    {
        let mut table = Table::<2>::new(quarry::infinite());
        table.join(1);
        table.run(1, u32::MAX);
        assert!(
            table
                .client(1)
                .request(Request::Edit(edit.clone()))
                .unwrap_err()
                .to_string()
                .contains("cells around an edit")
        );
        table.server.receive(PlayerId(1), &message(Request::Edit(edit)));
        table.run(1, u32::MAX);
        assert!(table.endings[0].contains("over the limit of 65536"));
    }
}

#[test]
fn damaged_messages_harm_nothing() {
    let (mut rng, mut dropped) = (Rng::with_seed(1), 0);
    let patch = quarry::bounded::<2>().terrain.copy_cells(Region::new([88, 28], [94, 33])).unwrap();
    let edits = [
        Edit::Stamp(Shape::stamp(Stamp::new(patch.clone()).turned(0.4), [50, 50]).into()),
        Edit::WriteCells(patch),
        Edit::Explode(Explosion::new([90, 40], 8)),
        Edit::Carve(Shape::polygon([[80, 20], [100, 25], [90, 50]]).into()),
    ];
    for round in 0..400 {
        let mut bytes = message(Request::Edit(edits[round % edits.len()].clone()));
        for _ in 0..rng.u8(1..4) {
            let place = rng.usize(..bytes.len());
            bytes[place] = rng.u8(..);
        }
        dropped += usize::from(verdict(true, &[bytes]).is_some());
    }
    assert!((50..380).contains(&dropped), "{dropped}");
}

#[test]
fn an_honest_client_is_held_back_before_it_would_be_dropped() {
    let mut table = Table::<2>::new(quarry::bounded());
    table.join(1);
    assert!(table.client(1).request(Request::Action(Action::Nothing)).is_err());
    table.run(1, u32::MAX);
    let flood = |table: &mut Table<2>| {
        (0..).take_while(|_| table.client(1).request(Request::Action(Action::Nothing)).is_ok()).count()
    };
    assert_eq!(flood(&mut table), 256);
    table.run(10, u32::MAX);
    assert_eq!(flood(&mut table), 20);
    table.run(10, u32::MAX);
    assert_eq!(table.endings, [""; 0]);
}

#[test]
fn the_silent_the_slow_and_those_too_many_are_dropped_and_repairs_are_rationed() {
    let mut server = Server::<2, Quarry<2>>::new(quarry::bounded());
    (server.limits.clients, server.limits.unsent_bytes) = (3, 20_000);
    (1..=4).for_each(|player| server.connect(PlayerId(player)).unwrap());
    (2..=3).for_each(|player| server.receive(PlayerId(player), &Identity::of::<2, Quarry<2>>(None).to_bytes()));
    for _ in 0..1000 {
        server.tick();
        if server.next_message(PlayerId(3)).and(server.next_message(PlayerId(3))).is_some()
            || server.world().terrain.tick_count() > 3
        {
            server.receive(PlayerId(3), &[1]);
        }
    }
    let events = server.take_events();
    let mut dropped: Vec<_> = events
        .iter()
        .filter_map(|it| {
            if let ServerEvent::Dropped { player: who, reason: why, .. } = it { Some((who.0, &why[..])) } else { None }
        })
        .collect();
    dropped.sort_unstable();
    assert_eq!(dropped, [(1, "it did not say who it is"), (2, "it is too far behind"), (4, "the server is full")]);
    assert_eq!(events.iter().filter(|it| matches!(it, ServerEvent::Repaired { .. })).count(), 8);
}
