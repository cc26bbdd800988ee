//! A road along a spline.

use super::{Column, GroundHit, GroundSurface, from_its_floors};
use crate::base::error::{self, Result};
use crate::base::math;
use crate::base::vector::Vector;
use crate::data::material::MaterialId;

const STEPS_BETWEEN_POINTS: usize = 16;
/// A column this near a triangle, as a share of its size, is on it. So none slips between two.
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
    stretches: Vec<Stretch>,
    material: MaterialId,
}

/// The road from one point to the next.
#[derive(Clone, Debug, PartialEq)]
struct Stretch {
    min: [f64; 3],
    max: [f64; 3],
    /// The left edge and the right by turns. Each three in a row are a triangle.
    strip: Vec<[f64; 3]>,
}

impl Ribbon<2> {
    /// A path of no thickness through two or more points of a side view.
    pub fn path<T: Into<f64>>(
        material: MaterialId,
        points: impl IntoIterator<Item = impl Into<[T; 2]>>,
    ) -> Result<Self> {
        Self::new(material, 2.0, points.into_iter().map(math::point).map(|[x, y]| [x, y, 0.0, 0.0]).collect())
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
        Self::new(material, width, banked.map(|(Vector([x, y, z]), bank)| [x, y, z, bank]).collect())
    }
}

impl<const N: usize> Ribbon<N> {
    /// Each point has its bank as a fourth number.
    fn new(material: MaterialId, width: f64, points: Vec<[f64; 4]>) -> Result<Self> {
        error::positive("a ribbon's width", width)?;
        error::require(points.len() >= 2, "a ribbon's number of points", points.len() as f64, "two or more")?;
        for point in &points {
            point.iter().try_for_each(|&part| error::finite("a ribbon's point", part))?;
            error::require(point[3].abs() < 1.5, "a ribbon's bank", point[3], "less than 1.5 radians either way")?;
        }
        let tangent = |at: usize| {
            let (before, after) = (at.saturating_sub(1), (at + 1).min(points.len() - 1));
            (Vector(points[after]) - Vector(points[before])) * (1.0 / (after - before) as f64)
        };
        let mut right = [0.0, 0.0, 1.0];
        let stretches = (1..points.len()).map(|end| {
            let ends = [points[end - 1], tangent(end - 1).0, points[end], tangent(end).0];
            let strip = (0..=STEPS_BETWEEN_POINTS).flat_map(|step| {
                let ([x, y, z, bank], heading) = hermite(ends, step as f64 / STEPS_BETWEEN_POINTS as f64);
                right =
                    Vector([-heading[2], 0.0, heading[0]]).normalized().filter(|_| N == 3).unwrap_or(Vector(right)).0;
                let across = Vector(right) * libm::cos(bank) + Vector([0.0, -libm::sin(bank), 0.0]);
                [-0.5, 0.5].map(|side| Vector([x, y, z]) + across * (side * width))
            });
            Stretch::new(strip.map(Into::into).collect())
        });
        Ok(Self { stretches: stretches.collect(), material })
    }

    fn floors(&self, column: Column) -> impl Iterator<Item = GroundHit<N>> {
        let (x, z) = (column.x, if N == 2 { 0.0 } else { column.z });
        let near = self
            .stretches
            .iter()
            .filter(move |it| (it.min[0]..=it.max[0]).contains(&x) && (it.min[2]..=it.max[2]).contains(&z));
        near.flat_map(|stretch| stretch.strip.windows(3)).filter_map(move |corners| {
            let (u, v) = (Vector(corners[1]) - Vector(corners[0]), Vector(corners[2]) - Vector(corners[0]));
            let (area, x, z) = (u[0] * v[2] - u[2] * v[0], x - corners[0][0], z - corners[0][2]);
            let (along_u, along_v) = ((x * v[2] - z * v[0]) / area, (z * u[0] - x * u[2]) / area);
            (along_u >= -SLACK && along_v >= -SLACK && along_u + along_v <= 1.0 + SLACK).then(|| {
                let rises = [(u[1] * v[2] - v[1] * u[2]) / area, (v[1] * u[0] - u[1] * v[0]) / area];
                GroundHit::sloping(corners[0][1] + along_u * u[1] + along_v * v[1], rises, self.material)
            })
        })
    }
}

impl<const N: usize> GroundSurface<N> for Ribbon<N> {
    from_its_floors!();
}

impl Stretch {
    fn new(strip: Vec<[f64; 3]>) -> Self {
        let bound = |pick: fn(f64, f64) -> f64, margin: f64| {
            Vector::from_fn(|axis| strip.iter().map(|corner| corner[axis]).fold(strip[0][axis], pick) + margin)
        };
        Self { min: bound(f64::min, -1e-6).0, max: bound(f64::max, 1e-6).0, strip }
    }
}

/// The point and the heading of a cubic, given its start, its tangent there, its end and its tangent there.
fn hermite([start, leaving, end, arriving]: [[f64; 4]; 4], t: f64) -> ([f64; 4], [f64; 4]) {
    let way = Vector(end) - Vector(start);
    let mix = |[a, b, c]: [f64; 3]| math::each(|part| a * way[part] + b * leaving[part] + c * arriving[part]);
    let point = Vector(start) + Vector(mix([t * t * (3.0 - 2.0 * t), t * (1.0 - t) * (1.0 - t), t * t * (t - 1.0)]));
    (point.0, mix([6.0 * t * (1.0 - t), (1.0 - t) * (1.0 - 3.0 * t), t * (3.0 * t - 2.0)]))
}
