//! Judging one structure at a time, the longest waiting first.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Site, WORK_PER_TICK, Watch};
use crate::base::task::{Meter, Task};
use crate::base::vector::IVector;
use crate::data::grid::{ChunkPos, beside, kernels, sides};
use crate::data::material::Phase;
use crate::operations::statics::block::{self, Block};
use crate::operations::statics::{self, Frozen, Input, Setting, Verdict};

/// A job starts from up to this many chunks that are side by side.
pub(super) const MOST_CHUNKS: usize = 32;
/// The work of starting a job, besides that of choosing it.
const STARTING_WORK: u64 = 3000;

#[derive(Clone)]
pub(super) struct Job<const N: usize> {
    /// The blocks that have changed, by chunk.
    pub changed: Vec<(ChunkPos<N>, u64)>,
    pub cells: Frozen<N>,
    pub start: Frozen<N>,
    pub started_at: u64,
    /// The work that it has been given.
    pub allowed: u64,
    /// It follows from the rest.
    task: Arc<Task<Verdict<N>>>,
}

impl<const N: usize> Job<N> {
    pub fn new(
        changed: Vec<(ChunkPos<N>, u64)>,
        [cells, start]: [Frozen<N>; 2],
        setting: Arc<Setting<N>>,
        started_at: u64,
    ) -> Self {
        let (input, blocks) = (Input { setting, cells: cells.clone(), start: Some(start.clone()) }, changed.clone());
        let task = Task::new(|meter| async move {
            let seeds = seeds(&blocks, &input.cells, &meter).await;
            let mut verdict = statics::judge(&input, &seeds, &meter).await;
            if !verdict.failures.is_empty() {
                verdict.waiting.extend(blocks_in(&blocks));
            }
            verdict
        });
        Self { changed, cells, start, started_at, allowed: 0, task: Arc::new(task) }
    }
}

fn blocks_in<const N: usize>(masks: &[(ChunkPos<N>, u64)]) -> impl Iterator<Item = IVector<N>> {
    masks.iter().flat_map(|&(chunk, blocks)| kernels::ones(blocks).map(move |number| block::block_at(chunk, number)))
}

/// The blocks that a change bears on: those beside it, and those under any powder or liquid that it is in.
async fn seeds<const N: usize>(changed: &[(ChunkPos<N>, u64)], cells: &Frozen<N>, meter: &Meter) -> Vec<IVector<N>> {
    let has_fluid_at_bottom = |block| {
        let planes = cells.cells(block::place_of(block).0).map_or(&[][..], |chunk| chunk.planes());
        planes.iter().any(|plane| plane.phase != Phase::Solid && Block::read(plane.band(), block).0[0] != 0)
    };
    let (mut seeds, mut listed, mut sounded) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    for changed in blocks_in(changed) {
        seeds.extend(beside(changed).chain([changed]).filter(|&block| listed.insert(block)));
        let mut block = changed - IVector::UP;
        while sounded.insert(block) && has_fluid_at_bottom(block) {
            block -= IVector::UP;
            seeds.extend(listed.insert(block).then_some(block));
            meter.spend(100).await;
        }
        meter.spend(200).await;
    }
    seeds
}

impl<const N: usize> Watch<N> {
    pub(super) fn work(&mut self, site: Site<N>) -> Vec<Arc<Verdict<N>>> {
        let (mut left, mut verdicts) = (WORK_PER_TICK, Vec::new());
        while left > 0 {
            if self.job.is_none() {
                left = left.saturating_sub(STARTING_WORK + 4 * self.due.len() as u64).max(1);
            }
            let Some(mut job) = self.job.take().or_else(|| self.next_job(site)) else { break };
            job.allowed += left;
            let Some((verdict, spent)) = job.task.answer_within(job.allowed) else {
                self.job = Some(job);
                break;
            };
            left = left.min(job.allowed - spent);
            self.strike_off(&verdict.covered, &job);
            verdicts.push(verdict);
        }
        verdicts
    }

    fn next_job(&mut self, site: Site<N>) -> Option<Job<N>> {
        let oldest = *self.due.iter().min_by_key(|(_, due)| due.since)?.0;
        let mut changed = vec![(oldest, self.due.remove(&oldest)?.blocks)];
        for number in 0.. {
            let Some(&(chunk, _)) = changed.get(number) else { break };
            for next in sides::<N>().map(|(axis, step)| chunk.step(axis, step)) {
                if changed.len() < MOST_CHUNKS {
                    changed.extend(self.due.remove(&next).map(|due| (next, due.blocks)));
                }
            }
        }
        // A crumb that was too little to be seen may be all that still holds something.
        let (cells, bookmark) = &mut self.present;
        cells.follow(site.store, bookmark);
        cells.presses = self.seen.presses.clone();
        Some(Job::new(changed, [cells.clone(), self.start.clone()], self.setting.clone(), site.tick))
    }

    pub(super) fn put_back(&mut self, job: &Job<N>, tick: u64) {
        for &(chunk, blocks) in &job.changed {
            self.mark(chunk, blocks, tick);
        }
    }

    /// Forgets the blocks that were waiting when a job started, if it has judged them and all that they touch.
    fn strike_off(&mut self, covered: &[IVector<N>], job: &Job<N>) {
        if self.due.is_empty() {
            return;
        }
        let mut masks = FxHashMap::<_, u64>::default();
        for (chunk, number) in covered.iter().copied().map(block::place_of) {
            *masks.entry(chunk).or_default() |= 1 << number;
        }
        let is_judged = |block| {
            let (chunk, number) = block::place_of(block);
            masks.get(&chunk).is_some_and(|mask| mask >> number & 1 != 0)
                || Block::read(job.cells.solid(chunk), block).is_empty()
        };
        for (&chunk, &mask) in &masks {
            let Some(due) = self.due.get_mut(&chunk).filter(|due| due.latest <= job.started_at) else { continue };
            for number in kernels::ones(due.blocks & mask) {
                due.blocks &= !(u64::from(beside(block::block_at(chunk, number)).all(is_judged)) << number);
            }
            if due.blocks == 0 {
                self.due.remove(&chunk);
            }
        }
    }
}
