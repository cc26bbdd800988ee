//! The last row: what reads a terrain, and that a terrain knows nothing of.

pub mod character;
pub mod ground;
pub mod physics;
// The unit tests call little of the engine, and would compile all of it a second time.
#[cfg(not(test))]
mod precompiled;
