//! Shattering, particles and explosions.

use fastrand::Rng;
use landslip::prelude::*;
use landslip::{Crush, Rubble, Side};
use landslip_testing::seeds;

use crate::plain::{Solid, center, distance};
use crate::scenes::*;
use crate::worlds::{cells, still_world};

in_both_dimensions!(
    auto_shatters_by_impact_speed,
    dust_comes_to_rest_as_its_material_says,
    rubble_piles_on_solid_ground,
    dust_stays_in_a_sealed_room,
    dust_never_rests_outside_an_open_side,
    no_cell_is_lost_to_the_cap_on_dust,
    a_piece_too_large_for_the_cap_shatters_from_the_bottom_up,
    dust_past_the_cap_waits_where_nothing_is_loaded,
    dust_that_is_built_over_comes_out_on_the_nearest_side,
    dust_in_a_parked_body_comes_to_rest_beside_it,
    dust_builds_no_needle_in_a_crack_between_pieces,
    dust_under_a_piece_in_a_pit_stays_in_the_pit,
    what_has_nowhere_to_go_is_an_event_with_its_reason,
    under_a_barrage_only_an_event_explains_a_loss,
    a_piece_that_is_blown_up_over_a_closed_top_loses_no_cell,
    dust_that_starts_over_a_closed_top_comes_down,
    particles_past_an_open_side_are_removed,
    an_explosion_carves_by_power_scorches_and_throws,
    an_explosion_pushes_loose_pieces_and_what_it_cuts_loose,
);

fn auto_shatters_by_impact_speed<const N: usize>() {
    let mut terrain = falling(stage::<N>(100, 200));
    terrain.configure(|settings| settings.landing = Landing::Auto).unwrap();
    throw(&mut terrain, [10, 20, 14, 24], [0.0; 2]);
    throw(&mut terrain, [60, 40, 64, 44], [0.0; 2]);
    let outcomes: Vec<_> = impacts(&settle(&mut terrain)).iter().map(|it| (it.speed >= 150.0, it.shattered)).collect();
    assert_eq!(outcomes, [(false, false), (true, true)]);
}

/// A red block that has just shattered on the floor.
fn shattered<const N: usize>(change: impl FnOnce(&mut Terrain<N>)) -> Terrain<N> {
    let mut terrain = falling(built::<N>(100, 200, &[[40, 100, 60, 120]]));
    terrain.recolor(block([0, 0], [100, 200]), RED).unwrap();
    terrain.configure(|settings| settings.landing = Landing::Shatter).unwrap();
    change(&mut terrain);
    terrain.extract_unanchored();
    while impacts(terrain.events()).is_empty() {
        terrain.tick();
    }
    terrain
}

fn dust_comes_to_rest_as_its_material_says<const N: usize>() {
    let cells = 400 * depth::<N>();
    for (rubble, rests_as) in
        [(Rubble::Same, Some(STONE)), (Rubble::Other(MaterialId::SAND), Some(MaterialId::SAND)), (Rubble::None, None)]
    {
        let mut terrain = shattered::<N>(|terrain| change_material(terrain, STONE, |stone| stone.rubble = rubble));
        assert!(terrain.particles().len() as u64 > cells * 9 / 10);
        assert!(terrain.particles().all(|particle| particle.look.rgba == [200, 30, 30, 255]));
        settle(&mut terrain);
        assert_eq!(terrain.grid().cell_count(), if rests_as.is_some() { cells } else { 0 });
        assert!(terrain.grid().iter().all(|(_, contents)| Some(contents) == rests_as.map(|it| Cell::colored(it, RED))));
        assert_eq!(terrain.ledger().removed.total(), if rubble == Rubble::Same { 0 } else { cells });
    }
}

