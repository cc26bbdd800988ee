//! A terrain's cells with their books: what everything that moves lands on.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::editor::Scratch;
use super::{Edited, Editor, Rule};
use crate::grid::{CellSet, Grid, Packed, Wounds};
use crate::material::{MaterialFilter, MaterialId, Materials, Phase, Tally};

#[derive(Clone)]
pub(crate) struct Ground<const N: usize> {
    pub grid: Grid<N>,
    pub materials: Arc<Materials>,
    /// `None` while nothing comes loose by itself.
    pub wounds: Option<Wounds<N>>,
    /// Cells that have come into the world, and cells that have left it.
    pub added: Tally,
    pub removed: Tally,
    scratch: Scratch,
}

impl<const N: usize> Ground<N> {
    pub fn new(grid: Grid<N>, materials: Arc<Materials>) -> Self {
        let (added, removed, scratch) = Default::default();
        Self { grid, materials, wounds: Some(Wounds::default()), added, removed, scratch }
    }

    /// An edit whose cells come from, or go to, another owner. It is left out of the books.
    #[inline]
    pub fn transfer(&mut self, rule: Rule, edit: impl FnOnce(&mut Editor<N>)) -> Edited<N> {
        let mut edited = Edited::default();
        edit(&mut Editor::new(
            &mut self.grid,
            &self.materials,
            rule,
            self.wounds.as_mut(),
            &mut edited,
            &mut self.scratch,
        ));
        edited
    }

    /// An edit that brings cells into the world or takes them out.
    #[inline]
    pub fn edit(&mut self, rule: Rule, edit: impl FnOnce(&mut Editor<N>)) -> Edited<N> {
        let edited = self.transfer(rule, edit);
        self.added.merge(&edited.added);
        self.removed.merge(&edited.removed);
        edited
    }

    /// Takes in solid cells that have come to rest. They crush the destructible solids that are
    /// not `blockers`, are themselves crushed by other solids, and push everything else up.
    pub fn settle(&mut self, cells: &Grid<N>, blockers: &MaterialFilter) {
        let (mut crushed, mut displaced) = (CellSet::default(), CellSet::default());
        for (position, arriving) in cells.chunks_in(&cells.region()) {
            let Some(chunk) = self.grid.chunk(position) else { continue };
            let mask = arriving.solid();
            let gives_way = |phase, byte| phase == Phase::Solid && !blockers.admits(phase, byte);
            crushed.add_any(position, chunk.select(mask, gives_way));
            displaced.add_any(position, chunk.select(mask, |phase, _| phase != Phase::Solid));
        }
        self.edit(Rule::DESTRUCTIBLE, |editor| editor.erase(&crushed));
        let rising: Vec<_> = displaced.cells().map(|cell| (cell, self.grid.packed(cell))).collect();
        self.grid.clear(&displaced);
        for (position, arriving) in cells.chunks_in(&cells.region()) {
            if let Some(chunk) = self.grid.chunk(position) {
                arriving.tally(chunk.solid(), &mut self.removed);
            }
        }
        let air = MaterialFilter::only([MaterialId::AIR]);
        self.transfer(Rule { only: &air, ..Rule::DESTRUCTIBLE }, |editor| editor.overlay(cells));
        self.push_up(rising);
    }

    /// Takes in one cell that has come to rest where there is no solid one.
    pub fn settle_cell(&mut self, cell: [i32; N], contents: Packed) {
        let displaced = self.grid.packed(cell);
        self.put(cell, contents);
        if displaced.byte != 0 {
            self.push_up([(cell, displaced)]);
        }
    }

    /// Puts each in the first air above it. One that finds none is counted as removed.
    fn push_up(&mut self, cells: impl IntoIterator<Item = ([i32; N], Packed)>) {
        // For each column, the stretch that was last found to have no air.
        let mut full: FxHashMap<[i32; N], std::ops::Range<i32>> = FxHashMap::default();
        for (mut cell, contents) in cells {
            let start = std::mem::take(&mut cell[1]);
            let known = full.entry(cell).or_default();
            if !known.contains(&start) {
                *known = start..start;
            }
            cell[1] = known.end;
            while self.grid.packed(cell).byte != 0 {
                cell[1] += 1;
            }
            known.end = cell[1];
            if self.grid.region().contains(cell) {
                self.put(cell, contents);
            } else {
                self.removed.add(contents.byte, 1u32);
            }
        }
    }

    fn put(&mut self, cell: [i32; N], contents: Packed) {
        self.grid.put(cell, self.materials.of(contents.byte).phase, contents);
    }
}
