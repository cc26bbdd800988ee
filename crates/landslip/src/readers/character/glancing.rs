//! How far a box has been turned aside by walls during a move.

use crate::base::vector::Vector;

/// One stretch of a move, during which a box may glance off walls.
pub(super) struct Glancing<const N: usize> {
    /// Where the stretch began.
    pub start: Vector<N>,
    /// The way that the box is being driven.
    pub push: Vector<N>,
    /// How far the box may still be turned aside, which keeps it from jumping sideways faster than it moves.
    pub allowance: f64,
    /// How far the box has been turned aside, along each axis.
    pub aside: Vector<N>,
}

impl<const N: usize> Glancing<N> {
    pub fn new(start: Vector<N>, push: Vector<N>, length: f64) -> Self {
        Self { start, push, allowance: length, aside: Vector::ZERO }
    }
}
