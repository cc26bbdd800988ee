//! What holds what: finds the pieces that removals have cut loose.
//!
//! [`local`] first drops the removals that plainly split nothing. For the rest, [`seeds`] finds the
//! components around each cut, and [`search`] follows them until it knows which are held.
//! [`footing`] finds what stood only on powder, or never had a hold. [`fixtures`] hold nothing, and are judged last.
//! In an infinite world, [`frontier`] keeps what has to be judged again when more is loaded.

mod anchors;
mod fixtures;
mod footing;
mod frontier;
mod graph;
mod local;
mod search;
mod seeds;
mod survey;

pub use anchors::Anchors;
pub(crate) use fixtures::{add_fixtures, fixtures_by_cuts};
pub(crate) use footing::{Upsets, is_enough_powder, perch_on_powder};
pub(crate) use frontier::Frontier;
pub use survey::Survey;
pub(crate) use survey::{pieces, survey, unanchored};

use crate::base::vector::IVector;
use crate::data::grid::{CellSet, ChunkPos, Cuts, Grid, Layout};
use crate::data::material::{ByteSet, Materials};
use crate::data::settings::Floating;

/// A grid, and what it is held by.
#[derive(Clone, Copy)]
pub(crate) struct Structure<'a, const N: usize> {
    pub grid: &'a Grid<N>,
    pub materials: &'a Materials,
    pub anchors: &'a Anchors<N>,
    /// The solids that join nothing.
    fixtures: ByteSet,
}

impl<'a, const N: usize> Structure<'a, N> {
    pub fn new(grid: &'a Grid<N>, materials: &'a Materials, anchors: &'a Anchors<N>) -> Self {
        Self { grid, materials, anchors, fixtures: materials.forms().fixtures }
    }

    /// Whether a cell is solid, and no fixture.
    fn bears(&self, cell: IVector<N>) -> bool {
        let chunk = self.grid.chunk(ChunkPos::of_cell(cell));
        chunk.is_some_and(|chunk| chunk.bearing(self.fixtures).contains(Layout::index(cell)))
    }
}

/// The pieces that fall after these removals, lowest first. It leaves `cuts` empty. With no `upsets`, powder
/// bears nothing.
pub(crate) fn cut_loose<const N: usize>(
    structure: Structure<N>,
    cuts: &mut Cuts<N>,
    frontier: &mut Frontier<N>,
    floating: Floating,
    upsets: Option<&Upsets<N>>,
) -> Vec<CellSet<N>> {
    if structure.grid.is_infinite() {
        frontier.defer(structure.grid, cuts);
    }
    let due = frontier.take_due(structure.grid);
    // Where a nick brings down a floating piece, even a harmless one calls for a search.
    if floating == Floating::Stay && due.is_empty() {
        local::drop_harmless(structure, cuts);
    }
    if cuts.is_empty() && due.is_empty() {
        return Vec::new();
    }
    let (loose, pending) =
        search::run(structure, seeds::around(structure, cuts, &due), floating, upsets.map(Upsets::feet_by_chunk));
    frontier.add_pending(pending);
    // A fresh map, because walking one that was once large costs as much as when it was.
    *cuts = Cuts::default();
    loose
}
