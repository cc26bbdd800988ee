//! Liquid that lies on a piece, and is sucked past it when that rises.
//!
//! A piece that sinks in a tight place sends the liquid [up past itself](super::outlet::Outlets::past_the_piece). If
//! none came back, a crowd of crates would pump a pool onto its own top.

use super::Stroke;
use super::site::Site;
use crate::base::vector::{IVector, Y};
use crate::data::grid::{Grid, Layout, Packed, Spread};
use crate::data::material::Phase;

/// Fills the cells that a piece has left under itself, and that no air can get to, from the liquid straight above.
pub(super) fn fill_vacuums<const N: usize>(grid: &mut Grid<N>, stroke: &Stroke<N>, site: &mut Site<N>) {
    if stroke.piece.movement.is_driven() {
        return;
    }
    let air = site.vacant_for(Phase::Gas);
    let left = air.clone().and(&site.own).without(&site.open.stepped(Y, -1));
    let mut outside = None;
    for hole in left.cells() {
        let Some(source) = liquid_over(hole, grid, stroke) else { continue };
        let outside = outside.get_or_insert_with(|| {
            // A slit under a raft may be longer than the site, so only its top and its bottom count as open.
            let (mut ends, region) = (air.blank(), air.region());
            ends.add_box(&region.beside(Y, -1, 1).shifted(IVector::UP));
            ends.add_box(&region.beside(Y, 1, 1).shifted(-IVector::UP));
            site.vacant_for(Phase::Liquid).flooded_from(&ends, Spread::AllWays)
        });
        if !outside.has(hole) {
            let contents = grid.packed(source);
            grid.put(source, Phase::Liquid, Packed::default());
            grid.put(hole, Phase::Liquid, contents);
            site.note(source, None);
            site.note(hole, Some(Phase::Liquid));
        }
    }
}

/// The top of the liquid that lies on a piece, over a cell that is under it. Neither is in one of its hollows.
fn liquid_over<const N: usize>(hole: IVector<N>, grid: &Grid<N>, stroke: &Stroke<N>) -> Option<IVector<N>> {
    let (cells, frame) = (&stroke.piece.cells, &stroke.to);
    let mut cell = hole + IVector::UP;
    while stroke.cells.has(cell) && cells.grid.phase_at(frame.inner_cell(cell)).is_some() {
        cell[Y] += 1;
    }
    let is_liquid = |cell| grid.phase_at(cell) == Some(Phase::Liquid);
    if !is_liquid(cell) || [hole, cell].iter().any(|&cell| cells.hull().is_hollow(frame.inner_cell(cell))) {
        return None;
    }
    (0..4 * Layout::<N>::EDGE).map(|up| cell + IVector::vertical(up)).take_while(|&cell| is_liquid(cell)).last()
}
