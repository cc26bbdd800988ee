//! Solvers that are kept between ticks. Fresh memory for a large pile would cost a tenth of solving it.

use std::sync::{Mutex, PoisonError};

use super::solver::Solver;

/// A cache. A clone is empty.
#[derive(Default)]
pub(crate) struct SpareSolvers<const N: usize> {
    pub(super) planar: Spares<N, 1>,
    pub(super) spatial: Spares<N, 3>,
}

impl<const N: usize> Clone for SpareSolvers<N> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Default)]
pub(super) struct Spares<const N: usize, const A: usize>(Mutex<Vec<Solver<N, A>>>);

impl<const N: usize, const A: usize> Spares<N, A> {
    /// Lends a solver, which may not be empty.
    pub fn lend<T>(&self, work: impl FnOnce(&mut Solver<N, A>) -> T) -> T {
        let all = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut solver = all().pop().unwrap_or_default();
        let result = work(&mut solver);
        all().push(solver);
        result
    }
}
