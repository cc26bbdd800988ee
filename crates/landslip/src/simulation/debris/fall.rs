//! One tick of the pieces that fall by themselves.
//!
//! Pieces move a cell at a time, so nothing is too thin to stop them. All that step the same way
//! at the same moment step together, so pieces that are hooked into each other still fall.

use super::Context;
use super::landing::{Ending, Touchdown};
use super::resting::{Arrival, Surroundings};
use crate::base::math;
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::{Grid, Probe, Region, kernels};
use crate::data::id::DebrisId;
use crate::data::material::MaterialFilter;
use crate::data::settings::Side;
use crate::operations::edit::Store;
use crate::operations::support;
use crate::simulation::broad_phase::overlapping_pairs;
use crate::simulation::flight::Flight;
use crate::simulation::piece::{Falling, Movement, Piece, PieceCells};

/// A stack of up to this many pieces lands a piece a tick. A taller one lands at once, or its cost would be quadratic.
const TALLEST_SLOW_STACK: u32 = 32;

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
    /// Whether a piece near it has been held back since it last looked for one in its way.
    has_to_look: bool,
    /// The ways in which the terrain has been found clear from where it is.
    clear_of_terrain: Ways,
    /// Where it is in a stack whose lowest piece has stopped in this tick.
    stacking: Option<Stacking>,
}

#[derive(Clone, Copy)]
struct Stacking {
    /// The number of the lowest faller of the stack.
    base: usize,
    /// How many pieces are under this one.
    level: u32,
}

/// A set of steps along the axes, with a bit for each.
type Ways = u8;

fn way(axis: usize, direction: i32) -> Ways {
    1 << (2 * axis + usize::from(direction > 0))
}

/// A faller that another may meet in this tick. In a jam the same two press on each other in every substep, so what
/// their cells showed is kept until one moves against the other.
#[derive(Clone)]
struct Neighbor<const N: usize> {
    number: usize,
    /// From the neighbor to the faller, when `tested` and `blocked` were found.
    offset: IVector<N>,
    tested: Ways,
    blocked: Ways,
}

/// What became of the falling pieces in a tick.
struct Fallen<const N: usize> {
    /// For each piece that has stopped: its index, the cells that it is at, and why.
    stops: Vec<(usize, IVector<N>, Stop<N>)>,
    /// The pieces of tall stacks on those, each after the one that holds it up.
    tall_stacks: Vec<usize>,
}

struct Fall<'a, const N: usize> {
    fallers: Vec<Faller<'a, N>>,
    /// For each faller, those that it may meet in this tick.
    near: Vec<Vec<Neighbor<N>>>,
    /// The fallers that have a `stacking`, in the order in which they got it.
    stacked: Vec<usize>,
    grid: &'a Grid<N>,
    flight: &'a Flight<N>,
    blockers: &'a MaterialFilter,
    solid_blockers: MaterialFilter,
    /// Those and the powders.
    firm_blockers: MaterialFilter,
}

