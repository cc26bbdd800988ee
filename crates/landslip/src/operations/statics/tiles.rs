//! Which tiles of a chunk are solid enough to be part of the ground. A tile is 16 cells a side.

use crate::base::vector::{IVector, Y};
use crate::data::grid::{Band, ChunkPos, Layout};

pub(super) const SHIFT: u32 = 4;
pub(super) const EDGE: usize = 1 << SHIFT;
/// The first bit of each tile's part of a word.
const LANES: u64 = 0x0001_0001_0001_0001;

/// A bit for each tile of a chunk.
#[derive(Clone, Copy, Default)]
pub(super) struct Tiles {
    /// It has a solid cell.
    pub filled: u16,
    /// Along each axis, a good share of its lines are solid from end to end. A hole leaves it firm, and a slit does not.
    pub firm: u16,
    /// All of its cells are solid.
    pub full: u16,
}

impl Tiles {
    pub fn of<const N: usize>(solid: Band) -> Self {
        let along = Layout::<N>::EDGE as usize / EDGE;
        let words_deep = Layout::<N>::LAYER_WORDS / if N == 2 { 1 } else { along };
        let least_lines = if N == 2 { 6 } else { 64 };
        let mut tiles = Self::default();
        for (y, z) in (0..along).flat_map(|y| (0..if N == 2 { 1 } else { along }).map(move |z| (y, z))) {
            let (mut any, mut x_lines, mut y_lines, mut z_lines) = (0, 0, [u64::MAX; EDGE / 2], [0; EDGE]);
            for layer in 0..EDGE {
                let first = (EDGE * y + layer) * Layout::<N>::LAYER_WORDS + z * words_deep;
                let mut all = u64::MAX;
                for deep in 0..words_deep {
                    let word = solid.word(first + deep);
                    any |= word;
                    all &= word;
                    y_lines[deep] &= word;
                    x_lines += [8, 4, 2, 1].iter().fold(word, |whole, step| whole & whole >> step) & LANES;
                }
                z_lines[layer] = all & all >> 32;
            }
            for x in 0..along {
                // In 3D a word has two rows, so two of its lanes are in one tile.
                let lanes = if N == 2 { 0xffff } else { 0xffff_0000_ffff_u64 } << (EDGE * x);
                let count = |words: &[u64]| words.iter().map(|word| (word & lanes).count_ones()).sum::<u32>();
                let of_x = (x_lines & lanes) >> (EDGE * x);
                let lines = [of_x as u32 + (of_x >> 32) as u32, count(&y_lines[..words_deep]), count(&z_lines)];
                let bit = 1 << (x + along * (y + along * z));
                tiles.filled |= if any & lanes == 0 { 0 } else { bit };
                tiles.full |= if lines[Y] == (EDGE as u32).pow(N as u32 - 1) { bit } else { 0 };
                tiles.firm |= if lines[..N].iter().all(|&lines| lines >= least_lines) { bit } else { 0 };
            }
        }
        tiles
    }

    /// The tiles of a chunk that start below a height.
    pub fn below<const N: usize>(chunk: ChunkPos<N>, height: i32) -> u16 {
        let along = Layout::<N>::EDGE as usize / EDGE;
        let is_below = |number: &usize| chunk.origin()[Y] + ((number / along % along * EDGE) as i32) < height;
        (0..along.pow(N as u32)).filter(is_below).map(|number| 1 << number).sum()
    }
}

/// A tile's chunk, and its bit among that one's.
#[inline]
pub(super) fn place_of<const N: usize>(tile: IVector<N>) -> (ChunkPos<N>, u16) {
    let shift = Layout::<N>::SHIFT - SHIFT;
    let number: u32 = (0..N).map(|axis| ((tile[axis] & ((1 << shift) - 1)) as u32) << (shift * axis as u32)).sum();
    (ChunkPos(tile.map(|part| part >> shift).0), 1 << number)
}
