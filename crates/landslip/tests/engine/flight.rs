//! How pieces move and land.

use fastrand::Rng;
use landslip::prelude::*;
use landslip::{Motion, Side};
use landslip_testing::seeds;

use crate::plain::Cells;
use crate::scenes::*;

in_both_dimensions!(
    a_piece_falls_by_gravity_and_rejoins_flush,
    buried_ore_and_colors_survive_a_fall,
    an_l_falls_around_a_pillar_and_rests_on_it,
    nothing_passes_a_shelf_one_cell_thick,
    a_piece_slides_down_a_wall,
    pieces_pile_on_each_other,
    a_stack_lands_at_the_speed_that_it_fell_with,
    a_tall_stack_lands_at_once_and_a_short_one_a_piece_a_tick,
    a_fast_piece_never_overtakes_a_slow_one,
    a_ring_inside_a_ring_falls_with_it,
    random_pieces_never_overlap_or_lose_a_cell,
    a_piece_sinks_through_water_onto_sand_and_loses_none_of_it,
    sand_that_is_pushed_round_a_ledge_lies_side_by_side,
    the_filter_decides_what_stops_a_piece,
    a_piece_inside_solid_cells_lands_at_once,
    what_leaves_by_an_open_side_is_removed,
    what_has_landed_can_fall_again,
    vanishing_pieces_are_counted_as_removed,
    advance_runs_the_ticks_that_are_due,
);

#[track_caller]
fn assert_stands_as<const N: usize>(terrain: &Terrain<N>, boxes: &[[i32; 4]]) {
    let size = terrain.region().size();
    assert_eq!(terrain.grid(), built::<N>(size[0], size[1], boxes).grid(), "{:?}", terrain.grid().filled_region());
}

fn a_piece_falls_by_gravity_and_rejoins_flush<const N: usize>() {
    for (cell_size, terminal, speed) in [(1.0, 900.0, 400.0), (0.25, 900.0, 400.0), (1.0, 100.0, 100.0)] {
        let mut terrain = falling(built::<N>(64, 300, &[[0, 0, 64, 10], [20, 210, 30, 220]]));
        terrain.configure(|settings| settings.terminal_speed = terminal).unwrap();
        let mut terrain = terrain.with_cell_size(cell_size).unwrap();
        terrain.extract_unanchored();
        let events = settle(&mut terrain);
        assert_stands_as(&terrain, &[[0, 0, 64, 10], [20, 10, 30, 20]]);
        let [impact] = impacts(&events)[..] else { panic!("{events:?}") };
        assert!((impact.speed / cell_size - speed).abs() < 7.0, "{}", impact.speed);
        assert!(terrain.tick_count().abs_diff(if speed == 400.0 { 60 } else { 127 }) <= 1, "{}", terrain.tick_count());
        assert_eq!([impact.point[0], impact.point[1]], [25.0 * cell_size, 10.0 * cell_size]);
        assert!((impact.mass - 260.0 * depth::<N>() as f64 * cell_size.powi(N as i32)).abs() < 1e-9);
        assert_eq!((impact.tally.count(STONE), impact.shattered), (100 * depth::<N>(), false));
        assert!(impact.cells().all(|(cell, contents)| (10..20).contains(&cell[1]) && terrain.cell(cell) == contents));
    }
}

fn buried_ore_and_colors_survive_a_fall<const N: usize>() {
    let mut terrain = falling(built::<N>(200, 200, &[[30, 77, 150, 150]]));
    terrain.deposit(Shape::cuboid(at::<N, _>(60, 90, 1), at(70, 130, 3)), MaterialId::CRYSTAL).unwrap();
    terrain.recolor(Shape::ball(at::<N, _>(100, 100, 2), 35), RED).unwrap();
    let before = terrain.grid().read(terrain.grid().filled_region()).unwrap();
    terrain.extract_unanchored();
    settle(&mut terrain);
    assert!(terrain.grid().read(Region::new(at(30, 0, 0), at(150, 73, 4))).unwrap() == before);
}

fn an_l_falls_around_a_pillar_and_rests_on_it<const N: usize>() {
    let pillar = [20, 0, 30, 40];
    let mut terrain = falling(built::<N>(64, 128, &[pillar, [10, 100, 35, 105], [30, 75, 35, 100]]));
    terrain.extract_unanchored();
    settle(&mut terrain);
    assert_stands_as(&terrain, &[pillar, [10, 40, 35, 45], [30, 15, 35, 40]]);
}

