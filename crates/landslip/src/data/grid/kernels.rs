//! Loops over words. None is generic, so they are compiled, optimized, with this crate.
//!
//! With the `simd` feature, a function that has the `multiversion` attribute, here or elsewhere, is compiled for newer
//! x86-64 too, and the version is chosen at run time.

use wide::u8x16;

use crate::base::math::{self, TOLERANCE};

/// The bits below `count`, which may be 64.
#[inline(always)]
pub(crate) fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

/// The bits from `from` up to `to`. Either may lie outside the word.
#[inline(always)]
pub(crate) fn span(from: i32, to: i32) -> u64 {
    low_bits(to.clamp(0, 64) as u32) & !low_bits(from.clamp(0, 64) as u32)
}

/// The cells of a row whose centers lie from `from` to `to`, both included.
#[inline]
pub(crate) fn centers_within(from: f64, to: f64) -> u64 {
    span(math::ceil(from - 0.5 - TOLERANCE), math::floor(to + 0.5 + TOLERANCE))
}

/// Moves bits up by `by`, or down if it is negative.
#[inline(always)]
pub(crate) fn shift(bits: u64, by: i32) -> u64 {
    if by >= 0 { bits.unbounded_shl(by as u32) } else { bits.unbounded_shr(by.unsigned_abs()) }
}

/// The first bit of every run of ones.
#[inline(always)]
pub(crate) fn run_starts(bits: u64) -> u64 {
    bits & !(bits << 1)
}

/// The position of each set bit, lowest first.
#[inline(always)]
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(position)
    })
}

/// The positions of each run of ones, lowest first.
#[inline(always)]
pub(crate) fn runs(mut bits: u64) -> impl Iterator<Item = std::ops::Range<usize>> {
    std::iter::from_fn(move || {
        let start = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        let carried = bits.wrapping_add(1 << start);
        bits &= carried;
        Some(start..carried.trailing_zeros() as usize)
    })
}

#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
pub(crate) fn count(words: &[u64]) -> u32 {
    words.iter().map(|word| u64::from(word.count_ones())).sum::<u64>() as u32
}

/// Appends `a & b` to `out`, and counts its ones.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
pub(crate) fn intersect(out: &mut Vec<u64>, a: &[u64], b: &[u64]) -> u32 {
    let start = out.len();
    out.extend(a.iter().zip(b).map(|(a, b)| a & b));
    out[start..].iter().map(|word| u64::from(word.count_ones())).sum::<u64>() as u32
}

/// The words from the first that is not zero to the last.
#[inline]
pub(crate) fn used(words: &[u64]) -> std::ops::Range<usize> {
    let blank = |eight: &[u64]| eight.iter().fold(0, |any, word| any | word) == 0;
    let (mut start, mut end) = (0, words.len());
    for stride in [8, 1] {
        while start + stride <= end && blank(&words[start..start + stride]) {
            start += stride;
        }
        while start + stride <= end && blank(&words[end - stride..end]) {
            end -= stride;
        }
    }
    if start == end { 0..0 } else { start..end }
}

/// Whether the two have a bit in common.
pub(crate) fn meet(a: &[u64], b: &[u64]) -> bool {
    a.chunks(32).zip(b.chunks(32)).any(|(a, b)| a.iter().zip(b).fold(0, |any, (a, b)| any | (a & b)) != 0)
}

pub(crate) fn unite(words: &mut [u64], other: &[u64]) {
    for (word, other) in words.iter_mut().zip(other) {
        *word |= other;
    }
}

pub(crate) fn subtract(words: &mut [u64], other: &[u64]) {
    for (word, other) in words.iter_mut().zip(other) {
        *word &= !other;
    }
}

pub(crate) fn toggle(words: &mut [u64], other: &[u64]) {
    for (word, other) in words.iter_mut().zip(other) {
        *word ^= other;
    }
}

