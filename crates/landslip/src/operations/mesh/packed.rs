//! A chunk's mesh in eight bytes a quad, for a vertex shader to unfold.

use std::borrow::Cow;

use super::Quad;
use crate::base::math;
use crate::data::grid::{Cell, Channel, Chunk, ChunkPos, Layout, NO_COLOR, Packed, Values, damage_of, pack_color};
use crate::data::material::{Form, MaterialDef, MaterialId, Phase, Rgb};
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
/// | 0 | 5 each for the cell's x, z and y; 5 each for the two sizes less one; 3 for the side, in the order of [`Side`] |
/// | 1 | 2 for the openness of each corner; 24 for the look |
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct PackedQuad([u32; 2]);

/// What some quads of a [`PackedMesh`] show.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct QuadLook {
    /// The color in sRGB, darkened by any damage, and the material's opacity.
    pub rgba: [u8; 4],
    /// The material's glow.
    pub glow: f32,
    /// The material.
    pub material: MaterialId,
    /// Whether the color is the cells' own, or their noise, and not just their material's.
    pub is_colored: bool,
    /// The stage of the cells' [damage](Cell::damage), from 0 for none to 8.
    pub damage: u8,
    /// The material's form, which decides the [bounds](Self::bounds).
    pub form: Form,
    /// The color before any damage.
    whole: Rgb,
}

impl QuadLook {
    /// The least and the greatest corner of the box that is drawn in a cell, from 0 to 1. A wall fills its cell, a fixture
    /// is a post, and a platform is a slab. A quad of any but a wall is one face of that box.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        let (inset, bottom, top) = match self.form {
            Form::Wall => (0.0, 0.0, 1.0),
            Form::Fixture => (0.375, 0.0, 0.75),
            Form::Platform => (0.0, 0.75, 1.0),
            Form::Ladder => (0.125, 0.0, 1.0),
        };
        [[inset, bottom, inset], [1.0 - inset, top, 1.0 - inset]]
    }
}

/// The colors of a chunk's cells, with each one's stage of damage mixed into the high byte, which is otherwise 0 or 255.
pub(super) fn colors_with_damage(chunk: &Chunk<3>) -> Cow<'_, Values<u32>> {
    let (colors, marks) = (&chunk.channels()[Channel::Color], &chunk.channels()[Channel::Marks]);
    if matches!(marks, Values::Same(marks) if damage_of(*marks) == 0) {
        return Cow::Borrowed(colors);
    }
    let mixed = |index| colors.get(index) ^ u32::from(paint::damage_stage(damage_of(marks.get(index)))) << 24;
    Cow::Owned(Values::Each((0..Layout::<3>::CELLS).map(mixed).collect()))
}

/// The color and the stage in a value of [`colors_with_damage`].
#[inline]
fn unmix(mixed: u32) -> (u32, u8) {
    let high = (mixed >> 24) as u8;
    let stage = high.min(!high);
    (mixed ^ u32::from(stage) << 24, stage)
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
        let QuadLook { whole, material, is_colored, damage, .. } = self.looks[quad.look()];
        let PackedQuad([place, shading]) = quad;
        let rectangle = Rectangle(place);
        Quad {
            cell: rectangle.cell().map(|part| part as u8),
            size: rectangle.size().map(|size| size as u8),
            side: Side::toward(rectangle.side() / 2, rectangle.side() as i32 % 2),
            contents: Cell { material, color: is_colored.then_some(whole), ..Cell::AIR },
            damage,
            openness: math::each(|corner| shading as u8 >> (2 * corner) & 3),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.parts.iter_mut().for_each(Vec::clear);
        self.looks.clear();
    }
}

impl PackedQuad {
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
        let coarse = Rectangle(place);
        let (mut cell, side) = (coarse.cell().map(|part| part << level), coarse.side());
        cell[side / 2] += side % 2 * ((1 << level) - 1);
        Self([Rectangle::new(cell, coarse.size().map(|size| size << level), side).0, shading])
    }
}

/// The first word of a [`PackedQuad`].
#[derive(Clone, Copy, Default)]
pub(super) struct Rectangle(u32);

impl Rectangle {
    #[inline(always)]
    pub fn new([x, y, z]: [usize; 3], [width, height]: [usize; 2], side: usize) -> Self {
        Self((x | z << 5 | y << 10 | (width - 1) << 15 | (height - 1) << 20 | side << 25) as u32)
    }

    #[inline(always)]
    pub fn cell(self) -> [usize; 3] {
        [self.field(0), self.field(2), self.field(1)]
    }

    /// It has to stay in its chunk.
    #[inline(always)]
    pub fn moved(self, axis: usize, cells: usize) -> Self {
        Self(self.0 + (cells * Layout::<3>::stride(axis)) as u32)
    }

    #[inline(always)]
    fn size(self) -> [usize; 2] {
        [self.field(3) + 1, self.field(4) + 1]
    }

