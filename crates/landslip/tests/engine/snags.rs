//! Where characters could get stuck: slanted walls, tight gaps, low roofs and falling sand.

use fastrand::Rng;
use landslip::Grid;
use landslip::prelude::*;
use landslip_testing::seeds;

use crate::scenes::*;
use crate::walking::{TICK, place, right, steps, walker};

in_both_dimensions!(
    a_jump_goes_on_up_a_wall_that_leans_over,
    it_drops_into_a_hole_of_exactly_its_width,
    it_gets_into_a_passage_of_exactly_its_height,
    it_stands_up_only_where_there_is_room,
    a_push_never_takes_it_through_a_roof_or_a_wall,
    specks_and_twigs_bury_nobody_and_bedrock_is_never_crossed,
    falling_grains_neither_stop_nor_carry_it,
    sand_at_rest_is_firm_while_other_sand_falls,
    a_throw_keeps_its_speed_until_it_is_steered_against,
    a_longer_fall_ends_harder,
    either_preset_walks_over_a_block,
);

/// A floor, and a wall where `is_wall` says so of a cell's center.
fn walled(size: [i32; 3], is_wall: impl Fn(f64, f64) -> bool) -> Terrain3 {
    let cell = |[x, y, z]: [i32; 3]| y < 2 || is_wall(f64::from(x) + 0.5, f64::from(z) + 0.5);
    let grid = Grid::from_fn(Region::of_size(size), |at| if cell(at) { STONE } else { MaterialId::AIR });
    Terrain::from_grid(&grid.unwrap(), Default::default()).unwrap()
}

#[test]
fn along_a_slanted_wall_it_is_about_as_fast_as_along_a_smooth_one() {
    for slant in [3.0f64, 7.0, 20.0, 33.0, 45.0, 60.0, 83.0, 97.0, 135.0, 200.0, 290.0] {
        let (sin, cos) = slant.to_radians().sin_cos();
        let inside = |x: f64, z: f64| (z - 200.0) * cos - (x - 200.0) * sin;
        let terrain = walled([400, 20, 400], |x, z| inside(x, z) < 0.0);
        for (into, speed) in [0.0f64, 4.0, 25.0, 45.0].into_iter().flat_map(|it| [12.0, 70.0, 300.0].map(|v| (it, v))) {
            let (heading, start) = ((slant - into).to_radians(), [200.0 - 5.1 * sin, 2.0, 200.0 + 5.1 * cos]);
            let mut it = Character::new(start, CharacterSettings::platformer()).unwrap();
            it.settings.acceleration = 12.0 * speed;
            let (intent, ticks) = (Intent::walk([heading.cos() * speed, 0.0, heading.sin() * speed]), 9000.0 / speed);
            for _ in 0..ticks as u32 {
                let before = it.position();
                it.step(&terrain, intent, TICK).unwrap();
                let moved = (it.position()[0] - before[0]).hypot(it.position()[2] - before[2]);
                assert!(moved <= 2.0 * speed * TICK + 1e-6, "{slant} {into} {speed}: it jumped by {moved}");
            }
            let along = (it.position()[0] - start[0]) * cos + (it.position()[2] - start[2]) * sin;
            let share = along / (150.0 * into.to_radians().cos());
            assert!(share > 0.8 && along < 155.0, "a wall at {slant}, {into} into it, at {speed}: {share}");
        }
    }
}

#[test]
fn against_a_wall_or_in_a_corner_it_comes_to_a_stop_and_never_jitters() {
    let walls: [fn(f64, f64) -> bool; 3] = [
        |x, z| (x - 50.0).abs() + (z - 50.0).abs() > 40.0,
        |x, z| (x - 50.0).abs() + 0.5 * (z - 50.0).abs() > 24.0,
        |x, z| (x - 50.0).hypot(z - 50.0) > 30.0,
    ];
    for terrain in walls.map(|wall| walled([100, 20, 100], wall)) {
        for degrees in (0..360).step_by(5) {
            let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
            let mut it = Character::new([47, 2, 52], CharacterSettings::platformer()).unwrap();
            let intent = Intent::walk([70.0 * cos, 0.0, 70.0 * sin]);
            steps(&mut it, &terrain, intent, 900);
            let rest = it.position();
            for _ in 0..20 {
                assert!(it.step(&terrain, intent, TICK).unwrap().blocked, "{degrees}: {rest:?}");
                assert_eq!(it.position(), rest, "{degrees}");
            }
        }
    }
}