fn nothing_passes_a_shelf_one_cell_thick<const N: usize>() {
    for (speed, tick_length) in
        [(1.0, 1.0 / 60.0), (900.0, 1.0 / 60.0), (1e9, 1.0 / 60.0), (5000.0, 0.5), (1e9, 3600.0)]
    {
        let shelf = [0, 100, 16, 101];
        let mut terrain = falling(built::<N>(16, 600, &[shelf]));
        terrain.configure(|it| (it.terminal_speed, it.tick_length) = (1e9, tick_length)).unwrap();
        throw(&mut terrain, [4, 590, 5, 591], [0.0, -speed]);
        settle(&mut terrain);
        assert_stands_as(&terrain, &[shelf, [4, 101, 5, 102]]);

        terrain.configure(|settings| settings.landing = Landing::Shatter).unwrap();
        throw(&mut terrain, [8, 590, 12, 594], [speed, -speed]);
        settle(&mut terrain);
        assert_eq!(terrain.grid().filled_region().min[1], 100, "dust fell through");
    }
}

fn a_piece_slides_down_a_wall<const N: usize>() {
    let wall = [60, 0, 61, 200];
    let mut terrain = falling(built::<N>(100, 200, &[wall]));
    throw(&mut terrain, [10, 150, 14, 154], [800.0, 0.0]);
    throw(&mut terrain, [80, 150, 84, 154], [800.0, 300.0]);
    settle(&mut terrain);
    assert_stands_as(&terrain, &[wall, [56, 0, 60, 4], [96, 0, 100, 4]]);
}

fn pieces_pile_on_each_other<const N: usize>() {
    let mut terrain = falling(stage::<N>(16, 200));
    for y in [100, 50, 103, 106, 150] {
        throw(&mut terrain, [4, y, 8, y + 3], [0.0; 2]);
    }
    let events = settle(&mut terrain);
    assert_stands_as(&terrain, &[[4, 0, 8, 15]]);
    assert!(impacts(&events).iter().all(|impact| impact.speed > 150.0));
}

fn a_stack_lands_at_the_speed_that_it_fell_with<const N: usize>() {
    let mut terrain = falling(stage::<N>(16, 200));
    for slab in 0..40 {
        throw(&mut terrain, [4, 1 + 2 * slab, 8, 3 + 2 * slab], [0.0; 2]);
    }
    let speeds: Vec<_> = impacts(&settle(&mut terrain)).iter().map(|impact| impact.speed.round()).collect();
    assert_eq!(speeds, [27.0; 40]);
}

fn a_tall_stack_lands_at_once_and_a_short_one_a_piece_a_tick<const N: usize>() {
    for (slabs, expected_ticks) in [(32, 32), (33, 1), (1000, 1)] {
        let mut terrain = falling(stage::<N>(16, 2100));
        for slab in 0..slabs {
            throw(&mut terrain, [4, 9 + 2 * slab, 8, 11 + 2 * slab], [0.0; 2]);
        }
        let mut ticks_with_landings = 0;
        while !terrain.is_quiet() {
            terrain.tick();
            ticks_with_landings += u32::from(!impacts(terrain.events()).is_empty());
        }
        assert_eq!(ticks_with_landings, expected_ticks);
        assert_eq!(terrain.grid(), built::<N>(16, 2100, &[[4, 0, 8, 2 * slabs]]).grid());
        assert!(terrain.ledger().is_balanced());
    }
}

fn a_fast_piece_never_overtakes_a_slow_one<const N: usize>() {
    let mut terrain = falling(stage::<N>(16, 400));
    let slow = throw(&mut terrain, [4, 300, 8, 301], [0.0; 2]);
    let fast = throw(&mut terrain, [4, 330, 8, 333], [0.0, -800.0]);
    (0..6).for_each(|_| terrain.tick());
    let [slow, fast] = [slow, fast].map(|id| terrain.debris(id).unwrap());
    assert!(fast.bounds().min[1] > slow.bounds().min[1]);
    // They share their momentum: three parts at 800 and one at rest, and six ticks of gravity.
    assert!((slow.velocity()[1] + 640.0).abs() < 1e-6, "{:?}", slow.velocity());
}

fn a_ring_inside_a_ring_falls_with_it<const N: usize>() {
    let ring = |y: i32| [[10, y, 30, y + 2], [10, y + 18, 30, y + 20], [10, y, 12, y + 20], [28, y, 30, y + 20]];
    let mut terrain = falling(built::<N>(40, 200, &ring(150)));
    terrain.extract_unanchored();
    // It fills the hole, so neither can move a cell without the other.
    throw(&mut terrain, [12, 152, 28, 168], [0.0, 30.0]);
    settle(&mut terrain);
    assert_stands_as(&terrain, &[[10, 0, 30, 20]]);
    assert!(terrain.tick_count() < 65, "{}", terrain.tick_count());
}

