//! How powders, liquids and gases move. The twin of these rules is beside them, in `src/simulation/flow`.

use fastrand::Rng;
use landslip::prelude::*;
use landslip::{Grid, Side};
use landslip_testing::seeds;

use crate::scenes::*;

in_both_dimensions!(
    amounts_and_colors_are_exact_on_every_tick,
    one_drop_stays_one_drop,
    a_block_of_sand_falls_as_one_and_makes_a_pile,
    a_centered_pour_stays_centered,
    smoke_rises_without_leaning_and_fades,
    heavier_things_sink_through_lighter_liquids,
    a_u_tube_finds_one_level_and_then_sleeps,
    a_thicker_liquid_spreads_more_slowly,
    carving_under_a_lake_drains_it,
    sleeping_equals_always_awake,
    a_sleeping_column_falls_with_its_foot,
    flow_can_be_off_and_stepped_alone,
    what_flows_out_of_an_open_side_is_removed,
    debris_in_a_covered_tank_loses_none_of_it,
    an_explosion_throws_water_that_lands_again,
    a_game_can_ask_about_liquid,
    many_edits_far_from_a_pond_leave_it_quiet,
    water_runs_into_a_margin,
);

const SAND: MaterialId = MaterialId::SAND;
const WATER: MaterialId = MaterialId::WATER;
const OIL: MaterialId = MaterialId::OIL;

fn cells_of<const N: usize>(terrain: &Terrain<N>, material: MaterialId) -> Vec<[i32; N]> {
    terrain.grid().iter().filter(|(_, contents)| contents.material == material).map(|(cell, _)| cell).collect()
}

fn mean<const N: usize>(cells: &[[i32; N]], axis: usize) -> f64 {
    cells.iter().map(|cell| f64::from(cell[axis]) + 0.5).sum::<f64>() / cells.len() as f64
}

/// The least and the greatest height of a material's top, over the columns from one x to another.
fn levels<const N: usize>(terrain: &Terrain<N>, material: MaterialId, xs: std::ops::Range<i32>) -> (i32, i32) {
    let columns = Region::<N>::new(at(xs.start, 0, 0), at(xs.end, 1, 4)).cells();
    let top =
        |cell: [i32; N]| terrain.surface_below(at::<N, _>(cell[0], 999, cell[N - 1]), MaterialFilter::only([material]));
    let tops: Vec<_> = columns.map(|cell| top(cell).unwrap().map_or(0, |hit| hit.cell[1] + 1)).collect();
    (*tops.iter().min().unwrap(), *tops.iter().max().unwrap())
}

fn amounts_and_colors_are_exact_on_every_tick<const N: usize>() {
    let mut terrain = built::<N>(150, 150, &[[30, 40, 70, 42]]);
    terrain.deposit(block([0, 0], [150, 20]), WATER).unwrap();
    let grain = |cell: [i32; N]| {
        Cell::colored([SAND, WATER, OIL][(cell[0] / 9) as usize % 3], [cell[0] as u8, cell[1] as u8, cell[N - 1] as u8])
    };
    terrain.write_cells(Grid::from_fn(Region::new(at(40, 90, 0), at(100, 140, 4)), grain).unwrap()).unwrap();
    let contents = |terrain: &Terrain<N>| {
        let mut all: Vec<_> = terrain
            .grid()
            .iter()
            .map(|(_, it)| it)
            .chain(terrain.particles().map(|it| it.contents))
            .map(|it| (it.material, it.color))
            .collect();
        all.sort();
        all
    };
    let before = contents(&terrain);
    for tick in 0..if N == 2 { 300 } else { 600 } {
        terrain.tick();
        assert!(contents(&terrain) == before, "tick {tick}");
    }
    assert!(terrain.ledger().removed.is_empty() && terrain.grid().filled_region().max[1] < 70);
}

fn one_drop_stays_one_drop<const N: usize>() {
    let mut terrain = stage::<N>(200, 100);
    terrain.set_cell(at(64, 90, 1), WATER).unwrap();
    settle(&mut terrain);
    assert_eq!(cells_of(&terrain, WATER), [at(64, 0, 1)]);
}

fn a_block_of_sand_falls_as_one_and_makes_a_pile<const N: usize>() {
    let mut terrain = stage::<N>(200, 200);
    terrain.deposit(block([90, 50], [110, 150]), SAND).unwrap();
    (0..24).for_each(|_| terrain.tick());
    let fallen = (terrain.settings().gravity / 3600.0 * 24.0 * 25.0 / 2.0).round() as i32;
    assert_eq!(terrain.grid().filled_region(), Region::new(at(90, 50 - fallen, 0), at(110, 150 - fallen, 4)));
    settle(&mut terrain);
    let heights: Vec<_> = (0..200).map(|x| levels(&terrain, SAND, x..x + 1).1).collect();
    assert!(
        heights.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 1) && (38..=45).contains(&heights[100]),
        "{heights:?}"
    );
}

