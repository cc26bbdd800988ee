//! The chunks that are awake, spread out as a plane of bits for each material that moves.

use smallvec::SmallVec;

use super::Step;
use super::chemistry::HeldCells;
use super::wake::{AwakeSet, Zone, column_order};
use super::words::{self, Words, band};
use crate::base::threads;
use crate::base::vector::Y;
use crate::data::grid::{Channels, Chunk, ChunkPos, Grid, Layout, Plane, Region, kernels};
use crate::data::material::{ByteSet, Phase, Tally};
use crate::operations::edit::Store;
use crate::operations::ledger::{Accounts, Removal};

/// The material of one plane. Air is always the first, as a gas that never moves by itself.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub byte: u8,
    pub phase: Phase,
    /// Whether it may move sideways in this step.
    pub spreads: bool,
}

pub(super) struct Tile<'a, const N: usize, const W: usize> {
    pub position: ChunkPos<N>,
    /// One for each kind. A solid cell, or a cell behind a wall, is in no plane.
    pub planes: &'a mut [Words<W>],
    /// The places whose cell has had its move in this step.
    pub moved: &'a mut Words<W>,
    /// The places where a cell moved, or could have.
    pub restless: &'a mut Words<W>,
    pub channels: Channels,
    pub changed: bool,
    /// Whether it has a cell that has not moved yet.
    pub has_movers: bool,
    /// The numbers of the tiles that are next along each axis, and of the tile below.
    pub ahead: [Option<usize>; N],
    pub below: Option<usize>,
}

pub(super) struct Tiles<'a, const N: usize, const W: usize> {
    /// From the lightest.
    pub kinds: Vec<Kind>,
    /// In the order of the zones.
    pub all: Vec<Tile<'a, N, W>>,
    /// For each tile, the cells that change places with the next along some axis, and the cells that could.
    pub pairs: &'a mut [[Words<W>; 2]],
}

impl<'a, const N: usize, const W: usize> Tiles<'a, N, W> {
    pub fn gather(
        grid: &Grid<N>,
        zones: &[Zone<N>],
        held: &HeldCells<N>,
        step: &Step<N>,
        arena: &'a mut Vec<u64>,
    ) -> Self {
        let chunks: Vec<_> = zones.iter().map(|zone| grid.chunk(zone.0)).collect();
        let kinds = kinds_in(&chunks, step);
        // A tile has a plane for each kind, one of moved and one of restless cells. Its pairs take two more.
        let per_tile = kinds.len() + 2;
        let count = zones.len();
        arena.resize(arena.len().max((per_tile + 2) * count * W), 0);
        let (planes, pairs) = arena.as_chunks_mut::<W>().0.split_at_mut(per_tile * count);
        let order: Vec<_> = zones.iter().map(|zone| column_order(zone.0)).collect();
        let all = threads::map(step.shared, planes.chunks_mut(per_tile).enumerate(), |(number, planes)| {
            let (position, _) = zones[number];
            let chunk = chunks[number];
            let (planes, [moved, restless]) = planes.split_last_chunk_mut().expect("each tile has two planes more");
            fill(planes, &kinds, chunk, position, &step.flight.room);
            *moved = [0; W];
            *restless = [0; W];
            if let Some(held) = held.get(&position) {
                moved[held.band().range()].copy_from_slice(held.band().words);
            }
            let find = |axis: usize, by: i32| {
                let wanted = column_order(position.step(axis, by));
                if axis == Y {
                    let next = number.wrapping_add_signed(by as isize);
                    (order.get(next) == Some(&wanted)).then_some(next)
                } else {
                    order.binary_search(&wanted).ok()
                }
            };
            Tile {
                position,
                planes,
                moved,
                restless,
                channels: chunk.map(|chunk| chunk.channels().clone()).unwrap_or_default(),
                changed: false,
                has_movers: chunk.is_some_and(|chunk| chunk.planes().iter().any(|plane| plane.phase != Phase::Solid)),
                ahead: std::array::from_fn(|axis| find(axis, 1)),
                below: find(Y, -1),
            }
        });
        Self { kinds, all, pairs: &mut pairs.as_chunks_mut().0[..count] }
    }

    /// Writes the tiles back, without what has gone past an open side.
    pub fn scatter(&mut self, store: &mut Store<N>, step: &Step<N>, awake: &mut AwakeSet<N>) {
        if step.flight.room != step.flight.terrain {
            for tile in self.all.iter_mut().filter(|tile| tile.changed) {
                tile.spill(&self.kinds, step, &mut store.accounts);
            }
        }
        // One material alone is copied back sooner than a thread could be handed it.
        if let [_, Kind { byte, phase, .. }] = self.kinds[..] {
            for tile in &mut self.all {
                awake.add(tile.restless_cells());
                if tile.changed {
                    let cells = &tile.planes[1];
                    let channels = std::mem::take(&mut tile.channels);
                    store.grid.change(tile.position, |chunk| chunk.replace_fluids_by(phase, byte, cells, channels));
                }
            }
            return;
        }
        let mut phases = vec![Phase::Powder, Phase::Liquid, Phase::Gas];
        phases.retain(|&phase| self.kinds[1..].iter().any(|kind| kind.phase == phase));
        let built = threads::map(step.shared, self.all.iter_mut(), |tile| {
            let planes = tile.changed.then(|| {
                SmallVec::<[_; 1]>::from_iter(phases.iter().filter_map(|&phase| tile.plane_of(phase, &self.kinds)))
            });
            (tile.position, tile.restless_cells(), planes, std::mem::take(&mut tile.channels))
        });
        for (position, restless, planes, channels) in built {
            awake.add(restless);
            if let Some(planes) = planes {
                store.grid.change(position, |chunk| chunk.replace_fluids(planes.into_iter(), channels));
            }
        }
    }

