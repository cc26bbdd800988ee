//! The cell under the pointer.

use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions, PrimaryWindow};
use landslip::{MaterialFilter, MaterialId, Terrain};

use crate::sets::LandslipSystems;
use crate::terrain::{Backdrop, Landslip};
use crate::vectors::point;

/// What the mouse points at in the primary window. While the cursor is grabbed, that is the middle of the view.
#[derive(Resource, Clone, Debug, Default)]
#[non_exhaustive]
pub struct TerrainPointer<const N: usize> {
    /// The materials that can be pointed at. The default is every solid.
    pub materials: MaterialFilter,
    /// The ray from the camera, if the cursor is in its view.
    pub ray: Option<Ray3d>,
    /// The point of the world. In 3D that is where the ray meets a cell, if it does.
    pub point: Option<[f64; N]>,
    /// The cell there, in the nearest terrain that has one.
    pub cell: Option<PointedCell<N>>,
}

/// For a `Camera2d`.
pub type TerrainPointer2 = TerrainPointer<2>;
/// For a `Camera3d`.
pub type TerrainPointer3 = TerrainPointer<3>;

/// A cell under the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointedCell<const N: usize> {
    /// The terrain.
    pub terrain: Entity,
    /// The cell of the terrain. For a piece at rest, it is the one that the piece fills there.
    pub cell: [i32; N],
    /// What it is made of.
    pub material: MaterialId,
    /// In 3D, the step to the cell in front of the face, where a block would be put. In 2D it is zero.
    pub face: [i32; N],
}

pub(crate) fn plugin<const N: usize, Lens: Component>(app: &mut App) {
    app.init_resource::<TerrainPointer<N>>().add_systems(PreUpdate, aim::<N, Lens>.in_set(LandslipSystems::Point));
}

fn aim<const N: usize, Lens: Component>(
    windows: Query<(Entity, &Window, Option<&CursorOptions>), With<PrimaryWindow>>,
    cameras: Query<(&Camera, &RenderTarget, &GlobalTransform), With<Lens>>,
    terrains: Query<(Entity, &Landslip<N>, &GlobalTransform), Without<Backdrop>>,
    mut pointer: ResMut<TerrainPointer<N>>,
) {
    let rays = cameras.iter().filter(|(camera, ..)| camera.is_active).filter_map(|(camera, target, transform)| {
        let (primary, window, cursor) = windows.single().ok()?;
        let view = camera.logical_viewport_rect()?;
        let RenderTarget::Window(shown) = target else { return None };
        if shown.normalize(Some(primary))?.entity() != primary {
            return None;
        }
        let is_grabbed = cursor.is_some_and(|cursor| cursor.grab_mode == CursorGrabMode::Locked);
        let place =
            if is_grabbed { view.center() } else { window.cursor_position().filter(|&it| view.contains(it))? };
        Some((camera.order, camera.viewport_to_world(transform, place).ok()?))
    });
    pointer.ray = rays.min_by_key(|&(order, _)| order).map(|(_, ray)| ray);

    let found = terrains.iter().filter_map(|(entity, terrain, transform)| {
        let (point, cell, distance) = find(entity, terrain, pointer.ray?, pointer.materials)?;
        Some((if N == 2 { -f64::from(transform.translation().z) } else { distance }, point, cell))
    });
    let nearest = found.min_by(|a, b| a.0.total_cmp(&b.0));
    pointer.cell = nearest.map(|(.., cell)| cell);
    pointer.point = if N == 2 { pointer.ray.map(|ray| point(ray.origin)) } else { nearest.map(|(_, point, _)| point) };
}

/// The point that a ray picks, the cell there, and the distance along the ray.
fn find<const N: usize>(
    entity: Entity,
    terrain: &Terrain<N>,
    ray: Ray3d,
    filter: MaterialFilter,
) -> Option<([f64; N], PointedCell<N>, f64)> {
    let origin = point::<N>(ray.origin);
    if N == 2 {
        let (cell, material) = (terrain.world_to_cell(origin).ok()?, terrain.material_at(origin).ok()?);
        return (material != MaterialId::AIR && filter.includes(material, terrain.materials())).then_some((
            origin,
            PointedCell { terrain: entity, cell, material, face: [0; N] },
            0.0,
        ));
    }
    let hit = terrain.cast_ray(origin, point::<N>(*ray.direction), f64::INFINITY, filter).ok()??;
    // A piece may be turned, and its own cells are not the terrain's.
    let inside = std::array::from_fn(|axis| hit.point[axis] - hit.normal[axis] * terrain.cell_size() / 2.0);
    let cell = if hit.debris.is_some() { terrain.world_to_cell::<f64>(inside).ok()? } else { hit.cell };
    let across = (0..N).max_by(|&a, &b| hit.normal[a].abs().total_cmp(&hit.normal[b].abs()))?;
    let face = std::array::from_fn(|axis| if axis == across { hit.normal[axis].round() as i32 } else { 0 });
    Some((hit.point, PointedCell { terrain: entity, cell, material: hit.material, face }, hit.distance))
}
