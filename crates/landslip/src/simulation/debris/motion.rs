//! One tick of flight.
//!
//! Pieces move a cell at a time, so nothing is too thin to stop them. All that step the same way
//! at the same moment step together, so pieces that are hooked into each other still fall.

use super::Piece;
use super::resting::Surroundings;
use crate::base::math;
use crate::base::vector::{IVector, Vector, X, Y};
use crate::data::grid::Region;
use crate::data::material::MaterialFilter;
use crate::operations::edit::Store;
use crate::simulation::flight::Flight;

/// Why a piece flies no further.
#[derive(Clone, Copy)]
pub(crate) enum Ending<const N: usize> {
    /// It rests on solid cells or the floor, which it met at `place` with this velocity.
    Landed { place: Vector<N>, velocity: Vector<N> },
    /// It is inside solid cells.
    BuiltOver,
    /// It is wholly past an open side.
    Left,
    /// It is rigid, or waits for a chunk to load.
    Suspended,
}

struct Tick<'a, const N: usize> {
    pieces: &'a mut [Piece<N>],
    store: &'a Store<N>,
    flight: &'a Flight<N>,
    blockers: &'a MaterialFilter,
    solid_blockers: MaterialFilter,
    endings: Vec<Option<Ending<N>>>,
    weights: Vec<f64>,
    /// For each piece, those that it may meet in this tick.
    near: Vec<Vec<u32>>,
    stepping: Vec<bool>,
    /// For each piece, whether it is on one that has landed in this tick, or on another such.
    waiting: Vec<bool>,
}

/// Moves the pieces, and says for each whether its flight is over.
pub(crate) fn fly<const N: usize>(
    pieces: &mut [Piece<N>],
    store: &Store<N>,
    flight: &Flight<N>,
    blockers: &MaterialFilter,
) -> Vec<Option<Ending<N>>> {
    let solid_blockers = blockers.solids_among(&store.materials);
    let mut endings = Vec::with_capacity(pieces.len());
    for piece in &mut *pieces {
        piece.before = (piece.offset(), piece.angle);
        if piece.rigid.is_some() || !piece.body.footprint.is_loaded(piece.at, &store.grid) {
            endings.push(Some(Ending::Suspended));
            continue;
        }
        piece.velocity = flight.accelerate(piece.velocity);
        piece.turn(flight.gravity);
        let inside = piece.body.footprint.meets_grid(piece.at, &store.grid, &solid_blockers);
        endings.push(inside.then_some(Ending::BuiltOver));
    }
    // One that waits has not been held to the terminal speed.
    let flying = pieces.iter().zip(&endings).filter(|(_, ending)| ending.is_none());
    let fastest = flying.flat_map(|(piece, _)| piece.velocity).fold(0.0, |most: f64, part| most.max(part.abs()));
    let moments = math::ceil(fastest).max(1);
    let (near, stepping) = (neighbors(pieces), vec![false; pieces.len()]);
    let weights = pieces.iter().map(|piece| piece.body.weight(&store.materials)).collect();
    let mut tick = Tick {
        pieces,
        store,
        flight,
        blockers,
        solid_blockers,
        endings,
        weights,
        near,
        waiting: stepping.clone(),
        stepping,
    };
    let paces: Vec<_> = tick.pieces.iter().map(|piece| piece.velocity).collect();
    for _ in 0..moments {
        for axis in 0..N {
            tick.slide(axis, &paces, 1.0 / f64::from(moments));
        }
    }
    for ((piece, ending), waiting) in tick.pieces.iter_mut().zip(&mut tick.endings).zip(tick.waiting) {
        // A stack lands a piece a tick, and those that wait their turn must not gather speed.
        if waiting && ending.is_none() {
            piece.velocity[Y] = (piece.velocity[Y] + flight.gravity).min(0.0);
        }
        if piece.rigid.is_none() && !piece.region().meets(&flight.terrain) {
            *ending = Some(Ending::Left);
        }
    }
    tick.endings
}

/// The least lag along an axis. The greatest is one more. A piece takes the cells below it before
/// it sinks into them, so it is never drawn inside what it lands on.
fn least_lag(axis: usize) -> f64 {
    if axis == Y { 0.0 } else { -0.5 }
}

/// Sweeps along x over the boxes that the pieces can reach in this tick.
fn neighbors<const N: usize>(pieces: &[Piece<N>]) -> Vec<Vec<u32>> {
    let reach = |piece: &Piece<N>| {
        let end: Vector<N> = Vector::from_fn(|axis| piece.lag[axis] + piece.velocity[axis] - least_lag(axis));
        let [least, most] =
            [-1e-6, 1e-6].map(|slack| piece.region().shifted(end.map(|part| math::floor(part + slack))));
        piece.region().union(&least).union(&most)
    };
    let mut boxes: Vec<(Region<N>, u32)> = pieces
        .iter()
        .zip(0..)
        .filter(|(piece, _)| piece.rigid.is_none())
        .map(|(piece, number)| (reach(piece), number))
        .collect();
    boxes.sort_unstable_by_key(|(region, number)| (region.min[X], *number));
    let mut near = vec![Vec::new(); pieces.len()];
    for (place, (region, a)) in boxes.iter().enumerate() {
        let in_line = boxes[place + 1..].iter().take_while(|(other, _)| other.min[X] < region.max[X]);
        for (_, b) in in_line.filter(|(other, _)| region.meets(other)) {
            near[*a as usize].push(*b);
            near[*b as usize].push(*a);
        }
    }
    near
}

