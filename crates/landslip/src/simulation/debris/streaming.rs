//! Pieces go to the shelf when their chunks unload, and come back when those load.
//!
//! An island goes only when no chunk that it lies in or on is loaded, and comes back whole when one is. So no part of
//! it can be woken without the rest.

use super::Context;
use super::sleepers::chunks_around;
use crate::data::grid::{ChunkPos, Region};
use crate::data::id::DebrisId;
use crate::data::material::Tally;
use crate::simulation::piece::{Manifold, Piece};

/// Two surfaces that bore on each other have parted if they are this many cells apart.
const PARTED: f64 = 2.0;

/// Pieces that are off the shelf for the length of an edit.
pub(crate) struct Loan {
    ids: Vec<DebrisId>,
    cells: Tally,
    /// A piece from this id on may be a part of one of them.
    first_new_id: u64,
}

impl<const N: usize> Context<'_, N> {
    /// Has the pieces follow the chunks that have just been loaded and unloaded.
    pub fn stream(&mut self, loaded: &[ChunkPos<N>], unloaded: &[ChunkPos<N>]) {
        let (ids, cells) = self.bring_back(self.debris.shelf.in_chunks(loaded.iter().copied()));
        self.store.accounts.load(&cells);
        // Cuts in its ground are found as any others are, since loading a chunk counts as changing it.
        let has_lost_a_prop = |id: &DebrisId| self.debris.sleepers.get(*id).is_some_and(|it| self.has_lost_a_prop(it));
        self.disturb(ids.into_iter().filter(has_lost_a_prop).collect());

        if !unloaded.is_empty() {
            let asleep = unloaded.iter().flat_map(|&chunk| self.debris.sleepers.in_chunk(chunk));
            let woken = self.debris.pieces.iter().filter(|piece| piece.movement.has_slept());
            let cells = self.put_away(asleep.map(|sleeper| &sleeper.piece).chain(woken).map(|it| it.id).collect());
            self.store.accounts.unload(&cells);
        }
    }

    /// Takes the pieces in a region off the shelf, until they are [given back](Self::give_back).
    pub fn borrow_shelved(&mut self, region: &Region<N>) -> Loan {
        let (ids, cells) = self.bring_back(self.debris.shelf.in_region(region));
        Loan { ids, cells, first_new_id: self.debris.next_id }
    }

    /// Shelves what an edit has left of some borrowed pieces. An edit that was refused leaves no trace in the ledger.
    pub fn give_back(&mut self, Loan { mut ids, cells, first_new_id }: Loan, was_edited: bool) {
        if ids.is_empty() {
            return;
        }
        let new = self.debris.pieces.iter().filter(|piece| piece.id.to_bits() >= first_new_id);
        ids.extend(new.filter(|piece| piece.movement.as_tumbling().is_some()).map(|piece| piece.id));
        let left = self.put_away(ids);
        if was_edited {
            self.store.accounts.load(&cells);
            self.store.accounts.unload(&left);
        }
    }

    /// Returns the pieces of some bundles, and their cells.
    fn bring_back(&mut self, names: Vec<DebrisId>) -> (Vec<DebrisId>, Tally) {
        let (mut ids, mut cells) = (Vec::new(), Tally::default());
        for name in names {
            let Some(bundle) = self.debris.shelf.take(name) else { continue };
            for piece in bundle.open(&self.store.materials) {
                ids.push(piece.id);
                cells += &piece.cells.tally;
                if piece.movement.is_asleep() {
                    self.debris.sleepers.insert(piece);
                } else {
                    self.debris.insert(piece);
                }
            }
        }
        (ids, cells)
    }

    /// Shelves those of some pieces that are out of reach, each with its island, and returns their cells.
    fn put_away(&mut self, ids: Vec<DebrisId>) -> Tally {
        let first_of_island = |&id: &DebrisId| self.debris.sleepers.island_of(id).first().copied().unwrap_or(id);
        let mut firsts: Vec<_> = ids.iter().map(first_of_island).collect();
        firsts.sort_unstable();
        firsts.dedup();

        let mut cells = Tally::default();
        for first in firsts {
            let island = match self.debris.sleepers.island_of(first) {
                [] => vec![first],
                island => island.to_vec(),
            };
            let mut chunks = island.iter().filter_map(|&id| self.debris.get(id)).flat_map(chunks_around);
            if chunks.any(|chunk| self.store.grid.is_loaded(chunk)) {
                continue;
            }
            drop(chunks);
            let pieces: Vec<_> = island.into_iter().filter_map(|id| self.debris.remove(id)).collect();
            cells += &self.debris.shelf.put(&pieces);
        }
        cells
    }

    /// Whether a piece lay on one of another island, such as a lift, that has moved or gone while it was away.
    fn has_lost_a_prop(&self, piece: &Piece<N>) -> bool {
        let has_parted = |manifold: &Manifold<N>| {
            let Some(id) = manifold.other.filter(|&id| self.debris.shelf.get(id).is_none()) else { return false };
            let mut bearing = manifold.points.iter().filter(|point| point.normal_impulse > 0.0);
            let Some(other) = self.debris.get(id) else { return bearing.next().is_some() };
            let (own, others) = (piece.movement.frame(), other.movement.frame());
            bearing.any(|point| {
                let ([on_piece, on_other], _) = point.placed(&own, &others);
                on_piece.distance(on_other) > PARTED
            })
        };
        piece.movement.as_tumbling().is_some_and(|tumbling| tumbling.manifolds.iter().any(has_parted))
    }
}
