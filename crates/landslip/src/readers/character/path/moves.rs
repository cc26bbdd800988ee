//! The moves from a place. Those through the air are only likely: [`rehearsal`](super::rehearsal) has the last word.

use super::lattice::{DIAGONAL, STEP, UNIT};
use super::places::{Heights, Places};
use super::route::Move;
use super::stretch::{Flight, Stretch};
use crate::base::vector::{IVector, X, Y, horizontal_axes};
use crate::data::grid::kernels;
use crate::readers::character::Footing;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Step<const N: usize> {
    pub to: IVector<N>,
    pub footing: Footing,
    pub by: Move,
    pub cost: u32,
}

impl<const N: usize> Places<N> {
    /// A place that is not free is one that has been dug out on the way there.
    pub fn moves(&mut self, from: IVector<N>, stretch: &mut Stretch, out: &mut Vec<Step<N>>) {
        let here = self.at(from);
        // One who is wedged in a notch stands, however steep that is.
        let footing = self.footing(here).unwrap_or(Footing::Grounded);
        let take_off = if here.free && !self.lattice.flies { self.take_off(from, footing) } else { None };
        let mut level = [[false; 2]; N];
        for (axis, way) in horizontal_axes::<N>().flat_map(|axis| [(axis, -1), (axis, 1)]) {
            let step = self.beside(from, axis, way);
            level[axis][usize::from(way > 0)] = step.is_some_and(|it| it.to[Y] == from[Y] && it.footing == footing);
            out.extend(step);
            if here.free && !self.lattice.flies {
                self.through_the_air(
                    from,
                    (footing, take_off),
                    IVector::along(axis, way),
                    step.is_some(),
                    stretch,
                    out,
                );
            }
        }
        for way in [-1, 1].into_iter().filter(|_| here.free) {
            let step = self.vertical(from, here, way);
            let is_adrift = matches!(footing, Footing::Swimming | Footing::Flying);
            level[Y][usize::from(way > 0)] = is_adrift && step.is_some_and(|it| it.footing == footing);
            out.extend(step);
        }
        if here.free && footing != Footing::Climbing {
            self.diagonals(from, footing, level, out);
        }
        if here.free && !self.lattice.flies {
            self.up_and_down(from, here, take_off.map_or(0, |(height, _)| height), out);
        }
        if footing == Footing::Grounded && self.lattice.dig_price.is_some() {
            let ways = horizontal_axes::<N>().flat_map(|axis| [-1, 1].map(|way| IVector::along(axis, way)));
            out.extend(ways.chain([-IVector::UP]).filter_map(|way| self.dig(from, here.free, way)));
        }
    }

    /// The first place from one down that holds a falling character, if that is within a depth and the way is safe.
    pub fn fall(&mut self, from: IVector<N>, depth: i32) -> Option<IVector<N>> {
        let column = (0..=depth).map(|down| from - IVector::vertical(down));
        let ends = |it: Heights<bool>| it.floored || it.swims || it.risky;
        let (place, here) = column.map(|place| (place, self.at(place))).find(|&(_, here)| ends(here))?;
        (!here.risky).then_some(place)
    }

    /// The move that ends at a place nearby, if the character can stay there. It is so many cells along and up or down.
    #[inline]
    fn arrive(&mut self, to: IVector<N>, units: u32, rise: i32) -> Option<Step<N>> {
        let there = self.at(to);
        let footing = self.footing(there).filter(|_| !there.risky)?;
        let (by, unit) = match footing {
            Footing::Swimming => (Move::Swim, self.lattice.swimming_unit),
            Footing::Climbing => (Move::Climb, UNIT),
            Footing::Flying => (Move::Fly, UNIT),
            _ => (Move::Walk, UNIT),
        };
        Some(Step { to, footing, by, cost: units * unit / UNIT + STEP * rise.unsigned_abs() })
    }

    /// The next place along an axis: level, up a step or down one.
    fn beside(&mut self, from: IVector<N>, axis: usize, way: i32) -> Option<Step<N>> {
        let next = from + IVector::along(axis, way);
        let there = self.at(next);
        let to = if self.lattice.flies || self.footing(there).is_some() {
            next
        } else if there.free {
            self.fall(next, self.lattice.step)?
        } else {
            let mut lifts = (1..=self.lattice.step).map(IVector::vertical);
            let lift = lifts.find(|&lift| !self.at(from + lift).free || self.at(next + lift).free)?;
            (self.at(from + lift).free && self.takes_step(from, next + lift, axis, way)).then_some(next + lift)?
        };
        self.arrive(to, UNIT, to[Y] - from[Y])
    }

