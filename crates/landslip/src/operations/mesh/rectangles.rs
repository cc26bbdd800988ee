//! The uncovered faces of a cube of cells, merged into rectangles.

use wide::u32x8;

use crate::base::math;
use crate::base::vector::{X, Y};
use crate::data::grid::kernels;

/// For the faces across each axis, the axis that rows run along and the one that they are stacked on.
pub(crate) const ALONG: [[usize; 2]; 3] = [[2, 1], [0, 2], [0, 1]];

/// Faces that lie side by side and have one key.
pub(crate) struct Rectangle {
    pub cell: [usize; 3],
    /// The rectangle's cells along the two axes of [`ALONG`].
    pub size: [usize; 2],
    pub axis: usize,
    pub way: i32,
    pub key: u64,
}

/// Tells faces apart, and takes the rectangles.
pub(crate) trait Merger {
    /// Only faces with the same key merge.
    fn key<const AXIS: usize>(&self, cell: [usize; 3], way: i32) -> u64;
    fn add(&mut self, rectangle: Rectangle);
}

/// Merges the faces of `own` that no cell of `covers` touches. Both are the rows of a cube of `EDGE` cells with
/// one more on every side.
#[inline(always)]
pub(crate) fn merge<const EDGE: usize>(own: &[u64], covers: &[u64], merger: &mut impl Merger) {
    let layers = kernels::used(own);
    let layers = (layers.start / (EDGE + 2)).max(1) - 1..layers.end.div_ceil(EDGE + 2).clamp(1, EDGE + 1) - 1;
    for way in [-1, 1] {
        Faces::<0, EDGE>::find(own, covers, layers.clone(), way).merge(merger);
        Faces::<1, EDGE>::find(own, covers, layers.clone(), way).merge(merger);
        Faces::<2, EDGE>::find(own, covers, layers.clone(), way).merge(merger);
    }
}

/// The uncovered faces of one side, as layers of rows.
struct Faces<const AXIS: usize, const EDGE: usize> {
    layers: [[u32; EDGE]; EDGE],
    way: i32,
}

impl<const AXIS: usize, const EDGE: usize> Faces<AXIS, EDGE> {
    #[inline(always)]
    fn find(own: &[u64], covers: &[u64], heights: std::ops::Range<usize>, way: i32) -> Self {
        let mut layers = [[0; EDGE]; EDGE];
        let inner = u32::MAX >> (32 - EDGE);
        for y in heights {
            let first = (y + 1) * (EDGE + 2) + 1;
            let beyond = first.wrapping_add_signed([0, EDGE as isize + 2, 1][AXIS] * way as isize);
            let (own, covers) = (&own[first..][..EDGE], &covers[beyond..][..EDGE]);
            let shift = if AXIS == X { 1 + way } else { 1 };
            let rows: [u32; EDGE] = math::each(|z| (own[z] >> 1 & !(covers[z] >> shift)) as u32 & inner);
            match AXIS {
                X => {
                    for z in used(&rows) {
                        for x in kernels::ones(rows[z].into()) {
                            layers[x][y] |= 1 << z;
                        }
                    }
                }
                Y => layers[y] = rows,
                _ => {
                    for z in 0..EDGE {
                        layers[z][y] = rows[z];
                    }
                }
            }
        }
        Self { layers, way }
    }

    #[inline(always)]
    fn merge(&mut self, merger: &mut impl Merger) {
        for (depth, rows) in self.layers.iter_mut().enumerate() {
            let cell = |along: usize, up: usize| [[depth, up, along], [along, depth, up], [along, up, depth]][AXIS];
            for up in used(rows) {
                while rows[up] != 0 {
                    let along = rows[up].trailing_zeros() as usize;
                    let key = merger.key::<AXIS>(cell(along, up), self.way);
                    let run = (rows[up] >> along).trailing_ones() as usize;
                    let mut width = 1;
                    while width < run && merger.key::<AXIS>(cell(along + width, up), self.way) == key {
                        width += 1;
                    }
                    let span = (u32::MAX >> (32 - width)) << along;
                    let mut height = 0;
                    'rising: loop {
                        rows[up + height] &= !span;
                        height += 1;
                        if rows.get(up + height).is_none_or(|row| row & span != span) {
                            break;
                        }
                        for along in along..along + width {
                            if merger.key::<AXIS>(cell(along, up + height), self.way) != key {
                                break 'rising;
                            }
                        }
                    }
                    merger.add(Rectangle {
                        cell: cell(along, up),
                        size: [width, height],
                        axis: AXIS,
                        way: self.way,
                        key,
                    });
                }
            }
        }
    }
}

/// The numbers of the rows that have a face.
#[inline(always)]
fn used<const EDGE: usize>(rows: &[u32; EDGE]) -> impl Iterator<Item = usize> + use<EDGE> {
    let blank = rows.as_chunks::<8>().0.iter().map(|&eight| u32x8::from(eight).simd_eq(u32x8::ZERO).to_bitmask());
    kernels::ones(blank.rev().fold(0, |all, eight| all << 8 | !eight & 255).into())
}