fn rubble_piles_on_solid_ground<const N: usize>() {
    let mut terrain = shattered::<N>(|terrain| drop(terrain.deposit(block([0, 0], [100, 5]), MaterialId::WATER)));
    settle(&mut terrain);
    assert!(terrain.ledger().removed.is_empty() && terrain.survey().floating_cells == 0);
    let height = |x: i32| terrain.tally_cells(Region::new(at(x, 0, 1), at(x + 1, 200, 2))).unwrap().count(STONE);
    assert!((1..100).all(|x| height(x).abs_diff(height(x - 1)) <= 1), "{:?}", (0..100).map(height).collect::<Vec<_>>());
}

fn dust_stays_in_a_sealed_room<const N: usize>() {
    let mut terrain = falling(stage::<N>(60, 100));
    terrain.fill(block([0, 0], [60, 41]), MaterialId::BEDROCK).unwrap();
    terrain.fill(block([10, 10], [50, 40]), STONE).unwrap();
    let mut explosion = Explosion::new(at::<N, _>(30, 30, 2), 16);
    explosion.dust = 1.0;
    let thrown = terrain.explode(explosion).unwrap().removed.count(STONE);
    settle(&mut terrain);
    assert_eq!(terrain.grid().filled_region().max[1], 41);
    assert!(thrown > 500 && terrain.ledger().removed.count(STONE) == 0);
}

fn dust_never_rests_outside_an_open_side<const N: usize>() {
    let sides = vec![Side::Left, Side::Right, Side::Back, Side::Front];
    let mut terrain = falling(built::<N>(20, 100, &[[0, 3, 20, 60]]));
    terrain.configure(|it| (it.open_sides, it.landing) = (sides, Landing::Shatter)).unwrap();
    terrain.extract_unanchored();
    settle(&mut terrain);
    assert_eq!(terrain.tally_cells(terrain.region()).unwrap(), terrain.ledger().terrain);
}

fn no_cell_is_lost_to_the_cap_on_dust<const N: usize>() {
    type Cause<const N: usize> = fn(&mut Terrain<N>);
    let causes: [Cause<N>; 4] = [
        |it| drop(it.loosen(block([40, 100], [60, 120]))),
        |it| drop(it.explode(Explosion::new(at::<N, _>(50, 110, 2), 20).with_dust(1))),
        |it| drop(it.explode(Explosion::new(at::<N, _>(10, 10, 2), 20).with_dust(1))),
        |it| it.configure(|it| it.max_pieces = 1).map(|()| drop(it.extract_unanchored())).unwrap(),
    ];
    for (cause, cap) in causes.into_iter().flat_map(|cause| [0, 50, 300].map(|cap| (cause, cap))) {
        let mut terrain = falling(built::<N>(100, 200, &[[40, 100, 60, 120], [70, 60, 99, 90]]));
        terrain.fill(block([0, 0], [100, 20]), MaterialId::WATER).unwrap();
        terrain.configure(|it| (it.landing, it.max_particles) = (Landing::Shatter, cap)).unwrap();
        let (before, floating) = (terrain.grid().tally(), terrain.survey().floating_cells);
        cause(&mut terrain);
        for tick in 0..60 {
            assert!(terrain.particles().len() <= terrain.settings().max_particles as usize);
            terrain.configure(|it| it.max_particles = if tick < 45 { cap } else { cap / 5 }).unwrap();
            terrain.tick();
        }
        settle(&mut terrain);
        assert_eq!(terrain.grid().tally(), before, "cap {cap}");
        assert!(terrain.survey().floating_cells <= floating, "cap {cap}: {:?}", terrain.find_unanchored());
    }
}

fn a_piece_too_large_for_the_cap_shatters_from_the_bottom_up<const N: usize>() {
    let quarter = 100 * depth::<N>();
    let terrain = shattered::<N>(|terrain| terrain.configure(|it| it.max_particles = quarter as u32).unwrap());
    let (impact, rest) = (impacts(terrain.events())[0], terrain.all_debris().next().unwrap());
    assert!(impact.shattered && impact.cell_count() == quarter && impact.cells().all(|(cell, _)| cell[1] < 5));
    assert!(rest.tally().total() == 3 * quarter && rest.velocity()[1] < -100.0);
    assert!(matches!(&terrain.events()[0], TerrainEvent::Split { children, .. } if children == &[rest.id()]));
}

