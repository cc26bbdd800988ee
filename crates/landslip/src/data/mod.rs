//! The second row: materials, grids of cells, shapes, settings and stored formats.

pub(crate) mod format;
pub(crate) mod grid;
pub(crate) mod id;
pub(crate) mod material;
pub(crate) mod preset;
pub(crate) mod settings;
pub(crate) mod shape;
