//! Both questions on every surface, beside a list of all the floors.

use std::f64::consts::TAU;

use fastrand::Rng;
use landslip::ground::{HeightFunction, Heightfield, Ribbon};
use landslip::prelude::*;

use crate::scenes::*;
use crate::worlds::*;

in_both_dimensions!(
    terrain_has_every_floor_of_a_column,
    a_slope_of_pixels_reads_as_a_slope,
    a_union_says_which_surface
);

/// Asks at each floor, a hair to either side of it, and half way to each other.
#[track_caller]
fn check<const N: usize>(surface: &dyn GroundSurface<N>, column: Column, floors: &[f64]) {
    let mut heights = vec![f64::NEG_INFINITY, -1e300, 0.0, 1e300, f64::INFINITY];
    heights.extend(floors.iter().flat_map(|&floor| [floor, floor.next_down(), floor.next_up(), floor - 1.0]));
    heights.extend(floors.iter().flat_map(|a| floors.iter().map(move |b| (a + b) / 2.0)));
    let top = |floors: &mut dyn Iterator<Item = f64>| floors.reduce(f64::max);
    assert_eq!(surface.sample(column, None).map(|hit| hit.height), top(&mut floors.iter().copied()));
    for &y in &heights {
        let near = y.clamp(-1e9, 1e9);
        let nearest =
            floors.iter().copied().min_by(|a, b| (a - near).abs().total_cmp(&(b - near).abs()).then(a.total_cmp(b)));
        assert_eq!(surface.sample(column, Some(y)).map(|hit| hit.height), nearest, "at {y} of {floors:?}");
        for &high in heights.iter().take(30) {
            let expected = top(&mut floors.iter().copied().filter(|&floor| y <= floor && floor < high));
            assert_eq!(
                surface.sample_band(column, y..high).map(|hit| hit.height),
                expected,
                "{y}..{high} of {floors:?}"
            );
        }
    }
    assert!(surface.sample(column, Some(f64::NAN)).or(surface.sample_band(column, f64::NAN..1e9)).is_none());
    assert!(surface.sample(f64::NAN.into(), None).is_none());
}

fn terrain_has_every_floor_of_a_column<const N: usize>() {
    let mut stacked = 0;
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let (size, origin) = [(1.0, 0.0), (0.1, -3.3), (16.0, 5e6)][seed as usize % 3];
        let terrain = jumble::<N>(&mut rng).with_cell_size(size).unwrap().with_origin([origin; N]).unwrap();
        let phase = |cell| terrain.materials().get(terrain.cell(cell).material).unwrap().phase;
        let is_firm = |cell: [i32; N]| matches!(phase(cell), Phase::Solid | Phase::Powder);
        for _ in 0..25 {
            let cell = random_point(&mut rng, terrain.region()).map(|part| part.floor() as i32);
            let level = |y: i32| -> [i32; N] { at(cell[0], y, cell[N - 1]) };
            let levels = Vec::from_iter((-150..150).filter(|&y| is_firm(level(y - 1)) && !is_firm(level(y))));
            let floors = Vec::from_iter(levels.iter().map(|&y| terrain.cell_to_world(level(y))[1]));
            let column =
                Column::through(if rng.bool() { terrain.cell_center(cell) } else { terrain.cell_to_world(cell) });
            check(&terrain, column, &floors);
            for (&y, &floor) in levels.iter().zip(&floors) {
                assert_eq!(terrain.sample(column, Some(floor)).unwrap().material, terrain.cell(level(y - 1)).material);
            }
            stacked += usize::from(floors.len() > 1);
        }
    }
    assert!(stacked > 20, "{stacked}");

    let mut half_loaded = still_world::<N>(&[([0, 0, 9, 5], STONE), ([0, 20, 9, 200], STONE)]);
    half_loaded.load_cells(cells([0, 0, 1, 1])).unwrap();
    check(&half_loaded, (4.5, 9.5).into(), &[5.0]);
}

fn a_slope_of_pixels_reads_as_a_slope<const N: usize>() {
    for degrees in (-65..=65).step_by(5) {
        let (rise, region) = (f64::from(degrees).to_radians().tan(), Region::of_size(at::<N, _>(60, 220, 9)));
        let height =
            |cell: [i32; N]| if cell[0] > 50 { 220 } else { (110.0 + rise * f64::from(cell[0] - 20)).round() as i32 };
        let terrain =
            Terrain::from_grid(&landslip::Grid::from_heights(region, STONE, height).unwrap(), Default::default())
                .unwrap();
        for x in 5..=50 {
            let normal = terrain.sample((f64::from(x), 4.0).into(), None).unwrap().normal;
            let (found, is_by_the_wall) = ((-normal[0]).atan2(normal[1]).to_degrees(), x > 46);
            assert!(
                (found - f64::from(degrees)).abs() < if is_by_the_wall { 14.0 } else { 6.0 },
                "{found} for {degrees} at {x}"
            );
        }
    }
}

