//! Solid dust that has fallen into a heavier liquid. Each particle becomes a piece of one cell, and so floats, drifts
//! and sleeps as any piece does.

use rustc_hash::FxHashSet;

use super::Context;
use crate::data::grid::{Grid, Region};
use crate::data::material::Phase;
use crate::data::settings::{Landing, Motion};
use crate::simulation::piece::Piece;

/// Flotsam is made only while the pieces that are awake are fewer than `max_pieces` over this. A piece costs far more
/// than a particle, and flotsam must never be the reason why one is culled.
const SHARE_OF_CAP: usize = 8;

impl<const N: usize> Context<'_, N> {
    /// `buoyed` are the places of the particles that would float, in order. It returns those that have become pieces.
    pub(super) fn make_flotsam(&mut self, buoyed: &[usize]) -> Vec<usize> {
        let settings = &self.setup.settings;
        // With another landing, a chip that touched the bank would shatter and float by turns.
        if (settings.motion, settings.landing) != (Motion::Tumble, Landing::Rest) {
            return Vec::new();
        }
        let room = (settings.max_pieces as usize / SHARE_OF_CAP).saturating_sub(self.debris.pieces.len());
        let mut taken = FxHashSet::default();
        let alone = buoyed.iter().copied().filter(|&place| taken.insert(self.dust.particles[place].cell()));
        let made = Vec::from_iter(alone.take(room));
        for particle in made.iter().map(|&place| &self.dust.particles[place]) {
            let mut cells = Grid::empty(Region::of_cell(particle.cell()));
            cells.put(particle.cell(), Phase::Solid, particle.contents);
            let mut piece = Piece::new(cells);
            piece.movement.push(particle.velocity);
            piece.make_tumbling().is_flotsam = true;
            self.debris.add(piece);
        }
        made
    }
}
