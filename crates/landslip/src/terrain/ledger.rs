//! Where every cell is.

use super::Terrain;
use crate::data::material::{MaterialId, Tally};

/// Where a terrain's cells came from, and who owns them.
///
/// What came and went is counted as it happens and the last three from the cells themselves, so
/// [`is_balanced`](Self::is_balanced) is a real check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ledger {
    /// The cells that it was made with, or had at [`Terrain::mark_start`].
    pub start: Tally,
    /// The cells that have come into the world since.
    pub added: Tally,
    /// The cells that have left it.
    pub removed: Tally,
    /// The cells that have come with the chunks of an infinite world, each time that one did.
    pub loaded: Tally,
    /// The cells that have gone with them.
    pub unloaded: Tally,
    /// The cells in the terrain's grid.
    pub terrain: Tally,
    /// The cells in pieces of debris.
    pub debris: Tally,
    /// The cells flying as dust.
    pub particles: Tally,
}

/// One material's line of the [`Ledger`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is that of the ledger")]
pub struct Balance {
    pub start: u64,
    pub added: u64,
    pub removed: u64,
    pub loaded: u64,
    pub unloaded: u64,
    pub terrain: u64,
    pub debris: u64,
    pub particles: u64,
}

impl Balance {
    /// The cells in the terrain, in debris and in dust together.
    pub fn present(&self) -> u64 {
        self.terrain + self.debris + self.particles
    }
}

impl Ledger {
    /// The figures of one material.
    pub fn balance(&self, material: MaterialId) -> Balance {
        let [start, added, removed, loaded, unloaded, terrain, debris, particles] =
            self.columns().map(|tally| tally.count(material));
        Balance { start, added, removed, loaded, unloaded, terrain, debris, particles }
    }

    /// The figures of each material that has occurred, in the order of the ids.
    pub fn balances(&self) -> Vec<(MaterialId, Balance)> {
        sum(self.columns()).iter().map(|(material, _)| (material, self.balance(material))).collect()
    }

    /// Whether `start + added - removed + loaded - unloaded = terrain + debris + particles` for each
    /// material. It always is.
    pub fn is_balanced(&self) -> bool {
        sum([&self.start, &self.added, &self.loaded]) == sum([&self.removed, &self.unloaded, &self.present()])
    }

    pub(super) fn present(&self) -> Tally {
        sum([&self.terrain, &self.debris, &self.particles])
    }

    fn columns(&self) -> [&Tally; 8] {
        [
            &self.start,
            &self.added,
            &self.removed,
            &self.loaded,
            &self.unloaded,
            &self.terrain,
            &self.debris,
            &self.particles,
        ]
    }
}

fn sum<'a>(tallies: impl IntoIterator<Item = &'a Tally>) -> Tally {
    let mut all = Tally::default();
    tallies.into_iter().for_each(|tally| all.merge(tally));
    all
}

impl<const N: usize> Terrain<N> {
    pub(super) fn restart_ledger(&mut self) {
        self.start = self.ledger().present();
        let store = &mut self.store;
        (store.added, store.removed, store.loaded, store.unloaded) = Default::default();
    }

    /// Counts every cell in the world. It costs a pass over the chunks of mixed materials.
    pub fn ledger(&self) -> Ledger {
        Ledger {
            start: self.start.clone(),
            added: self.store.added.clone(),
            removed: self.store.removed.clone(),
            loaded: self.store.loaded.clone(),
            unloaded: self.store.unloaded.clone(),
            terrain: self.grid().tally(),
            debris: sum(self.debris.pieces.iter().map(|piece| &piece.body.materials)),
            particles: self.dust.tally(),
        }
    }
}
