//! What each plane of a tile stands for.
//!
//! A cell's material is kept as its place among the materials that are awake, from the lightest, with a plane for each
//! bit of that number. So eight planes serve any number of materials, and a few operations on each tell which of two
//! cells is the lighter, for 64 cells at once.

use std::ops::Range;

use super::Step;
use crate::data::grid::Chunk;
use crate::data::material::{ByteSet, Phase};

/// The plane of the cells that are air. A solid cell, or a cell in a piece or behind a wall, is in no plane.
pub(super) const AIR: usize = 0;

/// A material that moves.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub byte: u8,
    pub phase: Phase,
    /// Whether it may move sideways in this step.
    pub spreads: bool,
}

/// A plane is `None` if no material that is awake would be in it.
pub(super) struct Legend {
    /// From the lightest.
    pub kinds: Vec<Kind>,
    pub powder: Option<usize>,
    pub liquid: Option<usize>,
    pub gas: Option<usize>,
    /// The liquids that do not spread in this step.
    pub stiff: Option<usize>,
    /// The bits of each cell's place in `kinds`, from the lowest. They are the last planes.
    pub ranks: Range<usize>,
    /// Whether there is more than one powder or liquid, so that one may take the place of another.
    pub has_layers: bool,
}

impl Legend {
    pub fn of<const N: usize>(chunks: &[Option<&Chunk<N>>], step: &Step<N>) -> Self {
        let planes = chunks.iter().flatten().flat_map(|chunk| chunk.planes());
        let fluids = planes.filter(|plane| plane.phase != Phase::Solid);
        let present = fluids.fold(ByteSet::EMPTY, |all, plane| all.union(plane.materials()));
        let kind = |byte| {
            let phase = step.rules.phase(byte).filter(|&phase| phase != Phase::Solid)?;
            Some(Kind { byte, phase, spreads: step.rules.spreads(byte, step.dice.step) })
        };
        let mut kinds: Vec<_> = present.iter().filter_map(kind).collect();
        kinds.sort_unstable_by_key(|kind| step.rules.rank(kind.byte));

        let mut count = AIR + 1;
        let mut plane_for = |wanted: &dyn Fn(&Kind) -> bool| {
            let plane = kinds.iter().any(wanted).then_some(count);
            count += usize::from(plane.is_some());
            plane
        };
        let [powder, liquid, gas] =
            [Phase::Powder, Phase::Liquid, Phase::Gas].map(|phase| plane_for(&|kind| kind.phase == phase));
        let stiff = plane_for(&|kind| !kind.spreads);
        let ranks = count..count + kinds.len().next_power_of_two().ilog2() as usize;
        let has_layers = kinds.iter().filter(|kind| kind.phase != Phase::Gas).count() > 1;
        Self { kinds, powder, liquid, gas, stiff, ranks, has_layers }
    }

    pub fn plane_count(&self) -> usize {
        self.ranks.end
    }

    #[inline]
    pub fn plane_of(&self, phase: Phase) -> Option<usize> {
        match phase {
            Phase::Solid => None,
            Phase::Powder => self.powder,
            Phase::Liquid => self.liquid,
            Phase::Gas => self.gas,
        }
    }

    /// A material's place in `kinds`.
    #[inline]
    pub fn rank_of(&self, byte: u8) -> Option<usize> {
        self.kinds.iter().position(|kind| kind.byte == byte)
    }

    /// The planes in which a cell of the kind with this rank has its bit.
    #[inline]
    pub fn planes_with(&self, rank: usize) -> impl Iterator<Item = usize> {
        let Kind { phase, spreads, .. } = self.kinds[rank];
        let bits = self.ranks.clone().filter(move |plane| rank >> (plane - self.ranks.start) & 1 == 1);
        bits.chain(self.plane_of(phase)).chain(self.stiff.filter(|_| !spreads))
    }

    /// Of the cells of a word, those that lie on something lighter which they can sink through. Air is left out.
    ///
    /// `upper` gives the word of each plane, and `lower` the word under it.
    #[inline(always)]
    pub fn sinking(&self, upper: impl Fn(usize) -> u64, lower: impl Fn(usize) -> u64) -> u64 {
        let [powder, liquid] = [self.powder, self.liquid].map(|plane| plane.map_or(0, &upper));
        let [on_powder, on_liquid, on_gas] = [self.powder, self.liquid, self.gas].map(|plane| plane.map_or(0, &lower));
        let may_sink = (powder | liquid) & (on_gas | on_liquid) | (liquid & on_powder);
        if may_sink == 0 {
            return 0;
        }
        may_sink & self.ranks.clone().fold(0, |so_far, plane| is_less(lower(plane), upper(plane), so_far))
    }
}

/// Takes one more bit into a comparison of 64 pairs of numbers. `so_far` is where `a` is the less by the lower bits.
#[inline(always)]
pub(super) fn is_less(a: u64, b: u64, so_far: u64) -> u64 {
    (!a & b) | (!(a ^ b) & so_far)
}