    /// A cell up or down, in liquid, on a ladder or in flight.
    fn vertical(&mut self, from: IVector<N>, here: Heights<bool>, way: i32) -> Option<Step<N>> {
        let to = from + IVector::vertical(way);
        let there = self.at(to);
        let (lower, upper) = if way > 0 { (here, there) } else { (there, here) };
        let is_held = self.lattice.flies || lower.climbs || (lower.swims && (upper.swims || way < 0));
        let step = self.arrive(to, UNIT, 0).filter(|_| is_held)?;
        Some(if step.by == Move::Walk { Step { by: Move::Climb, ..step } } else { step })
    }

    /// Across two axes at once, where both ways round are `level`.
    fn diagonals(&mut self, from: IVector<N>, footing: Footing, level: [[bool; 2]; N], out: &mut Vec<Step<N>>) {
        let ways = |axis: usize| {
            [0, 1]
                .into_iter()
                .filter(move |&side| level[axis][side])
                .map(move |side| IVector::along(axis, [-1, 1][side]))
        };
        for (first, second) in (0..N).flat_map(|second| (0..second).map(move |first| (first, second))) {
            for way in ways(first).flat_map(|one| ways(second).map(move |other| one + other)) {
                out.extend(self.arrive(from + way, UNIT + DIAGONAL, 0).filter(|step| step.footing == footing));
            }
        }
    }

    /// How high a character can jump from a place, and which of the arcs it then flies in. Under liquid it cannot.
    fn take_off(&mut self, from: IVector<N>, footing: Footing) -> Option<(i32, usize)> {
        let swims = footing == Footing::Swimming;
        let highest = self.lattice.jump[usize::from(swims)];
        let [open, wet] = self.window(from + IVector::UP, highest, |it| [it.free & !it.risky, it.swims]);
        let height = highest.min(open.trailing_ones() as i32);
        (height > 0 && !(swims && wet & 1 == 1)).then_some((height, 1 + usize::from(swims)))
    }

    /// Jumps onto platforms and ladders straight above, and the drop through a platform or off the end of a ladder.
    fn up_and_down(&mut self, from: IVector<N>, here: Heights<bool>, height: i32, out: &mut Vec<Step<N>>) {
        if !here.climbs {
            let [floored, climbs] = self.window(from, height + 1, |it| [it.floored, it.climbs]);
            let ladders = climbs & !(climbs << 1);
            for up in kernels::ones((floored | ladders) & !1 & up_to(height)) {
                self.land(from, from + IVector::vertical(up as i32), Move::Jump, out);
            }
        }
        let below = self.at(from - IVector::UP);
        let can_let_go = below.free && !below.climbs && !below.swims && !here.swims;
        if can_let_go && let Some(to) = self.fall(from - IVector::UP, self.lattice.drop - 1) {
            self.land(from, to, Move::Drop, out);
        }
    }

    /// The drops and the jumps in one direction.
    fn through_the_air(
        &mut self,
        from: IVector<N>,
        (footing, take_off): (Footing, Option<(i32, usize)>),
        way: IVector<N>,
        can_walk: bool,
        stretch: &mut Stretch,
        out: &mut Vec<Step<N>>,
    ) {
        let next = self.at(from + way);
        let start = |height: i32| Flight { distance: 0, floor: from[Y], top: from[Y] + height };
        if next.free && !can_walk {
            self.sweep(from, way, (0, start(0)), Move::Drop, can_walk, out);
        }
        let Some((height, arc)) = take_off else { return };
        let is_gap = footing == Footing::Grounded && next.free && !next.floored;
        let (by, count) = (if is_gap { Move::Leap } else { Move::Jump }, out.len());
        let is_on_a_floor = N == 2 && can_walk;
        let flight =
            if is_on_a_floor { stretch.fly_over(self, from, way[X], arc, start(height)) } else { Some(start(height)) };
        if let Some(flight) = flight {
            self.sweep(from, way, (arc, flight), by, can_walk, out);
        }
        if is_on_a_floor && cfg!(debug_assertions) {
            let mut plain = Vec::new();
            self.sweep(from, way, (arc, start(height)), by, can_walk, &mut plain);
            assert!(plain == out[count..], "the short cut misses a jump from {from:?}");
        }
    }

