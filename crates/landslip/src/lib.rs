//! Destructible terrain for 2D pixels and 3D voxels. A game carves, and exactly what was cut loose
//! breaks and falls. The same calls give the same cells on every machine.
//!
//! ```
//! use landslip::prelude::*;
//!
//! let mut terrain = Terrain2::bounded([512, 256])?;
//! terrain.deposit(Shape::cuboid([0, 0], [512, 64]), MaterialId::STONE)?;
//! terrain.deposit(Shape::cuboid([250, 64], [260, 160]), MaterialId::WOOD)?;
//! let mut painted = terrain.watch();
//!
//! let dug = terrain.carve(Shape::ball([255, 90], 16))?;
//! assert_eq!(dug.removed.count(MaterialId::WOOD), 316);
//!
//! terrain.tick();
//! assert!(matches!(terrain.events(), [TerrainEvent::Detached(_)]));
//! for change in painted.changes(&terrain) {
//!     let picture = terrain.paint(change.chunk); // Upload `picture.rgba`.
//! }
//! # Ok::<(), landslip::Error>(())
//! ```
//!
//! Start at [`Terrain`]. The modules have what only some games need.
//!
//! # Conventions
//!
//! - y is up. An `i32`, a [`Region`] or a [`ChunkPos`] is in cells. An `f64` is in world units, unless its name says cells.
//! - Points go in as arrays, tuples or the vectors of glam or nalgebra, and come out as arrays.
//! - Bad input returns an [`Error`] and changes nothing.
//! - What a type writes through serde opens in later releases if the format names its fields, as CBOR, JSON and RON do.
//!   In postcard or bincode it is for one release.
//!
//! # Features
//!
//! `parallel` shares work among rayon's threads, and `simd` picks the widest kernels that the CPU has. Both are on by
//! default, and neither changes a result. Each of Landslip's other libraries has them too, so name them again after
//! `default-features = false`.

// Each is a row, and imports only from those before it. `docs/architecture.md` has the order within each.
mod base;

mod data;

mod operations;

mod simulation;

mod terrain;

mod readers;

pub use base::error::{Error, Result};
pub use base::limits;
pub use data::grid::{Bounds, Cell, ChunkPos, Grid, Grid2, Grid3, Region};
pub use data::id::{CharacterId, DebrisId, EditId, WeightId};
pub use data::material::{
    Form, Fracture, MaterialDef, MaterialFilter, MaterialId, Materials, Phase, Reaction, Rgb, Rubble, Strength, Tally,
    Texture, Transition,
};
pub use data::preset::Preset;
pub use data::settings::{Floating, Landing, Motion, Settings, Side};
pub use data::shape::{Axis, Shape, Stamp};
pub use operations::edit::{Brush, Edit, Edited, Explosion, Tint};
pub use operations::ledger::{Balance, Crush, Ledger};
pub use operations::support::{Anchors, Survey};
pub use readers::changes::{Change, ChangeCursor, DebrisChange, DebrisCursor};
pub use readers::pieces::{DebrisPiece, Particle};
pub use readers::stress::StressMap;
pub use readers::{character, draw, ground, light, physics, save};
pub use simulation::blow::{Blow, Struck};
pub use simulation::event::{Impact, Island, TerrainEvent};
pub use simulation::load::Weight;
pub use simulation::piece::{Path, Pose};
pub use simulation::scope::{Hit, Scope};
pub use simulation::stream::{Viewer, ViewerId};
pub use simulation::{generate, growth};
pub use terrain::{Command, Outcome, Terrain, Terrain2, Terrain3};

/// Routes for characters: where one can walk, jump, swim, climb, fly and dig, and the steering that takes it there. A
/// [`Mob`](character::Mob) that chases uses them by itself.
pub mod path {
    pub use crate::readers::character::path::{Move, Pathfinder, Route, RouteEnd, Steering, Waypoint};
}

/// Keeping other copies of a terrain in step, for a game's own netcode or replays. `landslip-net` is built on this.
///
/// A [replica](Terrain::replica) stays equal to its leader if it gets the leader's [log](Terrain::keep_log) between the
/// same ticks. In an infinite world it holds only what one viewer sees, and needs a [`Correction`](replica::Correction)
/// after each tick too. The leader keeps a copy of each such replica, to find what differs. A
/// [`Corrector`](replica::Corrector) does that at the cost of what changed.
///
/// ```
/// # use landslip::prelude::*;
/// use landslip::{Viewer, replica::Logged};
///
/// let mut leader = Terrain2::infinite(Archipelago::default(), 7)?;
/// leader.set_viewer(ViewerId(0), [0, 0], 300)?;
/// leader.load_in_view();
/// let mut replica = leader.replica();
/// leader.keep_log(true);
///
/// leader.explode(Explosion::new([0, 0], 9))?;
/// leader.tick();
///
/// for (_tick, entry) in leader.take_log() {
///     match entry {
///         Logged::Command(command) => drop(replica.apply(&command)),
///         Logged::Restore(_) => unreachable!("nothing was restored"),
///     }
/// }
/// replica.tick();
/// let correction = leader.correction_for(&replica, Some(Viewer::new([0, 0], 40)))?;
/// replica.correct(correction.expect("the two differ only in what is loaded"))?;
///
/// let crater = Region::of_cell([0, 0]).grown(20);
/// assert_eq!(replica.grid().copy(crater)?, leader.grid().copy(crater)?);
/// # Ok::<(), landslip::Error>(())
/// ```
pub mod replica {
    pub use crate::simulation::correction::Correction;
    pub use crate::terrain::{Corrector, Logged};
}

/// This release. Terrains that are to stay equal have to be run by the same one.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What most games need. Names that game frameworks use, such as `Command` and `Error`, are left out.
pub mod prelude {
    pub use crate::character::{Behavior, Character, CharacterSettings, Footing, Intent, Mob};
    pub use crate::generate::Archipelago;
    pub use crate::ground::{Column, GroundSurface};
    pub use crate::{
        Anchors, Blow, Brush, Cell, CharacterId, DebrisId, Explosion, Fracture, Grid2, Grid3, Landing, MaterialDef,
        MaterialFilter, MaterialId, Motion, Phase, Preset, Reaction, Region, Shape, Stamp, Tally, Terrain, Terrain2,
        Terrain3, TerrainEvent, ViewerId, WeightId,
    };
}
