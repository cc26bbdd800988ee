//! Powders, liquids and gases, as a game steps and asks about them.

use super::{Command, Terrain};
use crate::base::error::{self, Result};
use crate::base::vector::{Vector, Y};
use crate::data::grid::Region;
use crate::data::material::{MaterialFilter, Phase};
use crate::data::shape::Shape;
use crate::operations::edit::{Edit, Edited, Explosion};
use crate::simulation::buoyancy::{EngineStep, Floater, Upthrust};
use crate::simulation::dust::ParticleState;
use crate::simulation::event::TerrainEvent;
use crate::simulation::flow::{self, Surroundings, Work};

impl<const N: usize> Terrain<N> {
    /// Runs one step of flow and nothing else, whether or not [ticks do](crate::Settings::flow).
    pub fn step_flow(&mut self) {
        self.apply_infallible(&Command::StepFlow);
    }

    /// Whether any powder, liquid or gas moved or changed in the last step of flow, or had a chance to.
    pub fn is_flowing(&self) -> bool {
        self.state.flow.is_flowing
    }

    /// The cells that the next step of flow looks at: for a debug view.
    pub fn awake_regions(&self) -> Vec<Region<N>> {
        self.state.flow.awake_regions(&self.state.surroundings())
    }

    /// The share of the cells that a shape covers that are liquid, from 0 to 1. What is not loaded counts as air.
    pub fn submerged_share(&self, shape: Shape<N>) -> Result<f64> {
        let placed = shape.place(self.space(), &Region::ALL)?;
        placed.region.validate_edit()?;
        Ok(flow::submerged_share(self.grid(), self.materials(), &placed))
    }

    /// What liquids do to a body of the game's in the next step of its physics, which lasts some `seconds` and has a
    /// downward `gravity`. It is the lift and the drag that a piece gets, or `None` if the body is dry.
    /// The [adapters](crate::physics) apply it themselves.
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// use landslip::physics::Floater;
    ///
    /// let mut terrain = Terrain2::bounded([64, 64])?;
    /// terrain.deposit(Shape::cuboid([0, 0], [64, 30]), MaterialId::WATER)?;
    /// let half_under = Floater::cuboid([32, 30], [10, 4], 20.0);
    /// let thrust = terrain.buoyancy(&half_under, 9.8, 1.0 / 60.0)?.expect("it is wet");
    /// assert!((thrust.displaced - 20.0).abs() < 1e-9 && (thrust.force[1] - 20.0 * 9.8).abs() < 1e-6);
    /// # Ok::<(), landslip::Error>(())
    /// ```
    #[inline(never)]
    pub fn buoyancy(&self, body: &Floater<N>, gravity: f64, seconds: f64) -> Result<Option<Upthrust<N>>> {
        for (name, value) in [("the gravity of a step", gravity), ("the seconds of a step", seconds)] {
            error::require((0.0..=1e9).contains(&value), name, value, "from 0 to 1e9")?;
        }
        let (step, tick_length) = (EngineStep { seconds, gravity }, self.settings().tick_length);
        let hulk = body.in_cells(self.space(), tick_length)?;
        let buoyancy = hulk.buoyancy(&self.state.gauge());
        Ok((!buoyancy.is_nothing()).then(|| buoyancy.upthrust(&hulk.swimmer, step, self.space(), tick_length)))
    }

    /// The height in the world of the surface of the liquid that a point is in, or is above with
    /// nothing but air and gas between. Liquids that lie on each other count as one.
    pub fn liquid_surface<T: Into<f64>>(&self, point: impl Into<[T; N]>) -> Result<Option<f64>> {
        let point = Vector::of(point);
        let is_liquid = |cell| self.grid().phase_at(Vector(cell)) == Some(Phase::Liquid);
        let cell = self.world_to_cell(point)?;
        if is_liquid(cell) {
            return Ok(Some(self.cell_to_world(flow::above_liquid(self.grid(), Vector(cell)))[Y]));
        }
        let below = self.surface_below(point, MaterialFilter::FIRM.with_phase(Phase::Liquid))?;
        Ok(below.filter(|hit| is_liquid(hit.cell)).map(|hit| hit.point[Y]))
    }

    /// The velocity of what is at a point: the current in a liquid, the speed of what is falling, and the
    /// [wind](crate::Settings::wind) in air and gas.
    pub fn flow_velocity<T: Into<f64>>(&self, point: impl Into<[T; N]>) -> Result<[f64; N]> {
        let (cell, flight) = (Vector(self.world_to_cell(Vector::of(point))?), self.state.flight());
        let velocity = flow::velocity_in(self.grid(), &self.state.momentum, &flight, cell);
        Ok(velocity.map(|part| flight.world_speed(part)).into())
    }

    /// Returns the cells that flow has thrown, which have to become dust.
    pub(super) fn run_flow(&mut self) -> Vec<ParticleState<N>> {
        let prelude = self.state.react_on_pieces(&mut self.events);
        let Surroundings { flight, generated_sea_level, .. } = self.state.surroundings();
        let state = &mut self.state;
        let (store, momentum, seed) = (&mut state.store, &mut state.momentum, state.setup.settings.seed);
        let aftermath = state.flow.step(Work { store, momentum, flight: &flight, seed, prelude, generated_sea_level });
        self.events.report_left(&mut state.store.accounts);
        let space = *self.space();
        for sum in aftermath.reactions.sums {
            let center = space.world(sum.center()).into();
            self.events.push(TerrainEvent::Reacted { reaction: sum.reaction, count: sum.count, center });
        }
        for (center, radius) in aftermath.reactions.blasts {
            let explosion = Explosion::new(space.world(center), radius * space.cell_size);
            // Only a blast at the very end of the coordinates can be refused.
            if let Ok(Edited { removed, .. }) = self.run_edit(&Edit::Explode(explosion)) {
                self.events.push(TerrainEvent::Exploded { explosion, removed });
            }
        }
        // A jet may have drawn a bubble with its liquid.
        aftermath.thrown.into_iter().map(|particle| particle.keeping_gas(self.materials())).collect()
    }
}
