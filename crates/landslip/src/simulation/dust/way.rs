//! How one particle flies, lands and rolls.

use super::particle::ParticleState;
use super::{drift, wind};
use crate::base::math;
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{ChunkPos, Layout, Region};
use crate::data::material::Phase;
use crate::data::settings::Side;
use crate::operations::edit::Store;
use crate::simulation::flight::Flight;
use crate::simulation::momentum::Momentum;

/// The share of its speed that a particle keeps when it bounces off a wall or a ceiling.
const BOUNCE: f64 = 0.2;
/// A particle rolls no more cells than this, which bounds the cost of a tall heap.
const MAX_ROLL: u32 = 48;
/// The most stretches of air, and slopes, that one drop takes a particle down.
const MAX_DROP: u32 = 4096;

/// What becomes of a particle in a tick.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Flying,
    Resting,
    /// It is solid, and has come down on a piece.
    Perched,
    Crushed,
    Left(Side),
}

/// What one particle can pass through.
pub(super) struct Way<'a, const N: usize> {
    store: &'a Store<N>,
    flight: &'a Flight<N>,
    /// Whether it passes through liquid, and through powder.
    sinks: bool,
    sinks_in_powder: bool,
    /// Whether it passes through pieces, as one does that starts inside a piece.
    is_ghost: bool,
    /// Whether it is a drop of a liquid that has momentum.
    is_drop: bool,
    /// For a drop in flight, what tells it the liquid that is in the air too. It passes through that.
    momentum: Option<&'a Momentum<N>>,
}

impl<'a, const N: usize> Way<'a, N> {
    /// Solid rubble sinks through liquid, or it would hang there when what it lay on moved. So it does through powder,
    /// unless that bears weight. Anything else lands on powder and liquid, unless it is in them already.
    #[inline]
    pub fn new(store: &'a Store<N>, flight: &'a Flight<N>, particle: &ParticleState<N>, rubble: Option<u8>) -> Self {
        let sinks = rubble.is_some_and(|rubble| store.materials.of(rubble).phase == Phase::Solid)
            || matches!(store.grid.phase_at(particle.cell()), Some(Phase::Powder | Phase::Liquid));
        let is_drop = flight.has_momentum && rubble.is_some_and(|it| store.materials.of(it).phase == Phase::Liquid);
        let sinks_in_powder =
            sinks && (!flight.powder_bears || store.grid.phase_at(particle.cell()) == Some(Phase::Powder));
        Self {
            store,
            flight,
            sinks,
            sinks_in_powder,
            is_ghost: store.grid.is_imprinted(particle.cell()),
            is_drop,
            momentum: None,
        }
    }

    pub fn through_pieces(self) -> Self {
        Self { is_ghost: true, ..self }
    }

    #[inline]
    pub fn among(self, momentum: &'a Momentum<N>, cell: IVector<N>) -> Self {
        let way = Self { momentum: self.is_drop.then_some(momentum), ..self };
        let is_passing = || way.store.grid.phase_at(cell) == Some(Phase::Liquid) && way.is_in_the_air(cell);
        Self { sinks: way.sinks && !is_passing(), ..way }
    }

    /// Whether a cell of liquid falls, or is about to. Drops that joined such would grow into a spike in mid-air.
    fn is_in_the_air(&self, cell: IVector<N>) -> bool {
        let mut under = (1..=4).map(|down| cell - IVector::vertical(down));
        self.momentum.is_some_and(|momentum| {
            let grid = &self.store.grid;
            momentum.age_of(cell).is_some()
                || under
                    .find(|&it| grid.phase_at(it) != Some(Phase::Liquid) || momentum.age_of(it).is_some())
                    .is_some_and(|it| grid.is_open(it) && matches!(grid.phase_at(it), None | Some(Phase::Liquid)))
        })
    }

    #[inline]
    fn is_blocked(&self, cell: IVector<N>) -> bool {
        let phase = self.store.grid.phase_at(cell);
        phase == Some(Phase::Solid)
            || (phase == Some(Phase::Powder) && !(self.sinks && self.sinks_in_powder))
            || (phase == Some(Phase::Liquid) && !self.sinks && !self.is_in_the_air(cell))
            || !(self.flight.has_room(&self.store.grid, cell) || (self.is_ghost && self.is_room_in_a_piece(cell)))
    }

    fn is_room_in_a_piece(&self, cell: IVector<N>) -> bool {
        self.store.grid.is_imprinted(cell) && self.store.grid.can_hold(cell)
    }

