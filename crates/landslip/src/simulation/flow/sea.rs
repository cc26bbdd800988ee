//! Where the sea is. [`tides`](super::liquid) keep it at its level.

use crate::base::vector::{Y, horizontal_axes};
use crate::data::grid::{ChunkPos, Region};
use crate::data::material::MaterialId;
use crate::simulation::flight::Flight;

/// By how many cells a surface may differ from the sea's, and be part of it.
const SWELL: i32 = 3;

#[derive(Clone, Copy)]
pub(crate) struct Sea<const N: usize> {
    pub liquid: u8,
    pub level: i32,
    /// The level at which chunks are generated. Until the sea has brought one to its own, any between the two is sea.
    first_level: i32,
    /// The terrain, with a ring of one column past its open sides that stands for all the sea beyond.
    pub room: Region<N>,
}

impl<const N: usize> Sea<N> {
    pub fn new(flight: &Flight<N>, generated_level: Option<i32>) -> Option<Self> {
        let level = flight.sea_level?.min(flight.terrain.max[Y] - 1);
        let mut room = flight.terrain;
        // An infinite world has no shore, whichever sides are open.
        for axis in horizontal_axes::<N>().filter(|_| flight.terrain != Region::ALL) {
            room.min[axis] -= i32::from(flight.room.min[axis] < room.min[axis]);
            room.max[axis] += i32::from(flight.room.max[axis] > room.max[axis]);
        }
        Some(Self { liquid: MaterialId::WATER.byte()?, level, first_level: generated_level.unwrap_or(level), room })
    }

    pub fn below_level(&self) -> Region<N> {
        let mut cells = self.room;
        cells.max[Y] = self.level.max(cells.min[Y]);
        cells
    }

    /// Whether a chunk has some of the sea past an open side.
    pub fn is_beside(&self, chunk: ChunkPos<N>, flight: &Flight<N>) -> bool {
        let cells = chunk.region().intersection(&self.below_level());
        !cells.is_empty() && !flight.terrain.encloses(&cells)
    }

    /// The chunks that have some of the sea past an open side.
    pub fn shores(&self, flight: &Flight<N>) -> Vec<ChunkPos<N>> {
        let mut chunks = Vec::new();
        for axis in horizontal_axes::<N>() {
            let (mut before, mut after) = (self.below_level(), self.below_level());
            before.max[axis] = flight.terrain.min[axis];
            after.min[axis] = flight.terrain.max[axis];
            chunks.extend([before, after].iter().filter(|ring| !ring.is_empty()).flat_map(Region::chunks));
        }
        chunks
    }

    /// Whether a surface at this height may be the sea's.
    pub fn may_be_at(&self, surface: i32) -> bool {
        self.may_be_within(surface..surface + 1)
    }

    #[inline]
    pub fn may_be_within(&self, surfaces: std::ops::Range<i32>) -> bool {
        self.level.min(self.first_level) - SWELL < surfaces.end
            && surfaces.start <= self.level.max(self.first_level) + SWELL
    }
}
