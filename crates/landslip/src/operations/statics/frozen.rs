//! A terrain's cells and what presses on them, as they were at one moment. A copy costs nothing.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::block::block_of;
use super::tiles::Tiles;
use crate::base::error::{self, BadState};
use crate::base::random::Random;
use crate::base::shared::Shared;
use crate::base::vector::IVector;
use crate::base::{hash, math};
use crate::data::grid::{Band, Bookmark, Chunk, ChunkPos, Contents, Region, difference};
use crate::data::material::{MaterialFilter, Materials, Renumbering};
use crate::operations::edit::Store;

/// The chunks are spread over this many tables, so that changing one of a copy copies few.
const TABLES: usize = 64;

/// A mass that rests on a cell. A cell of water has a mass of 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Press<const N: usize> {
    pub cell: IVector<N>,
    pub mass: f64,
}

impl<const N: usize> Press<N> {
    pub fn block(&self) -> IVector<N> {
        block_of(self.cell)
    }

    pub fn is_possible(&self) -> bool {
        Region::ALL.contains(self.cell) && math::are_moderate(&[self.mass])
    }

    /// Those on a block, of some that are in order.
    pub fn on(all: &[Self], block: IVector<N>) -> &[Self] {
        let rest = &all[all.partition_point(|press| press.block() < block)..];
        &rest[..rest.iter().take_while(|press| press.block() == block).count()]
    }
}

/// In the order of their blocks.
pub(crate) type Presses<const N: usize> = Shared<Vec<Press<N>>>;

#[derive(Default)]
pub(crate) struct FrozenChunk<const N: usize> {
    /// It has no gas, no fixtures and no channels, which weigh nothing.
    pub cells: Chunk<N>,
    tiles: OnceLock<Tiles>,
}

impl<const N: usize> FrozenChunk<N> {
    pub fn of(store: &Store<N>, position: ChunkPos<N>) -> Arc<Self> {
        Self::new(store.grid.chunk(position).unwrap_or(&Chunk::default()), &store.materials)
    }

    fn new(cells: &Chunk<N>, materials: &Materials) -> Arc<Self> {
        Arc::new(Self { cells: cells.bare(materials.forms().fixtures), tiles: OnceLock::new() })
    }

    pub(super) fn tiles(&self) -> Tiles {
        *self.tiles.get_or_init(|| Tiles::of::<N>(self.cells.solid()))
    }
}

type Table<const N: usize> = Shared<FxHashMap<ChunkPos<N>, Arc<FrozenChunk<N>>>>;

#[derive(Clone)]
pub(crate) struct Frozen<const N: usize> {
    /// An infinite world has each chunk that is loaded, and a bounded one each that is not empty.
    tables: Shared<Vec<Table<N>>>,
    is_infinite: bool,
    pub presses: Presses<N>,
}

/// How one differs from another.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedFrozen<const N: usize> {
    /// The record of each chunk that differs, or `None` for one that it lacks.
    chunks: Vec<(ChunkPos<N>, Option<ByteBuf>)>,
    presses: Vec<Press<N>>,
}

impl<const N: usize> Frozen<N> {
    pub fn of(store: &Store<N>, presses: Presses<N>) -> Self {
        let tables = Shared::new(vec![Table::default(); TABLES]);
        let mut frozen = Self { tables, is_infinite: store.grid.is_infinite(), presses };
        frozen.follow(store, &mut Bookmark::default());
        frozen
    }

    /// Makes it like a grid that it was like at a bookmark, which is moved to the end.
    pub fn follow(&mut self, store: &Store<N>, bookmark: &mut Bookmark) {
        let grid = &store.grid;
        for position in grid.suspects(bookmark, || self.positions().chain(grid.loaded_chunks()).collect()) {
            self.set(position, grid.is_loaded(position).then(|| FrozenChunk::of(store, position)));
        }
    }

    #[inline]
    fn table_of(position: ChunkPos<N>) -> usize {
        position.0.iter().fold(0, |all: usize, &part| all.wrapping_mul(13).wrapping_add(part as usize)) % TABLES
    }

