//! What load spares: the start, what floats, the ground, and chunks that are not loaded.

use fastrand::Rng;
use landslip::Floating;
use landslip::prelude::*;
use landslip_testing::seeds;

use crate::load::{WOOD, assert_stands, breaks, build, cell, site};
use crate::scenes::{STONE, at, islands, settle_within};
use crate::worlds::{self, islands_at, look_from, still_world};
use crate::yard::*;

in_both_dimensions!(
    what_was_there_at_the_start_bears_half_as_much_again,
    what_floats_bears_no_load_and_holds_what_is_built_on_it,
    an_island_stays_when_something_larger_snaps_off_it,
    a_new_overhang_as_thick_as_the_ground_bears_its_own_weight,
    a_tunnel_does_not_bring_down_a_mountain_but_a_thin_roof_falls_in,
    chunks_that_are_not_loaded_hold_until_they_are,
    a_generated_world_stands_and_so_it_does_when_nicked,
    a_wild_branch_stands_when_nicked_at_the_corners_of_blocks,
    a_tunnel_among_caves_brings_down_no_more_than_its_own_roof,
    thick_land_holds_but_not_what_is_built_as_thick_or_is_cut_to_a_neck,
);

fn what_was_there_at_the_start_bears_half_as_much_again<const N: usize>() {
    // The ledge starts at 16 times its strength.
    let ledge = |edit: [i32; 4], material| {
        let mut terrain = site::<N>([200, 60], &[([0, 4, 20, 60], MaterialId::BEDROCK), ([20, 40, 180, 44], STONE)]);
        build(&mut terrain, edit, material);
        breaks(&mut terrain).first().map(|point| point[0])
    };
    assert_eq!(ledge([100, 40, 180, 44], MaterialId::AIR), None);
    assert_eq!(ledge([60, 44, 80, 54], STONE), None);
    assert!(ledge([60, 44, 100, 60], STONE).is_some());
    assert!(ledge([40, 42, 42, 44], MaterialId::AIR).is_some_and(|x| (39.0..=43.0).contains(&x)));
    // A new ledge gets nothing from the old one beside it.
    assert_eq!(ledge([20, 20, 80, 24], STONE), Some(20.0));
}

fn what_floats_bears_no_load_and_holds_what_is_built_on_it<const N: usize>() {
    let island = [
        ([100, 60, 140, 80], STONE),
        ([140, 70, 160, 72], STONE),
        ([160, 50, 200, 80], STONE),
        ([0, 4, 30, 70], STONE),
    ];
    let mut terrain = site::<N>([300, 100], &island);
    assert_eq!(terrain.settings().floating, Floating::Stay);
    build(&mut terrain, [150, 71, 151, 72], MaterialId::AIR);
    build(&mut terrain, [200, 70, 215, 72], STONE);
    assert_stands(&mut terrain);
    // A bridge from the land does not have to carry it.
    build(&mut terrain, [30, 66, 100, 70], WOOD);
    assert_stands(&mut terrain);
    build(&mut terrain, [215, 70, 270, 72], STONE);
    assert_eq!(breaks(&mut terrain)[0], [200.0, 71.0]);
}

fn an_island_stays_when_something_larger_snaps_off_it<const N: usize>() {
    let mut terrain = site::<N>([300, 100], &[([10, 60, 40, 80], STONE)]);
    build(&mut terrain, [40, 70, 290, 76], STONE);
    assert_eq!(breaks(&mut terrain)[0], [40.0, 73.0]);
    assert_eq!([20, 200].map(|x| terrain.cell(cell(x, 72)).is_air()), [false, true]);
}

fn a_new_overhang_as_thick_as_the_ground_bears_its_own_weight<const N: usize>() {
    let mut terrain = Terrain::<N>::bounded(at(340, 200, 80)).unwrap();
    terrain.fill(Shape::cuboid([0; N], at(32, 200, 80)), MaterialId::BEDROCK).unwrap();
    terrain.configure(|settings| (settings.load, settings.motion) = (true, Motion::Vanish)).unwrap();
    terrain.fill(Shape::cuboid(at(32, 96, 0), at(320, 176, 80)), MaterialId::DIRT).unwrap();
    assert!(!breaks(&mut terrain).is_empty() && terrain.cell(at(300, 130, 40)).is_air());
}

fn a_tunnel_does_not_bring_down_a_mountain_but_a_thin_roof_falls_in<const N: usize>() {
    let dig = |floor: i32, width: i32| {
        let mut terrain = Terrain::<N>::bounded(at(400, 220, 160)).unwrap();
        terrain.fill(Shape::cuboid([0; N], at(400, 200, 160)), MaterialId::DIRT).unwrap();
        terrain.configure(|settings| (settings.load, settings.motion) = (true, Motion::Vanish)).unwrap();
        for x in (0..300).step_by(10) {
            terrain.carve(Shape::cuboid(at(x, floor, 81 - width / 2), at(x + 10, floor + 20, 81 + width / 2))).unwrap();
            terrain.tick();
        }
        !settle_within(&mut terrain, 3000).iter().any(|event| matches!(event, TerrainEvent::GaveWay { .. }))
            && !terrain.cell(at(40, floor + 21, 81)).is_air()
    };
    assert!(dig(3, 16) && dig(45, 16) && dig(100, 30));
    assert!(!dig(176, 80));
}

