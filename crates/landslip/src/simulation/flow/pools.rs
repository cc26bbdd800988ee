//! Finds the bodies of liquid that are not level.
//!
//! A body is the joined cells of one liquid that did not move in this step, so a falling stream
//! joins nothing. What each chunk knows of its part is kept for as long as it sleeps.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::tiles::Tiles;
use super::wake::{AwakeSet, Zone};
use super::words::{self, Words, band};
use super::{Step, level};
use crate::base::shared::Shared;
use crate::base::threads;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Band, Bits, ChunkPos, Components, Grid, Labelled, Layout, Region, sides};
use crate::data::material::Phase;

/// The still cells of one liquid in one chunk.
struct Pool<const N: usize> {
    liquid: u8,
    cells: Bits,
    components: Components<N>,
    /// For each component.
    shores: Vec<Shore<N>>,
}

#[derive(Clone, Default)]
struct Shore<const N: usize> {
    /// Its cells that have none of the liquid above them, from the lowest.
    tops: SmallVec<[IVector<N>; 2]>,
    /// Where it could go, from the lowest.
    places: SmallVec<[IVector<N>; 4]>,
    /// Whether it reaches a side of its chunk, and so may be only part of a body.
    borders: bool,
}

impl<const N: usize> Shore<N> {
    fn is_uneven(&self) -> bool {
        self.tops.last().zip(self.places.first()).is_some_and(|(top, place)| top[Y] > place[Y])
    }
}

impl<const N: usize> Pool<N> {
    fn labelled(&self) -> Labelled<'_, N> {
        Labelled { cells: self.cells.band(), components: &self.components }
    }
}

#[derive(Clone, Default)]
pub(super) struct Pools<const N: usize> {
    known: Shared<FxHashMap<ChunkPos<N>, Vec<Arc<Pool<N>>>>>,
}

/// A component of the pool in a chunk.
type Node<const N: usize> = (ChunkPos<N>, Arc<Pool<N>>, u16);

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
        let stirred = zones.iter().filter(|(position, zone)| {
            let in_zone = |cells: Band| !cells.within(Layout::words_of(&position.clip(zone))).is_empty();
            grid.chunk(*position)
                .and_then(|chunk| chunk.plane(Phase::Liquid))
                .is_some_and(|plane| in_zone(plane.band()))
                || self.known.get(position).is_some_and(|pools| pools.iter().any(|pool| in_zone(pool.cells.band())))
        });
        let fresh =
            threads::map(step.shared, stirred, |&(position, _)| (position, survey(grid, position, tiles, step)));
        let mut starts: Vec<Node<N>> = Vec::new();
        for (position, pools) in fresh {
            for pool in &pools {
                let unsettled = (0..).zip(&pool.shores).filter(|(_, shore)| shore.borders || shore.is_uneven());
                starts.extend(unsettled.map(|(component, _)| (position, pool.clone(), component)));
            }
            self.known.insert(position, pools);
        }

        let (mut seen, mut transfers) = (FxHashSet::default(), Vec::new());
        for start in starts {
            if seen.insert((start.0, start.1.liquid, start.2)) {
                let body = self.explore(start, &mut seen, grid, tiles, step);
                transfers
                    .extend(plan_body(&body, step, awake).into_iter().map(|transfer| (transfer, body[0].1.liquid)));
            }
        }
        transfers
    }

    fn explore<const W: usize>(
        &mut self,
        start: Node<N>,
        seen: &mut FxHashSet<(ChunkPos<N>, u8, u16)>,
        grid: &Grid<N>,
        tiles: &Tiles<N, W>,
        step: &Step<N>,
    ) -> Vec<Node<N>> {
        let (mut body, mut explored) = (vec![start], 0);
        while let Some((position, pool, component)) = body.get(explored).cloned() {
            explored += 1;
            for (axis, toward) in sides::<N>().filter(|_| pool.shores[usize::from(component)].borders) {
                let next = position.step(axis, toward);
                if grid.chunk(next).is_none_or(|chunk| !chunk.may_have(pool.liquid)) {
                    continue;
                }
                let pools = self.known.entry(next).or_insert_with(|| survey(grid, next, tiles, step));
                let Some(other) = pools.iter().find(|other| other.liquid == pool.liquid) else { continue };
                pool.labelled().each_link(component, other.labelled(), axis, toward, |linked| {
                    if seen.insert((next, pool.liquid, linked)) {
                        body.push((next, other.clone(), linked));
                    }
                });
            }
        }
        body
    }
}

fn plan_body<const N: usize>(body: &[Node<N>], step: &Step<N>, awake: &mut AwakeSet<N>) -> Vec<level::Transfer<N>> {
    let shores = || body.iter().map(|(_, pool, component)| &pool.shores[usize::from(*component)]);
    let highest = shores().filter_map(|shore| shore.tops.last()).max_by_key(|cell| cell[Y]);
    let lowest = shores().filter_map(|shore| shore.places.first()).min_by_key(|cell| cell[Y]);
    let Some((&highest, &lowest)) = highest.zip(lowest).filter(|(highest, lowest)| highest[Y] > lowest[Y]) else {
        return Vec::new();
    };
    awake.add(Region::of_cell(highest));
    if !step.rules.spreads(body[0].1.liquid, step.dice.step) {
        return Vec::new();
    }
    let tops = shores().flat_map(|shore| shore.tops.iter().rev().take_while(|cell| cell[Y] > lowest[Y]));
    let places = shores().flat_map(|shore| shore.places.iter().take_while(|cell| cell[Y] < highest[Y]));
    level::plan(tops.copied(), places.copied(), step)
}

