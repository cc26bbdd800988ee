//! What a tile's shell is built from and what it consists of, in either dimension.

use super::Surface;
use crate::data::material::MaterialFilter;

/// Corners in cells, and segments or triangles of them.
pub(super) type Shell<const N: usize> = (Vec<[f32; N]>, Vec<[u32; N]>);

/// The materials that have the same surface, and so share a collider in each tile.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct SurfaceGroup {
    pub surface: Surface,
    pub own: MaterialFilter,
    /// The materials on the same layers. A body may pass through any others, so those hide no face.
    pub covers: MaterialFilter,
}