fn dust_past_the_cap_waits_where_nothing_is_loaded<const N: usize>() {
    let mut terrain = falling(still_world::<N>(&[([-30, -30, 30, 0], STONE)]));
    terrain.configure(|it| it.max_particles = 5).unwrap();
    let blast = Explosion::new(at::<N, _>(0, -2, 10), 6).with_dust(1).with_speed(5);
    let thrown = terrain.explode(blast).unwrap().removed.total();
    assert!(thrown > 50 && terrain.particles().len() as u64 == thrown);
    terrain.load_cells(cells([-60, -60, 60, 60])).unwrap();
    settle(&mut terrain);
    assert!(terrain.ledger().removed.is_empty() && (terrain.particles().len() as u64) < thrown);
}

fn dust_that_is_built_over_comes_out_on_the_nearest_side<const N: usize>() {
    for material in [MaterialId::WOOD, MaterialId::BEDROCK] {
        let mut terrain = shattered::<N>(|_| {});
        let flying = terrain.particles().len() as u64;
        terrain.fill(block([0, 0], [70, 150]), material).unwrap();
        terrain.mark_start();
        settle(&mut terrain);
        let beside = terrain.tally_cells(Region::new(at(70, 0, 0), at(100, 50, 4))).unwrap();
        assert!(flying > 300 && beside.count(STONE) == flying && terrain.ledger().removed.is_empty());
    }
}

fn dust_in_a_parked_body_comes_to_rest_beside_it<const N: usize>() {
    let mut terrain = shattered::<N>(|_| {});
    let slab = landslip::Grid::from_fn(Region::of_size(at(50, 40, 4)), |_| MaterialId::WOOD).unwrap();
    terrain.carve(block([0, 0], [100, 200])).unwrap();
    let flying = terrain.particles().len() as u64;
    terrain.spawn_persistent(Shape::stamp(Stamp::new(slab), at(25, 0, 0))).unwrap();
    settle(&mut terrain);
    assert!(flying > 300 && terrain.grid().cell_count() == flying && terrain.survey().floating_cells == 0);
    assert_eq!(terrain.tally_cells(Region::new(at(25, 0, 0), at(75, 40, 4))).unwrap().total(), 0);
}

fn dust_builds_no_needle_in_a_crack_between_pieces<const N: usize>() {
    for crack in [1, 2, 3] {
        let mut terrain = shattered::<N>(|_| {});
        terrain.carve(block([0, 0], [100, 200])).unwrap();
        let flying = terrain.particles().len() as u64;
        let slab = Stamp::new(landslip::Grid::from_fn(Region::of_size(at(20, 40, 4)), |_| MaterialId::WOOD).unwrap());
        for left in [30, 50 + crack] {
            terrain.spawn_persistent(Shape::stamp(slab.clone(), at(left, 0, 0))).unwrap();
        }
        settle(&mut terrain);
        let on_slabs: u64 = terrain.all_debris().map(|slab| slab.tally().count(STONE)).sum();
        assert_eq!(terrain.grid().cell_count() + on_slabs, flying);
        for (cell, _) in terrain.grid().iter().filter(|(cell, _)| cell[1] >= 4) {
            for step in [-1, 1] {
                let mut foot = cell;
                (foot[0], foot[1]) = (cell[0] + step, cell[1] - 4);
                assert!(!terrain.grid().get(foot).is_air(), "{cell:?} is on a needle in a crack of {crack}");
            }
        }
    }
}

fn dust_under_a_piece_in_a_pit_stays_in_the_pit<const N: usize>() {
    let mut terrain = shattered::<N>(|_| {});
    terrain.carve(block([0, 0], [100, 200])).unwrap();
    let flying = terrain.particles().len() as u64;
    for [left, right] in [[0, 26], [74, 100]] {
        terrain.deposit(block([left, 0], [right, 150]), MaterialId::WOOD).unwrap();
    }
    let slab = landslip::Grid::from_fn(Region::of_size(at(48, 30, 4)), |_| MaterialId::WOOD).unwrap();
    terrain.spawn_persistent(Shape::stamp(Stamp::new(slab), at(26, 0, 0))).unwrap();
    settle(&mut terrain);
    assert_eq!(terrain.tally_cells(Region::new(at(26, 0, 0), at(74, 90, 4))).unwrap().count(STONE), flying);
}

