//! Mobs, and where they start.

use landslip::character::{Footing, Habitat};
use landslip::generate::Biome;
use landslip::prelude::*;
use landslip_testing::seeds;

use crate::scenes::*;
use crate::walking::{TICK, walker};
use crate::worlds::*;

in_both_dimensions!(
    a_chaser_jumps_what_it_can_and_turns_back_from_the_rest,
    a_digger_goes_through_what_it_has_the_power_for,
    neither_a_bank_nor_a_brink_leads_into_lava,
    wanderers_roam_and_never_fall_or_burn,
    mobs_start_in_their_biome_and_sleep_where_nothing_is_loaded,
);

/// The least and the greatest x that it gets to. It must never go low, or touch lava.
#[track_caller]
fn roam<const N: usize>(terrain: &mut Terrain<N>, mob: &mut Mob<N>, behavior: Behavior<N>, ticks: u32) -> [f64; 2] {
    let mut span = [f64::MAX, f64::MIN];
    for _ in 0..ticks {
        let step = mob.step(&*terrain, behavior, TICK).unwrap();
        step.dig.into_iter().for_each(|hole| drop(terrain.carve(hole).unwrap()));
        let [x, y] = [0, 1].map(|axis| mob.character.position()[axis]);
        assert!(y > 50.0 && step.stepped.liquid != Some(MaterialId::LAVA), "{mob:?}");
        span = [span[0].min(x), span[1].max(x)];
    }
    span
}

/// Ground at a height of 100, with something from x = 100 on.
fn course<const N: usize>(width: i32, [bottom, top]: [i32; 2], material: MaterialId) -> Terrain<N> {
    let mut terrain = built::<N>(400, 300, &[[0, 0, 400, 100]]);
    terrain.fill(block([100, bottom], [100 + width, top]), material).unwrap();
    terrain
}

fn a_chaser_jumps_what_it_can_and_turns_back_from_the_rest<const N: usize>() {
    use MaterialId as M;
    let obstacles = [
        (20, [100, 125], STONE, true),
        (20, [100, 140], STONE, false),
        (18, [0, 100], M::AIR, true),
        (60, [0, 100], M::AIR, false),
        (60, [80, 100], M::AIR, true),
        (12, [90, 100], M::LAVA, true),
        (60, [90, 100], M::LAVA, false),
        (80, [60, 100], M::WATER, true),
    ];
    for (width, heights, material, gets_past) in obstacles {
        let (mut terrain, mut mob) = (course::<N>(width, heights, material), Mob::new(walker::<N>(50, 100), 1));
        let [_, furthest] = roam(&mut terrain, &mut mob, Behavior::Chase(at(300.0, 100.0, 2.0)), 1500);
        assert!(
            if gets_past { (296.0..302.0).contains(&furthest) } else { (90.0..104.0).contains(&furthest) },
            "{width} {heights:?} {material:?}: {furthest}"
        );
        let [nearest, _] = roam(&mut terrain, &mut mob, Behavior::Flee(at(390.0, 100.0, 2.0)), 1500);
        assert_eq!(nearest, 3.0, "{width} {heights:?} {material:?}");
    }
}

fn a_digger_goes_through_what_it_has_the_power_for<const N: usize>() {
    for (material, gets_past) in [(MaterialId::DIRT, true), (STONE, false)] {
        let (mut terrain, mut mob) = (course::<N>(30, [100, 300], material), Mob::new(walker::<N>(50, 100), 1));
        mob.settings.dig_power = Some(20.0);
        terrain.mark_start();
        assert!(
            roam(&mut terrain, &mut mob, Behavior::Chase(at(200.0, 100.0, 2.0)), 300)[1] < 125.0,
            "digging takes time"
        );
        let [_, furthest] = roam(&mut terrain, &mut mob, Behavior::Chase(at(200.0, 100.0, 2.0)), 900);
        let dug = terrain.ledger().removed.total();
        assert_eq!((furthest > 190.0, dug), (gets_past, u64::from(gets_past) * 30 * 14 * [1, 3][N - 2]));
    }
}

