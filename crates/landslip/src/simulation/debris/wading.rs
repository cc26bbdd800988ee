//! Pieces among what flows: they push it out of their way, and it lifts them and holds them back.

use std::sync::Arc;

use super::imprinting::Print;
use super::vessels::SealedPieces;
use super::{Context, Debris};
use crate::base::threads;
use crate::base::vector::Vector;
use crate::data::grid::{Band, Bookmark, CellSet, ChunkPos, Grid};
use crate::data::material::Phase;
use crate::simulation::buoyancy::{Buoyancy, Gauge};
use crate::simulation::eviction::{Eviction, Stroke};
use crate::simulation::piece::{Movement, Piece};
use crate::simulation::setup::Purpose;
use crate::simulation::tumble::Immersion;

/// With fewer pieces than this among what flows, another thread takes longer to wake than it saves.
const PIECES_WORTH_SHARING: usize = 48;

impl<const N: usize> Context<'_, N> {
    /// Brings the imprint up to date, and gets all that flows out of it.
    pub fn make_way(&mut self) {
        self.debris.refresh_imprint(self.store, self.dust, &self.flight);
        self.evict_intruders();
    }

    /// The same, if a piece has come, gone, changed, slept or woken since that was last done.
    pub fn make_way_for_changes(&mut self) {
        if self.debris.first_unprinted != self.debris.next_id || self.debris.is_imprint_stale() {
            self.make_way();
        }
    }

    /// Carries out the moves that the pieces have made since the imprint was last brought up to date.
    pub(super) fn follow_moves(&mut self) {
        let old = self.debris.replace_prints(self.store, self.dust, &self.flight);
        let (debris, has_pent_dust) = (&*self.debris, self.dust.particles.iter().any(|particle| particle.is_pent));
        let strokes = threads::map(is_worth_sharing(&old), old.iter(), |start| {
            let (end, piece) = (debris.print_of(start.id)?, debris.get(start.id)?);
            let has_moved = !Arc::ptr_eq(&start.cells, &end.cells) || (has_pent_dust && start.at != end.at);
            has_moved.then(|| Stroke::moving(piece, start.at, [&start.cells, &end.cells], start.is_in_flow))
        });
        let strokes = Vec::from_iter(strokes.into_iter().flatten());
        if strokes.is_empty() {
            return;
        }
        let random = self.setup.random(Purpose::Splashing, self.tick);
        let vessels = &SealedPieces::new(debris, &old);
        let particles = [&mut self.dust.particles[..], &mut self.dust.arriving];
        let thrown = Eviction { store: self.store, flight: &self.flight, vessels, random }.run(&strokes, particles);
        self.dust.arriving.extend(thrown);
    }

    /// Evicts what a piece has been put in, or what has been put in a piece.
    pub fn evict_intruders(&mut self) {
        let chunks = intruded_chunks(&self.store.grid, &mut self.debris.intruders_checked);
        if chunks.is_empty() {
            return;
        }
        let (debris, grid) = (&*self.debris, &self.store.grid);
        let mut sleepers: Vec<_> = chunks.iter().flat_map(|&chunk| debris.sleepers.in_chunk(chunk)).collect();
        sleepers.sort_unstable_by_key(|sleeper| sleeper.piece.id);
        sleepers.dedup_by_key(|sleeper| sleeper.piece.id);
        let asleep = sleepers.into_iter().map(|sleeper| (&sleeper.piece, sleeper.imprint()));
        let awake = debris.prints.iter().filter_map(|print| Some((debris.get(print.id)?, &*print.cells)));
        let intruded =
            asleep.chain(awake).filter(|(_, cells)| cells.bands().any(|(chunk, it)| has_fluid(grid, chunk, it)));
        let strokes: Vec<_> = intruded.map(|(piece, cells)| Stroke::standing(piece, cells)).collect();
        let random = self.setup.random(Purpose::Splashing, self.tick);
        let vessels = &SealedPieces::new(debris, &debris.prints);
        let pent =
            Eviction { store: self.store, flight: &self.flight, vessels, random }.run(&strokes, Default::default());
        self.dust.particles.extend(pent);
    }

    /// Slows the pieces that are in liquid or that plough through powder, and adds what the solver has to know. It
    /// leaves out those that it has.
    pub(super) fn immerse(&mut self, all: &mut Vec<Immersion<N>>) {
        let (debris, materials, gravity) = (&*self.debris, &*self.store.materials, self.flight.tumbling_gravity());
        let gauge = Gauge { grid: &self.store.grid, materials, momentum: Some(self.momentum) };
        let is_new = |print: &&Print<N>| print.is_in_flow && all.binary_search_by_key(&print.id, |it| it.id).is_err();
        let gauged = threads::map(is_worth_sharing(&debris.prints), debris.prints.iter().filter(is_new), |print| {
            let index = debris.find(print.id)?;
            let piece = &debris.pieces[index];
            let is_free = piece.movement.as_rigid().is_none() && !piece.movement.is_driven();
            (is_free && !piece.waits(gauge.grid))
                .then(|| (index, print.cells.clone(), debris.buoyancy(piece, &print.cells, &gauge)))
        });
        for (index, imprint, buoyancy) in gauged.into_iter().flatten() {
            let piece = &self.debris.pieces[index];
            let mass = piece.cells.mass(&self.store.materials);
            let (velocity, angular_velocity) = buoyancy.drag(piece, &mass, self.flight.weighing_gravity);
            let raft = buoyancy.floats(mass.mass).then_some(imprint);
            let piece = &mut self.debris.pieces[index];
            // What keeps to the grid comes to rest only by landing, so what floats has to tumble.
            if raft.is_some() {
                piece.make_tumbling();
            }
            match &mut piece.movement {
                _ if buoyancy.is_nothing() => {}
                Movement::Falling(falling) => {
                    let weight = (mass.mass - buoyancy.lift()) / buoyancy.inertia(mass.mass, gravity);
                    falling.velocity = velocity + Vector::vertical(self.flight.gravity * (1.0 - weight));
                }
                Movement::Tumbling(tumbling) => {
                    (tumbling.velocity, tumbling.angular_velocity) = (velocity, angular_velocity)
                }
                Movement::Rigid(_) => {}
            }
            let meets_powder = self.plough(index, buoyancy.inertia(mass.mass, gravity));
            all.push(Immersion { id: self.debris.pieces[index].id, buoyancy, meets_powder, raft });
        }
        all.sort_by_key(|it| it.id);
    }
}

