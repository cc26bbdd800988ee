//! What stands under load, and what comes down.

use fastrand::Rng;
use landslip::prelude::*;
use landslip::{Strength, StressMap};
use landslip_testing::{seeds, share_of};

use crate::scenes::{STONE, at, islands, settle_within};
use crate::worlds;
use crate::yard::*;

const BRICK: MaterialId = MaterialId::BRICK;
pub const WOOD: MaterialId = MaterialId::WOOD;
/// How deep things are in 3D.
const DEEP: i32 = 8;

in_both_dimensions!(
    load_is_off_unless_a_game_asks,
    an_arch_stands_where_a_lintel_of_the_same_stone_does_not,
    a_bridge_gives_way_where_it_has_lost_a_pier,
    a_plank_snaps_under_a_weight_and_does_not_drop_whole,
    a_notched_tree_falls_toward_the_notch,
    a_neck_counts_wherever_it_is_in_a_block,
    a_house_does_not_stand_on_a_leaf,
    what_a_broken_prop_carried_breaks_the_next,
    a_frame_on_its_last_leg_breaks_up_and_does_not_fall_whole,
    sand_water_pieces_and_weights_press_as_much_as_they_weigh,
    what_lies_on_sand_or_under_water_is_borne_by_that,
    water_bears_no_more_than_a_jetty_displaces,
    a_place_that_is_near_to_breaking_is_told_of,
    fire_brings_down_what_it_has_weakened,
    blocks_reach_half_as_far_unless_the_game_gives_a_strength,
    random_buildings_come_to_rest_with_nothing_overloaded,
);

/// A yard with a floor of stone four cells thick, and boxes that were there at the start.
pub fn site<const N: usize>(size: [i32; 2], boxes: &[([i32; 4], MaterialId)]) -> Terrain<N> {
    let mut terrain = yard(size);
    terrain.fill(across([0, 0], [size[0], 4]), STONE).unwrap();
    for &(corners, material) in boxes {
        build(&mut terrain, corners, material);
    }
    terrain.mark_start();
    terrain.configure(|settings| settings.load = true).unwrap();
    terrain
}

pub fn build<const N: usize>(terrain: &mut Terrain<N>, [x0, y0, x1, y1]: [i32; 4], material: MaterialId) {
    terrain.fill(block([x0, y0], [x1, y1], DEEP), material).unwrap();
}

pub fn cell<const N: usize>(x: i32, y: i32) -> [i32; N] {
    at(x, y, DEPTH / 2)
}

/// The x and y of each place that gives way before all is quiet.
pub fn breaks<const N: usize>(terrain: &mut Terrain<N>) -> Vec<[f64; 2]> {
    let point = |event| if let TerrainEvent::GaveWay { point, .. } = event { Some::<[f64; N]>(point) } else { None };
    settle_within(terrain, 3000).into_iter().filter_map(point).map(|point| [point[0], point[1]]).collect()
}

#[track_caller]
pub fn assert_stands<const N: usize>(terrain: &mut Terrain<N>) {
    assert_eq!(breaks(terrain), [[0.0; 2]; 0]);
}

fn load_is_off_unless_a_game_asks<const N: usize>() {
    let mut terrain = yard::<N>([200, 60]);
    build(&mut terrain, [0, 0, 10, 40], STONE);
    build(&mut terrain, [10, 39, 190, 40], STONE);
    assert_stands(&mut terrain);
    assert!(terrain.stress_at(cell(10, 39)) > 50.0);

    // Turning it on is a start.
    terrain.configure(|settings| settings.load = true).unwrap();
    assert!(terrain.is_quiet() && (terrain.stress_at(cell(10, 39)) - 2.0 / 3.0).abs() < 0.01);
    build(&mut terrain, [100, 40, 190, 42], STONE);
    assert!(!terrain.is_quiet());
    terrain.mark_start();
    assert_stands(&mut terrain);
}

fn an_arch_stands_where_a_lintel_of_the_same_stone_does_not<const N: usize>() {
    let piers = [([0, 4, 40, 40], STONE), ([220, 4, 260, 40], STONE)];
    let mut lintel = site::<N>([260, 150], &piers);
    build(&mut lintel, [30, 40, 230, 50], BRICK);
    assert!(!breaks(&mut lintel).is_empty() && lintel.cell(cell(130, 45)).is_air());

    let mut arch = site::<N>([260, 150], &piers);
    for [x, y] in Region::new([30, 40], [230, 140]).cells() {
        if (90.0..100.0).contains(&(f64::from(x) - 129.5).hypot(f64::from(y) - 39.5)) {
            build(&mut arch, [x, y, x + 1, y + 1], BRICK);
        }
    }
    assert_stands(&mut arch);
}

