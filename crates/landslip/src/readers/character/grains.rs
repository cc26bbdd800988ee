//! Telling powder that is on its way down, or thinly strewn, from powder that can be stood on.

use rustc_hash::FxHashMap;

use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{ChunkPos, Layout, Plane, Region, sides};
use crate::data::material::{MaterialFilter, Phase};
use crate::simulation::debris::{Moving, PieceProbe};
use crate::terrain::Terrain;

/// How far below a grain a gap is looked for. A mass of powder that is thicker than this carries what stands on it.
const DEEPEST_GAP: i32 = 32;
/// How far down each slope from a grain a gap is looked for. A stream of up to twice this width is no wall.
const WIDEST_GAP: i32 = 8;

/// Finds which of a terrain's grains are loose, and remembers that for the length of one step.
pub(super) struct LooseGrains<'a, const N: usize> {
    terrain: &'a Terrain<N>,
    /// The cells that are not behind a wall.
    room: Region<N>,
    /// The greatest depth of powder that is waded through.
    pub wades: i32,
    is_flowing: bool,
    pieces: PieceProbe<'a, N>,
    /// The last chunk that was read.
    chunk: (ChunkPos<N>, &'a [Plane<N>]),
    /// The answers so far. A step asks about the same few cells many times.
    known: FxHashMap<IVector<N>, bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Support {
    Firm,
    /// Powder, which is as firm as what is under it.
    Powder,
    Gap,
}

impl<'a, const N: usize> LooseGrains<'a, N> {
    #[inline]
    pub fn of(terrain: &'a Terrain<N>, room: Region<N>, wades: i32) -> Self {
        let mut pieces = PieceProbe::new(terrain.state().at_rest(), &MaterialFilter::SOLID);
        if terrain.settings().tangible {
            pieces.meet(Moving { least_cells: 0, excepted: Region::EMPTY, materials: terrain.materials() });
        }
        Self {
            terrain,
            room,
            wades,
            is_flowing: terrain.is_flowing(),
            pieces,
            chunk: (ChunkPos([i32::MIN; N]), &[]),
            known: FxHashMap::default(),
        }
    }

    /// Whether a cell is powder that is thinly strewn, or has a gap under it or under the slope that it would need to
    /// lie still.
    pub fn is_loose(&mut self, grain: IVector<N>) -> bool {
        if self.phase_at(grain) != Some(Phase::Powder) {
            return false;
        }
        if let Some(&known) = self.known.get(&grain) {
            return known;
        }
        let mut slopes = sides::<N>().filter(|&(axis, _)| axis != Y).map(|(axis, way)| Vector::along(axis, way));
        let is_loose = self.is_thinly_strewn(grain)
            || (self.is_flowing
                && (self.leads_to_a_gap(grain, IVector::ZERO, DEEPEST_GAP)
                    || slopes.any(|aside| self.leads_to_a_gap(grain, aside, WIDEST_GAP))));
        self.known.insert(grain, is_loose);
        is_loose
    }

    /// Whether a grain is in a layer that can be waded through, with something firm under it.
    fn is_thinly_strewn(&mut self, grain: IVector<N>) -> bool {
        let wades = self.wades;
        let mut end =
            |way| (1..=wades).find(|&by| self.phase_at(grain + Vector::along(Y, way * by)) != Some(Phase::Powder));
        let (Some(up), Some(down)) = (end(1), end(-1)) else { return false };
        let under = grain - Vector::along(Y, down);
        up + down - 1 <= wades
            && self.phase_at(under) != Some(Phase::Liquid)
            && self.support(under, grain) == Support::Firm
    }

    /// Whether a way down through powder from a grain, going `aside` with each step, ends at a gap.
    fn leads_to_a_gap(&mut self, grain: IVector<N>, aside: IVector<N>, steps: i32) -> bool {
        let mut cell = grain;
        for _ in 0..steps {
            // A grain does not slip between two cells that meet at a corner.
            cell += aside;
            if aside != IVector::ZERO && self.support(cell, grain) == Support::Firm {
                return false;
            }
            cell[Y] -= 1;
            match self.support(cell, grain) {
                Support::Powder => {}
                other => return other == Support::Gap,
            }
        }
        false
    }

    #[inline]
    fn support(&mut self, cell: IVector<N>, grain: IVector<N>) -> Support {
        let (grid, materials) = (self.terrain.grid(), self.terrain.materials());
        let density = |cell| materials.of(grid.packed(cell).byte).density;
        match self.phase_at(cell) {
            Some(Phase::Powder) => Support::Powder,
            Some(Phase::Solid) => Support::Firm,
            Some(Phase::Liquid) if density(cell) >= density(grain) => Support::Firm,
            _ if !self.room.contains(cell) || !grid.has_loaded_cell(cell) => Support::Firm,
            _ if self.terrain.settings().tangible && self.pieces.byte_at(cell).is_some() => Support::Firm,
            _ => Support::Gap,
        }
    }

    #[inline]
    fn phase_at(&mut self, cell: IVector<N>) -> Option<Phase> {
        let position = ChunkPos::of_cell(cell);
        if self.chunk.0 != position {
            self.chunk = (position, self.terrain.grid().planes(position));
        }
        self.chunk.1.iter().find(|plane| plane.band().contains(Layout::index(cell))).map(|plane| plane.phase)
    }
}
