//! What a tick makes of rigid pieces: they leave, shatter, or come to rest.

use std::sync::Arc;

use super::Terrain;
use crate::base::math;
use crate::base::vector::{Vector, Y};
use crate::data::grid::Region;
use crate::data::material::{MaterialFilter, Tally};
use crate::data::settings::{Landing, Side};
use crate::operations::edit::Crush;
use crate::simulation::debris::{Bed, Body, DebrisId, Piece};

impl<const N: usize> Terrain<N> {
    /// The ticks for which a piece has to be still.
    pub(super) fn rest_ticks(&self) -> u32 {
        math::ceil(self.settings.rest_time / self.settings.tick_length).max(1) as u32
    }

    /// The rigid pieces' part of the debris step. Returns those that have landed, as they lie.
    pub(super) fn land_bodies(&mut self) -> Vec<Piece<N>> {
        let mut bodies = Vec::new();
        for piece in &mut self.debris.pieces {
            let Some(rigid) = &mut piece.rigid else { continue };
            rigid.tick();
            bodies.push((piece.region().min[Y], piece.id));
        }
        // Lowest first, so that a heap lands in one tick.
        bodies.sort_unstable();
        let blockers = self.settings.debris_blockers.solids_among(self.materials());
        bodies.into_iter().filter_map(|(_, id)| self.land_body(id, &blockers)).collect()
    }

    fn land_body(&mut self, id: DebrisId, blockers: &MaterialFilter) -> Option<Piece<N>> {
        let (place, flight) = (self.debris.find(id)?, self.flight());
        let piece = &self.debris.pieces[place];
        let (rigid, region) = (piece.rigid.as_ref()?, piece.region());
        if rigid.persistent {
            return None;
        }
        if let Some(side) = self.side_left_by(&region) {
            let piece = self.debris.pieces.remove(place);
            self.count_as_left(side, &piece, piece.body.materials.clone());
            return None;
        }
        if piece.waits(self.grid()) {
            self.debris.pieces[place].stir();
            return None;
        }
        let knock = piece.hardest_knock;
        let is_hard = self.settings.landing != Landing::Settle && knock > 0.0 && knock >= flight.hard_knock;
        if is_hard && self.can_shatter(piece) {
            let piece = self.debris.pieces.remove(place);
            self.land(&piece, piece.center(), piece.velocity.horizontal() + Vector::vertical(-knock), knock);
            return None;
        }

        if !(rigid.is_grounded && rigid.still_ticks.is_multiple_of(self.rest_ticks())) {
            return None;
        }
        let laid = Bed::new(self.grid(), blockers, flight.room.min[Y]).lay(piece)?;
        let piece = self.debris.pieces.remove(place);
        if laid.cells.cell_count() == 0 {
            self.store.crush(Crush::BuiltOver, &piece.body.materials);
            self.report_impact(&piece, piece.center(), 0.0, false);
            return None;
        }
        let body = Arc::new(Body::new(laid.cells));
        let mut built_over = Tally::default();
        for (material, cells) in piece.body.materials.iter() {
            built_over.add_id(material, cells - body.materials.count(material));
        }
        self.store.crush(Crush::BuiltOver, &built_over);
        let lying = Piece { id, ..Piece::new(body) };
        self.land(&lying, laid.foot.center(), Vector::ZERO, knock);
        Some(lying)
    }

    /// The side that some cells are wholly past. What is over a closed top comes down again.
    pub(super) fn side_left_by(&self, cells: &Region<N>) -> Option<Side> {
        let (terrain, is_open) = (self.region(), self.settings.open_sides.contains(&Side::Top));
        (0..N).find_map(|axis| {
            let before = (cells.max[axis] <= terrain.min[axis]).then(|| Side::toward(axis, -1));
            before.or((cells.min[axis] >= terrain.max[axis] && (axis != Y || is_open)).then(|| Side::toward(axis, 1)))
        })
    }
}
