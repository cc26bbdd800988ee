//! Reads a [Landslip](landslip) scene file, map, world or replay, and runs it. It has no physics engine and draws nothing.
//!
//! ```
//! use landslip_scene::AnyScene;
//!
//! let text = "ticks = 5\n[terrain]\nsize = [64, 64]";
//! let AnyScene::Dim2(mut scene) = AnyScene::parse(text, "empty.toml".as_ref())? else { unreachable!() };
//! let report = scene.run(|_, _| {})?;
//! assert_eq!(report.ticks, 5);
//! # Ok::<(), landslip_scene::Error>(())
//! ```
//!
//! Items that this reference hides serve the `landslip` command, and may change in any release.

mod barrage;
mod error;
#[doc(hidden)]
pub mod map;
mod report;
mod run;
mod scene;

pub use error::{Error, Result};
pub use report::{Fall, Landed, Report, Walked};
pub use run::{PhysicsStep, Watch};
#[doc(hidden)]
pub use scene::game_data;
pub use scene::{AnyScene, Cue, MAX_TICKS, Scene, Walker};
