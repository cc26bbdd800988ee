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
//! assert_eq!(dug.count(MaterialId::WOOD), 316);
//!
//! terrain.tick();
//! assert!(matches!(terrain.events(), [TerrainEvent::Detached(_)]));
//! for change in painted.changes(&terrain) {
//!     let picture = terrain.paint(change.chunk); // Upload `picture.rgba`.
//! }
//! # Ok::<(), landslip::Error>(())
//! ```
//!
//! Start at [`Terrain`]. y is up. Shapes, rays and speeds are in world units, and a call that takes
//! cells says so in its name. Bad input returns an [`Error`] and changes nothing.

// A module imports only from those above it.

// Data.
mod error;
mod forest;
pub mod limits;
mod math;
mod record;
mod rotation;
mod shared;
mod threads;

mod material;

mod grid;

mod settings;
mod shape;

// Operations on a grid.
mod edit;
mod flight;
mod fracture;
mod outline;
mod paint;
mod query;
mod support;

mod mesh;

// Things that move.
mod debris;
mod flow;
mod growth;
mod particle;

mod generate;
mod stream;

// The facade.
mod terrain;

// Built on queries.
mod ground;

mod character;

mod physics;

pub use character::{
    Behavior, Character, CharacterSettings, DebrisHit, Footing, Habitat, Intent, Mob, MobSettings, MobStep, Stepped,
};
pub use debris::{BodyState, DebrisId, Pose};
pub use edit::{Brush, Edited, Tint};
pub use error::Error;
pub use generate::{Biome, Draft, Generator, GeneratorId, Islands, Relief, Site};
pub use grid::{Bounds, Cell, ChunkPos, Grid, Grid2, Grid3, Region};
pub use ground::{Column, GroundHit, GroundSurface, HeightFunction, Heightfield, Ribbon, TerrainGround};
pub use growth::{Growth, Plant, Sprouting, Turf};
pub use material::{
    Fracture, MaterialDef, MaterialFilter, MaterialId, Materials, Phase, Reaction, Rgb, Rubble, Tally, Tile, Transition,
};
pub use mesh::{CellMesh, Meshing, Quad, Triangles};
pub use outline::{Outline, Outlining, Polygon};
pub use paint::{Look, Picture};
pub use physics::{
    BodyKey, BodyPart, ColliderId, GroundCollider, GroundShape, Layers, Mover, PhysicsLink, PhysicsOrder,
    PhysicsSettings, Surface, Touched,
};
pub use settings::{Floating, Landing, Motion, Settings, Side};
pub use shape::{Axis, Shape, Stamp};
pub use stream::{Viewer, ViewerId};
pub use support::{Anchors, Survey};
pub use terrain::{
    Balance, Change, ChangeCursor, Command, Correction, DebrisChange, DebrisCursor, DebrisPiece, Edit, EditId,
    Explosion, History, Hit, Impact, Island, Ledger, OpenError, Opened, Opener, Outcome, Particle, Redraw, RedrawQueue,
    SaveChanges, SaveCursor, SaveInfo, Scope, Snapshot, Terrain, Terrain2, Terrain3, TerrainEvent,
};

/// This release. Terrains that are to stay equal have to be run by the same one.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What most games need. Names that game frameworks use, such as `Command` and `Error`, are left out.
pub mod prelude {
    pub use crate::{
        Anchors, Behavior, Brush, Cell, Character, CharacterSettings, Column, DebrisId, Explosion, Fracture, Grid2,
        Grid3, GroundSurface, Intent, Islands, Landing, MaterialDef, MaterialFilter, MaterialId, Mob, Motion, Phase,
        Reaction, Region, Shape, Stamp, Terrain, Terrain2, Terrain3, TerrainEvent, ViewerId,
    };
}
