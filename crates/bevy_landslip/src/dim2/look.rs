//! How a 2D terrain is drawn.

use bevy::prelude::*;
use landslip::{MaterialFilter, MaterialId};

/// How a [`Landslip2`](crate::Landslip2) is drawn. A terrain without a look gets the default.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Visibility)]
#[non_exhaustive]
pub struct TerrainLook2 {
    /// Each layer draws some materials, of the terrain and of its debris. The default is one layer for all.
    pub layers: Vec<DrawLayer>,
    /// Tiles in place of pixels, for a world of blocks. The default is none.
    pub atlas: Option<TileAtlas>,
    /// The most chunks that a frame paints. The default is 256.
    pub budget: usize,
    /// The most particles that are drawn, just in front of the first layer. The default is 50,000.
    pub max_particles: usize,
}

impl Default for TerrainLook2 {
    fn default() -> Self {
        Self::of_layers([DrawLayer::new(MaterialFilter::ALL, 0.0)])
    }
}

impl TerrainLook2 {
    /// The default, with these layers.
    pub fn of_layers(layers: impl Into<Vec<DrawLayer>>) -> Self {
        Self { layers: layers.into(), atlas: None, budget: 256, max_particles: 50_000 }
    }

    /// This look, with tiles.
    #[must_use]
    pub fn with_atlas(self, atlas: TileAtlas) -> Self {
        Self { atlas: Some(atlas), ..self }
    }
}

/// Some of a terrain's materials, drawn together. Changing any field but `materials` paints nothing again.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrawLayer {
    /// The materials.
    pub materials: MaterialFilter,
    /// Where the layer is drawn, from the terrain's own place. z orders it among sprites.
    pub offset: Vec3,
    /// Multiplies the layer's colors.
    pub tint: Color,
    /// The share of the camera's position that is added to the layer's. At 0 the layer is where its cells are, and
    /// at 1 it stays in the same place on the screen. Only the picture moves.
    pub parallax: Vec2,
}

impl DrawLayer {
    /// These materials, at this depth.
    pub fn new(materials: MaterialFilter, z: f32) -> Self {
        Self { materials, offset: Vec3::Z * z, tint: Color::WHITE, parallax: Vec2::ZERO }
    }

    /// This layer, tinted.
    #[must_use]
    pub fn with_tint(self, tint: impl Into<Color>) -> Self {
        Self { tint: tint.into(), ..self }
    }

    /// This layer, with parallax.
    #[must_use]
    pub fn with_parallax(self, parallax: Vec2) -> Self {
        Self { parallax, ..self }
    }
}

/// An image of tiles with no gaps between them, numbered along each row from the top left.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TileAtlas {
    /// The image. Until it has loaded, cells are drawn as pixels.
    pub image: Handle<Image>,
    /// Its tiles across and down.
    pub grid: UVec2,
    /// The materials that have tiles. Others are drawn as pixels.
    pub rules: Vec<TileRule>,
}

/// Which tile a material's cells get.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TileRule {
    /// The material.
    pub material: MaterialId,
    /// The first of the material's 16 tiles. A cell's tile is this number plus 1 if the neighbor on the right joins
    /// the cell, 2 for the neighbor above, 4 for the left and 8 for below.
    pub first: u16,
    /// The materials that join this material. If none do, the rule needs only one tile.
    pub joins: MaterialFilter,
}

impl TileAtlas {
    /// An atlas with no rules.
    pub fn new(image: Handle<Image>, columns: u32, rows: u32) -> Self {
        Self { image, grid: UVec2::new(columns, rows), rules: Vec::new() }
    }

    /// This atlas, with one more [rule](TileRule).
    #[must_use]
    pub fn with_rule(mut self, material: MaterialId, first: u16, joins: MaterialFilter) -> Self {
        self.rules.push(TileRule { material, first, joins });
        self
    }
}