fn crushed<const N: usize>(events: &[TerrainEvent<N>]) -> Vec<(Crush, u64)> {
    let crush = |event: &TerrainEvent<N>| match event {
        TerrainEvent::Crushed { reason, tally, .. } => Some((*reason, tally.total())),
        _ => None,
    };
    events.iter().filter_map(crush).collect()
}

fn what_has_nowhere_to_go_is_an_event_with_its_reason<const N: usize>() {
    let mut terrain = shattered::<N>(|_| {});
    let flying = terrain.particles().len() as u64;
    terrain.fill(block([0, 0], [100, 200]), MaterialId::WOOD).unwrap();
    assert_eq!(crushed(&settle(&mut terrain)), [(Crush::Buried, flying)]);

    for (material, reason) in [
        (MaterialId::WATER, Crush::NoRoom),
        (MaterialId::WOOD, Crush::BuiltOver),
        (MaterialId::DIRT, Crush::UnderDebris),
    ] {
        let mut terrain = falling(stage::<N>(20, 20));
        terrain.configure(|it| it.debris_blockers = MaterialFilter::SOLID.without(MaterialId::DIRT)).unwrap();
        // A tangible piece pens what it has no room for.
        terrain.configure(|it| it.tangible = reason != Crush::NoRoom).unwrap();
        terrain.fill(block([0, 0], [20, 20]), material).unwrap();
        throw(&mut terrain, [5, 5, 8, 8], [0.0; 2]);
        assert_eq!(crushed(&settle(&mut terrain)), [(reason, 9 * depth::<N>())]);
    }
}

fn under_a_barrage_only_an_event_explains_a_loss<const N: usize>() {
    for seed in seeds(15) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = jumble::<N>(&mut rng);
        change_material(&mut terrain, STONE, |stone| stone.fracture = Fracture::Chunks(5));
        let caps = (rng.u32(1..30), rng.u32(..400));
        terrain.configure(|it| (it.landing, (it.max_pieces, it.max_particles)) = (Landing::Auto, caps)).unwrap();
        let mut events = Vec::new();
        for _ in 0..60 {
            let blast = Explosion::new(random_point(&mut rng, terrain.region()), rng.u8(2..12));
            terrain.explode(blast.with_dust(1)).unwrap();
            terrain.tick();
            events.extend_from_slice(terrain.events());
        }
        events.extend(settle(&mut terrain));
        let removed = terrain.ledger().removed;
        // Crystal and smoke leave no rubble.
        let lost = removed.total() - removed.count(MaterialId::CRYSTAL) - removed.count(MaterialId::SMOKE);
        let crushed = crushed(&events);
        assert!(crushed.iter().all(|(reason, _)| *reason != Crush::Buried), "seed {seed}: {crushed:?}");
        assert!(lost <= crushed.iter().map(|(_, cells)| cells).sum(), "seed {seed}: {removed:?} {crushed:?}");
    }
}

fn a_piece_that_is_blown_up_over_a_closed_top_loses_no_cell<const N: usize>() {
    let mut terrain = stage::<N>(60, 40);
    let id = terrain.spawn_prop(block([20, 30], [26, 36]), MaterialId::WOOD, at(0, 0, 0)).unwrap()[0];
    terrain.set_debris_pose(id, landslip::Pose::at(at(23, 41, 2))).unwrap();
    let blasted = terrain.explode(Explosion::new(at::<N, _>(23, 39, 2), 10).with_dust(1)).unwrap();
    settle(&mut terrain);
    assert_eq!([blasted.removed.total(), terrain.grid().cell_count()], [36 * depth::<N>(); 2]);
}

