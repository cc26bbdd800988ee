//! A terrain's light as one rectangle over all that the cameras see, which multiplies what is behind it.

use bevy::asset::{RenderAssetUsages, embedded_asset};
use bevy::image::ImageSampler;
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, BlendComponent, BlendFactor, BlendOperation, BlendState, Extent3d, RenderPipelineDescriptor,
    SpecializedMeshPipelineError, TextureDimension, TextureFormat,
};
use bevy::shader::ShaderRef;
use bevy::sprite_render::{AlphaMode2d, Material2d, Material2dKey, Material2dPlugin};
use landslip::{ChunkPos, Region, Terrain2, limits};

use crate::light::{Lighting, TerrainLight2};
use crate::terrain::{Landslip2, PartOf, keep_state, retire};
use crate::vectors::{ToVector, in_cells, point};
use crate::view::Redraw;

/// The most samples along a side of the texture, which any GPU takes.
const MOST_SAMPLES: i32 = 2048;
const EDGE: i32 = ChunkPos::<2>::EDGE;

#[derive(Asset, AsBindGroup, TypePath, Clone, Debug, Default, PartialEq)]
struct OverlayMaterial {
    #[uniform(0)]
    window: Vec4,
    #[uniform(0)]
    terrain: Vec4,
    #[uniform(0)]
    sky: Vec3,
    #[uniform(0)]
    ambient: Vec3,
    #[texture(1)]
    #[sampler(2)]
    samples: Handle<Image>,
}

#[derive(Component, Default)]
struct Overlay(Option<Shown>);

struct Shown {
    entity: Entity,
    material: Handle<OverlayMaterial>,
    samples: Handle<Image>,
    /// The whole chunks that the texture holds, and the cells along a side of its samples.
    window: (Region<2>, i32),
}

pub(super) fn plugin(app: &mut App) {
    embedded_asset!(app, "overlay.wgsl");
    // The app is being finished, and would not finish a plugin that is added so late.
    Material2dPlugin::<OverlayMaterial>::default().build(app);
    keep_state::<2, Overlay>(app);
    app.add_systems(PostUpdate, draw.in_set(Redraw));
}

impl Material2d for OverlayMaterial {
    fn fragment_shader() -> ShaderRef {
        "embedded://bevy_landslip/dim2/overlay.wgsl".into()
    }

    fn alpha_mode(&self) -> AlphaMode2d {
        AlphaMode2d::Blend
    }

    fn specialize(
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: Material2dKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let keep =
            |dst_factor| BlendComponent { src_factor: BlendFactor::Zero, dst_factor, operation: BlendOperation::Add };
        for target in descriptor.fragment.iter_mut().flat_map(|fragment| &mut fragment.targets).flatten() {
            target.blend = Some(BlendState { color: keep(BlendFactor::Src), alpha: keep(BlendFactor::One) });
        }
        Ok(())
    }
}

fn draw(
    mut terrains: Query<(Entity, &Landslip2, Option<(&Lighting, Ref<TerrainLight2>)>, &mut Overlay)>,
    (cameras, transforms): (Query<(Entity, &Camera), With<Camera2d>>, TransformHelper),
    (mut images, mut meshes): (ResMut<Assets<Image>>, ResMut<Assets<Mesh>>),
    mut materials: ResMut<Assets<OverlayMaterial>>,
    mut commands: Commands,
) {
    for (entity, terrain, lit, mut overlay) in &mut terrains {
        let seen = lit.as_ref().and_then(|_| seen_cells(terrain, &cameras, &transforms));
        let (Some((lighting, light)), Some(seen), Ok(place)) = (lit, seen, transforms.compute_global_transform(entity))
        else {
            if let Some(shown) = overlay.0.take() {
                retire(&mut commands, shown.entity);
            }
            continue;
        };
        let shown = overlay.0.get_or_insert_with(|| {
            let material = materials.add(OverlayMaterial::default());
            let drawn = (Mesh2d(meshes.add(Rectangle::from_length(1.0))), MeshMaterial2d(material.clone()));
            let entity = commands.spawn((drawn, ChildOf(entity), PartOf(entity))).id();
            Shown { entity, material, samples: default(), window: (seen, 0) }
        });
        let is_repainted = shown.repaint(&light, seen, &mut images);

        let in_world = |region| {
            let bounds = terrain.cells_to_world(region);
            Vec4::from((bounds.min.to_vector(), bounds.max.to_vector()))
        };
        let material = OverlayMaterial {
            window: in_world(shown.window.0),
            terrain: in_world(terrain.region()),
            sky: light.daylight().sky.into(),
            ambient: light.daylight().ambient.into(),
            samples: shown.samples.clone(),
        };
        if let Some(mut old) = materials.get_mut(&shown.material).filter(|old| is_repainted || **old != material) {
            *old = material;
        }
        let [corner, size] = [seen.min, seen.size()].map(|cells| IVec2::from(cells).as_vec2());
        let z = (lighting.z - place.translation().z) / place.scale().z;
        let cover = Transform::from_translation((corner + size / 2.0).extend(z)).with_scale(size.extend(1.0));
        if let Ok(mut entity) = commands.get_entity(shown.entity) {
            entity.try_insert(cover);
        }
    }
}

