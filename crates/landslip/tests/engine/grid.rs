//! Reading and writing cells.

use std::array::from_fn;

use fastrand::Rng;
use landslip::prelude::*;
use landslip::{ChunkPos, Grid, Materials};
use landslip_testing::seeds;

use crate::plain::Plain;
use crate::scenes::*;

in_both_dimensions!(
    cells_around_every_border_and_zero_are_distinct,
    the_ends_of_the_coordinate_range_work,
    one_chunk_takes_100_000_edits,
    points_with_fractions_and_signs_find_their_cells,
    bulk_writes_reads_and_copies_agree_with_an_array,
    a_grid_from_heights_equals_one_from_a_closure,
);

fn terrain_in<const N: usize>(region: Region<N>) -> Terrain<N> {
    Terrain::from_grid(&Grid::new(region).unwrap(), Materials::default()).unwrap()
}

fn cells_around_every_border_and_zero_are_distinct<const N: usize>() {
    let places = [-65, -64, -63, -33, -32, -31, -1, 0, 1, 31, 32, 33, 63, 64, 65];
    let mut terrain = terrain_in::<N>(Region::new([-70; N], [70; N]));
    let cells = || Region::of_size([15; N]).cells().map(|cell| (cell.map(|part| places[part as usize]), cell));
    let contents = |id: [i32; N]| Cell::colored(STONE, from_fn(|axis| id[axis % N] as u8));
    for (cell, id) in cells() {
        terrain.set_cell(cell, contents(id)).unwrap();
    }
    assert!(cells().all(|(cell, id)| terrain.cell(cell) == contents(id)));
    assert_eq!(terrain.grid().cell_count(), 15u64.pow(N as u32));
    assert_eq!(ChunkPos::of_cell([-1; N]), ChunkPos([-1; N]));
    assert_eq!(terrain.grid().filled_region(), Region::new([-65; N], [66; N]));
}

fn the_ends_of_the_coordinate_range_work<const N: usize>() {
    let limit = landslip::limits::COORDINATE;
    let mut terrain = terrain_in::<N>(Region::new([-limit; N], [limit; N]));
    for corner in [-limit, limit - 4] {
        terrain.deposit(Shape::cuboid([corner; N], [corner + 4; N]), STONE).unwrap();
    }
    let hit = terrain.surface_below(at::<N, _>(1 - limit, 50 - limit, 1 - limit), MaterialFilter::SOLID).unwrap();
    assert_eq!(hit.unwrap().distance, 46.0);
    assert_eq!(terrain.tally(Shape::cuboid([-limit; N], [limit; N])).unwrap().total(), 2 * 4u64.pow(N as u32));
    let row = |y: i32| Shape::cuboid(at(limit - 4, y, limit - 4), at(limit, y + 1, limit));
    terrain.carve(row(limit - 3)).unwrap();
    terrain.tick();
    assert_eq!(islands(terrain.events())[0].cell_count(), 4u64.pow(N as u32 - 1));
}

fn one_chunk_takes_100_000_edits<const N: usize>() {
    let mut rng = Rng::with_seed(1);
    let mut terrain = Terrain::<N>::bounded([ChunkPos::<N>::EDGE; N]).unwrap();
    let mut plain = Plain::of(&terrain);
    for _ in 0..100_000 {
        let min: [i32; N] = from_fn(|_| rng.i32(0..ChunkPos::<N>::EDGE - 2));
        let max = min.map(|part| part + rng.i32(1..=3));
        let contents = if rng.bool() { Cell::AIR } else { random_cell(&mut rng) };
        terrain.fill(Shape::cuboid(min, max), contents).unwrap();
        Region::new(min, max).cells().for_each(|cell| plain.set(cell, contents));
    }
    plain.assert_matches(&terrain, ());
}

fn points_with_fractions_and_signs_find_their_cells<const N: usize>() {
    let terrain = terrain_in::<N>(Region::new([-50; N], [50; N]));
    let mut terrain = terrain.with_origin([-3.3; N]).unwrap().with_cell_size(0.1).unwrap();
    terrain.set_cell([-1; N], STONE).unwrap();
    for (point, material) in
        [(-3.35, STONE), (-3.4, STONE), (-3.301, STONE), (-3.3, MaterialId::AIR), (-3.401, MaterialId::AIR)]
    {
        assert_eq!(terrain.material_at([point; N]).unwrap(), material, "{point}");
    }
    for cell in (-50..50).map(|part| [part; N]) {
        assert_eq!(terrain.world_to_cell(terrain.cell_to_world(cell)).unwrap(), cell);
        assert_eq!(terrain.world_to_cell(terrain.cell_center(cell)).unwrap(), cell);
    }
}

fn bulk_writes_reads_and_copies_agree_with_an_array<const N: usize>() {
    for seed in seeds(20) {
        let mut rng = Rng::with_seed(seed);
        let mut terrain = jumble::<N>(&mut rng);
        let mut plain = Plain::of(&terrain);
        let min = random_point(&mut rng, terrain.region()).map(|part| part as i32 - 10);
        let region = Region::new(min, min.map(|part| part + rng.i32(0..40)));
        let cells: Vec<_> =
            region.cells().map(|_| if rng.bool() { Cell::AIR } else { random_cell(&mut rng) }).collect();
        let grid = Grid::from_cells(region, &cells).unwrap();
        assert_eq!(grid.read(region).unwrap(), cells);

        let before = terrain.grid().copy(region).unwrap();
        let expected: Vec<_> = region.cells().map(|cell| plain.get(cell)).collect();
        terrain.write_cells(grid).unwrap();
        for (cell, contents) in region.cells().zip(cells).filter(|(cell, _)| terrain.region().contains(*cell)) {
            plain.set(cell, contents);
        }
        plain.assert_matches(&terrain, seed);
        assert_eq!(before.read(region).unwrap(), expected, "a copy changed with its original");
        let stone = region.cells().filter(|&cell| plain.get(cell).material == STONE).count();
        assert_eq!(terrain.tally_cells(region).unwrap().count(STONE), stone as u64);
    }
}

fn a_grid_from_heights_equals_one_from_a_closure<const N: usize>() {
    let region = Region::new(at::<N, _>(-40, -70, -5), at(70, 90, 40));
    let height = |cell: [i32; N]| 110 + 3 * cell[0] - cell[2 % N] + cell[0] % 3;
    let column = |cell: [i32; N]| if cell[1] + 70 < height(cell) { Cell::colored(STONE, RED) } else { Cell::AIR };
    assert_eq!(Grid::from_heights(region, Cell::colored(STONE, RED), height), Grid::from_fn(region, column));
}

#[test]
fn points_come_as_arrays_tuples_or_vectors() {
    let mut flat = Terrain2::bounded(glam::IVec2::splat(64)).unwrap();
    flat.deposit(Shape::cuboid((0, 0), glam::vec2(8.0, 8.0)), STONE).unwrap();
    assert_eq!(flat.material_at(glam::dvec2(7.9, 0.1)).unwrap(), STONE);
    let mut deep = Terrain3::bounded((8, 8, 8)).unwrap();
    deep.deposit(Shape::ball(glam::Vec3::splat(4.5), 1.0f32), STONE).unwrap();
    assert_eq!(deep.grid().cell_count(), 7);
}
