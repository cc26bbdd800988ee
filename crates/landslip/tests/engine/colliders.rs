//! What a physics link orders, with no physics engine.

use std::collections::BTreeMap;

use fastrand::Rng;
use landslip::Bounds;
use landslip::physics::{BodyState, GroundShape, Layers, Mover, PhysicsLink, PhysicsOrder, PhysicsSettings};
use landslip::prelude::*;
use landslip_testing::{seeds, share_of};

use crate::scenes::*;

in_both_dimensions!(
    colliders_after_random_edits_equal_a_full_rebuild,
    only_what_is_near_a_body_is_built_and_the_rest_within_the_budget,
    a_body_has_boxes_that_are_exactly_its_cells,
    a_replaced_terrain_moves_the_bodies_back,
);

fn mover<const N: usize>(region: Region<N>) -> Mover<N> {
    Mover::new(0, Bounds { min: region.min.map(f64::from), max: region.max.map(f64::from) }, [0.0; N])
}

fn linked<const N: usize>(terrain: &mut Terrain<N>, settings: &PhysicsSettings) -> PhysicsLink<N> {
    let (mut link, all) = (PhysicsLink::new(settings.clone()), mover(terrain.region()));
    link.update(terrain, [], [all]).unwrap();
    link
}

/// Each segment or triangle, in the world.
fn faces<const N: usize>(link: &PhysicsLink<N>) -> Vec<[[f64; N]; N]> {
    let shells = link.ground().filter_map(|(_, collider)| {
        let GroundShape::Shell { vertices, indices, .. } = &collider.shape else { return None };
        let place = |number: u32| {
            std::array::from_fn(|axis| collider.origin[axis] + f64::from(vertices[number as usize][axis]))
        };
        Some(indices.iter().map(move |corners| corners.map(place)))
    });
    shells.flatten().collect()
}

fn colliders_after_random_edits_equal_a_full_rebuild<const N: usize>() {
    for seed in seeds(10) {
        let mut rng = Rng::with_seed(seed);
        let (mut terrain, mut settings) = (jumble::<N>(&mut rng), PhysicsSettings::default());
        terrain.configure(|it| (it.motion, it.landing) = (Motion::Fall, Landing::Settle)).unwrap();
        settings.material_layers.push((MaterialId::WOOD, Layers { member_of: 2, meets: 2 }));
        let (mut link, mut kept) = (PhysicsLink::new(settings.clone()), BTreeMap::new());
        for step in 0..25 {
            let shape = random_solid(&mut rng, terrain.region(), if step == 20 { 40 } else { 6 }).shape();
            terrain.fill(shape, if rng.bool() { Cell::AIR } else { random_cell(&mut rng) }).unwrap();
            terrain.tick();
            if step == 9 {
                change_material(&mut terrain, MaterialId::DIRT, |dirt| dirt.friction = 0.1);
            }
            let all = mover(terrain.region());
            for order in link.update(&mut terrain, [], [all]).unwrap() {
                match order {
                    PhysicsOrder::AddGround(id, collider) => assert!(kept.insert(id, collider).is_none()),
                    PhysicsOrder::RemoveGround(id) => assert!(kept.remove(&id).is_some()),
                    _ => {}
                }
            }
            let fresh = linked(&mut terrain, &settings);
            assert_eq!(fresh.ground().count(), kept.len(), "seed {seed}, step {step}");
            assert!(fresh.ground().all(|(_, new)| kept.values().any(|old| **old == *new)), "seed {seed}, step {step}");
            assert_eq!(link.update(&mut terrain, [], [all]).unwrap(), []);
        }
    }
}

fn only_what_is_near_a_body_is_built_and_the_rest_within_the_budget<const N: usize>() {
    let mut terrain = built::<N>(2048, 64, &[[0, 0, 2048, 8]]);
    let mut link = PhysicsLink::<N>::default();
    (link.settings.walls, link.settings.budget) = (false, 1);
    assert_eq!(link.update(&mut terrain, [], []).unwrap(), []);

    let edge = if N == 2 { 32 } else { 16 };
    let body = mover(Region::new(at(1024 + 3, 8, 0), at(1024 + edge - 3, 9, 4)));
    let counts = [(); 4].map(|()| link.update(&mut terrain, [], [body]).map(|_| link.ground().count()).unwrap());
    assert_eq!(counts, [1, 2, 3, 3]);

    let mut fast = mover(Region::of_cell(at(100, 8, 0)));
    fast.velocity[0] = 9000.0;
    link.update(&mut terrain, [], [fast]).unwrap();
    assert!(faces(&link).iter().any(|face| (390.0..420.0).contains(&face[0][0])));
    (0..200).for_each(|_| drop(link.update(&mut terrain, [], [])));
    assert_eq!(link.ground().count(), 0);
}

fn a_body_has_boxes_that_are_exactly_its_cells<const N: usize>() {
    let mut checked = 0;
    for seed in seeds(10) {
        let mut terrain = jumble::<N>(&mut Rng::with_seed(seed));
        terrain.configure(|settings| settings.motion = Motion::Rigid).unwrap();
        terrain.extract_unanchored();
        for order in PhysicsLink::default().update(&mut terrain, [], []).unwrap() {
            let PhysicsOrder::AddBody { debris: id, state, parts, .. } = order else { continue };
            let (piece, mut cells) = (terrain.debris(id).unwrap(), Vec::new());
            for (part, landslip::physics::BodyBox { center, size }) in
                parts.iter().flat_map(|part| part.boxes.iter().map(move |it| (part, it)))
            {
                let corner = |side: f32| {
                    std::array::from_fn(|axis| {
                        (state.position[axis] as f32 + center[axis] + side * size[axis]).round() as i32
                    })
                };
                cells.extend(Region::<N>::new(corner(-0.5), corner(0.5)).cells().map(|cell| (cell, part.density)));
            }
            let density = |contents: Cell| terrain.materials().get(contents.material).unwrap().density;
            let mut expected: Vec<_> = piece.grid().iter().map(|(cell, contents)| (cell, density(contents))).collect();
            [&mut cells, &mut expected].into_iter().for_each(|list| list.sort_by_key(|&(cell, _)| cell));
            assert_eq!(cells, expected);
            checked += 1;
        }
    }
    assert!(checked > share_of(10));
}

