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
//! - Items that this reference hides serve Landslip's other crates, and may change in any release.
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
pub use data::material::{
    Fracture, MaterialDef, MaterialFilter, MaterialId, Materials, Phase, Reaction, Rgb, Rubble, Tally, Texture,
    Transition,
};
pub use data::settings::{Floating, Landing, Motion, Settings, Side};
pub use data::shape::{Axis, Shape, Stamp};
pub use operations::edit::{Brush, Crush, Edited, Tint};
pub use operations::support::{Anchors, Survey};
pub use readers::{character, ground, physics};
pub use simulation::debris::{DebrisId, Pose};
pub use simulation::stream::{Viewer, ViewerId};
pub use simulation::{generate, growth};
pub use terrain::{
    Balance, Change, ChangeCursor, Command, DebrisChange, DebrisCursor, DebrisPiece, Edit, EditId, Explosion, Hit,
    Impact, Island, Ledger, Outcome, Particle, Scope, Terrain, Terrain2, Terrain3, TerrainEvent,
};
#[doc(hidden)]
pub use terrain::{Correction, Logged};

/// Pictures and outlines in 2D, meshes in 3D, and a queue of the chunks to draw again.
///
/// They come from [`Terrain::paint`], [`Terrain::outline`] and [`Terrain::mesh`], and from the same calls on a [`DebrisPiece`].
pub mod draw {
    pub use crate::operations::mesh::{CellMesh, Meshing, Quad, Triangles};
    pub use crate::operations::outline::{Outline, Outlining, Polygon};
    pub use crate::operations::paint::{Look, Picture};
    pub use crate::terrain::{Redraw, RedrawQueue};
}

/// Keeping a terrain: as [bytes](Terrain::to_bytes) that any later release opens, or as a
/// [snapshot](Terrain::snapshot) in memory. `landslip-io` has the world file.
pub mod save {
    pub use crate::data::material::Renumbering;
    pub use crate::terrain::{History, OpenError, Opened, Opener, SaveChanges, SaveCursor, SaveInfo, Snapshot};
}

/// This release. Terrains that are to stay equal have to be run by the same one.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What most games need. Names that game frameworks use, such as `Command` and `Error`, are left out.
pub mod prelude {
    pub use crate::character::{Behavior, Character, CharacterSettings, Footing, Intent, Mob};
    pub use crate::generate::Archipelago;
    pub use crate::ground::{Column, GroundSurface};
    pub use crate::{
        Anchors, Brush, Cell, DebrisId, Explosion, Fracture, Grid2, Grid3, Landing, MaterialDef, MaterialFilter,
        MaterialId, Motion, Phase, Reaction, Region, Shape, Stamp, Tally, Terrain, Terrain2, Terrain3, TerrainEvent,
        ViewerId,
    };
}
