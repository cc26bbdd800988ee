//! Fixtures, platforms and ladders.

use std::collections::BTreeSet;

use landslip::prelude::*;
use landslip::{Floating, Form, Grid};
use landslip_testing::{seeds, share_of};

use crate::walking::TICK;
use crate::yard::*;

in_both_dimensions!(
    a_torch_holds_up_no_roof_and_is_crushed_by_it,
    a_torch_bears_no_load,
    a_torch_goes_with_its_wall_or_drops_without_it,
    what_stays_is_what_a_plain_flood_finds_held,
    a_character_passes_fixtures_standing_or_fallen,
    a_platform_is_stood_on_and_passed_from_below_and_the_side,
    a_ladder_is_climbed_hung_on_and_stood_on,
    a_flier_goes_where_it_is_steered,
);

const STONE: MaterialId = MaterialId::STONE;
const TORCH: MaterialId = MaterialId::TORCH;

fn level<const N: usize>(parts: &[([i32; 4], MaterialId)]) -> Terrain<N> {
    let mut terrain = yard([128, 128]);
    terrain.deposit(across([0, 0], [128, 10]), STONE).unwrap();
    for &([left, bottom, right, top], material) in parts {
        terrain.deposit(block([left, bottom], [right, top], 8), material).unwrap();
    }
    terrain.mark_start();
    terrain
}

fn a_torch_holds_up_no_roof_and_is_crushed_by_it<const N: usize>() {
    let mut terrain = level::<N>(&[([20, 10, 24, 16], STONE), ([20, 16, 60, 20], STONE), ([39, 10, 41, 16], TORCH)]);
    terrain.configure(|settings| settings.breaking = false).unwrap();
    terrain.carve(across([20, 10], [24, 16])).unwrap();
    run_until_quiet(&mut terrain, 600);
    let roof = terrain.all_debris().next().unwrap();
    assert!(roof.bounds().max[1] < 15.5 && roof.grid().tally().count(TORCH) == 0, "{:?}", roof.bounds());
    assert!(terrain.ledger().removed.count(TORCH) > 0);
}

fn a_torch_bears_no_load<const N: usize>() {
    for (post, breaks) in [(TORCH, true), (STONE, false)] {
        let mut terrain = level::<N>(&[([4, 10, 24, 30], STONE)]);
        terrain.configure(|settings| settings.load = true).unwrap();
        terrain.deposit(block([78, 10], [84, 27], 8), post).unwrap();
        terrain.deposit(block([24, 27], [84, 30], 8), STONE).unwrap();
        let events = run_until_quiet(&mut terrain, 1500);
        assert_eq!(events.iter().any(|event| matches!(event, TerrainEvent::GaveWay { .. })), breaks);
    }
}

fn a_torch_goes_with_its_wall_or_drops_without_it<const N: usize>() {
    let built = || level::<N>(&[([60, 10, 64, 50], STONE), ([64, 40, 66, 46], TORCH), ([90, 60, 92, 66], TORCH)]);
    let torch = built().grid().tally().count(TORCH) / 2;
    for (cut, falls_with) in [([10, 20], 1), ([10, 50], 0)] {
        let mut terrain = built();
        terrain.carve(across([60, cut[0]], [64, cut[1]])).unwrap();
        terrain.tick();
        let [TerrainEvent::Detached(island)] = terrain.events() else { panic!("{:?}", terrain.events()) };
        assert_eq!((island.tally.count(TORCH), island.tally.count(STONE).min(1)), (torch, falls_with));
    }
    let mut terrain = built();
    terrain.carve(across([63, 40], [64, 45])).unwrap();
    assert!(run_until_quiet(&mut terrain, 9).is_empty(), "one cell is hold enough");
    assert!(terrain.change_material(TORCH, |torch| torch.form = Form::Wall).is_err());
}

/// The solids that are joined to the floor by walls, and the fixtures that are joined to those or to the floor.
fn held<const N: usize>(grid: &Grid<N>) -> BTreeSet<[i32; N]> {
    let mut held: BTreeSet<_> = grid.iter().map(|(cell, _)| cell).filter(|cell| cell[1] == 0).collect();
    let mut pending = Vec::from_iter(held.clone());
    while let Some(cell) = pending.pop() {
        for (axis, step) in (0..N).flat_map(|axis| [(axis, -1), (axis, 1)]) {
            let mut next = cell;
            next[axis] += step;
            let [from, to] = [cell, next].map(|cell| grid.get(cell).material);
            if (to == TORCH || (to == STONE && from == STONE)) && held.insert(next) {
                pending.push(next);
            }
        }
    }
    held
}

