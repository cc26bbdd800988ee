//! Splitting quads so that the light of their corners is enough to draw them.

use super::{ALONG, Quad};
use crate::base::math;
use crate::base::vector::{IVector, Vector};
use crate::operations::daylight::Light;

/// The light at a point on the border of a cell that is in front of a face.
pub(crate) type LightSource<'a> = &'a dyn Fn(IVector<3>, Vector<3>) -> Light;

/// Gives `each` the parts of a quad in the chunk at `origin`, with the light of their corners. A part is one face, or is evenly lit.
pub(super) fn split(quad: Quad, origin: IVector<3>, source: LightSource, each: &mut impl FnMut(Quad, [Light; 4])) {
    let (axis, way) = (quad.side as usize / 2, [-1, 1][quad.side as usize % 2]);
    let ([u, v], [width, height]) = (ALONG[axis], quad.size.map(usize::from));
    let first = origin + Vector(quad.cell.map(i32::from)) + Vector::along(axis, way);
    let faces = (0..width * height).map(|face| {
        let front = first + Vector::along(u, (face % width) as i32) + Vector::along(v, (face / width) as i32);
        let corner = front.as_f64() + Vector::along(axis, 0.5);
        math::each(|at| source(front, corner + Vector::along(u, (at % 2) as f64) + Vector::along(v, (at / 2) as f64)))
    });
    let faces: Vec<[Light; 4]> = faces.collect();

    let mut parts = vec![([0, 0], [width, height])];
    while let Some((start, size)) = parts.pop() {
        let corners = faces[start[1] * width + start[0]];
        let mut own = (start[1]..start[1] + size[1]).flat_map(|row| &faces[row * width + start[0]..][..size[0]]);
        if size == [1, 1] || own.all(|face| *face == [corners[0]; 4]) {
            let mut part = Quad { size: size.map(|length| length as u8), ..quad };
            part.cell[u] += start[0] as u8;
            part.cell[v] += start[1] as u8;
            each(part, corners);
            continue;
        }
        let longer = usize::from(size[1] > size[0]);
        let (mut half, mut middle, mut rest) = (size, start, size);
        half[longer] /= 2;
        middle[longer] += half[longer];
        rest[longer] -= half[longer];
        parts.extend([(middle, rest), (start, half)]);
    }
}
