//! What support cannot judge until more of an infinite world is loaded.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::base::error::{self, BadState};
use crate::base::limits;
use crate::data::grid::{Band, Bits, ChunkPos, Cuts, Grid, Layout, beside, sides};
use crate::operations::edit::{Edited, Editor, Rule, Store};

/// A cell, as its chunk and index, of something that counts as anchored until the chunk `awaited` loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Contact<const N: usize> {
    pub awaited: ChunkPos<N>,
    pub chunk: ChunkPos<N>,
    pub index: u16,
}

/// What is left of a group that was cut, and reaches into chunks that are not loaded.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct PendingGroup<const N: usize> {
    pub contacts: Vec<Contact<N>>,
    /// Whether a real anchor has been found in the group.
    pub had_anchor: bool,
}

/// The state of support at the edge of what is loaded.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Frontier<const N: usize> {
    /// The cuts that are in, or touch, a chunk that is not loaded.
    deferred_cuts: Cuts<N>,
    pending_groups: BTreeSet<PendingGroup<N>>,
}

impl<const N: usize> Frontier<N> {
    /// Checks a frontier that was read.
    pub fn restore(self) -> Result<Self, BadState> {
        let is_valid = |contact: &Contact<N>| {
            let furthest = limits::COORDINATE as u32 >> Layout::<N>::SHIFT;
            usize::from(contact.index) < Layout::<N>::CELLS
                && contact.chunk.0.iter().all(|part| part.unsigned_abs() <= furthest)
        };
        let mut contacts = self.pending_groups.iter().flat_map(|group| &group.contacts);
        error::possible(self.deferred_cuts.are_valid() && contacts.all(is_valid), "cuts")?;
        Ok(self)
    }

    /// Takes the cuts of chunks that are not loaded out of `cuts`, and copies those that touch such a chunk.
    pub(super) fn defer(&mut self, grid: &Grid<N>, cuts: &mut Cuts<N>) {
        cuts.retain(|&chunk, cut| {
            if !grid.is_loaded(chunk) || !grid.at_edge(chunk, cut.cells.band()).is_empty() {
                self.deferred_cuts.entry(chunk).or_default().add(cut);
            }
            grid.is_loaded(chunk)
        });
    }

    /// Gives the store back the cuts that waited for a chunk, which is about to be marked as loaded.
    pub fn release(&mut self, store: &mut Store<N>, chunk: ChunkPos<N>) {
        let (grid, Some(cuts)) = (&store.grid, &mut store.cuts) else { return };
        for near in with_neighbors(chunk) {
            let Some(cut) = self.deferred_cuts.get(&near) else { continue };
            let touches = || grid.at_edge(near, cut.cells.band()).iter().any(|(next, _)| *next == chunk);
            if near == chunk || (grid.is_loaded(near) && touches()) {
                cuts.entry(near).or_default().add(cut);
                self.deferred_cuts.remove(&near);
            }
        }
    }

    pub fn has_deferred_cuts(&self) -> bool {
        !self.deferred_cuts.is_empty()
    }

    /// Makes a game's edit of some chunks, and keeps what it builds out of the deferred cuts.
    ///
    /// Support puts a cut's cells back to find what they joined. Cells that were built after the cut were never joined
    /// through it, so the cut must not touch them.
    pub fn edit_around_cuts(
        &mut self,
        store: &mut Store<N>,
        chunks: &[ChunkPos<N>],
        rule: Rule,
        edit: impl FnOnce(&mut Editor<N>),
    ) -> Edited<N> {
        let before: Vec<_> = chunks.iter().map(|&chunk| store.contents(chunk).cells).collect();
        let edited = store.edit(rule, edit);
        if !edited.added.is_empty() {
            for (&chunk, before) in chunks.iter().zip(&before) {
                self.shrink_cuts(&store.grid, chunk, before.solid());
            }
        }
        edited
    }

    /// Takes the solid cells that a chunk has gained since `before`, and their neighbors, out of the deferred cuts.
    fn shrink_cuts(&mut self, grid: &Grid<N>, chunk: ChunkPos<N>, before: Band) {
        let mut built = grid.chunk(chunk).map(|cells| cells.solid().to_bits()).unwrap_or_default();
        built.subtract(before);
        for near in with_neighbors(chunk) {
            let Some(cut) = self.deferred_cuts.get_mut(&near) else { continue };
            let mut touched = Bits::default();
            for cell in built.band().indices().map(|index| chunk.cell(index)) {
                let around = beside(cell).chain([cell]);
                for index in around.filter(|&cell| ChunkPos::of_cell(cell) == near).map(Layout::index) {
                    touched.add_cell(index);
                }
            }
            cut.cells.subtract(touched.band());
            cut.anchors.subtract(touched.band());
        }
    }

    pub(super) fn add_pending(&mut self, groups: Vec<PendingGroup<N>>) {
        self.pending_groups.extend(groups);
    }

    /// Takes out the groups for which an awaited chunk has loaded.
    pub(super) fn take_due(&mut self, grid: &Grid<N>) -> Vec<PendingGroup<N>> {
        self.pending_groups.extract_if(.., |group| group.is_due(grid)).collect()
    }

    /// Whether support has a cut to look at, or a group to judge again.
    pub fn is_support_due(&self, store: &Store<N>) -> bool {
        store.cuts.as_ref().is_some_and(|cuts| !cuts.is_empty())
            || self.pending_groups.iter().any(|group| group.is_due(&store.grid))
    }
}

impl<const N: usize> PendingGroup<N> {
    fn is_due(&self, grid: &Grid<N>) -> bool {
        self.contacts.iter().any(|contact| grid.is_loaded(contact.awaited))
    }
}

fn with_neighbors<const N: usize>(chunk: ChunkPos<N>) -> impl Iterator<Item = ChunkPos<N>> {
    sides::<N>().map(move |(axis, step)| chunk.step(axis, step)).chain([chunk])
}
