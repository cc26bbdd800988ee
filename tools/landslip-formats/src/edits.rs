//! Every kind of edit, shape and brush. They reach the slab of [`worlds::yard`](crate::worlds::yard).

use landslip::prelude::*;
use landslip::{Axis, Edit, Grid, Tint};

use crate::{Result, at};

/// The first of a game's own materials gets this id.
pub const STEEL: MaterialId = MaterialId::from_bits(256);
const TRIANGLE: [[f64; 2]; 3] = [[0.5, 5.25], [6.0, 6.5], [3.0, 9.0]];

/// A block with a hole, and with cells that have a color and cells that have none.
pub fn block<const N: usize>() -> Result<Grid<N>> {
    let contents = |cell: [i32; N]| match (cell[0], cell[1]) {
        (1, 1) => Cell::AIR,
        (0, y) => Cell::colored(STEEL, [200, 30 + 10 * y as u8, 0]),
        _ => STEEL.into(),
    };
    Ok(Grid::from_fn(Region::of_size(at(4, 3, 2)), contents)?)
}

/// Those that are made in another way in 3D.
pub fn shapes_of_2d() -> Result<Vec<Shape<2>>> {
    Ok(vec![Shape::polygon(TRIANGLE), Shape::stamp_centered(Stamp::new(block::<2>()?).turned(0.5), [12, 6])])
}

pub fn shapes_of_3d() -> Result<Vec<Shape<3>>> {
    Ok(vec![
        Shape::prism(TRIANGLE, Axis::X, 1.5, 4),
        Shape::prism(TRIANGLE, Axis::Y, 5, 8),
        Shape::prism(TRIANGLE, Axis::Z, 12, 14.5),
        Shape::stamp_centered(Stamp::new(block::<3>()?).turned(Axis::Y, 0.5), [12, 6, 8]),
    ])
}

/// None of them cuts anything loose.
pub fn of_every_kind<const N: usize>(own_shapes: &[Shape<N>]) -> Result<Vec<Edit<N>>> {
    let ball = |x: f64| Shape::ball(at(x, 7.0, 8.0), 2.25);
    let stamp = Stamp::new(block()?);
    let changed_stamp = Shape::stamp(stamp.clone().flipped(Axis::X).scaled(2), at(34, 6, 8));
    let filter = MaterialFilter::FIRM.with(MaterialId::WATER).without(MaterialId::DIRT);
    let far_corner = Grid::from_fn(Region::new(at(100, 14, 2), at(103, 18, 4)), |cell| match cell[1] {
        17 => Cell::AIR,
        _ => Cell::colored(MaterialId::WOOD, [0, 0, 0]),
    })?;

    let mut edits = Vec::from_iter(own_shapes.iter().map(|shape| Edit::Fill(shape.clone(), MaterialId::DIRT.into())));
    edits.extend([
        Edit::Carve(Brush::new(ball(17.0)).with_power(90).only(filter).terrain_only().list_cells()),
        Edit::Carve(Shape::capsule(at(20.0, 7.0, 2.0), at(24.0, 6.5, 12.0), 1.5).into()),
        Edit::Deposit(Brush::new(ball(28.0)).air_only(), Cell::colored(STEEL, [1, 2, 3])),
        Edit::Stamp(Shape::stamp(stamp, at(31, 6, 8)).into()),
        Edit::Stamp(changed_stamp.clone().into()),
        Edit::Recolor(ball(28.0).into(), Tint::Color([9, 8, 7])),
        Edit::Recolor(Shape::cuboid(at(27, 0, 0), at(28, 12, 12)).into(), Tint::Material),
        Edit::Recolor(changed_stamp.into(), Tint::Stamp),
        Edit::WriteCells(far_corner),
        Edit::Explode(Explosion::new(at(43, 7, 8), 2).with_power(80).with_scorch(0).with_dust(0).with_speed(7)),
        // Dust and scorching are random, so this one is in the open air.
        Edit::Explode(Explosion::new(at(43, 42, 8), 1.5).with_scorch(0.75).with_dust(0.5)),
    ]);
    Ok(edits)
}
