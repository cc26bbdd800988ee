//! Dust: all the particles, which are single cells in flight.

mod drift;
mod escape;
mod falling;
mod flying;
mod particle;
mod pent;
mod way;
mod wind;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(crate) use drift::{is_fast_enough_to_spray, spray_velocity};
pub(crate) use flying::Landings;
pub(crate) use particle::ParticleState;
use way::{Fate, Way};

use super::flight::Flight;
use crate::base::error::BadState;
use crate::base::random::Random;
use crate::base::vector::{IVector, Y};
use crate::data::grid::Packed;
use crate::data::material::{Materials, Phase, Renumbering, Tally};
use crate::operations::edit::{RoomSearch, Store};
use crate::operations::ledger::{Crush, Removal};

/// The particles that one thread takes at a time.
pub(crate) const BATCH: usize = 1024;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Dust<const N: usize> {
    /// Oldest first.
    pub particles: Vec<ParticleState<N>>,
    /// Those that have been thrown in this tick, and fly from the next. There are none between ticks.
    #[serde(skip)]
    pub arriving: Vec<ParticleState<N>>,
}

impl<const N: usize> Dust<N> {
    /// Checks dust that was read, and gives its materials their ids. A particle whose material has become air is gone.
    pub fn restore(mut self, materials: &Materials, ids: &Renumbering) -> Result<Self, BadState> {
        for particle in &mut self.particles {
            *particle = particle.restore(materials, ids).ok_or(BadState::Impossible("dust"))?;
        }
        self.particles.retain(|particle| particle.contents.byte != 0);
        Ok(self)
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        for particle in &self.particles {
            tally.add(particle.contents.byte, 1u32);
        }
        tally
    }

    /// Takes in cells that have no room.
    pub fn pen(&mut self, cells: Vec<(IVector<N>, Packed)>) {
        self.particles
            .extend(cells.into_iter().map(|(cell, contents)| ParticleState::pent(cell.center(), cell, contents)));
    }

    /// Takes out the particles at some places, which are in order.
    pub fn remove(&mut self, gone: &[usize]) {
        let ends = gone.iter().skip(1).copied().chain([self.particles.len()]);
        for (before, (&place, end)) in gone.iter().zip(ends).enumerate() {
            self.particles.copy_within(place + 1..end, place - before);
        }
        self.particles.truncate(self.particles.len() - gone.len());
    }

    /// How many more particles fit under `limit`.
    pub fn room(&self, limit: u32) -> u64 {
        u64::from(limit).saturating_sub(self.particles.len() as u64)
    }

    /// Adds `count` particles. If they do not all fit under `limit`, an even spread of them comes first.
    pub fn throw(&mut self, particles: impl Iterator<Item = ParticleState<N>>, count: u64, limit: u32) {
        let room = self.room(limit).min(count);
        let (mut owed, mut surplus) = (0, Vec::new());
        for particle in particles {
            owed += room;
            if owed >= count {
                owed -= count;
                self.particles.push(particle);
            } else {
                surplus.push(particle);
            }
        }
        self.particles.append(&mut surplus);
    }

    /// Brings some particles that have been taken out to rest at once: solid rubble on the ground below, and what flows
    /// where it is. A particle whose place is `taken`, or not loaded, flies on, as no cap is worth a cell.
    pub fn bring_down(
        &mut self,
        mut surplus: Vec<ParticleState<N>>,
        store: &mut Store<N>,
        flight: &Flight<N>,
        random: Random,
        taken: impl Fn(IVector<N>) -> bool,
    ) {
        surplus.sort_by_key(|particle| particle.cell()[Y]);
        let mut search = RoomSearch::new(flight.has_momentum, flight.is_tangible);
        for in_flight in surplus {
            let mut particle = in_flight;
            let rubble = particle.rubble(&store.materials);
            let fate = match rubble.map(|byte| store.materials.of(byte).phase) {
                _ if particle.is_pent => Fate::Flying,
                None => Fate::Resting,
                // It may be inside the heap of the particles before it.
                _ if !dig_out(&mut particle, store, |_| false) => Fate::Crushed,
                Some(phase) if phase != Phase::Solid && store.grid.can_hold(particle.cell()) => Fate::Resting,
                Some(_) => Way::new((store, &mut store.grid.accessor()), flight, &particle, rubble)
                    .through_pieces()
                    .drop(&mut particle, random),
            };
            let keeps_out = !(flight.is_tangible && finds_its_own_way(rubble, store, flight));
            if flies_on(&particle, fate, rubble, store, &mut search, |cell| keeps_out && taken(cell)) {
                self.particles.push(in_flight);
            }
        }
        self.pen(search.shut_in);
    }

