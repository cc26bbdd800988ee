//! The places that searches have come to, with their moves. All of it follows from the cells, and is forgotten where they change.

use std::ops::Range;

use prefetch_index::prefetch_index;
use rustc_hash::FxHashMap;

use super::mock_up::MockUps;
use super::moves::Step;
use super::places::Places;
use super::rehearsal::LOOK_AHEAD;
use super::route::{Move, Waypoint};
use super::runs::{LONGEST_RUN, Run, RunEnd, Runs};
use super::stretch::Stretch;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::Region;
use crate::readers::character::Footing;

/// Past any of these, starting again costs less than the memory.
const MOST_NODES: usize = 1 << 20;
const MOST_EDGES: usize = 1 << 23;
const MOST_RUNS_OR_MOCK_UPS: usize = 1 << 16;
const MOST_TILES: usize = 1 << 12;
/// A bucket takes so many numbers for its nodes at a time, so that neighbors are near each other in memory.
const GROUP: u32 = 16;

#[derive(Clone)]
pub(super) struct Node<const N: usize> {
    pub place: IVector<N>,
    /// Whether the fields below are up to date.
    is_known: bool,
    pub footing: Footing,
    /// Whether the box is as near as it can be to a chunk that is not loaded.
    pub is_at_edge: bool,
    has_rehearsed: bool,
    edge_count: u16,
}

