//! The 2D benchmarks, beside imageproc and parry.

use image::{GrayImage, Luma};
use imageproc::drawing::draw_filled_circle_mut;
use imageproc::region_labelling::{Connectivity, connected_components};
use landslip::prelude::*;
use parry2d::math::{IVector, Vector};
use parry2d::query::RayCast;
use parry2d::shape::Voxels;

use crate::harness::{Benchmark, Result, Side, expect, expect_near, sides, time};
use crate::input::{self, Islands, Numbers, Quarry, RAY_LENGTH};

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::timed("carve-2d", 4.0, carve),
    Benchmark::timed("cut-2d", 12_000.0, cut),
    Benchmark::timed("scan-2d", 40.0, scan),
    Benchmark::timed("ray-2d", 2.5, ray),
];

const FLOATING: (usize, u64) = (157, 705);
pub const LEFT_BY_CUTS: u64 = 2_880_141;

fn stone_image(quarry: &Quarry<2>) -> GrayImage {
    let [width, height] = quarry.size.map(|side| side as u32);
    GrayImage::from_fn(width, height, |_, y| Luma([u8::from(y < height / 2)]))
}

fn carve() -> Result<[Side; 2]> {
    const REMAINING: u64 = 644_297;
    let (ours, theirs) = (input::flat(10_000), input::flat(10_000));
    sides(
        move || ours.time_digging(Islands::Stay, REMAINING),
        move || {
            let mut image = stone_image(&theirs);
            let ((), micros) = time(|| {
                for &[x, y] in &theirs.cuts {
                    draw_filled_circle_mut(&mut image, (x, y), theirs.radius, Luma([0]));
                }
                Ok(())
            })?;
            // The peer's circles are about half a cell wider.
            let remaining = image.iter().filter(|&&pixel| pixel != 0).count();
            expect_near("the peer's cells that remain", remaining as f64, REMAINING as f64, 0.15).map(|()| micros)
        },
    )
}

/// Flat after 2,000 Discs, with its islands still in place.
fn cratered() -> Result<Terrain2> {
    Ok(input::flat(2000).dig(Islands::Stay)?.0.terrain)
}

/// Labels the cratered image once.
fn labelling() -> Result<impl FnMut() -> Result<f64>> {
    let terrain = cratered()?;
    let image = GrayImage::from_fn(4096, 2048, |x, y| Luma([u8::from(!terrain.cell([x as i32, y as i32]).is_air())]));
    Ok(move || {
        let (labels, micros) = time(|| Ok(connected_components(&image, Connectivity::Four, Luma([0]))))?;
        let mut sizes = vec![0; labels.iter().max().map_or(0, |&last| last as usize) + 1];
        for &label in labels.iter() {
            sizes[label as usize] += 1;
        }
        for &anchored in labels.iter().take(4096).chain(&[0]) {
            sizes[anchored as usize] = 0;
        }
        sizes.retain(|&size| size > 0);
        expect("the peer's floating pieces and cells", (sizes.len(), sizes.iter().sum()), FLOATING).map(|()| micros)
    })
}

fn cut() -> Result<[Side; 2]> {
    let quarry = input::flat(2000);
    sides(move || Ok(quarry.time_digging(Islands::Vanish, LEFT_BY_CUTS)? / 2000.0), labelling()?)
}

fn scan() -> Result<[Side; 2]> {
    let ours = || {
        let terrain = cratered()?;
        let (islands, micros) = time(|| Ok(terrain.find_unanchored()))?;
        let cells = islands.iter().map(|island| island.cell_count()).sum();
        expect("floating pieces and cells", (islands.len(), cells), FLOATING).map(|()| micros)
    };
    sides(ours, labelling()?)
}

fn ray() -> Result<[Side; 2]> {
    let terrain = cratered()?;
    let mut n = Numbers::new();
    let mut point = |bottom: i32| [n.below(4096), bottom + n.below(1024)].map(|part| f64::from(part) + 0.5);
    let rays: Vec<_> = (0..100_000).map(|_| input::ray_toward(point(1024), point(0))).collect();
    let cells: Vec<_> = terrain.grid().iter().map(|([x, y], _)| IVector::new(x, y)).collect();
    let voxels = Voxels::new(Vector::ONE, &cells);
    let vector = |[x, y]: [f64; 2]| Vector::new(x as f32, y as f32);
    let peer_rays: Vec<_> =
        rays.iter().map(|&(from, along)| parry2d::query::Ray::new(vector(from), vector(along))).collect();
    input::race_rays(terrain, rays, move || {
        let hits = peer_rays.iter().map(|ray| voxels.cast_local_ray_and_get_normal(ray, RAY_LENGTH as f32, true));
        hits.map(|hit| hit.map(|hit| hit.time_of_impact.into())).collect()
    })
}
