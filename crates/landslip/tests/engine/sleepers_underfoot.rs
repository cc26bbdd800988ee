//! Characters and mobs among pieces that are at rest.

use landslip::Path;
use landslip::character::Stepped;
use landslip::prelude::*;

use crate::scenes::{at, block, settle};
use crate::sleepers::{WOOD, hold, is_asleep, lay, yard};

in_both_dimensions!(
    a_character_is_stopped_by_a_sleeper_and_not_hit_by_it,
    a_character_walks_up_a_tilted_plank,
    a_character_stays_on_a_pile_that_wakes,
    a_character_gets_out_of_an_intangible_piece_that_comes_to_rest_on_it,
    a_door_stops_a_character_until_it_is_opened,
    a_mob_digs_through_a_sleeper,
);

fn figure<const N: usize>(x: f64, y: f64) -> Character<N> {
    let mut settings = CharacterSettings::<N>::platformer();
    settings.size = at(6.0, 14.0, 2.0);
    Character::new(at(x, y, 2.0), settings).unwrap()
}

fn walk<const N: usize>(terrain: &mut Terrain<N>, who: &mut Character<N>, speed: i32, ticks: u32) -> Vec<Stepped<N>> {
    let step = |_| {
        terrain.tick();
        who.step(terrain, Intent::walk(at(speed, 0, 0)), 1.0 / 60.0).unwrap()
    };
    (0..ticks).map(step).collect()
}

fn a_character_is_stopped_by_a_sleeper_and_not_hit_by_it<const N: usize>() {
    let mut terrain = yard::<N>();
    let id = lay(&mut terrain, [60, 10], [90, 30]);
    let (mut walker, mut dropped) = (figure(30.0, 10.0), figure(75.0, 50.0));
    let steps = [walk(&mut terrain, &mut walker, 60, 60), walk(&mut terrain, &mut dropped, 0, 60)].concat();
    assert!((walker.position()[0] - 57.0).abs() < 1e-6, "{:?}", walker.position());
    assert!(dropped.is_grounded() && (dropped.position()[1] - 30.0).abs() < 1e-6, "{:?}", dropped.position());
    assert!(steps.iter().all(|step| step.hits.is_empty()) && is_asleep(&terrain, id));
}

fn a_character_walks_up_a_tilted_plank<const N: usize>() {
    let mut terrain = yard::<N>();
    hold(&mut terrain, [90, 3], [80.0, 23.0], 0.35);
    let mut laid = Terrain::from_grid(&terrain.flatten(), terrain.materials().clone()).unwrap();
    let (mut on_piece, mut on_cells) = (figure(20.0, 10.0), figure(20.0, 10.0));
    let steps = walk(&mut terrain, &mut on_piece, 60, 95);
    walk(&mut laid, &mut on_cells, 60, 95);
    assert!(steps.iter().all(|step| !step.blocked) && on_piece.is_grounded() && on_piece.position()[1] > 33.0);
    assert!((0..N).all(|axis| (on_piece.position()[axis] - on_cells.position()[axis]).abs() <= 1.0));
    let slope = terrain.sample(Column::from((80.0, 1.5)), None).unwrap().normal;
    assert!((slope[0] + 0.35_f64.sin()).abs() < 0.08, "{slope:?}");
}

fn a_character_stays_on_a_pile_that_wakes<const N: usize>() {
    for jolt in [0, 70] {
        let mut terrain = yard::<N>();
        // The figure is one of pixels in both dimensions, and the pile has to fall as it does.
        terrain.set_preset(landslip::Preset::Pixels).unwrap();
        let below = lay(&mut terrain, [50, 10], [100, 30]);
        let above = lay(&mut terrain, [55, 30], [95, 50]);
        let mut who = figure(75.0, 50.0);
        walk(&mut terrain, &mut who, 0, 5);
        terrain.push_debris(above, at(jolt / 2, jolt, 0)).unwrap();
        assert!(!is_asleep(&terrain, below));
        for _ in 0..150 {
            let [step] = &walk(&mut terrain, &mut who, 0, 1)[..] else { unreachable!() };
            assert!(who.position()[1] > 48.9 && step.hits.is_empty(), "{jolt}: {:?} {step:?}", who.position());
        }
        assert!(who.is_grounded() && is_asleep(&terrain, above));
    }
}

fn a_character_gets_out_of_an_intangible_piece_that_comes_to_rest_on_it<const N: usize>() {
    let mut terrain = yard::<N>();
    terrain.configure(|settings| settings.tangible = false).unwrap();
    let mut who = figure(75.0, 10.0);
    let id = terrain.spawn_prop(block([50, 30], [100, 38]), WOOD, [0; N]).unwrap()[0];
    let steps = walk(&mut terrain, &mut who, 0, 120);
    let hits: Vec<_> = steps.iter().flat_map(|step| &step.hits).map(|hit| hit.debris).collect();
    assert!(hits == [id] && steps.iter().any(|step| step.pushed), "{hits:?}");
    assert!(who.is_grounded() && (who.position()[1] - 18.0).abs() < 1e-6, "{:?}", who.position());
}

fn a_door_stops_a_character_until_it_is_opened<const N: usize>() {
    let mut terrain = yard::<N>();
    let door = hold(&mut terrain, [4, 30], [62.0, 25.0], 0.0);
    let mut who = figure(30.0, 10.0);
    walk(&mut terrain, &mut who, 60, 60);
    assert!(who.position()[0] < 57.1);
    terrain.drive_debris(door, Path::new().move_by(at(0, 30, 0), 0.5)).unwrap();
    settle(&mut terrain);
    walk(&mut terrain, &mut who, 60, 40);
    assert!(is_asleep(&terrain, door) && who.position()[0] > 80.0);
}

fn a_mob_digs_through_a_sleeper<const N: usize>() {
    let mut terrain = yard::<N>();
    hold(&mut terrain, [8, 48], [64.0, 34.0], 0.0);
    let (mut mob, mut dug) = (Mob::new(figure(40.0, 10.0), 1), 0);
    mob.character.settings.jump_height = 10.0;
    mob.settings.dig_power = Some(100.0);
    for _ in 0..600 {
        terrain.tick();
        if let Some(hole) = mob.step(&terrain, Behavior::Chase(at(120.0, 10.0, 2.0)), 1.0 / 60.0).unwrap().dig {
            dug += terrain.carve(hole).unwrap().removed.count(WOOD);
        }
    }
    assert!(dug > 100 && mob.character.position()[0] > 100.0, "{dug} {:?}", mob.character.position());
}
