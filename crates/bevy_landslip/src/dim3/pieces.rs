//! The entities that draw a 3D terrain's pieces. A piece is seldom meshed again, and is of any size, so it has full triangles.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use landslip::draw::Meshing;
use landslip::{DebrisChange, DebrisCursor, DebrisId, Terrain3};

use super::chunks::Stage;
use super::{BlockAtlas, CellMaterials, meshes};
use crate::terrain::{PartOf, retire};
use crate::vectors::in_cells;
use crate::view::PieceView;

#[derive(Default)]
pub(super) struct Pieces {
    cursor: DebrisCursor<3>,
    pub shown: BTreeMap<DebrisId, Entity>,
    /// A piece that has no job is gone.
    batch: Vec<(DebrisId, Option<Job>)>,
}

struct Job {
    meshes: Task<meshes::PartMeshes>,
    transform: Transform,
    pivot: [f64; 3],
}

impl Pieces {
    pub fn is_ready(&self) -> bool {
        self.batch.iter().flat_map(|(_, job)| job).all(|job| job.meshes.is_finished())
    }

    pub fn start_batch(&mut self, terrain: &Terrain3, mut meshing: Meshing, atlas: &Option<Arc<BlockAtlas>>) {
        meshing.textured = true;
        let glowing = terrain.materials().iter().filter(|(_, material)| material.glow > 0.0);
        let glows: Arc<[_]> = glowing.map(|(id, it)| (id, it.glow)).collect();
        let cell_size = terrain.cell_size() as f32;
        for change in self.cursor.changes(terrain) {
            let (DebrisChange::Born { id, .. } | DebrisChange::Changed { id, .. } | DebrisChange::Retired { id, .. }) =
                change
            else {
                continue;
            };
            let job = terrain.debris(id).map(|piece| {
                let rotation = Quat::from_array(piece.pose().quaternion().map(|part| part as f32));
                let transform =
                    Transform::from_translation(in_cells(terrain, piece.pose().position)).with_rotation(rotation);
                let (mesh, glows, atlas) = (piece.mesh_later(meshing), glows.clone(), atlas.clone());
                let meshes = AsyncComputeTaskPool::get()
                    .spawn(async move { meshes::convert(mesh(), cell_size, &glows, atlas.as_deref()) });
                Job { meshes, transform, pivot: piece.pivot_in_cells() }
            });
            self.batch.push((id, job));
        }
    }

    pub fn show_batch(&mut self, Stage { terrain, style, meshes, commands, .. }: &mut Stage) {
        for (id, job) in self.batch.drain(..) {
            if let Some(old) = self.shown.remove(&id) {
                retire(commands, old);
            }
            let Some(Job { meshes: mut task, transform, pivot }) = job else { continue };
            let Some(parts) = check_ready(&mut task).filter(|parts| parts.iter().any(Option::is_some)) else {
                continue;
            };
            let view = PieceView { terrain: *terrain, id, pivot };
            let parent =
                commands.spawn((view, transform, Visibility::default(), ChildOf(*terrain), PartOf(*terrain))).id();
            for (part, mesh) in parts.into_iter().enumerate() {
                let Some(mesh) = mesh else { continue };
                let drawn = (Mesh3d(meshes.add(mesh)), MeshMaterial3d(style.loose[part].clone()));
                commands
                    .spawn((drawn, ChildOf(parent)))
                    .insert_if(NotShadowCaster, || !CellMaterials::CASTS_SHADOWS[part]);
            }
            self.shown.insert(id, parent);
        }
    }
}
