//! Cursors, each of which tells one reader what has changed since it last asked.

mod cells;
mod debris;

pub use cells::{Change, ChangeCursor};
pub use debris::{DebrisChange, DebrisCursor};
