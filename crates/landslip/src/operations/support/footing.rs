//! What has no anchor, and is held by nothing solid: things that are built on powder, and solids that reactions make.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Structure;
use super::graph::Graph;
use crate::base::vector::{IVector, Y};
use crate::data::grid::{Band, CellSet, ChunkPos, Cuts, Grid, Layout, Plane, beside, lowest_first, sides, sorted_keys};
use crate::data::material::Phase;

/// Something comes loose when the quarters of its lowest layer that are on powder become fewer. Below one quarter it did
/// not stand on that, so a heap that grows up to a floating ledge does not bring it down.
const QUARTERS: usize = 4;
/// The most cells that are read to find what a piece has landed on.
const LARGEST_PERCH: usize = 4096;

/// Whether something stands, if so many of the cells of its lowest layer are on powder.
pub(crate) fn is_enough_powder(borne: usize, sole: usize) -> bool {
    QUARTERS * borne >= sole
}

/// A cell that stood on powder, and has lost that or has been cut away.
struct Foot<const N: usize> {
    height: i32,
    /// It, or a solid cell that it held.
    solid: IVector<N>,
}

pub(super) type LostFeet<const N: usize> = FxHashMap<ChunkPos<N>, Vec<(i32, IVector<N>)>>;

/// What the cuts say of things that may have lost their hold without being cut off.
pub(crate) struct Upsets<const N: usize> {
    /// From the lowest.
    feet: Vec<Foot<N>>,
    made: CellSet<N>,
}

impl<const N: usize> Upsets<N> {
    /// Leaves in the cuts only the solid cells that were removed.
    pub fn take_from(cuts: &mut Cuts<N>, structure: Structure<N>) -> Self {
        let grid = structure.grid;
        let mut upsets = Self { feet: Vec::new(), made: CellSet::default() };
        let powder_in =
            |chunk| grid.chunk(chunk).and_then(|it| it.plane(Phase::Powder)).map_or(Band::default(), Plane::band);
        let has_powder =
            |chunk: ChunkPos<N>| [chunk, chunk.step(Y, -1)].iter().any(|&it| !powder_in(it).words.is_empty());
        if cuts.iter().all(|(&chunk, cut)| cut.footings.is_empty() && cut.made.is_empty() && !has_powder(chunk)) {
            return upsets;
        }
        let is_cut =
            |cell| cuts.get(&ChunkPos::of_cell(cell)).is_some_and(|it| it.cells.band().contains(Layout::index(cell)));
        let is_solid = |cell| structure.bears(cell);
        let mut grains = Vec::new();
        for (&chunk, cut) in cuts.iter() {
            let lost = cut.footings.band().indices().map(|index| chunk.cell(index));
            grains.extend(lost.filter(|&cell| !is_solid(cell) && grid.phase_at(cell) != Some(Phase::Powder)));
            let (below, none) = (chunk.step(Y, -1), Band::default());
            for (chunk, cells) in [
                (chunk, powder_in(chunk).under::<N>(cut.cells.band(), none)),
                (below, powder_in(below).under::<N>(none, cut.cells.band())),
            ] {
                grains.extend(
                    cells.band().indices().map(|index| chunk.cell(index)).filter(|&it| !is_solid(it + IVector::UP)),
                );
            }
        }
        grains.sort_unstable_by_key(|&cell| lowest_first(cell));
        let mut held_by = FxHashMap::default();
        for grain in grains {
            let over = (1..).map(|up| grain + IVector::vertical(up)).find(|&cell| is_solid(cell) || !is_cut(cell));
            let foot = grain + IVector::UP;
            let held = || held_through(foot, is_cut, is_solid, &mut held_by);
            upsets
                .feet
                .extend(over.filter(|&cell| is_solid(cell)).or_else(held).map(|solid| Foot { height: foot[Y], solid }));
        }
        for chunk in sorted_keys(cuts) {
            let Some(cut) = cuts.get_mut(&chunk) else { continue };
            cut.footings.clear();
            upsets.made.add_any(chunk, std::mem::take(&mut cut.made));
        }
        cuts.retain(|_, cut| !cut.cells.is_empty());
        upsets
    }

    /// The height of each foot, and the cell that it held, by that cell's chunk.
    pub(super) fn feet_by_chunk(&self) -> LostFeet<N> {
        let mut all = LostFeet::default();
        for &Foot { height, solid } in &self.feet {
            all.entry(ChunkPos::of_cell(solid)).or_default().push((height, solid));
        }
        all
    }

    /// The things that have lost enough of their hold on the powder under them.
    pub fn undermined(&self, structure: Structure<N>) -> Vec<CellSet<N>> {
        let grid = structure.grid;
        // What has been seen from one foot need not be looked at from another that is no lower.
        let (mut graph, mut seen, mut loose) = (Graph::new(structure), FxHashSet::default(), Vec::new());
        for foot in self.feet.iter().filter(|foot| structure.bears(foot.solid)) {
            let Some(mut cells) = standing_on(foot, &mut graph, &mut seen) else { continue };
            cells.tidy();
            let sole: Vec<_> = cells.cells().filter(|cell| cell[Y] == foot.height).collect();
            let lost = self.feet.iter().filter(|it| it.height == foot.height && cells.has(it.solid));
            let was_sole = sole.len() + lost.clone().filter(|it| it.solid[Y] > it.height).count();
            let borne = sole.iter().filter(|&&cell| is_on_powder(grid, cell)).count();
            let quarters = |cells: usize| (QUARTERS * cells / was_sole).min(QUARTERS - 1);
            if quarters(borne) < quarters(borne + lost.count()) {
                loose.push(cells);
            }
        }
        loose
    }

