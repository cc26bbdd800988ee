//! All of a terrain's dust as one mesh, or other cells that are drawn singly.

use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use landslip::Terrain;

use crate::terrain::{PartOf, retire};
use crate::vectors::{in_cells, vec3};
use crate::view::linear;

/// Two triangles for each face. A corner's number has a bit for each axis, so the first face is a square.
const TRIANGLES: [u32; 36] =
    [0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3];

/// The entity and the mesh, while there is dust.
#[derive(Default)]
pub(crate) struct Dust(Option<(Entity, Handle<Mesh>)>);

impl Dust {
    /// Draws an even share of up to `most` particles, where they are `ahead` seconds after the last step.
    pub fn draw<const N: usize, Look: Bundle>(
        &mut self,
        (entity, terrain): (Entity, &Terrain<N>),
        (most, ahead): (usize, f32),
        (meshes, commands): (&mut Assets<Mesh>, &mut Commands),
        look: impl FnOnce(Handle<Mesh>) -> Look,
    ) {
        let step = terrain.particles().len().div_ceil(most.max(1)).max(1);
        let specks = terrain.particles().step_by(step).take(most).map(|particle| {
            let way = vec3(particle.velocity) * (ahead / terrain.cell_size() as f32);
            (in_cells(terrain, particle.position) + way, particle.look.rgba)
        });
        self.show::<N, _>(entity, specks, (meshes, commands), look);
    }

    pub fn erase(&mut self, commands: &mut Commands) {
        if let Some((dust, _)) = self.0.take() {
            retire(commands, dust);
        }
    }

    /// Draws single cells, each by its center in the terrain's grid, and its color.
    pub fn show<const N: usize, Look: Bundle>(
        &mut self,
        entity: Entity,
        specks: impl Iterator<Item = (Vec3, [u8; 4])>,
        (meshes, commands): (&mut Assets<Mesh>, &mut Commands),
        look: impl FnOnce(Handle<Mesh>) -> Look,
    ) {
        let mut specks = specks.peekable();
        if specks.peek().is_none() {
            self.erase(commands);
            return;
        }
        let mesh = mesh::<N>(specks);
        match &self.0 {
            Some((_, handle)) => {
                // Inserting fails only for a handle whose asset has been dropped, and this handle keeps its asset.
                let _ = meshes.insert(handle, mesh);
            }
            None => {
                let handle = meshes.add(mesh);
                let dust = commands.spawn((look(handle.clone()), NoFrustumCulling, ChildOf(entity), PartOf(entity)));
                self.0 = Some((dust.id(), handle));
            }
        }
    }
}

fn mesh<const N: usize>(specks: impl Iterator<Item = (Vec3, [u8; 4])>) -> Mesh {
    // Seen from outside, a cube's first face has its corners the other way round.
    let front = if N == 2 { 0.0 } else { 1.0 };
    let corner = |bits: u32| {
        Vec3::new((bits & 1) as f32 - 0.5, (bits >> 1 & 1) as f32 - 0.5, front * (0.5 - (bits >> 2) as f32))
    };
    let corners: Vec<_> = (0..1 << N).map(corner).collect();
    let mut positions = Vec::new();
    let mut colors = Vec::new();
    let mut indices = Vec::new();
    for (center, rgba) in specks {
        indices.extend(TRIANGLES[..if N == 2 { 6 } else { 36 }].iter().map(|corner| positions.len() as u32 + corner));
        positions.extend(corners.iter().map(|&corner| center + corner));
        colors.resize(positions.len(), linear(rgba));
    }
    let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default());
    if N == 3 {
        let normals: Vec<_> = corners.iter().map(|corner| corner.normalize()).collect();
        mesh.insert_attribute(Mesh::ATTRIBUTE_NORMAL, normals.repeat(positions.len() / normals.len()));
    }
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
        .with_inserted_indices(Indices::U32(indices))
}
