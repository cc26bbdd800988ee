//! Sets of cells within one chunk, as a stretch of its words.

use std::ops::Range;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::kernels::{self, ones};
use super::{Layout, Region};
use crate::base::math;
use crate::base::vector::{Vector, X, Y};

/// Borrowed bits. Every word outside the stretch is zero.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Band<'a> {
    pub first: usize,
    pub words: &'a [u64],
}

impl<'a> Band<'a> {
    #[inline]
    pub fn of_word(first: usize, word: &'a u64) -> Self {
        Self { first, words: std::slice::from_ref(word) }
    }

    /// Every cell of a chunk.
    #[inline]
    pub fn full<const N: usize>() -> Self {
        static ONES: [u64; Layout::<3>::WORDS] = [u64::MAX; _];
        Self { first: 0, words: &ONES[..Layout::<N>::WORDS] }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.first..self.first + self.words.len()
    }

    #[inline]
    pub fn word(self, at: usize) -> u64 {
        self.words.get(at.wrapping_sub(self.first)).copied().unwrap_or(0)
    }

    #[inline]
    pub fn row<const N: usize>(self, row: usize) -> u64 {
        let (word, start) = Layout::<N>::word_of_row(row);
        self.word(word) >> start & Layout::<N>::ROW
    }

    #[inline]
    pub fn contains(self, index: usize) -> bool {
        self.word(index / 64) >> (index % 64) & 1 == 1
    }

    #[inline]
    pub fn count(self) -> u32 {
        kernels::count(self.words)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        kernels::used(self.words).is_empty()
    }

    pub fn meets(self, other: Band) -> bool {
        let (own, other) = (self.within(other.range()), other.within(self.range()));
        kernels::meet(own.words, other.words)
    }

    /// Whether it has a cell in a box within the chunk.
    #[inline(always)]
    pub fn meets_box<const N: usize>(self, local: &Region<N>) -> bool {
        let mut first = Layout::row(Vector(local.min));
        let mut all = 0;
        for _ in local.min[Y]..local.max[Y] {
            for row in first..first + local.depth() {
                all |= self.row::<N>(row);
            }
            first += Layout::<N>::DEPTH;
        }
        all & kernels::span(local.min[X], local.max[X]) != 0
    }

    #[inline]
    pub fn within(self, range: Range<usize>) -> Self {
        let (start, end) = (range.start.max(self.first), range.end.min(self.range().end));
        if start >= end {
            return Self::default();
        }
        Self { first: start, words: &self.words[start - self.first..end - self.first] }
    }

    /// The same cells, without the zero words at either end.
    pub fn trimmed(self) -> Self {
        let used = kernels::used(self.words);
        Self { first: self.first + used.start, words: &self.words[used] }
    }

    /// Each word that has a cell, with its number.
    #[inline]
    pub fn nonzero(self) -> impl Iterator<Item = (usize, u64)> + 'a {
        let mut words = self.range().zip(self.words);
        std::iter::from_fn(move || {
            loop {
                let (at, &word) = words.next()?;
                if word != 0 {
                    return Some((at, word));
                }
            }
        })
    }

    /// The index of each cell, lowest first.
    #[inline]
    pub fn indices(self) -> impl Iterator<Item = usize> + 'a {
        self.nonzero().flat_map(|(at, word)| ones(word).map(move |bit| at * 64 + bit))
    }

    /// The tight box around the cells, relative to the chunk.
    pub fn bounds<const N: usize>(self) -> Region<N> {
        let band = self.trimmed();
        if band.words.is_empty() {
            return Region::EMPTY;
        }
        let layer = Layout::<N>::LAYER_WORDS;
        // All the layers laid over each other, which shows what is used along x and z.
        let mut shadow = [0; Layout::<3>::LAYER_WORDS];
        let (head, rest) = band.words.split_at(band.words.len().min(layer - band.first % layer));
        kernels::unite(&mut shadow[band.first % layer..], head);
        if N == 2 {
            shadow[0] |= rest.iter().fold(0, |all, word| all | word);
        } else {
            let (layers, tail) = rest.as_chunks::<{ Layout::<3>::LAYER_WORDS }>();
            for words in layers {
                shadow = math::each(|at| shadow[at] | words[at]);
            }
            kernels::unite(&mut shadow, tail);
        }
        let shadow = Band { first: 0, words: &shadow[..layer] };
        let rows = (0..Layout::<N>::DEPTH).map(|z| (z, shadow.row::<N>(z)));
        let (xs, zs) = rows.fold((0, 0), |(xs, zs), (z, row)| (xs | row, zs | u64::from(row != 0) << z));
        let ys = 1 << (band.first / layer) | 1 << ((band.range().end - 1) / layer);
        let used: [u64; 3] = [xs, ys, zs];
        Region {
            min: std::array::from_fn(|axis| used[axis].trailing_zeros() as i32),
            max: std::array::from_fn(|axis| 64 - used[axis].leading_zeros() as i32),
        }
    }

    /// Its cells that have one of `cover` just above them. `cover_above` is that of the next chunk up.
    #[inline]
    pub fn under<const N: usize>(self, cover: Band, cover_above: Band) -> Bits {
        let (layer, mut cells) = (Layout::<N>::LAYER_WORDS, Bits::default());
        let within = cover.within(layer..Layout::<N>::WORDS);
        let above = cover_above.within(0..layer);
        for (first, words) in
            [(within.first.wrapping_sub(layer), within.words), (above.first + Layout::<N>::WORDS - layer, above.words)]
        {
            let cover = Band { first, words };
            if !words.is_empty() && self.meets(cover) {
                for (at, word) in self.within(cover.range()).nonzero() {
                    cells.add_word(at, word & cover.word(at));
                }
            }
        }
        cells
    }

    /// Whether two have the same cells. Words that they share are not read.
    pub fn is_same(self, other: Band) -> bool {
        let (a, b) = (self.trimmed(), other.trimmed());
        (a.words.is_empty() || a.first == b.first) && (std::ptr::eq(a.words, b.words) || a.words == b.words)
    }

    pub fn to_bits(self) -> Bits {
        Bits { first: self.first, words: self.words.to_vec() }
    }
}

