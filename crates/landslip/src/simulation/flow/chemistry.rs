//! Cells that turn into other materials: by touch, with time, or by lying still.

use rustc_hash::FxHashMap;

use super::Step;
use super::dice::Roll;
use super::reacting::{self, Reactions};
use super::rules::{Conversion, Trigger};
use super::wake::{AwakeSet, Zone};
use super::words::{self, Words, band};
use crate::base::threads;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Bits, ChunkPos, Grid, Layout, Packed, Plane, Region, Share, beside, kernels, sides};
use crate::data::material::{ByteSet, Phase};
use crate::operations::edit::Store;

/// The cells that stay where they are in this step.
pub(super) type HeldCells<const N: usize> = FxHashMap<ChunkPos<N>, Bits>;

/// A cell that has won its chance to be converted.
struct Winner {
    /// The number of the conversion in the rules.
    conversion: usize,
    /// The number of the side that its partner is on, or zero if it needs none.
    side: usize,
    index: usize,
}

/// What may happen in one chunk. The cells are whole planes while they are sought, and [`Bits`] afterward.
struct Found<Cells> {
    winners: Vec<Winner>,
    /// Every cell that had a chance.
    restless: Cells,
    /// The gas that stays on its fuel.
    clinging: Cells,
}

/// `held` are the cells that pieces have just made, or that cling to them.
pub(super) fn run<const N: usize, const W: usize>(
    store: &mut Store<N>,
    zones: &[Zone<N>],
    step: &Step<N>,
    awake: &mut AwakeSet<N>,
    reactions: &mut Reactions<N>,
    mut held: HeldCells<N>,
) -> HeldCells<N> {
    for (position, cells) in &held {
        awake.add(cells.band().bounds().shifted(position.origin()));
    }
    // Two cells that touch and could react are both awake.
    let planes = zones.iter().flat_map(|zone| store.grid.planes(zone.0));
    let present = planes.fold(ByteSet::from_iter([0]), |all, plane| all.union(plane.materials()));
    let starters = step.rules.starters_among(present);
    if starters == ByteSet::EMPTY {
        return held;
    }
    let has_starter = |position: &ChunkPos<N>| {
        store.grid.planes(*position).iter().any(|plane| plane.share(|byte| starters.contains(byte)) != Share::None)
    };
    let chunks = zones.iter().map(|&(position, _)| position).filter(has_starter);
    let found = threads::map(step.shared, chunks, |position| {
        (position, find::<N, W>(&store.grid, position, held.get(&position), step))
    });

    for (position, Found { winners, restless, clinging }) in found {
        awake.add(restless.band().bounds().shifted(position.origin()));
        held.entry(position).or_default().add(clinging.band());
        let mut converter = Converter { store, step, awake, held: &mut held, reactions, last_counted: None };
        for Winner { conversion, side, index } in winners {
            converter.apply(conversion, position.cell(index), side);
        }
    }
    held
}