fn a_bridge_gives_way_where_it_has_lost_a_pier<const N: usize>() {
    let piers = (0..5).map(|pier| ([98 * pier, 4, 98 * pier + 14, 60], STONE));
    let mut terrain = site::<N>([406, 80], &Vec::from_iter(piers.chain([([0, 60, 406, 68], STONE)])));
    build(&mut terrain, [196, 20, 210, 40], MaterialId::AIR);
    let breaks = breaks(&mut terrain);
    assert!(breaks.iter().all(|[x, _]| (110.0..296.0).contains(x)), "{breaks:?}");
    assert_eq!([50, 150, 250, 350].map(|x| terrain.cell(cell(x, 64)).is_air()), [false, true, true, false]);
}

fn a_plank_snaps_under_a_weight_and_does_not_drop_whole<const N: usize>() {
    // With the weight near an end, the plank sags most where its shear is zero, which its own weight moves toward the middle.
    for (place, sag) in [(45, 90.0..102.0), (80, 78.0..82.0), (130, 128.0..132.0), (170, 168.0..172.0)] {
        let mut terrain =
            site::<N>([260, 80], &[([0, 4, 20, 60], MaterialId::BEDROCK), ([240, 4, 260, 60], MaterialId::BEDROCK)]);
        build(&mut terrain, [20, 56, 240, 60], WOOD);
        assert_stands(&mut terrain);
        terrain.set_weight(WeightId(0), point::<N>(place, 60), if N == 2 { 2500 } else { 20_000 }).unwrap();
        let breaks = breaks(&mut terrain);
        assert!(breaks.iter().any(|[x, _]| sag.contains(x)), "{breaks:?}");
    }
}

fn a_notched_tree_falls_toward_the_notch<const N: usize>() {
    for (notch, way) in [([201, 14, 212, 20], 1.0), ([200, 14, 211, 20], -1.0)] {
        let mut terrain =
            site::<N>([412, 220], &[([180, 150, 232, 200], MaterialId::LEAVES), ([200, 4, 212, 180], WOOD)]);
        build(&mut terrain, notch, MaterialId::AIR);
        assert!(breaks(&mut terrain)[0][1] <= 20.0);
        let trunk = terrain.all_debris().max_by_key(|piece| piece.tally().count(WOOD)).unwrap().pose().position;
        assert!((trunk[0] - 206.0) * way > 40.0 && trunk[1] < 40.0, "{trunk:?}");
    }
}

fn a_neck_counts_wherever_it_is_in_a_block<const N: usize>() {
    for offset in 0..8 {
        // The arm beyond the neck weighs 10 a cell, so the neck's stress is about 30 L² / t², of stone's 1,200.
        for (neck, holds) in [(4, true), (3, false)] {
            let (x, y) = (60 + offset, 40 + 3 * offset);
            let mut terrain =
                site::<N>([120, 90], &[([0, 4, 50, 90], MaterialId::BEDROCK), ([50, y, x + 23, y + 10], STONE)]);
            build(&mut terrain, [x, y + neck, x + 1, y + 10], MaterialId::AIR);
            let (stress, expected) =
                (terrain.stress_at(cell(x, y + neck - 1)), 30.0 * 22.0 * 24.0 / f64::from(neck * neck) / 1200.0);
            assert!((0.99..1.02).contains(&(stress / expected)), "{stress} for {expected} at {offset}");
            assert_eq!(breaks(&mut terrain).is_empty(), holds);
        }
    }
}

fn a_house_does_not_stand_on_a_leaf<const N: usize>() {
    let mut terrain = yard::<N>([160, 100]);
    terrain.fill(across([0, 0], [160, 10]), STONE).unwrap();
    terrain.fill(across([50, 10], [110, 72]), BRICK).unwrap();
    terrain.configure(|settings| settings.load = true).unwrap();
    terrain.carve(across([50, 10], [110, 11])).unwrap();
    terrain.set_cell(cell(80, 10), MaterialId::LEAVES).unwrap();
    let events = settle_within(&mut terrain, 1000);
    assert!(islands(&events)[0].cell_count() >= 60 * 60);
}

