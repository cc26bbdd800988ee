//! The cells under a shape.

use crate::data::grid::{Bits, CellSet, Grid, Plane};
use crate::data::material::{MaterialFilter, Phase, Tally};
use crate::data::shape::Placed;

#[inline(never)]
pub(crate) fn overlaps<const N: usize>(grid: &Grid<N>, shape: &Placed<N>, filter: &MaterialFilter) -> bool {
    let missing = || shape.chunks().any(|chunk| !grid.is_loaded(chunk));
    find(grid, shape, filter, |_, _, _| true) || (grid.meets_unloaded(&shape.region, filter) && missing())
}

#[inline(never)]
pub(crate) fn count<const N: usize>(grid: &Grid<N>, shape: &Placed<N>) -> Tally {
    let mut tally = Tally::default();
    find(grid, shape, &MaterialFilter::ALL, |plane, cells, count| {
        plane.tally(cells.band(), count, &mut tally);
        false
    });
    tally
}

/// The cells under a shape whose material passes.
pub(crate) fn select<const N: usize>(
    grid: &Grid<N>,
    shape: &Placed<N>,
    passes: impl Fn(Phase, u8) -> bool,
) -> CellSet<N> {
    let (mut cells, mut mask) = (CellSet::default(), Bits::default());
    for (position, chunk) in grid.chunks_in(&shape.region) {
        shape.mask(position, &mut mask);
        cells.add_any(position, chunk.select(mask.band(), &passes));
    }
    cells
}

/// Shows `enough` the admitted cells under the shape, a plane at a time, until it returns true. Says whether it did.
fn find<const N: usize>(
    grid: &Grid<N>,
    shape: &Placed<N>,
    filter: &MaterialFilter,
    mut enough: impl FnMut(&Plane<N>, &Bits, u32) -> bool,
) -> bool {
    let (mut mask, mut cells) = (Bits::default(), Bits::default());
    grid.chunks_in(&shape.region).into_iter().any(|(position, chunk)| {
        shape.mask(position, &mut mask);
        chunk.planes().iter().any(|plane| {
            let count = plane.select(mask.band(), |byte| filter.admits(plane.phase, byte), &mut cells);
            count > 0 && enough(plane, &cells, count)
        })
    })
}
