//! Cells that turn into other materials: by touch, with time, or by lying still.

use rustc_hash::FxHashMap;

use super::Step;
use super::dice::Roll;
use super::rules::{Conversion, Trigger};
use super::wake::{AwakeSet, Zone};
use super::words::{self, Words, band};
use crate::base::threads;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Bits, ChunkPos, Grid, Layout, Packed, Region, Share, sides};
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

pub(super) fn run<const N: usize, const W: usize>(
    store: &mut Store<N>,
    zones: &[Zone<N>],
    step: &Step<N>,
    awake: &mut AwakeSet<N>,
) -> HeldCells<N> {
    let starters: ByteSet = step.rules.conversions.iter().map(|conversion| conversion.from).collect();
    let has_starter = |position: &ChunkPos<N>| {
        store.grid.planes(*position).iter().any(|plane| plane.share(|byte| starters.contains(byte)) != Share::None)
    };
    let chunks = zones.iter().map(|&(position, _)| position).filter(has_starter);
    let found = threads::map(step.shared, chunks, |position| (position, find::<N, W>(&store.grid, position, step)));

    let mut held = HeldCells::default();
    for (position, Found { winners, restless, clinging }) in found {
        awake.add(restless.band().bounds().shifted(position.origin()));
        held.entry(position).or_default().add(clinging.band());
        for Winner { conversion, side, index } in winners {
            apply(store, &step.rules.conversions[conversion], position.cell(index), side, step, |cell| {
                awake.add(Region::of_cell(cell));
                held.entry(ChunkPos::of_cell(cell)).or_default().add_cell(Layout::index(cell));
            });
        }
    }
    held
}

/// Rolls the dice for each cell of a chunk that has what one of its conversions needs.
#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn find<const N: usize, const W: usize>(grid: &Grid<N>, position: ChunkPos<N>, step: &Step<N>) -> Found<Bits> {
    let mut found = Found { winners: Vec::new(), restless: [0; W], clinging: [0; W] };
    // Conversions of one material often follow each other, so its cells are kept from one to the next.
    let (mut own_byte, mut own) = (0, [0; W]);
    for (number, conversion) in step.rules.conversions.iter().enumerate() {
        if !may_have(grid, position, conversion.from) {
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
            Trigger::Touch { partner, .. } => {
                let here = cells_of(grid, position, partner);
                for (side, (axis, toward)) in sides::<N>().enumerate() {
                    let there = cells_of(grid, position.step(axis, toward), partner);
                    if here.is_some() || there.is_some() {
                        let [here, there] = [&here, &there].map(|cells| cells.as_ref().unwrap_or(&[0; W]));
                        let touching = words::beside::<N, W>(here, there, axis, toward);
                        found.roll(&words::each(|at| own[at] & touching[at]), number, side, position, step);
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
        let Conversion { chance, clings, .. } = step.rules.conversions[number];
        words::add(&mut self.restless, |at| candidates[at]);
        if clings {
            words::add(&mut self.clinging, |at| candidates[at]);
        }
        let coins = step.dice.coins(Roll::Converting(number, side), position);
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

/// Converts a cell, unless an earlier winner has taken the cell or its partner. `changed` is told of each new cell.
fn apply<const N: usize>(
    store: &mut Store<N>,
    conversion: &Conversion,
    mut cell: IVector<N>,
    side: usize,
    step: &Step<N>,
    mut changed: impl FnMut(IVector<N>),
) {
    let holds = |store: &Store<N>, cell, byte| store.grid.packed(cell).byte == byte;
    let mut convert = |store: &mut Store<N>, cell, contents: Packed| {
        if !holds(store, cell, contents.byte) {
            store.convert(cell, contents);
            changed(cell);
        }
    };
    if !holds(store, cell, conversion.from) {
        return;
    }
    match conversion.trigger {
        Trigger::Time => convert(store, cell, Packed::plain(conversion.into)),
        Trigger::Touch { partner, into } => {
            let other = cell + Vector::along(side / 2, [-1, 1][side % 2]);
            if holds(store, other, partner) {
                convert(store, cell, Packed::plain(conversion.into));
                convert(store, other, Packed::plain(into));
            }
        }
        // A column sets from firm ground upward, so the solid that it becomes is held, however deep the column is.
        Trigger::Rest => {
            while holds(store, cell, conversion.from) && !can_slide(&store.grid, cell, conversion.from, step) {
                convert(store, cell, Packed { byte: conversion.into, ..store.grid.packed(cell) });
                cell += IVector::UP;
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
