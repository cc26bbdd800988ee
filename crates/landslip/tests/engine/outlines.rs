//! Outlines, beside the cells that they stand for.

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::DVec2;
use landslip::draw::{Outline, Outlining, Polygon};
use landslip::prelude::*;
use landslip_testing::seeds;

use crate::scenes::*;

type Edge = [DVec2; 2];

fn edges(ring: &[[f32; 2]]) -> impl Iterator<Item = Edge> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(from, to)| [from, to].map(|point| point.map(f64::from).into()))
}

fn all_edges(outline: &Outline) -> Vec<Edge> {
    outline.polygons.iter().flat_map(Polygon::rings).flat_map(edges).collect()
}

fn area(ring: &[[f32; 2]]) -> f64 {
    edges(ring).map(|[from, to]| from.perp_dot(to) / 2.0).sum()
}

fn contains(polygon: &Polygon, point: DVec2) -> bool {
    let is_right = |[from, to]: &Edge| {
        (from.y > point.y) != (to.y > point.y) && from.lerp(*to, (point.y - from.y) / (to.y - from.y)).x > point.x
    };
    polygon.rings().flat_map(edges).filter(is_right).count() % 2 == 1
}

fn distance([from, to]: Edge, point: DVec2) -> f64 {
    point.distance(from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)))
}

/// Rings wind the right way, triangles fill them, and edges meet only end to end.
#[track_caller]
fn check_is_valid(outline: &Outline) {
    for polygon in &outline.polygons {
        assert!(area(&polygon.outer) > 0.0 && polygon.holes.iter().all(|hole| area(hole) < 0.0), "{polygon:?}");
        let triangles = Vec::from_iter(polygon.triangles().iter().map(|triangle| area(triangle)));
        assert!(triangles.iter().all(|&area| area >= 0.0), "{polygon:?}");
        assert_eq!(triangles.iter().sum::<f64>(), polygon.rings().map(area).sum::<f64>(), "{polygon:?}");
    }
    let edges = all_edges(outline);
    let straddles =
        |[from, to]: Edge, other: Edge| other.map(|end| (to - from).perp_dot(end - from)).iter().product::<f64>() < 0.0;
    for (number, &one) in edges.iter().enumerate() {
        for &other in &edges[..number] {
            let touches =
                |edge: Edge, ends: Edge| ends.iter().any(|end| !edge.contains(end) && distance(edge, *end) < 1e-9);
            let is_twice = one.iter().all(|end| other.contains(end));
            assert!(
                !(is_twice
                    || touches(one, other)
                    || touches(other, one)
                    || (straddles(one, other) && straddles(other, one))),
                "{one:?} {other:?}"
            );
        }
    }
}

#[track_caller]
fn check_is_exact(terrain: &Terrain2) {
    let outline = terrain.outline(terrain.region(), Outlining::within(0)).unwrap();
    let groups = terrain.find_unanchored_by(&Anchors::NONE).unwrap();
    assert_eq!(outline.polygons.len(), groups.len());
    for (polygon, group) in outline.polygons.iter().zip(&groups) {
        let local = |cell: [i32; 2]| DVec2::from(terrain.cell_center(cell)) - DVec2::from(outline.origin);
        assert!(
            polygon.rings().map(area).sum::<f64>() == group.cell_count() as f64
                && group.cells().all(|cell| contains(polygon, local(cell)))
        );
    }
    check_is_valid(&outline);
}

fn terrain_of(region: Region<2>, mut is_solid: impl FnMut([i32; 2]) -> bool) -> Terrain2 {
    Terrain::from_grid(
        &Grid2::from_fn(region, |cell| if is_solid(cell) { STONE } else { MaterialId::AIR }).unwrap(),
        Default::default(),
    )
    .unwrap()
}

#[test]
fn all_65_536_bitmaps_of_4_by_4_agree_with_their_connectivity() {
    let mut terrain = terrain_of(Region::new([-2, -2], [2, 2]), |_| false);
    terrain.configure(|settings| settings.detach = false).unwrap();
    // In the order of a Gray code, one cell changes each time.
    for step in 1..=65_535u32 {
        let cell = [step.trailing_zeros() as i32 % 4 - 2, step.trailing_zeros() as i32 / 4 - 2];
        terrain.set_cell(cell, if terrain.cell(cell).is_air() { STONE } else { MaterialId::AIR }).unwrap();
        check_is_exact(&terrain);
        check_is_valid(&terrain.outline(terrain.region().grown(step as i32 % 2), Outlining::within(3)).unwrap());
    }
}

