//! The shape of a tree. Generated worlds have these trees, so the shape never changes.

use crate::base::math;
use crate::base::vector::{IVector, Vector, Y, horizontal_axes};
use crate::data::grid::{Cell, Grid, Region};
use crate::data::material::MaterialId;

/// A tree's size, in blocks. No leaf is more than three and a half blocks below the top of the trunk.
#[derive(Clone, Copy)]
pub(crate) struct Tree {
    pub trunk: i32,
    /// The radius of the crown.
    pub crown: f64,
    pub pointed: bool,
}

impl Tree {
    /// The material of a cell, which is counted from the root. The trunk goes on below the root.
    #[inline]
    pub fn at<const N: usize>(&self, cell: IVector<N>, scale: i32) -> Option<MaterialId> {
        if cell[Y] < self.trunk * scale && horizontal_axes::<N>().all(|axis| (0..scale).contains(&cell[axis])) {
            return Some(MaterialId::WOOD);
        }
        let blocks = cell.center() * (1.0 / f64::from(scale));
        let up = blocks[Y] - f64::from(self.trunk);
        let aside = (blocks - Vector::splat(0.5)).horizontal();
        let is_leaf = if self.pointed {
            // Each tier is wider at its foot than the one below it is at its top.
            let tier = (up + 3.0) / 2.0 - f64::from(math::floor((up + 3.0) / 2.0));
            (-3.0..4.0).contains(&up)
                && aside.length() <= 0.75 + (self.crown - 0.75) * (4.0 - up - 1.5 * tier).max(0.0) / 7.0
        } else {
            aside.length_squared() + up * up * if up < 0.0 { 1.9 } else { 1.0 } <= self.crown * self.crown
        };
        is_leaf.then_some(MaterialId::LEAVES)
    }

    /// The tree from the ground up, with its root at cell zero.
    pub(super) fn grid<const N: usize>(&self, scale: i32) -> Grid<N> {
        let mut region = Region::of_size([scale; N]).grown(math::ceil(self.crown) * scale);
        (region.min[Y], region.max[Y]) = (0, (self.trunk + 4) * scale);
        let grid = Grid::from_fn(region, |cell| self.at(Vector(cell), scale).map_or(Cell::AIR, Cell::from));
        grid.unwrap_or(Grid::empty(region))
    }
}
