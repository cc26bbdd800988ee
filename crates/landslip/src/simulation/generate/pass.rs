//! A game's own additions to another generator's chunks.

use std::sync::Arc;

use super::{Biome, Draft, Generator, Site};
use crate::data::preset::Preset;
use crate::simulation::growth::Growth;

type ChunkPass<const N: usize> = dyn Fn(&Site<N>, &mut Draft<N>) + Send + Sync;

/// A generator with a pass after it, from [`Generator::with_pass`]. Its biomes, growth and preset are that generator's.
#[derive(Clone)]
pub struct WithPass<const N: usize> {
    pub(super) name: String,
    pub(super) version: u32,
    pub(super) base: Arc<dyn Generator<N>>,
    pub(super) pass: Arc<ChunkPass<N>>,
}

impl<const N: usize> Generator<N> for WithPass<N> {
    fn name(&self) -> &str {
        &self.name
    }

    fn version(&self) -> u32 {
        self.version
    }

    /// The base generator's name, version and settings, so that a save notices when any of them changes.
    fn settings(&self) -> Vec<u8> {
        let (name, version) = (self.base.name().as_bytes(), self.base.version());
        [&(name.len() as u32).to_le_bytes(), name, &version.to_le_bytes(), &self.base.settings()].concat()
    }

    fn generate(&self, site: &Site<N>, draft: &mut Draft<N>) {
        self.base.generate(site, draft);
        (self.pass)(site, draft);
    }

    fn biome(&self, site: &Site<N>, cell: [i32; N]) -> Option<Biome> {
        self.base.biome(site, cell)
    }

    fn growth(&self) -> Growth<N> {
        self.base.growth()
    }

    fn preset(&self) -> Preset {
        self.base.preset()
    }

    fn sea_level(&self) -> Option<i32> {
        self.base.sea_level()
    }

    fn sky_level(&self, site: &Site<N>, cell: [i32; N]) -> i32 {
        self.base.sky_level(site, cell)
    }
}

impl<const N: usize> std::fmt::Debug for WithPass<N> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("WithPass");
        fields.field("name", &self.name).field("base", &self.base.name()).finish_non_exhaustive()
    }
}
