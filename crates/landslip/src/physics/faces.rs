//! The uncovered faces of a 3D tile, as triangles with no T-junction.

use super::ground::{Kind, Shell};
use crate::grid::{Grid, Region, Window, kernels, sides};
use crate::math;

pub(super) fn shell(grid: &Grid<3>, tile: &Region<3>, kind: &Kind) -> Shell<3> {
    let covers = Window::of(grid, tile.grown(1), &kind.covers);
    let own = Window::of(grid, *tile, &kind.own);
    // The corners of each rectangle, counter-clockwise.
    let mut rectangles: Vec<[[i32; 3]; 4]> = Vec::new();
    for (axis, step) in sides::<3>() {
        let (mut bare, beyond) = (own.clone(), math::along(axis, step));
        for (row, first) in bare.rows.iter_mut().zip(tile.rows()).filter(|(row, _)| **row != 0) {
            let next = math::add(first, beyond);
            *row &= !covers.row_from(next, next[0]) & kernels::span(0, tile.size()[0]);
        }
        // Of two cells in line along the axis only one can be bare, so each box is flat.
        rectangles.extend(bare.into_boxes().into_iter().map(|cells| {
            let (u, v) = if step > 0 { ((axis + 1) % 3, (axis + 2) % 3) } else { ((axis + 2) % 3, (axis + 1) % 3) };
            let first = math::add(math::sub(cells.min, tile.min), math::along(axis, step.max(0)));
            let [u, v] = [u, v].map(|axis| math::along(axis, cells.size()[axis]));
            [first, math::add(first, u), math::add(first, math::add(u, v)), math::add(first, v)]
        }));
    }
    triangulate(&rectangles, &Region::of_size(tile.size().map(|side| side + 1)))
}

fn triangulate(rectangles: &[[[i32; 3]; 4]], lattice: &Region<3>) -> Shell<3> {
    let (mut vertices, mut indices) = Shell::default();
    let mut numbers = vec![None; if rectangles.is_empty() { 0 } else { lattice.cell_count() as usize }];
    for &corner in rectangles.as_flattened() {
        numbers[lattice.cell_number(corner)].get_or_insert_with(|| {
            vertices.push(corner.map(|part| part as f32));
            vertices.len() as u32 - 1
        });
    }
    let mut rim = Vec::new();
    for corners in rectangles {
        // Its rim has every corner of another that lies on it.
        rim.clear();
        for side in 0..4 {
            let (mut point, end) = (corners[side], corners[(side + 1) % 4]);
            let step = math::sub(end, point).map(i32::signum);
            while point != end {
                rim.extend(numbers[lattice.cell_number(point)]);
                point = math::add(point, step);
            }
        }
        if let [a, b, c, d] = rim[..] {
            indices.extend([[a, b, c], [a, c, d]]);
        } else {
            let middle = vertices.len() as u32;
            vertices.push(math::add(corners[0], corners[2]).map(|twice| twice as f32 / 2.0));
            indices.extend((0..rim.len()).map(|number| [middle, rim[number], rim[(number + 1) % rim.len()]]));
        }
    }
    (vertices, indices)
}
