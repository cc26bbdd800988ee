//! Each body of liquid moves its highest cells to the lowest places that it can reach.

use std::collections::BTreeSet;

use super::Twin;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Packed, beside, lowest_first};
use crate::data::material::Phase;
use crate::simulation::flow::dice::Roll;

/// How many cells a liquid runs along the ground in one step.
const RUN: usize = 6;

impl<const N: usize> Twin<'_, N> {
    /// All bodies are planned first. The moves are made from the lowest cell, each if its place is still open.
    pub(super) fn level(&mut self) {
        let mut moves = Vec::new();
        for body in self.bodies() {
            let liquid = self.byte(body[0]);
            if self.rules.spreads(liquid, self.dice.step) {
                moves.extend(self.moves_of(&body, liquid).into_iter().map(|(from, to)| (from, to, liquid)));
            }
        }
        moves.sort_by_key(|&(from, ..)| lowest_first(from));
        for (from, to, liquid) in moves {
            if !self.is_open_to(liquid, to) {
                continue;
            }
            if self.flight.terrain.contains(to) {
                self.swap(from, to);
            } else {
                self.store.convert(from, Packed::default());
            }
        }
    }

    /// The groups of joined cells of one liquid that have not moved in this step.
    fn bodies(&self) -> Vec<Vec<IVector<N>>> {
        let is_still_liquid =
            |cell: &IVector<N>| self.phase(*cell) == Some(Phase::Liquid) && !self.moved.contains(cell);
        let mut unseen: BTreeSet<_> = self.cells.iter().copied().filter(is_still_liquid).collect();
        let mut bodies = Vec::new();
        while let Some(start) = unseen.pop_first() {
            let mut body = Vec::new();
            let mut pending = vec![start];
            while let Some(cell) = pending.pop() {
                body.push(cell);
                for next in beside(cell) {
                    if self.byte(next) == self.byte(start) && unseen.remove(&next) {
                        pending.push(next);
                    }
                }
            }
            bodies.push(body);
        }
        bodies
    }

    /// Pairs up to half of the top cells that could go lower with places, each lower than its cell.
    fn moves_of(&self, body: &[IVector<N>], liquid: u8) -> Vec<(IVector<N>, IVector<N>)> {
        let mut tops: Vec<_> = body.iter().copied().filter(|&cell| self.byte(cell + IVector::UP) != liquid).collect();
        let places: BTreeSet<_> = body.iter().flat_map(|&cell| self.places_from(cell, liquid)).collect();
        let mut places = Vec::from_iter(places);
        let Some(lowest) = places.iter().map(|place| place[Y]).min() else { return Vec::new() };
        tops.retain(|top| top[Y] > lowest);
        let Some(highest) = tops.iter().map(|top| top[Y]).max() else { return Vec::new() };
        places.retain(|place| place[Y] < highest);

        // The lowest places are filled first, and of those the nearest to the tops.
        let middle = mean(&tops);
        self.sort(&mut places, |place| (place[Y], squared_distance_across(place, middle)));
        places.truncate(tops.len().div_ceil(2));
        // The highest tops go first, and of those the furthest from the places.
        let middle = mean(&places);
        self.sort(&mut tops, |top| (-top[Y], -squared_distance_across(top, middle)));
        tops.into_iter().zip(places).filter(|(top, place)| top[Y] > place[Y]).collect()
    }

    /// Sorts cells by a key, and those with equal keys by chance.
    fn sort(&self, cells: &mut [IVector<N>], key: impl Fn(IVector<N>) -> (i32, f64)) {
        let full_key = |cell| (key(cell), self.dice.stream(Roll::Levelling).at(cell).next());
        cells.sort_by(|&a, &b| full_key(a).partial_cmp(&full_key(b)).expect("distances are numbers"));
    }

    /// The places that one cell of a body can press its liquid to: straight up, or out along the ground.
    fn places_from(&self, cell: IVector<N>, liquid: u8) -> Vec<IVector<N>> {
        let mut places = Vec::new();
        if self.is_open_to(liquid, cell + IVector::UP) {
            places.push(cell + IVector::UP);
        }
        for next in beside(cell).filter(|next| next[Y] == cell[Y]) {
            let is_more_of_the_body = self.byte(next) == liquid && !self.moved.contains(&next);
            if !is_more_of_the_body {
                places.extend(self.places_along(cell, next - cell, liquid));
            }
        }
        places
    }

    /// A run passes through more of the liquid, and then along the ground and down steps of one cell. It ends over the
    /// brink of a deeper drop, which is a place only if the run has been on the ground.
    fn places_along(&self, mut cell: IVector<N>, way: IVector<N>, liquid: u8) -> Vec<IVector<N>> {
        let mut places = Vec::new();
        for _ in 0..RUN {
            cell += way;
            if places.is_empty() && self.byte(cell) == liquid {
                continue;
            }
            if !self.is_open_to(liquid, cell) {
                break;
            }
            if self.is_open_to(liquid, cell - IVector::UP) {
                cell -= IVector::UP;
            }
            let is_falling = self.is_open_to(liquid, cell - IVector::UP);
            if !is_falling || !places.is_empty() {
                places.push(cell);
            }
            if is_falling || !self.flight.terrain.contains(cell) {
                break;
            }
        }
        places
    }
}

fn mean<const N: usize>(cells: &[IVector<N>]) -> Vector<N> {
    cells.iter().fold(Vector::ZERO, |sum, cell| sum + cell.as_f64()) / cells.len() as f64
}

fn squared_distance_across<const N: usize>(cell: IVector<N>, point: Vector<N>) -> f64 {
    (cell.as_f64() - point).horizontal().length_squared()
}
