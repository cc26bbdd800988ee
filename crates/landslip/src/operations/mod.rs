//! The third row: what can be done to a grid, or asked of one, with no time passing.

pub(crate) mod damage;
pub(crate) mod daylight;
pub(crate) mod edit;
pub(crate) mod fracture;
pub(crate) mod ledger;
pub(crate) mod mesh;
pub(crate) mod objects;
pub(crate) mod outline;
pub(crate) mod paint;
pub(crate) mod query;
pub(crate) mod shield;
pub(crate) mod skin;
pub(crate) mod statics;
pub(crate) mod support;
