//! Pieces that come to rest, sleep and wake.

use landslip::prelude::*;

use crate::yard::*;

in_both_dimensions!(
    a_piece_lands_once_and_sleeps_with_its_shape,
    only_rubble_that_lies_on_terrain_rejoins_it,
    a_beam_beside_a_wall_falls_when_its_prop_is_cut,
    an_island_wakes_when_it_is_touched_and_others_sleep_on,
    what_lay_on_a_piece_falls_when_that_is_removed,
    sleepers_do_not_count_toward_the_cap_even_when_they_wake,
    the_other_landings_settle_or_shatter_what_tumbles,
    a_piece_that_is_built_over_in_flight_loses_no_cell,
    a_piece_tumbles_out_by_an_open_side,
);

fn flat<const N: usize>() -> Terrain<N> {
    unbreakable_ground([200, 120], |_| 4.0)
}

/// A piece that is no prop.
fn dropped<const N: usize>(terrain: &mut Terrain<N>, shape: Shape<N>) -> DebrisId {
    terrain.fill(shape.clone(), MaterialId::WOOD).unwrap();
    terrain.loosen(shape).unwrap()[0].debris[0]
}

fn a_piece_lands_once_and_sleeps_with_its_shape<const N: usize>() {
    let mut terrain = flat::<N>();
    let id = dropped(&mut terrain, block([50, 54], [70, 62], 8));
    let cells = piece(&terrain, id).grid().clone();
    let events = run_until_quiet(&mut terrain, 200);
    let [
        TerrainEvent::Detached(_),
        TerrainEvent::Impact(impact),
        TerrainEvent::Struck(struck),
        TerrainEvent::Slept { debris, .. },
    ] = &events[..]
    else {
        panic!("{events:?}")
    };
    let gravity = terrain.settings().gravity;
    assert!((impact.speed / (2.0 * gravity * 50.0).sqrt() - 1.0).abs() < 0.04 && (impact.point[1] - 4.0).abs() < 0.1);
    assert!((struck.energy / (impact.mass * gravity * 50.0) - 1.0).abs() < 0.15, "{struck:?}");
    assert_eq!(
        (struck.materials, struck.striker, struck.target),
        ([MaterialId::WOOD, MaterialId::STONE], Some(id), None)
    );
    assert_eq!((*debris, piece(&terrain, id).grid()), (id, &cells));

    let pose = piece(&terrain, id).pose();
    run(&mut terrain, 100);
    assert!(piece(&terrain, id).pose() == pose && terrain.events().is_empty());
}

fn only_rubble_that_lies_on_terrain_rejoins_it<const N: usize>() {
    let mut terrain = flat::<N>();
    let slab = dropped(&mut terrain, block([20, 5], [60, 9], 20));
    let [on_slab, on_ground] = [40, 120].map(|x| dropped(&mut terrain, block([x, 20], [x + 3, 22], 2)));
    let events = run_until_quiet(&mut terrain, 300);
    assert!(events.iter().any(|event| matches!(event, TerrainEvent::Rejoined { debris, .. } if *debris == on_ground)));
    assert_eq!(Vec::from_iter(terrain.all_debris().map(|piece| piece.id())), [slab, on_slab]);
    assert_eq!(terrain.grid().tally().count(MaterialId::WOOD), 6 * (N as u64 - 1));
}

fn a_beam_beside_a_wall_falls_when_its_prop_is_cut<const N: usize>() {
    for detach in [true, false] {
        let mut terrain = flat::<N>();
        terrain.configure(|settings| settings.detach = detach).unwrap();
        terrain.fill(block([0, 4], [10, 60], DEPTH), MaterialId::STONE).unwrap();
        terrain.fill(block([38, 4], [42, 30], 4), MaterialId::STONE).unwrap();
        let beam = dropped(&mut terrain, block([10, 40], [70, 44], 4));
        run_until_quiet(&mut terrain, 200);
        assert!((center(&terrain, beam)[1] - 32.0).abs() < 0.1);
        terrain.carve(block([38, 4], [42, 30], 4)).unwrap();
        assert!(!terrain.is_quiet());
        let events = run_until_quiet(&mut terrain, 200);
        assert!(matches!(events[0], TerrainEvent::Woke { debris, .. } if debris == beam));
        assert!((center(&terrain, beam)[1] - 6.0).abs() < 0.1);
    }
}

