//! The places that searches have come to, with their moves. All of it follows from the cells, and is forgotten where they change.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::moves::Step;
use super::places::Places;
use super::rehearsal::LOOK_AHEAD;
use super::route::Move;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::Region;
use crate::readers::character::Footing;

/// The edge of the boxes by which nodes are found when cells change.
const BUCKET: i32 = 16;
/// Past any of these, starting again costs less than the memory.
const MOST_NODES: usize = 1 << 20;
const MOST_EDGES: usize = 1 << 23;
const MOST_TILES: usize = 1 << 12;

pub(super) struct Node<const N: usize> {
    pub place: IVector<N>,
    pub footing: Footing,
    /// `None` until they are asked for.
    edges: Option<Range<u32>>,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub to: u32,
    pub cost: u32,
    pub by: Move,
    /// Whether the move works. It is `None` for one through the air until that has been rehearsed.
    works: Option<bool>,
}

pub(super) struct Graph<const N: usize> {
    pub places: Places<N>,
    pub nodes: Vec<Node<N>>,
    pub edges: Vec<Edge>,
    numbers: FxHashMap<IVector<N>, u32>,
    buckets: FxHashMap<IVector<N>, Vec<u32>>,
    steps: Vec<Step<N>>,
}

impl<const N: usize> Graph<N> {
    pub fn new(places: Places<N>) -> Self {
        let (nodes, edges, numbers, buckets, steps) = Default::default();
        Self { places, nodes, edges, numbers, buckets, steps }
    }

    pub fn is_overgrown(&self) -> bool {
        self.nodes.len() > MOST_NODES || self.edges.len() > MOST_EDGES || self.places.tile_count() > MOST_TILES
    }

    pub fn node(&mut self, place: IVector<N>) -> u32 {
        *self.numbers.entry(place).or_insert_with(|| {
            let number = self.nodes.len() as u32;
            self.nodes.push(Node { place, footing: Footing::Grounded, edges: None });
            self.buckets.entry(place.map(|part| part.div_euclid(BUCKET))).or_default().push(number);
            number
        })
    }

    /// Where a node's moves are among the edges. It also brings the node's footing up to date.
    #[inline]
    pub fn edges_of(&mut self, node: u32) -> Range<u32> {
        self.nodes[node as usize].edges.clone().unwrap_or_else(|| self.find_edges(node as usize))
    }

    #[inline(never)]
    fn find_edges(&mut self, node: usize) -> Range<u32> {
        let (place, first, mut steps) = (self.nodes[node].place, self.edges.len(), std::mem::take(&mut self.steps));
        self.places.moves(place, &mut steps);
        for Step { to, by, cost, .. } in steps.drain(..) {
            let to = self.node(to);
            self.edges.push(Edge { to, cost, by, works: (!by.is_airborne()).then_some(true) });
        }
        self.steps = steps;
        let edges = first as u32..self.edges.len() as u32;
        self.nodes[node] = Node { place, footing: self.footing_at(place), edges: Some(edges.clone()) };
        edges
    }

    pub fn footing_at(&mut self, place: IVector<N>) -> Footing {
        let here = self.places.at(place);
        self.places.footing(here).unwrap_or(Footing::Grounded)
    }

    /// Whether one of a node's moves works.
    #[inline]
    pub fn works(&mut self, node: u32, edge: u32) -> bool {
        let Edge { to, cost, by, works } = self.edges[edge as usize];
        works.unwrap_or_else(|| {
            let to = self.nodes[to as usize].place;
            let step = Step { to, footing: self.footing_at(to), by, cost };
            let Node { place, footing, .. } = self.nodes[node as usize];
            let works = self.places.rehearse(place, footing, step).unwrap_or(false);
            *self.edges[edge as usize].works.insert(works)
        })
    }

    /// Forgets all that depends on some cells.
    pub fn forget(&mut self, cells: &Region<N>) {
        self.places.forget(cells);
        let lattice = &self.places.lattice;
        let changed = lattice.places_near(&cells.grown(lattice.step), self.places.margin());
        let span =
            lattice.arcs.iter().map(Vec::len).max().unwrap_or(0).max(lattice.longest_stride() as usize) as i32 + 1;
        let (up, down) =
            (lattice.jump[1].max(lattice.step) + 1, lattice.drop.max(lattice.step) + lattice.strides[Y] + 1);
        let mut stale = changed.grown(span);
        (stale.min[Y], stale.max[Y]) = (changed.min[Y] - up, changed.max[Y] + down);
        // Only moves along one axis are long.
        let is_in_line = |place: IVector<N>| {
            let is_near = |axis: usize| (changed.min[axis] - 1..=changed.max[axis]).contains(&place[axis]);
            N == 2 || is_near(0) || is_near(N - 1)
        };
        let felt = cells.grown(LOOK_AHEAD);
        let beyond = lattice.airspace(IVector::ZERO, IVector::ZERO).grown(LOOK_AHEAD);
        let doubtful = Region::new(Vector(stale.min) - Vector(beyond.max), Vector(stale.max) - Vector(beyond.min));
        for &number in doubtful.in_boxes_of(BUCKET).iter().filter_map(|bucket| self.buckets.get(&bucket)).flatten() {
            let Node { place, edges: Some(edges), .. } = &self.nodes[number as usize] else { continue };
            if stale.contains(*place) && is_in_line(*place) {
                self.nodes[number as usize].edges = None;
                continue;
            }
            for edge in &mut self.edges[edges.start as usize..edges.end as usize] {
                let is_rehearsed = edge.by.is_airborne() && edge.works.is_some();
                if is_rehearsed && lattice.airspace(*place, self.nodes[edge.to as usize].place).meets(&felt) {
                    edge.works = None;
                }
            }
        }
    }
}
