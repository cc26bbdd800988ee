//! A square or cube of eight cells a side, as bits. A square is a cube that is one cell deep.

use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::{Band, ChunkPos, Layout};

pub(crate) const SHIFT: u32 = 3;
pub(crate) const EDGE: usize = 1 << SHIFT;
/// For each axis, the two that run along a slice: that of the bits in a byte, and that of the bytes.
pub(super) const IN_PLANE: [[usize; 2]; 3] = [[2, Y], [X, 2], [X, Y]];
const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
const LAST_COLUMN: u64 = FIRST_COLUMN << 7;

/// A word for each layer, from the bottom. It has a byte for each z, and a bit in that for each x.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Block(pub [u64; EDGE]);

impl Block {
    pub fn full<const N: usize>() -> Self {
        Self([if N == 2 { 0xff } else { u64::MAX }; EDGE])
    }

    /// The part of a chunk's `cells` that is in a block.
    #[inline]
    pub fn read<const N: usize>(cells: Band, block: IVector<N>) -> Self {
        if cells.words.is_empty() {
            return Self::default();
        }
        let first = Layout::index(block * EDGE as i32);
        Self(std::array::from_fn(|y| {
            let index = first + y * Layout::<N>::stride(Y);
            let (word, shift) = (index / 64, index % 64);
            if N == 2 {
                return cells.word(word) >> shift & 0xff;
            }
            (0..EDGE / 2).fold(0, |layer, pair| {
                let rows = cells.word(word + pair) >> shift;
                layer | (rows & 0xff | rows >> 24 & 0xff00) << (16 * pair)
            })
        }))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0 == [0; EDGE]
    }

    #[inline]
    pub fn count(&self) -> u32 {
        self.0.iter().map(|layer| layer.count_ones()).sum()
    }

    /// Its lowest cell, from its corner.
    pub fn first(&self) -> Option<IVector<3>> {
        let y = self.0.iter().position(|&layer| layer != 0)?;
        let bit = self.0[y].trailing_zeros() as usize;
        Some(Vector([bit % EDGE, y, bit / EDGE].map(|part| part as i32)))
    }

    /// Whether it has a cell of the terrain, which has to be in the block.
    #[inline]
    pub fn has<const N: usize>(&self, cell: IVector<N>) -> bool {
        let [x, y, z] = cell.resized::<3>().map(|part| part as usize % EDGE).0;
        self.0[y] >> (EDGE * z + x) & 1 != 0
    }

    #[inline]
    pub fn and(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] & other.0[y]))
    }

    #[inline]
    pub fn without(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] & !other.0[y]))
    }

    /// Takes out one group of joined cells.
    pub fn take_component<const N: usize>(&mut self) -> Option<Self> {
        if *self == Self::full::<N>() {
            return Some(std::mem::take(self));
        }
        let lowest = self.0.iter().position(|&layer| layer != 0)?;
        let mut found = Self::default();
        found.0[lowest] = self.0[lowest] & self.0[lowest].wrapping_neg();
        loop {
            let before = found;
            for y in lowest..EDGE {
                let mut layer =
                    (found.0[y] | found.0[y.saturating_sub(1)] | found.0[(y + 1).min(EDGE - 1)]) & self.0[y];
                loop {
                    found.0[y] = layer;
                    layer |=
                        self.0[y] & (layer << 1 & !FIRST_COLUMN | layer >> 1 & !LAST_COLUMN | layer << 8 | layer >> 8);
                    if layer == found.0[y] {
                        break;
                    }
                }
            }
            if found == before || found == *self {
                *self = self.without(&found);
                return Some(found);
            }
        }
    }

    /// Its slices across each axis, laid out as [`IN_PLANE`] says.
    pub fn slices(&self) -> [[u64; EDGE]; 3] {
        [transposed_bytes(self.0.map(transposed_bits)), self.0, transposed_bytes(self.0)]
    }
}

/// Swaps rows and columns in a square of 8 by 8 bits, by swapping ever larger quarters.
fn transposed_bits(mut bits: u64) -> u64 {
    for (distance, mask) in [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0x0000_0000_f0f0_f0f0_u64)] {
        let differing = (bits ^ bits >> distance) & mask;
        bits ^= differing | differing << distance;
    }
    bits
}

/// The same for a square of bytes.
fn transposed_bytes(mut words: [u64; EDGE]) -> [u64; EDGE] {
    for (step, mask) in [(1, 0x00ff_00ff_00ff_00ff), (2, 0x0000_ffff_0000_ffff), (4, 0x0000_0000_ffff_ffff_u64)] {
        for low in (0..EDGE).filter(|low| low & step == 0) {
            let differing = (words[low] >> (8 * step) ^ words[low + step]) & mask;
            words[low] ^= differing << (8 * step);
            words[low + step] ^= differing;
        }
    }
    words
}

#[inline]
pub(crate) fn block_of<const N: usize>(cell: IVector<N>) -> IVector<N> {
    cell.map(|part| part >> SHIFT)
}

/// A block's chunk, and its number among the 64 blocks of that.
#[inline]
pub(crate) fn place_of<const N: usize>(block: IVector<N>) -> (ChunkPos<N>, usize) {
    let shift = Layout::<N>::SHIFT - SHIFT;
    let number = (0..N).map(|axis| ((block[axis] & ((1 << shift) - 1)) as usize) << (shift as usize * axis)).sum();
    (ChunkPos(block.map(|part| part >> shift).0), number)
}

/// The inverse of [`place_of`].
#[inline]
pub(crate) fn block_at<const N: usize>(chunk: ChunkPos<N>, number: usize) -> IVector<N> {
    let shift = Layout::<N>::SHIFT - SHIFT;
    Vector::from_fn(|axis| chunk.0[axis] << shift | (number >> (shift as usize * axis)) as i32 & ((1 << shift) - 1))
}

/// How many of a chunk's `cells` are in each of its blocks.
pub(crate) fn count_by_block<const N: usize>(cells: Band) -> [u16; 64] {
    let mut counts = [0; 64];
    let blocks_along = Layout::<N>::EDGE as usize / EDGE;
    for (word, bits) in cells.nonzero() {
        let first = place_of(block_of(Layout::<N>::local(64 * word))).1;
        for (byte, bits) in bits.to_le_bytes().into_iter().enumerate() {
            counts[first + byte % blocks_along] += bits.count_ones() as u16;
        }
    }
    counts
}