    #[inline]
    pub fn get(&self, position: ChunkPos<N>) -> Option<&Arc<FrozenChunk<N>>> {
        self.tables[Self::table_of(position)].get(&position)
    }

    #[inline]
    pub fn cells(&self, position: ChunkPos<N>) -> Option<&Chunk<N>> {
        self.get(position).map(|chunk| &chunk.cells)
    }

    #[inline]
    pub fn solid(&self, position: ChunkPos<N>) -> Band<'_> {
        self.cells(position).map_or(Band::default(), Chunk::solid)
    }

    pub fn is_infinite(&self) -> bool {
        self.is_infinite
    }

    #[inline]
    pub fn is_loaded(&self, position: ChunkPos<N>) -> bool {
        !self.is_infinite || self.get(position).is_some()
    }

    pub fn set(&mut self, position: ChunkPos<N>, chunk: Option<Arc<FrozenChunk<N>>>) {
        let table = &mut self.tables[Self::table_of(position)];
        match chunk.filter(|chunk| self.is_infinite || !chunk.cells.is_empty()) {
            Some(chunk) => table.insert(position, chunk),
            None => table.remove(&position),
        };
    }

    /// In no order.
    pub fn positions(&self) -> impl Iterator<Item = ChunkPos<N>> {
        self.tables.iter().flat_map(|table| table.keys().copied())
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        *self.presses == *other.presses && self.differences(other).is_empty()
    }

    pub fn differs_at(&self, other: &Self, position: ChunkPos<N>) -> bool {
        match (self.get(position), other.get(position)) {
            (Some(a), Some(b)) => {
                !Arc::ptr_eq(a, b) && !difference(&a.cells, &b.cells, &MaterialFilter::ALL).band().is_empty()
            }
            (a, b) => a.is_some() != b.is_some(),
        }
    }

    /// The chunks in which two differ, in order.
    pub fn differences(&self, other: &Self) -> Vec<ChunkPos<N>> {
        let all = self.positions().chain(other.positions().filter(|&position| self.get(position).is_none()));
        let mut differing: Vec<_> = all.filter(|&position| self.differs_at(other, position)).collect();
        differing.sort_unstable();
        differing
    }

    pub fn digest(&self) -> u64 {
        let of_table = |table: &Table<N>| {
            table.hash_with(|all| Random::sum(all.iter().map(|(position, chunk)| (position.0, chunk.cells.digest()))))
        };
        let cells = self.tables.hash_with(|tables| tables.iter().map(of_table).fold(0, u64::wrapping_add));
        Random::new(cells).with(self.presses.hash_with(hash::of)).next()
    }

    pub fn save(&self, base: &Self) -> SavedFrozen<N> {
        let record = |position| {
            let contents = Contents { cells: self.cells(position)?.clone(), data: None };
            Some(contents.encode(position).into())
        };
        let chunks = self.differences(base).into_iter().map(|position| (position, record(position))).collect();
        SavedFrozen { chunks, presses: self.presses.to_vec() }
    }

    pub fn restore(
        saved: SavedFrozen<N>,
        base: &Self,
        materials: &Materials,
        ids: &Renumbering,
    ) -> Result<Self, BadState> {
        const PART: &str = "the cells that load has seen";
        let SavedFrozen { chunks, presses } = saved;
        error::possible(presses.iter().all(Press::is_possible) && presses.is_sorted_by_key(Press::block), PART)?;
        let mut frozen = Self { presses: Shared::new(presses), ..base.clone() };
        for (position, record) in chunks {
            error::possible(position.region().validate().is_ok(), PART)?;
            let decode = |record: ByteBuf| Contents::decode(&record, position, materials, ids);
            let contents = record.map(|record| decode(record).ok_or(BadState::Impossible(PART))).transpose()?;
            frozen.set(position, contents.map(|it| FrozenChunk::new(&it.cells, materials)));
        }
        Ok(frozen)
    }
}
