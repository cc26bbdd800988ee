//! Routes, beside a plain search over the same moves, and followed by the real controller.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use fastrand::Rng;
use landslip::character::MobSettings;
use landslip::path::{Move, Pathfinder, Route, RouteEnd};
use landslip::prelude::*;
use landslip::{Grid, Side};
use landslip_testing::{seeds, share_of};

use crate::scenes::{STONE, at, block, built};
use crate::walking::{TICK, walker};
use crate::worlds::{islands_at, shape, still_world};

in_both_dimensions!(
    a_route_is_found_exactly_when_a_plain_search_finds_one,
    all_that_a_plain_walk_reaches_is_reached,
    the_controller_follows_every_route_through_a_jumble,
    the_controller_follows_every_route_through_generated_land,
    each_obstacle_is_passed_by_its_own_move,
    a_route_that_ends_short_says_why,
    a_route_knows_when_it_is_spoiled,
    a_hundred_mobs_reach_the_end_of_a_switchback,
    a_mob_that_is_saved_on_its_way_goes_on_alike,
);

struct Kind<const N: usize> {
    character: CharacterSettings<N>,
    mob: MobSettings,
}

impl<const N: usize> Kind<N> {
    fn of(character: CharacterSettings<N>) -> Self {
        Self { mob: MobSettings::for_character(&character), character }
    }

    /// People of one to six cells across, on foot, digging and flying.
    fn random(rng: &mut Rng) -> Self {
        let person = CharacterSettings::first_person();
        let mut kind = Self::of(match rng.u8(..4) {
            0 => person.scaled(2.0),
            1 if N == 2 => CharacterSettings::platformer(),
            1 => person.scaled(10.0 / 3.0),
            _ => person,
        });
        kind.character.steps_onto_blocks = rng.u8(..4) > 0;
        kind.character.flies = rng.u8(..8) == 0;
        kind.mob.dig_power = (rng.u8(..6) == 0).then_some(20.0);
        kind
    }

    fn pathfinder(&self) -> Pathfinder<N> {
        Pathfinder::new(self.character.clone(), self.mob.clone()).unwrap()
    }

    /// Steps a character along a route, and says whether it came to its end. It must touch nothing that it avoids.
    #[track_caller]
    fn follow(&self, terrain: &Terrain<N>, route: &mut Route<N>) -> bool {
        let (mut terrain, mut who) =
            (terrain.clone(), Character::new(route.waypoints()[0].position, self.character.clone()).unwrap());
        while !route.is_finished() && !route.is_lost() {
            let steering = route.steer(&who, TICK).unwrap();
            steering.dig.into_iter().for_each(|hole| drop(terrain.carve(hole).unwrap()));
            who.step(&terrain, steering.intent, TICK).unwrap();
            assert_ne!(who.footing(), Footing::Waiting);
            let body = Shape::cuboid(who.bounds().min, who.bounds().max);
            assert!(
                !terrain.overlaps(body, self.mob.avoids).unwrap(),
                "at {:?} before {:?}",
                who.position(),
                route.remaining().first()
            );
        }
        if route.is_lost() {
            let next = route.waypoints().len() - route.remaining().len();
            let around = &route.waypoints()[next.saturating_sub(3)..route.waypoints().len().min(next + 2)];
            eprintln!("lost at {:?}, {:?}, {:?}: {around:?}", who.position(), who.footing(), self.character.size);
        }
        route.is_finished()
    }
}

