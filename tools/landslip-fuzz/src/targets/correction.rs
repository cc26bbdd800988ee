//! The corrections that a server's messages carry, given straight to a follower.

use fastrand::Rng;
use landslip::replica::Correction;

use crate::case::{Case, Dice};
use crate::{check, make, mutate};

pub fn run<const N: usize>(case: &mut Case) {
    let mut terrains = std::iter::repeat_with(|| make::terrain::<N>(&mut case.rng));
    let mut leader = terrains.find(|it| it.generator().is_some()).unwrap();
    let mut follower = leader.replica();
    for _ in 0..4 {
        let viewer = leader.viewers().next().map(|(_, viewer)| viewer);
        let Ok(Some(sound)) = leader.correction_for(&follower, viewer) else { return };
        for _ in 0..if sound.is_empty() { 0 } else { 4 } {
            let (mut copy, correction) = (follower.clone(), damaged(&mut case.rng, &sound));
            match case.count(copy.correct(correction)) {
                Some(()) => check::usable(&mut case.rng, copy),
                None => assert_eq!(copy.state_hash(), follower.state_hash(), "a refused call has changed the terrain"),
            }
        }
        follower.correct(sound).expect("a sound correction is refused");
        // The follower misses the command, so that there is something to correct.
        let command = make::command(&mut case.rng, &leader);
        if make::is_small(&leader, &command) {
            _ = leader.apply(&command);
        }
        leader.tick();
        follower.tick();
    }
}

fn damaged(rng: &mut Rng, sound: &Correction) -> Correction {
    let bytes: Vec<u8> = postcard::from_bytes(&postcard::to_allocvec(sound).unwrap()).unwrap();
    let mut bytes = mutate::tree::sealed::document(rng, &bytes, b"correction");
    // What fails its checksum is read as a correction of format 1.
    if rng.one_in(8) {
        mutate::bytes(rng, &mut bytes);
    }
    postcard::from_bytes(&postcard::to_allocvec(&bytes).unwrap()).unwrap()
}
