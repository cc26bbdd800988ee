//! The fourth row: what moves or changes from tick to tick, and the state that it adds up to.

pub(crate) mod blow;
pub(crate) mod broad_phase;
pub(crate) mod buoyancy;
pub(crate) mod correction;
pub(crate) mod debris;
pub(crate) mod dust;
pub(crate) mod event;
pub(crate) mod eviction;
pub(crate) mod filling;
pub(crate) mod flight;
pub(crate) mod flow;
pub mod generate;
pub mod growth;
pub(crate) mod load;
pub(crate) mod momentum;
pub(crate) mod piece;
pub(crate) mod queue;
pub(crate) mod scope;
pub(crate) mod setup;
pub(crate) mod state;
pub(crate) mod stream;
pub(crate) mod tumble;