impl<const N: usize> Tick<'_, N> {
    /// Moves every piece along one axis for a `share` of the tick, which is at most a cell.
    fn slide(&mut self, axis: usize, paces: &[Vector<N>], share: f64) {
        let mut movers = [Vec::new(), Vec::new()];
        for (number, piece) in self.pieces.iter_mut().enumerate().filter(|(number, _)| self.endings[*number].is_none())
        {
            // A bump may slow a piece at once, but speeds it up only from the next tick. So it
            // stays within the box that its neighbors were found from.
            let pace = paces[number][axis];
            piece.lag[axis] += piece.velocity[axis].clamp(pace.min(0.0), pace.max(0.0)) * share;
            if piece.lag[axis] < least_lag(axis) {
                movers[0].push(number);
            } else if piece.lag[axis] > least_lag(axis) + 1.0 {
                movers[1].push(number);
            }
        }
        self.step(&movers[0], axis, -1);
        self.step(&movers[1], axis, 1);
    }

    /// Moves those of `movers` that can go into the next cells.
    fn step(&mut self, movers: &[usize], axis: usize, direction: i32) {
        let step = Vector::along(axis, direction);
        for &number in movers {
            self.stepping[number] = !self.stop_at_terrain(number, axis, direction);
        }
        // A piece that is held back may hold back others in turn.
        let mut unchecked = movers.to_vec();
        while let Some(number) = unchecked.pop() {
            if !self.stepping[number] {
                continue;
            }
            let piece = &self.pieces[number];
            let mut still =
                self.near[number].iter().map(|&other| other as usize).filter(|&other| !self.stepping[other]);
            // Pieces that were spawned inside each other pass until they are clear.
            let in_the_way = |other: &Piece<N>| piece.meets(step, other) && !piece.meets(IVector::ZERO, other);
            if let Some(other) = still.find(|&other| in_the_way(&self.pieces[other])) {
                self.hold_back(number, other, axis, direction, &mut unchecked);
            }
        }
        for &number in movers {
            if std::mem::take(&mut self.stepping[number]) {
                self.pieces[number].at[axis] += direction;
                self.pieces[number].lag[axis] -= f64::from(direction);
            }
        }
    }

    /// Stops a piece behind another, and with it every piece that would step into one so stopped.
    fn hold_back(&mut self, number: usize, other: usize, axis: usize, direction: i32, unchecked: &mut Vec<usize>) {
        self.stepping[number] = false;
        self.pieces[number].lag[axis] = least_lag(axis) + f64::from(direction.max(0));
        self.waiting[number] |= (axis, direction) == (Y, -1) && (self.endings[other].is_some() || self.waiting[other]);
        let speeds = [number, other].map(|each| self.pieces[each].velocity[axis]);
        // Behind one that has landed it keeps its speed, to land with in its turn.
        if self.endings[other].is_none() && (speeds[0] - speeds[1]) * f64::from(direction) > 0.0 {
            let share = self.weights[number] / (self.weights[number] + self.weights[other]);
            let together = speeds[1] + (speeds[0] - speeds[1]) * share;
            self.pieces[number].velocity[axis] = together;
            self.pieces[other].velocity[axis] = together;
        }
        unchecked.extend(self.near[number].iter().map(|&each| each as usize).filter(|&each| self.stepping[each]));
    }

    /// Stops a piece, and says so, if a wall or the terrain is in the next cells.
    fn stop_at_terrain(&mut self, number: usize, axis: usize, direction: i32) -> bool {
        let (piece, step) = (&self.pieces[number], Vector::along(axis, direction));
        let at_wall = !self.flight.room.encloses(&piece.region().shifted(step));
        // One that powder or liquid has closed over sinks through it.
        let meets = |offset, filter| piece.body.footprint.meets_grid(offset, &self.store.grid, filter);
        let next = piece.at + step;
        let clear =
            !meets(next, self.blockers) || (meets(piece.at, self.blockers) && !meets(next, &self.solid_blockers));
        if clear && !at_wall && piece.body.footprint.is_loaded(next, &self.store.grid) {
            return false;
        }
        let mut velocity = piece.velocity;
        velocity[axis] = 0.0;
        if (axis, direction) == (Y, -1) {
            velocity = self.come_down(number, at_wall).unwrap_or(velocity);
        }
        let piece = &mut self.pieces[number];
        (piece.lag[axis], piece.velocity) = (0.0, velocity);
        true
    }

    /// Lands a piece that can go no lower, or returns the velocity with which it slides on.
    fn come_down(&mut self, number: usize, on_floor: bool) -> Option<Vector<N>> {
        let surroundings =
            Surroundings { grid: &self.store.grid, blockers: &self.solid_blockers, room: &self.flight.room };
        let piece = &mut self.pieces[number];
        let place = surroundings.footing(piece, on_floor)?;
        let speed = piece.velocity.length();
        piece.hardest_knock = piece.hardest_knock.max(speed);
        if piece.slides > 0
            && speed < self.flight.shatter_speed
            && let Some(velocity) = surroundings.slide(piece, self.flight.gravity)
        {
            piece.slides -= 1;
            return Some(velocity);
        }
        self.endings[number] = Some(Ending::Landed { place, velocity: piece.velocity });
        None
    }
}
