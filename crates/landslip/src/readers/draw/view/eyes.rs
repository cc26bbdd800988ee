//! Where the cameras are, to the nearest chunk.

use super::ViewSettings;
use crate::base::error::Result;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{ChunkPos, Region};
use crate::data::material::{Form, Phase};
use crate::operations::mesh::LAST_LEVEL;
use crate::terrain::Terrain;

pub(super) const EDGE: f64 = ChunkPos::<3>::EDGE as f64;
/// Loaded chunks are culled out to this many cells. To follow lines of sight any further would cost more than it saves.
const CULLED: u32 = 384;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Eye {
    pub chunk: ChunkPos<3>,
    /// Whether it is inside the ground, and so sees through that.
    pub is_buried: bool,
}

/// All that decides which chunks are in view, but for their cells.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Outlook {
    pub eyes: Vec<Eye>,
    /// The chunks that may have cells, with one of air around them.
    pub room: Option<Region<3>>,
    /// The view's distance, if there is anything beyond what is loaded.
    pub distance: u32,
}

impl Outlook {
    pub fn new(terrain: &Terrain<3>, eyes: impl Iterator<Item = Vector<3>>, settings: &ViewSettings) -> Result<Self> {
        let grid = terrain.grid();
        let eye_at = |point| {
            let cell = terrain.space().point("an eye", point)?.floor();
            let material = terrain.materials().of(grid.packed(cell).byte);
            let is_buried =
                grid.phase_at(cell) == Some(Phase::Solid) && material.opacity >= 1.0 && material.form == Form::Wall;
            Ok(Eye { chunk: ChunkPos::of_cell(cell), is_buried })
        };
        let distance = if grid.is_infinite() { settings.distance } else { 0 };
        let cells = if distance > 0 { grid.region() } else { grid.reach() };
        let room = (!cells.is_empty()).then(|| cells.in_chunks().grown(1));
        Ok(Self { eyes: eyes.map(eye_at).collect::<Result<_>>()?, room, distance })
    }

    /// How many cells a chunk is from the nearest eye.
    pub fn range(&self, chunk: ChunkPos<3>) -> f64 {
        self.eyes.iter().map(|eye| eye.range(chunk)).fold(f64::INFINITY, f64::min)
    }

    /// How far lines of sight are followed.
    pub fn horizon(&self) -> f64 {
        self.distance.max(CULLED).into()
    }

    /// Whether some eye might see a chunk without a line of sight having been followed to it.
    pub fn is_past_a_horizon(&self, chunk: ChunkPos<3>) -> bool {
        self.eyes.is_empty() || self.eyes.iter().any(|eye| eye.range(chunk) > self.horizon())
    }

    /// Whether a chunk is drawn even if it is not loaded. That holds for every chunk that has a cell within the distance of
    /// an eye, wherever in its chunk the eye is.
    pub fn has_in_distance(&self, chunk: ChunkPos<3>) -> bool {
        self.distance > 0 && self.range(chunk) <= self.distance.into() && Region::ALL.in_chunks().contains(chunk.0)
    }

    /// The level for a chunk that has been drawn at `old`. It turns coarser a chunk later than it turns finer, so that
    /// pacing to and fro meshes nothing twice.
    pub fn level(&self, chunk: ChunkPos<3>, old: Option<u8>, detail: u32) -> u8 {
        let at = |range: f64| {
            (0..LAST_LEVEL).filter(|level| range >= f64::from(detail) * f64::from(1 << level)).count() as u8
        };
        let range = if self.eyes.is_empty() { 0.0 } else { self.range(chunk) };
        old.map_or(at(range), |old| old.clamp(at(range - 1.5 * EDGE), at(range)))
    }
}

impl Eye {
    /// The least cells between its own chunk and another.
    pub fn range(&self, chunk: ChunkPos<3>) -> f64 {
        let steps: IVector<3> = Vector(chunk.0) - Vector(self.chunk.0);
        steps.map(|steps| (steps.abs() - 1).max(0)).as_f64().length_squared().sqrt() * EDGE
    }
}
