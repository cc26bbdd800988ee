//! Keeps the terrain's imprint in step with the pieces.
//!
//! Every sleeper has its cells in it. A piece that is awake has them there only while something flows or flies near it,
//! so a dry heap costs nothing. That depends on the state alone, and so a copy that was loaded has the same imprint.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Debris;
use crate::base::vector::Vector;
use crate::base::{math, threads};
use crate::data::grid::{Bits, CellSet, Chunk, ChunkPos, Frame, Grid, Layout, Region};
use crate::data::id::DebrisId;
use crate::data::material::{Materials, Phase};
use crate::operations::edit::Store;
use crate::simulation::dust::{self, Dust, ParticleState};
use crate::simulation::flight::Flight;
use crate::simulation::piece::{Piece, PieceCells, Transform};

/// With fewer cells than this in the pieces that have moved, another thread takes longer to wake than it saves.
const CELLS_WORTH_SHARING: u64 = 30_000;
/// A piece costs as much as this many more cells.
const CELLS_FOR_A_PIECE: u64 = 200;

/// The cells of the terrain that a piece which is awake fills.
#[derive(Clone)]
pub(super) struct Print<const N: usize> {
    pub id: DebrisId,
    /// What it was made from.
    of: Arc<PieceCells<N>>,
    pub frame: Frame<N>,
    pub at: Transform<N>,
    pub cells: Arc<CellSet<N>>,
    /// Whether anything near it flows. If not, there is only solid dust.
    pub is_in_flow: bool,
}

impl<const N: usize> Print<N> {
    pub fn is_of(&self, piece: &Piece<N>) -> bool {
        Arc::ptr_eq(&self.of, &piece.cells) && self.frame == piece.movement.filled_frame()
    }
}

/// What is in a chunk that a piece has to stop.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Company {
    None,
    Dust,
    Flow,
}

impl<const N: usize> Debris<N> {
    /// Whether the imprint has cells of a piece that has since changed or gone, or lacks those of a sleeper.
    pub fn is_imprint_stale(&self) -> bool {
        let is_stale = |print: &Print<N>| self.find(print.id).is_none_or(|index| !print.is_of(&self.pieces[index]));
        self.sleepers.has_changed_chunks() || self.prints.iter().any(is_stale)
    }

    /// Calls `visit` with at least the chunks that have cells within a margin of a piece that is awake, some many times.
    pub fn each_chunk_near_awake(&self, grid: &Grid<N>, margin: i32, mut visit: impl FnMut(ChunkPos<N>, &Chunk<N>)) {
        let mut look_in = |region: Region<N>| {
            for (position, chunk) in grid.chunks_in(&region.grown(margin)) {
                visit(position, chunk);
            }
        };
        let around = self.pieces.iter().fold(Region::EMPTY, |all, piece| all.union(&Region::around(piece.rough_box())));
        if around.in_chunks().cell_count() < 8 * self.pieces.len() as u64 {
            look_in(around);
        } else {
            for piece in &self.pieces {
                look_in(piece.region());
            }
        }
    }

    /// Whether a point is in the hollow of a piece that is among what flows, other than the one that is `excepted`.
    pub(super) fn is_in_a_hollow(&self, point: Vector<N>, excepted: Option<DebrisId>) -> bool {
        let asleep = self.sleepers.in_chunk(ChunkPos::of_cell(point.floor())).iter();
        let asleep =
            asleep.filter(|it| it.region.contains(point.floor())).map(|it| (it.piece.id, &it.piece.cells, &it.frame));
        let mut all = self.vessels.iter().map(|print| (print.id, &print.of, &print.frame)).chain(asleep);
        all.any(|(id, cells, frame)| Some(id) != excepted && cells.hull().is_hollow(frame.inner(point).floor()))
    }

    pub(super) fn print_of(&self, id: DebrisId) -> Option<&Print<N>> {
        self.prints.binary_search_by_key(&id, |print| print.id).ok().map(|index| &self.prints[index])
    }

    /// Brings the imprint up to date.
    pub fn refresh_imprint(&mut self, store: &mut Store<N>, dust: &Dust<N>, flight: &Flight<N>) {
        self.replace_prints(store, dust, flight);
    }

    /// The same, and returns the prints that it had.
    pub(super) fn replace_prints(&mut self, store: &mut Store<N>, dust: &Dust<N>, flight: &Flight<N>) -> Vec<Print<N>> {
        if self.is_empty() && self.prints.is_empty() && !self.sleepers.has_changed_chunks() {
            self.first_unprinted = self.next_id;
            return Vec::new();
        }
        let mut changed =
            if self.sleepers.has_changed_chunks() { self.sleepers.take_changed_chunks() } else { Vec::new() };
        for &chunk in changed.iter().filter(|_| flight.is_tangible) {
            store.grid.touch(chunk);
        }
        let new = if flight.is_tangible { self.make_prints(store, dust, flight) } else { Vec::new() };
        let old = std::mem::replace(&mut self.prints, new);
        let is_vessel = |print: &&Print<N>| print.is_in_flow && print.of.hull().has_hollows();
        self.vessels = self.prints.iter().filter(is_vessel).cloned().collect();
        self.first_unprinted = self.next_id;
        for (prints, others) in [(&old, &self.prints), (&self.prints, &old)] {
            let mut others = others.iter().peekable();
            for print in prints {
                while others.next_if(|other| other.id < print.id).is_some() {}
                if others.peek().is_none_or(|other| !Arc::ptr_eq(&other.cells, &print.cells)) {
                    changed.extend(print.cells.bands().map(|(chunk, _)| chunk));
                }
            }
        }
        if flight.is_tangible || store.grid.has_imprint() {
            self.reprint(changed, &mut store.grid, flight.is_tangible);
        }
        old
    }

