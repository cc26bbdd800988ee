//! The second row: materials, grids of cells, shapes and settings.

pub(crate) mod grid;
pub(crate) mod material;
pub(crate) mod settings;
pub(crate) mod shape;