fn random_pieces_never_overlap_or_lose_a_cell<const N: usize>() {
    for seed in seeds(15) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = falling(jumble::<N>(&mut rng));
        change_material(&mut terrain, STONE, |stone| stone.fracture = Fracture::Chunks(6));
        terrain.configure(|settings| settings.fracture_speed = 60.0).unwrap();
        // Every piece has to end on solid cells, so nothing floats, reacts or stands on sand.
        terrain.configure(|it| (it.tangible, it.debris_blockers) = (false, MaterialFilter::SOLID)).unwrap();
        let solid = terrain.survey().solid_cells;
        for id in terrain.extract_unanchored().iter().flat_map(|island| &island.debris) {
            terrain.push_debris(*id, [(); N].map(|()| rng.i32(-200..200))).unwrap();
        }
        // The liquids have a minute in which to sleep.
        let events = settle_within(&mut terrain, 3600);
        let landed: Vec<_> = impacts(&events).iter().flat_map(|impact| impact.cells().map(|(cell, _)| cell)).collect();
        assert_eq!(Cells::from_iter(landed.iter().copied()).len(), landed.len(), "{seed}");
        assert_eq!((terrain.survey().solid_cells, terrain.survey().floating_cells), (solid, 0), "{seed}");
    }
}

fn a_piece_sinks_through_water_onto_sand_and_loses_none_of_it<const N: usize>() {
    let mut terrain = falling(stage::<N>(16, 100));
    terrain.deposit(block([0, 0], [16, 3]), MaterialId::SAND).unwrap();
    terrain.deposit(block([0, 3], [16, 20]), Cell::colored(MaterialId::WATER, RED)).unwrap();
    throw(&mut terrain, [4, 60, 8, 65], [0.0; 2]);
    settle(&mut terrain);
    assert_eq!(terrain.tally(block([4, 3], [8, 8])).unwrap().count(STONE), 20 * depth::<N>());
    assert!(terrain.ledger().removed.is_empty());
    assert_eq!(terrain.cell(at(5, 20, 1)), Cell::colored(MaterialId::WATER, RED));
}

fn sand_that_is_pushed_round_a_ledge_lies_side_by_side<const N: usize>() {
    let mut terrain = falling(built::<N>(64, 40, &[[0, 10, 20, 12]]));
    terrain.deposit(block([0, 0], [64, 10]), MaterialId::SAND).unwrap();
    terrain.configure(|it| (it.flow, it.tangible, it.debris_blockers) = (false, false, MaterialFilter::SOLID)).unwrap();
    throw(&mut terrain, [4, 1, 8, 4], [0.0; 2]);
    (0..30).for_each(|_| terrain.tick());
    let sand = |from, to| terrain.tally(block(from, to)).unwrap().count(MaterialId::SAND) / depth::<N>();
    assert_eq!([sand([0, 10], [64, 40]), sand([20, 10], [28, 11])], [12, 8]);
}

fn the_filter_decides_what_stops_a_piece<const N: usize>() {
    let mut terrain = falling(stage::<N>(16, 100));
    terrain.deposit(block([0, 0], [8, 30]), MaterialId::LEAVES).unwrap();
    terrain.deposit(block([8, 0], [16, 30]), MaterialId::SAND).unwrap();
    terrain.configure(|settings| settings.flow = false).unwrap();
    let blockers = MaterialFilter::SOLID.without(MaterialId::LEAVES).with(MaterialId::SAND);
    terrain.configure(|settings| settings.debris_blockers = blockers).unwrap();
    throw(&mut terrain, [2, 60, 4, 62], [0.0; 2]);
    let on_sand = throw(&mut terrain, [10, 60, 12, 62], [0.0; 2]);
    (0..100).for_each(|_| terrain.tick());
    assert_eq!(terrain.cell(at(2, 0, 0)).material, STONE);
    assert_eq!(terrain.ledger().removed.count(MaterialId::LEAVES), 4 * depth::<N>());
    assert_eq!(terrain.debris(on_sand).unwrap().bounds().min[1], 30.0, "sand holds nothing, so it does not rejoin");
}

