//! Lays a turned piece on the terrain's cells: as many as it has, joined, and touching the ground.
//!
//! The cells whose centers are inside it give the best likeness, but they are seldom the right number,
//! and a thin part may hang together only by corners. So gaps are bridged, then the most exposed cells
//! are dropped or the most sheltered cells added, and last each cell takes the nearest of the piece's own.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::base::math;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Frame, Grid, Packed, Probe, Region, beside, lowest_first};
use crate::data::material::{MaterialFilter, Phase};
use crate::simulation::piece::Piece;

/// By how many cells a piece is lowered to find the ground, in the order tried. A collider may be half a cell
/// from the ground.
const LOWERINGS: [i32; 4] = [0, 1, -1, 2];
/// The most cells in a bridge: enough to join two cells that share only a corner, and one more.
const LONGEST_BRIDGE: usize = 3;

/// The most cells that a piece grows outward, to make up for its cells that have no room.
const FURTHEST_GROWTH: u8 = 2;

type CellMap<const N: usize, T> = FxHashMap<IVector<N>, T>;

/// What a piece is laid on.
pub(super) struct Bed<'a, const N: usize> {
    grid: &'a Grid<N>,
    blockers: Probe<'a, N>,
    /// The lowest y, unless the bottom is open.
    floor: i32,
}

/// A piece's cells where they come to lie. Cells that were built over may be missing.
pub(super) struct Laid<const N: usize> {
    pub cells: Grid<N>,
    /// The missing cells, by their places in the piece.
    pub built_over: Vec<(IVector<N>, Packed)>,
    /// Its lowest cell that touches the ground.
    pub foot: IVector<N>,
}

/// A cell that is to be filled. Each slot is beside its parent or on the ground, so all are held.
struct Slot<const N: usize> {
    cell: IVector<N>,
    parent: usize,
    children: u32,
    /// How many cells outside the turned piece's shape the slot is.
    grown: u8,
}

#[derive(Default)]
struct SlotTree<const N: usize> {
    slots: Vec<Slot<N>>,
    /// The slots that have not been dropped.
    numbers: CellMap<N, usize>,
}

impl<'a, const N: usize> Bed<'a, N> {
    pub fn new(grid: &'a Grid<N>, blockers: &'a MaterialFilter, floor: i32) -> Self {
        Self { grid, blockers: Probe::new(grid, blockers), floor }
    }

    /// `None` if the piece is not on the ground, or lacks room there for any reason but having been built over.
    pub fn lay(&mut self, piece: &Piece<N>) -> Option<Laid<N>> {
        let near = piece.region().grown(3);
        if near.min[Y] > self.floor && !self.blockers.has_any(&near.intersection(&self.grid.reach())) {
            return None;
        }
        let frame = piece.movement.frame();
        let own: Vec<_> = piece.cells.grid.iter_packed().collect();
        let mut inside = covered(&frame, &own);
        let built_over = inside.iter().filter(|&&(cell, _)| self.blockers.has(cell)).count();
        if built_over == inside.len() && built_over > 2 * N {
            return Some(Laid { cells: Grid::empty(Region::EMPTY), built_over: own, foot: inside[0].0 });
        }
        let (lowered, feet) = LOWERINGS.into_iter().find_map(|by| {
            let cells = inside.iter().map(|&(cell, _)| cell - Vector::vertical(by));
            let mut feet: Vec<_> = cells.filter(|&cell| self.is_foothold(cell)).collect();
            feet.sort_unstable_by_key(|&cell| lowest_first(cell));
            (!feet.is_empty()).then_some((Vector::vertical(by), feet))
        })?;
        for (cell, _) in &mut inside {
            *cell -= lowered;
        }
        let inside: CellMap<N, usize> = inside.into_iter().filter(|&(cell, _)| self.is_free(cell)).collect();

        let mut tree = self.join(&feet, &inside);
        tree.prune(own.len());
        self.grow(&mut tree, own.len());
        let is_crushed = 4 * built_over >= own.len()
            && (own.len().saturating_sub(built_over)..own.len()).contains(&tree.numbers.len());
        if tree.numbers.len() != own.len() && !is_crushed {
            return None;
        }
        let places = own.iter().map(|&(cell, _)| frame.outer_cell(cell) - lowered).collect();
        let pairs = assign(tree.cells().collect(), &inside, places);
        let region = pairs.iter().fold(Region::EMPTY, |all, &(cell, _)| all.union(&Region::of_cell(cell)));
        let mut cells = Grid::empty(region);
        let mut unplaced: Vec<_> = own.iter().copied().map(Some).collect();
        for (cell, number) in pairs {
            cells.put(cell, Phase::Solid, own[number].1);
            unplaced[number] = None;
        }
        Some(Laid { cells, built_over: unplaced.into_iter().flatten().collect(), foot: feet[0] })
    }

