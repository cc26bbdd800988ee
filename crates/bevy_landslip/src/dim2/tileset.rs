//! An atlas as the texture arrays that tile maps draw from.

use bevy::image::{ImageSampler, TextureFormatPixelInfo};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension};

use super::look::TileAtlas;

/// The most layers that every GPU allows a texture array.
pub(super) const PAGE: u16 = 256;

/// Each tile is a layer of its own, so that none bleeds into another at any zoom.
pub(super) struct Tileset {
    /// Each page has the next [`PAGE`] tiles, as far as the rules reach.
    pub pages: Vec<Handle<Image>>,
    pub last_tile: u16,
}

impl Tileset {
    pub fn of(atlas: &TileAtlas, images: &mut Assets<Image>) -> Result<Self> {
        let sheet = images.get(&atlas.image).ok_or("it has not loaded")?;
        let tiles = atlas.grid.x.checked_mul(atlas.grid.y).ok_or("they are too many")?;
        let size = sheet.size();
        let pixels = match tiles {
            1 => sheet.data.clone(),
            _ => sheet.create_stacked_array_from_2d_grid(atlas.grid.y, atlas.grid.x)?.data,
        };
        let size = size / atlas.grid;
        let format = sheet.texture_descriptor.format;
        let tile_bytes = size.element_product() as usize * format.pixel_size()?;
        let pixels = match pixels {
            Some(pixels) if tile_bytes > 0 => pixels,
            _ => return Err("its pixels are not kept in the main world".into()),
        };

        let reached = atlas.rules.iter().map(|rule| rule.first.saturating_add(15)).max().unwrap_or(0);
        let last_tile = u32::from(reached).min(tiles - 1) as u16;
        let pages = pixels[..tile_bytes * (usize::from(last_tile) + 1)].chunks(tile_bytes * usize::from(PAGE));
        let pages = pages.map(|page| {
            let mut page = page.to_vec();
            // A texture of one layer is no array, and OpenGL takes a multiple of six layers for a cube map.
            if page.len() == tile_bytes || page.len().is_multiple_of(6 * tile_bytes) {
                page.resize(page.len() + tile_bytes, 0);
            }
            let size =
                Extent3d { width: size.x, height: size.y, depth_or_array_layers: (page.len() / tile_bytes) as u32 };
            let image = Image::new(size, TextureDimension::D2, page, format, default());
            images.add(Image { sampler: ImageSampler::nearest(), ..image })
        });
        Ok(Self { pages: pages.collect(), last_tile })
    }
}
