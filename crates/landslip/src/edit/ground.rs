//! A terrain's cells with their books: what everything that moves lands on.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::editor::Scratch;
use super::{Edited, Editor, Rule};
use crate::grid::{CellSet, ChunkPos, Contents, GameData, Grid, Layout, Packed, Wounds, sides};
use crate::material::{MaterialFilter, MaterialId, Materials, Phase, Tally};
use crate::math;
use crate::shared::Shared;

#[derive(Clone)]
pub(crate) struct Ground<const N: usize> {
    pub grid: Grid<N>,
    pub materials: Arc<Materials>,
    /// `None` while nothing comes loose by itself.
    pub wounds: Option<Wounds<N>>,
    /// Cells that have come into the world, and cells that have left it.
    pub added: Tally,
    pub removed: Tally,
    /// Cells that have come and gone with their chunks.
    pub loaded: Tally,
    pub unloaded: Tally,
    pub data: Shared<FxHashMap<ChunkPos<N>, GameData>>,
    scratch: Scratch,
}

impl<const N: usize> Ground<N> {
    pub fn new(grid: Grid<N>, materials: Arc<Materials>) -> Self {
        let (added, removed, loaded, unloaded, data, scratch) = Default::default();
        Self { grid, materials, wounds: Some(Wounds::default()), added, removed, loaded, unloaded, data, scratch }
    }

    /// What a chunk holds. It shares the cells.
    pub fn contents(&self, chunk: ChunkPos<N>) -> Contents<N> {
        Contents { cells: self.grid.chunk(chunk).cloned().unwrap_or_default(), data: self.data.get(&chunk).cloned() }
    }

    /// Fills a chunk that holds nothing.
    pub fn put_chunk(&mut self, chunk: ChunkPos<N>, contents: Contents<N>) {
        contents.cells.tally_all(&mut self.loaded);
        self.grid.set_chunk(chunk, contents.cells);
        contents.data.map(|data| self.data.insert(chunk, data));
    }

    pub fn take_chunk(&mut self, chunk: ChunkPos<N>) -> Contents<N> {
        let cells = self.grid.remove_chunk(chunk);
        cells.tally_all(&mut self.unloaded);
        Contents { cells, data: self.data.contains_key(&chunk).then(|| self.data.remove(&chunk)).flatten() }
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

    /// Turns one cell into another material, which may be air.
    pub fn convert(&mut self, cell: [i32; N], contents: Packed) {
        let old = self.grid.packed(cell).byte;
        let (was, is) = (self.materials.of(old), self.materials.of(contents.byte));
        if let Some(wounds) =
            self.wounds.as_mut().filter(|_| was.anchor || (was.phase == Phase::Solid && is.phase != Phase::Solid))
        {
            let (wound, index) = (wounds.entry(ChunkPos::of_cell(cell)).or_default(), Layout::index(cell));
            wound.cells.add_word(index / 64, 1 << (index % 64));
            wound.anchors.add_word(index / 64, u64::from(was.anchor) << (index % 64));
        }
        self.removed.add(old, old != 0);
        self.added.add(contents.byte, contents.byte != 0);
        self.put(cell, contents);
    }

    /// Takes in solid cells that have come to rest. They crush the destructible solids that are
    /// not `blockers`, are themselves crushed by other solids, and push everything else aside.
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
        self.push_aside(rising, |cell| cells.packed(cell).byte != 0);
    }

    /// Takes in one cell that has come to rest where there is no solid one.
    pub fn settle_cell(&mut self, cell: [i32; N], contents: Packed) {
        let displaced = self.grid.packed(cell);
        self.put(cell, contents);
        if displaced.byte != 0 {
            self.push_aside([(cell, displaced)], |each| each == cell);
        }
    }

    /// Finds air for cells whose places have been taken by those that `arrived`: straight above if
    /// no other solid is in the way, or else the nearest. Only a full, sealed space loses any.
    fn push_aside(&mut self, cells: impl IntoIterator<Item = ([i32; N], Packed)>, arrived: impl Fn([i32; N]) -> bool) {
        let passable =
            |grid: &Grid<N>, cell| grid.can_hold(cell) && (grid.phase_at(cell) != Some(Phase::Solid) || arrived(cell));
        // For each column, the stretch that was last found to have no air.
        let mut full: FxHashMap<[i32; N], std::ops::Range<i32>> = FxHashMap::default();
        let mut trapped = Vec::new();
        for (start, contents) in cells {
            let mut cell = start;
            cell[1] = 0;
            let known = full.entry(cell).or_default();
            if !known.contains(&start[1]) {
                *known = start[1]..start[1];
            }
            cell[1] = known.end;
            while passable(&self.grid, cell) && self.grid.phase_at(cell).is_some() {
                cell[1] += 1;
            }
            known.end = cell[1];
            if passable(&self.grid, cell) { self.put(cell, contents) } else { trapped.push((start, contents)) }
        }
        let mut pending: VecDeque<_> = trapped.iter().map(|&(cell, _)| cell).collect();
        let mut seen: FxHashSet<_> = pending.iter().copied().collect();
        while let Some((&(_, contents), cell)) = trapped.last().zip(pending.pop_front()) {
            if self.grid.phase_at(cell).is_none() {
                self.put(cell, contents);
                trapped.pop();
            }
            let beside = sides::<N>().map(|(axis, step)| math::add(cell, math::along(axis, step)));
            pending.extend(beside.filter(|&next| passable(&self.grid, next) && seen.insert(next)));
        }
        trapped.into_iter().for_each(|(_, contents)| self.removed.add(contents.byte, 1u32));
    }

    fn put(&mut self, cell: [i32; N], contents: Packed) {
        self.grid.put(cell, self.materials.of(contents.byte).phase, contents);
    }
}
