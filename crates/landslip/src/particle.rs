//! Dust: single cells in flight.

use crate::edit::Ground;
use crate::flight::Flight;
use crate::grid::{Packed, Region};
use crate::material::{Phase, Rubble, Tally};
use crate::math::{self, Random};
use crate::settings::Side;

/// The share of its speed that a particle keeps when it bounces off a wall or a ceiling.
const BOUNCE: f64 = 0.2;
/// A particle that is buried deeper than this, in cells, is crushed.
const MAX_RISE: i32 = 64;
/// A particle rolls no more cells than this, which bounds the cost of a tall heap.
const MAX_ROLL: u32 = 48;

#[derive(Clone, Copy)]
pub(crate) struct Grain<const N: usize> {
    /// In cell space. The particle is in the cell that holds this point.
    pub position: [f64; N],
    pub before: [f64; N],
    pub velocity: [f64; N],
    pub contents: Packed,
    /// The cell that it came from, which decides its texture and noise.
    pub home: [i32; N],
}

enum Fate {
    Flying,
    Resting,
    Crushed,
    Left(Side),
}

#[derive(Clone, Default)]
pub(crate) struct Dust<const N: usize> {
    pub grains: Vec<Grain<N>>,
}

impl<const N: usize> Dust<N> {
    /// Adds the `count` particles of `grains`, or an even spread of them if they do not all fit
    /// under `limit`. The rest are counted in `removed`.
    pub fn throw(&mut self, grains: impl Iterator<Item = Grain<N>>, count: u64, limit: u32, removed: &mut Tally) {
        let room = u64::from(limit).saturating_sub(self.grains.len() as u64).min(count);
        let mut owed = 0;
        for grain in grains {
            owed += room;
            if owed >= count {
                owed -= count;
                self.grains.push(grain);
            } else {
                removed.add(grain.contents.byte, 1u32);
            }
        }
    }

    /// Counts the newest particles as removed until `limit` are left.
    pub fn limit_to(&mut self, limit: u32, removed: &mut Tally) {
        let kept = self.grains.len().min(limit as usize);
        self.grains.drain(kept..).for_each(|grain| removed.add(grain.contents.byte, 1u32));
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        self.grains.iter().for_each(|grain| tally.add(grain.contents.byte, 1u32));
        tally
    }

    /// Moves every particle. None comes to rest in a cell that is `taken`. Returns what left by
    /// each open side, which is counted as removed.
    pub fn fly(
        &mut self,
        ground: &mut Ground<N>,
        flight: &Flight<N>,
        mut random: Random,
        mut taken: impl FnMut([i32; N]) -> bool,
    ) -> Vec<(Side, Tally)> {
        let mut left: Vec<(Side, Tally)> = Vec::new();
        self.grains.retain_mut(|grain| {
            let byte = grain.contents.byte;
            let rubble = match ground.materials.of(byte).rubble {
                Rubble::Same => Some(byte),
                Rubble::Other(id) => id.byte().filter(|&byte| byte != 0),
                Rubble::None => None,
            };
            // Solid rubble sinks to solid ground, or it would hang there when the powder moved.
            let sinks = rubble.is_some_and(|rubble| ground.materials.of(rubble).phase == Phase::Solid);
            let way = Way { ground, flight, sinks };
            match way.travel(grain, rubble.is_some(), &mut random) {
                Fate::Flying => return true,
                Fate::Resting if rubble.is_some() && taken(grain.cell()) => return true,
                Fate::Resting => grain.rest(rubble, ground),
                Fate::Crushed => ground.removed.add(byte, 1u32),
                Fate::Left(side) => {
                    ground.removed.add(byte, 1u32);
                    if left.iter().all(|(known, _)| *known != side) {
                        left.push((side, Tally::default()));
                    }
                    left.iter_mut().filter(|(known, _)| *known == side).for_each(|(_, cells)| cells.add(byte, 1u32));
                }
            }
            false
        });
        left
    }
}

