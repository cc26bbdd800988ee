//! A value per cell of a chunk, stored once for as long as all cells agree.

use std::ops::Range;
use std::sync::Arc;

use super::Band;
use super::kernels::{ones, runs};

/// Values mean nothing where a chunk has no cell. So carving never touches values, and a piece that
/// is cut from a chunk shares the chunk's.
#[derive(Clone, Debug)]
pub(crate) enum Values<T> {
    Same(T),
    Each(Arc<[T]>),
}

impl<T: Default> Default for Values<T> {
    fn default() -> Self {
        Self::Same(T::default())
    }
}

/// What to write to some cells.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a, T> {
    Same(T),
    /// A cell takes the value at its own index plus the offset.
    Each(&'a [T], isize),
}

impl<T: Default> Default for Source<'_, T> {
    fn default() -> Self {
        Self::Same(T::default())
    }
}

impl<T: Copy + PartialEq> Values<T> {
    #[inline]
    pub fn get(&self, index: usize) -> T {
        match self {
            Self::Same(value) => *value,
            Self::Each(values) => values[index],
        }
    }

    #[inline]
    pub fn source(&self, offset: isize) -> Source<'_, T> {
        match self {
            Self::Same(value) => Source::Same(*value),
            Self::Each(values) => Source::Each(values, offset),
        }
    }

    /// Writes to `cells` of a chunk of `len`. `alone` says that no other cell needs its value.
    #[inline]
    pub fn write(&mut self, cells: Band, source: Source<T>, alone: bool, len: usize) {
        let source = source.simplified(cells);
        match (&*self, source) {
            (_, Source::Same(new)) if alone => {
                *self = Self::Same(new);
                return;
            }
            (Self::Same(old), Source::Same(new)) if *old == new => return,
            (Self::Same(old), _) => *self = Self::Each(std::iter::repeat_n(*old, len).collect()),
            // Writing would copy all that is shared.
            (Self::Each(old), Source::Same(new)) if Arc::strong_count(old) > 1 => {
                if cells.indices().all(|index| old[index] == new) {
                    return;
                }
            }
            (Self::Each(_), _) => {}
        }
        let Self::Each(values) = self else { return };
        let values = Arc::make_mut(values);
        for (at, word) in cells.nonzero() {
            for run in runs(word) {
                let (start, len) = (at * 64 + run.start, run.len());
                match source {
                    Source::Same(new) => values[start..][..len].fill(new),
                    Source::Each(new, offset) => {
                        values[start..][..len].copy_from_slice(&new[start.wrapping_add_signed(offset)..][..len]);
                    }
                }
            }
        }
    }

    /// Swaps the value of each of `cells` with that of the cell `stride` indices on, lowest first.
    #[inline(always)]
    pub fn swap(&mut self, cells: Band, stride: usize) {
        // Most swaps are of equal values, and a cursor shares the buffer, which would have to be copied for nothing.
        if let Self::Each(values) = self
            && cells.indices().any(|index| values[index] != values[index + stride])
        {
            let values = Arc::make_mut(values);
            for (at, word) in cells.nonzero() {
                for index in ones(word).map(|bit| at * 64 + bit) {
                    values.swap(index, index + stride);
                }
            }
        }
    }

    /// Whether the two are sure to agree everywhere, without looking at any cell.
    pub fn shared_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Same(a), Self::Same(b)) => a == b,
            (Self::Each(a), Self::Each(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// Whether both have the same single value for all cells, or both have a value for each.
    #[inline]
    pub fn is_stored_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Same(a), Self::Same(b)) => a == b,
            (Self::Each(_), Self::Each(_)) => true,
            _ => false,
        }
    }

    /// Swaps `cells` of the word `at` with the same cells of a word of values that are [stored alike](Self::is_stored_as).
    #[inline]
    pub fn trade_word(&mut self, at: usize, other: &mut Self, other_at: usize, cells: u64) {
        if let (Self::Each(own), Self::Each(others)) = (self, other)
            && ones(cells).any(|bit| own[at * 64 + bit] != others[other_at * 64 + bit])
        {
            let (own, others) = (Arc::make_mut(own), Arc::make_mut(others));
            for bit in ones(cells) {
                std::mem::swap(&mut own[at * 64 + bit], &mut others[other_at * 64 + bit]);
            }
        }
    }

    /// Whether both have a value for each cell, and the same ones in some words.
    #[inline]
    pub fn agrees_in(&self, other: &Self, words: Range<usize>) -> bool {
        let cells = 64 * words.start..64 * words.end;
        matches!((self, other), (Self::Each(a), Self::Each(b)) if a[cells.clone()] == b[cells])
    }

    /// The cells among `bits`, in word `at`, whose values differ.
    pub fn differing(&self, other: &Self, at: usize, bits: u64) -> u64 {
        if self.agrees_in(other, at..at + 1) {
            return 0;
        }
        ones(bits).filter(|bit| self.get(at * 64 + bit) != other.get(at * 64 + bit)).map(|bit| 1 << bit).sum()
    }
}

impl<T: Copy + PartialEq> Source<'_, T> {
    #[inline]
    pub fn get(self, index: usize) -> T {
        match self {
            Self::Same(value) => value,
            Self::Each(values, offset) => values[index.wrapping_add_signed(offset)],
        }
    }

    #[inline]
    fn simplified(self, cells: Band) -> Self {
        if let Self::Each(..) = self {
            let mut values = cells.indices().map(|index| self.get(index));
            if let Some(first) = values.next()
                && values.all(|value| value == first)
            {
                return Self::Same(first);
            }
        }
        self
    }
}
