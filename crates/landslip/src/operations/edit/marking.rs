//! The edits that change what cells carry: their damage, their tags, and the objects that they are part of.

use super::Editor;
use crate::data::grid::{Band, Bits, Channel, Source, Values, damage_of, object_of, pack_marks};
use crate::data::material::{MaterialDef, Phase};
use crate::data::shape::Placed;

/// The damage at which a cell is gone.
const WHOLE: f64 = 65_536.0;

#[derive(Clone, Copy)]
pub(crate) enum Marking {
    /// A blow, in units of hardness.
    Dig(f64),
    /// Takes away this share of a cell's full damage.
    Heal(f64),
    Tag(u32),
    Object(u16),
}

impl Marking {
    fn channel(self) -> Channel {
        if let Self::Tag(_) = self { Channel::Tag } else { Channel::Marks }
    }

    /// What a cell has in that channel afterward, or `None` if the cell is gone.
    fn apply(self, material: &MaterialDef, old: u32) -> Option<u32> {
        // Rounding up makes five blows of a fifth enough.
        let steps = |share: f64| u16::try_from((share * WHOLE).ceil() as u32).ok();
        let (damage, object) = (damage_of(old), object_of(old));
        Some(match self {
            Self::Dig(0.0) => old,
            Self::Dig(blow) => pack_marks(damage.checked_add(steps(blow / material.hardness.abs())?)?, object),
            Self::Heal(share) => pack_marks(damage.saturating_sub(steps(share).unwrap_or(u16::MAX)), object),
            Self::Tag(tag) => tag,
            Self::Object(number) if material.phase == Phase::Solid => pack_marks(damage, number),
            Self::Object(_) => old,
        })
    }
}

impl<const N: usize> Editor<'_, N> {
    pub fn mark(&mut self, shape: &Placed<N>, marking: Marking) {
        let (materials, rule, channel) = (self.cutter.materials, self.cutter.rule, marking.channel());
        for position in shape.region.chunks() {
            let Some(chunk) = self.grid.chunk(position) else { continue };
            // A game heals all around its player, and that must not wake the chunks that are whole.
            if matches!(marking, Marking::Heal(_)) && chunk.channels().lacks(channel) {
                continue;
            }
            shape.mask(position, self.mask);
            let cells = chunk.select(self.mask.band(), |phase, byte| rule.allows(materials, phase, byte));
            let (mut changes, mut gone) = (Vec::new(), Bits::default());
            for index in cells.band().indices() {
                let old = chunk.get(index);
                match marking.apply(materials.of(old.byte), old.channels[channel]) {
                    Some(new) if new == old.channels[channel] => {}
                    Some(new) => changes.push((index, new)),
                    None => gone.add_cell(index),
                }
            }
            if changes.is_empty() && gone.is_empty() {
                continue;
            }
            self.grid.change_filled(position, |chunk| {
                for (index, new) in changes {
                    chunk.write_channel(channel, Band::of_word(index / 64, &(1 << (index % 64))), Source::Same(new));
                }
                self.cutter.cut(position, chunk, gone.band(), false);
                // A chunk that has healed, or lost its last damaged cell, need not keep a value for each.
                let filled = chunk.filled();
                if let Values::Each(values) = &chunk.channels()[channel]
                    && filled.band().indices().all(|index| values[index] == 0)
                {
                    chunk.write_channel(channel, filled.band(), Source::Same(0));
                }
            });
        }
        self.finish_objects();
    }
}