    /// Moves a particle a cell at a time for one tick. A particle that `piles` rolls off steep ground.
    pub fn travel(&self, particle: &mut ParticleState<N>, piles: bool, random: Random) -> Fate {
        let mut cell = particle.cell();
        // A drop that its own liquid has closed over is part of it.
        if self.is_drop && self.sinks && self.store.grid.packed(cell).byte == particle.contents.byte {
            drift::plunge(particle, cell, &self.store.grid, random);
            return Fate::Resting;
        }
        particle.velocity = self.flight.accelerate(particle.velocity);
        if !self.sinks || self.store.grid.phase_at(cell) != Some(Phase::Liquid) {
            particle.velocity = wind::carry(particle.velocity, self.flight);
        }
        let moments = math::ceil(particle.velocity.max_abs()).max(1);
        let share = 1.0 / f64::from(moments);
        let mut landed = false;
        'moving: for _ in 0..moments {
            for axis in 0..N {
                let wanted = particle.position[axis] + particle.velocity[axis] * share;
                let step = (math::floor(wanted) - cell[axis]).signum();
                let next = cell + Vector::along(axis, step);
                if step == 0 || !self.is_blocked(next) {
                    cell[axis] += step;
                    // Rounding must not carry the particle past the cell that was checked.
                    particle.position[axis] = wanted.clamp(cell[axis].into(), f64::from(cell[axis] + 1).next_down());
                } else if (axis, step) == (Y, -1) && particle.waits(&self.store.grid) {
                    particle.velocity = Vector::ZERO;
                    return Fate::Flying;
                } else if (axis, step) == (Y, -1) {
                    landed = true;
                    break 'moving;
                } else if self.is_drop && self.store.grid.packed(next).byte == particle.contents.byte {
                    drift::plunge(particle, next, &self.store.grid, random);
                    return Fate::Resting;
                } else {
                    particle.velocity[axis] *= -BOUNCE;
                }
            }
        }
        let goes_on = if landed && self.is_drop {
            let rebounds = drift::rebounds(particle, self.flight, random);
            if !rebounds && particle.velocity.horizontal().max_abs() > 1.0 {
                drift::plunge(particle, cell - IVector::UP, &self.store.grid, random);
            }
            rebounds
        } else {
            !landed || (piles && (self.roll(particle, cell, random) || particle.waits(&self.store.grid)))
        };
        match self.flight.side_passed(&Region::of_cell(particle.cell())) {
            Some(side) => Fate::Left(side),
            None if goes_on => Fate::Flying,
            None => Fate::Resting,
        }
    }

    /// Takes a particle straight down to where it would come to rest. It is left flying if that place is not
    /// loaded, or is far off.
    pub fn drop(&self, particle: &mut ParticleState<N>, random: Random) -> Fate {
        let mut cell = particle.cell();
        for _ in 0..MAX_DROP {
            let below = cell - IVector::UP;
            if let Some(side) = self.flight.side_passed(&Region::of_cell(cell)) {
                return Fate::Left(side);
            }
            if !self.is_blocked(below) {
                cell = self.through_air(below);
                continue;
            }
            particle.position = cell.center();
            if particle.waits(&self.store.grid) {
                break;
            }
            let is_on_the_ground = !self.roll(particle, cell, random);
            cell = particle.cell();
            if is_on_the_ground && self.flight.terrain.contains(cell) && !particle.waits(&self.store.grid) {
                return Fate::Resting;
            }
        }
        Fate::Flying
    }

    /// The bottom of the air under a free cell, within the same chunk. It costs one look at the chunk.
    fn through_air(&self, mut cell: IVector<N>) -> IVector<N> {
        let chunk = ChunkPos::of_cell(cell);
        let planes = self.store.grid.planes(chunk);
        let bottom = chunk.origin()[Y].max(self.flight.terrain.min[Y]);
        let is_air = |cell| planes.iter().all(|plane| !plane.band().contains(Layout::index(cell)));
        while cell[Y] > bottom && is_air(cell - IVector::UP) {
            cell[Y] -= 1;
        }
        cell
    }

    /// Rolls a particle that has landed down the slope, and says whether it has gone over an edge.
    fn roll(&self, particle: &mut ParticleState<N>, mut cell: IVector<N>, random: Random) -> bool {
        // The chance depends on this particle alone, so a follower that lacks other dust rolls it the same way.
        let mut random = random.at(cell).at(particle.home);
        let ways = 2 * (N - 1);
        let below = |cell: IVector<N>| cell - IVector::UP;
        for _ in 0..MAX_ROLL {
            let first = (random.next() % ways as u64) as usize;
            let mut beside =
                (first..first + ways).map(|way| cell + Vector::along(way % ways / 2 * 2, [-1, 1][way % 2]));
            let Some(free) = beside.find(|&cell| !self.is_blocked(below(cell)) && !self.is_blocked(cell)) else {
                break;
            };
            cell = below(free);
            particle.position = cell.center();
            if !self.is_blocked(below(cell)) {
                particle.velocity = Vector::vertical(particle.velocity[Y].max(-1.0));
                return true;
            }
        }
        false
    }
}
