//! For `rapier3d`.

#[path = "physics.rs"]
mod physics;

use landslip::physics::BodyState;
pub use physics::{BodyEvent, TerrainPhysics, WorldParts};
use rapier::prelude::*;
/// The version of Rapier that this crate is for.
pub use rapier3d as rapier;

const N: usize = 3;

fn shell(vertices: Vec<Vector>, indices: Vec<[u32; N]>) -> Option<ColliderBuilder> {
    ColliderBuilder::trimesh_with_flags(vertices, indices, TriMeshFlags::FIX_INTERNAL_EDGES).ok()
}

fn rotation(state: &BodyState<N>) -> Rotation {
    Rotation::from_array(state.rotation.map(|part| part as Real))
}

fn spin(wide: [f64; 3]) -> AngVector {
    wide.map(|part| part as Real).into()
}

fn read_turning(body: &RigidBody, state: &mut BodyState<N>) {
    state.rotation = body.rotation().to_array().map(f64::from);
    state.spin = body.angvel().to_array().map(f64::from);
}
