//! Where the sky is, beyond what is loaded.

use std::sync::Arc;

use crate::data::grid::ChunkPos;
use crate::data::material::Materials;
use crate::simulation::generate::{Generator, GeneratorId, Site};
use crate::terrain::Terrain;

#[derive(Clone)]
pub(super) enum Sky<const N: usize> {
    /// It is all around a bounded terrain.
    Around,
    /// It is where an infinite world's generator says.
    Generated { generator: Arc<dyn Generator<N>>, id: GeneratorId, seed: u64, materials: Arc<Materials> },
}

impl<const N: usize> Sky<N> {
    pub fn of(terrain: &Terrain<N>) -> Self {
        terrain.state().extent.source().map_or(Self::Around, |source| Self::Generated {
            generator: source.generator.clone(),
            id: source.id.clone(),
            seed: source.seed,
            materials: terrain.state().store.materials.clone(),
        })
    }

    pub fn is_of(&self, terrain: &Terrain<N>) -> bool {
        match (self, terrain.state().extent.source()) {
            (Self::Around, None) => true,
            (Self::Generated { id, seed, .. }, Some(source)) => (id, *seed) == (&source.id, source.seed),
            _ => false,
        }
    }

    /// The height from which a cell's column is open sky, where it has no tile.
    pub fn level(&self, cell: [i32; N]) -> i32 {
        let Self::Generated { generator, seed, materials, .. } = self else { return i32::MIN };
        generator.sky_level(&Site { seed: *seed, chunk: ChunkPos::of_cell(cell), materials }, cell)
    }
}