/// The house of the benchmarks, on a pillar at each corner.
pub fn house_on_pillars() -> Terrain3 {
    let mut terrain = Terrain3::bounded([224, 100, 224]).unwrap();
    let mut fill =
        |min: [i32; 3], max: [i32; 3], material| drop(terrain.fill(Shape::cuboid(min, max), material).unwrap());
    fill([0; 3], [224, 4, 224], STONE);
    fill([81, 30, 83], [145, 84, 147], BRICK);
    fill([83, 30, 85], [143, 84, 145], MaterialId::AIR);
    for y in [30, 56, 82] {
        fill([81, y, 83], [145, y + 2, 147], STONE);
    }
    for corner in [[0, 0], [0, 1], [1, 0], [1, 1]] {
        terrain.fill(pillar(corner), STONE).unwrap();
    }
    terrain.configure(|settings| settings.load = true).unwrap();
    terrain
}

pub fn pillar([x, z]: [i32; 2]) -> Shape<3> {
    Shape::cuboid([81 + 56 * x, 4, 83 + 56 * z], [89 + 56 * x, 30, 91 + 56 * z])
}

#[test]
fn a_house_on_four_pillars_stands_on_three_and_falls_toward_the_two_that_are_missing() {
    for (second, axis) in [([1, 0], 0), ([0, 1], 2)] {
        let mut terrain = house_on_pillars();
        terrain.carve(pillar([1, 1])).unwrap();
        assert_stands(&mut terrain);
        terrain.carve(pillar(second)).unwrap();
        let events = worlds::run(&mut terrain, 30);
        assert!(islands(&events).iter().any(|island| island.cell_count() > 40_000));
        run(&mut terrain, 90);
        let house = terrain.all_debris().max_by_key(|piece| piece.tally().total()).unwrap().pose().position;
        let moved = [house[0] - 113.0, 0.0, house[2] - 115.0];
        assert!(moved[axis] > 5.0 && moved[axis] > 2.0 * moved[2 - axis].abs() && house[1] < 50.0, "{moved:?}");
    }
}

#[test]
fn a_floor_between_walls_breaks_under_a_weight_and_the_walls_stand() {
    let mut terrain = house_on_pillars();
    terrain.set_weight(WeightId(0), [113, 58, 115], 40_000).unwrap();
    let breaks = breaks(&mut terrain);
    assert!(!breaks.is_empty() && (56.0..=58.0).contains(&breaks[0][1]), "{breaks:?}");
    assert_eq!(terrain.cell([113, 83, 115]), STONE.into());
}

fn what_a_broken_prop_carried_breaks_the_next<const N: usize>() {
    let hangers = [20, 60, 100].map(|x| ([x, 60, x + 2, 90], STONE));
    let mut terrain = site::<N>([124, 100], &[[([0, 90, 124, 100], MaterialId::BEDROCK); 3], hangers].concat());
    // The three could share the bar, but it hangs mostly on the first.
    build(&mut terrain, [0, 48, 102, 60], MaterialId::STEEL);
    build(&mut terrain, [0, 40, 40, 48], MaterialId::STEEL);
    let mut stages = Vec::new();
    while !terrain.is_quiet() && stages.len() < 3 {
        terrain.tick();
        let first = terrain
            .events()
            .iter()
            .find_map(|it| if let TerrainEvent::GaveWay { point, .. } = it { Some(point[0]) } else { None });
        stages.extend(first);
    }
    assert!(stages.len() > 1 && stages[0] == 21.0 && stages[1] == 61.0, "{stages:?}");
}

fn a_frame_on_its_last_leg_breaks_up_and_does_not_fall_whole<const N: usize>() {
    let legs = [20, 100, 180].map(|x| ([x, 4, x + 5, 124], BRICK));
    let floors = [60, 120].map(|y| ([20, y, 185, y + 4], BRICK));
    let mut terrain = site::<N>([220, 130], &[&legs[..], &floors].concat());
    terrain.configure(|settings| settings.motion = Motion::Vanish).unwrap();
    build(&mut terrain, [100, 4, 185, 20], MaterialId::AIR);
    let sizes: Vec<_> = islands(&settle_within(&mut terrain, 300)).iter().map(|island| island.cell_count()).collect();
    assert!(!sizes.is_empty() && sizes.iter().all(|&size| 3 * size < 2 * sizes.iter().sum::<u64>()), "{sizes:?}");
}

