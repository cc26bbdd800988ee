//! The cells that a filter admits, read a row at a time.

use smallvec::SmallVec;

use super::plane::{Plane, Share};
use super::{Band, Chunk, ChunkPos, Grid, Layout, Region, kernels};
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::material::MaterialFilter;

/// A chunk as seen through a filter.
pub(crate) struct View<'a, const N: usize> {
    filter: &'a MaterialFilter,
    /// The first plane that the filter takes whole. There is seldom another.
    whole: Band<'a>,
    others: SmallVec<[(&'a Plane<N>, Share); 4]>,
}

impl<'a, const N: usize> View<'a, N> {
    /// `None` if the filter admits nothing in the chunk.
    #[inline]
    pub fn new(chunk: &'a Chunk<N>, filter: &'a MaterialFilter) -> Option<Self> {
        let mut view = Self { filter, whole: Band::default(), others: SmallVec::new() };
        for plane in chunk.planes() {
            match plane.share(|byte| filter.admits(plane.phase, byte)) {
                Share::None => {}
                Share::All if view.whole.words.is_empty() => view.whole = plane.band(),
                share => view.others.push((plane, share)),
            }
        }
        (!view.whole.words.is_empty() || !view.others.is_empty()).then_some(view)
    }

    #[inline]
    pub fn row(&self, row: usize) -> u64 {
        let (at, start) = Layout::<N>::word_of_row(row);
        let mut word = self.whole.word(at);
        for &(plane, share) in &self.others {
            let bits = plane.band().word(at);
            word |= match share {
                Share::All => bits,
                _ => plane.passing(at, bits, |byte| self.filter.admits(plane.phase, byte)),
            };
        }
        word >> start & Layout::<N>::ROW
    }

    /// The cells of each plane, if the filter takes none in part.
    #[inline]
    pub fn whole_planes(&self) -> Option<impl Iterator<Item = Band<'a>>> {
        let are_whole = self.others.iter().all(|&(_, share)| share == Share::All);
        are_whole.then(|| self.others.iter().map(|(plane, _)| plane.band()).chain([self.whole]))
    }

    /// Whether the filter admits a cell in a box within the chunk.
    #[inline]
    pub fn meets_box(&self, local: &Region<N>) -> bool {
        if self.others.is_empty() {
            return self.whole.meets_box(local);
        }
        let clip = kernels::span(local.min[X], local.max[X]);
        let first = Layout::row(Vector(local.min));
        let mut layers = (0..(local.max[Y] - local.min[Y]) as usize).map(|y| first + y * Layout::<N>::DEPTH);
        layers.any(|first| (first..first + local.depth()).any(|row| self.row(row) & clip != 0))
    }
}

impl<const N: usize> Grid<N> {
    #[inline]
    pub(crate) fn view<'a>(&'a self, chunk: ChunkPos<N>, filter: &'a MaterialFilter) -> Option<View<'a, N>> {
        match self.chunk(chunk) {
            Some(chunk) => View::new(chunk, filter),
            None if filter.unloaded && !self.is_loaded(chunk) => {
                Some(View { filter, whole: Band::full::<N>(), others: SmallVec::new() })
            }
            None => None,
        }
    }

    /// Whether the filter takes what is not loaded for solid, and `region` has some.
    #[inline]
    pub(crate) fn meets_unloaded(&self, region: &Region<N>, filter: &MaterialFilter) -> bool {
        filter.unloaded && !self.has_loaded(region)
    }

    /// Calls `visit` with the first cell and the length of each admitted run in `region`. A run
    /// ends where its chunk does.
    pub(crate) fn each_run(&self, region: &Region<N>, filter: &MaterialFilter, mut visit: impl FnMut(IVector<N>, i32)) {
        let mut in_chunk = |position: ChunkPos<N>| {
            let Some(view) = self.view(position, filter) else { return };
            let local = position.clip(region);
            let clip = kernels::span(local.min[X], local.max[X]);
            for mut cell in local.rows() {
                for run in kernels::runs(view.row(Layout::row(cell)) & clip) {
                    cell[X] = run.start as i32;
                    visit(position.origin() + cell, run.len() as i32);
                }
            }
        };
        if filter.unloaded || region.in_chunks().cell_count() <= 64 {
            for position in region.chunks() {
                in_chunk(position);
            }
        } else {
            for (position, _) in self.chunks_in(region) {
                in_chunk(position);
            }
        }
    }
}
