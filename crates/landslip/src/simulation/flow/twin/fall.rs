//! Free fall, with what holds it back.

use std::collections::{BTreeMap, BTreeSet};

use super::{Twin, bit_of};
use crate::base::vector::{IVector, Y, horizontal_axes};
use crate::data::grid::{ChunkPos, Layout};
use crate::data::material::Phase;
use crate::simulation::flow::dice::Roll;

/// For how many ticks a cell has fallen, and whether grains at rest hold it back.
pub(super) type Falling<const N: usize> = BTreeMap<IVector<N>, (u16, bool)>;

impl<const N: usize> Twin<'_, N> {
    /// The age at which a grain goes as fast as it rolls.
    pub(super) fn rolling_age(&self) -> u16 {
        ((3.0 * self.flight.gravity.sqrt()).min(1.0) / self.flight.gravity).round() as u16
    }

    pub(super) fn is_open(&self, cell: IVector<N>) -> bool {
        matches!(self.phase(cell), None | Some(Phase::Gas))
    }

    /// Whether a cell slides into air, and starts to fall, by itself.
    pub(super) fn is_loose(&self, cell: IVector<N>) -> bool {
        match self.phase(cell) {
            Some(Phase::Liquid) => !self.flight.has_momentum || self.churned.contains(&ChunkPos::of_cell(cell)),
            phase => phase == Some(Phase::Powder),
        }
    }

    /// From the lowest cell, each goes down by what its age gives, or until it meets something.
    pub(super) fn fall_freely(&mut self) {
        let old = std::mem::take(&mut self.falling);
        let had_fallers: BTreeSet<_> = old.keys().map(|&cell| ChunkPos::of_cell(cell)).collect();
        self.churned = self.churned_chunks(&old);
        let is_slow = |age| (self.rolling_age()..=self.rolling_age() + 1).contains(&age);
        let braked: BTreeSet<_> = old
            .iter()
            .filter(|&(&cell, &(age, _))| is_slow(age) && self.is_braked(cell, &old))
            .map(|it| *it.0)
            .collect();
        for &cell in self.cells {
            let chunk = ChunkPos::of_cell(cell);
            let coins = self.dice.coins(Roll::Starting, chunk);
            let under = |down: i32| cell - IVector::vertical(down);
            match old.get(&cell).filter(|_| matches!(self.phase(cell), Some(Phase::Powder | Phase::Liquid))) {
                Some(&(_, was_braked))
                    if braked.contains(&cell)
                        || (was_braked && bit_of(cell, |at| coins.word(Layout::<N>::WORDS + at))) =>
                {
                    let speed = self.speed_at(self.rolling_age());
                    self.drop(cell, self.steadily(speed), (self.rolling_age(), true));
                }
                Some(&(age, _)) => self.drop(cell, self.distance_at(age), (age + 1, false)),
                None if self.is_loose(cell) && (self.is_open(under(1)) || self.falling.contains_key(&under(1))) => {
                    let follows = self.is_open(under(1)) && (2..=4).any(|down| self.falling.contains_key(&under(down)));
                    if !(follows && had_fallers.contains(&chunk) && bit_of(cell, |at| coins.word(at))) {
                        self.drop(cell, self.distance_at(0), (1, false));
                    }
                }
                None => {}
            }
        }
        self.moved.extend(self.falling.keys());
        self.curtain = self.find_curtain();
    }

    fn speed_at(&self, age: u16) -> f64 {
        (self.flight.gravity * f64::from(age)).min(self.flight.terminal_speed)
    }

    /// In t ticks a cell falls g·t·(t + 1)/2, to the nearest cell.
    fn distance_at(&self, age: u16) -> i32 {
        if self.speed_at(age + 1) == self.flight.terminal_speed {
            return self.steadily(self.flight.terminal_speed);
        }
        let so_far = self.speed_at(age + 1) * f64::from(age) / 2.0 + 0.5;
        (so_far + self.speed_at(age + 1)) as i32 - so_far as i32
    }

    fn steadily(&self, speed: f64) -> i32 {
        let so_far = speed * self.dice.step as f64;
        (so_far + speed) as i32 - so_far as i32
    }

    fn drop(&mut self, cell: IVector<N>, distance: i32, state: (u16, bool)) {
        let down = (1..=distance).take_while(|&down| self.is_open(cell - IVector::vertical(down))).count();
        let (to, below) = (cell - IVector::vertical(down as i32), cell - IVector::vertical(down as i32 + 1));
        self.swap(cell, to);
        self.strays.extend((!self.flight.terrain.contains(to)).then_some(to));
        if self.is_open(below) || self.falling.contains_key(&below) {
            let slow = self.rolling_age() + 1;
            let is_held_up = self.falling.get(&below).is_some_and(|&(age, _)| age <= slow);
            self.falling.insert(to, if is_held_up { (state.0.min(slow), state.1) } else { state });
        }
    }

    /// Whether a grain is in a row of slow ones with a grain at rest at one end, and another or a solid at the other.
    fn is_braked(&self, start: IVector<N>, old: &Falling<N>) -> bool {
        let is_grain = |cell| self.phase(cell) == Some(Phase::Powder);
        let is_slow = |cell| is_grain(cell) && old.get(&cell).is_some_and(|it| it.0 <= self.rolling_age() + 1);
        let rests = |cell| is_grain(cell) && !old.contains_key(&cell);
        is_grain(start)
            && horizontal_axes::<N>().any(|axis| {
                let row = |toward: i32| (1..).map(move |far| start + IVector::along(axis, toward * far));
                let ends = [-1, 1].map(|toward| row(toward).find(|&cell| !is_slow(cell)).unwrap());
                ends.into_iter().any(rests) && ends.iter().all(|&it| rests(it) || self.phase(it) == Some(Phase::Solid))
            })
    }

    fn churned_chunks(&self, old: &Falling<N>) -> BTreeSet<ChunkPos<N>> {
        // For each chunk, the cells at rest: of liquid, of liquid or powder, and those that lie on something lighter.
        let mut counts: BTreeMap<_, [usize; 3]> = BTreeMap::new();
        for &cell in self.cells.iter().filter(|cell| !old.contains_key(cell)) {
            let (chunk, below, phase) = (ChunkPos::of_cell(cell), cell - IVector::UP, self.phase(cell));
            let is_unsorted = match self.phase(below) {
                None => phase == Some(Phase::Liquid),
                Some(_) => self.displaces(cell, below) && !old.contains_key(&below),
            };
            let [liquid, heavy, unsorted] = counts.entry(chunk).or_default();
            *liquid += usize::from(phase == Some(Phase::Liquid));
            *heavy += usize::from(matches!(phase, Some(Phase::Liquid | Phase::Powder)));
            *unsorted += usize::from(is_unsorted && ChunkPos::of_cell(below) == chunk);
        }
        counts.retain(|_, &mut [liquid, heavy, unsorted]| {
            liquid > 0 && 256 * unsorted >= Layout::<N>::CELLS && 8 * unsorted >= heavy
        });
        counts.into_keys().collect()
    }

    /// The open cells under the fast ones, as far as the next chunk, in the chunks that have anything to slide.
    fn find_curtain(&self) -> BTreeSet<IVector<N>> {
        let unmoved = self.cells.iter().filter(|&cell| self.is_loose(*cell) && !self.moved.contains(cell));
        let chunks: BTreeSet<_> = unmoved.map(|&cell| ChunkPos::of_cell(cell)).collect();
        let fast = self.falling.iter().filter(|(_, (age, _))| *age > self.rolling_age() + 1);
        let under = |(&top, _): (&IVector<N>, _)| {
            let lowest = ChunkPos::of_cell(top).step(Y, -1).origin()[Y];
            (lowest..top[Y]).rev().map(move |y| top.with(Y, y)).take_while(|&cell| self.is_open(cell))
        };
        fast.flat_map(under).filter(|&cell| chunks.contains(&ChunkPos::of_cell(cell))).collect()
    }

    /// A grain that has slid falls at once, at the speed at which it rolled.
    pub(super) fn roll_off(&mut self) {
        let has_a_drop = |cell: &&IVector<N>| {
            let below = **cell - IVector::UP;
            self.is_open(below) || self.falling.contains_key(&below)
        };
        let rolling: Vec<_> =
            self.slid.iter().filter(has_a_drop).map(|&cell| (cell, (self.rolling_age(), false))).collect();
        self.falling.extend(rolling);
        self.falling.retain(|&cell, _| self.flight.terrain.contains(cell));
    }
}
