//! Which chunks an eye may see.
//!
//! A line of sight never turns back along an axis, and goes from chunk to chunk only where their pockets of air meet. A
//! flood from the eye's chunk that keeps to both rules reaches every chunk that such a line does.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::eyes::{Eye, Outlook};
use crate::data::grid::{ChunkPos, kernels, sides};
use crate::operations::mesh::{OPEN_AIR, Pocket, Pockets};

/// The most chunks that a look floods. The nearest come first, and the meshes of the others stay in the meantime.
const MOST_VISITS: usize = 2048;

#[derive(Debug, Default)]
pub(super) struct Sight {
    /// For each eye, the chunks that the flood has come up against.
    reached: Vec<FxHashMap<ChunkPos<3>, Reached>>,
    /// The chunks that the flood has yet to go on from, each with its eye.
    pending: VecDeque<(usize, ChunkPos<3>)>,
}

#[derive(Debug, Default)]
struct Reached {
    pockets: Option<Pockets>,
    /// A bit for each pocket that the flood has got into.
    flooded: u64,
    is_start: bool,
    is_pending: bool,
}

impl Reached {
    fn flooded(&self) -> impl Iterator<Item = &Pocket> {
        let pockets = self.pockets.as_deref().unwrap_or_default();
        kernels::ones(self.flooded).filter_map(|number| pockets.get(number))
    }
}

/// Within a chunk of the eye a line may turn back, so that what the eye will see from the next chunk is ready.
fn may_step(eye: &Eye, from: ChunkPos<3>, (axis, step): (usize, i32)) -> bool {
    (from.0[axis] - eye.chunk.0[axis]) * step >= -1
}

impl Sight {
    pub fn restart(&mut self, outlook: &Outlook) {
        self.pending.clear();
        self.reached.resize_with(outlook.eyes.len(), FxHashMap::default);
        for (number, (eye, reached)) in outlook.eyes.iter().zip(&mut self.reached).enumerate() {
            reached.clear();
            let Some(room) = outlook.room else { continue };
            // From outside, every line of sight comes in through the air around the cells.
            let start =
                ChunkPos(std::array::from_fn(|axis| eye.chunk.0[axis].clamp(room.min[axis], room.max[axis] - 1)));
            reached.insert(start, Reached { is_start: true, ..Reached::default() });
            self.pending.push_back((number, start));
        }
    }

    pub fn is_done(&self) -> bool {
        self.pending.is_empty()
    }

    pub fn reaches(&self, chunk: ChunkPos<3>) -> bool {
        self.reached.iter().any(|reached| reached.contains_key(&chunk))
    }

    /// Looks again at a chunk whose pockets have changed. What it no longer leads to stays in sight until the next restart.
    pub fn resume_at(&mut self, chunk: ChunkPos<3>) {
        for (number, reached) in self.reached.iter_mut().enumerate() {
            if reached.get_mut(&chunk).is_some_and(|it| !std::mem::replace(&mut it.is_pending, true)) {
                self.pending.push_front((number, chunk));
            }
        }
    }

    /// Floods as far as `pockets` are known, and asks for those of each chunk that it reaches.
    pub fn spread(&mut self, outlook: &Outlook, mut pockets: impl FnMut(ChunkPos<3>) -> Option<Pockets>) {
        let Some(room) = outlook.room else { return };
        for _ in 0..MOST_VISITS {
            let Some((number, chunk)) = self.pending.pop_front() else { return };
            let (eye, reached) = (&outlook.eyes[number], &mut self.reached[number]);
            let mut new = Reached { pockets: pockets(chunk), is_start: reached[&chunk].is_start, ..Reached::default() };
            if new.is_start || (eye.is_buried && eye.range(chunk) < outlook.horizon() / 4.0) {
                (new.pockets, new.flooded) = (Some(OPEN_AIR.clone()), 1);
            } else {
                new.flooded = flooded_pockets(new.pockets.as_deref().unwrap_or_default(), chunk, eye, reached);
            }
            let ways_out = new.flooded().fold(0, |all, pocket| all | pocket.sides);
            let is_as_before = |old: &Reached| old.flooded == new.flooded && old.pockets == new.pockets;
            let has_changed = !is_as_before(&reached[&chunk]);
            reached.insert(chunk, new);

            for (_, way) in sides::<3>().enumerate().filter(|&(side, _)| has_changed && ways_out >> side & 1 == 1) {
                let next = chunk.step(way.0, way.1);
                if may_step(eye, chunk, way)
                    && room.contains(next.0)
                    && eye.range(next) <= outlook.horizon()
                    && !std::mem::replace(&mut reached.entry(next).or_default().is_pending, true)
                {
                    self.pending.push_back((number, next));
                }
            }
        }
    }
}

/// A bit for each of a chunk's pockets that the flood comes into from a neighbor.
fn flooded_pockets(
    pockets: &[Pocket],
    chunk: ChunkPos<3>,
    eye: &Eye,
    reached: &FxHashMap<ChunkPos<3>, Reached>,
) -> u64 {
    // Near the eye the flood can go round in a ring, and would chase its own tail if it could also ebb.
    let mut flooded =
        reached.get(&chunk).filter(|old| old.pockets.as_deref() == Some(pockets)).map_or(0, |old| old.flooded);
    for (side, (axis, step)) in sides::<3>().enumerate() {
        let from = chunk.step(axis, step);
        if flooded == kernels::low_bits(pockets.len() as u32) || !may_step(eye, from, (axis, -step)) {
            continue;
        }
        for other in reached.get(&from).into_iter().flat_map(Reached::flooded) {
            for (number, _) in pockets.iter().enumerate().filter(|(_, pocket)| pocket.meets(side, other)) {
                flooded |= 1 << number;
            }
        }
    }
    flooded
}
