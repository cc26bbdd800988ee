//! Ray casts and normals.

use std::array::from_fn;

use fastrand::Rng;
use landslip::Grid;
use landslip::prelude::*;
use landslip_testing::{seeds, share_of};

use crate::plain::{ahead, distance, dot, minus};
use crate::scenes::*;

in_both_dimensions!(
    rays_agree_with_brute_force,
    no_ray_slips_through_a_diagonal_wall,
    rays_from_faces_and_from_inside,
    the_surface_below_is_the_first_one,
    smoothed_normals_follow_slopes_and_balls,
);

const SOLID: MaterialFilter = MaterialFilter::SOLID;

/// When a ray enters and leaves a cell. One that runs along a face is in the cell above it.
fn crossing<const N: usize>(origin: [f64; N], direction: [f64; N], cell: [i32; N]) -> (f64, f64) {
    (0..N).fold((0.0, f64::INFINITY), |(enters, leaves): (f64, f64), axis| {
        let (low, high) = (f64::from(cell[axis]) - origin[axis], f64::from(cell[axis] + 1) - origin[axis]);
        if direction[axis] == 0.0 {
            return if low <= 0.0 && 0.0 < high { (enters, leaves) } else { (f64::INFINITY, -1.0) };
        }
        let (a, b) = (low / direction[axis], high / direction[axis]);
        (enters.max(a.min(b)), leaves.min(a.max(b)))
    })
}

fn rays_agree_with_brute_force<const N: usize>() {
    let mut hits = 0;
    for seed in seeds(20) {
        let mut rng = Rng::with_seed(seed);
        let terrain = jumble::<N>(&mut rng);
        let (filter, admitted) = match seed % 2 {
            0 => (MaterialFilter::only([STONE, MaterialId::OIL]), vec![STONE, MaterialId::OIL]),
            _ => (MaterialFilter::ALL, terrain.materials().iter().map(|(id, _)| id).collect()),
        };
        let cells: Vec<_> =
            terrain.grid().iter().filter(|(_, it)| admitted.contains(&it.material)).map(|(cell, _)| cell).collect();
        for _ in 0..250 {
            let origin = random_point(&mut rng, terrain.region().grown(20));
            let aimed = minus(random_point(&mut rng, terrain.region()), origin);
            let given = if rng.bool() { aimed } else { from_fn(|_| f64::from(rng.i8(-2..=2))) };
            if given == [0.0; N] {
                continue;
            }
            let direction = given.map(|part| part / dot(given, given).sqrt());
            let reach = if rng.bool() { f64::INFINITY } else { rng.f64() * 80.0 };
            let crossings = cells.iter().map(|&cell| crossing(origin, direction, cell));
            let through = crossings
                .filter(|(enters, leaves)| leaves - enters > 1e-7)
                .fold(f64::INFINITY, |first, it| first.min(it.0));
            let context = (seed, origin, given);
            let Some(hit) = terrain.cast_ray(origin, given, reach, filter).unwrap() else {
                assert!(through >= reach, "missed: {context:?}");
                continue;
            };
            // A cell that the ray only grazes may stop it or not. One that it passes through must.
            let (enters, leaves) = crossing(origin, direction, hit.cell);
            assert!(hit.distance <= through.min(reach) + 1e-7 && leaves >= enters - 1e-7, "{hit:?} {context:?}");
            assert!((hit.distance - enters).abs() < 1e-7, "{hit:?} {context:?}");
            assert!(distance(hit.point, ahead(origin, direction, enters)) < 1e-7);
            assert!(admitted.contains(&hit.material) && terrain.cell(hit.cell).material == hit.material);
            if hit.distance > 0.0 {
                let before = from_fn(|axis| hit.cell[axis] + hit.normal[axis] as i32);
                let before = terrain.cell(before);
                assert!(dot(hit.normal, direction) < 0.0 && (before.is_air() || !admitted.contains(&before.material)));
            }
            hits += 1;
        }
    }
    assert!(hits > share_of(500), "only {hits} hits");
}

