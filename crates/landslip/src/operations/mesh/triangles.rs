//! Meshes as full triangles, for export and for renderers that take no other form.

use super::lighting::{self, LightSource};
use super::{ALONG, Mesher, PackedMesh, Quad, QuadLook, Subject};
use crate::base::math;
use crate::base::vector::{Vector, X, Y};
use crate::data::grid::{ChunkPos, Grid, Space};
use crate::data::material::{Form, MaterialId};
use crate::operations::daylight::Light;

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
    /// Each vertex's color in sRGB, darkened by any damage, and its material's opacity.
    pub colors: Vec<[u8; 4]>,
    /// Each vertex's material.
    pub materials: Vec<MaterialId>,
    /// How open each vertex is, from 0 in a corner to 1 on a plain. Multiply the ambient light by some of this.
    pub openness: Vec<f32>,
    /// Where each vertex is on a tile that repeats once a cell: u to the right and v downward, seen from outside. It is
    /// empty unless the meshing is [`textured`](super::Meshing::textured).
    pub uvs: Vec<[f32; 2]>,
    /// Each vertex's [stage of damage](QuadLook::damage). It is empty unless the meshing is `textured`.
    pub damage: Vec<u8>,
    /// The light at each vertex. It is empty unless the mesh is [a light map's](crate::light::LightMap::mesh).
    pub light: Vec<Light>,
    /// The numbers of vertices, three for each triangle.
    pub indices: Vec<u32>,
}

impl Mesher<'_> {
    /// The mesh of some chunks, with positions measured from `origin`, which is in cells.
    pub fn mesh(
        self,
        grid: &Grid<3>,
        chunks: &[ChunkPos<3>],
        (space, origin): (&Space<3>, [f64; 3]),
        light: Option<LightSource>,
    ) -> CellMesh {
        let origin = Vector(origin);
        let mut mesh = CellMesh { origin: space.world(origin).into(), ..CellMesh::default() };
        let mut packed = PackedMesh::default();
        for &chunk in chunks {
            self.pack(&Subject::in_grid(grid, chunk), &mut packed);
            let first = chunk.origin().as_f64() - origin;
            let edges = first.0.map(|first| math::each(|step| ((first + step as f64) * space.cell_size) as f32));
            let parts = [&mut mesh.opaque, &mut mesh.glow, &mut mesh.water, &mut mesh.glass];
            let has_boxes = packed.looks.iter().any(|look| look.form != Form::Wall);
            for (triangles, whole) in parts.into_iter().zip(&packed.parts) {
                let mut split = Vec::new();
                let (quads, sources) = match light {
                    None => (Vec::from_iter(whole.iter().map(|&quad| packed.unpack(quad))), whole),
                    Some(light) => {
                        let mut quads = Vec::new();
                        for &quad in whole {
                            lighting::split(packed.unpack(quad), chunk.origin(), light, &mut |part, corners| {
                                quads.push(part);
                                split.push(quad);
                                triangles.light.extend(corners);
                            });
                        }
                        (quads, &split)
                    }
                };
                triangles.add(&quads, &edges);
                extend(&mut triangles.colors, sources, |quad| [packed.looks[quad.look()].rgba; 4]);
                if has_boxes {
                    triangles.shrink_last(&quads, sources.iter().map(|quad| &packed.looks[quad.look()]), &edges);
                }
                if self.meshing.textured {
                    extend(&mut triangles.uvs, &quads, texture_coordinates);
                    extend(&mut triangles.damage, &quads, |quad| [quad.damage; 4]);
                }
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

    /// Moves the faces of what is not a wall, among the quads that were added last, to the box that it has in its cell.
    fn shrink_last<'a>(&mut self, quads: &[Quad], looks: impl Iterator<Item = &'a QuadLook>, edges: &Edges) {
        let first = self.positions.len() - 4 * quads.len();
        let all = self.positions[first..].chunks_exact_mut(4).zip(quads).zip(looks);
        for ((corners, quad), look) in all.filter(|(_, look)| look.form != Form::Wall) {
            for (axis, cell) in quad.cell.map(usize::from).into_iter().enumerate() {
                let (low, high) = (edges[axis][cell], edges[axis][cell + 1]);
                for corner in &mut *corners {
                    corner[axis] = low + (high - low) * look.bounds()[usize::from(corner[axis] == high)][axis];
                }
            }
        }
    }
}

fn texture_coordinates(quad: &Quad) -> [[f32; 2]; 4] {
    let (axis, is_positive) = (quad.side as usize / 2, quad.side as usize % 2 == 1);
    let is_reversed = [axis != Y && is_positive == (axis == X), !(axis == Y && is_positive)];
    math::each(|corner| {
        math::each(|way| if (corner >> way & 1 == 1) == is_reversed[way] { 0.0 } else { quad.size[way].into() })
    })
}

#[inline(always)]
fn extend<Q, T: Copy, const COUNT: usize>(list: &mut Vec<T>, quads: &[Q], of: impl FnMut(&Q) -> [T; COUNT]) {
    let more = quads.iter().map(of).collect::<Vec<_>>().into_flattened();
    if list.is_empty() { *list = more } else { list.extend(more) }
}
