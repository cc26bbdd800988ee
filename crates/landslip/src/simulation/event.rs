//! What a tick reports.

use std::sync::Arc;

use super::blow::Struck;
use super::piece::PieceCells;
use crate::base::error::Error;
use crate::base::vector::Vector;
use crate::data::grid::{Bounds, Cell, CellSet, ChunkPos, Frame, Grid, Region, Space};
use crate::data::id::{DebrisId, EditId};
use crate::data::material::{Reaction, Tally};
use crate::data::settings::Side;
use crate::operations::edit::{Edited, Explosion};
use crate::operations::ledger::{Accounts, Crush, Loss};

/// Something that happened to a terrain. Read them from [`Terrain::events`](crate::Terrain::events).
///
/// ```
/// # use landslip::prelude::*;
/// # let mut terrain = Terrain2::bounded([64, 64])?;
/// terrain.tick();
/// for event in terrain.events() {
///     match event {
///         TerrainEvent::Detached(island) => println!("{} cells came loose", island.cell_count()),
///         TerrainEvent::Impact(impact) if impact.speed > 100.0 => println!("a crash at {:?}", impact.point),
///         TerrainEvent::ChunkGenerated { chunk, .. } => println!("spawn mobs in {chunk:?}"),
///         _ => {}
///     }
/// }
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum TerrainEvent<const N: usize> {
    /// A piece came loose from the terrain.
    Detached(Island<N>),
    /// A piece of debris landed.
    Impact(Impact<N>),
    /// A tumbling piece hit something hard, or a game [struck](crate::Terrain::strike) something.
    Struck(Struck<N>),
    /// A tumbling piece came to rest, and is part of the world as it lies.
    #[non_exhaustive]
    Slept {
        /// The piece.
        debris: DebrisId,
    },
    /// A sleeping piece was touched, pushed or cut, or lost its ground.
    #[non_exhaustive]
    Woke {
        /// The piece.
        debris: DebrisId,
    },
    /// A tumbling piece came to rest, and its cells became the terrain's.
    #[non_exhaustive]
    Rejoined {
        /// The piece, which is gone.
        debris: DebrisId,
    },
    /// A piece of debris was cut or broke. It is gone, and these are what is left of it. A cut that leaves
    /// one part is no split: the piece keeps its id. It is its own first child if fragments broke off that
    /// part, or if it is a prop, or is persistent or driven.
    #[non_exhaustive]
    Split {
        /// The piece that was cut.
        parent: DebrisId,
        /// Two or more new pieces, or none if nothing is left.
        children: Vec<DebrisId>,
    },
    /// A piece of debris turned to dust, because there were more than
    /// [`max_pieces`](crate::Settings::max_pieces).
    #[non_exhaustive]
    Culled {
        /// The piece, which is gone.
        debris: DebrisId,
    },
    /// Cells left by an open side, and were counted as removed.
    #[non_exhaustive]
    Left {
        /// The side.
        side: Side,
        /// The piece that they were all or part of, or `None` for dust and for what flows.
        debris: Option<DebrisId>,
        /// The cells.
        tally: Tally,
    },
    /// Cells had nowhere to go, and were counted as removed.
    #[non_exhaustive]
    Crushed {
        /// Why.
        reason: Crush,
        /// The cells.
        tally: Tally,
    },
    /// A cell with a [tag](Cell::tag) has left the world, for whatever reason: it was dug, replaced, burnt or crushed, or
    /// went out by an open side. Every tag comes back once.
    #[non_exhaustive]
    TagRemoved {
        /// The cell of the terrain that it was in or over.
        cell: [i32; N],
        /// What it was, with the tag.
        contents: Cell,
    },
    /// [Load](crate::Settings::load) has found a place that is near to breaking. It is told of each time that its
    /// structure is judged, which is after each change to that.
    #[non_exhaustive]
    Strained {
        /// The middle of the section, in the world.
        point: [f64; N],
        /// As a share of what it can bear: 0.8 or more. Above 1 it waits for a worse place that is breaking.
        stress: f64,
    },
    /// [Load](crate::Settings::load) has broken the terrain. If that cuts something off, `Detached` follows.
    #[non_exhaustive]
    GaveWay {
        /// The middle of the section, in the world.
        point: [f64; N],
        /// As a share of what it could bear. The middle of a span breaks with its ends, and may have less than 1.
        stress: f64,
        /// Whether it was crushed. Otherwise it was torn or sheared.
        crushed: bool,
        /// The cells that flew off as dust and fragments.
        tally: Tally,
    },
    /// Two materials reacted. There is one event for each reaction in each chunk in a tick.
    #[non_exhaustive]
    Reacted {
        /// The reaction.
        reaction: Reaction,
        /// How many pairs of cells did.
        count: u32,
        /// The middle of those, in the world.
        center: [f64; N],
    },
    /// A reaction set off its [blast](Reaction::blast).
    #[non_exhaustive]
    Exploded {
        /// The explosion, in the world.
        explosion: Explosion<N>,
        /// The cells that it took.
        removed: Tally,
    },
    /// A chunk is being loaded for the first time in its world's life. `ChunkLoaded` follows.
    #[non_exhaustive]
    ChunkGenerated {
        /// The chunk.
        chunk: ChunkPos<N>,
    },
    /// A chunk was loaded.
    #[non_exhaustive]
    ChunkLoaded {
        /// The chunk.
        chunk: ChunkPos<N>,
    },
    /// A chunk was unloaded. What was changed in it is kept.
    #[non_exhaustive]
    ChunkUnloaded {
        /// The chunk.
        chunk: ChunkPos<N>,
    },
    /// The generator made a mistake in a chunk, which was loaded without it. Or the chunk's record in a save is
    /// [damaged](Error::DamagedChunk), and it was loaded as it is generated. Or that is [unreadable](Error::UnreadableChunk),
    /// and it stays unloaded until a later try.
    #[non_exhaustive]
    BadChunk {
        /// The chunk.
        chunk: ChunkPos<N>,
        /// What went wrong.
        error: Error,
    },
    /// A queued edit had its turn.
    #[non_exhaustive]
    EditDone {
        /// What [`queue_edit`](crate::Terrain::queue_edit) returned.
        edit: EditId,
        /// What it did, or why it was refused.
        outcome: Result<Edited<N>, Error>,
    },
}

