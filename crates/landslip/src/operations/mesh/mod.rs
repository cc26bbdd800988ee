//! The shape of 3D cells as quads and triangles.

mod border;
mod coarse;
mod greedy;
mod lighting;
mod mesher;
mod packed;
mod pockets;
mod rows;
mod triangles;

pub(crate) use border::Border;
pub(crate) use coarse::LAST_LEVEL;
pub(crate) use mesher::{Mesher, Subject};
pub use packed::{PackedMesh, PackedQuad, QuadLook};
pub(crate) use pockets::{OPEN_AIR, Pocket, Pockets};
pub(crate) use rows::Neighborhood;
pub use triangles::{CellMesh, Triangles};

use crate::data::grid::Cell;
use crate::data::material::MaterialFilter;
use crate::data::settings::Side;

/// For the faces across each axis, the two axes of a quad's size.
pub(crate) const ALONG: [[usize; 2]; 3] = [[2, 1], [0, 2], [0, 1]];

/// How to mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Meshing {
    /// The materials that are drawn. The default is all. Only these hide or shade the faces of solids, so a mesh of
    /// [`MaterialFilter::SOLID`] stays right while sand and water move over it. Any solid hides the faces of powders,
    /// liquids and gases.
    pub materials: MaterialFilter,
    /// Whether corners say how open they are. Faces merge only where their openness agrees. The default is true.
    pub occlusion: bool,
    /// Whether cells show their material's noise and texture, which stops most merging. The default is false.
    pub noise: bool,
    /// Whether glass and water keep the faces that opaque cells hide, so that each has a volume. The default is false.
    pub closed: bool,
    /// Whether [`Triangles`] have what tiles need: texture coordinates, and stages of damage. The default is false.
    pub textured: bool,
}

impl Default for Meshing {
    fn default() -> Self {
        Self { materials: MaterialFilter::ALL, occlusion: true, noise: false, closed: false, textured: false }
    }
}

impl Meshing {
    /// The defaults, for some materials.
    pub fn only(materials: MaterialFilter) -> Self {
        Self { materials, ..Self::default() }
    }
}

/// A rectangle of faces that look the same, for a renderer that draws them as instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quad {
    /// The quad's first cell, within its chunk.
    pub cell: [u8; 3],
    /// The quad's cells along two axes: z and y if it faces along x, x and z along y, and x and y along z.
    pub size: [u8; 2],
    /// The side of the cells that the quad covers.
    pub side: Side,
    /// The cells' material and color.
    pub contents: Cell,
    /// The cells' [stage of damage](QuadLook::damage).
    pub damage: u8,
    /// How open each corner is, from 0 to 3: the first, the next along each of the two axes, and the last.
    pub openness: [u8; 4],
}
