//! Ways out for a particle that something has come down on, or been built over.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Grid, Probe, Region, beside, sides};
use crate::data::material::{MaterialFilter, Phase};
use crate::operations::edit::Store;

/// The most cells that one search for a way out visits.
const MOST_CELLS: usize = 4096;
/// Dust may lean on a piece by this many cells, where it has somewhere else to go. It climbs no higher step to get there.
const HIGHEST_LEAN: usize = 4;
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
/// Straight lines are tried first, as they cost less. Where those end at walls, it fills the cracks between pieces.
pub(super) fn out_of_bodies<const N: usize>(
    grid: &Grid<N>,
    start: IVector<N>,
    taken: &mut impl FnMut(IVector<N>) -> bool,
) -> Option<IVector<N>> {
    let mut found: Option<(usize, IVector<N>)> = None;
    for (axis, way) in sides::<N>().filter(|&(axis, _)| axis != Y) {
        let mut cell = start;
        let mut climbed = 0;
        for steps in 0..found.map_or(MOST_CELLS, |(steps, _)| steps) {
            let below = cell - IVector::UP;
            let ahead = cell + Vector::along(axis, way);
            if climbed == 0 && is_free(grid, below) {
                cell = below;
            } else if climbed == 0
                && let Some(place) = place_to_lie(grid, cell, false, taken)
            {
                found = Some((steps, place));
                break;
            } else if is_free(grid, ahead) {
                cell = ahead;
                climbed = 0;
            } else if climbed < HIGHEST_LEAN && is_free(grid, cell + IVector::UP) {
                cell += IVector::UP;
                climbed += 1;
            } else {
                break;
            }
        }
    }
    found.map(|(_, cell)| cell).or_else(|| nearest_ledge(grid, start, taken))
}

/// The cell of a piece that dust in `cell` would lean on too high up. It would stay as a needle when the piece goes, so
/// it has to find a way [out of bodies](out_of_bodies) from there.
pub(super) fn leans_on_a_piece<const N: usize>(grid: &Grid<N>, cell: IVector<N>) -> Option<IVector<N>> {
    let is_a_drop =
        |next: IVector<N>| (0..=HIGHEST_LEAN as i32).all(|down| is_free(grid, next - Vector::vertical(down)));
    let mut sides = beside(cell).filter(|next| next[Y] == cell[Y]);
    sides.find(|&next| grid.is_imprinted(next) && !grid.is_imprinted(cell) && is_a_drop(next))
}

/// Where dust that is put on the ground at `cell` slides to, if it can lie there.
///
/// Unless it `fills_cracks`, it leans only a little on a piece. A crack that is full stays as a needle when they go.
fn place_to_lie<const N: usize>(
    grid: &Grid<N>,
    mut cell: IVector<N>,
    fills_cracks: bool,
    taken: &mut impl FnMut(IVector<N>) -> bool,
) -> Option<IVector<N>> {
    if taken(cell) {
        return None;
    }
    'sliding: for _ in 0..MOST_SLIDES {
        let (level, mut can_lie) = (cell[Y], true);
        for next in beside(cell).filter(|next| next[Y] == level) {
            let below = |depth: usize| next - Vector::vertical(depth as i32);
            let depth = (0..MOST_CELLS).take_while(|&depth| is_free(grid, below(depth))).count();
            if depth <= 1 {
                continue;
            }
            let Some(piece_depth) = (0..depth).find(|&depth| taken(below(depth))) else {
                cell = below(depth - 1);
                continue 'sliding;
            };
            can_lie &= depth <= HIGHEST_LEAN || (fills_cracks && piece_depth <= 1);
        }
        return can_lie.then_some(cell);
    }
    None
}

/// The nearest place where dust can lie, by any way along the terrain's surface.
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
        // A pit's whole floor may be covered. Then it lies on the pieces, and is held by the wall.
        let is_on_a_piece = beside(cell).any(|next| next[Y] == cell[Y] && solid.has(next)) && taken(below);
        if (is_on_a_piece || solid.has(below) || below[Y] < grid.region().min[Y])
            && let Some(place) = place_to_lie(grid, cell, true, taken)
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