    #[inline(always)]
    fn side(self) -> usize {
        self.field(5)
    }

    /// The index of its first cell.
    #[inline(always)]
    fn index(self) -> usize {
        self.0 as usize % Layout::<3>::CELLS
    }

    #[inline(always)]
    fn field(self, number: usize) -> usize {
        (self.0 >> (5 * number) & 31) as usize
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
    /// The color and the material byte.
    key: u64,
    number: u32,
    part: u8,
}

impl<'a> Packer<'a> {
    pub fn new(mesh: &'a mut PackedMesh, painter: Painter<'a>) -> Self {
        Self { mesh, painter, noisy: None, known: [KnownLook::default(); _] }
    }

    /// Adds quads of cells that have these materials and colors.
    #[inline(always)]
    pub fn add(
        &mut self,
        quads: &[Rectangle],
        (bytes, colors): (&Values<u8>, &Values<u32>),
        openness: impl Fn(Rectangle) -> u8,
    ) {
        // A loop for each way that cells are stored has no branch but for a new look.
        match (bytes, colors, self.noisy) {
            (&Values::Same(byte), Values::Same(NO_COLOR), None) => self.add_each(quads, openness, |_| (byte, NO_COLOR)),
            (Values::Each(bytes), Values::Same(NO_COLOR), None) => {
                let bytes = &bytes[..Layout::<3>::CELLS];
                self.add_each(quads, openness, |index| (bytes[index], NO_COLOR))
            }
            (.., noisy) => {
                let painter = self.painter;
                self.add_each(quads, openness, |index| match (bytes.get(index), colors.get(index), noisy) {
                    (byte, mixed, Some(chunk)) if unmix(mixed).0 == NO_COLOR => {
                        (byte, mixed ^ pack_color(Some(painter.color(chunk.cell(index), Packed::plain(byte)))))
                    }
                    (byte, color, _) => (byte, color),
                });
            }
        }
    }

    #[inline(always)]
    fn add_each(
        &mut self,
        quads: &[Rectangle],
        openness: impl Fn(Rectangle) -> u8,
        contents: impl Fn(usize) -> (u8, u32),
    ) {
        let Some(first) = quads.first() else { return };
        // Nearly always all are in one part, and then they go there with no check of its room.
        let (usual, mut is_mixed) = (self.look_of(contents(first.index())).part, false);
        let mut list = std::mem::take(&mut self.mesh.parts[usize::from(usual)]);
        let before = list.len();
        list.resize(before + quads.len(), PackedQuad([0; 2]));
        for (packed, &quad) in list[before..].iter_mut().zip(quads) {
            let KnownLook { number, part, .. } = self.look_of(contents(quad.index()));
            is_mixed |= part != usual;
            *packed = PackedQuad([quad.0, u32::from(openness(quad)) | number << 8]);
        }
        if is_mixed {
            let mut parts = quads.iter().map(|quad| part_of(self.painter.materials.of(contents(quad.index()).0)));
            let mut sort = |quad: &mut PackedQuad| {
                let other = parts.next().filter(|&part| part != usual);
                other.inspect(|&part| self.mesh.parts[usize::from(part)].push(*quad)).is_some()
            };
            list.extract_if(before.., &mut sort).for_each(drop);
        }
        self.mesh.parts[usize::from(usual)] = list;
    }

    #[inline(always)]
    fn look_of(&mut self, (byte, color): (u8, u32)) -> KnownLook {
        let key = u64::from(color) << 8 | u64::from(byte);
        let hash = usize::from(byte ^ (color.wrapping_mul(0x9e37_79b9) >> 24) as u8);
        if self.known[hash].key != key {
            self.known[hash] =
                KnownLook { key, number: self.list(byte, color), part: part_of(self.painter.materials.of(byte)) };
        }
        self.known[hash]
    }

    /// Adds a look to the table, and returns its number.
    #[cold]
    fn list(&mut self, byte: u8, mixed: u32) -> u32 {
        let (color, damage) = unmix(mixed);
        let (material, cell) = (self.painter.materials.of(byte), Packed::colored(byte, color).unpack());
        let whole = cell.color.unwrap_or(material.color);
        let [red, green, blue] = paint::worn(whole, damage);
        let (rgba, is_colored) = ([red, green, blue, paint::alpha(material)], cell.color.is_some());
        let (glow, form) = (material.glow, material.form);
        self.mesh.looks.push(QuadLook { rgba, glow, material: cell.material, is_colored, damage, form, whole });
        self.mesh.looks.len() as u32 - 1
    }
}

#[inline(never)]
fn part_of(material: &MaterialDef) -> u8 {
    match material.phase {
        _ if material.glow > 0.0 => 1,
        _ if material.opacity >= 1.0 => 0,
        Phase::Liquid | Phase::Gas => 2,
        Phase::Solid | Phase::Powder => 3,
    }
}
