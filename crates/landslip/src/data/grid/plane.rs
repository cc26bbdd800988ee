//! The cells of one phase in one chunk.

use std::sync::Arc;

use smallvec::SmallVec;

use super::values::{Source, Values};
use super::{Band, Bits, Layout, kernels};
use crate::data::material::{ByteSet, Phase, Tally};

#[derive(Clone, Debug)]
pub(crate) struct Plane<const N: usize> {
    pub phase: Phase,
    count: u32,
    /// `None` while the plane is full, or empty. A part has only the words that it needs.
    words: Option<Arc<[u64]>>,
    first_word: u16,
    pub bytes: Values<u8>,
    /// Every material that the plane has, and perhaps some that it has lost.
    present: ByteSet,
}

/// How many of a plane's materials pass a test.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Share {
    None,
    Some,
    All,
}

impl<const N: usize> Plane<N> {
    pub fn new(phase: Phase) -> Self {
        Self { phase, count: 0, words: None, first_word: 0, bytes: Values::default(), present: ByteSet::EMPTY }
    }

    /// A plane of some materials, each given as all the words of a chunk. `None` if they are empty.
    #[inline]
    pub fn from_materials<'a>(phase: Phase, parts: impl Iterator<Item = (u8, &'a [u64])>) -> Option<Self> {
        let counted = parts.map(|(byte, words)| (byte, words, kernels::count(words)));
        let parts: SmallVec<[_; 4]> = counted.filter(|&(.., count)| count > 0).collect();
        let (&(byte, first, _), others) = parts.split_first()?;
        let mut words = Arc::<[u64]>::from(first);
        let mut bytes = Values::Same(byte);
        if !others.is_empty() {
            let mut each: Arc<[u8]> = std::iter::repeat_n(byte, Layout::<N>::CELLS).collect();
            for &(byte, part, _) in others {
                kernels::unite(Arc::make_mut(&mut words), part);
                kernels::spread(Arc::make_mut(&mut each), part, byte);
            }
            bytes = Values::Each(each);
        }
        let count = parts.iter().map(|&(.., count)| count).sum();
        let present = parts.iter().map(|&(byte, ..)| byte).collect();
        Some(Self {
            phase,
            count,
            words: (count as usize != Layout::<N>::CELLS).then_some(words),
            first_word: 0,
            bytes,
            present,
        })
    }

    /// Becomes these cells of one material if that needs no new buffer, and says whether it did.
    #[inline]
    pub fn overwrite(&mut self, byte: u8, cells: &[u64]) -> bool {
        let count = kernels::count(cells);
        let Some(words) = self.words.as_mut().and_then(Arc::get_mut) else { return false };
        let is_empty_or_full = count == 0 || count as usize == Layout::<N>::CELLS;
        if words.len() != cells.len() || is_empty_or_full {
            return false;
        }
        words.copy_from_slice(cells);
        self.count = count;
        self.bytes = Values::Same(byte);
        self.present = ByteSet::from_iter([byte]);
        true
    }

    /// Every material that it has, and perhaps some that it has lost.
    #[inline]
    pub fn materials(&self) -> ByteSet {
        self.present
    }

    /// Adds the cells of one material to all the words of a chunk.
    #[inline(always)]
    pub fn add_material(&self, byte: u8, out: &mut [u64]) {
        let cells = self.band();
        match &self.bytes {
            Values::Same(own) if *own == byte => kernels::unite(&mut out[cells.range()], cells.words),
            Values::Each(bytes) if self.present.contains(byte) => {
                for (at, word) in cells.nonzero() {
                    out[at] |= word & kernels::matching(&bytes.as_chunks().0[at], byte);
                }
            }
            _ => {}
        }
    }

    #[inline]
    pub fn count(&self) -> u32 {
        self.count
    }

    #[inline]
    pub fn band(&self) -> Band<'_> {
        match &self.words {
            Some(words) => Band { first: self.first_word.into(), words },
            None if self.count == 0 => Band::default(),
            None => Band::full::<N>(),
        }
    }

    pub fn shares_bits_with(&self, other: &Self) -> bool {
        std::ptr::eq(self.band().words, other.band().words)
    }

    #[inline]
    pub fn share(&self, passes: impl Fn(u8) -> bool) -> Share {
        if let Values::Same(byte) = self.bytes {
            return if passes(byte) { Share::All } else { Share::None };
        }
        let verdicts = self.present.iter().map(passes);
        match verdicts.fold((false, true), |(any, all), passed| (any | passed, all & passed)) {
            (false, _) => Share::None,
            (true, false) => Share::Some,
            (true, true) => Share::All,
        }
    }

    /// Splits `bits`, which are cells of the plane in word `at`, by material.
    #[inline]
    pub fn by_material(&self, at: usize, mut bits: u64) -> impl Iterator<Item = (u8, u64)> {
        std::iter::from_fn(move || {
            if bits == 0 {
                return None;
            }
            let (byte, part) = match &self.bytes {
                Values::Same(byte) => (*byte, bits),
                Values::Each(bytes) => {
                    let bytes = &bytes.as_chunks::<64>().0[at];
                    let byte = bytes[bits.trailing_zeros() as usize];
                    (byte, bits & kernels::matching(bytes, byte))
                }
            };
            bits &= !part;
            Some((byte, part))
        })
    }

    /// The cells among `bits` whose material passes. `bits` are cells of the plane in word `at`.
    #[inline]
    pub fn passing(&self, at: usize, bits: u64, passes: impl Fn(u8) -> bool) -> u64 {
        self.by_material(at, bits).filter(|&(byte, _)| passes(byte)).fold(0, |all, (_, part)| all | part)
    }

    /// Sets `out` to the plane's cells in `mask` whose material passes, and counts them.
    #[inline]
    pub fn select(&self, mask: Band, passes: impl Fn(u8) -> bool, out: &mut Bits) -> u32 {
        match self.share(&passes) {
            Share::None => {
                out.clear();
                0
            }
            Share::All => out.set_intersection(mask, self.band()),
            Share::Some => {
                out.set_intersection(mask, self.band());
                out.map(|at, bits| self.passing(at, bits, &passes));
                out.band().count()
            }
        }
    }

    /// Adds `cells`, which are `count` cells of the plane, to a tally.
    #[inline]
    pub fn tally(&self, cells: Band, count: u32, tally: &mut Tally) {
        if let Values::Same(byte) = self.bytes {
            return tally.add(byte, count);
        }
        for (at, bits) in cells.nonzero() {
            for (byte, part) in self.by_material(at, bits) {
                tally.add(byte, part.count_ones());
            }
        }
    }

    /// Adds `cells`, which are `count` cells that the plane does not have.
    #[inline]
    pub fn insert(&mut self, cells: Band, count: u32, byte: u8) {
        self.bytes.write(cells, Source::Same(byte), self.count == 0, Layout::<N>::CELLS);
        self.present.set(byte, true);
        self.change_bits(cells, self.count + count, kernels::unite);
    }

    /// Removes `cells`, which are `count` cells of the plane.
    #[inline]
    pub fn remove(&mut self, cells: Band, count: u32) {
        self.change_bits(cells, self.count - count, kernels::subtract);
    }

    /// A plane of only `cells`, which are `count` cells of this one.
    pub fn part(&self, cells: Band, count: u32) -> Self {
        if count == self.count {
            return self.clone();
        }
        let Band { first, words } = cells.trimmed();
        Self { count, words: Some(words.into()), first_word: first as u16, bytes: self.bytes.clone(), ..*self }
    }

    #[inline]
    fn change_bits(&mut self, cells: Band, count: u32, change: impl Fn(&mut [u64], &[u64])) {
        if count == 0 || count as usize == Layout::<N>::CELLS {
            self.words = None;
        } else {
            change(&mut self.all_words()[cells.range()], cells.words);
        }
        self.count = count;
    }

    /// Every word of the plane, shared with no other plane.
    #[inline]
    fn all_words(&mut self) -> &mut [u64] {
        if self.words.as_ref().is_none_or(|words| words.len() < Layout::<N>::WORDS) {
            let old = self.band();
            let mut all = [0; Layout::<3>::WORDS];
            all[old.range()].copy_from_slice(old.words);
            self.words = Some(all[..Layout::<N>::WORDS].into());
            self.first_word = 0;
        }
        self.words.as_mut().map_or(&mut [], Arc::make_mut)
    }
}
