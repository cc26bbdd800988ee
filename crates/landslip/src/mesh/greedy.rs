//! The uncovered faces of one chunk's cells, merged into rectangles.

use super::{Meshing, Quad};
use crate::grid::{Band, ChunkPos, Grid, Layout, NO_COLOR, Packed, Share, Window, kernels, pack_color};
use crate::material::ByteSet;
use crate::math;
use crate::paint::Painter;
use crate::settings::Side;

const EDGE: usize = Layout::<3>::EDGE as usize;
/// A chunk with a cell more on every side.
const PADDED: usize = EDGE + 2;

/// For the faces across each axis, the axis that rows run along and the one that they are stacked on.
pub(super) const ALONG: [[usize; 2]; 3] = [[2, 1], [0, 2], [0, 1]];

pub(super) fn quads(grid: &Grid<3>, position: ChunkPos<3>, painter: Painter, meshing: Meshing) -> Vec<Quad> {
    let Some(chunk) = grid.chunk(position) else { return Vec::new() };
    let is_opaque = |byte| painter.materials.of(byte).opacity >= 1.0;
    let opaque = around(grid, position, is_opaque);
    let (mut quads, mut faces) = (Vec::new(), Faces { layers: [[0; EDGE]; EDGE], keys: [[0; EDGE]; EDGE] });

    let present: ByteSet = chunk.planes().iter().flat_map(|plane| plane.materials().iter()).collect();
    let clear = present.iter().filter(|&byte| !is_opaque(byte)).map(|own| around(grid, position, |byte| byte == own));
    let mut add = |own: &[u64], covers: &[u64]| {
        for (axis, way) in crate::grid::sides::<3>() {
            faces.find(own, covers, axis, way);
            faces.merge(axis, way, &mut quads, |cell| {
                let mut contents = chunk.get(Layout::index(cell.map(|part| part as i32)));
                if meshing.noise && contents.color == NO_COLOR {
                    contents.color = pack_color(Some(
                        painter.color(math::add(position.origin(), cell.map(|part| part as i32)), contents),
                    ));
                }
                let openness = if meshing.occlusion { openness(&opaque, cell, axis, way) } else { u8::MAX };
                u64::from(contents.color) << 16 | u64::from(contents.byte) << 8 | u64::from(openness)
            });
        }
    };
    add(&opaque, &opaque);
    for own in clear {
        let covers = own.iter().zip(&opaque).map(|(own, opaque)| if meshing.closed { *own } else { own | opaque });
        add(&own, &covers.collect::<Vec<_>>());
    }
    quads
}

/// The rows of the cells in and around a chunk whose material passes.
fn around(grid: &Grid<3>, position: ChunkPos<3>, passes: impl Fn(u8) -> bool) -> Vec<u64> {
    let (mut window, mut some) = (Window::new(position.cells().grown(1)), Default::default());
    for near in window.region.chunks() {
        for plane in grid.chunk(near).map_or(&[][..], |chunk| chunk.planes()) {
            if plane.share(&passes) == Share::All {
                window.add(near, plane.band());
            } else if plane.select(
                Band::full::<3>().within(Layout::words_of(&near.clip(&window.region))),
                &passes,
                &mut some,
            ) > 0
            {
                window.add(near, some.band());
            }
        }
    }
    window.rows
}

/// How open each corner of a face is, from 0 to 3, in two bits each.
#[inline]
fn openness(opaque: &[u64], cell: [usize; 3], axis: usize, way: i32) -> u8 {
    let [u, v] = ALONG[axis];
    let mut first = cell;
    first[axis] = cell[axis] + (1 + way) as usize;
    let is_opaque = |along: usize, up: usize| {
        let [x, y, z] = math::add(first, math::add(math::along(u, along), math::along(v, up)));
        (opaque[y * PADDED + z] >> x & 1) as u8
    };
    let corners = [(0, 0), (2, 0), (0, 2), (2, 2)].map(|(along, up)| {
        let (beside, above) = (is_opaque(along, 1), is_opaque(1, up));
        3 - beside - above - (is_opaque(along, up) | beside & above)
    });
    corners[0] | corners[1] << 2 | corners[2] << 4 | corners[3] << 6
}

/// The faces of one side.
struct Faces {
    layers: [[u32; EDGE]; EDGE],
    /// For the layer that is being merged. Faces with equal keys look the same.
    keys: [[u64; EDGE]; EDGE],
}

impl Faces {
    #[inline]
    fn find(&mut self, own: &[u64], covers: &[u64], axis: usize, way: i32) {
        for y in 0..EDGE {
            let first = (y + 1) * PADDED + 1;
            let beyond = first.wrapping_add_signed([0, PADDED as isize, 1][axis] * way as isize);
            let shift = if axis == 0 { 1 + way } else { 1 };
            let rows = own[first..][..EDGE].iter().zip(&covers[beyond..][..EDGE]);
            let rows = rows.map(|(own, covers)| (own >> 1 & !(covers >> shift)) as u32).enumerate();
            match axis {
                0 => rows.for_each(|(z, row)| kernels::ones(row.into()).for_each(|x| self.layers[x][y] |= 1 << z)),
                1 => rows.for_each(|(z, row)| self.layers[y][z] = row),
                _ => rows.for_each(|(z, row)| self.layers[z][y] = row),
            }
        }
    }

    /// Leaves every layer empty.
    #[inline]
    fn merge(&mut self, axis: usize, way: i32, quads: &mut Vec<Quad>, key_of: impl Fn([usize; 3]) -> u64) {
        for (depth, rows) in self.layers.iter_mut().enumerate().filter(|(_, rows)| **rows != [0; EDGE]) {
            let cell = |along: usize, up: usize| [[depth, up, along], [along, depth, up], [along, up, depth]][axis];
            for (up, &row) in rows.iter().enumerate() {
                kernels::ones(row.into()).for_each(|along| self.keys[up][along] = key_of(cell(along, up)));
            }
            for up in 0..EDGE {
                while rows[up] != 0 {
                    let along = rows[up].trailing_zeros() as usize;
                    let (key, run) = (self.keys[up][along], (rows[up] >> along).trailing_ones() as usize);
                    let width = self.keys[up][along..along + run].iter().take_while(|&&other| other == key).count();
                    let span = (kernels::low_bits(width as u32) << along) as u32;
                    let is_same = |row: &usize| {
                        rows[*row] & span == span
                            && self.keys[*row][along..along + width].iter().all(|&other| other == key)
                    };
                    let height = 1 + (up + 1..EDGE).take_while(is_same).count();
                    rows[up..up + height].iter_mut().for_each(|row| *row &= !span);
                    quads.push(Quad {
                        cell: cell(along, up).map(|part| part as u8),
                        size: [width as u8, height as u8],
                        side: Side::toward(axis, way),
                        contents: Packed { byte: (key >> 8) as u8, color: (key >> 16) as u32 }.unpack(),
                        openness: [0, 2, 4, 6].map(|shift| key as u8 >> shift & 3),
                    });
                }
            }
        }
    }
}
