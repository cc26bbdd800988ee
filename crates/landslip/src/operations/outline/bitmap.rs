//! A bit for each cell, or for each corner, of a region of any size.

use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::{Grid, Region, kernels};
use crate::data::material::MaterialFilter;

/// Rows of bits with a blank margin, so that the neighbors of every cell and corner can be read.
pub(super) struct Bitmap {
    pub size: IVector<2>,
    across: usize,
    words: Vec<u64>,
}

impl Bitmap {
    pub fn blank(size: IVector<2>) -> Self {
        let across = (size[X] as usize + 2).div_ceil(64);
        Self { size, across, words: vec![0; across * (size[Y] as usize + 2)] }
    }

    /// The cells that a filter admits, counted from the region's first cell.
    pub fn of(grid: &Grid<2>, region: &Region<2>, filter: &MaterialFilter) -> Self {
        let mut bitmap = Self::blank(Vector(region.size()));
        for (position, _) in grid.chunks_in(region) {
            let Some(view) = grid.view(position, filter) else { continue };
            let local = position.clip(region);
            let first = position.origin() - Vector(region.min);
            for y in local.min[Y]..local.max[Y] {
                let row = (view.row(y as usize) & kernels::span(local.min[X], local.max[X])) >> local.min[X];
                let (word, bit) = bitmap.place(first + Vector([local.min[X], y]));
                bitmap.words[word] |= row << bit;
                bitmap.words[word + 1] |= row.unbounded_shr(64 - bit);
            }
        }
        bitmap
    }

    #[inline(always)]
    fn place(&self, Vector([x, y]): IVector<2>) -> (usize, u32) {
        ((y + 1) as usize * self.across + (x + 1) as usize / 64, (x + 1) as u32 % 64)
    }

    #[inline(always)]
    pub fn has(&self, point: IVector<2>) -> bool {
        let (word, bit) = self.place(point);
        self.words[word] >> bit & 1 == 1
    }

    #[inline(always)]
    pub fn set(&mut self, point: IVector<2>) {
        let (word, bit) = self.place(point);
        self.words[word] |= 1 << bit;
    }

    /// The number of set bits in a row from `from` to `to`, both included.
    #[inline]
    pub fn count(&self, y: i32, from: i32, to: i32) -> u32 {
        let [(first, low), (last, high)] = [from, to].map(|x| self.place(Vector([x, y])));
        let (mut bits, mut count) = (self.words[first] >> low << low, 0);
        for word in first + 1..last + 1 {
            count += bits.count_ones();
            bits = self.words[word];
        }
        count + (bits << (63 - high)).count_ones()
    }

    /// The first cell of each run that has nothing under it, lowest first.
    pub fn undersides(&self) -> impl Iterator<Item = IVector<2>> {
        let exposed = self.words[self.across..].iter().zip(&self.words).map(|(row, below)| row & !below);
        exposed.enumerate().filter(|(_, bits)| *bits != 0).flat_map(|(word, bits)| {
            let (x, y) = ((word % self.across) as i32 * 64 - 1, (word / self.across) as i32);
            kernels::ones(kernels::run_starts(bits)).map(move |bit| Vector([x + bit as i32, y]))
        })
    }
}
