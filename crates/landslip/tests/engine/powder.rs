//! Powder bears weight, and rides on pieces.

use landslip::prelude::*;
use landslip::{Grid, Path};

use crate::floating::{held, level, pool, vessel};
use crate::yard::*;

in_both_dimensions!(
    a_crate_rests_on_a_beach_and_falls_when_that_is_dug_away,
    a_boulder_dents_sand_and_stays_whole,
    sand_rides_on_a_plank_and_slides_off_when_it_tips,
    sand_weighs_a_raft_down,
    a_keg_of_any_height_falls_with_its_powder,
    a_post_on_sand_keeps_its_stump,
    a_post_on_sand_falls_when_its_foot_is_cut_away,
    a_hut_on_sand_falls_when_its_crooked_leg_is_cut_away,
    a_post_falls_when_it_is_cut_as_its_sand_is_dug_away,
    a_hook_that_settles_on_a_block_on_sand_is_not_left_hanging,
    two_heaps_that_slump_at_once_keep_their_own_grains,
    what_is_built_on_sand_stands_until_that_is_dug_away,
    sand_that_runs_out_of_a_floating_island_or_up_to_it_leaves_it_there,
    a_piece_sinks_through_powder_that_is_no_blocker,
    dust_lands_on_a_piece_and_goes_with_it,
    dust_gets_out_of_a_piece_that_lies_on_sand,
);

const SAND: MaterialId = MaterialId::SAND;
const WOOD: MaterialId = MaterialId::WOOD;
const STONE: MaterialId = MaterialId::STONE;

fn beach<const N: usize>() -> Terrain<N> {
    let mut terrain = yard([120, 140]);
    terrain.fill(across([0, 0], [120, 2]), STONE).unwrap();
    terrain.fill(across([0, 2], [120, 30]), SAND).unwrap();
    terrain.mark_start();
    terrain
}

fn bottom<const N: usize>(terrain: &Terrain<N>, id: DebrisId) -> f64 {
    piece(terrain, id).bounds().min[1]
}

fn dig<const N: usize>(terrain: &mut Terrain<N>, min: [i32; 2], max: [i32; 2]) {
    terrain.carve(Brush::new(across(min, max)).only(MaterialFilter::only([SAND]))).unwrap();
}

fn a_crate_rests_on_a_beach_and_falls_when_that_is_dug_away<const N: usize>() {
    let mut terrain = beach::<N>();
    let chest = prop(&mut terrain, block([50, 40], [70, 54], 14), WOOD);
    run_until_quiet(&mut terrain, 200);
    assert!((28.5..30.1).contains(&bottom(&terrain, chest)), "{}", bottom(&terrain, chest));
    dig(&mut terrain, [0, 2], [120, 20]);
    run_until_quiet(&mut terrain, 600);
    assert!((8.0..14.0).contains(&bottom(&terrain, chest)), "{}", bottom(&terrain, chest));
}

fn a_boulder_dents_sand_and_stays_whole<const N: usize>() {
    let dent = |height: i32| {
        let mut terrain = beach::<N>();
        let boulder = prop(&mut terrain, Shape::ball(point::<N>(60, 39 + height), 9), STONE);
        let cells = piece(&terrain, boulder).tally().total();
        run_until_quiet(&mut terrain, 600);
        assert!(terrain.ledger().removed.is_empty() && piece(&terrain, boulder).tally().total() == cells);
        39.0 - center(&terrain, boulder)[1]
    };
    let dents = [1, 25, 90].map(dent);
    assert!(dents[0] < 1.0 && dents[1] > 1.5 && dents[2] > dents[1] + 1.0 && dents[2] < 12.0, "{dents:?}");
}

fn sand_rides_on_a_plank_and_slides_off_when_it_tips<const N: usize>() {
    let mut terrain = unbreakable_ground::<N>([200, 120], |_| 2.0);
    let plank = prop(&mut terrain, block([20, 20], [70, 22], DEPTH), WOOD);
    terrain.drive_debris(plank, Path::new()).unwrap();
    terrain.deposit(block([40, 22], [50, 28], 8), SAND).unwrap();
    run_until_quiet(&mut terrain, 600);
    let sand = terrain.ledger().terrain.count(SAND);
    let path = Path::new().move_by(vector::<N>(0, 60), 1.0).move_by(vector::<N>(80, -20), 3.0);
    terrain.drive_debris(plank, path).unwrap();
    run_until_quiet(&mut terrain, 1000);
    assert_eq!(terrain.tally(across([110, 62], [140, 75])).unwrap().count(SAND), sand);
    terrain.drive_debris(plank, Path::new().turn_about(center(&terrain, plank), [0, 0, 1], -1.1, 2.0)).unwrap();
    run_until_quiet(&mut terrain, 2000);
    assert_eq!(terrain.tally(across([122, 2], [200, 30])).unwrap().count(SAND), sand);
}

