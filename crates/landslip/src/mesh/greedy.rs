//! The uncovered faces of one chunk's cells, merged into rectangles.

use wide::u32x8;

use super::{Meshing, Quad};
use crate::grid::{Band, Chunk, ChunkPos, Grid, Layout, NO_COLOR, Packed, Share, Window, kernels, pack_color};
use crate::material::ByteSet;
use crate::math;
use crate::paint::Painter;
use crate::settings::Side;

const EDGE: usize = Layout::<3>::EDGE as usize;
/// A chunk with a cell more on every side.
const PADDED: usize = EDGE + 2;

/// For the faces across each axis, the axis that rows run along and the one that they are stacked on.
pub(super) const ALONG: [[usize; 2]; 3] = [[2, 1], [0, 2], [0, 1]];

/// For each pattern of the three by three cells in front of a face, how open its corners are, in two bits each.
const OPENNESS: [u8; 512] = {
    let (mut table, mut at) = ([0; 512], 0);
    while at < 4 * 512 {
        let (pattern, corner) = (at / 4, at % 4);
        let (along, up) = (corner % 2 * 2, corner / 2 * 2);
        let (beside, above, diagonal) =
            (pattern >> (3 + along) & 1, pattern >> (3 * up + 1) & 1, pattern >> (3 * up + along) & 1);
        table[pattern] |= ((3 - beside - above - (diagonal | beside & above)) << (2 * corner)) as u8;
        at += 1;
    }
    table
};

pub(super) fn quads(grid: &Grid<3>, position: ChunkPos<3>, painter: Painter, meshing: Meshing) -> Vec<Quad> {
    let Some(chunk) = grid.chunk(position) else { return Vec::new() };
    let is_opaque = |byte| painter.materials.of(byte).opacity >= 1.0;
    let opaque = around(grid, position, is_opaque);
    let looks = Looks { chunk, position, painter, meshing, opaque: &opaque };
    let mut quads = Vec::new();
    let mut add = |own: &[u64], covers: &[u64]| {
        for way in [-1, 1] {
            Faces::<0>::find(own, covers, way).merge(&looks, &mut quads);
            Faces::<1>::find(own, covers, way).merge(&looks, &mut quads);
            Faces::<2>::find(own, covers, way).merge(&looks, &mut quads);
        }
    };
    add(&opaque, &opaque);

    let present: ByteSet = chunk.planes().iter().flat_map(|plane| plane.materials().iter()).collect();
    for clear in present.iter().filter(|&byte| !is_opaque(byte)) {
        let own = around(grid, position, |byte| byte == clear);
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

/// What decides whether two faces look the same.
struct Looks<'a> {
    chunk: &'a Chunk<3>,
    position: ChunkPos<3>,
    painter: Painter<'a>,
    meshing: Meshing,
    opaque: &'a [u64],
}

impl Looks<'_> {
    /// The color, the material byte and the openness of a face.
    #[inline(always)]
    fn key<const AXIS: usize>(&self, [x, y, z]: [usize; 3], way: i32) -> u64 {
        let index = (y * EDGE + z) * EDGE + x;
        let mut contents = match self.chunk.planes() {
            [only] => Packed { byte: only.bytes.get(index), color: self.chunk.colors().get(index) },
            _ => self.chunk.get(index),
        };
        if self.meshing.noise && contents.color == NO_COLOR {
            contents.color = pack_color(Some(self.painter.color(self.position.cell(index), contents)));
        }
        let openness = if self.meshing.occlusion { OPENNESS[self.in_front::<AXIS>([x, y, z], way)] } else { u8::MAX };
        u64::from(contents.color) << 16 | u64::from(contents.byte) << 8 | u64::from(openness)
    }

    #[inline(always)]
    fn in_front<const AXIS: usize>(&self, mut first: [usize; 3], way: i32) -> usize {
        first[AXIS] += (1 + way) as usize;
        let (rows, x) = (&self.opaque[first[1] * PADDED + first[2]..], first[0]);
        let three = |up: usize| match AXIS {
            0 => (0..3).fold(0, |bits, z| bits | (rows[up * PADDED + z] >> x & 1) << z),
            1 => rows[up] >> x & 7,
            _ => rows[up * PADDED] >> x & 7,
        };
        (three(0) | three(1) << 3 | three(2) << 6) as usize
    }
}

/// The uncovered faces of one side, as layers of rows.
struct Faces<const AXIS: usize> {
    layers: [[u32; EDGE]; EDGE],
    way: i32,
}

impl<const AXIS: usize> Faces<AXIS> {
    #[inline(always)]
    fn find(own: &[u64], covers: &[u64], way: i32) -> Self {
        let mut layers = [[0; EDGE]; EDGE];
        for y in 0..EDGE {
            let first = (y + 1) * PADDED + 1;
            let beyond = first.wrapping_add_signed([0, PADDED as isize, 1][AXIS] * way as isize);
            let (own, covers, shift) =
                (&own[first..][..EDGE], &covers[beyond..][..EDGE], if AXIS == 0 { 1 + way } else { 1 });
            let rows: [u32; EDGE] = math::each(|z| (own[z] >> 1 & !(covers[z] >> shift)) as u32);
            match AXIS {
                0 => used(&rows).for_each(|z| kernels::ones(rows[z].into()).for_each(|x| layers[x][y] |= 1 << z)),
                1 => layers[y] = rows,
                _ => (0..EDGE).for_each(|z| layers[z][y] = rows[z]),
            }
        }
        Self { layers, way }
    }

    #[inline(always)]
    fn merge(&mut self, looks: &Looks, quads: &mut Vec<Quad>) {
        for (depth, rows) in self.layers.iter_mut().enumerate() {
            let cell = |along: usize, up: usize| [[depth, up, along], [along, depth, up], [along, up, depth]][AXIS];
            for up in used(rows) {
                while rows[up] != 0 {
                    let along = rows[up].trailing_zeros() as usize;
                    let (key, run) =
                        (looks.key::<AXIS>(cell(along, up), self.way), (rows[up] >> along).trailing_ones() as usize);
                    let mut width = 1;
                    while width < run && looks.key::<AXIS>(cell(along + width, up), self.way) == key {
                        width += 1;
                    }
                    let (span, mut height) = ((u32::MAX >> (EDGE - width)) << along, 0);
                    'rising: loop {
                        rows[up + height] &= !span;
                        height += 1;
                        if rows.get(up + height).is_none_or(|row| row & span != span) {
                            break;
                        }
                        for along in along..along + width {
                            if looks.key::<AXIS>(cell(along, up + height), self.way) != key {
                                break 'rising;
                            }
                        }
                    }
                    quads.push(Quad {
                        cell: math::each(|axis| cell(along, up)[axis] as u8),
                        size: [width as u8, height as u8],
                        side: Side::toward(AXIS, self.way),
                        contents: Packed { byte: (key >> 8) as u8, color: (key >> 16) as u32 }.unpack(),
                        openness: math::each(|corner| key as u8 >> (2 * corner) & 3),
                    });
                }
            }
        }
    }
}

/// The numbers of the rows that have a face.
#[inline(always)]
fn used(rows: &[u32; EDGE]) -> impl Iterator<Item = usize> + use<> {
    let blank = rows.as_chunks::<8>().0.iter().map(|&eight| u32x8::from(eight).simd_eq(u32x8::ZERO).to_bitmask());
    kernels::ones((!blank.rev().fold(0, |all, eight| all << 8 | eight)).into())
}
