//! The sizes past which a call returns an error. A later release may raise them.

/// Cells are valid from `-COORDINATE` up to `COORDINATE` on each axis.
pub const COORDINATE: i32 = 1 << 30;

/// Chunks that one edit may span, after its box is clipped to the terrain: a square of 32,768
/// cells or a cube of 2,048.
pub const EDIT_CHUNKS: u64 = 1 << 18;

/// Cells in a call that handles each cell by itself: a bulk read or write, a painted region or a
/// stamp. This is a square of 16,384 cells or a cube of 645.
pub const BULK_CELLS: u64 = 1 << 28;

/// Corners of one polygon.
pub const POLYGON_POINTS: u64 = 1 << 14;

/// Materials that a game may add to the standard ones.
pub const GAME_MATERIALS: u64 = 224;

/// Cells that a piece of debris moves in one tick along one axis. Greater speeds are held to this.
pub const CELLS_PER_TICK: f64 = 4096.0;

/// Cells that any part of a [tumbling](crate::Motion::Tumble) piece moves in one tick. Greater speeds are held to this.
pub const TUMBLING_CELLS_PER_TICK: f64 = 128.0;

/// Cells in the box around an explosion and its scorched rim, within the terrain: a square of 4,096
/// cells or a cube of 256.
pub const EXPLOSION_CELLS: u64 = 1 << 24;

/// Cells in a piece that fractures. A larger one stays whole.
pub const FRACTURE_CELLS: u64 = 1 << 24;

/// Chunks that are not loaded and that one call may reach into. Each has to be generated.
pub const UNLOADED_CHUNKS: u64 = 1 << 14;

/// Chunks in the box around one viewer: a radius of about 8,000 cells in 2D, or 600 in 3D.
pub const VIEW_CHUNKS: u64 = 1 << 16;

/// Cells from an eye to the furthest land that is drawn without being loaded.
pub const VIEW_DISTANCE: u64 = 1024;

/// Chunks in a bounded terrain that is [lit](crate::light::LightMap): a square of 32,768 cells or a cube of 2,048.
pub const LIGHT_CHUNKS: u64 = 1 << 18;

/// Bytes of the game's own in one chunk.
pub const CHUNK_DATA: u64 = 1 << 20;

/// Edits that may wait in the queue.
pub const QUEUED_EDITS: u64 = 1 << 20;

/// Cells along any axis from the root of a plant to the side of one of its stages.
pub const PLANT_REACH: u64 = 256;

/// Cells along a side of a character, and in the step that it takes.
pub const CHARACTER_CELLS: f64 = 1024.0;

/// Cells along a side of a character that a [`Pathfinder`](crate::path::Pathfinder) finds routes for.
pub const PATHFINDER_CELLS: f64 = 64.0;

/// Moves in the path of one piece.
pub const PATH_MOVES: u64 = 1 << 12;

/// [Weights](crate::Terrain::set_weight) of the game's own on one terrain.
pub const WEIGHTS: u64 = 1 << 12;

/// A count that is read from outside is below this, so that counting on cannot overflow.
pub(crate) const COUNT: u64 = 1 << 62;