fn a_keg_of_any_height_falls_with_its_powder<const N: usize>() {
    for height in [12, 30, 80] {
        let mut terrain = unbreakable_ground::<N>([60, 140], |_| 2.0);
        let keg = vessel(&mut terrain, [[20, 40], [40, 40 + height]], 2, true, [WOOD, MaterialId::GUNPOWDER]);
        let grains = held(&terrain, keg, MaterialId::GUNPOWDER);
        run_until_quiet(&mut terrain, 1000);
        assert!(bottom(&terrain, keg) < 2.5, "{height}: {}", bottom(&terrain, keg));
        assert_eq!(held(&terrain, keg, MaterialId::GUNPOWDER), grains, "{height}");
    }
}

fn sand_weighs_a_raft_down<const N: usize>() {
    let mut terrain = pool::<N>();
    terrain.change_material(WOOD, |wood| wood.density = 0.2).unwrap();
    let raft = prop(&mut terrain, block([30, 31], [90, 41], DEPTH - 4), WOOD);
    run_until_quiet(&mut terrain, 2000);
    let draft = |terrain: &Terrain<N>| level(terrain) - center(terrain, raft)[1] + 5.0;
    let before = draft(&terrain);
    terrain.deposit(Brush::new(block([45, 41], [75, 48], DEPTH - 12)).air_only(), SAND).unwrap();
    run_until_quiet(&mut terrain, 3000);
    assert!(draft(&terrain) > before + 1.5, "{before} {}", draft(&terrain));
}

fn a_post_on_sand_keeps_its_stump<const N: usize>() {
    let mut terrain = beach::<N>();
    terrain.fill(block([58, 30], [62, 110], 4), WOOD).unwrap();
    terrain.mark_start();
    terrain.carve(across([50, 34], [70, 50])).unwrap();
    run_until_quiet(&mut terrain, 1000);
    assert_eq!(terrain.cell(with_z::<N, _>([60, 31], DEPTH / 2)).material, WOOD);
    assert!(terrain.grid().iter().all(|(cell, _)| cell[1] < 50) && terrain.all_debris().len() > 0);
}

fn a_post_on_sand_falls_when_its_foot_is_cut_away<const N: usize>() {
    for bottom in [30, 26] {
        let mut terrain = beach::<N>();
        terrain.fill(block([58, 30], [62, 70], 4), WOOD).unwrap();
        terrain.mark_start();
        terrain.carve(across([50, bottom], [70, 40])).unwrap();
        run_until_quiet(&mut terrain, 1000);
        assert!(terrain.flatten().iter().all(|(cell, _)| cell[1] < 62), "{bottom}");
    }
}

fn a_hut_on_sand_falls_when_its_crooked_leg_is_cut_away<const N: usize>() {
    let mut terrain = beach::<N>();
    for [min, max] in [[[40, 30], [42, 36]], [[40, 36], [60, 38]], [[58, 38], [60, 50]], [[50, 50], [70, 60]]] {
        terrain.fill(block(min, max, 4), WOOD).unwrap();
    }
    terrain.mark_start();
    terrain.carve(across([30, 30], [70, 50])).unwrap();
    run_until_quiet(&mut terrain, 1000);
    assert!(terrain.flatten().iter().all(|(cell, _)| cell[1] < 50));
}

fn a_post_falls_when_it_is_cut_as_its_sand_is_dug_away<const N: usize>() {
    let mut terrain = beach::<N>();
    terrain.fill(block([58, 30], [62, 70], 4), WOOD).unwrap();
    terrain.mark_start();
    terrain.carve(across([50, 36], [70, 44])).unwrap();
    terrain.carve(across([50, 26], [70, 30])).unwrap();
    run_until_quiet(&mut terrain, 1000);
    assert!(terrain.flatten().iter().all(|(cell, _)| cell[1] < 66));
}

fn a_hook_that_settles_on_a_block_on_sand_is_not_left_hanging<const N: usize>() {
    let mut terrain = crate::scenes::falling(yard::<N>([120, 140]));
    terrain.fill(across([0, 0], [62, 30]), STONE).unwrap();
    terrain.fill(across([50, 20], [61, 30]), SAND).unwrap();
    terrain.fill(block([54, 30], [58, 36], 4), WOOD).unwrap();
    terrain.fill(block([54, 38], [70, 40], 4), MaterialId::STEEL).unwrap();
    terrain.fill(block([66, 20], [70, 40], 4), MaterialId::STEEL).unwrap();
    let hook = Brush::new(across([0, 0], [120, 50])).only(MaterialFilter::only([MaterialId::STEEL]));
    terrain.loosen(hook).unwrap();
    run_until_quiet(&mut terrain, 600);
    terrain.carve(Brush::new(across([0, 0], [120, 50])).only(MaterialFilter::only([SAND]))).unwrap();
    run_until_quiet(&mut terrain, 600);
    assert_eq!(terrain.survey().floating_cells, 0);
}

