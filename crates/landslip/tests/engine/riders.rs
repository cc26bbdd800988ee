//! Characters stand on pieces, ride them, push them, and are shoved and pinned by them.

use landslip::character::Stepped;
use landslip::prelude::*;
use landslip::{Motion, Path};

use crate::floating::{pool, strew};
use crate::yard::*;

in_both_dimensions!(
    a_character_rides_a_falling_rock_and_is_not_hit_by_it,
    a_platform_carries_a_character_that_stands_walks_or_jumps,
    a_character_rides_a_raft,
    a_character_does_not_stand_on_twigs_or_dust_that_float,
    a_character_pushes_a_light_crate_and_not_a_heavy_one,
    a_slab_rests_on_a_character_that_is_shown_and_buries_one_that_is_not,
    a_slab_that_keeps_to_the_grid_does_not_put_a_character_on_its_top,
    no_speed_takes_a_piece_through_a_character,
    a_piece_stops_at_a_character_with_its_back_to_a_wall,
    a_box_that_is_not_shown_again_is_forgotten,
    a_character_wades_through_strewn_sand_and_stands_on_a_beach,
    a_shown_box_is_saved,
);

const STONE: MaterialId = MaterialId::STONE;
const WOOD: MaterialId = MaterialId::WOOD;
const ID: CharacterId = CharacterId(7);

fn floor<const N: usize>() -> Terrain<N> {
    unbreakable_ground([240, 160], |_| 10.0)
}

fn character<const N: usize>(x: i32, y: i32) -> Character<N> {
    Character::new(point::<N>(x, y), CharacterSettings::platformer()).unwrap()
}

/// Ticks and steps as a game does, and returns the steps.
fn play<const N: usize>(
    terrain: &mut Terrain<N>,
    character: &mut Character<N>,
    intent: Intent<N>,
    ticks: u32,
) -> Vec<Stepped<N>> {
    Vec::from_iter((0..ticks).map(|_| {
        terrain.tick();
        let stepped = character.step(terrain, intent, 1.0 / 60.0).unwrap();
        character.act_on(terrain, 0, ID, &stepped).unwrap();
        stepped
    }))
}

fn hits<const N: usize>(steps: &[Stepped<N>]) -> usize {
    steps.iter().map(|stepped| stepped.hits.len()).sum()
}

fn right<const N: usize>() -> Intent<N> {
    Intent::walk(vector::<N>(70, 0))
}

fn a_character_rides_a_falling_rock_and_is_not_hit_by_it<const N: usize>() {
    for (motion, drop) in [Motion::Tumble, Motion::Fall].into_iter().flat_map(|it| [5, 35, 80, 250].map(|by| (it, by)))
    {
        let mut terrain = unbreakable_ground::<N>([100, 320], |_| 10.0);
        terrain.configure(|it| (it.motion, it.landing) = (motion, Landing::Rest)).unwrap();
        terrain.fill(block([45, 10], [55, 10 + drop], 10), STONE).unwrap();
        terrain.fill(block([30, 10 + drop], [70, 30 + drop], 20), STONE).unwrap();
        let mut rider = character::<N>(50, 30 + drop);
        terrain.carve(block([45, 10], [55, 10 + drop], 10)).unwrap();
        let steps = play(&mut terrain, &mut rider, Intent::STILL, 240);
        assert!(rider.is_grounded() && rider.position()[1] == 30.0, "{motion:?} {drop}: {:?}", rider.position());
        assert_eq!(hits(&steps), 0, "{motion:?} {drop}");
    }
}

fn a_platform_carries_a_character_that_stands_walks_or_jumps<const N: usize>() {
    for rise in [-30, 0, 60] {
        for (intent, own_way) in [(Intent::STILL, 0.0), (Intent::STILL.with_jump(true), 0.0), (right(), 66.5)] {
            let mut terrain = floor::<N>();
            let deck = prop(&mut terrain, block([10, 50], [130, 54], 20), WOOD);
            terrain.drive_debris(deck, Path::new()).unwrap();
            let mut rider = character::<N>(30, 54);
            play(&mut terrain, &mut rider, Intent::STILL, 5);
            assert_eq!(rider.floor(), Some(deck));
            terrain.drive_debris(deck, Path::new().move_by(vector::<N>(80, rise), 2.0)).unwrap();
            let mut steps = play(&mut terrain, &mut rider, Intent::STILL, 10);
            steps.extend(play(&mut terrain, &mut rider, intent, 60));
            let [x, y] = [0, 1].map(|axis| rider.position()[axis] - center(&terrain, deck)[axis]);
            assert!((x - (own_way - 40.0)).abs() < 2.5 && (y - 2.0).abs() <= 1.0, "{rise} {intent:?}: {x} {y}");
            assert_eq!(hits(&steps), 0, "{rise} {intent:?}");
        }
    }
}

