//! For `rapier2d`.

#[path = "physics.rs"]
mod physics;

use landslip::physics::BodyState;
pub use physics::{BodyEvent, TerrainPhysics, WorldParts};
use rapier::prelude::*;
/// The version of Rapier that this crate is for.
pub use rapier2d as rapier;

const N: usize = 2;

fn shell(vertices: Vec<Vector>, indices: Vec<[u32; N]>) -> Option<ColliderBuilder> {
    Some(ColliderBuilder::oriented_polyline(vertices, Some(indices)))
}

fn rotation(state: &BodyState<N>) -> Rotation {
    Rotation::new(state.angle() as Real)
}

fn spin(wide: [f64; 3]) -> AngVector {
    wide[2] as Real
}

fn read_turning(body: &RigidBody, state: &mut BodyState<N>) {
    *state = state.with_angle(body.rotation().angle());
    state.spin[2] = body.angvel().into();
}
