//! Fire, reactions, fading and hardening.

use landslip::Transition;
use landslip::prelude::*;
use landslip_testing::seeds;

use crate::scenes::*;

in_both_dimensions!(
    a_pillar_that_burns_through_drops_what_it_held,
    lava_and_water_make_stone_and_steam_that_condenses,
    a_drop_shut_in_over_lava_boils_away,
    a_games_own_reaction_runs_at_its_chance_and_spares_bedrock,
    a_powder_hardens_only_once_it_lies_still,
);

const FIRE: MaterialId = MaterialId::FIRE;
const WATER: MaterialId = MaterialId::WATER;
const WOOD: MaterialId = MaterialId::WOOD;

fn a_pillar_that_burns_through_drops_what_it_held<const N: usize>() {
    for seed in seeds(if N == 2 { 300 } else { 10 }) {
        let mut terrain = falling(built::<N>(64, 100, &[[20, 60, 44, 64]]));
        terrain.configure(|settings| settings.seed = seed).unwrap();
        terrain.deposit(block([29, 0], [35, 60]), WOOD).unwrap();
        terrain.deposit(block([27, 30], [29, 34]), FIRE).unwrap();
        let events = settle_within(&mut terrain, 7200);
        assert!(islands(&events).iter().any(|island| island.tally.count(STONE) == 96 * depth::<N>()), "{seed}");
        let ledger = terrain.ledger();
        assert!(ledger.removed.count(WOOD) > 180 * depth::<N>() && ledger.added.count(MaterialId::SMOKE) > 0, "{seed}");
        // It may have come to lie on ash.
        assert_eq!(terrain.tally(block([0, 0], [64, 7])).unwrap().count(STONE), 96 * depth::<N>(), "{seed}");
    }
}

fn lava_and_water_make_stone_and_steam_that_condenses<const N: usize>() {
    let mut terrain = stage::<N>(40, 40);
    change_material(&mut terrain, MaterialId::STEAM, |steam| steam.decay = Some(Transition::new(WATER, 0.5)));
    // With no steam dried up, all the water has to come back.
    let drying = [MaterialId::LAVA, MaterialId::STEAM];
    terrain.define_reaction(Reaction::new(drying, [MaterialId::LAVA, MaterialId::AIR], 0.0)).unwrap();
    terrain.deposit(block([0, 0], [40, 5]), MaterialId::LAVA).unwrap();
    terrain.deposit(block([0, 5], [40, 10]), WATER).unwrap();
    terrain.mark_start();
    settle(&mut terrain);
    let ledger = terrain.ledger();
    let crust = ledger.balance(STONE).present();
    let water = ledger.balance(WATER).present() + ledger.particles.count(MaterialId::STEAM);
    assert!(crust >= 40 * depth::<N>() && water == ledger.start.count(WATER));
    assert_eq!([ledger.removed.count(MaterialId::LAVA), ledger.added.count(MaterialId::STEAM)], [crust; 2]);
}

fn a_drop_shut_in_over_lava_boils_away<const N: usize>() {
    let mut terrain = built::<N>(40, 20, &[[0, 0, 40, 16]]);
    terrain.fill(block([2, 2], [38, 12]), MaterialId::LAVA).unwrap();
    terrain.set_cell(at(20, 12, 2), WATER).unwrap();
    terrain.mark_start();
    settle_within(&mut terrain, 1200);
    let ledger = terrain.ledger();
    assert!((1..=3).contains(&ledger.added.count(STONE)) && ledger.balance(WATER).present() == 0);
}

fn a_games_own_reaction_runs_at_its_chance_and_spares_bedrock<const N: usize>() {
    let mut terrain = built::<N>(2000, 8, &[[0, 0, 2000, 1]]);
    let [moss, mold] = ["moss", "mold"].map(|name| terrain.define_material(MaterialDef::new(name, RED)).unwrap());
    terrain.deposit(block([0, 1], [2000, 2]), moss).unwrap();
    terrain.deposit(block([0, 2], [2000, 3]), MaterialId::BEDROCK).unwrap();
    terrain.define_reaction(Reaction::new([STONE, moss], [mold, moss], 0.25)).unwrap();
    terrain.define_reaction(Reaction::new([moss, MaterialId::BEDROCK], [moss, mold], 1.0)).unwrap();
    terrain.tick();
    let share = terrain.grid().tally().count(mold) as f64 / (2000 * depth::<N>()) as f64;
    assert!((share - 0.25).abs() < 0.03, "{share}");

    terrain.define_reaction(Reaction::new([moss, STONE], [moss, mold], 0.0)).unwrap();
    let before = terrain.grid().clone();
    settle(&mut terrain);
    assert_eq!(terrain.grid(), &before);
}

fn a_powder_hardens_only_once_it_lies_still<const N: usize>() {
    let mut terrain = stage::<N>(30, 200).with_preset(Preset::Pixels).unwrap();
    change_material(&mut terrain, MaterialId::SAND, |sand| sand.hardening = Some(Transition::new(STONE, 0.3)));
    terrain.deposit(block([0, 100], [30, 180]), Cell::colored(MaterialId::SAND, RED)).unwrap();
    (0..41).for_each(|_| terrain.tick());
    assert_eq!(terrain.survey().solid_cells, 0);
    settle(&mut terrain);
    assert!(terrain.grid().iter().all(|(cell, contents)| cell[1] < 80 && contents == Cell::colored(STONE, RED)));
}
