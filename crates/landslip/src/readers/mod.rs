//! The last row: what reads a terrain, and that a terrain knows nothing of.

pub(crate) mod changes;
pub mod character;
pub mod draw;
pub mod ground;
pub mod light;
pub mod physics;
pub(crate) mod pieces;
// The unit tests call little of the engine, and would compile all of it a second time.
#[cfg(not(test))]
mod precompiled;
pub mod save;
pub(crate) mod stress;
