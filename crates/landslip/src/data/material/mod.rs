//! What cells are made of.

mod byte_set;
mod definition;
mod filter;
mod forms;
mod letters;
mod reaction;
mod registry;
mod renumbering;
mod saved;
mod standard;
mod tally;
mod texture;

pub(crate) use byte_set::ByteSet;
pub use definition::{Form, Fracture, MaterialDef, Phase, Rubble, Strength};
pub use filter::MaterialFilter;
pub(crate) use forms::Forms;
pub use reaction::{Reaction, Transition};
pub use registry::Materials;
pub use renumbering::Renumbering;
pub(crate) use saved::SavedMaterials;
pub use tally::Tally;
pub use texture::Texture;

pub use crate::base::material_id::MaterialId;

/// Red, green and blue, in sRGB.
pub type Rgb = [u8; 3];
