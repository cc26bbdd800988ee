//! Load: a game's own weights, and the step of a tick in which things give way.

use super::{Command, Terrain};
use crate::base::error::Result;
use crate::data::id::WeightId;
use crate::simulation::load::Weight;

impl<const N: usize> Terrain<N> {
    /// Puts a weight of the game's own on the terrain, or moves the one that has this id. While [`load`](crate::Settings::load)
    /// is on, it presses on the first solid cell or grain that is at `point` or up to 8 cells under it. `mass` is in the unit of a
    /// piece's. It fails if a number is out of range, or there would be too [many](crate::limits::WEIGHTS).
    ///
    /// ```
    /// # use landslip::prelude::*;
    /// let mut terrain = Terrain2::bounded([128, 64])?;
    /// terrain.configure(|settings| settings.load = true)?;
    /// terrain.deposit(Shape::cuboid([0, 0], [20, 30]), MaterialId::BEDROCK)?;
    /// terrain.deposit(Shape::cuboid([20, 28], [80, 30]), MaterialId::WOOD)?;
    /// terrain.set_weight(WeightId(0), [75, 30], 400)?;
    /// while !terrain.is_quiet() {
    ///     terrain.tick();
    /// }
    /// assert!(terrain.cell([75, 29]).is_air());
    /// # Ok::<(), landslip::Error>(())
    /// ```
    pub fn set_weight<T: Into<f64>>(
        &mut self,
        id: WeightId,
        point: impl Into<[T; N]>,
        mass: impl Into<f64>,
    ) -> Result<()> {
        self.apply(&Command::SetWeight { id, weight: Some(Weight::new(point, mass)) }).map(drop)
    }

    /// Takes away a weight, if there is one with this id.
    pub fn remove_weight(&mut self, id: WeightId) {
        self.apply_infallible(&Command::SetWeight { id, weight: None });
    }

    /// The weight that has an id.
    pub fn weight(&self, id: WeightId) -> Option<Weight<N>> {
        self.state.load.weight(id)
    }

    /// The step of a tick in which things give way.
    pub(super) fn bear_load(&mut self) {
        let (load, site) = self.state.load_and_site();
        let (mut hinges, mut floating) = (Vec::new(), Vec::new());
        for verdict in load.step(site) {
            let places = verdict.failures.iter().map(|failure| failure.spot.center.floor());
            let worn: Vec<_> = places.map(|cell| self.state.load.scar(cell, self.state.ticks)).collect();
            let broken = self.debris_context().give_way(&verdict, &worn);
            if !broken.is_empty() {
                self.state.load.mark(verdict.waiting.iter().copied(), self.state.ticks + 1);
                floating.extend(&verdict.floating);
            }
            hinges.extend(broken);
        }
        if !hinges.is_empty() {
            let (mut context, frontier) = self.state.debris_context(&mut self.events);
            context.detach_at(&hinges, &floating, frontier);
        }
    }
}