/// Sets to `value` each of the bytes whose bit is in `words`.
pub(crate) fn spread(bytes: &mut [u8], words: &[u64], value: u8) {
    const LOW_BITS: u64 = u64::MAX / 255;
    for (bytes, word) in bytes.as_chunks_mut::<64>().0.iter_mut().zip(words).filter(|(_, word)| **word != 0) {
        for (eight, bits) in bytes.as_chunks_mut::<8>().0.iter_mut().zip(word.to_le_bytes()) {
            // Each byte keeps the bit that stands for it, and the sum carries that to its top.
            let picked = (u64::from(bits) * LOW_BITS) & 0x8040_2010_0804_0201;
            let mask = ((picked + 0x7f * LOW_BITS) >> 7 & LOW_BITS) * 255;
            *eight = (u64::from_le_bytes(*eight) & !mask | (u64::from(value) * LOW_BITS) & mask).to_le_bytes();
        }
    }
}

/// Each value in `bytes` other than zero, with a bit for each byte that has the value.
pub(crate) fn split_by_value(bytes: &[u8]) -> Vec<(u8, Vec<u64>)> {
    let mut parts: Vec<(u8, Vec<u64>)> = Vec::new();
    let mut places = [None; 256];
    for (at, word) in bytes.as_chunks::<64>().0.iter().enumerate() {
        let mut rest = !matching(word, 0);
        while rest != 0 {
            let value = word[rest.trailing_zeros() as usize];
            let place = *places[usize::from(value)].get_or_insert_with(|| {
                parts.push((value, vec![0; bytes.len() / 64]));
                (parts.len() - 1) as u8
            });
            let bits = matching(word, value);
            parts[usize::from(place)].1[at] = bits;
            rest &= !bits;
        }
    }
    parts
}

/// A bit for each of the 64 bytes that equals `wanted`.
#[inline(always)]
pub(crate) fn matching(bytes: &[u8; 64], wanted: u8) -> u64 {
    let mut bits = 0;
    for (at, sixteen) in bytes.as_chunks::<16>().0.iter().enumerate() {
        bits |= u64::from(u8x16::from_array(*sixteen).simd_eq(u8x16::splat(wanted)).to_bitmask()) << (16 * at);
    }
    bits
}

/// Writes the rows of a disc whose center is at `x` along them. The first row passes `first`
/// cells from that center, and each next row one cell further on.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
pub(crate) fn disc(rows: &mut [u64], x: f64, first: f64, radius_squared: f64, clip: u64) {
    let row = |number: i32| {
        let across = first + f64::from(number);
        let half_chord = at_least_zero(radius_squared - across * across).sqrt();
        bits_from(x - half_chord) & !bits_from(x + half_chord) & clip
    };
    let Some(last_four) = rows.len().checked_sub(4) else {
        for (number, bits) in (0..).zip(rows) {
            *bits = row(number);
        }
        return;
    };
    // A plain loop would leave most of so few rows to its scalar tail. So they go four at a time, and the last four
    // overlap the rows before them.
    for start in (0..rows.len()).step_by(4).map(|start| start.min(last_four)) {
        for (number, bits) in (start as i32..).zip(&mut rows[start..start + 4]) {
            *bits = row(number);
        }
    }
}

/// A comparison is one vector instruction, where `f64::max` takes several.
#[inline(always)]
fn at_least_zero(value: f64) -> f64 {
    if value > 0.0 { value } else { 0.0 }
}

/// The bits from the position nearest to `edge` upward. The edge may lie outside the word.
#[inline(always)]
fn bits_from(edge: f64) -> u64 {
    /// Adding this leaves a small number, rounded, in the low bits. Unlike a cast, it vectorizes.
    const ROUND: f64 = (1u64 << 52) as f64;
    let edge = at_least_zero(edge);
    let edge = if edge < 64.0 { edge } else { 64.0 };
    let position = (edge + ROUND).to_bits() & 127;
    if position < 64 { u64::MAX << position } else { 0 }
}

/// The number of cells in `rows`, which are layers of `depth` rows, and the sums of their x, y and z.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
pub(crate) fn moments(rows: &[u64], depth: usize) -> (u64, [u64; 3]) {
    let (mut count, mut sums) = (0, [0; 3]);
    for (y, layer) in rows.chunks(depth).enumerate() {
        for (z, &row) in layer.iter().enumerate() {
            let cells = u64::from(row.count_ones());
            let xs: usize = runs(row).map(|run| run.len() * (run.start + run.end - 1) / 2).sum();
            count += cells;
            sums = [sums[0] + xs as u64, sums[1] + cells * y as u64, sums[2] + cells * z as u64];
        }
    }
    (count, sums)
}
