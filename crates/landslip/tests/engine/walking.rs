//! The character controller.

use fastrand::Rng;
use landslip::Grid;
use landslip::character::{Footing, Stepped};
use landslip::ground::{HeightFunction, Heightfield, Ribbon};
use landslip::prelude::*;
use landslip_testing::{seeds, share_of};

use crate::scenes::*;
use crate::worlds::*;

in_both_dimensions!(
    flat_ground_has_no_jitter,
    a_ledge_is_a_step_a_wall_or_a_roof_and_never_the_ground,
    jumping_at_a_wall_or_a_cliff_never_climbs_it,
    slopes_are_kept_to_up_to_the_limit,
    jumps_have_their_height_a_coyote_time_and_a_buffer,
    it_stands_in_a_notch_and_on_a_ledge_before_a_wall,
    it_swims_and_climbs_out,
    it_falls_when_the_ground_goes_and_waits_where_none_is_loaded,
    it_reports_debris_and_is_pushed_out_or_buried,
    it_is_thrown_and_pulled_but_never_through_a_wall,
    random_input_under_shelling_saves_and_never_ends_in_cells_unreported,
);

pub const TICK: f64 = 1.0 / 60.0;

/// A platformer's figure that fits in a side view.
pub fn walker<const N: usize>(x: impl Into<f64>, y: impl Into<f64>) -> Character<N> {
    let mut settings = CharacterSettings::platformer();
    settings.size = at(6.0, 14.0, 3.0);
    Character::new(at::<N, _>(x.into(), y.into(), 2.0), settings).unwrap()
}

pub fn right<const N: usize>(speed: impl Into<f64>) -> Intent<N> {
    Intent::walk(at::<N, _>(speed.into(), 0.0, 0.0))
}

pub fn steps<const N: usize>(
    it: &mut Character<N>,
    surface: &dyn GroundSurface<N>,
    intent: Intent<N>,
    count: u32,
) -> Vec<Stepped<N>> {
    (0..count).map(|_| it.step(surface, intent, TICK).unwrap()).collect()
}

pub fn place<const N: usize>(it: &Character<N>) -> [f64; 2] {
    [it.position()[0], it.position()[1]]
}

fn ramp<const N: usize>(height: impl Fn(f64) -> f64) -> Terrain<N> {
    let grid =
        Grid::from_heights(Region::of_size(at::<N, _>(200, 400, 4)), STONE, |cell| height(f64::from(cell[0])) as i32);
    Terrain::from_grid(&grid.unwrap(), Default::default()).unwrap()
}

fn flat_ground_has_no_jitter<const N: usize>() {
    for (cell, origin) in [(1.0, 0.0), (0.1, -7.3), (0.3, 5e6)] {
        let mut terrain = Terrain::<N>::bounded(at(4000, 40, 400)).unwrap();
        terrain.fill(Shape::cuboid([0; N], at::<N, _>(4000, 7, 400)), STONE).unwrap();
        let terrain = terrain.with_cell_size(cell).unwrap().with_origin([origin; N]).unwrap();
        for (speed, angle) in [(0.0, 0.0f64), (0.7, 0.5), (40.0, 0.1), (73.3, 0.0), (113.0, 0.09)] {
            let mut it =
                Character::new(terrain.cell_to_world([9; N]), CharacterSettings::platformer().scaled(cell)).unwrap();
            let intent = Intent::walk(at::<N, _>(angle.cos(), 0.0, angle.sin()).map(|part| part * speed * cell));
            steps(&mut it, &terrain, intent, 30);
            assert!((it.position()[1] - terrain.cell_to_world([7; N])[1]).abs() < 1e-6);
            for _ in 0..2000 {
                let before = it.position();
                assert_eq!(it.step(&terrain, intent, TICK).unwrap(), Stepped::default());
                assert!(it.is_grounded() && it.position()[1] == before[1] && it.velocity() == intent.velocity);
                assert!((it.position()[0] - before[0] - intent.velocity[0] * TICK).abs() < 1e-6);
            }
        }
    }
}

