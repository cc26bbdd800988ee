//! A grid used as a shape.

use std::array::from_fn;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Axis;
use crate::base::error::{self, Result};
use crate::base::math;
use crate::base::vector::{Vector, X, Y};
use crate::data::grid::{Cell, Grid, Region};
use crate::data::material::{MaterialId, Renumbering};

/// A grid or an alpha mask, turned, flipped and scaled, to be placed with [`Shape::stamp`](crate::Shape::stamp).
///
/// Unless it is scaled, one of its cells is one cell of the terrain. Flips and quarter turns keep every cell. At other
/// angles each terrain cell takes the stamp's cell under its center. Clones share their cells.
///
/// ```
/// # use landslip::prelude::*;
/// let plank = Stamp::new(Grid2::from_fn(Region::of_size([20, 2]), |_| MaterialId::WOOD)?);
/// let mut terrain = Terrain2::bounded([64, 64])?;
/// let post = Shape::stamp(plank.turned(std::f64::consts::FRAC_PI_2), [10, 0]);
/// assert_eq!(terrain.stamp(post)?.added.total(), 40);
/// assert_eq!(terrain.cell([11, 19]).material, MaterialId::WOOD);
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp<const N: usize> {
    pub(super) grid: Arc<Grid<N>>,
    /// Where each of the grid's axes points. 2D uses the first two.
    axes: [[f64; 3]; 3],
    scale: f64,
}

const UNTURNED: [[f64; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

impl<const N: usize> Stamp<N> {
    /// A stamp of a grid. Its box is the grid's region.
    pub fn new(grid: impl Into<Arc<Grid<N>>>) -> Self {
        Self { grid: grid.into(), axes: UNTURNED, scale: 1.0 }
    }

    pub(super) fn renumber(&mut self, ids: &Renumbering) {
        self.grid = self.grid.renumbered(ids).into();
    }

    /// A stamp of the pixels whose alpha is 128 or more, as stone in their own colors.
    ///
    /// `rgba` has four bytes a pixel, top row first. `size` is its width and height, and in 3D how
    /// many cells deep it is extruded along z.
    pub fn from_alpha(size: [i32; N], rgba: &[u8]) -> Result<Self> {
        let region = Region::of_size(size);
        region.validate()?;
        error::exact_length("the RGBA image", rgba.len(), 4 * size[X] as u64 * size[Y] as u64)?;
        let pixels = rgba.as_chunks::<4>().0;
        let grid = Grid::from_fn(region, |cell| {
            let [red, green, blue, alpha] =
                pixels[(size[Y] - 1 - cell[Y]) as usize * size[X] as usize + cell[X] as usize];
            if alpha < 128 { Cell::AIR } else { Cell::colored(MaterialId::STONE, [red, green, blue]) }
        });
        grid.map(Self::new)
    }

    /// The stamp as it stands, mirrored along an axis.
    #[must_use]
    pub fn flipped(mut self, axis: Axis) -> Self {
        for direction in &mut self.axes {
            direction[axis as usize] = -direction[axis as usize];
        }
        self
    }

    /// The stamp as it stands, this many times as large. Each terrain cell takes the cell under its center.
    #[must_use]
    pub fn scaled(self, factor: impl Into<f64>) -> Self {
        Self { scale: self.scale * factor.into(), ..self }
    }

    fn rotated(mut self, about: Axis, radians: f64) -> Self {
        // A quarter turn is exact, even one given as an `f32`.
        let exact = |value: f64| {
            if value.abs() < 1e-6 {
                0.0
            } else if value.abs() > 1.0 - 1e-12 {
                value.signum()
            } else {
                value
            }
        };
        let (sin, cos) = (exact(libm::sin(radians)), exact(libm::cos(radians)));
        let (u, v) = ((about as usize + 1) % 3, (about as usize + 2) % 3);
        for each in &mut self.axes {
            (each[u], each[v]) = (cos * each[u] - sin * each[v], sin * each[u] + cos * each[v]);
        }
        self
    }

    /// Half the size of the stamp's box, before it is turned and scaled.
    fn half_size(&self) -> Vector<N> {
        Vector(self.grid.region().size()).as_f64() / 2.0
    }

    /// The cells that the stamp may cover, and its center.
    pub(super) fn extent(&self, at: Vector<N>, centered: bool) -> Result<(Region<N>, Vector<N>)> {
        for &part in self.axes.as_flattened() {
            error::finite("a stamp's angle", part)?;
        }
        error::require(
            (1e-6..=1e6).contains(&self.scale),
            "a stamp's scale",
            self.scale,
            "from a millionth to a million",
        )?;
        let half = self.half_size();
        let reach: Vector<N> =
            Vector::from_fn(|part| (0..N).map(|axis| self.axes[axis][part].abs() * half[axis] * self.scale).sum());
        let corner = if centered { at - reach } else { at };
        let center = corner + reach;
        Ok((super::placed::region_of_centers(corner, center + reach, 0.0), center))
    }

    /// The cells that the stamp covers within `clip`, with its center or least corner at `at`.
    pub(super) fn resample(&self, at: Vector<N>, centered: bool, clip: &Region<N>) -> Result<Grid<N>> {
        let (extent, center) = self.extent(at, centered)?;
        let source = self.grid.region();
        let covered = extent.intersection(clip);
        if covered.is_empty() {
            return Ok(Grid::empty(Region::EMPTY));
        }
        covered.validate_bulk()?;
        if self.axes == UNTURNED && self.scale == 1.0 {
            let offset = Vector::from_fn(|axis| extent.min[axis].saturating_sub(source.min[axis]));
            return Ok(self.grid.moved(offset, clip));
        }
        let axes: [Vector<N>; N] = from_fn(|axis| Vector::from_fn(|part| self.axes[axis][part]));
        let middle = Vector(source.min).as_f64() + self.half_size();
        Grid::from_fn(covered, |cell| {
            // The nudge settles a center that lies on the face between two cells of the stamp.
            let offset = (Vector(cell).center() - center).map(|part| (part + 1e-6) / self.scale);
            self.grid.get(from_fn(|axis| math::floor(middle[axis] + offset.dot(axes[axis]))))
        })
    }
}

impl Stamp<2> {
    /// The stamp as it stands, turned counter-clockwise.
    #[must_use]
    pub fn turned(self, radians: impl Into<f64>) -> Self {
        self.rotated(Axis::Z, radians.into())
    }
}

impl Stamp<3> {
    /// The stamp as it stands, turned about an axis by the right-hand rule.
    #[must_use]
    pub fn turned(self, axis: Axis, radians: impl Into<f64>) -> Self {
        self.rotated(axis, radians.into())
    }
}
