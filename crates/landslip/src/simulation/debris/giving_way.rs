//! Breaks the terrain where load has found it too weak.

use super::Context;
use super::wreckage::{Spray, Wreckage};
use crate::base::vector::Vector;
use crate::operations::damage;
use crate::operations::statics::Verdict;
use crate::simulation::event::TerrainEvent;
use crate::simulation::setup::Purpose;

/// What is crushed bursts out as fast as if it had fallen this many cells, and the dust of a crack this many.
const BURST: f64 = 8.0;
const PUFF: f64 = 2.0;

impl<const N: usize> Context<'_, N> {
    /// Returns whether any cell broke. Some may have gone while the verdict was reached.
    pub fn give_way(&mut self, verdict: &Verdict<N>) -> bool {
        let space = self.setup.space;
        for spot in &verdict.strained {
            self.events.push(TerrainEvent::Strained { point: space.world(spot.center).0, stress: spot.stress });
        }
        let (mut wreckage, mut has_broken) = (Wreckage::default(), false);
        for failure in &verdict.failures {
            let (center, crushed) = (failure.spot.center, failure.is_crushed);
            let random = self.random(Purpose::GivingWay).at(center.floor());
            let damage = damage::part(&self.store.grid, &self.store.materials, failure, random);
            let speed = (2.0 * self.flight.gravity * if crushed { BURST } else { PUFF }).sqrt();
            let tally = self.break_off(&mut wreckage, None, &damage, Spray { center, carried: Vector::ZERO, speed });
            if !damage.is_empty() {
                let (point, stress) = (space.world(center).0, failure.spot.stress);
                self.events.push(TerrainEvent::GaveWay { point, stress, crushed, tally });
                has_broken = true;
            }
        }
        if has_broken {
            self.scatter(wreckage);
        }
        has_broken
    }
}
