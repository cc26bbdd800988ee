//! Between world units and cells.

use super::Region;
use crate::base::error::{self, Result};
use crate::base::limits;
use crate::base::math::{self, TOLERANCE};

/// A box in world units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds<const N: usize> {
    /// The corner with the least coordinates.
    pub min: [f64; N],
    /// The corner with the greatest coordinates.
    pub max: [f64; N],
}

impl<const N: usize> Bounds<N> {
    /// The middle of the box.
    pub fn center(&self) -> [f64; N] {
        math::scale(math::add(self.min, self.max), 0.5)
    }

    /// Whether a point is in the box, or on its boundary.
    pub fn contains<T: Into<f64>>(&self, point: impl Into<[T; N]>) -> bool {
        let point = math::point(point);
        (0..N).all(|axis| (self.min[axis]..=self.max[axis]).contains(&point[axis]))
    }

    /// A box with the middle of its bottom at `feet`.
    #[inline]
    pub(crate) fn standing(feet: [f64; N], size: [f64; N]) -> Self {
        let min = math::sub(feet, math::scale(math::level(size), 0.5));
        Self { min, max: math::add(min, size) }
    }

    #[inline]
    pub(crate) fn moved(mut self, axis: usize, by: f64) -> Self {
        self.min[axis] += by;
        self.max[axis] += by;
        self
    }
}

/// Where a grid stands in the world. Cell space has cell `[i, j]` at `i..i+1` and `j..j+1`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Space<const N: usize> {
    pub origin: [f64; N],
    pub cell_size: f64,
}

impl<const N: usize> Space<N> {
    #[inline]
    pub fn coordinate(&self, name: &'static str, axis: usize, world: f64) -> Result<f64> {
        let cells = (world - self.origin[axis]) / self.cell_size;
        in_range(name, world, cells).map(|()| cells)
    }

    #[inline]
    pub fn point(&self, name: &'static str, world: [f64; N]) -> Result<[f64; N]> {
        let mut cells = world;
        for axis in 0..N {
            cells[axis] = self.coordinate(name, axis, world[axis])?;
        }
        Ok(cells)
    }

    /// Like [`Self::point`], but a point that rounding took off a cell's face is put back on it.
    #[inline]
    pub fn snapped_point(&self, name: &'static str, world: [f64; N]) -> Result<[f64; N]> {
        let cells = self.point(name, world)?;
        Ok(math::each(|axis| {
            let face = f64::from(math::floor(cells[axis] + 0.5));
            if (cells[axis] - face).abs() < TOLERANCE { face } else { cells[axis] }
        }))
    }

    #[inline]
    pub fn length(&self, name: &'static str, world: f64) -> Result<f64> {
        error::not_negative(name, world)?;
        // A negative zero passes that check, and dividing by one gives an infinity of the wrong sign.
        let cells = world.abs() / self.cell_size;
        error::require(cells <= limits::COORDINATE.into(), name, world, "at most 2^30 cells")?;
        Ok(cells)
    }

    #[inline]
    pub fn world(&self, cells: [f64; N]) -> [f64; N] {
        math::add(self.origin, math::scale(cells, self.cell_size))
    }

    pub fn bounds(&self, region: &Region<N>) -> Bounds<N> {
        Bounds { min: self.world(region.min.map(f64::from)), max: self.world(region.max.map(f64::from)) }
    }

    /// The area or volume of a cell.
    pub fn cell_measure(&self) -> f64 {
        [self.cell_size; N].iter().product()
    }
}

#[inline]
pub(super) fn in_range(name: &'static str, given: f64, cells: f64) -> Result<()> {
    let valid = cells.abs() <= limits::COORDINATE.into();
    error::require(valid, name, given, "finite and within 2^30 cells of the origin")
}
