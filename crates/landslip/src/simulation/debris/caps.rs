//! Turning cells to dust, and keeping pieces and particles within their caps.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::{Context, Debris};
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{ChunkPos, Grid};
use crate::data::material::Materials;
use crate::operations::objects;
use crate::simulation::dust::ParticleState;
use crate::simulation::event::TerrainEvent;
use crate::simulation::piece::Piece;
use crate::simulation::setup::Purpose;

impl<const N: usize> Context<'_, N> {
    /// Brings the particles, and then the pieces, within their caps.
    pub fn apply_caps(&mut self) {
        self.limit_dust();
        self.limit_pieces();
    }

    /// Whether cells that break off something that tumbles are too few to be worth a body.
    pub(super) fn is_crumb(&self, cells: &Grid<N>) -> bool {
        let is_destructible = |(id, _)| self.store.materials.get(id).is_ok_and(|material| material.destructible);
        self.setup.settings.breaking
            && cells.cell_count() < 1 << N
            && cells.tally().iter().all(is_destructible)
            && objects::cells_of(cells).next().is_none()
    }

    /// Sets particles flying. Those that the cap has no room for come to rest at once.
    pub fn throw(&mut self, particles: &[ParticleState<N>]) {
        self.dust.throw(particles.iter().copied(), particles.len() as u64, self.setup.settings.max_particles);
        self.limit_dust();
    }

    /// Turns a piece to dust, which may pass the cap until it is [limited](Self::limit_dust). `velocity` is given the
    /// cell of the terrain that each particle starts in.
    pub(super) fn crumble(&mut self, piece: &Piece<N>, mut velocity: impl FnMut(IVector<N>) -> Vector<N>) {
        let frame = piece.movement.filled_frame();
        let particles = piece.cells.grid.iter_packed().map(|(home, contents)| {
            let cell = self.flight.nearest_with_room(frame.outer_cell(home));
            ParticleState::new(cell, velocity(cell), home, contents)
        });
        self.dust.throw(particles, piece.cells.count, self.setup.settings.max_particles);
    }

    /// Brings the particles that are past the cap to rest.
    pub(super) fn limit_dust(&mut self) {
        let limit = self.setup.settings.max_particles;
        if self.dust.particles.len() <= limit as usize {
            return;
        }
        self.debris.refresh_imprint(self.store, self.dust, &self.flight);
        let surplus = self.dust.particles.split_off(limit as usize);
        self.bring_down(surplus);
    }

    /// Brings the dust in some chunks to rest before they unload. It would hang there, and pile up as a viewer travels.
    pub fn bring_down_dust_in(&mut self, chunks: &[ChunkPos<N>]) {
        if chunks.is_empty() || !self.flight.has_momentum {
            return;
        }
        let chunks: FxHashSet<_> = chunks.iter().collect();
        let is_left = |particle: &ParticleState<N>| chunks.contains(&ChunkPos::of_cell(particle.cell()));
        if self.dust.particles.iter().any(is_left) {
            self.debris.refresh_imprint(self.store, self.dust, &self.flight);
            let left = self.dust.particles.extract_if(.., |particle| is_left(particle)).collect();
            self.bring_down(left);
        }
    }

    fn bring_down(&mut self, particles: Vec<ParticleState<N>>) {
        let random = self.random(Purpose::Rolling);
        self.dust.bring_down(particles, self.store, &self.flight, random, self.debris.occupancy());
        self.events.report_left(&mut self.store.accounts);
    }

    /// Turns the smallest pieces to dust until there are no more than the settings allow.
    pub(super) fn limit_pieces(&mut self) {
        let culled = self.debris.take_smallest(self.setup.settings.max_pieces as usize, &self.store.materials);
        for piece in &culled {
            self.crumble(piece, |_| piece.movement.velocity());
            self.events.push(TerrainEvent::Culled { debris: piece.id });
        }
        if !culled.is_empty() {
            self.limit_dust();
        }
    }
}

impl<const N: usize> Debris<N> {
    /// Takes out the smallest pieces, and of equal ones the newest, until `keep` are left or all
    /// the rest are kept for a game or have indestructible cells.
    fn take_smallest(&mut self, keep: usize, materials: &Materials) -> Vec<Piece<N>> {
        if self.pieces.len() <= keep {
            return Vec::new();
        }
        // Waking a large pile must not turn it to dust.
        let counts = |piece: &Piece<N>| !piece.movement.as_tumbling().is_some_and(|tumbling| tumbling.has_slept);
        let may_go =
            |piece: &Piece<N>| counts(piece) && !piece.movement.is_kept() && piece.cells.is_destructible(materials);
        let rank = |piece: &Piece<N>| (may_go(piece), Reverse(piece.cells.count), piece.id);
        let mut ranks: Vec<_> = self.pieces.iter().filter(|piece| counts(piece)).map(rank).collect();
        if ranks.len() <= keep {
            return Vec::new();
        }
        let first_out = *ranks.select_nth_unstable(keep).1;
        self.pieces.extract_if(.., |piece| may_go(piece) && rank(piece) >= first_out).collect()
    }
}
