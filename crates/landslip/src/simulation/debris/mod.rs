//! Debris: all the loose pieces, and what happens to them.
//!
//! [`Debris`] is the state. Each step that changes it is a method of [`Context`], in the file of its name.

mod blast;
mod caps;
mod commands;
mod context;
mod detach;
mod fall;
mod landing;
mod laying;
mod resting;
mod rigid;
mod saved;
mod split;

use rustc_hash::FxHashMap;

use blast::Blast;
pub(crate) use commands::Spawn;
pub(crate) use context::Context;
pub(crate) use saved::SavedDebris;

use super::flight::Flight;
use super::piece::Piece;
use crate::base::error::{Error, Result};
use crate::base::vector::IVector;
use crate::data::grid::{ChunkPos, Grid};
use crate::data::id::DebrisId;
use crate::data::material::Tally;

#[derive(Clone, Default)]
pub(crate) struct Debris<const N: usize> {
    /// In the order of their ids.
    pub pieces: Vec<Piece<N>>,
    /// Ids count up and are never given out twice, so a stale one names nothing.
    pub next_id: u64,
    /// The explosions since the last tick, which have yet to push what they cut loose.
    pub blasts: Vec<Blast<N>>,
}

impl<const N: usize> Debris<N> {
    /// Where a piece is in [`Self::pieces`].
    pub fn find(&self, id: DebrisId) -> Option<usize> {
        self.pieces.binary_search_by_key(&id, |piece| piece.id).ok()
    }

    pub fn get(&self, id: DebrisId) -> Option<&Piece<N>> {
        self.find(id).map(|index| &self.pieces[index])
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        for piece in &self.pieces {
            tally += &piece.cells.tally;
        }
        tally
    }

    /// Whether every piece lies still, waits for a chunk to load, or is a persistent one that has left the terrain.
    pub fn is_at_rest(&self, grid: &Grid<N>, flight: &Flight<N>) -> bool {
        self.pieces.iter().all(|piece| {
            piece.movement.still_ticks() >= flight.rest_ticks
                || (piece.movement.is_persistent() && flight.side_left(&piece.region()).is_some())
                || piece.waits(grid)
        })
    }

    /// Like [`Self::find`], for an id that a game gave.
    fn index_of(&self, id: DebrisId) -> Result<usize> {
        self.find(id).ok_or(Error::StaleDebris { number: id.to_bits() })
    }

    /// Gives a piece the next id.
    fn add(&mut self, piece: Piece<N>) -> DebrisId {
        let id = DebrisId::from_bits(self.next_id);
        self.next_id += 1;
        self.pieces.push(Piece { id, ..piece });
        id
    }
}

/// A test of whether any of some pieces fills a cell of the terrain.
fn occupancy<'a, const N: usize>(pieces: impl IntoIterator<Item = &'a Piece<N>>) -> impl Fn(IVector<N>) -> bool {
    let mut by_chunk: FxHashMap<ChunkPos<N>, Vec<_>> = FxHashMap::default();
    for piece in pieces {
        let frame = piece.movement.filled_frame();
        for region in piece.cells.footprint.regions().map(|region| frame.outer_region(&region)) {
            for chunk in region.chunks() {
                by_chunk.entry(chunk).or_default().push((region, frame, &piece.cells.grid));
            }
        }
    }
    move |cell| {
        let mut near = by_chunk.get(&ChunkPos::of_cell(cell)).into_iter().flatten();
        near.any(|(region, frame, grid)| region.contains(cell) && grid.packed(frame.inner_cell(cell)).byte != 0)
    }
}