fn a_ledge_is_a_step_a_wall_or_a_roof_and_never_the_ground<const N: usize>() {
    for (top, speed) in (1..=17).flat_map(|top| [9.0, 70.0, 900.0].map(|speed| (top, speed))) {
        let cells = built::<N>(200, 60, &[[0, 0, 200, 10], [40, 9 + top, 200, 10 + top]]);
        let level =
            |from: f64, y: i32| HeightFunction::new(STONE, move |it: Column| (it.x >= from).then_some(y.into()));
        let floors = [level(0.0, 10), level(40.0, 10 + top)];
        for (surface, thickness) in [(&cells as &dyn GroundSurface<N>, 1), (&floors, 0)] {
            let mut it = walker::<N>(30, 10);
            for _ in 0..200 {
                it.step(surface, right(speed), TICK).unwrap();
                assert!(it.is_grounded() && it.position()[1] >= 10.0, "{top} at {speed}: {it:?}");
            }
            let expected = (top <= 3 || top - thickness >= 14, if top <= 3 { 10 + top } else { 10 });
            assert_eq!((place(&it)[0] > 50.0, place(&it)[1] as i32), expected, "{top} at {speed}");
        }
    }
}

fn jumping_at_a_wall_or_a_cliff_never_climbs_it<const N: usize>() {
    for (rise, speed) in
        [1e3, 20.0, 6.0, 3.0, 2.2].into_iter().flat_map(|rise| [20.0, 70.0, 400.0].map(|speed| (rise, speed)))
    {
        let height = |x: f64| 10.0 + ((x - 50.0) * rise).clamp(0.0, 380.0);
        for surface in
            [&ramp::<N>(height) as &dyn GroundSurface<N>, &HeightFunction::new(STONE, |it: Column| Some(height(it.x)))]
        {
            let (mut it, mut jumps) = (walker::<N>(30, 10), 0);
            for tick in 0..2000 {
                jumps += u32::from(it.step(surface, right(speed).with_jump(tick % 24 < 22), TICK).unwrap().jumped);
                assert!((10.0..48.0).contains(&it.position()[1]), "{rise} at {speed}, tick {tick}: {it:?}");
            }
            assert!(jumps > 5, "{rise} at {speed}: {jumps}");
        }
    }
}

fn slopes_are_kept_to_up_to_the_limit<const N: usize>() {
    for (rise, limit, speed) in [
        (0.1, 1.43, 70.0),
        (0.6, 1.43, 300.0),
        (1.0, 1.43, 15.0),
        (1.4, 1.43, 70.0),
        (1.9, 1.43, 70.0),
        (1.0, 0.5, 70.0),
        (0.4, 0.5, 70.0),
    ] {
        let height = |x: f64| 10.0 + rise * (60.0 - (x - 100.0).abs()).max(0.0);
        for surface in
            [&ramp::<N>(height) as &dyn GroundSurface<N>, &HeightFunction::new(STONE, |it: Column| Some(height(it.x)))]
        {
            let mut it = walker::<N>(20, 10);
            it.settings.max_slope = limit;
            for _ in 0..((170.0 / speed + 0.3) / TICK) as u32 {
                it.step(surface, right(speed), TICK).unwrap();
                assert!(it.is_grounded(), "{rise} at {speed}: {it:?}");
            }
            let [x, y] = place(&it);
            assert!(y < 12.0 && if rise <= limit { x > 130.0 } else { x < 42.0 }, "{rise} at {speed}: {it:?}");
        }
    }
}

#[test]
fn it_slides_along_a_wall_and_steps_up_as_it_does() {
    let mut terrain = Terrain3::bounded([600, 40, 40]).unwrap();
    for (min, max) in
        [([0, 0, 0], [600, 2, 40]), ([0, 0, 30], [600, 40, 40]), ([40, 0, 0], [600, 4, 40]), ([60, 0, 0], [600, 7, 40])]
    {
        terrain.fill(Shape::cuboid(min, max), STONE).unwrap();
    }
    for (degrees, speed) in
        [5.0f64, 30.0, 60.0, 85.0].into_iter().flat_map(|it| [25.0, 70.0, 250.0].map(|speed| (it, speed)))
    {
        let velocity = [degrees.to_radians().cos() * speed, 0.0, degrees.to_radians().sin() * speed];
        let mut it = Character::new([10, 2, 27], CharacterSettings::platformer()).unwrap();
        let count = (200.0 / velocity[0] / TICK) as u32;
        assert!(
            steps(&mut it, &terrain, Intent::walk(velocity), count)
                .iter()
                .all(|it| it.landed.is_none_or(|speed| speed < 9.0))
        );
        let [x, y, z] = it.position();
        assert!(x > 150.0 && [y, z] == [7.0, 27.0], "{degrees} at {speed}: {it:?}");
    }
}

