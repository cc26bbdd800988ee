//! Queries, edits and exports meet the pieces that are at rest.

use fastrand::Rng;
use landslip::prelude::*;
use landslip::{DebrisChange, Grid, Path, Pose, Tint};
use landslip_testing::seeds;

use crate::scenes::{RED, STONE, at, block, built, depth, settle};

pub const WOOD: MaterialId = MaterialId::WOOD;
const AIR: MaterialId = MaterialId::AIR;
const SOLID: MaterialFilter = MaterialFilter::SOLID;

in_both_dimensions!(
    every_query_meets_a_sleeper_and_none_meets_a_piece_in_flight,
    a_piece_that_is_cut_where_it_lies_stays_part_of_the_world,
    casts_find_the_nearest_of_many_sleepers,
    a_box_stands_on_a_turned_sleeper_and_slides_off_it,
    a_deposit_goes_around_what_it_may_not_replace,
    an_edit_that_replaces_takes_a_sleepers_cells,
    a_brush_for_one_material_replaces_it_in_a_sleeper,
    a_brush_for_the_terrain_only_leaves_a_sleeper_alone,
    loosening_cuts_a_sleeper_apart,
    recoloring_a_sleeper_does_not_wake_it,
    an_explosion_scorches_wakes_and_turns_what_it_reaches,
    a_cursor_sees_each_change_to_a_sleeper_once,
    a_change_to_a_sleeper_is_saved_undone_and_redone,
    flattening_lays_pieces_and_dust_with_no_holes,
);

/// A floor ten cells thick.
pub fn yard<const N: usize>() -> Terrain<N> {
    built(160, 100, &[[0, 0, 160, 10]])
}

/// A box of wood, left to go to sleep.
#[track_caller]
pub fn lay<const N: usize>(terrain: &mut Terrain<N>, min: [i32; 2], max: [i32; 2]) -> DebrisId {
    let id = terrain.spawn_prop(block(min, max), WOOD, [0; N]).unwrap()[0];
    settle(terrain);
    assert!(is_asleep(terrain, id));
    id
}

/// A box of wood that is held turned about z, as a door is, and sleeps there.
#[track_caller]
pub fn hold<const N: usize>(terrain: &mut Terrain<N>, size: [i32; 2], [x, y]: [f64; 2], angle: f64) -> DebrisId {
    let id = terrain.spawn_prop(block([1, 50], [1 + size[0], 50 + size[1]]), WOOD, [0; N]).unwrap()[0];
    terrain.drive_debris(id, Path::new()).unwrap();
    terrain.set_debris_pose(id, Pose::at(at(x, y, 2.0)).with_angle(angle)).unwrap();
    settle(terrain);
    assert!(is_asleep(terrain, id));
    id
}

pub fn is_asleep<const N: usize>(terrain: &Terrain<N>, id: DebrisId) -> bool {
    terrain.debris(id).is_some_and(|piece| piece.is_asleep())
}

fn material<const N: usize>(terrain: &Terrain<N>, x: f64, y: f64) -> MaterialId {
    terrain.material_at(at(x, y, 1.5)).unwrap()
}

