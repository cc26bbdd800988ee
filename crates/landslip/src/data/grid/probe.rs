//! Many small questions about one neighborhood.

use super::{ChunkPos, Grid, Layout, Region, View};
use crate::base::vector::{IVector, Vector, X};
use crate::data::material::{ByteSet, MaterialFilter};

/// Reads a grid through a filter, and remembers the last chunk.
pub(crate) struct Probe<'a, const N: usize> {
    grid: &'a Grid<N>,
    filter: &'a MaterialFilter,
    position: ChunkPos<N>,
    view: Option<View<'a, N>>,
    watched: Option<ByteSet>,
    has_seen_watched: bool,
}

impl<'a, const N: usize> Probe<'a, N> {
    #[inline]
    pub fn new(grid: &'a Grid<N>, filter: &'a MaterialFilter) -> Self {
        Self { grid, filter, position: ChunkPos([i32::MIN; N]), view: None, watched: None, has_seen_watched: false }
    }

    /// A probe that notes whether it [has come near](Self::has_seen_watched) solids of some materials.
    #[inline]
    pub fn watching(self, materials: ByteSet) -> Self {
        Self { watched: Some(materials), ..self }
    }

    /// False only if no chunk that it has read has a watched solid.
    #[inline]
    pub fn has_seen_watched(&self) -> bool {
        self.has_seen_watched
    }

    /// `None` if the filter admits nothing in the chunk.
    #[inline]
    pub fn view(&mut self, position: ChunkPos<N>) -> Option<&View<'a, N>> {
        if self.position != position {
            self.position = position;
            self.view = self.grid.view(position, self.filter);
            if let Some((watched, chunk)) = self.watched.and_then(|it| Some((it, self.grid.chunk(position)?))) {
                self.has_seen_watched |= chunk.may_have_solids_of(watched);
            }
        }
        self.view.as_ref()
    }

    #[inline]
    pub fn has(&mut self, cell: IVector<N>) -> bool {
        let x = cell[X] & (Layout::<N>::EDGE - 1);
        self.view(ChunkPos::of_cell(cell)).is_some_and(|view| view.row(Layout::row(cell)) >> x & 1 == 1)
    }

    #[inline]
    pub fn has_any(&mut self, region: &Region<N>) -> bool {
        if region.is_empty() {
            return false;
        }
        // Nearly every question is about one chunk, and walking over chunks would cost as much as the answer.
        let first = ChunkPos::of_cell(region.min);
        if first == ChunkPos::of_cell(Vector(region.max) - IVector::splat(1)) {
            let origin = first.origin();
            let local = Region::new(Vector(region.min) - origin, Vector(region.max) - origin);
            return self.view(first).is_some_and(|view| view.meets_box(&local));
        }
        region.chunks().any(|position| self.view(position).is_some_and(|view| view.meets_box(&position.clip(region))))
    }
}
