//! One tick of the pieces that fall by themselves.
//!
//! Pieces move a cell at a time, so nothing is too thin to stop them. All that step the same way
//! at the same moment step together, so pieces that are hooked into each other still fall.

use super::Context;
use super::landing::{Ending, Touchdown};
use super::resting::Surroundings;
use crate::base::math;
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::{Grid, Region};
use crate::data::material::MaterialFilter;
use crate::data::settings::Side;
use crate::operations::edit::Store;
use crate::simulation::flight::Flight;
use crate::simulation::piece::{Falling, Movement, Piece, PieceCells};

/// Why a piece moves no further in this tick.
#[derive(Clone, Copy)]
enum Stop<const N: usize> {
    /// It rests on solid cells or the floor.
    Landed(Touchdown<N>),
    /// It is inside solid cells.
    BuiltOver,
    /// It is wholly past an open side.
    Left,
    /// It waits for a chunk to load.
    Unloaded,
}

/// A falling piece in the course of a tick.
struct Faller<'a, const N: usize> {
    /// Where it is among all the pieces.
    index: usize,
    cells: &'a PieceCells<N>,
    motion: &'a mut Falling<N>,
    weight: f64,
    /// Its velocity before any bump of this tick.
    starting_velocity: Vector<N>,
    stop: Option<Stop<N>>,
    /// Whether it is about to move into the next cells.
    is_stepping: bool,
    /// Whether it is part of a stack whose lowest piece has landed in this tick.
    is_stacked: bool,
}

struct Fall<'a, const N: usize> {
    fallers: Vec<Faller<'a, N>>,
    /// For each faller, those that it may meet in this tick.
    near: Vec<Vec<u32>>,
    grid: &'a Grid<N>,
    flight: &'a Flight<N>,
    blockers: &'a MaterialFilter,
    solid_blockers: MaterialFilter,
}

impl<const N: usize> Context<'_, N> {
    /// The falling pieces' part of a tick. Returns those that have landed.
    pub(super) fn move_falling_pieces(&mut self) -> Vec<Piece<N>> {
        let stops = fall(&mut self.debris.pieces, self.store, &self.flight, &self.setup.settings.debris_blockers);
        let stopped: Vec<_> =
            stops.into_iter().map(|(index, at, stop)| (self.debris.pieces[index].clone(), at, stop)).collect();
        let (mut gone, mut landed) = (Vec::new(), Vec::new());
        for (piece, at, stop) in stopped {
            let ending = match (self.flight.side_passed(&piece.region()), stop) {
                (_, Stop::Unloaded) => continue,
                (Some(side), Stop::Left) => Ending::Left(side),
                // The part inside may have rested on the part outside, so it lands by itself in a later tick.
                (Some(side), _) => {
                    self.trim(piece, at, side, stop);
                    continue;
                }
                (None, Stop::Landed(touchdown)) => Ending::Landed { at, touchdown },
                (None, _) => Ending::Landed { at, touchdown: Touchdown::buried(&piece) },
            };
            gone.push(piece.id);
            landed.extend(self.end_flight(piece, ending));
        }
        self.debris.pieces.retain(|piece| gone.binary_search(&piece.id).is_err());
        landed
    }

    /// Cuts off the part of a piece that has come down outside the terrain.
    fn trim(&mut self, mut piece: Piece<N>, at: IVector<N>, side: Side, stop: Stop<N>) {
        let mut outside = piece.cells.grid.clone();
        let inside = outside.take(&self.flight.terrain.shifted(at.map(i32::saturating_neg)));
        self.count_as_left(side, &piece, &outside.tally());
        piece.movement.set_velocity(match stop {
            Stop::Landed(touchdown) => Vector::vertical(touchdown.velocity[Y]),
            _ => Vector::ZERO,
        });
        self.replace_by_remains(&piece, &inside);
    }
}

