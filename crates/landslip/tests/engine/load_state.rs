//! Load as part of the state: its work is bounded, and a copy breaks in the same tick.

use fastrand::Rng;
use landslip::prelude::*;
use landslip::replica::Logged;
use landslip::{Viewer, limits};
use landslip_testing::{seeds, share_of};

use crate::load::{build, house_on_pillars, jerry_build, pillar, site};
use crate::scenes::{STONE, at};
use crate::worlds::{self, Boxes, look_from};
use crate::yard::point;

in_both_dimensions!(
    a_copy_that_is_opened_in_every_tick_has_the_same_future,
    a_world_that_streams_has_the_same_future_when_it_is_opened,
    a_crumb_that_is_undercut_from_the_chunk_below_is_seen_by_a_copy_too,
    the_start_is_hashed_and_saved,
    a_follower_gets_what_breaks_from_its_leader,
    a_bad_weight_is_refused,
);

fn reopened<const N: usize>(terrain: &Terrain<N>) -> Terrain<N> {
    landslip::save::Opener::new().open(&terrain.to_bytes()).unwrap().terrain
}

fn gives_way<const N: usize>(terrain: &Terrain<N>) -> bool {
    terrain.events().iter().any(|event| matches!(event, TerrainEvent::GaveWay { .. }))
}

fn a_copy_that_is_opened_in_every_tick_has_the_same_future<const N: usize>() {
    let mut breaks = 0;
    for seed in seeds(if N == 2 { 40 } else { 10 }) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = site::<N>([160, 160], &[]);
        let mut copy = terrain.clone();
        terrain.keep_log(true);
        for tick in 0..120 {
            let place = point::<N>(rng.i32(20..140), rng.i32(4..70));
            match rng.u8(..40) {
                _ if tick % 40 == 0 => jerry_build(&mut terrain, &mut rng),
                0 | 1 => drop(terrain.explode(Explosion::new(place, 6)).unwrap()),
                2 | 3 => terrain.set_weight(WeightId(rng.u64(..3)), place, rng.i32(..5000).max(0)).unwrap(),
                4 => drop(terrain.deposit(Shape::ball(place, 5), MaterialId::WATER).unwrap()),
                5 => drop(
                    terrain.change_material(STONE, |stone| stone.strength.tension = rng.f64() * 2000.0 + 1.0).unwrap(),
                ),
                _ => {}
            }
            for (_, entry) in terrain.take_log() {
                let Logged::Command(command) = entry else { unreachable!() };
                copy.apply(&command).unwrap();
            }
            copy = reopened(&copy);
            assert_eq!(
                (copy.state_hash(), copy.is_quiet()),
                (terrain.state_hash(), terrain.is_quiet()),
                "seed {seed}, tick {tick}"
            );
            terrain.tick();
            copy.tick();
            breaks += usize::from(gives_way(&terrain));
        }
    }
    assert!(breaks >= share_of(15), "{breaks}");
}

fn a_world_that_streams_has_the_same_future_when_it_is_opened<const N: usize>() {
    let mut breaks = 0;
    for seed in seeds(10) {
        let (mut rng, radius) = (Rng::with_seed(seed), if N == 2 { 90 } else { 30 });
        let mut terrain = worlds::islands_at::<N>(seed, [0; N], radius);
        terrain.configure(|settings| settings.load = true).unwrap();
        let mut copy = terrain.clone();
        for tick in 0..80 {
            let (x, y) = (3 * tick.min(80 - tick), rng.i32(-20..12));
            for terrain in [&mut terrain, &mut copy] {
                terrain.set_viewer(worlds::EYE, at::<N, _>(x, 0, 0), radius).unwrap();
                if tick % 5 == 0 {
                    terrain.carve(Shape::cuboid(at(x - 20, y, -9), at(x + 20, y + 4, 9))).unwrap();
                    terrain.fill(Shape::cuboid(at(x - 22, y + 1, 0), at(x + 12, y + 2, 2)), STONE).unwrap();
                }
                terrain.tick();
            }
            if rng.u8(..4) == 0 {
                copy = reopened(&copy);
            }
            assert_eq!(copy.state_hash(), terrain.state_hash(), "seed {seed}, tick {tick}");
            breaks += usize::from(gives_way(&terrain));
        }
    }
    assert!(breaks >= share_of(10), "{breaks}");
}

