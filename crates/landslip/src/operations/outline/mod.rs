//! The shape of 2D cells as polygons.

mod bitmap;
mod simplify;
mod trace;

use crate::base::math;
use crate::base::vector::{IVector, Vector};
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
    /// How far a corner of the cells may be from the outline, in world units. Zero keeps every corner.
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
    /// A polygon for each group of cells that are joined through faces, lowest first.
    pub polygons: Vec<Polygon>,
}

/// One joined group of cells. No ring crosses itself or another, but two may touch where cells meet at a corner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Polygon {
    /// The outer ring, counter-clockwise. The first point is not repeated.
    pub outer: Vec<[f32; 2]>,
    /// The ring of each hole, clockwise.
    pub holes: Vec<Vec<[f32; 2]>>,
}

/// The corners of every ring around a region's cells, from its least corner, with the cells on the left.
pub(crate) fn exact_rings(grid: &Grid<2>, region: &Region<2>, filter: &MaterialFilter) -> Vec<Vec<IVector<2>>> {
    trace::rings(&Bitmap::of(grid, region, filter)).into_iter().map(|ring| ring.corners).collect()
}

impl Outline {
    /// The outline of a region's cells, with points measured from `origin`. That and `tolerance` are in cells.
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
        let owners = trace::owners(&cells, &rings);
        let simplifier = Simplifier::new(cells.size, &rings, tolerance);
        let origin = Vector(origin);
        let first = Vector(region.min).as_f64() - origin;

        // An outer ring comes before its holes.
        let mut polygons: Vec<Polygon> = Vec::new();
        let mut places = Vec::with_capacity(rings.len());
        for (ring, owner) in rings.into_iter().zip(owners) {
            let is_hole = ring.is_hole;
            let mut points = Vec::with_capacity(4 + ring.corners.len() / 4);
            simplifier.simplify(ring, |corner| {
                let point = (corner.as_f64() + first) * space.cell_size;
                points.push(point.map(|part| part as f32).into());
            });
            places.push(polygons.len());
            if is_hole {
                polygons[places[owner]].holes.push(points);
            } else {
                polygons.push(Polygon { outer: points, holes: Vec::new() });
            }
        }
        Self { origin: space.world(origin).into(), polygons }
    }

    /// Where one of the outline's points is in the world.
    pub fn to_world(&self, point: [f32; 2]) -> [f64; 2] {
        (Vector(self.origin) + Vector::of(point)).into()
    }

    /// The box around the outline in the world, or `None` if it has no polygon.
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

    /// Counter-clockwise triangles that fill the polygon: the convex parts of a moving body.
    pub fn triangles(&self) -> Vec<[[f32; 2]; 3]> {
        let points: Vec<_> = self.rings().flatten().copied().collect();
        let ends = self.rings().scan(0, |end, ring| {
            *end += ring.len() as u32;
            Some(*end)
        });
        let holes: Vec<u32> = ends.take(self.holes.len()).collect();
        let mut corners: Vec<u32> = Vec::new();
        earcut::Earcut::new().earcut(points.iter().map(|point| point.map(f64::from)), &holes, &mut corners);
        corners.as_chunks().0.iter().map(|triangle| triangle.map(|corner| points[corner as usize])).collect()
    }
}
