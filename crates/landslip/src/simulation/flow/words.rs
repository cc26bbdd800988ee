//! Whole planes of a chunk as arrays, which the compiler turns into vector code.

use crate::base::math;
use crate::base::vector::{X, Y};
use crate::data::grid::{Band, Bits, ChunkPos, Grid, Layout, Region, Share, kernels};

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
    math::each(word)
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
        X => (u64::MAX / Layout::<N>::ROW) << (Layout::<N>::EDGE - 1),
        Y => u64::from(at >= Layout::<N>::WORDS - layer).wrapping_neg(),
        _ => u64::from(at % layer == layer - 1) * (u64::MAX << 32),
    }
}

/// Sets each cell of `out` to the bit of the next cell along `axis`. `next` is the plane of the chunk there.
#[inline(always)]
pub(super) fn ahead<const N: usize, const W: usize>(out: &mut Words<W>, own: &Words<W>, next: &Words<W>, axis: usize) {
    let layer = Layout::<N>::LAYER_WORDS;
    let last = Layout::<N>::EDGE - 1;
    let face = far_face::<N>(X, 0);
    match axis {
        X => set(out, |at| (own[at] >> 1 & !face) | (next[at] << last & face)),
        Y => {
            out[..W - layer].copy_from_slice(&own[layer..]);
            out[W - layer..].copy_from_slice(&next[..layer]);
        }
        _ => {
            for at in 0..W - 1 {
                out[at] = own[at] >> 32 | own[at + 1] << 32;
            }
            for at in (layer - 1..W).step_by(layer) {
                out[at] = own[at] >> 32 | next[at + 1 - layer] << 32;
            }
        }
    }
}

/// Sets each cell of `out` to the bit of the cell before it along `axis`. `before` is the plane of the chunk there.
#[inline(always)]
pub(super) fn behind<const N: usize, const W: usize>(
    out: &mut Words<W>,
    own: &Words<W>,
    before: &Words<W>,
    axis: usize,
) {
    let layer = Layout::<N>::LAYER_WORDS;
    let last = Layout::<N>::EDGE - 1;
    let face = far_face::<N>(X, 0);
    match axis {
        X => set(out, |at| (own[at] & !face) << 1 | (before[at] & face) >> last),
        Y => {
            out[layer..].copy_from_slice(&own[..W - layer]);
            out[..layer].copy_from_slice(&before[W - layer..]);
        }
        _ => {
            for at in 1..W {
                out[at] = own[at] << 32 | own[at - 1] >> 32;
            }
            for at in (0..W).step_by(layer) {
                out[at] = own[at] << 32 | before[at + layer - 1] >> 32;
            }
        }
    }
}

/// For each cell, the bit of its neighbor on one side. `other` is the plane of the chunk on that side.
#[inline(always)]
pub(super) fn beside<const N: usize, const W: usize>(
    own: &Words<W>,
    other: &Words<W>,
    axis: usize,
    toward: i32,
) -> Words<W> {
    let mut out = [0; W];
    if toward > 0 {
        ahead::<N, W>(&mut out, own, other, axis);
    } else {
        behind::<N, W>(&mut out, own, other, axis);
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
/// loaded, within `region`, and in no piece.
#[inline(always)]
pub(super) fn matching<const N: usize, const W: usize>(
    grid: &Grid<N>,
    position: ChunkPos<N>,
    region: &Region<N>,
    passes: impl Fn(u8) -> bool,
) -> Words<W> {
    let with_air = passes(0) && grid.is_loaded(position);
    let mut out = if with_air { within(position, region) } else { [0; W] };
    if with_air {
        let imprint = grid.imprint(position);
        kernels::subtract(&mut out[imprint.range()], imprint.words);
    }
    for plane in grid.planes(position) {
        let cells = plane.band();
        let words = out[cells.range()].iter_mut().zip(cells.words);
        match plane.share(&passes) {
            Share::None if !with_air => {}
            Share::None => {
                for (out, word) in words {
                    *out &= !word;
                }
            }
            Share::All => {
                for (out, word) in words {
                    *out |= word;
                }
            }
            Share::Some => {
                for (out, word) in words {
                    *out &= !word;
                }
                for byte in plane.materials().iter().filter(|&byte| passes(byte)) {
                    plane.add_material(byte, &mut out);
                }
            }
        }
    }
    out
}