/// Rolls the dice for each cell of a chunk that has what one of its conversions needs.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn find<const N: usize, const W: usize>(
    grid: &Grid<N>,
    position: ChunkPos<N>,
    held: Option<&Bits>,
    step: &Step<N>,
) -> Found<Bits> {
    let mut found = Found { winners: Vec::new(), restless: [0; W], clinging: [0; W] };
    if let Some(held) = held.map(Bits::band) {
        found.clinging[held.range()].copy_from_slice(held.words);
    }
    // Conversions of one material often follow each other, so its cells are kept from one to the next.
    let (mut own_byte, mut own) = (0, [0; W]);
    let present_in = |position| grid.planes(position).iter().flat_map(|plane| plane.materials().iter());
    let present: ByteSet = present_in(position).collect();
    let next_chunks = sides::<N>().map(|(axis, toward)| position.step(axis, toward));
    let near: ByteSet = next_chunks.flat_map(present_in).chain(present.iter()).chain([0]).collect();
    let mut aired = None;
    for (number, conversion) in step.rules.conversions.iter().enumerate() {
        let has_partner = !matches!(conversion.trigger, Trigger::Touch { partner, .. } if !near.contains(partner));
        if !(present.contains(conversion.from) && has_partner) {
            continue;
        }
        if own_byte != conversion.from {
            own_byte = conversion.from;
            own = words::matching(grid, position, &grid.region(), |byte| byte == own_byte);
        }
        match conversion.trigger {
            Trigger::Time => {
                // Reactions come first in the list, and a flame that has fuel does not die.
                let unfed = words::each(|at| own[at] & !found.clinging[at]);
                found.roll(&unfed, number, 0, position, step);
            }
            Trigger::Rest => {
                let here = firm_cells(grid, position, step);
                let under = firm_cells(grid, position.step(Y, -1), step);
                let on_firm_ground = words::beside::<N, W>(&here, &under, Y, -1);
                found.roll(&words::each(|at| own[at] & on_firm_ground[at]), number, 0, position, step);
            }
            Trigger::Touch { partner, needs_air, .. } => {
                let [own_aired, partner_aired] =
                    needs_air.map(|it| it.then(|| *aired.get_or_insert_with(|| aired_cells(grid, position))));
                let own = own_aired.map_or(own, |aired: Words<W>| words::each(|at| own[at] & aired[at]));
                let mut here = cells_of(grid, position, partner);
                if let (Some(here), Some(aired)) = (&mut here, partner_aired) {
                    *here = words::each(|at| here[at] & aired[at]);
                }
                for (side, (axis, toward)) in sides::<N>().enumerate() {
                    let there = cells_of(grid, position.step(axis, toward), partner);
                    if here.is_some() || there.is_some() {
                        let [here, there] = [&here, &there].map(|cells| cells.as_ref().unwrap_or(&[0; W]));
                        let touching = words::beside::<N, W>(here, there, axis, toward);
                        let mut touching = words::each(|at| own[at] & touching[at]);
                        if partner_aired.is_some() {
                            keep_aired_across::<N, W>(&mut touching, grid, position, axis, toward);
                        }
                        found.roll(&touching, number, side, position, step);
                    }
                }
            }
        }
    }
    Found {
        winners: found.winners,
        restless: band(&found.restless).trimmed().to_bits(),
        clinging: band(&found.clinging).trimmed().to_bits(),
    }
}

impl<const W: usize> Found<Words<W>> {
    /// Gives each of `candidates` its chance of the conversion with this number.
    #[inline(always)]
    fn roll<const N: usize>(
        &mut self,
        candidates: &Words<W>,
        number: usize,
        side: usize,
        position: ChunkPos<N>,
        step: &Step<N>,
    ) {
        let Conversion { chance, clings, dice, .. } = step.rules.conversions[number];
        words::add(&mut self.restless, |at| candidates[at]);
        if clings {
            words::add(&mut self.clinging, |at| candidates[at]);
        }
        let coins = step.dice.coins(Roll::Converting(dice, side), position);
        let lucky = band(candidates).indices().filter(|&index| coins.wins(index, chance));
        self.winners.extend(lucky.map(|index| Winner { conversion: number, side, index }));
    }
}

/// False only if a chunk has no cell of a material. Any chunk may have air.
#[inline(always)]
fn may_have<const N: usize>(grid: &Grid<N>, position: ChunkPos<N>, byte: u8) -> bool {
    byte == 0 || grid.chunk(position).is_some_and(|chunk| chunk.may_have(byte))
}

/// A chunk's cells of one material, or `None` if it is sure to have none.
#[inline(always)]
fn cells_of<const N: usize, const W: usize>(grid: &Grid<N>, position: ChunkPos<N>, wanted: u8) -> Option<Words<W>> {
    if !may_have(grid, position, wanted) {
        return None;
    }
    Some(words::matching(grid, position, &grid.region(), |byte| byte == wanted))
}

/// A chunk's cells that are solid, or behind a wall.
#[inline(always)]
fn firm_cells<const N: usize, const W: usize>(grid: &Grid<N>, position: ChunkPos<N>, step: &Step<N>) -> Words<W> {
    let is_solid = |byte| step.rules.phase(byte) == Some(Phase::Solid);
    let solid: Words<W> = words::matching(grid, position, &grid.region(), is_solid);
    let room: Words<W> = words::within(position, &step.flight.room);
    words::each(|at| solid[at] | !room[at])
}

/// The cells of a chunk that share a face with air or a gas.
#[inline(always)]
fn aired_cells<const N: usize, const W: usize>(grid: &Grid<N>, position: ChunkPos<N>) -> Words<W> {
    let airy = |position: ChunkPos<N>| {
        let mut cells: Words<W> =
            if grid.is_loaded(position) { words::within(position, &grid.region()) } else { [0; W] };
        for filled in grid
            .planes(position)
            .iter()
            .filter(|plane| plane.phase != Phase::Gas)
            .map(Plane::band)
            .chain([grid.imprint(position)])
        {
            kernels::subtract(&mut cells[filled.range()], filled.words);
        }
        cells
    };
    let (here, mut aired) = (airy(position), [0; W]);
    for (axis, toward) in sides::<N>() {
        let beside = words::beside::<N, W>(&here, &airy(position.step(axis, toward)), axis, toward);
        words::add(&mut aired, |at| beside[at]);
    }
    aired
}

