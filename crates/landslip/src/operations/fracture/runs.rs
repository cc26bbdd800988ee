//! A piece as runs of cells that break alike, and which of them touch.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::base::union_find::UnionFind;
use crate::base::vector::{IVector, Vector, X};
use crate::data::grid::{Grid, Layout, kernels};
use crate::data::material::{Fracture, Materials, Phase};

/// Cells of different kinds always come apart.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Every material that has no pattern, since those stay joined to each other.
    Whole,
    /// The material with this byte, and its pattern.
    Patterned(u8, Fracture),
}

impl Kind {
    pub fn pattern(self) -> Fracture {
        match self {
            Self::Whole => Fracture::Whole,
            Self::Patterned(_, pattern) => pattern,
        }
    }
}

/// Cells of one kind side by side along x, within one chunk.
pub(super) struct Run<const N: usize> {
    pub first: IVector<N>,
    /// The x past the run's last cell.
    pub end: i32,
    pub kind: Kind,
    /// The number of the run's part: the runs of its kind that are joined to it.
    pub part: usize,
}

pub(super) struct Runs<const N: usize> {
    /// Every run, a chunk at a time.
    pub all: Vec<Run<N>>,
    /// Pairs of runs of one kind that touch, in neighboring rows.
    pub side_by_side: Vec<(usize, usize)>,
    /// Pairs of runs of one kind that meet across a chunk's edge, in one row.
    pub end_to_end: Vec<(usize, usize)>,
    part_count: usize,
}

impl<const N: usize> Runs<N> {
    pub fn of(grid: &Grid<N>, materials: &Materials) -> Self {
        let mut runs = Self { all: Vec::new(), side_by_side: Vec::new(), end_to_end: Vec::new(), part_count: 0 };
        // The runs of each chunk's rows, by the row's first cell.
        let mut rows: FxHashMap<IVector<N>, Range<usize>> = FxHashMap::default();
        for (position, chunk) in grid.chunks_in(&grid.region()) {
            let Some(plane) = chunk.plane(Phase::Solid) else { continue };
            for row in (0..Layout::<N>::ROWS).filter(|&row| plane.band().row::<N>(row) != 0) {
                let (at, shift) = Layout::<N>::word_of_row(row);
                let start = runs.all.len();
                let origin = position.cell(row << Layout::<N>::SHIFT);
                let mut whole = 0;
                for (byte, bits) in plane.by_material(at, plane.band().row::<N>(row) << shift) {
                    match materials.of(byte).fracture {
                        Fracture::Whole => whole |= bits >> shift,
                        pattern => runs.add_row(origin, bits >> shift, Kind::Patterned(byte, pattern)),
                    }
                }
                runs.add_row(origin, whole, Kind::Whole);
                runs.all[start..].sort_unstable_by_key(|run| run.first[X]);
                for axis in 0..N {
                    let back = if axis == X { Layout::<N>::EDGE } else { 1 };
                    if let Some(earlier) = rows.get(&(origin - Vector::along(axis, back))) {
                        runs.pair(earlier.clone(), start..runs.all.len(), axis);
                    }
                }
                rows.insert(origin, start..runs.all.len());
            }
        }
        runs.number_parts();
        runs
    }

    /// The runs of each part.
    pub fn parts(&self) -> Vec<Vec<&Run<N>>> {
        let mut parts = vec![Vec::new(); self.part_count];
        for run in &self.all {
            parts[run.part].push(run);
        }
        parts
    }

    /// Adds the runs among the bits of a row that starts at `origin`.
    #[inline]
    fn add_row(&mut self, origin: IVector<N>, bits: u64, kind: Kind) {
        self.all.extend(kernels::runs(bits).map(|run| {
            let first = origin + Vector::along(X, run.start as i32);
            Run { first, end: origin[X] + run.end as i32, kind, part: 0 }
        }));
    }

    /// Notes which runs touch, of two rows that are neighbors along `axis`.
    fn pair(&mut self, mut earlier: Range<usize>, mut later: Range<usize>, axis: usize) {
        if axis == X {
            let (left, right) = (&self.all[earlier.end - 1], &self.all[later.start]);
            if left.kind == right.kind && left.end == right.first[X] {
                self.end_to_end.push((earlier.end - 1, later.start));
            }
            return;
        }
        while !earlier.is_empty() && !later.is_empty() {
            let (a, b) = (&self.all[earlier.start], &self.all[later.start]);
            if a.kind == b.kind && a.first[X] < b.end && b.first[X] < a.end {
                self.side_by_side.push((earlier.start, later.start));
            }
            earlier.start += usize::from(a.end <= b.end);
            later.start += usize::from(b.end <= a.end);
        }
    }

    fn number_parts(&mut self) {
        let mut parts = UnionFind::new(self.all.len());
        for &(a, b) in self.side_by_side.iter().chain(&self.end_to_end) {
            parts.join(a, b);
        }
        for run in 0..self.all.len() {
            let root = parts.root(run);
            self.all[run].part = if root == run { self.part_count } else { self.all[root].part };
            self.part_count += usize::from(root == run);
        }
    }
}
