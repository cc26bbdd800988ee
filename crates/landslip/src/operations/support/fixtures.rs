//! Fixtures that have lost their hold. Joined fixture cells stay while one of them touches a cell that bears, lies on
//! powder, or is in an anchored place.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Structure;
use crate::base::vector::IVector;
use crate::data::grid::{Band, CellSet, ChunkPos, Cuts, Layout, beside, lowest_first, sides};
use crate::data::material::{ByteSet, Phase};

/// The fixture cells that touched a cell of the cuts, or lay on a grain that has gone.
pub(crate) fn fixtures_by_cuts<const N: usize>(structure: Structure<N>, cuts: &Cuts<N>) -> Vec<IVector<N>> {
    let is_lost = |cell| {
        let (cut, index) = (cuts.get(&ChunkPos::of_cell(cell)), Layout::index(cell));
        cut.is_some_and(|cut| cut.cells.band().contains(index) || cut.footings.band().contains(index))
    };
    let mut cells = fixtures_around(structure, cuts.keys().copied());
    cells.retain(|&cell| beside(cell).any(is_lost));
    cells
}

/// Adds to each `loose` group the fixtures that go with it. Those of the `suspects` that touch nothing become groups of
/// their own.
pub(crate) fn add_fixtures<const N: usize>(
    structure: Structure<N>,
    loose: &mut Vec<CellSet<N>>,
    mut suspects: Vec<IVector<N>>,
) {
    let near = fixtures_around(structure, loose.iter().flat_map(|cells| cells.bands().map(|(chunk, _)| chunk)));
    if near.is_empty() && suspects.is_empty() {
        return;
    }
    let mut by_chunk: FxHashMap<ChunkPos<N>, Vec<(usize, Band)>> = FxHashMap::default();
    for (number, cells) in loose.iter().enumerate() {
        for (chunk, cells) in cells.bands() {
            by_chunk.entry(chunk).or_default().push((number, cells));
        }
    }
    let owner_of = |cell| {
        let mut groups = by_chunk.get(&ChunkPos::of_cell(cell))?.iter();
        groups.find(|(_, cells)| cells.contains(Layout::index(cell))).map(|&(number, _)| number)
    };
    suspects.extend(near.into_iter().filter(|&cell| beside(cell).any(|next| owner_of(next).is_some())));
    suspects.sort_unstable_by_key(|&cell| lowest_first(cell));

    let (mut judged, mut falling) = (FxHashSet::default(), Vec::new());
    for first in suspects.into_iter().filter(|&cell| owner_of(cell).is_none()) {
        if let Some(cells) = unheld_group(structure, first, &mut judged, |cell| owner_of(cell).is_some()) {
            let carrier = cells.iter().flat_map(|&cell| beside(cell)).filter_map(owner_of).min();
            falling.push((carrier, CellSet::from_iter(cells)));
        }
    }
    for (carrier, mut cells) in falling {
        cells.tidy();
        match carrier {
            Some(number) => {
                loose[number].tidy();
                loose[number].unite(&cells);
            }
            None => loose.push(cells),
        }
    }
}

/// The fixture cells in some chunks and in their neighbors, in no order.
fn fixtures_around<const N: usize>(
    structure: Structure<N>,
    chunks: impl Iterator<Item = ChunkPos<N>>,
) -> Vec<IVector<N>> {
    let (mut seen, mut cells) = (FxHashSet::default(), Vec::new());
    if structure.fixtures == ByteSet::EMPTY {
        return cells;
    }
    for middle in chunks {
        for position in sides::<N>().map(|(axis, step)| middle.step(axis, step)).chain([middle]) {
            if let Some(chunk) = structure.grid.chunk(position)
                && chunk.may_have_solids_of(structure.fixtures)
                && seen.insert(position)
            {
                let fixtures = chunk.select(chunk.solid(), |_, byte| structure.fixtures.contains(byte));
                cells.extend(fixtures.band().indices().map(|index| position.cell(index)));
            }
        }
    }
    cells
}

/// The fixture cells that are joined to one, unless they are held or have been `judged`. The search ends at the first
/// hold, so a long ladder on a wall costs little.
fn unheld_group<const N: usize>(
    structure: Structure<N>,
    first: IVector<N>,
    judged: &mut FxHashSet<IVector<N>>,
    is_loose: impl Fn(IVector<N>) -> bool,
) -> Option<Vec<IVector<N>>> {
    let grid = structure.grid;
    let is_fixture = |cell| structure.fixtures.contains(grid.packed(cell).byte) && !is_loose(cell);
    let holds = |cell| (structure.bears(cell) && !is_loose(cell)) || !grid.has_loaded_cell(cell);
    let (mut group, mut own) = (vec![first], FxHashSet::from_iter([first]));
    let mut is_held = false;
    for number in 0.. {
        let Some(&cell) = group.get(number).filter(|_| !is_held) else { break };
        is_held = judged.contains(&cell)
            || beside(cell).any(holds)
            || grid.phase_at(cell - IVector::UP) == Some(Phase::Powder)
            || structure.is_anchor(cell);
        group.extend(beside(cell).filter(|&next| is_fixture(next) && own.insert(next)));
    }
    judged.extend(own);
    (!is_held).then_some(group)
}
