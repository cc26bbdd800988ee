//! Load: notices what has changed, has it judged a little in each tick, and says what gives way.
//!
//! Nothing is solved until something changes. The cells of the start are kept, so the stress that a part had then is
//! worked out only when it is found to be near its strength.

mod changes;
mod job;
mod saved;
mod scars;
mod weights;

use std::collections::BTreeMap;
use std::sync::Arc;

use job::Job;
pub(crate) use saved::SavedLoad;
use scars::Scars;
use serde::{Deserialize, Serialize};
pub use weights::Weight;
use weights::{Scales, Weights};

use super::debris::Debris;
use super::setup::Setup;
use crate::base::error::Result;
use crate::base::vector::IVector;
use crate::data::grid::{Bookmark, ChunkPos, Space, sides};
use crate::data::id::WeightId;
use crate::data::settings::Settings;
use crate::operations::edit::Store;
use crate::operations::statics::{Frozen, FrozenChunk, Input, Setting, Verdict, block};

/// The work that a tick does at most.
pub(crate) const WORK_PER_TICK: u64 = 1_500_000;
/// Powders, liquids, pieces and a game's weights are looked at in one tick of this many.
const TICKS_PER_WEIGHING: u64 = 8;

/// What load reads of a terrain.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a, const N: usize> {
    pub store: &'a Store<N>,
    pub debris: &'a Debris<N>,
    pub setup: &'a Setup<N>,
    pub tick: u64,
}

impl<const N: usize> Site<'_, N> {
    fn setting(&self) -> Arc<Setting<N>> {
        let (materials, anchors) = (self.store.materials.clone(), self.setup.anchors.clone());
        let Settings { standard_strength, ground_thickness, .. } = self.setup.settings;
        Arc::new(Setting { materials, anchors, region: self.store.grid.region(), standard_strength, ground_thickness })
    }
}

#[derive(Clone, Default)]
pub(crate) struct Load<const N: usize> {
    weights: Weights<N>,
    /// `None` while load is off.
    watch: Option<Box<Watch<N>>>,
}

#[derive(Clone)]
struct Watch<const N: usize> {
    start: Frozen<N>,
    /// Each chunk as it was when it last changed enough to matter.
    seen: Frozen<N>,
    due: BTreeMap<ChunkPos<N>, Due>,
    job: Option<Job<N>>,
    scars: Scars<N>,
    // The rest are caches.
    setting: Arc<Setting<N>>,
    scales: Scales<N>,
    /// The terrain as the last job had it, and how far the journal had got then.
    present: (Frozen<N>, Bookmark),
    /// How far the journal has been read for solid cells, and for all that weighs.
    solids_checked: Bookmark,
    all_checked: Bookmark,
}

/// The blocks of a chunk that wait to be judged.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Due {
    blocks: u64,
    /// The ticks in which the first and the last of them changed.
    since: u64,
    latest: u64,
}

impl<const N: usize> Load<N> {
    /// What a follower starts with.
    pub fn only_weights(&self) -> Self {
        Self { weights: self.weights.clone(), watch: None }
    }

    pub fn is_on(&self) -> bool {
        self.watch.is_some()
    }

    /// Turns load off, or on with the terrain as it stands for its start.
    pub fn restart(&mut self, is_on: bool, site: Site<N>) {
        self.watch = is_on.then(|| {
            let mut scales = Scales::default();
            let start = Frozen::of(site.store, scales.presses(&self.weights, site));
            let read = site.store.grid.journal().bookmark();
            let mut watch = Watch::new(start.clone(), start, scales, site);
            (watch.present.1, watch.solids_checked, watch.all_checked) = (read, read, read);
            Box::new(watch)
        });
    }

    /// Takes up new materials or anchors, by judging again all that has changed since the start.
    pub fn change_rules(&mut self, site: Site<N>) {
        let Some(watch) = &mut self.watch else { return };
        (watch.setting, watch.scales) = (site.setting(), Scales::default());
        if let Some(job) = watch.job.take() {
            watch.put_back(&job, site.tick);
        }
        for chunk in watch.seen.differences(&watch.start) {
            watch.mark_all_that_differ(chunk, site.tick);
        }
        watch.mark_presses(&watch.start.presses.clone(), site.tick);
    }

