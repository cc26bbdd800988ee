//! Rows that need not line up with chunks.

use super::{Band, ChunkPos, Grid, Layout, Region, kernels};
use crate::base::math;
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::material::MaterialFilter;

/// The cells of a region at most 64 wide, as a word per row.
#[derive(Clone, Debug)]
pub(crate) struct Window<const N: usize> {
    pub region: Region<N>,
    /// In the order of [`Region::rows`]. Bit 0 is at the region's least x.
    pub rows: Vec<u64>,
}

impl<const N: usize> Window<N> {
    pub const MAX_WIDTH: i32 = 64;

    pub fn new(region: Region<N>) -> Self {
        Self { region, rows: vec![0; region.size()[Y] as usize * region.depth()] }
    }

    /// The cells of a region that a filter admits.
    pub fn of(grid: &Grid<N>, region: Region<N>, filter: &MaterialFilter) -> Self {
        let mut window = Self::new(region);
        for chunk in region.chunks() {
            let Some(view) = grid.view(chunk, filter) else { continue };
            match view.whole_planes() {
                Some(planes) => planes.for_each(|cells| window.add(chunk, cells)),
                None => window.add_rows(chunk, chunk.region(), |row| view.row(row)),
            }
        }
        window
    }

    /// Few boxes that between them are exactly its cells. Each grows along x, then z, then y.
    pub fn into_boxes(mut self) -> Vec<Region<N>> {
        let region = self.region;
        let mut boxes = Vec::new();
        for (number, mut first) in region.rows().enumerate() {
            while let Some(run) = kernels::runs(self.rows[number]).next() {
                let span = kernels::span(run.start as i32, run.end as i32);
                first[X] = region.min[X] + run.start as i32;
                let mut cells = Region::of_cell(first);
                cells.max[X] = region.min[X] + run.end as i32;
                for axis in (1..N).rev() {
                    let mut next = cells.shifted(Vector::along(axis, 1));
                    while next.max[axis] <= region.max[axis]
                        && next.rows().all(|row| self.rows[region.row_number(row)] & span == span)
                    {
                        cells.max[axis] += 1;
                        next = next.shifted(Vector::along(axis, 1));
                    }
                }
                for row in cells.rows() {
                    self.rows[region.row_number(row)] &= !span;
                }
                boxes.push(cells);
            }
        }
        boxes
    }

    /// Adds a chunk's `cells`, as far as they are inside the window.
    pub fn add(&mut self, chunk: ChunkPos<N>, cells: Band) {
        let words = cells.range();
        let mut layers = chunk.region();
        layers.max[Y] = layers.min[Y] + words.end.div_ceil(Layout::<N>::LAYER_WORDS) as i32;
        layers.min[Y] += (words.start / Layout::<N>::LAYER_WORDS) as i32;
        if N == 3 && self.region.depth() >= Layout::<N>::LAYER_WORDS {
            self.add_layers(chunk, layers, cells);
        } else {
            self.add_rows(chunk, layers, |row| cells.row::<N>(row));
        }
    }

    /// As [`Self::add_rows`] in 3D. It unpacks whole layers, which is faster unless few of their rows are wanted.
    fn add_layers(&mut self, chunk: ChunkPos<N>, part: Region<N>, cells: Band) {
        const WORDS: usize = Layout::<3>::LAYER_WORDS;
        let part = self.region.intersection(&part);
        if part.is_empty() {
            return;
        }
        let place = self.placing(chunk);
        for first in (part.min[Y]..part.max[Y]).map(|y| Vector(part.min).with(Y, y)) {
            let (start, z) = (Layout::row(first) / (2 * WORDS) * WORDS, Layout::row(first) % (2 * WORDS));
            let whole = cells.words.get(start.wrapping_sub(cells.first)..).and_then(<[u64]>::first_chunk::<WORDS>);
            let words = whole.copied().unwrap_or_else(|| math::each(|at| cells.word(start + at)));
            let layer: [[u64; 2]; WORDS] = math::each(|at| [words[at] & Layout::<3>::ROW, words[at] >> 32]);
            let rows = &mut self.rows[self.region.row_number(first)..][..part.depth()];
            for (row, &bits) in rows.iter_mut().zip(&layer.as_flattened()[z..]) {
                *row |= place(bits);
            }
        }
    }

    /// Turns a row of a chunk that the window meets into a row of the window.
    #[inline(always)]
    fn placing(&self, chunk: ChunkPos<N>) -> impl Fn(u64) -> u64 + use<N> {
        let by = chunk.origin()[X] - self.region.min[X];
        let (up, down) = (by.max(0), (-by).max(0));
        let clip = kernels::span(0, self.region.size()[X]);
        move |bits| bits >> down << up & clip
    }

    /// Adds the rows of a chunk that reach into `part` of it.
    #[inline(always)]
    fn add_rows(&mut self, chunk: ChunkPos<N>, part: Region<N>, row_of: impl Fn(usize) -> u64) {
        let part = self.region.intersection(&part);
        if part.is_empty() {
            return;
        }
        let place = self.placing(chunk);
        let mut first = Vector(part.min);
        for y in part.min[Y]..part.max[Y] {
            first[Y] = y;
            let rows = &mut self.rows[self.region.row_number(first)..][..part.depth()];
            for (row, from) in rows.iter_mut().zip(Layout::row(first)..) {
                *row |= place(row_of(from));
            }
        }
    }

    /// The row that holds `cell`, moved so that bit 0 is at `x`.
    #[inline]
    pub fn row_from(&self, cell: IVector<N>, x: i32) -> u64 {
        kernels::shift(self.rows[self.region.row_number(cell)], self.region.min[X] - x)
    }
}
