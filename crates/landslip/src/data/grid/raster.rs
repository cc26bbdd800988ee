//! A bit for each cell of a box of any size, with the set operations and the flood fill that work across chunks.

use smallvec::SmallVec;

use super::{Band, ChunkPos, Layout, Region, kernels};
use crate::base::vector::{IVector, Vector, X, Y};

/// A small piece in water needs dozens of rasters in each tick, and they fit in this.
type Words = SmallVec<[u64; INLINE_WORDS]>;
const INLINE_WORDS: usize = 32;

#[inline(always)]
fn zeros(count: usize) -> Words {
    if count <= INLINE_WORDS { Words::from_buf_and_len([0; _], count) } else { Words::from_vec(vec![0; count]) }
}

/// Two rasters that are used together cover the same region.
#[derive(Debug)]
pub(crate) struct Raster<const N: usize> {
    region: Region<N>,
    /// The words in a row. Bit 0 of the first is at the region's least x.
    stride: usize,
    /// In the order of [`Region::rows`].
    words: Words,
}

impl<const N: usize> Clone for Raster<N> {
    /// A `SmallVec` would clone its words one by one.
    #[inline]
    fn clone(&self) -> Self {
        Self { words: Words::from_slice(&self.words), ..*self }
    }
}

/// The ways that a flood may go.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spread {
    AllWays,
    NotUp,
}

impl<const N: usize> Raster<N> {
    #[inline(always)]
    pub fn new(region: Region<N>) -> Self {
        let stride = (region.size()[X] as usize).div_ceil(64);
        let rows = if region.is_empty() { 0 } else { region.size()[Y] as usize * region.depth() };
        Self { region, stride, words: zeros(stride * rows) }
    }

    /// No cells, in the same region.
    #[inline(always)]
    pub fn blank(&self) -> Self {
        Self { words: zeros(self.words.len()), ..*self }
    }

    #[inline]
    pub fn region(&self) -> Region<N> {
        self.region
    }

    /// Adds a chunk's `cells`, as far as they are inside the region.
    pub fn add(&mut self, chunk: ChunkPos<N>, cells: Band) {
        if cells.words.is_empty() {
            return;
        }
        let mut part = self.region.intersection(&chunk.region());
        let (bottom, layer) = (chunk.origin()[Y], Layout::<N>::LAYER_WORDS);
        part.min[Y] = part.min[Y].max(bottom + (cells.range().start / layer) as i32);
        part.max[Y] = part.max[Y].min(bottom + cells.range().end.div_ceil(layer) as i32);
        if part.is_empty() {
            return;
        }
        let (skipped, clip) = (part.min[X] - chunk.origin()[X], kernels::span(0, part.size()[X]));
        let ((first, bit), first_row) = (self.place(Vector(part.min)), Layout::row(Vector(part.min)));
        let (stride, layer, words) = (self.stride, self.stride * self.region.depth(), &mut self.words[..]);
        for y in 0..part.size()[Y] as usize {
            for z in 0..part.depth() {
                let bits = cells.row::<N>(first_row + y * Layout::<N>::DEPTH + z) >> skipped & clip;
                let (at, carried) = (first + y * layer + z * stride, bits.unbounded_shr(64 - bit));
                words[at] |= bits << bit;
                if carried != 0 {
                    words[at + 1] |= carried;
                }
            }
        }
    }

    /// Adds the cells of a box, as far as they are inside the region.
    pub fn add_box(&mut self, cells: &Region<N>) {
        let cells = cells.intersection(&self.region);
        let [from, to] = [cells.min[X], cells.max[X]].map(|x| x.saturating_sub(self.region.min[X]));
        if cells.is_empty() {
            return;
        }
        let (first, layer) =
            (self.region.row_number(Vector(cells.min)) * self.stride, self.stride * self.region.depth());
        let words = &mut self.words[..];
        for column in from / 64..=(to - 1) / 64 {
            let bits = kernels::span(from - 64 * column, to - 64 * column);
            for y in 0..cells.size()[Y] as usize {
                for z in 0..cells.depth() {
                    words[first + y * layer + z * self.stride + column as usize] |= bits;
                }
            }
        }
    }

    /// The word and the bit of a cell of the region.
    #[inline(always)]
    fn place(&self, cell: IVector<N>) -> (usize, u32) {
        let x = (cell[X] - self.region.min[X]) as usize;
        (self.region.row_number(cell) * self.stride + x / 64, x as u32 % 64)
    }

    /// False for a cell outside the region.
    #[inline]
    pub fn has(&self, cell: IVector<N>) -> bool {
        self.region.contains(cell) && {
            let (at, bit) = self.place(cell);
            self.words[at] >> bit & 1 == 1
        }
    }

