//! A road along a spline.

use super::{Column, GroundHit, GroundSurface, from_its_floors};
use crate::base::error::{self, Result};
use crate::base::vector::{Vector, X, Y};
use crate::data::material::MaterialId;

/// The third axis, which a ribbon has in 2D too.
const Z: usize = 2;
/// Where a point of the spline keeps its bank.
const BANK: usize = 3;
const STEPS_BETWEEN_POINTS: usize = 16;
/// A column this near a triangle, as a share of the triangle's size, is on it. So no column slips between two.
const SLACK: f64 = 1e-9;

/// A road along a Catmull-Rom spline, which may cross over itself. It is flat triangles, 32 from each
/// point to the next.
///
/// ```
/// # use landslip::prelude::*;
/// let points = [([0, 0, 0], 0.0), ([40, 5, 0], 0.2), ([80, 10, 30], 0.0)];
/// let road = landslip::ground::Ribbon::road(MaterialId::STONE, 8.0, points)?;
/// assert!((road.sample((40, 0).into(), None).unwrap().height - 5.0).abs() < 1e-9);
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Ribbon<const N: usize> {
    sections: Vec<Section>,
    material: MaterialId,
}

/// The road from one point to the next.
#[derive(Clone, Debug, PartialEq)]
struct Section {
    min: Vector<3>,
    max: Vector<3>,
    /// Points of the left edge and the right by turns. Each three in a row are a triangle.
    strip: Vec<Vector<3>>,
}

impl Ribbon<2> {
    /// A path of no thickness through two or more points of a side view.
    pub fn path<T: Into<f64>>(
        material: MaterialId,
        points: impl IntoIterator<Item = impl Into<[T; 2]>>,
    ) -> Result<Self> {
        let points = points.into_iter().map(Vector::of);
        Self::new(material, 2.0, points.map(|Vector([x, y])| Vector([x, y, 0.0, 0.0])).collect())
    }
}

impl Ribbon<3> {
    /// A road through two or more points. Each has a bank in radians, less than 1.5 either way,
    /// which lowers the right edge for someone going from the first to the last.
    pub fn road<T: Into<f64>>(
        material: MaterialId,
        width: f64,
        points: impl IntoIterator<Item = (impl Into<[T; 3]>, f64)>,
    ) -> Result<Self> {
        let banked = points.into_iter().map(|(point, bank)| (Vector::of(point), bank));
        Self::new(material, width, banked.map(|(Vector([x, y, z]), bank)| Vector([x, y, z, bank])).collect())
    }
}

impl<const N: usize> Ribbon<N> {
    /// Each point has its bank as a fourth number.
    fn new(material: MaterialId, width: f64, points: Vec<Vector<4>>) -> Result<Self> {
        error::positive("a ribbon's width", width)?;
        error::require(points.len() >= 2, "a ribbon's number of points", points.len() as f64, "two or more")?;
        for &point in &points {
            for part in point {
                error::finite("a ribbon's point", part)?;
            }
            error::require(
                point[BANK].abs() < 1.5,
                "a ribbon's bank",
                point[BANK],
                "less than 1.5 radians either way",
            )?;
        }
        let tangent = |at: usize| {
            let (before, after) = (at.saturating_sub(1), (at + 1).min(points.len() - 1));
            (points[after] - points[before]) * (1.0 / (after - before) as f64)
        };
        let mut right = Vector::along(Z, 1.0);
        let sections = (1..points.len()).map(|end| {
            let ends = [points[end - 1], tangent(end - 1), points[end], tangent(end)];
            let strip = (0..=STEPS_BETWEEN_POINTS).flat_map(|step| {
                let (Vector([x, y, z, bank]), heading) = hermite(ends, step as f64 / STEPS_BETWEEN_POINTS as f64);
                if N == 3
                    && let Some(square_to_heading) = Vector([-heading[Z], 0.0, heading[X]]).normalized()
                {
                    right = square_to_heading;
                }
                let across = right * libm::cos(bank) + Vector::vertical(-libm::sin(bank));
                [-0.5, 0.5].map(|side| Vector([x, y, z]) + across * (side * width))
            });
            Section::new(strip.collect())
        });
        Ok(Self { sections: sections.collect(), material })
    }

    fn floors(&self, column: Column) -> impl Iterator<Item = GroundHit<N>> {
        let (x, z) = (column.x, if N == 2 { 0.0 } else { column.z });
        let near = self
            .sections
            .iter()
            .filter(move |Section { min, max, .. }| (min[X]..=max[X]).contains(&x) && (min[Z]..=max[Z]).contains(&z));
        near.flat_map(|section| section.strip.windows(3)).filter_map(move |corners| {
            let first = corners[0];
            let (u, v) = (corners[1] - first, corners[2] - first);
            let (x, z) = (x - first[X], z - first[Z]);
            let area = u[X] * v[Z] - u[Z] * v[X];
            let (along_u, along_v) = ((x * v[Z] - z * v[X]) / area, (z * u[X] - x * u[Z]) / area);
            (along_u >= -SLACK && along_v >= -SLACK && along_u + along_v <= 1.0 + SLACK).then(|| {
                let rises = [(u[Y] * v[Z] - v[Y] * u[Z]) / area, (v[Y] * u[X] - u[Y] * v[X]) / area];
                GroundHit::sloping(first[Y] + along_u * u[Y] + along_v * v[Y], rises, self.material)
            })
        })
    }
}

impl<const N: usize> GroundSurface<N> for Ribbon<N> {
    from_its_floors!();
}

impl Section {
    fn new(strip: Vec<Vector<3>>) -> Self {
        let bound = |pick: fn(f64, f64) -> f64, margin: f64| {
            Vector::from_fn(|axis| strip.iter().map(|corner| corner[axis]).fold(strip[0][axis], pick) + margin)
        };
        Self { min: bound(f64::min, -1e-6), max: bound(f64::max, 1e-6), strip }
    }
}

/// The point and the heading of a cubic, given its start, its tangent there, its end and its tangent there.
fn hermite([start, leaving, end, arriving]: [Vector<4>; 4], t: f64) -> (Vector<4>, Vector<4>) {
    let way = end - start;
    let mix = |a: f64, b: f64, c: f64| way * a + leaving * b + arriving * c;
    let point = start + mix(t * t * (3.0 - 2.0 * t), t * (1.0 - t) * (1.0 - t), t * t * (t - 1.0));
    let heading = mix(6.0 * t * (1.0 - t), (1.0 - t) * (1.0 - 3.0 * t), t * (3.0 * t - 2.0));
    (point, heading)
}
