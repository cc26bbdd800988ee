//! How a 3D terrain is drawn.

use bevy::prelude::*;
use landslip::draw::{Meshing, ViewSettings};

use super::BlockAtlas;

/// How a [`Landslip3`](crate::Landslip3) is drawn. A terrain without a look gets the default.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Visibility)]
#[non_exhaustive]
pub struct TerrainLook3 {
    /// How the terrain is meshed.
    pub meshing: Meshing,
    /// How far it is drawn beyond what is loaded, and what is coarser or left out. While any camera is orthographic, nothing is.
    pub view: ViewSettings,
    /// The materials to draw the terrain with, in place of the [`CellMaterials`] resource.
    pub materials: Option<CellMaterials>,
    /// Tiles in place of colors, for a world of blocks. The default is none.
    pub atlas: Option<BlockAtlas>,
    /// The most loaded chunks that are being meshed at once. The default is 64.
    pub budget: usize,
    /// The most particles that are drawn. The default is 20,000.
    pub max_particles: usize,
}

impl Default for TerrainLook3 {
    fn default() -> Self {
        Self {
            meshing: Meshing::default(),
            view: ViewSettings::default(),
            materials: None,
            atlas: None,
            budget: 64,
            max_particles: 20_000,
        }
    }
}

/// The materials of the [four parts](landslip::draw::CellMesh) of a mesh. Cells' colors are vertex colors, which
/// multiply the base color. Change the assets to change every terrain's look.
#[derive(Resource, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CellMaterials {
    /// Lit and rough. Dust is drawn with this material too.
    pub opaque: Handle<StandardMaterial>,
    /// Unlit. Its vertex colors are brighter than white by the material's glow, for bloom.
    pub glow: Handle<StandardMaterial>,
    /// Blended and smooth, and seen from below too.
    pub water: Handle<StandardMaterial>,
    /// Blended and smoother.
    pub glass: Handle<StandardMaterial>,
}

impl CellMaterials {
    /// For each of the [parts](Self::parts).
    pub(super) const CASTS_SHADOWS: [bool; 4] = [true, false, false, false];

    pub(super) fn parts(&self) -> [&Handle<StandardMaterial>; 4] {
        [&self.opaque, &self.glow, &self.water, &self.glass]
    }
}

impl FromWorld for CellMaterials {
    fn from_world(world: &mut World) -> Self {
        let mut materials = world.resource_mut::<Assets<StandardMaterial>>();
        let clear =
            |perceptual_roughness| StandardMaterial { alpha_mode: AlphaMode::Blend, perceptual_roughness, ..default() };
        Self {
            opaque: materials.add(StandardMaterial { perceptual_roughness: 0.95, reflectance: 0.1, ..default() }),
            glow: materials.add(StandardMaterial { unlit: true, ..default() }),
            water: materials.add(StandardMaterial { cull_mode: None, double_sided: true, ..clear(0.25) }),
            glass: materials.add(clear(0.1)),
        }
    }
}
