//! `StandardMaterial` with a fragment shader that adds tiles, cracks and the terrain's light.

use bevy::asset::embedded_asset;
use bevy::material::OpaqueRendererMethod;
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline};
use bevy::prelude::*;
use bevy::render::erased_render_asset::ErasedRenderAssetPlugin;
use bevy::render::render_resource::{AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError};
use bevy::shader::ShaderRef;

use super::BlockAtlas;

pub(super) type SurfaceMaterial = ExtendedMaterial<StandardMaterial, Surface>;

#[derive(Asset, AsBindGroup, TypePath, Clone, Debug)]
pub(super) struct Surface {
    #[uniform(101)]
    grid: UVec2,
    #[uniform(101)]
    is_lit: u32,
    #[texture(102, visibility(fragment))]
    atlas: Option<Handle<Image>>,
    #[texture(103, sample_type = "u_int", visibility(fragment))]
    volume: Handle<Image>,
}

pub(super) fn plugin(app: &mut App) {
    embedded_asset!(app, "surface.wgsl");
    // The app is being finished, and would not finish a plugin that is added so late.
    MaterialPlugin::<SurfaceMaterial>::default().build(app);
    ErasedRenderAssetPlugin::<MeshMaterial3d<SurfaceMaterial>>::default().finish(app);
}

impl Surface {
    pub fn new(atlas: Option<&BlockAtlas>, volume: Handle<Image>, is_lit: bool) -> Self {
        let grid = atlas.map_or(UVec2::ONE, |atlas| atlas.grid);
        Self { grid, is_lit: is_lit.into(), atlas: atlas.map(|atlas| atlas.image.clone()), volume }
    }

    pub fn over(&self, base: Option<&StandardMaterial>) -> SurfaceMaterial {
        let mut base = base.cloned().unwrap_or_default();
        // The deferred pass does not run this shader.
        if self.is_lit == 1 || self.atlas.is_some() {
            base.opaque_render_method = OpaqueRendererMethod::Forward;
        }
        SurfaceMaterial { base, extension: self.clone() }
    }
}

impl MaterialExtension for Surface {
    fn fragment_shader() -> ShaderRef {
        "embedded://bevy_landslip/dim3/surface.wgsl".into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        // The coordinates are for the tiles, and mean nothing to the base material's textures.
        if let Some(fragment) = &mut descriptor.fragment {
            fragment.shader_defs.retain(|definition| *definition != "VERTEX_UVS".into());
        }
        Ok(())
    }
}
