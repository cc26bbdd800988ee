//! How one particle flies, lands and rolls.

use super::falling::FallingCells;
use super::particle::ParticleState;
use super::{drift, wind};
use crate::base::math;
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Accessor, ChunkPos, Layout, Region};
use crate::data::material::Phase;
use crate::data::settings::Side;
use crate::operations::edit::Store;
use crate::simulation::flight::Flight;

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
    /// It flies on, in a liquid that would float it.
    Buoyed,
    Resting,
    /// It is solid, and has come down on a piece.
    Perched,
    Crushed,
    Left(Side),
}

/// What one particle can pass through.
pub(super) struct Way<'a, 'c, const N: usize> {
    store: &'a Store<N>,
    cells: &'c mut Accessor<'a, N>,
    flight: &'a Flight<N>,
    /// Whether it passes through liquid, and through powder.
    sinks: bool,
    sinks_in_powder: bool,
    /// Whether it passes through pieces, as one does that starts inside a piece.
    is_ghost: bool,
    /// Whether it is a drop of a liquid that has momentum.
    is_drop: bool,
    /// For a drop in flight, what tells it the liquid that is in the air too. It passes through that.
    falling: Option<&'a FallingCells<'a, N>>,
}

impl<'a, 'c, const N: usize> Way<'a, 'c, N> {
    /// Solid rubble sinks through liquid, or it would hang there when what it lay on moved. So it does through powder,
    /// unless that bears weight. Anything else lands on powder and liquid, unless it is in them already.
    #[inline(always)]
    pub fn new(
        (store, cells): (&'a Store<N>, &'c mut Accessor<'a, N>),
        flight: &'a Flight<N>,
        particle: &ParticleState<N>,
        rubble: Option<u8>,
    ) -> Self {
        let cell = particle.cell();
        let (own, around) = (rubble.map(|rubble| store.materials.of(rubble).phase), cells.phase_at(cell));
        let sinks = own == Some(Phase::Solid) || matches!(around, Some(Phase::Powder | Phase::Liquid));
        Self {
            store,
            flight,
            sinks,
            sinks_in_powder: sinks && (!flight.powder_bears || around == Some(Phase::Powder)),
            is_ghost: cells.is_imprinted(cell),
            is_drop: flight.has_momentum && own == Some(Phase::Liquid),
            falling: None,
            cells,
        }
    }

    pub fn through_pieces(self) -> Self {
        Self { is_ghost: true, ..self }
    }

    /// Moves a particle for one tick, with the current that it is in.
    #[inline]
    pub fn fly(
        &mut self,
        particle: &mut ParticleState<N>,
        piles: bool,
        falling: &'a FallingCells<'a, N>,
        random: Random,
    ) -> Fate {
        let cell = particle.cell();
        self.falling = self.is_drop.then_some(falling);
        if self.flight.has_momentum && self.cells.has(Phase::Liquid, cell) {
            if !falling.has(cell) {
                drift::drag(particle, falling.momentum.current_at(&self.store.grid, cell), self.flight);
            }
            self.sinks = self.sinks && !self.is_in_the_air(cell);
        }
        match self.travel(particle, piles, random) {
            Fate::Flying if self.flight.is_tangible && self.buoys(particle, falling) => Fate::Buoyed,
            fate => fate,
        }
    }

    /// Whether a particle is a solid that keeps its material, in a heavier liquid that does not fall.
    #[inline]
    fn buoys(&mut self, particle: &ParticleState<N>, falling: &FallingCells<N>) -> bool {
        let materials = &self.store.materials;
        let (own, cell) = (materials.of(particle.contents.byte), particle.cell());
        own.phase == Phase::Solid
            && self.cells.has(Phase::Liquid, cell)
            && own.density < materials.of(self.cells.packed(cell).byte).density
            && particle.rubble(materials) == Some(particle.contents.byte)
            && !falling.has(cell)
    }

    /// Whether a cell of liquid falls, or is about to. Drops that joined such would grow into a spike in mid-air.
    fn is_in_the_air(&mut self, cell: IVector<N>) -> bool {
        let (Some(falling), cells) = (self.falling, &mut self.cells) else { return false };
        let mut under = (1..5).map(|down| cell - IVector::vertical(down));
        falling.has(cell)
            || under
                .find(|&it| !cells.has(Phase::Liquid, it) || falling.has(it))
                .is_some_and(|it| cells.is_open(it) && matches!(cells.phase_at(it), None | Some(Phase::Liquid)))
    }

    #[inline(always)]
    fn is_blocked(&mut self, cell: IVector<N>) -> bool {
        let is_in_the_way = match self.cells.phase_at(cell) {
            Some(Phase::Solid) => true,
            Some(Phase::Powder) => !(self.sinks && self.sinks_in_powder),
            Some(Phase::Liquid) => !self.sinks && !self.is_in_the_air(cell),
            Some(Phase::Gas) | None => false,
        };
        is_in_the_way || !self.has_room(cell)
    }

    #[inline(always)]
    fn has_room(&mut self, cell: IVector<N>) -> bool {
        if self.cells.is_imprinted(cell) {
            self.is_ghost && self.cells.can_hold(cell)
        } else {
            self.flight.room.contains(cell) && self.cells.has_loaded_cell(cell)
        }
    }

    /// Moves a particle a cell at a time for one tick. A particle that `piles` rolls off steep ground.
    fn travel(&mut self, particle: &mut ParticleState<N>, piles: bool, random: Random) -> Fate {
        let mut cell = particle.cell();
        // A drop that its own liquid has closed over is part of it.
        if self.is_drop && self.sinks && self.cells.packed(cell).byte == particle.contents.byte {
            drift::plunge(particle, cell, self.cells, random);
            return Fate::Resting;
        }
        particle.velocity = self.flight.accelerate(particle.velocity);
        if !self.sinks || !self.cells.has(Phase::Liquid, cell) {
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
                    cell = next;
                    // Rounding must not carry the particle past the cell that was checked.
                    particle.position[axis] = if math::floor(wanted) == cell[axis] {
                        wanted
                    } else {
                        wanted.clamp(cell[axis].into(), f64::from(cell[axis] + 1).next_down())
                    };
                } else if (axis, step) == (Y, -1) && particle.waits(&self.store.grid) {
                    particle.velocity = Vector::ZERO;
                    return Fate::Flying;
                } else if (axis, step) == (Y, -1) {
                    landed = true;
                    break 'moving;
                } else if self.is_drop && self.cells.packed(next).byte == particle.contents.byte {
                    drift::plunge(particle, next, self.cells, random);
                    return Fate::Resting;
                } else {
                    particle.velocity[axis] *= -BOUNCE;
                }
            }
        }
        let goes_on = if landed && self.is_drop {
            let rebounds = drift::rebounds(particle, self.flight, random);
            if !rebounds && particle.velocity.horizontal().max_abs() > 1.0 {
                drift::plunge(particle, cell - IVector::UP, self.cells, random);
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
    pub fn drop(&mut self, particle: &mut ParticleState<N>, random: Random) -> Fate {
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
    fn roll(&mut self, particle: &mut ParticleState<N>, mut cell: IVector<N>, random: Random) -> bool {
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
