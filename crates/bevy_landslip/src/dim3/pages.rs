//! Packed meshes on the GPU. They lie side by side in textures, which WebGL can read too, and each is uploaded alone.
//!
//! An entry is two words. Each part of a mesh is a head and then its quads, and the looks come after the last part. A head
//! has the number of quads and the place of the first look. A look is two entries. The first has its color and its glow.
//! The second has a byte for the tile of each side, and then four bits each for the stage of damage, and for the sixteenths
//! of a cell that are left empty at the sides, below and above.

use bevy::prelude::*;
use landslip::draw::{PackedMesh, QuadLook};
use offset_allocator::{Allocation, Allocator};

use super::BlockAtlas;
use super::material::{QuadMaterial, Quads};
use super::style::Style;
use super::uploads::{PageAssets, WIDTH};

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

impl Pages {
    pub fn put(&mut self, mesh: &PackedMesh, style: &Style, assets: &mut PageAssets) -> Slot {
        let before_looks = mesh.parts.iter().map(|quads| 1 + quads.len() as u32).sum::<u32>();
        let length = before_looks + 2 * mesh.looks.len() as u32;
        let (page, allocation) = loop {
            let found = self.0.iter_mut().enumerate().find_map(|(page, it)| Some((page, it.room.allocate(length)?)));
            // A new page may take a frame to get to the GPU, so one is kept spare.
            if found.is_none_or(|(page, _)| page + 1 == self.0.len()) {
                let rows = self.0.last().map_or(LEAST_ROWS, |last| MOST_ROWS.min(2 * last.rows));
                self.0.push(Page::new(rows, style, assets));
            }
            if let Some(found) = found {
                break found;
            }
        };

        let mut entries = Vec::with_capacity(length as usize);
        let heads = mesh.parts.each_ref().map(|quads| {
            let head = allocation.offset + entries.len() as u32;
            entries.push([quads.len() as u32, allocation.offset + before_looks]);
            entries.extend(quads.iter().map(|quad| quad.to_bits()));
            head
        });
        entries.extend(mesh.looks.iter().flat_map(|look| look_entries(look, style.atlas.as_deref())));
        assets.write(&self.0[page].image, allocation.offset, entries.into_iter());
        Slot { page, allocation, heads }
    }

    pub fn free(&mut self, slot: Slot) {
        self.0[slot.page].room.free(slot.allocation);
    }

    pub fn material(&self, slot: &Slot, part: usize) -> Handle<QuadMaterial> {
        self.0[slot.page].materials[part].clone()
    }

    /// Copies the material of a part, which the game has changed.
    pub fn follow(&self, part: usize, style: &Style, assets: &mut PageAssets) {
        let base = style.material(part, assets);
        for page in &self.0 {
            if let Some(mut material) = assets.extended.get_mut(&page.materials[part]) {
                material.base = base.clone();
            }
        }
    }
}

fn look_entries(look: &QuadLook, atlas: Option<&BlockAtlas>) -> [[u32; 2]; 2] {
    let [a, b, c, d, e, f] = BlockAtlas::numbers(atlas, look.material);
    let [[inset, bottom, _], [_, top, _]] = look.bounds().map(|corner| corner.map(|part| (16.0 * part) as u8));
    let details = [[a, b, c, d], [e, f, look.damage | inset << 4, bottom | (16 - top) << 4]];
    [[u32::from_le_bytes(look.rgba), look.glow.to_bits()], details.map(u32::from_le_bytes)]
}

impl Page {
    fn new(rows: u32, style: &Style, assets: &mut PageAssets) -> Self {
        let image = assets.image(WIDTH, rows);
        let materials = std::array::from_fn(|part| {
            let base = style.material(part, assets);
            assets.extended.add(QuadMaterial { base, extension: Quads { page: image.clone() } })
        });
        Self { image, rows, room: Allocator::with_max_allocs(WIDTH * rows, WIDTH * rows / 32), materials }
    }
}
