//! Debris as it is hashed, saved and restored.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::blast::Blast;
use super::shelf::{Bundle, Summary};
use super::{Bystanders, Debris, Shelf, Sleepers};
use crate::base::error::{self, BadState};
use crate::base::hash::Hasher;
use crate::data::grid::{Band, CellSet, Grid};
use crate::data::material::{Materials, Phase, Renumbering};
use crate::operations::support;
use crate::simulation::dust::{Dust, ParticleState};
use crate::simulation::flight::Flight;
use crate::simulation::piece::{Movement, Piece, PieceCells, SavedPiece};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedDebris<const N: usize> {
    pieces: Vec<SavedPiece<N>>,
    next_id: u64,
    blasts: Vec<Blast<N>>,
    /// The pieces of each bundle.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    shelved: Vec<Vec<SavedPiece<N>>>,
    /// One for each bundle.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    summaries: Vec<Summary<N>>,
    #[serde(default, skip_serializing_if = "Bystanders::is_empty")]
    bystanders: Bystanders<N>,
}

impl<const N: usize> Debris<N> {
    pub fn hash(&self, hasher: &mut Hasher) {
        let Self {
            pieces,
            sleepers,
            shelf,
            next_id,
            blasts,
            bystanders,
            ground_checked: _,
            intruders_checked: _,
            soaking_checked: _,
            prints: _,
            vessels: _,
            first_unprinted: _,
            ground_skin: _,
            solvers: _,
            stirring: _,
        } = self;
        hasher.add(&(pieces.iter().map(Piece::digest).collect::<Vec<_>>(), next_id, blasts));
        if !sleepers.is_empty() {
            hasher.add(&sleepers.hash_with(Sleepers::digest));
        }
        if !bystanders.is_empty() {
            hasher.add(&("bystanders", bystanders));
        }
        if !shelf.is_empty() {
            hasher.add(&("shelf", shelf.hash_with(Shelf::digest)));
        }
    }

    pub fn save(&self) -> SavedDebris<N> {
        let Self {
            pieces: _,
            sleepers: _,
            shelf,
            next_id,
            blasts,
            bystanders,
            ground_checked: _,
            intruders_checked: _,
            soaking_checked: _,
            prints: _,
            vessels: _,
            first_unprinted: _,
            ground_skin: _,
            solvers: _,
            stirring: _,
        } = self;
        SavedDebris {
            pieces: self.iter().map(Piece::save).collect(),
            next_id: *next_id,
            blasts: blasts.clone(),
            bystanders: bystanders.clone(),
            shelved: shelf.bundles().map(|bundle| bundle.pieces.clone()).collect(),
            summaries: shelf.bundles().map(|bundle| bundle.summary.clone()).collect(),
        }
    }

    /// Checks debris that was read. Cells that are not solid with the game's materials go on as `dust`, which may leave
    /// a piece in several parts. If the materials are `as_saved`, shelved pieces are checked only when they come back.
    pub fn restore(
        saved: SavedDebris<N>,
        materials: &Materials,
        (ids, as_saved): (&Renumbering, bool),
        flight: &Flight<N>,
        dust: &mut Dust<N>,
    ) -> Result<Self, BadState> {
        let SavedDebris { pieces, next_id, blasts, mut shelved, summaries, bystanders } = saved;
        error::possible(bystanders.is_possible(), "a character's box")?;
        error::countable(next_id)?;
        error::possible(blasts.iter().all(Blast::is_possible), "an explosion")?;
        let lists = || shelved.iter().chain([&pieces]);
        let mut all: Vec<_> = lists().flatten().map(|piece| piece.id.to_bits()).collect();
        all.sort_unstable();
        let are_in_order = lists().all(|list| list.is_sorted_by_key(|piece| piece.id));
        error::possible(are_in_order && all.is_sorted_by(|a, b| a < b) && all.last() < Some(&next_id), "debris")?;
        let can_be_shelved = shelved.iter().flatten().all(|piece| piece.movement.as_tumbling().is_some());
        error::possible(can_be_shelved, "debris")?;

        let mut split_off = Vec::new();
        let mut restore = |piece: SavedPiece<N>| {
            let mut cells = piece.restore_cells(materials, ids).ok_or(BadState::Impossible("debris"))?;
            shed_what_is_not_solid(&mut cells, &piece.movement, flight, dust);
            let mut parts = support::pieces(&cells, materials).into_iter().map(|part| Piece {
                id: piece.id,
                cells: Arc::new(PieceCells::new(cells.part(&part))),
                movement: piece.movement.clone(),
            });
            let first = parts.next();
            split_off.extend(parts);
            Ok::<_, BadState>(first)
        };
        let mut debris = Self { next_id, blasts, bystanders, ..Self::default() };
        for piece in pieces {
            if let Some(piece) = restore(piece)? {
                debris.insert(piece);
            }
        }
        if as_saved && summaries.len() == shelved.len() {
            for (pieces, summary) in shelved.drain(..).zip(summaries) {
                let bundle = Bundle { pieces, summary };
                error::possible(bundle.is_possible(), "debris")?;
                debris.shelf.add(bundle);
            }
        }
        for bundle in shelved {
            let pieces: Vec<_> =
                bundle.into_iter().filter_map(|it| restore(it).transpose()).collect::<Result<_, _>>()?;
            debris.shelf.put(&pieces);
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

fn shed_what_is_not_solid<const N: usize>(
    cells: &mut Grid<N>,
    movement: &Movement<N>,
    flight: &Flight<N>,
    dust: &mut Dust<N>,
) {
    let mut loose = CellSet::default();
    for (position, chunk) in cells.chunks_in(&cells.reach()) {
        loose.add_any(position, chunk.select(Band::full::<N>(), |phase, _| phase != Phase::Solid));
    }
    let frame = movement.filled_frame();
    for home in loose.cells() {
        let cell = flight.nearest_with_room(frame.outer_cell(home));
        dust.particles.push(ParticleState::new(cell, movement.velocity(), home, cells.packed(home)));
    }
    cells.clear(&loose);
}
