//! Where the floors are on a vertical line: of a terrain, of other [surfaces](GroundSurface), or of several at once.

mod function;
mod heightfield;
mod ribbon;
mod terrain;
mod union;

use std::ops::Range;

pub use function::HeightFunction;
pub use heightfield::Heightfield;
pub use ribbon::Ribbon;
pub use terrain::TerrainGround;

use crate::base::vector::{Vector, X};
use crate::data::material::MaterialId;
use crate::terrain::Terrain;

/// Something to walk on. A sample with a NaN in its arguments finds nothing. Sampling allocates only among a
/// terrain's pieces.
///
/// It is implemented for a [`Terrain`], a [`Heightfield`], a [`HeightFunction`] and a [`Ribbon`]. A
/// tuple, an array, a slice or a vector of surfaces is their union.
///
/// ```
/// # use landslip::prelude::*;
/// let mut terrain = Terrain2::bounded([64, 64])?;
/// terrain.deposit(Shape::cuboid([0, 0], [64, 40]), MaterialId::STONE)?;
/// terrain.carve(Shape::cuboid([0, 10], [64, 25]))?;
///
/// let column = Column::from(30.5);
/// assert_eq!(terrain.sample(column, None).unwrap().height, 40.0);
/// assert_eq!(terrain.sample(column, Some(12.0)).unwrap().height, 10.0);
/// assert!(terrain.sample_band(column, 11.0..40.0).is_none());
/// # Ok::<(), landslip::Error>(())
/// ```
pub trait GroundSurface<const N: usize> {
    /// The floor nearest to the height `at_y`, and the lower one on a tie. With no height, the top floor.
    fn sample(&self, column: Column, at_y: Option<f64>) -> Option<GroundHit<N>>;

    /// The top floor with `band.start <= height < band.end`.
    fn sample_band(&self, column: Column, band: Range<f64>) -> Option<GroundHit<N>>;

    /// How many surfaces this is a union of.
    fn surface_count(&self) -> u32 {
        1
    }

    /// The terrain that is the surface with this number, if it is one. A character collides with its cells.
    fn surface_terrain(&self, _surface: u32) -> Option<&Terrain<N>> {
        None
    }
}

/// A vertical line, in world units. It converts from an x, or from an x and a z.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Column {
    /// The line's x.
    pub x: f64,
    /// The line's z, which 2D ignores.
    pub z: f64,
}

impl Column {
    /// The line through a point.
    #[inline]
    pub fn through<const N: usize, T: Into<f64>>(point: impl Into<[T; N]>) -> Self {
        let point = Vector::of(point);
        Self { x: point[X], z: if N == 2 { 0.0 } else { point[N - 1] } }
    }
}

impl From<f64> for Column {
    fn from(x: f64) -> Self {
        Self { x, z: 0.0 }
    }
}

impl<T: Into<f64>> From<(T, T)> for Column {
    fn from((x, z): (T, T)) -> Self {
        Self { x: x.into(), z: z.into() }
    }
}

/// A floor on a vertical line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroundHit<const N: usize> {
    /// The floor's y, in world units.
    pub height: f64,
    /// The unit vector out of the floor, which points up.
    pub normal: [f64; N],
    /// What the floor is made of.
    pub material: MaterialId,
    /// Which surface of a union the floor is on, counted from 0 through any unions within.
    pub surface: u32,
}

impl<const N: usize> GroundHit<N> {
    /// A floor of a surface that is no union.
    pub const fn new(height: f64, normal: [f64; N], material: MaterialId) -> Self {
        Self { height, normal, material, surface: 0 }
    }

    /// A floor that rises by these amounts for each unit along x and along z.
    #[inline]
    fn sloping(height: f64, [along_x, along_z]: [f64; 2], material: MaterialId) -> Self {
        let normal = Vector::from_fn(|axis| [0.0 - along_x, 1.0, 0.0 - along_z][axis]).normalized();
        Self::new(height, normal.unwrap_or(Vector::UP).0, material)
    }
}

/// The answer to `sample`, given every floor. Of equal floors the first wins.
#[inline]
fn nearest<const N: usize>(floors: impl IntoIterator<Item = GroundHit<N>>, at_y: Option<f64>) -> Option<GroundHit<N>> {
    let y = at_y.unwrap_or(f64::INFINITY);
    if y.is_nan() {
        return None;
    }
    floors.into_iter().reduce(|best, next| {
        let (lower, upper) = if next.height < best.height { (next, best) } else { (best, next) };
        if lower.height == upper.height || y - lower.height <= upper.height - y { lower } else { upper }
    })
}

/// The answer to `sample_band`, given every floor.
#[inline]
fn top_within<const N: usize>(
    floors: impl IntoIterator<Item = GroundHit<N>>,
    band: Range<f64>,
) -> Option<GroundHit<N>> {
    nearest(floors.into_iter().filter(|floor| band.contains(&floor.height)), None)
}

/// Implements `sample` and `sample_band` from a method `floors` that lists every floor of a column.
macro_rules! from_its_floors {
    () => {
        fn sample(&self, column: Column, at_y: Option<f64>) -> Option<GroundHit<N>> {
            super::nearest(self.floors(column), at_y)
        }

        fn sample_band(&self, column: Column, band: std::ops::Range<f64>) -> Option<GroundHit<N>> {
            super::top_within(self.floors(column), band)
        }
    };
}
use from_its_floors;