fn chunks_that_are_not_loaded_hold_until_they_are<const N: usize>() {
    let edge = worlds::edge::<N>();
    let mut terrain = still_world::<N>(&[([0, 0, 4, 20], MaterialId::BEDROCK)]);
    terrain.configure(|settings| settings.load = true).unwrap();
    terrain.change_material(STONE, |stone| stone.strength.tension = f64::from(edge * edge) / 2.0).unwrap();
    terrain.load_cells(worlds::cells([0, 0, edge, 20])).unwrap();
    terrain.fill(worlds::shape([4, 10, edge, 12]), STONE).unwrap();
    assert_stands(&mut terrain);
    terrain.load_cells(worlds::cells([edge, 0, edge + 1, 20])).unwrap();
    assert_eq!(breaks(&mut terrain)[0], [4.0, 11.0]);
}

fn a_generated_world_stands_and_so_it_does_when_nicked<const N: usize>() {
    for seed in seeds(5) {
        let (mut rng, radius) = (Rng::with_seed(seed), if N == 2 { 200 } else { 64 });
        let mut terrain = islands_at::<N>(seed, [0; N], 8);
        terrain.configure(|settings| settings.load = true).unwrap();
        look_from(&mut terrain, [0; N], radius);
        let mut events = worlds::run(&mut terrain, 600);
        let is_solid = |terrain: &Terrain<N>, cell| {
            terrain.materials().get(terrain.cell(cell).material).unwrap().phase == Phase::Solid
        };
        let mut nicks = 0;
        while nicks < 100 {
            let cell: [i32; N] = std::array::from_fn(|_| rng.i32(-radius..radius));
            if Region::of_cell(cell).grown(2).cells().all(|near| is_solid(&terrain, near)) {
                terrain.set_cell(cell, MaterialId::AIR).unwrap();
                events.extend(worlds::run(&mut terrain, 1));
                nicks += 1;
            }
        }
        events.extend(settle_within(&mut terrain, 5000));
        events.retain(|event| matches!(event, TerrainEvent::GaveWay { .. } | TerrainEvent::Detached(_)));
        assert!(events.is_empty(), "seed {seed}: {events:?}");
    }
}

fn a_wild_branch_stands_when_nicked_at_the_corners_of_blocks<const N: usize>() {
    for seed in seeds(if N == 2 { 100 } else { 10 }) {
        let (mut rng, mut terrain) = (Rng::with_seed(seed), yard::<N>([400, 260]));
        let mut end = [30, 0];
        for _ in 0..6 {
            let next = [end[0] + rng.i32(10..60), rng.i32(60..200)];
            let [from, to] = [end, next].map(|[x, y]| point::<N>(x, y));
            terrain.fill(Shape::capsule(from, to, rng.i32(6..16)), STONE).unwrap();
            end = next;
        }
        terrain.configure(|settings| settings.load = true).unwrap();
        for _ in 0..400 {
            let [x, y] = [50, 32].map(|blocks| 8 * rng.i32(1..blocks) - rng.i32(0..2));
            if Region::of_cell(cell::<N>(x, y)).grown(4).cells().all(|near| !terrain.cell(near).is_air()) {
                terrain.set_cell(cell(x, y), MaterialId::AIR).unwrap();
            }
        }
        assert_eq!(breaks(&mut terrain), [[0.0; 2]; 0], "seed {seed}");
    }
}

fn a_tunnel_among_caves_brings_down_no_more_than_its_own_roof<const N: usize>() {
    const LENGTH: i32 = 60;
    for seed in seeds(if N == 2 { 30 } else { 5 }) {
        let floor = [-3, -12, -25, -40][seed as usize % 4];
        let mut terrain = islands_at::<N>(seed, at(LENGTH / 2, floor, 0), if N == 2 { 200 } else { 48 });
        terrain.configure(|settings| (settings.load, settings.flow) = (true, false)).unwrap();
        let mut events = Vec::new();
        for x in 0..LENGTH {
            terrain.carve(Shape::cuboid(at(x, floor, 0), at(x + 1, floor + 3, 2))).unwrap();
            events.extend(worlds::run(&mut terrain, 4));
        }
        events.extend(settle_within(&mut terrain, 3000));
        let fallen: u64 = islands(&events).iter().map(|island| island.cell_count()).sum();
        // Ground is 12 to 16 cells thick, and the tunnel may end in a cave.
        assert!(fallen < 2 * 16 * LENGTH as u64, "seed {seed}: {fallen}");
    }
}

fn thick_land_holds_but_not_what_is_built_as_thick_or_is_cut_to_a_neck<const N: usize>() {
    let holds = |preset, edit: [i32; 4], material| {
        let mut terrain = yard::<N>([260, 100]);
        for (min, max, material) in [([0, 0], [24, 100], MaterialId::BEDROCK), ([24, 64], [160, 80], STONE)] {
            terrain.fill(across(min, max), material).unwrap();
        }
        terrain.set_preset(preset).unwrap();
        terrain.configure(|settings| (settings.load, settings.motion) = (true, Motion::Vanish)).unwrap();
        terrain.fill(across([edit[0], edit[1]], [edit[2], edit[3]]), material).unwrap();
        breaks(&mut terrain).is_empty()
    };
    let heap = [120, 80, 160, 100];
    assert!(holds(Preset::Blocks, heap, STONE) && !holds(Preset::Pixels, heap, STONE));
    assert!(!holds(Preset::Blocks, [24, 16, 160, 32], STONE));
    assert!(!holds(Preset::Blocks, [40, 66, 42, 80], MaterialId::AIR));
}
