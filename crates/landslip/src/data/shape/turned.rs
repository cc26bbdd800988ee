//! A shape in the space of a grid that is turned, such as a piece's.

use super::{Form, Placed, Shape};
use crate::base::error::Result;
use crate::base::vector::Vector;
use crate::data::grid::{Frame, Grid, Packed, Region, Space};
use crate::data::material::Phase;

impl<const N: usize> Shape<N> {
    /// The cells of `grid` that the shape covers, where `frame` puts that grid in `space`. A polygon or a stamp
    /// covers the cells whose centers are in a cell of `space` that it covers.
    pub(crate) fn place_in(&self, space: &Space<N>, frame: &Frame<N>, grid: &Grid<N>) -> Result<Placed<N>> {
        let outer = self.place(space, &frame.outer_region(&grid.region()).grown(1))?;
        let inner = |point| space.point("a shape's point", point).map(|point| frame.inner(point));
        let cells = Space { origin: Vector::ZERO, cell_size: 1.0 };
        let size = space.cell_size;
        Ok(match self.0 {
            Form::Ball { center, radius } => Placed::ball(inner(center)?, radius / size, &grid.region()),
            Form::Capsule { from, to, radius } => {
                Self::capsule(inner(from)?, inner(to)?, radius / size).place(&cells, &grid.region())?
            }
            Form::Cuboid { min, max } => select(grid, frame, &outer.region, |center| {
                let point = space.world(center);
                (0..N).all(|axis| (min[axis]..=max[axis]).contains(&point[axis]))
            }),
            _ => {
                let mut covers = outer.cell_test();
                select(grid, frame, &outer.region, |center| covers(center.floor()))
            }
        })
    }
}

/// The cells of `grid` near an outer region whose centers pass.
fn select<const N: usize>(
    grid: &Grid<N>,
    frame: &Frame<N>,
    near: &Region<N>,
    mut passes: impl FnMut(Vector<N>) -> bool,
) -> Placed<N> {
    let mut chosen = Grid::empty(grid.region());
    grid.each_cell(&frame.inner_region(&near.grown(1)), |cell, _| {
        if passes(frame.outer(cell.center())) {
            chosen.put(cell, Phase::Solid, Packed { byte: 1, ..Packed::default() });
        }
    });
    Placed::of_cells(chosen)
}
