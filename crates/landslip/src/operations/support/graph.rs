//! The graph whose nodes are the components of chunks, numbered as they are first visited.

use rustc_hash::FxHashMap;

use super::Structure;
use super::frontier::Contact;
use crate::base::vector::IVector;
use crate::data::grid::{CellSet, ChunkPos, Labelled, lowest_first};

/// A chunk with solid cells. Its components are the nodes from `first` on.
#[derive(Clone, Copy)]
pub(super) struct SolidChunk<'a, const N: usize> {
    pub position: ChunkPos<N>,
    pub solid: Labelled<'a, N>,
    pub first: usize,
}

impl<const N: usize> SolidChunk<'_, N> {
    pub fn lowest_cell(&self, component: u16) -> IVector<N> {
        self.position.cell(self.solid.components.list()[usize::from(component)].lowest.into())
    }
}

pub(super) struct Graph<'a, const N: usize> {
    structure: Structure<'a, N>,
    numbers: FxHashMap<ChunkPos<N>, usize>,
    pub chunks: Vec<SolidChunk<'a, N>>,
    /// For each node, whether it has an anchor.
    pub anchored: Vec<bool>,
    /// For each node that touches a chunk that is not loaded, its lowest contact with such a chunk.
    pub contacts: FxHashMap<usize, Contact<N>>,
}

pub(super) fn solid_of<const N: usize>(structure: Structure<'_, N>, position: ChunkPos<N>) -> Option<Labelled<'_, N>> {
    let chunk = structure.grid.chunk(position).filter(|chunk| !chunk.bearing(structure.fixtures).words.is_empty())?;
    Some(chunk.labelled(structure.fixtures))
}

impl<'a, const N: usize> Graph<'a, N> {
    pub fn new(structure: Structure<'a, N>) -> Self {
        Self {
            structure,
            numbers: FxHashMap::default(),
            chunks: Vec::new(),
            anchored: Vec::new(),
            contacts: FxHashMap::default(),
        }
    }

    /// A chunk's number in `chunks`, which a first visit adds it to. `None` if it has no solid cells.
    pub fn visit(&mut self, position: ChunkPos<N>) -> Option<usize> {
        if let Some(&number) = self.numbers.get(&position) {
            return Some(number);
        }
        let solid = solid_of(self.structure, position)?;
        let first = self.anchored.len();
        self.anchored.resize(first + solid.components.list().len(), false);
        self.structure.each_anchored(position, solid, |component| self.anchored[first + usize::from(component)] = true);
        for (awaited, cells) in self.structure.grid.at_edge(position, solid.cells) {
            for (component, index) in solid.firsts_within(cells.band()) {
                let contact = Contact { awaited, chunk: position, index };
                let known = self.contacts.entry(first + usize::from(component)).or_insert(contact);
                *known = contact.min(*known);
            }
        }
        self.numbers.insert(position, self.chunks.len());
        self.chunks.push(SolidChunk { position, solid, first });
        Some(self.chunks.len() - 1)
    }

    /// Each node, with its number of cells and a key that sorts nodes by their lowest cells.
    pub fn nodes(&self) -> impl Iterator<Item = (usize, u64, [i32; 3])> {
        self.chunks.iter().flat_map(|chunk| {
            (chunk.first..).zip(chunk.solid.components.list()).map(|(node, component)| {
                (node, component.cells.into(), lowest_first(chunk.position.cell(component.lowest.into())))
            })
        })
    }

    /// The cells of some pieces, lowest first. `piece_of` gives a wanted node a key for its piece.
    pub fn collect(&self, mut piece_of: impl FnMut(usize) -> Option<usize>) -> Vec<CellSet<N>> {
        let mut places = FxHashMap::default();
        let mut pieces: Vec<CellSet<N>> = Vec::new();
        let mut place_of_component = Vec::new();
        for chunk in &self.chunks {
            place_of_component.clear();
            place_of_component.extend((chunk.first..).take(chunk.solid.components.list().len()).map(|node| {
                let next = places.len();
                piece_of(node).map(|key| *places.entry(key).or_insert(next))
            }));
            pieces.resize_with(places.len(), CellSet::default);
            if place_of_component.iter().any(Option::is_some) {
                chunk.solid.each_part(|component, cells| {
                    if let Some(place) = place_of_component[usize::from(component)] {
                        pieces[place].add(chunk.position, cells);
                    }
                });
            }
        }
        pieces.sort_by_cached_key(CellSet::lowest);
        pieces
    }
}
