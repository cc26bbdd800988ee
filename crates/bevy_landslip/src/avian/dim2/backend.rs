//! What is particular to `avian2d`.

use avian::math::Vector;
use avian::prelude::*;
pub(super) use avian2d as avian;
use landslip::physics::BodyState;

pub(super) const N: usize = 2;

pub(super) fn shell(vertices: Vec<Vector>, indices: Vec<[u32; N]>) -> Option<Collider> {
    Some(Collider::polyline(vertices, Some(indices)))
}

pub(super) fn cuboid([width, height]: [f32; N]) -> Collider {
    Collider::rectangle(width, height)
}

pub(super) fn turning(state: &BodyState<N>) -> (Rotation, AngularVelocity) {
    (Rotation::radians(state.angle() as f32), AngularVelocity(state.spin[2] as f32))
}

pub(super) fn read_turning(rotation: &Rotation, spin: &AngularVelocity, state: &mut BodyState<N>) {
    *state = state.with_angle(rotation.as_radians());
    state.spin[2] = spin.0.into();
}
