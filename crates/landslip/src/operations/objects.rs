//! Objects: joined cells that have the same number, and come off whole.

use rustc_hash::FxHashSet;

use crate::base::random::Random;
use crate::base::vector::IVector;
use crate::data::grid::{Band, CellSet, Channel, Chunk, ChunkPos, Grid, Region, beside, object_of};

/// The cells among some of a chunk's that are part of an object, each with its number.
#[inline]
pub(crate) fn among<'a, const N: usize>(
    position: ChunkPos<N>,
    chunk: &'a Chunk<N>,
    cells: Band<'a>,
) -> impl Iterator<Item = (IVector<N>, u16)> + 'a {
    let cells = if chunk.channels().lacks(Channel::Marks) { Band::default() } else { cells };
    let numbered = cells.indices().map(|index| (index, object_of(chunk.channels()[Channel::Marks].get(index))));
    numbered.filter(|&(_, number)| number != 0).map(move |(index, number)| (position.cell(index), number))
}

/// The solid cells of a grid that are part of an object.
pub(crate) fn cells_of<const N: usize>(grid: &Grid<N>) -> impl Iterator<Item = (IVector<N>, u16)> {
    grid.chunks_in(&grid.region()).into_iter().flat_map(|(position, chunk)| among(position, chunk, chunk.solid()))
}

/// Every object of a grid.
pub(crate) fn all<const N: usize>(grid: &Grid<N>) -> Vec<CellSet<N>> {
    let mut seen = FxHashSet::default();
    let objects = cells_of(grid).map(|first| spread(grid, vec![first], &mut seen));
    objects.filter(|cells| !cells.parts.is_empty()).collect()
}

/// What is left of the objects that had some cells. Those may have been removed.
pub(crate) fn around<const N: usize>(grid: &Grid<N>, cells: Vec<(IVector<N>, u16)>) -> CellSet<N> {
    spread(grid, cells, &mut FxHashSet::default())
}

/// Adds to some cells the rest of each object that they are part of.
pub(crate) fn complete<const N: usize>(grid: &Grid<N>, cells: &mut CellSet<N>) {
    let chunks = cells.bands().filter_map(|(position, cells)| Some(among(position, grid.chunk(position)?, cells)));
    let objects = around(grid, chunks.flatten().collect());
    if !objects.parts.is_empty() {
        cells.tidy();
        cells.unite(&objects);
    }
}

/// A number that no object in or beside a region has. It is a random one, so that objects which meet later differ too.
pub(crate) fn free_number<const N: usize>(grid: &Grid<N>, region: &Region<N>, mut random: Random) -> u16 {
    let near = grid.chunks_in(&region.grown(1)).into_iter();
    let taken: FxHashSet<_> =
        near.flat_map(|(position, chunk)| among(position, chunk, chunk.solid())).map(|(_, number)| number).collect();
    let first = (random.next() as u16).max(1);
    (first..=u16::MAX).chain(1..first).find(|number| !taken.contains(number)).unwrap_or(first)
}

fn spread<const N: usize>(
    grid: &Grid<N>,
    mut pending: Vec<(IVector<N>, u16)>,
    seen: &mut FxHashSet<IVector<N>>,
) -> CellSet<N> {
    let (mut cells, mut found) = (grid.accessor(), Vec::new());
    while let Some((cell, number)) = pending.pop() {
        for next in beside(cell).chain([cell]) {
            if cells.packed(next).object() == number && seen.insert(next) {
                pending.push((next, number));
                found.push(next);
            }
        }
    }
    let mut found = CellSet::from_iter(found);
    found.tidy();
    found
}
