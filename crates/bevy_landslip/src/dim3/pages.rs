//! Packed meshes on the GPU. They lie side by side in textures, which WebGL can read too, and each is uploaded alone.
//!
//! An entry is two words. Each part of a mesh is a head and then its quads, and the looks come after the last part. A head
//! has the number of quads and the place of the first look. A look has its color and its glow.

use std::ops::Range;

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{Extent3d, Origin3d, TexelCopyBufferLayout, TextureDimension, TextureFormat};
use bevy::render::renderer::RenderQueue;
use bevy::render::texture::GpuImage;
use bevy::render::{Extract, Render, RenderApp, RenderSystems};
use landslip::draw::PackedMesh;
use offset_allocator::{Allocation, Allocator};

use super::CellMaterials;
use super::material::{QuadMaterial, Quads};

/// The entries in a row of a page.
const WIDTH: u32 = 2048;
/// Each page has twice the rows of the last, from the least to the most.
const LEAST_ROWS: u32 = 8;
const MOST_ROWS: u32 = 256;

/// One terrain's pages.
#[derive(Default)]
pub(super) struct Pages(Vec<Page>);

struct Page {
    image: Handle<Image>,
    rows: u32,
    room: Allocator,
    /// For each part of a mesh.
    materials: [Handle<QuadMaterial>; 4],
}

/// Where a mesh lies.
pub(super) struct Slot {
    page: usize,
    allocation: Allocation,
    /// The head of each part.
    pub heads: [u32; 4],
}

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
    images: ResMut<'w, Assets<Image>>,
    standard: Res<'w, Assets<StandardMaterial>>,
    extended: ResMut<'w, Assets<QuadMaterial>>,
    uploads: ResMut<'w, Uploads>,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Uploads>().add_systems(First, |mut uploads: ResMut<Uploads>| uploads.clear());
    if let Some(renderer) = app.get_sub_app_mut(RenderApp) {
        renderer.init_resource::<Uploads>().add_systems(ExtractSchedule, extract);
        renderer.add_systems(Render, write.in_set(RenderSystems::PrepareResources));
    }
}

impl Pages {
    pub fn put(&mut self, mesh: &PackedMesh, materials: &CellMaterials, assets: &mut PageAssets) -> Slot {
        let before_looks = mesh.parts.iter().map(|quads| 1 + quads.len() as u32).sum::<u32>();
        let length = before_looks + mesh.looks.len() as u32;
        let (page, allocation) = loop {
            let found = self.0.iter_mut().enumerate().find_map(|(page, it)| Some((page, it.room.allocate(length)?)));
            // A new page may take a frame to get to the GPU, so one is kept spare.
            if found.is_none_or(|(page, _)| page + 1 == self.0.len()) {
                let rows = self.0.last().map_or(LEAST_ROWS, |last| MOST_ROWS.min(2 * last.rows));
                self.0.push(Page::new(rows, materials, assets));
            }
            if let Some(found) = found {
                break found;
            }
        };

        let Uploads { entries, writes } = &mut *assets.uploads;
        let first = entries.len();
        let heads = mesh.parts.each_ref().map(|quads| {
            let head = allocation.offset + (entries.len() - first) as u32;
            entries.push([quads.len() as u32, allocation.offset + before_looks]);
            entries.extend(quads.iter().map(|quad| quad.to_bits()));
            head
        });
        entries.extend(mesh.looks.iter().map(|look| [u32::from_le_bytes(look.rgba), look.glow.to_bits()]));
        writes.push((self.0[page].image.clone(), allocation.offset, first..entries.len()));
        Slot { page, allocation, heads }
    }

    pub fn free(&mut self, slot: Slot) {
        self.0[slot.page].room.free(slot.allocation);
    }

    pub fn material(&self, slot: &Slot, part: usize) -> Handle<QuadMaterial> {
        self.0[slot.page].materials[part].clone()
    }

    /// Copies a material that the game has changed, if it is one of these.
    pub fn follow(&self, changed: AssetId<StandardMaterial>, materials: &CellMaterials, assets: &mut PageAssets) {
        let Some(base) = assets.standard.get(changed) else { return };
        for (part, _) in materials.parts().into_iter().enumerate().filter(|(_, handle)| handle.id() == changed) {
            for page in &self.0 {
                if let Some(mut material) = assets.extended.get_mut(&page.materials[part]) {
                    material.base = base.clone();
                }
            }
        }
    }
}

impl Page {
    fn new(rows: u32, materials: &CellMaterials, assets: &mut PageAssets) -> Self {
        let size = Extent3d { width: WIDTH, height: rows, depth_or_array_layers: 1 };
        let image =
            Image::new_uninit(size, TextureDimension::D2, TextureFormat::Rg32Uint, RenderAssetUsages::RENDER_WORLD);
        let image = assets.images.add(image);
        let materials = materials.parts().map(|handle| {
            let base = assets.standard.get(handle).cloned().unwrap_or_default();
            assets.extended.add(QuadMaterial { base, extension: Quads { page: image.clone() } })
        });
        Self { image, rows, room: Allocator::with_max_allocs(WIDTH * rows, WIDTH * rows / 32), materials }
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
