//! How cells of the terrain become pieces, and break as they come loose.

use std::sync::Arc;

use super::Context;
use super::resting::SLIDING_TICKS;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{CellSet, Frame, Grid};
use crate::data::id::DebrisId;
use crate::data::material::Phase;
use crate::data::settings::{Motion, Settings};
use crate::data::shape::Placed;
use crate::operations::edit::Rule;
use crate::operations::ledger::Removal;
use crate::operations::support::{self, Anchors, Frontier, Structure, Upsets};
use crate::operations::{fracture, objects, query};
use crate::simulation::event::{Island, TerrainEvent};
use crate::simulation::piece::{Falling, Piece, PieceCells};
use crate::simulation::setup::Purpose;

const LONGEST_CRUMB: i32 = 4;

impl<const N: usize> Context<'_, N> {
    /// The support step of a tick: sets loose what the cuts since the last one have left with no anchor.
    pub fn detach_unsupported(&mut self, frontier: &mut Frontier<N>) {
        self.detach_unsupported_by(&self.setup.anchors, frontier);
    }

    pub(super) fn detach_unsupported_by(&mut self, anchors: &Anchors<N>, frontier: &mut Frontier<N>) {
        if !frontier.is_support_due(self.store) {
            return;
        }
        let Some(cuts) = &mut self.store.cuts else { return };
        let structure = Structure::new(&self.store.grid, &self.store.materials, anchors);
        let fixtures = support::fixtures_by_cuts(structure, cuts);
        let (upsets, Settings { floating, tangible, .. }) = (Upsets::take_from(cuts, structure), &self.setup.settings);
        let loose =
            support::cut_loose(structure, cuts, frontier, *floating, self.flight.powder_bears.then_some(&upsets));
        self.detach(loose, fixtures);
        if self.flight.powder_bears {
            self.detach(upsets.undermined(self.structure()), Vec::new());
        }
        if *tangible {
            self.detach(upsets.unheld(self.structure()), Vec::new());
        }
        self.limit_dust();
        self.limit_pieces();
    }

    fn structure(&self) -> Structure<'_, N> {
        Structure::new(&self.store.grid, &self.store.materials, &self.setup.anchors)
    }

    /// Sets loose whole groups of joined cells with their fixtures, and those of some other `fixtures` that nothing holds.
    /// They held nothing else, so taking them leaves no cut.
    fn detach(&mut self, mut groups: Vec<CellSet<N>>, fixtures: Vec<IVector<N>>) {
        support::add_fixtures(self.structure(), &mut groups, fixtures);
        for cells in groups {
            let grid = self.store.grid.part(&cells);
            self.store.grid.clear(&cells);
            // A post that is one cell thick falls as a post.
            let is_short = grid.region().size().iter().all(|&side| side <= LONGEST_CRUMB);
            if self.setup.settings.motion == Motion::Tumble && is_short && self.is_crumb(&grid) {
                self.events.push(TerrainEvent::Detached(Island::new(cells, &grid, &self.setup.space)));
                self.crumble(&Piece::new(grid), |_| Vector::ZERO);
            } else if let [whole] = self.set_loose(cells, grid).debris[..] {
                self.topple_if_upright(whole, None);
            }
        }
    }

    /// Sets loose the solid cells under a shape that a rule allows, as if they had been cut all round.
    pub fn loosen(&mut self, shape: &Placed<N>, rule: Rule) -> Vec<Island<N>> {
        let (grid, materials) = (&self.store.grid, &self.store.materials);
        let mut chosen =
            query::select(grid, shape, |phase, byte| phase == Phase::Solid && rule.allows(materials, phase, byte));
        objects::complete(grid, &mut chosen);
        self.extract(support::pieces(&grid.part(&chosen), materials))
    }

    /// Sets loose groups of joined cells. They may have held others, so support is told that they are gone.
    pub fn extract(&mut self, groups: Vec<CellSet<N>>) -> Vec<Island<N>> {
        let mut islands = Vec::new();
        for cells in groups {
            let grid = self.store.grid.part(&cells);
            self.store.transfer(Rule::EVERYTHING, |editor| editor.erase(&cells));
            islands.push(self.set_loose(cells, grid));
        }
        self.limit_pieces();
        islands
    }

    /// Takes over `grid`, whose `cells` have just left the terrain.
    fn set_loose(&mut self, cells: CellSet<N>, grid: Grid<N>) -> Island<N> {
        let mut island = Island::new(cells, &grid, &self.setup.space);
        match self.setup.settings.motion {
            Motion::Vanish => self.store.accounts.remove_grid(Removal::Edit, &grid, &Frame::IDENTITY),
            Motion::Fall | Motion::Rigid | Motion::Tumble => island.debris = self.launch(grid, Vector::ZERO),
        }
        self.events.push(TerrainEvent::Detached(island.clone()));
        island
    }

    /// Breaks one component by its materials' patterns, and sets the pieces flying. Fragments move away from its center.
    pub(super) fn launch(&mut self, cells: Grid<N>, velocity: Vector<N>) -> Vec<DebrisId> {
        let settings = &self.setup.settings;
        let mut fragments = Vec::new();
        if fracture::breaks(&cells.tally(), &self.store.materials) {
            let random = self.random(Purpose::Fracture).with(self.debris.next_id);
            let (mut rest, objects) = (cells.clone(), objects::all(&cells));
            for object in &objects {
                rest.clear(object);
            }
            fragments = fracture::fracture(&rest, &self.store.materials, settings.max_pieces, random);
            fragments.extend(objects);
        }
        let whole = PieceCells::new(cells);
        if fragments.len() <= 1 {
            // Adding to zero leaves no negative zero for a game to see.
            return vec![self.add_launched(Arc::new(whole), Falling::new(Vector::ZERO + velocity))];
        }
        let speed = self.flight.speed(settings.fracture_speed);
        let mut ids = Vec::with_capacity(fragments.len());
        for fragment in fragments {
            let cells = PieceCells::new(whole.grid.part(&fragment));
            let outward = (cells.center - whole.center).normalized().unwrap_or(Vector::ZERO);
            let mut falling = Falling::new(outward * speed + velocity);
            falling.slides = SLIDING_TICKS;
            ids.push(self.add_launched(Arc::new(cells), falling));
        }
        ids
    }

    /// Takes over cells that a blow has broken off the terrain. They move as any that come loose do.
    pub(super) fn add_broken_off(&mut self, cells: Arc<PieceCells<N>>, velocity: Vector<N>) {
        if self.setup.settings.motion == Motion::Vanish {
            self.store.accounts.remove_grid(Removal::Edit, &cells.grid, &Frame::IDENTITY);
        } else {
            self.add_launched(cells, Falling::new(velocity));
        }
    }

    fn add_launched(&mut self, cells: Arc<PieceCells<N>>, mut falling: Falling<N>) -> DebrisId {
        let settings = &self.setup.settings;
        let random = self.random(Purpose::Spin).with(self.debris.next_id);
        falling.start_spin(Vector(cells.grid.region().size()), settings.max_spin * settings.tick_length, random);
        let mut piece = Piece::falling(cells, falling);
        match settings.motion {
            Motion::Rigid => _ = piece.make_rigid(),
            Motion::Tumble => _ = piece.make_tumbling(),
            Motion::Fall | Motion::Vanish => {}
        }
        let id = self.debris.add(piece);
        // Culling as it goes bounds the memory when millions of specks come loose at once.
        if self.debris.next_id.is_multiple_of(u64::from(settings.max_pieces) + 1024) {
            self.limit_pieces();
        }
        id
    }
}
