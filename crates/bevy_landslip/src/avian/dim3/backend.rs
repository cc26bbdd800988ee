//! What is particular to `avian3d`.

use avian::math::Vector;
use avian::prelude::*;
pub(super) use avian3d as avian;
use bevy::prelude::Quat;
use landslip::physics::BodyState;

use crate::vectors::{point, vec3};

pub(super) const N: usize = 3;

pub(super) fn shell(vertices: Vec<Vector>, indices: Vec<[u32; N]>) -> Option<Collider> {
    Collider::try_trimesh_with_config(vertices, indices, TrimeshFlags::FIX_INTERNAL_EDGES).ok()
}

pub(super) fn cuboid([width, height, depth]: [f32; N]) -> Collider {
    Collider::cuboid(width, height, depth)
}

pub(super) fn turning(state: &BodyState<N>) -> (Rotation, AngularVelocity) {
    (Rotation(Quat::from_array(state.rotation.map(|part| part as f32))), AngularVelocity(vec3(state.spin)))
}

pub(super) fn read_turning(rotation: &Rotation, spin: &AngularVelocity, state: &mut BodyState<N>) {
    state.rotation = rotation.0.to_array().map(f64::from);
    state.spin = point(spin.0);
}