fn a_centered_pour_stays_centered<const N: usize>() {
    for (middle, width) in [(64, 2), (64, 1), (81, 2), (81, 3)] {
        let mut terrain = Terrain::<N>::bounded(at(160, 70, 160)).unwrap();
        let spout =
            Shape::cuboid(at::<N, _>(middle - 1, 60, middle - 1), at(middle - 1 + width, 61, middle - 1 + width));
        for _ in 0..1600 / width {
            terrain.deposit(Brush::new(spout.clone()).air_only(), SAND).unwrap();
            terrain.tick();
        }
        settle(&mut terrain);
        for axis in (0..N).step_by(2) {
            let lean = mean(&cells_of(&terrain, SAND), axis) - f64::from(middle - 1) - f64::from(width) / 2.0;
            assert!(lean.abs() < if N == 2 { 1.5 } else { 0.4 }, "{lean} at {middle}, {width} wide");
        }
    }
}

fn smoke_rises_without_leaning_and_fades<const N: usize>() {
    for middle in [64, 81] {
        let mut terrain = Terrain::<N>::bounded(at(160, 200, 160)).unwrap();
        terrain
            .deposit(Shape::ball(at::<N, _>(middle, 30, middle), if N == 2 { 28 } else { 9 }), MaterialId::SMOKE)
            .unwrap();
        let start = terrain.grid().cell_count() as f64;
        (0..90).for_each(|_| terrain.tick());
        let smoke = cells_of(&terrain, MaterialId::SMOKE);
        assert!(
            (0..N).step_by(2).all(|axis| (mean(&smoke, axis) - f64::from(middle)).abs() < 1.5)
                && mean(&smoke, 1) > 45.0
        );
        assert!((smoke.len() as f64 / start - (-1f64).exp()).abs() < 0.03, "one lifetime leaves 1/e");
        settle(&mut terrain);
        assert_eq!(terrain.grid().cell_count(), 0);
    }
}

fn heavier_things_sink_through_lighter_liquids<const N: usize>() {
    let mut tank = stage::<N>(20, 100);
    let mut cork = MaterialDef::new("cork", RED);
    (cork.phase, cork.density) = (Phase::Powder, 0.3);
    let cork = tank.define_material(cork).unwrap();
    for layers in [[OIL, WATER, SAND], [cork, OIL, WATER]] {
        let mut terrain = tank.clone();
        for (y, material) in (0..).step_by(10).zip(layers) {
            terrain.deposit(block([0, y], [20, y + 10]), material).unwrap();
        }
        settle(&mut terrain);
        for (height, material) in [25.0, 15.0, 5.0].into_iter().zip(layers) {
            assert!((mean(&cells_of(&terrain, material), 1) - height).abs() < 0.5, "{material:?} in {layers:?}");
        }
    }
}

fn a_u_tube_finds_one_level_and_then_sleeps<const N: usize>() {
    for width in [1, 10] {
        let mut terrain = built::<N>(200, 200, &[[width, width, 200 - width, 200]]);
        terrain.deposit(Brush::new(block([0, 0], [200, 20])).air_only(), WATER).unwrap();
        terrain.deposit(block([0, 0], [width, 180]), WATER).unwrap();
        settle(&mut terrain);
        for arm in [0..width, 200 - width..200] {
            assert_eq!(levels(&terrain, WATER, arm), (100, 100));
        }
        let mut cursor = terrain.watch();
        drop(cursor.changes(&terrain));
        (0..20).for_each(|_| terrain.tick());
        assert!(terrain.is_quiet() && !terrain.is_flowing() && cursor.changes(&terrain).is_empty());
    }
}

fn a_thicker_liquid_spreads_more_slowly<const N: usize>() {
    let reaches = [WATER, OIL, MaterialId::LAVA].map(|liquid| {
        let mut terrain = stage::<N>(300, 64).with_preset(Preset::Pixels).unwrap();
        terrain.deposit(block([0, 0], [40, 50]), liquid).unwrap();
        (0..40).for_each(|_| terrain.tick());
        // Spray may have landed further on.
        let reach = (0..300).find(|&x| terrain.cell(at(x, 0, 1)).is_air()).unwrap();
        settle_within(&mut terrain, 3600);
        assert_eq!(levels(&terrain, liquid, 0..300), (6, 7));
        reach - 40
    });
    assert!(reaches[0] > reaches[1] * 5 / 4 && reaches[1] > reaches[2] * 2, "{reaches:?}");
}

