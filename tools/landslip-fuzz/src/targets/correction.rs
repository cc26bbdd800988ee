//! The corrections that a server's messages carry, given straight to a follower.

use fastrand::Rng;
use landslip::prelude::*;
use landslip::replica::Correction;

use crate::case::{Case, Dice};
use crate::{check, make, mutate};

/// The listings of two replays, in 2D and in 3D, whose first command is a correction of format 1 with every part.
const FORMAT_1: [&str; 2] = [
    include_str!("../../../landslip-formats/stored/format-1/catching-up-2d.json"),
    include_str!("../../../landslip-formats/stored/format-1/catching-up-3d.json"),
];

pub fn run<const N: usize>(case: &mut Case) {
    if case.rng.one_in(4) {
        return run_format_1::<N>(case);
    }
    let mut terrains = std::iter::repeat_with(|| make::terrain::<N>(&mut case.rng));
    let mut leader = terrains.find(|it| it.generator().is_some()).unwrap();
    let mut follower = leader.replica();
    for _ in 0..4 {
        let viewer = leader.viewers().next().map(|(_, viewer)| viewer);
        let Ok(Some(sound)) = leader.correction_for(&follower, viewer) else { return };
        for _ in 0..if sound.is_empty() { 0 } else { 4 } {
            let correction = damaged(&mut case.rng, &sound);
            offer(case, &follower, correction);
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

fn run_format_1<const N: usize>(case: &mut Case) {
    let mut listing: serde_json::Value = serde_json::from_str(FORMAT_1[N - 2]).unwrap();
    let sound: Vec<u8> = serde_json::from_value(listing["commands"][0][0]["Correct"].take()).unwrap();
    let mut leader = Terrain::<N>::infinite(Archipelago::default(), 1).unwrap();
    leader.define_material(MaterialDef::new("steel", [120, 130, 145])).unwrap();
    leader.replica().correct(of_bytes(&sound)).expect("a sound correction is refused");
    for _ in 0..16 {
        let mut bytes = sound.clone();
        mutate::bytes(&mut case.rng, &mut bytes);
        offer(case, &leader.replica(), of_bytes(&bytes));
    }
}

fn offer<const N: usize>(case: &mut Case, follower: &Terrain<N>, correction: Correction) {
    let mut copy = follower.clone();
    match case.count(copy.correct(correction)) {
        Some(()) => check::usable(&mut case.rng, copy),
        None => assert_eq!(copy.state_hash(), follower.state_hash(), "a refused call has changed the terrain"),
    }
}

fn of_bytes(bytes: &[u8]) -> Correction {
    postcard::from_bytes(&postcard::to_allocvec(bytes).unwrap()).unwrap()
}

fn damaged(rng: &mut Rng, sound: &Correction) -> Correction {
    let bytes: Vec<u8> = postcard::from_bytes(&postcard::to_allocvec(sound).unwrap()).unwrap();
    let mut bytes = mutate::tree::sealed::document(rng, &bytes, b"correction");
    if rng.one_in(8) {
        mutate::bytes(rng, &mut bytes);
    }
    of_bytes(&bytes)
}