fn every_query_meets_a_sleeper_and_none_meets_a_piece_in_flight<const N: usize>() {
    let mut terrain = yard::<N>();
    let id = lay(&mut terrain, [50, 10], [80, 20]);
    let flying = terrain.spawn_prop(block([50, 60], [80, 70]), STONE, [0; N]).unwrap()[0];
    terrain.tick();

    assert_eq!((material(&terrain, 65.5, 15.5), material(&terrain, 65.5, 65.5)), (WOOD, AIR));
    assert!(terrain.cell(at(65, 15, 1)).is_air());
    let above = at(65.5, 90.0, 2.0);
    let hits = [
        terrain.surface_below(above, SOLID),
        terrain.sweep_ball(above, 1, at(0, -90, 0), SOLID),
        terrain.sweep_cuboid(above, [2; N], at(0, -90, 0), SOLID),
    ];
    for hit in hits.map(|hit| hit.unwrap().unwrap()) {
        assert!(hit.debris == Some(id) && (hit.point[1] - 20.0).abs() < 0.3, "{hit:?}");
        assert_eq!(terrain.debris(id).unwrap().grid().get(hit.cell).material, WOOD);
    }
    assert_eq!(terrain.surface_below(above, SOLID.and_debris()).unwrap().unwrap().debris, Some(flying));
    assert_eq!(terrain.surface_below(above, SOLID.without(WOOD)).unwrap().unwrap().debris, None);

    let (low, high) = (block([60, 12], [70, 18]), block([60, 62], [70, 68]));
    assert!(terrain.overlaps(low.clone(), SOLID).unwrap() && !terrain.overlaps(high, SOLID).unwrap());
    assert_eq!(terrain.debris_overlapping(block([60, 12], [70, 68]), SOLID).unwrap(), [id, flying]);
    assert_eq!(terrain.tally(low).unwrap().count(WOOD), 60 * depth::<N>());
    assert_eq!(terrain.tally(block([0, 10], [160, 100])).unwrap().total(), 300 * depth::<N>());
    assert!(terrain.normal_at(at(65, 20, 2), 2, SOLID).unwrap().unwrap()[1] > 0.99);
    let floor = terrain.sample(Column::from((65.5, 1.5)), None).unwrap();
    assert_eq!((floor.height, floor.material), (20.0, WOOD));
}

fn a_piece_that_is_cut_where_it_lies_stays_part_of_the_world<const N: usize>() {
    let mut terrain = yard::<N>();
    let id = lay(&mut terrain, [50, 10], [80, 20]);
    terrain.carve(block([50, 17], [53, 20])).unwrap();
    assert!(!is_asleep(&terrain, id));
    while !terrain.is_quiet() {
        assert_eq!(material(&terrain, 65.5, 15.5), WOOD);
        assert_eq!(terrain.surface_below(at(65, 90, 2), SOLID).unwrap().unwrap().debris, Some(id));
        terrain.tick();
    }
}

fn casts_find_the_nearest_of_many_sleepers<const N: usize>() {
    for seed in seeds(10) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = built::<N>(400, 300, &[[0, 0, 400, 10]]);
        let mut alone = Vec::new();
        for number in 0..20 {
            let center = [40.0 + 75.0 * f64::from(number % 5), 100.0 + 55.0 * f64::from(number / 5)];
            let (size, angle) = ([rng.i32(2..45), rng.i32(1..12)], 6.0 * rng.f64());
            hold(&mut terrain, size, center, angle);
            alone.push(built::<N>(400, 300, &[[0, 0, 400, 10]]));
            hold(alone.last_mut().unwrap(), size, center, angle);
        }
        let mut met = 0;
        for _ in 0..200 {
            let (from, way) =
                (at(400.0 * rng.f64(), 300.0 * rng.f64(), 2.0), at(rng.f64() - 0.5, rng.f64() - 0.5, 0.0));
            let casts = |terrain: &Terrain<N>| {
                let motion = way.map(|part| part * 500.0);
                let ray = terrain.cast_ray(from, way, f64::INFINITY, SOLID);
                [ray, terrain.sweep_ball(from, 1.5, motion, SOLID), terrain.sweep_cuboid(from, [3; N], motion, SOLID)]
                    .map(|hit| hit.unwrap().map_or(f64::INFINITY, |hit| hit.distance))
            };
            let nearest = |all: [f64; 3], own: [f64; 3]| [0, 1, 2].map(|kind| all[kind].min(own[kind]));
            assert_eq!(casts(&terrain), alone.iter().map(casts).reduce(nearest).unwrap(), "seed {seed}");
            met +=
                usize::from(terrain.cast_ray(from, way, 500, SOLID).unwrap().is_some_and(|hit| hit.debris.is_some()));
        }
        assert!(met > 20, "only {met} rays met a piece");
    }
}

