//! The pieces that have gone with their chunks.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::sleepers::chunks_around;
use crate::base::hash;
use crate::data::grid::{ChunkPos, Region};
use crate::data::id::DebrisId;
use crate::data::material::{MaterialId, Materials, Renumbering, Tally};
use crate::simulation::piece::{Piece, SavedPiece, checked_cells};

#[derive(Clone, Default)]
pub(crate) struct Shelf<const N: usize> {
    /// By the id of the first piece.
    bundles: BTreeMap<DebrisId, Arc<Bundle<N>>>,
    /// The bundles that lie in or on each chunk.
    by_chunk: FxHashMap<ChunkPos<N>, SmallVec<[DebrisId; 2]>>,
}

/// Pieces that go and come back together: an island, or one piece that is awake. Their cells are compressed.
pub(super) struct Bundle<const N: usize> {
    /// In the order of their ids.
    pub pieces: Vec<SavedPiece<N>>,
    pub summary: Summary<N>,
}

/// What is known of a bundle without opening it. It is saved too, so that opening a world need not open them all.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Summary<const N: usize> {
    /// Those that it lies in or on, in order.
    chunks: Vec<ChunkPos<N>>,
    tally: Tally,
    digest: u64,
}

impl<const N: usize> Bundle<N> {
    /// Only a forged save has a piece that cannot be opened.
    pub fn open(&self, materials: &Materials) -> impl Iterator<Item = Piece<N>> {
        self.pieces.iter().filter_map(|saved| {
            let cells = checked_cells(&saved.restore_cells(materials, &Renumbering::default())?, materials)?;
            Some(Piece { id: saved.id, cells, movement: saved.movement.clone() })
        })
    }

    /// Whether one that was read can be put on a shelf.
    pub fn is_possible(&self) -> bool {
        let chunks = &self.summary.chunks;
        !(self.pieces.is_empty() || chunks.is_empty())
            && chunks.is_sorted_by(|a, b| a < b)
            && chunks.iter().all(|chunk| Region::<N>::ALL.in_chunks().grown(1).contains(chunk.0))
    }
}

impl<const N: usize> Shelf<N> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bundles.is_empty()
    }

    pub fn has_cells_of(&self, material: MaterialId) -> bool {
        self.bundles().any(|bundle| bundle.summary.tally.count(material) > 0)
    }

    /// At least the pieces that have a cell in a region. They stay on the shelf.
    pub fn copies_in(&self, region: &Region<N>, materials: &Materials) -> Vec<Piece<N>> {
        let bundles = self.in_region(region).into_iter().filter_map(|name| self.get(name));
        bundles.flat_map(|bundle| bundle.open(materials)).collect()
    }

    pub(super) fn digest(&self) -> u64 {
        self.bundles().map(|bundle| bundle.summary.digest).fold(0, u64::wrapping_add)
    }

    /// In the order of their names.
    pub(super) fn bundles(&self) -> impl Iterator<Item = &Bundle<N>> {
        self.bundles.values().map(Arc::as_ref)
    }

    pub(super) fn get(&self, name: DebrisId) -> Option<&Bundle<N>> {
        self.bundles.get(&name).map(Arc::as_ref)
    }

    /// The names of the bundles that lie in or on some chunks, in order.
    pub(super) fn in_chunks(&self, chunks: impl Iterator<Item = ChunkPos<N>>) -> Vec<DebrisId> {
        let mut names: Vec<_> = chunks.filter_map(|chunk| self.by_chunk.get(&chunk)).flatten().copied().collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The same for the chunks of a region, which may be far more than hold any.
    pub(super) fn in_region(&self, region: &Region<N>) -> Vec<DebrisId> {
        if region.in_chunks().cell_count() <= self.by_chunk.len() as u64 {
            return self.in_chunks(region.chunks());
        }
        self.in_chunks(self.by_chunk.keys().copied().filter(|chunk| chunk.region().meets(region)))
    }

    /// Takes in some pieces, which are in the order of their ids, as one bundle. Returns their cells.
    pub(super) fn put(&mut self, pieces: &[Piece<N>]) -> Tally {
        let mut tally = Tally::default();
        for piece in pieces {
            tally += &piece.cells.tally;
        }
        let mut chunks: Vec<_> = pieces.iter().flat_map(chunks_around).collect();
        chunks.sort_unstable();
        chunks.dedup();
        let digest = hash::of(&pieces.iter().map(Piece::digest).collect::<Vec<_>>());
        let pieces = pieces.iter().map(Piece::save).collect();
        self.add(Bundle { pieces, summary: Summary { chunks, tally: tally.clone(), digest } });
        tally
    }

    pub(super) fn add(&mut self, bundle: Bundle<N>) {
        let Some(name) = bundle.pieces.first().map(|piece| piece.id) else { return };
        for &chunk in &bundle.summary.chunks {
            self.by_chunk.entry(chunk).or_default().push(name);
        }
        self.bundles.insert(name, Arc::new(bundle));
    }

    pub(super) fn take(&mut self, name: DebrisId) -> Option<Arc<Bundle<N>>> {
        let bundle = self.bundles.remove(&name)?;
        for chunk in &bundle.summary.chunks {
            let names = self.by_chunk.entry(*chunk).or_default();
            names.retain(|other| *other != name);
            if names.is_empty() {
                self.by_chunk.remove(chunk);
            }
        }
        Some(bundle)
    }
}
