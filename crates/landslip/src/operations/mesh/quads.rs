//! One chunk's quads: which cells are drawn, which hide them, and what their faces look like.

use super::rectangles::{self, Merger, Rectangle};
use super::{Meshing, Quad};
use crate::base::math;
use crate::base::vector::{X, Y};
use crate::data::grid::{
    Band, Bits, Channel, ChunkPos, Grid, Layout, NO_COLOR, Packed, Plane, Region, Share, Values, Window, pack_color,
};
use crate::data::material::{MaterialFilter, Phase};
use crate::data::settings::Side;
use crate::operations::paint::Painter;

const EDGE: usize = Layout::<3>::EDGE as usize;
/// A chunk with a cell more on every side.
const PADDED: usize = EDGE + 2;

/// For each pattern of the three by three cells in front of a face, how open its corners are, in two bits each.
const OPENNESS: [u8; 512] = {
    let mut table = [0; 512];
    let mut at = 0;
    while at < 4 * 512 {
        let (pattern, corner) = (at / 4, at % 4);
        let (along, up) = (corner % 2 * 2, corner / 2 * 2);
        let beside = pattern >> (3 + along) & 1;
        let above = pattern >> (3 * up + 1) & 1;
        let diagonal = pattern >> (3 * up + along) & 1;
        table[pattern] |= ((3 - beside - above - (diagonal | beside & above)) << (2 * corner)) as u8;
        at += 1;
    }
    table
};

pub(super) fn quads(grid: &Grid<3>, position: ChunkPos<3>, painter: Painter, meshing: &Meshing) -> Vec<Quad> {
    let is_drawn = |plane: &Plane<3>, byte| meshing.materials.admits(plane.phase, byte);
    let drawn = grid.planes(position).iter().filter(|plane| plane.share(|byte| is_drawn(plane, byte)) != Share::None);
    let layers =
        drawn.clone().map(|plane| plane.band().trimmed().range()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
    let Some((chunk, words)) = grid.chunk(position).zip(layers) else { return Vec::new() };
    // Cells more than one layer above or below the drawn cells hide and shade none of them.
    let mut near = position.region().grown(1);
    let bottom = position.origin()[Y];
    near.min[Y] = bottom + (words.start / Layout::<3>::LAYER_WORDS) as i32 - 1;
    near.max[Y] = bottom + words.end.div_ceil(Layout::<3>::LAYER_WORDS) as i32 + 1;
    let mut scratch = Bits::default();
    let mut rows_of = |cells: Region<3>, passes: &dyn Fn(&Plane<3>, u8) -> bool| {
        let mut window = Window::new(position.region().grown(1));
        for each in cells.chunks() {
            for plane in grid.planes(each) {
                let words = Layout::words_of(&each.clip(&cells));
                if plane.share(|byte| passes(plane, byte)) == Share::All {
                    window.add(each, plane.band().within(words));
                } else if plane.select(Band::full::<3>().within(words), |byte| passes(plane, byte), &mut scratch) > 0 {
                    window.add(each, scratch.band());
                }
            }
        }
        window.rows
    };

    let is_opaque = |byte| painter.materials.of(byte).opacity >= 1.0;
    let inside = near.intersection(&position.region());
    let mut quads = Vec::with_capacity(256);
    let mut opaque = Vec::new();
    let mut made_for = None;
    for plane in drawn {
        // Every solid hides what flows. With all materials drawn, solids are hidden by the same rows.
        let by_solids = plane.phase != Phase::Solid || meshing.materials == MaterialFilter::ALL;
        if made_for.replace(by_solids) != Some(by_solids) {
            let hides = |other: &Plane<3>, byte| is_drawn(other, byte) || (by_solids && other.phase == Phase::Solid);
            opaque = rows_of(near, &|other, byte| is_opaque(byte) && hides(other, byte));
        }
        let (bytes, colors) = (&plane.bytes, &chunk.channels()[Channel::Color]);
        let mut looks = Looks { bytes, colors, position, painter, meshing, opaque: &opaque, quads: &mut quads };
        let is_own = |byte| is_opaque(byte) && is_drawn(plane, byte);
        if chunk.planes().len() == 1 && plane.share(|byte| is_own(byte) || !is_opaque(byte)) == Share::All {
            looks.merge(&opaque, &opaque);
        } else if plane.share(is_own) != Share::None {
            looks.merge(&rows_of(inside, &|other, byte| other.phase == plane.phase && is_own(byte)), &opaque);
        }
        // A plane may still list materials that were sorted into another.
        let listed = plane.materials().iter().filter(|&byte| painter.materials.of(byte).phase == plane.phase);
        for clear in listed.filter(|&byte| !is_opaque(byte) && is_drawn(plane, byte)) {
            let own = rows_of(near, &|_, byte| byte == clear);
            let covers = own.iter().zip(&opaque).map(|(own, opaque)| if meshing.closed { *own } else { own | opaque });
            looks.merge(&own, &covers.collect::<Vec<_>>());
        }
    }
    quads
}

/// What decides whether two faces of one plane look the same.
struct Looks<'a> {
    bytes: &'a Values<u8>,
    colors: &'a Values<u32>,
    position: ChunkPos<3>,
    painter: Painter<'a>,
    meshing: &'a Meshing,
    opaque: &'a [u64],
    quads: &'a mut Vec<Quad>,
}

impl Merger for Looks<'_> {
    /// The color, the material byte and the openness of a face.
    #[inline(always)]
    fn key<const AXIS: usize>(&self, [x, y, z]: [usize; 3], way: i32) -> u64 {
        let index = (y * EDGE + z) * EDGE + x;
        let (byte, mut color) = (self.bytes.get(index), self.colors.get(index));
        if self.meshing.noise && color == NO_COLOR {
            color = pack_color(Some(self.painter.color(self.position.cell(index), Packed::plain(byte))));
        }
        let openness = if self.meshing.occlusion { OPENNESS[self.in_front::<AXIS>([x, y, z], way)] } else { u8::MAX };
        u64::from(color) << 16 | u64::from(byte) << 8 | u64::from(openness)
    }

    #[inline(always)]
    fn add(&mut self, Rectangle { cell, size, axis, way, key }: Rectangle) {
        self.quads.push(Quad {
            cell: math::each(|axis| cell[axis] as u8),
            size: [size[0] as u8, size[1] as u8],
            side: Side::toward(axis, way),
            contents: Packed::colored((key >> 8) as u8, (key >> 16) as u32).unpack(),
            openness: math::each(|corner| key as u8 >> (2 * corner) & 3),
        });
    }
}

impl Looks<'_> {
    fn merge(&mut self, own: &[u64], covers: &[u64]) {
        rectangles::merge::<EDGE>(own, covers, self);
    }

    #[inline(always)]
    fn in_front<const AXIS: usize>(&self, mut first: [usize; 3], way: i32) -> usize {
        first[AXIS] += (1 + way) as usize;
        let rows = &self.opaque[first[Y] * PADDED + first[2]..];
        let x = first[X];
        let three = |up: usize| match AXIS {
            X => (0..3).fold(0, |bits, z| bits | (rows[up * PADDED + z] >> x & 1) << z),
            Y => rows[up] >> x & 7,
            _ => rows[up * PADDED] >> x & 7,
        };
        (three(0) | three(1) << 3 | three(2) << 6) as usize
    }
}
