//! Shattering, particles and explosions.

use landslip::prelude::*;
use landslip::{Rubble, Side};

use crate::plain::{Solid, center, distance};
use crate::scenes::*;

in_both_dimensions!(
    auto_shatters_by_impact_speed,
    dust_comes_to_rest_as_its_material_says,
    rubble_piles_on_solid_ground,
    dust_stays_in_a_sealed_room,
    dust_never_rests_outside_an_open_side,
    particles_past_the_cap_or_an_open_side_are_removed,
    an_explosion_carves_by_power_scorches_and_throws,
    an_explosion_pushes_loose_pieces_and_what_it_cuts_loose,
);

fn auto_shatters_by_impact_speed<const N: usize>() {
    let mut terrain = stage::<N>(100, 200);
    terrain.configure(|settings| settings.landing = Landing::Auto).unwrap();
    throw(&mut terrain, [10, 20, 14, 24], [0.0; 2]);
    throw(&mut terrain, [60, 40, 64, 44], [0.0; 2]);
    let outcomes: Vec<_> = impacts(&settle(&mut terrain)).iter().map(|it| (it.speed >= 150.0, it.shattered)).collect();
    assert_eq!(outcomes, [(false, false), (true, true)]);
}

/// A red block that has just shattered on the floor.
fn shattered<const N: usize>(change: impl FnOnce(&mut Terrain<N>)) -> Terrain<N> {
    let mut terrain = built::<N>(100, 200, &[[40, 100, 60, 120]]);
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
    let mut terrain = stage::<N>(60, 100);
    terrain.fill(block([0, 0], [60, 41]), MaterialId::BEDROCK).unwrap();
    terrain.fill(block([10, 10], [50, 40]), STONE).unwrap();
    let mut explosion = Explosion::new(at::<N, _>(30, 30, 2), 16);
    explosion.dust = 1.0;
    let thrown = terrain.explode(explosion).unwrap().removed.count(STONE);
    settle(&mut terrain);
    assert_eq!(terrain.grid().filled_region().max[1], 41);
    assert!(terrain.ledger().removed.count(STONE) < thrown / 10);
}

fn dust_never_rests_outside_an_open_side<const N: usize>() {
    let sides = vec![Side::Left, Side::Right, Side::Back, Side::Front];
    let mut terrain = built::<N>(20, 100, &[[0, 3, 20, 60]]);
    terrain.configure(|it| (it.open_sides, it.landing) = (sides, Landing::Shatter)).unwrap();
    terrain.extract_unanchored();
    settle(&mut terrain);
    assert_eq!(terrain.tally_cells(terrain.region()).unwrap(), terrain.ledger().terrain);
}

fn particles_past_the_cap_or_an_open_side_are_removed<const N: usize>() {
    let mut capped = shattered::<N>(|terrain| terrain.configure(|settings| settings.max_particles = 50).unwrap());
    assert_eq!(capped.ledger().removed.total(), 400 * depth::<N>() - 50);
    capped.configure(|settings| settings.max_particles = 10).unwrap();
    assert!(capped.particles().len() == 10 && capped.ledger().is_balanced());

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
    let mut terrain = stage::<N>(100, 100);
    terrain.deposit(block([0, 0], [100, 50]), Cell::colored(MaterialId::DIRT, [200; 3])).unwrap();
    terrain.deposit(block([48, 0], [50, 50]), STONE).unwrap();
    let mut explosion = Explosion::new(at::<N, _>(50, 50, 2), 20);
    (explosion.power, explosion.dust) = (20.0, 0.5);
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
    let mut terrain = built::<N>(200, 200, &[[0, 0, 2, 102], [0, 100, 115, 102]]);
    let [near, far] = [110, 180].map(|y| throw(&mut terrain, [90, y, 92, y + 2], [0.0; 2]));
    terrain.explode(Explosion::new(at::<N, _>(100, 101, 2), 10)).unwrap();
    let [near, far] = [near, far].map(|id| terrain.debris(id).unwrap().velocity());
    assert!(near[0] < -10.0 && near[1] > 10.0 && far == [0.0; N], "{near:?}");
    terrain.tick();
    let tip = terrain.debris(islands(terrain.events())[0].debris[0]).unwrap();
    assert!(tip.velocity()[0] > 40.0, "{:?}", tip.velocity());
}