    /// Does nothing for a cell outside the region.
    #[inline]
    pub fn set(&mut self, cell: IVector<N>, is_member: bool) {
        if self.region.contains(cell) {
            let (at, bit) = self.place(cell);
            self.words[at] = self.words[at] & !(1 << bit) | u64::from(is_member) << bit;
        }
    }

    pub fn count(&self) -> usize {
        kernels::count(&self.words) as usize
    }

    pub fn is_empty(&self) -> bool {
        kernels::used(&self.words).is_empty()
    }

    /// Each word that has cells, as bits from a first cell. The lowest come first.
    #[inline]
    pub fn rows(&self) -> impl Iterator<Item = (IVector<N>, u64)> {
        let depth = self.region.depth();
        Band { first: 0, words: &self.words }.nonzero().map(move |(at, bits)| {
            let (row, column) = if self.stride == 1 { (at, 0) } else { (at / self.stride, at % self.stride) };
            let offset = [64 * column, row / depth, row % depth];
            (Vector::from_fn(|axis| self.region.min[axis] + offset[axis] as i32), bits)
        })
    }

    /// The lowest first.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = IVector<N>> {
        self.rows().flat_map(|(first, bits)| kernels::ones(bits).map(move |x| first + Vector::along(X, x as i32)))
    }

    pub fn subtract(&mut self, other: &Self) {
        kernels::subtract(&mut self.words, &other.words);
    }

    #[inline(always)]
    fn combined(mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        for (word, &other) in self.words.iter_mut().zip(&other.words[..]) {
            *word = combine(*word, other);
        }
        self
    }

    #[inline(always)]
    pub fn or(self, other: &Self) -> Self {
        self.combined(other, |own, other| own | other)
    }

    #[inline(always)]
    pub fn and(self, other: &Self) -> Self {
        self.combined(other, |own, other| own & other)
    }

    #[inline(always)]
    pub fn without(self, other: &Self) -> Self {
        self.combined(other, |own, other| own & !other)
    }

    /// Its cells moved by one along an axis. Those that leave the region are lost.
    pub fn stepped(&self, axis: usize, toward: i32) -> Self {
        let mut moved = self.blank();
        moved.add_stepped(self, axis, toward);
        moved
    }

    fn add_stepped(&mut self, cells: &Self, axis: usize, toward: i32) {
        let layer = self.stride * self.region.depth();
        if self.words.is_empty() {
            return;
        }
        if axis == X {
            let last = kernels::low_bits((self.region.size()[X] as u32 - 1) % 64 + 1);
            if self.stride == 1 {
                for (out, row) in self.words.iter_mut().zip(&cells.words[..]) {
                    *out |= if toward > 0 { row << 1 & last } else { row >> 1 };
                }
                return;
            }
            for (out, row) in self.words.chunks_exact_mut(self.stride).zip(cells.words.chunks_exact(self.stride)) {
                for (column, out) in out.iter_mut().enumerate() {
                    let next = row.get(column.wrapping_add_signed(-toward as isize)).copied().unwrap_or(0);
                    *out |= if toward > 0 { row[column] << 1 | next >> 63 } else { row[column] >> 1 | next << 63 };
                }
                out[self.stride - 1] &= last;
            }
            return;
        }
        let (step, period) = if axis == Y { (layer, self.words.len()) } else { (self.stride, layer) };
        for (out, words) in self.words.chunks_exact_mut(period).zip(cells.words.chunks_exact(period)) {
            if toward > 0 {
                kernels::unite(&mut out[step..], words);
            } else {
                kernels::unite(out, &words[step..]);
            }
        }
    }

    /// Its cells, and those of the region that a flood could get to from one of them in one step.
    pub fn grown(&self, spread: Spread) -> Self {
        let mut grown = self.clone();
        for (axis, toward) in super::sides::<N>().filter(|&side| spread == Spread::AllWays || side != (Y, 1)) {
            grown.add_stepped(self, axis, toward);
        }
        grown
    }

    /// The cells that have one of its own somewhere behind them along an axis, or are its own.
    pub fn shadow(&self, axis: usize, toward: i32) -> Self {
        let mut shadow = self.clone();
        let layer = self.stride * self.region.depth();
        let (step, period) = [(1, self.stride), (layer, self.words.len()), (self.stride, layer)][axis];
        for line in shadow.words.chunks_exact_mut(period.max(1)) {
            for number in 0..period {
                let at = if toward > 0 { number } else { period - 1 - number };
                let behind = line.get(at.wrapping_add_signed(-toward as isize * step as isize)).copied().unwrap_or(0);
                line[at] = match (axis, behind) {
                    (X, 0) if toward > 0 => line[at] | line[at].wrapping_neg(),
                    (X, 0) => u64::MAX.unbounded_shr(line[at].leading_zeros()),
                    (X, _) => u64::MAX,
                    _ => line[at] | behind,
                };
            }
        }
        let mut all = self.blank();
        all.add_box(&self.region);
        shadow.and(&all)
    }

    /// Those of its cells that are joined by faces to any of `seeds` among them.
    pub fn flooded_from(&self, seeds: &Self, spread: Spread) -> Self {
        let (mut flooded, depth) = (self.blank(), self.region.depth());
        let (stride, layer) = (self.stride, self.stride * depth);
        let (own, reached) = (&self.words[..], &mut flooded.words[..]);
        let (mut seeds, mut pending) = (Band { first: 0, words: &seeds.words }.nonzero(), SmallVec::<[_; 32]>::new());
        while let Some((at, arriving)) = pending.pop().or_else(|| seeds.next()) {
            let new = runs_with(own[at] & !reached[at], arriving);
            if new == 0 {
                continue;
            }
            reached[at] |= new;
            let mut pass_on = |is_inside: bool, next: usize, bits: u64| {
                if is_inside && bits & own[next] & !reached[next] != 0 {
                    pending.push((next, bits));
                }
            };
            if stride > 1 {
                pass_on(at % stride > 0, at.wrapping_sub(1), new << 63);
                pass_on(at % stride + 1 < stride, at + 1, new >> 63);
            }
            if N == 3 {
                pass_on(at % layer >= stride, at.wrapping_sub(stride), new);
                pass_on(at % layer + stride < layer, at + stride, new);
            }
            pass_on(at >= layer, at.wrapping_sub(layer), new);
            pass_on(spread == Spread::AllWays && at + layer < own.len(), at + layer, new);
        }
        flooded
    }

    /// Those of its cells that are joined by faces to one of them.
    pub fn joined_to(&self, cell: IVector<N>) -> Self {
        let mut seed = self.blank();
        seed.set(cell, true);
        self.flooded_from(&seed, Spread::AllWays)
    }

    /// Whether it has a cell in the outermost layer of its region.
    pub fn reaches_border(&self) -> bool {
        let mut inner = self.blank();
        inner.add_box(&self.region.grown(-1));
        self.words.iter().zip(&inner.words).any(|(own, inner)| own & !inner != 0)
    }
}