    /// A chunk's tile, if it is awake.
    pub fn at(&self, position: ChunkPos<N>) -> Option<&Tile<'a, N, W>> {
        let number = self.all.binary_search_by_key(&column_order(position), |tile| column_order(tile.position));
        number.ok().map(|number| &self.all[number])
    }
}

fn kinds_in<const N: usize>(chunks: &[Option<&Chunk<N>>], step: &Step<N>) -> Vec<Kind> {
    let fluids = chunks.iter().flatten().flat_map(|chunk| chunk.planes()).filter(|plane| plane.phase != Phase::Solid);
    let present: ByteSet = fluids.flat_map(|plane| plane.materials().iter()).chain([0]).collect();
    let kind = |byte| Kind {
        byte,
        phase: step.rules.phase(byte).unwrap_or(Phase::Gas),
        spreads: step.rules.spreads(byte, step.dice.step),
    };
    let mut kinds: Vec<_> = present.iter().map(kind).filter(|kind| kind.phase != Phase::Solid).collect();
    kinds.sort_unstable_by_key(|kind| step.rules.rank(kind.byte));
    kinds
}

#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn fill<const N: usize, const W: usize>(
    planes: &mut [Words<W>],
    kinds: &[Kind],
    chunk: Option<&Chunk<N>>,
    position: ChunkPos<N>,
    room: &Region<N>,
) {
    planes[0] = words::within(position, room);
    for cells in chunk.map_or(&[][..], Chunk::planes).iter().map(Plane::band) {
        kernels::subtract(&mut planes[0][cells.range()], cells.words);
    }
    for (words, kind) in planes.iter_mut().zip(kinds).skip(1) {
        *words = [0; W];
        if let Some(plane) = chunk.and_then(|chunk| chunk.plane(kind.phase)) {
            plane.add_material(kind.byte, words);
        }
    }
}

impl<const N: usize, const W: usize> Tile<'_, N, W> {
    /// Swaps a cell of this tile with a cell of another.
    pub fn swap_across(&mut self, index: usize, other: &mut Self, other_index: usize) {
        for (here, there) in self.planes.iter_mut().zip(&mut *other.planes) {
            let differ = (here[index / 64] >> (index % 64) ^ there[other_index / 64] >> (other_index % 64)) & 1;
            here[index / 64] ^= differ << (index % 64);
            there[other_index / 64] ^= differ << (other_index % 64);
        }
        self.trade_channels(index, other, other_index);
        for (tile, index) in [(self, index), (other, other_index)] {
            tile.moved[index / 64] |= 1 << (index % 64);
            tile.changed = true;
        }
    }

    /// Swaps the channels of two cells, in different tiles, whose materials have just been swapped.
    #[inline]
    pub fn trade_channels(&mut self, index: usize, other: &mut Self, other_index: usize) {
        let (here, there) = (self.channels.get(index), other.channels.get(other_index));
        if here == there {
            return;
        }
        for (tile, index, arriving) in [(self, index, there), (other, other_index, here)] {
            // The channels of air mean nothing, and must not cost a uniform chunk a value for each cell.
            if !band(&tile.planes[0]).contains(index) {
                tile.channels.set(index, arriving, Layout::<N>::CELLS);
            }
        }
    }

    #[inline]
    fn restless_cells(&self) -> Region<N> {
        band(self.restless).bounds::<N>().shifted(self.position.origin())
    }

    fn plane_of(&self, phase: Phase, kinds: &[Kind]) -> Option<Plane<N>> {
        let parts = kinds.iter().zip(&*self.planes).skip(1).filter(|(kind, _)| kind.phase == phase);
        Plane::from_materials(phase, parts.map(|(kind, words)| (kind.byte, &words[..])))
    }

    /// Takes out the cells that are outside the terrain.
    fn spill(&mut self, kinds: &[Kind], step: &Step<N>, accounts: &mut Accounts) {
        let inside: Words<W> = words::within(self.position, &step.flight.terrain);
        let Some((air, planes)) = self.planes.split_first_mut() else { return };
        for (kind, plane) in kinds[1..].iter().zip(planes) {
            for index in band(&words::each::<W>(|at| plane[at] & !inside[at])).indices() {
                if let Some(side) = step.flight.side_passed(&Region::of_cell(self.position.cell(index))) {
                    accounts.remove(Removal::left(side), &Tally::of_cell(kind.byte));
                }
            }
            words::add(air, |at| plane[at] & !inside[at]);
            *plane = words::each(|at| plane[at] & inside[at]);
        }
    }
}
