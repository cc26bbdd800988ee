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
    /// The highest place that is free and safe all the way down to the floor.
    ceiling: i32,
    /// Below this height, nothing but the floor ends a fall.
    ledge: i32,
}

/// A jump that has passed so many columns. It is in the air at any height above the floor of the last, up to its top.
#[derive(Clone, Copy)]
pub(super) struct Flight {
    pub distance: usize,
    pub floor: i32,
    pub top: i32,
}

impl Stretch {
    /// Takes a jump on for as long as it can land nowhere but on the floor that it starts from. It is `None` if that is to its end.
    pub fn fly_over<const N: usize>(
        &mut self,
        places: &mut Places<N>,
        from: IVector<N>,
        way: i32,
        arc: usize,
        mut flight: Flight,
    ) -> Option<Flight> {
        if self.floor_at(from[X]) != Some(from[Y]) {
            let Some(column) = Column::beside(places, from).filter(|it| it.floor == from[Y]) else {
                return Some(flight);
            };
            (self.first, self.has_ended) = (from[X], [false; 2]);
            self.columns.clear();
            self.columns.push_back(column);
        }
        let end = from[X] + way * places.lattice.arcs[arc].len() as i32;
        let has_ended = usize::from(way > 0);
        while self.floor_at(end).is_none() && !self.has_ended[has_ended] {
            self.has_ended[has_ended] = self.lengthen(places, from, way).is_none();
        }
        let (lowest, highest) = (from[Y] - places.lattice.drop, flight.top);
        let is_plain = |column: &Column| (column.floor >= lowest) & (column.ledge > highest);
        let [near, far] = [from[X], end].map(|x| x.wrapping_sub(self.first) as usize);
        let columns = &self.columns;
        if far < columns.len() && columns.range(near.min(far)..=near.max(far)).fold(true, |all, it| all & is_plain(it))
        {
            return None;
        }
        for rise in &places.lattice.arcs[arc] {
            let at = near.wrapping_add_signed(way as isize * (flight.distance as isize + 1));
            let Some(column) = columns.get(at).filter(|column| is_plain(column)) else { return Some(flight) };
            let top = flight.top.min(from[Y] + rise).min(column.ceiling);
            // Only at the start is the floor itself among the heights.
            if top <= column.floor || top < flight.floor + i32::from(flight.distance > 0) {
                return None;
            }
            flight = Flight { distance: flight.distance + 1, floor: column.floor, top };
        }
        None
    }

    fn lengthen<const N: usize>(&mut self, places: &mut Places<N>, row: IVector<N>, way: i32) -> Option<()> {
        let Stretch { first, columns, .. } = &*self;
        let last = if way > 0 { columns.len() - 1 } else { 0 };
        let (x, floor) = (first + last as i32 + way, columns[last].floor);
        let column = Column::beside(places, row.with(X, x).with(Y, floor))?;
        // Under a platform that a floor steps onto, there is room to fall.
        let lower = row.with(X, if column.floor > floor { x } else { x - way }).with(Y, floor.min(column.floor));
        if (0..(column.floor - floor).abs()).any(|up| places.at(lower + IVector::vertical(up)).free) {
            return None;
        }
        if way > 0 {
            self.columns.push_back(column);
        } else {
            self.columns.push_front(column);
            self.first = x;
        }
        Some(())
    }

    #[inline]
    fn floor_at(&self, x: i32) -> Option<i32> {
        self.columns.get(x.wrapping_sub(self.first) as usize).map(|column| column.floor)
    }
}

impl Column {
    /// The column at a place, if its lowest floor from a step below is within a step, and is safe and not steep.
    fn beside<const N: usize>(places: &mut Places<N>, place: IVector<N>) -> Option<Column> {
        let step = places.lattice.step;
        let lowest = place - IVector::vertical(step);
        let [ends, open] =
            places.window(lowest, 64, |it| [(it.floored | it.swims | it.risky) & it.free, it.free & !it.risky]);
        let floor = ends.trailing_zeros() as i32;
        let is_firm =
            floor <= 2 * step && matches!(places.at(lowest + IVector::vertical(floor)), it if !it.risky && !it.steep);
        is_firm.then(|| Column {
            floor: lowest[Y] + floor,
            ceiling: lowest[Y] + floor + (open >> floor).trailing_ones() as i32 - 1,
            ledge: lowest[Y] + (ends & (ends - 1)).trailing_zeros() as i32,
        })
    }
}
