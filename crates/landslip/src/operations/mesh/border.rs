//! What a chunk shows its neighbors, which is all that they need of one whose cells are not kept.

use super::Mesher;
use super::rows::{EDGE, Neighborhood, Rows};
use crate::base::vector::{X, Y};
use crate::data::grid::{Chunk, kernels};

/// The cells on one side of a chunk, as rows along the first of [`Quad::size`](super::Quad::size)'s axes.
pub(super) type Face = [u32; EDGE];

/// The outermost cells on one side of a chunk.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Border {
    pub(super) opaque: Face,
    pub(super) drawn: Face,
}

impl Border {
    /// It hides every face.
    pub const CLOSED: Self = Self { opaque: [u32::MAX; EDGE], drawn: [u32::MAX; EDGE] };
}

impl Mesher<'_> {
    pub fn borders(self, chunk: &Chunk<3>) -> [Border; 6] {
        let rows_of = |passes: &dyn Fn(u8) -> bool| {
            let mut rows = Rows::BLANK;
            let around = Neighborhood::alone(Some(chunk));
            rows.add(&around, &(0..EDGE), &|plane, byte| self.draws(plane, byte) && passes(byte));
            rows
        };
        let (opaque, drawn) = (rows_of(&|byte| self.is_opaque(byte)), rows_of(&|_| true));
        std::array::from_fn(|side| Border { opaque: opaque.face(side), drawn: drawn.face(side) })
    }
}

impl Rows {
    fn face(&self, side: usize) -> Face {
        let depth = side % 2 * (EDGE - 1);
        std::array::from_fn(|up| match side / 2 {
            X => (0..EDGE).fold(0, |bits, z| bits | (self.inner(up, z) >> depth & 1) << z),
            Y => self.inner(depth, up),
            _ => self.inner(up, depth),
        })
    }

    /// Adds the cells that lie against one side of a cube of `edge` cells.
    pub fn add_face(&mut self, side: usize, edge: usize, face: &Face) {
        let depth = side % 2 * (edge + 1);
        for (up, &bits) in (1..).zip(&face[..edge]) {
            match side / 2 {
                X => kernels::ones(bits.into()).for_each(|z| self.0[up][z + 1] |= 1 << depth),
                Y => self.0[depth][up] |= u64::from(bits) << 1,
                _ => self.0[up][depth] |= u64::from(bits) << 1,
            }
        }
    }
}