/// Something for a character of this height to get over, under or through.
fn clutter<const N: usize>(rng: &mut Rng, terrain: &mut Terrain<N>, height: f64) {
    use MaterialId as M;
    let size = terrain.region().max;
    let (min, unit) = (size.map(|side| rng.i32(0..side)), (height / 2.0).ceil() as i32);
    let mut cuboid = |sides: [i32; 2]| {
        let max: [i32; N] = std::array::from_fn(|axis| min[axis] + rng.i32(1..=unit * sides[usize::from(axis == 1)]));
        Shape::cuboid(min, max)
    };
    let kinds = [
        (cuboid([8, 2]), STONE),
        (cuboid([4, 4]), M::DIRT),
        (cuboid([6, 6]), M::AIR),
        (cuboid([8, 1]), M::PLATFORM),
        (cuboid([1, 12]), M::LADDER),
        (cuboid([5, 5]), M::WATER),
        (cuboid([1, 1]), M::LAVA),
        (cuboid([2, 1]), M::SAND),
        (Shape::ball(min, 1.5 * height), M::DIRT),
        (Shape::ball(min, 1.2 * height), M::AIR),
    ];
    let (shape, material) = kinds[rng.usize(..kinds.len())].clone();
    terrain.deposit(shape, material).unwrap();
}

/// It lies across the borders of chunks. Its water has found its level, and nothing in it comes loose.
fn jumble<const N: usize>(rng: &mut Rng, height: f64) -> Terrain<N> {
    let unit = (height / 2.0).ceil() as i32;
    let size = if N == 2 { at(70 * unit, 24 * unit, 0) } else { at(36, 8 * unit + 4, 16) };
    let mut terrain = Terrain::<N>::bounded(size).unwrap();
    terrain.configure(|settings| (settings.detach, settings.momentum) = (false, false)).unwrap();
    for _ in 0..if N == 2 { 70 } else { 90 / unit } {
        clutter(rng, &mut terrain, height);
    }
    for _ in 0..300 {
        terrain.tick();
    }
    terrain.configure(|settings| settings.flow = false).unwrap();
    terrain
}

fn anywhere<const N: usize>(rng: &mut Rng, region: Region<N>) -> [f64; N] {
    std::array::from_fn(|axis| f64::from(rng.i32(region.min[axis]..region.max[axis])))
}

fn key<const N: usize>(position: [f64; N]) -> [i32; N] {
    position.map(|part| (2.0 * part) as i32)
}

/// The least price of each place that can be reached, by Dijkstra's algorithm. A pathfinder that has seen the terrain before
/// its edits must have the same moves as a new one at each.
fn prices<const N: usize>(
    kind: &Kind<N>,
    old: &mut Pathfinder<N>,
    terrain: &Terrain<N>,
    start: [f64; N],
) -> BTreeMap<[i32; N], u32> {
    let (mut fresh, mut prices) = (kind.pathfinder(), BTreeMap::new());
    let mut open = BinaryHeap::from([Reverse((0, key(start)))]);
    while let Some(Reverse((price, place))) = open.pop() {
        if *prices.entry(place).or_insert(u32::MAX) == u32::MAX {
            prices.insert(place, price);
            let position = place.map(|part| f64::from(part) / 2.0);
            let moves = fresh.moves_from(terrain, position).unwrap();
            assert_eq!(old.moves_from(terrain, position).unwrap(), moves, "at {position:?}");
            open.extend(moves.iter().map(|next| Reverse((price + next.cost, key(next.position)))));
        }
    }
    prices
}

