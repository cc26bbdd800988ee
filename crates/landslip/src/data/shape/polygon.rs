//! The cells of a row that a polygon, or a prism, covers.

use super::Axis;
use crate::base::error::{self, Result};
use crate::base::limits;
use crate::base::math::TOLERANCE;
use crate::base::vector::{Vector, X};
use crate::data::grid::kernels::centers_within;
use crate::data::grid::{Region, Space};

/// The parts of a point in a polygon's plane.
const U: usize = 0;
const V: usize = 1;

/// A polygon in the plane of two axes, u and v. It is scanned along u.
pub(super) struct PlacedPolygon {
    points: Vec<Vector<2>>,
    /// The axes of cell space that u and v are.
    plane: [usize; 2],
}

impl PlacedPolygon {
    /// The polygon in cell space, and the two corners of its box.
    pub fn new<const N: usize>(
        points: &[Vector<2>],
        axis: Axis,
        extent: [f64; 2],
        space: &Space<N>,
    ) -> Result<(Self, [Vector<N>; 2])> {
        error::at_most("corners of a polygon", points.len() as u64, limits::POLYGON_POINTS)?;
        error::require(points.len() >= 3, "a polygon's number of corners", points.len() as u32, "at least 3")?;
        let plane = match axis {
            Axis::X if N == 3 => [2, 1],
            Axis::Y if N == 3 => [0, 2],
            _ => [0, 1],
        };
        let (mut min, mut max) = (Vector::splat(f64::INFINITY), Vector::splat(f64::NEG_INFINITY));
        if let Some(along) = (0..N).find(|axis| !plane.contains(axis)) {
            min[along] = space.coordinate("a prism's start", along, extent[0])?;
            max[along] = space.coordinate("a prism's end", along, extent[1])?;
            error::require(extent[0] <= extent[1], "a prism's end", extent[1], "no less than its start")?;
        }
        let mut points = points.to_vec();
        for (part, axis) in points.iter_mut().flat_map(|point| point.iter_mut().zip(plane)) {
            *part = space.coordinate("a polygon's corner", axis, *part)?;
            (min[axis], max[axis]) = (min[axis].min(*part), max[axis].max(*part));
        }
        Ok((Self { points, plane }, [min, max]))
    }

    /// A function from where a row of `chunk` starts to its covered cells.
    pub fn rows<const N: usize>(&self, chunk: &Region<N>) -> impl FnMut(Vector<N>) -> u64 {
        let [u, v] = self.plane;
        let left = f64::from(chunk.min[u]);
        let (bottom, top) = (f64::from(chunk.min[v]), f64::from(chunk.max[v]));
        let next = self.points.iter().cycle().skip(1);
        let edges: Vec<_> = (self.points.iter().zip(next))
            .map(|(a, b)| if a[V] <= b[V] { [a, b] } else { [b, a] })
            .filter(|[low, high]| low[V] <= top && high[V] >= bottom)
            .map(|edge| edge.map(|point| point.with(U, point[U] - left)))
            .collect();
        let mut lines = [None; 64];
        move |start| {
            let line = *lines[(start[v] - bottom) as usize].get_or_insert_with(|| scan(&edges, start[v]));
            // A prism along x covers all of a row or none of it.
            if u == X { line } else { (line >> (start[u] - left) as u32 & 1) * u64::MAX }
        }
    }
}

/// The covered cells of the line at `v`. Each edge has its lower end first.
fn scan(edges: &[[Vector<2>; 2]], v: f64) -> u64 {
    let (mut inside, mut boundary) = (0, 0);
    for &[low, high] in edges {
        if v < low[V] - TOLERANCE || v > high[V] + TOLERANCE {
            continue;
        }
        let rise = high[V] - low[V];
        let u = if rise > 0.0 { low[U] + (high[U] - low[U]) * (v - low[V]).clamp(0.0, rise) / rise } else { low[U] };
        if low[V] <= v && v < high[V] {
            inside ^= centers_within(u, f64::INFINITY);
        }
        boundary |= if rise <= TOLERANCE {
            centers_within(low[U].min(high[U]), low[U].max(high[U]))
        } else {
            centers_within(u, u)
        };
    }
    inside | boundary
}
