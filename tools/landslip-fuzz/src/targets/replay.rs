//! Replay files.

use landslip::save::Opener;
use landslip_net::{Input, Recorder, Replay, SharedWorld};

use super::server::Census;
use crate::case::Case;
use crate::{check, make, mutate};

const TICKS: u32 = 5;

pub fn run<const N: usize>(case: &mut Case) {
    let rng = &mut case.rng;
    let mut world = SharedWorld::new(make::terrain::<N>(rng), Census::default());
    let mut recorder = Recorder::of_world(&mut world, rng.u64(..3));
    let start = world.snapshot();
    for _ in 0..TICKS {
        if rng.u8(..8) == 0 {
            world.restore(&start);
        }
        let command = make::command(rng, &world.terrain);
        let inputs = Vec::from_iter(make::is_small(&world.terrain, &command).then_some(Input::Command(command)));
        recorder.tick(&mut world, &inputs);
    }
    let file = recorder.finish(&mut world.terrain);

    for _ in 0..4 {
        let replay = Replay::from_bytes(&mutate::tree::sealed::replay(&mut case.rng, &file));
        let opened = replay.and_then(|replay| replay.open_world::<N, Census>(&Opener::new()));
        let Some((mut world, mut playback)) = case.count(opened) else { continue };
        let with_game = case.rng.bool();
        // A difference does not stop it, as most damage makes one at once.
        for _ in 0..=TICKS {
            _ = if with_game { playback.tick_world(&mut world) } else { playback.tick(&mut world.terrain) };
        }
        check::usable(&mut case.rng, world.terrain);
    }
}
