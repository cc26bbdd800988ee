//! Fire and other reactions on the cells of pieces.

use landslip::prelude::*;

use crate::yard::*;

in_both_dimensions!(
    a_sleeping_crate_catches_fire_and_burns_away,
    a_burning_beam_lights_what_it_lands_on,
    a_beam_breaks_where_it_is_burnt_through,
    water_puts_out_a_burning_piece,
    a_piece_reacts_at_the_terrains_chance,
    no_crust_hangs_where_lava_was,
);

const WOOD: MaterialId = MaterialId::WOOD;
const EMBER: MaterialId = MaterialId::EMBER;

fn flat<const N: usize>() -> Terrain<N> {
    unbreakable_ground([120, 90], |_| 2.0)
}

fn a_sleeping_crate_catches_fire_and_burns_away<const N: usize>() {
    let mut terrain = flat::<N>();
    prop(&mut terrain, block([50, 2], [60, 10], 6), WOOD);
    run_until_quiet(&mut terrain, 100);
    let wood = terrain.ledger().debris.count(WOOD);
    terrain.deposit(Brush::new(block([47, 2], [50, 6], 6)).air_only(), MaterialId::FIRE).unwrap();
    run_until_quiet(&mut terrain, 9000);
    let ledger = terrain.ledger();
    assert!(ledger.removed.count(WOOD) > wood * 9 / 10 && ledger.balance(EMBER).present() == 0, "{ledger:?}");
}

fn a_burning_beam_lights_what_it_lands_on<const N: usize>() {
    for is_loose in [false, true] {
        let mut terrain = flat::<N>();
        let floor = block([30, 2], [90, 8], 12);
        if is_loose {
            prop(&mut terrain, floor, WOOD);
        } else {
            terrain.fill(floor, WOOD).unwrap();
        }
        let beam = prop(&mut terrain, block([50, 70], [70, 74], 4), EMBER);
        run(&mut terrain, 20);
        assert!(center(&terrain, beam)[1] > 20.0 && terrain.ledger().added.count(MaterialId::FIRE) > 20);
        run(&mut terrain, 200);
        assert!(terrain.ledger().removed.count(WOOD) > 20, "{is_loose}");
    }
}

fn a_beam_breaks_where_it_is_burnt_through<const N: usize>() {
    let mut terrain = flat::<N>();
    for left in [5, 105] {
        terrain.fill(across([left, 2], [left + 10, 40]), MaterialId::STONE).unwrap();
    }
    let beam = prop(&mut terrain, block([8, 40], [112, 43], 4), WOOD);
    run_until_quiet(&mut terrain, 100);
    terrain.deposit(block([55, 37], [65, 40], 4), MaterialId::FIRE).unwrap();
    let is_split = |event: &TerrainEvent<N>| matches!(event, TerrainEvent::Split { parent, .. } if *parent == beam);
    let mut ticks = 0..3000;
    assert!(ticks.any(|_| {
        terrain.tick();
        terrain.events().iter().any(is_split) && terrain.all_debris().filter(|it| it.tally().total() > 30).count() > 1
    }));
    run(&mut terrain, 200);
    assert!(terrain.all_debris().any(|piece| piece.bounds().min[1] < 5.0));
}

fn water_puts_out_a_burning_piece<const N: usize>() {
    let mut terrain = crate::floating::pool::<N>();
    terrain.change_material(EMBER, |ember| ember.density = 2.0).unwrap();
    terrain.change_material(MaterialId::CHAR, |char| char.density = 2.0).unwrap();
    prop(&mut terrain, block([50, 34], [70, 36], 8), EMBER);
    run_until_quiet(&mut terrain, 4000);
    let ledger = terrain.ledger();
    assert!(ledger.balance(MaterialId::CHAR).present() > ledger.added.count(EMBER) / 2, "{ledger:?}");
}

fn a_piece_reacts_at_the_terrains_chance<const N: usize>() {
    let rusted = [false, true].map(|is_loose| {
        let mut terrain = unbreakable_ground::<N>([600, 20], |_| 2.0);
        let rust = terrain.define_material(MaterialDef::new("rust", [150, 70, 30])).unwrap();
        let rusting = Reaction::new([MaterialId::WATER, MaterialId::STEEL], [MaterialId::WATER, rust], 0.01);
        terrain.define_reaction(rusting).unwrap();
        if is_loose {
            prop(&mut terrain, across([0, 2], [600, 5]), MaterialId::STEEL);
        } else {
            terrain.fill(across([0, 2], [600, 5]), MaterialId::STEEL).unwrap();
        }
        terrain.fill(across([0, 5], [600, 9]), MaterialId::WATER).unwrap();
        run(&mut terrain, 70);
        terrain.ledger().added.count(rust) as f64 / if N == 2 { 600.0 } else { 600.0 * f64::from(DEPTH) }
    });
    let expected = 1.0 - 0.99_f64.powi(70);
    assert!(rusted.iter().all(|share| (share - expected).abs() < 0.06), "{rusted:?}");
}

fn no_crust_hangs_where_lava_was<const N: usize>() {
    let mut terrain = flat::<N>();
    terrain.fill(across([0, 2], [120, 12]), MaterialId::LAVA).unwrap();
    terrain.fill(block([58, 12], [62, 14], 4), MaterialId::WATER).unwrap();
    run(&mut terrain, 200);
    terrain.carve(Brush::new(across([0, 2], [120, 90])).only(MaterialFilter::FLOWING)).unwrap();
    run_until_quiet(&mut terrain, 2000);
    assert!(terrain.ledger().added.count(MaterialId::STONE) >= 8 && terrain.survey().floating_cells == 0);
}
