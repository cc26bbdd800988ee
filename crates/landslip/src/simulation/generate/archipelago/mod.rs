//! The built-in generator. Saved worlds depend on what each version makes, so that never changes.

mod caves;
mod flora;
mod land;
mod strata;

use serde::{Deserialize, Serialize};

use super::{Draft, Generator, GeneratorId, Site};
use crate::base::error::Result;
use crate::base::vector::Vector;
use crate::data::preset::Preset;
use crate::simulation::growth::{Growth, check_scale};
use land::Land;

/// Islands in a sea, with deserts, grassland, forests and mountains, over caves, ore and bedrock.
///
/// The sea's surface is at y = 0, and there is grassland at the origin. The default is the newest
/// version, with a cell for each block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Archipelago {
    relief: Relief,
    scale: u8,
}

/// The shape of the land of [`Archipelago`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Relief {
    /// Sea, lowland and mountains, with caves.
    #[default]
    Varied,
    /// Plain sine hills of grassland, with no sea, trees or caves.
    SineHills,
}

/// A kind of country. A game's generator may [number](Self::own) more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Biome(u16);

impl Biome {
    /// Water over sand.
    pub const SEA: Self = Self(0);
    /// Sand, with cacti.
    pub const DESERT: Self = Self(1);
    /// Grass, with few trees.
    pub const GRASSLAND: Self = Self(2);
    /// Grass, with many trees.
    pub const FOREST: Self = Self(3);
    /// Bare stone, in 3D with the mouths of caves.
    pub const MOUNTAINS: Self = Self(4);

    /// A biome of the game's own, which is none of the built-in biomes.
    pub const fn own(number: u8) -> Self {
        Self(256 + number as u16)
    }
}

impl Archipelago {
    const NAME: &str = "islands";

    /// Version 1, which makes the same cells in every release.
    pub const V1: Self = Self { relief: Relief::Varied, scale: 1 };

    /// The same land with each block this many cells a side, from 1 to 16. About 4 suits pixels.
    pub fn with_scale(self, scale: u32) -> Result<Self> {
        check_scale(scale).map(|scale| Self { scale, ..self })
    }

    /// The cells along the side of a block.
    pub fn scale(&self) -> u32 {
        self.scale.into()
    }

    /// Land of another shape.
    #[must_use]
    pub const fn with_relief(self, relief: Relief) -> Self {
        Self { relief, ..self }
    }

    /// The y of the first cell above the ground in a cell's column, leaving caves and plants aside.
    pub fn ground_level<const N: usize>(&self, seed: u64, cell: [i32; N]) -> i32 {
        Land::new(*self, seed).column(Vector(cell)).top
    }

    /// The generator that a save names, if it is a version of this one.
    pub fn from_id(id: &GeneratorId) -> Option<Self> {
        let (Self::NAME, 1, &[relief, scale]) = (id.name.as_str(), id.version, &id.settings[..]) else { return None };
        let relief = *[Relief::Varied, Relief::SineHills].get(usize::from(relief))?;
        Self::V1.with_relief(relief).with_scale(scale.into()).ok()
    }
}

impl Default for Archipelago {
    fn default() -> Self {
        Self::V1
    }
}

impl<const N: usize> Generator<N> for Archipelago {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn version(&self) -> u32 {
        1
    }

    fn settings(&self) -> Vec<u8> {
        vec![self.relief as u8, self.scale]
    }

    #[inline(never)]
    fn generate(&self, site: &Site<N>, draft: &mut Draft<N>) {
        let land = Land::new(*self, site.seed);
        if !land.has_relief_in(&site.region()) {
            strata::fill_beyond(site, draft);
            return;
        }
        let columns = strata::survey(&land, site);
        strata::lay(&columns, site, draft);
        strata::scatter_ore(&land, site, draft);
        if self.relief == Relief::Varied {
            caves::dig(&land, &columns, site, draft);
            flora::plant(&land, site, draft);
        }
    }

    fn biome(&self, site: &Site<N>, cell: [i32; N]) -> Option<Biome> {
        Some(Land::new(*self, site.seed).column(Vector(cell)).biome)
    }

    fn growth(&self) -> Growth<N> {
        Growth::at_scale(self.scale.into())
    }

    /// Cells of a metre or of half a metre are blocks. Smaller ones are pixels in 2D and voxels in 3D.
    fn preset(&self) -> Preset {
        if self.scale <= 2 { Preset::Blocks } else { Preset::for_dimensions(N) }
    }

    fn sea_level(&self) -> Option<i32> {
        (self.relief == Relief::Varied).then_some(0)
    }

    fn sky_level(&self, site: &Site<N>, cell: [i32; N]) -> i32 {
        self.ground_level(site.seed, cell).max(Generator::<N>::sea_level(self).unwrap_or(i32::MIN))
    }
}
