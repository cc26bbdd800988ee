//! The corrections that a server's messages carry, given straight to a follower.

use fastrand::Rng;
use landslip::{Cell, ChunkPos, Correction, Edit, MaterialId, Rgb};
use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;
use serde_bytes::ByteBuf;

use crate::case::{Case, Dice};
use crate::{check, make, mutate};

/// What a correction holds is private. These types are written the same, with a `ChunkPos` for any whole point.
#[derive(Serialize, Deserialize)]
struct Differences<const N: usize> {
    unloads: Vec<ChunkPos<N>>,
    loads: Vec<(ChunkPos<N>, u64)>,
    chunks: Vec<(ChunkPos<N>, Mend)>,
    next_debris: Option<u64>,
    queue: Option<Queue<N>>,
    retired: Vec<u64>,
    pieces: Vec<Piece<N>>,
    dust: Option<Vec<Grains<N>>>,
}

#[derive(Serialize, Deserialize)]
enum Mend {
    Cells(Vec<(u16, Cell)>),
    Whole(ByteBuf),
}

#[derive(Serialize, Deserialize)]
enum Grains<const N: usize> {
    Kept(usize, usize),
    New(Point<N>, Point<N>, ChunkPos<N>, MaterialId, Option<Rgb>),
}

#[derive(Serialize, Deserialize)]
struct Point<const N: usize>(#[serde(with = "BigArray")] [f64; N]);

type Queue<const N: usize> = (u64, Vec<(i32, u64, Edit<N>)>);
type Piece<const N: usize> =
    (u64, Vec<(ChunkPos<N>, ByteBuf)>, ChunkPos<N>, [Point<N>; 2], u16, [f64; 6], Option<Rigid<N>>);
type Rigid<const N: usize> = (Point<N>, Stance<N>, [f64; 3], bool, Stance<N>, [u32; 2], u8, bool);
type Stance<const N: usize> = (Point<N>, [f64; 4]);

pub fn run<const N: usize>(case: &mut Case) {
    let mut terrains = std::iter::repeat_with(|| make::terrain::<N>(&mut case.rng));
    let mut leader = terrains.find(|it| it.generator().is_some()).unwrap();
    let mut follower = leader.follower();
    for _ in 0..4 {
        let viewer = leader.viewers().next().map(|(_, viewer)| viewer);
        let Ok(Some(sound)) = leader.correction_for(&follower, viewer) else { return };
        for _ in 0..if sound.is_empty() { 0 } else { 4 } {
            let (mut copy, correction) = (follower.clone(), damaged::<N>(&mut case.rng, &sound));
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

fn damaged<const N: usize>(rng: &mut Rng, sound: &Correction) -> Correction {
    let bytes: Vec<u8> = postcard::from_bytes(&postcard::to_allocvec(sound).unwrap()).unwrap();
    let found: Differences<N> = postcard::from_bytes(&bytes).expect("corrections have changed");
    let mut bytes = postcard::to_allocvec(&mutate::tree::typed(rng, &found).unwrap_or(found)).unwrap();
    if rng.one_in(8) {
        mutate::bytes(rng, &mut bytes);
    }
    postcard::from_bytes(&postcard::to_allocvec(&bytes).unwrap()).unwrap()
}
