//! A* over the graph. Its work, and so its result, is the same whatever the graph knew before.

use std::ops::Range;

use super::graph::{Edge, Graph, Node};
use super::lattice::DEEPEST_DROP;
use super::open::OpenList;
use super::places::{Heights, Places};
use super::route::{Move, RouteEnd, Waypoint};
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::{Region, beside};

/// The work that a rehearsal counts for. Looking at a place is one.
const REHEARSAL: u32 = 8;

/// A way to a node.
#[derive(Clone, Copy)]
struct Lead {
    node: u32,
    cost: u32,
    /// The lead that this goes on from, and the edge that it takes.
    parent: u32,
    edge: u32,
    way: Way,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Sure,
    /// It has yet to be rehearsed.
    Airborne,
    /// The edge is the last of the run that follows the parent.
    Run,
}

/// Buffers that are used again.
#[derive(Default)]
pub(super) struct Search {
    /// For each node, the least price of a sure way there, or zero once it is closed. All are the greatest between searches.
    bounds: Vec<u32>,
    /// The nodes that have a bound and no lead.
    passed: Vec<u32>,
    leads: Vec<Lead>,
    open: OpenList,
    /// The edges of a node that are better ways than those known, or the leads of a route.
    chosen: Vec<u32>,
}

/// How far a search has come.
struct Progress<const N: usize> {
    goal: Goal<N>,
    work: u32,
    budget: u32,
    /// The square of the least distance to the goal, and the lead that has come there.
    nearest: (u64, u32),
    has_met_edge: bool,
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
        self.leads.push(Lead { node: graph.node(start), cost: 1, parent: 0, edge: 0, way: Way::Sure });
        self.open.restart(graph.places.lattice.least_cost(start, goal.place));
        self.bounds.resize(graph.nodes.len(), u32::MAX);
        let mut progress = Progress { goal, work: 0, budget, nearest: (u64::MAX, 0), has_met_edge: false };
        let (last, end) = self.explore(graph, &mut progress);
        let waypoints = self.waypoints(graph, last);
        let bounded = self.leads.drain(..).map(|lead| lead.node).chain(self.passed.drain(..));
        bounded.for_each(|node| self.bounds[node as usize] = u32::MAX);
        (waypoints, end)
    }

    /// The lead that the route ends with, and why it does.
    fn explore<const N: usize>(&mut self, graph: &mut Graph<N>, progress: &mut Progress<N>) -> (u32, RouteEnd) {
        let near_goal = Region::of_cell(progress.goal.place).grown(progress.goal.slack);
        while let Some(number) = self.open.pop() {
            let Lead { node, cost, parent, edge, way } = self.leads[number as usize];
            if cost > self.bounds[node as usize] {
                continue;
            }
            if way == Way::Airborne {
                progress.work = progress.work.saturating_add(REHEARSAL);
                if !graph.works(self.leads[parent as usize].node, edge) {
                    continue;
                }
            }
            self.bounds[node as usize] = 0;
            let place = graph.nodes[node as usize].place;
            if near_goal.contains(place) {
                return (number, RouteEnd::Goal);
            }
            progress.come_to(place, number);
            if progress.work >= progress.budget {
                return (progress.nearest.1, RouteEnd::Budget);
            }
            progress.work += 1;
            self.expand(graph, number, progress);
        }
        (progress.nearest.1, if progress.has_met_edge { RouteEnd::Unloaded } else { RouteEnd::Unreachable })
    }

    #[inline]
    fn edges_of<const N: usize>(&mut self, graph: &mut Graph<N>, node: u32) -> Range<u32> {
        graph.known_edges(node).unwrap_or_else(|| {
            let edges = graph.edges_of(node);
            self.bounds.resize(graph.nodes.len(), u32::MAX);
            edges
        })
    }

    /// Opens a lead for each move that is a better way to where it goes.
    #[inline]
    fn expand<const N: usize>(&mut self, graph: &mut Graph<N>, parent: u32, progress: &mut Progress<N>) {
        let Lead { node, cost, .. } = self.leads[parent as usize];
        let edges = self.edges_of(graph, node);
        let Node { place, is_at_edge, .. } = graph.nodes[node as usize];
        progress.has_met_edge |= is_at_edge;
        // No processor can guess which are better, so they are picked out without a branch.
        if self.chosen.len() < edges.len() {
            self.chosen.resize(edges.len(), 0);
        }
        let (mut count, chosen, bounds) = (0, &mut self.chosen[..], &self.bounds[..]);
        for (edge, step) in edges.clone().zip(&graph.edges[edges.start as usize..edges.end as usize]) {
            chosen[count] = edge;
            count += usize::from(cost.saturating_add(step.cost) < bounds[step.to as usize]);
        }
        for chosen in 0..count {
            let edge = self.chosen[chosen];
            let step = graph.edges[edge as usize];
            let way = if step.by.is_airborne() { Way::Airborne } else { Way::Sure };
            let (mut lead, mut end) =
                (Lead { node: step.to, cost: cost + step.cost, parent, edge, way }, step.end(place));
            if way == Way::Sure {
                self.lower_bound(lead.node, lead.cost);
                if N == 2 && progress.may_run(place, end) {
                    let Some(further) = self.run_on(graph, node, (lead, end), progress) else { continue };
                    (lead, end) = further;
                }
            }
            graph.prefetch(lead.node);
            let rest = graph.places.lattice.least_cost(end, progress.goal.place);
            self.open.push(self.leads.len() as u32, u64::from(lead.cost) + rest);
            self.leads.push(lead);
        }
    }

    /// Notes the price of a sure way to a node, and says whether it is the best so far.
    #[inline]
    fn lower_bound(&mut self, node: u32, cost: u32) -> bool {
        let bound = &mut self.bounds[node as usize];
        cost < std::mem::replace(bound, cost.min(*bound))
    }

    /// Takes a lead on to the end of a run, if one follows it. There is none left if a better way there is known.
    #[inline]
    fn run_on<const N: usize>(
        &mut self,
        graph: &mut Graph<N>,
        from: u32,
        (lead, place): (Lead, IVector<N>),
        progress: &mut Progress<N>,
    ) -> Option<(Lead, IVector<N>)> {
        let run = graph.run_after([from, lead.node]).filter(|run| run.length <= progress.budget - progress.work);
        if self.bounds.len() < graph.nodes.len() {
            self.bounds.resize(graph.nodes.len(), u32::MAX);
        }
        let Some(run) = run else { return Some((lead, place)) };
        let Edge { to, cost: last_cost, .. } = graph.edges[run.edge as usize];
        let (cost, parent) = (lead.cost.saturating_add(run.cost), self.leads.len() as u32);
        self.leads.push(lead);
        progress.work += run.length;
        // Or else the search would walk back into the run from its end.
        self.lower_bound(run.from, cost - last_cost);
        self.passed.push(run.from);
        self.lower_bound(to, cost).then(|| {
            progress.come_to(run.place, parent + 1);
            (Lead { node: to, cost, parent, edge: run.edge, way: Way::Run }, run.place)
        })
    }

    fn waypoints<const N: usize>(&mut self, graph: &mut Graph<N>, last: u32) -> Vec<Waypoint<N>> {
        // Every other node of the route has had its edges asked for, which brings its footing up to date.
        graph.edges_of(self.leads[last as usize].node);
        let (graph, leads) = (&*graph, &self.leads);
        let before = |lead: &Lead| match (lead.way, &leads[lead.parent as usize]) {
            (Way::Run, first) => graph.runs.between([leads[first.parent as usize].node, first.node]),
            _ => &[],
        };
        let (mut number, mut count) = (last, 1);
        self.chosen.clear();
        while number > 0 {
            let lead = &leads[number as usize];
            self.chosen.push(number);
            (number, count) = (lead.parent, count + 1 + before(lead).len());
        }
        let mut waypoints = Vec::with_capacity(count);
        waypoints.push(graph.waypoint(leads[0].node, Move::Walk, 0));
        for lead in self.chosen.iter().rev().map(|&number| &leads[number as usize]) {
            if lead.way == Way::Run {
                waypoints.extend_from_slice(before(lead));
            }
            let Edge { by, cost, .. } = graph.edges[lead.edge as usize];
            waypoints.push(graph.waypoint(lead.node, by, cost));
        }
        waypoints
    }
}