/// The whole chunks around all that the active cameras see, with half a chunk to spare.
fn seen_cells(
    terrain: &Terrain2,
    cameras: &Query<(Entity, &Camera), With<Camera2d>>,
    transforms: &TransformHelper,
) -> Option<Region<2>> {
    let corners = cameras.iter().filter(|(_, camera)| camera.is_active).flat_map(|(entity, camera)| {
        let place = transforms.compute_global_transform(entity).unwrap_or_default();
        [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), vec2(1.0, 1.0)]
            .map(|corner| camera.ndc_to_world(&place, corner.extend(0.5)).unwrap_or(place.translation()))
    });
    let furthest = IVec2::splat(limits::COORDINATE - 2 * EDGE);
    let cells = corners.map(|corner| in_cells(terrain, point(corner)).truncate().as_ivec2().clamp(-furthest, furthest));
    let chunks = cells.flat_map(|cell| [cell - EDGE / 2, cell + EDGE / 2]).map(|cell| ChunkPos::of_cell(cell).region());
    chunks.reduce(|all, chunk| all.union(&chunk))
}

impl Shown {
    /// Brings the texture up to date, and says whether it has changed.
    fn repaint(&mut self, light: &Ref<TerrainLight2>, seen: Region<2>, images: &mut Assets<Image>) -> bool {
        let sample = light.sample_size();
        let middle = IVec2::from(seen.min) + IVec2::from(seen.size()) / (2 * EDGE) * EDGE;
        let window = Region::new(middle, middle + EDGE).grown(MOST_SAMPLES * sample / 2 - EDGE).intersection(&seen);
        let size = (IVec2::from(window.size()) / sample).as_uvec2();

        let chunks: Vec<_> = if self.window != (window, sample) || light.is_added() {
            let size = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
            let (format, usage) = (TextureFormat::Rgba8Unorm, RenderAssetUsages::default());
            let image = Image::new_fill(size, TextureDimension::D2, &[0; 4], format, usage);
            self.samples = images.add(Image { sampler: ImageSampler::linear(), ..image });
            self.window = (window, sample);
            window.chunks().collect()
        } else {
            light.changed_chunks().iter().copied().filter(|chunk| window.contains(chunk.region().min)).collect()
        };
        if chunks.is_empty() {
            return false;
        }
        let Some(mut image) = images.get_mut(&self.samples) else { return false };
        let Some(bytes) = &mut image.data else { return false };
        let texels = bytes.as_chunks_mut::<4>().0;
        for chunk in chunks {
            let first = ((IVec2::from(chunk.region().min) - IVec2::from(window.min)) / sample).as_uvec2();
            for (y, row) in (first.y..).zip(light.samples(chunk).chunks((EDGE / sample) as usize)) {
                for (texel, light) in texels[(y * size.x + first.x) as usize..].iter_mut().zip(row) {
                    *texel = light.to_bytes();
                }
            }
        }
        true
    }
}