fn carving_under_a_lake_drains_it<const N: usize>() {
    let mut terrain = built::<N>(200, 140, &[[0, 0, 2, 140], [0, 100, 200, 102]]);
    terrain.deposit(block([2, 102], [200, 112]), WATER).unwrap();
    terrain.deposit(block([80, 112], [90, 117]), SAND).unwrap();
    settle(&mut terrain);
    terrain.carve(block([150, 100], [200, 102])).unwrap();
    terrain.carve(block([10, 101], [12, 102])).unwrap();
    settle_within(&mut terrain, 3600);
    // The sand dams one side of the floor, so only the other runs dry, but for puddles.
    assert_eq!(terrain.tally(block([105, 103], [200, 140])).unwrap().count(WATER), 0);
    assert!(terrain.ledger().removed.count(WATER) == 0 && levels(&terrain, WATER, 2..80).1 > 102);
}

fn sleeping_equals_always_awake<const N: usize>() {
    for seed in seeds(if N == 2 { 6 } else { 1 }) {
        let mut rng = Rng::with_seed(seed);
        let mut sleeper = stage::<N>(520 / N as i32, 400 / N as i32);
        for _ in 0..120 / N {
            sleeper.fill(random_solid(&mut rng, sleeper.region(), 22).shape(), random_cell(&mut rng)).unwrap();
        }
        change_material(&mut sleeper, MaterialId::SMOKE, |smoke| {
            smoke.decay = Some(landslip::Transition::new(WATER, 0.1))
        });
        sleeper.mark_start();
        let mut awake = sleeper.clone();
        for tick in 0..500 {
            let cut = (tick > 250 && tick % 25 == 0).then(|| random_solid(&mut rng, sleeper.region(), 10).shape());
            for terrain in [&mut sleeper, &mut awake] {
                cut.iter().for_each(|cut| drop(terrain.carve(cut.clone())));
                terrain.tick();
            }
            // Any new definition has flow look at every chunk again.
            change_material(&mut awake, STONE, |_| {});
            assert!(
                sleeper.state_hash() == awake.state_hash() && sleeper.is_flowing() == awake.is_flowing(),
                "seed {seed}, tick {tick}"
            );
        }
    }
}

fn a_sleeping_column_falls_with_its_foot<const N: usize>() {
    let mut terrain = built::<N>(3, 400, &[[0, 0, 1, 400], [1, 0, 2, 10], [2, 0, 3, 400]]);
    terrain.deposit(block([1, 10], [2, 390]), SAND).unwrap();
    settle(&mut terrain);
    terrain.carve(block([1, 9], [2, 10])).unwrap();
    while terrain.cell(at(1, 9, 1)).is_air() {
        assert!(terrain.tick_count() < 10 && levels(&terrain, SAND, 1..2) == (390, 390));
        terrain.tick();
    }
    assert_eq!(levels(&terrain, SAND, 1..2), (389, 389));
}

fn flow_can_be_off_and_stepped_alone<const N: usize>() {
    let mut terrain = stage::<N>(16, 100).with_preset(Preset::Pixels).unwrap();
    terrain.configure(|settings| settings.flow = false).unwrap();
    terrain.set_cell(at(5, 50, 1), SAND).unwrap();
    settle(&mut terrain);
    assert_eq!(cells_of(&terrain, SAND), [at(5, 50, 1)]);
    (0..7).for_each(|_| terrain.step_flow());
    assert_eq!((cells_of(&terrain, SAND), terrain.tick_count(), terrain.is_flowing()), (vec![at(5, 47, 1)], 1, true));
}

fn what_flows_out_of_an_open_side_is_removed<const N: usize>() {
    for (side, material) in [(Side::Bottom, SAND), (Side::Right, WATER), (Side::Top, MaterialId::STEAM)] {
        let mut terrain = stage::<N>(64, 32);
        terrain.configure(|settings| settings.open_sides = vec![side]).unwrap();
        change_material(&mut terrain, material, |it| it.decay = None);
        let poured = terrain.deposit(block([44, 5], [64, 30]), material).unwrap().added.total();
        let left = settle(&mut terrain).into_iter().map(|event| match event {
            TerrainEvent::Left { side: by, tally: materials, .. } if by == side => materials.total(),
            other => panic!("{other:?}"),
        });
        let puddle = terrain.tally(block([0, 0], [64, 1])).unwrap().total();
        assert_eq!((left.sum::<u64>(), terrain.grid().cell_count()), (poured - puddle, puddle), "{side:?}");
    }
}