/// A group of joined solid cells that has no anchor, or has come loose.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Island<const N: usize> {
    /// Its cells by material.
    pub tally: Tally,
    /// The tight box around its cells.
    pub region: Region<N>,
    /// That box in the world.
    pub bounds: Bounds<N>,
    /// The debris that it became: one piece, or its fragments. There is none if it was only found, if it
    /// was a crumb and flies as dust, or if loose pieces [vanish](crate::Motion::Vanish).
    pub debris: Vec<DebrisId>,
    cells: Arc<CellSet<N>>,
}

impl<const N: usize> Island<N> {
    /// An island that has become no debris so far. `grid` has exactly its `cells`, in a tight region.
    pub(crate) fn new(cells: CellSet<N>, grid: &Grid<N>, space: &Space<N>) -> Self {
        let region = grid.region();
        Self { tally: grid.tally(), region, bounds: space.bounds(&region), debris: Vec::new(), cells: Arc::new(cells) }
    }

    /// How many cells it has.
    pub fn cell_count(&self) -> u64 {
        self.tally.total()
    }

    /// The cells of the terrain that it fills, or filled.
    pub fn cells(&self) -> impl Iterator<Item = [i32; N]> {
        self.cells.cells().map(Into::into)
    }
}

/// The landing of a piece of debris.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Impact<const N: usize> {
    /// The piece. It is gone, unless it [tumbles](crate::Motion::Tumble) on.
    pub debris: DebrisId,
    /// The point of contact that is nearest to its center, in the world. For a piece that was
    /// inside solid cells, or a rigid one that shattered, that is its center.
    pub point: [f64; N],
    /// The box that it filled in the world.
    pub bounds: Bounds<N>,
    /// The greatest speed at which it met the ground, in world units a second. It is zero if it was
    /// inside solid cells.
    pub speed: f64,
    /// Its mass.
    pub mass: f64,
    /// Its cells by material.
    pub tally: Tally,
    /// Whether it turned to dust. Otherwise it tumbles on, or has rejoined the terrain. Of a piece with more cells than
    /// [`max_particles`](crate::Settings::max_particles) has room for, this event has only the part that did, and a
    /// [`Split`](TerrainEvent::Split) has the rest.
    pub shattered: bool,
    pub(crate) piece: Arc<PieceCells<N>>,
    pub(crate) frame: Frame<N>,
    /// How far it came in its last tick, in cells.
    pub(crate) moved: Vector<N>,
}

impl<const N: usize> Impact<N> {
    /// How many cells it had.
    pub fn cell_count(&self) -> u64 {
        self.tally.total()
    }

    /// The cells of the terrain that it came down in, each with what it brought there.
    pub fn cells(&self) -> impl Iterator<Item = ([i32; N], Cell)> {
        self.piece.grid.iter_packed().map(|(cell, contents)| (self.frame.outer_cell(cell).into(), contents.unpack()))
    }
}

/// A terrain's events. They are no part of its state, and are not saved.
#[derive(Clone, Default)]
pub(crate) struct Events<const N: usize> {
    /// What a game can read.
    pub published: Vec<TerrainEvent<N>>,
    /// What has happened since the last tick ended.
    coming: Vec<TerrainEvent<N>>,
}

impl<const N: usize> Events<N> {
    pub fn push(&mut self, event: TerrainEvent<N>) {
        self.coming.push(event);
    }

    /// Tells of the cells that have left by an open side, so that the event has its place among the others.
    pub fn report_left(&mut self, accounts: &mut Accounts) {
        self.coming.extend(accounts.take_losses(|loss| matches!(loss, Loss::Left { .. })).map(event_of));
    }

    /// Makes all that has happened readable, with every loss that has not been told of.
    pub fn publish(&mut self, accounts: &mut Accounts) {
        self.published.append(&mut self.coming);
        self.published.extend(accounts.take_losses(|_| true).map(event_of));
        for (cell, contents) in accounts.take_tagged() {
            self.published.push(TerrainEvent::TagRemoved { cell: cell.0, contents: contents.unpack() });
        }
    }
}

fn event_of<const N: usize>((loss, tally): (Loss, Tally)) -> TerrainEvent<N> {
    match loss {
        Loss::Left { side, debris } => TerrainEvent::Left { side, debris, tally },
        Loss::Crushed(reason) => TerrainEvent::Crushed { reason, tally },
    }
}
