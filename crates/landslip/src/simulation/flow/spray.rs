//! The spray that falling liquid throws where it lands.

use super::Step;
use super::descent::Splash;
use super::dice::Roll;
use super::wake::AwakeSet;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::kernels::ones;
use crate::data::grid::{Grid, Layout, Packed, Region, beside};
use crate::data::material::Phase;
use crate::simulation::dust::{self, ParticleState};

/// The most drops that one chunk throws in a step. More would cost more than the fall, and show little.
const MOST_DROPS: usize = 3;

/// Throws some of the cells that have landed, from those with air beside them.
pub(super) fn throw<const N: usize>(
    splash: &Splash<N>,
    grid: &mut Grid<N>,
    step: &Step<N>,
    awake: &mut AwakeSet<N>,
    thrown: &mut Vec<ParticleState<N>>,
) {
    let speed = step.pace.speed(splash.age);
    if !dust::is_fast_enough_to_spray(speed, step.flight) {
        return;
    }
    let mut random = step.dice.stream(Roll::Spraying).at(splash.first);
    let turn = random.below(64) as u32;
    let mut count = 0;
    for bit in ones(splash.cells.rotate_right(turn)) {
        let cell = splash.first + Layout::local((bit + turn as usize) % 64);
        let is_air = |next: &IVector<N>| next[Y] == cell[Y] && grid.is_open(*next) && grid.phase_at(*next).is_none();
        let Some(air) = beside(cell).find(is_air).filter(|_| grid.phase_at(cell) == Some(Phase::Liquid)) else {
            continue;
        };
        // A drop by itself only wets the ground.
        if !beside(cell).any(|next| grid.phase_at(next) == Some(Phase::Liquid)) {
            continue;
        }
        let mut velocity: Vector<N> = dust::spray_velocity(speed, &mut random);
        if velocity.dot((air - cell).as_f64()) < 0.0 {
            velocity = (-velocity).with(Y, velocity[Y]);
        }
        thrown.push(ParticleState::new(air, velocity, cell, grid.packed(cell)));
        grid.put(cell, Phase::Gas, Packed::default());
        awake.add(Region::of_cell(cell));
        count += 1;
        if count == MOST_DROPS {
            return;
        }
    }
}
