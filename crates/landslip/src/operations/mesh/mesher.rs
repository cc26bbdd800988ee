//! One chunk's quads: which cells are drawn, and which hide and shade their faces.

use std::ops::Range;

use super::Meshing;
use super::border::Border;
use super::coarse::{self, Coarse};
use super::greedy::{self, Surface};
use super::packed::{PackedMesh, Packer, colors_with_damage};
use super::rows::{EDGE, Neighborhood, Rows};
use crate::data::grid::{Chunk, ChunkPos, Layout, Plane, Share, Values};
use crate::data::material::{Form, MaterialFilter, Phase};
use crate::operations::paint::Painter;

#[derive(Clone, Copy)]
pub(crate) struct Mesher<'a> {
    pub painter: Painter<'a>,
    pub meshing: Meshing,
}

/// A chunk to mesh, with what is known around it. What is not known is air.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub position: ChunkPos<3>,
    pub around: Neighborhood<'a>,
    /// What lies against each side, where the neighbor's cells are not at hand. A coarser level goes by these alone.
    pub borders: [Option<&'a Border>; 6],
    pub level: u8,
}

impl<'a> Subject<'a> {
    pub fn in_grid(grid: &'a crate::data::grid::Grid<3>, position: ChunkPos<3>) -> Self {
        Self { position, around: Neighborhood::of(grid, position), borders: [None; 6], level: 0 }
    }

    fn borders(&self) -> impl Iterator<Item = (usize, &'a Border)> {
        (0..).zip(self.borders).filter_map(|(side, border)| Some((side, border?)))
    }

    fn rows(&self, layers: &Range<usize>, passes: impl Fn(&Plane<3>, u8) -> bool) -> Rows {
        let mut rows = Rows::BLANK;
        rows.add(&self.around, layers, &passes);
        rows
    }

    fn own_rows(&self, layers: &Range<usize>, passes: impl Fn(&Plane<3>, u8) -> bool) -> Rows {
        Self { around: Neighborhood::alone(self.around.middle()), ..*self }.rows(layers, passes)
    }
}

impl Mesher<'_> {
    #[inline]
    pub(super) fn draws(&self, plane: &Plane<3>, byte: u8) -> bool {
        self.meshing.materials.admits(plane.phase, byte)
    }

    /// Whether a material hides what is behind its cell.
    #[inline]
    pub fn is_opaque(&self, byte: u8) -> bool {
        let material = self.painter.materials.of(byte);
        material.opacity >= 1.0 && material.form == Form::Wall
    }

    /// Replaces what a mesh holds by a chunk's quads.
    pub fn pack(self, subject: &Subject, mesh: &mut PackedMesh) {
        mesh.clear();
        let Some(chunk) = subject.around.middle() else { return };
        let packer = &mut Packer::new(mesh, self.painter);
        let coarse = (subject.level > 0).then(|| self.add_coarse(subject, chunk, packer));
        packer.noisy = self.meshing.noise.then_some(subject.position);
        let colors = colors_with_damage(chunk);
        for plane in chunk.planes().iter().filter(|plane| plane.share(|byte| self.draws(plane, byte)) != Share::None) {
            self.add_plane(subject, &colors, plane, coarse.as_ref(), packer);
        }
    }

    fn add_coarse(self, subject: &Subject, chunk: &Chunk<3>, packer: &mut Packer) -> Coarse {
        let (level, edge) = (subject.level, EDGE >> subject.level);
        let opaque = subject.own_rows(&(0..EDGE), |plane, byte| self.draws(plane, byte) && self.is_opaque(byte));
        let cells = Coarse::of(self, (subject.position, chunk), &opaque, level);
        let (mut covers, mut shade) = (cells.rows.clone(), cells.rows.clone());
        for (side, border) in subject.borders() {
            covers.add_face(side, edge, &coarse::all_of(&border.opaque, level));
            shade.add_face(side, edge, &coarse::any_of(&border.opaque, level));
        }
        let surface = Surface {
            own: &cells.rows,
            covers: &covers,
            shade: self.meshing.occlusion.then_some(&shade),
            layers: 0..edge,
            bytes: &cells.bytes,
            colors: &cells.colors,
            unique: None,
        };
        greedy::merge(&surface, packer);
        for quad in packer.mesh.parts.iter_mut().flatten() {
            *quad = quad.enlarged(level);
        }
        cells
    }

    /// Beside `coarse` cells, it adds only those that can be seen through. They keep their size, so a lake keeps its level.
    fn add_plane(
        self,
        subject: &Subject,
        colors: &Values<u32>,
        plane: &Plane<3>,
        coarse: Option<&Coarse>,
        packer: &mut Packer,
    ) {
        let words = plane.band().trimmed().range();
        let layers = words.start / Layout::<3>::LAYER_WORDS..words.end.div_ceil(Layout::<3>::LAYER_WORDS);
        // Every solid hides what flows.
        let by_solids = plane.phase != Phase::Solid || self.meshing.materials == MaterialFilter::ALL;
        let mut opaque = subject.rows(&layers, |other, byte| {
            self.is_opaque(byte) && (self.draws(other, byte) || (by_solids && other.phase == Phase::Solid))
        });
        for (side, border) in subject.borders() {
            opaque.add_face(side, EDGE, &border.opaque);
        }
        if let Some(coarse) = coarse {
            coarse.add_to(&mut opaque, subject.level);
        }
        let varies =
            |byte| self.painter.materials.of(byte).noise > 0.0 || self.painter.materials.of(byte).texture.is_some();
        let unique = self.meshing.noise.then(|| subject.own_rows(&layers, |_, byte| varies(byte)));
        let mut merge = |own: &Rows, covers: &Rows, is_wall: bool| {
            let surface = Surface {
                own,
                covers,
                shade: (self.meshing.occlusion && coarse.is_none() && is_wall).then_some(&opaque),
                layers: layers.clone(),
                bytes: &plane.bytes,
                colors,
                unique: if is_wall { unique.as_ref() } else { Some(own) },
            };
            greedy::merge(&surface, packer);
        };

        let is_own = |byte| self.is_opaque(byte) && self.draws(plane, byte);
        if coarse.is_none() && plane.share(is_own) != Share::None {
            merge(&subject.own_rows(&layers, |other, byte| other.phase == plane.phase && is_own(byte)), &opaque, true);
        }
        // A plane may still list materials that were sorted into another.
        let listed = plane.materials().iter().filter(|&byte| self.painter.materials.of(byte).phase == plane.phase);
        for clear in listed.filter(|&byte| !self.is_opaque(byte) && self.draws(plane, byte)) {
            let mut own = subject.rows(&layers, |_, byte| byte == clear);
            if self.painter.materials.of(clear).form != Form::Wall {
                // Each is a box within its cell, so none of its faces is hidden or merged.
                merge(&own, &Rows::BLANK, false);
                continue;
            }
            let mut covers = own.clone();
            for (side, border) in subject.borders() {
                covers.add_face(side, EDGE, &border.drawn);
            }
            if !self.meshing.closed {
                covers.unite(&opaque);
            }
            if coarse.is_some() {
                own.subtract(&opaque);
            }
            merge(&own, &covers, true);
        }
    }
}
