//! Meshes, beside a face for each cell.

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::{IVec3, Vec3};
use landslip::ChunkPos;
use landslip::draw::{Meshing, Triangles};
use landslip::prelude::*;
use landslip_testing::seeds;

use crate::scenes::*;

/// By cell and side: what it shows, and how open its corners are.
type Faces = BTreeMap<([i32; 3], usize), (Cell, [u8; 4])>;

pub const ALONG: [[IVec3; 2]; 3] = [[IVec3::Z, IVec3::Y], [IVec3::X, IVec3::Z], [IVec3::X, IVec3::Y]];

fn plain_faces(terrain: &Terrain3, meshing: Meshing) -> Faces {
    let is_of = |filter: MaterialFilter, cell: IVec3| filter.includes(terrain.cell(cell).material, terrain.materials());
    let mut faces = Faces::new();
    for ((cell, mut contents), side) in terrain.grid().iter().flat_map(|it| (0..6).map(move |side| (it, side))) {
        let (next, [u, v]) = (IVec3::from(cell) + IVec3::AXES[side / 2] * [-1, 1][side % 2], ALONG[side / 2]);
        let flows = is_of(MaterialFilter::FLOWING, cell.into());
        let is_opaque = |cell: IVec3| {
            terrain.materials().get(terrain.cell(cell).material).unwrap().opacity == 1.0
                && (is_of(meshing.materials, cell) || (flows && is_of(MaterialFilter::SOLID, cell)))
        };
        if !is_of(meshing.materials, cell.into())
            || terrain.cell(next).material == contents.material
            || (is_opaque(next) && (is_opaque(cell.into()) || !meshing.closed))
        {
            continue;
        }
        let openness =
            [(-u, -v), (u, -v), (-u, v), (u, v)].map(|(a, b)| match [a, b, a + b].map(|step| is_opaque(next + step)) {
                _ if !meshing.occlusion => 3,
                [true, true, _] => 0,
                blocked => blocked.iter().filter(|blocked| !**blocked).count() as u8,
            });
        let [red, green, blue, _] = terrain.cell_look(cell, contents).rgba;
        contents.color = contents.color.or(meshing.noise.then_some([red, green, blue]));
        faces.insert((cell, side), (contents, openness));
    }
    faces
}

fn volume(part: &Triangles) -> f32 {
    let triangles = part.indices.as_chunks::<3>().0.iter().map(|triangle| {
        let [a, b, c] = triangle.map(|index| Vec3::from(part.positions[index as usize]));
        assert!((b - a).cross(c - a).normalize().distance(part.normals[triangle[0] as usize].into()) < 1e-6);
        f64::from(a.dot(b.cross(c)))
    });
    (triangles.sum::<f64>() / 6.0) as f32
}

#[test]
fn quads_cover_each_uncovered_face_once() {
    for seed in seeds(32) {
        let layers =
            [MaterialFilter::ALL, MaterialFilter::SOLID, MaterialFilter::FLOWING, MaterialFilter::ALL.without(STONE)];
        let (terrain, mut meshing) = (jumble::<3>(&mut Rng::with_seed(seed)), Meshing::only(layers[seed as usize / 8]));
        // Cells that come from a grid are stored in another way than those that were deposited.
        let unsorted = Grid3::from_fn(terrain.region(), |cell| terrain.cell(cell)).unwrap();
        let terrain = if seed % 3 == 0 { Terrain3::from_grid(&unsorted, Default::default()).unwrap() } else { terrain };
        [meshing.occlusion, meshing.noise, meshing.closed] = [1, 2, 4].map(|bit| seed & bit == 0);
        let (mut faces, mut quads) = (Faces::new(), 0);
        for (chunk, quad) in
            terrain.region().chunks().flat_map(|it| terrain.quads(it, meshing).into_iter().map(move |quad| (it, quad)))
        {
            let (first, [u, v]) = (
                IVec3::from(chunk.region().min) + IVec3::from(quad.cell.map(i32::from)),
                ALONG[quad.side as usize / 2],
            );
            for [along, up] in Region::of_size(quad.size.map(i32::from)).cells() {
                assert!(
                    faces
                        .insert(
                            ((first + u * along + v * up).into(), quad.side as usize),
                            (quad.contents, quad.openness)
                        )
                        .is_none()
                );
            }
            quads += 1;
        }
        assert!(
            faces == plain_faces(&terrain, meshing) && (meshing.noise || faces.len() < 50 || quads < faces.len()),
            "seed {seed}"
        );
    }
}

#[test]
fn glass_water_and_glow_are_apart_and_each_is_wound_outward() {
    let mut terrain = Terrain3::bounded([32; 3]).unwrap();
    change_material(&mut terrain, MaterialId::CRYSTAL, |crystal| crystal.glow = 0.0);
    for (number, material) in (1..).zip([STONE, MaterialId::LAVA, MaterialId::WATER, MaterialId::CRYSTAL]) {
        terrain.fill(Shape::cuboid([0, 0, 6 * number], [9, 4, 7 * number]), material).unwrap();
    }
    let terrain = terrain.with_cell_size(0.5).unwrap().with_origin([5e6, 0.0, 0.0]).unwrap();
    let mesh = terrain.mesh(ChunkPos([0; 3]), Meshing::default());
    assert_eq!((mesh.origin, mesh.parts().map(volume).collect()), ([5e6, 0.0, 0.0], vec![4.5, 9.0, 13.5, 18.0]));
    assert_eq!(
        (mesh.parts().map(|part| part.positions.len()).collect(), mesh.water.colors[0]),
        (vec![24; 4], [52, 120, 212, 166])
    );
}

#[test]
fn meshes_of_what_changed_equal_a_full_rebuild_and_a_piece_has_its_volume() {
    let mut rng = Rng::with_seed(2);
    let mut terrain = jumble::<3>(&mut rng);
    let layers = [
        MaterialFilter::SOLID,
        MaterialFilter::FLOWING,
        MaterialFilter::ALL.without(STONE),
        MaterialFilter::only([MaterialId::WATER, MaterialId::DIRT]),
    ];
    let mut layers = layers.map(Meshing::only).map(|meshing| (terrain.mesh_queue(meshing), meshing, BTreeMap::new()));
    let mut pieces = 0;
    for _ in 0..60 {
        terrain.loosen(random_solid(&mut rng, terrain.region(), 5).shape()).unwrap();
        terrain.tick();
        for (redraws, meshing, kept) in &mut layers {
            let mesh = |chunk| terrain.quads(chunk, *meshing);
            kept.extend(
                redraws.draw(&terrain, [0; 3], 99, mesh).into_iter().map(|it| (it.chunk, it.drawn.unwrap_or_default())),
            );
            assert!(
                terrain.region().chunks().all(|chunk| kept.get(&chunk).cloned().unwrap_or_default() == mesh(chunk))
            );
        }
        for piece in terrain.all_debris() {
            let mut closed = Meshing::default();
            closed.closed = true;
            let mesh = piece.mesh(closed);
            assert!((mesh.parts().map(volume).sum::<f32>() - piece.tally().total() as f32).abs() < 0.01);
            assert_eq!(
                mesh.origin.map(|part| (part * 1e6).round()),
                piece.pose().position.map(|part| (part * 1e6).round())
            );
            pieces += 1;
        }
    }
    assert!(pieces > 9);
}
