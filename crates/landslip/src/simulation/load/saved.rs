//! How load is hashed, saved and restored. Each copy of the cells is saved as its difference from another.

use serde::{Deserialize, Serialize};

use super::job::{Job, MOST_CHUNKS};
use super::scars::Scars;
use super::weights::{Scales, Weights};
use super::{Due, Load, Site, Watch};
use crate::base::error::{self, BadState};
use crate::base::hash::Hasher;
use crate::data::grid::{ChunkPos, Region};
use crate::data::material::Renumbering;
use crate::operations::statics::{Frozen, SavedFrozen};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SavedLoad<const N: usize> {
    weights: Weights<N>,
    watch: Option<SavedWatch<N>>,
}

#[derive(Serialize, Deserialize)]
struct SavedWatch<const N: usize> {
    /// Against the terrain.
    seen: SavedFrozen<N>,
    /// Against `seen`.
    start: SavedFrozen<N>,
    due: Vec<(ChunkPos<N>, Due)>,
    job: Option<SavedJob<N>>,
    scars: Scars<N>,
}

#[derive(Serialize, Deserialize)]
struct SavedJob<const N: usize> {
    changed: Vec<(ChunkPos<N>, u64)>,
    /// Against the watch's own.
    cells: SavedFrozen<N>,
    start: SavedFrozen<N>,
    started_at: u64,
    allowed: u64,
}

impl<const N: usize> Load<N> {
    pub fn hash(&self, hasher: &mut Hasher) {
        let Self { weights, watch } = self;
        hasher.add(weights);
        let Some(watch) = watch else { return };
        let Watch {
            start,
            seen,
            due,
            job,
            scars,
            setting: _,
            scales: _,
            present: _,
            solids_checked: _,
            all_checked: _,
        } = &**watch;
        hasher.add(&(start.digest(), seen.digest(), due, scars));
        if let Some(Job { changed, cells, start, started_at, allowed, .. }) = job {
            hasher.add(&(changed, cells.digest(), start.digest(), started_at, allowed));
        }
    }

    pub fn save(&self, site: Site<N>) -> SavedLoad<N> {
        let Self { weights, watch } = self;
        let watch = watch.as_deref().map(|watch| {
            let Watch {
                start,
                seen,
                due,
                job,
                scars,
                setting: _,
                scales: _,
                present: _,
                solids_checked: _,
                all_checked: _,
            } = watch;
            let job = job.as_ref().map(|job| SavedJob {
                changed: job.changed.clone(),
                cells: job.cells.save(seen),
                start: job.start.save(start),
                started_at: job.started_at,
                allowed: job.allowed,
            });
            let due = due.iter().map(|(&chunk, &due)| (chunk, due)).collect();
            SavedWatch {
                seen: seen.save(&Frozen::of(site.store, Default::default())),
                start: start.save(seen),
                due,
                job,
                scars: scars.clone(),
            }
        });
        SavedLoad { weights: weights.clone(), watch }
    }

    /// If load `is_on` and nothing of it was saved, the terrain is its own start.
    pub fn restore(saved: SavedLoad<N>, is_on: bool, site: Site<N>, ids: &Renumbering) -> Result<Self, BadState> {
        let SavedLoad { weights, watch } = saved;
        error::possible(weights.is_possible(), "weights")?;
        let mut load = Self { weights, watch: None };
        let Some(SavedWatch { seen, start, due, job, scars }) = watch.filter(|_| is_on) else {
            load.restart(is_on, site);
            return Ok(load);
        };
        let restore = |saved, base: &Frozen<N>| Frozen::restore(saved, base, &site.store.materials, ids);
        let seen = restore(seen, &Frozen::of(site.store, Default::default()))?;
        let mut watch = Watch::new(restore(start, &seen)?, seen, Scales::default(), site);
        // What flows gets a little way past an open side.
        let is_valid = |chunk: ChunkPos<N>| Region::<N>::ALL.in_chunks().grown(2).contains(chunk.0);
        error::possible(due.iter().all(|&(chunk, _)| is_valid(chunk)), "what waits for load")?;
        (watch.due, watch.scars) = (due.into_iter().collect(), scars);
        if let Some(SavedJob { changed, cells, start, started_at, allowed }) = job {
            error::countable(allowed)?;
            error::possible(
                changed.len() <= MOST_CHUNKS && changed.iter().all(|it| is_valid(it.0)),
                "what load is judging",
            )?;
            let cells = [restore(cells, &watch.seen)?, restore(start, &watch.start)?];
            let job = watch.job.insert(Job::new(changed, cells, watch.setting.clone(), started_at));
            job.allowed = allowed;
        }
        load.watch = Some(Box::new(watch));
        Ok(load)
    }
}
