//! The fourth row: what moves or changes from tick to tick.

pub(crate) mod debris;
pub(crate) mod dust;
pub(crate) mod flight;
pub(crate) mod flow;
pub mod generate;
pub mod growth;
pub(crate) mod stream;