fn a_route_is_found_exactly_when_a_plain_search_finds_one<const N: usize>() {
    let mut outcomes = [0; 2];
    for seed in seeds(30) {
        let rng = &mut Rng::with_seed(seed);
        let kind = Kind::<N>::random(rng);
        let height = kind.character.size[1];
        let (mut terrain, mut pathfinder) = (jumble::<N>(rng, height), kind.pathfinder());
        let mut before = terrain.snapshot();
        for round in 0..6 {
            match round {
                2 => before = terrain.snapshot(),
                4 => terrain.restore(&before),
                _ => (0..3).for_each(|_| clutter(rng, &mut terrain, height)),
            }
            let from = anywhere(rng, terrain.region());
            let Some(&start) = pathfinder.find(&terrain, from, from, 0).unwrap().waypoints().first() else { continue };
            let prices = prices(&kind, &mut pathfinder, &terrain, start.position);
            for _ in 0..6 {
                let to = anywhere(rng, terrain.region());
                let Some(&goal) = pathfinder.find(&terrain, to, to, 0).unwrap().waypoints().first() else { continue };
                let route = pathfinder.find(&terrain, start.position, goal.position, u32::MAX).unwrap();
                let price = route.waypoints().iter().map(|it| it.cost).sum();
                let found = (route.end() == RouteEnd::Goal).then_some(price);
                assert!(
                    route.end() == RouteEnd::Undermined || found == prices.get(&key(goal.position)).copied(),
                    "seed {seed}, round {round}"
                );
                outcomes[usize::from(found.is_some())] += 1;

                let [old, new] = [&mut pathfinder, &mut kind.pathfinder()].map(|it| it.find(&terrain, from, to, 300));
                assert_eq!(old, new, "seed {seed}, round {round}");
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > share_of(60)), "{outcomes:?}");
}

/// The twin reads single cells, for a person among blocks who steps up and down by one.
fn all_that_a_plain_walk_reaches_is_reached<const N: usize>() {
    let mut reached = 0;
    for seed in seeds(20) {
        let rng = &mut Rng::with_seed(seed);
        let region = Region::new(at::<N, _>(-40, -6, -4), at::<N, _>(40, 4, 4));
        let cells =
            Grid::from_fn(region, |cell| if rng.i32([-3, -7][N - 2]..0) > cell[1] { STONE } else { MaterialId::AIR });
        let terrain = Terrain::from_grid(&cells.unwrap(), Default::default()).unwrap();
        let up = |mut cell: [i32; N], by| {
            cell[1] += by;
            cell
        };
        let is_air = |cell| terrain.cell(cell).is_air() && region.contains(cell);
        let fits = |cell| is_air(cell) && is_air(up(cell, 1));
        let stands = |cell| fits(cell) && !is_air(up(cell, -1));
        let feet = |cell: [i32; N]| std::array::from_fn(|axis| f64::from(cell[axis]) + [0.5, 0.0, 0.5][axis]);

        let start = (-6..3).rev().map(|y| at::<N, _>(0, y, 0)).find(|&cell| stands(cell)).unwrap();
        let (mut pending, mut seen) = (vec![start], BTreeSet::from([start]));
        let mut pathfinder = Kind::<N>::of(CharacterSettings::first_person()).pathfinder();
        while let Some(cell) = pending.pop() {
            let route = pathfinder.find(&terrain, feet(start), feet(cell), u32::MAX).unwrap();
            assert_eq!(route.waypoints().last().unwrap().position, feet(cell), "seed {seed}");
            for (axis, way) in (0..N).step_by(2).flat_map(|axis| [(axis, -1), (axis, 1)]) {
                let mut next = cell;
                next[axis] += way;
                let ways = [(0, true), (1, fits(up(cell, 1))), (-1, fits(next))].into_iter();
                let places = ways.filter(|&(_, has_room)| has_room).map(|(by, _)| up(next, by));
                pending.extend(places.filter(|&next| stands(next) && seen.insert(next)));
            }
        }
        reached += seen.len();
    }
    assert!(reached > share_of(100), "{reached}");
}

/// Follows routes between random points, adds up their moves, and returns how many were lost.
fn follow_some<const N: usize>(
    rng: &mut Rng,
    (terrain, region): (&Terrain<N>, Region<N>),
    kind: &Kind<N>,
    moves: &mut BTreeMap<String, usize>,
) -> usize {
    let mut pathfinder = kind.pathfinder();
    let ends = std::iter::repeat_with(|| [anywhere(rng, region), anywhere(rng, region)]);
    let routes = ends.take(400).map(|[from, to]| pathfinder.find(terrain, from, to, 20_000).unwrap());
    let follow = |mut route: Route<N>| {
        let names = route.waypoints().iter().map(|waypoint| format!("{:?}", waypoint.by));
        names.chain(["routes".into()]).for_each(|name| *moves.entry(name).or_default() += 1);
        usize::from(!kind.follow(terrain, &mut route))
    };
    routes.filter(|route| route.waypoints().len() > 10).take(10).map(follow).sum()
}

fn the_controller_follows_every_route_through_a_jumble<const N: usize>() {
    let (mut moves, mut lost) = (BTreeMap::new(), Vec::new());
    for seed in seeds(100) {
        let rng = &mut Rng::with_seed(seed);
        let kind = Kind::<N>::random(rng);
        let terrain = jumble::<N>(rng, kind.character.size[1]);
        lost.extend(vec![seed; follow_some(rng, (&terrain, terrain.region()), &kind, &mut moves)]);
    }
    assert!(lost.is_empty() && moves.len() == 9 && moves["routes"] > share_of(900), "{lost:?} {moves:?}");
}

fn the_controller_follows_every_route_through_generated_land<const N: usize>() {
    let (mut moves, mut lost) = (BTreeMap::new(), Vec::new());
    for seed in seeds(50) {
        let (rng, radius) = (&mut Rng::with_seed(seed), if N == 2 { 300 } else { 50 });
        let (terrain, kind) = (islands_at::<N>(seed, [0; N], radius), Kind::<N>::random(rng));
        let mut region = Region::of_cell([0; N]).grown(radius / 2);
        (region.min[1], region.max[1]) = (-50, 20);
        lost.extend(vec![seed; follow_some(rng, (&terrain, region), &kind, &mut moves)]);
    }
    assert!(lost.is_empty() && moves["routes"] > share_of(400), "{lost:?} {moves:?}");
}

fn spot<const N: usize>(x: i32, y: i32) -> [f64; N] {
    at(x.into(), y.into(), 1.5)
}

fn each_obstacle_is_passed_by_its_own_move<const N: usize>() {
    use MaterialId as M;
    let (wall, pit) = (([100, 100, 130, 190], STONE), ([100, 0, 200, 100], M::AIR));
    type Part = ([i32; 4], MaterialId);
    let courses: [(&[Part], Option<Move>); 12] = [
        (&[([100, 100, 120, 103], STONE), ([60, 100, 64, 130], M::TORCH)], Some(Move::Walk)),
        (&[([100, 100, 120, 125], STONE)], Some(Move::Jump)),
        (&[([100, 0, 120, 100], M::AIR)], Some(Move::Leap)),
        (&[([100, 80, 115, 100], M::LAVA)], Some(Move::Jump)),
        (&[([100, 80, 160, 100], M::LAVA)], None),
        (&[pit], None),
        (&[pit, ([100, 98, 200, 100], M::PLATFORM)], Some(Move::Walk)),
        (&[pit, ([100, 0, 200, 99], M::WATER), ([140, 60, 150, 300], STONE)], Some(Move::Swim)),
        (&[wall], None),
        (&[wall, ([97, 100, 100, 190], M::LADDER), ([130, 100, 133, 190], M::LADDER)], Some(Move::Climb)),
        (&[([100, 100, 130, 140], STONE), ([70, 118, 100, 120], M::PLATFORM)], Some(Move::Drop)),
        (&[([100, 100, 130, 300], M::DIRT)], Some(Move::Dig)),
    ];
    for (parts, needed) in courses {
        let mut terrain = built::<N>(400, 300, &[[0, 0, 400, 100]]);
        for &([left, bottom, right, top], material) in parts {
            terrain.fill(block([left, bottom], [right, top]), material).unwrap();
        }
        let mut kind = Kind::of(walker::<N>(0, 0).settings);
        kind.mob.dig_power = Some(20.0);
        let mut route = kind.pathfinder().find(&terrain, spot::<N>(30, 100), spot::<N>(300, 100), 100_000).unwrap();
        assert_eq!(route.end(), if needed.is_some() { RouteEnd::Goal } else { RouteEnd::Unreachable }, "{parts:?}");
        let has = |by: Move| route.waypoints().iter().any(|it| it.by == by);
        assert!(needed.is_none_or(|by| has(by) && (by != Move::Walk || !has(Move::Jump))), "{parts:?}");
        assert!(kind.follow(&terrain, &mut route), "{parts:?}");

        kind.character.flies = true;
        let mut route = kind.pathfinder().find(&terrain, spot::<N>(30, 100), spot::<N>(300, 150), 100_000).unwrap();
        assert!(route.end() == RouteEnd::Goal && kind.follow(&terrain, &mut route), "{parts:?}");
    }
}

fn a_route_that_ends_short_says_why<const N: usize>() {
    let mut terrain = still_world::<N>(&[([-900, 0, 900, 10], STONE)]);
    terrain.load_cells(Region::new(at::<N, _>(0, 0, 0), at::<N, _>(128, 30, 20))).unwrap();
    let mut pathfinder = Kind::<N>::of(CharacterSettings::first_person()).pathfinder();
    let mut end = |terrain: &Terrain<N>, budget| {
        let route = pathfinder.find(terrain, at::<N, _>(5.5, 10.0, 9.5), at::<N, _>(200.5, 10.0, 9.5), budget).unwrap();
        (route.end(), route.waypoints().last().unwrap().position[0])
    };
    assert_eq!([end(&terrain, 20), end(&terrain, 9999)], [(RouteEnd::Budget, 25.5), (RouteEnd::Unloaded, 126.5)]);
    terrain.load_cells(Region::new(at::<N, _>(128, 0, 0), at::<N, _>(256, 30, 20))).unwrap();
    assert_eq!(end(&terrain, 9999), (RouteEnd::Goal, 200.5));
    for x in [2, 60] {
        terrain.deposit(shape([x, 10, x + 1, 20]), STONE).unwrap();
    }
    assert_eq!(end(&terrain, 9999), (RouteEnd::Unreachable, 59.5));

    assert!(pathfinder.find(&terrain, [f64::NAN; N], [0.0; N], 9).is_err());
    assert!(pathfinder.find(&terrain, [1e15; N], [-1e15; N], 9).unwrap().is_finished());
    let giant = Kind::<N>::of(CharacterSettings::first_person().scaled(40.0));
    assert!(giant.pathfinder().find(&terrain, [0; N], [9; N], 9).is_err());
}

fn a_route_knows_when_it_is_spoiled<const N: usize>() {
    type Change<const N: usize> = fn(&mut Terrain<N>);
    let edits: [(Change<N>, bool); 7] = [
        (|terrain| drop(terrain.deposit(block([200, 100], [204, 160]), STONE)), true),
        (|terrain| drop(terrain.carve(block([200, 0], [230, 100]))), true),
        (|terrain| drop(terrain.deposit(block([200, 99], [204, 100]), MaterialId::LAVA)), true),
        (|terrain| drop(terrain.spawn_prop(block([200, 100], [220, 120]), STONE, [0; N])), true),
        (|terrain| drop(terrain.deposit(block([10, 100], [14, 160]), STONE)), false),
        (|terrain| drop(terrain.deposit(block([200, 100], [204, 110]), MaterialId::TORCH)), false),
        (|terrain| terrain.configure(|settings| settings.open_sides = vec![Side::Top]).unwrap(), false),
    ];
    for (number, (edit, spoils)) in edits.into_iter().enumerate() {
        let mut terrain = built::<N>(400, 300, &[[0, 0, 400, 100]]);
        let mut pathfinder = Kind::of(walker::<N>(0, 0).settings).pathfinder();
        let route = pathfinder.find(&terrain, spot::<N>(30, 100), spot::<N>(300, 100), 9999).unwrap();
        edit(&mut terrain);
        (0..120).for_each(|_| terrain.tick());
        assert_eq!(pathfinder.is_spoiled(&terrain, &route), Ok(spoils), "edit {number}");
    }
}

/// How many of the mobs come within their own height of a target.
fn arrivals<const N: usize>(terrain: &Terrain<N>, mut mobs: Vec<Mob<N>>, target: [f64; N], seconds: u32) -> usize {
    let count = mobs.len();
    for _ in 0..60 * seconds {
        mobs.retain_mut(|mob| {
            mob.step(terrain, Behavior::Chase(target), TICK).unwrap();
            let away: f64 = (0..N).map(|axis| (mob.character.position()[axis] - target[axis]).abs()).sum();
            away > mob.character.settings.size[1] / 2.0
        });
    }
    count - mobs.len()
}

#[test]
fn a_dig_that_is_too_dear_to_count_is_not_called_impossible() {
    let mut terrain = Terrain2::bounded([5000, 4]).unwrap();
    terrain.deposit(Shape::cuboid([4, 0], [5000, 200]), MaterialId::DIRT).unwrap();
    let mut kind = Kind::<2>::of(CharacterSettings::first_person());
    (kind.mob.dig_power, kind.mob.dig_time) = (Some(20.0), 1e5);
    let end = |x: f64| kind.pathfinder().find(&terrain, [1.5, 0.0], [x, 0.0], u32::MAX).unwrap().end();
    assert_eq!([end(2000.5), end(4990.5)], [RouteEnd::Goal, RouteEnd::Budget]);
}

#[test]
fn a_hundred_mobs_find_the_door_of_a_hut() {
    for scale in [1, 4] {
        let cuboid = |min: [i32; 3], max: [i32; 3]| Shape::cuboid(min.map(|it| it * scale), max.map(|it| it * scale));
        let mut terrain = Terrain3::bounded([64 * scale, 16 * scale, 64 * scale]).unwrap();
        terrain.deposit(cuboid([0; 3], [64, 4, 64]), STONE).unwrap();
        terrain.deposit(cuboid([27, 4, 27], [37, 9, 37]), MaterialId::WOOD).unwrap();
        terrain.carve(cuboid([28, 4, 28], [36, 8, 36])).unwrap();
        terrain.carve(cuboid([27, 4, 34], [28, 6, 35])).unwrap();
        let (scale, person) = (f64::from(scale), CharacterSettings::first_person().scaled(scale.into()));
        let mobs = (0..100).map(|number| {
            let (sin, cos) = (f64::from(number) * std::f64::consts::TAU / 100.0).sin_cos();
            let start = [32.0 + 24.0 * cos, 4.0, 32.0 + 24.0 * sin].map(|part| part * scale);
            Mob::new(Character::new(start, person.clone()).unwrap(), number as u64)
        });
        assert_eq!(arrivals(&terrain, mobs.collect(), [34.5, 4.0, 29.5].map(|part| part * scale), 20), 100);
    }
}

/// Five galleries above each other, joined at alternate ends.
fn switchback<const N: usize>() -> Terrain<N> {
    let mut terrain = built::<N>(300, 200, &[[0, 0, 300, 160]]);
    for gallery in 0..5 {
        let (floor, shaft) = (132 - 28 * gallery, [270, 20][gallery as usize % 2]);
        terrain.carve(block([20, floor], [280, floor + 18])).unwrap();
        terrain.carve(block([shaft, floor], [shaft + 10, floor + 46])).unwrap();
    }
    terrain
}

fn a_hundred_mobs_reach_the_end_of_a_switchback<const N: usize>() {
    let terrain = switchback::<N>();
    let from = |y| (0..100).map(|number| Mob::new(walker::<N>(30 + 2 * number, y), 1)).collect();
    assert_eq!(arrivals(&terrain, from(160), spot(30, 20), 50), 100);
    assert_eq!(arrivals(&terrain, from(20), spot(30, 160), 50), 100, "and back up");
}

fn a_mob_that_is_saved_on_its_way_goes_on_alike<const N: usize>() {
    let (mut terrain, mut mob) = (switchback::<N>(), Mob::new(walker::<N>(200, 160), 1));
    for tick in 0..900 {
        if tick == 400 {
            terrain.carve(block([150, 120], [165, 132])).unwrap();
        }
        // The copy of the terrain has none of what the mob's searches have left with the first.
        let mut copy: Mob<N> = serde_json::from_str(&serde_json::to_string(&mob).unwrap()).unwrap();
        copy.step(&terrain.clone(), Behavior::Chase(spot(30, 20)), TICK).unwrap();
        mob.step(&terrain, Behavior::Chase(spot(30, 20)), TICK).unwrap();
        assert_eq!(copy, mob, "tick {tick}");
    }
    assert!(mob.character.position()[1] < 105.0 && mob.route().is_some());
}
