//! Swept boxes and balls.

use std::array::from_fn;

use fastrand::Rng;
use landslip::prelude::*;
use landslip_testing::{seeds, share_of};

use crate::plain::{ahead, distance, dot};
use crate::scenes::*;

in_both_dimensions!(sweeps_agree_with_small_steps, a_body_slides_along_what_it_touches, a_sweep_crosses_any_distance);

const SOLID: MaterialFilter = MaterialFilter::SOLID;

fn sweeps_agree_with_small_steps<const N: usize>() {
    let mut hits = 0;
    for seed in seeds(300) {
        let mut rng = Rng::with_seed(seed);
        let terrain = jumble::<N>(&mut rng);
        let (is_ball, half): (_, [f64; N]) = (rng.bool(), from_fn(|_| 0.1 + rng.f64() * 2.0));
        // How far the body is from the nearest solid cell, or below zero if it is in one.
        let clearance = |center: [f64; N]| {
            let near = Region::of_cell(center.map(|part| part.floor() as i32)).grown(3).cells();
            let solid = near
                .filter(|&cell| terrain.materials().get(terrain.cell(cell).material).unwrap().phase == Phase::Solid);
            let gaps = solid.map(|cell| {
                let off: [f64; N] = from_fn(|axis| (center[axis] - f64::from(cell[axis]) - 0.5).abs() - 0.5);
                match is_ball {
                    true => distance(off.map(|part| part.max(0.0)), [0.0; N]) - half[0],
                    false => (0..N).map(|axis| off[axis] - half[axis]).fold(f64::MIN, f64::max),
                }
            });
            gaps.fold(1.0, f64::min)
        };
        let start = random_point(&mut rng, terrain.region());
        let end = random_point(&mut rng, terrain.region());
        let motion: [f64; N] = from_fn(|axis| if rng.u8(..4) == 0 { 0.0 } else { end[axis] - start[axis] });
        let length = dot(motion, motion).sqrt();
        let direction = motion.map(|part| part / length.max(1e-9));
        let hit = match is_ball {
            true => terrain.sweep_ball(start, half[0], motion, SOLID),
            false => terrain.sweep_cuboid(start, half.map(|part| 2.0 * part), motion, SOLID),
        };
        let hit = hit.unwrap();
        if clearance(start) < -1e-5 {
            assert_eq!(hit.map(|hit| (hit.distance, hit.normal)), Some((0.0, [0.0; N])), "{seed}");
            continue;
        }
        let free = hit.map_or(length, |hit| hit.distance);
        assert!(
            (0..=200).all(|step| clearance(ahead(start, direction, free * f64::from(step) / 200.0)) > -1e-5),
            "{seed}"
        );
        if let Some(hit) = hit {
            let stopped = ahead(start, direction, free);
            assert!(clearance(stopped).abs() < 1e-5 && clearance(ahead(stopped, direction, 1e-3)) < 0.0, "{seed}");
            assert!(dot(hit.normal, direction) < 0.0 && (dot(hit.normal, hit.normal) - 1.0).abs() < 1e-9);
            assert!((0..N).all(|axis| (hit.point[axis] - f64::from(hit.cell[axis]) - 0.5).abs() <= 0.5));
            assert!(!is_ball || distance(ahead(hit.point, hit.normal, half[0]), stopped) < 1e-5);
            assert_eq!(terrain.cell(hit.cell).material, hit.material);
            hits += 1;
        }
    }
    assert!(hits > share_of(50), "only {hits} hits");
}

fn a_body_slides_along_what_it_touches<const N: usize>() {
    let terrain = built::<N>(400, 64, &[[0, 0, 400, 10], [300, 10, 301, 64]]);
    let sweeps = |center: [f64; N], x: f64, y: f64| {
        let motion = at::<N, _>(x, y, 0.0);
        [
            terrain.sweep_cuboid(center, [1.4; N], motion, SOLID).unwrap(),
            terrain.sweep_ball(center, 0.7, motion, SOLID).unwrap(),
        ]
    };
    // It lands exactly on a chunk seam.
    for hit in sweeps(at(53.3, 20.7, 2.0), 30.0, -30.0) {
        assert_eq!(hit.unwrap().normal, at(0.0, 1.0, 0.0));
    }
    let resting = at(63.3, 10.7 - 1e-12, 2.0);
    assert_eq!((sweeps(resting, 200.0, 0.0), sweeps(resting, 5.0, 5.0)), ([None; 2], [None; 2]));
    for hit in sweeps(resting, 300.0, 0.0).map(Option::unwrap) {
        assert!((hit.distance - 236.0).abs() < 1e-6 && (hit.normal[0] + 1.0).abs() < 1e-6, "{hit:?}");
    }
    assert_eq!(sweeps(resting, 0.0, -1.0).map(|hit| hit.unwrap().distance), [0.0; 2]);
}

fn a_sweep_crosses_any_distance<const N: usize>() {
    let terrain = built::<N>(64, 64, &[[0, 30, 64, 31]]);
    let hit =
        terrain.sweep_cuboid(at::<N, _>(8.0, 5e8, 2.0), [0; N], at::<N, _>(0.0, -1e9, 0.0), SOLID).unwrap().unwrap();
    assert_eq!((hit.cell[1], hit.point[1]), (30, 31.0));
}
