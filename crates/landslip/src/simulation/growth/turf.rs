//! Turf spreads, and dies.

use super::{GrowthStep, Turf};
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector};

impl<const N: usize> GrowthStep<'_, N> {
    /// Has a cell of turf die if it is covered, or else try the next column one way.
    pub(super) fn tend(&mut self, turf: &Turf, cell: IVector<N>, mut lot: Random) {
        let up = |cell: IVector<N>, by: i32| cell + Vector::vertical(by);
        let depth = i32::from(turf.depth);
        let see_through = &self.rules.see_through;
        let own_above = (1..depth).take_while(|&by| self.material(up(cell, by)) == turf.material).count() as i32;
        if !self.is_lit(up(cell, own_above), see_through) {
            self.put(cell, turf.soil);
            return;
        }

        let way = lot.below(2 * (N as i32 - 1));
        let beside = up(cell, own_above) + Vector::along(way as usize / 2 * 2, way % 2 * 2 - 1);
        let is_bare = |&cell: &IVector<N>| {
            self.material(cell) == turf.soil
                && self.store.grid.has_loaded_cell(cell + IVector::UP)
                && self.is_lit(cell, see_through)
        };
        let Some(top) = (-2 * depth..=2 * depth).map(|by| up(beside, by)).find(is_bare) else { return };
        for cell in (0..depth).map(|by| up(top, -by)) {
            if self.material(cell) != turf.soil {
                break;
            }
            self.put(cell, turf.material);
        }
    }
}