fn jumps_have_their_height_a_coyote_time_and_a_buffer<const N: usize>() {
    let terrain = built::<N>(200, 200, &[[0, 0, 200, 10], [0, 0, 50, 100]]);
    let peak = |held: u32, seconds: f64| {
        let mut it = walker::<N>(100, 10);
        let heights = (0..200).map(|tick| {
            it.step(&terrain, right(0).with_jump((1..=held).contains(&tick)), seconds).map(|_| it.position()[1] - 10.0)
        });
        heights.map(Result::unwrap).fold(0.0, f64::max)
    };
    assert!([TICK, 1.0 / 240.0, 0.04].iter().all(|&seconds| (peak(999, seconds) - 30.0).abs() < 0.2));
    assert!((5.0..15.0).contains(&peak(2, TICK)));

    for late in 0..12 {
        let mut it = walker::<N>(40, 100);
        while it.step(&terrain, right(70), TICK).is_ok() && it.is_grounded() {}
        steps(&mut it, &terrain, right(70), late);
        assert_eq!(it.step(&terrain, right(70).with_jump(true), TICK).unwrap().jumped, late < 6, "{late}");
    }
    let fall =
        steps(&mut walker::<N>(100, 60), &terrain, right(0), 60).iter().position(|it| it.landed > Some(200.0)).unwrap()
            as u32;
    for early in 0..12 {
        let mut it = walker::<N>(100, 60);
        steps(&mut it, &terrain, right(0), fall + 1 - early);
        let jumps = steps(&mut it, &terrain, right(0).with_jump(true), 200).iter().filter(|it| it.jumped).count();
        assert_eq!(jumps, usize::from(early <= 7), "{early}");
    }
}

fn it_stands_in_a_notch_and_on_a_ledge_before_a_wall<const N: usize>() {
    for (rise, x) in [2.0, 3.0].into_iter().flat_map(|rise| [96.0, 97.3, 100.0, 102.0].map(|x| (rise, x))) {
        let height = |x: f64| (80.0 + rise * (x - 100.0).abs()).min(100.0);
        let notch = ramp::<N>(|x| height(x + 0.5));
        for surface in [&notch as &dyn GroundSurface<N>, &HeightFunction::new(STONE, |it: Column| Some(height(it.x)))] {
            let mut it = walker::<N>(x, 105);
            steps(&mut it, surface, right(0), 150);
            assert!(it.is_grounded() && it.velocity() == [0.0; N], "{rise} from {x}: {:?}", it.position());
            steps(&mut it, surface, right(70).with_jump(true), 90);
            assert!(place(&it)[0] > 120.0, "{rise} from {x}: {:?}", it.position());
        }
    }
    for tread in 2..7 {
        let (terrain, mut it) = (built::<N>(99, 99, &[[50, 0, 99, 1], [50 + tread, 0, 99, 99]]), walker::<N>(30, 0));
        steps(&mut it, &terrain, right(70), 60);
        assert_eq!((place(&it), it.is_grounded()), ([f64::from(47 + tread), 1.0], true));
    }
}

fn it_swims_and_climbs_out<const N: usize>() {
    let mut terrain = built::<N>(200, 200, &[[0, 0, 200, 5], [100, 0, 200, 64]]);
    terrain.fill(block([0, 5], [100, 60]), MaterialId::WATER).unwrap();
    let mut it = walker::<N>(30, 150);
    assert!(steps(&mut it, &terrain, right(0), 70).iter().all(|it| it.landed.is_none()));
    assert_eq!(it.step(&terrain, right(0), TICK).unwrap().liquid, Some(MaterialId::WATER));
    assert!(it.footing() == Footing::Swimming && (-10.0..0.0).contains(&it.velocity()[1]));
    steps(&mut it, &terrain, right(70).with_jump(true), 240);
    assert!(place(&it)[0] == 97.0 && (50.0..57.0).contains(&place(&it)[1]), "{it:?}");
    steps(&mut it, &terrain, right(70), 1);
    steps(&mut it, &terrain, right(70).with_jump(true), 80);
    assert!(it.is_grounded() && place(&it)[1] == 64.0, "{it:?}");
}

fn it_falls_when_the_ground_goes_and_waits_where_none_is_loaded<const N: usize>() {
    let mut terrain = still_world::<N>(&[([-99, 4, 99, 5], STONE), ([-99, -22, 99, -20], STONE)]);
    let mut it = walker::<N>(0, 0);
    it.set_position(at::<N, _>(10, 9, 10)).unwrap();
    steps(&mut it, &terrain, right(70), 9);
    assert_eq!((it.footing(), place(&it)), (Footing::Waiting, [10.0, 9.0]));
    terrain.load_cells(cells([0, 0, 1, 1])).unwrap();
    steps(&mut it, &terrain, right(-70), 60);
    assert_eq!((it.footing(), place(&it)), (Footing::Grounded, [3.0, 5.0]));
    terrain.carve(shape([0, 0, 9, 9])).unwrap();
    assert!(steps(&mut it, &terrain, right(0), 60).iter().all(|it| it.landed.is_none()));
    assert_eq!((it.footing(), place(&it)), (Footing::Waiting, [3.0, 0.0]));
    terrain.load_cells(cells([0, -1, 1, 0])).unwrap();
    steps(&mut it, &terrain, right(0), 60);
    assert_eq!((it.footing(), place(&it)), (Footing::Grounded, [3.0, -20.0]));
}

