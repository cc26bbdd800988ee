//! Tumbling pieces that have come to rest: rubble rejoins the terrain, and the others go to sleep.

use rustc_hash::FxHashMap;

use super::at_rest::unrest;
use super::laying::Bed;
use super::{Context, occupancy};
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Grid, Probe, Share};
use crate::data::id::DebrisId;
use crate::data::material::{MaterialFilter, Phase};
use crate::data::settings::Landing;
use crate::operations::ledger::Crush;
use crate::simulation::event::TerrainEvent;
use crate::simulation::piece::Piece;
use crate::simulation::tumble::{Island, LEAST_BEARING, Scene};

/// A piece of up to this many cells is rubble.
const RUBBLE_CELLS: u64 = 24;
/// One piece in this many may sleep with its island before it has rested, and one in this many before it nearly has.
const ONE_EARLY_IN: usize = 32;
const ONE_TWITCHING_IN: usize = 256;
/// A piece with the center of a cell deeper than this in the terrain, in cells, does not sleep so.
const DEEPEST_REST: f64 = 0.4;

impl<const N: usize> Context<'_, N> {
    /// Returns the pieces that have rejoined the terrain, as they lie.
    pub(super) fn bring_to_rest(&mut self, scene: &Scene<N>, islands: &[Island<N>]) -> Vec<Piece<N>> {
        let (mut laid, mut island_of) = (Vec::new(), FxHashMap::default());
        let is_weightless = self.flight.gravity == 0.0;
        let may_sleep =
            |island: &&Island<N>| !island.is_carried && !island.is_partial && (island.is_borne || is_weightless);
        for island in islands.iter().filter(may_sleep) {
            let ids = || island.bodies.iter().map(|moved| scene.bodies[moved.number].id);
            let is_bobbing = matches!(&island.bodies[..], [only] if only.hardest_touch.is_none() && scene.bodies[only.number].is_bobbing);
            if is_bobbing || !self.have_rested(ids()) {
                continue;
            }
            let ids: Vec<_> = ids().collect();
            let (was_freed, laid_before) = (self.free_those_sunk_in(&ids), laid.len());
            if !was_freed {
                self.rejoin_terrain(&ids, &mut laid);
            }
            if was_freed || laid.len() > laid_before {
                self.disturb(ids);
            } else {
                island_of.extend(ids.iter().map(|&id| (id, ids[0])));
            }
        }
        for piece in &self.debris.pieces {
            let is_held =
                piece.movement.as_tumbling().and_then(|it| it.drive.as_ref()).is_some_and(|it| it.has_ended());
            if is_held && piece.movement.moved() == Vector::ZERO && piece.movement.angular_velocity() == Vector::ZERO {
                island_of.insert(piece.id, piece.id);
            }
        }
        if !island_of.is_empty() {
            for piece in
                self.debris.pieces.extract_if(.., |piece| island_of.contains_key(&piece.id)).collect::<Vec<_>>()
            {
                let island = island_of[&piece.id];
                self.put_to_sleep(piece, island);
            }
        }
        laid
    }

    /// A large pile does not wait for a few stragglers that only twitch. All of it would be solved for those, which
    /// often stirs another.
    fn have_rested(&self, ids: impl ExactSizeIterator<Item = DebrisId>) -> bool {
        let (count, rest_ticks) = (ids.len(), self.flight.rest_ticks);
        let (mut early, mut twitching) = (0, 0);
        for id in ids {
            let Some(piece) = self.debris.get(id) else { return false };
            let Some(tumbling) = piece.movement.as_tumbling() else { return false };
            if tumbling.stillness.has_rested(rest_ticks) {
                continue;
            }
            early += 1;
            twitching += usize::from(!tumbling.stillness.has_nearly_rested(rest_ticks));
            if early > count / ONE_EARLY_IN
                || twitching > count / ONE_TWITCHING_IN
                || unrest(piece) >= self.flight.gravity
            {
                return false;
            }
        }
        true
    }

    fn put_to_sleep(&mut self, mut piece: Piece<N>, island: DebrisId) {
        self.crush_what_does_not_block(&piece);
        let print = self.debris.print_of(piece.id).filter(|print| print.is_in_flow);
        let buoyancy =
            print.map(|print| self.debris.still_buoyancy(&piece, &print.cells, self.store)).unwrap_or_default();
        let tumbling = piece.make_tumbling();
        (tumbling.lift, tumbling.thrust) = (buoyancy.lift(), buoyancy.thrust.length());
        tumbling.island = Some(island);
        tumbling.has_slept = true;
        tumbling.velocity = Vector::ZERO;
        tumbling.angular_velocity = Vector::ZERO;
        tumbling.before = None;
        tumbling.manifolds.retain(|manifold| !manifold.points.is_empty());
        self.events.push(TerrainEvent::Slept { debris: piece.id });
        self.debris.sleepers.insert(piece);
    }

    /// Returns whether any of the pieces had cells in the terrain's, or in its walls.
    fn free_those_sunk_in(&mut self, ids: &[DebrisId]) -> bool {
        let solids = self.blockers.solids_among(&self.store.materials);
        let mut terrain = Probe::new(&self.store.grid, &solids);
        let pieces = ids.iter().filter_map(|&id| self.debris.get(id));
        let sunk: Vec<_> = pieces
            .filter(|piece| is_sunk_in(piece, |cell| terrain.has(cell) || self.flight.is_in_wall(cell)))
            .map(|piece| piece.id)
            .collect();
        drop(terrain);
        sunk.into_iter().fold(false, |was_any_freed, id| self.free_from_terrain(id) | was_any_freed)
    }

    /// Lays those of an island's pieces that lie on the terrain and are not to sleep on its cells, lowest first.
    fn rejoin_terrain(&mut self, ids: &[DebrisId], laid: &mut Vec<Piece<N>>) {
        let only_rubble = self.setup.settings.landing == Landing::Rest;
        let pieces = || ids.iter().filter_map(|&id| self.debris.get(id));
        let is_due = |piece: &&Piece<N>| {
            (!only_rubble || piece.cells.count <= RUBBLE_CELLS) && !piece.movement.is_kept() && lies_on_terrain(piece)
        };
        let mut due: Vec<_> = pieces().filter(is_due).map(|piece| (piece.region().min[Y], piece.id)).collect();
        if due.is_empty() {
            return;
        }
        due.sort_unstable();
        let blockers = self.blockers.solids_among(&self.store.materials);
        // Rubble that took another piece's room would push that out of its place.
        let bystanders: Vec<_> = pieces().filter(|piece| only_rubble && !is_due(piece)).cloned().collect();
        let is_taken = occupancy(&bystanders);
        for (_, id) in due {
            let Some(index) = self.debris.find(id) else { continue };
            let Some(cells) = self.laid_whole(&self.debris.pieces[index], &blockers) else { continue };
            if cells.iter_packed().any(|(cell, _)| is_taken(cell) || self.debris.sleepers.at(cell).is_some()) {
                continue;
            }
            self.debris.pieces.remove(index);
            self.settle(&cells);
            self.events.push(TerrainEvent::Rejoined { debris: id });
            laid.push(Piece { id, ..Piece::new(cells) });
        }
    }

    /// The terrain's cells that a piece would fill, if there is room for all of it.
    fn laid_whole(&self, piece: &Piece<N>, blockers: &MaterialFilter) -> Option<Grid<N>> {
        let laid = Bed::new(&self.store.grid, blockers, self.flight.room.min[Y]).lay(piece)?;
        (laid.cells.cell_count() == piece.cells.count).then_some(laid.cells)
    }

    /// Removes the solid cells that a piece has passed into because they are not blockers.
    fn crush_what_does_not_block(&mut self, piece: &Piece<N>) {
        let (blockers, frame) = (&self.blockers, piece.movement.frame());
        let may_give_way = |chunk| {
            let solids = self.store.grid.chunk(chunk).and_then(|chunk| chunk.plane(Phase::Solid));
            solids.is_some_and(|plane| plane.share(|byte| blockers.admits(Phase::Solid, byte)) != Share::All)
        };
        if piece.movement.is_driven() || !piece.region().chunks().any(may_give_way) {
            return;
        }
        let mut under = Vec::new();
        self.store.grid.each_cell(&piece.region(), |cell, contents| {
            let is_solid = self.store.materials.of(contents.byte).phase == Phase::Solid;
            if is_solid
                && !blockers.admits(Phase::Solid, contents.byte)
                && piece.cells.grid.phase_at(frame.inner_cell(cell)).is_some()
            {
                under.push(cell);
            }
        });
        let cells = under.into_iter().collect();
        self.store.crush(Crush::UnderDebris, &cells);
    }
}

/// Asks the cells, since contacts leave out the overlap of a piece that is wedged.
fn is_sunk_in<const N: usize>(piece: &Piece<N>, mut is_solid: impl FnMut(IVector<N>) -> bool) -> bool {
    let frame = piece.movement.frame();
    let is_deep = |center: Vector<N>| {
        let around = (0..N).flat_map(|axis| [-DEEPEST_REST, DEEPEST_REST].map(|step| (axis, step)));
        std::iter::once((0, 0.0)).chain(around).all(|(axis, step)| {
            let mut point = center;
            point[axis] += step;
            is_solid(point.floor())
        })
    };
    !piece.movement.is_driven()
        && piece.cells.grid.iter_packed().map(|(home, _)| frame.outer(home.center())).any(is_deep)
}

fn lies_on_terrain<const N: usize>(piece: &Piece<N>) -> bool {
    let manifolds = piece.movement.as_tumbling().map_or(&[][..], |tumbling| &tumbling.manifolds);
    let mut points = manifolds.iter().take_while(|manifold| manifold.other.is_none()).flat_map(|it| &it.points);
    points.any(|point| point.normal_impulse > 0.0 && point.normal[Y] > LEAST_BEARING)
}