/// Moves the falling pieces. For each that has stopped, returns its index, the cells that it is at, and why.
fn fall<const N: usize>(
    pieces: &mut [Piece<N>],
    store: &Store<N>,
    flight: &Flight<N>,
    blockers: &MaterialFilter,
) -> Vec<(usize, IVector<N>, Stop<N>)> {
    let solid_blockers = blockers.solids_among(&store.materials);
    let mut fallers = Vec::with_capacity(pieces.len());
    for (index, Piece { cells, movement, .. }) in pieces.iter_mut().enumerate() {
        let Movement::Falling(motion) = movement else { continue };
        motion.begin_tick();
        let stop = if cells.footprint.is_loaded(motion.at, &store.grid) {
            motion.velocity = flight.accelerate(motion.velocity);
            motion.turn(flight.gravity);
            cells.footprint.meets_grid(motion.at, &store.grid, &solid_blockers).then_some(Stop::BuiltOver)
        } else {
            Some(Stop::Unloaded)
        };
        let (weight, starting_velocity) = (cells.weight(&store.materials), motion.velocity);
        fallers.push(Faller {
            index,
            cells,
            motion,
            weight,
            starting_velocity,
            stop,
            is_stepping: false,
            is_stacked: false,
        });
    }

    // A piece that waits for a chunk has not been held to the terminal speed, so it does not count.
    let moving = fallers.iter().filter(|faller| faller.stop.is_none());
    let fastest = moving.fold(0.0, |most: f64, faller| most.max(faller.motion.velocity.max_abs()));
    let substeps = math::ceil(fastest).max(1);
    let mut fall = Fall { near: neighbors(&fallers), fallers, grid: &store.grid, flight, blockers, solid_blockers };
    for _ in 0..substeps {
        for axis in 0..N {
            fall.slide(axis, 1.0 / f64::from(substeps));
        }
    }

    let mut stops = Vec::new();
    for faller in fall.fallers {
        // A stack lands a piece a tick, and the pieces that wait their turn must not gather speed.
        if faller.is_stacked && faller.stop.is_none() {
            faller.motion.velocity[Y] = (faller.motion.velocity[Y] + flight.gravity).min(0.0);
        }
        let stop = if faller.region().meets(&flight.terrain) { faller.stop } else { Some(Stop::Left) };
        if let Some(stop) = stop {
            stops.push((faller.index, faller.motion.at, stop));
        }
    }
    stops
}

/// The least lag along an axis. The greatest is one more. A piece takes the cells below it before
/// it sinks into them, so it is never drawn inside what it lands on.
fn least_lag(axis: usize) -> f64 {
    if axis == Y { 0.0 } else { -0.5 }
}

/// The broad phase: sweeps along x over the boxes that the fallers can reach in this tick.
fn neighbors<const N: usize>(fallers: &[Faller<N>]) -> Vec<Vec<u32>> {
    let mut boxes: Vec<(Region<N>, u32)> = fallers.iter().map(Faller::reach).zip(0..).collect();
    boxes.sort_unstable_by_key(|(region, number)| (region.min[X], *number));
    let mut near = vec![Vec::new(); fallers.len()];
    for (place, (region, a)) in boxes.iter().enumerate() {
        let in_line = boxes[place + 1..].iter().take_while(|(other, _)| other.min[X] < region.max[X]);
        for (_, b) in in_line.filter(|(other, _)| region.meets(other)) {
            near[*a as usize].push(*b);
            near[*b as usize].push(*a);
        }
    }
    near
}

impl<const N: usize> Faller<'_, N> {
    #[inline]
    fn region(&self) -> Region<N> {
        self.cells.grid.region().shifted(self.motion.at)
    }

    /// The cells that it may fill at any moment of this tick.
    fn reach(&self) -> Region<N> {
        let end = self.motion.lag + self.motion.velocity - Vector::from_fn(least_lag);
        let [least, most] = [-1e-6, 1e-6].map(|slack| self.region().shifted((end + Vector::splat(slack)).floor()));
        self.region().union(&least).union(&most)
    }

    /// Whether it shares a cell with another faller, if it is moved by `step`.
    #[inline]
    fn meets(&self, step: IVector<N>, other: &Self) -> bool {
        self.region().shifted(step).meets(&other.region())
            && self.cells.footprint.meets(self.motion.at - other.motion.at + step, &other.cells.footprint)
    }
}