fn a_box_stands_on_a_turned_sleeper_and_slides_off_it<const N: usize>() {
    let mut terrain = yard::<N>();
    hold(&mut terrain, [40, 6], [80.0, 50.0], 0.6);
    let size = at(6, 14, 2);
    let down = terrain.sweep_cuboid(at(80, 90, 2), size, at(0, -60, 0), SOLID).unwrap().unwrap();
    // The top of the plank is 3.6 above its middle, and rises by 2 more to the box's corner.
    assert!((down.point[1] - 55.6).abs() < 1.0, "{down:?}");
    let standing = at(80.0, 90.0 - down.distance, 2.0);
    assert_eq!(terrain.sweep_cuboid(standing, size, at(-9, 0, 0), SOLID).unwrap(), None);
}

fn a_deposit_goes_around_what_it_may_not_replace<const N: usize>() {
    let mut terrain = yard::<N>();
    let id = hold(&mut terrain, [30, 8], [80.0, 40.0], 0.5);
    let around = block([60, 10], [100, 60]);
    for brush in [Brush::new(around.clone()).air_only(), Brush::new(around).with_power(0)] {
        let mut terrain = terrain.clone();
        let before = terrain.clone();
        let edited = terrain.deposit(brush, STONE).unwrap();
        assert!(edited.removed.is_empty() && is_asleep(&terrain, id) && terrain.ledger().is_balanced());
        for cell in Region::<N>::new(at(60, 10, 0), at(100, 60, 4)).cells() {
            let was_air = before.material_at(before.cell_center(cell)).unwrap() == AIR;
            assert_eq!(terrain.cell(cell).material, if was_air { STONE } else { AIR }, "{cell:?}");
        }
    }
}

fn an_edit_that_replaces_takes_a_sleepers_cells<const N: usize>() {
    let mut start = yard::<N>();
    hold(&mut start, [30, 8], [80.0, 40.0], 0.5);
    let region = Region::new(at(80, 10, 0), at(100, 60, 4));
    let shape = || block([80, 10], [100, 60]);
    let dirt = Grid::from_fn(region, |_| MaterialId::DIRT).unwrap();
    for way in 0..6 {
        let mut terrain = start.clone();
        let edited = match way {
            0 => terrain.deposit(Brush::new(shape()).list_cells(), MaterialId::DIRT),
            1 => terrain.fill(shape(), MaterialId::DIRT),
            2 => terrain.stamp(Shape::stamp(Stamp::new(dirt.clone()), region.min)),
            3 => terrain.write_cells(dirt.clone()),
            4 => terrain.fill(shape(), AIR),
            _ => terrain.write_cells(Grid::new(region).unwrap()),
        };
        let (edited, ledger) = (edited.unwrap(), terrain.ledger());
        let taken = edited.removed.count(WOOD);
        assert!((120..130).contains(&(taken / depth::<N>())), "{way}: {taken}");
        assert!(ledger.is_balanced() && ledger.debris.count(WOOD) + taken == 240 * depth::<N>());
        assert_eq!(edited.removed_cells.len() as u64, if way == 0 { taken } else { 0 });
        assert_eq!(edited.added.total(), if way < 4 { region.cell_count() } else { 0 });
        let expected = if way < 4 { MaterialId::DIRT } else { AIR };
        assert!(region.cells().all(|cell| terrain.material_at(terrain.cell_center(cell)) == Ok(expected)), "{way}");
    }
}

fn a_brush_for_one_material_replaces_it_in_a_sleeper<const N: usize>() {
    let mut terrain = yard::<N>();
    lay(&mut terrain, [50, 10], [80, 20]);
    let brush = Brush::new(block([70, 0], [100, 40])).only(MaterialFilter::only([WOOD]));
    let edited = terrain.deposit(brush, MaterialId::DIRT).unwrap();
    assert_eq!([edited.removed.total(), edited.added.total()], [100 * depth::<N>(); 2]);
    let row = [65.5, 75.5, 85.5].map(|x| material(&terrain, x, 15.5));
    assert!(row == [WOOD, MaterialId::DIRT, AIR] && terrain.ledger().is_balanced(), "{row:?}");
}

