//! Shapes, and the cells that they cover.

mod capsule;
mod placed;
mod polygon;
mod stamp;
mod turned;

use serde::{Deserialize, Serialize};

pub(crate) use placed::Placed;
pub use stamp::Stamp;

use crate::base::vector::Vector;
use crate::data::material::Renumbering;

/// One of the axes. A 2D terrain has no z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Axis {
    /// To the right.
    X,
    /// Up.
    Y,
    /// Toward the viewer.
    Z,
}

/// An area or a volume, in world units. It covers each cell whose center is inside it or on its
/// boundary.
///
/// Making a shape never fails: its numbers are checked by the call that takes it. Points are
/// arrays, tuples, or the vectors of glam or nalgebra.
///
/// ```
/// # use landslip::prelude::*;
/// # let mut terrain = Terrain2::bounded([64, 64])?;
/// terrain.deposit(Shape::polygon([[0, 0], [64, 0], [32, 40]]), MaterialId::DIRT)?;
/// terrain.carve(Shape::capsule([0, 10], [64, 10], 3))?;
/// assert_eq!(terrain.tally(Shape::ball([32.5, 20.5], 1))?.total(), 5);
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape<const N: usize>(Form<N>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Form<const N: usize> {
    Ball { center: Vector<N>, radius: f64 },
    Cuboid { min: Vector<N>, max: Vector<N> },
    Capsule { from: Vector<N>, to: Vector<N>, radius: f64 },
    Polygon { points: Vec<Vector<2>>, axis: Axis, extent: [f64; 2] },
    Stamp { stamp: Box<Stamp<N>>, at: Vector<N>, centered: bool },
}

impl<const N: usize> Shape<N> {
    /// A disc or a sphere.
    pub fn ball<T: Into<f64>>(center: impl Into<[T; N]>, radius: impl Into<f64>) -> Self {
        Self(Form::Ball { center: Vector::of(center), radius: radius.into() })
    }

    /// A box with its sides along the axes.
    pub fn cuboid<T: Into<f64>, U: Into<f64>>(min: impl Into<[T; N]>, max: impl Into<[U; N]>) -> Self {
        Self(Form::Cuboid { min: Vector::of(min), max: Vector::of(max) })
    }

    /// Everything within `radius` of a line segment: a tunnel, or one stroke of a brush.
    pub fn capsule<T: Into<f64>, U: Into<f64>>(
        from: impl Into<[T; N]>,
        to: impl Into<[U; N]>,
        radius: impl Into<f64>,
    ) -> Self {
        Self(Form::Capsule { from: Vector::of(from), to: Vector::of(to), radius: radius.into() })
    }

    /// The cells of a stamp that are not air, with the least corner of its turned box at `corner`.
    pub fn stamp<T: Into<f64>>(stamp: Stamp<N>, corner: impl Into<[T; N]>) -> Self {
        Self(Form::Stamp { stamp: Box::new(stamp), at: Vector::of(corner), centered: false })
    }

    /// The cells of a stamp that are not air, with the middle of its box at `center`.
    pub fn stamp_centered<T: Into<f64>>(stamp: Stamp<N>, center: impl Into<[T; N]>) -> Self {
        Self(Form::Stamp { stamp: Box::new(stamp), at: Vector::of(center), centered: true })
    }

    /// The cells of a stamp, as they were given.
    pub(crate) fn stamp_grid(&self) -> Option<&crate::data::grid::Grid<N>> {
        if let Form::Stamp { stamp, .. } = &self.0 { Some(&stamp.grid) } else { None }
    }

    pub(crate) fn renumber(&mut self, ids: &Renumbering) {
        if let Form::Stamp { stamp, .. } = &mut self.0 {
            stamp.renumber(ids);
        }
    }

    fn extruded<T: Into<f64>>(
        points: impl IntoIterator<Item = impl Into<[T; 2]>>,
        axis: Axis,
        extent: [f64; 2],
    ) -> Self {
        Self(Form::Polygon { points: points.into_iter().map(Vector::of).collect(), axis, extent })
    }
}

impl Shape<2> {
    /// A polygon of three or more corners, clockwise or counter-clockwise. Where it crosses itself, a point is
    /// inside if it is enclosed an odd number of times.
    pub fn polygon<T: Into<f64>>(points: impl IntoIterator<Item = impl Into<[T; 2]>>) -> Self {
        Self::extruded(points, Axis::Z, [0.0; 2])
    }
}

impl Shape<3> {
    /// A [polygon](Shape::polygon) extruded along `axis`, from `from` to `to`. Its points are
    /// `[z, y]` along x, `[x, z]` along y, and `[x, y]` along z.
    pub fn prism<T: Into<f64>>(
        points: impl IntoIterator<Item = impl Into<[T; 2]>>,
        axis: Axis,
        from: impl Into<f64>,
        to: impl Into<f64>,
    ) -> Self {
        Self::extruded(points, axis, [from.into(), to.into()])
    }
}
