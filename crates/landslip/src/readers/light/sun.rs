//! The sun that falls straight down each column, and loses nothing in air.

use super::samples::{RUN, Samples};
use super::tile::Tile;
use super::{Field, Work};
use crate::base::math;
use crate::base::vector::Y;
use crate::data::grid::{ChunkPos, Layout};

impl<const N: usize> Field<N> {
    pub(super) fn follow_sun(&mut self, work: &mut Work<N>) {
        let all = u128::MAX >> (128 - self.lattice.layer_runs());
        let under = work.added.iter().chain(&work.removed).map(|chunk| chunk.step(Y, -1));
        work.columns.extend(under.chain(work.added.iter().copied()).map(|chunk| (chunk, all)));

        // Chunks are ordered by height, so the one above is always done.
        while let Some((chunk, columns)) = work.columns.pop_last() {
            let Some(mut tile) = self.tiles.remove(&chunk) else { continue };
            let entering: Vec<_> = (0..self.lattice.layer_runs())
                .filter(|column| columns >> column & 1 == 1)
                .map(|column| (column, self.entering(chunk, column)))
                .collect();
            let leaving = match even_sun(&tile, &entering).filter(|_| columns == all) {
                Some(sun) if tile.sun.uniform() == Some(sun) => 0,
                Some(sun) => {
                    tile.sun = Samples::same(sun);
                    work.dirty.entry(chunk).or_default().fill(self.lattice.runs());
                    all
                }
                None => self.descend((chunk, &mut tile), &entering, work),
            };
            self.tiles.insert(chunk, tile);
            if leaving != 0 {
                *work.columns.entry(chunk.step(Y, -1)).or_default() |= leaving;
            }
        }
    }

    /// The sun that comes down on a run of a chunk's top layer.
    fn entering(&self, chunk: ChunkPos<N>, column: usize) -> [u8; RUN] {
        let above = chunk.step(Y, 1);
        match self.tiles.get(&above) {
            Some(tile) => *tile.sun.run(column),
            None => math::each(|at| {
                let mut cell = self.lattice.cells(chunk, column * RUN + at).min;
                cell[Y] += Layout::<N>::EDGE;
                if cell[Y] >= self.sky.level(cell) { u8::MAX } else { 0 }
            }),
        }
    }

    /// Follows the sun down some columns of a tile, and returns those that it leaves differently.
    fn descend(
        &self,
        (chunk, tile): (ChunkPos<N>, &mut Tile<N>),
        entering: &[(usize, [u8; RUN])],
        work: &mut Work<N>,
    ) -> u128 {
        let (lattice, dirty, mut leaving) = (self.lattice, work.dirty.entry(chunk).or_default(), 0);
        // The sun enters a bounded terrain at its top, which may be within the chunk.
        let height = chunk.clip(&self.region).max[Y] as usize;
        for &(column, mut sun) in entering {
            for run in (0..height.div_ceil(lattice.size())).rev().map(|layer| layer * lattice.layer_runs() + column) {
                let shade = tile.shade.run(run);
                sun = math::each(|at| sun[at].saturating_sub(shade[at]));
                if tile.sun.set_run(run, sun, lattice.runs()) {
                    dirty.insert(run);
                    leaving |= u128::from(run == column) << column;
                }
            }
        }
        leaving
    }
}

/// The sun in all of a tile, if it is plain that it is the same throughout.
fn even_sun<const N: usize>(tile: &Tile<N>, entering: &[(usize, [u8; RUN])]) -> Option<u8> {
    let first = entering.first()?.1[0];
    let is_even = entering.iter().all(|(_, sun)| *sun == [first; RUN]);
    match tile.shade.uniform() {
        Some(u8::MAX) => Some(0),
        shade => (is_even && (first == 0 || shade == Some(0))).then_some(first),
    }
}
