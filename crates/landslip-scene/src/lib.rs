//! Reads a [Landslip](landslip) scene file, map, world or replay, and runs it. It draws nothing.
//!
//! ```
//! use landslip_scene::AnyScene;
//!
//! let text = "ticks = 5\n[terrain]\nsize = [64, 64]";
//! let AnyScene::Flat(mut scene) = AnyScene::parse(text, "empty.toml".as_ref())? else { unreachable!() };
//! let report = scene.run(|_, _| {})?;
//! assert_eq!(report.ticks, 5);
//! # Ok::<(), landslip_scene::Error>(())
//! ```
//!
//! The module [`map`] reads a map or a world by itself, with no scene around it.

mod barrage;
mod cue;
mod error;
pub mod map;
mod report;
mod run;
mod scene;

pub use cue::Cue;
pub use error::{Error, Result};
pub use report::{Break, Fall, Landed, Loose, Report, Walked};
pub use scene::{AnyScene, MAX_TICKS, Scene, SceneLight, Walker, game_data_with_walkers};
