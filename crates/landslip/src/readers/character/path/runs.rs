//! Runs: rows of places with no turning, as most of a floor is in 2D. A search crosses one in a single step.

use rustc_hash::FxHashMap;

use super::route::Waypoint;
use crate::base::vector::IVector;

/// No run passes more places, so that one which goes in a ring ends.
pub(super) const LONGEST_RUN: usize = 64;

/// What follows a move from one node to another, up to a turning or the end of that node's bucket.
pub(super) struct Run<const N: usize> {
    /// The places between the first node and the last. There may be none.
    pub between: Vec<Waypoint<N>>,
    pub end: RunEnd<N>,
}

#[derive(Clone, Copy)]
pub(super) struct RunEnd<const N: usize> {
    /// The last edge, and the node that it starts from.
    pub edge: u32,
    pub from: u32,
    pub place: IVector<N>,
    /// The price of all the moves, and how many they are.
    pub cost: u32,
    pub length: u32,
}

#[derive(Default)]
pub(super) struct Runs<const N: usize> {
    /// By the two nodes of the move before each.
    known: FxHashMap<[u32; 2], Run<N>>,
    in_buckets: FxHashMap<IVector<N>, Vec<[u32; 2]>>,
}

impl<const N: usize> Runs<N> {
    /// The places that a run which has been taken passes.
    #[inline]
    pub fn between(&self, before: [u32; 2]) -> &[Waypoint<N>] {
        self.known.get(&before).map_or(&[], |run| &run.between)
    }

    pub fn insert(&mut self, before: [u32; 2], bucket: IVector<N>, run: Run<N>) {
        self.in_buckets.entry(bucket).or_default().push(before);
        self.known.insert(before, run);
    }

    #[inline]
    pub fn end(&self, before: [u32; 2]) -> Option<RunEnd<N>> {
        self.known.get(&before).map(|run| run.end)
    }

    pub fn count(&self) -> usize {
        self.known.len()
    }

    #[inline]
    pub fn forget(&mut self, bucket: IVector<N>) {
        for before in self.in_buckets.get_mut(&bucket).into_iter().flat_map(|it| it.drain(..)) {
            self.known.remove(&before);
        }
    }
}
