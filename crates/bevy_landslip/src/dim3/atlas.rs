//! Tiles for the sides of blocks.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use landslip::MaterialId;

use crate::error::TerrainError;

/// An image of tiles with no gaps between them, numbered along each row from the top left. A tile takes the place of its
/// cell's color, and repeats once a cell. In an opaque material, a texel that is more than half transparent is a hole.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BlockAtlas {
    /// The image. Until it has loaded, cells are drawn in their colors.
    pub image: Handle<Image>,
    /// Its tiles across and down.
    pub grid: UVec2,
    /// The tile for each side of a material, from 0 to 254, in the order of [`Side`](landslip::Side): toward -x, +x,
    /// -y, +y, -z and +z. Other materials are drawn in their colors.
    pub tiles: HashMap<MaterialId, [u8; 6]>,
}

impl BlockAtlas {
    /// An atlas with no materials.
    pub fn new(image: Handle<Image>, columns: u32, rows: u32) -> Self {
        Self { image, grid: UVec2::new(columns, rows), tiles: default() }
    }

    /// This atlas, with one tile on every side of a material.
    #[must_use]
    pub fn with_tile(self, material: MaterialId, tile: u8) -> Self {
        self.with_tiles(material, tile, tile, tile)
    }

    /// This atlas, with tiles for the top, the four sides and the bottom of a material.
    #[must_use]
    pub fn with_tiles(mut self, material: MaterialId, top: u8, side: u8, bottom: u8) -> Self {
        self.tiles.insert(material, [side, side, bottom, top, side, side]);
        self
    }

    pub(super) fn validate(&self) -> Result<(), TerrainError> {
        let count = self.grid.x.saturating_mul(self.grid.y).min(u8::MAX.into());
        let last = self.tiles.values().flatten().max();
        last.filter(|&&tile| u32::from(tile) >= count)
            .map_or(Ok(()), |&tile| Err(TerrainError::NoSuchTile { tile, count }))
    }

    /// For each side of a material, one more than its tile's number, or zero for none.
    pub(super) fn numbers(atlas: Option<&Self>, material: MaterialId) -> [u8; 6] {
        atlas.and_then(|atlas| atlas.tiles.get(&material)).map_or([0; 6], |tiles| tiles.map(|tile| tile + 1))
    }
}
