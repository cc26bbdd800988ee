//! Many pieces in one water, and pieces that hold water back.

use fastrand::Rng;
use landslip::prelude::*;
use landslip::save::Opener;
use landslip_testing::seeds;

use crate::floating::{level, pool, vessel};
use crate::yard::*;

in_both_dimensions!(
    a_crowd_of_crates_floats_and_comes_to_rest,
    a_boat_bears_the_whole_weight_of_its_cargo,
    water_pushes_a_wooden_dam_away_and_not_a_thick_one_of_stone,
);

const WATER: MaterialId = MaterialId::WATER;
const WOOD: MaterialId = MaterialId::WOOD;
const STONE: MaterialId = MaterialId::STONE;

fn water_over<const N: usize>(terrain: &Terrain<N>, height: i32) -> u64 {
    terrain.tally(across::<N>([0, height], [1000, 1000])).unwrap().count(WATER)
}

fn a_crowd_of_crates_floats_and_comes_to_rest<const N: usize>() {
    let mut judged = 0;
    for seed in seeds(if N == 2 { 12 } else { 3 }) {
        let (mut rng, mut terrain) = (Rng::with_seed(seed), unbreakable_ground::<N>([200, 200], |_| 2.0));
        terrain.fill(across([0, 2], [200, 52]), WATER).unwrap();
        let side = rng.i32(6..15);
        for number in 0..rng.i32(12..30) {
            let [x, y] = [55 + number % 5 * 18 + rng.i32(0..3), 56 + number / 5 * 18];
            prop(&mut terrain, block([x, y], [x + side, y + rng.i32(side / 2..=side)], side / 2 * 2), WOOD);
        }
        run(&mut terrain, 300);
        let mut copy = Opener::<N>::new().open(&terrain.to_bytes()).unwrap().terrain;
        run_until_quiet(&mut terrain, 3000);
        let ticks = terrain.tick_count() - copy.tick_count();
        run(&mut copy, ticks as u32);
        assert_eq!(copy.state_hash(), terrain.state_hash(), "seed {seed}");

        let cells: Vec<_> = terrain.all_debris().flat_map(|piece| cell_centers(&piece)).collect();
        let is_open =
            |&x: &f64| cells.iter().all(|cell| (cell.x - x).abs() > 1.5 || (N == 3 && (cell.z - MIDDLE).abs() > 1.5));
        // A crowd that covers the pool from wall to wall leaves no level to judge it by.
        let open: Vec<_> = (0..200).map(|x| f64::from(x) + 0.5).filter(is_open).collect();
        if open.is_empty() {
            continue;
        }
        // The top layer of a pool is only partly filled, so one column may be a cell out.
        let surfaces = open.iter().map(|&x| terrain.liquid_surface(point::<N>(x, 3.5)).unwrap().unwrap());
        let surface = surfaces.sum::<f64>() / open.len() as f64;
        judged += 1;
        let sunk = cells.iter().map(|cell| (surface - cell.y + 0.5).clamp(0.0, 1.0)).sum::<f64>() / cells.len() as f64;
        assert!((sunk - 0.7).abs() < 0.15, "seed {seed}: {sunk} of the wood is under the level");
        let carried = water_over(&terrain, surface.round() as i32 + 2);
        assert!(carried < cells.len() as u64 / 30, "seed {seed}: {carried} cells of water are over the level");
    }
    assert!(judged > 0);
}

fn a_boat_bears_the_whole_weight_of_its_cargo<const N: usize>() {
    let mut terrain = pool::<N>();
    let boat = vessel(&mut terrain, [[35, 33], [85, 58]], 2, false, [WOOD, MaterialId::AIR]);
    let cargo = prop(&mut terrain, block([52, 35], [68, 43], 12), STONE);
    run_until_quiet(&mut terrain, 3000);
    let hull = piece(&terrain, boat).bounds();
    let section = if N == 2 { 50.0 } else { 50.0 * f64::from(DEPTH - 8) };
    let draft = (piece(&terrain, boat).mass() + piece(&terrain, cargo).mass()) / section;
    assert!((level(&terrain) - hull.min[1] - draft).abs() < 1.2, "{} {hull:?} {draft}", level(&terrain));
}

fn water_pushes_a_wooden_dam_away_and_not_a_thick_one_of_stone<const N: usize>() {
    for (material, gives_way) in [(WOOD, true), (STONE, false)] {
        let mut terrain = unbreakable_ground::<N>([160, 60], |_| 2.0);
        let dam = [2, 17].map(|y| prop(&mut terrain, across([50, y], [70, y + 15]), material));
        terrain.fill(across([0, 2], [50, 30]), WATER).unwrap();
        run_until_quiet(&mut terrain, 4000);
        for id in dam {
            let gone = center(&terrain, id)[0] - 60.0;
            assert!(if gives_way { gone > 10.0 } else { gone.abs() < 0.5 }, "{material:?}: {gone}");
        }
    }
}

/// In 3D a wall that is tight against both sides of the yard jams between them, as a drawer does.
#[test]
fn rising_water_topples_a_thin_wall_that_sleeps() {
    let mut terrain = unbreakable_ground::<2>([160, 60], |_| 2.0);
    let wall = prop(&mut terrain, across([50, 2], [54, 42]), STONE);
    terrain.fill(across([0, 2], [50, 6]), WATER).unwrap();
    run_until_quiet(&mut terrain, 300);
    assert!((center(&terrain, wall)[0] - 52.0).abs() < 0.5);
    terrain.fill(across([0, 6], [50, 26]), WATER).unwrap();
    run_until_quiet(&mut terrain, 4000);
    assert!(center(&terrain, wall)[1] < 6.0, "{:?}", center(&terrain, wall));
}