#[test]
fn it_turns_into_a_doorway_of_exactly_its_width() {
    for (start, speed) in [10.0, 10.37, 11.9].into_iter().flat_map(|x| [20.0, 50.0, 200.0].map(|speed| (x, speed))) {
        for width in [5.0, 6.0, 9.0] {
            let terrain = walled([200, 20, 60], |x, z| z > 30.0 && !(50.0..50.0 + width).contains(&x));
            let mut it = Character::new([start, 2.0, 27.0], CharacterSettings::platformer()).unwrap();
            steps(&mut it, &terrain, Intent::walk([speed, 0.0, speed]), 240);
            assert_eq!(it.position()[2] > 40.0, width >= 6.0, "{width} from {start} at {speed}: {it:?}");
        }
    }
}

fn a_jump_goes_on_up_a_wall_that_leans_over<const N: usize>() {
    for (run, pressing) in [12, 8, 4].into_iter().flat_map(|run| [0, 20, 70].map(|pressing| (run, pressing))) {
        let jogs = Vec::from_iter((0..20).map(|jog| [50 - jog, jog * run + 14 * jog.min(1), 100, 400]));
        let (terrain, mut it) = (built::<N>(100, 400, &jogs), walker::<N>(47, 0));
        let heights = (0..40).map(|tick| {
            it.step(&terrain, right(pressing).with_jump(tick > 0), TICK).unwrap();
            it.position()[1]
        });
        let peak = heights.fold(0.0, f64::max);
        assert!(peak > if pressing < 70 { 24.0 } else { 18.0 }, "one in {run}, pressing at {pressing}: {peak}");
    }
    let (terrain, mut it) = (built::<N>(100, 100, &[[30, 20, 70, 30]]), walker::<N>(50, 0));
    steps(&mut it, &terrain, right(0), 1);
    steps(&mut it, &terrain, right(0).with_jump(true), 60);
    assert_eq!(place(&it), [50.0, 0.0], "a flat roof turns it nowhere");
}

fn it_drops_into_a_hole_of_exactly_its_width<const N: usize>() {
    for (start, speed) in [10.0, 10.37, 11.9].into_iter().flat_map(|x| [9.0, 70.0, 400.0].map(|speed| (x, speed))) {
        for (width, bottom, falls) in [(6, 0, true), (7, 0, true), (5, 0, false), (6, 38, false)] {
            for way in [1.0, -1.0] {
                let terrain = built::<N>(100, 99, &[[0, 0, 47, 40], [0, 0, 100, bottom], [47 + width, 0, 100, 40]]);
                let mut it = walker::<N>(50.0 - way * (50.0 - start), 40);
                steps(&mut it, &terrain, right(way * speed), 420);
                assert_eq!(place(&it)[1], if falls { 0.0 } else { 40.0 }, "{width} from {start} at {speed}: {it:?}");
            }
        }
    }
}

fn it_gets_into_a_passage_of_exactly_its_height<const N: usize>() {
    for (height, start) in [13, 14, 15].into_iter().flat_map(|it| [0.0, 1.3, 60.0, 61.7, 900.0].map(|y| (it, y))) {
        let terrain = built::<N>(128, 999, &[[64, 0, 128, 20], [64, 20 + height, 128, 999]]);
        let mut it = walker::<N>(61, start);
        steps(&mut it, &terrain, right(70), 9);
        steps(&mut it, &terrain, right(70).with_jump(true), 200);
        assert_eq!(
            place(&it).map(f64::round),
            if height < 14 { [61.0, 0.0] } else { [125.0, 20.0] },
            "{height} from {start}"
        );
    }
}

