//! The edges of a 2D tile, as chains of segments.
//!
//! Steps are smoothed by a rule that looks only a few cells along the edge. Douglas-Peucker would not do:
//! with it, a nick at one end of a floor moves all of it, and whatever rests there.

use super::shell::{Shell, SurfaceGroup};
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::{Grid, Probe, Region};
use crate::operations::outline::exact_rings;

/// The most cells that a ramp reaches each way from its step.
const RAMP: i32 = 3;
/// The cells around a tile that its ramps depend on: twice a ramp's length, and the turn after that.
pub(super) const MARGIN: i32 = 2 * RAMP + 3;
/// A chain runs on past its own cells for this many half cells, or else a ball could get in at a corner on a seam.
const OVERLAP: usize = 2;

/// Half of the side of a cell.
struct HalfSide {
    start: Vector<2>,
    /// Whether the cell is in the tile, and of the group's own materials.
    is_own: bool,
}

/// A straight part of a ring.
struct RingEdge {
    start: IVector<2>,
    heading: IVector<2>,
    length: i32,
}

pub(super) fn shell(grid: &Grid<2>, tile: &Region<2>, group: &SurfaceGroup, smooth: bool) -> Shell<2> {
    let mut shell = Shell::default();
    let mut own = Probe::new(grid, &group.own);
    let local = Region::of_size(tile.size());
    let is_only_group = group.own == group.covers;
    let mut edges = Vec::new();
    let mut ring = Vec::new();
    for corners in exact_rings(grid, &tile.grown(MARGIN), &group.covers) {
        edges.clear();
        // Two more edges at each end spare the neighbors of an edge from wrapping round.
        let around = corners.iter().cycle().skip(corners.len() - 2);
        edges.extend(around.clone().zip(around.skip(1)).take(corners.len() + 4).map(|(&from, &to)| {
            let way = to - from;
            RingEdge {
                start: from - Vector::splat(MARGIN),
                heading: way.map(i32::signum),
                length: (way[X] + way[Y]).abs(),
            }
        }));
        ring.clear();
        let mut is_own = |cell| local.contains(cell) && (is_only_group || own.has(cell + Vector(tile.min)));
        for five in edges.windows(5) {
            add_half_sides(five, smooth, &local, &mut is_own, &mut ring);
        }
        add_chains(&mut shell, &ring);
    }
    shell
}

/// Adds the half sides of the middle one of five edges.
#[inline(always)]
fn add_half_sides(
    edges: &[RingEdge],
    smooth: bool,
    tile: &Region<2>,
    is_own: &mut impl FnMut(IVector<2>) -> bool,
    ring: &mut Vec<HalfSide>,
) {
    let RingEdge { start, heading, length } = edges[2];
    let end = start + heading * length;
    // No chain runs on as far as an edge that stays this far from the tile.
    if !Region::of_cell(start).union(&Region::of_cell(end)).meets(&tile.grown(OVERLAP as i32 + 1)) {
        ring.push(HalfSide { start: Vector::ZERO, is_own: false });
        return;
    }
    // The edges before and after a step head the same way.
    let is_step = |edge: usize| smooth && edges[edge].length == 1 && edges[edge - 1].heading == edges[edge + 1].heading;
    let along = |edge: usize, cells: f64| edges[edge].heading.as_f64() * cells;
    // How far the start of an edge moves: to the middle of the step that it is an end of, or between two such middles.
    let pull = |edge: usize| {
        let [before, after] = [is_step(edge - 1), is_step(edge)];
        let share = if before && after { 0.25 } else { 0.5 };
        along(edge - 1, -share * f64::from(before)) + along(edge, share * f64::from(after))
    };
    let (start_pull, end_pull) = (pull(2), pull(3));
    let halves = 2 * length;
    let ramp = f64::from(length.min(2 * RAMP));
    // The cells are on the left of the edge.
    let Vector([dx, dy]) = heading;
    let first = start + Vector([(dx - dy - 1) / 2, (dx + dy - 1) / 2]);
    for half in 0..halves {
        let exact = start.as_f64() + along(2, f64::from(half) / 2.0);
        let weight = |away: i32| (1.0 - f64::from(away) / ramp).max(0.0);
        let moved = start_pull * weight(half) + end_pull * weight(halves - half);
        ring.push(HalfSide { start: exact + moved, is_own: is_own(first + heading * (half / 2)) });
    }
}

/// Adds the parts of a ring that are its tile's own, or near those.
fn add_chains(shell: &mut Shell<2>, ring: &[HalfSide]) {
    let count = ring.len();
    let wrapped = |number: usize| if number < count { number } else { number % count };
    let mut is_kept = vec![false; count];
    for number in (0..count).filter(|&number| ring[number].is_own) {
        let first = if number < OVERLAP { number + count - OVERLAP } else { number - OVERLAP };
        for near in first..=first + 2 * OVERLAP {
            is_kept[wrapped(near)] = true;
        }
    }
    if is_kept.iter().all(|&kept| kept) {
        add_chain(shell, (0..=count).map(|number| ring[wrapped(number)].start), true);
        return;
    }
    for first in (0..count).filter(|&number| is_kept[number] && !is_kept[number.checked_sub(1).unwrap_or(count - 1)]) {
        let length = (first..).take_while(|&number| is_kept[wrapped(number)]).count();
        add_chain(shell, (first..=first + length).map(|number| ring[wrapped(number)].start), false);
    }
}

/// Adds the segments between points, and merges those that are in line. The last point of a closed chain is its first.
fn add_chain((vertices, indices): &mut Shell<2>, points: impl Iterator<Item = Vector<2>>, is_closed: bool) {
    let is_in_line = |a: Vector<2>, b: Vector<2>, c: Vector<2>| {
        let (u, v) = (b - a, c - b);
        (u[X] * v[Y] - u[Y] * v[X]).abs() < 1e-9 && u.dot(v) >= 0.0
    };
    let mut kept: Vec<Vector<2>> = Vec::new();
    for point in points {
        match &mut kept[..] {
            [.., before, last] if is_in_line(*before, *last, point) => *last = point,
            [only] if *only == point => {}
            _ => kept.push(point),
        }
    }
    kept.truncate(kept.len() - usize::from(is_closed));
    let base = vertices.len() as u32;
    let count = kept.len() as u32;
    vertices.extend(kept.iter().map(|point| [point[X] as f32, point[Y] as f32]));
    indices.extend((0..count - u32::from(!is_closed)).map(|number| [base + number, base + (number + 1) % count]));
}
