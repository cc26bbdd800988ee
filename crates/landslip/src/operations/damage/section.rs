//! What breaks off a section that gives way under its load.

use super::{Damage, into_chunks, is_breakable, roughness};
use crate::base::random::Random;
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{Grid, Region};
use crate::data::material::{Materials, Phase};
use crate::operations::statics::Failure;

/// A crushed member loses about as much of its length as it is thick, within these bounds.
const CRUSHED_LENGTH: (f64, f64) = (3.0, 12.0);
/// A crack has ragged lips in a member that is at least this thick.
const RAGGED_FROM: i32 = 5;
/// A thinner one is crushed to dust.
const CHUNKS_FROM: i32 = 3;

/// The failure's own layer turns to dust. What is crushed fails along a slant, so that what stood on it slides off.
pub(crate) fn part<const N: usize>(
    grid: &Grid<N>,
    materials: &Materials,
    failure: &Failure<N>,
    mut random: Random,
) -> Damage<N> {
    let &Failure { axis, way, length, .. } = failure;
    let is_crushed = failure.is_crushed || length > 0;
    let can_break =
        |cell: &IVector<N>| grid.phase_at(*cell) == Some(Phase::Solid) && is_breakable(grid.packed(*cell), materials);
    let dust: Vec<_> = failure.cells.iter().copied().filter(can_break).collect();
    let bounds = dust.iter().fold(Region::EMPTY, |all, &cell| all.union(&Region::of_cell(cell)));
    let narrowest = (0..N).filter(|&other| other != axis).min_by_key(|&other| bounds.size()[other]).unwrap_or(axis);
    let thickness = bounds.size()[narrowest];
    let slant = random.signed().signum();
    let depth = |cell: IVector<N>| {
        if !is_crushed {
            return if thickness >= RAGGED_FROM { (1.5 * roughness(random, cell) + 0.5) as i32 } else { 0 };
        }
        let across = (f64::from(cell[narrowest] - bounds.min[narrowest]) + 0.5) / f64::from(thickness) - 0.5;
        let wedge = f64::from(thickness).clamp(CRUSHED_LENGTH.0, CRUSHED_LENGTH.1);
        length.max((wedge * (1.0 + slant * across) + roughness(random, cell)) as i32)
    };
    let behind = |&cell: &IVector<N>| {
        (1..=depth(cell)).map(move |deep| cell + Vector::along(axis, way * deep)).take_while(can_break)
    };
    let rubble: Vec<_> = dust.iter().flat_map(behind).collect();
    if is_crushed && thickness >= CHUNKS_FROM {
        Damage { dust, chunks: into_chunks(&rubble, &mut random), ..Damage::default() }
    } else {
        Damage { dust: [dust, rubble].concat(), ..Damage::default() }
    }
}
