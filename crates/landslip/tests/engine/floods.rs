//! Seeded jumbles of all that flows.

use std::array::from_fn;

use fastrand::Rng;
use landslip::Side;
use landslip::prelude::*;
use landslip::save::Opener;
use landslip_testing::seeds;

use crate::scenes::*;

in_both_dimensions!(every_jumble_ends_quiet, sleep_and_saves_change_no_jumble);

use MaterialId as M;

const MIXES: [&[MaterialId]; 7] = [
    &[M::WATER],
    &[M::WATER, M::SAND],
    &[M::WATER, M::OIL],
    &[M::SAND],
    &[M::WATER, M::OIL, M::SAND, M::LAVA, M::SMOKE],
    &[M::WATER, M::OIL, M::FIRE, M::WOOD, M::ACID, M::GUNPOWDER],
    &[M::WATER],
];

/// Stone, holes and one of the mixes, in shapes of all kinds. Some are of blocks, and some have an open side or a sea.
fn poured<const N: usize>(seed: u64) -> Terrain<N> {
    let mut rng = Rng::with_seed(seed);
    let size = if N == 2 {
        at(rng.i32(60..160), rng.i32(50..120), 0)
    } else {
        at(rng.i32(20..44), rng.i32(20..44), rng.i32(6..36))
    };
    let mut terrain = Terrain::<N>::bounded(size).unwrap();
    if rng.u8(..5) == 0 {
        terrain.set_preset(Preset::Blocks).unwrap();
    }
    if rng.u8(..4) == 0 {
        let sea_level = rng.bool().then_some(f64::from(size[1] / 3));
        terrain
            .configure(|settings| (settings.open_sides, settings.sea_level) = (vec![Side::Left], sea_level))
            .unwrap();
    }
    let (mix, reach) = (MIXES[seed as usize % MIXES.len()], if N == 2 { 26.0 } else { 11.0 });
    for _ in 0..rng.u32(6..24) {
        let material = match rng.u8(..10) {
            0..3 => STONE,
            3..5 => M::AIR,
            _ => mix[rng.usize(..mix.len())],
        };
        let from: [f64; N] = from_fn(|axis| rng.f64() * f64::from(size[axis]));
        let to = from.map(|part| part + rng.f64() * 2.0 * reach);
        let shapes = [
            Shape::ball(from, rng.f64() * reach),
            Shape::cuboid(from, to),
            Shape::capsule(from, to, rng.f64() * reach / 4.0),
        ];
        terrain.fill(shapes[rng.usize(..3)].clone(), material).unwrap();
    }
    terrain.mark_start();
    terrain
}

/// Lava creeps, steam comes and goes, and a sea may fill a cave by a crack. So this asks only that each ends.
fn every_jumble_ends_quiet<const N: usize>() {
    for seed in seeds(200) {
        let mut terrain = poured::<N>(seed);
        while terrain.tick_count() == 0 || !terrain.is_quiet() {
            (0..20).for_each(|_| terrain.tick());
            assert!(terrain.ledger().is_balanced() && terrain.tick_count() < 36_000, "seed {seed}");
        }
        let before = terrain.grid().clone();
        change_material(&mut terrain, STONE, |_| {});
        terrain.tick();
        assert!(!terrain.is_flowing() && terrain.grid() == &before, "seed {seed} was not at rest");
    }
}

fn sleep_and_saves_change_no_jumble<const N: usize>() {
    for seed in seeds(if N == 2 { 70 } else { 35 }) {
        let mut sleeper = poured::<N>(seed);
        let mut awake = sleeper.clone();
        for tick in 0..if N == 2 { 400 } else { 150 } {
            sleeper.tick();
            awake.tick();
            assert_eq!(sleeper.state_hash(), awake.state_hash(), "seed {seed}, tick {tick}");
            // Any new definition has flow look at every chunk again.
            change_material(&mut awake, STONE, |_| {});
            if tick % 97 == 50 {
                awake = Opener::<N>::new().open(&awake.to_bytes()).unwrap().terrain;
            }
        }
    }
}
