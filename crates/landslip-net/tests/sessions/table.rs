//! A server and its clients in one process, with messages passed by hand.

use std::collections::BTreeMap;

use fastrand::Rng;
use landslip_net::{Client, PlayerId, Request, Server, SharedWorld};

use crate::quarry::{Quarry, random_action};

pub struct Table<const N: usize> {
    pub server: Server<N, Quarry<N>>,
    pub clients: BTreeMap<u64, Client<N, Quarry<N>>>,
    /// Why clients' sessions have ended.
    pub endings: Vec<String>,
    /// The bytes that the server has sent.
    pub sent: usize,
    rng: Rng,
}

impl<const N: usize> Table<N> {
    pub fn new(world: SharedWorld<N, Quarry<N>>) -> Self {
        Self {
            server: Server::new(world),
            clients: BTreeMap::new(),
            endings: Vec::new(),
            sent: 0,
            rng: Rng::with_seed(1),
        }
    }

    pub fn join(&mut self, player: u64) {
        self.server.connect(PlayerId(player)).unwrap();
        self.clients.insert(player, Client::new(self.server.world().terrain.materials()));
    }

    pub fn client(&mut self, player: u64) -> &mut Client<N, Quarry<N>> {
        self.clients.get_mut(&player).unwrap()
    }

    /// In each tick, each client that has joined acts with a chance of one in `rarity`.
    pub fn run(&mut self, ticks: u32, rarity: u32) {
        for _ in 0..ticks {
            for (&player, client) in &mut self.clients {
                if client.world().is_some() && self.rng.u32(..rarity) == 0 {
                    client.request(Request::Action(random_action(&mut self.rng))).unwrap();
                }
                std::iter::from_fn(|| client.next_message())
                    .for_each(|message| self.server.receive(PlayerId(player), &message));
            }
            self.server.tick();
            self.clients.retain(|&player, client| {
                let mut messages = std::iter::from_fn(|| self.server.next_message(PlayerId(player)));
                let received =
                    messages.try_for_each(|message| client.receive(&message).map(|()| self.sent += message.len()));
                while client.tick().unwrap() {}
                received.map_err(|error| self.endings.push(error.to_string())).is_ok()
            });
        }
    }

    #[track_caller]
    pub fn assert_agreement(&self) {
        assert!(
            self.clients
                .values()
                .all(|client| client.world().map(SharedWorld::state_hash) == Some(self.server.world().state_hash()))
        );
    }
}
