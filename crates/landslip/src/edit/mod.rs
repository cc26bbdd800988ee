//! Changing the cells under a shape.

mod brush;
mod cutter;
mod editor;
mod ground;
mod scorch;

pub(crate) use brush::Rule;
pub use brush::{Brush, Edited, Tint};
pub(crate) use editor::{Editor, Scratch};
pub(crate) use ground::Ground;
pub(crate) use scorch::scorch;
