//! Where a cell sits in its chunk.
//!
//! A chunk's cells are numbered x first, then z, then y, so a lower index is a lower cell. Bit
//! `index % 64` of word `index / 64` is that cell's bit: a word is one row in 2D and two in 3D.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use super::Region;
use crate::base::math;
use crate::base::vector::{IVector, Vector, X, Y};

pub(crate) struct Layout<const N: usize>;

impl<const N: usize> Layout<N> {
    pub const SHIFT: u32 = match N {
        2 => 6,
        3 => 5,
        _ => panic!("a terrain has two or three dimensions"),
    };
    pub const EDGE: i32 = 1 << Self::SHIFT;
    /// The bits of a whole row.
    pub const ROW: u64 = u64::MAX >> (64 - Self::EDGE);
    /// Rows in a horizontal layer.
    pub const DEPTH: usize = if N == 2 { 1 } else { Self::EDGE as usize };
    pub const ROWS: usize = Self::DEPTH << Self::SHIFT;
    pub const CELLS: usize = Self::ROWS << Self::SHIFT;
    pub const WORDS: usize = Self::CELLS / 64;
    pub const LAYER_WORDS: usize = Self::WORDS >> Self::SHIFT;
    /// A chunk's cells, relative to its first.
    pub const LOCAL: Region<N> = Region { min: [0; N], max: [Self::EDGE; N] };

    /// The row of a cell within its chunk.
    #[inline]
    pub fn row(cell: IVector<N>) -> usize {
        let local = |axis: usize| (cell[axis] & (Self::EDGE - 1)) as usize;
        if N == 2 { local(Y) } else { local(Y) * Self::DEPTH + local(N - 1) }
    }

    #[inline]
    pub fn index(cell: IVector<N>) -> usize {
        Self::row(cell) << Self::SHIFT | (cell[X] & (Self::EDGE - 1)) as usize
    }

    /// The cell with this index, relative to its chunk.
    #[inline]
    pub fn local(index: usize) -> IVector<N> {
        Vector::from_fn(|axis| (index / Self::stride(axis)) as i32 & (Self::EDGE - 1))
    }

    /// How far apart the indices of neighbors along `axis` are.
    #[inline]
    pub const fn stride(axis: usize) -> usize {
        match axis {
            X => 1,
            Y => Self::DEPTH << Self::SHIFT,
            _ => Self::EDGE as usize,
        }
    }

    /// The word that holds a row, and the bit at which the row starts.
    #[inline]
    pub fn word_of_row(row: usize) -> (usize, u32) {
        let index = row << Self::SHIFT;
        (index / 64, (index % 64) as u32)
    }

    /// The words of every layer that `local` reaches into.
    #[inline]
    pub fn words_of(local: &Region<N>) -> Range<usize> {
        local.min[Y] as usize * Self::LAYER_WORDS..local.max[Y] as usize * Self::LAYER_WORDS
    }
}

/// Which chunk: its first cell divided by [`ChunkPos::EDGE`].
///
/// Chunks are ordered as cells are: by y, then z, then x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChunkPos<const N: usize>(#[serde(with = "BigArray")] pub [i32; N]);

impl<const N: usize> ChunkPos<N> {
    /// Cells along each side of a chunk: 64 in 2D, 32 in 3D.
    pub const EDGE: i32 = Layout::<N>::EDGE;

    /// The chunk that holds a cell.
    #[inline]
    pub fn of_cell(cell: impl Into<[i32; N]>) -> Self {
        let cell = cell.into();
        Self(math::each(|axis| cell[axis] >> Layout::<N>::SHIFT))
    }

    /// The chunk's cells.
    #[inline]
    pub fn region(self) -> Region<N> {
        let min = Vector(self.0).map(|part| part.saturating_mul(Self::EDGE));
        Region::new(min, min.map(|part| part.saturating_add(Self::EDGE)))
    }

    #[inline]
    pub(crate) fn origin(self) -> IVector<N> {
        Vector::from_fn(|axis| self.0[axis] << Layout::<N>::SHIFT)
    }

    #[inline]
    pub(crate) fn cell(self, index: usize) -> IVector<N> {
        self.origin() + Layout::local(index)
    }

    /// The part of `region` in this chunk, relative to the chunk.
    #[inline]
    pub(crate) fn clip(self, region: &Region<N>) -> Region<N> {
        let origin = self.origin();
        let local =
            |corner: [i32; N]| math::each(|axis| corner[axis].saturating_sub(origin[axis]).clamp(0, Self::EDGE));
        Region { min: local(region.min), max: local(region.max) }
    }

    #[inline]
    pub(crate) fn step(mut self, axis: usize, by: i32) -> Self {
        self.0[axis] += by;
        self
    }
}

/// The axis and the direction of each side of a cell or a chunk.
#[inline]
pub(crate) fn sides<const N: usize>() -> impl Iterator<Item = (usize, i32)> {
    (0..2 * N).map(|side| (side / 2, [-1, 1][side % 2]))
}

/// The cells that share a face with `cell`.
#[inline]
pub(crate) fn beside<const N: usize>(cell: IVector<N>) -> impl Iterator<Item = IVector<N>> {
    sides::<N>().map(move |(axis, step)| cell + Vector::along(axis, step))
}

/// Sorts cells by y, then z, then x.
#[inline]
pub(crate) fn lowest_first<const N: usize>(cell: IVector<N>) -> [i32; 3] {
    [cell[Y], if N == 2 { 0 } else { cell[N - 1] }, cell[X]]
}

/// The chunks of a map, in an order that does not depend on the map.
pub(crate) fn sorted_keys<const N: usize, T>(map: &FxHashMap<ChunkPos<N>, T>) -> Vec<ChunkPos<N>> {
    let mut keys: Vec<_> = map.keys().copied().collect();
    keys.sort_unstable();
    keys
}

impl<const N: usize> Ord for ChunkPos<N> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        lowest_first(Vector(self.0)).cmp(&lowest_first(Vector(other.0)))
    }
}

impl<const N: usize> PartialOrd for ChunkPos<N> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<const N: usize> std::hash::Hash for ChunkPos<N> {
    /// One word, because a lookup is on every hot path.
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.iter().fold(0, |all: u64, &part| all.rotate_left(21) ^ u64::from(part as u32)));
    }
}
