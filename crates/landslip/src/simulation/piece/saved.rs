//! A piece as it is hashed, saved and sent.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Movement, Piece, PieceCells};
use crate::base::hash;
use crate::data::grid::{ChunkPos, Contents, Grid, Region};
use crate::data::id::DebrisId;
use crate::data::material::{Materials, Phase, Renumbering};
use crate::operations::support;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SavedPiece<const N: usize> {
    pub id: DebrisId,
    /// The record of each chunk of its grid. A correction leaves them out if the follower has the cells.
    chunks: Vec<(ChunkPos<N>, ByteBuf)>,
    pub movement: Movement<N>,
}

impl<const N: usize> Piece<N> {
    pub fn digest(&self) -> u64 {
        let Self { id, cells, movement } = self;
        hash::of(&(id, cells.grid.digest(), movement))
    }

    pub fn save(&self) -> SavedPiece<N> {
        let mut saved = self.save_without_cells();
        for (position, chunk) in self.cells.grid.chunks_in(&self.cells.grid.region()) {
            saved.chunks.push((position, Contents { cells: chunk.clone(), data: None }.encode(position).into()));
        }
        saved
    }

    pub fn save_without_cells(&self) -> SavedPiece<N> {
        let Self { id, cells: _, movement } = self;
        SavedPiece { id: *id, chunks: Vec::new(), movement: movement.clone() }
    }
}

impl<const N: usize> SavedPiece<N> {
    /// Its cells, which need not all be solid with the game's materials. It is `None` if the piece could not have been.
    pub fn restore_cells(&self, materials: &Materials, ids: &Renumbering) -> Option<Grid<N>> {
        let mut cells = Grid::empty(Region::ALL);
        for (position, record) in &self.chunks {
            position.region().validate().ok()?;
            cells.set_chunk(*position, Contents::decode(record, *position, materials, ids)?.cells);
        }
        self.movement.is_possible_for(&cells.reach()).then_some(cells)
    }
}

/// The cells of a piece from a grid that was read, if that is one group of joined solid cells.
pub(crate) fn checked_cells<const N: usize>(grid: &Grid<N>, materials: &Materials) -> Option<Arc<PieceCells<N>>> {
    let grid = grid.copy(grid.filled_region()).ok()?;
    let is_solid = |(id, _)| materials.get(id).is_ok_and(|material| material.phase == Phase::Solid);
    let is_a_piece = grid.tally().iter().all(is_solid) && support::pieces(&grid, materials).len() == 1;
    is_a_piece.then(|| Arc::new(PieceCells::new(grid)))
}
