//! A piece's triangles as Bevy's meshes.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use landslip::MaterialId;
use landslip::draw::{CellMesh, Triangles};

use super::BlockAtlas;
use crate::view::linear;

/// The share of its color that the deepest corner loses. Chunks are shaded alike, in `quads.wgsl`.
const OCCLUSION: f32 = 0.6;

/// A vertex's tile and its stage of damage are each below this. `surface.wgsl` finds the quad's size above it.
const LOOK_RANGE: f32 = 256.0;

/// The opaque, glowing, water and glass parts that are not empty, with a cell as their unit.
pub(super) type PartMeshes = [Option<Mesh>; 4];

/// `glows` has the materials that glow, and by how much.
pub(super) fn convert(
    cells: CellMesh,
    cell_size: f32,
    glows: &[(MaterialId, f32)],
    atlas: Option<&BlockAtlas>,
) -> PartMeshes {
    let CellMesh { opaque, glow, water, glass, .. } = cells;
    [opaque, glow, water, glass].map(|part| (!part.indices.is_empty()).then(|| mesh(part, cell_size, glows, atlas)))
}

fn mesh(part: Triangles, cell_size: f32, glows: &[(MaterialId, f32)], atlas: Option<&BlockAtlas>) -> Mesh {
    let looks = (0..part.positions.len()).map(|vertex| {
        let normal = Vec3::from(part.normals[vertex]);
        let side = 2 * normal.abs().max_position() + usize::from(normal.element_sum() > 0.0);
        let look = [BlockAtlas::numbers(atlas, part.materials[vertex])[side], part.damage[vertex]].map(f32::from);
        let size = Vec2::from(part.uvs[vertex & !3]).max(part.uvs[vertex | 3].into());
        Vec2::from(look) + LOOK_RANGE * size
    });
    let looks: Vec<_> = looks.collect();
    let colors = (0..part.positions.len()).map(|vertex| {
        let color = linear(part.colors[vertex]);
        let mut light = 1.0 - OCCLUSION * (1.0 - part.openness[vertex]);
        // No lamp shades what glows, so its faces are told apart here.
        if let Some((_, glow)) = glows.iter().find(|(material, _)| *material == part.materials[vertex]) {
            light *= (0.8 + Vec3::from(part.normals[vertex]).dot(Vec3::new(0.08, 0.2, -0.04))) * (0.6 + 1.4 * glow);
        }
        let own = if looks[vertex].x % LOOK_RANGE == 0.0 { color.truncate() } else { Vec3::ONE };
        (own * light).extend(color.w)
    });
    let positions = part.positions.iter().map(|&position| Vec3::from(position) / cell_size);
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors.collect::<Vec<_>>())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions.collect::<Vec<_>>())
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, part.normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, part.uvs)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, looks)
        .with_inserted_indices(Indices::U32(part.indices))
}
