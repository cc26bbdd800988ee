//! Shock propagation (Guendelman and others 2003), which carries the ground's firmness to the top of a stack in one tick.
//!
//! A few iterations stop only the lowest layers of a pile that lands, and the rest would sink into those.

use super::LEAST_BEARING;
use super::solver::{SUBSTEPS, Solver, UNEVEN};
use crate::base::math;
use crate::base::vector::Y;

impl<const N: usize, const A: usize> Solver<N, A> {
    /// From the ground up, stops each body from sinking into those that it lies on, without pushing those down.
    pub(super) fn propagate_shock(&mut self) {
        let is_fixed = |number: usize| self.movers[number].inverse_mass == 0.0 || self.placements[number].is_pinned;
        let mut is_grounded: Vec<_> = (0..self.movers.len()).map(is_fixed).collect();
        let mut lowest_first: Vec<_> = (0..self.movers.len()).filter(|&number| !is_grounded[number]).collect();
        lowest_first.sort_by(|&a, &b| math::order(self.placements[a].center[Y], self.placements[b].center[Y]));
        let mut ranks = vec![0; self.movers.len()];
        for (rank, number) in (1..).zip(lowest_first) {
            ranks[number] = rank;
        }
        let rank_of = |number: u32| -> u64 { ranks[number as usize] };
        let key = |(number, movers): (u64, [u32; 2])| rank_of(movers[0]).max(rank_of(movers[1])) << 32 | number;
        let mut order: Vec<_> = (0..).zip(self.batches.iter().map(|batch| batch.movers)).map(key).collect();
        order.sort_unstable();

        for batch in order.into_iter().filter(|key| key >> 32 > 0).map(|key| &self.batches[key as u32 as usize]) {
            let side = usize::from(rank_of(batch.movers[1]) > rank_of(batch.movers[0]));
            let [upper, lower] = [side, 1 - side].map(|side| batch.movers[side] as usize);
            // What is much heavier than the rubble under it ploughs on.
            if !is_grounded[lower] || self.movers[lower].inverse_mass > UNEVEN * self.movers[upper].inverse_mass {
                continue;
            }
            let mut pair = batch.movers.map(|number| self.movers[number as usize]);
            let upward = if side == 0 { 1.0 } else { -1.0 };
            for contact in &self.contacts[batch.points.start as usize..batch.points.end as usize] {
                if contact.normal.direction[Y] * upward > LEAST_BEARING {
                    contact.hold_off(self.friction_rows_of(contact), &mut pair, side, SUBSTEPS.into());
                    is_grounded[upper] |= contact.total_impulse > 0.0;
                }
            }
            self.movers[upper].velocity = pair[side].velocity;
        }
    }
}