fn sand_water_pieces_and_weights_press_as_much_as_they_weigh<const N: usize>() {
    // A tray is at the end of an arm, 100 cells from the wall. The stress at the wall is 6 M / (b t²).
    let tray = |put: &dyn Fn(&mut Terrain<N>) -> f64| {
        let mut terrain = site::<N>([160, 60], &[([150, 4, 160, 60], MaterialId::BEDROCK)]);
        terrain.change_material(WOOD, |wood| wood.strength = Strength { tension: 1e6, compression: 1e7 }).unwrap();
        build(&mut terrain, [72, 20, 150, 24], WOOD);
        terrain.fill(block([28, 20], [72, 50], 20), WOOD).unwrap();
        for x in [30, 52] {
            terrain.carve(block([x, 22], [x + 18, 50], 16)).unwrap();
        }
        assert_stands(&mut terrain);
        let empty = terrain.stress_at(cell(149, 23));
        let mass = put(&mut terrain);
        assert_stands(&mut terrain);
        let moment = (terrain.stress_at(cell(149, 23)) - empty) * 0.7e6 * 16.0 / 6.0 * if N == 2 { 1.0 } else { 8.0 };
        moment / 100.0 / mass
    };
    let pour = |terrain: &mut Terrain<N>, material| {
        let cells: u64 = [30, 52]
            .iter()
            .map(|&x| terrain.fill(block([x, 22], [x + 18, 32], 16), material).unwrap().added.total())
            .sum();
        cells as f64 * terrain.materials().get(material).unwrap().density
    };
    let lay = |terrain: &mut Terrain<N>, y, material| {
        let ids = [34, 56].map(|x| prop(terrain, block([x, y], [x + 10, y + 6], DEEP), material));
        ids.iter().map(|&id| piece(terrain, id).mass()).sum::<f64>()
    };
    let shares = [
        tray(&|terrain| pour(terrain, MaterialId::SAND)),
        tray(&|terrain| pour(terrain, MaterialId::WATER)),
        tray(&|terrain| lay(terrain, 22, STONE) + lay(terrain, 28, STONE)),
        tray(&|terrain| pour(terrain, MaterialId::SAND) + lay(terrain, 32, STONE)),
        tray(&|terrain| pour(terrain, MaterialId::WATER) + lay(terrain, 34, WOOD)),
        tray(&|terrain| {
            for (id, x) in [(0, 39.5), (1, 60.5)] {
                terrain.set_weight(WeightId(id), point::<N>(x, 24), 300).unwrap();
            }
            600.0
        }),
    ];
    assert!(shares.iter().all(|share| (0.93..1.07).contains(share)), "{shares:?}");
}

fn what_lies_on_sand_or_under_water_is_borne_by_that<const N: usize>() {
    let lake = |material, top, shelf: [i32; 4], solid| {
        let mut terrain = site::<N>([200, 130], &[]);
        terrain.fill(across([0, 4], [20, 130]), MaterialId::BEDROCK).unwrap();
        terrain.fill(across([20, 4], [200, top]), material).unwrap();
        build(&mut terrain, shelf, solid);
        breaks(&mut terrain).is_empty()
    };
    assert!(lake(MaterialId::SAND, 20, [20, 20, 180, 22], STONE));
    assert!(lake(MaterialId::WATER, 20, [20, 20, 180, 22], MaterialId::ICE));
    assert!(!lake(MaterialId::WATER, 20, [20, 20, 180, 22], STONE));
    assert!(lake(MaterialId::WATER, 120, [20, 20, 40, 22], STONE));
}

fn water_bears_no_more_than_a_jetty_displaces<const N: usize>() {
    for (height, holds) in [(1, true), (50, false)] {
        let mut terrain = site::<N>([300, 90], &[]);
        terrain.fill(across([0, 4], [20, 90]), MaterialId::BEDROCK).unwrap();
        terrain.fill(across([20, 4], [300, 20]), MaterialId::WATER).unwrap();
        build(&mut terrain, [20, 20, 280, 23], WOOD);
        build(&mut terrain, [220, 23, 260, 23 + height], STONE);
        terrain.configure(|settings| settings.motion = Motion::Vanish).unwrap();
        assert_eq!(breaks(&mut terrain).is_empty(), holds);
    }
}

