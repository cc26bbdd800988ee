//! Whole planes of a chunk as arrays, which the compiler turns into vector code.

use crate::data::grid::{Band, Bits, ChunkPos, Grid, Layout, Region, Share};

pub(super) type Words<const W: usize> = [u64; W];

#[inline(always)]
pub(super) fn band<const W: usize>(words: &Words<W>) -> Band<'_> {
    Band { first: 0, words }
}

#[inline(always)]
pub(super) fn any<const W: usize>(word: impl Fn(usize) -> u64) -> bool {
    let mut all = 0;
    for at in 0..W {
        all |= word(at);
    }
    all != 0
}

#[inline(always)]
pub(super) fn each<const W: usize>(word: impl Fn(usize) -> u64) -> Words<W> {
    crate::base::math::each(word)
}

#[inline(always)]
pub(super) fn add<const W: usize>(words: &mut Words<W>, word: impl Fn(usize) -> u64) {
    for at in 0..W {
        words[at] |= word(at);
    }
}

#[inline(always)]
pub(super) fn set<const W: usize>(words: &mut Words<W>, word: impl Fn(usize) -> u64) {
    for at in 0..W {
        words[at] = word(at);
    }
}

/// The cells of word `at` that are the last along `axis`.
#[inline(always)]
pub(super) fn far_face<const N: usize>(axis: usize, at: usize) -> u64 {
    let layer = Layout::<N>::LAYER_WORDS;
    match axis {
        0 => (u64::MAX / Layout::<N>::ROW) << (Layout::<N>::EDGE - 1),
        1 => 0u64.wrapping_sub(u64::from(at >= Layout::<N>::WORDS - layer)),
        _ => u64::from(at % layer == layer - 1) * (u64::MAX << 32),
    }
}

/// Sets each cell of `out` to the bit of the next one along `axis`. `next` is the plane of the chunk there.
#[inline(always)]
pub(super) fn ahead<const N: usize, const W: usize>(out: &mut Words<W>, own: &Words<W>, next: &Words<W>, axis: usize) {
    let (layer, last, face) = (Layout::<N>::LAYER_WORDS, Layout::<N>::EDGE - 1, far_face::<N>(0, 0));
    match axis {
        0 => (0..W).for_each(|at| out[at] = own[at] >> 1 & !face | next[at] << last & face),
        1 => {
            out[..W - layer].copy_from_slice(&own[layer..]);
            out[W - layer..].copy_from_slice(&next[..layer]);
        }
        _ => {
            (0..W - 1).for_each(|at| out[at] = own[at] >> 32 | own[at + 1] << 32);
            (layer - 1..W).step_by(layer).for_each(|at| out[at] = own[at] >> 32 | next[at + 1 - layer] << 32);
        }
    }
}

/// Sets each cell of `out` to the bit of the one before it along `axis`.
#[inline(always)]
pub(super) fn behind<const N: usize, const W: usize>(
    out: &mut Words<W>,
    own: &Words<W>,
    before: &Words<W>,
    axis: usize,
) {
    let (layer, last, face) = (Layout::<N>::LAYER_WORDS, Layout::<N>::EDGE - 1, far_face::<N>(0, 0));
    match axis {
        0 => (0..W).for_each(|at| out[at] = (own[at] & !face) << 1 | (before[at] & face) >> last),
        1 => {
            out[layer..].copy_from_slice(&own[..W - layer]);
            out[..layer].copy_from_slice(&before[W - layer..]);
        }
        _ => {
            (1..W).for_each(|at| out[at] = own[at] << 32 | own[at - 1] >> 32);
            (0..W).step_by(layer).for_each(|at| out[at] = own[at] << 32 | before[at + layer - 1] >> 32);
        }
    }
}

/// For each cell, the bit of its neighbor on one side.
#[inline(always)]
pub(super) fn beside<const N: usize, const W: usize>(
    own: &Words<W>,
    other: &Words<W>,
    axis: usize,
    step: i32,
) -> Words<W> {
    let mut out = [0; W];
    if step > 0 {
        ahead::<N, W>(&mut out, own, other, axis)
    } else {
        behind::<N, W>(&mut out, own, other, axis)
    }
    out
}

/// The cells of a chunk that are inside a region.
#[inline(always)]
pub(super) fn within<const N: usize, const W: usize>(position: ChunkPos<N>, region: &Region<N>) -> Words<W> {
    let local = position.clip(region);
    if local == Layout::LOCAL {
        return [u64::MAX; W];
    }
    let mut cells = Bits::default();
    cells.set_box(&local);
    each(|at| cells.band().word(at))
}

/// The cells of a chunk whose material passes. Air is the byte zero, and counts only where it is
/// loaded and within `region`.
#[inline(always)]
pub(super) fn matching<const N: usize, const W: usize>(
    grid: &Grid<N>,
    position: ChunkPos<N>,
    region: &Region<N>,
    passes: impl Fn(u8) -> bool,
) -> Words<W> {
    let with_air = passes(0) && grid.is_loaded(position);
    let mut out = if with_air { within(position, region) } else { [0; W] };
    for plane in grid.planes(position) {
        let cells = plane.band();
        let words = out[cells.range()].iter_mut().zip(cells.words);
        match plane.share(&passes) {
            Share::None if with_air => words.for_each(|(out, word)| *out &= !word),
            Share::None => {}
            Share::All => words.for_each(|(out, word)| *out |= word),
            Share::Some => {
                words.for_each(|(out, word)| *out &= !word);
                plane
                    .materials()
                    .iter()
                    .filter(|&byte| passes(byte))
                    .for_each(|byte| plane.add_material(byte, &mut out));
            }
        }
    }
    out
}