impl<const N: usize> Context<'_, N> {
    /// The falling pieces' part of a tick. Returns those that have landed.
    pub(super) fn move_falling_pieces(&mut self) -> Vec<Piece<N>> {
        let Fallen { mut stops, tall_stacks } = fall(&mut self.debris.pieces, self.store, &self.flight, &self.blockers);
        let on_powder = |&(index, at, _): &(usize, IVector<N>, Stop<N>)| self.is_only_on_powder(index, at);
        let were_on_powder = Vec::from_iter(stops.iter().map(on_powder));
        self.follow_moves();
        // Grains that ride on another piece may have just gone from under one that came down on them.
        let mut were_on_powder = were_on_powder.into_iter();
        stops.retain(|&(index, at, _)| were_on_powder.next() != Some(true) || self.is_only_on_powder(index, at));
        let tall_stacks: Vec<_> = tall_stacks.into_iter().map(|index| self.debris.pieces[index].id).collect();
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
        let blockers = self.blockers.solids_among(&self.store.materials);
        for id in tall_stacks {
            if let Some((piece, ending)) = self.landing_in_stack(id, &blockers) {
                gone.push(id);
                landed.extend(self.end_flight(piece, ending));
            }
        }
        gone.sort_unstable();
        self.debris.pieces.retain(|piece| gone.binary_search(&piece.id).is_err());
        landed
    }

    fn is_only_on_powder(&self, index: usize, at: IVector<N>) -> bool {
        let (cells, grid) = (&self.debris.pieces[index].cells, &self.store.grid);
        self.flight.powder_bears
            && !cells.footprint.find_overlap(at - IVector::UP, grid, &MaterialFilter::SOLID, |_, _| true)
            && is_borne(cells, at, grid, &self.flight, &self.blockers)
    }

    /// The landing that a piece of a stack would have in the next tick, now that those under it have had theirs.
    fn landing_in_stack(&self, id: DebrisId, blockers: &MaterialFilter) -> Option<(Piece<N>, Ending<N>)> {
        let piece = self.debris.get(id).filter(|piece| self.flight.side_passed(&piece.region()).is_none())?;
        let Movement::Falling(motion) = &piece.movement else { return None };
        let mut motion = motion.clone();
        motion.velocity = self.flight.accelerate(motion.velocity);
        let surroundings = Surroundings { grid: &self.store.grid, blockers, flight: &self.flight };
        match surroundings.come_down(&piece.cells, &mut motion, false)? {
            Arrival::Lands(touchdown) => Some((piece.clone(), Ending::Landed { at: motion.at, touchdown })),
            Arrival::Slides(_) => None,
        }
    }

    /// Cuts off the part of a piece that has come down outside the terrain.
    fn trim(&mut self, mut piece: Piece<N>, at: IVector<N>, side: Side, stop: Stop<N>) {
        let mut outside = piece.cells.grid.clone();
        let inside = outside.take(&self.flight.terrain.shifted(at.map(i32::saturating_neg)));
        self.count_as_left(side, &piece, &outside);
        piece.movement.set_velocity(match stop {
            Stop::Landed(touchdown) => Vector::vertical(touchdown.velocity[Y]),
            _ => Vector::ZERO,
        });
        self.replace_by_remains(&piece, &inside);
    }
}

/// Moves the falling pieces.
fn fall<const N: usize>(
    pieces: &mut [Piece<N>],
    store: &Store<N>,
    flight: &Flight<N>,
    blockers: &MaterialFilter,
) -> Fallen<N> {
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
            has_to_look: false,
            clear_of_terrain: 0,
            stacking: None,
        });
    }

    // A piece that waits for a chunk has not been held to the terminal speed, so it does not count.
    let moving = fallers.iter().filter(|faller| faller.stop.is_none());
    let fastest = moving.fold(0.0, |most: f64, faller| most.max(faller.motion.velocity.max_abs()));
    let substeps = math::ceil(fastest).max(1);
    let mut fall = Fall {
        near: neighbors(&fallers),
        stacked: Vec::new(),
        fallers,
        grid: &store.grid,
        flight,
        blockers,
        solid_blockers,
        firm_blockers: blockers.firm_among(&store.materials),
    };
    for _ in 0..substeps {
        for axis in 0..N {
            fall.slide(axis, 1.0 / f64::from(substeps));
        }
    }

    let (mut stops, tall_stacks) = (Vec::new(), fall.tall_stacks());
    for faller in fall.fallers {
        // The pieces of a stack that wait their turn to land must not gather speed.
        if faller.stacking.is_some() && faller.stop.is_none() {
            faller.motion.velocity[Y] = (faller.motion.velocity[Y] + flight.gravity).min(0.0);
        }
        let stop = if faller.region().meets(&flight.terrain) { faller.stop } else { Some(Stop::Left) };
        if let Some(stop) = stop {
            stops.push((faller.index, faller.motion.at, stop));
        }
    }
    Fallen { stops, tall_stacks }
}

