//! Sky light, and colored light from glowing cells and a game's lamps.
//!
//! A [`LightMap`] reads a terrain, and is no part of its state. It costs nothing until a game makes one.

mod cells;
mod drawing;
mod lamps;
mod optics;
mod reading;
mod samples;
mod settings;
mod sky;
mod spread;
mod sun;
mod tile;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

pub use crate::operations::daylight::{Daylight, Light};
pub use lamps::LampId;
pub use settings::LightSettings;

use crate::base::error::{self, Result};
use crate::base::limits;
use crate::base::shared::Version;
use crate::data::grid::{Bookmark, ChunkPos, Region};
use crate::data::id::DebrisId;
use crate::simulation::debris::SleeperWatch;
use crate::terrain::Terrain;
use lamps::Lamps;
use optics::Optics;
use samples::{Lattice, RunSet};
use settings::Falloff;
use sky::Sky;
use tile::Tile;

/// The light in a terrain. After each [`update`](Self::update) it equals one that was made from nothing.
///
/// ```
/// # use landslip::prelude::*;
/// use landslip::light::{LampId, Light, LightMap};
///
/// let mut terrain = Terrain3::bounded([64; 3])?;
/// terrain.deposit(Shape::cuboid([0; 3], [64, 40, 64]), MaterialId::STONE)?;
/// terrain.carve(Shape::ball([32, 20, 32], 6))?;
///
/// let mut light = LightMap::default();
/// light.update(&terrain)?;
/// assert_eq!((light.at([32, 50, 32]), light.at([32, 20, 32])), (Light::OPEN_SKY, Light::DARK));
///
/// light.set_lamp(LampId(0), [30, 20, 32], [255, 200, 120]);
/// light.update(&terrain)?;
/// assert!(light.at([32, 20, 32]).color[0] > 200);
/// # Ok::<(), landslip::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct LightMap<const N: usize> {
    /// How far light goes. A change relights everything at the next update.
    pub settings: LightSettings,
    lamps: Lamps<N>,
    /// `None` until the first update.
    field: Option<Field<N>>,
}

/// The light of one extent under one falloff.
#[derive(Clone)]
struct Field<const N: usize> {
    region: Region<N>,
    sky: Sky<N>,
    falloff: Falloff,
    lattice: Lattice<N>,
    optics: Optics,
    /// One for each chunk of a bounded terrain, or each loaded chunk of an infinite one.
    tiles: FxHashMap<ChunkPos<N>, Tile<N>>,
    bookmark: Bookmark,
    loaded: Version<FxHashSet<ChunkPos<N>>>,
    sleepers: SleeperWatch<N>,
    /// Where each sleeping piece was last seen.
    lying: FxHashMap<DebrisId, Region<N>>,
}

/// What an update has yet to do, and has done.
#[derive(Default)]
struct Work<const N: usize> {
    /// The runs of a tile's top layer under which the sun has to be followed down again.
    columns: BTreeMap<ChunkPos<N>, u128>,
    /// The runs whose light may be out of date.
    dirty: FxHashMap<ChunkPos<N>, RunSet>,
    added: Vec<ChunkPos<N>>,
    removed: Vec<ChunkPos<N>>,
    changed: BTreeSet<ChunkPos<N>>,
}

impl<const N: usize> LightMap<N> {
    /// A map that has seen no terrain, and is dark until its first update.
    pub fn new(settings: LightSettings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Catches up with a terrain and the lamps, at the cost of what changed, and returns the chunks whose light may be
    /// different, in order. The terrain may have been rolled back, or be another one.
    ///
    /// It fails for settings that are out of range, and for a bounded terrain of more than
    /// [`LIGHT_CHUNKS`](limits::LIGHT_CHUNKS).
    #[inline(never)]
    pub fn update(&mut self, terrain: &Terrain<N>) -> Result<Vec<ChunkPos<N>>> {
        let falloff = self.settings.falloff::<N>(terrain.settings())?;
        let region = terrain.region();
        if !terrain.grid().is_infinite() {
            error::at_most("the chunks to light", region.in_chunks().cell_count(), limits::LIGHT_CHUNKS)?;
        }

        let mut work = Work::default();
        let is_outdated =
            |old: &mut Field<N>| (old.region, old.falloff) != (region, falloff) || !old.sky.is_of(terrain);
        if let Some(old) = self.field.take_if(is_outdated) {
            work.changed.extend(old.tiles.into_keys());
        }
        let field = self.field.get_or_insert_with(|| Field::new(terrain, falloff));
        field.follow_cells(terrain, &mut self.lamps, &mut work);
        field.follow_sun(&mut work);
        field.spread(&mut work);
        for chunk in &work.changed {
            if let Some(tile) = field.tiles.get_mut(chunk) {
                tile.compact();
            }
        }
        Ok(work.changed.into_iter().collect())
    }
}

impl<const N: usize> Field<N> {
    fn new(terrain: &Terrain<N>, falloff: Falloff) -> Self {
        Self {
            region: terrain.region(),
            sky: Sky::of(terrain),
            falloff,
            lattice: Lattice::new(falloff.shift),
            optics: Optics::default(),
            tiles: FxHashMap::default(),
            bookmark: Bookmark::default(),
            loaded: Version::default(),
            sleepers: SleeperWatch::default(),
            lying: FxHashMap::default(),
        }
    }
}

impl<const N: usize> std::fmt::Debug for LightMap<N> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("LightMap").field("settings", &self.settings).finish_non_exhaustive()
    }
}
