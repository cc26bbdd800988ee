//! The rules of growth, and its step of a tick.

use std::sync::Arc;

use super::{Command, Purpose, Terrain};
use crate::base::error::Result;
use crate::simulation::growth::{Growth, GrowthStep};

/// Rules with their hash, which is too slow to take each time.
pub(super) struct Rules<const N: usize> {
    pub growth: Growth<N>,
    pub digest: u64,
}

impl<const N: usize> Rules<N> {
    pub fn new(growth: Growth<N>) -> Arc<Self> {
        Arc::new(Self { digest: super::hash::of(&growth), growth })
    }
}

impl<const N: usize> Terrain<N> {
    /// What grows. An infinite world starts with its generator's rules, and a bounded one with none.
    pub fn growth(&self) -> &Growth<N> {
        &self.growth.growth
    }

    /// Replaces the rules of growth.
    pub fn set_growth(&mut self, growth: Growth<N>) -> Result<()> {
        self.apply(&Command::SetGrowth(growth)).map(drop)
    }

    /// Whether growth changed a cell in the last tick.
    #[doc(hidden)]
    pub fn has_grown(&self) -> bool {
        self.has_grown
    }

    pub(super) fn run_set_growth(&mut self, growth: &Growth<N>) -> Result<()> {
        growth.validate(self.materials())?;
        self.growth = Rules::new(growth.clone());
        Ok(())
    }

    pub(super) fn grow(&mut self) {
        let season = GrowthStep {
            random: self.random(Purpose::Growth),
            store: &mut self.store,
            rules: &self.growth.growth,
            tick: self.ticks,
            tick_length: self.settings.tick_length,
            changed: false,
        };
        let resident = |chunk| self.stream.as_ref()?.residents.get(&chunk);
        self.has_grown = season.run(|chunk| resident(chunk).map_or(0, |it| it.loaded_at));
    }
}
