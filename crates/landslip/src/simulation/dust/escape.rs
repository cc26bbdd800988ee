//! Ways out for a particle that something has come down on, or been built over.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Grid, Probe, Region, beside, sides};
use crate::data::material::{MaterialFilter, Phase};
use crate::operations::edit::Store;

/// The most cells that one search for a way out visits.
const MOST_CELLS: usize = 4096;
/// Dust that is put beside a piece may stand this many cells over the ground next to it.
const HIGHEST_STEP: i32 = 2;
/// It slides off no more steps than this.
const MOST_SLIDES: usize = 16;

fn is_solid<const N: usize>(grid: &Grid<N>, cell: IVector<N>) -> bool {
    grid.phase_at(cell) == Some(Phase::Solid)
}

fn is_free<const N: usize>(grid: &Grid<N>, cell: IVector<N>) -> bool {
    !is_solid(grid, cell) && grid.can_hold(cell)
}

/// A free cell for a particle that is in a solid cell.
///
/// If it can, the particle digs through `fresh` cells, which have just come to rest, as that crosses no wall.
/// It crosses indestructible cells only if there is no other way.
pub(super) fn out_of_solid<const N: usize>(
    store: &Store<N>,
    start: IVector<N>,
    fresh: impl Fn(IVector<N>) -> bool,
) -> Option<IVector<N>> {
    let grid = &store.grid;
    let is_destructible = |cell| store.materials.of(grid.packed(cell).byte).destructible;
    // A game may build over all the dust at once, which is too much for a search in every direction.
    if fresh(start) {
        let mut above = start;
        while is_solid(grid, above) && fresh(above) {
            above[Y] += 1;
        }
        if is_free(grid, above) {
            return Some(above);
        }
        let way_out = nearest_in_line(grid, start, &fresh)
            .or_else(|| nearest(grid, start, &fresh))
            .or_else(|| nearest(grid, start, is_destructible));
        if way_out.is_some() {
            return way_out;
        }
    }
    nearest_in_line(grid, start, is_destructible).or_else(|| nearest_in_line(grid, start, |_| true))
}

/// The nearest free cell by any way through `passable` cells.
fn nearest<const N: usize>(
    grid: &Grid<N>,
    start: IVector<N>,
    passable: impl Fn(IVector<N>) -> bool,
) -> Option<IVector<N>> {
    let mut seen = FxHashSet::default();
    let mut pending = VecDeque::from([start]);
    while seen.len() < MOST_CELLS
        && let Some(cell) = pending.pop_front()
    {
        if is_free(grid, cell) {
            return Some(cell);
        }
        if grid.can_hold(cell) && passable(cell) {
            pending.extend(beside(cell).filter(|&next| seen.insert(next)));
        }
    }
    None
}

/// The nearest free cell along an axis, through `passable` cells. Up wins a tie.
fn nearest_in_line<const N: usize>(
    grid: &Grid<N>,
    start: IVector<N>,
    passable: impl Fn(IVector<N>) -> bool,
) -> Option<IVector<N>> {
    let mut solid = Probe::new(grid, &MaterialFilter::SOLID);
    let mut found = None;
    let mut reach = MOST_CELLS as i32;
    for (axis, way) in [(Y, 1)].into_iter().chain(sides::<N>().filter(|&side| side != (Y, 1))) {
        let at = |distance: i32| start + Vector::along(axis, way * distance);
        let Some(distance) = (1..=reach).find(|&distance| !solid.has(at(distance))) else { continue };
        if grid.can_hold(at(distance)) && (1..distance).map(at).all(&passable) {
            found = Some(at(distance));
            reach = distance - 1;
        }
    }
    found
}

/// The nearest place on the ground that is not `taken` and where dust can lie, going along the ground from `start`.
/// Straight lines are tried first, as they cost less.
pub(super) fn out_of_bodies<const N: usize>(
    grid: &Grid<N>,
    start: IVector<N>,
    taken: &mut impl FnMut(IVector<N>) -> bool,
) -> Option<IVector<N>> {
    let mut found: Option<(usize, IVector<N>)> = None;
    for (axis, way) in sides::<N>().filter(|&(axis, _)| axis != Y) {
        let mut cell = start;
        let mut is_climbing = false;
        for steps in 0..found.map_or(MOST_CELLS, |(steps, _)| steps) {
            let below = cell - IVector::UP;
            let ahead = cell + Vector::along(axis, way);
            if !is_climbing && is_free(grid, below) {
                cell = below;
            } else if !is_climbing && let Some(place) = place_to_lie(grid, cell, taken) {
                found = Some((steps, place));
                break;
            } else if is_free(grid, ahead) {
                cell = ahead;
                is_climbing = false;
            } else if is_free(grid, cell + IVector::UP) {
                cell += IVector::UP;
                is_climbing = true;
            } else {
                break;
            }
        }
    }
    found.map(|(_, cell)| cell).or_else(|| nearest_ledge(grid, start, taken))
}

/// Where dust that is put on the ground at `cell` slides to, if no piece is in its way.
///
/// It must not lean on a piece. A crack between two would fill to a needle, which stays when they have gone.
fn place_to_lie<const N: usize>(
    grid: &Grid<N>,
    mut cell: IVector<N>,
    taken: &mut impl FnMut(IVector<N>) -> bool,
) -> Option<IVector<N>> {
    if taken(cell) {
        return None;
    }
    let shaft = |top: IVector<N>| {
        let cells = (0..MOST_CELLS as i32).map(move |depth| top - Vector::vertical(depth));
        cells.take_while(|&cell| is_free(grid, cell))
    };
    for _ in 0..MOST_SLIDES {
        let around = beside(cell).filter(move |next| next[Y] == cell[Y]);
        let mut drops = around.filter(|&next| shaft(next).nth(HIGHEST_STEP as usize).is_some()).peekable();
        if drops.peek().is_none() {
            return Some(cell);
        }
        cell = drops.filter_map(|next| shaft(next).last()).find(|&foot| !taken(foot))?;
    }
    None
}

/// The nearest place on top of a solid cell where dust can lie, by any way along the terrain's surface.
fn nearest_ledge<const N: usize>(
    grid: &Grid<N>,
    start: IVector<N>,
    taken: &mut impl FnMut(IVector<N>) -> bool,
) -> Option<IVector<N>> {
    let mut solid = Probe::new(grid, &MaterialFilter::SOLID);
    let mut seen = FxHashSet::from_iter([start]);
    let mut pending = VecDeque::from([start]);
    while seen.len() < MOST_CELLS
        && let Some(cell) = pending.pop_front()
    {
        let below = cell - IVector::UP;
        if (solid.has(below) || below[Y] < grid.region().min[Y])
            && let Some(place) = place_to_lie(grid, cell, taken)
        {
            return Some(place);
        }
        for next in beside(cell).filter(|&next| is_free(grid, next)) {
            let around = Region::of_cell(next).grown(1);
            if (solid.has_any(&around) || !grid.region().encloses(&around)) && seen.insert(next) {
                pending.push_back(next);
            }
        }
    }
    None
}