    fn reprint(&self, mut chunks: Vec<ChunkPos<N>>, grid: &mut Grid<N>, is_tangible: bool) {
        if chunks.is_empty() {
            return;
        }
        chunks.sort_unstable();
        chunks.dedup();
        let mut imprints = vec![Bits::default(); chunks.len()];
        for (chunk, cells) in self.prints.iter().flat_map(|print| print.cells.bands()) {
            if let Ok(place) = chunks.binary_search(&chunk) {
                imprints[place].add(cells);
            }
        }
        for (chunk, mut imprint) in chunks.into_iter().zip(imprints) {
            for sleeper in self.sleepers.in_chunk(chunk).iter().filter(|_| is_tangible) {
                imprint.add(sleeper.imprint().band_in(chunk));
            }
            grid.set_imprint(chunk, imprint.band());
        }
    }

    fn make_prints(&self, store: &Store<N>, dust: &Dust<N>, flight: &Flight<N>) -> Vec<Print<N>> {
        // Nothing gets to a piece from further off in a tick, and no piece gets to it.
        let margin = math::ceil(flight.terminal_speed).clamp(4, Layout::<N>::EDGE) + 1;
        let company = company_of(self, margin, store, dust);
        if company.is_empty() {
            return Vec::new();
        }
        let print = |piece: &Piece<N>| {
            let near = piece.region().grown(margin).in_chunks();
            let middle = company.get(&ChunkPos(math::each(|axis| near.min[axis].midpoint(near.max[axis] - 1))));
            let most = if middle == Some(&Company::Flow) {
                middle
            } else if near.cell_count() > company.len() as u64 {
                company.iter().filter(|(chunk, _)| near.contains(chunk.0)).map(|(_, company)| company).max()
            } else {
                near.cells().filter_map(|chunk| company.get(&ChunkPos(chunk))).max()
            };
            let is_in_flow = *most? == Company::Flow;
            let cells = match self.print_of(piece.id) {
                Some(old) if old.is_of(piece) => old.cells.clone(),
                old => {
                    let cells = piece.imprint();
                    old.map(|old| old.cells.clone())
                        .filter(|old| old.is_same(&cells))
                        .unwrap_or_else(|| Arc::new(cells))
                }
            };
            Some(Print {
                id: piece.id,
                of: piece.cells.clone(),
                frame: piece.movement.filled_frame(),
                at: piece.filled_transform(),
                cells,
                is_in_flow,
            })
        };
        let stale = self.pieces.iter().filter(|piece| !self.print_of(piece.id).is_some_and(|old| old.is_of(piece)));
        if threads::are_several()
            && stale.map(|piece| piece.cells.count + CELLS_FOR_A_PIECE).sum::<u64>() > CELLS_WORTH_SHARING
        {
            return threads::map(true, self.pieces.iter(), print).into_iter().flatten().collect();
        }
        self.pieces.iter().filter_map(print).collect()
    }
}

/// The company in at least those chunks that are within a margin of the pieces that are awake, and have any.
fn company_of<const N: usize>(
    debris: &Debris<N>,
    margin: i32,
    Store { grid, materials, .. }: &Store<N>,
    dust: &Dust<N>,
) -> FxHashMap<ChunkPos<N>, Company> {
    let mut all = FxHashMap::default();
    if debris.pieces.is_empty() {
        return all;
    }
    let shared = dust.particles.len() > 8 * dust::BATCH && threads::are_several();
    for batch in threads::map(shared, dust.particles.chunks(4 * dust::BATCH), |batch| company_among(batch, materials)) {
        for (chunk, own) in batch {
            all.entry(chunk).and_modify(|known| *known = own.max(*known)).or_insert(own);
        }
    }
    debris.each_chunk_near_awake(grid, margin, |position, chunk| {
        if chunk.planes().last().is_some_and(|plane| plane.phase != Phase::Solid) {
            all.insert(position, Company::Flow);
        }
    });
    all
}

/// The company that some particles are in their chunks, with few repeats.
fn company_among<const N: usize>(particles: &[ParticleState<N>], materials: &Materials) -> Vec<(ChunkPos<N>, Company)> {
    // What was last found for a chunk, by the low bits of its position.
    let (mut found, mut recent) = (Vec::new(), [(ChunkPos([0; N]), Company::None); 64]);
    for particle in particles {
        let is_solid = materials.of(particle.contents.byte).phase == Phase::Solid;
        let (chunk, own) = (ChunkPos::of_cell(particle.cell()), if is_solid { Company::Dust } else { Company::Flow });
        let known = &mut recent[chunk.0.iter().fold(0, |all, &part| all << (6 / N) ^ part) as usize % 64];
        if known.0 != chunk || known.1 < own {
            *known = (chunk, own);
            found.push(*known);
        }
    }
    found
}
