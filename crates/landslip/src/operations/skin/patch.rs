//! The cells of one tile and around it, as bits that can be stepped through along any axis.

use crate::base::vector::{IVector, X, Y};
use crate::data::grid::{Grid, Probe, Region, Window, kernels};
use crate::data::material::MaterialFilter;

/// A point sees the faces within this many cells of its own.
pub(super) const SIGHT: i32 = 2;
/// The far end of a longer row of level faces is not looked for.
pub(super) const LONGEST_TREAD: i32 = 12;
/// How many cells around a tile its facets depend on.
pub(super) const APRON: i32 = LONGEST_TREAD + SIGHT;

#[derive(Debug)]
pub(super) struct Patch<const N: usize> {
    /// The cells that it answers for.
    pub core: Region<N>,
    pub window: Window<N>,
    /// How far apart the indices of neighbors along each axis are.
    pub strides: [isize; N],
    pub digest: u64,
}

impl<const N: usize> Patch<N> {
    /// `None` if no cell is in sight of the core.
    pub fn of(grid: &Grid<N>, filter: &MaterialFilter, core: Region<N>) -> Option<Self> {
        if !Probe::new(grid, filter).has_any(&core.grown(SIGHT).intersection(&grid.reach())) {
            return None;
        }
        // Past the grid's own region there is only air, so a thinner apron does.
        let core = core.intersection(&grid.region().grown(SIGHT));
        let region = core.grown(APRON).intersection(&grid.region().grown(2 * SIGHT));
        let window = Window::of(grid, region, filter);
        let strides = std::array::from_fn(|axis| match axis {
            X => 1,
            Y => 64 * region.depth() as isize,
            _ => 64,
        });
        let mix = |digest: u64, &row: &u64| (digest.rotate_left(23) ^ row).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let digest = window.rows.iter().fold(1, mix);
        Some(Self { core, window, strides, digest })
    }

    #[inline]
    pub fn index(&self, cell: IVector<N>) -> isize {
        (0..N).map(|axis| (cell[axis] - self.window.region.min[axis]) as isize * self.strides[axis]).sum()
    }

    #[inline]
    pub fn has(&self, index: isize) -> bool {
        self.row(index) >> (index & 63) & 1 == 1
    }

    /// Whether it has a cell in a part of its core.
    pub fn has_any(&self, region: &Region<N>) -> bool {
        let width = kernels::low_bits(region.size()[X] as u32);
        region.rows().map(|first| self.index(first)).any(|index| self.row(index) >> (index & 63) & width != 0)
    }

    /// The word that holds the bit with this index.
    #[inline]
    pub fn row(&self, index: isize) -> u64 {
        self.window.rows.get((index >> 6) as usize).copied().unwrap_or(0)
    }
}
