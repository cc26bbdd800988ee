//! What is particular to `avian3d`.

#[path = "sync.rs"]
mod sync;

use avian::math::Vector;
use avian::prelude::*;
use avian3d as avian;
use bevy::prelude::{App, Quat};
use landslip::physics::BodyState;

use crate::vectors::{point, vec3};

const N: usize = 3;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(sync::plugin);
}

fn shell(vertices: Vec<Vector>, indices: Vec<[u32; N]>) -> Option<Collider> {
    Collider::try_trimesh_with_config(vertices, indices, TrimeshFlags::FIX_INTERNAL_EDGES).ok()
}

fn cuboid([width, height, depth]: [f32; N]) -> Collider {
    Collider::cuboid(width, height, depth)
}

fn turning(state: &BodyState<N>) -> (Rotation, AngularVelocity) {
    (Rotation(Quat::from_array(state.rotation.map(|part| part as f32))), AngularVelocity(vec3(state.spin)))
}

fn read_turning(rotation: &Rotation, spin: &AngularVelocity, state: &mut BodyState<N>) {
    (state.rotation, state.spin) = (rotation.0.to_array().map(f64::from), point(spin.0));
}
