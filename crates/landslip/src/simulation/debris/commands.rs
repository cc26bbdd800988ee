//! How a game adds pieces, and removes them.

use super::Context;
use crate::base::error::{Error, Result};
use crate::base::vector::Vector;
use crate::data::grid::{Grid, Packed};
use crate::data::id::DebrisId;
use crate::data::material::Phase;
use crate::data::settings::Motion;
use crate::data::shape::Placed;
use crate::operations::edit::{Edited, Editor, Rule, Scratch};
use crate::operations::ledger::Removal;
use crate::operations::{query, support};
use crate::simulation::dust::ParticleState;
use crate::simulation::piece::Piece;

/// How the pieces of a stamp start.
#[derive(Clone, Copy)]
pub(crate) enum Spawn<const N: usize> {
    /// Like any that come loose, with this velocity in world units a second.
    Thrown(Vector<N>),
    /// Whole, at rest, and as bodies that never land.
    Persistent,
}

impl<const N: usize> Context<'_, N> {
    /// Brings a stamp's solid cells into the world as pieces, and its other cells as dust.
    pub fn spawn(&mut self, stamp: &Placed<N>, how: Spawn<N>) -> Result<Vec<DebrisId>> {
        let velocity = match how {
            Spawn::Thrown(velocity) => self.flight.velocity(velocity)?,
            Spawn::Persistent => Vector::ZERO,
        };
        let cells = stamp.stamp().ok_or(Error::NotAStamp)?;
        self.store.accounts.add(&cells.validate(&self.store.materials)?);
        let cells = cells.sorted(&self.store.materials);

        let loose = query::select(&cells, stamp, |phase, _| phase != Phase::Solid);
        let particles = loose.cells().map(|cell| ParticleState::new(cell, velocity, cell, cells.packed(cell)));
        self.throw(&particles.collect::<Vec<_>>());

        let mut ids = Vec::new();
        for group in support::pieces(&cells, &self.store.materials) {
            match how {
                Spawn::Thrown(_) => ids.extend(self.launch(cells.part(&group), velocity)),
                Spawn::Persistent => {
                    let mut piece = Piece::new(cells.part(&group));
                    piece.make_rigid().is_persistent = true;
                    ids.push(self.debris.add(piece));
                }
            }
        }
        self.limit_pieces();
        Ok(ids)
    }

    /// Brings the cells of a shape into the world as whole pieces of one solid material.
    pub fn spawn_prop(&mut self, shape: &Placed<N>, contents: Packed, velocity: Vector<N>) -> Result<Vec<DebrisId>> {
        let velocity = self.flight.velocity(velocity)?;
        let materials = self.store.materials.clone();
        let material = materials.of(contents.byte);
        if material.phase != Phase::Solid {
            return Err(material.problem("cannot be a prop, because it is not solid"));
        }
        let (mut cells, mut edited) = (Grid::empty(shape.region), Edited::default());
        Editor::new(&mut cells, &materials, Rule::EVERYTHING, None, &mut edited, &mut Scratch::default())
            .deposit(shape, contents);
        self.store.accounts.add(&edited.added);

        let mut ids = Vec::new();
        for group in support::pieces(&cells, &materials) {
            let mut piece = Piece::new(cells.part(&group));
            piece.movement.push(velocity);
            match self.setup.settings.motion {
                Motion::Fall => {}
                Motion::Rigid => _ = piece.make_rigid(),
                Motion::Tumble | Motion::Vanish => piece.make_tumbling().is_prop = true,
            }
            ids.push(self.debris.add(piece));
        }
        self.limit_pieces();
        Ok(ids)
    }

    pub fn remove(&mut self, id: DebrisId) -> Result<Edited<N>> {
        let index = self.take_hold_of(id)?;
        let piece = self.debris.pieces.remove(index);
        self.store.accounts.remove_grid(Removal::Edit, &piece.cells.grid, &piece.movement.filled_frame());
        Ok(Edited { removed: piece.cells.tally.clone(), ..Edited::default() })
    }
}
