//! Where the next step has to look.

use std::borrow::Cow;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Step;
use crate::base::vector::{X, Y, horizontal_axes};
use crate::data::grid::{ChunkPos, Grid, Layout, Region, sorted_keys};
use crate::data::material::Phase;
use crate::simulation::momentum::Momentum;

/// How far from a change a reaction, or the first move, may be.
const NEAR: i32 = 2;
/// How much further all the moves of one step may reach, and a liquid may look for lower ground.
const REACH: i32 = 14;

/// A chunk that is awake, and the cells of it in which something may happen.
pub(super) type Zone<const N: usize> = (ChunkPos<N>, Region<N>);

#[derive(Clone, Default)]
pub(crate) struct AwakeSet<const N: usize> {
    /// For each chunk, a box around the cells that the last step changed, or might have.
    active: FxHashMap<ChunkPos<N>, Region<N>>,
    /// The chunks that others touched between the last step and `read`. `None` means that any chunk may have been.
    touched: Option<Vec<ChunkPos<N>>>,
    /// How far the grid's journal has been read. Later entries are changes made by others.
    read: u64,
}

/// All that an [`AwakeSet`] knows, apart from any grid. It decides no cell, but it does decide whether a terrain
/// is quiet.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedAwakeSet<const N: usize> {
    active: Vec<Region<N>>,
    touched: Option<Vec<ChunkPos<N>>>,
}

impl<const N: usize> SavedAwakeSet<N> {
    pub fn asleep() -> Self {
        Self { active: Vec::new(), touched: Some(Vec::new()) }
    }

    /// Whether a real set could have been saved like this, which a damaged file may not be.
    pub fn is_possible(&self) -> bool {
        // What flows gets a little way past an open side.
        let cells = Region::<N>::ALL.grown(2 * ChunkPos::<N>::EDGE);
        let is_in_a_chunk =
            |active: &Region<N>| cells.contains(active.min) && ChunkPos::of_cell(active.min).region().encloses(active);
        self.active.iter().all(is_in_a_chunk)
            && self.touched.iter().flatten().all(|chunk| cells.in_chunks().contains(chunk.0))
    }
}

impl<const N: usize> AwakeSet<N> {
    pub fn has_active_cells(&self) -> bool {
        !self.active.is_empty()
    }

    pub fn clear(&mut self) {
        self.active.clear();
    }

    /// Has the next step look at some cells of one chunk.
    #[inline]
    pub fn add(&mut self, cells: Region<N>) {
        if !cells.is_empty() {
            widen(&mut self.active, ChunkPos::of_cell(cells.min), &cells);
        }
    }

    /// The chunks that are within some cells of what has been added, in no order.
    pub fn chunks_within(&self, reach: i32) -> impl Iterator<Item = ChunkPos<N>> {
        self.active.values().flat_map(move |cells| cells.grown(reach).chunks())
    }

    /// Passes over the step's own changes in the journal, as the active boxes have them more exactly.
    pub fn catch_up(&mut self, grid: &mut Grid<N>) {
        self.touched = Some(Vec::new());
        self.read = grid.hold_journal();
    }

    /// Forgets that some chunks of an infinite world have been touched.
    pub fn pass_over(&mut self, chunks: &FxHashSet<ChunkPos<N>>, grid: &mut Grid<N>, momentum: &Momentum<N>) {
        let mut touched =
            self.all_touched(grid).unwrap_or_else(|| [grid.filled_chunks(), momentum.positions()].concat());
        touched.retain(|chunk| !chunks.contains(chunk));
        (self.touched, self.read) = (Some(touched), grid.hold_journal());
    }

    pub fn save(&self, grid: &Grid<N>) -> SavedAwakeSet<N> {
        let active = sorted_keys(&self.active).into_iter().map(|chunk| self.active[&chunk]).collect();
        SavedAwakeSet { active, touched: self.all_touched(grid) }
    }

    /// Restores a set for any grid that has the same cells as when the set was saved.
    pub fn restore(saved: &SavedAwakeSet<N>, grid: &mut Grid<N>) -> Self {
        let mut awake =
            Self { active: FxHashMap::default(), touched: saved.touched.clone(), read: grid.hold_journal() };
        for &cells in &saved.active {
            awake.add(cells);
        }
        awake
    }

    /// The chunks that others have touched since the last step, in order, if that is known.
    fn all_touched(&self, grid: &Grid<N>) -> Option<Vec<ChunkPos<N>>> {
        let mut touched = self.touched.clone()?;
        touched.extend(grid.journal().since_held(self.read)?);
        touched.sort_unstable();
        touched.dedup();
        Some(touched)
    }

