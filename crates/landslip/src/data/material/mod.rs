//! What cells are made of.

mod definition;
mod filter;
mod id;
mod letters;
mod reaction;
mod registry;
mod renumbering;
mod standard;
mod tally;
mod texture;

pub use definition::{Fracture, MaterialDef, Phase, Rgb, Rubble};
pub use filter::MaterialFilter;
pub(crate) use id::ByteSet;
pub use id::MaterialId;
pub use reaction::{Reaction, Transition};
pub use registry::Materials;
pub use renumbering::Renumbering;
pub use tally::Tally;
pub use texture::Texture;
