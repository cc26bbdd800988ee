//! Changing the cells under a shape.

mod brush;
mod cutter;
mod editor;
mod explosion;
mod footings;
mod marking;
mod request;
mod scorch;
mod settle;
mod store;

pub(crate) use brush::Rule;
pub use brush::{Brush, Edited, Tint};
pub(crate) use editor::{Editor, Scratch};
pub use explosion::Explosion;
pub(crate) use explosion::{Crater, falloff, outward};
pub(crate) use footings::Footings;
pub(crate) use marking::Marking;
pub use request::Edit;
pub(crate) use scorch::scorch;
pub(crate) use settle::{FURTHEST_SEEP, RoomSearch, is_passable};
pub(crate) use store::{SavedStore, Store};