fn a_replaced_terrain_moves_the_bodies_back<const N: usize>() {
    let mut terrain = stage::<N>(64, 64);
    terrain.configure(|settings| settings.motion = Motion::Rigid).unwrap();
    let id = throw(&mut terrain, [10, 40, 14, 44], [0.0; 2]);
    let (mut link, earlier) = (linked(&mut terrain, &PhysicsSettings::default()), terrain.clone());
    let lower = [(id, BodyState::at(at(12, 30, 2)))];
    assert_eq!(link.update(&mut terrain, lower, []).unwrap(), []);
    assert_eq!(terrain.debris(id).unwrap().pose().position, at(12.0, 30.0, 2.0));

    terrain = earlier;
    let orders = link.update(&mut terrain, lower, []).unwrap();
    assert!(
        matches!(orders[..], [PhysicsOrder::SetBody { debris, state, .. }] if (debris, state) == (id, BodyState::at(at(12, 42, 2))))
    );
}

#[test]
fn triangles_close_around_exactly_the_solid_cells() {
    for seed in seeds(10) {
        let mut terrain = jumble::<3>(&mut Rng::with_seed(seed));
        change_material(&mut terrain, MaterialId::DIRT, |dirt| dirt.friction = 0.1);
        let mut settings = PhysicsSettings::default();
        settings.materials = MaterialFilter::SOLID;
        let link = linked(&mut terrain, &settings);
        let volume = |[a, b, c]: &[[f64; 3]; 3]| glam::DVec3::from(*a).dot(glam::DVec3::from(*b).cross((*c).into()));
        assert_eq!(faces(&link).iter().map(volume).sum::<f64>(), 6.0 * terrain.survey().solid_cells as f64);

        for (_, collider) in link.ground() {
            let GroundShape::Shell { vertices, indices, .. } = &collider.shape else { continue };
            for (from, to) in indices.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
                let [from, to] = [from, to].map(|number| glam::Vec3::from(vertices[number as usize]));
                let is_on =
                    |it: glam::Vec3| (it - from).cross(to - it) == glam::Vec3::ZERO && (it - from).dot(to - it) > 0.0;
                assert!(!vertices.iter().any(|&vertex| is_on(vertex.into())), "seed {seed}: a T-junction");
            }
        }
    }
}

#[test]
fn segments_follow_the_cells_and_leave_no_gap() {
    for seed in seeds(20) {
        let mut terrain = jumble::<2>(&mut Rng::with_seed(seed));
        change_material(&mut terrain, MaterialId::DIRT, |dirt| dirt.friction = 0.1);
        let mut settings = PhysicsSettings::default();
        settings.smooth_steps = seed % 2 == 0;
        // The outline is of the solid cells alone, and powder would cover some of its corners.
        settings.materials = MaterialFilter::SOLID;
        let segments: Vec<_> =
            faces(&linked(&mut terrain, &settings)).iter().map(|it| it.map(glam::DVec2::from)).collect();
        let distance = |point: glam::DVec2, &[a, b]: &[glam::DVec2; 2]| {
            point.distance(a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)))
        };
        // Each end is on another segment, so no chain stops short of the next or parts from it.
        for (number, end) in segments.iter().enumerate().flat_map(|(number, ends)| ends.map(|end| (number, end))) {
            let mut others = segments.iter().enumerate().filter(|&(other, _)| other != number);
            assert!(others.any(|(_, other)| distance(end, other) < 1e-4), "seed {seed}: a gap at {end}");
        }
        let exact = terrain.outline(terrain.region(), landslip::draw::Outlining::within(0)).unwrap();
        for &corner in exact.polygons.iter().flat_map(|polygon| polygon.rings().flatten()) {
            let nearest =
                segments.iter().map(|it| distance(exact.to_world(corner).into(), it)).fold(f64::MAX, f64::min);
            assert!(nearest <= if settings.smooth_steps { 0.5001 } else { 0.0001 }, "seed {seed}: {nearest}");
        }
    }
}

#[test]
fn a_slope_of_pixels_is_straight() {
    for run in 1..=6 {
        let mut terrain = Terrain2::bounded([200, 250]).unwrap();
        terrain.write_cells(Grid2::from_heights(terrain.region(), STONE, |[x, _]| 9 + x / run).unwrap()).unwrap();
        let segments = faces(&linked(&mut terrain, &PhysicsSettings::default()));
        let inner = segments.iter().filter(|[a, b]| a[1] > 0.0 && b[0] > 9.0 && a[0] < 190.0);
        let slopes: Vec<_> = inner.map(|[a, b]| (a[1] - b[1]) / (a[0] - b[0]) * f64::from(run)).collect();
        assert!(slopes.len() > 3 && slopes.iter().all(|slope| (slope - 1.0).abs() < 1e-4), "{run}: {slopes:?}");
    }
}