impl<const N: usize> Grain<N> {
    pub fn new(position: [f64; N], velocity: [f64; N], home: [i32; N], contents: Packed) -> Self {
        Self { position, before: position, velocity, contents, home }
    }

    fn cell(&self) -> [i32; N] {
        math::each(|axis| math::floor(self.position[axis]))
    }

    fn rest(&self, rubble: Option<u8>, ground: &mut Ground<N>) {
        if rubble != Some(self.contents.byte) {
            ground.removed.add(self.contents.byte, 1u32);
            rubble.into_iter().for_each(|byte| ground.added.add(byte, 1u32));
        }
        if let Some(byte) = rubble {
            ground.settle_cell(self.cell(), Packed { byte, ..self.contents });
        }
    }
}

/// What one particle can pass through.
struct Way<'a, const N: usize> {
    ground: &'a Ground<N>,
    flight: &'a Flight<N>,
    /// Whether it passes through powder.
    sinks: bool,
}

impl<const N: usize> Way<'_, N> {
    #[inline]
    fn is_blocked(&self, cell: [i32; N]) -> bool {
        let phase = self.ground.grid.phase_at(cell);
        phase == Some(Phase::Solid) || (phase == Some(Phase::Powder) && !self.sinks) || !self.flight.room.contains(cell)
    }

    /// Moves a particle a cell at a time for one tick. One that `piles` rolls off steep ground.
    fn travel(&self, grain: &mut Grain<N>, piles: bool, random: &mut Random) -> Fate {
        grain.before = grain.position;
        let mut cell = grain.cell();
        let Some(rise) = (0..=MAX_RISE).find(|&rise| !self.is_blocked(math::add(cell, math::along(1, rise)))) else {
            return Fate::Crushed;
        };
        cell[1] += rise;
        grain.position[1] += f64::from(rise);
        grain.velocity = self.flight.accelerate(grain.velocity);
        let moments = math::ceil(grain.velocity.iter().fold(0.0, |most: f64, part| most.max(part.abs()))).max(1);
        let share = 1.0 / f64::from(moments);
        let mut landed = false;
        'moving: for _ in 0..moments {
            for axis in 0..N {
                let wanted = grain.position[axis] + grain.velocity[axis] * share;
                let step = (math::floor(wanted) - cell[axis]).signum();
                if step == 0 || !self.is_blocked(math::add(cell, math::along(axis, step))) {
                    cell[axis] += step;
                    // Rounding must not carry it past the cell that was checked.
                    grain.position[axis] = wanted.clamp(cell[axis].into(), f64::from(cell[axis] + 1).next_down());
                } else if (axis, step) == (1, -1) {
                    landed = true;
                    break 'moving;
                } else {
                    grain.velocity[axis] *= -BOUNCE;
                }
            }
        }
        match self.flight.side_passed(&Region::of_cell(cell)) {
            Some(side) => Fate::Left(side),
            None if landed && !(piles && self.roll(grain, cell, random)) => Fate::Resting,
            None => Fate::Flying,
        }
    }

    /// Rolls a particle that has landed down the slope, and says whether it has gone over an edge.
    fn roll(&self, grain: &mut Grain<N>, mut cell: [i32; N], random: &mut Random) -> bool {
        let ways = 2 * (N - 1);
        let below = |cell: [i32; N]| math::sub(cell, math::along(1, 1));
        for _ in 0..MAX_ROLL {
            let first = (random.next() % ways as u64) as usize;
            let mut beside =
                (first..first + ways).map(|way| math::add(cell, math::along(way % ways / 2 * 2, [-1, 1][way % 2])));
            let Some(free) = beside.find(|&cell| !self.is_blocked(below(cell)) && !self.is_blocked(cell)) else {
                break;
            };
            cell = below(free);
            grain.position = math::center_of(cell);
            if !self.is_blocked(below(cell)) {
                grain.velocity = math::along(1, grain.velocity[1].max(-1.0));
                return true;
            }
        }
        false
    }
}
