//! What has no anchor, and is held by nothing solid: things that are built on powder, and solids that reactions make.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::Structure;
use super::graph::Graph;
use crate::base::vector::{IVector, Y};
use crate::data::grid::{CellSet, ChunkPos, Cuts, Grid, Layout, beside, sides, sorted_keys};
use crate::data::material::Phase;

/// Something comes loose when the quarters of its lowest layer that are on powder become fewer. Below one quarter it did
/// not stand on that, so a heap that grows up to a floating ledge does not bring it down.
const QUARTERS: usize = 4;

/// Whether something stands, if so many of the cells of its lowest layer are on powder.
pub(crate) fn is_enough_powder(borne: usize, sole: usize) -> bool {
    QUARTERS * borne >= sole
}

/// The cells of the cuts that are not solids which were removed.
pub(crate) struct Upsets<const N: usize> {
    footings: CellSet<N>,
    made: CellSet<N>,
}

impl<const N: usize> Upsets<N> {
    pub fn take_from(cuts: &mut Cuts<N>) -> Self {
        let mut upsets = Self { footings: CellSet::default(), made: CellSet::default() };
        if cuts.values().all(|cut| cut.footings.is_empty() && cut.made.is_empty()) {
            return upsets;
        }
        for chunk in sorted_keys(cuts) {
            let Some(cut) = cuts.get_mut(&chunk) else { continue };
            upsets.footings.add_any(chunk, std::mem::take(&mut cut.footings));
            upsets.made.add_any(chunk, std::mem::take(&mut cut.made));
        }
        cuts.retain(|_, cut| !cut.cells.is_empty());
        upsets
    }

    /// The things that have lost enough of the powder under them.
    pub fn undermined(&self, structure: Structure<N>) -> Vec<CellSet<N>> {
        let grid = structure.grid;
        let is_lost = |&cell: &IVector<N>| !matches!(grid.phase_at(cell), Some(Phase::Solid | Phase::Powder));
        let mut feet: Vec<_> = self.footings.cells().filter(is_lost).map(|cell| cell + IVector::UP).collect();
        feet.retain(|&foot| grid.phase_at(foot) == Some(Phase::Solid));
        // What has been seen from one foot need not be looked at from another that is no lower.
        feet.sort_by_key(|foot| foot[Y]);
        let (mut graph, mut seen, mut loose) = (Graph::new(structure), FxHashSet::default(), Vec::new());
        for &foot in &feet {
            let Some(cells) = standing_on(foot, &mut graph, &mut seen) else { continue };
            let sole: Vec<_> = cells.cells().filter(|cell| cell[Y] == foot[Y]).collect();
            let borne = sole.iter().filter(|&&cell| is_on_powder(grid, cell)).count();
            let was_borne =
                |cell: &&IVector<N>| is_lost(&(**cell - IVector::UP)) && self.footings.has(**cell - IVector::UP);
            let lost = sole.iter().filter(was_borne).count();
            let quarters = |cells: usize| (QUARTERS * cells / sole.len()).min(QUARTERS - 1);
            if quarters(borne) < quarters(borne + lost) {
                loose.push(cells);
            }
        }
        loose
    }

    /// The groups of new solid cells that touch no other, and have no anchor.
    pub fn unheld(&self, structure: Structure<N>) -> Vec<CellSet<N>> {
        let grid = structure.grid;
        let is_solid = |cell| grid.phase_at(cell) == Some(Phase::Solid);
        let is_held = |next| (is_solid(next) && !self.made.has(next)) || !grid.has_loaded_cell(next);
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

pub(super) fn is_on_powder<const N: usize>(grid: &Grid<N>, cell: IVector<N>) -> bool {
    grid.phase_at(cell - IVector::UP) == Some(Phase::Powder)
}

/// All that is joined to a solid cell, if none of that is lower, is an anchor, may go on where nothing is loaded, or
/// has been `seen` before.
fn standing_on<const N: usize>(
    foot: IVector<N>,
    graph: &mut Graph<N>,
    seen: &mut FxHashSet<usize>,
) -> Option<CellSet<N>> {
    let chunk = graph.visit(ChunkPos::of_cell(foot))?;
    let mut pending = VecDeque::from([(chunk, graph.chunks[chunk].solid.at(Layout::index(foot)))]);
    let mut own = FxHashSet::default();
    while let Some((chunk, component)) = pending.pop_front() {
        let here = graph.chunks[chunk];
        let node = here.first + usize::from(component);
        if !own.insert(node) {
            continue;
        }
        let is_held = graph.anchored[node] || graph.contacts.contains_key(&node);
        if !seen.insert(node) || is_held || here.lowest_cell(component)[Y] < foot[Y] {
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