    fn is_free(&mut self, cell: IVector<N>) -> bool {
        self.grid.can_hold(cell) && !self.blockers.has(cell)
    }

    fn is_foothold(&mut self, cell: IVector<N>) -> bool {
        (cell[Y] == self.floor || beside(cell).any(|next| self.blockers.has(next))) && self.is_free(cell)
    }

    /// The cells inside that can be reached from any of `feet`, and the shortest bridges between them.
    fn join(&mut self, feet: &[IVector<N>], inside: &CellMap<N, usize>) -> SlotTree<N> {
        let mut tree = SlotTree::default();
        let mut feet = feet.iter();
        // For each cell outside the piece: the length of the shortest bridge to it, and that bridge's previous cell.
        let mut bridges: CellMap<N, (usize, IVector<N>)> = CellMap::default();
        // The ends of the bridges that may go on, by length.
        let mut pending: [Vec<IVector<N>>; LONGEST_BRIDGE] = Default::default();
        let mut visited = 0;
        let mut reached = 0;
        while reached < inside.len() {
            let (cell, length) = if let Some(slot) = tree.slots.get(visited) {
                (slot.cell, 0)
            } else if let Some(end) = (1..).zip(&mut pending).find_map(|(length, ends)| Some((ends.pop()?, length))) {
                end
            } else if let Some(&foot) = feet.find(|foot| !tree.numbers.contains_key(*foot)) {
                tree.add(foot, tree.slots.len());
                reached += 1;
                continue;
            } else {
                break;
            };
            visited += usize::from(length == 0);
            for next in beside(cell) {
                if tree.numbers.contains_key(&next) {
                    continue;
                }
                if inside.contains_key(&next) {
                    let parent = tree.add_bridge(cell, &bridges);
                    tree.add(next, parent);
                    reached += 1;
                } else if length < LONGEST_BRIDGE
                    && bridges.get(&next).is_none_or(|&(known, _)| known > length + 1)
                    && self.is_free(next)
                {
                    bridges.insert(next, (length + 1, cell));
                    pending[length].push(next);
                }
            }
        }
        tree
    }

    /// Adds the most sheltered cells until there are `count`, or no more room.
    fn grow(&mut self, tree: &mut SlotTree<N>, count: usize) {
        let mut candidates = BinaryHeap::new();
        let mut offered = 0;
        while tree.numbers.len() < count {
            for (number, slot) in tree.slots.iter().enumerate().skip(offered) {
                if slot.grown >= FURTHEST_GROWTH {
                    continue;
                }
                let open = beside(slot.cell).filter(|next| !tree.numbers.contains_key(next) && self.is_free(*next));
                candidates.extend(open.map(|next| (tree.shelter(next), Reverse(lowest_first(next)), next, number)));
            }
            offered = tree.slots.len();
            let Some((.., cell, parent)) = candidates.pop() else { return };
            if !tree.numbers.contains_key(&cell) {
                let added = tree.add(cell, parent);
                tree.slots[added].grown = tree.slots[parent].grown + 1;
            }
        }
    }
}

impl<const N: usize> SlotTree<N> {
    fn add(&mut self, cell: IVector<N>, parent: usize) -> usize {
        self.numbers.insert(cell, self.slots.len());
        self.slots.push(Slot { cell, parent, children: 0, grown: 0 });
        // A foot is its own parent, so it is never dropped.
        self.slots[parent].children += 1;
        self.slots.len() - 1
    }