fn it_reports_debris_and_is_pushed_out_or_buried<const N: usize>() {
    for (corners, speed, expected) in [
        ([40, 80, 60, 82], 0.0, [50.0, 12.0]),
        ([51, 99, 70, 150], -900.0, [48.0, 10.0]),
        ([20, 80, 80, 120], 0.0, [50.0, 10.0]),
    ] {
        let (mut terrain, mut it) = (falling(built::<N>(100, 200, &[[0, 0, 100, 10]])), walker::<N>(50, 10));
        let (piece, mut hits, mut pushes) = (throw(&mut terrain, corners, [0.0, speed]), Vec::new(), 0);
        for _ in 0..90 {
            terrain.tick();
            let stepped = it.step(&terrain, right(0), TICK).unwrap();
            hits.extend(stepped.hits);
            pushes += u32::from(stepped.pushed);
        }
        assert!(
            matches!(hits[..], [hit] if hit.debris == piece && hit.velocity[1] < -100.0 && hit.mass > 100.0),
            "{hits:?}"
        );
        let is_buried = corners[0] == 20;
        assert_eq!((place(&it), it.footing() == Footing::Buried, pushes), (expected, is_buried, u32::from(!is_buried)));
        terrain.carve(block([40, 10], [60, 60])).unwrap();
        steps(&mut it, &terrain, right(0), 30);
        assert!(it.is_grounded());
    }
}

fn it_is_thrown_and_pulled_but_never_through_a_wall<const N: usize>() {
    let (terrain, mut it) =
        (built::<N>(900, 200, &[[0, 0, 900, 10], [500, 0, 501, 200], [0, 90, 900, 91]]), walker::<N>(50, 10));
    steps(&mut it, &terrain, right(0), 2);
    it.set_velocity(at::<N, _>(1e5, 1e5, 0.0)).unwrap();
    assert!(!it.step(&terrain, right(0).with_jump(true), TICK).unwrap().jumped);
    assert_eq!(place(&it), [497.0, 76.0]);
    let moved = it.move_by(&terrain, at::<N, _>(-100, -500, 0)).unwrap();
    assert!((moved[0] + 100.0).abs() < 1e-9 && (place(&it)[1] - 10.0).abs() < 1e-9);

    let before = it.clone();
    assert!(it.set_velocity([f64::NAN; N]).is_err() && it.move_by(&terrain, [f64::INFINITY; N]).is_err());
    assert!(
        it.step(&terrain, right(f64::NAN), TICK).is_err() && it.step(&terrain, right(0), 0.0).is_err() && it == before
    );
    it.settings.size[0] = 5000.0;
    assert!(it.step(&terrain, right(0), TICK).unwrap_err().to_string().starts_with("a character's size is 5000"));
    for far in [1e15, -1e15] {
        let mut it = walker::<N>(far, far);
        it.set_velocity([far; N]).unwrap();
        steps(&mut it, &terrain, right(far), 3);
    }
}

#[test]
fn in_2d_it_crosses_a_heightfield_and_a_ribbon_bridge_both_ways() {
    let bank = |first_x| Heightfield::line(STONE, first_x, 20.0, [0.0, 9.0, 3.0, 0.0]).unwrap();
    let bridge = Ribbon::path(MaterialId::WOOD, [[55, 0], [100, 20], [145, 0]]).unwrap();
    let (world, mut it) = ((bank(0.0), bridge, bank(140.0)), walker::<2>(5, 9));
    steps(&mut it, &world, right(0), 30);
    for (speed, end) in [(60, 170.0..200.0), (-60, 0.0..30.0)] {
        let heights = (0..170).map(|_| {
            it.step(&world, right(speed), TICK).unwrap();
            assert!(it.is_grounded(), "{:?}", it.position());
            it.position()[1]
        });
        assert!(heights.fold(0.0, f64::max) > 19.9 && end.contains(&it.position()[0]));
    }
}