/// The runs of ones in `bits` that have one of `seeds`.
#[inline(always)]
fn runs_with(bits: u64, seeds: u64) -> u64 {
    let (mut runs, mut seeds) = (0, seeds & bits);
    while seeds != 0 {
        let start = 64 - (!bits & kernels::low_bits(seeds.trailing_zeros())).leading_zeros();
        let run = bits & !bits.wrapping_add(1 << start);
        runs |= run;
        seeds &= !run;
    }
    runs
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::base::random::Random;
    use crate::data::grid::{beside, sides};

    fn agrees_with_sets_of_cells<const N: usize>(region: Region<N>, seed: u64) {
        let is_set = |cell: &IVector<N>| Random::new(seed).at(*cell).below(100) < [62, 35][N - 2];
        let cells: BTreeSet<_> = region.iter().filter(is_set).collect();
        let mut raster = Raster::new(region);
        for (chunk, bits) in cells.iter().copied().collect::<crate::data::grid::CellSet<N>>().bands() {
            raster.add(chunk, bits);
        }
        let as_set = |raster: Raster<N>| raster.cells().collect::<BTreeSet<_>>();
        let those = |is_wanted: &dyn Fn(IVector<N>) -> bool| region.iter().filter(|&it| is_wanted(it)).collect();
        assert_eq!(as_set(raster.clone()), cells);
        let is_near = |cell| cells.contains(&cell) || beside(cell).any(|next| cells.contains(&next));
        assert_eq!(as_set(raster.grown(Spread::AllWays)), those(&is_near));

        let start = *cells.iter().nth(cells.len() / 2).unwrap();
        let (mut joined, mut pending) = (BTreeSet::from([start]), vec![start]);
        while let Some(cell) = pending.pop() {
            pending.extend(beside(cell).filter(|next| cells.contains(next) && joined.insert(*next)));
        }
        let part = raster.joined_to(start);
        assert_eq!(part.reaches_border(), joined.iter().any(|&cell| !region.grown(-1).contains(cell)));
        for (axis, toward) in sides::<N>() {
            let is_shaded = |cell| (0..150).any(|by| joined.contains(&(cell - Vector::along(axis, by * toward))));
            assert_eq!(as_set(part.shadow(axis, toward)), those(&is_shaded));
        }
        assert_eq!(as_set(part), joined);
    }

    #[test]
    fn a_raster_agrees_with_sets_of_cells() {
        for seed in 0..6 {
            agrees_with_sets_of_cells(Region::new([-70, -5], [20 * seed as i32 - 42, 9]), seed);
            agrees_with_sets_of_cells(Region::new([-70, -2, 29], [20 * seed as i32 - 66, 2, 34]), seed);
        }
    }
}
