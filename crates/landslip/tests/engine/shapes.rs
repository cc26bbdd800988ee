//! Which cells a shape covers.

use fastrand::Rng;
use landslip::Axis;
use landslip::prelude::*;
use landslip_testing::seeds;

use crate::plain::Cells;
use crate::scenes::*;

in_both_dimensions!(shapes_cover_the_cells_whose_centers_they_hold, a_ball_has_the_same_cells_at_any_scale);

fn covered<const N: usize>(empty: &Terrain<N>, shape: Shape<N>) -> Cells<N> {
    let mut terrain = empty.clone();
    terrain.deposit(shape, STONE).unwrap();
    terrain.grid().iter().map(|(cell, _)| cell).collect()
}

fn shapes_cover_the_cells_whose_centers_they_hold<const N: usize>() {
    for seed in seeds(600) {
        let mut rng = Rng::with_seed(seed);
        let empty = around_zero::<N>(&mut rng);
        let solid = random_solid(&mut rng, empty.region(), if N == 2 { 40 } else { 10 });
        assert_eq!(covered(&empty, solid.shape()), Cells::from_iter(solid.cells(empty.region())), "{solid:?}");
    }
}

fn a_ball_has_the_same_cells_at_any_scale<const N: usize>() {
    let (radius, cells) = if N == 2 { (16.0, 797) } else { (8.0, 2109) };
    for size in [1.0, 0.1, 0.3, 7.0] {
        let mut terrain =
            Terrain::<N>::bounded([100; N]).unwrap().with_cell_size(size).unwrap().with_origin([-1.7; N]).unwrap();
        let ball = Shape::ball(terrain.cell_center([60; N]), radius * size);
        assert_eq!(terrain.deposit(ball, STONE).unwrap().added.total(), cells, "{size}");
    }
}

/// In exact arithmetic, on coordinates that are doubled to be whole.
fn polygon_holds(corners: &[[i64; 2]], [x, y]: [i64; 2]) -> bool {
    let mut inside = false;
    for (a, b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let side = (b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0]);
        if side == 0 && (a[0] - x) * (b[0] - x) <= 0 && (a[1] - y) * (b[1] - y) <= 0 {
            return true;
        }
        inside ^= (a[1] > y) != (b[1] > y) && (side > 0) == (b[1] > a[1]);
    }
    inside
}

#[test]
fn polygons_and_prisms_cover_their_insides_and_boundaries() {
    for seed in seeds(150) {
        let mut rng = Rng::with_seed(seed);
        let reach = [6, 50, 200][rng.usize(..3)];
        let doubled: Vec<_> = (0..rng.u8(3..9)).map(|_| [(); 2].map(|()| rng.i64(-reach..reach))).collect();
        let corners = || doubled.iter().map(|corner| corner.map(|part| part as f64 / 2.0));
        let holds = |u: i32, v: i32| polygon_holds(&doubled, [u, v].map(|part| i64::from(2 * part + 1)));

        let flat = around_zero::<2>(&mut rng);
        let expected: Cells<2> = flat.region().cells().filter(|&[x, y]| holds(x, y)).collect();
        assert_eq!(covered(&flat, Shape::polygon(corners())), expected, "{doubled:?}");

        let deep = around_zero::<3>(&mut rng);
        let (axis, [u, v]) = [(Axis::X, [2, 1]), (Axis::Y, [0, 2]), (Axis::Z, [0, 1])][rng.usize(..3)];
        let inside = |cell: &[i32; 3]| (-3..5).contains(&cell[axis as usize]) && holds(cell[u], cell[v]);
        let expected: Cells<3> = deep.region().cells().filter(inside).collect();
        assert_eq!(covered(&deep, Shape::prism(corners(), axis, -3, 5)), expected, "{axis:?} {doubled:?}");
    }
}
