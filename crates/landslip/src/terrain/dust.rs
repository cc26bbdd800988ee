//! Throwing dust, and its step of a tick.

use super::{Purpose, Terrain};
use crate::base::vector::{IVector, Vector};
use crate::simulation::debris::{self, Piece};
use crate::simulation::dust::ParticleState;

impl<const N: usize> Terrain<N> {
    /// Sets `count` particles flying. Those that the cap has no room for come to rest at once.
    pub(super) fn throw(&mut self, grains: impl Iterator<Item = ParticleState<N>>, count: u64) {
        self.dust.throw(grains, count, self.settings.max_particles);
        self.limit_dust();
    }

    /// Turns a piece to dust, which may pass the cap until it is [limited](Self::limit_dust). `velocity` is given each
    /// cell of the terrain.
    pub(super) fn crumble(&mut self, piece: &Piece<N>, mut velocity: impl FnMut(IVector<N>) -> Vector<N>) {
        let frame = piece.filled_frame();
        let grains = piece.body.grid.iter_packed().map(|(home, contents)| {
            let cell = frame.outer_cell(home);
            ParticleState::new(cell.center(), velocity(cell), home, contents)
        });
        self.dust.throw(grains, piece.body.cells, self.settings.max_particles);
    }

    /// Brings the particles that are past the cap to rest.
    pub(super) fn limit_dust(&mut self) {
        if self.dust.grains.len() <= self.settings.max_particles as usize {
            return;
        }
        let (flight, random) = (self.flight(), self.random(Purpose::Rolling));
        let taken = debris::occupancy(&self.debris.pieces);
        let left = self.dust.limit_to(self.settings.max_particles, &mut self.store, &flight, random, taken);
        self.report_left(left);
    }

    pub(super) fn move_dust(&mut self, landed: &[Piece<N>]) {
        if self.dust.grains.is_empty() {
            return;
        }
        let (flight, random) = (self.flight(), self.random(Purpose::Rolling));
        // A cell of rubble inside a piece would bring it down in mid-air.
        let taken = debris::occupancy(&self.debris.pieces);
        let left = self.dust.fly(&mut self.store, &flight, random, &taken, debris::occupancy(landed));

        // Dust in a body that rests and does not land would wait there for ever.
        let rest = self.rest_ticks();
        let parked = self.debris.pieces.iter().filter(|it| it.rigid.as_ref().is_some_and(|it| it.still_ticks > rest));
        if parked.clone().next().is_some() {
            self.dust.clear_out_of(&mut self.store, debris::occupancy(parked), &taken);
        }
        drop(taken);
        self.report_left(left);
    }
}
