//! Change cursors, and painting what they report.

use std::collections::BTreeMap;

use fastrand::Rng;
use landslip::prelude::*;
use landslip::{ChunkPos, Texture};
use landslip_testing::seeds;

use crate::plain::{Cells, Plain, neighbors};
use crate::scenes::*;

in_both_dimensions!(
    each_cursor_reports_exactly_the_changed_cells,
    outlines_kept_up_to_date_equal_a_full_rebuild,
    a_cursor_follows_a_long_absence_and_a_replaced_terrain,
);

fn stir<const N: usize>(terrain: &mut Terrain<N>, rng: &mut Rng) {
    let shape = random_solid(rng, terrain.region(), 6).shape();
    match rng.u8(..6) {
        0 => drop(terrain.recolor(shape, [rng.u8(..3), 0, 0]).unwrap()),
        1 => drop(terrain.deposit(shape, random_cell(rng)).unwrap()),
        2 => drop(terrain.explode(Explosion::new(random_point(rng, terrain.region()), 4)).unwrap()),
        3 => drop(terrain.carve(shape).unwrap()),
        _ => (0..5).for_each(|_| terrain.tick()),
    }
}

fn each_cursor_reports_exactly_the_changed_cells<const N: usize>() {
    for seed in seeds(8) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = jumble::<N>(&mut rng);
        let air = vec![Cell::AIR; terrain.region().cell_count() as usize];
        let mut readers = [
            (1, MaterialFilter::ALL),
            (7, MaterialFilter::ALL),
            (2, MaterialFilter::SOLID),
            (3, MaterialFilter::FLOWING.with(STONE).without(MaterialId::WATER)),
        ]
        .map(|(period, only)| (period, only, terrain.watch().only(only), air.clone()));
        for step in 0..50 {
            stir(&mut terrain, &mut rng);
            let cells = Plain::of(&terrain).cells;
            for (_, only, cursor, seen) in readers.iter_mut().filter(|(period, ..)| step % period == 0) {
                let counts = |cell: &Cell| only.includes(cell.material, terrain.materials());
                let differing = terrain
                    .region()
                    .cells()
                    .zip(cells.iter().zip(&*seen))
                    .filter(|(_, (new, old))| new != old && (counts(new) || counts(old)));
                let changes = cursor.changes(&terrain);
                let reported: Cells<N> = changes.iter().flat_map(|change| change.cells()).collect();
                assert!(reported == differing.map(|(cell, _)| cell).collect(), "seed {seed}, step {step}");
                assert!(changes.is_sorted_by(|a, b| a.chunk < b.chunk));
                for change in changes {
                    assert_eq!(change.cells().map(Region::of_cell).reduce(|a, b| a.union(&b)), Some(change.region));
                }
                seen.clone_from(&cells);
            }
        }
    }
}

fn outlines_kept_up_to_date_equal_a_full_rebuild<const N: usize>() {
    let faces = |terrain: &Terrain<N>, chunk: ChunkPos<N>| -> Vec<_> {
        let filled =
            chunk.region().intersection(&terrain.region()).cells().filter(|&cell| !terrain.cell(cell).is_air());
        filled
            .flat_map(|cell| neighbors(cell).filter(|&next| terrain.cell(next).is_air()).map(move |next| (cell, next)))
            .collect()
    };
    let mut rng = Rng::with_seed(3);
    let mut terrain = jumble::<N>(&mut rng);
    let (mut cursor, mut outlines) = (terrain.watch(), BTreeMap::new());
    for step in 0..60 {
        stir(&mut terrain, &mut rng);
        // This stops just short of a chunk border.
        terrain.carve(Shape::cuboid(at::<N, _>(-2, step - 20, -30), at(0, step - 19, 30))).unwrap();
        for chunk in cursor.changes(&terrain).iter().flat_map(|change| change.affected_chunks()) {
            outlines.insert(chunk, faces(&terrain, chunk));
        }
        for chunk in terrain.region().chunks() {
            assert!(outlines.get(&chunk).cloned().unwrap_or_default() == faces(&terrain, chunk), "step {step}");
        }
    }
}

