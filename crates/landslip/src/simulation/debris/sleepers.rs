//! The pieces that are asleep. They are kept by where they lie, so that a tick need not look at them.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::vector::IVector;
use crate::data::grid::{CellSet, ChunkPos, Frame, Region};
use crate::data::id::DebrisId;
use crate::simulation::piece::Piece;

#[derive(Clone, Default)]
pub(crate) struct Sleepers<const N: usize> {
    by_id: BTreeMap<DebrisId, Arc<Sleeper<N>>>,
    /// The pieces whose boxes, and a cell around those, reach into each chunk, in the order of their ids.
    by_chunk: FxHashMap<ChunkPos<N>, Vec<Arc<Sleeper<N>>>>,
    /// The pieces of each island, by the island's name.
    islands: BTreeMap<DebrisId, Vec<DebrisId>>,
    reach: OnceLock<Region<N>>,
    /// The chunks in which one has come or gone since the terrain's imprint was brought up to date.
    changed_chunks: FxHashSet<ChunkPos<N>>,
}

/// A sleeping piece, with what follows from its lying still.
pub(crate) struct Sleeper<const N: usize> {
    /// The box of the terrain's cells that it fills.
    pub region: Region<N>,
    pub frame: Frame<N>,
    pub piece: Piece<N>,
    digest: OnceLock<u64>,
    imprint: OnceLock<CellSet<N>>,
}

impl<const N: usize> Sleeper<N> {
    /// Whether the center of one of the terrain's cells is in the piece.
    #[inline]
    pub fn fills(&self, cell: IVector<N>) -> bool {
        self.region.contains(cell) && self.piece.cells.grid.phase_at(self.frame.inner_cell(cell)).is_some()
    }

    fn island(&self) -> DebrisId {
        self.piece.movement.as_tumbling().and_then(|tumbling| tumbling.island).unwrap_or(self.piece.id)
    }

    pub fn digest(&self) -> u64 {
        *self.digest.get_or_init(|| self.piece.digest())
    }

    pub fn imprint(&self) -> &CellSet<N> {
        self.imprint.get_or_init(|| self.piece.imprint())
    }

    pub fn chunks(&self) -> Vec<ChunkPos<N>> {
        chunks_around(&self.piece)
    }
}

/// The chunks that a piece or its ground may be in. A long piece that lies aslant is far from most of its box.
pub(super) fn chunks_around<const N: usize>(piece: &Piece<N>) -> Vec<ChunkPos<N>> {
    let frame = piece.movement.frame();
    let boxes = piece.cells.footprint.regions().map(|region| frame.outer_region(&region).grown(2));
    let mut chunks: Vec<_> = boxes.flat_map(|region| region.chunks()).collect();
    chunks.sort_unstable();
    chunks.dedup();
    chunks
}