fn it_stands_up_only_where_there_is_room<const N: usize>() {
    for (crawlway, roof) in [3, 5, 8, 13].into_iter().flat_map(|it| [1, 4, 30].map(|roof| (it, roof))) {
        let terrain = built::<N>(128, 64, &[[0, 0, 128, 8], [0, 8 + crawlway, 90, 8 + crawlway + roof]]);
        let mut it = walker::<N>(60, 8);
        it.settings.size[1] = 3.0;
        steps(&mut it, &terrain, right(0), 1);
        it.settings.size[1] = 14.0;
        assert!(it.step(&terrain, right(0), TICK).unwrap().cramped && it.is_grounded());
        assert_eq!((place(&it), it.bounds().max[1]), ([60.0, 8.0], 11.0));
        assert!(!steps(&mut it, &terrain, right(70), 60)[59].cramped);
        assert_eq!((place(&it), it.bounds().max[1]), ([125.0, 8.0], 22.0));

        // One that was never any lower has nowhere to go.
        let mut it = walker::<N>(60, 8);
        steps(&mut it, &terrain, right(0), 1);
        assert_eq!((place(&it), it.footing()), ([60.0, 8.0], Footing::Buried));
    }
}

fn a_push_never_takes_it_through_a_roof_or_a_wall<const N: usize>() {
    let mut pushes = 0;
    for seed in seeds(2000) {
        let mut rng = Rng::with_seed(seed);
        // A closed room with thin walls, that something has landed in.
        let [right_wall, roof] = [rng.i32(24..34), rng.i32(23..38)];
        let (x, y) = (rng.i32(20..right_wall), rng.i32(20..roof));
        let landed = [x, if rng.bool() { 20 } else { y }, (x + rng.i32(1..9)).min(right_wall), y + 1];
        let sides = [[19, 0, 20, 60], [right_wall, 0, right_wall + 1, 60], [0, 19, 60, 20], [0, roof, 60, roof + 1]];
        let terrain = built::<N>(60, 60, &[&sides[..], &[landed]].concat());
        let mut it = walker::<N>(20.0 + rng.f64() * f64::from(right_wall - 20), 20);
        let start = place(&it);
        // One whose middle is in what has landed is not in the room.
        if (landed[0]..landed[2]).contains(&(start[0] as i32)) {
            continue;
        }
        pushes += u32::from(it.step(&terrain, right(0), 1e-4).unwrap().pushed);
        let [x, y] = place(&it);
        let is_inside = (20.0..=f64::from(right_wall)).contains(&x) && (20.0..f64::from(roof)).contains(&(y + 1e-3));
        assert!(is_inside, "seed {seed}: {landed:?} in {right_wall} {roof}, from {start:?} to {x} {y}");
    }
    assert!(pushes > 10, "{pushes}");
}

fn specks_and_twigs_bury_nobody_and_bedrock_is_never_crossed<const N: usize>() {
    let after = |boxes: &[[i32; 4]], bedrock: i32| {
        let (mut terrain, mut it) = (built::<N>(200, 99, boxes), walker::<N>(100, 0));
        terrain.fill(block([0, bedrock], [200, bedrock + 1]), MaterialId::BEDROCK).unwrap();
        steps(&mut it, &terrain, right(0), 1);
        (it.footing() != Footing::Buried).then_some(place(&it)[1].round())
    };
    assert_eq!(after(&[[98, 1, 99, 2], [101, 1, 102, 2]], 90), Some(2.0));
    assert_eq!(after(&[[98, 6, 99, 7], [101, 6, 102, 7]], 90), Some(0.0));
    assert_eq!(after(&[[0, 2, 200, 3]], 90), Some(3.0));
    assert_eq!([after(&[[0, 6, 200, 7]], 90), after(&[[0, 0, 200, 10]], 10)], [None; 2]);
}

fn falling_grains_neither_stop_nor_carry_it<const N: usize>() {
    let fall = |sand: [i32; 2]| {
        let (mut terrain, mut it) = (built::<N>(200, 400, &[[0, 0, 200, 10]]), walker::<N>(100, 300));
        terrain
            .fill(block([100 - sand[0] / 2, 290 - sand[1]], [100 + (sand[0] + 1) / 2, 290]), MaterialId::SAND)
            .unwrap();
        let landed = |_: &u32| {
            terrain.tick();
            it.step(&terrain, right(0), TICK).unwrap().landed.is_some()
        };
        (0..999).find(landed)
    };
    assert_eq!([fall([1, 1]), fall([30, 2]), fall([12, 20])], [fall([0, 0]); 3]);

    for (every, width) in [(1, 1), (3, 1), (10, 1), (1, 3)] {
        let (mut terrain, mut it) = (built::<N>(400, 120, &[[0, 0, 400, 10]]), walker::<N>(100, 10));
        for tick in 0..330 {
            if tick % every == 0 {
                terrain.fill(block([150, 100], [150 + width, 101]), MaterialId::SAND).unwrap();
            }
            terrain.tick();
            steps(&mut it, &terrain, right(70), u32::from(tick >= 90));
        }
        assert!(place(&it)[0] > 365.0, "a stream {width} wide, every {every} ticks: {it:?}");
    }
}

