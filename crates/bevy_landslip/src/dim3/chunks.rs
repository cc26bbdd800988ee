//! The entities that draw a terrain's chunks from their packed meshes.

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::NoAutoAabb;
use bevy::light::NotShadowCaster;
use bevy::mesh::MeshTag;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use landslip::ChunkPos;
use landslip::draw::{Quad, Remesh};

use super::CellMaterials;
use super::material::{blank_quads, capacity_for};
use super::pages::{Pages, Slot};
use super::style::Style;
use super::uploads::PageAssets;
use crate::terrain::{PartOf, retire};

#[derive(Default)]
pub(super) struct Chunks {
    pub pages: Pages,
    /// By chunk and layer: where the mesh lies, and the entity of each part that has quads.
    shown: HashMap<(ChunkPos<3>, usize), (Slot, [Option<Entity>; 4])>,
    blanks: HashMap<u32, Handle<Mesh>>,
}

/// All that showing a mesh changes.
pub(super) struct Stage<'a, 'w, 'cw, 'cs> {
    pub terrain: Entity,
    pub style: &'a Style,
    pub meshes: &'a mut Assets<Mesh>,
    pub pages: &'a mut PageAssets<'w>,
    pub commands: &'a mut Commands<'cw, 'cs>,
}

impl Chunks {
    pub fn show(&mut self, Remesh { chunk, layer, mesh, .. }: Remesh, stage: &mut Stage) {
        let mut entities = [None; 4];
        if let Some((slot, old)) = self.shown.remove(&(chunk, layer)) {
            self.pages.free(slot);
            entities = old;
        }
        for (entity, _) in entities.iter_mut().zip(&mesh.parts).filter(|(_, quads)| quads.is_empty()) {
            entity.take().inspect(|&gone| retire(stage.commands, gone));
        }
        if mesh.is_empty() {
            return;
        }
        let (slot, mut all) = (self.pages.put(mesh, stage.style, stage.pages), mesh.quads());
        for (part, quads) in mesh.parts.iter().enumerate().filter(|(_, quads)| !quads.is_empty()) {
            let entity = *entities[part].get_or_insert_with(|| {
                let place = Transform::from_translation(IVec3::from(chunk.region().min).as_vec3());
                let mut spawned =
                    stage.commands.spawn((place, NoAutoAabb, ChildOf(stage.terrain), PartOf(stage.terrain)));
                spawned.insert_if(NotShadowCaster, || !CellMaterials::CASTS_SHADOWS[part]).id()
            });
            let capacity = capacity_for(quads.len());
            let blank = self.blanks.entry(capacity).or_insert_with(|| stage.meshes.add(blank_quads(capacity)));
            let drawn =
                (Mesh3d(blank.clone()), MeshMaterial3d(self.pages.material(&slot, part)), MeshTag(slot.heads[part]));
            let bounds = bounds(all.by_ref().take(quads.len()));
            if let Ok(mut entity) = stage.commands.get_entity(entity) {
                entity.try_insert((drawn, bounds));
            }
        }
        self.shown.insert((chunk, layer), (slot, entities));
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.shown.values().flat_map(|(_, entities)| entities.iter().flatten().copied())
    }
}

/// The box around the cells of some quads.
fn bounds(quads: impl Iterator<Item = Quad>) -> Aabb {
    let (min, max) = quads.fold((UVec3::MAX, UVec3::ZERO), |(min, max), Quad { cell, size, side, .. }| {
        let ([first, second], cell) = (size.map(u32::from), UVec3::from(cell.map(u32::from)));
        let size = [uvec3(1, second, first), uvec3(first, 1, second), uvec3(first, second, 1)][side as usize / 2];
        (min.min(cell), max.max(cell + size))
    });
    Aabb::from_min_max(min.as_vec3(), max.as_vec3())
}
