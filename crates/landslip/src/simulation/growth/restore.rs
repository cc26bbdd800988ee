//! The rules of growth, as a save gives them back.

use super::Growth;
use crate::base::error::Result;
use crate::data::material::{Materials, Renumbering};

impl<const N: usize> Growth<N> {
    /// Checks rules that were read, and gives their materials their ids.
    pub(crate) fn restore(mut self, materials: &Materials, ids: &Renumbering) -> Result<Self> {
        if !ids.changes_nothing() {
            self.renumber(ids);
            // A rule about a material that has been turned into air is gone with it.
            self.turfs.retain(|turf| turf.validate(materials).is_ok());
            self.plants.retain(|plant| plant.validate(materials).is_ok());
        }
        self.validate(materials)?;
        Ok(self)
    }
}
