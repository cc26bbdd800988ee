//! The shape of 3D cells as quads and triangles.

mod quads;
pub(crate) mod rectangles;

use crate::base::math;
use crate::base::vector::Vector;
use crate::data::grid::{Cell, ChunkPos, Grid, Space};
use crate::data::material::{MaterialFilter, MaterialId, Phase};
use crate::data::settings::Side;
use crate::operations::paint::Painter;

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
}

impl Default for Meshing {
    fn default() -> Self {
        Self { materials: MaterialFilter::ALL, occlusion: true, noise: false, closed: false }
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
    /// How open each corner is, from 0 to 3: the first, the next along each of the two axes, and the last.
    pub openness: [u8; 4],
}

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

#[derive(Clone, Copy)]
pub(crate) struct Mesher<'a> {
    pub grid: &'a Grid<3>,
    pub painter: Painter<'a>,
    pub meshing: Meshing,
}

impl Mesher<'_> {
    pub fn quads(self, chunk: ChunkPos<3>) -> Vec<Quad> {
        quads::quads(self.grid, chunk, self.painter, &self.meshing)
    }

    /// The mesh of some chunks, with positions measured from `origin`, which is in cells.
    pub fn mesh(self, chunks: &[ChunkPos<3>], space: &Space<3>, origin: [f64; 3]) -> CellMesh {
        let origin = Vector(origin);
        let mut mesh = CellMesh { origin: space.world(origin).into(), ..CellMesh::default() };
        // Each material's part of the mesh, and its color.
        let mut looks = [(0u8, [0; 4]); 256];
        for (byte, material) in self.painter.materials.by_byte() {
            let part = match material.phase {
                _ if material.glow > 0.0 => 1,
                _ if material.opacity >= 1.0 => 0,
                Phase::Liquid | Phase::Gas => 2,
                Phase::Solid | Phase::Powder => 3,
            };
            let [red, green, blue] = material.color;
            looks[usize::from(byte)] = (part, [red, green, blue, crate::operations::paint::alpha(material)]);
        }
        let look = |quad: &Quad| looks[usize::from(quad.contents.material.byte().unwrap_or(0))];
        let parts = [&mut mesh.opaque, &mut mesh.glow, &mut mesh.water, &mut mesh.glass];
        for &chunk in chunks {
            let quads = self.quads(chunk);
            let first = chunk.origin().as_f64() - origin;
            let edges = first.0.map(|first| math::each(|step| ((first + step as f64) * space.cell_size) as f32));
            for run in quads.chunk_by(|a, b| look(a).0 == look(b).0) {
                parts[usize::from(look(&run[0]).0)].add(run, &edges, |quad| look(quad).1);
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
    /// Adds quads to one list at a time, which is several times faster than adding one quad at a time.
    fn add(&mut self, quads: &[Quad], edges: &Edges, usual_color: impl Fn(&Quad) -> [u8; 4]) {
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
            let [u, v] = rectangles::ALONG[axis];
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
        extend(&mut self.colors, quads, |quad| {
            let usual = usual_color(quad);
            [quad.contents.color.map_or(usual, |[red, green, blue]| [red, green, blue, usual[3]]); 4]
        });
        extend(&mut self.materials, quads, |quad| [quad.contents.material; 4]);
        extend(&mut self.openness, quads, |quad| math::each::<4, _>(|corner| f32::from(quad.openness[corner]) / 3.0));
    }
}

#[inline(always)]
fn extend<T: Copy, const COUNT: usize>(list: &mut Vec<T>, quads: &[Quad], of: impl FnMut(&Quad) -> [T; COUNT]) {
    let more = quads.iter().map(of).collect::<Vec<_>>().into_flattened();
    if list.is_empty() { *list = more } else { list.extend(more) }
}
