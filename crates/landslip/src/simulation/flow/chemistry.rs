//! Cells that turn into other materials: by touch, with time, or by lying still.

use rustc_hash::FxHashMap;

use super::Step;
use super::dice::Purpose;
use super::rules::{Change, Trigger};
use super::wake::{AwakeSet, Zone};
use super::words::{self, Words, band};
use crate::base::threads;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Bits, ChunkPos, Grid, Layout, Packed, Region, Share, sides};
use crate::data::material::Phase;
use crate::operations::edit::Store;

/// The cells that stay where they are in this step.
pub(super) type Held<const N: usize> = FxHashMap<ChunkPos<N>, Bits>;

/// What may happen in one chunk.
struct Found {
    /// The number of a change, the side that its partner is on, and the cell's index.
    winners: Vec<(usize, usize, usize)>,
    /// Every cell that had a chance.
    restless: Bits,
    clinging: Bits,
}

pub(super) fn run<const N: usize, const W: usize>(
    store: &mut Store<N>,
    zones: &[Zone<N>],
    step: &Step<N>,
    awake: &mut AwakeSet<N>,
) -> Held<N> {
    let starters: crate::data::material::ByteSet = step.rules.changes.iter().map(|change| change.from).collect();
    let has_starter = |position: &ChunkPos<N>| {
        store.grid.planes(*position).iter().any(|plane| plane.share(|byte| starters.contains(byte)) != Share::None)
    };
    let chunks = zones.iter().map(|zone| zone.0).filter(has_starter);
    let found = threads::map(step.shared, chunks, |position| (position, find::<N, W>(&store.grid, position, step)));

    let mut held = Held::default();
    for (position, Found { winners, restless, clinging }) in found {
        awake.add(restless.band().bounds().shifted(position.origin()));
        held.entry(position).or_default().add(clinging.band());
        for (number, side, index) in winners {
            apply(store, &step.rules.changes[number], position.cell(index), side, step, |cell| {
                awake.add(Region::of_cell(cell));
                let index = Layout::index(cell);
                held.entry(ChunkPos::of_cell(cell)).or_default().add_cell(index);
            });
        }
    }
    held
}

#[cfg_attr(feature = "simd", multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt")))]
fn find<const N: usize, const W: usize>(grid: &Grid<N>, position: ChunkPos<N>, step: &Step<N>) -> Found {
    let region = grid.region();
    let cells_of =
        |position, passes: &dyn Fn(u8) -> bool| -> Words<W> { words::matching(grid, position, &region, passes) };
    let may_have =
        |position, wanted: u8| wanted == 0 || grid.chunk(position).is_some_and(|chunk| chunk.may_have(wanted));
    let (mut winners, mut restless, mut clinging) = (Vec::new(), [0; W], [0; W]);
    let mut own = (0, [0; W]);
    for (number, change) in step.rules.changes.iter().enumerate().filter(|(_, change)| may_have(position, change.from))
    {
        if own.0 != change.from {
            own = (change.from, cells_of(position, &|byte| byte == change.from));
        }
        // Reactions come first in the list, and a flame that has fuel does not die.
        let unfed: Words<W> = words::each(|at| !clinging[at]);
        let mut draw = |side: usize, partners: &Words<W>| {
            let (candidates, coins): (Words<W>, _) = (
                words::each(|at| own.1[at] & partners[at]),
                step.dice.coins(Purpose::Changing(number, side), position),
            );
            words::add(&mut restless, |at| candidates[at]);
            words::add(&mut clinging, |at| if change.clings { candidates[at] } else { 0 });
            winners.extend(
                band(&candidates)
                    .indices()
                    .filter(|&index| coins.wins(index, change.chance))
                    .map(|index| (number, side, index)),
            );
        };
        match change.trigger {
            Trigger::Time => draw(0, &unfed),
            Trigger::Rest => {
                let firm = [position, position.step(Y, -1)].map(|position| -> Words<W> {
                    let solid = cells_of(position, &|byte| step.rules.phase(byte) == Some(Phase::Solid));
                    let room: Words<W> = words::within(position, &step.flight.room);
                    words::each(|at| solid[at] | !room[at])
                });
                draw(0, &words::beside::<N, W>(&firm[0], &firm[1], 1, -1));
            }
            Trigger::Touch { partner, .. } => {
                let partners_in =
                    |position| may_have(position, partner).then(|| cells_of(position, &|byte| byte == partner));
                let here = partners_in(position);
                for (side, (axis, toward)) in sides::<N>().enumerate() {
                    let there = partners_in(position.step(axis, toward));
                    if here.is_some() || there.is_some() {
                        let [here, there] = [&here, &there].map(|cells| cells.as_ref().unwrap_or(&[0; W]));
                        draw(side, &words::beside::<N, W>(here, there, axis, toward));
                    }
                }
            }
        }
    }
    Found { winners, restless: band(&restless).trimmed().to_bits(), clinging: band(&clinging).trimmed().to_bits() }
}

/// Makes a change, unless an earlier one has taken its cells. `changed` is told of each cell.
pub(super) fn apply<const N: usize>(
    store: &mut Store<N>,
    change: &Change,
    mut cell: IVector<N>,
    side: usize,
    step: &Step<N>,
    mut changed: impl FnMut(IVector<N>),
) {
    let mut convert = |store: &mut Store<N>, cell, contents: Packed| {
        if store.grid.packed(cell).byte != contents.byte {
            store.convert(cell, contents);
            changed(cell);
        }
    };
    let is = |store: &Store<N>, cell, byte| store.grid.packed(cell).byte == byte;
    match change.trigger {
        _ if !is(store, cell, change.from) => {}
        Trigger::Time => convert(store, cell, Packed::plain(change.into)),
        Trigger::Touch { partner, into } => {
            let other = cell + Vector::along(side / 2, [-1, 1][side % 2]);
            if is(store, other, partner) {
                convert(store, cell, Packed::plain(change.into));
                convert(store, other, Packed::plain(into));
            }
        }
        // It sets from firm ground upward, so what it becomes is held, however deep it lies.
        Trigger::Rest => {
            while is(store, cell, change.from) && !can_slide(&store.grid, cell, change.from, step) {
                convert(store, cell, Packed { byte: change.into, ..store.grid.packed(cell) });
                cell[Y] += 1;
            }
        }
    }
}

fn can_slide<const N: usize>(grid: &Grid<N>, cell: IVector<N>, byte: u8, step: &Step<N>) -> bool {
    let is_open = |cell| step.flight.has_room(grid, cell) && step.rules.gives_way(grid.packed(cell).byte, byte);
    let mut beside =
        sides::<N>().filter(|&(axis, _)| axis != Y).map(|(axis, toward)| cell + Vector::along(axis, toward));
    beside.any(|cell| is_open(cell) && is_open(cell - IVector::UP))
}
