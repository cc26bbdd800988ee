//! The shape of 3D cells as quads and triangles.

mod greedy;

use crate::grid::{Cell, ChunkPos, Grid, Space};
use crate::material::{MaterialId, Phase};
use crate::math;
use crate::paint::Painter;
use crate::settings::Side;

/// How to mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Meshing {
    /// Whether corners say how open they are. Faces merge only where that agrees. The default is true.
    pub occlusion: bool,
    /// Whether cells show their material's noise and texture, which stops most merging. The default is false.
    pub noise: bool,
    /// Whether glass and water keep the faces that opaque cells hide, so that each has a volume. The default is false.
    pub closed: bool,
}

impl Default for Meshing {
    fn default() -> Self {
        Self { occlusion: true, noise: false, closed: false }
    }
}

/// A rectangle of faces that look the same, for a renderer that draws them as instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quad {
    /// Its first cell, within its chunk.
    pub cell: [u8; 3],
    /// Its cells along two axes: z and y if it faces along x, x and z along y, and x and y along z.
    pub size: [u8; 2],
    /// The side of the cells that it is.
    pub side: Side,
    /// What they hold.
    pub contents: Cell,
    /// How open each corner is, from 0 to 3: the first, the next along each of the two axes, and the last.
    pub openness: [u8; 4],
}

/// Some cells as triangles, apart by how they are drawn. Positions are in world units, from `origin`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CellMesh {
    /// The point of the world that the positions are from.
    pub origin: [f64; 3],
    /// What is opaque, and does not glow.
    pub opaque: Triangles,
    /// What glows.
    pub glow: Triangles,
    /// The other liquids and gases that can be seen through.
    pub water: Triangles,
    /// The other solids and powders that can.
    pub glass: Triangles,
}

/// Vertices, four for each quad, and counter-clockwise triangles of them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Triangles {
    /// Where each vertex is.
    pub positions: Vec<[f32; 3]>,
    /// The unit vector out of its face.
    pub normals: Vec<[f32; 3]>,
    /// Its color in sRGB, and its material's opacity.
    pub colors: Vec<[u8; 4]>,
    /// Its material.
    pub materials: Vec<MaterialId>,
    /// How open it is, from 0 in a corner to 1 on a plain. Multiply the ambient light by some of this.
    pub openness: Vec<f32>,
    /// Three for each triangle.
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
        greedy::quads(self.grid, chunk, self.painter, self.meshing)
    }

    /// `origin` is in cells.
    pub fn mesh(self, chunks: &[ChunkPos<3>], space: &Space<3>, origin: [f64; 3]) -> CellMesh {
        let mut mesh = CellMesh { origin: space.world(origin), ..CellMesh::default() };
        for &chunk in chunks {
            let first = math::sub(chunk.origin().map(f64::from), origin);
            for quad in self.quads(chunk) {
                let material = self.painter.materials.of(quad.contents.material.byte().unwrap_or(0));
                let part = match material.phase {
                    _ if material.glow > 0.0 => &mut mesh.glow,
                    _ if material.opacity >= 1.0 => &mut mesh.opaque,
                    Phase::Liquid | Phase::Gas => &mut mesh.water,
                    Phase::Solid | Phase::Powder => &mut mesh.glass,
                };
                let [red, green, blue] = quad.contents.color.unwrap_or(material.color);
                part.add(&quad, [red, green, blue, crate::paint::alpha(material)], first, space.cell_size);
            }
        }
        mesh
    }
}

impl CellMesh {
    /// The four parts, in an order to draw them in.
    pub fn parts(&self) -> [&Triangles; 4] {
        [&self.opaque, &self.glow, &self.water, &self.glass]
    }
}

impl Triangles {
    fn add(&mut self, quad: &Quad, color: [u8; 4], chunk: [f64; 3], cell_size: f64) {
        let (axis, is_positive) = (quad.side as usize / 2, quad.side as usize % 2 == 1);
        let ([u, v], base) = (greedy::ALONG[axis], self.positions.len() as u32);
        self.positions.extend([[0, 0], [1, 0], [0, 1], [1, 1]].map(|[along, up]| {
            let mut corner = math::add(quad.cell, math::along(axis, is_positive.into()));
            (corner[u], corner[v]) = (corner[u] + along * quad.size[0], corner[v] + up * quad.size[1]);
            math::each(|axis| ((chunk[axis] + f64::from(corner[axis])) * cell_size) as f32)
        }));
        self.normals.extend([math::along(axis, if is_positive { 1.0 } else { -1.0 }); 4]);
        self.colors.extend([color; 4]);
        self.materials.extend([quad.contents.material; 4]);
        self.openness.extend(quad.openness.map(|openness| f32::from(openness) / 3.0));

        // The diagonal joins the more open corners, so that shading is the same whichever way a corner points.
        let [a, b, c, d] = quad.openness;
        let mut corners = if a + d >= b + c { [0, 1, 3, 0, 3, 2] } else { [0, 1, 2, 1, 3, 2] };
        if is_positive != (axis == 2) {
            corners.reverse();
        }
        self.indices.extend(corners.map(|corner| base + corner));
    }
}
