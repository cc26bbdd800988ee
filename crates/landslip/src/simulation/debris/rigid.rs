//! Pieces that a physics engine moves: what it reports of them, and when their flight is over.

use super::Context;
use super::landing::{Ending, Touchdown};
use super::laying::Bed;
use crate::base::error::{Error, Result};
use crate::base::vector::{Vector, Y};
use crate::data::id::DebrisId;
use crate::data::material::MaterialFilter;
use crate::data::settings::Landing;
use crate::simulation::piece::{BodyState, Movement, Piece};

impl<const N: usize> Context<'_, N> {
    /// Takes the moves of a physics engine. If one is wrong, none is taken.
    pub fn move_bodies(&mut self, states: &[(DebrisId, BodyState<N>)]) -> Result<()> {
        let mut checked = Vec::with_capacity(states.len());
        for (id, state) in states {
            self.debris.get(*id).ok_or(Error::StaleDebris { number: id.to_bits() })?;
            checked.push((*id, state.in_cells(&self.setup.space, &self.flight)?, state));
        }
        self.wake(states.iter().map(|&(id, _)| id));
        self.make_way();
        for (id, (transform, velocity), state) in checked {
            let Some(index) = self.debris.find(id) else { continue };
            let mut angular_velocity = Vector(state.spin) * self.setup.settings.tick_length;
            if N == 2 {
                angular_velocity = Vector([0.0, 0.0, angular_velocity[2]]);
            }
            let piece = &mut self.debris.pieces[index];
            let cells = piece.cells.grid.region();
            let rigid = piece.make_rigid();
            rigid.move_to(transform, (velocity, angular_velocity), &cells, self.flight.rest_ticks);
            rigid.hardest_knock = rigid.hardest_knock.max(self.flight.speed(state.knock));
            rigid.is_grounded = state.is_grounded;
        }
        self.follow_moves();
        let thrown = std::mem::take(&mut self.dust.arriving);
        self.throw(&thrown);
        Ok(())
    }

    pub fn set_persistent(&mut self, id: DebrisId, is_persistent: bool) -> Result<()> {
        let index = self.take_hold_of(id)?;
        let piece = &mut self.debris.pieces[index];
        if is_persistent != piece.movement.is_persistent() {
            let rigid = piece.make_rigid();
            rigid.is_persistent = is_persistent;
            rigid.hardest_knock = 0.0;
            rigid.wake();
        }
        Ok(())
    }

    /// The rigid pieces' part of a tick. Returns those that have landed, as they lie.
    pub(super) fn judge_rigid_pieces(&mut self) -> Vec<Piece<N>> {
        let mut bodies = Vec::new();
        for piece in &mut self.debris.pieces {
            if let Movement::Rigid(rigid) = &mut piece.movement {
                rigid.tick();
                bodies.push((piece.region().min[Y], piece.id));
            }
        }
        // Lowest first, so that a heap lands in one tick.
        bodies.sort_unstable();
        let blockers = self.blockers.solids_among(&self.store.materials);
        let mut landed = Vec::new();
        for (_, id) in bodies {
            if let Some(index) = self.debris.find(id)
                && let Some(ending) = self.rigid_ending(index, &blockers)
            {
                let piece = self.debris.pieces.remove(index);
                landed.extend(self.end_flight(piece, ending));
            }
        }
        landed
    }

    /// Why a rigid piece flies no further, or `None` if it stays a body.
    fn rigid_ending(&mut self, index: usize, blockers: &MaterialFilter) -> Option<Ending<N>> {
        let piece = &self.debris.pieces[index];
        let rigid = piece.movement.as_rigid()?;
        if rigid.is_persistent {
            return None;
        }
        if let Some(side) = self.flight.side_left(&piece.region()) {
            return Some(Ending::Left(side));
        }
        if piece.waits(&self.store.grid) {
            self.debris.pieces[index].movement.restart_rest();
            return None;
        }

        let speed = rigid.hardest_knock;
        let may_shatter = matches!(self.setup.settings.landing, Landing::Shatter | Landing::Auto);
        let is_hard = may_shatter && speed > 0.0 && speed >= self.flight.hard_knock;
        if is_hard && self.can_shatter(piece) {
            let velocity = rigid.velocity.horizontal() + Vector::vertical(-speed);
            return Some(Ending::Knocked(Touchdown { point: piece.center(), velocity, speed }));
        }

        // Laying is costly, so a piece that cannot be laid is tried again only after another rest time.
        if !(rigid.is_grounded && rigid.still_ticks.is_multiple_of(self.flight.rest_ticks)) {
            return None;
        }
        let laid = Bed::new(&self.store.grid, blockers, self.flight.room.min[Y]).lay(piece)?;
        Some(Ending::Rested { laid: Box::new(laid), speed })
    }
}
