//! Dust: single cells in flight.

mod escape;
mod way;

use rustc_hash::FxHashSet;
use way::Way;

use crate::base::math;
use crate::base::random::Random;
use crate::base::threads;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{ChunkPos, Grid, Packed, Region};
use crate::data::material::{Phase, Rubble, Tally};
use crate::data::settings::Side;
use crate::operations::edit::{Crush, Store};
use crate::simulation::flight::Flight;

/// The particles that one thread takes at a time.
const BATCH: usize = 1024;

#[derive(Clone, Copy)]
pub(crate) struct ParticleState<const N: usize> {
    /// In cell space. The particle is in the cell that holds this point.
    pub position: Vector<N>,
    pub before: Vector<N>,
    pub velocity: Vector<N>,
    pub contents: Packed,
    /// The cell that it came from, which decides its texture and noise.
    pub home: IVector<N>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Flying,
    Resting,
    Crushed,
    Left(Side),
}

#[derive(Clone, Default)]
pub(crate) struct Dust<const N: usize> {
    pub grains: Vec<ParticleState<N>>,
}

impl<const N: usize> Dust<N> {
    /// How many more particles fit under `limit`.
    pub fn room(&self, limit: u32) -> u64 {
        u64::from(limit).saturating_sub(self.grains.len() as u64)
    }

    /// Adds the `count` particles of `grains`. If they do not all fit under `limit`, an even spread of them comes first.
    pub fn throw(&mut self, grains: impl Iterator<Item = ParticleState<N>>, count: u64, limit: u32) {
        let (room, mut owed, mut surplus) = (self.room(limit).min(count), 0, Vec::new());
        for grain in grains {
            owed += room;
            if owed >= count {
                owed -= count;
                self.grains.push(grain);
            } else {
                surplus.push(grain);
            }
        }
        self.grains.append(&mut surplus);
    }

    /// Brings the particles after the first `limit` to rest at once: solid rubble on the ground below, and what flows where
    /// it is. Returns what left by each open side.
    ///
    /// One whose place is `taken`, or not loaded, flies on. No cap is worth a cell.
    pub fn limit_to(
        &mut self,
        limit: u32,
        store: &mut Store<N>,
        flight: &Flight<N>,
        random: Random,
        taken: impl Fn(IVector<N>) -> bool,
    ) -> Vec<(Side, Tally)> {
        let (mut grains, mut left) = (self.grains.split_off(self.grains.len().min(limit as usize)), Vec::new());
        grains.sort_by_key(|grain| grain.cell()[1]);
        for mut grain in grains {
            let (rubble, in_flight) = (grain.rubble(store), grain);
            let fate = match rubble.map(|byte| store.materials.of(byte).phase) {
                None => Fate::Resting,
                // What it is in may be the heap of those before it.
                _ if !grain.dig_out(store, |_| false) => Fate::Crushed,
                Some(phase) if phase != Phase::Solid && store.grid.can_hold(grain.cell()) => Fate::Resting,
                Some(_) => Way::new(store, flight, &grain, rubble).drop(&mut grain, random),
            };
            if grain.meet(fate, rubble, store, &taken, &mut left) {
                self.grains.push(in_flight);
            }
        }
        left
    }

    /// Brings the particles that are in `parked` bodies to rest beside them, where nothing is `taken`.
    pub fn clear_out_of(
        &mut self,
        store: &mut Store<N>,
        parked: impl Fn(IVector<N>) -> bool,
        taken: impl Fn(IVector<N>) -> bool,
    ) {
        self.grains.retain_mut(|grain| {
            if !parked(grain.cell()) || grain.waits(&store.grid) {
                return true;
            }
            let place = escape::out_of_bodies(&store.grid, grain.cell(), &taken);
            grain.position = place.map_or(grain.position, IVector::center);
            let fate = if place.is_some() { Fate::Resting } else { Fate::Crushed };
            grain.meet(fate, grain.rubble(store), store, |_| false, &mut Vec::new())
        });
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        self.grains.iter().for_each(|grain| tally.add(grain.contents.byte, 1u32));
        tally
    }

    /// Moves every particle, and returns what left by each open side, which is counted as removed.
    ///
    /// None comes to rest in a cell that is `taken`. One that is buried digs its way out, through rubble and
    /// cells that have just `landed` if it can.
    pub fn fly(
        &mut self,
        store: &mut Store<N>,
        flight: &Flight<N>,
        random: Random,
        taken: impl Fn(IVector<N>) -> bool,
        landed: impl Fn(IVector<N>) -> bool,
    ) -> Vec<(Side, Tally)> {
        let (mut left, mut laid) = (Vec::new(), FxHashSet::default());
        let shared = self.grains.len() > 2 * BATCH && threads::are_several();
        let coasted = threads::map(shared, self.grains.chunks_mut(BATCH), |grains| {
            grains.iter_mut().map(|grain| grain.coast(&store.grid, flight)).collect::<Vec<_>>()
        });
        let mut coasted = coasted.into_iter().flatten();
        self.grains.retain_mut(|grain| {
            if coasted.next() == Some(true) {
                return true;
            }
            let rubble = grain.rubble(store);
            grain.before = grain.position;
            if !store.grid.has_loaded_cell(grain.cell()) {
                return true;
            }
            let fate = match grain.dig_out(store, |cell| laid.contains(&cell) || landed(cell)) {
                true => Way::new(store, flight, grain, rubble).travel(grain, rubble.is_some(), random),
                false => Fate::Crushed,
            };
            let flies_on = grain.meet(fate, rubble, store, &taken, &mut left);
            if !flies_on && rubble.is_some() && fate == Fate::Resting {
                laid.insert(grain.cell());
            }
            flies_on
        });
        // By the next tick this rubble could not be told from a wall.
        for grain in self.grains.iter_mut().filter(|grain| laid.contains(&grain.cell())) {
            grain.dig_out(store, |cell| laid.contains(&cell) || landed(cell));
        }
        left
    }
}

