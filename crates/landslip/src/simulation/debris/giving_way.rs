//! Breaks the terrain where load has found it too weak.

use super::Context;
use super::wreckage::{Spray, Wreckage};
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{CellSet, Probe, Region, sides};
use crate::data::id::DebrisId;
use crate::data::material::{MaterialFilter, Phase, Tally};
use crate::data::settings::Floating;
use crate::operations::damage;
use crate::operations::edit::Rule;
use crate::operations::ledger::Crush;
use crate::operations::statics::Verdict;
use crate::operations::support::Frontier;
use crate::simulation::dust::ParticleState;
use crate::simulation::event::TerrainEvent;
use crate::simulation::setup::Purpose;

/// What is crushed bursts out as fast as if it had fallen this many cells, and the dust of a crack this many.
const BURST: f64 = 8.0;
const PUFF: f64 = 2.0;
/// Dust gets out of a crack from up to this many cells in.
const DEEPEST_CRACK: i32 = 48;

/// Where the terrain has given way.
pub(crate) struct Hinge<const N: usize> {
    center: Vector<N>,
    /// The cells that broke.
    region: Region<N>,
}

impl<const N: usize> Context<'_, N> {
    /// Returns the places that broke. The cells of some may have gone while the verdict was reached. What breaks off a place that
    /// is `worn` is ground to nothing.
    pub fn give_way(&mut self, verdict: &Verdict<N>, worn: &[bool]) -> Vec<Hinge<N>> {
        let space = self.setup.space;
        for spot in &verdict.strained {
            self.events.push(TerrainEvent::Strained { point: space.world(spot.center).0, stress: spot.stress });
        }
        let (mut wreckage, mut hinges) = (Wreckage::default(), Vec::new());
        for (failure, &is_worn) in verdict.failures.iter().zip(worn) {
            let (center, crushed) = (failure.spot.center, failure.is_crushed);
            let random = self.random(Purpose::GivingWay).at(center.floor());
            let damage = damage::part(&self.store.grid, &self.store.materials, failure, random);
            if damage.is_empty() {
                continue;
            }
            let cells: CellSet<N> = damage.dust.iter().chain(damage.chunks.iter().flatten()).copied().collect();
            let tally = if is_worn {
                self.store.crush(Crush::InCrack, &cells)
            } else if crushed || failure.length > 0 {
                let speed = (2.0 * self.flight.gravity * BURST).sqrt();
                self.break_off(&mut wreckage, None, &damage, Spray { center, carried: Vector::ZERO, speed })
            } else {
                self.puff_out(&cells, random)
            };
            let (point, stress) = (space.world(center).0, failure.spot.stress);
            self.events.push(TerrainEvent::GaveWay { point, stress, crushed, tally });
            hinges.push(Hinge { center, region: cells.bounds() });
        }
        if !hinges.is_empty() {
            self.scatter(wreckage);
        }
        hinges
    }

    /// Turns the cells of a crack to dust, each at the nearest mouth of the crack. Left inside, they would settle there.
    fn puff_out(&mut self, crack: &CellSet<N>, mut random: Random) -> Tally {
        let (grid, speed) = (&self.store.grid, (2.0 * self.flight.gravity * PUFF).sqrt());
        let mut particles = Vec::new();
        for home in crack.cells() {
            let mouths = sides::<N>().filter_map(|(axis, way)| {
                let step = Vector::along(axis, way);
                let distance = (1..=DEEPEST_CRACK).find(|&steps| !crack.has(home + step * steps))?;
                let mouth = home + step * distance;
                let is_open = grid.is_open(mouth) && grid.phase_at(mouth) != Some(Phase::Solid);
                // What goes out by the top falls back in.
                is_open.then_some((step == IVector::UP, distance, mouth, step))
            });
            let (.., mouth, step) = mouths.min().unwrap_or((false, 0, home, IVector::ZERO));
            let scatter = Vector::from_fn(|_| 0.6 * random.signed());
            particles.push(ParticleState::new(mouth, (step.as_f64() + scatter) * speed, home, grid.packed(home)));
        }
        let tally = self.store.transfer(Rule::DESTRUCTIBLE, |editor| editor.erase(crack)).removed;
        self.throw(&particles);
        tally
    }

    /// Sets loose what the hinges held, turning about them. What is joined to a `floating` cell stays, though it be the smaller part.
    pub fn detach_at(&mut self, hinges: &[Hinge<N>], floating: &[IVector<N>], frontier: &mut Frontier<N>) {
        let first = DebrisId::from_bits(self.debris.next_id);
        let floating = floating.iter().filter(|_| self.setup.settings.floating == Floating::Stay);
        let anchors = floating.fold(self.setup.anchors.clone(), |all, &cell| all.with_region(Region::of_cell(cell)));
        self.detach_unsupported_by(&anchors, frontier);
        let swings = self.debris.pieces.iter().filter(|piece| piece.id >= first).filter_map(|piece| {
            let mut cells = Probe::new(&piece.cells.grid, &MaterialFilter::SOLID);
            let own = hinges.iter().filter(|hinge| cells.has_any(&hinge.region.grown(1)));
            let (sum, count) = own.fold((Vector::ZERO, 0.0), |(sum, count), hinge| (sum + hinge.center, count + 1.0));
            (count > 0.0).then(|| (piece.id, sum / count))
        });
        for (id, hinge) in swings.collect::<Vec<_>>() {
            self.swing_about(id, hinge);
        }
    }
}
