//! How far a view goes, and how much of it is left out.

use crate::base::error::{self, Result};
use crate::base::limits;

/// What a [`ViewMesher`](super::ViewMesher) draws. Lengths are in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ViewSettings {
    /// How far from an eye an infinite world is drawn where it is not loaded. What is loaded is drawn at any distance.
    /// The default is 0, and the most is [`limits::VIEW_DISTANCE`].
    pub distance: u32,
    /// How far from an eye every cell is drawn. Beyond that the ground is of cubes of 2 cells, at twice the distance of 4, and at
    /// four times of 8. The default is 192, where a cube of 2 is ten pixels of a screen that has 1,080 in 60 degrees.
    pub detail: u32,
    /// Whether chunks that no line of sight from an eye can reach are left unmeshed. The default is true. An
    /// orthographic camera does not look from a point, so it needs false, and `u32::MAX` for the detail.
    pub culling: bool,
}

impl Default for ViewSettings {
    fn default() -> Self {
        Self { distance: 0, detail: 192, culling: true }
    }
}

impl ViewSettings {
    /// The defaults, out to a distance.
    pub fn to_distance(distance: u32) -> Self {
        Self { distance, ..Self::default() }
    }

    pub(super) fn validate(&self) -> Result<()> {
        error::at_most("cells of a view's distance", self.distance.into(), limits::VIEW_DISTANCE)?;
        error::positive("a view's detail", self.detail.into())
    }
}
