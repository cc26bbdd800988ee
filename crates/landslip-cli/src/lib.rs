//! The `landslip` command, and what it adds to a [scene](landslip_scene): [Rapier](rapier_for), for rigid debris.
//! The scenes that the command plays by itself are the [`DEMOS`].

mod demo;
mod physics;

pub use demo::{DEMOS, Demo};
pub use landslip_scene::{AnyScene, Cue, Error, Fall, Landed, MAX_TICKS, Report, Scene, Walked, Walker};
pub use physics::rapier_for;

/// The examples in the manual are compiled and run with the tests.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/concepts.md")]
#[doc = include_str!("../../../docs/terrain.md")]
#[doc = include_str!("../../../docs/materials.md")]
#[doc = include_str!("../../../docs/geometry.md")]
#[doc = include_str!("../../../docs/files.md")]
#[doc = include_str!("../../../docs/debris.md")]
#[doc = include_str!("../../../docs/flow.md")]
#[doc = include_str!("../../../docs/worlds.md")]
#[doc = include_str!("../../../docs/saving.md")]
#[doc = include_str!("../../../docs/characters.md")]
#[doc = include_str!("../../../docs/physics.md")]
#[doc = include_str!("../../../docs/first-game.md")]
#[doc = include_str!("../../../docs/multiplayer.md")]
#[doc = include_str!("../../../docs/replays.md")]
struct Manual;
