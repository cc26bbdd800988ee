//! A terrain's cells with their accounts: what everything that moves lands on.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::editor::Scratch;
use super::{Edited, Editor, Rule};
use crate::base::error::{self, BadState};
use crate::base::hash::Hasher;
use crate::base::random::Random;
use crate::base::shared::Shared;
use crate::base::vector::IVector;
use crate::data::grid::{Band, CellSet, Chunk, ChunkPos, Contents, Cuts, GameData, Grid, Layout, Packed, Region};
use crate::data::material::{Materials, Phase, Renumbering, SavedMaterials, Tally};
use crate::operations::ledger::{Accounts, Crush, Removal};

#[derive(Clone)]
pub(crate) struct Store<const N: usize> {
    pub grid: Grid<N>,
    /// The game's own bytes, for the loaded chunks that have any.
    pub data: Shared<FxHashMap<ChunkPos<N>, GameData>>,
    pub materials: Arc<Materials>,
    /// `None` while nothing comes loose by itself.
    pub cuts: Option<Cuts<N>>,
    pub accounts: Accounts,
    scratch: Scratch,
}

/// All of a [`Store`] but its chunks, each of which has a record of its own.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedStore<const N: usize> {
    pub region: Region<N>,
    pub materials: SavedMaterials,
    cuts: Cuts<N>,
    accounts: Accounts,
}

impl<const N: usize> Store<N> {
    pub fn new(grid: Grid<N>, materials: Arc<Materials>) -> Self {
        Self {
            accounts: Accounts::starting_with(grid.tally()),
            grid,
            data: Shared::default(),
            materials,
            cuts: Some(Cuts::default()),
            scratch: Scratch::default(),
        }
    }

    /// Hashes what belongs to no place.
    pub fn hash_rules(&self, hasher: &mut Hasher) {
        hasher.add(&self.grid.region());
        self.materials.hash(hasher);
    }

    /// Hashes all that [`Self::hash_rules`] does not.
    pub fn hash_cells(&self, hasher: &mut Hasher) {
        let Self { grid, data, materials: _, cuts, accounts: _, scratch: _ } = self;
        let data = data.hash_with(|all| Random::sum(all.iter().map(|(chunk, data)| (chunk.0, data.digest))));
        hasher.add(&(grid.digest(), data, cuts));
    }

    pub fn save(&self) -> SavedStore<N> {
        let Self { grid, data: _, materials, cuts, accounts, scratch: _ } = self;
        SavedStore {
            region: grid.region(),
            materials: materials.save(),
            cuts: cuts.clone().unwrap_or_default(),
            accounts: accounts.clone(),
        }
    }

    /// Finishes a store that has been made with the saved region and materials, and filled with its chunks.
    pub fn restore(&mut self, saved: SavedStore<N>, ids: &Renumbering) -> Result<(), BadState> {
        let SavedStore { region: _, materials: _, cuts, accounts } = saved;
        if let Some(own) = &mut self.cuts {
            error::possible(cuts.are_valid(), "cuts")?;
            *own = cuts;
        }
        self.accounts = accounts.restore(ids);
        Ok(())
    }

    /// What a follower starts with. It gets a chunk's [`Contents`] from corrections, and nothing else of the store.
    pub fn without_chunks(&self) -> Self {
        Self {
            grid: Grid::infinite(),
            data: Shared::default(),
            materials: self.materials.clone(),
            cuts: self.cuts.clone(),
            accounts: self.accounts.clone(),
            scratch: Scratch::default(),
        }
    }

    /// Starts or stops noting cuts for support.
    pub fn keep_cuts(&mut self, keep: bool) {
        if keep {
            self.cuts.get_or_insert_default();
        } else {
            self.cuts = None;
        }
    }

    /// A hash of a chunk's cells and data.
    pub fn chunk_hash(&self, chunk: ChunkPos<N>) -> u64 {
        let cells = self.grid.chunk(chunk).map_or_else(|| Chunk::<N>::default().digest(), Chunk::digest);
        Random::new(cells).with(self.data.get(&chunk).map_or(0, |data| data.digest)).next()
    }

    /// What a chunk holds. The copy shares the cells.
    pub fn contents(&self, chunk: ChunkPos<N>) -> Contents<N> {
        Contents { cells: self.grid.chunk(chunk).cloned().unwrap_or_default(), data: self.data.get(&chunk).cloned() }
    }

    /// Fills a chunk that holds nothing.
    pub fn put_chunk(&mut self, chunk: ChunkPos<N>, contents: Contents<N>) {
        self.accounts.load(&tally_of(&contents.cells));
        self.grid.set_chunk(chunk, contents.cells);
        if let Some(data) = contents.data {
            self.data.insert(chunk, data);
        }
    }