impl<const N: usize> Goal<N> {
    /// The square of the distance from a place.
    #[inline]
    fn distance(&self, place: IVector<N>) -> u64 {
        (0..N).map(|axis| (i64::from(place[axis]) - i64::from(self.place[axis])).pow(2) as u64).sum()
    }
}

impl<const N: usize> Progress<N> {
    /// Whether a move heads for the goal, and a run after it cannot pass that, or pass right above or below it.
    #[inline]
    fn may_run(&self, from: IVector<N>, to: IVector<N>) -> bool {
        let Goal { place, slack } = self.goal;
        let bucket = |x: i32| x.div_euclid(Graph::<N>::BUCKET);
        (to[X] > from[X] && bucket(to[X]) < bucket(place[X] - slack))
            || (to[X] < from[X] && bucket(to[X]) > bucket(place[X] + slack))
    }

    #[inline]
    fn come_to(&mut self, place: IVector<N>, lead: u32) {
        self.nearest = self.nearest.min((self.goal.distance(place), lead));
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
        let places = &mut self.places;
        let nearest_where = |places: &mut Places<N>, will_do: fn(&Places<N>, Heights<bool>) -> bool| {
            let fitting = around.iter().filter(|&place| {
                let there = places.at(place);
                will_do(places, there)
            });
            fitting.min_by(|a, b| a.as_f64().distance(exact).total_cmp(&b.as_f64().distance(exact)))
        };
        nearest_where(places, |places, there| places.footing(there).is_some()).or_else(|| {
            let free = nearest_where(places, |_, there| there.free)?;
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
