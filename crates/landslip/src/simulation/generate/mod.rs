//! Where the chunks of an infinite world come from: the built-in [`Archipelago`], or a game's own [`Generator`].

mod archipelago;
mod draft;
mod noise;
mod pass;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use archipelago::{Archipelago, Biome, Relief};
pub use draft::Draft;
pub use pass::WithPass;

use crate::base::random::Random;
use crate::data::grid::{ChunkPos, Region};
use crate::data::material::Materials;
use crate::data::preset::Preset;
use crate::simulation::growth::Growth;

/// Makes the chunks of an infinite world.
///
/// What a generator makes must depend on the seed and the chunk alone, because it is called on any thread,
/// in any order, and again each time that a chunk comes back. Give it a new version when its cells change.
/// To add to what another generator makes, use [`with_pass`](Self::with_pass).
///
/// ```
/// # use landslip::prelude::*;
/// use landslip::generate::{Draft, Generator, Site};
///
/// struct Plain;
///
/// impl Generator<2> for Plain {
///     fn name(&self) -> &str { "plain" }
///     fn version(&self) -> u32 { 1 }
///     fn generate(&self, site: &Site<2>, draft: &mut Draft<2>) {
///         let mut ground = site.region();
///         ground.max[1] = 0;
///         draft.fill(ground, MaterialId::STONE);
///     }
/// }
///
/// let mut terrain = Terrain2::infinite(Plain, 1)?;
/// terrain.load_cells(Region::of_cell([5_000_000, -1]))?;
/// assert_eq!(terrain.cell([5_000_000, -1]).material, MaterialId::STONE);
/// # Ok::<(), landslip::Error>(())
/// ```
pub trait Generator<const N: usize>: Send + Sync + 'static {
    /// The name that a save knows the generator by.
    fn name(&self) -> &str;

    /// The generator's version. A save opens only with the version that made it, unless the game says otherwise.
    fn version(&self) -> u32;

    /// Whatever else decides the generator's cells, in a form of its own. A save keeps these bytes.
    fn settings(&self) -> Vec<u8> {
        Vec::new()
    }

    /// Fills in one chunk, which starts as air.
    fn generate(&self, site: &Site<N>, draft: &mut Draft<N>);

    /// The biome of a cell, for [`Terrain::biome`](crate::Terrain::biome). By default there is none.
    fn biome(&self, _site: &Site<N>, _cell: [i32; N]) -> Option<Biome> {
        None
    }

    /// The rules of growth that a new world starts with. By default nothing grows.
    fn growth(&self) -> Growth<N> {
        Growth::default()
    }

    /// What the generator's cells stand for, which gives a new world its gravity and speeds. By default they are
    /// pixels in 2D and voxels in 3D.
    fn preset(&self) -> Preset {
        Preset::for_dimensions(N)
    }

    /// The height of the first cell above the generator's ocean, which a new world takes for its
    /// [sea level](crate::Settings::sea_level). By default there is none.
    fn sea_level(&self) -> Option<i32> {
        None
    }

    /// The height from which a cell's column is open sky. [Light](crate::light) comes from what is not loaded only at or
    /// above it, so that a deep cave is dark. By default it is the sea level, or else 0.
    fn sky_level(&self, _site: &Site<N>, _cell: [i32; N]) -> i32 {
        self.sea_level().unwrap_or(0)
    }

    /// This generator, with its biomes, growth, preset, sea and sky, and then a pass of the game's own over each chunk: for ores or ruins.
    /// A save knows the whole by this name and version, and the pass has to keep to a generator's rules.
    fn with_pass(
        self,
        name: impl Into<String>,
        version: u32,
        pass: impl Fn(&Site<N>, &mut Draft<N>) + Send + Sync + 'static,
    ) -> WithPass<N>
    where
        Self: Sized,
    {
        WithPass { name: name.into(), version, base: Arc::new(self), pass: Arc::new(pass) }
    }
}

/// Which generator a world was made with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GeneratorId {
    /// [`Generator::name`].
    pub name: String,
    /// [`Generator::version`].
    pub version: u32,
    /// [`Generator::settings`].
    #[serde(with = "serde_bytes")]
    pub settings: Vec<u8>,
}

impl GeneratorId {
    pub(crate) fn of<const N: usize>(generator: &dyn Generator<N>) -> Self {
        Self { name: generator.name().into(), version: generator.version(), settings: generator.settings() }
    }
}

/// What a generator is told of the chunk that it makes.
#[derive(Clone, Copy, Debug)]
pub struct Site<'a, const N: usize> {
    pub(crate) seed: u64,
    pub(crate) chunk: ChunkPos<N>,
    pub(crate) materials: &'a Materials,
}

impl<'a, const N: usize> Site<'a, N> {
    /// The world's seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The chunk.
    pub fn chunk(&self) -> ChunkPos<N> {
        self.chunk
    }

    /// The chunk's cells.
    pub fn region(&self) -> Region<N> {
        self.chunk.region()
    }

    /// The terrain's materials, to look the game's own up by name.
    pub fn materials(&self) -> &'a Materials {
        self.materials
    }

    /// Random bits that depend on the seed, a purpose and a place, and not on the chunk. So each
    /// chunk that a structure reaches into can make the same choices about the structure.
    pub fn random(&self, purpose: u64, place: [i32; N]) -> u64 {
        Random::new(self.seed).with(purpose).at(place).next()
    }
}