fn a_brush_for_the_terrain_only_leaves_a_sleeper_alone<const N: usize>() {
    let mut terrain = yard::<N>();
    let id = lay(&mut terrain, [50, 10], [80, 20]);
    let cells = terrain.debris(id).unwrap().grid().clone();
    let brush = Brush::new(block([70, 12], [90, 18])).terrain_only();
    assert_eq!(terrain.deposit(brush.clone(), STONE).unwrap().added.total(), 60 * depth::<N>());
    terrain.recolor(brush.clone(), RED).unwrap();
    assert_eq!(terrain.carve(brush).unwrap().removed.total(), 60 * depth::<N>());
    assert!(is_asleep(&terrain, id) && *terrain.debris(id).unwrap().grid() == cells);
}

fn loosening_cuts_a_sleeper_apart<const N: usize>() {
    let mut terrain = yard::<N>();
    lay(&mut terrain, [50, 10], [80, 20]);
    assert!(terrain.loosen(block([70, 10], [90, 30])).unwrap().is_empty());
    let sizes: Vec<_> = terrain.all_debris().map(|piece| piece.tally().total() / depth::<N>()).collect();
    assert!(sizes == [200, 100] && terrain.ledger().is_balanced(), "{sizes:?}");
}

fn recoloring_a_sleeper_does_not_wake_it<const N: usize>() {
    let mut terrain = yard::<N>();
    let id = hold(&mut terrain, [30, 8], [80.0, 40.0], std::f64::consts::PI);
    let color = |terrain: &Terrain<N>, x| terrain.flatten().get(at(x, 40, 1)).color;
    terrain.recolor(block([60, 30], [80, 50]), RED).unwrap();
    assert_eq!([color(&terrain, 70), color(&terrain, 90)], [Some(RED), None]);

    let stripes = Grid::from_fn(Region::of_size(at(40, 20, 4)), |cell| Cell::colored(STONE, [cell[0] as u8; 3]));
    terrain.recolor(Shape::stamp(Stamp::new(stripes.unwrap()), at(60, 30, 0)), Tint::Stamp).unwrap();
    assert_eq!([color(&terrain, 70), color(&terrain, 90)], [Some([10; 3]), Some([30; 3])]);
    assert!(is_asleep(&terrain, id) && terrain.is_quiet());
}

fn an_explosion_scorches_wakes_and_turns_what_it_reaches<const N: usize>() {
    let mut terrain = yard::<N>();
    let (near, far) = (lay(&mut terrain, [40, 10], [70, 14]), lay(&mut terrain, [120, 10], [150, 14]));
    // It is too weak to carve, and goes off in the ground under the plank's left end.
    let mut blast = Explosion::new(at(42, 6, 2), 6).with_power(0).with_scorch(3);
    blast.shielding = false;

    let mut unpushed = terrain.clone();
    unpushed.explode(blast.with_speed(0)).unwrap();
    let scorched = |id| unpushed.debris(id).unwrap().grid().iter().filter(|(_, cell)| cell.color.is_some()).count();
    assert!(is_asleep(&unpushed, near) && scorched(near) > 10 && scorched(far) == 0);

    terrain.explode(blast).unwrap();
    let plank = terrain.debris(near).unwrap();
    assert!(!plank.is_asleep() && is_asleep(&terrain, far));
    assert!(plank.velocity()[1] > 10.0 && plank.spin()[2] < -0.5, "{:?} {:?}", plank.velocity(), plank.spin());
}

fn a_cursor_sees_each_change_to_a_sleeper_once<const N: usize>() {
    use DebrisChange::{Born, Changed, Moved, Retired};
    let mut terrain = yard::<N>();
    let (first, second) = (lay(&mut terrain, [20, 10], [40, 20]), lay(&mut terrain, [60, 10], [80, 20]));
    let mut cursor = terrain.watch_debris();
    assert!(matches!(cursor.changes(&terrain)[..], [Born { .. }, Born { .. }]));
    terrain.advance(0.025).unwrap();
    assert_eq!(cursor.changes(&terrain), []);

    let before = terrain.snapshot();
    for color in [RED, [1; 3]] {
        terrain.recolor(block([60, 10], [70, 20]), color).unwrap();
        assert!(matches!(cursor.changes(&terrain)[..], [Changed { id, .. }] if id == second));
    }
    terrain.remove_debris(first).unwrap();
    assert!(matches!(cursor.changes(&terrain)[..], [Retired { id, .. }] if id == first));
    terrain.restore(&before);
    assert!(matches!(cursor.changes(&terrain)[..], [Born { .. }, Changed { .. }]));
    terrain.set_placement(at(5, 0, 0), 1).unwrap();
    assert!(matches!(cursor.changes(&terrain)[..], [Moved { .. }, Moved { .. }]));
    terrain.change_material(WOOD, |wood| wood.color = RED).unwrap();
    assert!(matches!(cursor.changes(&terrain)[..], [Changed { .. }, Changed { .. }]));
    assert_eq!(cursor.changes(&terrain), []);
}

