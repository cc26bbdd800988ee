//! Draws a 3D terrain. Meshes are made on other threads, in batches that are shown all at once, so a
//! piece is never seen both in the terrain and out of it, or in neither.

mod look;
mod meshes;

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use landslip::draw::{CellMesh, Meshing, RedrawQueue};
use landslip::{ChunkPos, DebrisChange, DebrisCursor, DebrisId, MaterialFilter, Terrain3};
pub use look::{CellMaterials, TerrainLook3};

use crate::dust::Dust;
use crate::terrain::{Landslip3, PartOf, keep_state, retire};
use crate::vectors::in_cells;
use crate::view::{Focus, PieceView, Redraw};

/// Solids are meshed apart, so that sand and water do not have them meshed again in every tick.
const LAYERS: [MaterialFilter; 2] = [MaterialFilter::SOLID, MaterialFilter::FLOWING];

#[derive(Component, Default)]
#[require(TerrainLook3)]
struct Scenery {
    /// The meshing and the materials that the terrain was drawn with. If they change, all is drawn again.
    recipe: Option<(Meshing, CellMaterials)>,
    /// A queue for each of the [`LAYERS`].
    redraws: [RedrawQueue<3>; 2],
    debris: DebrisCursor<3>,
    shown: BTreeMap<Subject, Entity>,
    batch: Vec<(Subject, Option<Job>)>,
    dust: Dust,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    /// One of the [`LAYERS`] of a chunk.
    Chunk(ChunkPos<3>, usize),
    Piece(DebrisId),
}

struct Job {
    meshes: Task<meshes::PartMeshes>,
    transform: Transform,
    pivot: [f64; 3],
}

pub(crate) fn plugin(app: &mut App) {
    if app.world().contains_resource::<Assets<StandardMaterial>>() {
        keep_state::<3, Scenery>(app);
        app.init_resource::<CellMaterials>().add_systems(PostUpdate, draw.in_set(Redraw));
    }
}

fn draw(
    mut terrains: Query<(Entity, &Landslip3, &TerrainLook3, &mut Scenery)>,
    (time, focus, usual): (Res<Time<Fixed>>, Res<Focus<3>>, Res<CellMaterials>),
    mut meshes: ResMut<Assets<Mesh>>,
    mut commands: Commands,
) {
    for (entity, terrain, look, mut scenery) in &mut terrains {
        let materials = look.materials.as_ref().unwrap_or(&usual);
        if scenery.recipe.as_ref().is_none_or(|(meshing, old)| (*meshing, old) != (look.meshing, materials)) {
            for &shown in scenery.shown.values() {
                retire(&mut commands, shown);
            }
            let recipe = Some((look.meshing, materials.clone()));
            let dust = std::mem::take(&mut scenery.dust);
            let redraws = LAYERS.map(|layer| terrain.mesh_queue(Meshing::only(layer)));
            *scenery = Scenery { recipe, dust, redraws, ..default() };
        }
        if scenery.batch.iter().flat_map(|(_, job)| job).all(|job| job.meshes.is_finished()) {
            scenery.show_batch(entity, materials, &mut meshes, &mut commands);
            scenery.start_batch(terrain, look, focus.0);
        }
        let bundle = |mesh| (Mesh3d(mesh), MeshMaterial3d(materials.opaque.clone()), NotShadowCaster);
        let share = (look.max_particles, time.overstep().as_secs_f32());
        scenery.dust.draw((entity, terrain), share, (&mut meshes, &mut commands), bundle);
    }
}

impl Scenery {
    fn start_batch(&mut self, terrain: &Terrain3, look: &TerrainLook3, focus: Vec3) {
        let glowing = terrain.materials().iter().filter(|(_, material)| material.glow > 0.0);
        let glows: Arc<[_]> = glowing.map(|(id, it)| (id, it.glow)).collect();
        let cell_size = terrain.cell_size() as f32;
        let start = |mesh: Box<dyn FnOnce() -> CellMesh + Send>, transform, pivot| {
            let glows = glows.clone();
            let meshes = AsyncComputeTaskPool::get().spawn(async move { meshes::convert(mesh(), cell_size, &glows) });
            Job { meshes, transform, pivot }
        };

        for (layer, redraws) in self.redraws.iter_mut().enumerate() {
            let mut meshing = look.meshing;
            let all = terrain.materials();
            let is_drawn = |&id: &_| LAYERS[layer].includes(id, all) && look.meshing.materials.includes(id, all);
            meshing.materials = MaterialFilter::only(all.iter().map(|(id, _)| id).filter(is_drawn));
            for redraw in redraws.draw(terrain, focus, look.budget, |chunk| terrain.mesh_later(chunk, meshing)) {
                let transform = Transform::from_translation(IVec3::from(redraw.chunk.region().min).as_vec3());
                let job = redraw.drawn.map(|it| start(Box::new(it), transform, [0.0; 3]));
                self.batch.push((Subject::Chunk(redraw.chunk, layer), job));
            }
        }
        for change in self.debris.changes(terrain) {
            let (DebrisChange::Born { id, .. } | DebrisChange::Changed { id, .. } | DebrisChange::Retired { id, .. }) =
                change
            else {
                continue;
            };
            let job = terrain.debris(id).map(|piece| {
                let rotation = Quat::from_array(piece.pose().quaternion().map(|part| part as f32));
                let transform =
                    Transform::from_translation(in_cells(terrain, piece.pose().position)).with_rotation(rotation);
                start(Box::new(piece.mesh_later(look.meshing)), transform, piece.pivot_in_cells())
            });
            self.batch.push((Subject::Piece(id), job));
        }
    }

    fn show_batch(
        &mut self,
        terrain: Entity,
        materials: &CellMaterials,
        meshes: &mut Assets<Mesh>,
        commands: &mut Commands,
    ) {
        let CellMaterials { opaque, glow, water, glass } = materials;
        for (subject, job) in self.batch.drain(..) {
            if let Some(old) = self.shown.remove(&subject) {
                retire(commands, old);
            }
            let Some(Job { meshes: mut task, transform, pivot }) = job else { continue };
            let Some(parts) = check_ready(&mut task).filter(|parts| parts.iter().any(Option::is_some)) else {
                continue;
            };
            let mut shown = commands.spawn((transform, Visibility::default(), ChildOf(terrain), PartOf(terrain)));
            if let Subject::Piece(id) = subject {
                shown.insert(PieceView { terrain, id, pivot });
            }
            let parent = shown.id();
            for (part, (material, casts_shadows)) in
                parts.into_iter().zip([(opaque, true), (glow, false), (water, false), (glass, false)])
            {
                let Some(mesh) = part else { continue };
                let mut part =
                    commands.spawn((Mesh3d(meshes.add(mesh)), MeshMaterial3d(material.clone()), ChildOf(parent)));
                if !casts_shadows {
                    part.insert(NotShadowCaster);
                }
            }
            self.shown.insert(subject, parent);
        }
    }
}
