//! MagicaVoxel scenes. Their z is up, so a voxel `(x, y, z)` becomes the cell `(x, z, -y)`.

mod check;
mod graph;
mod palette;
mod placement;
mod read;
mod write;

pub(crate) use read::swatches;
pub use read::{VoxNode, decode_vox, decode_vox_nodes};
pub use write::{EncodedVox, encode_vox};