    /// What the last step left active, and what others have touched since.
    fn changed(
        &self,
        grid: &Grid<N>,
        momentum: &Momentum<N>,
        step: &Step<N>,
    ) -> Cow<'_, FxHashMap<ChunkPos<N>, Region<N>>> {
        let touched = self.all_touched(grid).unwrap_or_else(|| {
            let shores = step.sea.map(|sea| sea.shores(step.flight)).unwrap_or_default();
            [grid.filled_chunks(), momentum.positions(), shores].concat()
        });
        let is_lively = |chunk: ChunkPos<N>| {
            grid.chunk(chunk).is_some_and(|chunk| step.rules.is_lively(chunk))
                || momentum.get(chunk).is_some()
                || step.sea.is_some_and(|sea| sea.is_beside(chunk, step.flight))
        };
        let mut changed = Cow::Borrowed(&self.active);
        for chunk in touched {
            if is_lively(chunk) || chunk.region().grown(1 + REACH).chunks().any(is_lively) {
                changed.to_mut().insert(chunk, chunk.region());
            }
        }
        changed
    }

    /// Every chunk in which something may happen, by column and then from the bottom.
    pub fn zones(&self, grid: &Grid<N>, momentum: &Momentum<N>, step: &Step<N>) -> Vec<Zone<N>> {
        let changed = self.changed(grid, momentum, step);
        let mut reachable = grid.region().grown(NEAR);
        // What falls out of an open bottom must not land on the end of the tiles.
        reachable.min[Y] -= if step.flight.has_momentum { step.pace.longest() } else { 0 };
        let reachable = reachable.intersection(&step.flight.room);
        // What falls may slide where it lands.
        let falls_further = if step.flight.has_momentum { (step.pace.longest() + NEAR - REACH).max(0) } else { 0 };
        let mut boxes: SmallVec<[_; 4]> = changed.values().map(|first| with_its_load(grid, first, &changed)).collect();
        // Boxes that stand on each other become one, which spares most of the work where much moves.
        boxes.sort_unstable_by_key(|cells| (cells.min[X], cells.min[2 % N], cells.min[Y]));
        boxes.dedup_by(|upper, lower| {
            let stacked = horizontal_axes::<N>()
                .all(|axis| (upper.min[axis], upper.max[axis]) == (lower.min[axis], lower.max[axis]));
            let joins = stacked && upper.min[Y] <= lower.max[Y];
            if joins {
                *lower = lower.union(upper);
            }
            joins
        });
        let mut zones = FxHashMap::with_capacity_and_hasher(changed.len(), FxBuildHasher);
        for mut cells in boxes.iter().map(|cells| cells.grown(REACH)) {
            cells.min[Y] -= falls_further;
            let cells = cells.intersection(&reachable);
            for chunk in cells.chunks() {
                widen(&mut zones, chunk, &cells.intersection(&chunk.region()));
            }
        }
        let mut zones: Vec<_> = zones.into_iter().filter(|(chunk, _)| grid.is_loaded(*chunk)).collect();
        zones.sort_unstable_by_key(|(chunk, _)| column_order(*chunk));
        zones
    }
}

/// A key that sorts chunks by x, then z, then y, so that each column comes together and from the bottom.
#[inline]
pub(super) fn column_order<const N: usize>(chunk: ChunkPos<N>) -> u128 {
    let part = |axis: usize| u128::from(chunk.0[axis] as u32 ^ 1 << 31);
    let z = if N == 2 { 0 } else { part(N - 1) };
    part(X) << 64 | z << 32 | part(Y)
}

#[inline]
fn widen<const N: usize>(boxes: &mut FxHashMap<ChunkPos<N>, Region<N>>, chunk: ChunkPos<N>, cells: &Region<N>) {
    boxes.entry(chunk).and_modify(|known| *known = known.union(cells)).or_insert(*cells);
}

/// The cells near a change and all that is heaped on them, which falls with them. The box ends at
/// another change that is at least as wide, whose own box goes on from there.
#[inline]
fn with_its_load<const N: usize>(
    grid: &Grid<N>,
    first: &Region<N>,
    changed: &FxHashMap<ChunkPos<N>, Region<N>>,
) -> Region<N> {
    let mut cells = first.grown(NEAR);
    let mut chunk = ChunkPos::of_cell(first.min);
    while carries_a_load(grid, &cells) {
        chunk.0[Y] = ChunkPos::of_cell(cells.max).0[Y];
        cells.max[Y] = chunk.region().max[Y];
        let covers = |other: &Region<N>| {
            horizontal_axes::<N>().all(|axis| other.min[axis] <= first.min[axis] && first.max[axis] <= other.max[axis])
        };
        if changed.get(&chunk).is_some_and(|other| other != first && covers(other)) {
            break;
        }
    }
    cells
}

/// Whether there may be powder or liquid in the layer just above some cells.
fn carries_a_load<const N: usize>(grid: &Grid<N>, cells: &Region<N>) -> bool {
    let mut layer = *cells;
    layer.min[Y] = cells.max[Y];
    layer.max[Y] = cells.max[Y] + 1;
    layer.chunks().any(|position| {
        let words = Layout::words_of(&position.clip(&layer));
        grid.planes(position).iter().any(|plane| {
            matches!(plane.phase, Phase::Powder | Phase::Liquid) && !plane.band().within(words.clone()).is_empty()
        })
    })
}
