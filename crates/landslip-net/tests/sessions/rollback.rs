//! GGRS's own test: it rolls back in every frame, and compares the hashes.

use fastrand::Rng;
use landslip_net::rollback::Rollback;
use landslip_net::rollback::ggrs::{GgrsError, SessionBuilder};
use landslip_net::{Input, PlayerId, Request, SharedWorld};

use crate::quarry::{self, Action, Quarry, random_action};

in_both_dimensions!(the_sync_test_passes_with_debris_and_water_moving);

/// With `meddles`, the world is changed behind the session's back.
fn sync_test<const N: usize>(mut world: SharedWorld<N, Quarry<N>>, meddles: bool) -> Result<u32, GgrsError> {
    let builder = SessionBuilder::<Rollback<N, Quarry<N>>>::new().with_max_prediction_window(9).with_check_distance(8);
    let (mut session, mut rng, mut lively) = (builder.start_synctest_session()?, Rng::with_seed(1), 0);
    world.terrain.apply(&quarry::breach().into()).unwrap();
    let mut straight = world.clone();
    for _ in 0..120 {
        let actions = [(); 2].map(|()| if rng.u8(..6) == 0 { random_action(&mut rng) } else { Action::Nothing });
        (0..2).try_for_each(|player| session.add_local_input(player, actions[player]))?;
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