fn a_character_rides_a_raft<const N: usize>() {
    let mut terrain = floor::<N>();
    terrain.fill(across([0, 10], [240, 40]), MaterialId::WATER).unwrap();
    let raft = prop(&mut terrain, block([40, 41], [90, 47], 24), WOOD);
    let mut rider = character::<N>(65, 50);
    play(&mut terrain, &mut rider, Intent::STILL, 120);
    for _ in 0..120 {
        terrain.push_debris(raft, vector::<N>(0.6, 0)).unwrap();
        play(&mut terrain, &mut rider, Intent::STILL, 1);
    }
    play(&mut terrain, &mut rider, Intent::STILL, 1500);
    let middle = center(&terrain, raft)[0];
    assert!(middle > 80.0 && (rider.position()[0] - middle).abs() < 4.0, "{middle} {:?}", rider.position());
    assert!(rider.floor() == Some(raft) && piece(&terrain, raft).is_asleep());
}

fn a_character_does_not_stand_on_twigs_or_dust_that_float<const N: usize>() {
    let (mut twig, mut dust) = (pool::<N>(), pool::<N>());
    prop(&mut twig, block([56, 33], [64, 35], 2), WOOD);
    run_until_quiet(&mut twig, 2000);
    strew(&mut dust, WOOD);
    for mut terrain in [twig, dust] {
        let mut over = center(&terrain, terrain.all_debris().next().unwrap().id());
        over[1] += 3.0;
        let mut swimmer = Character::new(over, CharacterSettings::platformer()).unwrap();
        play(&mut terrain, &mut swimmer, Intent::STILL, 120);
        assert!(swimmer.position()[1] < 24.0, "{:?}", swimmer.position());
    }
}

fn a_character_pushes_a_light_crate_and_not_a_heavy_one<const N: usize>() {
    for (material, width, is_light) in [(WOOD, 10, true), (STONE, 30, false)] {
        let mut terrain = floor::<N>();
        let load = prop(&mut terrain, block([60, 10], [60 + width, 20], 8), material);
        let start = center(&terrain, load)[0];
        let mut pusher = character::<N>(40, 10);
        let steps = play(&mut terrain, &mut pusher, right(), 120);
        let pushed = center(&terrain, load)[0] - start;
        assert!(if is_light { pushed > 40.0 } else { pushed.abs() < 0.1 }, "{pushed}");
        assert!((pusher.position()[0] - 57.0 - pushed).abs() < 3.0 && pusher.position()[1] == 10.0, "{pusher:?}");
        assert_eq!(hits(&steps), 0);
    }
}

fn slab_over<const N: usize>(terrain: &mut Terrain<N>, height: i32) -> DebrisId {
    prop(terrain, block([60, height], [180, height + 10], 30), STONE)
}

fn a_slab_rests_on_a_character_that_is_shown_and_buries_one_that_is_not<const N: usize>() {
    for height in [26, 60, 140] {
        let mut terrain = floor::<N>();
        let slab = slab_over(&mut terrain, height);
        let mut unaware = terrain.clone();
        let (mut shown, mut hidden) = (character::<N>(120, 10), character::<N>(120, 10));
        let steps = play(&mut terrain, &mut shown, Intent::STILL, 900);
        assert!(hits(&steps) > 0 && shown.is_grounded() && shown.position() == point(120, 10), "{height} {shown:?}");
        assert!(terrain.is_quiet() && center(&terrain, slab)[1] > 28.0, "{height}: {:?}", piece(&terrain, slab).pose());

        for _ in 0..120 {
            unaware.tick();
            hidden.step(&unaware, Intent::STILL, 1.0 / 60.0).unwrap();
        }
        assert_eq!((hidden.footing(), hidden.position()), (Footing::Buried, point(120, 10)), "{height}");
    }
}

