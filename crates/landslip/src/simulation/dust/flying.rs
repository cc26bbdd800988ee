//! A tick of dust. All particles fly at once through the terrain as it was, on any thread. Those that stop are then
//! taken in, oldest first.

use super::falling::FallingCells;
use super::pent::{self, Vent};
use super::way::{Fate, Way};
use super::{BATCH, Dust, ParticleState, dig_out, escape, finds_its_own_way, flies_on};
use crate::base::random::Random;
use crate::base::threads;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{Accessor, Visited};
use crate::data::material::Phase;
use crate::operations::edit::{RoomSearch, Store};
use crate::simulation::flight::Flight;
use crate::simulation::momentum::Momentum;

/// What has come down in a tick.
#[derive(Default)]
pub(crate) struct Landings<const N: usize> {
    /// With momentum, where each drop of liquid has come down, and how fast.
    pub drops: Vec<(IVector<N>, Vector<N>)>,
    /// The places of the solid particles that lie on a piece, in order.
    pub perched: Vec<usize>,
    /// The same for those that are in a liquid which would float them.
    pub buoyed: Vec<usize>,
}

/// What every particle flies by.
struct Air<'a, const N: usize> {
    flight: &'a Flight<N>,
    falling: FallingCells<'a, N>,
    random: Random,
}

/// A particle that does more than fly on. It has not been moved.
struct Stop<const N: usize> {
    place: usize,
    /// There is none if it is pent or buried.
    arrival: Option<Arrival<N>>,
}

/// How a particle's flight ends, unless an older one gets to the same cell.
struct Arrival<const N: usize> {
    particle: ParticleState<N>,
    fate: Fate,
    /// What its cell had.
    found: Option<Phase>,
}

impl<const N: usize> Dust<N> {
    /// Moves every particle for a tick.
    ///
    /// None comes to rest in a cell that is `taken`. A particle that is buried digs its way out, through rubble and
    /// cells that have just `landed` if it can.
    pub fn fly(
        &mut self,
        store: &mut Store<N>,
        momentum: &Momentum<N>,
        flight: &Flight<N>,
        random: Random,
        taken: impl Fn(IVector<N>) -> bool,
        landed: impl Fn(IVector<N>) -> bool,
    ) -> Landings<N> {
        let shared = self.particles.len() > 2 * BATCH && threads::are_several();
        let air = Air { flight, falling: FallingCells::of(momentum), random };
        let batches = self.particles.chunks_mut(BATCH).enumerate();
        let stops = threads::map(shared, batches, |(number, batch)| air.fly_all(batch, number * BATCH, store));

        let (mut landings, mut gone) = (Landings::default(), Vec::new());
        let mut search = RoomSearch::new(flight.has_momentum, flight.is_tangible);
        let mut new_rubble = Visited::default();
        for Stop { place, arrival } in stops.into_iter().flatten() {
            let particle = &mut self.particles[place];
            if particle.is_pent {
                // One that has been built over gets out as any other does.
                particle.is_pent = dig_out(particle, store, |_| false);
                gone.extend((!stays_pent(particle, store)).then_some(place));
                continue;
            }
            let fate = match arrival.filter(|it| store.grid.phase_at(it.particle.cell()) == it.found) {
                Some(arrival) => {
                    *particle = arrival.particle;
                    arrival.fate
                }
                None if dig_out(particle, store, |cell| new_rubble.has(cell) || landed(cell)) => {
                    air.fly(particle, store, &mut store.grid.accessor())
                }
                None => Fate::Crushed,
            };
            let rubble = particle.rubble(&store.materials);
            let keeps_out = !finds_its_own_way(rubble, store, flight);
            if flies_on(particle, fate, rubble, store, &mut search, |cell| keeps_out && taken(cell)) {
                match fate {
                    Fate::Perched => landings.perched.push(place - gone.len()),
                    Fate::Buoyed => landings.buoyed.push(place - gone.len()),
                    _ => {}
                }
                continue;
            }
            gone.push(place);
            match rubble.filter(|_| fate == Fate::Resting).map(|byte| store.materials.of(byte).phase) {
                Some(Phase::Liquid) if flight.has_momentum => landings.drops.push((particle.cell(), particle.velocity)),
                Some(Phase::Solid) => _ = new_rubble.add(particle.cell()),
                _ => {}
            }
        }
        self.remove(&gone);
        self.pen(search.shut_in);
        // By the next tick this rubble could not be told from a wall.
        if new_rubble.count() > 0 {
            let buried = threads::map(shared, self.particles.chunks_mut(BATCH), |batch| {
                batch.iter_mut().filter(|particle| new_rubble.has(particle.cell())).collect::<Vec<_>>()
            });
            for particle in buried.into_iter().flatten() {
                dig_out(particle, store, |cell| new_rubble.has(cell) || landed(cell));
            }
        }
        landings
    }
}

impl<const N: usize> Air<'_, N> {
    /// Moves those of some particles that fly on, and returns the others. `first` is the place of the first.
    fn fly_all(&self, particles: &mut [ParticleState<N>], first: usize, store: &Store<N>) -> Vec<Stop<N>> {
        let (mut cells, mut stops) = (store.grid.accessor(), Vec::new());
        for (place, particle) in (first..).zip(particles) {
            if particle.coast(&mut cells, self.flight) {
                continue;
            }
            particle.before = particle.position;
            if !cells.has_loaded_cell(particle.cell()) {
                continue;
            }
            if particle.is_pent || cells.has(Phase::Solid, particle.cell()) {
                stops.push(Stop { place, arrival: None });
                continue;
            }
            let mut moved = *particle;
            match self.fly(&mut moved, store, &mut cells) {
                Fate::Flying => *particle = moved,
                fate => {
                    let arrival = Arrival { found: cells.phase_at(moved.cell()), particle: moved, fate };
                    stops.push(Stop { place, arrival: Some(arrival) });
                }
            }
        }
        stops
    }

    /// Moves a particle that is not in a solid cell.
    fn fly<'s>(&'s self, particle: &mut ParticleState<N>, store: &'s Store<N>, cells: &mut Accessor<'s, N>) -> Fate {
        let rubble = particle.rubble(&store.materials);
        let mut way = Way::new((store, cells), self.flight, particle, rubble);
        let fate = way.fly(particle, rubble.is_some(), &self.falling, self.random);
        if fate != Fate::Resting || rubble.is_none() || finds_its_own_way(rubble, store, self.flight) {
            return fate;
        }
        let (cell, below) = (particle.cell(), particle.cell() - IVector::UP);
        if !cells.is_imprinted(cell) && cells.is_imprinted(below) && !cells.has(Phase::Solid, below) {
            return Fate::Perched;
        }
        let Some(inside) = escape::leans_on_a_piece(&store.grid, cell) else { return fate };
        particle.position = inside.center();
        Fate::Flying
    }
}

/// Moves a pent particle for a tick, and says whether it is still a particle.
fn stays_pent<const N: usize>(particle: &mut ParticleState<N>, store: &mut Store<N>) -> bool {
    match pent::vent(particle, &store.grid) {
        Vent::Waits => {}
        Vent::Moves(cell) => particle.position = cell.center(),
        Vent::Escapes(cell) if store.materials.of(particle.contents.byte).phase == Phase::Solid => {
            (particle.position, particle.is_pent) = (cell.center(), false);
        }
        Vent::Escapes(cell) => {
            store.settle_cell(cell, particle.contents, &mut RoomSearch::default());
            return false;
        }
    }
    true
}
