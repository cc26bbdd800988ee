//! The edges of a 2D tile, as chains of segments.
//!
//! Steps are smoothed by a rule that looks only a few cells along the edge. Douglas-Peucker would not do:
//! with it, a nick at one end of a floor moves all of it, and whatever rests there.

use super::ground::{Kind, Shell};
use crate::grid::{Grid, Probe, Region};
use crate::math;
use crate::outline::exact_rings;

/// The most cells that a ramp reaches each way from its step.
const RAMP: i32 = 3;
/// A ramp depends on twice its length, and on the turn after that.
pub(super) const MARGIN: i32 = 2 * RAMP + 3;
/// A chain runs on for this many half cells. Without that a ball could get in at a corner on a seam.
const OVERLAP: usize = 2;

/// Half of the side of a cell.
struct Stretch {
    start: [f64; 2],
    cell: [i32; 2],
}

pub(super) fn shell(grid: &Grid<2>, tile: &Region<2>, kind: &Kind, smooth: bool) -> Shell<2> {
    let (mut shell, mut own) = (Shell::default(), Probe::new(grid, &kind.own));
    for mut corners in exact_rings(grid, &tile.grown(MARGIN), &kind.covers) {
        corners.iter_mut().for_each(|corner| *corner = math::sub(*corner, [MARGIN; 2]));
        let ring = stretches(&corners, smooth);
        let cells = ring.iter().map(|stretch| math::add(stretch.cell, tile.min));
        let is_own: Vec<_> = cells.map(|cell| tile.contains(cell) && own.has(cell)).collect();
        let count = ring.len();
        let is_kept = |number: usize| (0..=2 * OVERLAP).any(|by| is_own[(number + count + by - OVERLAP) % count]);
        let is_kept: Vec<_> = (0..count).map(is_kept).collect();
        if is_kept.iter().all(|&kept| kept) {
            add_chain(&mut shell, (0..=count).map(|number| ring[number % count].start), true);
        }
        for first in (0..count).filter(|&number| is_kept[number] && !is_kept[(number + count - 1) % count]) {
            let length = (first..).take_while(|number| is_kept[number % count]).count();
            add_chain(&mut shell, (first..=first + length).map(|number| ring[number % count].start), false);
        }
    }
    shell
}

fn stretches(corners: &[[i32; 2]], smooth: bool) -> Vec<Stretch> {
    let count = corners.len();
    let edge = |number: usize| math::sub(corners[(number + 1) % count], corners[number % count]);
    let (length, heading) = (|it: usize| edge(it)[0].abs() + edge(it)[1].abs(), |it: usize| edge(it).map(i32::signum));
    // The edges before and after a step head the same way.
    let is_step = |number: usize| smooth && length(number) == 1 && heading(number + count - 1) == heading(number + 1);
    // How far the start of an edge moves: to the middle of the step that it is an end of, or between two such.
    let pull = |number: usize| {
        let steps = [(number + count - 1, -0.5), (number, 0.5)].into_iter().filter(|&(it, _)| is_step(it));
        let pulls = steps.map(|(it, share)| math::scale(heading(it).map(f64::from), share));
        pulls.reduce(|a, b| math::between(a, b, 0.5)).unwrap_or([0.0; 2])
    };
    let mut ring = Vec::new();
    for (number, &corner) in corners.iter().enumerate() {
        let ([dx, dy], halves, pulls) = (heading(number), 2 * length(number), [pull(number), pull(number + 1)]);
        let ramp = f64::from(length(number).min(2 * RAMP));
        // The cells are on the left.
        let first = math::add(corner, [(dx - dy - 1) / 2, (dx + dy - 1) / 2]);
        ring.extend((0..halves).map(|half| {
            let exact = math::add(corner.map(f64::from), math::scale([dx.into(), dy.into()], f64::from(half) / 2.0));
            let [near, far] = [half, halves - half].map(|away| (1.0 - f64::from(away) / ramp).max(0.0));
            let start = math::add(exact, math::add(math::scale(pulls[0], near), math::scale(pulls[1], far)));
            Stretch { start, cell: math::add(first, [dx * (half / 2), dy * (half / 2)]) }
        }));
    }
    ring
}

/// Adds points as segments, with those in line merged. The last point of a closed chain is its first.
fn add_chain((vertices, indices): &mut Shell<2>, points: impl Iterator<Item = [f64; 2]>, is_closed: bool) {
    let is_in_line = |a, b, c| {
        let (u, v): ([f64; 2], [f64; 2]) = (math::sub(b, a), math::sub(c, b));
        (u[0] * v[1] - u[1] * v[0]).abs() < 1e-9 && math::dot(u, v) >= 0.0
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
    vertices.extend(kept.iter().map(|point| point.map(|part| part as f32)));
    indices.extend((0..count - u32::from(!is_closed)).map(|number| [base + number, base + (number + 1) % count]));
}
