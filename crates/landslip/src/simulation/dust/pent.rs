//! Particles that a piece has squeezed out of a full space, such as the last drops of a barrel that is turned.
//!
//! Such a particle rises through what flows, as air will first show at the top, and takes the first air that it meets.
//! It passes no wall, and waits for as long as it has to.

use super::particle::ParticleState;
use crate::base::vector::{IVector, Y};
use crate::data::grid::{Grid, beside};
use crate::data::material::Phase;
use crate::operations::edit::is_passable;

/// What a pent particle does in a tick.
pub(super) enum Vent<const N: usize> {
    Waits,
    Moves(IVector<N>),
    /// It has found this cell of air, and is free.
    Escapes(IVector<N>),
}

impl<const N: usize> ParticleState<N> {
    /// Whether the next tick leaves it as it is, unless something else moves.
    pub fn is_still(&self, grid: &Grid<N>) -> bool {
        self.waits(grid)
            || (self.is_pent
                && grid.phase_at(self.cell()) != Some(Phase::Solid)
                && matches!(vent(self, grid), Vent::Waits))
    }
}

pub(super) fn vent<const N: usize>(particle: &ParticleState<N>, grid: &Grid<N>) -> Vent<N> {
    let cell = particle.cell();
    if cell[Y] >= grid.region().max[Y] && !grid.is_imprinted(cell) && !grid.is_imprinted(cell - IVector::UP) {
        return Vent::Moves(cell - IVector::UP);
    }
    if !is_passable(grid, cell) {
        return Vent::Waits;
    }
    let is_air = |&cell: &IVector<N>| grid.phase_at(cell).is_none() && grid.is_open(cell);
    if let Some(air) = std::iter::once(cell).chain(beside(cell)).find(is_air) {
        return Vent::Escapes(air);
    }
    // It follows a sloping roof.
    let mut ways_up = std::iter::once(cell).chain(beside(cell).filter(|next| next[Y] == cell[Y]));
    match ways_up.find(|&from| is_passable(grid, from) && is_passable(grid, from + IVector::UP)) {
        Some(from) => Vent::Moves(from + IVector::UP),
        None => Vent::Waits,
    }
}