fn a_cursor_follows_a_long_absence_and_a_replaced_terrain<const N: usize>() {
    let mut terrain = built::<N>(256, 64, &[[0, 0, 256, 8]]);
    let (mut cursor, saved) = (terrain.watch(), terrain.clone());
    let mut read =
        |terrain: &Terrain<N>| cursor.changes(terrain).iter().flat_map(|change| change.cells()).collect::<Vec<_>>();
    assert_eq!(read(&terrain).len() as u64, terrain.grid().cell_count());
    let cell = at::<N, _>(200, 3, 1);
    terrain.set_cell(cell, Cell::AIR).unwrap();
    for contents in [STONE, MaterialId::AIR].repeat(500) {
        for x in [0, 100] {
            terrain.set_cell(at(x, 20, 0), contents).unwrap();
        }
    }
    assert_eq!((read(&terrain), read(&terrain), read(&saved)), (vec![cell], vec![], vec![cell]));
}

#[test]
fn a_picture_patched_with_each_change_equals_a_fresh_one() {
    let mut rng = Rng::with_seed(5);
    let mut terrain = jumble::<2>(&mut rng);
    let (region, mut cursor) = (terrain.region(), terrain.watch());
    let mut texture = vec![0; 4 * region.cell_count() as usize];
    for step in 0..200 {
        match step {
            80 => change_material(&mut terrain, STONE, |stone| stone.color = RED),
            120 => terrain.configure(|settings| settings.seed = 9).unwrap(),
            _ => stir(&mut terrain, &mut rng),
        }
        for change in cursor.changes(&terrain) {
            let patch = terrain.paint_cells(change.region).unwrap();
            for (row, pixels) in
                (region.max[1] - patch.region.max[1]..).zip(patch.rgba.chunks(4 * patch.region.size()[0] as usize))
            {
                let start = 4 * (row * region.size()[0] + patch.region.min[0] - region.min[0]) as usize;
                texture[start..][..pixels.len()].copy_from_slice(pixels);
            }
        }
        assert!(texture == terrain.paint_cells(region).unwrap().rgba, "step {step}");
    }
}

#[test]
fn pictures_run_top_row_first_with_colors_textures_noise_and_opacity() {
    let mut terrain = Terrain2::bounded([64, 64]).unwrap();
    let mut brick = MaterialDef::new("brick", [0; 3]);
    (brick.texture, brick.opacity, brick.glow) = (Some(Texture::new([1, 2], [[1; 3], [2; 3]]).unwrap()), 0.2, 3.0);
    let brick = terrain.define_material(brick).unwrap();
    terrain.deposit(Shape::cuboid([0, 0], [1, 3]), brick).unwrap();
    terrain.set_cell([1, 0], Cell::colored(STONE, [7, 8, 9])).unwrap();
    let expected = [[2, 2, 2, 51], [0; 4], [1, 1, 1, 51], [0; 4], [2, 2, 2, 51], [7, 8, 9, 255]];
    assert_eq!(terrain.paint_cells(Region::of_size([2, 3])).unwrap().rgba, expected.as_flattened());
    assert_eq!(terrain.cell_look([0, 0], brick.into()).glow, 3.0);

    terrain.deposit(Shape::cuboid([0, 0], [64, 64]), STONE).unwrap();
    let looks = Vec::from_iter(
        ChunkPos([0, 0]).region().cells().map(|[x, y]| terrain.cell_look([x, 63 - y], terrain.cell([x, 63 - y])).rgba),
    );
    assert_eq!(terrain.paint(ChunkPos([0, 0])).rgba, looks.as_flattened());
    let reds: Vec<_> = terrain.paint(ChunkPos([0, 0])).rgba.into_iter().step_by(4).collect();
    assert_eq!((reds.len(), reds.iter().min(), reds.iter().max()), (4096, Some(&118), Some(&138)));
}
