//! How damage, tiles and what is not a wall are drawn.

use landslip::ChunkPos;
use landslip::draw::{Look, Meshing};
use landslip::prelude::*;

use crate::scenes::STONE;

const FIRST: ChunkPos<3> = ChunkPos([0; 3]);

fn damaged(mut cell: Cell, damage: u16) -> Cell {
    cell.damage = damage;
    cell
}

fn slab() -> Terrain3 {
    let mut terrain = Terrain3::bounded([32; 3]).unwrap();
    terrain.fill(Shape::cuboid([0; 3], [8, 2, 5]), STONE).unwrap();
    terrain
}

#[test]
fn damage_darkens_a_pixel_and_no_other() {
    let mut terrain = Terrain2::bounded([4, 1]).unwrap();
    let whole = Cell::colored(STONE, [160, 80, 32]);
    for (x, damage) in (0..).zip([0, 1, 30_000, u16::MAX]) {
        terrain.set_cell([x, 0], damaged(whole, damage)).unwrap();
    }
    let picture = terrain.paint_cells(terrain.region()).unwrap();
    let expected = [[160, 80, 32, 255], [150, 75, 30, 255], [120, 60, 24, 255], [80, 40, 16, 255]];
    assert_eq!(picture.rgba, expected.concat());
    assert_eq!([0, 1, 2, 3].map(|x| terrain.cell_look([x, 0], terrain.cell([x, 0])).rgba), expected);
    assert!(Look::brightness_of_damage(0) == 1.0 && (Look::brightness_of_damage(u16::MAX) - 0.5).abs() < 0.01);
}

#[test]
fn a_damaged_block_has_a_quad_of_its_own_and_a_tagged_one_has_not() {
    for (contents, noise) in [(STONE.into(), false), (Cell::colored(STONE, [200; 3]), false), (STONE.into(), true)] {
        let (mut terrain, mut meshing) = (slab(), Meshing::default());
        (meshing.noise, meshing.textured) = (noise, true);
        terrain.set_cell([3, 1, 2], damaged(contents, 40_000)).unwrap();
        let cracked = Vec::from_iter(terrain.quads(FIRST, meshing).into_iter().filter(|quad| quad.damage > 0));
        assert!(matches!(cracked[..], [quad] if (quad.cell, quad.size, quad.damage) == ([3, 1, 2], [1, 1], 5)));
        assert!(noise || cracked[0].contents == contents);

        let mesh = terrain.mesh(FIRST, meshing).opaque;
        let vertex = mesh.damage.iter().position(|&stage| stage == 5).unwrap();
        let look = terrain.cell_look([3, 1, 2], damaged(contents, 40_000));
        assert!(mesh.colors[vertex][0] < 140 && (!noise || mesh.colors[vertex] == look.rgba));
    }
    let (mut terrain, mut marked) = (slab(), Cell::tagged(STONE, 7));
    marked.object = 3;
    terrain.set_cell([3, 1, 2], marked).unwrap();
    assert_eq!(terrain.quads(FIRST, Meshing::default()).len(), 6);
}

#[test]
fn a_tile_repeats_once_a_cell_upright_and_unmirrored() {
    let (terrain, mut meshing) = (slab(), Meshing::default());
    assert!(terrain.mesh(FIRST, meshing).opaque.uvs.is_empty());
    meshing.textured = true;
    let mesh = terrain.mesh(FIRST, meshing).opaque;
    assert_eq!(mesh.uvs.len(), 24);
    for first in (0..24).step_by(4) {
        // The way in the world that a step along u or v goes.
        let [right, down] = [0, 1].map(|way| {
            let length = mesh.uvs[first + 1 + way][way] - mesh.uvs[first][way];
            [0, 1, 2].map(|axis| (mesh.positions[first + 1 + way][axis] - mesh.positions[first][axis]) / length)
        });
        let outward =
            [0, 1, 2].map(|it| down[(it + 1) % 3] * right[(it + 2) % 3] - down[(it + 2) % 3] * right[(it + 1) % 3]);
        assert_eq!(outward, mesh.normals[first]);
        assert!(outward[1] != 0.0 || down == [0.0, -1.0, 0.0]);
    }
}

#[test]
fn a_torch_is_a_post_that_hides_and_shades_nothing() {
    let (mut terrain, meshing) = (slab(), Meshing::default());
    let bare = terrain.mesh(FIRST, meshing);
    terrain.fill(Shape::cuboid([3, 2, 2], [5, 3, 3]), MaterialId::TORCH).unwrap();
    let mesh = terrain.mesh(FIRST, meshing);
    assert_eq!((&mesh.opaque, mesh.glow.positions.len()), (&bare.opaque, 2 * 24));
    let is_on_a_post = |&[x, y, z]: &[f32; 3]| {
        [3.375, 3.625, 4.375, 4.625].contains(&x) && [2.0, 2.75].contains(&y) && [2.375, 2.625].contains(&z)
    };
    assert!(mesh.glow.positions.iter().all(is_on_a_post));
}