/// The cells of a chunk whose material passes. Its tile has them sorted already.
#[inline(always)]
fn matching<const N: usize, const W: usize>(
    grid: &Grid<N>,
    position: ChunkPos<N>,
    tiles: &Tiles<N, W>,
    step: &Step<N>,
    passes: impl Fn(u8) -> bool,
) -> Words<W> {
    let Some(tile) = tiles.at(position) else {
        return words::matching(grid, position, &step.flight.room, passes);
    };
    let mut cells = [0; W];
    for (_, plane) in tiles.kinds.iter().zip(&*tile.planes).filter(|(kind, _)| passes(kind.byte)) {
        words::add(&mut cells, |at| plane[at]);
    }
    cells
}

fn survey<const N: usize, const W: usize>(
    grid: &Grid<N>,
    position: ChunkPos<N>,
    tiles: &Tiles<N, W>,
    step: &Step<N>,
) -> Vec<Arc<Pool<N>>> {
    let liquids = grid.chunk(position).and_then(|chunk| chunk.plane(Phase::Liquid)).map(|plane| plane.materials());
    liquids
        .unwrap_or_default()
        .iter()
        .filter_map(|liquid| pool_of(liquid, grid, position, tiles, step))
        .map(Arc::new)
        .collect()
}

#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn pool_of<const N: usize, const W: usize>(
    liquid: u8,
    grid: &Grid<N>,
    position: ChunkPos<N>,
    tiles: &Tiles<N, W>,
    step: &Step<N>,
) -> Option<Pool<N>> {
    let same = |position| matching(grid, position, tiles, step, |byte| byte == liquid);
    let open = |position| matching(grid, position, tiles, step, |byte| step.rules.gives_way(byte, liquid));
    let (all, moved) = (same(position), tiles.at(position).map_or(&[0; W], |tile| &*tile.moved));
    let still: Words<W> = words::each(|at| all[at] & !moved[at]);
    if !words::any::<W>(|at| still[at]) {
        return None;
    }
    let components = Components::of(band(&still));
    let labelled = Labelled { cells: band(&still), components: &components };
    let mut shores = vec![Shore::default(); components.list().len()];
    let inner: Words<W> = words::within(position, &position.region().grown(-1));
    labelled.each_within(band(&words::each::<W>(|at| !inner[at])), |component| {
        shores[usize::from(component)].borders = true
    });

    let covered = words::beside::<N, W>(&all, &same(position.step(Y, 1)), 1, 1);
    for index in band(&words::each::<W>(|at| still[at] & !covered[at])).indices() {
        shores[usize::from(labelled.at(index))].tops.push(position.cell(index));
    }
    let open_here = open(position);
    let is_same = |cell| match ChunkPos::of_cell(cell) == position {
        true => band(&all).contains(Layout::index(cell)),
        false => grid.packed(cell).byte == liquid,
    };
    let is_open = |cell| match ChunkPos::of_cell(cell) == position {
        true => band(&open_here).contains(Layout::index(cell)),
        false => step.flight.has_room(grid, cell) && step.rules.gives_way(grid.packed(cell).byte, liquid),
    };
    // What runs down the face of a body must not stop it from spreading at its foot.
    let mut level_here = open_here;
    words::add(&mut level_here, |at| all[at] & moved[at]);
    for (axis, toward) in sides::<N>().filter(|&side| side != (Y, -1)) {
        let (next, mut facing) = (position.step(axis, toward), [0; W]);
        let mut beyond = [0; W];
        if band(&still).meets_box(&position.clip(&next.region().grown(1))) {
            beyond = open(next);
            if let Some(tile) = tiles.at(next).filter(|_| axis != Y) {
                let kinds = tiles.kinds.iter().zip(&*tile.planes).filter(|(kind, _)| kind.byte == liquid);
                kinds.for_each(|(_, all)| words::add(&mut beyond, |at| all[at] & tile.moved[at]));
            }
        }
        let here = if axis == Y { &open_here } else { &level_here };
        if toward > 0 {
            words::ahead::<N, W>(&mut facing, here, &beyond, axis)
        } else {
            words::behind::<N, W>(&mut facing, here, &beyond, axis)
        }
        (0..W).for_each(|at| facing[at] &= still[at]);
        for index in band(&facing).trimmed().indices() {
            let (cell, way) = (position.cell(index), Vector::along(axis, toward));
            let mut place = |place| shores[usize::from(labelled.at(index))].places.push(place);
            if axis == Y {
                place(cell + way)
            } else {
                level::run_out(cell, way, &grid.region(), is_open, is_same, place)
            }
        }
    }
    shores.iter_mut().for_each(|shore| shore.places.sort_unstable_by_key(|cell| cell[Y]));
    Some(Pool { liquid, cells: band(&still).trimmed().to_bits(), components, shores })
}
