//! The scene runner behind the `landslip` command: reads a scene or a map, runs it, and draws it.
//!
//! ```
//! use landslip_cli::AnyScene;
//!
//! let text = "ticks = 5\n[terrain]\nsize = [64, 64]";
//! let AnyScene::Flat(mut scene) = AnyScene::parse(text, "empty.toml".as_ref())? else { unreachable!() };
//! let report = scene.run(|_, _| {})?;
//! assert_eq!(report.ticks, 5);
//! # Ok::<(), landslip_cli::Error>(())
//! ```

mod barrage;
mod commands;
mod demo;
mod error;
mod map;
mod physics;
mod picture;
mod report;
mod run;
mod scene;

#[doc(hidden)]
pub use commands::main;
#[doc(hidden)]
pub use demo::{DEMOS, Demo};
pub use error::Error;
pub use report::{Fall, Landed, Report, Walked};
pub use scene::{AnyScene, Cue, MAX_TICKS, Scene, Walker};

/// The examples in the manual are compiled and run with the tests.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/concepts.md")]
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
