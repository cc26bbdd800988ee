//! Stamps and alpha masks.

use std::array::from_fn;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_6};

use fastrand::Rng;
use landslip::prelude::*;
use landslip::{Axis, Grid, Tint};
use landslip_testing::seeds;

use crate::plain::Plain;
use crate::scenes::*;

in_both_dimensions!(a_stamp_lands_cell_for_cell_at_any_offset, an_alpha_mask_carves_deposits_and_paints);

fn noise<const N: usize>(rng: &mut Rng, size: [i32; N]) -> Grid<N> {
    let min = [(); N].map(|()| rng.i32(-40..40));
    let region = Region::new(min, from_fn(|axis| min[axis] + size[axis]));
    Grid::from_fn(region, |_| if rng.u8(..4) == 0 { Cell::AIR } else { random_cell(rng) }).unwrap()
}

/// Stamps `shape` and checks that each cell of `grid` went where `place` says.
#[track_caller]
fn assert_stamps<const N: usize>(
    mut terrain: Terrain<N>,
    shape: Shape<N>,
    grid: &Grid<N>,
    place: impl Fn([i32; N]) -> [i32; N],
) {
    let mut plain = Plain::of(&terrain);
    terrain.stamp(shape).unwrap();
    for (cell, contents) in grid.iter() {
        let cell = place(from_fn(|axis| cell[axis] - grid.region().min[axis]));
        if plain.region.contains(cell) && plain.get(cell).material != MaterialId::BEDROCK {
            plain.set(cell, contents);
        }
    }
    plain.assert_matches(&terrain, ());
}

fn a_stamp_lands_cell_for_cell_at_any_offset<const N: usize>() {
    for seed in seeds(40) {
        let mut rng = Rng::with_seed(seed);
        let terrain = jumble::<N>(&mut rng);
        let size = [(); N].map(|()| rng.i32(1..if N == 2 { 100 } else { 24 }));
        let grid = noise(&mut rng, size);
        let corner = random_point(&mut rng, terrain.region()).map(|part| part - 10.0);
        let first = corner.map(|part| (part - 0.5).ceil() as i32);
        let (stamp, flip) = (Stamp::new(grid.clone()), rng.bool());
        let shape = Shape::stamp(if flip { stamp.flipped(Axis::Y) } else { stamp }, corner);
        let place = |cell: [i32; N]| {
            from_fn(|axis| first[axis] + if flip && axis == 1 { size[1] - 1 - cell[1] } else { cell[axis] })
        };
        assert_stamps(terrain, shape, &grid, place);
    }
}

#[test]
fn quarter_turns_keep_every_cell() {
    let mut rng = Rng::with_seed(1);
    let (flat, grid) = (Terrain2::bounded([99, 99]).unwrap(), noise(&mut rng, [7, 4]));
    let turned = Stamp::new(grid.clone()).turned(std::f32::consts::FRAC_PI_2);
    assert_stamps(flat.clone(), Shape::stamp(turned.clone(), [60, 60]), &grid, |[x, y]| [63 - y, 60 + x]);
    assert_stamps(flat.clone(), Shape::stamp_centered(turned.clone(), [62, 64]), &grid, |[x, y]| [63 - y, 60 + x]);
    assert_stamps(flat, Shape::stamp(turned.flipped(Axis::X), [60, 60]), &grid, |[x, y]| [60 + y, 60 + x]);

    let (deep, grid) = (Terrain3::bounded([48; 3]).unwrap(), noise(&mut rng, [7, 4, 3]));
    let turned = |axis| Shape::stamp(Stamp::new(grid.clone()).turned(axis, FRAC_PI_2), [30; 3]);
    assert_stamps(deep.clone(), turned(Axis::X), &grid, |[x, y, z]| [30 + x, 32 - z, 30 + y]);
    assert_stamps(deep.clone(), turned(Axis::Y), &grid, |[x, y, z]| [30 + z, 30 + y, 36 - x]);
    assert_stamps(deep, turned(Axis::Z), &grid, |[x, y, z]| [33 - y, 30 + x, 30 + z]);
}

#[test]
fn a_turned_box_covers_what_the_same_polygon_does() {
    let plank = Stamp::new(Grid2::from_fn(Region::of_size([40, 10]), |_| STONE).unwrap());
    let (sin, cos) = FRAC_PI_6.sin_cos();
    let corners = [[-20., -5.], [20., -5.], [20., 5.], [-20., 5.]]
        .map(|[x, y]| [64.2 + cos * x - sin * y, 60.1 + sin * x + cos * y]);
    let [stamped, drawn] =
        [Shape::stamp_centered(plank.turned(FRAC_PI_6), [64.2, 60.1]), Shape::polygon(corners)].map(|shape| {
            let mut terrain = Terrain2::bounded([128, 128]).unwrap();
            terrain.deposit(shape, STONE).unwrap();
            terrain.grid().clone()
        });
    assert!(stamped.cell_count() > 390 && stamped == drawn);
}

fn an_alpha_mask_carves_deposits_and_paints<const N: usize>() {
    let rgba = [[1, 2, 3, 255], [9, 9, 9, 127], [0; 4], [4, 5, 6, 128]];
    let mask = Shape::stamp(Stamp::from_alpha(at(2, 2, 4), rgba.as_flattened()).unwrap(), at::<N, _>(3, 3, 0));
    let (top_left, bottom_right) = (at::<N, _>(3, 4, 3), at::<N, _>(4, 3, 0));

    let mut terrain = stage::<N>(8, 8);
    assert_eq!(terrain.deposit(mask.clone(), MaterialId::WOOD).unwrap().added.total(), 2 * depth::<N>());
    assert_eq!(terrain.cell(top_left), Cell::colored(MaterialId::WOOD, [1, 2, 3]));
    terrain.deposit(mask.clone(), Cell::colored(STONE, RED)).unwrap();
    assert_eq!(terrain.cell(bottom_right), Cell::colored(STONE, RED));

    let mut terrain = built::<N>(8, 8, &[[0, 0, 8, 4]]);
    terrain.recolor(mask.clone(), Tint::Stamp).unwrap();
    assert_eq!([terrain.cell(top_left), terrain.cell(bottom_right)], [Cell::AIR, Cell::colored(STONE, [4, 5, 6])]);
    assert_eq!(terrain.carve(mask).unwrap().removed.count(STONE), depth::<N>());
}
