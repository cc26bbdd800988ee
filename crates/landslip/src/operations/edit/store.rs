//! A terrain's cells with their books: what everything that moves lands on.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::editor::Scratch;
use super::{Edited, Editor, Rule};
use crate::base::shared::Shared;
use crate::base::vector::IVector;
use crate::data::grid::{ChunkPos, Contents, Cuts, GameData, Grid, Layout, Packed};
use crate::data::material::{Materials, Phase, Tally};

/// Why cells were [crushed](crate::TerrainEvent::Crushed).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Crush {
    /// They were powder, liquid or gas where something landed, in a full space that they could not seep out of.
    NoRoom,
    /// They were dust, with no free cell within 4,096 in any straight line.
    Buried,
    /// They were part of a piece that landed where there were solid cells already.
    BuiltOver,
    /// They were solid cells that are not [blockers](crate::Settings::debris_blockers), and a piece landed in them.
    UnderDebris,
}

#[derive(Clone)]
pub(crate) struct Store<const N: usize> {
    pub grid: Grid<N>,
    pub materials: Arc<Materials>,
    /// `None` while nothing comes loose by itself.
    pub cuts: Option<Cuts<N>>,
    /// Cells that have come into the world, and cells that have left it.
    pub added: Tally,
    pub removed: Tally,
    /// Those of the removed that have been crushed, until an event has said so.
    pub crushed: Vec<(Crush, Tally)>,
    /// Cells that have come and gone with their chunks.
    pub loaded: Tally,
    pub unloaded: Tally,
    pub data: Shared<FxHashMap<ChunkPos<N>, GameData>>,
    scratch: Scratch,
}

impl<const N: usize> Store<N> {
    pub fn new(grid: Grid<N>, materials: Arc<Materials>) -> Self {
        let (added, removed, crushed, loaded, unloaded, data, scratch) = Default::default();
        Self { grid, materials, cuts: Some(Cuts::default()), added, removed, crushed, loaded, unloaded, data, scratch }
    }

    /// Counts cells that have nowhere to go as removed.
    pub fn crush(&mut self, reason: Crush, cells: &Tally) {
        if cells.is_empty() {
            return;
        }
        self.removed.merge(cells);
        match self.crushed.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, tally)) => tally.merge(cells),
            None => self.crushed.push((reason, cells.clone())),
        }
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

    pub fn replace_chunk(&mut self, chunk: ChunkPos<N>, contents: Contents<N>) {
        self.take_chunk(chunk);
        self.put_chunk(chunk, contents);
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
            self.cuts.as_mut(),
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
    pub fn convert(&mut self, cell: IVector<N>, contents: Packed) {
        let old = self.grid.packed(cell).byte;
        let (was, is) = (self.materials.of(old), self.materials.of(contents.byte));
        if let Some(cuts) =
            self.cuts.as_mut().filter(|_| was.anchor || (was.phase == Phase::Solid && is.phase != Phase::Solid))
        {
            let (cut, index) = (cuts.entry(ChunkPos::of_cell(cell)).or_default(), Layout::index(cell));
            cut.cells.add_cell(index);
            cut.anchors.add_word(index / 64, u64::from(was.anchor) << (index % 64));
        }
        self.removed.add(old, old != 0);
        self.added.add(contents.byte, contents.byte != 0);
        self.put(cell, contents);
    }

    pub(super) fn put(&mut self, cell: IVector<N>, contents: Packed) {
        self.grid.put(cell, self.materials.of(contents.byte).phase, contents);
    }
}