    /// Brings the particles that have come down inside `resting` bodies to rest beside those, where no cell is `taken`.
    pub fn clear_out_of(
        &mut self,
        store: &mut Store<N>,
        flight: &Flight<N>,
        resting: impl Fn(IVector<N>) -> bool,
        taken: impl Fn(IVector<N>) -> bool,
    ) {
        // The particles under one pile all go the same few ways out.
        let (mut known, mut search) = (FxHashMap::default(), RoomSearch::new(flight.has_momentum, flight.is_tangible));
        let mut taken = |cell| *known.entry(cell).or_insert_with(|| taken(cell));
        self.particles.retain_mut(|particle| {
            if particle.is_pent
                || (flight.is_tangible && finds_its_own_way(particle.rubble(&store.materials), store, flight))
            {
                return true;
            }
            let below = particle.cell() - IVector::UP;
            let is_ground =
                |phase| phase == Phase::Solid || (phase == Phase::Powder && flight.powder_bears) || !flight.is_tangible;
            let is_down = store.grid.phase_at(below).is_some_and(is_ground) || !flight.room.contains(below);
            if !is_down || !resting(particle.cell()) || particle.waits(&store.grid) {
                return true;
            }
            // Where there is no such place, it is better to have a cell inside a body than to lose it.
            particle.position =
                escape::out_of_bodies(&store.grid, particle.cell(), &mut taken).unwrap_or(particle.cell()).center();
            let fate = if dig_out(particle, store, |_| false) { Fate::Resting } else { Fate::Crushed };
            flies_on(particle, fate, particle.rubble(&store.materials), store, &mut search, |_| false)
        });
        self.pen(search.shut_in);
    }
}

/// Whether rubble of a material may come to rest in a piece. A tangible piece evicts what flows, and a liquid with
/// momentum flows through any other.
#[inline]
fn finds_its_own_way<const N: usize>(rubble: Option<u8>, store: &Store<N>, flight: &Flight<N>) -> bool {
    match rubble.map(|byte| store.materials.of(byte).phase) {
        None | Some(Phase::Solid) => false,
        Some(phase) => flight.is_tangible || (phase == Phase::Liquid && flight.has_momentum),
    }
}

/// Says whether a particle is clear of solid cells, after digging its way out if it has to.
#[inline]
fn dig_out<const N: usize>(
    particle: &mut ParticleState<N>,
    store: &Store<N>,
    fresh: impl Fn(IVector<N>) -> bool,
) -> bool {
    if store.grid.phase_at(particle.cell()) != Some(Phase::Solid) {
        return true;
    }
    let Some(cell) = escape::out_of_solid(store, particle.cell(), fresh) else { return false };
    particle.position = cell.center();
    true
}

/// Carries out a particle's fate, and says whether it flies on. It does if it would rest in a cell that is `taken`.
#[inline]
fn flies_on<const N: usize>(
    particle: &ParticleState<N>,
    fate: Fate,
    rubble: Option<u8>,
    store: &mut Store<N>,
    search: &mut RoomSearch<N>,
    taken: impl Fn(IVector<N>) -> bool,
) -> bool {
    let (cell, own) = (particle.cell(), particle.contents);
    match fate {
        Fate::Flying | Fate::Buoyed | Fate::Perched => return true,
        Fate::Resting if rubble.is_some() && taken(cell) => return true,
        Fate::Resting => {
            let landed = Packed { byte: rubble.unwrap_or(0), ..own };
            if landed.byte != own.byte {
                store.accounts.convert(Removal::Rubble, cell, own, landed);
            }
            if rubble.is_some() {
                store.settle_cell(cell, landed, search);
            }
        }
        Fate::Crushed => store.accounts.remove_cell(Removal::crushed(Crush::Buried), cell, own),
        Fate::Left(side) => store.accounts.remove_cell(Removal::left(side), cell, own),
    }
    false
}
