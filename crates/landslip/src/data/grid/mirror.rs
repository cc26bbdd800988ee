//! A grid's chunks in a tree that is copied in one step. Two copies share all but the paths to what
//! differs, so that is all that comparing them visits.

use std::sync::Arc;

use super::{Bookmark, Chunk, ChunkPos, Grid};
use crate::base::random::Random;

/// Each level takes four bits of a chunk's hash.
const LEVELS: u32 = 4;

#[derive(Clone, Debug, Default)]
pub(crate) struct Mirror<const N: usize> {
    root: Link<N>,
    bookmark: Bookmark,
}

type Link<const N: usize> = Option<Arc<Node<N>>>;

/// Only those of the last level have chunks, and only the others have children.
#[derive(Clone, Debug, Default)]
struct Node<const N: usize> {
    children: [Link<N>; 16],
    chunks: Vec<(ChunkPos<N>, Chunk<N>)>,
}

impl<const N: usize> Mirror<N> {
    /// Makes it like the grid.
    pub fn reflect(&mut self, grid: &Grid<N>) {
        let held = || {
            let mut held = Vec::new();
            differences(&self.root, &None, &mut |position, _| held.push(position));
            held
        };
        for position in grid.suspects(&mut self.bookmark, held) {
            let path = Random::new(0).at(position.0).next();
            put(&mut self.root, (path, LEVELS), position, grid.chunk(position));
        }
    }

    /// Makes the grid, and this with it, like another mirror.
    pub fn become_like(&mut self, other: &Self, grid: &mut Grid<N>) {
        self.reflect(grid);
        differences(&self.root, &other.root, &mut |position, chunk| {
            grid.set_chunk(position, chunk.cloned().unwrap_or_default())
        });
        grid.seal_journal();
        *self = Self { root: other.root.clone(), bookmark: grid.journal().bookmark() };
    }
}

fn put<const N: usize>(
    link: &mut Link<N>,
    (path, levels): (u64, u32),
    position: ChunkPos<N>,
    chunk: Option<&Chunk<N>>,
) {
    let node = Arc::make_mut(link.get_or_insert_default());
    if levels == 0 {
        node.chunks.retain(|(other, _)| *other != position);
        node.chunks.extend(chunk.map(|chunk| (position, chunk.clone())));
    } else {
        put(&mut node.children[path as usize % 16], (path / 16, levels - 1), position, chunk);
    }
    if node.chunks.is_empty() && node.children.iter().all(Option::is_none) {
        *link = None;
    }
}

/// Calls `visit` with at least each chunk that differs, and what `new` has there.
fn differences<const N: usize>(old: &Link<N>, new: &Link<N>, visit: &mut impl FnMut(ChunkPos<N>, Option<&Chunk<N>>)) {
    if old.as_ref().map(Arc::as_ptr) == new.as_ref().map(Arc::as_ptr) {
        return;
    }
    let none = Node::default();
    let [old, new] = [old, new].map(|link| link.as_deref().unwrap_or(&none));
    old.children.iter().zip(&new.children).for_each(|(old, new)| differences(old, new, visit));
    let gone = old.chunks.iter().filter(|(position, _)| new.chunks.iter().all(|(kept, _)| kept != position));
    gone.for_each(|&(position, _)| visit(position, None));
    new.chunks.iter().for_each(|(position, chunk)| visit(*position, Some(chunk)));
}

impl<const N: usize> Grid<N> {
    /// A grid with no cells, of which the same is loaded.
    pub(crate) fn hollow(&self) -> Self {
        Self { loaded: self.loaded.clone(), reach: self.reach, ..Self::empty(self.region) }
    }

    /// Takes all that a [hollow](Self::hollow) copy has. Its cells have to be those that that was made from.
    pub(crate) fn take_bounds_of(&mut self, hollow: &Self) {
        (self.region, self.reach, self.loaded) = (hollow.region, hollow.reach, hollow.loaded.clone());
    }
}
