//! Textures of entries of two words, and writing to parts of them.

use std::ops::Range;

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{Extent3d, Origin3d, TexelCopyBufferLayout, TextureDimension, TextureFormat};
use bevy::render::renderer::RenderQueue;
use bevy::render::texture::GpuImage;
use bevy::render::{Extract, Render, RenderApp, RenderSystems};

use super::material::QuadMaterial;
use super::surface::SurfaceMaterial;

/// The entries in a row of a page.
pub(super) const WIDTH: u32 = 2048;

/// What is to be written in this frame.
#[derive(Resource, Default)]
pub(super) struct Uploads {
    entries: Vec<[u32; 2]>,
    /// The page, the place in it, and which of the entries go there. The handle keeps the page until it has been written.
    writes: Vec<(Handle<Image>, u32, Range<usize>)>,
}

/// The assets that pages are made of.
#[derive(bevy::ecs::system::SystemParam)]
pub(super) struct PageAssets<'w> {
    pub images: ResMut<'w, Assets<Image>>,
    pub standard: Res<'w, Assets<StandardMaterial>>,
    pub surfaces: ResMut<'w, Assets<SurfaceMaterial>>,
    pub extended: ResMut<'w, Assets<QuadMaterial>>,
    uploads: ResMut<'w, Uploads>,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Uploads>().add_systems(First, |mut uploads: ResMut<Uploads>| uploads.clear());
    if let Some(renderer) = app.get_sub_app_mut(RenderApp) {
        renderer.init_resource::<Uploads>().add_systems(ExtractSchedule, extract);
        renderer.add_systems(Render, write.in_set(RenderSystems::PrepareResources));
    }
}

impl PageAssets<'_> {
    /// A texture of entries, which are zero until they are written.
    pub fn image(&mut self, width: u32, height: u32) -> Handle<Image> {
        let size = Extent3d { width, height, depth_or_array_layers: 1 };
        let (format, usage) = (TextureFormat::Rg32Uint, RenderAssetUsages::RENDER_WORLD);
        self.images.add(Image::new_uninit(size, TextureDimension::D2, format, usage))
    }

    /// Writes entries to a texture that is as wide as a page, from a place on.
    pub fn write(&mut self, image: &Handle<Image>, place: u32, new: impl Iterator<Item = [u32; 2]>) {
        let Uploads { entries, writes } = &mut *self.uploads;
        let first = entries.len();
        entries.extend(new);
        writes.push((image.clone(), place, first..entries.len()));
    }
}

impl Uploads {
    fn clear(&mut self) {
        self.entries.clear();
        self.writes.clear();
    }
}

fn extract(new: Extract<Res<Uploads>>, mut waiting: ResMut<Uploads>) {
    let before = waiting.entries.len();
    waiting.entries.extend(&new.entries);
    waiting.writes.extend(
        new.writes.iter().map(|(page, at, range)| (page.clone(), *at, before + range.start..before + range.end)),
    );
}

fn write(mut waiting: ResMut<Uploads>, images: Res<RenderAssets<GpuImage>>, queue: Res<RenderQueue>) {
    let Uploads { entries, writes } = &mut *waiting;
    // What is for a page that has yet to arrive waits, in its order.
    writes.retain(|(page, first, range)| {
        let Some(page) = images.get(page) else { return true };
        let (mut at, mut rest) = (*first, &entries[range.clone()]);
        while !rest.is_empty() {
            let row;
            (row, rest) = rest.split_at(rest.len().min((WIDTH - at % WIDTH) as usize));
            let mut target = page.texture.as_image_copy();
            target.origin = Origin3d { x: at % WIDTH, y: at / WIDTH, z: 0 };
            let size = Extent3d { width: row.len() as u32, height: 1, depth_or_array_layers: 1 };
            queue.write_texture(target, bytemuck::cast_slice(row), TexelCopyBufferLayout::default(), size);
            at += size.width;
        }
        false
    });
    if writes.is_empty() {
        entries.clear();
    }
}