fn debris_in_a_covered_tank_loses_none_of_it<const N: usize>() {
    let mut terrain = falling(built::<N>(100, 60, &[[0, 0, 2, 32], [0, 30, 70, 32], [20, 20, 30, 30]]));
    terrain.deposit(Brush::new(block([0, 0], [100, 40])).air_only(), WATER).unwrap();
    terrain.deposit(block([2, 0], [100, 4]), SAND).unwrap();
    terrain.mark_start();
    terrain.loosen(block([20, 20], [30, 30])).unwrap();
    settle(&mut terrain);
    assert!(terrain.ledger().removed.is_empty() && terrain.cell(at(25, 4, 1)).material == STONE);
}

fn an_explosion_throws_water_that_lands_again<const N: usize>() {
    let mut terrain = stage::<N>(200, 200);
    terrain.deposit(block([0, 0], [200, 100]), WATER).unwrap();
    for y in [95, 20] {
        let thrown = terrain.explode(Explosion::new(at::<N, _>(100, y, 2), 15)).unwrap().removed.count(WATER);
        assert_eq!(terrain.particles().len() as u64, thrown);
        settle(&mut terrain);
        assert!(terrain.ledger().removed.is_empty() && levels(&terrain, WATER, 0..200) == (100, 100));
    }
}

fn a_game_can_ask_about_liquid<const N: usize>() {
    let mut terrain = built::<N>(64, 64, &[[40, 30, 64, 31]]);
    terrain.deposit(block([0, 0], [64, 10]), WATER).unwrap();
    terrain.deposit(block([0, 10], [64, 12]), OIL).unwrap();
    assert_eq!([2, 8, 20].map(|y| terrain.submerged_share(block([5, y], [9, y + 10])).unwrap()), [1.0, 0.4, 0.0]);
    let surface = |x: i32, y: i32| terrain.liquid_surface(at::<N, _>(x, y, 1)).unwrap();
    assert_eq!(
        [surface(5, 3), surface(5, 50), surface(50, 20), surface(50, 50)],
        [Some(12.0), Some(12.0), Some(12.0), None]
    );
}

#[cfg(feature = "parallel")]
#[test]
fn any_number_of_threads_gives_the_same_cells() {
    fn run<const N: usize>(size: [i32; N], threads: usize) -> u64 {
        let mut rng = Rng::with_seed(1);
        let mut terrain = Terrain::bounded(size).unwrap();
        let mut contents = |_| if rng.u8(..3) == 0 { random_cell(&mut rng) } else { Cell::AIR };
        terrain.write_cells(Grid::from_fn(terrain.region(), &mut contents).unwrap()).unwrap();
        terrain.deposit(Shape::ball([30; N], 12), MaterialId::FIRE).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| (0..20).for_each(|_| terrain.step_flow()));
        terrain.state_hash()
    }
    assert_eq!([run([640, 512], 2), run([640, 512], 5)], [run([640, 512], 1); 2]);
    assert_eq!([run([96, 64, 64], 2), run([96, 64, 64], 5)], [run([96, 64, 64], 1); 2]);
}

fn many_edits_far_from_a_pond_leave_it_quiet<const N: usize>() {
    let mut terrain = built::<N>(512, 64, &[[20, 0, 22, 20]]);
    terrain.deposit(block([0, 0], [20, 10]), WATER).unwrap();
    settle(&mut terrain);
    for edits in 0..600 {
        terrain.set_cell(at(300 + edits % 2 * 100, 0, 0), STONE).unwrap();
        assert!(terrain.is_quiet(), "after {edits} edits");
    }
}

fn water_runs_into_a_margin<const N: usize>() {
    let mut terrain = stage::<N>(8, 8);
    terrain.deposit(block([0, 0], [8, 6]), WATER).unwrap();
    settle(&mut terrain);
    let before = terrain.snapshot();
    terrain.add_margin(20).unwrap();
    assert_eq!(terrain.region(), Region::new(at(-20, 0, -20), at(28, 28, 24)));
    settle(&mut terrain);
    assert!(terrain.grid().filled_region().max[1] == 1 && terrain.grid().cell_count() == 48 * depth::<N>());
    terrain.restore(&before);
    assert!(terrain.region() == Region::of_size(at(8, 8, 4)) && terrain.add_margin(u32::MAX).is_err());
}
