//! A* over the graph. Its work, and so its result, is the same whatever the graph knew before.

use std::ops::Range;

use prefetch_index::prefetch_index;

use super::graph::{Edge, Graph};
use super::open::OpenList;
use super::route::{Move, RouteEnd, Waypoint};
use crate::base::vector::{IVector, X};
use crate::data::grid::Region;

/// The work that a rehearsal counts for. Looking at a place is one.
const REHEARSAL: u32 = 8;
/// A search takes one more lead at a time for each so much work that it has done.
const WORK_TO_WIDEN: usize = 512;
const LARGEST_BATCH: usize = 16;
/// The most by which the estimates of a batch differ.
const BATCH_SPREAD: u64 = 8;
/// A search gives up past this price, which leaves room for any move and run that follow.
const DEAREST: u32 = 1 << 31;

/// A way to a node.
#[derive(Clone, Copy)]
struct Lead {
    node: u32,
    cost: u32,
    /// The lead that this goes on from, and the edge that it takes.
    parent: u32,
    edge: u32,
    /// A move through the air is not sure until it has been rehearsed.
    is_sure: bool,
    /// The places between the parent's and the edge, if it has taken the run that follows the parent.
    passed: u8,
}

/// What the open list has of a lead: enough to tell that it has been beaten, as a third of them are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket {
    lead: u32,
    node: u32,
    least_bound: u32,
}

impl Lead {
    #[inline]
    fn ticket(&self, number: u32) -> Ticket {
        // A sure lead has set its node's bound itself.
        Ticket { lead: number, node: self.node, least_bound: self.cost + u32::from(!self.is_sure) }
    }
}

impl Ticket {
    /// Whether no other way to its node is known that is as good.
    #[inline]
    fn is_best(&self, bounds: &[u32]) -> bool {
        self.least_bound <= bounds[self.node as usize]
    }
}

/// Buffers that are used again.
#[derive(Default)]
pub(super) struct Search {
    /// For each node, the least price of a sure way there. All are `u32::MAX` between searches.
    bounds: Vec<u32>,
    /// The nodes that have a bound and no lead.
    in_runs: Vec<u32>,
    leads: Vec<Lead>,
    open: OpenList<Ticket>,
    /// Leads, each with an edge that is a better way than those known.
    chosen: Vec<[u32; 2]>,
    /// The leads of the route, from its end.
    route: Vec<u32>,
}