#[test]
fn one_walker_crosses_a_heightfield_an_overpass_both_ways_and_a_cave() {
    let hills = Vec::from_iter(
        (0..31 * 41).map(|at| if at % 31 < 10 { 2.0 * (f64::from(at % 31) * 0.7).sin().abs() } else { 0.0 }),
    );
    let field = Heightfield::lattice(MaterialId::GRASS, (0, -200), 10.0, [31, 41], hills).unwrap();
    let arch = [(-150, 0), (-120, 0), (-60, 16), (0, 24), (60, 16), (120, 0), (150, 0)];
    let overpass = Ribbon::road(MaterialId::WOOD, 20.0, arch.map(|(z, y)| ([200, y, z], 0.0))).unwrap();
    let mut mountain = Terrain3::bounded([100, 60, 60]).unwrap().with_origin([240, -9, -30]).unwrap();
    mountain
        .configure(|it| it.open_sides = vec![landslip::Side::Left, landslip::Side::Back, landslip::Side::Front])
        .unwrap();
    mountain.fill(Shape::cuboid([240, -9, -30], [340, 51, 30]), STONE).unwrap();
    mountain.carve(Shape::capsule([235, 12, 0], [325, 17, 0], 12)).unwrap();
    let world = (field, overpass, mountain);

    let mut it = Character::new([5, 9, 0], CharacterSettings::platformer()).unwrap();
    steps(&mut it, &world, right(0), 30);
    let mut go_to = |x: f64, z: f64| {
        for _ in 0..900 {
            let way = glam::dvec3(x - it.position()[0], 0.0, z - it.position()[2]);
            it.step(&world, Intent::walk((way * 6.0).clamp_length_max(70.0)), TICK).unwrap();
            assert!(it.is_grounded(), "{it:?}");
        }
        let [at_x, y, at_z] = it.position();
        assert!((at_x - x).abs() + (at_z - z).abs() < 0.1, "{it:?}");
        (y.round(), world.sample(Column::through(it.position()), Some(y)).unwrap().surface)
    };
    assert_eq!(go_to(200.0, 0.0), (0.0, 0), "under it");
    for way in [1.0, -1.0] {
        go_to(170.0, 0.0);
        go_to(170.0, -170.0 * way);
        go_to(200.0, -170.0 * way);
        assert_eq!([go_to(200.0, 0.0), go_to(200.0, 170.0 * way)], [(24.0, 1), (0.0, 0)]);
        go_to(170.0, 170.0 * way);
    }
    go_to(170.0, 0.0);
    assert_eq!(go_to(320.0, 0.0), (5.0, 2));
}

fn random_input_under_shelling_saves_and_never_ends_in_cells_unreported<const N: usize>() {
    let mut free = 0;
    for seed in seeds(12) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = crate::state::lively::<N>(&mut rng);
        let (settings, mut intent) = (CharacterSettings::platformer().scaled(0.1 + 0.5 * rng.f64()), Intent::STILL);
        let mut it = Character::new(terrain.cells_to_world(terrain.region()).center(), settings).unwrap();
        for tick in 0..400 {
            if tick % 9 == 0 {
                intent = Intent::walk([(); N].map(|()| rng.f64() * 160.0 - 80.0)).with_jump(rng.bool());
                terrain.explode(Explosion::new(random_point(&mut rng, terrain.region()), 5)).unwrap();
            }
            terrain.tick();
            // Once it has fallen out of an open side, it would test nothing.
            if !terrain.region().contains(it.position().map(|part| part.floor() as i32))
                && let Ok(Some(ground)) =
                    terrain.surface_below(random_point(&mut rng, terrain.region()), MaterialFilter::SOLID)
            {
                it.set_position(ground.point).unwrap();
            }
            let mut saved: Character<N> = postcard::from_bytes(&postcard::to_allocvec(&it).unwrap()).unwrap();
            assert_eq!((it.step(&terrain, intent, TICK), &it), (saved.step(&terrain, intent, TICK), &saved));
            let cells = Region::new(
                it.bounds().min.map(|part| (part + 1e-4).floor() as i32),
                it.bounds().max.map(|part| (part - 1e-4).ceil() as i32),
            );
            // Grains that are falling pass through it.
            let firm = if terrain.is_flowing() { MaterialFilter::SOLID } else { MaterialFilter::FIRM };
            // A character meets a turned piece at the centers of the terrain's cells, and not at those of the piece's.
            let mut materials =
                cells.cells().map(|cell| terrain.material_at(cell.map(|part| f64::from(part) + 0.5)).unwrap());
            let is_inside = materials.any(|material| firm.includes(material, terrain.materials()));
            assert!(!is_inside || it.footing() == Footing::Buried, "seed {seed}, tick {tick}: {it:?}");
            free += usize::from(it.is_grounded());
        }
    }
    assert!(free > share_of(300), "{free}");
}
