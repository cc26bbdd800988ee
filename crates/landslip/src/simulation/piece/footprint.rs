//! A piece's cells as bare rows, to be tested against the terrain and each other at any offset.

use smallvec::SmallVec;

use super::sampling;
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::{CellSet, Frame, Grid, Layout, Region, Window, kernels};
use crate::data::material::MaterialFilter;

#[derive(Debug)]
pub(crate) struct Footprint<const N: usize> {
    region: Region<N>,
    /// A small piece has one window, and a large piece has one for each chunk.
    windows: SmallVec<[Window<N>; 1]>,
}

impl<const N: usize> Footprint<N> {
    pub fn of(grid: &Grid<N>) -> Self {
        let region = grid.region();
        let small = region.size().iter().all(|&side| side <= Layout::<N>::EDGE);
        let mut windows = SmallVec::<[_; 1]>::new();
        if small {
            windows.push(Window::new(region));
        }
        for (position, chunk) in grid.chunks_in(&region) {
            if !small {
                windows.push(Window::new(chunk.solid().bounds().shifted(position.origin())));
            }
            let last = windows.len() - 1;
            windows[last].add(position, chunk.solid());
        }
        Self { region, windows }
    }

    /// Boxes that between them hold every cell.
    pub fn regions(&self) -> impl Iterator<Item = Region<N>> {
        self.windows.iter().map(|window| window.region)
    }

    /// The terrain's cells whose centers are in the piece, where it stands by `frame`.
    pub fn imprint(&self, frame: &Frame<N>) -> CellSet<N> {
        let mut cells = CellSet::default();
        for Window { region, rows } in &self.windows {
            let own = Region::of_size(region.size());
            sampling::sample(region, frame, |cell, _| rows[own.row_number(cell)] >> cell[X], &mut cells);
        }
        cells.tidy();
        cells
    }

    /// Whether the piece, moved by `offset`, is clear of the chunks that are not loaded.
    #[inline]
    pub fn is_loaded(&self, offset: IVector<N>, grid: &Grid<N>) -> bool {
        let mut missing = MaterialFilter::NONE;
        missing.unloaded = true;
        grid.has_loaded(&self.region.shifted(offset)) || !self.meets_grid(offset, grid, &missing)
    }

    /// The mean of the cells' centers.
    pub fn center(&self) -> Vector<N> {
        let origin = Vector(self.region.min);
        let mut cells = 0.0;
        let mut sum = Vector::ZERO;
        for window in &self.windows {
            let (count, moments) = kernels::moments(&window.rows, window.region.depth());
            let corner = Vector(window.region.min) - origin;
            sum += Vector::from_fn(|axis| moments[axis] as f64);
            sum += corner.as_f64() * count as f64;
            cells += count as f64;
        }
        origin.center() + sum * (1.0 / cells)
    }

    /// How far the furthest corner of a cell is from a point.
    pub fn radius_about(&self, point: Vector<N>) -> f64 {
        let rows = self.windows.iter().flat_map(|window| window.region.rows().zip(&window.rows));
        let furthest = rows.filter(|&(_, &row)| row != 0).flat_map(|(first, row)| {
            [row.trailing_zeros(), row.ilog2()].into_iter().map(move |x| {
                let offset = (first + Vector::along(X, x as i32)).center() - point;
                offset.map(|part| part.abs() + 0.5).length_squared()
            })
        });
        furthest.fold(0.0, f64::max).sqrt()
    }

    /// Whether the piece, moved by `offset`, is on a cell of `grid` that the filter admits.
    pub fn meets_grid(&self, offset: IVector<N>, grid: &Grid<N>, filter: &MaterialFilter) -> bool {
        self.find_overlap(offset, grid, filter, |_, _| true)
    }

    /// Shows `enough` the cells of `grid` that the moved piece is on, as bits from a first cell,
    /// until `enough` returns true.
    pub fn find_overlap(
        &self,
        offset: IVector<N>,
        grid: &Grid<N>,
        filter: &MaterialFilter,
        mut enough: impl FnMut(IVector<N>, u64) -> bool,
    ) -> bool {
        self.windows.iter().any(|window| {
            let within = if filter.unloaded { grid.region() } else { grid.reach() };
            let region = window.region.shifted(offset).intersection(&within);
            region.chunks().any(|position| {
                let Some(view) = grid.view(position, filter) else { return false };
                let part = region.intersection(&position.region());
                let left = position.origin()[X];
                part.rows().any(|mut cell| {
                    let row = view.row(Layout::row(cell));
                    let both = if row == 0 { 0 } else { row & window.row_from(cell - offset, left - offset[X]) };
                    cell[X] = left;
                    both != 0 && enough(cell, both)
                })
            })
        })
    }

    /// Calls `visit` with the cells of the piece's lowest row or layer, as bits from a first cell.
    pub fn each_lowest(&self, mut visit: impl FnMut(IVector<N>, u64)) {
        for window in self.windows.iter().filter(|window| window.region.min[Y] == self.region.min[Y]) {
            let rows = window.region.rows().zip(&window.rows).take(window.region.depth());
            for (first, &bits) in rows {
                visit(first, bits);
            }
        }
    }

    /// Whether the piece, moved by `offset`, shares a cell with another.
    #[inline]
    pub fn meets(&self, offset: IVector<N>, other: &Self) -> bool {
        self.windows.iter().any(|here| {
            let region = here.region.shifted(offset);
            region.meets(&other.region)
                && other.windows.iter().any(|there| {
                    let both = region.intersection(&there.region);
                    let x = both.min[X];
                    both.rows().any(|cell| here.row_from(cell - offset, x - offset[X]) & there.row_from(cell, x) != 0)
                })
        })
    }
}
