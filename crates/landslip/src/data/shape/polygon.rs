//! The cells of a row that a polygon, or a prism, covers.

use super::Axis;
use crate::base::error::{self, Result};
use crate::base::limits;
use crate::base::math::TOLERANCE;
use crate::base::vector::Vector;
use crate::data::grid::kernels::centers_within;
use crate::data::grid::{Region, Space};

/// A polygon in the plane of two axes, u and v. It is scanned along u.
pub(super) struct Polygon {
    points: Vec<[f64; 2]>,
    plane: [usize; 2],
}

impl Polygon {
    /// The polygon in cell space, and the two corners of its box.
    pub fn new<const N: usize>(
        points: &[[f64; 2]],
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
        let (mut min, mut max) = ([f64::INFINITY; N], [f64::NEG_INFINITY; N]);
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
        Ok((Self { points, plane }, [Vector(min), Vector(max)]))
    }

    /// A function from where a row of `chunk` starts to its covered cells.
    pub fn rows<const N: usize>(&self, chunk: &Region<N>) -> impl FnMut(Vector<N>) -> u64 {
        let [u, v] = self.plane;
        let (left, bottom, top) = (f64::from(chunk.min[u]), f64::from(chunk.min[v]), f64::from(chunk.max[v]));
        let next = self.points.iter().cycle().skip(1);
        let edges: Vec<_> = (self.points.iter().zip(next))
            .map(|(a, b)| if a[1] <= b[1] { [a, b] } else { [b, a] })
            .filter(|[low, high]| low[1] <= top && high[1] >= bottom)
            .map(|edge| edge.map(|point| [point[0] - left, point[1]]))
            .collect();
        let mut lines = [None; 64];
        move |start| {
            let line = *lines[(start[v] - bottom) as usize].get_or_insert_with(|| scan(&edges, start[v]));
            // A prism along x covers all of a row or none of it.
            if u == 0 { line } else { (line >> (start[u] - left) as u32 & 1) * u64::MAX }
        }
    }
}

/// The covered cells of the line at `v`. Each edge has its lower end first.
fn scan(edges: &[[[f64; 2]; 2]], v: f64) -> u64 {
    let (mut inside, mut boundary) = (0, 0);
    for &[low, high] in edges {
        if v < low[1] - TOLERANCE || v > high[1] + TOLERANCE {
            continue;
        }
        let rise = high[1] - low[1];
        let u = if rise > 0.0 { low[0] + (high[0] - low[0]) * (v - low[1]).clamp(0.0, rise) / rise } else { low[0] };
        if low[1] <= v && v < high[1] {
            inside ^= centers_within(u, f64::INFINITY);
        }
        boundary |= if rise <= TOLERANCE {
            centers_within(low[0].min(high[0]), low[0].max(high[0]))
        } else {
            centers_within(u, u)
        };
    }
    inside | boundary
}