    pub fn replace_chunk(&mut self, chunk: ChunkPos<N>, contents: Contents<N>) {
        self.take_chunk(chunk);
        self.put_chunk(chunk, contents);
    }

    pub fn take_chunk(&mut self, chunk: ChunkPos<N>) -> Contents<N> {
        let cells = self.grid.remove_chunk(chunk);
        self.accounts.unload(&tally_of(&cells));
        // To borrow the table mutably would copy it, if a snapshot shares it.
        let data = if self.data.contains_key(&chunk) { self.data.remove(&chunk) } else { None };
        Contents { cells, data }
    }

    /// Replaces the game's own bytes for a chunk that is in the grid.
    pub fn set_data(&mut self, chunk: ChunkPos<N>, bytes: &[u8]) {
        match GameData::of(bytes) {
            Some(data) => self.data.insert(chunk, data),
            None => self.data.remove(&chunk),
        };
    }

    /// An edit whose cells come from, or go to, a piece or a particle. It is left out of the accounts.
    #[inline]
    pub fn transfer(&mut self, rule: Rule, edit: impl FnOnce(&mut Editor<N>)) -> Edited<N> {
        let mut edited = Edited::default();
        let cuts = self.cuts.as_mut();
        edit(&mut Editor::new(&mut self.grid, &self.materials, rule, cuts, &mut edited, &mut self.scratch));
        edited
    }

    /// A game's edit, which brings cells into the world or takes them out.
    #[inline]
    pub fn edit(&mut self, rule: Rule, edit: impl FnOnce(&mut Editor<N>)) -> Edited<N> {
        let mut edited = self.transfer(rule, edit);
        self.accounts.add(&edited.added);
        edited.write_off(Removal::Edit, &mut self.accounts);
        edited
    }

    /// Removes those of some cells that are destructible, and counts them.
    pub fn crush(&mut self, reason: Crush, cells: &CellSet<N>) -> Tally {
        let mut crushed = self.transfer(Rule::DESTRUCTIBLE, |editor| editor.erase(cells));
        crushed.write_off(Removal::crushed(reason), &mut self.accounts);
        crushed.removed
    }

    /// A chunk's solid cells that are not fixtures.
    #[inline]
    pub fn bearing(&self, chunk: ChunkPos<N>) -> Band<'_> {
        self.grid.chunk(chunk).map_or(Band::default(), |chunk| chunk.bearing(self.materials.forms().fixtures))
    }

    /// Turns one cell into another material, which may be air.
    pub fn convert(&mut self, cell: IVector<N>, contents: Packed) {
        let old = self.grid.packed(cell);
        let (was, is) = (self.materials.of(old.byte), self.materials.of(contents.byte));
        let bears = is.phase == Phase::Solid && !self.materials.forms().fixtures.contains(contents.byte);
        let weakens = was.anchor || (was.phase == Phase::Solid && !bears);
        if weakens && let Some(cuts) = &mut self.cuts {
            let (cut, index) = (cuts.entry(ChunkPos::of_cell(cell)).or_default(), Layout::index(cell));
            cut.cells.add_cell(index);
            if was.anchor {
                cut.anchors.add_cell(index);
            }
        }
        // A piece's reactions come before the flow's own watch on the grains that bear something.
        if was.phase == Phase::Powder
            && self.grid.phase_at(cell + IVector::UP) == Some(Phase::Solid)
            && let Some(cuts) = &mut self.cuts
        {
            cuts.entry(ChunkPos::of_cell(cell)).or_default().footings.add_cell(Layout::index(cell));
        }
        if contents.byte != 0 && is.phase == Phase::Solid && (old.byte == 0 || was.phase != Phase::Solid) {
            self.note_as_made(cell);
        }
        self.accounts.convert(Removal::Reaction, cell, old, contents);
        self.put(cell, contents);
    }

    /// Has support loosen a solid cell, unless it is joined to an anchor or to one that is not noted so.
    pub fn note_as_made(&mut self, cell: IVector<N>) {
        if let Some(cuts) = &mut self.cuts {
            cuts.entry(ChunkPos::of_cell(cell)).or_default().made.add_cell(Layout::index(cell));
        }
    }

    pub(super) fn put(&mut self, cell: IVector<N>, contents: Packed) {
        self.grid.put(cell, self.materials.of(contents.byte).phase, contents);
    }
}

fn tally_of<const N: usize>(chunk: &Chunk<N>) -> Tally {
    let mut tally = Tally::default();
    chunk.tally_all(&mut tally);
    tally
}
