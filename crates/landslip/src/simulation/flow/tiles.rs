//! The chunks that are awake, spread out as planes of bits. The [legend](super::legend) says what each plane holds.

use smallvec::SmallVec;

use super::Step;
use super::chemistry::HeldCells;
use super::legend::{AIR, Kind, Legend, is_less};
use super::wake::{AwakeSet, Zone, column_order};
use super::words::{self, Words, band};
use crate::base::threads;
use crate::base::vector::Y;
use crate::data::grid::{Bits, Channels, Chunk, ChunkPos, Grid, Layout, Packed, Plane, Region, kernels};
use crate::data::material::Phase;
use crate::operations::edit::Store;
use crate::operations::ledger::{Accounts, Removal};

pub(super) struct Tile<'a, const N: usize, const W: usize> {
    pub position: ChunkPos<N>,
    pub planes: &'a mut [Words<W>],
    /// The places whose cell has had its move in this step.
    pub moved: &'a mut Words<W>,
    /// The places where a cell moved, or could have.
    pub restless: &'a mut Words<W>,
    /// The cells that are in free fall, or `None` if there are none.
    pub falling: Option<&'a Words<W>>,
    /// Where those are kept.
    pub room_for_falling: Option<&'a mut Words<W>>,
    /// The open cells that a fast cell in this tile or the next is coming down through, or `None` if they do not matter.
    pub curtain: Option<&'a Words<W>>,
    pub room_for_curtain: Option<&'a mut Words<W>>,
    /// With momentum, the grains that have slid sideways in this step.
    pub slid: Bits,
    pub channels: Channels,
    pub changed: bool,
    /// Whether it has a cell that may still move.
    pub has_movers: bool,
    /// Whether its liquids slide and fall as grains do, and do not move as waves.
    pub has_loose_liquid: bool,
    /// Whether it had grains at rest as the step began, and whether some that fall may be held back by such.
    pub has_resting_grains: bool,
    pub has_braked_grains: bool,
    /// The numbers of the tiles that are next along each axis, and of the tile below.
    pub ahead: [Option<usize>; N],
    pub below: Option<usize>,
}

