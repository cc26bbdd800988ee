//! How a chunk's samples are numbered and stored. They go x first, then z, then y, in runs of eight along x.

use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::{ChunkPos, Layout, Region};

/// The samples in a run.
pub(super) const RUN: usize = 8;

/// The samples of one chunk.
#[derive(Clone, Copy)]
pub(super) struct Lattice<const N: usize> {
    /// A sample is two to this power cells a side.
    pub shift: u32,
}

/// A value for each sample of a tile, stored as one run for as long as all agree.
#[derive(Clone, Default)]
pub(super) struct Samples<T> {
    same: [T; RUN],
    /// Empty while all agree.
    each: Vec<[T; RUN]>,
}

/// Some of a tile's runs.
#[derive(Clone)]
pub(super) struct RunSet(pub [u64; Layout::<3>::CELLS / RUN / 64]);

impl<const N: usize> Lattice<N> {
    pub fn new(shift: u32) -> Self {
        Self { shift }
    }

    /// The cells along a side of a sample.
    #[inline(always)]
    pub fn size(self) -> usize {
        if N == 2 { 1 << self.shift } else { 1 }
    }

    /// The samples along a side of a tile.
    #[inline(always)]
    pub fn edge(self) -> usize {
        Layout::<N>::EDGE as usize >> if N == 2 { self.shift } else { 0 }
    }

    #[inline(always)]
    pub fn row_runs(self) -> usize {
        self.edge() / RUN
    }

    /// The runs in a horizontal layer, which are at most 128.
    #[inline(always)]
    pub fn layer_runs(self) -> usize {
        self.row_runs() * Layout::<N>::DEPTH
    }

    #[inline(always)]
    pub fn runs(self) -> usize {
        self.layer_runs() * self.edge()
    }

    /// The number of the sample that holds a cell, within its tile.
    #[inline]
    pub fn index(self, cell: IVector<N>) -> usize {
        let local = |axis: usize| (cell[axis] & (Layout::<N>::EDGE - 1)) as usize >> self.shift;
        let row = if N == 2 { local(Y) } else { local(Y) * self.edge() + local(N - 1) };
        row * self.edge() + local(X)
    }

    /// The cells of one sample of a chunk.
    #[inline]
    pub fn cells(self, chunk: ChunkPos<N>, index: usize) -> Region<N> {
        let edge = self.edge();
        let stride = |axis| [1, edge * Layout::<N>::DEPTH, edge][axis];
        let min = chunk.origin() + Vector::from_fn(|axis| (index / stride(axis) % edge * self.size()) as i32);
        Region::new(min, min.map(|part| part + self.size() as i32))
    }
}

impl<T: Copy + PartialEq> Samples<T> {
    pub fn same(value: T) -> Self {
        Self { same: [value; RUN], each: Vec::new() }
    }

    /// The value of all samples, if they are stored as one.
    #[inline]
    pub fn uniform(&self) -> Option<T> {
        self.each.is_empty().then_some(self.same[0])
    }

    #[inline(always)]
    pub fn run(&self, run: usize) -> &[T; RUN] {
        self.each.get(run).unwrap_or(&self.same)
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> T {
        self.run(index / RUN)[index % RUN]
    }

    /// Writes one of `count` runs, and says whether that changed it.
    #[inline(always)]
    pub fn set_run(&mut self, run: usize, values: [T; RUN], count: usize) -> bool {
        let differs = *self.run(run) != values;
        if differs {
            self.expanded(count)[run] = values;
        }
        differs
    }

    /// Writes one sample of `count` runs, and says whether that changed it.
    #[inline(always)]
    pub fn set(&mut self, index: usize, value: T, count: usize) -> bool {
        let differs = self.get(index) != value;
        if differs {
            self.expanded(count)[index / RUN][index % RUN] = value;
        }
        differs
    }

    /// Gives back the memory if all samples agree.
    pub fn compact(&mut self) {
        let all = self.each.as_flattened();
        if !all.is_empty() && all[1..] == all[..all.len() - 1] {
            *self = Self::same(all[0]);
        }
    }

    #[inline(always)]
    fn expanded(&mut self, count: usize) -> &mut [[T; RUN]] {
        if self.each.is_empty() {
            self.each = vec![self.same; count];
        }
        &mut self.each
    }
}

impl Default for RunSet {
    fn default() -> Self {
        Self([0; _])
    }
}

impl RunSet {
    #[inline(always)]
    pub fn insert(&mut self, run: usize) {
        self.0[run / 64] |= 1 << (run % 64);
    }

    /// Adds the first `count` runs, which may be fewer than a word has.
    pub fn fill(&mut self, count: usize) {
        self.0[..count.div_ceil(64)].fill(u64::MAX >> 64usize.saturating_sub(count));
    }

    pub fn is_empty(&self) -> bool {
        self.0 == [0; _]
    }
}
