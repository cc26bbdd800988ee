//! The uncovered faces of a 3D tile, merged into rectangles.

use crate::base::math;
use crate::base::vector::{X, Y};
use crate::data::grid::{ChunkPos, kernels};

/// The cells along a side of a tile.
pub(super) const EDGE: usize = ChunkPos::<3>::EDGE as usize / 2;

/// Faces that lie side by side.
pub(super) struct Rectangle {
    pub cell: [usize; 3],
    /// The rectangle's cells along the two axes of [`ALONG`](crate::operations::mesh::ALONG).
    pub size: [usize; 2],
    pub axis: usize,
    pub way: i32,
}

/// Merges the faces of `own` that no cell of `covers` touches. Both are the rows of a tile with one cell more on every side.
#[inline(always)]
pub(super) fn merge(own: &[u64], covers: &[u64], mut add: impl FnMut(Rectangle)) {
    let layers = kernels::used(own);
    let layers = (layers.start / (EDGE + 2)).max(1) - 1..layers.end.div_ceil(EDGE + 2).clamp(1, EDGE + 1) - 1;
    for way in [-1, 1] {
        Faces::<0>::find(own, covers, layers.clone(), way).merge(&mut add);
        Faces::<1>::find(own, covers, layers.clone(), way).merge(&mut add);
        Faces::<2>::find(own, covers, layers.clone(), way).merge(&mut add);
    }
}

/// The uncovered faces of one side, as layers of rows.
struct Faces<const AXIS: usize> {
    layers: [[u16; EDGE]; EDGE],
    way: i32,
}

impl<const AXIS: usize> Faces<AXIS> {
    #[inline(always)]
    fn find(own: &[u64], covers: &[u64], heights: std::ops::Range<usize>, way: i32) -> Self {
        let mut layers = [[0; EDGE]; EDGE];
        for y in heights {
            let first = (y + 1) * (EDGE + 2) + 1;
            let beyond = first.wrapping_add_signed([0, EDGE as isize + 2, 1][AXIS] * way as isize);
            let (own, covers) = (&own[first..][..EDGE], &covers[beyond..][..EDGE]);
            let shift = if AXIS == X { 1 + way } else { 1 };
            let rows: [u16; EDGE] = math::each(|z| (own[z] >> 1 & !(covers[z] >> shift)) as u16);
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
    fn merge(&mut self, add: &mut impl FnMut(Rectangle)) {
        for (depth, rows) in self.layers.iter_mut().enumerate() {
            for up in used(rows) {
                for run in kernels::runs(rows[up].into()) {
                    let span = kernels::span(run.start as i32, run.end as i32) as u16;
                    let mut height = 1;
                    while let Some(row) = rows.get_mut(up + height).filter(|row| **row & span == span) {
                        *row &= !span;
                        height += 1;
                    }
                    let cell = [[depth, up, run.start], [run.start, depth, up], [run.start, up, depth]][AXIS];
                    add(Rectangle { cell, size: [run.len(), height], axis: AXIS, way: self.way });
                }
            }
        }
    }
}

/// The numbers of the rows that have a face.
#[inline(always)]
fn used(rows: &[u16; EDGE]) -> impl Iterator<Item = usize> + use<> {
    let blank = wide::i16x16::from(rows.map(u16::cast_signed)).simd_eq(wide::i16x16::ZERO).to_bitmask();
    kernels::ones((!blank & 0xffff).into())
}