fn two_heaps_that_slump_at_once_keep_their_own_grains<const N: usize>() {
    let mut terrain = unbreakable_ground::<N>([120, 140], |_| 2.0);
    terrain.fill(across([0, 50], [120, 52]), STONE).unwrap();
    terrain.fill(block([30, 2], [50, 40], 12), SAND).unwrap();
    terrain.fill(block([40, 52], [70, 80], 20), MaterialId::GUNPOWDER).unwrap();
    run_until_quiet(&mut terrain, 2000);
    assert_eq!(terrain.tally(across([0, 50], [120, 140])).unwrap().count(SAND), 0);
}

fn what_is_built_on_sand_stands_until_that_is_dug_away<const N: usize>() {
    // The sand is taken from just under it, from deep down, and by a hole in the floor of its bed.
    for [min, max] in [[[40, 24], [80, 30]], [[0, 2], [120, 12]], [[0, 0], [0, 0]]] {
        let mut terrain = beach::<N>();
        terrain.fill(block([50, 30], [70, 50], 12), MaterialId::BRICK).unwrap();
        terrain.mark_start();
        dig(&mut terrain, [0, 25], [10, 30]);
        run_until_quiet(&mut terrain, 600);
        assert_eq!(terrain.all_debris().len(), 0);
        dig(&mut terrain, min, max);
        if min == max {
            terrain.configure(|settings| settings.open_sides = vec![landslip::Side::Bottom]).unwrap();
            terrain.carve(across([56, 0], [64, 2])).unwrap();
        }
        run_until_quiet(&mut terrain, 4000);
        assert_eq!(terrain.flatten().iter().filter(|(cell, _)| cell[1] >= 49).count(), 0, "{min:?}");
    }
}

fn sand_that_runs_out_of_a_floating_island_or_up_to_it_leaves_it_there<const N: usize>() {
    let mut terrain = unbreakable_ground::<N>([120, 140], |_| 2.0);
    terrain.fill(across([30, 16], [90, 70]), STONE).unwrap();
    terrain.fill(across([34, 30], [50, 60]), SAND).unwrap();
    terrain.mark_start();
    terrain.carve(across([28, 30], [34, 36])).unwrap();
    run_until_quiet(&mut terrain, 3000);
    assert!(terrain.tally(across([0, 2], [120, 16])).unwrap().count(SAND) > 100 && terrain.all_debris().len() == 0);
}

fn a_piece_sinks_through_powder_that_is_no_blocker<const N: usize>() {
    let mut terrain = beach::<N>();
    terrain.configure(|it| (it.debris_blockers, it.breaking) = (MaterialFilter::SOLID, false)).unwrap();
    let chest = prop(&mut terrain, block([50, 40], [70, 54], 14), WOOD);
    run_until_quiet(&mut terrain, 1000);
    assert!(bottom(&terrain, chest) < 2.5 && terrain.ledger().removed.is_empty());
}

fn dust_lands_on_a_piece_and_goes_with_it<const N: usize>() {
    for is_moving in [false, true] {
        let mut terrain = unbreakable_ground::<N>([120, 140], |_| 2.0);
        let shelf = prop(&mut terrain, block([10, 40], [110, 43], DEPTH), WOOD);
        let path = if is_moving { Path::new().move_by(vector::<N>(0, 30), 2.0) } else { Path::new() };
        terrain.drive_debris(shelf, path).unwrap();
        terrain.fill(block([55, 80], [65, 88], 6), STONE).unwrap();
        terrain.mark_start();
        let stone = terrain.tally(across([0, 50], [120, 140])).unwrap().total();
        terrain.explode(Explosion::new(point::<N>(60, 84), 12).with_dust(1).with_speed(5)).unwrap();
        run_until_quiet(&mut terrain, 1000);
        assert_eq!(piece(&terrain, shelf).tally().count(STONE), stone, "{is_moving}");
    }
}

fn dust_gets_out_of_a_piece_that_lies_on_sand<const N: usize>() {
    let mut terrain = beach::<N>();
    let mut grit = terrain.materials().get(SAND).unwrap().clone();
    (grit.name, grit.rubble) = ("grit".into(), landslip::Rubble::Other(STONE));
    let grit = terrain.define_material(grit).unwrap();
    prop(&mut terrain, block([50, 30], [70, 44], 14), WOOD);
    run_until_quiet(&mut terrain, 200);
    let grains = Stamp::new(Grid::from_fn(Region::of_size([2; N]), |_| grit).unwrap());
    terrain.spawn_debris(Shape::stamp(grains, point::<N>(58, 36)), [0.0; N]).unwrap();
    run_until_quiet(&mut terrain, 400);
    assert_eq!(terrain.ledger().added.count(STONE), 1 << N);
}
