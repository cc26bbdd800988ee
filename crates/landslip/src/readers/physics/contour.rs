//! The edges of a 2D tile, as chains of segments.
//!
//! Steps are smoothed by a rule that looks only a few cells along the edge. Douglas-Peucker would not do:
//! with it, a nick at one end of a floor moves all of it, and whatever rests there.

use super::shapes::{Kind, Shell};
use crate::base::vector::Vector;
use crate::data::grid::{Grid, Probe, Region};
use crate::operations::outline::exact_rings;

/// The most cells that a ramp reaches each way from its step.
const RAMP: i32 = 3;
/// A ramp depends on twice its length, and on the turn after that.
pub(super) const MARGIN: i32 = 2 * RAMP + 3;
/// A chain runs on for this many half cells. Without that a ball could get in at a corner on a seam.
const OVERLAP: usize = 2;

/// Half of the side of a cell.
struct Stretch {
    start: [f64; 2],
    /// Whether the cell is in the tile, and of the kind.
    is_own: bool,
}

/// A straight part of a ring.
struct Edge {
    start: [i32; 2],
    heading: [i32; 2],
    length: i32,
}

pub(super) fn shell(grid: &Grid<2>, tile: &Region<2>, kind: &Kind, smooth: bool) -> Shell<2> {
    let (mut shell, mut own) = (Shell::default(), Probe::new(grid, &kind.own));
    let (local, is_one_kind) = (Region::of_size(tile.size()), kind.own == kind.covers);
    let (mut edges, mut ring) = (Vec::new(), Vec::new());
    for corners in exact_rings(grid, &tile.grown(MARGIN), &kind.covers) {
        edges.clear();
        // Two more at each end spare the neighbors of an edge from wrapping round.
        let (count, around) = (corners.len(), corners.iter().cycle().skip(corners.len() - 2));
        edges.extend(around.clone().zip(around.skip(1)).take(count + 4).map(|(&from, &to)| {
            let way = Vector(to) - Vector(from);
            Edge {
                start: (Vector(from) - Vector([MARGIN; 2])).0,
                heading: [way[0].signum(), way[1].signum()],
                length: (way[0] + way[1]).abs(),
            }
        }));
        ring.clear();
        let mut is_own = |cell| local.contains(cell) && (is_one_kind || own.has(Vector(cell) + Vector(tile.min)));
        edges.windows(5).for_each(|five| add_stretches(five, smooth, &local, &mut is_own, &mut ring));
        add_chains(&mut shell, &ring);
    }
    shell
}

/// Adds the stretches of the middle one of five edges.
#[inline(always)]
fn add_stretches(
    edges: &[Edge],
    smooth: bool,
    tile: &Region<2>,
    is_own: &mut impl FnMut([i32; 2]) -> bool,
    ring: &mut Vec<Stretch>,
) {
    let Edge { start, heading: [dx, dy], length } = edges[2];
    let end = Vector(start) + Vector([dx * length, dy * length]);
    // No chain runs on as far as an edge that stays this far from the tile.
    if !Region::of_cell(start).union(&Region::of_cell(end)).meets(&tile.grown(OVERLAP as i32 + 1)) {
        return ring.push(Stretch { start: [0.0; 2], is_own: false });
    }
    // The edges before and after a step head the same way.
    let is_step = |it: usize| smooth && edges[it].length == 1 && edges[it - 1].heading == edges[it + 1].heading;
    let half_of = |it: usize, share: f64| Vector::from_fn(|axis| f64::from(edges[it].heading[axis]) * share);
    // How far the start of an edge moves: to the middle of the step that it is an end of, or between two such.
    let pull = |it: usize| -> [f64; 2] {
        let [before, after] = [is_step(it - 1), is_step(it)];
        let share = if before && after { 0.25 } else { 0.5 };
        (half_of(it - 1, -share * f64::from(before)) + half_of(it, share * f64::from(after))).0
    };
    let (halves, pulls, ramp) = (2 * length, [pull(2), pull(3)], f64::from(length.min(2 * RAMP)));
    // The cells are on the left.
    let first = Vector(start) + Vector([(dx - dy - 1) / 2, (dx + dy - 1) / 2]);
    for half in 0..halves {
        let exact = Vector([start[0].into(), start[1].into()]) + half_of(2, f64::from(half) / 2.0);
        let weight = |away: i32| (1.0 - f64::from(away) / ramp).max(0.0);
        let moved = Vector(pulls[0]) * weight(half) + Vector(pulls[1]) * weight(halves - half);
        let cell = first + Vector([dx * (half / 2), dy * (half / 2)]);
        ring.push(Stretch { start: (exact + moved).0, is_own: is_own(cell.0) });
    }
}

/// Adds the parts of a ring that are its tile's own, or near those.
fn add_chains(shell: &mut Shell<2>, ring: &[Stretch]) {
    let count = ring.len();
    let wrapped = |number: usize| if number < count { number } else { number % count };
    let mut is_kept = vec![false; count];
    for number in (0..count).filter(|&number| ring[number].is_own) {
        let first = if number < OVERLAP { number + count - OVERLAP } else { number - OVERLAP };
        (first..=first + 2 * OVERLAP).for_each(|near| is_kept[wrapped(near)] = true);
    }
    if is_kept.iter().all(|&kept| kept) {
        return add_chain(shell, (0..=count).map(|number| ring[wrapped(number)].start), true);
    }
    for first in (0..count).filter(|&number| is_kept[number] && !is_kept[number.checked_sub(1).unwrap_or(count - 1)]) {
        let length = (first..).take_while(|&number| is_kept[wrapped(number)]).count();
        add_chain(shell, (first..=first + length).map(|number| ring[wrapped(number)].start), false);
    }
}

/// Adds points as segments, with those in line merged. The last point of a closed chain is its first.
fn add_chain((vertices, indices): &mut Shell<2>, points: impl Iterator<Item = [f64; 2]>, is_closed: bool) {
    let is_in_line = |a: [f64; 2], b: [f64; 2], c: [f64; 2]| {
        let (u, v) = (Vector(b) - Vector(a), Vector(c) - Vector(b));
        (u[0] * v[1] - u[1] * v[0]).abs() < 1e-9 && u.dot(v) >= 0.0
    };
    let mut kept: Vec<[f64; 2]> = Vec::new();
    for point in points {
        match &mut kept[..] {
            [.., before, last] if is_in_line(*before, *last, point) => *last = point,
            [only] if *only == point => {}
            _ => kept.push(point),
        }
    }
    kept.truncate(kept.len() - usize::from(is_closed));
    let (base, count) = (vertices.len() as u32, kept.len() as u32);
    vertices.extend(kept.iter().map(|point| [point[0] as f32, point[1] as f32]));
    indices.extend((0..count - u32::from(!is_closed)).map(|number| [base + number, base + (number + 1) % count]));
}
