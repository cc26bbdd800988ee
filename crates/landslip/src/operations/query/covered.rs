//! Which cells of one grid are covered by another that stands in it, perhaps turned.

use crate::base::vector::{IVector, Vector, X};
use crate::data::grid::{Frame, Grid, Probe, Region};
use crate::data::material::MaterialFilter;

/// In a region of more cells than this, it costs less to start from the inner grid's cells.
const FEW_CELLS: u64 = 4096;

/// Shows `enough` each cell of an outer region whose center is in an admitted cell of `grid`, and that cell, until it
/// returns true. Says whether it did.
pub(crate) fn find_covered<const N: usize>(
    grid: &Grid<N>,
    frame: &Frame<N>,
    region: &Region<N>,
    filter: &MaterialFilter,
    mut enough: impl FnMut(IVector<N>, IVector<N>) -> bool,
) -> bool {
    let region = region.intersection(&frame.outer_region(&grid.region()));
    if region.is_empty() {
        return false;
    }
    let inner = frame.inner_region(&region).intersection(&grid.region());
    if region.cell_count() <= FEW_CELLS {
        let mut probe = Probe::new(grid, filter);
        return probe.has_any(&inner)
            && region.iter().any(|cell| {
                let home = frame.inner_cell(cell);
                probe.has(home) && enough(cell, home)
            });
    }
    let mut is_found = false;
    grid.each_run(&inner, filter, |first, length| {
        for home in (0..length).map(|x| first + Vector::along(X, x)) {
            // However a cell is turned, it holds no center that is a whole cell from its own.
            let corner = (frame.outer(home.center()) - Vector::splat(0.5)).floor();
            let mut near = Region::of_size([2; N]).shifted(corner).intersection(&region).iter();
            is_found = is_found || near.any(|cell| frame.inner_cell(cell) == home && enough(cell, home));
        }
    });
    is_found
}

/// Calls `visit` with every pair of cells that [`find_covered`] finds.
pub(crate) fn each_covered<const N: usize>(
    grid: &Grid<N>,
    frame: &Frame<N>,
    region: &Region<N>,
    filter: &MaterialFilter,
    mut visit: impl FnMut(IVector<N>, IVector<N>),
) {
    find_covered(grid, frame, region, filter, |cell, home| {
        visit(cell, home);
        false
    });
}
