//! What a game has set up: where the terrain is, how it behaves and what holds it.

use serde::{Deserialize, Serialize};

use crate::base::error::{BadState, Result};
use crate::base::random::Random;
use crate::base::vector::Y;
use crate::data::grid::Space;
use crate::data::material::Renumbering;
use crate::data::preset::Preset;
use crate::data::settings::Settings;
use crate::operations::support::Anchors;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Setup<const N: usize> {
    pub space: Space<N>,
    pub settings: Settings,
    pub anchors: Anchors<N>,
}

/// Keeps the random numbers of one purpose apart from those of another. A new one goes last, or the others would change.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Fracture,
    Spin,
    Shatter,
    Explosion,
    Rolling,
    Growth,
    Breaking,
    Toppling,
    Splashing,
    Percolation,
    GivingWay,
    Objects,
}

impl<const N: usize> Default for Setup<N> {
    fn default() -> Self {
        let mut settings = Settings::default();
        Preset::for_dimensions(N).apply(&mut settings, Space::<N>::CELLS.cell_size);
        Self { space: Space::CELLS, settings, anchors: Anchors::default() }
    }
}

impl<const N: usize> Setup<N> {
    /// Checks a setup that was read, and gives its materials their ids.
    pub fn restore(mut self, ids: &Renumbering) -> Result<Self, BadState> {
        self.space.validate()?;
        self.settings.validate()?;
        self.anchors.validate()?;
        self.settings.debris_blockers = self.settings.debris_blockers.renumbered(ids);
        Ok(self)
    }

    /// Moves the terrain, and scales the lengths and speeds in its settings with its cells.
    pub fn place(&mut self, space: Space<N>) -> Result<()> {
        space.validate()?;
        let mut settings = self.settings.clone();
        settings.scale_lengths(space.cell_size / self.space.cell_size);
        settings.sea_level = settings
            .sea_level
            .map(|level| space.origin[Y] + (level - self.space.origin[Y]) / self.space.cell_size * space.cell_size);
        settings.validate()?;
        self.settings = settings;
        self.space = space;
        Ok(())
    }

    pub fn random(&self, purpose: Purpose, tick: u64) -> Random {
        Random::new(self.settings.seed).with(purpose as u64).with(tick)
    }
}
