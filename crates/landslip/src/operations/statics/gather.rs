//! Makes the model of the structure around some blocks, by following joined cells until they are held.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::area::{Area, Limits};
use super::block::{self, Block, EDGE};
use super::frozen::Frozen;
use super::ground::Ground;
use super::model::{Bond, Matter, Model, Node, Role};
use super::{Setting, burdens};
use crate::base::task::Meter;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Bits, ChunkPos, sides};
use crate::data::material::Phase;

/// A crust on the ground is up to this many nodes thick. One that is wide may be deeper, if it lies on the ground.
const CRUST: usize = 2;
const DEEP_CRUST: usize = 6;
const BLOCK_WORK: usize = 120;
const NODE_WORK: usize = 250;
const FREE_NODE_WORK: usize = 900;

/// Past this many nodes, the rest of a structure holds.
const fn most_nodes<const N: usize>() -> usize {
    if N == 2 { 32_768 } else { 8192 }
}

/// A model with the place that it is in.
pub(super) struct Gathered<const N: usize> {
    pub model: Model,
    /// The block at the model's origin.
    pub origin: IVector<N>,
    blocks: FxHashMap<IVector<N>, Range<usize>>,
}

impl<const N: usize> Gathered<N> {
    pub fn block_of(&self, node: usize) -> IVector<N> {
        self.origin + block::block_of(Vector(self.model.nodes[node].corner).resized())
    }

    pub fn nodes_in(&self, block: IVector<N>) -> Range<usize> {
        self.blocks.get(&block).cloned().unwrap_or_default()
    }

    /// The nodes that have any of some cells of a block.
    pub fn sharing(&self, block: IVector<N>, cells: Block) -> impl Iterator<Item = usize> {
        self.nodes_in(block).filter(move |&node| !self.model.nodes[node].cells().and(&cells).is_empty())
    }

    /// A cell in each chunk in which something that floats holds a free node.
    pub fn floating_cells(&self) -> Vec<IVector<N>> {
        let holding =
            self.model.bonds.iter().flat_map(|bond| bond.nodes).filter(|&it| self.model.nodes[it].is_floating);
        let first_cell =
            |node| Some(self.block_of(node) * EDGE as i32 + self.model.nodes[node].cells().first()?.resized());
        let mut cells: Vec<_> = holding.filter_map(first_cell).collect();
        cells.dedup_by_key(|cell| ChunkPos::of_cell(*cell));
        cells
    }

    /// The blocks that have a free node, and none that has been left out.
    pub fn covered(&self) -> impl Iterator<Item = IVector<N>> {
        let is_reached = |node: usize| matches!(self.model.nodes[node].role, Role::Free | Role::Held);
        self.model.free.iter().map(|&node| self.block_of(node)).filter(move |&it| self.nodes_in(it).all(is_reached))
    }
}

/// Faces that a node shares with another.
#[derive(Clone, Copy)]
struct Link {
    other: usize,
    axis: usize,
    /// Toward the other.
    way: i32,
    plane: i32,
    faces: u64,
}

pub(super) struct Gatherer<'a, 'g, const N: usize> {
    cells: &'a Frozen<N>,
    setting: &'a Setting<N>,
    ground: &'a mut Ground<'g, N>,
    found: Gathered<N>,
    anchors: FxHashMap<ChunkPos<N>, Bits>,
    /// For each node that has been asked about, the axis along which it is bedded, if it is.
    beds: FxHashMap<usize, Option<usize>>,
    work: usize,
}

impl<'a, 'g, const N: usize> Gatherer<'a, 'g, N> {
    pub fn new(
        cells: &'a Frozen<N>,
        setting: &'a Setting<N>,
        ground: &'a mut Ground<'g, N>,
        origin: IVector<N>,
    ) -> Self {
        let bed = Node { role: Role::Held, ..Node::default() };
        let model = Model { dimensions: N, nodes: vec![bed], free: Vec::new(), bonds: Vec::new(), burdens: Vec::new() };
        let found = Gathered { model, origin, blocks: FxHashMap::default() };
        Self { cells, setting, ground, found, anchors: FxHashMap::default(), beds: FxHashMap::default(), work: 0 }
    }

    /// The structure that has cells in some blocks.
    pub async fn around(mut self, seeds: &[IVector<N>], meter: &Meter) -> Gathered<N> {
        for &seed in seeds {
            for node in self.nodes_in(seed) {
                self.reach(node);
            }
            meter.spend(self.take_work()).await;
        }
        self.spread(None, meter).await
    }