fn a_change_to_a_sleeper_is_saved_undone_and_redone<const N: usize>() {
    use landslip::save::{History, Opener, SaveCursor};
    let mut terrain = yard::<N>();
    lay(&mut terrain, [50, 10], [80, 20]);
    let (mut cursor, mut history) = (SaveCursor::default(), History::new(4));
    let (first, plain) = (cursor.changes(&terrain), terrain.state_hash());

    history.checkpoint(&mut terrain);
    terrain.recolor(block([50, 12], [60, 20]), RED).unwrap();
    let (second, painted) = (cursor.changes(&terrain), terrain.state_hash());
    assert!(terrain.is_quiet() && painted != plain && second.head != first.head && second.written.is_empty());
    let record = |chunk| first.written.iter().find(|(own, _)| *own == chunk).map(|(_, record)| record.clone());
    assert_eq!(Opener::<N>::new().open_parts(&second.head, record).unwrap().terrain.state_hash(), painted);

    history.checkpoint(&mut terrain);
    terrain.carve(block([70, 12], [80, 20])).unwrap();
    settle(&mut terrain);
    let carved = terrain.state_hash();
    assert!(history.undo(&mut terrain) && terrain.state_hash() == painted && material(&terrain, 75.5, 15.5) == WOOD);
    assert!(history.undo(&mut terrain) && terrain.state_hash() == plain);
    assert!(history.redo(&mut terrain) && history.redo(&mut terrain));
    assert!(terrain.state_hash() == carved && material(&terrain, 75.5, 15.5) == AIR);
}

fn flattening_lays_pieces_and_dust_with_no_holes<const N: usize>() {
    for seed in seeds(40) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = Terrain::<N>::bounded([64; N]).unwrap();
        let axis = if N == 2 { [0.0, 0.0, 1.0] } else { [rng.f64(), rng.f64(), 0.1] };
        for (size, center) in [([20; N], 40.0), (at(14, 1, 1), 10.0), ([1; N], 60.0)] {
            let id = terrain.spawn_prop(Shape::cuboid([0; N], size), WOOD, [0; N]).unwrap()[0];
            let pose = Pose::at([center + rng.f64(); N]).with_axis(axis).with_angle(6.0 * rng.f64());
            terrain.set_debris_pose(id, pose).unwrap();
        }
        let sand = Grid::from_fn(Region::of_size([2; N]), |_| MaterialId::SAND).unwrap();
        for _ in 0..2 {
            terrain.spawn_debris(Shape::stamp(Stamp::new(sand.clone()), at(50, 5, 5)), [0; N]).unwrap();
        }

        let (flat, ledger) = (terrain.flatten(), terrain.ledger());
        assert_eq!(flat.tally().count(MaterialId::SAND), 2 << N);
        let (laid, own) = (flat.tally().count(WOOD), ledger.debris.total());
        assert!(laid >= own - own / 100 && laid <= own + own / 20, "seed {seed}: {laid} of {own}");
        let count = |min, max| flat.copy(Region::new([min; N], [max; N])).unwrap().cell_count();
        assert!(count(35, 45) == 10u64.pow(N as u32) && count(0, 20) >= 12 && count(58, 64) >= 1, "seed {seed}");
        let part = Region::new([30; N], [44; N]);
        assert_eq!(terrain.flatten_cells(part).unwrap(), flat.copy(part).unwrap());
    }
}
