//! A* over the graph. Its work, and so its result, is the same whatever the graph knew before.

use super::graph::Graph;
use super::lattice::DEEPEST_DROP;
use super::open::OpenList;
use super::route::{Move, RouteEnd, Waypoint};
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Region, beside};

/// The work that a rehearsal counts for. Looking at a place is one.
const REHEARSAL: u32 = 8;

/// What a search knows of a node. It is of an earlier search unless it has this one's number.
#[derive(Clone, Copy, Default)]
struct Visit {
    search: u32,
    /// The least price of a sure way there, or zero once it is closed.
    bound: u32,
}

/// A way to a node.
#[derive(Clone, Copy)]
struct Lead {
    node: u32,
    cost: u32,
    /// The lead that this goes on from, and the edge that it takes.
    parent: u32,
    edge: u32,
}

/// Buffers that are used again.
#[derive(Default)]
pub(super) struct Search {
    number: u32,
    visits: Vec<Visit>,
    leads: Vec<Lead>,
    open: OpenList,
}

/// A place, and how far from it along each axis a route may end.
#[derive(Clone, Copy)]
pub(super) struct Goal<const N: usize> {
    pub place: IVector<N>,
    pub slack: i32,
}

impl Search {
    pub fn run<const N: usize>(
        &mut self,
        graph: &mut Graph<N>,
        start: IVector<N>,
        goal: Goal<N>,
        budget: u32,
    ) -> (Vec<Waypoint<N>>, RouteEnd) {
        self.number = self.number.checked_add(1).unwrap_or_else(|| {
            self.visits.clear();
            1
        });
        self.leads.clear();
        self.leads.push(Lead { node: graph.node(start), cost: 1, parent: 0, edge: 0 });
        self.open.restart(graph.places.lattice.least_cost(start, goal.place));
        self.visits.resize(graph.nodes.len(), Visit::default());
        let (mut work, mut nearest, mut end) = (0u32, (f64::INFINITY, 0), RouteEnd::Unreachable);
        let (near_goal, is_infinite) = (Region::of_cell(goal.place).grown(goal.slack), graph.places.is_infinite());
        while let Some(number) = self.open.pop() {
            let Lead { node, cost, parent, edge } = self.leads[number as usize];
            if self.bound(node) == 0 {
                continue;
            }
            if number > 0 && graph.edges[edge as usize].by.is_airborne() {
                work = work.saturating_add(REHEARSAL);
                if !graph.works(self.leads[parent as usize].node, edge) {
                    continue;
                }
            }
            self.visits[node as usize] = Visit { search: self.number, bound: 0 };
            let place = graph.nodes[node as usize].place;
            if near_goal.contains(place) {
                return (self.waypoints(graph, number), RouteEnd::Goal);
            }
            let distance = (place.as_f64() - goal.place.as_f64()).length_squared();
            nearest = if distance < nearest.0 { (distance, number) } else { nearest };
            if work >= budget {
                end = RouteEnd::Budget;
                break;
            }
            work += 1;
            if is_infinite && end == RouteEnd::Unreachable && graph.places.is_at_edge(place) {
                end = RouteEnd::Unloaded;
            }

            let edges = graph.edges_of(node);
            if self.visits.len() < graph.nodes.len() {
                self.visits.resize(graph.nodes.len(), Visit::default());
            }
            for (edge, step) in edges.clone().zip(&graph.edges[edges.start as usize..edges.end as usize]) {
                let cost = cost.saturating_add(step.cost);
                if cost >= self.bound(step.to) {
                    continue;
                }
                if !step.by.is_airborne() {
                    self.visits[step.to as usize] = Visit { search: self.number, bound: cost };
                }
                let rest = graph.places.lattice.least_cost(graph.nodes[step.to as usize].place, goal.place);
                self.open.push(u64::from(cost) + rest);
                self.leads.push(Lead { node: step.to, cost, parent: number, edge });
            }
        }
        (self.waypoints(graph, nearest.1), end)
    }

    #[inline]
    fn bound(&self, node: u32) -> u32 {
        let visit = self.visits[node as usize];
        if visit.search == self.number { visit.bound } else { u32::MAX }
    }

    fn waypoints<const N: usize>(&self, graph: &mut Graph<N>, last: u32) -> Vec<Waypoint<N>> {
        let chain = std::iter::successors(Some(last), |&lead| (lead > 0).then(|| self.leads[lead as usize].parent));
        let waypoint = |number: u32| {
            let Lead { node, edge, .. } = self.leads[number as usize];
            graph.edges_of(node);
            let edge = (number > 0).then(|| graph.edges[edge as usize]);
            let (by, cost) = edge.map_or((Move::Walk, 0), |edge| (edge.by, edge.cost));
            let node = &graph.nodes[node as usize];
            graph.places.lattice.waypoint(node.place, node.footing, by, cost)
        };
        let mut waypoints = Vec::with_capacity(chain.clone().count());
        waypoints.extend(chain.map(waypoint));
        waypoints.reverse();
        waypoints
    }
}

impl<const N: usize> Graph<N> {
    /// The nearest place that holds a character at a position, within so many cells to the side. One who is in the air
    /// falls and slides to it.
    pub fn place_for(&mut self, position: Vector<N>, reach: i32) -> Option<IVector<N>> {
        let lattice = &self.places.lattice;
        let (exact, nearest, step) = (lattice.unrounded(position), lattice.nearest(position), lattice.step.max(1));
        let mut around = Region::of_cell(nearest).grown(reach);
        (around.min[Y], around.max[Y]) = (nearest[Y] - step, nearest[Y] + step + 1);
        let here = self.places.at(nearest);
        if self.places.footing(here).is_some() {
            return Some(nearest);
        }
        let mut near: Vec<_> = around.iter().collect();
        near.sort_by(|a, b| a.as_f64().distance(exact).total_cmp(&b.as_f64().distance(exact)));
        let places = &mut self.places;
        let held = near.iter().copied().find(|&place| {
            let there = places.at(place);
            places.footing(there).is_some()
        });
        held.or_else(|| {
            let free = near.into_iter().find(|&place| places.at(place).free)?;
            let mut place = places.fall(free, DEEPEST_DROP)?;
            for _ in 0..DEEPEST_DROP {
                let there = places.at(place);
                if places.footing(there).is_some() {
                    return Some(place);
                }
                let mut sideways = beside(place).filter(|next| next[Y] == place[Y]);
                let downhill = sideways.find(|&next| matches!(places.at(next), it if it.free && !it.floored))?;
                place = places.fall(downhill, DEEPEST_DROP)?;
            }
            None
        })
    }
}
