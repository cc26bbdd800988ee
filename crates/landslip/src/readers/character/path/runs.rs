//! Runs: rows of places with no turning, as most of a floor is in 2D. A search crosses one in a single step.

use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::route::Waypoint;
use crate::base::vector::IVector;

/// No run is longer. It ends one that goes in a ring.
const LONGEST: usize = 64;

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

impl<const N: usize> Graph<N> {
    /// The end of the run that follows a move between two nodes, if one does.
    #[inline]
    pub fn run_after(&mut self, before: [u32; 2]) -> Option<RunEnd<N>> {
        let edge = self.only_way_on(before)?;
        Some(self.runs.known.get(&before).map(|run| run.end).unwrap_or_else(|| self.find_run(before, edge)))
    }

    /// The edge that goes on after a move, if the only other one goes back.
    #[inline]
    fn only_way_on(&mut self, [from, node]: [u32; 2]) -> Option<u32> {
        let edges = self.edges_of(node);
        let [first, second] = &self.edges[edges.start as usize..edges.end as usize] else { return None };
        let (number, edge) = match (first.to == from, second.to == from) {
            (true, _) => (edges.start + 1, second),
            (_, true) => (edges.start, first),
            _ => return None,
        };
        (!edge.by.is_airborne() && !self.nodes[node as usize].is_at_edge).then_some(number)
    }

    #[inline(never)]
    fn find_run(&mut self, before: [u32; 2], first_edge: u32) -> RunEnd<N> {
        let place = self.nodes[before[1] as usize].place;
        let (bucket, mut between) = (Self::bucket_of(place), Vec::with_capacity(Self::BUCKET as usize));
        let mut end = RunEnd { edge: first_edge, from: before[1], place, cost: 0, length: 0 };
        loop {
            let edge = self.edges[end.edge as usize];
            (end.place, end.cost, end.length) = (edge.end(end.place), end.cost + edge.cost, end.length + 1);
            let may_go_on = Self::bucket_of(end.place) == bucket && between.len() < LONGEST;
            let Some(next) = may_go_on.then(|| self.only_way_on([end.from, edge.to])).flatten() else { break };
            between.push(self.waypoint(edge.to, edge.by, edge.cost));
            (end.edge, end.from) = (next, edge.to);
        }
        self.runs.in_buckets.entry(bucket).or_default().push(before);
        self.runs.known.insert(before, Run { between, end });
        end
    }
}
