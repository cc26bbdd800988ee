//! Every connected part of a whole grid, and whether it is anchored.

use super::fixtures::add_fixtures;
use super::graph::Graph;
use super::{Anchors, Structure};
use crate::base::union_find::UnionFind;
use crate::data::grid::{CellSet, Grid};
use crate::data::material::{ByteSet, Materials};

/// How a terrain's solid cells hang together. [Fixtures](crate::Form::Fixture) and ladders join nothing, and are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Survey {
    /// The number of solid cells.
    pub solid_cells: u64,
    /// The number of groups that the solid cells form, joined through shared faces.
    pub pieces: u64,
    /// The solid cells that are not joined to an anchor.
    pub floating_cells: u64,
}

pub(crate) fn survey<const N: usize>(structure: Structure<N>) -> Survey {
    let (graph, mut parts) = join_all(structure);
    let mut survey = Survey::default();
    for (node, cells, _) in graph.nodes() {
        let root = parts.root(node);
        survey.solid_cells += cells;
        survey.pieces += u64::from(root == node);
        survey.floating_cells += if graph.anchored[root] { 0 } else { cells };
    }
    survey
}

/// Every connected part with no anchor, lowest first, with the fixtures that only it holds.
pub(crate) fn unanchored<const N: usize>(structure: Structure<N>) -> Vec<CellSet<N>> {
    let (graph, mut parts) = join_all(structure);
    let mut loose = graph.collect(|node| Some(parts.root(node)).filter(|&root| !graph.anchored[root]));
    add_fixtures(structure, &mut loose, Vec::new());
    loose
}

/// Every connected part of a grid, lowest first. Fixtures join as any cell does.
pub(crate) fn pieces<const N: usize>(grid: &Grid<N>, materials: &Materials) -> Vec<CellSet<N>> {
    unanchored(Structure { grid, materials, anchors: &Anchors::NONE, fixtures: ByteSet::EMPTY })
}

/// The graph of every chunk, and its nodes joined into connected parts. A part's root is anchored if any node is.
fn join_all<const N: usize>(structure: Structure<N>) -> (Graph<N>, UnionFind) {
    let mut graph = Graph::new(structure);
    for position in structure.grid.filled_chunks() {
        graph.visit(position);
    }
    for &node in graph.contacts.keys() {
        graph.anchored[node] = true;
    }
    let mut parts = UnionFind::new(graph.anchored.len());
    for chunk in 0..graph.chunks.len() {
        let here = graph.chunks[chunk];
        for axis in 0..N {
            let Some(next) = graph.visit(here.position.step(axis, 1)) else { continue };
            let there = graph.chunks[next];
            here.solid.with_links(there.solid, axis, 1, |links| {
                for &(near, far) in links {
                    if let Some((kept, gone)) =
                        parts.join(here.first + usize::from(near), there.first + usize::from(far))
                    {
                        graph.anchored[kept] |= graph.anchored[gone];
                    }
                }
            });
        }
    }
    (graph, parts)
}
