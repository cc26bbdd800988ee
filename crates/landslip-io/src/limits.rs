//! The sizes past which a file is refused, before any memory is spent on it.

/// Bytes in a file: 512 MiB.
pub const FILE_BYTES: u64 = 1 << 29;

/// Pixels in an image: 16,384 by 8,192, for one.
pub const IMAGE_PIXELS: u64 = 1 << 27;

/// Pixels along one side of an image.
pub const IMAGE_SIDE: u64 = 1 << 16;

/// Voxels in a .vox, with a model counted each time that it is placed: four full models of 256 a side.
pub const VOXELS: u64 = 1 << 26;

/// Chunks of 32 cells a side that the voxels of a .vox reach into.
pub const VOX_CHUNKS: u64 = 1 << 14;

/// Nodes in a .vox, with a node counted each time that it is placed.
pub const VOX_NODES: u64 = 1 << 18;

/// Cells along one side of a .vox scene.
pub const VOX_SIDE: u64 = 1 << 20;

/// Cells in a text map, counting the air above its shorter columns.
pub const TEXT_CELLS: u64 = 1 << 27;

/// Rectangles in a .glb that is written, which make it about 1.3 GB.
pub const GLB_QUADS: u64 = 1 << 23;
