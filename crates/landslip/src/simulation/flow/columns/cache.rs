//! Sheets are kept for as long as their chunks stay the same, so still water is read once.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::cells::Reader;
use super::sheet::{Sheet, column_sides};
use crate::base::threads;
use crate::base::vector::Y;
use crate::data::grid::{Bookmark, ChunkPos, Region};
use crate::data::material::ByteSet;

#[derive(Default)]
pub(crate) struct SheetCache<const N: usize> {
    /// The [liquids](Reader::liquids_in) of each chunk that a sheet has depended on.
    liquids: FxHashMap<ChunkPos<N>, ByteSet>,
    /// The sheets of each stack of chunks, with their liquids. A stack is named by its chunk at a height of zero.
    sheets: FxHashMap<ChunkPos<N>, Vec<(u8, Arc<Sheet<N>>)>>,
    churned: FxHashSet<ChunkPos<N>>,
    read: Bookmark,
}

impl<const N: usize> Clone for SheetCache<N> {
    /// A bookmark means nothing in the copy of a grid.
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<const N: usize> SheetCache<N> {
    /// Drops what may have changed: by the grid's journal, in the chunks that are or were churned, and in those `with_fallers`,
    /// whose cells may have started or stopped falling.
    pub(crate) fn refresh(&mut self, reader: &Reader<N>, with_fallers: impl Iterator<Item = ChunkPos<N>>) {
        let was_churned = std::mem::replace(&mut self.churned, reader.churned.clone());
        let journal = reader.grid.journal();
        let touched = journal.since(std::mem::replace(&mut self.read, journal.bookmark()));
        // What is known of chunks that have been left behind must not pile up.
        let is_worth_keeping = (1..4096 + 32 * reader.grid.unordered_chunks().len()).contains(&self.liquids.len());
        let Some(touched) = touched.filter(|_| is_worth_keeping) else {
            self.liquids.clear();
            self.sheets.clear();
            return;
        };
        let mut changed: SmallVec<[_; 8]> = touched.iter().copied().chain(with_fallers).collect();
        changed.extend(was_churned.symmetric_difference(reader.churned).copied());
        changed.sort_unstable();
        changed.dedup();
        for chunk in changed {
            // A sheet ends where no chunk near has its liquid, and each of those chunks has been asked.
            let Some(known) = self.liquids.get_mut(&chunk) else { continue };
            let old = std::mem::replace(known, reader.liquids_in(chunk));
            let reach = i32::from(old != *known);
            for stack in layer_around(stack_of(chunk), reach) {
                self.sheets.remove(&stack);
            }
        }
    }

    pub(super) fn stack_count(&self) -> usize {
        self.sheets.len()
    }

    pub(crate) fn liquids_in(&mut self, reader: &Reader<N>, chunk: ChunkPos<N>) -> ByteSet {
        *self.liquids.entry(chunk).or_insert_with(|| reader.liquids_in(chunk))
    }

    /// The sheet that has a chunk. A sheet is all the chunks in a row, upward, that have the liquid or touch a chunk
    /// that does, so it has every span that the liquid can reach in a step.
    pub(crate) fn sheet(&mut self, reader: &Reader<N>, liquid: u8, chunk: ChunkPos<N>) -> Option<Arc<Sheet<N>>> {
        if let Some(sheet) = self.known(liquid, chunk) {
            return Some(sheet.clone());
        }
        let (lowest, count) = self.extent(reader, liquid, chunk)?;
        let sheet = Arc::new(Sheet::read(reader, liquid, lowest, count));
        self.sheets.entry(stack_of(chunk)).or_default().push((liquid, sheet.clone()));
        Some(sheet)
    }

    /// Reads the sheets of some chunks and of those beside them on all threads, as a step is about to need them.
    pub(crate) fn read_ahead(&mut self, reader: &Reader<N>, liquid: u8, chunks: impl Iterator<Item = ChunkPos<N>>) {
        if !reader.step.shared {
            return;
        }
        let (mut due, mut asked) = (Vec::new(), FxHashSet::default());
        let beside = |chunk: ChunkPos<N>| column_sides::<N>().map(move |(axis, toward)| chunk.step(2 * axis, toward));
        for chunk in chunks.flat_map(|chunk| beside(chunk).chain([chunk])) {
            if self.known(liquid, chunk).is_none()
                && asked.insert(chunk)
                && let Some((lowest, count)) = self.extent(reader, liquid, chunk)
            {
                asked.extend((0..count).map(|up| lowest.step(Y, up)));
                due.push((lowest, count));
            }
        }
        let read = |(lowest, count)| Arc::new(Sheet::read(reader, liquid, lowest, count));
        for sheet in threads::map(due.len() > 1, due.into_iter(), read) {
            self.sheets.entry(stack_of(sheet.lowest_chunk)).or_default().push((liquid, sheet));
        }
    }

    fn known(&self, liquid: u8, chunk: ChunkPos<N>) -> Option<&Arc<Sheet<N>>> {
        let mut known = self.sheets.get(&stack_of(chunk))?.iter();
        known.find(|(of, sheet)| *of == liquid && sheet.has_chunk_at(chunk.0[Y])).map(|(_, sheet)| sheet)
    }

    /// The lowest chunk of the sheet that has a chunk, and how many it has.
    fn extent(&mut self, reader: &Reader<N>, liquid: u8, chunk: ChunkPos<N>) -> Option<(ChunkPos<N>, i32)> {
        let mut wet_layers = FxHashMap::default();
        let mut is_wet = |up: i32| {
            let has_liquid = |wet, near| self.liquids_in(reader, near).contains(liquid) || wet;
            *wet_layers.entry(up).or_insert_with(|| layer_around(chunk.step(Y, up), 1).fold(false, has_liquid))
        };
        let mut is_near = |up: i32| is_wet(up - 1) | is_wet(up) | is_wet(up + 1);
        let above = (0..).take_while(|&up| is_near(up)).count() as i32;
        if above == 0 {
            return None;
        }
        let below = (1..).take_while(|&down| is_near(-down)).count() as i32;
        Some((chunk.step(Y, -below), below + above))
    }
}

pub(super) fn stack_of<const N: usize>(mut chunk: ChunkPos<N>) -> ChunkPos<N> {
    chunk.0[Y] = 0;
    chunk
}

/// The chunks at the same height within `reach`.
fn layer_around<const N: usize>(chunk: ChunkPos<N>, reach: i32) -> impl Iterator<Item = ChunkPos<N>> {
    let mut layer = Region::of_cell(chunk.0).grown(reach);
    (layer.min[Y], layer.max[Y]) = (chunk.0[Y], chunk.0[Y] + 1);
    layer.cells().map(ChunkPos)
}