/// How far a search has come.
struct Progress<const N: usize> {
    goal: Goal<N>,
    work: u32,
    budget: u32,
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
        self.leads.push(Lead { node: graph.node(start), cost: 0, parent: 0, edge: 0, is_sure: true, passed: 0 });
        self.open.restart(self.leads[0].ticket(0), graph.places.lattice.least_cost(start, goal.place));
        self.bounds.resize(graph.nodes.len(), u32::MAX);
        self.lower_bound(self.leads[0].node, 0);
        let mut progress = Progress { goal, work: 0, budget, has_met_edge: false };
        let (last, end) = match self.explore(graph, &mut progress) {
            Ok(last) => (last, RouteEnd::Goal),
            Err(end) => self.nearest(graph, goal, end),
        };
        let waypoints = self.waypoints(graph, last);
        let is_wide = self.leads.len() > self.bounds.len() / 16;
        let bounded = self.leads.drain(..).map(|lead| lead.node).chain(self.in_runs.drain(..));
        if is_wide {
            self.bounds.fill(u32::MAX);
        } else {
            bounded.for_each(|node| self.bounds[node as usize] = u32::MAX);
        }
        (waypoints, end)
    }

    /// The lead that has come to the goal, or why none has.
    ///
    /// A search that has gone on for long takes several leads at a time, in passes that have few branches to guess wrong.
    /// Only the first of those is sure to be the best way to its place, and one that [runs ahead](Self::follow) is not. So a
    /// place may be looked at again.
    fn explore<const N: usize>(&mut self, graph: &mut Graph<N>, progress: &mut Progress<N>) -> Result<u32, RouteEnd> {
        let near_goal = progress.goal.places();
        let mut batch = [0; LARGEST_BATCH];
        loop {
            let (mut count, wanted) = (0, (1 + progress.work as usize / WORK_TO_WIDEN).min(LARGEST_BATCH));
            let has_taken = self.open.take(BATCH_SPREAD, |ticket| {
                if wanted > 1 {
                    graph.prefetch(ticket.node);
                    prefetch_index(&self.leads, ticket.lead as usize);
                }
                batch[count] = ticket.lead;
                count += usize::from(ticket.is_best(&self.bounds));
                count < wanted
            });
            if !has_taken {
                return Err(if progress.has_met_edge { RouteEnd::Unloaded } else { RouteEnd::Unreachable });
            }
            let mut chosen = 0;
            for &number in &batch[..count] {
                let lead = self.leads[number as usize];
                if !progress.can_afford(&lead) {
                    return Err(RouteEnd::Budget);
                }
                if !lead.is_sure && !self.rehearse(graph, number, progress) {
                    continue;
                }
                let lead = Lead { is_sure: true, ..lead };
                let place = graph.nodes[lead.node as usize].place;
                if near_goal.contains(place) {
                    if number == batch[0] {
                        return Ok(number);
                    }
                    self.open.push(
                        lead.ticket(number),
                        u64::from(lead.cost) + graph.places.lattice.least_cost(place, progress.goal.place),
                    );
                    continue;
                }
                chosen = self.choose_moves(graph, number, chosen, progress);
            }
            let mut followed = 0;
            while followed < chosen {
                if let Some(number) = self.follow(graph, self.chosen[followed], progress) {
                    chosen = self.choose_moves(graph, number, chosen, progress);
                }
                followed += 1;
            }
        }
    }

    /// The sure lead that has come nearest to the goal. Even if that has come all the way, it may not be the cheapest.
    fn nearest<const N: usize>(&self, graph: &Graph<N>, goal: Goal<N>, end: RouteEnd) -> (u32, RouteEnd) {
        let place = |lead: &Lead| graph.nodes[lead.node as usize].place;
        let sure = (0..).zip(&self.leads).filter(|(_, lead)| lead.is_sure);
        let nearest = sure.min_by_key(|(_, lead)| (goal.distance(place(lead)), lead.cost));
        nearest.map_or((0, end), |(number, lead)| {
            (number, if goal.places().contains(place(lead)) { RouteEnd::Goal } else { end })
        })
    }

    /// Makes a lead through the air a sure one, if it works and is still the best way to its place.
    fn rehearse<const N: usize>(&mut self, graph: &mut Graph<N>, number: u32, progress: &mut Progress<N>) -> bool {
        let lead = self.leads[number as usize];
        if !lead.ticket(number).is_best(&self.bounds) {
            return false;
        }
        progress.work = progress.work.saturating_add(REHEARSAL);
        let works = graph.works(self.leads[lead.parent as usize].node, lead.edge);
        if works {
            (self.leads[number as usize].is_sure, self.bounds[lead.node as usize]) = (true, lead.cost);
        }
        works
    }

    #[inline]
    fn edges_of<const N: usize>(&mut self, graph: &mut Graph<N>, node: u32) -> Range<u32> {
        graph.known_edges(node).unwrap_or_else(|| {
            let edges = graph.edges_of(node);
            self.bounds.resize(graph.nodes.len(), u32::MAX);
            edges
        })
    }

    /// Adds the moves from a lead that are better ways to where they go to the `count` that are chosen, and returns how many
    /// those then are.
    #[inline(always)]
    fn choose_moves<const N: usize>(
        &mut self,
        graph: &mut Graph<N>,
        parent: u32,
        mut count: usize,
        progress: &mut Progress<N>,
    ) -> usize {
        let Lead { node, cost, .. } = self.leads[parent as usize];
        let edges = self.edges_of(graph, node);
        progress.work = progress.work.saturating_add(1);
        progress.has_met_edge |= graph.nodes[node as usize].is_at_edge;
        if self.chosen.len() < count + edges.len() + 2 {
            self.chosen.resize(count + edges.len() + 2, [0; 2]);
        }
        let (mut first, chosen, bounds) = (edges.start, &mut self.chosen[..], &self.bounds[..]);
        while first < edges.end {
            let is_better = |edge: &Edge<N>| u64::from(cost) + u64::from(edge.cost) < bounds[edge.to as usize].into();
            let lanes = graph.edges[first as usize..][..Graph::<N>::LANES].iter().rev();
            let mut better = lanes.fold(0u32, |bits, edge| 2 * bits + u32::from(is_better(edge)));
            better &= !u32::MAX.unbounded_shl(edges.end - first);
            // There are seldom more than two.
            loop {
                for _ in 0..2 {
                    chosen[count] = [parent, first + better.trailing_zeros()];
                    count += usize::from(better != 0);
                    better &= better.wrapping_sub(1);
                }
                if better == 0 {
                    break;
                }
            }
            first += Graph::<N>::LANES as u32;
        }
        count
    }

    /// Makes a lead of a chosen move. In 2D, one that goes along a floor toward the goal is returned, to be looked at without
    /// waiting in the open list.
    #[inline]
    fn follow<const N: usize>(
        &mut self,
        graph: &mut Graph<N>,
        [parent, edge]: [u32; 2],
        progress: &mut Progress<N>,
    ) -> Option<u32> {
        let (Lead { node, cost, .. }, step) = (self.leads[parent as usize], graph.edges[edge as usize]);
        let (place, is_sure) = (graph.nodes[node as usize].place, !step.by.is_airborne());
        let (mut lead, mut end) =
            (Lead { node: step.to, cost: cost + step.cost, parent, edge, is_sure, passed: 0 }, step.end(place));
        if is_sure && !self.lower_bound(lead.node, lead.cost) {
            return None;
        }
        let is_running = N == 2 && step.by == Move::Walk && progress.may_run(place, end);
        if is_running {
            (lead, end) = self.run_on(graph, node, (lead, end), progress)?;
        }
        let number = self.leads.len() as u32;
        self.leads.push(lead);
        if is_running && progress.may_run(place, end) && progress.can_afford(&lead) {
            return Some(number);
        }
        self.open.push(
            lead.ticket(number),
            u64::from(lead.cost) + graph.places.lattice.least_cost(end, progress.goal.place),
        );
        None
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
        let run = graph
            .run_after([from, lead.node])
            .filter(|run| run.length <= progress.budget.saturating_sub(progress.work));
        if self.bounds.len() < graph.nodes.len() {
            self.bounds.resize(graph.nodes.len(), u32::MAX);
        }
        let Some(run) = run else { return Some((lead, place)) };
        let Edge { to, cost: last_cost, .. } = graph.edges[run.edge as usize];
        let (cost, parent) = (lead.cost + run.cost, self.leads.len() as u32);
        self.leads.push(lead);
        progress.work += run.length;
        // Or else the search would walk back into the run from its end.
        self.lower_bound(run.from, cost - last_cost);
        self.in_runs.push(run.from);
        self.lower_bound(to, cost).then_some((
            Lead { node: to, cost, parent, edge: run.edge, is_sure: true, passed: (run.length - 1) as u8 },
            run.place,
        ))
    }

    fn waypoints<const N: usize>(&mut self, graph: &mut Graph<N>, last: u32) -> Vec<Waypoint<N>> {
        // Every other node of the route has had its edges asked for, which brings its footing up to date.
        graph.edges_of(self.leads[last as usize].node);
        let (graph, leads) = (&*graph, &self.leads);
        let (mut number, mut count) = (last, 1);
        self.route.clear();
        while number > 0 {
            let lead = &leads[number as usize];
            self.route.push(number);
            (number, count) = (lead.parent, count + 1 + usize::from(lead.passed));
        }
        let mut waypoints = Vec::with_capacity(count);
        waypoints.push(graph.waypoint(leads[0].node, Move::Walk, 0));
        for lead in self.route.iter().rev().map(|&number| &leads[number as usize]) {
            if lead.passed > 0 {
                let first = &leads[lead.parent as usize];
                waypoints.extend_from_slice(graph.runs.between([leads[first.parent as usize].node, first.node]));
            }
            let Edge { by, cost, .. } = graph.edges[lead.edge as usize];
            waypoints.push(graph.waypoint(lead.node, by, cost));
        }
        waypoints
    }
}

impl<const N: usize> Goal<N> {
    fn places(&self) -> Region<N> {
        Region::of_cell(self.place).grown(self.slack)
    }

    /// The square of the distance from a place.
    #[inline]
    fn distance(&self, place: IVector<N>) -> u64 {
        (0..N).map(|axis| (i64::from(place[axis]) - i64::from(self.place[axis])).pow(2) as u64).sum()
    }
}

impl<const N: usize> Progress<N> {
    #[inline]
    fn can_afford(&self, lead: &Lead) -> bool {
        self.work < self.budget && lead.cost <= DEAREST
    }

    /// Whether a move heads for the goal, and a run after it cannot pass that, or pass right above or below it.
    #[inline]
    fn may_run(&self, from: IVector<N>, to: IVector<N>) -> bool {
        let Goal { place, slack } = self.goal;
        let bucket = |x: i32| x.div_euclid(Graph::<N>::BUCKET);
        (to[X] > from[X] && bucket(to[X]) < bucket(place[X] - slack))
            || (to[X] < from[X] && bucket(to[X]) > bucket(place[X] + slack))
    }
}
