//! Colliders and rigid debris in Avian.

// The two Avians have the same names but share no trait, so one source is compiled for each.
#![allow(clippy::duplicate_mod)]

mod components;
#[cfg(feature = "avian2d")]
mod dim2;
#[cfg(feature = "avian3d")]
mod dim3;

use bevy::prelude::*;
pub use components::{DebrisBody, DebrisBodyAdded, TerrainColliders, TerrainColliders2, TerrainColliders3};

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<DebrisBodyAdded>();
    #[cfg(feature = "avian2d")]
    app.add_plugins(dim2::plugin);
    #[cfg(feature = "avian3d")]
    app.add_plugins(dim3::plugin);
}