fn no_ray_slips_through_a_diagonal_wall<const N: usize>() {
    let mut terrain = Terrain::<N>::bounded([130; N]).unwrap();
    let wall = |cell: [i32; N]| if cell.iter().sum::<i32>() == 127 { STONE } else { MaterialId::AIR };
    terrain.write_cells(Grid::from_fn(terrain.region(), wall).unwrap()).unwrap();
    let mut rng = Rng::with_seed(1);
    for _ in 0..20_000 {
        // From one corner of a cell to another, so that the ray passes through many more.
        let [near, far] = [1..40, 66..129].map(|range| [(); N].map(|()| f64::from(rng.i32(range.clone()))));
        let far = if rng.bool() { far } else { near.map(|part| part + 80.0) };
        for (from, to) in [(near, far), (far, near)] {
            assert!(
                terrain.cast_ray(from, minus(to, from), f64::INFINITY, SOLID).unwrap().is_some(),
                "{from:?} {to:?}"
            );
        }
    }
}

fn rays_from_faces_and_from_inside<const N: usize>() {
    let terrain = built::<N>(64, 64, &[[10, 10, 20, 20]]);
    let cast =
        |x: f64, dx: f64| terrain.cast_ray(at::<N, _>(x, 15.0, 2.0), at::<N, _>(dx, 0.0, 0.0), 100, SOLID).unwrap();
    assert_eq!((cast(10.0, -1.0), cast(20.0, 1.0)), (None, None));
    for (x, dx, cell, normal) in [(10.0, 1.0, 10, -1.0), (20.0, -1.0, 19, 1.0), (12.5, 1.0, 12, 0.0)] {
        let hit = cast(x, dx).unwrap();
        assert_eq!((hit.distance, hit.cell[0], hit.normal), (0.0, cell, at(normal, 0.0, 0.0)));
    }
    assert_eq!(cast(-90.0, 1e-200).unwrap().distance, 100.0);
}

fn the_surface_below_is_the_first_one<const N: usize>() {
    let mut terrain = built::<N>(64, 300, &[[0, 0, 64, 10], [0, 200, 64, 201]]).with_cell_size(0.5).unwrap();
    terrain.deposit(Shape::cuboid(at::<N, _>(0, 5, 0), at(32, 8, 2)), MaterialId::WATER).unwrap();
    let height =
        |y: f64, filter| terrain.surface_below(at::<N, _>(3.3, y, 1.0), filter).unwrap().map(|hit| hit.point[1]);
    assert_eq!([height(1e6, SOLID), height(99.0, SOLID), height(-1.0, SOLID)], [Some(100.5), Some(5.0), None]);
    assert_eq!(height(99.0, MaterialFilter::ALL), Some(8.0));
}

fn smoothed_normals_follow_slopes_and_balls<const N: usize>() {
    let mut terrain = Terrain::<N>::bounded([100; N]).unwrap();
    terrain.deposit(Shape::ball([50; N], 30), STONE).unwrap();
    let mut rng = Rng::with_seed(1);
    for _ in 0..200 {
        let outward = [(); N].map(|()| rng.f64() - 0.5);
        let outward = outward.map(|part| part / dot(outward, outward).sqrt());
        let hit =
            terrain.cast_ray(ahead([50.0; N], outward, 45.0), outward.map(|part| -part), 99, SOLID).unwrap().unwrap();
        let normal = terrain.normal_at(hit.point, 5, SOLID).unwrap().unwrap();
        assert!(dot(normal, outward) > 10f64.to_radians().cos(), "{normal:?} for {outward:?}");
    }
    assert_eq!(terrain.normal_at([50.3; N], 4, SOLID).unwrap(), None);
    assert_eq!(terrain.normal_at([2.0; N], 4, SOLID).unwrap(), None);
}