fn sand_at_rest_is_firm_while_other_sand_falls<const N: usize>() {
    for seed in seeds(10) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = built::<N>(200, 99, &[[170, 0, 171, 99]]);
        for material in [STONE, MaterialId::SAND, MaterialId::WATER, MaterialId::SAND].repeat(4) {
            let corner = [rng.i32(0..140), rng.i32(0..60)];
            terrain.fill(block(corner, corner.map(|part| part + rng.i32(3..25))), material).unwrap();
        }
        terrain.mark_start();
        settle(&mut terrain);
        let mut flowing = terrain.clone();
        flowing.set_cell(at(190, 90, 0), MaterialId::SAND).unwrap();
        flowing.tick();
        assert!(flowing.is_flowing());
        for x in (3..167).step_by(4) {
            let ends = [&terrain, &flowing].map(|ground| {
                let mut it = walker::<N>(x, 99);
                steps(&mut it, ground, right(if x < 100 { 20 } else { -20 }), 120);
                it
            });
            assert_eq!(ends[0], ends[1], "seed {seed}");
        }
    }
}

fn a_throw_keeps_its_speed_until_it_is_steered_against<const N: usize>() {
    let terrain = built::<N>(1000, 400, &[[0, 0, 1000, 100]]);
    let range = |it: &mut Character<N>, intent| {
        let start = place(it)[0];
        while it.step(&terrain, intent, TICK).unwrap().landed.is_none() {}
        place(it)[0] - start
    };
    let thrown = |steering: i32| {
        let mut it = walker::<N>(100, 100);
        it.set_velocity(at::<N, _>(300, 300, 0)).unwrap();
        (range(&mut it, right(steering)), it)
    };
    let ballistic = 300.0 * 2.0 * 300.0 / 520.0;
    assert!([0, 70].iter().all(|&steering| (thrown(steering).0 - ballistic).abs() < 5.0) && thrown(-70).0 < 100.0);

    // Its own jumps after that stop when the stick is let go.
    let mut it = thrown(0).1;
    steps(&mut it, &terrain, right(70), 60);
    steps(&mut it, &terrain, right(70).with_jump(true), 1);
    assert!(range(&mut it, right(0).with_jump(true)) < 6.0);
}

fn a_longer_fall_ends_harder<const N: usize>() {
    let terrain = built::<N>(20, 9000, &[]);
    let landing = |height: i32| {
        let all = steps(&mut walker::<N>(10, height), &terrain, right(0), 999);
        all.iter().find_map(|stepped| stepped.landed.zip(stepped.fell)).unwrap()
    };
    for height in [30, 100, 300, 700, 8000] {
        let ((speed, fell), free) = (landing(height), (2.0 * 520.0 * f64::from(height)).sqrt());
        assert!((fell - f64::from(height)).abs() < 1e-6 && (speed - free.min(900.0)).abs() < 9.0, "{height}");
    }
    let mut it = walker::<N>(10, 0);
    steps(&mut it, &terrain, right(0), 1);
    let jump = steps(&mut it, &terrain, right(0).with_jump(true), 60);
    assert!((jump.iter().find_map(|stepped| stepped.fell).unwrap() - 30.0).abs() < 0.3);
}

fn either_preset_walks_over_a_block<const N: usize>() {
    let presets = [CharacterSettings::first_person(), CharacterSettings::platformer().scaled(0.125)];
    for (settings, is_allowed) in presets.iter().flat_map(|it| [(it, true), (it, false)]) {
        let terrain = built::<N>(40, 20, &[[10, 0, 11, 1], [14, 0, 40, 1], [15, 0, 40, 2], [20, 0, 40, 4]]);
        let mut it = Character::new(at::<N, _>(5, 0, 2), settings.clone()).unwrap();
        it.settings.steps_onto_blocks &= is_allowed;
        steps(&mut it, &terrain, right(4.5), 300);
        assert_eq!(place(&it).map(f64::ceil), if is_allowed { [20.0, 2.0] } else { [10.0, 0.0] });
    }
}
