//! What a terrain is drawn with: its materials, its tiles and its light.

use std::sync::Arc;

use bevy::prelude::*;

use super::surface::{Surface, SurfaceMaterial};
use super::uploads::PageAssets;
use super::volume::Volume;
use super::{BlockAtlas, CellMaterials};

pub(super) struct Style {
    pub materials: CellMaterials,
    pub atlas: Option<Arc<BlockAtlas>>,
    /// `None` for a terrain that is evenly lit.
    pub volume: Option<Volume>,
    surface: Surface,
    /// For each part of a piece's mesh. Dust has the first.
    pub loose: [Handle<SurfaceMaterial>; 4],
}

impl Style {
    pub fn new(materials: &CellMaterials, atlas: Option<&BlockAtlas>, is_lit: bool, assets: &mut PageAssets) -> Self {
        let volume = is_lit.then(|| Volume::new(assets));
        // The shader needs a texture even if it reads none.
        let image = volume.as_ref().map_or_else(|| assets.image(1, 1), |volume| volume.image.clone());
        let surface = Surface::new(atlas, image, is_lit);
        let loose = materials.parts().map(|base| assets.surfaces.add(surface.over(assets.standard.get(base))));
        Self { materials: materials.clone(), atlas: atlas.cloned().map(Arc::new), volume, surface, loose }
    }

    pub fn is(&self, materials: &CellMaterials, atlas: Option<&BlockAtlas>, is_lit: bool) -> bool {
        (&self.materials, self.atlas.as_deref(), self.volume.is_some()) == (materials, atlas, is_lit)
    }

    /// The material of a part, as the game has it.
    pub fn material(&self, part: usize, assets: &PageAssets) -> SurfaceMaterial {
        self.surface.over(assets.standard.get(self.materials.parts()[part]))
    }

    /// Copies the material of a part, which the game has changed.
    pub fn follow(&self, part: usize, assets: &mut PageAssets) {
        let new = self.material(part, assets);
        if let Some(mut material) = assets.surfaces.get_mut(&self.loose[part]) {
            *material = new;
        }
    }
}