#[test]
fn rings_within_rings_keep_their_holes() {
    let terrain = terrain_of(Region::of_size([0; 2]).grown(70), |[x, y]| {
        (x * x + y * y).isqrt() / 12 % 2 == 1 && (x.abs() - 40).abs() + y.abs() > 2
    });
    check_is_exact(&terrain);
    let outline = terrain.outline(Region::of_size([0; 2]).grown(59), Outlining::default()).unwrap();
    assert!(Vec::from_iter(outline.polygons.iter().map(|it| it.holes.len())).windows(2).any(|pair| pair == [3, 1]));
    let bounds = outline.bounds().unwrap();
    assert_eq!((bounds.min, bounds.max), ([-59.0; 2], [59.0; 2]));
}

#[test]
fn simplifying_stays_close_never_crosses_and_leaves_seams_exact() {
    let mut counts = [0, 0];
    for seed in seeds(60) {
        let mut rng = Rng::with_seed(seed);
        let terrain = if seed % 3 == 0 {
            terrain_of(Region::of_size([24; 2]), |_| rng.u8(..10) < 6)
        } else {
            jumble::<2>(&mut rng)
        };
        check_is_exact(&terrain);
        for chunk in terrain.grid().filled_chunks() {
            let tolerance = [0.4, 0.9, 2.0, 30.0][rng.usize(..4)];
            let [exact, simple] =
                [0.0, tolerance].map(|it| terrain.outline(chunk.region(), Outlining::within(it)).unwrap());
            check_is_valid(&simple);
            let [exact, simple] = [&exact, &simple].map(all_edges);
            assert!(
                exact.iter().all(|[corner, _]| simple.iter().any(|&edge| distance(edge, *corner) <= tolerance + 1e-9))
            );
            let on_a_seam = |[from, to]: &&Edge| (0..2).any(|axis| from[axis] == to[axis] && from[axis] % 64.0 == 0.0);
            let [before, after] = [&exact, &simple].map(|edges| Vec::from_iter(edges.iter().filter(on_a_seam)));
            assert!(before.len() == after.len() && before.iter().all(|edge| after.contains(edge)));
            counts = [counts[0] + exact.len(), counts[1] + simple.len()];
        }
    }
    assert!(counts[1] < counts[0] * 3 / 4, "{counts:?}");
}

#[test]
fn outlines_of_what_changed_equal_a_full_rebuild() {
    let mut rng = Rng::with_seed(1);
    let mut terrain = jumble::<2>(&mut rng);
    let (mut cursor, mut kept) = (terrain.watch(), BTreeMap::new());
    for _ in 0..100 {
        terrain.deposit(random_solid(&mut rng, terrain.region(), 9).shape(), random_cell(&mut rng)).unwrap();
        terrain.tick();
        let outline = |chunk: landslip::ChunkPos<2>| terrain.outline(chunk.region(), Outlining::default()).unwrap();
        kept.extend(cursor.changes(&terrain).iter().map(|change| (change.chunk, outline(change.chunk))));
        assert!(
            terrain
                .region()
                .chunks()
                .all(|chunk| kept.get(&chunk).map_or(vec![], |it| it.polygons.clone()) == outline(chunk).polygons)
        );
    }
}

#[test]
fn a_piece_is_outlined_from_its_pivot_in_world_units() {
    let mut terrain = stage::<2>(64, 64);
    let id = throw(&mut terrain, [10, 20, 14, 22], [0.0; 2]);
    let terrain = terrain.with_cell_size(0.5).unwrap().with_origin([5e6, 0.0]).unwrap();
    let outline = terrain.debris(id).unwrap().outline(Outlining::default()).unwrap();
    assert_eq!(outline.polygons[0].outer, [[1.0, -0.5], [1.0, 0.5], [-1.0, 0.5], [-1.0, -0.5]]);
    assert_eq!(outline.bounds(), Some(terrain.debris(id).unwrap().bounds()));
    assert!(terrain.outline(terrain.region(), Outlining::within(-1)).is_err());
    assert!(terrain.outline(Region::new([0, 0], [0, 9]), Outlining::default()).unwrap().polygons.is_empty());
}
