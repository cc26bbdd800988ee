//! Meshes as full triangles, for export and for renderers that take no other form.

use super::{ALONG, Mesher, PackedMesh, Quad, Subject};
use crate::base::math;
use crate::base::vector::Vector;
use crate::data::grid::{ChunkPos, Grid, Space};
use crate::data::material::MaterialId;

/// Some cells as triangles, grouped by how they are drawn. Positions are in world units, from `origin`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CellMesh {
    /// The point of the world that the positions are from.
    pub origin: [f64; 3],
    /// The cells that are opaque, and do not glow.
    pub opaque: Triangles,
    /// The cells that glow.
    pub glow: Triangles,
    /// The liquids and gases that can be seen through, and do not glow.
    pub water: Triangles,
    /// The solids and powders that can be seen through, and do not glow.
    pub glass: Triangles,
}

/// Vertices, four for each quad, and counter-clockwise triangles of them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Triangles {
    /// Where each vertex is.
    pub positions: Vec<[f32; 3]>,
    /// The unit vector out of each vertex's face.
    pub normals: Vec<[f32; 3]>,
    /// Each vertex's color in sRGB, and its material's opacity.
    pub colors: Vec<[u8; 4]>,
    /// Each vertex's material.
    pub materials: Vec<MaterialId>,
    /// How open each vertex is, from 0 in a corner to 1 on a plain. Multiply the ambient light by some of this.
    pub openness: Vec<f32>,
    /// The numbers of vertices, three for each triangle.
    pub indices: Vec<u32>,
}

impl Mesher<'_> {
    /// The mesh of some chunks, with positions measured from `origin`, which is in cells.
    pub fn mesh(self, grid: &Grid<3>, chunks: &[ChunkPos<3>], space: &Space<3>, origin: [f64; 3]) -> CellMesh {
        let origin = Vector(origin);
        let mut mesh = CellMesh { origin: space.world(origin).into(), ..CellMesh::default() };
        let mut packed = PackedMesh::default();
        for &chunk in chunks {
            self.pack(&Subject::in_grid(grid, chunk), &mut packed);
            let first = chunk.origin().as_f64() - origin;
            let edges = first.0.map(|first| math::each(|step| ((first + step as f64) * space.cell_size) as f32));
            let parts = [&mut mesh.opaque, &mut mesh.glow, &mut mesh.water, &mut mesh.glass];
            for (triangles, quads) in parts.into_iter().zip(&packed.parts) {
                triangles.add(&Vec::from_iter(quads.iter().map(|&quad| packed.unpack(quad))), &edges);
                extend(&mut triangles.colors, quads, |quad| [packed.looks[quad.look()].rgba; 4]);
            }
        }
        mesh
    }
}

/// For each axis, where each edge of a chunk's cells is.
type Edges = [[f32; ChunkPos::<3>::EDGE as usize + 1]; 3];

impl CellMesh {
    /// Every part, in an order to draw them in.
    pub fn parts(&self) -> impl Iterator<Item = &Triangles> {
        [&self.opaque, &self.glow, &self.water, &self.glass].into_iter()
    }
}

impl Triangles {
    /// Adds all but the colors of some quads. It fills one list at a time, which is several times faster than adding one quad at a time.
    fn add(&mut self, quads: &[Quad], edges: &Edges) {
        let facing = |quad: &Quad| (quad.side as usize / 2, quad.side as usize % 2 == 1);
        let mut base = self.positions.len() as u32;
        extend(&mut self.indices, quads, |quad| {
            // The diagonal joins the more open corners, so that shading is the same whichever way a corner points.
            const CORNERS: [[[u32; 6]; 2]; 2] =
                [[[0, 1, 3, 0, 3, 2], [2, 3, 0, 3, 1, 0]], [[0, 1, 2, 1, 3, 2], [2, 3, 1, 2, 1, 0]]];
            let [a, b, c, d] = quad.openness;
            let (axis, is_positive) = facing(quad);
            let corners = CORNERS[usize::from(a + d < b + c)][usize::from(is_positive != (axis == 2))];
            base += 4;
            corners.map(|corner| base - 4 + corner)
        });
        extend(&mut self.positions, quads, |quad| {
            let (axis, is_positive) = facing(quad);
            let [u, v] = ALONG[axis];
            let at = |axis: usize, more: u8| edges[axis][usize::from(quad.cell[axis] + more)];
            let mut corners = [[at(0, 0), at(1, 0), at(2, 0)]; 4];
            for corner in &mut corners {
                corner[axis] = at(axis, is_positive.into());
            }
            [corners[1][u], corners[3][u]] = [at(u, quad.size[0]); 2];
            [corners[2][v], corners[3][v]] = [at(v, quad.size[1]); 2];
            corners
        });
        extend(&mut self.normals, quads, |quad| {
            let (axis, is_positive) = facing(quad);
            [Vector::along(axis, if is_positive { 1.0 } else { -1.0 }).0; 4]
        });
        extend(&mut self.materials, quads, |quad| [quad.contents.material; 4]);
        extend(&mut self.openness, quads, |quad| math::each::<4, _>(|corner| f32::from(quad.openness[corner]) / 3.0));
    }
}

#[inline(always)]
fn extend<Q, T: Copy, const COUNT: usize>(list: &mut Vec<T>, quads: &[Q], of: impl FnMut(&Q) -> [T; COUNT]) {
    let more = quads.iter().map(of).collect::<Vec<_>>().into_flattened();
    if list.is_empty() { *list = more } else { list.extend(more) }
}
