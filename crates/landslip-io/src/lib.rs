//! Reads and writes [Landslip](landslip)'s maps: PNG images, heightmaps and MagicaVoxel scenes.
//!
//! ```no_run
//! let mut terrain = landslip_io::load_png("castle.png")?;
//! terrain.carve(landslip::Shape::ball([300, 200], 40))?;
//! landslip_io::save_png("ruin.png", &terrain)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The `load` and `save` functions take paths, and make every cell stone. The `decode` and `encode`
//! functions take bytes, for an asset system, and a [`MaterialTable`].

mod error;
mod file;
mod heightmap;
mod image;
pub mod limits;
mod png_map;
mod table;
mod vox;

pub use error::Error;
pub use file::{load_png, load_vox, read_with, save_png, save_vox, write_whole};
pub use heightmap::{Heightmap, decode_heightmap};
pub use image::Image;
pub use png_map::{decode_png, encode_png};
pub use table::MaterialTable;
pub use vox::{EncodedVox, VoxNode, decode_vox, decode_vox_nodes, encode_vox};
