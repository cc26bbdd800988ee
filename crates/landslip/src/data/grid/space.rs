//! Between world units and cells.

use serde::{Deserialize, Serialize};

use super::Region;
use crate::base::error::{self, Result};
use crate::base::limits;
use crate::base::math::{self, TOLERANCE};
use crate::base::vector::Vector;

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
        ((Vector(self.min) + Vector(self.max)) * 0.5).0
    }

    /// Whether a point is in the box, or on its boundary.
    pub fn contains<T: Into<f64>>(&self, point: impl Into<[T; N]>) -> bool {
        let point = Vector::of(point);
        (0..N).all(|axis| (self.min[axis]..=self.max[axis]).contains(&point[axis]))
    }

    /// A box with the middle of its bottom at `feet`.
    #[inline]
    pub(crate) fn standing(feet: Vector<N>, size: Vector<N>) -> Self {
        let min = feet - size.horizontal() * 0.5;
        Self { min: min.0, max: (min + size).0 }
    }

    #[inline]
    pub(crate) fn moved(mut self, axis: usize, by: f64) -> Self {
        self.min[axis] += by;
        self.max[axis] += by;
        self
    }
}

/// Where a grid stands in the world. Cell space has cell `[i, j]` at `i..i+1` and `j..j+1`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Space<const N: usize> {
    pub origin: Vector<N>,
    pub cell_size: f64,
}

impl<const N: usize> Space<N> {
    /// World units are cells.
    pub const CELLS: Self = Self { origin: Vector::ZERO, cell_size: 1.0 };

    pub fn validate(&self) -> Result<()> {
        error::all_finite("the origin", &self.origin[..])?;
        error::require((1e-9..=1e9).contains(&self.cell_size), "the cell size", self.cell_size, "from 1e-9 to 1e9")
    }

    #[inline]
    pub fn coordinate(&self, name: &'static str, axis: usize, world: f64) -> Result<f64> {
        let cells = (world - self.origin[axis]) / self.cell_size;
        in_range(name, world, cells)?;
        Ok(cells)
    }

    #[inline]
    pub fn point(&self, name: &'static str, world: Vector<N>) -> Result<Vector<N>> {
        let mut cells = world;
        for axis in 0..N {
            cells[axis] = self.coordinate(name, axis, world[axis])?;
        }
        Ok(cells)
    }

    /// Like [`Self::point`], but a point that rounding took off a cell's face is put back on it.
    #[inline]
    pub fn snapped_point(&self, name: &'static str, world: Vector<N>) -> Result<Vector<N>> {
        let cells = self.point(name, world)?;
        Ok(Vector::from_fn(|axis| {
            let face = f64::from(math::floor(cells[axis] + 0.5));
            if (cells[axis] - face).abs() < TOLERANCE { face } else { cells[axis] }
        }))
    }

    #[inline]
    pub fn length(&self, name: &'static str, world: f64) -> Result<f64> {
        error::not_negative(name, world)?;
        // A negative zero passes that check, and dividing by it gives an infinity of the wrong sign.
        let cells = world.abs() / self.cell_size;
        error::require(cells <= limits::COORDINATE.into(), name, world, "at most 2^30 cells")?;
        Ok(cells)
    }

    #[inline]
    pub fn world(&self, cells: Vector<N>) -> Vector<N> {
        self.origin + cells * self.cell_size
    }

    /// The cells that a box of the world is in.
    pub fn cells_under(&self, bounds: &Bounds<N>) -> Result<Region<N>> {
        // An overlap thinner than this is only a touch.
        const SKIN: f64 = 1e-5;
        let (min, max) = (self.point("a box", Vector(bounds.min))?, self.point("a box", Vector(bounds.max))?);
        let cells =
            Region { min: min.map(|part| math::floor(part + SKIN)).0, max: max.map(|part| math::ceil(part - SKIN)).0 };
        cells.validate().map(|()| cells)
    }

    pub fn bounds(&self, region: &Region<N>) -> Bounds<N> {
        let world = |corner| self.world(Vector(corner).as_f64()).0;
        Bounds { min: world(region.min), max: world(region.max) }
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
