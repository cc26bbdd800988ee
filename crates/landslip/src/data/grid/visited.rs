//! The cells that a search has been to.

use rustc_hash::FxHashMap;

use crate::base::vector::IVector;

/// A word for each small block that has any of the cells, so that a search adds few entries.
#[derive(Default)]
pub(crate) struct Visited<const N: usize> {
    blocks: FxHashMap<IVector<N>, u64>,
    count: usize,
}

impl<const N: usize> Visited<N> {
    /// A block has 64 cells, and its side is two to this power.
    const SHIFT: usize = 6 / N;

    #[inline(always)]
    fn place(cell: IVector<N>) -> (IVector<N>, u64) {
        let bit = (0..N).fold(0, |bit, axis| bit << Self::SHIFT | cell[axis] & ((1 << Self::SHIFT) - 1));
        (cell.map(|part| part >> Self::SHIFT), 1 << bit)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn has(&self, cell: IVector<N>) -> bool {
        let (block, bit) = Self::place(cell);
        self.blocks.get(&block).is_some_and(|word| word & bit != 0)
    }

    /// Says whether the cell is new.
    #[inline]
    pub fn add(&mut self, cell: IVector<N>) -> bool {
        let (block, bit) = Self::place(cell);
        let word = self.blocks.entry(block).or_default();
        let is_new = *word & bit == 0;
        *word |= bit;
        self.count += usize::from(is_new);
        is_new
    }

    pub fn unite(&mut self, other: &Self) {
        for (&block, &bits) in &other.blocks {
            let word = self.blocks.entry(block).or_default();
            self.count += (bits & !*word).count_ones() as usize;
            *word |= bits;
        }
    }
}