    /// A chunk starts as it is loaded.
    pub fn stream(&mut self, loaded: &[ChunkPos<N>], unloaded: &[ChunkPos<N>], site: Site<N>) {
        let Some(watch) = &mut self.watch else { return };
        for &chunk in unloaded {
            watch.start.set(chunk, None);
            watch.seen.set(chunk, None);
            watch.due.remove(&chunk);
        }
        for &chunk in loaded {
            let cells = FrozenChunk::of(site.store, chunk);
            watch.start.set(chunk, Some(cells.clone()));
            watch.seen.set(chunk, Some(cells));
            // What was built against it was held for as long as it was missing.
            for (axis, step) in sides::<N>() {
                watch.mark_all_that_differ(chunk.step(axis, step), site.tick);
            }
        }
    }

    pub fn weight(&self, id: WeightId) -> Option<Weight<N>> {
        self.weights.get(id)
    }

    pub fn set_weight(&mut self, id: WeightId, weight: Option<Weight<N>>, space: &Space<N>) -> Result<()> {
        self.weights.set(id, weight, space)
    }

    /// Does a tick's work, and returns the verdicts that have come of it.
    pub fn step(&mut self, site: Site<N>) -> Vec<Arc<Verdict<N>>> {
        let Some(watch) = &mut self.watch else { return Vec::new() };
        let is_weighing = site.tick.is_multiple_of(TICKS_PER_WEIGHING);
        watch.notice_cells(is_weighing, site);
        if is_weighing {
            let presses = watch.scales.presses(&self.weights, site);
            if *presses != *watch.seen.presses {
                let before = std::mem::replace(&mut watch.seen.presses, presses);
                watch.mark_presses(&before, site.tick);
            }
        }
        watch.work(site)
    }

    /// Notes a break, and says whether it is at a place that keeps breaking.
    pub fn scar(&mut self, cell: IVector<N>, tick: u64) -> bool {
        self.watch.as_mut().is_some_and(|watch| watch.scars.add(block::block_of(cell), tick))
    }

    /// Has some blocks judged.
    pub fn mark(&mut self, blocks: impl Iterator<Item = IVector<N>>, tick: u64) {
        if let Some(watch) = &mut self.watch {
            watch.mark_blocks(blocks, tick);
        }
    }

    /// Whether anything is being judged, or has changed and is about to be.
    pub fn is_busy(&self, site: Site<N>) -> bool {
        self.watch.as_ref().is_some_and(|watch| {
            watch.job.is_some()
                || !watch.due.is_empty()
                || watch.has_unseen_cells(site)
                || *watch.scales.clone().presses(&self.weights, site) != *watch.seen.presses
        })
    }

    /// What the stresses are worked out from, for the terrain as it is.
    pub fn input(&self, site: Site<N>) -> Input<N> {
        let mut scales = self.watch.as_ref().map(|watch| watch.scales.clone()).unwrap_or_default();
        let cells = Frozen::of(site.store, scales.presses(&self.weights, site));
        Input { setting: site.setting(), cells, start: self.watch.as_ref().map(|watch| watch.start.clone()) }
    }
}

impl<const N: usize> Watch<N> {
    fn new(start: Frozen<N>, seen: Frozen<N>, scales: Scales<N>, site: Site<N>) -> Self {
        let (solids_checked, all_checked) = Default::default();
        let (setting, present) = (site.setting(), (seen.clone(), Bookmark::default()));
        Self {
            start,
            seen,
            due: BTreeMap::new(),
            job: None,
            scars: Scars::default(),
            setting,
            scales,
            present,
            solids_checked,
            all_checked,
        }
    }

    fn mark(&mut self, chunk: ChunkPos<N>, blocks: u64, tick: u64) {
        if blocks != 0 {
            let due = self.due.entry(chunk).or_insert(Due { blocks, since: tick, latest: tick });
            (due.blocks, due.latest) = (due.blocks | blocks, tick);
        }
    }

    fn mark_blocks(&mut self, blocks: impl Iterator<Item = IVector<N>>, tick: u64) {
        for (chunk, number) in blocks.map(block::place_of) {
            self.mark(chunk, 1 << number, tick);
        }
    }
}
