//! What cannot be judged until more of an infinite world is loaded.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::data::grid::{Band, Bits, ChunkPos, Cuts, Grid, Layout, beside, sides};

/// A cell, as its chunk and index, of something that counts as anchored until `awaited` loads.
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

#[derive(Clone, Default)]
pub(crate) struct Edge<const N: usize> {
    /// The cuts that are in, or touch, a chunk that is not loaded.
    pub parked: Cuts<N>,
    pub doubts: BTreeSet<PendingGroup<N>>,
}

impl<const N: usize> Edge<N> {
    /// Takes the cuts of chunks that are not loaded, and copies those that touch one.
    pub(super) fn park(&mut self, grid: &Grid<N>, cuts: &mut Cuts<N>) {
        cuts.retain(|&chunk, cut| {
            if !grid.is_loaded(chunk) || !grid.at_edge(chunk, cut.cells.band()).is_empty() {
                self.parked.entry(chunk).or_default().add(cut);
            }
            grid.is_loaded(chunk)
        });
    }

    /// Gives back the cuts that waited for a chunk, which is about to be marked as loaded.
    pub fn release(&mut self, grid: &Grid<N>, chunk: ChunkPos<N>, cuts: &mut Cuts<N>) {
        for near in sides::<N>().map(|(axis, step)| chunk.step(axis, step)).chain([chunk]) {
            let Some(cut) = self.parked.get(&near) else { continue };
            let touches = || grid.at_edge(near, cut.cells.band()).iter().any(|(next, _)| *next == chunk);
            if near == chunk || (grid.is_loaded(near) && touches()) {
                cuts.entry(near).or_default().add(cut);
                self.parked.remove(&near);
            }
        }
    }

    /// Takes the solid cells that a chunk has gained, and those beside them, out of the cuts that wait.
    /// They were not there at the cut, so a cut must not join them to its group.
    pub fn heal_around(&mut self, grid: &Grid<N>, chunk: ChunkPos<N>, before: Band) {
        let mut built = grid.chunk(chunk).map(|it| it.solid().to_bits()).unwrap_or_default();
        built.subtract(before);
        for near in sides::<N>().map(|(axis, step)| chunk.step(axis, step)).chain([chunk]) {
            let Some(cut) = self.parked.get_mut(&near) else { continue };
            let mut healed = Bits::default();
            for cell in built.band().indices().map(|index| chunk.cell(index)) {
                let around = beside(cell).chain([cell]);
                for index in around.filter(|&cell| ChunkPos::of_cell(cell) == near).map(Layout::index) {
                    healed.add_cell(index);
                }
            }
            cut.cells.subtract(healed.band());
            cut.anchors.subtract(healed.band());
        }
    }

    pub(super) fn take_due(&mut self, grid: &Grid<N>) -> Vec<PendingGroup<N>> {
        self.doubts.extract_if(.., |doubt| doubt.is_due(grid)).collect()
    }

    pub fn has_due(&self, grid: &Grid<N>) -> bool {
        self.doubts.iter().any(|doubt| doubt.is_due(grid))
    }
}

impl<const N: usize> PendingGroup<N> {
    fn is_due(&self, grid: &Grid<N>) -> bool {
        self.contacts.iter().any(|contact| grid.is_loaded(contact.awaited))
    }
}
