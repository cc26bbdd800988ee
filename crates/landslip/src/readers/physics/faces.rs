//! The uncovered faces of a 3D tile, as triangles with no T-junction.

use super::rectangles::{self, EDGE, Rectangle};
use super::shell::{Shell, SurfaceGroup};
use crate::base::math;
use crate::base::vector::Vector;
use crate::data::grid::{Grid, Region, Window};
use crate::operations::mesh::ALONG;

/// How far apart the numbers of neighboring corners of cells are, along each axis.
const STRIDES: [usize; 3] = [1, (EDGE + 1) * (EDGE + 1), EDGE + 1];

pub(super) fn shell(grid: &Grid<3>, tile: &Region<3>, group: &SurfaceGroup) -> Shell<3> {
    let covers = Window::of(grid, tile.grown(1), &group.covers);
    let own = (group.own != group.covers).then(|| Window::of(grid, tile.grown(1), &group.own));
    let mut faces = Triangulator { rims: Vec::with_capacity(256), vertices: Vec::with_capacity(512), numbers: [0; _] };
    rectangles::merge(&own.as_ref().unwrap_or(&covers).rows, &covers.rows, |rectangle| faces.add(rectangle));
    faces.triangulate()
}

/// Takes a tile's rectangles, and turns them into triangles that share their corners.
struct Triangulator {
    /// Each rectangle's first corner, and the stride and the length of its first two sides, counter-clockwise.
    rims: Vec<(usize, [[usize; 2]; 2])>,
    vertices: Vec<[f32; 3]>,
    /// For each corner of a cell, one more than the number of its vertex, or zero.
    numbers: [u16; (EDGE + 1).pow(3)],
}

impl Triangulator {
    #[inline(always)]
    fn add(&mut self, Rectangle { mut cell, size, axis, way }: Rectangle) {
        cell[axis] += usize::from(way > 0);
        let [u, v] = ALONG[axis];
        let cell = Vector(cell);
        let place = |Vector([x, y, z]): Vector<3, usize>| x + y * STRIDES[1] + z * STRIDES[2];
        for [along, up] in [[0, 0], [size[0], 0], size, [0, size[1]]] {
            let corner = cell + Vector::along(u, along) + Vector::along(v, up);
            if self.numbers[place(corner)] == 0 {
                self.vertices.push(math::each(|axis| f32::from(corner[axis] as u8)));
                self.numbers[place(corner)] = self.vertices.len() as u16;
            }
        }
        let sides = [[STRIDES[u], size[0]], [STRIDES[v], size[1]]];
        self.rims.push((place(cell), if (way > 0) == (axis == 2) { sides } else { [sides[1], sides[0]] }));
    }

    fn triangulate(&mut self) -> Shell<3> {
        let mut vertices = std::mem::take(&mut self.vertices);
        let mut indices = Vec::with_capacity(3 * self.rims.len());
        // A rim has every corner of another rectangle that lies on it.
        let mut rim = [0; 4 * EDGE + 1];
        for &(first, sides) in &self.rims {
            let mut place = first;
            let mut count = 0;
            for side in 0..4 {
                let [stride, length] = sides[side % 2];
                for _ in 0..length {
                    rim[count] = u32::from(self.numbers[place]).wrapping_sub(1);
                    count += usize::from(self.numbers[place] != 0);
                    place = if side < 2 { place + stride } else { place - stride };
                }
            }
            if let [a, b, c, d] = rim[..count] {
                indices.extend_from_slice(&[[a, b, c], [a, c, d]]);
                continue;
            }
            let opposite = self.numbers[first + sides[0][0] * sides[0][1] + sides[1][0] * sides[1][1]];
            let middle = vertices.len() as u32;
            let sum = Vector(vertices[rim[0] as usize]) + Vector(vertices[usize::from(opposite) - 1]);
            vertices.push(math::each(|axis| sum[axis] / 2.0));
            rim[count] = rim[0];
            indices.extend(rim[..=count].windows(2).map(|pair| [middle, pair[0], pair[1]]));
        }
        (vertices, indices)
    }
}
