//! Recording and playing.

use fastrand::Rng;
use landslip::prelude::*;
use landslip::save::History;
use landslip_net::{Error, Input, PlayerId, Recorder, Replay, Request};
use landslip_testing::seeds;

use crate::quarry::{self, Quarry, at};
use crate::table::Table;

in_both_dimensions!(
    a_session_replays_with_its_game_or_without,
    a_difference_is_named_by_its_tick_and_chunk,
    undo_and_redo_are_replayed,
    a_world_that_is_rolled_back_is_replayed_with_its_game,
);

fn session<const N: usize>(is_infinite: bool) -> (Replay, [u64; 2]) {
    let mut table = Table::<N>::new(if is_infinite { quarry::infinite() } else { quarry::bounded() });
    table.join(1);
    table.server.command(quarry::breach().into());
    table.run(10, 4);
    table.server.record(1);
    table.join(2);
    table.run(100, 4);
    let (bytes, world) = (table.server.take_replay().unwrap(), table.server.world());
    (Replay::from_bytes(&bytes).unwrap(), [world.state_hash(), world.terrain.state_hash()])
}

fn a_session_replays_with_its_game_or_without<const N: usize>() {
    for (replay, hashes) in [false, true].map(session::<N>) {
        let (mut world, mut playback) = replay.open_world::<N, Quarry<N>>(&Default::default()).unwrap();
        while playback.tick_world(&mut world).unwrap() {}
        let (mut terrain, mut playback) = replay.open::<N>(&Default::default()).unwrap();
        while playback.tick(&mut terrain).unwrap() {}
        assert_eq!(
            ([world.state_hash(), terrain.state_hash()], replay.tick_count(), replay.dimensions()),
            (hashes, 100, N)
        );
        assert!(
            replay.open_world::<N, ()>(&Default::default()).unwrap_err().to_string().contains("is of \"quarry 1\"")
        );
    }
}

fn a_difference_is_named_by_its_tick_and_chunk<const N: usize>() {
    let (replay, far) = (session::<N>(false).0, landslip::ChunkPos::<N>::of_cell(at(250, 120, 0)).0.to_vec());
    type Meddling<const N: usize> = fn(&mut landslip_net::SharedWorld<N, Quarry<N>>);
    let meddlings: [(Meddling<N>, _, _); 3] = [
        (|it| _ = it.terrain.set_cell(at(250, 120, 0), MaterialId::WOOD), Some(far), "first chunk that differs is"),
        (|it| it.terrain.configure(|it| it.max_catch_up = 3).unwrap(), None, "the settings"),
        (|it| it.game.players.get_mut(&1).unwrap().2 += 1, None, "the game's state"),
    ];
    for (meddle, expected, cause) in meddlings {
        let (mut world, mut playback) = replay.open_world::<N, Quarry<N>>(&Default::default()).unwrap();
        (0..40).for_each(|_| assert!(playback.tick_world(&mut world).unwrap()));
        meddle(&mut world);
        let error = playback.tick_world(&mut world).unwrap_err();
        assert!(
            matches!(&error, Error::Differs { tick: 51, chunk, .. } if *chunk == expected)
                && error.to_string().contains(cause),
            "{error}"
        );
    }
}

fn undo_and_redo_are_replayed<const N: usize>() {
    for seed in seeds(10) {
        let (mut rng, mut history) = (Rng::with_seed(seed), History::new(9));
        let mut terrain = if seed % 2 == 0 { quarry::bounded::<N>() } else { quarry::infinite() }.terrain;
        terrain.apply(&quarry::breach().into()).unwrap();
        // This one is from before the recording.
        history.checkpoint(&mut terrain);
        (0..5).for_each(|_| terrain.tick());
        let (mut recorder, mut ticks) = (Recorder::new(&mut terrain, seed % 3), 0);
        for _ in 0..90 {
            match rng.u8(..9) {
                0 => history.checkpoint(&mut terrain),
                1 => _ = history.undo(&mut terrain),
                2 => _ = history.redo(&mut terrain),
                3 | 4 => _ = terrain.explode(Explosion::new(at::<N, _>(rng.i32(0..200), rng.i32(0..40), 0), 5)),
                5 | 6 => recorder.after_tick(&mut terrain),
                _ => ticks += terrain.advance(rng.f64() / 15.0).unwrap(),
            }
        }
        history.undo(&mut terrain);
        let replay = Replay::from_bytes(&recorder.finish(&mut terrain)).unwrap();
        let (mut copy, mut playback) = replay.open::<N>(&Default::default()).unwrap();
        while playback.tick(&mut copy).unwrap() {}
        assert_eq!((copy.state_hash(), replay.tick_count()), (terrain.state_hash(), ticks.into()), "seed {seed}");
    }
}

