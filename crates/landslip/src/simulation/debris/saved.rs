//! Debris as it is hashed, saved and restored.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::blast::Blast;
use super::{Debris, Sleepers};
use crate::base::error::{self, BadState};
use crate::base::hash::Hasher;
use crate::data::grid::{Band, CellSet, Grid};
use crate::data::material::{Materials, Phase, Renumbering};
use crate::operations::support;
use crate::simulation::dust::{Dust, ParticleState};
use crate::simulation::piece::{Movement, Piece, PieceCells, SavedPiece};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedDebris<const N: usize> {
    pieces: Vec<SavedPiece<N>>,
    next_id: u64,
    blasts: Vec<Blast<N>>,
}

impl<const N: usize> Debris<N> {
    pub fn hash(&self, hasher: &mut Hasher) {
        let Self { pieces, sleepers, next_id, blasts, ground_checked: _, ground_skin: _, stirring: _ } = self;
        hasher.add(&(pieces.iter().map(Piece::digest).collect::<Vec<_>>(), next_id, blasts));
        if !sleepers.is_empty() {
            hasher.add(&sleepers.hash_with(Sleepers::digest));
        }
    }

    pub fn save(&self) -> SavedDebris<N> {
        let Self { pieces: _, sleepers: _, next_id, blasts, ground_checked: _, ground_skin: _, stirring: _ } = self;
        SavedDebris { pieces: self.iter().map(Piece::save).collect(), next_id: *next_id, blasts: blasts.clone() }
    }

    /// Checks debris that was read. Cells that are not solid with the game's materials go on as `dust`, which may leave
    /// a piece in several parts.
    pub fn restore(
        saved: SavedDebris<N>,
        materials: &Materials,
        ids: &Renumbering,
        dust: &mut Dust<N>,
    ) -> Result<Self, BadState> {
        let SavedDebris { pieces, next_id, blasts } = saved;
        error::countable(next_id)?;
        error::possible(blasts.iter().all(Blast::is_possible), "an explosion")?;
        let are_in_order = pieces.is_sorted_by(|a, b| a.id < b.id);
        error::possible(are_in_order && pieces.iter().all(|piece| piece.id.to_bits() < next_id), "debris")?;

        let mut debris = Self { next_id, blasts, ..Self::default() };
        let mut split_off = Vec::new();
        for piece in pieces {
            let mut cells = piece.restore_cells(materials, ids).ok_or(BadState::Impossible("debris"))?;
            shed_what_is_not_solid(&mut cells, &piece.movement, dust);
            let mut parts = support::pieces(&cells, materials).into_iter().map(|part| Piece {
                id: piece.id,
                cells: Arc::new(PieceCells::new(cells.part(&part))),
                movement: piece.movement.clone(),
            });
            if let Some(first) = parts.next() {
                debris.insert(first);
            }
            split_off.extend(parts);
        }
        for mut part in split_off {
            if part.movement.as_tumbling().is_some() {
                part.set_apart();
            }
            debris.add(part);
        }
        Ok(debris)
    }
}

fn shed_what_is_not_solid<const N: usize>(cells: &mut Grid<N>, movement: &Movement<N>, dust: &mut Dust<N>) {
    let mut loose = CellSet::default();
    for (position, chunk) in cells.chunks_in(&cells.reach()) {
        loose.add_any(position, chunk.select(Band::full::<N>(), |phase, _| phase != Phase::Solid));
    }
    let frame = movement.filled_frame();
    for home in loose.cells() {
        dust.particles.push(ParticleState::new(frame.outer_cell(home), movement.velocity(), home, cells.packed(home)));
    }
    cells.clear(&loose);
}