    fn add_bridge(&mut self, end: IVector<N>, bridges: &CellMap<N, (usize, IVector<N>)>) -> usize {
        self.numbers.get(&end).copied().unwrap_or_else(|| {
            let parent = self.add_bridge(bridges[&end].1, bridges);
            self.add(end, parent)
        })
    }

    fn shelter(&self, cell: IVector<N>) -> usize {
        beside(cell).filter(|next| self.numbers.contains_key(next)).count()
    }

    /// Drops the most exposed cells that no other cell hangs from, until there are `count`.
    fn prune(&mut self, count: usize) {
        if self.slots.len() <= count {
            return;
        }
        let rank = |tree: &Self, number: usize| (Reverse(tree.shelter(tree.slots[number].cell)), number);
        let leaves = (0..self.slots.len()).filter(|&number| self.slots[number].children == 0);
        let mut leaves: BinaryHeap<_> = leaves.map(|number| rank(self, number)).collect();
        while self.numbers.len() > count
            && let Some((_, number)) = leaves.pop()
        {
            let Slot { cell, parent, .. } = self.slots[number];
            self.numbers.remove(&cell);
            self.slots[parent].children -= 1;
            if self.slots[parent].children == 0 {
                leaves.push(rank(self, parent));
            }
        }
    }

    fn cells(&self) -> impl Iterator<Item = IVector<N>> {
        self.slots.iter().map(|slot| slot.cell).filter(|cell| self.numbers.contains_key(cell))
    }
}

/// The terrain's cells whose centers are in a cell of `own`, each with that cell's number. There is at least one.
fn covered<const N: usize>(frame: &Frame<N>, own: &[(IVector<N>, Packed)]) -> Vec<(IVector<N>, usize)> {
    let mut cells = Vec::with_capacity(own.len());
    for (number, &(home, _)) in own.iter().enumerate() {
        let first = (frame.outer(home.center()) - Vector::splat(0.5)).floor();
        let near = Region::of_size([2; N]).shifted(first).iter();
        cells.extend(near.filter(|&cell| frame.inner_cell(cell) == home).map(|cell| (cell, number)));
    }
    if cells.is_empty()
        && let Some(&(home, _)) = own.first()
    {
        cells.push((frame.outer_cell(home), 0));
    }
    cells
}

/// Gives each slot a different one of the piece's cells: one whose turned position, in `places`, is near the slot.
fn assign<const N: usize>(
    mut slots: Vec<IVector<N>>,
    inside: &CellMap<N, usize>,
    places: Vec<IVector<N>>,
) -> Vec<(IVector<N>, usize)> {
    let mut pairs = Vec::with_capacity(slots.len());
    let mut taken = vec![false; places.len()];
    slots.retain(|slot| {
        let Some(&number) = inside.get(slot).filter(|&&number| !taken[number]) else { return true };
        taken[number] = true;
        pairs.push((*slot, number));
        false
    });
    // The rest pair off within ever larger boxes, which are staggered so that no border holds for long.
    let mut spare: Vec<usize> = (0..places.len()).filter(|&number| !taken[number]).collect();
    for round in 4.. {
        if slots.is_empty() {
            break;
        }
        let size = 1i64 << (round / 4);
        let stagger = round % 4;
        let box_of = |cell: IVector<N>| -> [i64; N] {
            let shift = |axis: usize| size * ((stagger * (2 * axis as i64 + 1)) % 4) / 4;
            math::each(|axis| (i64::from(cell[axis]) + shift(axis)).div_euclid(size))
        };
        let mut boxes: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for &number in &spare {
            boxes.entry(box_of(places[number])).or_default().push(number);
        }
        slots.retain(|slot| {
            let Some(number) = boxes.get_mut(&box_of(*slot)).and_then(Vec::pop) else { return true };
            taken[number] = true;
            pairs.push((*slot, number));
            false
        });
        spare.retain(|&number| !taken[number]);
    }
    pairs
}