impl<const N: usize> Debris<N> {
    /// `None` for a piece that is asleep, or has nothing near it that flows.
    pub fn buoyancy_of(&self, piece: &Piece<N>, gauge: &Gauge<N>) -> Option<Buoyancy<N>> {
        self.print_of(piece.id).filter(|print| print.is_in_flow).map(|print| self.buoyancy(piece, &print.cells, gauge))
    }

    pub(super) fn buoyancy(&self, piece: &Piece<N>, imprint: &CellSet<N>, gauge: &Gauge<N>) -> Buoyancy<N> {
        let is_cargo = || self.is_in_a_hollow(piece.filled_transform().position, Some(piece.id));
        Buoyancy::of(piece, imprint, gauge, &is_cargo)
    }
}

fn is_worth_sharing<const N: usize>(prints: &[Print<N>]) -> bool {
    prints.iter().filter(|print| print.is_in_flow).count() >= PIECES_WORTH_SHARING && threads::are_several()
}

/// The chunks that have something that flows in a piece. The bookmark only spares looking where nothing has changed.
pub(super) fn intruded_chunks<const N: usize>(grid: &Grid<N>, checked: &mut Bookmark) -> Vec<ChunkPos<N>> {
    if !grid.has_imprint() {
        *checked = grid.journal().bookmark();
        return Vec::new();
    }
    let mut chunks = grid.suspects(checked, Vec::new);
    chunks.retain(|&chunk| has_fluid(grid, chunk, grid.imprint(chunk)));
    chunks
}

fn has_fluid<const N: usize>(grid: &Grid<N>, chunk: ChunkPos<N>, cells: Band) -> bool {
    let mut planes = grid.planes(chunk).iter().filter(|plane| plane.phase != Phase::Solid);
    !cells.words.is_empty() && planes.any(|plane| cells.meets(plane.band()))
}