/// Whether enough powder is under a piece's lowest layer for it to stand on. It pushes less aside.
fn is_borne<const N: usize>(
    cells: &PieceCells<N>,
    at: IVector<N>,
    grid: &Grid<N>,
    flight: &Flight<N>,
    blockers: &MaterialFilter,
) -> bool {
    let (mut sole, mut borne, mut blockers) = (0, 0, Probe::new(grid, blockers));
    cells.footprint.each_lowest(|first, row| {
        for under in kernels::ones(row).map(|x| first + at + Vector::along(X, x as i32) - IVector::UP) {
            let is_falling = grid.phase_at(under - IVector::UP).is_none() && flight.has_room(grid, under - IVector::UP);
            sole += 1;
            borne += usize::from(blockers.has(under) && !is_falling);
        }
    });
    support::is_enough_powder(borne, sole)
}

/// The least lag along an axis. The greatest is one more. A piece takes the cells below it before
/// it sinks into them, so it is never drawn inside what it lands on.
fn least_lag(axis: usize) -> f64 {
    if axis == Y { 0.0 } else { -0.5 }
}

/// For each faller, those whose reach in this tick overlaps its own.
fn neighbors<const N: usize>(fallers: &[Faller<N>]) -> Vec<Vec<Neighbor<N>>> {
    let boxes: Vec<_> = fallers.iter().map(Faller::reach).collect();
    let mut near = vec![Vec::new(); fallers.len()];
    for (a, b) in overlapping_pairs(&boxes) {
        for (from, to) in [(a, b), (b, a)] {
            near[from as usize].push(Neighbor { number: to as usize, offset: IVector::ZERO, tested: 0, blocked: 0 });
        }
    }
    // A piece shares its momentum with the first that is in its way, so saved worlds depend on this order.
    for neighbors in &mut near {
        neighbors.sort_unstable_by_key(|neighbor| (boxes[neighbor.number].min[X], neighbor.number));
    }
    near
}

