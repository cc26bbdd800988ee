//! Powders, liquids and gases, as a game steps and asks about them.

use super::{Command, Terrain};
use crate::base::error::Result;
use crate::base::vector::{Vector, Y};
use crate::data::grid::Region;
use crate::data::material::{MaterialFilter, Phase};
use crate::data::shape::Shape;
use crate::operations::query;

impl<const N: usize> Terrain<N> {
    /// Runs one step of flow and nothing else, whether or not [ticks do](crate::Settings::flow).
    pub fn step_flow(&mut self) {
        self.apply_infallible(&Command::StepFlow);
    }

    /// Whether any powder, liquid or gas moved or changed in the last step of flow, or had a chance to.
    pub fn is_flowing(&self) -> bool {
        self.flow.stirring
    }

    /// The cells that the next step of flow looks at: for a debug view.
    pub fn awake_regions(&self) -> Vec<Region<N>> {
        self.flow.awake_regions(self.grid())
    }

    /// The share of the cells that a shape covers that are liquid, from 0 to 1: for buoyancy. What is not loaded counts as air.
    pub fn submerged_share(&self, shape: Shape<N>) -> Result<f64> {
        let placed = shape.place(&self.space, &Region::ALL)?;
        placed.region.validate_edit()?;
        let under = query::count(self.grid(), &placed);
        let liquid = under.iter().filter(|&(id, _)| self.materials().get(id).is_ok_and(|it| it.phase == Phase::Liquid));
        Ok(liquid.map(|(_, cells)| cells).sum::<u64>() as f64 / placed.cell_count().max(1) as f64)
    }

    /// The height in the world of the surface of the liquid that a point is in, or is above with
    /// nothing but air and gas between. Liquids that lie on each other count as one.
    pub fn liquid_surface<T: Into<f64>>(&self, point: impl Into<[T; N]>) -> Result<Option<f64>> {
        let point = Vector::of(point);
        let mut cell = self.world_to_cell(point)?;
        if self.grid().phase_at(Vector(cell)) != Some(Phase::Liquid) {
            let below = self.surface_below(point, MaterialFilter::FIRM.with_phase(Phase::Liquid))?;
            return Ok(below
                .filter(|hit| self.grid().phase_at(Vector(hit.cell)) == Some(Phase::Liquid))
                .map(|hit| hit.point[Y]));
        }
        while self.grid().phase_at(Vector(cell)) == Some(Phase::Liquid) {
            cell[Y] += 1;
        }
        Ok(Some(self.cell_to_world(cell)[1]))
    }

    pub(super) fn run_flow(&mut self) {
        let flight = self.flight();
        let left = self.flow.step(&mut self.store, &flight, self.settings.seed);
        self.report_left(left);
    }
}
