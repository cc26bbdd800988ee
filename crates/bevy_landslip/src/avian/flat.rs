//! What is particular to `avian2d`.

#[path = "seams.rs"]
mod seams;
#[path = "sync.rs"]
mod sync;

use avian::math::Vector;
use avian::prelude::*;
use avian2d as avian;
use bevy::prelude::App;
use landslip::physics::BodyState;

const N: usize = 2;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((sync::plugin, seams::plugin));
}

fn shell(vertices: Vec<Vector>, indices: Vec<[u32; N]>) -> Option<Collider> {
    Some(Collider::polyline(vertices, Some(indices)))
}

fn cuboid([width, height]: [f32; N]) -> Collider {
    Collider::rectangle(width, height)
}

fn turning(state: &BodyState<N>) -> (Rotation, AngularVelocity) {
    (Rotation::radians(state.angle() as f32), AngularVelocity(state.spin[2] as f32))
}

fn read_turning(rotation: &Rotation, spin: &AngularVelocity, state: &mut BodyState<N>) {
    *state = state.with_angle(rotation.as_radians());
    state.spin[2] = spin.0.into();
}