impl<const N: usize> Sleepers<N> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    pub fn get(&self, id: DebrisId) -> Option<&Piece<N>> {
        self.by_id.get(&id).map(|sleeper| &sleeper.piece)
    }

    /// In the order of their ids.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Piece<N>> + Clone {
        self.by_id.values().map(|sleeper| &sleeper.piece)
    }

    /// In the order of their ids.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Arc<Sleeper<N>>> {
        self.by_id.values()
    }

    pub fn entry(&self, id: DebrisId) -> Option<&Sleeper<N>> {
        self.by_id.get(&id).map(Arc::as_ref)
    }

    /// At least those that lie in or on a chunk, in the order of their ids.
    #[inline]
    pub fn in_chunk(&self, chunk: ChunkPos<N>) -> &[Arc<Sleeper<N>>] {
        self.by_chunk.get(&chunk).map_or(&[], Vec::as_slice)
    }

    /// The chunks that any lies in or on, in no order.
    pub fn chunks(&self) -> impl Iterator<Item = ChunkPos<N>> {
        self.by_chunk.keys().copied()
    }

    /// A box around them all.
    pub fn reach(&self) -> Region<N> {
        *self.reach.get_or_init(|| self.chunks().fold(Region::EMPTY, |all, chunk| all.union(&chunk.region())))
    }

    /// At least those that have a cell in a region, in the order of their ids.
    pub fn near(&self, region: &Region<N>) -> Vec<&Sleeper<N>> {
        in_order(self.around(region).collect())
    }

    /// The same in no order, and some of them several times. It allocates nothing.
    pub fn around(&self, region: &Region<N>) -> impl Iterator<Item = &Sleeper<N>> + use<'_, N> {
        let region = *region;
        let is_wide = region.in_chunks().cell_count() > self.by_id.len() as u64;
        let all = is_wide.then(|| self.by_id.values()).into_iter().flatten();
        let by_chunk = (!is_wide).then(|| region.chunks()).into_iter().flatten().flat_map(|chunk| self.in_chunk(chunk));
        all.chain(by_chunk).map(Arc::as_ref).filter(move |sleeper| sleeper.region.meets(&region))
    }

    /// The first piece that [fills](Sleeper::fills) a cell of the terrain.
    #[inline]
    pub fn at(&self, cell: IVector<N>) -> Option<&Sleeper<N>> {
        self.in_chunk(ChunkPos::of_cell(cell)).iter().map(Arc::as_ref).find(|sleeper| sleeper.fills(cell))
    }

    /// The ids of the pieces that sleep and wake with one, and its own.
    pub fn island_of(&self, id: DebrisId) -> &[DebrisId] {
        self.by_id.get(&id).and_then(|sleeper| self.islands.get(&sleeper.island())).map_or(&[], Vec::as_slice)
    }

    pub fn digest(&self) -> u64 {
        self.entries().map(|sleeper| sleeper.digest()).fold(0, u64::wrapping_add)
    }

    #[inline]
    pub fn has_changed_chunks(&self) -> bool {
        !self.changed_chunks.is_empty()
    }

    /// In order.
    pub fn take_changed_chunks(&mut self) -> Vec<ChunkPos<N>> {
        let mut chunks = Vec::from_iter(std::mem::take(&mut self.changed_chunks));
        chunks.sort_unstable();
        chunks
    }

    /// Takes in a piece that has its island, and whose id no other has.
    pub fn insert(&mut self, piece: Piece<N>) {
        let (id, region, frame) = (piece.id, piece.region(), piece.movement.frame());
        let sleeper = Arc::new(Sleeper { region, frame, piece, digest: OnceLock::new(), imprint: OnceLock::new() });
        for chunk in sleeper.chunks() {
            let all = self.by_chunk.entry(chunk).or_default();
            all.insert(all.partition_point(|other| other.piece.id < id), sleeper.clone());
            self.changed_chunks.insert(chunk);
        }
        let island = self.islands.entry(sleeper.island()).or_default();
        island.insert(island.partition_point(|&other| other < id), id);
        self.by_id.insert(id, sleeper);
        self.reach.take();
    }

    /// Takes a piece out, as it is. The rest of its island stays.
    pub fn remove(&mut self, id: DebrisId) -> Option<Piece<N>> {
        let sleeper = self.by_id.remove(&id)?;
        self.reach.take();
        for chunk in sleeper.chunks() {
            let all = self.by_chunk.entry(chunk).or_default();
            if let Ok(place) = all.binary_search_by_key(&id, |other| other.piece.id) {
                all.remove(place);
            }
            self.changed_chunks.insert(chunk);
            if all.is_empty() {
                self.by_chunk.remove(&chunk);
            }
        }
        let island = self.islands.entry(sleeper.island()).or_default();
        if let Ok(place) = island.binary_search(&id) {
            island.remove(place);
        }
        if island.is_empty() {
            self.islands.remove(&sleeper.island());
        }
        Some(Arc::try_unwrap(sleeper).map_or_else(|shared| shared.piece.clone(), |sleeper| sleeper.piece))
    }
}

fn in_order<const N: usize>(mut sleepers: Vec<&Sleeper<N>>) -> Vec<&Sleeper<N>> {
    sleepers.sort_unstable_by_key(|sleeper| sleeper.piece.id);
    sleepers.dedup_by_key(|sleeper| sleeper.piece.id);
    sleepers
}
