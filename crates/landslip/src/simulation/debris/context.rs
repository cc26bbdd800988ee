//! What debris and dust move in, and their steps of a tick.

use super::{Debris, occupancy};
use crate::base::random::Random;
use crate::data::material::MaterialFilter;
use crate::operations::edit::Store;
use crate::simulation::dust::{Dust, Landings, ParticleState};
use crate::simulation::event::Events;
use crate::simulation::flight::Flight;
use crate::simulation::momentum::Momentum;
use crate::simulation::piece::Piece;
use crate::simulation::setup::{Purpose, Setup};

/// Dust gets out from under a tumbling piece that has been still for this many ticks.
const STILL_TICKS: u32 = 4;

/// All that a step of debris may read or change. Cells pass between the three owners here, and nowhere else.
pub(crate) struct Context<'a, const N: usize> {
    pub store: &'a mut Store<N>,
    pub momentum: &'a mut Momentum<N>,
    pub debris: &'a mut Debris<N>,
    pub dust: &'a mut Dust<N>,
    pub events: &'a mut Events<N>,
    pub setup: &'a Setup<N>,
    pub flight: Flight<N>,
    /// What stops a piece.
    pub blockers: MaterialFilter,
    pub tick: u64,
}

impl<const N: usize> Context<'_, N> {
    /// Moves the pieces for a tick, and then the particles.
    /// Those that flow has `thrown` are where the tick leaves them already.
    pub fn step(&mut self, thrown: Vec<ParticleState<N>>) {
        self.dust.arriving = thrown;
        let landed = self.move_pieces();
        self.make_way_for_changes();
        self.move_dust(&landed);
        let arriving = std::mem::take(&mut self.dust.arriving);
        self.throw(&arriving);
        self.make_way_for_changes();
        self.evict_intruders();
    }

    /// Returns the pieces that have landed, as they lie.
    fn move_pieces(&mut self) -> Vec<Piece<N>> {
        let particles_before = self.dust.particles.len();
        let mut landed = self.move_tumbling_pieces();
        if self.debris.pieces.iter().any(|piece| piece.movement.as_tumbling().is_none()) {
            self.make_way_for_changes();
            landed.extend(self.move_falling_pieces());
            landed.extend(self.judge_rigid_pieces());
        }
        if self.dust.particles.len() > particles_before {
            self.limit_dust();
        }
        self.limit_pieces();
        landed
    }

    fn move_dust(&mut self, landed: &[Piece<N>]) {
        if self.dust.particles.is_empty() {
            return;
        }
        let random = self.random(Purpose::Rolling);
        // A cell of rubble inside a piece would bring the piece down in mid-air.
        let taken = self.debris.occupancy();
        let Landings { drops, mut perched, buoyed } =
            self.dust.fly(self.store, self.momentum, &self.flight, random, &taken, occupancy(landed));
        for (cell, velocity) in drops.into_iter().filter(|_| self.setup.settings.flow) {
            self.momentum.land(cell, velocity);
        }

        drop(taken);
        let afloat = self.make_flotsam(&buoyed);
        self.dust.remove(&afloat);
        for place in &mut perched {
            *place -= afloat.partition_point(|gone| gone < place);
        }
        self.perch(&perched);
        // A particle inside a body that rests and does not land would wait there for ever.
        let resting = self.debris.pieces.iter().filter(|piece| {
            piece.movement.still_ticks() > self.flight.rest_ticks
                || piece.movement.as_tumbling().is_some_and(|tumbling| tumbling.stillness.ticks() > STILL_TICKS)
        });
        if resting.clone().next().is_some() || !self.debris.sleepers.is_empty() {
            let in_body = occupancy(resting);
            let is_covered = |cell| in_body(cell) || self.debris.is_under_sleeper(cell);
            self.dust.clear_out_of(self.store, &self.flight, is_covered, self.debris.occupancy());
        }
        self.events.report_left(&mut self.store.accounts);
    }

    pub(super) fn random(&self, purpose: Purpose) -> Random {
        self.setup.random(purpose, self.tick)
    }
}
