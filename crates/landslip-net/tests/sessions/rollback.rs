//! Sessions of GGRS.

use std::sync::{Arc, Mutex};

use fastrand::Rng;
use landslip::Terrain2;
use landslip_net::rollback::ggrs::{GgrsError, Message, NonBlockingSocket, PlayerType, SessionBuilder, SessionState};
use landslip_net::rollback::{Padded, Rollback};
use landslip_net::{Game, Input, PlayerId, Request, SharedWorld, Turn};
use serde::{Deserialize, Serialize};

use crate::quarry::{self, Action, Quarry, random_action};

in_both_dimensions!(the_sync_test_passes_with_debris_and_water_moving);

/// GGRS's own test: it rolls back in every frame, and compares the hashes. With `meddles`, the world is changed behind the session's back.
fn sync_test<const N: usize>(mut world: SharedWorld<N, Quarry<N>>, meddles: bool) -> Result<u32, GgrsError> {
    let builder = SessionBuilder::<Rollback<N, Quarry<N>>>::new().with_max_prediction_window(9).with_check_distance(8);
    let (mut session, mut rng, mut lively) = (builder.start_synctest_session()?, Rng::with_seed(1), 0);
    world.terrain.apply(&quarry::breach().into()).unwrap();
    let mut straight = world.clone();
    for _ in 0..120 {
        let actions = [(); 2].map(|()| if rng.u8(..6) == 0 { random_action(&mut rng) } else { Action::Nothing });
        (0..2).try_for_each(|player| session.add_local_input(player, Padded::new(actions[player]).unwrap()))?;
        let mut requests = session.advance_frame()?;
        let rest = requests.split_off(1);
        world.fulfill(requests);
        world.game.players.values_mut().for_each(|(.., score)| *score += rng.u64(..=u64::from(meddles)));
        world.fulfill(rest);
        straight
            .tick(&[0, 1].map(|player| Input::Request(PlayerId(player), Request::Action(actions[player as usize]))));
        assert!(meddles || world.state_hash() == straight.state_hash());
        lively += u32::from(world.terrain.is_flowing() && world.terrain.all_debris().len() > 0);
    }
    Ok(lively)
}

fn the_sync_test_passes_with_debris_and_water_moving<const N: usize>() {
    assert!(sync_test::<N>(quarry::bounded(), false).unwrap() > 20);
    assert!(sync_test::<N>(quarry::infinite(), false).is_ok());
    assert!(matches!(sync_test::<N>(quarry::bounded(), true), Err(GgrsError::MismatchedChecksum { .. })));
}

/// Every action so far. They differ in length.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Log(Vec<Option<[u64; 2]>>);

impl Game<2> for Log {
    type Action = Option<[u64; 2]>;

    const VERSION: &'static str = "log";

    fn on_input(&mut self, _: Turn<2>, input: &Input<2, Self::Action>) {
        if let Input::Request(_, Request::Action(action)) = input {
            self.0.push(*action);
        }
    }
}

/// One machine's place in a network in memory. A message is kept with who sent it and who it is for.
struct Post(u8, Arc<Mutex<Vec<(u8, u8, Message)>>>);

impl NonBlockingSocket<u8> for Post {
    fn send_to(&mut self, message: &Message, to: &u8) {
        self.1.lock().unwrap().push((self.0, *to, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(u8, Message)> {
        let mut all = self.1.lock().unwrap();
        all.extract_if(.., |(_, to, _)| *to == self.0).map(|(from, _, message)| (from, message)).collect()
    }
}

#[test]
fn actions_of_any_length_reach_a_peer_from_two_local_players_and_a_spectator_from_all() -> Result<(), GgrsError> {
    use PlayerType::{Local, Remote, Spectator};
    let (network, mut rng) = (Arc::default(), Rng::with_seed(1));
    let builder = || SessionBuilder::<Rollback<2, Log, u8>>::new().with_num_players(3);
    let peer = |own: u8, players: &[PlayerType<u8>]| {
        let added = players.iter().zip(0..).try_fold(builder()?, |all, (&it, handle)| all.add_player(it, handle));
        added?.start_p2p_session(Post(own, Arc::clone(&network)))
    };
    let mut peers = [peer(0, &[Local, Local, Remote(1), Spectator(2)])?, peer(1, &[Remote(0), Remote(0), Local])?];
    let mut spectator = builder()?.start_spectator_session(0, Post(2, Arc::clone(&network)));
    let mut worlds = [(); 3].map(|()| SharedWorld::new(Terrain2::bounded([9, 9]).unwrap(), Log::default()));

    let actions = Vec::from_iter((0..300).map(|_| rng.bool().then(|| [rng.u64(..), rng.u64(..9)])));
    for _ in 0..80 {
        for (peer, world) in peers.iter_mut().zip(&mut worlds) {
            peer.poll_remote_clients();
            if peer.current_state() == SessionState::Running {
                for player in peer.local_player_handles() {
                    let action = actions[3 * peer.current_frame() as usize + player];
                    peer.add_local_input(player, Padded::new(action).unwrap())?;
                }
                world.fulfill(peer.advance_frame()?);
            }
        }
        spectator.poll_remote_clients();
        worlds[2].fulfill(spectator.advance_frame().unwrap_or_default());
    }
    assert!(worlds.iter().all(|world| world.game.0.starts_with(&actions[..150])));
    Ok(())
}

#[test]
fn an_action_that_is_too_long_is_refused() {
    #[derive(Clone, Copy, Debug, Default, Serialize)]
    #[serde(into = "String")]
    struct Stars(u8);

    impl From<Stars> for String {
        fn from(stars: Stars) -> Self {
            "*".repeat(stars.0.into())
        }
    }
    assert!(Padded::new(Stars(30)).is_ok());
    assert!(Padded::new(Stars(200)).unwrap_err().to_string().contains("bytes in an action"));
}
