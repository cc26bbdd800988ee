//! The ways that a line of sight can take through a chunk.

use std::sync::{Arc, LazyLock};

use super::Mesher;
use super::border::Face;
use super::rows::{EDGE, Neighborhood, Rows};
use crate::data::grid::{Chunk, kernels, label};
use crate::data::material::Phase;

/// Joined cells that can be seen through, by where they touch each side of their chunk.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pocket {
    faces: [Face; 6],
    /// A bit for each side that it touches.
    pub sides: u8,
}

/// Those pockets of a chunk that lead from one side to another. There are at most 64, as the last stands for any more.
pub(crate) type Pockets = Arc<[Pocket]>;

/// The pockets of a chunk of air.
pub(crate) static OPEN_AIR: LazyLock<Pockets> =
    LazyLock::new(|| [Pocket { faces: [[u32::MAX; EDGE]; 6], sides: 0b11_1111 }].into());

impl Pocket {
    /// Whether it opens into a pocket of the chunk on one of its sides.
    pub fn meets(&self, side: usize, other: &Self) -> bool {
        self.faces[side].iter().zip(&other.faces[side ^ 1]).any(|(own, other)| own & other != 0)
    }
}

impl Mesher<'_> {
    /// Only solids do, so that what flows changes no pocket.
    pub fn stops_the_view(&self, byte: u8) -> bool {
        let is_solid = byte != 0 && self.painter.materials.of(byte).phase == Phase::Solid;
        is_solid && self.meshing.materials.admits(Phase::Solid, byte) && self.is_opaque(byte)
    }

    pub fn pockets(self, chunk: Option<&Chunk<3>>) -> Pockets {
        if chunk.is_none_or(|chunk| chunk.solid().words.is_empty()) {
            return OPEN_AIR.clone();
        }
        let mut walls = Rows::BLANK;
        walls.add(&Neighborhood::alone(chunk), &(0..EDGE), &|_, byte| self.stops_the_view(byte));
        let air: Vec<u64> = (0..EDGE * EDGE).map(|row| (!walls.inner(row / EDGE, row % EDGE)).into()).collect();
        let labels = label(&air, EDGE);
        let ends = |run: std::ops::Range<usize>| u8::from(run.start == 0) | u8::from(run.end == EDGE) << 1;
        let outer_runs = || {
            let runs = air.iter().enumerate().flat_map(|(row, &bits)| {
                let (y, z) = (row / EDGE, row % EDGE);
                let sides = ends(y..y + 1) << 2 | ends(z..z + 1) << 4;
                kernels::runs(bits)
                    .zip(labels.of_row(row))
                    .map(move |(run, &group)| (usize::from(group), ends(run.clone()) | sides, run, y, z))
            });
            runs.filter(|&(_, sides, ..)| sides != 0)
        };

        let mut sides_of = vec![0u8; labels.groups.into()];
        outer_runs().for_each(|(group, sides, ..)| sides_of[group] |= sides);
        let mut numbers = 0..;
        let number_of =
            Vec::from_iter(sides_of.iter().map(|sides| (sides.count_ones() > 1).then(|| numbers.next()).flatten()));
        let mut pockets = vec![Pocket::default(); numbers.start.min(64)];
        outer_runs().for_each(|(group, sides, run, y, z)| {
            let Some(pocket) = number_of[group].map(|number: usize| &mut pockets[number.min(63)]) else { return };
            pocket.sides |= sides;
            let cells = kernels::span(run.start as i32, run.end as i32) as u32;
            for side in kernels::ones(sides.into()) {
                let (row, bits) = [(y, 1 << z), (z, cells), (y, cells)][side / 2];
                pocket.faces[side][row] |= bits;
            }
        });
        pockets.into()
    }
}
