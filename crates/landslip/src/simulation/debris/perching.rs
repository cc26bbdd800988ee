//! Solid dust that has come down on a piece. It rides on one that moves, and becomes part of one at rest, as it
//! would of the terrain.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Context, Debris, reaches_into};
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{ChunkPos, Frame, Grid, Layout, Packed, Probe, Region, beside};
use crate::data::id::DebrisId;
use crate::data::material::{MaterialFilter, Phase};
use crate::operations::edit;
use crate::operations::ledger::Removal;
use crate::simulation::piece::{Piece, PieceCells};

/// A particle climbs or rolls no more cells than this over the dust that has come before it.
const MOST_STEPS: usize = 32;

impl<const N: usize> Context<'_, N> {
    /// `perched` are the places of the particles that lie on the imprint, in order.
    pub(super) fn perch(&mut self, perched: &[usize]) {
        if perched.is_empty() {
            return;
        }
        let (mut grown, mut joined) = (BTreeMap::new(), Vec::new());
        let owners = self.debris.owners();
        for &place in perched {
            let particle = &mut self.dust.particles[place];
            let Some(piece) = owners(particle.cell() - IVector::UP) else { continue };
            if !piece.movement.is_asleep() && piece.movement.still_ticks() < self.flight.rest_ticks {
                particle.velocity = piece.velocity_at(particle.position);
                continue;
            }
            let (frame, grid) = (piece.movement.frame(), &self.store.grid);
            let cells = grown.entry(piece.id).or_insert_with(|| piece.cells.grid.clone());
            let cell = come_to_rest(particle.cell(), |cell| {
                !grid.is_open(cell) || grid.phase_at(cell) == Some(Phase::Solid) || has(cells, frame.inner_cell(cell))
            });
            let is_clear = |home: IVector<N>| is_clear(self.debris, grid, piece.id, frame.outer(home.center()));
            match place_on(cells, &frame, cell)
                .filter(|&home| is_clear(home))
                .zip(particle.rubble(&self.store.materials))
            {
                Some((home, byte)) => {
                    cells.extend_to(home);
                    let rubble = Packed { byte, ..particle.contents };
                    cells.put(home, Phase::Solid, rubble);
                    if byte != particle.contents.byte {
                        self.store.accounts.convert(Removal::Rubble, cell, particle.contents, rubble);
                    }
                    joined.push(place);
                }
                // It has rolled off, or else it trickles down between the pieces.
                None if !has(cells, frame.inner_cell(cell - IVector::UP)) => particle.position = cell.center(),
                None => particle.position = (particle.cell() - IVector::UP).center(),
            }
        }
        drop(owners);
        self.dust.remove(&joined);
        if joined.is_empty() {
            return;
        }
        let was_outside: Vec<_> =
            self.dust.particles.iter().map(|it| !self.store.grid.is_imprinted(it.cell())).collect();
        for (id, cells) in grown {
            if self.debris.get(id).is_some_and(|piece| piece.cells.count != cells.cell_count()) {
                self.debris.replace_cells(id, Arc::new(PieceCells::new(cells)));
            }
        }
        // A particle that the new cells have closed over would fall through the piece.
        self.debris.refresh_imprint(self.store, self.dust, &self.flight);
        let grid = &self.store.grid;
        for (particle, _) in
            self.dust.particles.iter_mut().zip(was_outside).filter(|(it, was)| *was && grid.is_imprinted(it.cell()))
        {
            particle.position = come_to_rest(particle.cell(), |cell| !edit::is_passable(grid, cell)).center();
        }
    }
}

impl<const N: usize> Debris<N> {
    /// Finds the piece whose imprint has a cell.
    pub(super) fn owners<'a>(&'a self) -> impl Fn(IVector<N>) -> Option<&'a Piece<N>> {
        let mut by_chunk: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for print in &self.prints {
            for (chunk, cells) in print.cells.bands() {
                by_chunk.entry(chunk).or_default().push((print.id, cells));
            }
        }
        move |cell| {
            let (mut awake, index) =
                (by_chunk.get(&ChunkPos::of_cell(cell)).into_iter().flatten(), Layout::index(cell));
            let awake = awake.find(|(_, cells)| cells.contains(index)).and_then(|&(id, _)| self.get(id));
            awake.or_else(|| self.sleepers.at(cell).map(|sleeper| &sleeper.piece))
        }
    }
}

fn has<const N: usize>(cells: &Grid<N>, home: IVector<N>) -> bool {
    cells.phase_at(home).is_some()
}

/// Takes a particle up out of the cells that have just been filled, and down their slope.
fn come_to_rest<const N: usize>(mut cell: IVector<N>, is_filled: impl Fn(IVector<N>) -> bool) -> IVector<N> {
    let start = cell;
    while is_filled(cell) && cell[Y] < start[Y] + MOST_STEPS as i32 {
        cell[Y] += 1;
    }
    for _ in 0..MOST_STEPS {
        let mut sides = beside(cell).filter(|next| next[Y] == cell[Y]);
        let lower = sides.find(|&next| !is_filled(next) && !is_filled(next - IVector::UP));
        let Some(next) = lower.filter(|_| is_filled(cell - IVector::UP)) else { break };
        cell = next - IVector::UP;
    }
    if is_filled(cell) { start } else { cell }
}

/// The free cell of a piece's grid that shares a face with it, at or just under one of the terrain's cells.
fn place_on<const N: usize>(cells: &Grid<N>, frame: &Frame<N>, cell: IVector<N>) -> Option<IVector<N>> {
    let homes = (0..4).map(|down| frame.inner(cell.center() - Vector::vertical(0.3 * f64::from(down))).floor());
    homes.take_while(|&home| !has(cells, home)).find(|&home| beside(home).any(|next| has(cells, next)))
}

/// Whether a new cell of a piece, with its center at a point, would push against neither the terrain nor another piece.
fn is_clear<const N: usize>(debris: &Debris<N>, grid: &Grid<N>, id: DebrisId, point: Vector<N>) -> bool {
    let cells = Region::around([point - Vector::splat(0.45), point + Vector::splat(0.45)]);
    let mut others = debris.sleepers.around(&cells).filter(|other| other.piece.id != id);
    grid.region().encloses(&cells)
        && !Probe::new(grid, &MaterialFilter::SOLID).has_any(&cells)
        && !others.any(|other| reaches_into(&other.piece.cells.grid, &other.frame, point))
}