#[test]
fn a_house_is_judged_over_some_ticks_and_breaks_in_the_same_one_after_a_rollback_or_a_save() {
    let mut terrain = house_on_pillars();
    for corner in [[1, 0], [1, 1]] {
        terrain.carve(pillar(corner)).unwrap();
    }
    let mut past = Vec::new();
    while !gives_way(&terrain) {
        assert!(!terrain.is_quiet());
        past.push((terrain.snapshot(), reopened(&terrain)));
        terrain.tick();
    }
    assert!((3..=30).contains(&past.len()), "{}", past.len());
    let (last, hash) = (terrain.tick_count(), terrain.state_hash());
    for (snapshot, mut opened) in past {
        terrain.restore(&snapshot);
        for copy in [&mut terrain, &mut opened] {
            while copy.tick_count() < last {
                copy.tick();
            }
            assert!(gives_way(copy) && copy.state_hash() == hash);
        }
    }
}

fn a_crumb_that_is_undercut_from_the_chunk_below_is_seen_by_a_copy_too<const N: usize>() {
    let mut terrain = site::<N>([40, 90], &[([8, 4, 15, 80], STONE), ([15, 4, 16, 64], STONE)]);
    let beside_wall = |y| at::<N, _>(15, y, crate::yard::DEPTH / 2);
    terrain.set_cell(beside_wall(64), STONE).unwrap();
    worlds::run(&mut terrain, 10);
    terrain.set_cell(beside_wall(63), MaterialId::AIR).unwrap();
    let mut copy = reopened(&terrain);
    terrain.tick();
    copy.tick();
    assert_eq!(copy.state_hash(), terrain.state_hash());
}

fn the_start_is_hashed_and_saved<const N: usize>() {
    let wall = ([0, 4, 20, 60], MaterialId::BEDROCK);
    let [mut thick, mut thin] = [48, 44].map(|top| site::<N>([200, 60], &[wall, ([20, 40, 180, top], STONE)]));
    for terrain in [&mut thick, &mut thin] {
        build(terrain, [20, 44, 180, 48], MaterialId::AIR);
        *terrain = reopened(terrain);
    }
    assert_ne!(thick.state_hash(), thin.state_hash());
    assert_eq!([thick, thin].map(|mut terrain| crate::load::breaks(&mut terrain).is_empty()), [false, true]);
}

fn a_follower_gets_what_breaks_from_its_leader<const N: usize>() {
    let mut leader = Terrain::<N>::infinite(Boxes(vec![([0, 0, 4, 20], MaterialId::BEDROCK)], 1), 0).unwrap();
    leader.configure(|settings| settings.load = true).unwrap();
    look_from(&mut leader, [10; N], 70);
    let mut follower = leader.replica();
    leader.fill(worlds::shape([4, 10, 50, 12]), STONE).unwrap();
    for _ in 0..10 {
        leader.tick();
        follower.tick();
        follower.correct(leader.correction_for(&follower, Some(Viewer::new([10; N], 60))).unwrap().unwrap()).unwrap();
    }
    assert!(follower.cell(at(30, 11, 9)).is_air() && follower.all_debris().len() == 1);
}

fn a_bad_weight_is_refused<const N: usize>() {
    let mut terrain = site::<N>([40, 40], &[]);
    let hash = terrain.state_hash();
    for (x, mass) in [(f64::NAN, 1.0), (1e12, 1.0), (1.0, -1.0), (1.0, f64::INFINITY)] {
        assert!(terrain.set_weight(WeightId(0), [x; N], mass).unwrap_err().to_string().contains("weight"));
    }
    assert_eq!(terrain.state_hash(), hash);
    for id in 0..limits::WEIGHTS {
        terrain.set_weight(WeightId(id), [5; N], 1).unwrap();
    }
    assert!(terrain.set_weight(WeightId(limits::WEIGHTS), [5; N], 1).is_err());
    terrain.set_weight(WeightId(0), [6; N], 2).unwrap();
    terrain.remove_weight(WeightId(1));
    assert_eq!([0, 1].map(|id| terrain.weight(WeightId(id)).map(|weight| weight.mass)), [Some(2.0), None]);
}