    /// The groups of new solid cells that touch no other, and have no anchor.
    pub fn unheld(&self, structure: Structure<N>) -> Vec<CellSet<N>> {
        let grid = structure.grid;
        let is_solid = |cell| grid.phase_at(cell) == Some(Phase::Solid);
        let is_held = |next| (structure.bears(next) && !self.made.has(next)) || !grid.has_loaded_cell(next);
        let (mut seen, mut loose) = (FxHashSet::default(), Vec::new());
        for first in self.made.cells().filter(|&cell| is_solid(cell)) {
            let mut group = Vec::from_iter(seen.insert(first).then_some(first));
            for number in 0.. {
                let Some(&cell) = group.get(number) else { break };
                group.extend(beside(cell).filter(|&next| self.made.has(next) && is_solid(next) && seen.insert(next)));
            }
            if !group.is_empty() && !group.iter().any(|&cell| beside(cell).any(is_held) || structure.is_anchor(cell)) {
                loose.push(group.into_iter().collect());
            }
        }
        loose
    }
}

/// The highest solid cell that was joined to a foot by cells that have been cut away, as a crooked leg joins a body.
/// `known` has the answers for the cut cells that have been seen.
fn held_through<const N: usize>(
    foot: IVector<N>,
    is_cut: impl Fn(IVector<N>) -> bool,
    is_solid: impl Fn(IVector<N>) -> bool,
    known: &mut FxHashMap<IVector<N>, Option<IVector<N>>>,
) -> Option<IVector<N>> {
    if !is_cut(foot) || known.contains_key(&foot) {
        return known.get(&foot).copied().flatten();
    }
    let (mut cut, mut held) = (vec![foot], None);
    known.insert(foot, None);
    for number in 0.. {
        let Some(&cell) = cut.get(number) else { break };
        for next in beside(cell) {
            if is_solid(next) {
                held = held.into_iter().chain([next]).max_by_key(|&it| lowest_first(it));
            } else if is_cut(next) && !known.contains_key(&next) {
                known.insert(next, None);
                cut.push(next);
            }
        }
    }
    known.extend(cut.into_iter().map(|cell| (cell, held)));
    held
}

/// Whether powder is under any of the solid cells that `is_own` picks, in the layer of a chunk that `lowest` is in.
pub(super) fn has_sole_on_powder<const N: usize>(
    grid: &Grid<N>,
    lowest: IVector<N>,
    is_own: impl Fn(IVector<N>) -> bool,
) -> bool {
    let below = lowest - IVector::UP;
    let Some(powder) = grid.chunk(ChunkPos::of_cell(below)).and_then(|it| it.plane(Phase::Powder)) else {
        return false;
    };
    let mut layer = ChunkPos::of_cell(below).region();
    (layer.min[Y], layer.max[Y]) = (below[Y], lowest[Y]);
    let grains = layer.iter().filter(|&grain| powder.band().contains(Layout::index(grain)));
    grains.map(|grain| grain + IVector::UP).any(|cell| grid.phase_at(cell) == Some(Phase::Solid) && is_own(cell))
}

/// The solid cells that are joined to one, if all are above a height and some are on powder.
pub(crate) fn perch_on_powder<const N: usize>(
    grid: &Grid<N>,
    first: IVector<N>,
    above: i32,
) -> Option<FxHashSet<IVector<N>>> {
    let (mut pending, mut perch) = (BinaryHeap::from([Reverse((first[Y], first))]), FxHashSet::default());
    while let Some(Reverse((height, cell))) = pending.pop() {
        if height <= above || perch.len() > LARGEST_PERCH {
            return None;
        }
        if perch.insert(cell) {
            let solid = beside(cell).filter(|&next| grid.phase_at(next) == Some(Phase::Solid));
            pending.extend(solid.map(|next| Reverse((next[Y], next))));
        }
    }
    perch.iter().any(|&cell| is_on_powder(grid, cell)).then_some(perch)
}

fn is_on_powder<const N: usize>(grid: &Grid<N>, cell: IVector<N>) -> bool {
    grid.phase_at(cell - IVector::UP) == Some(Phase::Powder)
}

/// All that is joined to a foot, if none of that is lower, is an anchor, may go on where nothing is loaded, or
/// has been `seen` before.
fn standing_on<const N: usize>(
    foot: &Foot<N>,
    graph: &mut Graph<N>,
    seen: &mut FxHashSet<usize>,
) -> Option<CellSet<N>> {
    let chunk = graph.visit(ChunkPos::of_cell(foot.solid))?;
    let mut pending = VecDeque::from([(chunk, graph.chunks[chunk].solid.at(Layout::index(foot.solid)))]);
    let mut own = FxHashSet::default();
    while let Some((chunk, component)) = pending.pop_front() {
        let here = graph.chunks[chunk];
        let node = here.first + usize::from(component);
        if !own.insert(node) {
            continue;
        }
        let is_held = graph.anchored[node] || graph.contacts.contains_key(&node);
        if !seen.insert(node) || is_held || here.lowest_cell(component)[Y] < foot.height {
            return None;
        }
        for (axis, step) in sides::<N>() {
            let Some(next) = graph.visit(here.position.step(axis, step)) else { continue };
            here.solid
                .each_link(component, graph.chunks[next].solid, axis, step, |linked| pending.push_back((next, linked)));
        }
    }
    graph.collect(|node| own.contains(&node).then_some(0)).pop()
}