fn a_place_that_is_near_to_breaking_is_told_of<const N: usize>() {
    for (length, expected) in [(30, None), (38, Some(0.9025))] {
        let mut terrain = site::<N>([100, 60], &[([0, 4, 20, 60], MaterialId::BEDROCK)]);
        let mut map = terrain.stress_map(terrain.region());
        build(&mut terrain, [20, 40, 20 + length, 44], STONE);
        let strained = |event| {
            if let TerrainEvent::Strained { point, stress, .. } = event {
                Some::<([f64; N], _)>((point, stress))
            } else {
                None
            }
        };
        let told: Vec<_> = settle_within(&mut terrain, 30).into_iter().filter_map(strained).collect();
        assert_eq!(told.len(), usize::from(expected.is_some()));
        assert!(map.update_gradually(&terrain, terrain.region()) && !map.update(&terrain, terrain.region()));
        for ((point, stress), expected) in told.into_iter().zip(expected) {
            assert!(
                point[0] == 20.0 && (stress - expected).abs() < 1e-3 && (map.at(cell(20, 43)) - expected).abs() < 1e-3
            );
            assert!(map.cells_above(0.85).all(|(cell, _)| cell[0] < 23) && map.cells_above(0.85).count() > 0);
        }
        assert_eq!([cell(10, 40), cell(90, 40), [i32::MAX; N]].map(|cell| terrain.stress_at(cell)), [0.0; 3]);
    }
    assert_ne!(StressMap::<N>::color(0.0), StressMap::<N>::color(7.0));
}

fn fire_brings_down_what_it_has_weakened<const N: usize>() {
    let mut terrain = site::<N>([200, 60], &[([0, 4, 20, 60], MaterialId::BEDROCK)]);
    build(&mut terrain, [20, 40, 170, 44], WOOD);
    assert_stands(&mut terrain);
    build(&mut terrain, [40, 40, 46, 44], MaterialId::CHAR);
    assert!(breaks(&mut terrain).first().is_some_and(|point| (40.0..=41.0).contains(&point[0])));
}

fn blocks_reach_half_as_far_unless_the_game_gives_a_strength<const N: usize>() {
    let mut terrain = site::<N>([100, 60], &[([0, 4, 20, 60], MaterialId::BEDROCK)]);
    build(&mut terrain, [20, 40, 35, 41], STONE);
    assert_stands(&mut terrain);
    let mut own = terrain.clone();
    own.change_material(STONE, |stone| stone.strength.tension = 1100.0).unwrap();
    for (terrain, holds) in [(&mut terrain, false), (&mut own, true)] {
        terrain.set_preset(Preset::Blocks).unwrap();
        assert_eq!(breaks(terrain).is_empty(), holds);
    }
}

/// Walls, slabs and lumps, of which most touch.
pub fn jerry_build<const N: usize>(terrain: &mut Terrain<N>, rng: &mut Rng) {
    let materials =
        [STONE, STONE, BRICK, BRICK, WOOD, MaterialId::DIRT, MaterialId::GLASS, MaterialId::STEEL, MaterialId::SAND];
    let [mut x, mut y] = [rng.i32(30..130), 4];
    for _ in 0..rng.u8(3..9) {
        let [width, height] = match rng.u8(..5) {
            0 | 1 => [rng.i32(1..10), rng.i32(15..40)],
            2 | 3 => [rng.i32(25..90), rng.i32(1..8)],
            _ => [rng.i32(8..26), rng.i32(8..26)],
        };
        let left = x - rng.i32(0..width);
        terrain
            .fill(block([left, y], [left + width, y + height], rng.i32(1..24)), *rng.choice(&materials).unwrap())
            .unwrap();
        [x, y] = [left + rng.i32(0..width), y + height - rng.i32(0..=height / 2)];
    }
}

fn random_buildings_come_to_rest_with_nothing_overloaded<const N: usize>() {
    let mut broken = 0;
    for seed in seeds(if N == 2 { 200 } else { 60 }) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = site::<N>([160, 160], &[]);
        for round in 0..3 {
            jerry_build(&mut terrain, &mut rng);
            if round == 0 && rng.bool() {
                terrain.mark_start();
            }
            terrain.carve(Shape::ball(point::<N>(rng.i32(40..120), rng.i32(4..60)), rng.i32(3..12))).unwrap();
            let built = terrain.clone();
            broken += usize::from(!breaks(&mut terrain).is_empty());
            // Crumbs may settle without being judged. They weigh a little, and one that joins two things is strained by them.
            let is_crumb = |cell| built.cell(cell).is_air() && !terrain.cell(cell).is_air();
            let is_by_crumb = |cell| Region::of_cell(cell).grown(4).cells().any(is_crumb);
            let worst = terrain.stress_map(terrain.region()).cells_above(1.15).find(|it| !is_by_crumb(it.0));
            assert_eq!(worst, None, "seed {seed}, round {round}");
        }
    }
    assert!(broken > share_of(60), "{broken}");
}
