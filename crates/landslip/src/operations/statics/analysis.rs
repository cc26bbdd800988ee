//! The stresses in one structure, and what it is allowed for having stood at the start.

use std::sync::Arc;

use super::Setting;
use super::block::{self, Block, EDGE};
use super::frozen::Frozen;
use super::gather::{Gathered, Gatherer};
use super::ground::Ground;
use super::sections::Stresses;
use super::solve::{self, Solution};
use crate::base::task::Meter;
use crate::base::vector::IVector;

/// What was there at the start may bear this many times the stress that it had then.
const MARGIN: f32 = 1.5;

/// All that an analysis reads.
#[derive(Clone)]
pub(crate) struct Input<const N: usize> {
    pub setting: Arc<Setting<N>>,
    pub cells: Frozen<N>,
    /// With none, nothing is spared for having been there.
    pub start: Option<Frozen<N>>,
}

impl<const N: usize> Input<N> {
    pub fn ground(&self) -> Ground<'_, N> {
        Ground::new(&self.cells, self.start.as_ref().unwrap_or(&self.cells), &self.setting)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let [a, b] = [self, other].map(|input| &*input.setting);
        let has_same_start = match (&self.start, &other.start) {
            (Some(a), Some(b)) => a.is_same_as(b),
            (a, b) => a.is_some() == b.is_some(),
        };
        Arc::ptr_eq(&a.materials, &b.materials)
            && (&a.anchors, a.region) == (&b.anchors, b.region)
            && (a.standard_strength, a.ground_thickness) == (b.standard_strength, b.ground_thickness)
            && has_same_start
            && self.cells.is_same_as(&other.cells)
    }
}

/// What a node may bear for having been there at the start.
#[derive(Clone, Copy, Default)]
struct Spared {
    /// As a share of its strength.
    stress: f32,
    /// For each axis, a bit for each plane that is beside a slice which is mostly old.
    planes: [u16; 3],
}

pub(super) struct Analysis<const N: usize> {
    pub gathered: Gathered<N>,
    pub solution: Solution,
    pub stresses: Stresses,
    /// For each node.
    spared: Vec<Spared>,
    /// The blocks that it answers for.
    pub covered: Vec<IVector<N>>,
}

impl<const N: usize> Analysis<N> {
    /// Of what has cells in the blocks that are `seeds`. The start is looked at only if some stress is `near` its strength.
    pub async fn around(
        input: &Input<N>,
        ground: &mut Ground<'_, N>,
        seeds: &[IVector<N>],
        near: f64,
        meter: &Meter,
    ) -> Self {
        let Input { setting, cells, start } = input;
        // Cubes of blocks then lie alike in every model.
        let origin = seeds.first().map_or(IVector::ZERO, |seed| seed.map(|part| part & !63));
        let mut gathered = Gatherer::new(cells, setting, ground, origin).around(seeds, meter).await;
        let covered = gathered.covered().collect();
        meter.spend(60 * gathered.model.free.len()).await;

        // What floats bears no load, but holds what has been built on it.
        let mut floating = gathered.model.adrift();
        floating.retain(|&node| start.as_ref().is_none_or(|start| !old_cells(&gathered, node, start).is_empty()));
        hold(&mut gathered, &floating, meter).await;
        let mut analysis = Self::of(gathered, covered, 0, Some(near), meter).await;
        let Some(start) = start.as_ref().filter(|_| !analysis.stresses.weaknesses.is_empty()) else { return analysis };

        let mut first = Gatherer::new(start, setting, ground, origin).like(&analysis.gathered, meter).await;
        let islands = first.model.adrift();
        let sharing = |&node: &usize| analysis.gathered.sharing(first.block_of(node), first.model.nodes[node].cells());
        let floating: Vec<_> =
            islands.iter().flat_map(sharing).filter(|&it| analysis.gathered.model.is_free(it)).collect();
        if !floating.is_empty() {
            hold(&mut analysis.gathered, &floating, meter).await;
            analysis = Self::of(analysis.gathered, analysis.covered, 0, Some(near), meter).await;
        }
        hold(&mut first, &islands, meter).await;
        let first = Self::of(first, Vec::new(), analysis.solution.level, None, meter).await;
        if first.solution.level > analysis.solution.level {
            analysis = Self::of(analysis.gathered, analysis.covered, first.solution.level, Some(near), meter).await;
        }
        for &node in &analysis.gathered.model.free {
            let (block, own) = (analysis.gathered.block_of(node), &analysis.gathered.model.nodes[node]);
            let nodes = first.gathered.nodes_in(block).filter(|&it| first.gathered.model.is_free(it));
            let stress = nodes.map(|it| MARGIN * first.stresses.peaks[it]).fold(0.0, f32::max);
            let old = old_cells(&analysis.gathered, node, start).slices();
            let planes = std::array::from_fn(|axis| {
                let is_old = |&slice: &usize| 2 * old[axis][slice].count_ones() > own.slices[axis][slice].count_ones();
                (0..EDGE).filter(is_old).fold(0, |planes, slice| planes | 0b11 << slice)
            });
            analysis.spared[node] = Spared { stress, planes };
            meter.spend(250).await;
        }
        analysis
    }

    /// The stress at which a body breaks at a plane, as a share of its strength.
    pub fn allowed(&self, body: usize, axis: usize, plane: i32) -> f32 {
        let spared = self.solution.bodies[body].nodes.iter().filter_map(|&node| {
            let (Spared { stress, planes }, own) =
                (self.spared[node], plane - self.gathered.model.nodes[node].corner[axis]);
            ((0..=EDGE as i32).contains(&own) && planes[axis] >> own & 1 != 0).then_some(stress)
        });
        spared.fold(1.0, f32::max)
    }

    async fn of(
        mut gathered: Gathered<N>,
        covered: Vec<IVector<N>>,
        level: u32,
        near: Option<f64>,
        meter: &Meter,
    ) -> Self {
        let mut solution = solve::solve(&gathered.model, level, meter).await;
        if gathered.model.sink(&solution.wrenches) {
            hold(&mut gathered, &[], meter).await;
            solution = solve::solve(&gathered.model, level, meter).await;
        }
        let stresses = Stresses::of(&gathered.model, &solution, near, meter).await;
        Self { spared: vec![Spared::default(); gathered.model.nodes.len()], gathered, solution, stresses, covered }
    }
}

/// Holds some nodes that float, and any that are adrift even then.
async fn hold<const N: usize>(gathered: &mut Gathered<N>, nodes: &[usize], meter: &Meter) {
    let model = &mut gathered.model;
    meter.spend(30 * model.bonds.len() + 80 * nodes.len()).await;
    for &node in nodes {
        model.nodes[node].is_floating = true;
    }
    model.hold(nodes);
    model.hold(&model.adrift());
}

/// The cells of a node that were there at the start.
fn old_cells<const N: usize>(gathered: &Gathered<N>, node: usize, start: &Frozen<N>) -> Block {
    let block = gathered.block_of(node);
    gathered.model.nodes[node].cells().and(&Block::read(start.solid(block::place_of(block).0), block))
}