/// Drops those of `cells` whose partner is in the next chunk and touches no air or gas.
#[inline(always)]
fn keep_aired_across<const N: usize, const W: usize>(
    cells: &mut Words<W>,
    grid: &Grid<N>,
    position: ChunkPos<N>,
    axis: usize,
    toward: i32,
) {
    let face = words::beside::<N, W>(&[0; W], &[u64::MAX; W], axis, toward);
    let is_airy = |cell| grid.is_open(cell) && matches!(grid.phase_at(cell), None | Some(Phase::Gas));
    for index in band(&words::each::<W>(|at| cells[at] & face[at])).indices() {
        if !beside(position.cell(index) + Vector::along(axis, toward)).any(is_airy) {
            cells[index / 64] &= !(1 << (index % 64));
        }
    }
}

/// Converts the winners of one chunk.
struct Converter<'a, const N: usize> {
    store: &'a mut Store<N>,
    step: &'a Step<'a, N>,
    awake: &'a mut AwakeSet<N>,
    held: &'a mut HeldCells<N>,
    reactions: &'a mut Reactions<N>,
    /// The number of the last conversion that was counted as a reaction.
    last_counted: Option<usize>,
}

impl<const N: usize> Converter<'_, N> {
    fn holds(&self, cell: IVector<N>, byte: u8) -> bool {
        self.store.grid.packed(cell).byte == byte
    }

    fn convert(&mut self, cell: IVector<N>, contents: Packed) {
        if !self.holds(cell, contents.byte) {
            self.store.convert(cell, contents);
            self.awake.add(Region::of_cell(cell));
            self.held.entry(ChunkPos::of_cell(cell)).or_default().add_cell(Layout::index(cell));
        }
    }

    /// Converts a cell, unless an earlier winner has taken the cell or its partner.
    fn apply(&mut self, number: usize, mut cell: IVector<N>, side: usize) {
        let conversion = &self.step.rules.conversions[number];
        if !self.holds(cell, conversion.from) {
            return;
        }
        match conversion.trigger {
            Trigger::Time => self.convert(cell, Packed::plain(conversion.into)),
            Trigger::Touch { partner, into, .. } => {
                let other = cell + Vector::along(side / 2, [-1, 1][side % 2]);
                if self.holds(other, partner) {
                    self.convert(cell, Packed::plain(conversion.into));
                    self.convert(other, Packed::plain(into));
                    self.follow_up(number, [cell, other]);
                }
            }
            // A column sets from firm ground upward, so the solid that it becomes is held, however deep the column is.
            Trigger::Rest => {
                while self.holds(cell, conversion.from)
                    && !can_slide(&self.store.grid, cell, conversion.from, self.step)
                {
                    self.convert(cell, Packed { byte: conversion.into, ..self.store.grid.packed(cell) });
                    cell += IVector::UP;
                }
            }
        }
    }

    /// Counts a reaction between two cells, and sets off its blast.
    fn follow_up(&mut self, number: usize, cells: [IVector<N>; 2]) {
        let conversion = &self.step.rules.conversions[number];
        let Some(reaction) = &conversion.reaction else { return };
        self.reactions.count(reaction, cells[0], self.last_counted.replace(number) != Some(number));
        if reaction.blast == 0.0 {
            return;
        }
        let charge = reacting::charge_of(conversion, cells, &self.store.materials);
        if let Some(blast) = self.reactions.detonate(charge.map_or(cells[0], |(cell, ..)| cell), reaction.blast)
            && let Some((start, byte, into)) = charge
        {
            for cell in reacting::cells_of_charge(&self.store.grid, start, byte, blast) {
                self.convert(cell, Packed::plain(into));
            }
        }
    }
}

/// Whether there is a drop beside a cell that its material could slide down.
fn can_slide<const N: usize>(grid: &Grid<N>, cell: IVector<N>, byte: u8, step: &Step<N>) -> bool {
    let is_open = |cell| step.flight.has_room(grid, cell) && step.rules.gives_way(grid.packed(cell).byte, byte);
    let mut beside =
        sides::<N>().filter(|&(axis, _)| axis != Y).map(|(axis, toward)| cell + Vector::along(axis, toward));
    beside.any(|cell| is_open(cell) && is_open(cell - IVector::UP))
}
