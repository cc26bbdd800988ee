//! Reactions, decay and hardening.

use super::Twin;
use super::rules::{Cause, PlainConversion, Reactant};
use crate::base::vector::{IVector, X, Y};
use crate::data::grid::{ChunkPos, Layout, Packed, beside, lowest_first};
use crate::data::material::Phase;
use crate::simulation::flow::dice::Roll;

/// A cell's chance to be converted.
struct Attempt<const N: usize> {
    cell: IVector<N>,
    /// The number of the conversion.
    number: usize,
    /// Which of the cell's neighbors is its partner, or zero if it needs none.
    side: usize,
}

impl<const N: usize> Attempt<N> {
    /// Chunks take their turns by x, z and y. Within a chunk it goes by conversion, by side, and from the lowest cell.
    fn turn(&self) -> impl Ord + use<N> {
        let chunk = ChunkPos::of_cell(self.cell).0;
        (chunk[X], chunk.get(2).copied(), chunk[Y], self.number, self.side, lowest_first(self.cell))
    }
}

impl<const N: usize> Twin<'_, N> {
    /// Every cell has its chances by what is around it as the step starts. The winners are then converted in turn.
    pub(super) fn react(&mut self) {
        let mut attempts = Vec::new();
        for &cell in self.cells {
            attempts.extend(self.attempts_of(cell));
        }
        attempts.sort_by_key(Attempt::turn);
        for Attempt { cell, number, side } in attempts {
            let conversion = self.rules.conversions[number];
            if self.rules.clings(&conversion) {
                self.moved.insert(cell);
            }
            let coins = self.dice.coins(Roll::Converting(self.rules.dice_of(number), side), ChunkPos::of_cell(cell));
            if coins.wins(Layout::index(cell), conversion.chance) {
                self.convert(cell, side, conversion);
            }
        }
    }

    fn attempts_of(&self, cell: IVector<N>) -> Vec<Attempt<N>> {
        let byte = self.byte(cell);
        let mut attempts = Vec::new();
        let mut has_fuel = false;
        let is_airy = |cell| self.flight.terrain.contains(cell) && self.is_open(cell);
        let has_air = |cell, reactant: Reactant| !reactant.needs_air || beside(cell).any(is_airy);
        for (number, conversion) in self.rules.conversions.iter().enumerate() {
            if conversion.own.from != byte {
                continue;
            }
            match conversion.cause {
                Cause::Touch(partner) => {
                    for (side, neighbor) in beside(cell).enumerate() {
                        if self.flight.terrain.contains(neighbor)
                            && self.byte(neighbor) == partner.from
                            && has_air(cell, conversion.own)
                            && has_air(neighbor, partner)
                        {
                            attempts.push(Attempt { cell, number, side });
                            has_fuel |= self.rules.clings(conversion);
                        }
                    }
                }
                Cause::Decay if has_fuel => {}
                Cause::Hardening if self.phase(cell - IVector::UP) != Some(Phase::Solid) => {}
                Cause::Decay | Cause::Hardening => attempts.push(Attempt { cell, number, side: 0 }),
            }
        }
        attempts
    }

    /// Converts a cell that has won its chance, unless an earlier winner has changed the cell or its partner.
    fn convert(&mut self, cell: IVector<N>, side: usize, PlainConversion { own, cause, .. }: PlainConversion) {
        if self.byte(cell) != own.from {
            return;
        }
        match cause {
            Cause::Touch(partner) => {
                let neighbor = beside(cell).nth(side).expect("the cell has that side");
                if self.byte(neighbor) == partner.from {
                    self.replace(cell, Packed::plain(own.into));
                    self.replace(neighbor, Packed::plain(partner.into));
                }
            }
            Cause::Decay => self.replace(cell, Packed::plain(own.into)),
            Cause::Hardening => self.harden_column(cell, own.from, own.into),
        }
    }

    /// Hardens a cell and the same material on top of it, up to the first cell that could slide. Colors stay.
    fn harden_column(&mut self, bottom: IVector<N>, from: u8, into: u8) {
        for height in 0.. {
            let cell = bottom + IVector::vertical(height);
            let is_drop = |next| self.is_open_to(from, next) && self.is_open_to(from, next - IVector::UP);
            let can_slide = beside(cell).any(|next| next[Y] == cell[Y] && is_drop(next));
            if self.byte(cell) != from || can_slide {
                return;
            }
            self.replace(cell, Packed { byte: into, ..self.store.grid.packed(cell) });
        }
    }

    /// A cell that keeps its material keeps its color too. A cell that changes does not move in this step.
    fn replace(&mut self, cell: IVector<N>, contents: Packed) {
        if self.byte(cell) != contents.byte {
            self.store.convert(cell, contents);
            self.moved.insert(cell);
        }
    }
}
