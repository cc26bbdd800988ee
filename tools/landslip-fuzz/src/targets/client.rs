//! Messages to a client: the world, ticks, and corrections.

use landslip::replica::Correction;
use landslip_net::{Input, Limits};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::server::{HONEST, session};
use crate::case::{Case, Dice};
use crate::{check, make, mutate};

/// The protocol's own type is private. This one is written the same.
#[derive(Serialize, Deserialize)]
enum ToClient<const N: usize> {
    Dropped(String),
    State { terrain: ByteBuf, game: ByteBuf, limits: Limits },
    Tick { inputs: Vec<Input<N, u8>>, taken: u8, correction: Correction, game: Option<ByteBuf>, check: Option<Check> },
    Refused(String),
}

type Check = (u64, Vec<[u8; 2]>);

pub fn run<const N: usize>(case: &mut Case) {
    let (mut server, mut client) = session::<N>(case);
    for _ in 0..10 {
        server.command(make::wild_command(&mut case.rng, &server.world().terrain));
        server.tick();
        while let Some(sound) = server.next_message(HONEST) {
            let rng = &mut case.rng;
            // Corrections fit only a client that is still in step.
            if rng.bool() {
                _ = client.receive(&sound).and_then(|()| client.tick());
                continue;
            }
            let message: ToClient<N> = postcard::from_bytes(&sound).expect("the protocol has changed");
            let mut damaged = postcard::to_allocvec(&mutate::tree::typed(rng, &message).unwrap_or(message)).unwrap();
            if rng.one_in(8) {
                mutate::bytes(rng, &mut damaged);
            }
            // An error ends a real session. This one goes on, so that later messages are tried too.
            if case.count(client.receive(&damaged).and_then(|()| client.tick())).is_none() {
                _ = client.receive(&sound).and_then(|()| client.tick());
            }
        }
        client.world().inspect(|world| check::books(&world.terrain));
    }
    client.world().inspect(|world| check::usable(&mut case.rng, world.terrain.clone()));
}
