//! The `landslip` command, which runs and draws [scenes](landslip_scene). Those that it plays by itself are the [`DEMOS`].

mod demo;

pub use demo::{DEMOS, Demo};
pub use landslip_scene::{AnyScene, Cue, Error, Fall, Landed, Loose, MAX_TICKS, Report, Scene, Walked, Walker};

/// The examples in the manual are compiled and run with the tests.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/concepts.md")]
#[doc = include_str!("../../../docs/terrain.md")]
#[doc = include_str!("../../../docs/materials.md")]
#[doc = include_str!("../../../docs/geometry.md")]
#[doc = include_str!("../../../docs/light.md")]
#[doc = include_str!("../../../docs/files.md")]
#[doc = include_str!("../../../docs/debris.md")]
#[doc = include_str!("../../../docs/breaking.md")]
#[doc = include_str!("../../../docs/load.md")]
#[doc = include_str!("../../../docs/flow.md")]
#[doc = include_str!("../../../docs/floating.md")]
#[doc = include_str!("../../../docs/worlds.md")]
#[doc = include_str!("../../../docs/saving.md")]
#[doc = include_str!("../../../docs/characters.md")]
#[doc = include_str!("../../../docs/paths.md")]
#[doc = include_str!("../../../docs/first-game.md")]
#[doc = include_str!("../../../docs/multiplayer.md")]
#[doc = include_str!("../../../docs/replays.md")]
struct Manual;
