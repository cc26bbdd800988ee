//! The level under a crowd of floating pieces that leaves no open surface.
//!
//! The liquid bears all that is over it. So the level is where the surface would be if the pieces, and the puddles on them,
//! were turned into their weight of liquid (isostasy). Read so, a mound of pieces spreads and a clump that is deep rises.

use smallvec::SmallVec;

use crate::base::vector::{IVector, Y, horizontal_axes};
use crate::data::grid::Layout;
use crate::simulation::filling::{Filling, Fillings};

/// How far to each side the columns are that are weighed, in 2D and in 3D. None is more than a chunk away.
const COLUMNS: [&[i32]; 2] = [&[11, 31, 58], &[9, 26]];
/// A column ends at this many cells of air. Fewer are a crack between two pieces.
const OPEN_AIR: i32 = 4;
/// Liquid that lies on a crowd is a puddle up to this depth. More means that the crowd is under the level.
const PUDDLE: i32 = 3;
/// No column is weighed further than this over the top of what floats.
const HEADROOM: i32 = 12;

pub(super) struct Crowd {
    pub liquid: u8,
    /// The density of the pieces over the liquid's. The imprint does not say whose it is, so all are taken to be alike.
    pub share: f64,
    /// Those of what floats.
    pub bottom: i32,
    pub top: i32,
}

impl Crowd {
    /// `None` if the liquid around a cell of it bears no piece.
    pub fn level<const N: usize>(&self, cells: &mut Fillings<N>, start: IVector<N>) -> Option<f64> {
        let (mut sum, mut count) = (self.weigh(cells, start)?, 1.0);
        for way in horizontal_axes::<N>().flat_map(|axis| [-1, 1].map(|toward| IVector::along(axis, toward))) {
            for level in COLUMNS[N - 2].iter().map_while(|&far| self.weigh(cells, start + way * far)) {
                (sum, count) = (sum + level, count + 1.0);
            }
        }
        Some(sum / count)
    }

    /// The level of one column, or `None` if it has ground or a roof in the way.
    fn weigh<const N: usize>(&self, cells: &mut Fillings<N>, start: IVector<N>) -> Option<f64> {
        let (mut height, mut has_passed_a_piece) = (start[Y], false);
        // Down to the liquid that is under the pieces, and past any that lies on them.
        loop {
            let cell = start.with(Y, height);
            match cells.at(cell) {
                Filling::Liquid(liquid) if liquid == self.liquid => {
                    let mut under = (1..=OPEN_AIR).map(|down| cells.at(cell - IVector::vertical(down)));
                    if has_passed_a_piece || !under.any(|it| it == Filling::Piece) {
                        break;
                    }
                }
                Filling::Piece => has_passed_a_piece = true,
                Filling::Air | Filling::Liquid(_) => {}
                Filling::Powder(_) | Filling::Wall => return None,
            }
            height -= 1;
            if height < deepest::<N>(self.bottom) {
                return None;
            }
        }
        // The height of the liquid under the pieces, that of each of their cells, and the depth of what lies on them.
        let (mut surface, mut pieces, mut puddle, mut air) = (height, SmallVec::<[i32; 64]>::new(), 0, 0);
        while air < OPEN_AIR && height < self.top + HEADROOM {
            match cells.at(start.with(Y, height)) {
                Filling::Liquid(liquid) if liquid == self.liquid && pieces.is_empty() => {
                    (surface, air) = (surface + 1, 0)
                }
                Filling::Liquid(liquid) if liquid == self.liquid => (puddle, air) = (puddle + 1, 0),
                Filling::Piece => {
                    pieces.push(height);
                    (puddle, air) = (0, 0);
                }
                Filling::Air | Filling::Liquid(_) | Filling::Powder(_) => air += 1,
                Filling::Wall if air > 0 => break,
                Filling::Wall => return None,
            }
            height += 1;
        }
        let Some(&lowest) = pieces.first() else { return Some(surface.into()) };
        let sunk = self.share * pieces.len() as f64;
        let last = (sunk as usize).min(pieces.len() - 1);
        let draft = f64::from(pieces[last] - lowest) + sunk - last as f64;
        Some(f64::from(surface + (puddle - PUDDLE).max(0)) + draft)
    }
}

/// The lowest that a crowd is searched. With what is read from there, that is less than a chunk under the piece.
fn deepest<const N: usize>(bottom: i32) -> i32 {
    bottom - (Layout::<N>::EDGE - 8)
}

/// The first liquid under a cell of a crowd and under a piece's `bottom`, if only pieces and the cracks between them are in the way.
pub(super) fn liquid_under<const N: usize>(
    cells: &mut Fillings<N>,
    start: IVector<N>,
    bottom: i32,
) -> Option<(IVector<N>, u8)> {
    let mut air = 0;
    for cell in (deepest::<N>(bottom)..start[Y]).rev().map(|y| start.with(Y, y)) {
        match cells.at(cell) {
            Filling::Liquid(liquid) if cell[Y] < bottom => return Some((cell, liquid)),
            Filling::Liquid(_) | Filling::Piece => air = 0,
            Filling::Air if air < 2 * OPEN_AIR => air += 1,
            Filling::Air | Filling::Powder(_) | Filling::Wall => break,
        }
    }
    None
}
