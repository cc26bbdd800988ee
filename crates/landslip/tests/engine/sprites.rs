//! Masks against terrain, debris and each other.

use std::collections::BTreeSet;

use fastrand::Rng;
use glam::DVec2;
use landslip::Axis;
use landslip::prelude::*;

use crate::scenes::*;

/// A random sprite, and the cells that it covers by plain geometry.
fn sprite(rng: &mut Rng) -> (Shape<2>, BTreeSet<[i32; 2]>) {
    let (size, mirror) = ([rng.i32(1..9), rng.i32(1..9)], [1.0, -1.0][rng.usize(..2)]);
    let alphas = Vec::from_iter((0..size[0] * size[1]).map(|_| [0, 127, 127, 128][rng.usize(..4)]));
    let (scale, angle) =
        ([1.0, 3.0, 0.5 + 2.0 * rng.f64()][rng.usize(..3)], if rng.bool() { 0.0 } else { 7.0 * rng.f64() });
    let center = DVec2::new(58.0 + 12.0 * rng.f64(), 58.0 + 12.0 * rng.f64());

    let stamp = Stamp::from_alpha(size, &Vec::from_iter(alphas.iter().flat_map(|&alpha| [9, 9, 9, alpha]))).unwrap();
    let stamp = if mirror < 0.0 { stamp.flipped(Axis::X) } else { stamp };
    let covered = Region::new([30, 30], [100, 100]).cells().filter(|&[x, y]| {
        let local = DVec2::from_angle(-angle).rotate(DVec2::new(x.into(), y.into()) + 0.5 - center) / scale;
        let [x, y] =
            (local * DVec2::new(mirror, 1.0) + DVec2::from(size.map(f64::from)) / 2.0).floor().as_ivec2().to_array();
        Region::of_size(size).contains([x, y]) && alphas[((size[1] - 1 - y) * size[0] + x) as usize] >= 128
    });
    (Shape::stamp_centered(stamp.scaled(scale).turned(angle), center), covered.collect())
}

#[test]
fn a_sprite_overlaps_exactly_where_its_pixels_do() {
    let (mut rng, mut overlaps) = (Rng::with_seed(1), 0);
    for _ in 0..400 {
        let ((first, own), (second, others)) = (sprite(&mut rng), sprite(&mut rng));
        let (mut ground, mut sky) = (stage::<2>(128, 128), stage::<2>(128, 128));
        ground.stamp(second.clone()).unwrap();
        sky.spawn_debris(second.clone(), [0, 0]).unwrap();
        assert_eq!(BTreeSet::from_iter(ground.grid().iter().map(|(cell, _)| cell)), others);

        let found = [
            ground.overlaps(first.clone(), MaterialFilter::SOLID),
            sky.overlaps(first.clone(), MaterialFilter::SOLID.and_debris()),
            sky.shapes_overlap(first, second),
        ];
        assert_eq!(found.map(Result::unwrap), [!own.is_disjoint(&others); 3]);
        overlaps += u32::from(!own.is_disjoint(&others));
    }
    assert!((50..350).contains(&overlaps), "{overlaps}");
    let flat = Stamp::from_alpha([1, 1], &[255; 4]).unwrap().scaled(0);
    assert!(
        stage::<2>(9, 9).stamp(Shape::stamp(flat, [0, 0])).unwrap_err().to_string().starts_with("a stamp's scale is 0")
    );
}
