//! Tumbling pieces that are too deep in something to be pushed out.

use super::Context;
use crate::base::vector::Y;
use crate::data::grid::{Packed, Probe};
use crate::data::id::DebrisId;
use crate::data::material::Phase;
use crate::simulation::dust::ParticleState;
use crate::simulation::event::TerrainEvent;
use crate::simulation::tumble::{Burial, Scene};

/// A piece that is inside another of this many times its mass is ground to dust.
const CRUSHING_RATIO: f64 = 8.0;

impl<const N: usize> Context<'_, N> {
    pub(super) fn free_buried(&mut self, scene: &Scene<N>, burials: &[Burial]) {
        for burial in burials {
            let body = &scene.bodies[burial.body];
            let Some(other) = burial.other.map(|other| &scene.bodies[other]) else {
                self.free_from_terrain(body.id);
                continue;
            };
            let (light, heavy) = if body.mass.mass < other.mass.mass { (body, other) } else { (other, body) };
            if self.setup.settings.breaking && CRUSHING_RATIO * light.mass.mass < heavy.mass.mass {
                self.grind_if_inside(light.id, heavy.id);
            }
        }
    }

    /// Turns the cells of a piece that are in the terrain's or its walls to dust, which digs its way out. An indestructible piece
    /// rises by a cell instead. Returns whether there were any such cells.
    pub(super) fn free_from_terrain(&mut self, id: DebrisId) -> bool {
        let Some(index) = self.debris.find(id) else { return false };
        let piece = &self.debris.pieces[index];
        let solids = self.blockers.solids_among(&self.store.materials);
        let (frame, mut terrain) = (piece.movement.frame(), Probe::new(&self.store.grid, &solids));
        let mut is_solid = |cell| terrain.has(cell) || self.flight.is_in_wall(cell);
        let buried: Vec<_> =
            piece.cells.grid.iter_packed().filter(|&(home, _)| is_solid(frame.outer_cell(home))).collect();
        drop(terrain);
        if buried.is_empty() {
            return false;
        }
        if !piece.cells.is_destructible(&self.store.materials) {
            let tumbling = self.debris.pieces[index].make_tumbling();
            tumbling.transform.position[Y] += 1.0;
            tumbling.velocity[Y] = tumbling.velocity[Y].max(0.0);
            tumbling.restart_rest();
            return true;
        }
        let (piece, mut rest) = (piece.clone(), piece.cells.grid.clone());
        let mut particles = Vec::with_capacity(buried.len());
        for (home, contents) in buried {
            rest.put(home, Phase::Solid, Packed::default());
            particles.push(ParticleState::new(
                self.flight.nearest_with_room(frame.outer_cell(home)),
                piece.movement.velocity(),
                home,
                contents,
            ));
        }
        self.replace_by_remains(&piece, &rest);
        self.throw(&particles);
        true
    }

    fn grind_if_inside(&mut self, light: DebrisId, heavy: DebrisId) {
        let (Some(index), Some(heavy)) = (self.debris.find(light), self.debris.get(heavy)) else { return };
        let piece = &self.debris.pieces[index];
        let into_heavy = heavy.movement.frame().inverse().after(&piece.movement.frame());
        let is_inside = heavy.cells.grid.phase_at(into_heavy.outer_cell(piece.cells.central_cell())).is_some();
        if is_inside && !piece.movement.is_kept() && piece.cells.is_destructible(&self.store.materials) {
            let piece = self.debris.pieces.remove(index);
            self.crumble(&piece, |_| piece.movement.velocity());
            self.events.push(TerrainEvent::Split { parent: piece.id, children: Vec::new() });
        }
    }
}