pub(super) struct Tiles<'a, const N: usize, const W: usize> {
    pub legend: Legend,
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
        let chunks: SmallVec<[_; 4]> = zones.iter().map(|zone| grid.chunk(zone.0)).collect();
        let legend = Legend::of(&chunks, step);
        // A tile has planes of moved, of restless and of falling cells too, and its curtain. Its pairs take two more.
        let per_tile = legend.plane_count() + 4;
        let count = zones.len();
        arena.resize(arena.len().max((per_tile + 2) * count * W), 0);
        let (planes, pairs) = arena.as_chunks_mut::<W>().0.split_at_mut(per_tile * count);
        let order: SmallVec<[_; 4]> = zones.iter().map(|zone| column_order(zone.0)).collect();
        let all = threads::map(step.shared, planes.chunks_mut(per_tile).enumerate(), |(number, planes)| {
            let (position, _) = zones[number];
            let chunk = chunks[number];
            let (planes, [moved, restless, falling, curtain]) =
                planes.split_last_chunk_mut().expect("each tile has four planes more");
            fill(planes, &legend, chunk, position, &step.flight.room);
            let imprint = grid.imprint(position);
            kernels::subtract(&mut planes[AIR][imprint.range()], imprint.words);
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
                falling: None,
                room_for_falling: Some(falling),
                curtain: None,
                room_for_curtain: Some(curtain),
                slid: Bits::default(),
                channels: chunk.map(|chunk| chunk.channels().clone()).unwrap_or_default(),
                changed: false,
                has_movers: chunk.is_some_and(|chunk| chunk.planes().iter().any(|plane| plane.phase != Phase::Solid)),
                has_loose_liquid: !step.flight.has_momentum,
                has_resting_grains: false,
                has_braked_grains: false,
                ahead: std::array::from_fn(|axis| find(axis, 1)),
                below: find(Y, -1),
            }
        });
        Self { legend, all, pairs: &mut pairs.as_chunks_mut().0[..count] }
    }

    /// Writes the tiles back, without what has gone past an open side.
    pub fn scatter(&mut self, store: &mut Store<N>, step: &Step<N>, awake: &mut AwakeSet<N>) {
        if step.flight.room != step.flight.terrain {
            for tile in self.all.iter_mut().filter(|tile| tile.changed) {
                tile.spill(&self.legend, step, &mut store.accounts);
            }
        }
        // One material alone is copied back sooner than a thread could be handed it.
        if let [Kind { byte, phase, .. }] = self.legend.kinds[..] {
            for tile in &mut self.all {
                awake.add(tile.restless_cells());
                if tile.changed {
                    let channels = std::mem::take(&mut tile.channels);
                    let cells = tile.plane(self.legend.plane_of(phase));
                    store.grid.change(tile.position, |chunk| chunk.replace_fluids_by(phase, byte, cells, channels));
                }
            }
            return;
        }
        let built = threads::map(step.shared, self.all.iter_mut(), |tile| {
            let phases = [Phase::Powder, Phase::Liquid, Phase::Gas].into_iter();
            let planes = tile
                .changed
                .then(|| SmallVec::<[_; 1]>::from_iter(phases.filter_map(|phase| plane_of(tile, phase, &self.legend))));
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

#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn fill<const N: usize, const W: usize>(
    planes: &mut [Words<W>],
    legend: &Legend,
    chunk: Option<&Chunk<N>>,
    position: ChunkPos<N>,
    room: &Region<N>,
) {
    planes[AIR] = words::within(position, room);
    planes[AIR + 1..].as_flattened_mut().fill(0);
    for own in chunk.map_or(&[][..], Chunk::planes) {
        let cells = own.band();
        kernels::subtract(&mut planes[AIR][cells.range()], cells.words);
        if own.phase == Phase::Solid {
            continue;
        }
        if let ([_], Some(plane), None) = (&legend.kinds[..], legend.plane_of(own.phase), legend.stiff) {
            planes[plane][cells.range()].copy_from_slice(cells.words);
            continue;
        }
        for (byte, rank) in own.materials().iter().filter_map(|byte| Some((byte, legend.rank_of(byte)?))) {
            let mut cells = [0; W];
            own.add_material(byte, &mut cells);
            for plane in legend.planes_with(rank) {
                words::add(&mut planes[plane], |at| cells[at]);
            }
        }
    }
}

/// A tile's cells of one phase, as a chunk keeps them.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn plane_of<const N: usize, const W: usize>(tile: &Tile<N, W>, phase: Phase, legend: &Legend) -> Option<Plane<N>> {
    let cells = &tile.planes[legend.plane_of(phase)?];
    let mut of_phase = legend.kinds.iter().filter(|kind| kind.phase == phase);
    if let (Some(only), None) = (of_phase.next(), of_phase.next()) {
        return Plane::from_materials(phase, [(only.byte, &cells[..])].into_iter());
    }
    let parts = tile.by_material(cells, legend);
    Plane::from_materials(phase, parts.iter().map(|(byte, cells)| (*byte, &cells[..])))
}

impl<const N: usize, const W: usize> Tile<'_, N, W> {
    /// One of the legend's planes. One that the legend lacks is empty.
    #[inline(always)]
    pub fn plane(&self, plane: Option<usize>) -> &Words<W> {
        plane.map_or(&[0; W], |plane| &self.planes[plane])
    }

    #[inline(always)]
    pub fn falling(&self) -> &Words<W> {
        self.falling.unwrap_or(&[0; W])
    }

    /// Splits some of the tile's moving cells by material. The cost follows the materials that they have.
    #[inline(always)]
    fn by_material(&self, cells: &Words<W>, legend: &Legend) -> Vec<(u8, Words<W>)> {
        let mut parts = Vec::new();
        if words::any::<W>(|at| cells[at]) {
            parts.push((0, *cells));
        }
        for (bit, plane) in self.planes[legend.ranks.clone()].iter().enumerate() {
            for number in 0..parts.len() {
                let (rank, cells) = &mut parts[number];
                if !words::any::<W>(|at| cells[at] & !plane[at]) {
                    *rank |= 1 << bit;
                } else if words::any::<W>(|at| cells[at] & plane[at]) {
                    let with_bit = (*rank | 1 << bit, words::each(|at| cells[at] & plane[at]));
                    *cells = words::each(|at| cells[at] & !plane[at]);
                    parts.push(with_bit);
                }
            }
        }
        for (rank, _) in &mut parts {
            *rank = legend.kinds[usize::from(*rank)].byte;
        }
        parts
    }

    /// The cells of one liquid.
    #[inline(always)]
    pub fn cells_of(&self, liquid: u8, legend: &Legend) -> Words<W> {
        let Some(rank) = legend.rank_of(liquid) else { return [0; W] };
        let mut cells = *self.plane(legend.liquid);
        for (bit, plane) in self.planes[legend.ranks.clone()].iter().enumerate() {
            let wanted = (rank as u64 >> bit & 1).wrapping_neg();
            cells = words::each(|at| cells[at] & !(plane[at] ^ wanted));
        }
        cells
    }

    /// The cells of air, of gas, and of the liquids among the first `lighter` kinds.
    #[inline(always)]
    pub fn open_to(&self, lighter: usize, legend: &Legend) -> Words<W> {
        let mut cells = [0; W];
        for (bit, plane) in self.planes[legend.ranks.clone()].iter().enumerate() {
            let limit = (lighter as u64 >> bit & 1).wrapping_neg();
            cells = words::each(|at| is_less(plane[at], limit, cells[at]));
        }
        let all = u64::from(lighter == legend.kinds.len()).wrapping_neg();
        let [liquid, gas] = [legend.liquid, legend.gas].map(|plane| self.plane(plane));
        words::each(|at| self.planes[AIR][at] | gas[at] | (liquid[at] & (cells[at] | all)))
    }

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

    /// Swaps some cells of the word `at` with the same cells of a word of the tile under this one.
    #[inline(always)]
    pub fn swap_down(&mut self, at: usize, under: &mut Self, under_at: usize, cells: u64) {
        for (upper, lower) in self.planes.iter_mut().zip(&mut *under.planes) {
            let differ = (upper[at] ^ lower[under_at]) & cells;
            upper[at] ^= differ;
            lower[under_at] ^= differ;
        }
        self.changed = true;
        under.changed = true;
        if !self.channels.trade_word(at, &mut under.channels, under_at, cells) {
            for bit in kernels::ones(cells) {
                self.trade_channels(at * 64 + bit, under, under_at * 64 + bit);
            }
        }
    }

    /// Swaps the channels of two cells, in different tiles, whose materials have just been swapped.
    #[inline]
    fn trade_channels(&mut self, index: usize, other: &mut Self, other_index: usize) {
        let (here, there) = (self.channels.get(index), other.channels.get(other_index));
        if here == there {
            return;
        }
        for (tile, index, arriving) in [(self, index, there), (other, other_index, here)] {
            // The channels of air mean nothing, and must not cost a uniform chunk a value for each cell.
            if !band(&tile.planes[AIR]).contains(index) {
                tile.channels.set(index, arriving, Layout::<N>::CELLS);
            }
        }
    }

    #[inline]
    fn restless_cells(&self) -> Region<N> {
        band(self.restless).bounds::<N>().shifted(self.position.origin())
    }

    /// Takes out the cells that are outside the terrain.
    fn spill(&mut self, legend: &Legend, step: &Step<N>, accounts: &mut Accounts) {
        if step.flight.terrain.encloses(&self.position.region()) {
            return;
        }
        let inside: Words<W> = words::within(self.position, &step.flight.terrain);
        let [powder, liquid, gas] = [legend.powder, legend.liquid, legend.gas].map(|plane| self.plane(plane));
        let outside: Words<W> = words::each(|at| (powder[at] | liquid[at] | gas[at]) & !inside[at]);
        let mut parts = self.by_material(&outside, legend);
        parts.sort_unstable_by_key(|&(byte, _)| step.rules.rank(byte));
        for (byte, cells) in &parts {
            for index in band(cells).indices() {
                let cell = self.position.cell(index);
                if let Some(side) = step.flight.side_passed(&Region::of_cell(cell)) {
                    let contents = Packed { byte: *byte, channels: self.channels.get(index) };
                    accounts.remove_cell(Removal::left(side), cell, contents);
                }
            }
        }
        words::add(&mut self.planes[AIR], |at| outside[at]);
        for plane in &mut self.planes[AIR + 1..] {
            *plane = words::each(|at| plane[at] & inside[at]);
        }
    }
}
