//! Debris as a game handles it.

use landslip::prelude::*;
use landslip::{DebrisChange, Grid};

use crate::scenes::*;

in_both_dimensions!(
    queries_find_debris_only_when_asked,
    carving_a_piece_cuts_it_and_splits_it,
    handles_go_stale_and_survive_a_rollback,
    a_spawn_gives_a_piece_for_each_part,
    a_loosened_region_drops_what_it_held,
    spin_is_bounded_repeatable_and_only_drawn,
    a_cursor_follows_each_piece,
    past_the_cap_the_smallest_pieces_turn_to_dust,
);

const SOLID: MaterialFilter = MaterialFilter::SOLID;

fn queries_find_debris_only_when_asked<const N: usize>() {
    let mut terrain = falling(built::<N>(64, 200, &[[0, 0, 64, 10]]));
    let id = throw(&mut terrain, [20, 150, 30, 160], [0.0; 2]);
    (0..20).for_each(|_| terrain.tick());
    let (top, above) = (terrain.debris(id).unwrap().bounds().max[1], at::<N, _>(25.0, 190.0, 2.0));
    assert_eq!(terrain.surface_below(above, SOLID).unwrap().unwrap().debris, None);
    let hit = terrain.surface_below(above, SOLID.and_debris()).unwrap().unwrap();
    assert!(hit.debris == Some(id) && hit.cell[1] == 159 && (hit.point[1] - top).abs() < 1e-9);
    let swept = terrain.sweep_ball(above, 1, at::<N, _>(0, -200, 0), SOLID.and_debris()).unwrap().unwrap();
    assert!(swept.debris == Some(id) && (swept.distance - (189.0 - top)).abs() < 1e-9);

    let probe = || Shape::ball(at::<N, _>(25.0, top - 1.0, 2.0), 2);
    assert_eq!(
        [terrain.overlaps(probe(), SOLID), terrain.overlaps(probe(), SOLID.and_debris())],
        [Ok(false), Ok(true)]
    );
    assert_eq!(terrain.debris_overlapping(probe(), SOLID), Ok(vec![id]));
    assert_eq!(terrain.debris_overlapping(probe(), SOLID.without(STONE)), Ok(vec![]));
}

fn carving_a_piece_cuts_it_and_splits_it<const N: usize>() {
    let mut terrain = falling(stage::<N>(100, 200));
    let id = throw(&mut terrain, [10, 150, 90, 154], [0.0; 2]);
    (0..10).for_each(|_| terrain.tick());
    let (slice, velocity) = (|x: i32| block([x, 0], [x + 5, 200]), terrain.debris(id).unwrap().velocity());
    assert!(terrain.carve(Brush::new(slice(10)).terrain_only()).unwrap().removed.is_empty());
    assert!(terrain.carve(Brush::new(slice(10)).with_power(1)).unwrap().removed.is_empty());
    assert_eq!(terrain.carve(slice(10)).unwrap().removed.count(STONE), 20 * depth::<N>());
    assert_eq!(terrain.debris(id).unwrap().bounds().min[0], 15.0);

    terrain.carve(slice(40)).unwrap();
    assert!(terrain.debris(id).is_none() && terrain.all_debris().all(|piece| piece.velocity() == velocity));
    let events = settle(&mut terrain);
    let TerrainEvent::Split { parent, children, .. } = &events[0] else { panic!("{events:?}") };
    assert_eq!((*parent, children), (id, &impacts(&events).iter().map(|impact| impact.debris).collect()));
    assert_eq!(terrain.grid(), built::<N>(100, 200, &[[15, 0, 40, 4], [45, 0, 90, 4]]).grid());
}

fn handles_go_stale_and_survive_a_rollback<const N: usize>() {
    let mut terrain = falling(stage::<N>(64, 64));
    let first = throw(&mut terrain, [0, 30, 2, 32], [0.0; 2]);
    let mut saved = terrain.clone();
    assert_eq!(terrain.remove_debris(first).unwrap().removed.count(STONE), 4 * depth::<N>());
    let second = throw(&mut terrain, [10, 30, 12, 32], [0.0; 2]);
    assert!(second != first && terrain.debris(first).is_none() && terrain.push_debris(first, [0; N]).is_err());
    assert!(terrain.all_debris().len() == 1 && terrain.ledger().is_balanced());

    saved.push_debris(first, at::<N, _>(30, 0, 0)).unwrap();
    assert_eq!(saved.debris(first).unwrap().velocity(), at(30.0, 0.0, 0.0));
    assert_eq!(throw(&mut saved, [10, 30, 12, 32], [0.0; 2]), second);
}

fn a_spawn_gives_a_piece_for_each_part<const N: usize>() {
    let mut terrain = falling(stage::<N>(64, 64));
    let row = [Cell::colored(STONE, RED), MaterialId::WOOD.into(), MaterialId::WATER.into(), STONE.into()];
    let stamp = Stamp::new(Grid::from_cells(Region::of_size(at(4, 1, 1)), &row).unwrap());
    assert_eq!(terrain.spawn_debris(Shape::stamp(stamp, at::<N, _>(10, 40, 1)), [0; N]).unwrap().len(), 2);
    assert_eq!(terrain.particles().len(), 1);
    settle(&mut terrain);
    assert_eq!(terrain.grid().read(Region::new(at(10, 0, 1), at(14, 1, 2))).unwrap(), row);
}

