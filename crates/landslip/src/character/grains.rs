//! Telling powder that is on its way down from powder that can be stood on.

use crate::grid::{Region, sides};
use crate::material::Phase;
use crate::math;
use crate::terrain::Terrain;

/// How far below a grain, and how far down each slope from it, a gap is looked for. So a stream of up to twice the second
/// is no wall, and a mass that is thicker than the first carries what stands on it.
const DEEPEST_GAP: i32 = 32;
const WIDEST_GAP: i32 = 8;

/// Whether a cell is powder that has a gap under it, or under the slope that it would need to lie still.
///
/// `room` is the cells that are not behind a wall.
pub(super) fn is_falling<const N: usize>(terrain: &Terrain<N>, room: &Region<N>, grain: [i32; N]) -> bool {
    let grid = terrain.grid();
    if grid.phase_at(grain) != Some(Phase::Powder) {
        return false;
    }
    let density = |cell| terrain.materials().of(grid.packed(cell).byte).density;
    let support = |cell| match grid.phase_at(cell) {
        Some(Phase::Powder) => Support::Powder,
        Some(Phase::Solid) => Support::Firm,
        Some(Phase::Liquid) if density(cell) >= density(grain) => Support::Firm,
        _ if !room.contains(cell) || !grid.has_loaded_cell(cell) => Support::Firm,
        _ => Support::Gap,
    };
    let down = math::along(1, -1);
    let leads_to_a_gap = |aside: [i32; N], steps: i32| {
        let mut cell = grain;
        for _ in 0..steps {
            // A grain does not slip between two cells that meet at a corner.
            cell = math::add(cell, aside);
            if support(cell) == Support::Firm {
                return false;
            }
            cell = math::add(cell, down);
            match support(cell) {
                Support::Powder => {}
                other => return other == Support::Gap,
            }
        }
        false
    };
    let mut slopes = sides::<N>().filter(|&(axis, _)| axis != 1).map(|(axis, way)| math::along(axis, way));
    leads_to_a_gap([0; N], DEEPEST_GAP) || slopes.any(|aside| leads_to_a_gap(aside, WIDEST_GAP))
}

#[derive(Clone, Copy, PartialEq)]
enum Support {
    Firm,
    /// As much as what is under it gives.
    Powder,
    Gap,
}
