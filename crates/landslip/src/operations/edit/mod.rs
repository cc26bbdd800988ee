//! Changing the cells under a shape.

mod brush;
mod cutter;
mod editor;
mod scorch;
mod settle;
mod store;

pub(crate) use brush::Rule;
pub use brush::{Brush, Edited, Tint};
pub(crate) use editor::{Editor, Scratch};
pub(crate) use scorch::scorch;
pub use store::Crush;
pub(crate) use store::Store;
