//! Moves by one cell: sinking, sliding, drifting and rising.

use super::{AIR, Twin, bit_of};
use crate::base::vector::{IVector, Y};
use crate::data::grid::{ChunkPos, Layout, Packed};
use crate::data::material::Phase;
use crate::simulation::flow::dice::Roll;

impl<const N: usize> Twin<'_, N> {
    /// Powders and liquids sink through anything lighter on the toss of a coin. With no momentum they always enter air.
    pub(super) fn sink(&mut self) {
        for &cell in self.cells {
            let below = cell - IVector::UP;
            let coins = self.dice.coins(Roll::Sinking, ChunkPos::of_cell(cell));
            let goes =
                if self.byte(below) == AIR { !self.flight.has_momentum } else { bit_of(cell, |at| coins.word(at)) };
            if goes
                && self.displaces(cell, below)
                && !self.falling.contains_key(&cell)
                && !self.falling.contains_key(&below)
            {
                self.swap(cell, below);
                self.moved.insert(below);
            }
        }
    }

    /// Two passes along each horizontal axis, and then one upward.
    pub(super) fn swap_pairs(&mut self) {
        let mut pass = 0;
        for &axis in self.dice.axes::<N>() {
            for is_second in [false, true] {
                self.swap_along(pass, axis, is_second);
                pass += 1;
            }
        }
        self.swap_along(pass, Y, self.dice.step % 2 == 1);
    }

    /// Removes what has gone past an open side.
    pub(super) fn spill(&mut self) {
        for cell in self.cells.iter().copied().chain(std::mem::take(&mut self.strays)) {
            if !self.flight.terrain.contains(cell) {
                self.store.convert(cell, Packed::default());
            }
        }
    }

    fn swap_along(&mut self, pass: usize, axis: usize, is_second: bool) {
        let mut pairs = Vec::new();
        for &cell in self.cells {
            let next = cell + IVector::along(axis, 1);
            if self.starts_a_pair(cell, axis, is_second) && (self.goes(cell, next, pass) || self.goes(next, cell, pass))
            {
                pairs.push((cell, next));
            }
        }
        for (cell, next) in pairs {
            self.swap(cell, next);
            self.moved.extend([cell, next]);
            let grains: Vec<_> = [cell, next].into_iter().filter(|&it| self.phase(it) == Some(Phase::Powder)).collect();
            self.slid.extend(grains);
        }
    }

    /// Whether a cell is paired with the next along an axis. The dice say for each layer if its odd cells go first.
    fn starts_a_pair(&self, cell: IVector<N>, axis: usize, is_second: bool) -> bool {
        let layer = cell[Y].rem_euclid(Layout::<N>::EDGE);
        let odd_first = axis != Y && self.dice.odd_first(axis, ChunkPos::of_cell(cell).0[Y]) >> layer & 1 == 1;
        let is_odd = cell[axis] % 2 != 0;
        is_odd == (odd_first != is_second)
    }

    /// Whether what is in `from` moves to `to`, which is the other cell of its pair.
    fn goes(&self, from: IVector<N>, to: IVector<N>, pass: usize) -> bool {
        let is_sideways = from[Y] == to[Y];
        match self.phase(from) {
            None | Some(Phase::Solid) => false,
            _ if self.moved.contains(&from) => false,
            Some(Phase::Gas) if is_sideways => {
                let first = from.min(to);
                let coins = self.dice.coins(Roll::Drifting(pass), ChunkPos::of_cell(first));
                let wind = self.flight.wind.dot((to - from).as_f64());
                let is_blown = bit_of(first, |at| coins.blown(at, wind));
                self.phase(to).is_none()
                    && if is_blown { wind > 0.0 } else { bit_of(first, |at| coins.drifting::<N>(at)) }
            }
            Some(Phase::Gas) => {
                let is_heavier_gas =
                    self.phase(to) == Some(Phase::Gas) && self.rules.is_lighter(self.byte(from), self.byte(to));
                to[Y] > from[Y] && (self.phase(to).is_none() || is_heavier_gas)
            }
            Some(Phase::Powder | Phase::Liquid) => {
                let under = to - IVector::UP;
                is_sideways
                    && self.rules.spreads(self.byte(from), self.dice.step)
                    && self.displaces(from, to)
                    && (self.is_loose(from) || !self.is_open(to))
                    && !(self.falling.contains_key(&to) || self.curtain.contains(&to))
                    && (self.displaces(from, under) || self.moved.contains(&under))
            }
        }
    }

    /// Whether `mover` holds a powder or a liquid that can take the place of what is in `cell`.
    pub(super) fn displaces(&self, mover: IVector<N>, cell: IVector<N>) -> bool {
        match (self.phase(mover), self.phase(cell)) {
            (_, Some(Phase::Solid)) | (Some(Phase::Powder), Some(Phase::Powder)) => false,
            (Some(Phase::Powder | Phase::Liquid), _) => self.rules.is_lighter(self.byte(cell), self.byte(mover)),
            _ => false,
        }
    }
}