fn a_loosened_region_drops_what_it_held<const N: usize>() {
    let mut terrain = falling(built::<N>(64, 64, &[[0, 0, 4, 40], [4, 36, 40, 40]]));
    assert_eq!(terrain.loosen(block([10, 0], [20, 64])).unwrap()[0].cell_count(), 40 * depth::<N>());
    assert_eq!(islands(&settle(&mut terrain)).len(), 2);
    assert_eq!(terrain.grid(), built::<N>(64, 64, &[[0, 0, 4, 40], [4, 36, 10, 40], [10, 0, 40, 4]]).grid());
}

fn spin_is_bounded_repeatable_and_only_drawn<const N: usize>() {
    let run = |max_spin: f64| {
        let mut terrain = falling(stage::<N>(200, 400));
        terrain.configure(|settings| settings.max_spin = max_spin).unwrap();
        for x in (0..200).step_by(5) {
            throw(&mut terrain, [x, 390, x + 4, 394], [0.0; 2]);
        }
        (0..60).for_each(|_| terrain.tick());
        let poses: Vec<_> = terrain.all_debris().map(|piece| piece.pose()).collect();
        settle(&mut terrain);
        (poses, terrain.grid().clone())
    };
    let ((turning, landed), (still, landed_still)) = (run(2.0), run(0.0));
    let furthest = turning.iter().fold(0.0, |most: f64, pose| most.max(pose.angle.abs()));
    assert!((1.5..=2.0).contains(&furthest) && still.iter().all(|pose| pose.quaternion()[3] == 1.0));
    assert!(turning == run(2.0).0 && landed == landed_still);
}

fn a_cursor_follows_each_piece<const N: usize>() {
    let mut terrain = falling(built::<N>(64, 100, &[[10, 0, 12, 50], [10, 50, 30, 52]]));
    let mut cursor = terrain.watch_debris();
    terrain.carve(block([10, 0], [12, 50])).unwrap();
    terrain.advance(1.0 / 60.0).unwrap();
    let [DebrisChange::Born { id, pose, .. }] = cursor.changes(&terrain)[..] else { panic!() };
    assert_eq!((pose.position, pose.angle), (at(20.0, 51.0, 2.0), 0.0), "it is first drawn where its cells were");
    assert_eq!(cursor.changes(&terrain), []);
    terrain.advance(0.005).unwrap();
    assert!(
        matches!(cursor.changes(&terrain)[..], [DebrisChange::Moved { pose: moved, .. }] if moved.position[1] < 51.0)
    );
    terrain.carve(block([28, 0], [30, 100])).unwrap();
    assert!(
        matches!(cursor.changes(&terrain)[..], [DebrisChange::Changed { pose: cut, .. }] if cut.position[0] == 19.0)
    );
    change_material(&mut terrain, STONE, |stone| stone.glow = 1.0);
    assert!(matches!(cursor.changes(&terrain)[..], [DebrisChange::Changed { .. }]));
    settle(&mut terrain);
    assert!(matches!(cursor.changes(&terrain)[..], [DebrisChange::Retired { id: gone, .. }] if gone == id));
}

fn past_the_cap_the_smallest_pieces_turn_to_dust<const N: usize>() {
    let mut terrain = falling(stage::<N>(100, 100));
    terrain.configure(|settings| settings.max_pieces = 2).unwrap();
    let ids =
        [(0, 3), (20, 1), (40, 2), (60, 2)].map(|(x, width)| throw(&mut terrain, [x, 50, x + width, 51], [0.0; 2]));
    assert_eq!(terrain.all_debris().map(|piece| piece.id()).collect::<Vec<_>>(), [ids[0], ids[2]]);
    assert_eq!(terrain.particles().len() as u64, 3 * depth::<N>());
    assert!(matches!(settle(&mut terrain)[0], TerrainEvent::Culled { debris, .. } if debris == ids[1]));
    assert_eq!(terrain.grid().cell_count(), 8 * depth::<N>());

    change_material(&mut terrain, STONE, |stone| stone.destructible = false);
    let kept = [0, 20, 40].map(|x| throw(&mut terrain, [x, 50, x + 1, 51], [0.0; 2]));
    assert!(kept.iter().all(|&id| terrain.debris(id).is_some()), "indestructible pieces are never dust");
}

#[test]
fn a_piece_looks_in_flight_as_it_did_in_the_terrain() {
    let mut terrain = falling(built::<2>(100, 100, &[[50, 50, 80, 70]]));
    terrain.deposit(Shape::ball([60, 60], 5), MaterialId::CRYSTAL).unwrap();
    terrain.recolor(Shape::ball([70, 60], 8), RED).unwrap();
    let before = terrain.paint_cells(terrain.grid().filled_region()).unwrap();
    terrain.extract_unanchored();
    terrain.tick();
    assert_eq!(terrain.all_debris().next().unwrap().paint().unwrap(), before);
}
