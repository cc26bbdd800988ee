//! What a chunk shows its neighbors, which is all that they need of one whose cells are not kept.

use super::Mesher;
use super::rows::{EDGE, Neighborhood, Rows};
use crate::base::vector::{X, Y};
use crate::data::grid::{Chunk, kernels, label};
use crate::data::material::Phase;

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

/// For each side of a chunk, a bit for each side that it is joined to by cells that can be seen through.
pub(crate) type Openings = [u8; 6];

pub(crate) const ALL_OPEN: Openings = [0b11_1111; 6];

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

    /// Only solids stop the view, so that what flows changes nothing.
    pub fn openings(self, chunk: &Chunk<3>) -> Openings {
        if chunk.solid().words.is_empty() {
            return ALL_OPEN;
        }
        let mut walls = Rows::BLANK;
        walls.add(&Neighborhood::alone(Some(chunk)), &(0..EDGE), &|plane, byte| {
            plane.phase == Phase::Solid && self.draws(plane, byte) && self.is_opaque(byte)
        });
        let air: Vec<u64> = (0..EDGE * EDGE).map(|row| (!walls.inner(row / EDGE, row % EDGE)).into()).collect();
        let labels = label(&air, EDGE);
        let mut sides_of = vec![0; labels.groups.into()];
        let ends = |run: std::ops::Range<usize>| u8::from(run.start == 0) | u8::from(run.end == EDGE) << 1;
        for (row, &bits) in air.iter().enumerate() {
            let (y, z) = (row / EDGE, row % EDGE);
            for (run, &group) in kernels::runs(bits).zip(labels.of_row(row)) {
                sides_of[usize::from(group)] |= ends(run) | ends(y..y + 1) << 2 | ends(z..z + 1) << 4;
            }
        }
        std::array::from_fn(|side| sides_of.iter().filter(|&sides| sides >> side & 1 == 1).fold(0, |all, it| all | it))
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
