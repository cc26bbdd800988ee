//! The surface material with a vertex shader that reads packed quads, and the meshes that drive that shader.

use bevy::asset::{RenderAssetUsages, embedded_asset};
use bevy::mesh::{Indices, MeshVertexAttribute, MeshVertexBufferLayoutRef, PrimitiveTopology, VertexAttributeValues};
use bevy::pbr::{
    ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline, MeshPipelineKey,
};
use bevy::prelude::*;
use bevy::render::erased_render_asset::ErasedRenderAssetPlugin;
use bevy::render::render_resource::{
    AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError, VertexFormat,
};
use bevy::shader::ShaderRef;

use super::surface::SurfaceMaterial;

const SHADER: &str = "embedded://bevy_landslip/dim3/quads.wgsl";

pub(super) type QuadMaterial = ExtendedMaterial<SurfaceMaterial, Quads>;

#[derive(Asset, AsBindGroup, TypePath, Clone, Debug)]
pub(super) struct Quads {
    #[texture(100, sample_type = "u_int", visibility(vertex))]
    pub page: Handle<Image>,
}

pub(super) fn plugin(app: &mut App) {
    embedded_asset!(app, "quads.wgsl");
    // The app is being finished, and would not finish a plugin that is added so late.
    MaterialPlugin::<QuadMaterial>::default().build(app);
    ErasedRenderAssetPlugin::<MeshMaterial3d<QuadMaterial>>::default().finish(app);
}

impl MaterialExtension for Quads {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn deferred_vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        // The ground over a cave is not meshed for a camera inside, so the back of the cave's roof has to keep the sun out.
        if key.mesh_key.contains(MeshPipelineKey::UNCLIPPED_DEPTH_ORTHO) {
            descriptor.primitive.cull_mode = None;
        }
        Ok(())
    }
}

/// The size of [`blank_quads`] that draws this many. There are few sizes, so that many chunks are instances of each.
pub(super) fn capacity_for(quads: usize) -> u32 {
    let whole = (quads as u32).max(4).next_power_of_two();
    if quads as u32 <= whole / 4 * 3 { whole / 4 * 3 } else { whole }
}

/// A mesh whose vertices only say which corner of which quad they are.
pub(super) fn blank_quads(count: u32) -> Mesh {
    let numbers: Vec<_> = (0..4 * count).map(|vertex| [(vertex / 4) as f32, (vertex % 4) as f32, 0.0]).collect();
    let indices = (0..count).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| 4 * quad + corner));
    // Bevy's shaders take normals, colors and texture coordinates only from a mesh that has some.
    let small = |attribute| MeshVertexAttribute { format: VertexFormat::Unorm8x4, ..attribute };
    let unread = VertexAttributeValues::Unorm8x4(vec![[0; 4]; numbers.len()]);
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, numbers)
        .with_inserted_attribute(small(Mesh::ATTRIBUTE_NORMAL), unread.clone())
        .with_inserted_attribute(small(Mesh::ATTRIBUTE_UV_0), unread.clone())
        .with_inserted_attribute(small(Mesh::ATTRIBUTE_UV_1), unread.clone())
        .with_inserted_attribute(small(Mesh::ATTRIBUTE_COLOR), unread)
        .with_inserted_indices(Indices::U32(indices.collect()))
}
