//! How near to breaking each cell of some structures is.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::analysis::{Analysis, Input};
use super::block::{self, Block, EDGE};
use crate::base::task::Meter;
use crate::base::vector::IVector;
use crate::data::grid::{ChunkPos, Region};

/// What a start allows changes nothing where the stress is below this share of the strength.
const SPARED_FROM: f64 = 0.66;

#[derive(Clone)]
struct NodeStress {
    cells: Block,
    /// In each slice across each axis.
    slices: [[f32; EDGE]; 3],
}

/// A cell that it does not have bears nothing, or is held.
#[derive(Clone, Default)]
pub(crate) struct Field<const N: usize> {
    blocks: FxHashMap<IVector<N>, SmallVec<[NodeStress; 1]>>,
}

impl<const N: usize> Field<N> {
    /// Of all that has a cell in a region.
    pub async fn over(input: &Input<N>, region: Region<N>, meter: &Meter) -> Self {
        let mut chunks: Vec<ChunkPos<N>> = input.cells.positions().filter(|it| it.region().meets(&region)).collect();
        chunks.sort_unstable();
        let (mut field, mut covered) = (Self::default(), FxHashSet::default());
        let mut ground = input.ground();
        for chunk in chunks {
            let blocks = chunk.region().intersection(&region).in_boxes_of(EDGE as i32);
            let seeds: Vec<_> = blocks.iter().filter(|block| !covered.contains(block)).collect();
            let analysis = Analysis::around(input, &mut ground, &seeds, SPARED_FROM, meter).await;
            meter.spend(2000 + 400 * analysis.gathered.model.free.len()).await;
            field.add(&analysis);
            covered.extend(analysis.covered);
        }
        field
    }

    fn add(&mut self, analysis: &Analysis<N>) {
        let Analysis { gathered, solution, stresses, .. } = analysis;
        let model = &gathered.model;
        for &node in &model.free {
            let mut own = NodeStress { cells: model.nodes[node].cells(), slices: Default::default() };
            for axis in 0..N {
                let (found, first) = (stresses.in_planes(model, solution, node, axis), model.nodes[node].corner[axis]);
                let planes: [f32; EDGE + 1] = std::array::from_fn(|at| {
                    found[at].stress / analysis.allowed(found[at].worst_body as usize, axis, first + at as i32)
                });
                own.slices[axis] = std::array::from_fn(|at| planes[at].max(planes[at + 1]));
            }
            let nodes = self.blocks.entry(gathered.block_of(node)).or_default();
            nodes.retain(|other| other.cells != own.cells);
            nodes.push(own);
        }
    }

    pub fn at(&self, cell: IVector<N>) -> f32 {
        let node = self.blocks.get(&block::block_of(cell)).and_then(|nodes| nodes.iter().find(|it| it.cells.has(cell)));
        node.map_or(0.0, |node| (0..N).map(|axis| node.slices[axis][cell[axis] as usize % EDGE]).fold(0.0, f32::max))
    }

    /// The cells of each block that has at least some stress, in no order.
    pub fn regions_above(&self, least: f32) -> impl Iterator<Item = Region<N>> {
        let is_above = move |node: &NodeStress| node.slices.as_flattened().iter().any(|&stress| stress >= least);
        let firsts =
            self.blocks.iter().filter(move |(_, nodes)| nodes.iter().any(is_above)).map(|it| *it.0 * EDGE as i32);
        firsts.map(|first| Region::new(first, first + IVector::splat(EDGE as i32)))
    }
}