impl<const N: usize> Neighbor<N> {
    /// Whether `other`, which this stands for, is in the way of a faller's step.
    #[inline]
    fn blocks(&mut self, faller: &Faller<N>, other: &Faller<N>, axis: usize, direction: i32) -> bool {
        let (offset, way) = (faller.motion.at - other.motion.at, way(axis, direction));
        if offset != self.offset {
            (self.offset, self.tested, self.blocked) = (offset, 0, 0);
        }
        if self.tested & way == 0 {
            self.tested |= way;
            // Pieces that were spawned inside each other pass until they are clear.
            if faller.meets(Vector::along(axis, direction), other) && !faller.meets(IVector::ZERO, other) {
                self.blocked |= way;
            }
        }
        self.blocked & way != 0
    }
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
        for &number in movers {
            self.fallers[number].is_stepping = !self.stop_at_terrain(number, axis, direction);
            self.fallers[number].has_to_look = true;
        }
        // A piece that is held back may hold back others in turn.
        let mut unchecked = movers.to_vec();
        while let Some(number) = unchecked.pop() {
            let faller = &mut self.fallers[number];
            if !(faller.is_stepping && std::mem::take(&mut faller.has_to_look)) {
                continue;
            }
            let Some(other) = self.first_in_the_way(number, axis, direction) else { continue };
            self.hold_back(number, other, axis, direction);
            for neighbor in &self.near[number] {
                let behind = &mut self.fallers[neighbor.number];
                if behind.is_stepping {
                    behind.has_to_look = true;
                    unchecked.push(neighbor.number);
                }
            }
        }
        for &number in movers {
            let faller = &mut self.fallers[number];
            if std::mem::take(&mut faller.is_stepping) {
                faller.clear_of_terrain = 0;
                faller.motion.at[axis] += direction;
                faller.motion.lag[axis] -= f64::from(direction);
            }
        }
    }

    /// The first faller that stays where it is, and that this one would step into.
    fn first_in_the_way(&mut self, number: usize, axis: usize, direction: i32) -> Option<usize> {
        let faller = &self.fallers[number];
        for neighbor in &mut self.near[number] {
            let other = &self.fallers[neighbor.number];
            if !other.is_stepping && neighbor.blocks(faller, other, axis, direction) {
                return Some(neighbor.number);
            }
        }
        None
    }

    /// Stops a faller behind another, and lets the two share their momentum along the axis.
    fn hold_back(&mut self, number: usize, other: usize, axis: usize, direction: i32) {
        if (axis, direction) == (Y, -1) {
            self.stack(number, other);
        }
        let Ok([faller, other]) = self.fallers.get_disjoint_mut([number, other]) else { return };
        faller.is_stepping = false;
        faller.motion.lag[axis] = least_lag(axis) + f64::from(direction.max(0));
        let closing_speed = faller.motion.velocity[axis] - other.motion.velocity[axis];
        // Behind a piece that has landed, the faller keeps its speed, to land with in its turn.
        if other.stop.is_none() && closing_speed * f64::from(direction) > 0.0 {
            let share = faller.weight / (faller.weight + other.weight);
            other.motion.velocity[axis] += closing_speed * share;
            faller.motion.velocity[axis] = other.motion.velocity[axis];
        }
    }

    /// Puts a faller in the stack of the one that holds it up, if that one has stopped or is in a stack.
    fn stack(&mut self, number: usize, lower: usize) {
        let Faller { stop, stacking, .. } = self.fallers[lower];
        let under = if stop.is_some() { Some(Stacking { base: lower, level: 0 }) } else { stacking };
        if let (Some(Stacking { base, level }), None) = (under, self.fallers[number].stacking) {
            self.fallers[number].stacking = Some(Stacking { base, level: level + 1 });
            self.stacked.push(number);
        }
    }

    /// The indices of the pieces that wait in stacks too tall to land a piece a tick.
    fn tall_stacks(&self) -> Vec<usize> {
        let mut is_tall = vec![false; self.fallers.len()];
        for stacking in self.fallers.iter().filter_map(|faller| faller.stacking) {
            is_tall[stacking.base] |= stacking.level >= TALLEST_SLOW_STACK;
        }
        let waiting = self.stacked.iter().map(|&number| &self.fallers[number]).filter(|faller| faller.stop.is_none());
        waiting.filter(|faller| faller.stacking.is_some_and(|it| is_tall[it.base])).map(|faller| faller.index).collect()
    }

    /// Stops a faller, and says so, if a wall or the terrain is in the next cells.
    fn stop_at_terrain(&mut self, number: usize, axis: usize, direction: i32) -> bool {
        let faller = &self.fallers[number];
        if faller.clear_of_terrain & way(axis, direction) != 0 {
            return false;
        }
        let step = Vector::along(axis, direction);
        let (here, next) = (faller.motion.at, faller.motion.at + step);
        let at_wall = !self.flight.room.encloses(&faller.region().shifted(step));
        // A piece that powder or liquid has closed over sinks through it.
        let meets = |offset, filter| faller.cells.footprint.meets_grid(offset, self.grid, filter);
        let is_clear =
            !meets(next, self.blockers) || (meets(here, self.blockers) && !meets(next, &self.solid_blockers));
        let is_clear = is_clear
            || (self.flight.powder_bears
                && !meets(next, &self.solid_blockers)
                && !((axis, direction) == (Y, -1)
                    && is_borne(faller.cells, here, self.grid, self.flight, self.blockers)));
        if is_clear && !at_wall && faller.cells.footprint.is_loaded(next, self.grid) {
            self.fallers[number].clear_of_terrain |= way(axis, direction);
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
        let blockers = if self.flight.powder_bears { &self.firm_blockers } else { &self.solid_blockers };
        let surroundings = Surroundings { grid: self.grid, blockers, flight: self.flight };
        let Faller { cells, motion, stop, .. } = &mut self.fallers[number];
        match surroundings.come_down(cells, motion, on_floor)? {
            Arrival::Slides(velocity) => Some(velocity),
            Arrival::Lands(touchdown) => {
                *stop = Some(Stop::Landed(touchdown));
                None
            }
        }
    }
}
