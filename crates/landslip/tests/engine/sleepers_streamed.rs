//! Sleeping pieces go and come back with their chunks.

use landslip::prelude::*;
use landslip::replica::Logged;
use landslip::save::Opener;
use landslip::{Grid, Path, Pose, Viewer};

use crate::scenes::{RED, STONE, at, depth, settle};
use crate::sleepers::{WOOD, is_asleep};
use crate::worlds::{Boxes, EYE, cells, look_from, run, shape};

const FAR: i32 = 5000;

in_both_dimensions!(
    a_pile_goes_with_its_chunks_and_comes_back_the_same,
    shelved_pieces_are_saved_and_restored,
    shelved_pieces_get_the_materials_that_a_save_is_opened_with,
    an_edit_cuts_a_shelved_piece,
    a_refused_edit_leaves_the_shelf_as_it_was,
    a_piece_falls_when_it_comes_back_to_ground_that_was_cut,
    an_island_stays_while_any_of_it_is_loaded,
    cargo_falls_if_its_lift_has_left_while_it_was_away,
    a_follower_has_the_sleepers_that_it_sees,
);

fn generator() -> Boxes {
    Boxes(vec![([-2000, -40, 2000, 4], STONE)], 1)
}

fn go_to<const N: usize>(terrain: &mut Terrain<N>, x: i32) {
    look_from(terrain, at(x, 10, 10), 80);
}

fn world<const N: usize>() -> Terrain<N> {
    let mut terrain = Terrain::infinite(generator(), 0).unwrap();
    terrain.set_anchors(Anchors::NONE.with_region(cells([-2000, -40, 2000, -30]))).unwrap();
    go_to(&mut terrain, 0);
    terrain
}

fn prop<const N: usize>(terrain: &mut Terrain<N>, corners: [i32; 4]) -> DebrisId {
    terrain.spawn_prop(shape(corners), WOOD, [0; N]).unwrap()[0]
}

/// Two planks, one on the other.
fn pile<const N: usize>() -> (Terrain<N>, [DebrisId; 2]) {
    let mut terrain = world();
    let ids = [prop(&mut terrain, [4, 4, 28, 8]), prop(&mut terrain, [8, 8, 24, 12])];
    settle(&mut terrain);
    terrain.recolor(shape([0, 0, 12, 20]), RED).unwrap();
    (terrain, ids)
}

fn pieces<const N: usize>(terrain: &Terrain<N>) -> Vec<(DebrisId, Grid<N>, Pose<N>, bool)> {
    Vec::from_iter(terrain.all_debris().map(|it| (it.id(), it.grid().clone(), it.latest_pose(), it.is_asleep())))
}

fn a_pile_goes_with_its_chunks_and_comes_back_the_same<const N: usize>() {
    let (mut terrain, ids) = pile::<N>();
    let (mut stayed, picture) = (terrain.clone(), terrain.flatten_cells(cells([0, 0, 32, 20])).unwrap());
    go_to(&mut terrain, FAR);
    let ledger = terrain.ledger();
    assert!(terrain.all_debris().len() == 0 && ledger.is_balanced() && terrain.is_quiet());
    assert_eq!((ledger.debris.total(), ledger.unloaded.count(WOOD)), (0, 160 * depth::<N>()));
    assert_eq!(terrain.flatten_cells(cells([0, 0, 32, 20])).unwrap(), picture);
    assert!(terrain.change_material(WOOD, |wood| wood.phase = Phase::Powder).is_err());

    terrain.set_viewer(EYE, at(0, 10, 10), 80).unwrap();
    let events = run(&mut terrain, 60);
    assert!(!events.iter().any(|event| matches!(event, TerrainEvent::Woke { .. })));
    assert!(pieces(&terrain) == pieces(&stayed) && terrain.ledger().is_balanced());

    // The contacts have come back too, so the two go on alike.
    for terrain in [&mut terrain, &mut stayed] {
        terrain.push_debris(ids[1], at(20, 0, 0)).unwrap();
        settle(terrain);
    }
    assert_eq!(pieces(&terrain), pieces(&stayed));
}

fn shelved_pieces_are_saved_and_restored<const N: usize>() {
    let (mut terrain, _) = pile::<N>();
    let before = pieces(&terrain);
    go_to(&mut terrain, FAR);
    let (snapshot, hash) = (terrain.snapshot(), terrain.state_hash());
    let opened = Opener::new().with_generator(generator()).open(&terrain.to_bytes()).unwrap().terrain;

    terrain.recolor(shape([20, 9, 22, 11]), [1, 2, 3]).unwrap();
    assert_ne!(terrain.state_hash(), hash);
    terrain.restore(&snapshot);
    assert_eq!(opened.ledger(), terrain.ledger());
    for mut terrain in [terrain, opened] {
        assert_eq!(terrain.state_hash(), hash);
        go_to(&mut terrain, 0);
        assert_eq!(pieces(&terrain), before);
    }
}

fn shelved_pieces_get_the_materials_that_a_save_is_opened_with<const N: usize>() {
    let (mut terrain, ids) = pile::<N>();
    go_to(&mut terrain, FAR);
    let opener = Opener::<N>::new().with_generator(generator()).rename("wood", STONE);
    let mut opened = opener.open(&terrain.to_bytes()).unwrap().terrain;
    go_to(&mut opened, 0);
    let stones = ids.map(|id| opened.debris(id).unwrap().tally().count(STONE));
    assert_eq!(stones, [96, 64].map(|cells| cells * depth::<N>()));
}