fn stack<const N: usize>(terrain: &mut Terrain<N>, x: i32) -> [DebrisId; 3] {
    [4, 14, 24].map(|y| dropped(terrain, block([x, y], [x + 10, y + 10], 10)))
}

fn an_island_wakes_when_it_is_touched_and_others_sleep_on<const N: usize>() {
    let mut terrain = flat::<N>();
    let [touched, _] = [20, 33].map(|x| stack(&mut terrain, x));
    run_until_quiet(&mut terrain, 100);
    // Digging beside a piece is no reason to wake it.
    terrain.carve(block([10, 1], [19, 4], DEPTH)).unwrap();
    dropped(&mut terrain, block([22, 50], [28, 56], 6));
    let events = run_until_quiet(&mut terrain, 200);
    let woken = events
        .iter()
        .filter_map(|event| if let TerrainEvent::Woke { debris, .. } = event { Some(*debris) } else { None });
    assert_eq!(Vec::from_iter(woken), touched);
}

fn what_lay_on_a_piece_falls_when_that_is_removed<const N: usize>() {
    for is_held in [false, true] {
        let mut terrain = flat::<N>();
        let [bottom, _, top] = stack(&mut terrain, 20);
        if is_held {
            terrain.drive_debris(bottom, landslip::Path::new()).unwrap();
        }
        run_until_quiet(&mut terrain, 100);
        terrain.remove_debris(bottom).unwrap();
        run_until_quiet(&mut terrain, 200);
        assert!((center(&terrain, top)[1] - 19.0).abs() < 0.2);
    }
}

fn sleepers_do_not_count_toward_the_cap_even_when_they_wake<const N: usize>() {
    let mut terrain = flat::<N>();
    terrain.configure(|settings| settings.max_pieces = 3).unwrap();
    for x in [20, 60, 100] {
        stack(&mut terrain, x);
        run_until_quiet(&mut terrain, 100);
    }
    terrain.carve(block([0, 2], [200, 4], DEPTH)).unwrap();
    run_until_quiet(&mut terrain, 200);
    assert_eq!(terrain.all_debris().len(), 9);
}

fn the_other_landings_settle_or_shatter_what_tumbles<const N: usize>() {
    for (landing, height, shatters) in [
        (Landing::Settle, 100, false),
        (Landing::Auto, 8, false),
        (Landing::Auto, 100, true),
        (Landing::Shatter, 8, true),
    ] {
        let mut terrain = flat::<N>();
        terrain.configure(|settings| settings.landing = landing).unwrap();
        let id = dropped(&mut terrain, block([50, height], [60, height + 6], 6));
        let cells = piece(&terrain, id).tally().total();
        let events = run_until_quiet(&mut terrain, 400);
        let impacts = events
            .iter()
            .filter_map(|event| if let TerrainEvent::Impact(it) = event { Some(it.shattered) } else { None });
        assert_eq!(Vec::from_iter(impacts), [shatters], "{landing:?} from {height}");
        assert_eq!((terrain.all_debris().len(), terrain.grid().tally().count(MaterialId::WOOD)), (0, cells));
    }
}

fn a_piece_that_is_built_over_in_flight_loses_no_cell<const N: usize>() {
    for (material, top) in [(MaterialId::WOOD, 60), (MaterialId::WOOD, 48), (MaterialId::BEDROCK, 60)] {
        let mut terrain = flat::<N>();
        let id = prop(&mut terrain, block([50, 40], [62, 52], 12), material);
        let cells = piece(&terrain, id).tally().total();
        terrain.tick();
        terrain.fill(block([30, 4], [80, top], DEPTH), MaterialId::DIRT).unwrap();
        run_until_quiet(&mut terrain, 400);
        assert_eq!(terrain.ledger().balance(material).present(), cells);
        let lowest =
            terrain.all_debris().flat_map(|piece| cell_centers(&piece)).fold(f64::MAX, |least, at| least.min(at.y));
        assert!(lowest > f64::from(top), "{material:?} is left at {lowest}");
    }
}

fn a_piece_tumbles_out_by_an_open_side<const N: usize>() {
    let mut terrain = flat::<N>();
    terrain.configure(|settings| settings.open_sides = vec![landslip::Side::Right]).unwrap();
    let id = terrain.spawn_prop(Shape::ball(point::<N>(170, 10), 6), MaterialId::WOOD, vector::<N>(120, 0)).unwrap()[0];
    let events = run_until_quiet(&mut terrain, 200);
    assert!(matches!(events.last(), Some(TerrainEvent::Left { debris, .. }) if *debris == Some(id)));
}
