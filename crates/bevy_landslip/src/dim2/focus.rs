//! Where the player is looking.

use bevy::camera::RenderTarget;
use bevy::prelude::*;

/// Where the main 2D camera is. The chunks nearest to the camera are drawn first.
#[derive(Resource, Default)]
pub(super) struct Focus(pub Vec3);

pub(super) fn find(
    cameras: Query<(Entity, &Camera, &RenderTarget), With<Camera2d>>,
    transforms: TransformHelper,
    mut focus: ResMut<Focus>,
) {
    let main = cameras.iter().filter(|(_, camera, _)| camera.is_active);
    let main = main.min_by_key(|(_, camera, target)| (!matches!(target, RenderTarget::Window(_)), camera.order));
    if let Some(transform) = main.and_then(|(entity, ..)| transforms.compute_global_transform(entity).ok()) {
        focus.0 = transform.translation();
    }
}
