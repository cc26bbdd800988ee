//! Keeps two bodies of a pile from rolling on each other.
//!
//! The steps that smoothing hides would lock. Without them a pile of rocks would flow like one of marbles.

use super::constraint::{Mover, narrow};
use crate::base::rotation::Matrix;
use crate::base::vector::Vector;

/// In cells, or as a share of the smaller body's radius if that is less.
const LEVER: f64 = 1.25;
const MOST_LEVER: f64 = 0.25;

#[derive(Clone, Copy)]
pub(super) struct Rolling<const A: usize> {
    /// The moment that it gives the first in one substep.
    pub impulse: Vector<A>,
    /// That is at most this times the load.
    lever: f64,
    /// For each body, the columns of its inverse inertia.
    responses: [[Vector<A>; A]; 2],
    /// A moment that changes their spin by no more than one, about any axis.
    mass: f64,
}

impl<const A: usize> Rolling<A> {
    /// `radius` is that of the smaller body.
    #[inline]
    pub fn new(impulse: Vector<3>, radius: f64, inverse_inertias: [&Matrix<3>; 2]) -> Self {
        let lever = LEVER.min(MOST_LEVER * radius);
        let mut rolling = Self { impulse: narrow(impulse), lever, responses: [[Vector::ZERO; A]; 2], mass: 0.0 };
        let mut compliance: f64 = 0.0;
        for column in 0..A {
            for side in 0..2 {
                rolling.responses[side][column] =
                    Vector::from_fn(|row| inverse_inertias[side].at(3 - A + row, 3 - A + column));
            }
            let both = rolling.responses[0][column] + rolling.responses[1][column];
            compliance = compliance.max(both.iter().map(|part| part.abs()).sum());
        }
        rolling.mass = 1.0 / compliance;
        rolling
    }

    #[inline(always)]
    pub fn apply<const N: usize>(&self, impulse: Vector<A>, [first, second]: &mut [Mover<N, A>; 2]) {
        for axis in 0..A {
            first.velocity.angular += self.responses[0][axis] * impulse[axis];
            second.velocity.angular -= self.responses[1][axis] * impulse[axis];
        }
    }

    #[inline(always)]
    pub fn solve<const N: usize>(&mut self, load: f64, pair: &mut [Mover<N, A>; 2]) {
        let spin = pair[0].velocity.angular - pair[1].velocity.angular;
        let wanted = (self.impulse - spin * self.mass).at_most(self.lever * load);
        self.apply(wanted - self.impulse, pair);
        self.impulse = wanted;
    }
}
