//! Debris: all the loose pieces, and what happens to them.
//!
//! [`Debris`] is the state. Each step that changes it is a method of [`Context`], in the file of its name.

mod at_rest;
mod blast;
mod breaking;
mod buried;
mod bystanders;
mod caps;
mod coloring;
mod commands;
mod context;
mod detach;
mod displacing;
mod fall;
mod flatten;
mod flotsam;
mod giving_way;
mod imprinting;
mod landing;
mod laying;
mod perching;
mod percolation;
mod ploughing;
mod probe;
mod resting;
mod rigid;
mod saved;
mod shelf;
mod sleepers;
mod sleeping;
mod soaking;
mod split;
mod steering;
mod streaming;
mod strike;
mod toppling;
mod tumbling;
mod vessels;
mod wading;
mod waking;
mod watch;
mod wreckage;

use std::cell::LazyCell;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use at_rest::Stirring;
pub(crate) use at_rest::{AtRest, Lying};
use blast::Blast;
use bystanders::Bystanders;
pub(crate) use commands::Spawn;
pub(crate) use context::Context;
pub(crate) use displacing::{Displacement, Intrusion};
pub(crate) use flatten::flatten;
use imprinting::Print;
pub(crate) use probe::{Moving, PieceProbe};
pub(crate) use saved::SavedDebris;
use shelf::Shelf;
pub(crate) use sleepers::Sleepers;
pub(crate) use watch::SleeperWatch;

use super::flight::Flight;
use super::piece::{Piece, PieceCells};
use super::tumble::{GroundSkin, SpareSolvers};
use crate::base::shared::Shared;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{Bookmark, ChunkPos, Frame, Grid, Probe, Region};
use crate::data::id::DebrisId;
use crate::data::material::{MaterialFilter, Tally};
use crate::operations::edit::Store;

#[derive(Clone, Default)]
pub(crate) struct Debris<const N: usize> {
    /// Those that are awake, in the order of their ids.
    pub pieces: Vec<Piece<N>>,
    pub sleepers: Shared<Sleepers<N>>,
    /// Those of an infinite world that are not loaded. They are not among [all the pieces](Self::iter).
    pub shelf: Shared<Shelf<N>>,
    /// Ids count up and are never given out twice, so a stale one names nothing.
    pub next_id: u64,
    /// The explosions since the last tick, which have yet to push what they cut loose.
    pub blasts: Vec<Blast<N>>,
    pub bystanders: Bystanders<N>,
    /// How far through the terrain's journal the sleepers' ground has been checked. It is a cache.
    ground_checked: Bookmark,
    /// The same for what has got into the imprint, and for the liquid and powder around the sleepers of each turn.
    intruders_checked: Bookmark,
    soaking_checked: [Bookmark; soaking::TURNS],
    /// What the pieces that are awake have in the terrain's imprint, in the order of their ids.
    prints: Vec<Print<N>>,
    /// Those of them that have hollows, and are among what flows.
    vessels: Vec<Print<N>>,
    /// The next id when those were made.
    first_unprinted: u64,
    ground_skin: GroundSkin<N>,
    solvers: SpareSolvers<N>,
    /// Where the pieces that are awake are. It is a cache, which is dropped before any piece changes.
    stirring: OnceLock<Vec<Stirring<N>>>,
}

impl<const N: usize> Debris<N> {
    /// What a follower starts with. It gets its pieces from corrections.
    pub fn without_pieces(&self) -> Self {
        Self {
            next_id: self.next_id,
            blasts: self.blasts.clone(),
            bystanders: self.bystanders.clone(),
            ..Self::default()
        }
    }