impl<const N: usize> ParticleState<N> {
    pub fn new(position: Vector<N>, velocity: Vector<N>, home: IVector<N>, contents: Packed) -> Self {
        Self { position, before: position, velocity, contents, home }
    }

    pub fn cell(&self) -> IVector<N> {
        Vector::from_fn(|axis| math::floor(self.position[axis]))
    }

    /// Whether it is in, or lies on, a chunk that is not loaded.
    pub fn waits(&self, grid: &Grid<N>) -> bool {
        !(grid.has_loaded_cell(self.cell()) && grid.has_loaded_cell(self.cell() - IVector::UP))
    }

    /// Moves it for a tick, and says so, if there is nothing but air and gas around its way. That is most of them.
    #[inline]
    fn coast(&mut self, grid: &Grid<N>, flight: &Flight<N>) -> bool {
        let velocity = flight.accelerate(self.velocity);
        let end = self.position + velocity;
        let (from, to) = (self.cell(), end.floor());
        let way = Region {
            min: math::each(|axis| from[axis].min(to[axis])),
            max: math::each(|axis| from[axis].max(to[axis]) + 1),
        };
        let is_clear = |chunk, local: Region<N>| match grid.planes(chunk) {
            [] => grid.is_loaded(chunk),
            planes => planes.iter().all(|it| it.phase == Phase::Gas || !it.band().meets_box(&local)),
        };
        let (chunk, origin) = (ChunkPos::of_cell(from), ChunkPos::of_cell(from).origin());
        let coasts = match flight.terrain.contains(from) && flight.terrain.contains(to) {
            false => false,
            true if chunk == ChunkPos::of_cell(to) => {
                is_clear(chunk, Region { min: (Vector(way.min) - origin).0, max: (Vector(way.max) - origin).0 })
            }
            // The box around a very long way has more chunks than the way has cells.
            true if way.size().iter().any(|&side| side > 2 * ChunkPos::<N>::EDGE) => false,
            true => way.chunks().all(|chunk| is_clear(chunk, chunk.clip(&way))),
        };
        if coasts {
            (self.before, self.position, self.velocity) = (self.position, end, velocity);
        }
        coasts
    }

    fn rubble(&self, store: &Store<N>) -> Option<u8> {
        match store.materials.of(self.contents.byte).rubble {
            Rubble::Same => Some(self.contents.byte),
            Rubble::Other(id) => id.byte().filter(|&byte| byte != 0),
            Rubble::None => None,
        }
    }

    /// Says whether it is clear of solid cells, after digging its way out if it has to.
    #[inline]
    fn dig_out(&mut self, store: &Store<N>, fresh: impl Fn(IVector<N>) -> bool) -> bool {
        if store.grid.phase_at(self.cell()) != Some(Phase::Solid) {
            return true;
        }
        escape::out_of_solid(store, self.cell(), fresh).inspect(|&cell| self.position = cell.center()).is_some()
    }

    /// Carries out its fate, and says whether it flies on. It does if it would rest where it is `taken`.
    #[inline]
    fn meet(
        &self,
        fate: Fate,
        rubble: Option<u8>,
        store: &mut Store<N>,
        taken: impl Fn(IVector<N>) -> bool,
        left: &mut Vec<(Side, Tally)>,
    ) -> bool {
        match fate {
            Fate::Flying => return true,
            Fate::Resting if rubble.is_some() && taken(self.cell()) => return true,
            Fate::Resting => self.rest(rubble, store),
            Fate::Crushed => {
                let mut tally = Tally::default();
                tally.add(self.contents.byte, 1u32);
                store.crush(Crush::Buried, &tally);
            }
            Fate::Left(side) => {
                store.removed.add(self.contents.byte, 1u32);
                side.tally(left).add(self.contents.byte, 1u32);
            }
        }
        false
    }

    fn rest(&self, rubble: Option<u8>, store: &mut Store<N>) {
        if rubble != Some(self.contents.byte) {
            store.removed.add(self.contents.byte, 1u32);
            rubble.into_iter().for_each(|byte| store.added.add(byte, 1u32));
        }
        if let Some(byte) = rubble {
            store.settle_cell(self.cell(), Packed { byte, ..self.contents });
        }
    }
}
