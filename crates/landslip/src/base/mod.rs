//! The first row: arithmetic, errors and plumbing.

pub(crate) mod dimension;
pub(crate) mod error;
pub(crate) mod hash;
pub mod limits;
pub(crate) mod material_id;
pub(crate) mod math;
pub(crate) mod pool;
pub(crate) mod random;
pub(crate) mod record;
pub(crate) mod rotation;
pub(crate) mod shared;
pub(crate) mod task;
pub(crate) mod threads;
pub(crate) mod union_find;
pub(crate) mod vector;
