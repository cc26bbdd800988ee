//! A game's own lights.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::LightMap;
use crate::data::grid::ChunkPos;
use crate::data::material::Rgb;

/// Names a lamp. The game chooses the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LampId(pub u64);

#[derive(Clone, Default)]
pub(super) struct Lamps<const N: usize> {
    chunks: FxHashMap<LampId, ChunkPos<N>>,
    /// Each lamp's cell and color.
    by_chunk: BTreeMap<(ChunkPos<N>, LampId), ([i32; N], Rgb)>,
    /// For each lamp that has changed since the last update, its cell at that update.
    changed: FxHashMap<LampId, Option<[i32; N]>>,
}

impl<const N: usize> LightMap<N> {
    /// Adds a lamp, or moves or changes the one with this id, from the next update on. A dimmer color reaches less far.
    /// A lamp that is outside the terrain, or in a chunk that is not loaded, gives no light.
    pub fn set_lamp(&mut self, id: LampId, cell: impl Into<[i32; N]>, color: Rgb) {
        self.lamps.set(id, Some((cell.into(), color)));
    }

    /// Takes a lamp away, if there is one with this id.
    pub fn remove_lamp(&mut self, id: LampId) {
        self.lamps.set(id, None);
    }
}

impl<const N: usize> Lamps<N> {
    fn set(&mut self, id: LampId, new: Option<([i32; N], Rgb)>) {
        let old = self.chunks.remove(&id).and_then(|chunk| self.by_chunk.remove(&(chunk, id)));
        if let Some((cell, color)) = new {
            self.chunks.insert(id, ChunkPos::of_cell(cell));
            self.by_chunk.insert((ChunkPos::of_cell(cell), id), (cell, color));
        }
        if old != new {
            self.changed.entry(id).or_insert(old.map(|(cell, _)| cell));
        }
    }

    pub fn in_chunk(&self, chunk: ChunkPos<N>) -> impl Iterator<Item = ([i32; N], Rgb)> {
        self.by_chunk.range((chunk, LampId(0))..=(chunk, LampId(u64::MAX))).map(|(_, lamp)| *lamp)
    }

    /// The cells that lamps have left, come to or changed in since the last call.
    pub fn take_changed_cells(&mut self) -> Vec<[i32; N]> {
        let mut cells = Vec::new();
        for (id, old) in self.changed.drain() {
            cells.extend(old);
            cells.extend(self.chunks.get(&id).map(|&chunk| self.by_chunk[&(chunk, id)].0));
        }
        cells
    }
}