fn neither_a_bank_nor_a_brink_leads_into_lava<const N: usize>() {
    for (bank, start) in [(2, 50), (9, 50), (16, 50), (16, 164), (16, 167)] {
        let (mut terrain, mut mob) =
            (course::<N>(50, [70, 100], MaterialId::WATER), Mob::new(walker::<N>(start, 100), 1));
        terrain.fill(block([150 + bank, 80], [300, 100]), MaterialId::LAVA).unwrap();
        assert!(roam(&mut terrain, &mut mob, Behavior::Chase(at(350.0, 100.0, 2.0)), 900)[1] > 140.0);
    }
}

#[test]
fn a_mob_jumps_blocks_at_an_angle_and_leaps_out_of_a_pool() {
    let mut terrain = Terrain3::bounded([40; 3]).unwrap();
    terrain.fill(Shape::cuboid([0; 3], [40, 10, 40]), STONE).unwrap();
    (0..8).for_each(|stair| {
        drop(terrain.fill(Shape::cuboid([12 + 2 * stair, 0, 0], [40, 11 + stair, 40]), STONE).unwrap())
    });
    terrain.fill(Shape::cuboid([4, 6, 0], [9, 10, 40]), Cell::AIR).unwrap();
    terrain.fill(Shape::cuboid([4, 6, 0], [9, 9, 40]), MaterialId::WATER).unwrap();
    let mut mob = Mob::new(Character::new([2, 10, 2], CharacterSettings::first_person()).unwrap(), 1);
    (0..800).for_each(|_| drop(mob.step(&terrain, Behavior::Chase([32.0, 18.0, 32.0]), TICK).unwrap()));
    assert_eq!(mob.character.position().map(f64::round), [32.0, 18.0, 32.0]);
}

fn wanderers_roam_and_never_fall_or_burn<const N: usize>() {
    let mut terrain = Terrain::<N>::bounded(at(300, 160, 200)).unwrap();
    terrain.fill(Shape::cuboid(at::<N, _>(50, 90, 60), at::<N, _>(250, 100, 140)), STONE).unwrap();
    terrain.fill(Shape::cuboid(at::<N, _>(170, 95, 60), at::<N, _>(250, 100, 140)), MaterialId::LAVA).unwrap();
    let spans = [1, 2, 3, 4].map(|seed| {
        let mut mob =
            Mob::new(Character::new(at::<N, _>(110, 100, 100), CharacterSettings::platformer()).unwrap(), seed);
        roam(&mut terrain, &mut mob, Behavior::Wander, 6000)
    });
    assert!(spans.iter().all(|[least, most]| most - least > 80.0) && spans[0] != spans[1], "{spans:?}");
}

fn mobs_start_in_their_biome_and_sleep_where_nothing_is_loaded<const N: usize>() {
    let (mut terrain, settings) =
        (islands_at::<N>(3, [0; N], if N == 2 { 300 } else { 100 }), CharacterSettings::first_person());
    let mut mobs = Vec::new();
    for (biome, floor) in [(Biome::DESERT, MaterialId::SAND), (Biome::GRASSLAND, MaterialId::GRASS)] {
        let mut habitat = Habitat::of([biome]);
        habitat.floors = MaterialFilter::only([floor]);
        for seed in seeds(20) {
            let place =
                habitat.find_place(&terrain, &settings, at::<N, _>(0, 12, 0), 20.0..130.0, seed).unwrap().unwrap();
            let mut mob = Mob::new(Character::new(place, settings.clone()).unwrap(), seed);
            let stepped = mob.step(&terrain, Behavior::Wander, TICK).unwrap().stepped;
            assert!(mob.character.footing() == Footing::Grounded && !stepped.pushed && stepped.liquid.is_none());
            assert_eq!(
                (terrain.biome(terrain.world_to_cell(place).unwrap()), mob.character.position()),
                (Some(biome), place)
            );
            assert!((20.0..130.0).contains(&place[0].hypot(place[N - 1] * (N - 2) as f64)));
            mobs.push(mob);
        }
    }
    assert_eq!(Habitat::of([Biome::own(0)]).find_place(&terrain, &settings, [0; N], 0.0..99.0, 1), Ok(None));

    look_from(&mut terrain, [9000; N], 0);
    for mob in &mut mobs {
        let before = mob.character.position();
        (0..99).for_each(|_| drop(mob.step(&terrain, Behavior::Chase([0.0; N]), TICK).unwrap()));
        assert!(mob.is_asleep() && mob.character.position() == before);
    }
}