fn dust_that_starts_over_a_closed_top_comes_down<const N: usize>() {
    for max_particles in [1000, 0] {
        let mut terrain = stage::<N>(60, 40);
        terrain.configure(|it| it.max_particles = max_particles).unwrap();
        let mut clay = MaterialDef::new("clay", [90; 3]);
        let solid = terrain.define_material(clay.clone()).unwrap();
        let id = terrain.spawn_prop(block([20, 30], [26, 36]), solid, at(0, 0, 0)).unwrap()[0];
        terrain.set_debris_pose(id, landslip::Pose::at(at(23, 41, 2))).unwrap();

        // The piece's cells are dust in a game whose clay is a powder.
        let mut materials = landslip::Materials::default();
        clay.phase = Phase::Powder;
        materials.define(clay).unwrap();
        let opener = landslip::save::Opener::<N>::new().with_materials(materials);
        let mut opened = opener.open(&terrain.to_bytes()).unwrap().terrain;
        settle(&mut opened);
        assert_eq!(opened.grid().cell_count(), 36 * depth::<N>());
    }
}

fn particles_past_an_open_side_are_removed<const N: usize>() {
    let mut open = shattered::<N>(|_| {});
    let flying = open.particles().len() as u64;
    open.carve(block([0, 0], [100, 200])).unwrap();
    open.configure(|settings| settings.open_sides = vec![Side::Bottom]).unwrap();
    let left = settle(&mut open).into_iter().map(|event| match event {
        TerrainEvent::Left { side: Side::Bottom, debris: None, tally: materials, .. } => materials.total(),
        other => panic!("{other:?}"),
    });
    assert_eq!(left.sum::<u64>(), flying);
}

fn an_explosion_carves_by_power_scorches_and_throws<const N: usize>() {
    let mut terrain = falling(stage::<N>(100, 100));
    terrain.deposit(block([0, 0], [100, 50]), Cell::colored(MaterialId::DIRT, [200; 3])).unwrap();
    terrain.deposit(block([48, 0], [50, 50]), STONE).unwrap();
    let mut explosion = Explosion::new(at::<N, _>(50, 50, 2), 20);
    (explosion.power, explosion.dust, explosion.shielding) = (20.0, 0.5, false);
    let ball = Solid::Ball(explosion.center, 20.0).cells(terrain.region());
    let dirt = ball.iter().filter(|&&cell| terrain.cell(cell).material == MaterialId::DIRT).count() as u64;

    let blasted = terrain.explode(explosion).unwrap();
    assert_eq!(blasted.removed.iter().collect::<Vec<_>>(), [(MaterialId::DIRT, dirt)]);
    assert!(
        (dirt * 4 / 10..dirt * 6 / 10).contains(&terrain.ledger().particles.total()) && terrain.ledger().is_balanced()
    );
    for (cell, contents) in terrain.grid().iter().filter(|(_, contents)| contents.material == MaterialId::DIRT) {
        let (red, from_center) = (contents.color.unwrap()[0], distance(center(cell), explosion.center));
        assert!((red < 200) == (from_center < 24.0) && (red < 120 || from_center > 21.0), "{red} at {from_center}");
    }
    (0..15).for_each(|_| terrain.tick());
    assert!(terrain.particles().any(|particle| particle.position[1] > 60.0));
}

fn an_explosion_pushes_loose_pieces_and_what_it_cuts_loose<const N: usize>() {
    let mut terrain = falling(built::<N>(200, 200, &[[0, 0, 2, 102], [0, 100, 115, 102]]));
    let [near, far] = [110, 180].map(|y| throw(&mut terrain, [90, y, 92, y + 2], [0.0; 2]));
    terrain.explode(Explosion::new(at::<N, _>(100, 101, 2), 10)).unwrap();
    let [near, far] = [near, far].map(|id| terrain.debris(id).unwrap().velocity());
    assert!(near[0] < -10.0 && near[1] > 10.0 && far == [0.0; N], "{near:?}");
    terrain.tick();
    let tip = terrain.debris(islands(terrain.events())[0].debris[0]).unwrap();
    assert!(tip.velocity()[0] > 40.0, "{:?}", tip.velocity());
}