fn what_stays_is_what_a_plain_flood_finds_held<const N: usize>() {
    let mut fallen = 0;
    for seed in seeds(40) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let region = Region::new(with_z::<N, _>([-20, 0], -1), with_z::<N, _>([20, 20], 1));
        let mut kinds = [STONE; 10];
        kinds[..2].fill(TORCH);
        kinds[2..N + 1].fill(MaterialId::AIR);
        let all = Grid::from_fn(region, |_| kinds[rng.usize(..10)]).unwrap();
        let start = held(&all);
        let start = Grid::from_fn(region, |cell| if start.contains(&cell) { all.get(cell) } else { Cell::AIR });
        let mut terrain = Terrain::from_grid(&start.unwrap(), Default::default()).unwrap();
        terrain.configure(|settings| (settings.motion, settings.floating) = (Motion::Vanish, Floating::Fall)).unwrap();
        for round in 0..30 {
            let shape = Shape::ball(with_z::<N, _>([rng.i32(-20..20), rng.i32(0..20)], 0), 1.0 + 1.5 * rng.f64());
            let brush = Brush::new(shape).only(MaterialFilter::SOLID);
            terrain.deposit(brush, [MaterialId::AIR, TORCH][round % 2]).unwrap();
            let (expected, before) = (held(terrain.grid()), terrain.grid().cell_count());
            terrain.tick();
            assert_eq!(BTreeSet::from_iter(terrain.grid().iter().map(|(cell, _)| cell)), expected, "{seed} {round}");
            fallen += before as usize - expected.len();
        }
    }
    assert!(fallen > share_of(2000), "{fallen}");
}

fn standing<const N: usize>(x: i32) -> Character<N> {
    Character::new(point::<N>(x, 10), CharacterSettings::platformer()).unwrap()
}

/// Where the character is in the side view afterward, and its footing.
fn steer<const N: usize>(
    who: &mut Character<N>,
    on: &Terrain<N>,
    intent: Intent<N>,
    ticks: u32,
) -> ([f64; 2], Footing) {
    for _ in 0..ticks {
        who.step(on, intent, TICK).unwrap();
    }
    ([who.position()[0].round(), who.position()[1].round()], who.footing())
}

fn going<const N: usize>(x: i32, y: i32) -> Intent<N> {
    Intent::walk(vector::<N>(x, y))
}

fn a_character_passes_fixtures_standing_or_fallen<const N: usize>() {
    let mut terrain = level::<N>(&[([30, 10, 34, 40], TORCH), ([50, 10, 54, 40], MaterialId::LADDER)]);
    prop(&mut terrain, block([70, 10], [80, 20], 10), TORCH);
    run_until_quiet(&mut terrain, 200);
    assert_eq!(steer(&mut standing(10), &terrain, going(70, 0), 120), ([125.0, 10.0], Footing::Grounded));
    assert_eq!(terrain.sample(Column::through(point::<N>(32, 0)), None).unwrap().height, 10.0);
}

fn a_platform_is_stood_on_and_passed_from_below_and_the_side<const N: usize>() {
    let terrain = level::<N>(&[([30, 18, 128, 22], MaterialId::PLATFORM)]);
    let (mut player, ground) = (standing(10), Footing::Grounded);
    assert_eq!(steer(&mut player, &terrain, going(70, 0), 120), ([125.0, 10.0], ground));
    assert_eq!(steer(&mut player, &terrain, Intent::STILL.with_jump(true), 60), ([125.0, 22.0], ground));
    assert_eq!(steer(&mut player, &terrain, going(-70, 0), 30).0[1], 22.0);
    steer(&mut player, &terrain, going(0, -1), 1);
    assert_eq!(steer(&mut player, &terrain, Intent::STILL, 30).0[1], 10.0, "a tap is enough for a thick one");
}

fn a_ladder_is_climbed_hung_on_and_stood_on<const N: usize>() {
    let terrain = level::<N>(&[([30, 10, 36, 90], MaterialId::LADDER)]);
    let mut player = standing(33);
    steer(&mut player, &terrain, going(0, 40), 60);
    assert_eq!(steer(&mut player, &terrain, Intent::STILL, 60), ([33.0, 50.0], Footing::Climbing));
    assert_eq!(steer(&mut player.clone(), &terrain, going(70, 0), 120), ([125.0, 10.0], Footing::Grounded));
    assert!(player.clone().step(&terrain, Intent::STILL.with_jump(true), TICK).unwrap().jumped);
    assert_eq!(steer(&mut player, &terrain, going(0, 40), 120), ([33.0, 90.0], Footing::Grounded));
    assert_eq!(steer(&mut player, &terrain, going(0, -40), 150), ([33.0, 10.0], Footing::Grounded));
}

fn a_flier_goes_where_it_is_steered<const N: usize>() {
    let (terrain, mut bat) = (level::<N>(&[([0, 80, 128, 90], STONE)]), standing(20));
    bat.settings.flies = true;
    steer(&mut bat, &terrain, going(0, 40), 60);
    assert_eq!(steer(&mut bat, &terrain, Intent::STILL, 60), ([20.0, 50.0], Footing::Flying));
    assert_eq!(steer(&mut bat, &terrain, going(40, 40), 300), ([125.0, 66.0], Footing::Flying));
}