impl<const N: usize> Node<N> {
    fn unknown(place: IVector<N>) -> Self {
        Self {
            place,
            is_known: false,
            footing: Footing::Grounded,
            is_at_edge: false,
            has_rehearsed: false,
            edge_count: 0,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Edge<const N: usize> {
    pub to: u32,
    pub cost: u32,
    pub by: Move,
    /// Where it leads from where it starts, so that a search need not read the node there.
    offset: [i8; N],
}

impl<const N: usize> Edge<N> {
    #[inline]
    pub fn end(&self, start: IVector<N>) -> IVector<N> {
        Vector::from_fn(|axis| start[axis] + i32::from(self.offset[axis]))
    }
}

pub(super) struct Graph<const N: usize> {
    pub places: Places<N>,
    pub nodes: Vec<Node<N>>,
    /// Where each node's edges start. They are apart from the nodes, so that they stay in the processor's cache.
    first_edges: Vec<u32>,
    pub edges: Vec<Edge<N>>,
    /// Whether each edge works. It is `None` for one through the air until that has been rehearsed.
    works: Vec<Option<bool>>,
    numbers: FxHashMap<IVector<N>, u32>,
    buckets: FxHashMap<IVector<N>, Vec<u32>>,
    pub runs: Runs<N>,
    stretch: Stretch,
    mock_ups: MockUps<N>,
    steps: Vec<Step<N>>,
}

impl<const N: usize> Graph<N> {
    /// The edge of the boxes by which nodes are found when cells change.
    pub const BUCKET: i32 = if N == 2 { 32 } else { 8 };
    /// So many edges can be read from any edge on, as the list ends in blanks.
    pub const LANES: usize = if N == 2 { 4 } else { 8 };

    pub fn new(places: Places<N>) -> Self {
        let (nodes, first_edges, edges, works, numbers, buckets, runs, stretch, steps) = Default::default();
        let mock_ups = MockUps::like(&places.still.terrain);
        Self { places, nodes, first_edges, edges, works, numbers, buckets, runs, stretch, mock_ups, steps }
    }

    pub fn is_overgrown(&self) -> bool {
        self.nodes.len() > MOST_NODES
            || self.edges.len() > MOST_EDGES
            || self.places.tile_count() > MOST_TILES
            || self.runs.count().max(self.mock_ups.count()) > MOST_RUNS_OR_MOCK_UPS
    }

    #[inline]
    pub fn bucket_of(place: IVector<N>) -> IVector<N> {
        place.map(|part| part.div_euclid(Self::BUCKET))
    }

    pub fn node(&mut self, place: IVector<N>) -> u32 {
        *self.numbers.entry(place).or_insert_with(|| {
            let bucket = self.buckets.entry(Self::bucket_of(place)).or_default();
            let number = bucket.last().map(|last| last + 1).filter(|next| next % GROUP != 0).unwrap_or_else(|| {
                let count = self.nodes.len() + GROUP as usize;
                self.nodes.resize(count, Node::unknown(place));
                self.first_edges.resize(count, 0);
                count as u32 - GROUP
            });
            self.nodes[number as usize].place = place;
            bucket.push(number);
            number
        })
    }

    /// Where a node's moves are among the edges. It also brings the rest of the node up to date.
    #[inline]
    pub fn edges_of(&mut self, node: u32) -> Range<u32> {
        self.known_edges(node).unwrap_or_else(|| self.find_edges(node as usize))
    }

    #[inline]
    pub fn known_edges(&self, node: u32) -> Option<Range<u32>> {
        self.nodes[node as usize].is_known.then(|| self.last_edges(node as usize))
    }

    /// The edges that a node had when it was last up to date.
    #[inline]
    fn last_edges(&self, node: usize) -> Range<u32> {
        let first = self.first_edges[node];
        first..first + u32::from(self.nodes[node].edge_count)
    }

    /// Has a node and its edges on their way from memory before they are needed.
    #[inline]
    pub fn prefetch(&self, node: u32) {
        let first = self.first_edges[node as usize] as usize;
        prefetch_index(&self.nodes, node as usize);
        [0, Self::LANES / 2, Self::LANES - 1].into_iter().for_each(|lane| prefetch_index(&self.edges, first + lane));
    }

    #[inline(never)]
    fn find_edges(&mut self, node: usize) -> Range<u32> {
        let (place, mut steps) = (self.nodes[node].place, std::mem::take(&mut self.steps));
        self.places.moves(place, &mut self.stretch, &mut steps);
        // The old room is used again, as that keeps the edges of neighbors together.
        let old = self.last_edges(node);
        let first =
            if steps.len() <= old.len() { old.start } else { self.edges.len().saturating_sub(Self::LANES) as u32 };
        let edges = first..first + steps.len() as u32;
        let count = self.edges.len().max(edges.end as usize + Self::LANES);
        self.edges.resize(count, Edge { to: 0, cost: 0, by: Move::Walk, offset: [0; N] });
        self.works.resize(count, None);
        for (number, Step { to, by, cost, .. }) in (first as usize..).zip(steps.drain(..)) {
            self.edges[number] = Edge { to: self.node(to), cost, by, offset: (to - place).map(|part| part as i8).0 };
            self.works[number] = (!by.is_airborne()).then_some(true);
        }
        self.steps = steps;
        let (footing, is_at_edge) =
            (self.footing_at(place), self.places.is_near_edge(&self.places.lattice.cells(place)));
        self.nodes[node] =
            Node { place, is_known: true, footing, is_at_edge, has_rehearsed: false, edge_count: edges.len() as u16 };
        self.first_edges[node] = first;
        edges
    }

    /// A node that is up to date, as the end of a move.
    #[inline]
    pub fn waypoint(&self, node: u32, by: Move, cost: u32) -> Waypoint<N> {
        let node = &self.nodes[node as usize];
        self.places.lattice.waypoint(node.place, node.footing, by, cost)
    }

    pub fn footing_at(&mut self, place: IVector<N>) -> Footing {
        let here = self.places.at(place);
        self.places.footing(here).unwrap_or(Footing::Grounded)
    }

    /// Whether one of a node's moves works.
    #[inline]
    pub fn works(&mut self, node: u32, edge: u32) -> bool {
        self.works[edge as usize].unwrap_or_else(|| {
            let Edge { to, cost, by, .. } = self.edges[edge as usize];
            let to = self.nodes[to as usize].place;
            let step = Step { to, footing: self.footing_at(to), by, cost };
            let Node { place, footing, .. } = self.nodes[node as usize];
            self.nodes[node as usize].has_rehearsed = true;
            let works = self.mock_ups.works(&mut self.places, place, footing, step).unwrap_or_else(|| {
                let airspace = self.places.lattice.airspace(place, to);
                self.places.rehearse(&self.places.still.terrain, airspace, (place, footing), step) == Some(true)
            });
            *self.works[edge as usize].insert(works)
        })
    }

    /// The end of the run that follows a move between two nodes, if one does.
    #[inline]
    pub fn run_after(&mut self, before: [u32; 2]) -> Option<RunEnd<N>> {
        let edge = self.only_way_on(before)?;
        Some(self.runs.end(before).unwrap_or_else(|| self.find_run(before, edge)))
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
            let may_go_on = Self::bucket_of(end.place) == bucket && between.len() < LONGEST_RUN;
            let Some(next) = may_go_on.then(|| self.only_way_on([end.from, edge.to])).flatten() else { break };
            between.push(self.waypoint(edge.to, edge.by, edge.cost));
            (end.edge, end.from) = (next, edge.to);
        }
        self.runs.insert(before, bucket, Run { between, end });
        end
    }

    /// Forgets all that depends on some cells.
    pub fn forget(&mut self, cells: &Region<N>) {
        self.places.forget(cells);
        self.stretch = Stretch::default();
        let lattice = &self.places.lattice;
        let changed = self.places.felt_from(cells);
        let reach = lattice.reach();
        let stale = Region::new(Vector(changed.min) - Vector(reach.max), Vector(changed.max) - Vector(reach.min));
        // The controller reads the cells near its box, and looks far only along an axis.
        let surroundings = self.places.surroundings();
        let near = (0..N).map(|axis| surroundings.max[axis] - lattice.size[axis]).max().unwrap_or(0)
            + lattice.longest_stride()
            + 1;
        let felt: [_; N] = std::array::from_fn(|axis| {
            let mut felt = cells.grown(near.min(LOOK_AHEAD));
            (felt.min[axis], felt.max[axis]) = (cells.min[axis] - LOOK_AHEAD, cells.max[axis] + LOOK_AHEAD);
            felt
        });
        let beyond = lattice.airspace(IVector::ZERO, IVector::ZERO).grown(LOOK_AHEAD);
        let doubtful = Region::new(Vector(stale.min) - Vector(beyond.max), Vector(stale.max) - Vector(beyond.min));
        for bucket in doubtful.in_boxes_of(Self::BUCKET).iter() {
            for &number in self.buckets.get(&bucket).into_iter().flatten() {
                let Node { place, is_known: true, footing, has_rehearsed, .. } = self.nodes[number as usize] else {
                    continue;
                };
                if stale.contains(place) && lattice.reaches(place, footing, &changed) {
                    self.nodes[number as usize].is_known = false;
                    self.runs.forget(bucket);
                } else if has_rehearsed {
                    for number in self.last_edges(number as usize) {
                        let edge = &self.edges[number as usize];
                        let is_felt = |cells| lattice.airspace(place, edge.end(place)).meets(cells);
                        self.works[number as usize].take_if(|_| edge.by.is_airborne() && felt.iter().any(is_felt));
                    }
                }
            }
        }
    }
}