impl<const N: usize> Fall<'_, N> {
    /// Moves every faller along one axis for a `share` of the tick, which is at most a cell.
    fn slide(&mut self, axis: usize, share: f64) {
        let (mut backward, mut forward) = (Vec::new(), Vec::new());
        for (number, faller) in self.fallers.iter_mut().enumerate().filter(|(_, faller)| faller.stop.is_none()) {
            // A bump may slow a piece at once, but speeds it up only from the next tick. So the piece stays within the
            // box that its neighbors were found from.
            let (motion, limit) = (&mut *faller.motion, faller.starting_velocity[axis]);
            motion.lag[axis] += motion.velocity[axis].clamp(limit.min(0.0), limit.max(0.0)) * share;
            if motion.lag[axis] < least_lag(axis) {
                backward.push(number);
            } else if motion.lag[axis] > least_lag(axis) + 1.0 {
                forward.push(number);
            }
        }
        self.step(&backward, axis, -1);
        self.step(&forward, axis, 1);
    }

    /// Moves those of `movers` that can go into the next cells.
    fn step(&mut self, movers: &[usize], axis: usize, direction: i32) {
        let step = Vector::along(axis, direction);
        for &number in movers {
            self.fallers[number].is_stepping = !self.stop_at_terrain(number, axis, direction);
        }
        // A piece that is held back may hold back others in turn.
        let mut unchecked = movers.to_vec();
        while let Some(number) = unchecked.pop() {
            let faller = &self.fallers[number];
            if !faller.is_stepping {
                continue;
            }
            // Pieces that were spawned inside each other pass until they are clear.
            let is_in_the_way = |other: &Faller<N>| {
                !other.is_stepping && faller.meets(step, other) && !faller.meets(IVector::ZERO, other)
            };
            let mut near = self.near[number].iter().map(|&other| other as usize);
            if let Some(other) = near.find(|&other| is_in_the_way(&self.fallers[other])) {
                self.hold_back(number, other, axis, direction);
                let near = self.near[number].iter().map(|&other| other as usize);
                unchecked.extend(near.filter(|&other| self.fallers[other].is_stepping));
            }
        }
        for &number in movers {
            let faller = &mut self.fallers[number];
            if std::mem::take(&mut faller.is_stepping) {
                faller.motion.at[axis] += direction;
                faller.motion.lag[axis] -= f64::from(direction);
            }
        }
    }

    /// Stops a faller behind another, and lets the two share their momentum along the axis.
    fn hold_back(&mut self, number: usize, other: usize, axis: usize, direction: i32) {
        let Ok([faller, other]) = self.fallers.get_disjoint_mut([number, other]) else { return };
        faller.is_stepping = false;
        faller.motion.lag[axis] = least_lag(axis) + f64::from(direction.max(0));
        faller.is_stacked |= (axis, direction) == (Y, -1) && (other.stop.is_some() || other.is_stacked);
        let closing_speed = faller.motion.velocity[axis] - other.motion.velocity[axis];
        // Behind a piece that has landed, the faller keeps its speed, to land with in its turn.
        if other.stop.is_none() && closing_speed * f64::from(direction) > 0.0 {
            let share = faller.weight / (faller.weight + other.weight);
            other.motion.velocity[axis] += closing_speed * share;
            faller.motion.velocity[axis] = other.motion.velocity[axis];
        }
    }

    /// Stops a faller, and says so, if a wall or the terrain is in the next cells.
    fn stop_at_terrain(&mut self, number: usize, axis: usize, direction: i32) -> bool {
        let faller = &self.fallers[number];
        let step = Vector::along(axis, direction);
        let (here, next) = (faller.motion.at, faller.motion.at + step);
        let at_wall = !self.flight.room.encloses(&faller.region().shifted(step));
        // A piece that powder or liquid has closed over sinks through it.
        let meets = |offset, filter| faller.cells.footprint.meets_grid(offset, self.grid, filter);
        let is_clear =
            !meets(next, self.blockers) || (meets(here, self.blockers) && !meets(next, &self.solid_blockers));
        if is_clear && !at_wall && faller.cells.footprint.is_loaded(next, self.grid) {
            return false;
        }
        let mut velocity = faller.motion.velocity.with(axis, 0.0);
        if (axis, direction) == (Y, -1) {
            velocity = self.come_down(number, at_wall).unwrap_or(velocity);
        }
        let motion = &mut self.fallers[number].motion;
        motion.lag[axis] = 0.0;
        motion.velocity = velocity;
        true
    }

    /// Lands a faller that can go no lower, or returns the velocity with which it slides on.
    fn come_down(&mut self, number: usize, on_floor: bool) -> Option<Vector<N>> {
        let surroundings = Surroundings { grid: self.grid, blockers: &self.solid_blockers, room: &self.flight.room };
        let Faller { cells, motion, stop, .. } = &mut self.fallers[number];
        let point = surroundings.footing(cells, motion, on_floor)?;
        let speed = motion.velocity.length();
        motion.hardest_knock = motion.hardest_knock.max(speed);
        if motion.slides > 0
            && speed < self.flight.shatter_speed
            && let Some(velocity) = surroundings.slide(cells, motion, self.flight.gravity)
        {
            motion.slides -= 1;
            return Some(velocity);
        }
        *stop = Some(Stop::Landed(Touchdown { point, velocity: motion.velocity, speed: motion.hardest_knock }));
        None
    }
}