fn a_world_that_is_rolled_back_is_replayed_with_its_game<const N: usize>() {
    let (mut world, mut rng) = (quarry::bounded::<N>(), Rng::with_seed(1));
    let (mut recorder, mut saved) = (Recorder::of_world(&mut world, 1), world.snapshot());
    let hashes = Vec::from_iter((0..60).map(|tick| {
        match tick % 20 {
            6 => saved = world.snapshot(),
            15 => world.restore(&saved),
            _ => {}
        }
        recorder.tick(&mut world, &[Input::Request(PlayerId(0), Request::Action(quarry::random_action(&mut rng)))]);
        [world.state_hash(), world.terrain.state_hash()]
    }));
    world.restore(&saved);
    let replay = Replay::from_bytes(&recorder.finish(&mut world.terrain)).unwrap();
    let (mut world, mut with_game) = replay.open_world::<N, Quarry<N>>(&Default::default()).unwrap();
    let (mut terrain, mut alone) = replay.open::<N>(&Default::default()).unwrap();
    for expected in hashes {
        assert!(with_game.tick_world(&mut world).unwrap() && alone.tick(&mut terrain).unwrap());
        assert_eq!([world.state_hash(), terrain.state_hash()], expected);
    }
}

#[test]
fn a_replay_of_another_release_plays_to_its_end_and_says_where_it_differs() {
    let replay = Replay::from_bytes(include_bytes!("format-1-2d.replay")).unwrap();
    let (mut terrain, mut playback) = replay.open::<2>(&Default::default()).unwrap();
    assert!(replay.version() != landslip::VERSION && playback.tick(&mut terrain).unwrap());
    terrain.set_cell([1, 1], MaterialId::BEDROCK).unwrap();
    while playback.tick(&mut terrain).unwrap() {}
    let divergence = playback.divergence().unwrap();
    assert_eq!((terrain.tick_count(), divergence.tick, divergence.chunk.as_deref()), (120, 2, Some(&[0, 0][..])));
}

fn frames_of_any_length() -> (Vec<u8>, Terrain2) {
    let (mut terrain, mut rng) = (quarry::bounded::<2>().terrain, Rng::with_seed(1));
    let mut recorder = Recorder::new(&mut terrain, 7).with_game_data("mine");
    for _ in 0..60 {
        terrain.explode(Explosion::new([rng.u8(..), rng.u8(..60)], 6)).unwrap();
        terrain.advance(rng.f64() / 15.0).unwrap();
        recorder.after_tick(&mut terrain);
    }
    terrain.tick();
    (recorder.finish(&mut terrain), terrain)
}

#[test]
fn frames_with_no_tick_or_several_are_recorded() {
    let (bytes, recorded) = frames_of_any_length();
    let replay = Replay::from_bytes(&bytes).unwrap();
    let (mut terrain, mut playback) = replay.open::<2>(&Default::default()).unwrap();
    while playback.tick(&mut terrain).unwrap() {}
    assert_eq!((terrain.state_hash(), replay.game_data()), (recorded.state_hash(), &b"mine"[..]));
}

#[test]
fn a_damaged_or_newer_replay_says_so() {
    let (mut bytes, _) = frames_of_any_length();
    let complaint = |bytes: &[u8]| Replay::from_bytes(bytes).unwrap_err().to_string();
    assert!((8..bytes.len()).step_by(37).all(|length| complaint(&bytes[..length]).contains("damaged or cut short")));
    *bytes.last_mut().unwrap() ^= 1;
    assert!(complaint(&bytes).contains("damaged") && complaint(b"PNG").contains("not a replay"));
    bytes[8] = 2;
    assert!(complaint(&bytes).contains("newer version"));
}

/// These files are never written again. Every release has to open them.
#[test]
fn files_of_format_1_play_whole() {
    fn left<const N: usize>(bytes: &[u8]) -> [u64; 3] {
        let (mut terrain, mut playback) = Replay::from_bytes(bytes).unwrap().open::<N>(&Default::default()).unwrap();
        while playback.tick(&mut terrain).unwrap() {}
        let ledger = terrain.ledger();
        [terrain.tick_count(), ledger.terrain.count(MaterialId::STONE), ledger.terrain.count(MaterialId::WOOD)]
    }
    assert_eq!(left::<2>(include_bytes!("format-1-2d.replay")), [120, 107, 49]);
    assert_eq!(left::<3>(include_bytes!("format-1-3d.replay")), [120, 882, 374]);
}

#[test]
fn a_games_replay_has_its_state_and_its_data_and_a_follower_keeps_no_log() {
    let mut world = quarry::infinite::<2>();
    let recorder = Recorder::of_world(&mut world, 1).with_game_data("mine");
    let mut follower = world.terrain.replica();
    follower.mark_start();
    let replay = Replay::from_bytes(&recorder.finish(&mut world.terrain)).unwrap();
    assert!(replay.open_world::<2, Quarry<2>>(&Default::default()).is_ok() && replay.game_data() == b"mine");
    assert!(follower.take_log().is_empty());
}