fn a_slab_that_keeps_to_the_grid_does_not_put_a_character_on_its_top<const N: usize>() {
    let mut terrain = floor::<N>();
    terrain.configure(|it| (it.motion, it.landing) = (Motion::Fall, Landing::Rest)).unwrap();
    terrain.fill(block([60, 90], [180, 100], 30), STONE).unwrap();
    terrain.loosen(across([0, 80], [240, 110])).unwrap();
    let mut victim = character::<N>(120, 10);
    let steps = play(&mut terrain, &mut victim, Intent::STILL, 120);
    assert_eq!((hits(&steps), victim.footing(), victim.position()), (1, Footing::Buried, point(120, 10)));
    terrain.carve(across([110, 10], [130, 30])).unwrap();
    play(&mut terrain, &mut victim, Intent::STILL, 1);
    assert!(victim.is_grounded());
}

fn no_speed_takes_a_piece_through_a_character<const N: usize>() {
    for speed in [20.0, 120.0, 400.0, 800.0] {
        let mut terrain = floor::<N>();
        let wall = prop(&mut terrain, block([20, 11], [22, 60], 30), STONE);
        terrain.drive_debris(wall, Path::new().move_by(vector::<N>(100, 0), 100.0 / speed)).unwrap();
        let mut victim = character::<N>(60, 10);
        let mut count = 0;
        for tick in 0..330 {
            count += hits(&play(&mut terrain, &mut victim, Intent::STILL, 1));
            assert!(victim.position()[0] > center(&terrain, wall)[0] + 3.0, "{speed} at {tick}: {victim:?}");
        }
        assert!(count > 0 && count < 4 && victim.is_grounded(), "{speed}: {count}");
    }
}

fn a_piece_stops_at_a_character_with_its_back_to_a_wall<const N: usize>() {
    let mut terrain = floor::<N>();
    terrain.fill(across([130, 10], [140, 60]), STONE).unwrap();
    let truck = terrain.spawn_prop(block([40, 10], [100, 30], 30), STONE, vector::<N>(250, 0)).unwrap()[0];
    let mut victim = character::<N>(112, 10);
    let steps = play(&mut terrain, &mut victim, Intent::STILL, 200);
    assert!(hits(&steps) > 0 && victim.is_grounded() && victim.position()[0] > 125.0, "{victim:?}");
    assert!(center(&terrain, truck)[0] + 30.0 < 124.6 && terrain.is_quiet());
}

fn a_box_that_is_not_shown_again_is_forgotten<const N: usize>() {
    for is_hidden in [false, true] {
        let mut terrain = floor::<N>();
        let slab = slab_over(&mut terrain, 26);
        play(&mut terrain, &mut character::<N>(120, 10), Intent::STILL, 120);
        assert!(piece(&terrain, slab).is_asleep());
        if is_hidden {
            terrain.hide_character(ID);
        }
        run(&mut terrain, if is_hidden { 35 } else { 55 });
        assert!(center(&terrain, slab)[1] < 16.0, "{is_hidden}: {:?}", piece(&terrain, slab).pose());
    }
}

fn a_character_wades_through_strewn_sand_and_stands_on_a_beach<const N: usize>() {
    let mut terrain = floor::<N>();
    terrain.fill(across([0, 24], [120, 30]), STONE).unwrap();
    terrain.fill(across([50, 10], [90, 12]), MaterialId::SAND).unwrap();
    terrain.fill(across([150, 10], [240, 20]), MaterialId::SAND).unwrap();
    run_until_quiet(&mut terrain, 600);
    let mut walker = character::<N>(20, 10);
    play(&mut terrain, &mut walker, right(), 180);
    assert!(walker.position()[0] > 200.0 && walker.position()[1] == 20.0, "{:?}", walker.position());
}

fn a_shown_box_is_saved<const N: usize>() {
    let mut terrain = floor::<N>();
    slab_over(&mut terrain, 26);
    play(&mut terrain, &mut character::<N>(120, 10), Intent::STILL, 12);
    let mut copy = landslip::save::Opener::<N>::new().open(&terrain.to_bytes()).unwrap().terrain;
    for _ in 0..40 {
        terrain.tick();
        copy.tick();
        assert_eq!(terrain.state_hash(), copy.state_hash());
    }
}
