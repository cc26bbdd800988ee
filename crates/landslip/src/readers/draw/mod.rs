//! Pictures and outlines in 2D, meshes in 3D, and a queue of the chunks to draw again.
//!
//! They come from [`Terrain::paint`](crate::Terrain::paint), [`Terrain::outline`](crate::Terrain::outline) and
//! [`Terrain::mesh`](crate::Terrain::mesh), and from the same calls on a [`DebrisPiece`](crate::DebrisPiece).
//! A [`ViewMesher`] keeps all the meshes that a 3D camera needs, near and far.

mod geometry;
mod paint;
mod redraw;
mod view;

pub use redraw::{Redraw, RedrawQueue};
pub use view::{MeshJob, Remesh, ViewMesher, ViewSettings};

pub use crate::operations::mesh::{CellMesh, Meshing, PackedMesh, PackedQuad, Quad, QuadLook, Triangles};
pub use crate::operations::outline::{Outline, Outlining, Polygon};
pub use crate::operations::paint::{Look, Picture};
