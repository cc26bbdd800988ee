//! Changing the cells under a shape.

mod brush;
mod cutter;
mod editor;
mod explosion;
mod request;
mod scorch;
mod settle;
mod store;

pub(crate) use brush::Rule;
pub use brush::{Brush, Edited, Tint};
pub(crate) use editor::{Editor, Scratch};
pub use explosion::Explosion;
pub(crate) use explosion::{Crater, falloff, outward};
pub use request::Edit;
pub(crate) use scorch::scorch;
pub(crate) use settle::RoomSearch;
pub(crate) use store::{SavedStore, Store};