fn an_edit_cuts_a_shelved_piece<const N: usize>() {
    let (mut terrain, _) = pile::<N>();
    go_to(&mut terrain, FAR);
    let cut = terrain.carve(shape([15, 4, 17, 8])).unwrap().removed;
    assert_eq!((cut.count(WOOD), cut.total()), (8 * depth::<N>(), 8 * depth::<N>()));
    assert!(terrain.all_debris().len() == 0 && terrain.ledger().is_balanced());
    let mut opened = Opener::new().with_generator(generator()).open(&terrain.to_bytes()).unwrap().terrain;
    for terrain in [&mut terrain, &mut opened] {
        go_to(terrain, 0);
        settle(terrain);
    }
    assert!(terrain.all_debris().len() == 3 && terrain.all_debris().all(|piece| piece.is_asleep()));
    assert_eq!((terrain.ledger().debris.total(), terrain.state_hash()), (152 * depth::<N>(), opened.state_hash()));
}

fn a_refused_edit_leaves_the_shelf_as_it_was<const N: usize>() {
    let (mut terrain, _) = pile::<N>();
    go_to(&mut terrain, FAR);
    let before = (terrain.state_hash(), terrain.ledger());
    let reach = if N == 2 { 12_000 } else { 700 };
    assert!(terrain.fill(Shape::cuboid([-reach; N], [reach; N]), STONE).is_err());
    assert_eq!((terrain.state_hash(), terrain.ledger()), before);
}

fn a_piece_falls_when_it_comes_back_to_ground_that_was_cut<const N: usize>() {
    let (mut terrain, ids) = pile::<N>();
    go_to(&mut terrain, FAR);
    terrain.carve(Brush::new(shape([0, -6, 32, 4])).terrain_only()).unwrap();
    go_to(&mut terrain, 0);
    assert!(!terrain.is_quiet());
    settle(&mut terrain);
    let bottoms = ids.map(|id| terrain.debris(id).unwrap().bounds().min[1].round());
    assert_eq!(bottoms, [-6.0, -2.0]);
}

fn an_island_stays_while_any_of_it_is_loaded<const N: usize>() {
    let mut terrain = world::<N>();
    look_from(&mut terrain, at(100, 10, 10), 150);
    let (beam, end) = (prop(&mut terrain, [4, 4, 220, 8]), prop(&mut terrain, [200, 8, 210, 14]));
    settle(&mut terrain);
    let before = pieces(&terrain);

    look_from(&mut terrain, at(-40, 10, 10), 50);
    assert!(!terrain.is_loaded(cells([200, 8, 201, 9])) && pieces(&terrain) == before);
    go_to(&mut terrain, FAR);
    assert_eq!(terrain.all_debris().len(), 0);
    look_from(&mut terrain, at(-40, 10, 10), 50);
    assert_eq!(pieces(&terrain), before);

    // The far end is woken where nothing is loaded, and falls only once its ground is there.
    terrain.remove_debris(beam).unwrap();
    settle(&mut terrain);
    go_to(&mut terrain, FAR);
    assert_eq!(terrain.all_debris().len(), 0);
    go_to(&mut terrain, 200);
    settle(&mut terrain);
    assert!(is_asleep(&terrain, end) && terrain.debris(end).unwrap().bounds().min[1] < 4.5);
}

fn cargo_falls_if_its_lift_has_left_while_it_was_away<const N: usize>() {
    let mut terrain = world::<N>();
    look_from(&mut terrain, at(100, 10, 10), 150);
    let (lift, cargo) = (prop(&mut terrain, [4, 16, 220, 20]), prop(&mut terrain, [200, 20, 210, 26]));
    terrain.drive_debris(lift, Path::new()).unwrap();
    settle(&mut terrain);
    for is_removed in [false, true] {
        look_from(&mut terrain, at(-40, 10, 10), 50);
        assert!(terrain.debris(cargo).is_none());
        if is_removed {
            terrain.remove_debris(lift).unwrap();
        }
        go_to(&mut terrain, 200);
        assert_eq!(is_asleep(&terrain, cargo), !is_removed);
        settle(&mut terrain);
        assert_eq!(terrain.debris(cargo).unwrap().bounds().min[1].round(), if is_removed { 4.0 } else { 20.0 });
    }
}

fn a_follower_has_the_sleepers_that_it_sees<const N: usize>() {
    let (mut leader, ids) = pile::<N>();
    let mut follower = leader.replica();
    leader.keep_log(true);
    // Returns whether the last correction was empty.
    let mut follow = |leader: &mut Terrain<N>, x: i32, ticks: u32| {
        let mut was_empty = false;
        for _ in 0..ticks {
            leader.tick();
            for (_, entry) in leader.take_log() {
                let Logged::Command(command) = entry else { unreachable!() };
                follower.apply(&command).unwrap();
            }
            follower.tick();
            let correction = leader.correction_for(&follower, Some(Viewer::new(at(x, 10, 10), 60))).unwrap().unwrap();
            was_empty = correction.is_empty();
            follower.correct(correction).unwrap();
            assert!(follower.ledger().is_balanced());
        }
        (pieces(&follower), was_empty)
    };
    assert_eq!(follow(&mut leader, 0, 2), (pieces(&leader), true));
    leader.push_debris(ids[1], at(20, 0, 0)).unwrap();
    assert_eq!(follow(&mut leader, 0, 120), (pieces(&leader), true));
    assert_eq!(follow(&mut leader, FAR, 2), (Vec::new(), true));

    go_to(&mut leader, FAR);
    leader.carve(shape([5, 5, 7, 7])).unwrap();
    assert_eq!(follow(&mut leader, 0, 2), (Vec::new(), true));
    go_to(&mut leader, 0);
    assert_eq!(follow(&mut leader, 0, 120), (pieces(&leader), true));
    assert!(is_asleep(&leader, ids[0]) && leader.all_debris().len() == 2);
}
