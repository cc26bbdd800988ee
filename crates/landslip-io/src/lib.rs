//! Reads and writes [Landslip](landslip)'s files: worlds, images, heightmaps, text maps, edit lists and
//! MagicaVoxel scenes. A game that saves as it plays starts at [`WorldFile`].
//!
//! ```no_run
//! let mut terrain = landslip_io::load_png("castle.png")?;
//! terrain.carve(landslip::Shape::ball([300, 200], 40))?;
//! landslip_io::save_png("ruin.png", &terrain)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The `load` and `save` functions take paths, and make a map's cells stone. The `decode` and `encode`
//! functions take bytes, for an asset system, and a [`MaterialTable`].

mod colors;
mod draft;
mod error;
mod file;
mod glb;
mod heightmap;
mod image;
mod image_map;
pub mod limits;
mod lock;
mod sniff;
mod swatch;
mod table;
mod text;
mod vox;
mod world;

pub use colors::MapColors;
pub use error::{Error, Result};
pub use file::{load_png, load_vox, read_with, save_glb, save_png, save_vox, write_whole};
pub use glb::encode_glb;
pub use heightmap::{Heightmap, decode_heightmap};
pub use image::{IMAGE_EXTENSIONS, RgbaImage};
pub use image_map::{decode_pixels, decode_png, decode_with_mask, encode_png};
/// The version that this crate is for.
pub use landslip;
pub use swatch::{Swatch, hex_color};
pub use table::{Background, MaterialTable};
pub use text::{
    CellEdit, apply_edits, decode_edit_list, decode_text, decode_text_map, encode_edit_list, encode_text_map,
};
pub use vox::{EncodedVox, VoxNode, decode_vox, decode_vox_nodes, encode_vox};
pub use world::{SavedWorld, WorldFile, backup_path, decode_world, load_world, save_world, world_info};