fn a_union_says_which_surface<const N: usize>() {
    let level =
        |height: f64| HeightFunction::<N, _>::new(MaterialId::WOOD, move |it: Column| (it.x < 50.0).then_some(height));
    let terrain = built::<N>(64, 64, &[[0, 0, 64, 4], [0, 20, 64, 22]]);
    let union = (vec![level(10.0), level(22.0)], &terrain, Box::new([level(30.0)]) as Box<dyn GroundSurface<N>>);
    let column = Column::from((9, 1));
    check(&union, column, &[4.0, 10.0, 22.0, 30.0]);
    check(&union, (55, 1).into(), &[4.0, 22.0]);
    assert_eq!([4.0, 10.0, 22.0, 30.0].map(|y| union.sample(column, Some(y)).unwrap().surface), [2, 0, 1, 3]);
    assert_eq!(
        [0, 1, 2, 3, 4].map(|surface| union.surface_terrain(surface).is_some()),
        [false, false, true, false, false]
    );
}

#[test]
fn a_heightfield_and_a_closure_agree_with_their_formula() {
    let mut rng = Rng::with_seed(1);
    let saddle = |x: f64, z: f64| 3.0 + x / 2.0 - z / 4.0 + x * z / 8.0;
    let heights = Vec::from_iter((0..20).map(|at| saddle(f64::from(at % 5 * 2 - 4), f64::from(at / 5 * 2))));
    let field = Heightfield::lattice(STONE, (-4, 0), 2.0, [5, 4], heights).unwrap();
    let line = Heightfield::line(STONE, -4.0, 2.0, [-4.0, -2.0, 0.0, 2.0, 4.0].map(|x| saddle(x, 0.0))).unwrap();
    let closure = HeightFunction::<3, _>::new(STONE, |it| Some(saddle(it.x, it.z)));
    for _ in 0..300 {
        let (x, z) = (f64::from(rng.i32(-20..=20)) / 4.0, f64::from(rng.i32(-4..=28)) / 4.0);
        let (column, inside) = (Column::from((x, z)), x.abs() <= 4.0 && (0.0..=6.0).contains(&z));
        check(&field, column, &[saddle(x, z)][..usize::from(inside)]);
        check(&line, column, &[saddle(x, 0.0)][..usize::from(x.abs() <= 4.0)]);
        check(&closure, column, &[saddle(x, z)]);
        let normal = glam::dvec3(-0.5 - z / 8.0, 1.0, 0.25 - x / 8.0).normalize();
        let hits = field.sample(column, None).into_iter().chain(closure.sample(column, None));
        assert!(hits.into_iter().all(|hit| normal.distance(hit.normal.into()) < 1e-9));
    }
    assert!(
        Heightfield::line(STONE, 0.0, 1.0, [1.0]).is_err()
            && Heightfield::line(STONE, 0.0, 1.0, [1.0, f64::NAN]).is_err()
    );
    assert!(Heightfield::lattice(STONE, 0.0, 1.0, [2, 2], [0.0; 3]).is_err());
}

#[test]
fn a_spiral_ramp_has_a_floor_on_each_turn() {
    let (mut rng, bank) = (Rng::with_seed(1), 0.3f64);
    let points = (0..=72)
        .map(|step| f64::from(step) / 24.0)
        .map(|turns| ([30.0 * (TAU * turns).cos(), 20.0 * turns, 30.0 * (TAU * turns).sin()], bank));
    let spiral = Ribbon::road(STONE, 8.0, points).unwrap();
    for _ in 0..300 {
        // Every other one is where two stretches meet.
        let (share, outward) =
            (if rng.bool() { 0.1 + 0.8 * rng.f64() } else { f64::from(rng.u8(2..22)) / 24.0 }, rng.f64() * 10.0 - 5.0);
        let column = Column::from(((30.0 + outward) * (TAU * share).cos(), (30.0 + outward) * (TAU * share).sin()));
        let found = [0.0, 20.0, 40.0]
            .map(|turn| turn + 20.0 * share + outward * bank.tan())
            .map(|exact| spiral.sample_band(column, exact - 0.1..exact + 0.1).map(|hit| hit.height));
        if (outward.abs() - 4.0 * bank.cos()).abs() > 0.05 {
            assert_eq!(found.map(|it| it.is_some()), [outward.abs() < 4.0 * bank.cos(); 3], "{outward} at {share}");
        }
        // Two triangles may give one floor twice, a rounding apart.
        let mut floors = Vec::new();
        while let Some(hit) = spiral.sample_band(column, -99.0..floors.last().copied().unwrap_or(99.0)) {
            floors.push(hit.height);
        }
        assert!(floors.iter().all(|floor| found.iter().flatten().any(|it| (it - floor).abs() < 1e-6)));
        floors.dedup_by(|a, b| (*a - *b).abs() < 1e-6);
        if floors.iter().all(|floor| spiral.sample_band(column, floor - 1e-6..*floor).is_none()) {
            check(&spiral, column, &floors);
        }
    }
    let switchback = Ribbon::path(STONE, [[0, 0], [20, 0], [40, 0], [50, 8], [40, 16], [20, 16], [0, 16]]).unwrap();
    check(&switchback, 7.0.into(), &[0.0, 16.0]);
    assert!(Ribbon::path(STONE, [[0, 0]]).is_err() && Ribbon::road(STONE, 0.0, [([0; 3], 0.0); 2]).is_err());
}
