//! A chunk's mesh in eight bytes a quad, for a vertex shader to unfold.

use super::Quad;
use crate::base::math;
use crate::data::grid::{ChunkPos, NO_COLOR, Packed, pack_color};
use crate::data::material::{MaterialId, Phase};
use crate::data::settings::Side;
use crate::operations::paint::{self, Painter};

/// The quads of a chunk in eight bytes each, with a table of what they look like. Meshing into one again keeps its buffers.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PackedMesh {
    /// The quads of each part, in the order of [`CellMesh::parts`](super::CellMesh::parts): opaque, glow, water and glass.
    pub parts: [Vec<PackedQuad>; 4],
    /// What each [look](PackedQuad::look) is.
    pub looks: Vec<QuadLook>,
}

/// A [`Quad`] in two words, to copy to the GPU as they are.
///
/// | word | bits, from the lowest |
/// |---|---|
/// | 0 | 5 each for the cell's x, y and z; 5 each for the two sizes less one; 3 for the side, in the order of [`Side`] |
/// | 1 | 2 for the openness of each corner; 24 for the look |
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct PackedQuad([u32; 2]);

/// What some quads of a [`PackedMesh`] show.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct QuadLook {
    /// The color in sRGB, and the material's opacity.
    pub rgba: [u8; 4],
    /// The material's glow.
    pub glow: f32,
    /// The material.
    pub material: MaterialId,
    /// Whether the color is the cells' own, or their noise, and not just their material's.
    pub is_colored: bool,
}

impl PackedMesh {
    /// Whether it has no quad.
    pub fn is_empty(&self) -> bool {
        self.looks.is_empty()
    }

    /// Every quad of every part, unpacked.
    pub fn quads(&self) -> impl Iterator<Item = Quad> {
        self.parts.iter().flatten().map(|&quad| self.unpack(quad))
    }

    #[inline]
    pub(super) fn unpack(&self, quad: PackedQuad) -> Quad {
        let QuadLook { rgba: [red, green, blue, _], material, is_colored, .. } = self.looks[quad.look()];
        let PackedQuad([place, shading]) = quad;
        let field = |number: usize| (place >> (5 * number) & 31) as u8;
        Quad {
            cell: math::each(field),
            size: [field(3) + 1, field(4) + 1],
            side: Side::toward(usize::from(field(5) / 2), i32::from(field(5) % 2)),
            contents: crate::data::grid::Cell { material, color: is_colored.then_some([red, green, blue]) },
            openness: math::each(|corner| shading as u8 >> (2 * corner) & 3),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.parts.iter_mut().for_each(Vec::clear);
        self.looks.clear();
    }
}

impl PackedQuad {
    #[inline(always)]
    pub(super) fn new([x, y, z]: [usize; 3], [width, height]: [usize; 2], side: usize, openness: u8) -> Self {
        Self([(x | y << 5 | z << 10 | (width - 1) << 15 | (height - 1) << 20 | side << 25) as u32, openness.into()])
    }

    /// The two words.
    #[inline]
    pub fn to_bits(self) -> [u32; 2] {
        self.0
    }

    /// The quad's place in [`PackedMesh::looks`].
    #[inline]
    pub fn look(self) -> usize {
        self.0[1] as usize >> 8
    }

    /// A quad of coarse cells, in the cells that those stand for.
    pub(super) fn enlarged(self, level: u8) -> Self {
        let Self([place, shading]) = self;
        let field = |number: usize| (place >> (5 * number) & 31) as usize;
        let side = field(5);
        let mut cell = math::each(|axis| field(axis) << level);
        cell[side / 2] += side % 2 * ((1 << level) - 1);
        let Self([place, _]) = Self::new(cell, [3, 4].map(|number| (field(number) + 1) << level), side, 0);
        Self([place, shading])
    }
}

/// Adds quads to a mesh, and their looks to its table.
pub(super) struct Packer<'a> {
    pub mesh: &'a mut PackedMesh,
    painter: Painter<'a>,
    /// The chunk, if its cells show their noise.
    pub noisy: Option<ChunkPos<3>>,
    /// The last look to have had each hash. A look that is pushed out is only listed twice.
    known: [KnownLook; 256],
}

#[derive(Clone, Copy, Default)]
struct KnownLook {
    color: u32,
    number: u32,
    byte: u8,
    part: u8,
}

impl<'a> Packer<'a> {
    pub fn new(mesh: &'a mut PackedMesh, painter: Painter<'a>) -> Self {
        Self { mesh, painter, noisy: None, known: [KnownLook::default(); _] }
    }

    /// `index` is that of the quad's first cell.
    #[inline(always)]
    pub fn add(&mut self, PackedQuad([place, shading]): PackedQuad, index: usize, byte: u8, mut color: u32) {
        if let Some(chunk) = self.noisy
            && color == NO_COLOR
        {
            color = self.noise(chunk, index, byte);
        }
        let hash = usize::from(byte ^ (color.wrapping_mul(0x9e37_79b9) >> 24) as u8);
        if (self.known[hash].byte, self.known[hash].color) != (byte, color) {
            self.known[hash] = self.list(byte, color);
        }
        let KnownLook { number, part, .. } = self.known[hash];
        self.mesh.parts[usize::from(part % 4)].push(PackedQuad([place, shading | number << 8]));
    }

    #[inline(never)]
    fn noise(&self, chunk: ChunkPos<3>, index: usize, byte: u8) -> u32 {
        pack_color(Some(self.painter.color(chunk.cell(index), Packed::plain(byte))))
    }

    #[inline(never)]
    fn list(&mut self, byte: u8, color: u32) -> KnownLook {
        let (material, cell) = (self.painter.materials.of(byte), Packed::colored(byte, color).unpack());
        let part = match material.phase {
            _ if material.glow > 0.0 => 1,
            _ if material.opacity >= 1.0 => 0,
            Phase::Liquid | Phase::Gas => 2,
            Phase::Solid | Phase::Powder => 3,
        };
        let [red, green, blue] = cell.color.unwrap_or(material.color);
        let rgba = [red, green, blue, paint::alpha(material)];
        let number = self.mesh.looks.len() as u32;
        let is_colored = cell.color.is_some();
        self.mesh.looks.push(QuadLook { rgba, glow: material.glow, material: cell.material, is_colored });
        KnownLook { color, number, byte, part }
    }
}
