//! The edits, each as a walk over the chunks that it reaches. Callers have checked every input.

use super::cutter::Cutter;
use super::{Edited, Rule};
use crate::data::grid::{
    Band, Bits, CellSet, Channel, ChannelSources, Chunk, ChunkPos, Cuts, Grid, NO_COLOR, Packed, Source,
};
use crate::data::material::{MaterialFilter, Materials, Phase};
use crate::data::shape::Placed;
use crate::operations::objects;

/// Buffers that outlive an edit, so that the next edit need not allocate.
#[derive(Clone, Default)]
pub(crate) struct Scratch {
    mask: Bits,
    taken: Bits,
}

pub(crate) struct Editor<'a, const N: usize> {
    pub(super) grid: &'a mut Grid<N>,
    pub(super) mask: &'a mut Bits,
    pub(super) cutter: Cutter<'a, N>,
}

impl<'a, const N: usize> Editor<'a, N> {
    /// An editor that adds what it does to `edited`, and the solid cells it takes to `cuts`.
    #[inline]
    pub fn new(
        grid: &'a mut Grid<N>,
        materials: &'a Materials,
        rule: Rule<'a>,
        cuts: Option<&'a mut Cuts<N>>,
        edited: &'a mut Edited<N>,
        scratch: &'a mut Scratch,
    ) -> Self {
        let cutter = Cutter { materials, rule, cuts, edited, scratch: &mut scratch.taken, of_objects: Vec::new() };
        Self { grid, mask: &mut scratch.mask, cutter }
    }

    #[inline]
    pub fn carve(&mut self, shape: &Placed<N>) {
        for position in shape.region.chunks() {
            self.grid.change_filled(position, |chunk| {
                shape.mask(position, self.mask);
                self.cutter.cut(position, chunk, self.mask.band(), false);
            });
        }
        self.finish_objects();
    }

    /// Removes what is left of each object that has lost a cell, whatever the brush has chosen.
    #[inline]
    pub(super) fn finish_objects(&mut self) {
        if !self.cutter.of_objects.is_empty() {
            let rest = objects::around(self.grid, std::mem::take(&mut self.cutter.of_objects));
            let rule = self.cutter.rule;
            self.cutter.rule = Rule { only: &MaterialFilter::ALL, power: f64::INFINITY, ..rule };
            self.erase(&rest);
            self.cutter.rule = rule;
            self.cutter.of_objects.clear();
        }
    }

    pub fn erase(&mut self, cells: &CellSet<N>) {
        for (position, mask) in cells.bands() {
            self.grid.change_filled(position, |chunk| self.cutter.cut(position, chunk, mask, false));
        }
    }

    /// Fills a shape. Under a stamp, a channel in which `contents` has nothing is the stamp's.
    pub fn deposit(&mut self, shape: &Placed<N>, contents: Packed) {
        if contents.byte == 0 {
            return self.carve(shape);
        }
        for position in shape.region.chunks() {
            shape.mask(position, self.mask);
            if self.mask.band().is_empty() {
                continue;
            }
            let channels = match stamp_chunk(shape, position) {
                Some(stamp) => contents.channels.sources_over(stamp.channels()),
                None => contents.channels.sources(),
            };
            let mask = self.mask.band();
            self.grid
                .change(position, |chunk| replace(&mut self.cutter, position, chunk, mask, contents.byte, channels));
        }
        // The new cells may be that object again, as when a door opens.
        self.cutter.of_objects.retain(|&(_, number)| number != contents.object());
        self.finish_objects();
    }

    /// Copies in each cell of `source` that is not air.
    pub fn overlay(&mut self, source: &Grid<N>) {
        for (position, from) in source.chunks_in(&source.region()) {
            self.grid.change(position, |chunk| {
                for (byte, cells) in from.by_material(from.filled().band()) {
                    replace(&mut self.cutter, position, chunk, cells.band(), byte, from.channels().sources(0));
                }
            });
        }
    }

    /// Copies in every cell of `source`, air included.
    pub fn write(&mut self, source: &Grid<N>) {
        for position in source.region().chunks() {
            self.grid.change_filled(position, |chunk| {
                self.mask.set_box(&position.clip(&source.region()));
                if let Some(from) = source.chunk(position) {
                    self.mask.subtract(from.filled().band());
                }
                self.cutter.cut(position, chunk, self.mask.band(), false);
            });
        }
        self.overlay(source);
    }

    /// Gives cells one packed color, or with `None` the colors of the stamp that `shape` is.
    pub fn recolor(&mut self, shape: &Placed<N>, color: Option<u32>) {
        let Cutter { materials, rule, .. } = self.cutter;
        for position in shape.region.chunks() {
            self.grid.change_filled(position, |chunk| {
                shape.mask(position, self.mask);
                let cells = chunk.select(self.mask.band(), |phase, byte| rule.allows(materials, phase, byte));
                let colors = match (color, stamp_chunk(shape, position)) {
                    (None, Some(stamp)) => stamp.channels()[Channel::Color].source(0),
                    _ => Source::Same(color.unwrap_or(NO_COLOR)),
                };
                chunk.write_channel(Channel::Color, cells.band(), colors);
            });
        }
    }
}

fn stamp_chunk<const N: usize>(shape: &Placed<N>, position: ChunkPos<N>) -> Option<&Chunk<N>> {
    shape.stamp()?.chunk(position)
}

/// Turns what the rule allows of `mask` into one material.
fn replace<const N: usize>(
    cutter: &mut Cutter<N>,
    position: ChunkPos<N>,
    chunk: &mut Chunk<N>,
    mask: Band,
    byte: u8,
    channels: ChannelSources,
) {
    let Cutter { materials, rule, .. } = *cutter;
    let mut cells = chunk.select(mask, |phase, old| old != byte && rule.allows(materials, phase, old));
    let same = chunk.select(mask, |phase, old| old == byte && rule.allows(materials, phase, old));
    let phase = materials.of(byte).phase;
    cutter.cut(position, chunk, cells.band(), phase == Phase::Solid && !materials.forms().fixtures.contains(byte));
    if rule.only.admits_air() {
        cells.add(mask);
        for plane in chunk.planes() {
            cells.subtract(plane.band());
        }
    }
    if !chunk.channels().lacks(Channel::Tag) {
        let old = same.band().indices().map(|index| (index, chunk.get(index)));
        let overwritten = old.filter(|&(index, old)| old.tag() != 0 && old.tag() != channels[Channel::Tag].get(index));
        cutter.edited.tagged.extend(overwritten.map(|(index, old)| (position.cell(index), old)));
    }
    chunk.write_channels(same.band(), channels);
    cutter.edited.added.add(byte, chunk.insert(cells.band(), phase, byte, channels));
}