    /// Every piece, awake or asleep, in the order of their ids.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Piece<N>> {
        let (mut awake, mut asleep) = (self.pieces.iter().peekable(), self.sleepers.iter().peekable());
        (0..awake.len() + asleep.len()).map(move |_| {
            let first_asleep = asleep.peek().map(|piece| piece.id);
            let next = awake.next_if(|piece| first_asleep.is_none_or(|id| piece.id < id));
            next.or_else(|| asleep.next()).expect("the two lists have been counted")
        })
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty() && self.sleepers.is_empty()
    }

    /// Makes ready for a change to the pieces that are awake.
    pub fn drop_caches(&mut self) {
        self.stirring.take();
    }

    /// Takes in a piece with the id that it has, asleep or awake as it is. No other may have that id.
    pub fn insert(&mut self, piece: Piece<N>) {
        self.drop_caches();
        if piece.movement.is_asleep() {
            self.sleepers.insert(piece);
            // Its ground may have gone already.
            self.ground_checked = Bookmark::default();
        } else {
            self.pieces.insert(self.pieces.partition_point(|other| other.id < piece.id), piece);
        }
    }

    /// Takes a piece out as it is, and wakes no other.
    pub fn remove(&mut self, id: DebrisId) -> Option<Piece<N>> {
        self.drop_caches();
        match self.find(id) {
            Some(index) => Some(self.pieces.remove(index)),
            None if self.sleepers.get(id).is_some() => self.sleepers.remove(id),
            None => None,
        }
    }

    /// Gives a piece other cells, and wakes none.
    pub fn replace_cells(&mut self, id: DebrisId, cells: Arc<PieceCells<N>>) {
        if let Some(index) = self.find(id) {
            self.pieces[index].cells = cells;
        } else if let Some(piece) = self.sleepers.remove(id) {
            self.sleepers.insert(Piece { cells, ..piece });
        }
    }

    /// Where a piece is in [`Self::pieces`].
    pub fn find(&self, id: DebrisId) -> Option<usize> {
        self.pieces.binary_search_by_key(&id, |piece| piece.id).ok()
    }

    pub fn get(&self, id: DebrisId) -> Option<&Piece<N>> {
        self.find(id).map(|index| &self.pieces[index]).or_else(|| self.sleepers.get(id))
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        for piece in self.iter() {
            tally += &piece.cells.tally;
        }
        tally
    }

    /// Whether every piece sleeps on ground that is still there, lies still, waits for a chunk to load, or is a
    /// persistent one that has left the terrain.
    pub fn is_at_rest(&self, store: &Store<N>, flight: &Flight<N>, blockers: &MaterialFilter) -> bool {
        let grid = &store.grid;
        let is_at_rest = |piece: &Piece<N>| {
            piece.movement.still_ticks() >= flight.rest_ticks
                || (piece.movement.is_persistent() && flight.side_left(&piece.region()).is_some())
                || piece.waits(grid)
        };
        self.pieces.iter().all(is_at_rest)
            && self.undermined(grid, blockers, &mut { self.ground_checked }).is_empty()
            && !(flight.is_tangible && self.has_soaked_sleepers(store))
            && wading::intruded_chunks(grid, &mut { self.intruders_checked }).is_empty()
    }

    /// A test of whether any piece fills a cell of the terrain.
    fn occupancy(&self) -> impl Fn(IVector<N>) -> bool {
        let awake = occupancy(&self.pieces);
        move |cell| awake(cell) || self.is_under_sleeper(cell)
    }

    fn is_under_sleeper(&self, cell: IVector<N>) -> bool {
        let mut sleepers = self.sleepers.in_chunk(ChunkPos::of_cell(cell)).iter();
        sleepers.any(|it| it.region.contains(cell) && reaches_into(&it.piece.cells.grid, &it.frame, cell.center()))
    }

    /// Gives a piece the next id.
    fn add(&mut self, piece: Piece<N>) -> DebrisId {
        let id = DebrisId::from_bits(self.next_id);
        self.next_id += 1;
        self.pieces.push(Piece { id, ..piece });
        id
    }
}

/// A test of whether any of some pieces fills a cell of the terrain.
fn occupancy<'a, const N: usize>(pieces: impl IntoIterator<Item = &'a Piece<N>>) -> impl Fn(IVector<N>) -> bool {
    // In most ticks no dust comes down, and nothing is asked.
    let by_chunk = LazyCell::new(move || {
        let mut by_chunk: FxHashMap<ChunkPos<N>, Vec<_>> = FxHashMap::default();
        for piece in pieces {
            let frame = piece.movement.filled_frame();
            for region in piece.cells.footprint.regions().map(|region| frame.outer_region(&region)) {
                for chunk in region.chunks() {
                    by_chunk.entry(chunk).or_default().push((region, frame, &piece.cells.grid));
                }
            }
        }
        by_chunk
    });
    move |cell| {
        let mut near = by_chunk.get(&ChunkPos::of_cell(cell)).into_iter().flatten();
        near.any(|(region, frame, grid)| region.contains(cell) && reaches_into(grid, frame, cell.center()))
    }
}

/// Whether a piece's grid comes so near a point of the terrain that a solid cell with its center there would push it away.
fn reaches_into<const N: usize>(grid: &Grid<N>, frame: &Frame<N>, point: Vector<N>) -> bool {
    let (center, reach) = (frame.inner(point), Vector::splat(0.45));
    Probe::new(grid, &MaterialFilter::SOLID).has_any(&Region::around([center - reach, center + reach]))
}