/// Owned bits, which grow to take whatever is added.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bits {
    first: usize,
    words: Vec<u64>,
}

impl Bits {
    /// No cells, with room for some in these words.
    pub fn empty_over(words: Range<usize>) -> Self {
        Self { first: words.start, words: vec![0; words.len()] }
    }

    #[inline]
    pub fn band(&self) -> Band<'_> {
        Band { first: self.first, words: &self.words }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.band().is_empty()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.words.clear();
    }

    /// Becomes these words, all zero, and lends them out.
    #[inline]
    pub fn reset(&mut self, range: Range<usize>) -> &mut [u64] {
        self.first = range.start;
        self.words.clear();
        self.words.resize(range.len(), 0);
        &mut self.words
    }

    /// Becomes the cells of a box within the chunk.
    pub fn set_box<const N: usize>(&mut self, local: &Region<N>) {
        self.clear();
        self.add_box(local);
    }

    pub fn add_box<const N: usize>(&mut self, local: &Region<N>) {
        if *local == Layout::LOCAL {
            return self.add(Band::full::<N>());
        }
        if !local.is_empty() {
            self.cover(Layout::words_of(local));
            let bits = kernels::span(local.min[X], local.max[X]);
            for row in local.rows() {
                self.add_row::<N>(Layout::row(row), bits);
            }
        }
    }

    /// Becomes the cells that are in both, and counts them.
    #[inline]
    pub fn set_intersection(&mut self, a: Band, b: Band) -> u32 {
        let (a, b) = (a.within(b.range()), b.within(a.range()));
        self.first = a.first;
        self.words.clear();
        kernels::intersect(&mut self.words, a.words, b.words)
    }

    #[inline]
    pub fn add(&mut self, other: Band) {
        kernels::unite(self.cover(other.range()), other.words);
    }

    pub fn toggle(&mut self, other: Band) {
        kernels::toggle(self.cover(other.range()), other.words);
    }

    pub fn subtract(&mut self, other: Band) {
        let other = other.within(self.band().range());
        kernels::subtract(self.cover(other.range()), other.words);
    }

    #[inline]
    pub fn add_word(&mut self, at: usize, bits: u64) {
        match self.words.get_mut(at.wrapping_sub(self.first)) {
            Some(word) => *word |= bits,
            None if bits != 0 => self.cover(at..at + 1)[0] = bits,
            None => {}
        }
    }

    #[inline]
    pub fn add_cell(&mut self, index: usize) {
        self.add_word(index / 64, 1 << (index % 64));
    }

    #[inline]
    pub fn add_row<const N: usize>(&mut self, row: usize, bits: u64) {
        let (word, start) = Layout::<N>::word_of_row(row);
        self.add_word(word, bits << start);
    }

    /// Replaces each word that has a cell by what `change` makes of its number and bits.
    #[inline]
    pub fn map(&mut self, mut change: impl FnMut(usize, u64) -> u64) {
        for (at, word) in (self.first..).zip(&mut self.words).filter(|(_, word)| **word != 0) {
            *word = change(at, *word);
        }
    }

    /// Grows to hold `range`, and lends out those words.
    #[inline]
    fn cover(&mut self, range: Range<usize>) -> &mut [u64] {
        if range.is_empty() {
            return &mut [];
        }
        if self.words.is_empty() {
            self.first = range.start;
        }
        if range.start < self.first {
            let (known, added) = (self.words.len(), self.first - range.start);
            self.words.resize(known + added, 0);
            self.words.copy_within(..known, added);
            self.words[..added].fill(0);
            self.first = range.start;
        }
        if range.end - self.first > self.words.len() {
            self.words.resize(range.end - self.first, 0);
        }
        &mut self.words[range.start - self.first..range.end - self.first]
    }
}

/// Bits are stored as their words that are not zero, each with its number, so equal sets are stored alike.
impl Serialize for Bits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.band().nonzero().collect::<Vec<_>>().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Bits {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut bits = Self::default();
        for (at, word) in Vec::<(usize, u64)>::deserialize(deserializer)? {
            if at >= Layout::<3>::WORDS {
                return Err(D::Error::custom("a set of cells reaches past its chunk"));
            }
            bits.add_word(at, word);
        }
        Ok(bits)
    }
}
