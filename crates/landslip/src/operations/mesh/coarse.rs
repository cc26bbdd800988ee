//! A chunk's opaque cells at a coarser level of detail, where each cell stands for a cube of 2, 4 or 8.
//!
//! A coarse cell is there if any of its cells is, and a face on a chunk's border is left out only where the real cells
//! beyond hide all of it. So each mesh encloses the real cells, and no two leave a crack, whatever their levels.

use super::Mesher;
use super::border::Face;
use super::rows::{EDGE, Rows};
use crate::data::grid::{Channel, Chunk, ChunkPos, Layout, NO_COLOR, Values, kernels, pack_color};

/// The coarsest level.
pub(crate) const LAST_LEVEL: u8 = 3;

/// Coarse cells, in one corner of a chunk.
pub(super) struct Coarse {
    pub rows: Rows,
    pub bytes: Values<u8>,
    pub colors: Values<u32>,
}

impl Coarse {
    /// Each coarse cell looks like the highest of its `opaque` cells, so that a meadow stays green.
    pub fn of(mesher: Mesher, (position, chunk): (ChunkPos<3>, &Chunk<3>), opaque: &Rows, level: u8) -> Self {
        let is_colored = mesher.meshing.noise || !matches!(chunk.channels()[Channel::Color], Values::Same(NO_COLOR));
        let mut bytes = vec![0; Layout::<3>::CELLS];
        let mut colors = vec![NO_COLOR; if is_colored { Layout::<3>::CELLS } else { 0 }];
        let mut rows = Rows::BLANK;
        for y in (0..EDGE).rev() {
            for z in 0..EDGE {
                let (cells, row) = (opaque.inner(y, z), &mut rows.0[(y >> level) + 1][(z >> level) + 1]);
                let new = u64::from(narrowed(cells, level)) & !(*row >> 1);
                *row |= new << 1;
                for x in kernels::ones(new) {
                    let index =
                        (y * EDGE + z) * EDGE + (x << level) + (cells >> (x << level)).trailing_zeros() as usize;
                    let (cell, coarse) = (chunk.get(index), ((y >> level) * EDGE + (z >> level)) * EDGE + x);
                    bytes[coarse] = cell.byte;
                    if mesher.meshing.noise {
                        colors[coarse] = pack_color(Some(mesher.painter.color(position.cell(index), cell)));
                    } else if is_colored {
                        colors[coarse] = cell.channels[Channel::Color];
                    }
                }
            }
        }
        let colors = if is_colored { Values::Each(colors.into()) } else { Values::Same(NO_COLOR) };
        Self { rows, bytes: Values::Each(bytes.into()), colors }
    }

    /// Adds all the cells that the coarse ones stand for.
    pub fn add_to(&self, fine: &mut Rows, level: u8) {
        let cube = kernels::low_bits(1 << level);
        for y in 0..EDGE >> level {
            for z in 0..EDGE >> level {
                let row = kernels::ones(self.rows.inner(y, z).into()).fold(0, |all, x| all | cube << (x << level));
                for layer in &mut fine.0[1 + (y << level)..][..1 << level] {
                    layer[1 + (z << level)..][..1 << level].iter_mut().for_each(|cells| *cells |= row << 1);
                }
            }
        }
    }
}

/// The coarse cells of a face that have any of its cells.
pub(super) fn any_of(face: &Face, level: u8) -> Face {
    let mut coarse = [0; EDGE];
    for (up, &bits) in face.iter().enumerate() {
        coarse[up >> level] |= narrowed(bits, level);
    }
    coarse
}

/// The coarse cells of a face that are full of its cells.
pub(super) fn all_of(face: &Face, level: u8) -> Face {
    any_of(&face.map(|bits| !bits), level).map(|bits| !bits & kernels::low_bits(EDGE as u32 >> level) as u32)
}

/// Joins each two bits into one, `level` times over.
#[inline]
fn narrowed(mut bits: u32, level: u8) -> u32 {
    for _ in 0..level {
        bits = (bits | bits >> 1) & 0x5555_5555;
        for (shift, kept) in [(1, 0x3333_3333), (2, 0x0f0f_0f0f), (4, 0x00ff_00ff), (8, 0x0000_ffff)] {
            bits = (bits | bits >> shift) & kept;
        }
    }
    bits
}
