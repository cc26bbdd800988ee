//! Destructible terrain for Bevy, in 2D and 3D.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_landslip::prelude::*;
//!
//! fn main() {
//!     App::new().add_plugins((DefaultPlugins, LandslipPlugin::default())).add_systems(Startup, build).add_systems(Update, dig).run();
//! }
//!
//! fn build(mut commands: Commands, assets: Res<AssetServer>) {
//!     commands.spawn(Camera2d);
//!     commands.spawn((LoadTerrain2::new(assets.load("castle.png")), Transform::from_xyz(-640.0, -360.0, 0.0)));
//! }
//!
//! fn dig(mut terrain: Single<&mut Landslip2>, pointer: Res<TerrainPointer2>, mouse: Res<ButtonInput<MouseButton>>) -> Result {
//!     if mouse.pressed(MouseButton::Left) && let Some(point) = pointer.point {
//!         terrain.carve(Shape::ball(point, 16))?;
//!     }
//!     Ok(())
//! }
//! ```
//!
//! A [`Landslip`] is a [`Terrain`](landslip::Terrain) as a component, with all of its calls, in the
//! coordinates of the Bevy world. With `MinimalPlugins` all but the drawing runs, as on a server.
//!
//! The features `2d`, `3d` and `gizmos` draw, and `avian2d` and `avian3d` give colliders.

// A system's parameters are its list of inputs, and long ones are usual.
#![allow(clippy::type_complexity, clippy::too_many_arguments)]

mod asset;
#[cfg(any(feature = "avian2d", feature = "avian3d"))]
mod avian;
mod debris;
#[cfg(feature = "2d")]
mod dim2;
#[cfg(feature = "3d")]
mod dim3;
#[cfg(any(feature = "2d", feature = "3d"))]
mod dust;
mod error;
#[cfg(feature = "gizmos")]
mod gizmos;
#[cfg(any(feature = "2d", feature = "3d"))]
mod light;
mod placement;
mod plugin;
#[cfg(any(feature = "2d", feature = "3d"))]
mod pointer;
mod sets;
mod smoothing;
#[cfg(feature = "gizmos")]
mod stress;
mod terrain;
mod vectors;
#[cfg(any(feature = "2d", feature = "3d"))]
mod view;
mod viewer;
mod walker;

pub use asset::{LoadRules, LoadTerrain, LoadTerrain2, LoadTerrain3, TerrainAsset};
#[cfg(any(feature = "avian2d", feature = "avian3d"))]
pub use avian::{DebrisBody, DebrisBodyAdded, TerrainColliders, TerrainColliders2, TerrainColliders3};
#[cfg(feature = "avian2d")]
pub use avian2d;
#[cfg(feature = "avian3d")]
pub use avian3d;
pub use debris::Debris;
#[cfg(feature = "2d")]
pub use dim2::{DrawLayer, TerrainLook2, TileAtlas, TileRule};
#[cfg(feature = "3d")]
pub use dim3::{BlockAtlas, CellMaterials, TerrainLook3};
pub use error::{TerrainError, TerrainFailed};
#[cfg(feature = "gizmos")]
pub use gizmos::TerrainGizmos;
#[cfg(any(feature = "2d", feature = "3d"))]
pub use light::{Lamp, Lighting, TerrainLight, TerrainLight2, TerrainLight3};
pub use plugin::LandslipPlugin;
#[cfg(any(feature = "2d", feature = "3d"))]
pub use pointer::{PointedCell, TerrainPointer, TerrainPointer2, TerrainPointer3};
pub use sets::LandslipSystems;
pub use terrain::{
    Backdrop, Landslip, Landslip2, Landslip3, TerrainMessage, TerrainMessage2, TerrainMessage3, TickedByGame,
};
pub use vectors::ToVector;
pub use viewer::TerrainViewer;
pub use walker::{Roamer, Roamer2, Roamer3, Walker, Walker2, Walker3, WalkerMessage, WalkerMessage2, WalkerMessage3};
/// The versions that this crate is for.
pub use {bevy, landslip, landslip_io};

/// The examples in the manual are compiled with the tests.
#[cfg(all(doctest, feature = "2d", feature = "3d"))]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;

/// What most games need, with the engine's own prelude. No name clashes with Bevy's.
pub mod prelude {
    pub use landslip::prelude::*;

    #[cfg(feature = "gizmos")]
    pub use crate::TerrainGizmos;
    pub use crate::{
        Backdrop, Debris, Landslip2, Landslip3, LandslipPlugin, LandslipSystems, LoadTerrain2, LoadTerrain3, Roamer2,
        Roamer3, TerrainMessage2, TerrainMessage3, TerrainViewer, ToVector, Walker2, Walker3, WalkerMessage2,
        WalkerMessage3,
    };
    #[cfg(feature = "2d")]
    pub use crate::{DrawLayer, TerrainLook2, TerrainPointer2};
    #[cfg(any(feature = "2d", feature = "3d"))]
    pub use crate::{Lamp, Lighting, TerrainLight2, TerrainLight3};
    #[cfg(feature = "3d")]
    pub use crate::{TerrainLook3, TerrainPointer3};
}
