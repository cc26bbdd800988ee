//! A fast current rolls the grains of its bed downstream.

use crate::base::vector::{IVector, Y};
use crate::data::grid::{Grid, Region};
use crate::data::material::Phase;
use crate::simulation::flow::Step;
use crate::simulation::flow::columns::sheet::way;
use crate::simulation::flow::dice::Roll;
use crate::simulation::flow::wake::AwakeSet;
use crate::simulation::momentum::Flat;

/// A grain stays while the current is slower than a fall of this many cells.
const GRIP: f32 = 1.0;
/// The chance that it goes in a step, for each cell a tick by which the current is faster.
const PICKUP: f32 = 0.35;
/// It hops up to this many columns, and up to half as many cells high.
const HOP: i32 = 4;

/// A grain that may be washed away, and which way.
pub(super) struct Scour<const N: usize> {
    grain: IVector<N>,
    way: IVector<N>,
    length: i32,
}

/// The least squared speed that moves a grain.
pub(super) fn least_speed_squared(gravity: f32) -> f32 {
    2.0 * gravity * GRIP
}

/// Rolls the dice for the cell under a current that is fast enough.
pub(super) fn scour<const N: usize>(grain: IVector<N>, velocity: Flat, step: &Step<N>) -> Option<Scour<N>> {
    let [x, z] = velocity.map(f32::abs);
    let excess = (x * x + z * z).sqrt() - least_speed_squared(step.flight.gravity as f32).sqrt();
    let mut random = step.dice.stream(Roll::Eroding).at(grain);
    let mut share = || (random.signed() as f32 + 1.0) / 2.0;
    if share() >= PICKUP * excess {
        return None;
    }
    let axis = usize::from(share() * (x + z) < z);
    let length = 1 + (share() * HOP as f32) as i32;
    Some(Scour { grain, way: way(axis, if velocity[axis] > 0.0 { 1 } else { -1 }), length })
}

impl<const N: usize> Scour<N> {
    /// Swaps the grain, if it is one, with the liquid where its hop ends.
    pub fn carry_out(&self, grid: &mut Grid<N>, liquid: u8, awake: &mut AwakeSet<N>) {
        let is_liquid = |cell| grid.packed(cell).byte == liquid;
        let mut cell = self.grain + IVector::UP;
        if grid.phase_at(self.grain) != Some(Phase::Powder) || !is_liquid(cell) {
            return;
        }
        for _ in 0..self.length {
            let highest = self.grain[Y] + 1 + HOP / 2;
            let mut rises = (cell[Y]..=highest).map(|y| cell.with(Y, y)).take_while(|&above| is_liquid(above));
            let Some(from) = rises.find(|&from| is_liquid(from + self.way)) else { break };
            cell = from + self.way;
        }
        if cell.horizontal() == self.grain.horizontal() {
            return;
        }
        let (grain, water) = (grid.packed(self.grain), grid.packed(cell));
        for (cell, phase, contents) in [(cell, Phase::Powder, grain), (self.grain, Phase::Liquid, water)] {
            grid.put(cell, phase, contents);
            awake.add(Region::of_cell(cell));
        }
    }
}