    /// What a structure was in other cells. It is held wherever that one is, so that the two can be compared.
    pub async fn like(mut self, later: &Gathered<N>, meter: &Meter) -> Gathered<N> {
        for &free in &later.model.free {
            for node in self.nodes_in(later.block_of(free)) {
                if !self.found.model.nodes[node].cells().and(&later.model.nodes[free].cells()).is_empty() {
                    self.reach(node);
                }
            }
            meter.spend(self.take_work()).await;
        }
        let mut first = self.spread(Some(later), meter).await;
        // A footing is judged leniently, and a nick under one can end that. So the start must not count on it.
        for node in &mut first.model.nodes {
            node.is_footing = false;
        }
        first
    }

    async fn spread(mut self, later: Option<&Gathered<N>>, meter: &Meter) -> Gathered<N> {
        let most_nodes = self.found.model.free.len() + most_nodes::<N>();
        let (mut all_links, mut held) = (Vec::new(), Vec::new());
        while let Some(&node) = self.found.model.free.get(all_links.len()) {
            let (links, bed) = (self.links(node), self.bed_axis(node));
            for link in &links {
                if self.found.model.nodes[link.other].role != Role::Unreached {
                    continue;
                }
                // Load goes from a crust straight into the ground, so there is no need to follow it along.
                if bed.is_some_and(|axis| axis != link.axis) && self.bed_axis(link.other).is_some() {
                    continue;
                }
                let has_role_later = |role: Role| {
                    let (block, cells) = (self.found.block_of(link.other), self.found.model.nodes[link.other].cells());
                    later.is_some_and(|later| later.sharing(block, cells).any(|it| later.model.nodes[it].role == role))
                };
                if has_role_later(Role::Guide) {
                    continue;
                }
                if has_role_later(Role::Held) || self.found.model.free.len() >= most_nodes {
                    held.push(link.other);
                } else {
                    self.reach(link.other);
                }
            }
            all_links.push(links);
            meter.spend(self.take_work() + FREE_NODE_WORK).await;
        }

        for node in held {
            self.found.model.nodes[node].role = Role::Held;
        }
        for (number, links) in all_links.into_iter().enumerate() {
            let node = self.found.model.free[number];
            let block = self.found.block_of(node);
            let model = &mut self.found.model;
            for Link { other, axis, way, plane, faces } in links {
                match model.nodes[other].role {
                    Role::Unreached => model.nodes[other].role = Role::Guide,
                    Role::Free if way < 0 => continue,
                    _ => {}
                }
                let area = Area::of(faces, axis, model.nodes[node].corner);
                model.bonds.push(Bond {
                    nodes: if way < 0 { [other, node] } else { [node, other] },
                    axis,
                    plane,
                    faces,
                    area,
                    buoyancy: 0.0,
                });
            }
            let work = burdens::add(model, node, block, self.cells, &self.setting.materials);
            meter.spend(work + NODE_WORK).await;
        }
        self.found
    }

    fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.work) + std::mem::take(&mut self.ground.work)
    }

    fn reach(&mut self, node: usize) {
        let model = &mut self.found.model;
        if model.nodes[node].role == Role::Unreached {
            model.nodes[node].role = Role::Free;
            model.free.push(node);
        }
    }

    fn links(&mut self, node: usize) -> SmallVec<[Link; 6]> {
        let mut links = SmallVec::new();
        for (axis, way) in sides::<N>() {
            self.each_link(node, axis, way, |link| links.push(link));
        }
        links
    }

    fn each_link(&mut self, node: usize, axis: usize, way: i32, mut visit: impl FnMut(Link)) {
        let block = self.found.block_of(node);
        let Node { corner, slices, .. } = &self.found.model.nodes[node];
        let (first, own) = (corner[axis], slices[axis]);
        let (edge, facing) = if way < 0 { (0, EDGE - 1) } else { (EDGE - 1, 0) };
        let beside = if own[edge] == 0 { 0..0 } else { self.nodes_in(block + Vector::along(axis, way)) };
        let nodes = &self.found.model.nodes;
        let mut offer = |other: usize, slice: usize, theirs: usize| {
            let faces = own[slice] & nodes[other].slices[axis][theirs];
            if faces != 0 {
                visit(Link { other, axis, way, plane: first + slice as i32 + i32::from(way > 0), faces });
            }
        };
        for other in beside {
            offer(other, edge, facing);
        }
        // The anchors of a block are its last node, and the only one that can touch the others.
        let last = self.found.nodes_in(block).end - 1;
        if nodes[last].role == Role::Held {
            for slice in (0..EDGE).filter(|&slice| slice != edge) {
                offer(last, slice, slice.wrapping_add_signed(way as isize));
            }
        }
    }

    /// A node is bedded if a short, stout line of nodes leads from it to one that is held.
    fn bed_axis(&mut self, node: usize) -> Option<usize> {
        if let Some(&known) = self.beds.get(&node) {
            return known;
        }
        let downward_first = [(Y, -1)].into_iter().chain(sides::<N>().filter(|&side| side != (Y, -1)));
        let side = downward_first.into_iter().find(|&(axis, way)| self.is_bedded(node, axis, way));
        self.found.model.nodes[node].is_footing = side == Some((Y, -1));
        let axis = side.map(|side| side.0);
        self.beds.insert(node, axis);
        axis
    }

    fn is_bedded(&mut self, mut node: usize, axis: usize, way: i32) -> bool {
        let mut is_wide = (axis, way) == (Y, -1);
        for depth in 1..=DEEP_CRUST {
            self.work += BLOCK_WORK / 4;
            let widest = self.found.model.nodes[node].slices[axis].iter().map(|it| it.count_ones()).max().unwrap_or(0);
            let mut stout = None;
            self.each_link(node, axis, way, |link| {
                stout = stout.or((2 * link.faces.count_ones() > widest).then_some(link))
            });
            let Some(link) = stout else { return false };
            if self.found.model.nodes[link.other].role == Role::Held {
                return true;
            }
            is_wide &= depth == 1 || link.faces == Block::full::<N>().0[0];
            if depth >= CRUST && !is_wide {
                return false;
            }
            node = link.other;
        }
        false
    }

    fn nodes_in(&mut self, block: IVector<N>) -> Range<usize> {
        if let Some(nodes) = self.found.blocks.get(&block) {
            return nodes.clone();
        }
        let first = self.found.model.nodes.len();
        self.read(block);
        let nodes = first..self.found.model.nodes.len();
        self.work += BLOCK_WORK + NODE_WORK * nodes.len();
        self.found.blocks.insert(block, nodes.clone());
        nodes
    }

    /// Adds the nodes of a block.
    fn read(&mut self, block: IVector<N>) {
        let (position, corner) = (block::place_of(block).0, ((block - self.found.origin) * EDGE as i32).resized().0);
        let held = |cells: Block| Node { corner, slices: cells.slices(), role: Role::Held, ..Node::default() };
        let nodes = &mut self.found.model.nodes;
        let Some(chunk) = self.cells.cells(position) else {
            return nodes.extend((!self.cells.is_loaded(position)).then(|| held(Block::full::<N>())));
        };
        let solid = Block::read(chunk.solid(), block);
        let Some(plane) = chunk.plane(Phase::Solid).filter(|_| !solid.is_empty()) else { return };
        if self.ground.has_block(block) {
            return nodes.push(held(solid));
        }
        let anchors = self.anchors.entry(position).or_insert_with(|| self.setting.anchored_cells(position, chunk));
        let anchors = Block::read(anchors.band(), block);
        let mut rest = solid.without(&anchors);
        let parts = super::materials_in(plane, block, rest);
        self.work += NODE_WORK * (parts.len().max(1) - 1);
        while let Some(cells) = rest.take_component::<N>() {
            let parts = parts.iter().map(|(byte, part)| (matter_of(self.setting, *byte), part.and(&cells)));
            nodes.push(node_of(corner, cells, &parts.filter(|part| !part.1.is_empty()).collect::<SmallVec<[_; 2]>>()));
        }
        nodes.extend((!anchors.is_empty()).then(|| held(anchors)));
    }
}

fn matter_of<const N: usize>(setting: &Setting<N>, byte: u8) -> Matter {
    const UNBREAKABLE: Limits = Limits { tension: 1e18, compression: 1e18 };
    let (material, strength) = (setting.materials.of(byte), setting.strength(byte));
    let lengths = Limits { tension: strength.tension, compression: strength.compression };
    let limits = if material.destructible { lengths.times(material.density) } else { UNBREAKABLE };
    Matter { density: material.density, limits }
}

fn node_of(corner: [i32; 3], cells: Block, parts: &[(Matter, Block)]) -> Node {
    let mut node = Node { corner, slices: cells.slices(), ..Node::default() };
    if let [(only, _)] = parts {
        return Node { matter: *only, ..node };
    }
    let mix = |mean: &mut Matter, matter: &Matter, part: u32, whole: u32| {
        let share = f64::from(part) / f64::from(whole.max(1));
        mean.density += matter.density * share;
        mean.limits.add(matter.limits, share);
    };
    let mut mixture = Box::<[[Matter; EDGE]; 3]>::default();
    for (matter, part) in parts {
        mix(&mut node.matter, matter, part.count(), cells.count());
        for (axis, slices) in part.slices().into_iter().enumerate() {
            for slice in 0..EDGE {
                mix(
                    &mut mixture[axis][slice],
                    matter,
                    slices[slice].count_ones(),
                    node.slices[axis][slice].count_ones(),
                );
            }
        }
    }
    Node { mixture: Some(mixture), ..node }
}
