//! Particles that a piece has squeezed out of a full space, such as the last drops of a barrel that is turned.
//!
//! Such a particle rises through what flows, as air will first show at the top, and takes the first air that it meets.
//! It passes no wall, and waits for as long as it has to.

use super::particle::ParticleState;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Grid, Region, beside};
use crate::data::material::Phase;
use crate::operations::edit::is_passable;

/// Two points that are no further apart than this have no wall between them.
const THINNER_THAN_A_WALL: f64 = 0.95;

/// The cell that is not a wall and is nearest to a point which is outside all pieces, if it is sure to be on the same side.
pub(crate) fn open_cell_at<const N: usize>(grid: &Grid<N>, point: Vector<N>) -> Option<IVector<N>> {
    let own = point.floor();
    if is_passable(grid, own) {
        return Some(own);
    }
    if !grid.is_imprinted(own) || grid.phase_at(own) == Some(Phase::Solid) {
        return None;
    }
    let around = Region::of_size([2; N]).shifted((point - Vector::splat(0.5)).floor()).iter();
    let near = around.map(|cell| (cell.center().distance(point), cell)).filter(|it| it.0 < THINNER_THAN_A_WALL);
    near.filter(|&(_, cell)| is_passable(grid, cell)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, cell)| cell)
}

/// What a pent particle does in a tick.
pub(super) enum Vent<const N: usize> {
    Waits,
    Moves(IVector<N>),
    /// It has found this cell of air, and is free.
    Escapes(IVector<N>),
}

pub(super) fn vent<const N: usize>(particle: &ParticleState<N>, grid: &Grid<N>) -> Vent<N> {
    let Some(cell) = open_cell_at(grid, particle.position) else { return Vent::Waits };
    let is_air = |&cell: &IVector<N>| grid.phase_at(cell).is_none() && grid.is_open(cell);
    if let Some(air) = std::iter::once(cell).chain(beside(cell)).find(is_air) {
        return Vent::Escapes(air);
    }
    // It follows a sloping roof.
    let mut ways_up = std::iter::once(cell).chain(beside(cell).filter(|next| next[Y] == cell[Y]));
    match ways_up.find(|&from| is_passable(grid, from) && is_passable(grid, from + IVector::UP)) {
        Some(from) => Vent::Moves(from + IVector::UP),
        None if particle.position != cell.center() => Vent::Moves(cell),
        None => Vent::Waits,
    }
}