    /// Follows the heights that the feet can have, a column at a time. Of the landings that are a walk from each other,
    /// only the first is a move.
    fn sweep(
        &mut self,
        from: IVector<N>,
        way: IVector<N>,
        (arc, flight): (usize, Flight),
        by: Move,
        can_walk: bool,
        out: &mut Vec<Step<N>>,
    ) {
        // Heights are counted from the start of the lowest word that a fall can end in.
        let base = (from[Y] - self.lattice.drop) & -64;
        let (level, floor, step) = (from[Y] - base, flight.floor - base, self.lattice.step);
        let (mut in_the_air, mut sliding, mut within_drop) = ([0; 3], [0; 3], [0; 3]);
        for (word, first) in (0..3).zip([0, 64, 128]) {
            in_the_air[word] =
                up_to(flight.top - base - first) & !up_to(floor - i32::from(flight.distance == 0) - first);
            within_drop[word] = !up_to(level - self.lattice.drop - 1 - first);
        }
        // The landings in the column before. The last is nearly always the only one, and is the quickest to ask.
        let (mut landed, mut last_landing, mut column) =
            ([0; 3], can_walk.then_some(floor), from + way * flight.distance as i32);
        for distance in flight.distance..self.lattice.arcs[arc].len() {
            column += way;
            let highest = level + self.lattice.arcs[arc][distance];
            let (before, last_before) = (std::mem::take(&mut landed), last_landing.take());
            let (mut from_above, mut goes_on) = (0, false);
            for word in (0..3).rev() {
                if in_the_air[word] | sliding[word] | from_above == 0 {
                    continue;
                }
                let first = 64 * word as i32;
                let entered = (in_the_air[word] & up_to(highest - first)) | sliding[word] | from_above << 63;
                let there = self.word(column.with(Y, base + first));
                let open = there.free & !there.risky & within_drop[word];
                let ends = (there.floored | there.swims) & open;
                let reached = sink(entered & open, open, ends);
                (in_the_air[word], sliding[word]) = (reached & !ends, reached & ends & there.steep & !there.swims);
                (from_above, goes_on) = (in_the_air[word] & 1, goes_on | (in_the_air[word] | sliding[word] != 0));
                landed[word] = reached & ends & !sliding[word];
                for up in kernels::ones(landed[word]).map(|bit| first + bit as i32) {
                    if last_before.is_none_or(|last| (last - up).abs() > step && !has_near(before, up, step)) {
                        self.land(from, column.with(Y, base + up), by, out);
                    }
                    last_landing = Some(up);
                }
            }
            if !goes_on {
                return;
            }
        }
    }

    fn land(&mut self, from: IVector<N>, to: IVector<N>, by: Move, out: &mut Vec<Step<N>>) {
        let pause = if by == Move::Drop { self.lattice.drop_pause } else { self.lattice.jump_pause };
        let away = (to - from).map(i32::abs);
        let cost = pause + UNIT * away.horizontal().iter().sum::<i32>() as u32 + UNIT / 2 * away[Y] as u32;
        out.extend(self.arrive(to, 0, 0).map(|step| Step { by, cost, ..step }));
    }

    /// A stride through what can be dug, and the fall after it. Nothing digs upward, as one stair would take the floor of
    /// another.
    fn dig(&mut self, from: IVector<N>, is_free: bool, way: IVector<N>) -> Option<Step<N>> {
        let (mut end, mut meets_wall) = (from, !is_free);
        for _ in 0..(0..N).map(|axis| way[axis].abs() * self.lattice.strides[axis]).sum() {
            end += way;
            let there = self.at(end);
            if there.hard || there.risky {
                return None;
            }
            meets_wall |= !there.free;
            if way[Y] == 0 && !there.floored {
                break;
            }
        }
        let to = self.fall(end, self.lattice.drop).filter(|&to| meets_wall && !self.slides(to))?;
        let footing = if self.at(to).swims { Footing::Swimming } else { Footing::Grounded };
        let cost = self.lattice.dig_price? + UNIT * (to - from).iter().map(|part| part.unsigned_abs()).sum::<u32>();
        Some(Step { to, footing, by: Move::Dig, cost })
    }
}

/// Whether any of some heights is within reach of one.
#[inline]
fn has_near(heights: [u64; 3], height: i32, reach: i32) -> bool {
    let near = |first: i32| up_to(height + reach - first) & !up_to(height - reach - 1 - first);
    (0..3).any(|word| heights[word] & near(64 * word as i32) != 0)
}

/// The bits up to and with one, which may be outside the word.
#[inline]
fn up_to(bit: i32) -> u64 {
    u64::MAX.unbounded_shr((63 - bit).max(0) as u32)
}

/// Some heights, and all that are reached from them by falling through `open` ones until one `ends` the fall.
#[inline]
fn sink(mut heights: u64, open: u64, ends: u64) -> u64 {
    let mut can_enter = open & !(ends >> 1);
    for by in [1, 2, 4, 8, 16, 32] {
        heights |= heights >> by & can_enter;
        can_enter &= can_enter >> by;
    }
    heights
}
