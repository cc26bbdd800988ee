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

type Link<const N: usize> = Option<Arc<MirrorNode<N>>>;

/// Only the nodes of the last level have chunks, and only the other nodes have children.
#[derive(Clone, Debug, Default)]
struct MirrorNode<const N: usize> {
    children: [Link<N>; 16],
    chunks: Vec<(ChunkPos<N>, Chunk<N>)>,
}

impl<const N: usize> Mirror<N> {
    /// Makes the mirror like the grid.
    pub fn reflect(&mut self, grid: &Grid<N>) {
        let held = || {
            let mut held = Vec::new();
            differences(&self.root, &None, &mut |position, _| held.push(position));
            held
        };
        for position in grid.suspects(&mut self.bookmark, held) {
            let path = Random::new(0).at(position.0).next();
            put(&mut self.root, path, LEVELS, position, grid.chunk(position));
        }
    }

    /// Makes the grid, and this mirror with it, like another mirror.
    pub fn become_like(&mut self, other: &Self, grid: &mut Grid<N>) {
        self.reflect(grid);
        differences(&self.root, &other.root, &mut |position, chunk| {
            grid.set_chunk(position, chunk.cloned().unwrap_or_default())
        });
        grid.seal_journal();
        *self = Self { root: other.root.clone(), bookmark: grid.journal().bookmark() };
    }
}

fn put<const N: usize>(link: &mut Link<N>, path: u64, levels: u32, position: ChunkPos<N>, chunk: Option<&Chunk<N>>) {
    let node = Arc::make_mut(link.get_or_insert_default());
    if levels == 0 {
        node.chunks.retain(|(other, _)| *other != position);
        if let Some(chunk) = chunk {
            node.chunks.push((position, chunk.clone()));
        }
    } else {
        put(&mut node.children[path as usize % 16], path / 16, levels - 1, position, chunk);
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
    let none = MirrorNode::default();
    let [old, new] = [old, new].map(|link| link.as_deref().unwrap_or(&none));
    for (old, new) in old.children.iter().zip(&new.children) {
        differences(old, new, visit);
    }
    let gone = old.chunks.iter().filter(|(position, _)| new.chunks.iter().all(|(kept, _)| kept != position));
    for &(position, _) in gone {
        visit(position, None);
    }
    for (position, chunk) in &new.chunks {
        visit(*position, Some(chunk));
    }
}

impl<const N: usize> Grid<N> {
    /// A grid with no cells, but the same bounds, the same imprint and the same chunks loaded.
    pub(crate) fn hollow(&self) -> Self {
        let mut hollow = Self::empty(self.region);
        hollow.take_bounds_of(self);
        hollow
    }

    /// Takes all that a [hollow](Self::hollow) copy has. This grid has to have the cells that the original had.
    pub(crate) fn take_bounds_of(&mut self, hollow: &Self) {
        let Self { region, reach, loaded, imprint, chunks: _, journal: _, digests: _ } = hollow;
        self.region = *region;
        self.reach = *reach;
        self.loaded = loaded.clone();
        self.imprint = imprint.clone();
    }
}
