//! What wakes a sleeping piece, apart from being touched.

use super::{Context, Debris};
use crate::base::error::{Error, Result};
use crate::base::vector::Y;
use crate::base::{limits, math};
use crate::data::grid::{Bookmark, ChunkPos, Grid, Probe, Region};
use crate::data::id::DebrisId;
use crate::data::material::MaterialFilter;
use crate::simulation::event::TerrainEvent;
use crate::simulation::piece::Piece;

impl<const N: usize> Context<'_, N> {
    /// Wakes those of some pieces that are asleep, each with its island.
    pub fn wake(&mut self, ids: impl IntoIterator<Item = DebrisId>) {
        let awake = self.debris.pieces.len();
        for id in ids {
            // The last first, which is the cheapest to take out of each list.
            for id in self.debris.sleepers.island_of(id).to_vec().into_iter().rev() {
                self.debris.pieces.extend(self.debris.sleepers.remove(id));
            }
        }
        if self.debris.pieces.len() == awake {
            return;
        }
        self.debris.pieces[awake..].sort_unstable_by_key(|piece| piece.id);
        for piece in &mut self.debris.pieces[awake..] {
            piece.make_tumbling().island = None;
            self.events.push(TerrainEvent::Woke { debris: piece.id });
        }
        self.debris.pieces.sort_by_key(|piece| piece.id);
    }

    /// Wakes some pieces because what holds them may have changed, and has each wait for rest again.
    pub fn disturb(&mut self, ids: Vec<DebrisId>) {
        self.wake(ids.iter().copied());
        for id in ids {
            if let Some(index) = self.debris.find(id) {
                self.debris.pieces[index].movement.restart_rest();
            }
        }
    }

    /// Disturbs the sleeping pieces that may touch something in a region.
    pub fn disturb_near(&mut self, region: &Region<N>) {
        self.disturb(self.debris.sleepers.near(&region.grown(1)).iter().map(|sleeper| sleeper.piece.id).collect());
    }

    /// Disturbs every piece, after a change to the rules by which they came to rest.
    pub fn disturb_all(&mut self) {
        self.disturb(self.debris.sleepers.iter().map(|piece| piece.id).collect());
        for tumbling in self.debris.pieces.iter_mut().filter_map(|piece| piece.movement.as_tumbling_mut()) {
            tumbling.stillness.is_in_pile = false;
            for manifold in &mut tumbling.manifolds {
                manifold.found_from = 0;
            }
        }
    }

    /// Makes ready to change or remove a piece, and returns where it is among those that are awake. It fails if the
    /// piece is gone.
    pub fn take_hold_of(&mut self, id: DebrisId) -> Result<usize> {
        let stale = || Error::StaleDebris { number: id.to_bits() };
        let piece = self.debris.get(id).ok_or_else(stale)?;
        // What lies on a piece that the solver does not move is not of its island.
        let is_steered = piece.movement.is_driven() || piece.movement.as_rigid().is_some();
        if is_steered || piece.movement.as_tumbling().is_some_and(|tumbling| tumbling.stillness.is_in_pile) {
            let region = piece.region();
            self.end_dozing_over(&region);
            if is_steered {
                self.disturb_near(&region);
            }
        }
        self.wake([id]);
        self.debris.find(id).ok_or_else(stale)
    }

    /// Has the next tick solve the pieces of a pile that may lie on something in a region, or on those in turn.
    fn end_dozing_over(&mut self, region: &Region<N>) {
        for Piece { cells, movement, .. } in &mut self.debris.pieces {
            if let Some(tumbling) = movement.as_tumbling_mut()
                && tumbling.stillness.is_in_pile
            {
                let (center, radius) =
                    (tumbling.transform.position.floor(), math::ceil(cells.radius_about(tumbling.origin)));
                let height = center[Y].saturating_sub(region.min[Y]).max(0);
                let cone = region.grown(radius.saturating_add(height).min(limits::COORDINATE / 8) + 1);
                tumbling.stillness.is_in_pile = !cone.contains(center);
            }
        }
    }

    /// Wakes the pieces that lie on cells which are gone.
    pub(super) fn wake_undermined(&mut self) {
        let mut checked = self.debris.ground_checked;
        let ids = self.debris.undermined(&self.store.grid, &self.blockers, &mut checked);
        self.debris.ground_checked = checked;
        self.disturb(ids);
    }
}

impl<const N: usize> Debris<N> {
    /// The sleeping pieces that touch a cell which is gone. The bookmark only spares looking where nothing has changed.
    pub(super) fn undermined(
        &self,
        grid: &Grid<N>,
        blockers: &MaterialFilter,
        checked: &mut Bookmark,
    ) -> Vec<DebrisId> {
        if self.sleepers.is_empty() {
            *checked = grid.journal().bookmark();
            return Vec::new();
        }
        let mut ground = Probe::new(grid, blockers);
        let mut ids = Vec::new();
        for chunk in grid.suspects(checked, || self.sleepers.chunks().collect()) {
            for sleeper in self.sleepers.in_chunk(chunk) {
                let mut cells = sleeper.piece.movement.as_tumbling().into_iter().flat_map(|it| it.ground_cells());
                if cells.any(|cell| ChunkPos::of_cell(cell) == chunk && !ground.has(cell)) && grid.is_loaded(chunk) {
                    ids.push(sleeper.piece.id);
                }
            }
        }
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}
