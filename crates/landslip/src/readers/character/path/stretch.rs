//! A stretch of unbroken floor in 2D. Most jumps would only come down on the floor that they left. The places along a floor
//! share what is known of it, so that this is seen without following each jump.

use std::collections::VecDeque;

use super::places::Places;
use crate::base::vector::{IVector, X, Y};

/// The columns of the last floor to be asked about.
#[derive(Default)]
pub(super) struct Stretch {
    first: i32,
    columns: VecDeque<Column>,
    /// Whether the floor is known to break off on the left, and on the right.
    has_ended: [bool; 2],
}

#[derive(Clone, Copy)]
struct Column {
    floor: i32,
    /// Below this height, nothing but the floor ends a fall.
    ledge: i32,
}

impl<const N: usize> Places<N> {
    /// Whether a jump of some height and length is sure to land nowhere but on the floor that it starts from.
    pub fn is_plain_ahead(&mut self, from: IVector<N>, way: i32, height: i32, length: i32) -> bool {
        let is_known = |stretch: &Stretch| stretch.floor_at(from[X]) == Some(from[Y]);
        if !is_known(&self.stretch) {
            let Some(column) = self.column_beside(from).filter(|it| it.floor == from[Y]) else { return false };
            (self.stretch.first, self.stretch.has_ended) = (from[X], [false; 2]);
            self.stretch.columns.clear();
            self.stretch.columns.push_back(column);
        }
        let end = from[X] + way * length;
        while self.stretch.floor_at(end).is_none() {
            let Stretch { first, columns, .. } = &self.stretch;
            let last = if way > 0 { columns.len() - 1 } else { 0 };
            let (x, floor) = (first + last as i32 + way, columns[last].floor);
            if std::mem::replace(&mut self.stretch.has_ended[usize::from(way > 0)], true) {
                return false;
            }
            let Some(column) = self.column_beside(from.with(X, x).with(Y, floor)) else { return false };
            // Under a platform that a floor steps onto, there is room to fall.
            let lower = from.with(X, if column.floor > floor { x } else { x - way }).with(Y, floor.min(column.floor));
            if (0..(column.floor - floor).abs()).any(|up| self.at(lower + IVector::vertical(up)).free) {
                return false;
            } else if way > 0 {
                self.stretch.columns.push_back(column);
            } else {
                self.stretch.columns.push_front(column);
                self.stretch.first = x;
            }
            self.stretch.has_ended[usize::from(way > 0)] = false;
        }
        let [near, far] = [from[X], end].map(|x| (x - self.stretch.first) as usize);
        let (lowest, highest) = (from[Y] - self.lattice.drop, from[Y] + height);
        let columns = self.stretch.columns.range(near.min(far)..=near.max(far));
        columns.fold(true, |all, column| all & (column.floor >= lowest) & (column.ledge > highest))
    }

    /// The column at a place, if its lowest floor from a step below is within a step, and is safe and not steep.
    fn column_beside(&mut self, place: IVector<N>) -> Option<Column> {
        let step = self.lattice.step;
        let lowest = place - IVector::vertical(step);
        let count = (2 * step + self.lattice.drop + self.lattice.jump[1] + 1).min(128);
        let window = self.window(lowest, count);
        let ends = (window.floored | window.swims | window.risky) & window.free;
        let floor = ends.trailing_zeros() as i32;
        (floor <= 2 * step && (window.risky | window.steep) >> floor & 1 == 0).then(|| Column {
            floor: lowest[Y] + floor,
            ledge: lowest[Y] + count.min((ends & (ends - 1)).trailing_zeros() as i32),
        })
    }
}

impl Stretch {
    #[inline]
    fn floor_at(&self, x: i32) -> Option<i32> {
        self.columns.get(x.wrapping_sub(self.first) as usize).map(|column| column.floor)
    }
}
