//! Takes cells out of one chunk, and notes what they were.

use super::{Edited, Rule};
use crate::base::vector::IVector;
use crate::data::grid::{Band, Bits, Channel, Chunk, ChunkPos, Cuts, Plane};
use crate::data::material::{Materials, Phase};
use crate::operations::objects;

pub(super) struct Cutter<'a, const N: usize> {
    pub materials: &'a Materials,
    pub rule: Rule<'a>,
    /// Where lost solid cells are noted for support, if anything can come loose.
    pub cuts: Option<&'a mut Cuts<N>>,
    pub edited: &'a mut Edited<N>,
    pub scratch: &'a mut Bits,
    /// The removed cells that were part of an object, each with its number.
    pub of_objects: Vec<(IVector<N>, u16)>,
}

impl<const N: usize> Cutter<'_, N> {
    /// Removes what the rule allows of `mask`. `refilled` says that cells which bear take their place.
    #[inline]
    pub fn cut(&mut self, position: ChunkPos<N>, chunk: &mut Chunk<N>, mask: Band, refilled: bool) {
        for place in (0..chunk.planes().len()).rev() {
            let plane = &chunk.planes()[place];
            let count = plane.select(mask, |byte| self.rule.allows(self.materials, plane.phase, byte), self.scratch);
            if count == 0 {
                continue;
            }
            let cells = self.scratch.band();
            plane.tally(cells, count, &mut self.edited.removed);
            if self.rule.list_cells {
                let listed = cells.indices().map(|index| (position.cell(index).0, chunk.get(index).unpack()));
                self.edited.removed_cells.extend(listed);
            }
            if !chunk.channels().lacks(Channel::Tag) {
                let all = cells.indices().map(|index| (position.cell(index), chunk.get(index)));
                self.edited.tagged.extend(all.filter(|(_, contents)| contents.tag() != 0));
            }
            if !chunk.channels().lacks(Channel::Marks) {
                self.of_objects.extend(objects::among(position, chunk, cells));
            }
            if plane.phase == Phase::Solid
                && let Some(cuts) = &mut self.cuts
            {
                note_loss(cuts, self.materials, position, plane, cells, refilled);
            }
            if plane.phase == Phase::Powder
                && let Some(cuts) = self.cuts.as_mut().filter(|_| !refilled)
            {
                // What is in the next chunk up is for support to find out.
                let footings = cells.under::<N>(chunk.solid(), Band::full::<N>());
                if !footings.is_empty() {
                    cuts.entry(position).or_default().footings.add(footings.band());
                }
            }
            chunk.remove(place, cells, count);
        }
    }
}

/// Adds lost solid cells to their chunk's cut.
#[inline]
fn note_loss<const N: usize>(
    cuts: &mut Cuts<N>,
    materials: &Materials,
    position: ChunkPos<N>,
    plane: &Plane<N>,
    cells: Band,
    refilled: bool,
) {
    let mut anchors = Bits::default();
    let took_anchors = plane.select(cells, |byte| materials.of(byte).anchor, &mut anchors) > 0;
    // A cell that stays solid joins what it did before. Replacing it matters only if it was an anchor.
    if refilled && !took_anchors {
        return;
    }
    let cut = cuts.entry(position).or_default();
    cut.cells.add(if refilled { anchors.band() } else { cells });
    if took_anchors {
        cut.anchors.add(anchors.band());
    }
}
