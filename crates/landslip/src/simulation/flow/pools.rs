//! Finds the bodies of liquid that are not level.
//!
//! A body is the joined cells of one liquid that did not move in this step, so a falling stream
//! joins nothing. A chunk's pools are kept for as long as the chunk sleeps.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::survey::{Pool, Shore, Surveyor};
use super::tiles::Tiles;
use super::wake::{AwakeSet, Zone};
use super::{Step, level};
use crate::base::shared::Shared;
use crate::base::threads;
use crate::base::vector::Y;
use crate::data::grid::{Band, ChunkPos, Grid, Layout, Region, sides};
use crate::data::material::Phase;

#[derive(Clone, Default)]
pub(super) struct Pools<const N: usize> {
    known: Shared<FxHashMap<ChunkPos<N>, Vec<Arc<Pool<N>>>>>,
}

/// One component of a chunk's pool, which is all or part of a body.
#[derive(Clone)]
struct PoolPart<const N: usize> {
    position: ChunkPos<N>,
    pool: Arc<Pool<N>>,
    component: u16,
}

impl<const N: usize> PoolPart<N> {
    fn shore(&self) -> &Shore<N> {
        &self.pool.shores[usize::from(self.component)]
    }
}

/// The chunk, the liquid and the component of each part that has been put in a body.
type SeenParts<const N: usize> = FxHashSet<(ChunkPos<N>, u8, u16)>;

impl<const N: usize> Pools<N> {
    pub fn forget(&mut self, chunk: ChunkPos<N>) {
        self.known.remove(&chunk);
    }

    /// The transfers, each with its liquid, that bring every body in a zone nearer to level.
    pub fn plan<const W: usize>(
        &mut self,
        grid: &Grid<N>,
        zones: &[Zone<N>],
        tiles: &Tiles<N, W>,
        step: &Step<N>,
        awake: &mut AwakeSet<N>,
    ) -> Vec<(level::Transfer<N>, u8)> {
        let surveyor = Surveyor { grid, tiles, step };
        let mut seen = SeenParts::default();
        let mut transfers = Vec::new();
        for start in self.survey_zones(zones, surveyor) {
            let liquid = start.pool.liquid;
            if seen.insert((start.position, liquid, start.component)) {
                let body = self.explore(start, &mut seen, surveyor);
                transfers.extend(plan_body(&body, step, awake).into_iter().map(|transfer| (transfer, liquid)));
            }
        }
        transfers
    }

    /// Finds the pools of the zones afresh, and returns the parts whose bodies may not be level.
    fn survey_zones<const W: usize>(&mut self, zones: &[Zone<N>], surveyor: Surveyor<N, W>) -> Vec<PoolPart<N>> {
        let wet = zones.iter().filter(|zone| self.has_or_had_liquid(surveyor.grid, zone));
        let fresh = threads::map(surveyor.step.shared, wet, |&(position, _)| (position, surveyor.pools_in(position)));
        let mut unsettled = Vec::new();
        for (position, pools) in fresh {
            for pool in &pools {
                for (component, shore) in (0..).zip(&pool.shores) {
                    if shore.borders || shore.is_uneven() {
                        unsettled.push(PoolPart { position, pool: pool.clone(), component });
                    }
                }
            }
            self.known.insert(position, pools);
        }
        unsettled
    }

    /// Whether the layers of a zone have liquid, or had a pool when their chunk was last surveyed.
    fn has_or_had_liquid(&self, grid: &Grid<N>, (position, zone): &Zone<N>) -> bool {
        let in_zone = |cells: Band| !cells.within(Layout::words_of(&position.clip(zone))).is_empty();
        let liquid = grid.chunk(*position).and_then(|chunk| chunk.plane(Phase::Liquid));
        liquid.is_some_and(|plane| in_zone(plane.band()))
            || self.known.get(position).is_some_and(|pools| pools.iter().any(|pool| in_zone(pool.cells.band())))
    }

    /// All the parts of the body that `start` is in.
    fn explore<const W: usize>(
        &mut self,
        start: PoolPart<N>,
        seen: &mut SeenParts<N>,
        surveyor: Surveyor<N, W>,
    ) -> Vec<PoolPart<N>> {
        let liquid = start.pool.liquid;
        let mut body = vec![start];
        let mut explored = 0;
        while let Some(part) = body.get(explored).cloned() {
            explored += 1;
            if !part.shore().borders {
                continue;
            }
            for (axis, toward) in sides::<N>() {
                let next = part.position.step(axis, toward);
                if surveyor.grid.chunk(next).is_none_or(|chunk| !chunk.may_have(liquid)) {
                    continue;
                }
                let pools = self.known.entry(next).or_insert_with(|| surveyor.pools_in(next));
                let Some(other) = pools.iter().find(|other| other.liquid == liquid) else { continue };
                part.pool.labelled().each_link(part.component, other.labelled(), axis, toward, |component| {
                    if seen.insert((next, liquid, component)) {
                        body.push(PoolPart { position: next, pool: other.clone(), component });
                    }
                });
            }
        }
        body
    }
}

/// The transfers of one body. A body that is not level stays awake, even in a step in which its liquid does not spread.
fn plan_body<const N: usize>(body: &[PoolPart<N>], step: &Step<N>, awake: &mut AwakeSet<N>) -> Vec<level::Transfer<N>> {
    let shores = || body.iter().map(PoolPart::shore);
    let highest = shores().filter_map(|shore| shore.tops.last()).max_by_key(|cell| cell[Y]);
    let lowest = shores().filter_map(|shore| shore.places.first()).min_by_key(|cell| cell[Y]);
    let Some((&highest, &lowest)) = highest.zip(lowest).filter(|(highest, lowest)| highest[Y] > lowest[Y]) else {
        return Vec::new();
    };
    awake.add(Region::of_cell(highest));
    if !step.rules.spreads(body[0].pool.liquid, step.dice.step) {
        return Vec::new();
    }
    let tops = shores().flat_map(|shore| shore.tops.iter().rev().take_while(|cell| cell[Y] > lowest[Y]));
    let places = shores().flat_map(|shore| shore.places.iter().take_while(|cell| cell[Y] < highest[Y]));
    level::plan(tops.copied(), places.copied(), level::Source::Furthest, step)
}
