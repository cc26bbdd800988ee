//! Messages to a server. A client that behaves plays beside the one that sends them, and must not notice.

use landslip::ViewerId;
use landslip_net::{Client, ClientEvent, Game, Identity, Petition, PlayerId, Request, Server, SharedWorld, Turn};
use serde::{Deserialize, Serialize};

use crate::case::{Case, Dice, log};
use crate::{check, make, mutate};

/// `make::terrain` has a viewer of this number.
pub const HONEST: PlayerId = PlayerId(1);
const FAULTY: PlayerId = PlayerId(2);

/// A game that takes any edit. Its state differs on part of a world, so the server has to correct it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Census(u64);

impl<const N: usize> Game<N> for Census {
    type Action = u8;

    const VERSION: &'static str = "census";

    fn judge(&self, _: Petition<N, u8>) -> Result<(), String> {
        Ok(())
    }

    fn tick(&mut self, turn: Turn<N>) {
        self.0 = turn.terrain.grid().cell_count();
    }
}

/// A server, and a client whose greeting it has.
pub fn session<const N: usize>(case: &mut Case) -> (Server<N, Census>, Client<N, Census>) {
    let mut server = Server::new(SharedWorld::new(make::terrain::<N>(&mut case.rng), Census::default()));
    let mut client = Client::with_any_materials();
    server.check_every = 1;
    server.connect(HONEST).unwrap();
    server.receive(HONEST, &client.next_message().unwrap());
    (server, client)
}

pub fn run<const N: usize>(case: &mut Case) {
    let (mut server, mut client) = session::<N>(case);
    let greeting = Identity::of::<N, Census>(Some(server.world().terrain.materials())).to_bytes();
    let view = server.world().terrain.viewers().next().map(|(_, viewer)| viewer);
    server.command(landslip::Command::SetViewer { id: ViewerId(FAULTY.0), viewer: view });
    server.tick();
    for _ in 0..12 {
        let (rng, is_new) = (&mut case.rng, server.connect(FAULTY).is_ok());
        let mut message = greeting.clone();
        if !is_new {
            let request = Request::<N, u8>::Edit(make::edit(rng, &server.world().terrain));
            let request = mutate::tree::typed(rng, &request).unwrap_or(request);
            log(format!("{request:?}"));
            message = postcard::to_allocvec(&(0u8, request)).unwrap();
        }
        if rng.one_in(4) {
            mutate::bytes(rng, &mut message);
        }
        server.receive(FAULTY, &message);
        if case.count(if server.is_dropped(FAULTY) { Err("dropped") } else { Ok(()) }).is_none() {
            server.disconnect(FAULTY);
        }

        server.tick();
        std::iter::from_fn(|| server.next_message(HONEST)).for_each(|message| client.receive(&message).unwrap());
        while client.tick().unwrap() {}
        assert!(client.take_events().iter().all(|event| *event == ClientEvent::Joined), "a client has drifted");
        check::books(&server.world().terrain);
    }
    check::usable(&mut case.rng, server.world().terrain.clone());
}
