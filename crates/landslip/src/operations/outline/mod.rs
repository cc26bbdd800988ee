//! The shape of 2D cells as polygons.

mod bitmap;
mod simplify;
mod trace;

use crate::base::math;
use crate::base::vector::Vector;
use crate::data::grid::{Bounds, Grid, Region, Space};
use crate::data::material::MaterialFilter;
use bitmap::Bitmap;
use simplify::Simplifier;

/// What to outline, and how finely.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Outlining {
    /// The materials that are inside. The default is every solid.
    pub materials: MaterialFilter,
    /// How far a corner of the cells may be from the outline, in world units. Zero keeps them all.
    /// The default is the [terrain's](crate::Settings::outline_tolerance).
    pub tolerance: Option<f64>,
}

impl Outlining {
    /// The default, with a tolerance of its own.
    pub fn within(tolerance: impl Into<f64>) -> Self {
        Self { tolerance: Some(tolerance.into()), ..Self::default() }
    }
}

/// Some cells as polygons. Points are in world units, from `origin`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outline {
    /// The point of the world that the points are from.
    pub origin: [f64; 2],
    /// One for each group of cells that are joined through faces, lowest first.
    pub polygons: Vec<Polygon>,
}

/// One joined group of cells. No ring crosses itself or another, but two may touch where cells meet at a corner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Polygon {
    /// Counter-clockwise. The first point is not repeated.
    pub outer: Vec<[f32; 2]>,
    /// Each is clockwise.
    pub holes: Vec<Vec<[f32; 2]>>,
}

/// The corners of every ring around a region's cells, from its least corner, with the cells on the left.
pub(crate) fn exact_rings(grid: &Grid<2>, region: &Region<2>, filter: &MaterialFilter) -> Vec<Vec<[i32; 2]>> {
    trace::rings(&Bitmap::of(grid, region, filter)).into_iter().map(|ring| ring.corners).collect()
}

impl Outline {
    /// `origin` is in cells, and `tolerance` too.
    pub(crate) fn of(
        grid: &Grid<2>,
        region: &Region<2>,
        filter: &MaterialFilter,
        tolerance: f64,
        space: &Space<2>,
        origin: [f64; 2],
    ) -> Self {
        let cells = Bitmap::of(grid, region, filter);
        let rings = trace::rings(&cells);
        let (owners, simplifier) = (trace::owners(&cells, &rings), Simplifier::new(cells.size, &rings, tolerance));
        let first = Vector(region.min).as_f64() - Vector(origin);

        // An outer ring comes before its holes.
        let (mut polygons, mut places) = (Vec::<Polygon>::new(), Vec::with_capacity(rings.len()));
        for (ring, owner) in rings.into_iter().zip(owners) {
            let (is_hole, mut points) = (ring.is_hole, Vec::with_capacity(4 + ring.corners.len() / 4));
            simplifier.simplify(ring, |corner| {
                points.push(math::each(|axis| ((f64::from(corner[axis]) + first[axis]) * space.cell_size) as f32));
            });
            places.push(polygons.len());
            if is_hole {
                polygons[places[owner]].holes.push(points);
            } else {
                polygons.push(Polygon { outer: points, holes: Vec::new() });
            }
        }
        Self { origin: space.world(Vector(origin)).0, polygons }
    }

    /// Where one of its points is in the world.
    pub fn to_world(&self, point: [f32; 2]) -> [f64; 2] {
        (Vector(self.origin) + Vector(point).map(f64::from)).0
    }

    /// The box around it in the world, or `None` if it has no polygon.
    pub fn bounds(&self) -> Option<Bounds<2>> {
        let points = self.polygons.iter().flat_map(|polygon| &polygon.outer).map(|&point| self.to_world(point));
        points.map(|point| Bounds { min: point, max: point }).reduce(|all, next| Bounds {
            min: math::each(|axis| all.min[axis].min(next.min[axis])),
            max: math::each(|axis| all.max[axis].max(next.max[axis])),
        })
    }
}

impl Polygon {
    /// The outer ring, and then the holes.
    pub fn rings(&self) -> impl Iterator<Item = &[[f32; 2]]> {
        std::iter::once(&self.outer).chain(&self.holes).map(Vec::as_slice)
    }

    /// Counter-clockwise triangles that fill it: the convex parts of a moving body.
    pub fn triangles(&self) -> Vec<[[f32; 2]; 3]> {
        let points: Vec<_> = self.rings().flatten().copied().collect();
        let ends = self.rings().scan(0, |end, ring| {
            *end += ring.len() as u32;
            Some(*end)
        });
        let (holes, mut corners): (Vec<u32>, Vec<u32>) = (ends.take(self.holes.len()).collect(), Vec::new());
        earcut::Earcut::new().earcut(points.iter().map(|point| point.map(f64::from)), &holes, &mut corners);
        corners.as_chunks().0.iter().map(|triangle| triangle.map(|corner| points[corner as usize])).collect()
    }
}
