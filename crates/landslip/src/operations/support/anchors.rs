//! The cells that hold a terrain up.

use serde::{Deserialize, Serialize};

use super::Structure;
use crate::base::error::Result;
use crate::base::vector::{IVector, Y};
use crate::data::grid::{Bits, ChunkPos, Cut, Labelled, Layout, Region};
use crate::data::material::Phase;

/// Which solid cells hold up everything that is joined to them.
///
/// The default is the bottom row or layer, and every [anchor material](crate::MaterialDef::anchor).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Anchors<const N: usize> {
    /// Whether the bottom row or layer is an anchor.
    pub floor: bool,
    /// Whether the cells of anchor materials are anchors.
    pub materials: bool,
    /// Regions whose solid cells are anchors, whenever they were put there. [`Region::of_cell`] names one cell.
    pub regions: Vec<Region<N>>,
}

impl<const N: usize> Default for Anchors<N> {
    fn default() -> Self {
        Self { floor: true, materials: true, regions: Vec::new() }
    }
}

impl<const N: usize> Anchors<N> {
    /// No anchors at all.
    pub const NONE: Self = Self { floor: false, materials: false, regions: Vec::new() };

    /// These anchors and a region of cells.
    #[must_use]
    pub fn with_region(mut self, region: Region<N>) -> Self {
        self.regions.push(region);
        self
    }

    /// The places in a chunk of a terrain where any solid cell is an anchor.
    pub(crate) fn places(&self, position: ChunkPos<N>, terrain: Region<N>) -> Bits {
        let mut floor = terrain;
        floor.max[Y] = floor.min[Y] + i32::from(self.floor);
        let mut places = Bits::default();
        for region in self.regions.iter().chain([&floor]) {
            places.add_box(&position.clip(region));
        }
        places
    }

    pub(crate) fn validate(&self) -> Result<()> {
        for region in &self.regions {
            region.validate()?;
        }
        Ok(())
    }
}

impl<const N: usize> Structure<'_, N> {
    fn anchored_places(&self, position: ChunkPos<N>) -> Bits {
        self.anchors.places(position, self.grid.region())
    }

    pub(super) fn is_anchor(&self, cell: IVector<N>) -> bool {
        self.anchored_places(ChunkPos::of_cell(cell)).band().contains(Layout::index(cell))
            || (self.anchors.materials && self.materials.of(self.grid.packed(cell).byte).anchor)
    }

    /// The cells of a cut that were anchors.
    pub(super) fn lost_anchors(&self, position: ChunkPos<N>, cut: &Cut) -> Bits {
        let mut lost = Bits::default();
        lost.set_intersection(cut.cells.band(), self.anchored_places(position).band());
        if self.anchors.materials {
            lost.add(cut.anchors.band());
        }
        lost
    }

    /// Calls `visit` with each of a chunk's solid components that has an anchor, perhaps many times.
    pub(super) fn each_anchored(&self, position: ChunkPos<N>, solid: Labelled<N>, mut visit: impl FnMut(u16)) {
        let mut cells = self.anchored_places(position);
        solid.each_within(cells.band(), &mut visit);
        if self.anchors.materials
            && let Some(plane) = self.grid.chunk(position).and_then(|chunk| chunk.plane(Phase::Solid))
            && plane.select(solid.cells, |byte| self.materials.of(byte).anchor, &mut cells) > 0
        {
            solid.each_within(cells.band(), visit);
        }
    }
}