fn a_piece_inside_solid_cells_lands_at_once<const N: usize>() {
    let mut terrain = falling(built::<N>(64, 100, &[[0, 0, 10, 50]]));
    throw(&mut terrain, [8, 40, 12, 42], [100.0, 0.0]);
    throw(&mut terrain, [30, 80, 34, 82], [0.0; 2]);
    terrain.deposit(block([30, 0], [31, 90]), STONE).unwrap();
    terrain.tick();
    assert_eq!(impacts(terrain.events()).iter().map(|impact| impact.speed).collect::<Vec<_>>(), [0.0; 2]);
    assert_stands_as(&terrain, &[[0, 0, 10, 50], [8, 40, 12, 42], [30, 80, 34, 82], [30, 0, 31, 90]]);
    assert!(terrain.ledger().is_balanced() && terrain.ledger().removed.total() == 6 * depth::<N>());
}

fn what_leaves_by_an_open_side_is_removed<const N: usize>() {
    let left_by = |events: &[TerrainEvent<N>]| -> Vec<_> {
        let left = events.iter().filter_map(|event| match event {
            TerrainEvent::Left { side, tally: materials, .. } => Some((*side, materials.total() / depth::<N>())),
            _ => None,
        });
        left.collect()
    };
    for (side, velocity) in [(Side::Bottom, [0.0; 2]), (Side::Left, [-400.0, 0.0]), (Side::Top, [0.0, 800.0])] {
        let mut terrain = falling(stage::<N>(40, 100));
        terrain.configure(|settings| settings.open_sides = vec![side]).unwrap();
        throw(&mut terrain, [10, 50, 14, 53], velocity);
        assert_eq!(left_by(&settle(&mut terrain)), [(side, 12)]);
        assert_eq!(terrain.ledger().removed, terrain.ledger().added);
    }

    // This one comes down half outside, on a foot that is.
    let mut terrain = falling(built::<N>(40, 100, &[[30, 60, 40, 62], [38, 50, 40, 60]]));
    terrain.configure(|settings| settings.open_sides = vec![Side::Right]).unwrap();
    let id = terrain.extract_unanchored()[0].debris[0];
    terrain.push_debris(id, at::<N, _>(10, 0, 0)).unwrap();
    assert_eq!(left_by(&settle(&mut terrain)), [(Side::Right, 30)]);
    assert_stands_as(&terrain, &[[35, 0, 40, 2]]);
}

fn what_has_landed_can_fall_again<const N: usize>() {
    let mut terrain = falling(built::<N>(32, 100, &[[10, 0, 12, 30]]));
    throw(&mut terrain, [5, 60, 20, 62], [0.0; 2]);
    settle(&mut terrain);
    terrain.carve(block([10, 0], [12, 30])).unwrap();
    settle(&mut terrain);
    assert_stands_as(&terrain, &[[5, 0, 20, 2]]);
}

fn vanishing_pieces_are_counted_as_removed<const N: usize>() {
    let mut terrain = falling(built::<N>(32, 100, &[[10, 0, 12, 30]]));
    terrain.configure(|settings| settings.motion = Motion::Vanish).unwrap();
    terrain.carve(block([10, 5], [12, 6])).unwrap();
    terrain.tick();
    assert!(terrain.is_quiet() && islands(terrain.events())[0].debris.is_empty());
    assert_eq!(terrain.ledger().removed.total(), 50 * depth::<N>());
}

fn advance_runs_the_ticks_that_are_due<const N: usize>() {
    let mut ticked = falling(stage::<N>(16, 400));
    let id = throw(&mut ticked, [4, 390, 8, 394], [0.0; 2]);
    throw(&mut ticked, [10, 1, 12, 3], [0.0; 2]);
    let mut framed = ticked.clone();
    let (mut heights, mut landings) = (Vec::new(), 0);
    for _ in 0..144 {
        framed.advance(1.0 / 144.0).unwrap();
        heights.push(framed.debris(id).unwrap().pose().position[1]);
        landings += impacts(framed.events()).len();
    }
    (0..60).for_each(|_| ticked.tick());
    assert_eq!((framed.state_hash(), landings), (ticked.state_hash(), 1));
    assert_eq!(heights[0], 392.0);
    // It moves in every frame, by no less than in the one before.
    let steps: Vec<_> = heights[2..].windows(2).map(|pair| pair[0] - pair[1]).collect();
    assert!(steps[0] > 0.0 && steps.is_sorted_by(|a, b| a - 1e-6 <= *b), "{steps:?}");

    throw(&mut framed, [0, 0, 2, 2], [0.0; 2]);
    assert_eq!((framed.advance(10.0), impacts(framed.events()).len()), (Ok(8), 1));
    assert_eq!((framed.advance(0.0), framed.events().len()), (Ok(0), 0));
}
