//! The rules of flow a cell at a time, over the whole terrain, with nothing asleep. The fast path has to give the same
//! cells. The two share only their dice, so a mistake in either shows as a difference.
//!
//! With momentum it covers what moves single cells. Waves and avalanches are tested against physics, in `tests/engine`.

mod chemistry;
mod fall;
mod level;
mod moves;
mod rules;
mod scenes;

use std::collections::BTreeSet;

use super::dice::Dice;
use crate::base::vector::IVector;
use crate::data::grid::{ChunkPos, Layout};
use crate::data::material::Phase;
use crate::operations::edit::Store;
use crate::simulation::flight::Flight;
use fall::Falling;
use rules::PlainRules;

const AIR: u8 = 0;

/// One step of flow.
struct Twin<'a, const N: usize> {
    store: &'a mut Store<N>,
    rules: &'a PlainRules<'a>,
    dice: Dice,
    flight: &'a Flight<N>,
    /// The terrain, and as far past its open sides as a cell can get in a step, from the lowest cell.
    cells: &'a [IVector<N>],
    /// The places whose cell has had its move in this step, or is held where it is.
    moved: BTreeSet<IVector<N>>,
    falling: Falling<N>,
    churned: BTreeSet<ChunkPos<N>>,
    /// The cells that a fall is coming down through.
    curtain: BTreeSet<IVector<N>>,
    /// Where grains have slid to.
    slid: BTreeSet<IVector<N>>,
    /// Where cells have fallen to, outside the terrain.
    strays: Vec<IVector<N>>,
}

impl<const N: usize> Twin<'_, N> {
    /// Returns what is falling afterward.
    fn run(mut self) -> Falling<N> {
        self.react();
        if self.flight.has_momentum {
            self.fall_freely();
        }
        self.sink();
        self.swap_pairs();
        if self.flight.has_momentum {
            self.roll_off();
            self.spill();
        } else {
            self.spill();
            self.level();
        }
        self.falling
    }

    fn byte(&self, cell: IVector<N>) -> u8 {
        self.store.grid.packed(cell).byte
    }

    /// `None` for air. What is behind a wall counts as solid.
    fn phase(&self, cell: IVector<N>) -> Option<Phase> {
        if self.flight.room.contains(cell) { self.rules.phase(self.byte(cell)) } else { Some(Phase::Solid) }
    }

    /// Whether a liquid's pressure can put it in a cell: one of air, of gas or of a lighter liquid.
    fn is_open_to(&self, liquid: u8, cell: IVector<N>) -> bool {
        match self.phase(cell) {
            None | Some(Phase::Gas | Phase::Liquid) => self.rules.is_lighter(self.byte(cell), liquid),
            Some(Phase::Solid | Phase::Powder) => false,
        }
    }

    fn swap(&mut self, a: IVector<N>, b: IVector<N>) {
        for (cell, contents) in [(a, self.store.grid.packed(b)), (b, self.store.grid.packed(a))] {
            self.store.grid.put(cell, self.store.materials.of(contents.byte).phase, contents);
        }
    }
}

/// A cell's bit among the words of its chunk.
fn bit_of<const N: usize>(cell: IVector<N>, word: impl Fn(usize) -> u64) -> bool {
    let index = Layout::index(cell);
    word(index / 64) >> (index % 64) & 1 == 1
}
