//! What comes of reactions beyond their own two cells: events, and explosions.

use std::collections::VecDeque;

use super::rules::{Conversion, Trigger};
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{Grid, beside};
use crate::data::material::{Materials, Phase, Reaction};

/// The most explosions in a step. The rest of the cells only react, and what they make sets off the next.
const MOST_BLASTS: usize = 8;
/// How far past a blast's radius its charge reacts too. The blast would otherwise scatter the rest, unlit.
const FUSE: f64 = 2.0;

/// How often one reaction happened in one chunk.
pub(crate) struct Reacted<const N: usize> {
    pub reaction: Reaction,
    pub count: u32,
    /// Of the centers of the cells.
    sum: Vector<N>,
}

impl<const N: usize> Reacted<N> {
    pub fn center(&self) -> Vector<N> {
        self.sum / f64::from(self.count)
    }
}

#[derive(Default)]
pub(crate) struct Reactions<const N: usize> {
    pub sums: Vec<Reacted<N>>,
    /// The center and the radius of each explosion, in cells.
    pub blasts: Vec<(Vector<N>, f64)>,
}

impl<const N: usize> Reactions<N> {
    /// Counts a reaction in a cell. `is_first` says that it is the first of its kind in its chunk.
    pub(super) fn count(&mut self, reaction: &Reaction, cell: IVector<N>, is_first: bool) {
        match self.sums.last_mut() {
            Some(last) if !is_first => {
                last.count += 1;
                last.sum += cell.center();
            }
            _ => self.sums.push(Reacted { reaction: *reaction, count: 1, sum: cell.center() }),
        }
    }

    /// Sets off an explosion at a cell, unless another in this step covers that, and returns the one that does.
    pub(super) fn detonate(&mut self, cell: IVector<N>, radius: f64) -> Option<(Vector<N>, f64)> {
        let covering = self.blasts.iter().copied().find(|&(center, radius)| center.distance(cell.center()) <= radius);
        if covering.is_some() || self.blasts.len() == MOST_BLASTS {
            return covering;
        }
        self.blasts.push((cell.center(), radius));
        self.blasts.last().copied()
    }
}

/// Of the two cells of a reaction, the one that is its charge, with its material and what that becomes. It is one that
/// changes, and is no gas.
pub(super) fn charge_of<Cell: Copy>(
    conversion: &Conversion,
    [own, other]: [Cell; 2],
    materials: &Materials,
) -> Option<(Cell, u8, u8)> {
    let Trigger::Touch { partner, into, .. } = conversion.trigger else { return None };
    let is_charge = |&(_, from, into): &(_, u8, u8)| from != into && materials.of(from).phase != Phase::Gas;
    [(other, partner, into), (own, conversion.from, conversion.into)].into_iter().find(is_charge)
}

/// The cells of a charge that are joined to one that has gone off, within the blast and a little past it.
pub(super) fn cells_of_charge<const N: usize>(
    grid: &Grid<N>,
    start: IVector<N>,
    byte: u8,
    (center, radius): (Vector<N>, f64),
) -> Vec<IVector<N>> {
    let mut seen = rustc_hash::FxHashSet::default();
    let (mut pending, mut cells) = (VecDeque::from([start]), Vec::new());
    while let Some(cell) = pending.pop_front() {
        for next in beside(cell).filter(|&next| center.distance(next.center()) <= radius + FUSE) {
            if grid.packed(next).byte == byte && seen.insert(next) {
                pending.push_back(next);
                cells.push(next);
            }
        }
    }
    cells
}
