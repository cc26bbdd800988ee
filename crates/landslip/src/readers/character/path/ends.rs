//! The places that stand for the two ends of a route.

use super::lattice::DEEPEST_DROP;
use super::places::{Heights, Places};
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Region, beside};

impl<const N: usize> Places<N> {
    /// The nearest place that holds a character at a position, within so many cells to the side. One who is in the air
    /// falls and slides to it.
    pub fn place_for(&mut self, position: Vector<N>, reach: i32) -> Option<IVector<N>> {
        let lattice = &self.lattice;
        let (exact, nearest, step) = (lattice.unrounded(position), lattice.nearest(position), lattice.step.max(1));
        let mut around = Region::of_cell(nearest).grown(reach);
        (around.min[Y], around.max[Y]) = (nearest[Y] - step, nearest[Y] + step + 1);
        let here = self.at(nearest);
        if self.footing(here).is_some() {
            return Some(nearest);
        }
        let nearest_where = |places: &mut Places<N>, will_do: fn(&Places<N>, Heights<bool>) -> bool| {
            let fitting = around.iter().filter(|&place| {
                let there = places.at(place);
                will_do(places, there)
            });
            fitting.min_by_key(|place| (place.as_f64() - exact).length_squared().to_bits())
        };
        nearest_where(self, |places, there| places.footing(there).is_some()).or_else(|| {
            let free = nearest_where(self, |_, there| there.free)?;
            let mut place = self.fall(free, DEEPEST_DROP)?;
            for _ in 0..DEEPEST_DROP {
                let there = self.at(place);
                if self.footing(there).is_some() {
                    return Some(place);
                }
                let mut sideways = beside(place).filter(|next| next[Y] == place[Y]);
                let downhill = sideways.find(|&next| matches!(self.at(next), it if it.free && !it.floored))?;
                place = self.fall(downhill, DEEPEST_DROP)?;
            }
            None
        })
    }
}
