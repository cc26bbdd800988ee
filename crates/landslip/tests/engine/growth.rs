//! Grass, trees, and a game's own rules.

use landslip::Grid;
use landslip::growth::{Growth, Plant, Sprouting, Turf};
use landslip::prelude::*;

use crate::scenes::*;
use crate::worlds::*;
use MaterialId as M;

in_both_dimensions!(
    grass_spreads_under_the_sky_and_dies_under_a_roof,
    a_sapling_grows_in_stages_and_falls_when_cut,
    a_new_world_waits_and_then_grows_trees_but_no_cacti,
    a_game_adds_rules_of_its_own,
);

fn hurry<const N: usize>(terrain: &mut Terrain<N>, mut growth: Growth<N>, speed: f64) {
    growth.speed = speed;
    terrain.set_growth(growth).unwrap();
}

fn count<const N: usize>(terrain: &Terrain<N>, material: MaterialId) -> u64 {
    terrain.grid().tally().count(material)
}

fn grass_spreads_under_the_sky_and_dies_under_a_roof<const N: usize>() {
    for scale in [1, 3] {
        let mut terrain = built::<N>(100, 200, &[[80, 150, 100, 151]]);
        terrain.fill(block([0, 0], [100, 9]), M::DIRT).unwrap();
        terrain.fill(block([40, 9], [100, 10]), M::DIRT).unwrap();
        terrain.set_cell(at::<N, _>(20, 8, 0), M::GRASS).unwrap();
        run(&mut terrain, 1000);
        assert_eq!(count(&terrain, M::GRASS), 1, "nothing grows in a bounded terrain until it has rules");

        let mut growth = Growth::standard(scale).unwrap();
        growth.plants.clear();
        hurry(&mut terrain, growth, 100.0);
        run(&mut terrain, 6000);
        assert_eq!(terrain.tally(block([0, 0], [80, 10])).unwrap().count(M::GRASS), count(&terrain, M::GRASS));
        assert!(count(&terrain, M::GRASS).abs_diff(80 * u64::from(scale) * depth::<N>()) < u64::from(scale));

        terrain.fill(block([0, 9], [40, 10]), M::STONE).unwrap();
        terrain.fill(block([40, 30], [80, 31]), M::LEAVES).unwrap();
        run(&mut terrain, 500);
        assert_eq!(count(&terrain, M::GRASS), 40 * u64::from(scale) * depth::<N>());
        assert!(terrain.ledger().is_balanced());
    }
}

fn a_sapling_grows_in_stages_and_falls_when_cut<const N: usize>() {
    for scale in [1, 3] {
        let mut terrain = Terrain::<N>::bounded([90; N]).unwrap();
        terrain.fill(Shape::cuboid([0; N], at::<N, _>(90, 5, 90)), STONE).unwrap();
        // A step under half of a thick trunk, and a wall that leaves a second sapling no room.
        terrain.fill(Shape::cuboid(at::<N, _>(31, 5, 0), at::<N, _>(90, 6, 90)), STONE).unwrap();
        terrain.fill(Shape::cuboid(at::<N, _>(71, 5, 0), at::<N, _>(90, 60, 90)), STONE).unwrap();
        terrain.set_cell(at::<N, _>(30, 5, 30), M::SAPLING).unwrap();
        terrain.set_cell(at::<N, _>(70, 6, 30), M::SAPLING).unwrap();
        hurry(&mut terrain, Growth::standard(scale).unwrap(), 30.0);

        let mut sizes = Vec::new();
        for _ in 0..1500 {
            assert!(run(&mut terrain, 1).is_empty());
            sizes.extend(terrain.has_grown().then(|| (count(&terrain, M::WOOD), count(&terrain, M::LEAVES))));
        }
        assert!(sizes.len() == 3 && sizes.is_sorted_by(|a, b| a.0 < b.0 && a.1 < b.1), "{sizes:?}");
        assert_eq!((count(&terrain, M::SAPLING), terrain.survey().floating_cells), (1, 0));
        terrain.carve(Shape::cuboid(at::<N, _>(20, 7, 20), at::<N, _>(40, 8, 40))).unwrap();
        assert_eq!(islands(&run(&mut terrain, 1))[0].tally.count(M::LEAVES), sizes[2].1);
    }
}

fn a_new_world_waits_and_then_grows_trees_but_no_cacti<const N: usize>() {
    let mut terrain = islands_at::<N>(3, at(-60, 5, 0), if N == 2 { 400 } else { 40 });
    let before = terrain.grid().tally();
    assert!(before.count(M::CACTUS) > 0);
    for _ in 0..899 {
        terrain.tick();
        assert!(!terrain.has_grown());
    }

    let growth = terrain.growth().clone();
    hurry(&mut terrain, growth, 200.0);
    assert!(run(&mut terrain, 300).is_empty());
    assert!(count(&terrain, M::WOOD) > before.count(M::WOOD) + 20);
    assert_eq!(count(&terrain, M::CACTUS), before.count(M::CACTUS));
    // Only where a trunk stands has grass died.
    assert!(
        before.count(M::GRASS) - count(&terrain, M::GRASS) < (count(&terrain, M::WOOD) - before.count(M::WOOD)) / 3
    );
}

fn a_game_adds_rules_of_its_own<const N: usize>() {
    let mut terrain = built::<N>(60, 20, &[[0, 0, 60, 3]]);
    let [moss, spore, stalk] =
        ["moss", "spore", "stalk"].map(|name| terrain.define_material(MaterialDef::new(name, RED)).unwrap());
    let stalks = |heights: [i32; 2]| {
        heights.map(|height| Grid::from_fn(Region::of_size(at::<N, _>(1, height, 1)), |_| stalk).unwrap())
    };
    let mut growth = Growth::default();
    growth.turfs.push(Turf::new(moss, STONE, 1.0));
    growth.plants.push(Plant::new(spore, stalk, stalks([5, 2]).into(), 1.0));
    assert!(terrain.set_growth(growth.clone()).unwrap_err().to_string().contains("more cells each time"));

    growth.plants[0].stages.reverse();
    growth.plants[0].sprouting = Some(Sprouting::new(moss, 50.0, 9));
    terrain.set_cell(at::<N, _>(30, 2, 0), moss).unwrap();
    hurry(&mut terrain, growth, 10.0);
    run(&mut terrain, 4000);
    assert!(count(&terrain, moss) > 20 && count(&terrain, spore) == 0);
    assert!(count(&terrain, stalk).is_multiple_of(5) && (5..=30).contains(&count(&terrain, stalk)));
}
