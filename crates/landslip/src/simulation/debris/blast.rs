//! What an explosion does: it carves, scorches, throws dust and pushes pieces.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use super::Context;
use crate::base::error::Result;
use crate::base::math;
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::material::{Phase, Tally};
use crate::data::shape::Shape;
use crate::operations::edit::{self, Brush, Crater, Edited, Explosion};
use crate::operations::ledger::Removal;
use crate::operations::paint::Painter;
use crate::simulation::dust::ParticleState;
use crate::simulation::piece::Piece;
use crate::simulation::setup::Purpose;

/// The push of an explosion, in cells and ticks.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Blast<const N: usize> {
    center: Vector<N>,
    radius: f64,
    speed: f64,
}

impl<const N: usize> Blast<N> {
    /// Whether a blast that was read is one that an explosion could have left.
    pub(super) fn is_possible(&self) -> bool {
        math::are_moderate(&self.center[..])
            && math::are_moderate(&[self.radius, self.speed])
            && self.radius.is_sign_positive()
    }

    fn push(&self, piece: &mut Piece<N>, weight: f64) {
        let region = piece.region();
        let nearest = Vector::from_fn(|axis| self.center[axis].clamp(region.min[axis].into(), region.max[axis].into()));
        let strength = edit::falloff(nearest.distance(self.center), self.radius);
        if strength > 0.0 {
            // A piece that is heavier than the ball full of water gets less of the speed.
            let ball = PI * self.radius * self.radius * if N == 2 { 1.0 } else { 4.0 / 3.0 * self.radius };
            let speed = self.speed * strength * (ball / weight).min(1.0);
            piece.movement.push(edit::outward(piece.center() - self.center) * speed);
        }
    }

    /// A particle goes outward and, as the ground is in its way otherwise, mostly up.
    fn particle_velocity(&self, cell: IVector<N>, random: &mut Random) -> Vector<N> {
        let outward = (cell.center() - self.center) * (1.0 / self.radius.max(1.0));
        let mut direction = outward.map(|part| part + 0.3 * random.signed());
        direction[Y] = 0.5 * direction[Y].abs() + 0.4 + 0.3 * random.signed();
        direction * (self.speed * (0.7 + 0.3 * random.signed()))
    }
}

impl<const N: usize> Context<'_, N> {
    /// Sets off an explosion, and returns the cells that it took from the terrain and from pieces.
    pub fn explode(&mut self, explosion: &Explosion<N>, crater: &Crater<N>) -> Result<Edited<N>> {
        let brush =
            Brush::new(Shape::ball(explosion.center, explosion.radius)).with_power(explosion.power).list_cells();
        let rule = brush.rule()?;
        let ball = brush.shape.place(&self.setup.space, &self.flight.terrain)?;
        ball.region.validate_edit()?;

        let mut edited = self.store.transfer(rule, |editor| editor.carve(&ball));
        edited.merge(self.take_from_pieces(&brush.shape, &ball.region, rule));
        if crater.rim > 0.0 {
            let painter = Painter { materials: &self.store.materials, seed: self.setup.settings.seed };
            edit::scorch(&mut self.store.grid, painter.materials, crater, |cell, old| painter.color(cell, old));
        }

        let blast = Blast { center: crater.center, radius: crater.radius, speed: self.flight.speed(explosion.speed) };
        let mut random = self.random(Purpose::Explosion).at(crater.center.floor());
        let (mut particles, mut destroyed) = (Vec::new(), Tally::default());
        for (cell, contents) in std::mem::take(&mut edited.removed_cells) {
            let (cell, contents) = (Vector(cell), contents.pack()?);
            let splashes = matches!(self.store.materials.of(contents.byte).phase, Phase::Powder | Phase::Liquid);
            if splashes || random.signed() < 2.0 * explosion.dust - 1.0 {
                particles.push(ParticleState::new(cell, blast.particle_velocity(cell, &mut random), cell, contents));
            } else {
                destroyed.add(contents.byte, 1u32);
            }
        }
        self.store.accounts.remove(Removal::Edit, &destroyed);
        self.throw(&particles);
        self.push_pieces(&[blast], 0);
        self.debris.blasts.push(blast);
        Ok(edited)
    }

    /// Lets the explosions since the last tick push what they have cut loose: the pieces from `first_id` on.
    pub fn spend_blasts(&mut self, first_id: u64) {
        let blasts = std::mem::take(&mut self.debris.blasts);
        self.push_pieces(&blasts, first_id);
    }

    fn push_pieces(&mut self, blasts: &[Blast<N>], first_id: u64) {
        for piece in self.debris.pieces.iter_mut().rev().take_while(|piece| piece.id.to_bits() >= first_id) {
            let weight = piece.cells.weight(&self.store.materials);
            for blast in blasts {
                blast.push(piece, weight);
            }
        }
    }
}
