//! A piece in powder. Powder bears a piece that is slow, and gives way to one that has the energy to push it aside.

use super::Context;
use crate::base::vector::Vector;
use crate::data::grid::{Bits, Frame, Probe};
use crate::data::material::{MaterialFilter, Phase};
use crate::simulation::piece::Piece;

/// To push a grain aside takes as much as to lift it by this many cells, and to give it the piece's speed.
const BEARING: f64 = 300.0;
/// A piece that is slower than after a fall of this many cells makes no dent.
const LEAST_DROP: f64 = 2.0;

impl<const N: usize> Context<'_, N> {
    /// Takes from a tumbling piece the energy that the grains in its way will cost, if it has that much. Returns whether
    /// there is powder near that is to stop it instead.
    pub(super) fn plough(&mut self, index: usize, inertia: f64) -> bool {
        let piece = &self.debris.pieces[index];
        let Some(tumbling) = piece.movement.as_tumbling() else { return false };
        let (velocity, speed) = (tumbling.velocity, tumbling.velocity.length());
        let swing = tumbling.angular_velocity.length() * piece.cells.radius_about(tumbling.origin);
        let near = piece.region().grown((speed + swing).min(1e3) as i32 + 2).intersection(&self.store.grid.reach());
        if !Probe::new(&self.store.grid, &self.yielding_blockers()).has_any(&near) {
            return false;
        }
        let gravity = self.flight.weighing_gravity;
        if speed * speed < 2.0 * gravity * LEAST_DROP {
            return true;
        }
        // It goes as much of its way as it can pay for.
        for share in [1.0, 0.5, 0.25] {
            let way = (velocity * share).at_most(self.flight.terminal_speed);
            let grains = self.mass_of_grains(piece, way);
            let left = speed * speed - grains * (2.0 * BEARING * gravity + speed * speed) / inertia;
            if grains == 0.0 && share < 1.0 {
                break;
            }
            if left > 0.0 {
                if grains > 0.0 {
                    self.debris.pieces[index].make_tumbling().velocity = way.at_most(left.sqrt());
                }
                return false;
            }
        }
        true
    }

    /// The mass of the powder at rest that a piece would be in, if it went this way.
    fn mass_of_grains(&self, piece: &Piece<N>, way: Vector<N>) -> f64 {
        let frame = Frame::shifted(way).after(&piece.movement.frame());
        let (mut mass, mut grains) = (0.0, Bits::default());
        for (position, cells) in piece.cells.footprint.imprint(&frame).bands() {
            let Some(plane) = self.store.grid.chunk(position).and_then(|it| it.plane(Phase::Powder)) else { continue };
            plane.select(cells, |byte| self.blockers.admits(Phase::Powder, byte), &mut grains);
            grains.subtract(self.momentum.falling_cells(position).band());
            let density = |index| self.store.materials.of(plane.bytes.get(index)).density;
            mass += grains.band().indices().map(density).sum::<f64>();
        }
        mass
    }

    /// The blockers that flow.
    fn yielding_blockers(&self) -> MaterialFilter {
        self.blockers.without_solids(&self.store.materials)
    }
}
