//! Taking in debris and dust that has come to rest.

use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Rule, Store};
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Accessor, CellSet, Frame, Grid, Packed, Visited, beside};
use crate::data::material::{MaterialFilter, MaterialId, Phase};
use crate::operations::ledger::{Crush, Removal};

/// How far a trapped cell may seep upward, in cells.
pub(crate) const FURTHEST_SEEP: i32 = 4096;
/// How many cells are searched for air that is near.
const NEAR: usize = 4096;
/// A search that has seen this many cells is kept for the rest of the tick.
const LONG_WAY: usize = 512;
/// How many cells a column takes on its top, in a search that spills.
const MOST_ON_TOP: u32 = 3;

/// The search for room for the cells that are pushed aside. What it has found out holds until a cell is removed.
#[derive(Default)]
pub(crate) struct RoomSearch<const N: usize> {
    /// Whether the cells that are too many for a column go to air beside it. They would otherwise stand on it as a needle.
    spills: bool,
    /// For each column, the stretch that was last found to have no air, and how many cells have gone up it.
    columns: FxHashMap<IVector<N>, (Range<i32>, u32)>,
    /// The cells of the spaces that have no air.
    sealed: Visited<N>,
    /// The long searches that have found air, for the next cell that is trapped in the same water to go on with.
    long_ways: Vec<WayRound<N>>,
    /// Whether cells that find no room are left shut in. If not, they seep upward.
    shuts_in: bool,
    /// Those cells, which are the caller's to account for.
    pub shut_in: Vec<(IVector<N>, Packed)>,
}

/// A search for air by any way. The highest cell comes first, which finds the way round a ledge without reading all that
/// is under it. Air is spread through last, or what is pushed out would stand in a needle.
#[derive(Default)]
struct WayRound<const N: usize> {
    seen: Visited<N>,
    /// Each cell with its rank: by its height, and then by how few were found before it.
    pending: BinaryHeap<(i64, IVector<N>)>,
    beyond: VecDeque<IVector<N>>,
    found: u32,
    /// Whether rubble may have come to rest in its pending cells.
    is_resumed: bool,
}

impl<const N: usize> WayRound<N> {
    fn from(trapped: &[(IVector<N>, Packed)]) -> Self {
        let mut way = Self::default();
        trapped.iter().for_each(|&(cell, _)| way.add(cell));
        way
    }

    fn add(&mut self, cell: IVector<N>) {
        self.seen.add(cell);
        self.queue(cell);
    }

    #[inline]
    fn queue(&mut self, cell: IVector<N>) {
        self.pending.push(((i64::from(cell[Y]) << 32) + i64::from(!self.found), cell));
        self.found += 1;
    }

    fn next(&mut self) -> Option<IVector<N>> {
        let further = || std::iter::from_fn(|| self.beyond.pop_front()).find(|&cell| self.seen.add(cell));
        self.pending.pop().map(|(.., cell)| cell).or_else(further)
    }
}

impl<const N: usize> RoomSearch<N> {
    pub fn new(spills: bool, shuts_in: bool) -> Self {
        Self { spills, shuts_in, ..Self::default() }
    }
}

/// Whether a cell is neither a wall nor a piece.
pub(crate) fn is_passable<const N: usize>(grid: &Grid<N>, cell: IVector<N>) -> bool {
    grid.accessor().is_passable(cell)
}

impl<const N: usize> Store<N> {
    /// Takes in solid cells that have come to rest. They crush the destructible solids that are
    /// not `blockers`, are themselves crushed by other solids, and push everything else aside.
    pub fn settle(&mut self, cells: &Grid<N>, blockers: &MaterialFilter, search: &mut RoomSearch<N>) {
        let (mut crushed, mut displaced) = (CellSet::default(), CellSet::default());
        for (position, arriving) in cells.chunks_in(&cells.region()) {
            let Some(chunk) = self.grid.chunk(position) else { continue };
            let mask = arriving.solid();
            let gives_way = |phase, byte| phase == Phase::Solid && !blockers.admits(phase, byte);
            crushed.add_any(position, chunk.select(mask, gives_way));
            displaced.add_any(position, chunk.select(mask, |phase, _| phase != Phase::Solid));
        }
        self.crush(Crush::UnderDebris, &crushed);
        let rising: Vec<_> = displaced.cells().map(|cell| (cell, self.grid.packed(cell))).collect();
        self.grid.clear(&displaced);
        let mut built_over = CellSet::default();
        for (position, arriving) in cells.chunks_in(&cells.region()) {
            if let Some(chunk) = self.grid.chunk(position) {
                built_over.add_any(position, arriving.select(chunk.solid(), |_, _| true));
            }
        }
        self.accounts.remove_grid(Removal::crushed(Crush::BuiltOver), &cells.part(&built_over), &Frame::IDENTITY);
        let air = MaterialFilter::only([MaterialId::AIR]);
        self.transfer(Rule { only: &air, ..Rule::DESTRUCTIBLE }, |editor| editor.overlay(cells));

        self.push_aside(rising, |cell| cells.packed(cell).byte != 0, search);
    }

    /// Takes in one cell that has come to rest where there is no solid cell.
    pub fn settle_cell(&mut self, cell: IVector<N>, contents: Packed, search: &mut RoomSearch<N>) {
        let displaced = self.grid.packed(cell);
        self.put(cell, contents);
        if displaced.byte != 0 {
            self.push_aside([(cell, displaced)], |each| each == cell, search);
        }
    }

    /// Puts cells in the air that is nearest by any way from their places, and leaves in the list those that find none near.
    pub fn find_room_near(&mut self, trapped: &mut Vec<(IVector<N>, Packed)>) {
        let (mut way, most_seen) = (WayRound::from(trapped), NEAR + 8 * trapped.len());
        self.push_round(
            trapped,
            &mut way,
            |cells, cell| cells.is_passable(cell),
            |way, _| way.seen.count() >= most_seen,
        );
    }

    /// Finds air for cells whose places have been taken by the cells that `arrived`: straight above if
    /// no other solid is in the way, or else round that solid. Out of a full, sealed space they seep upward,
    /// or are left shut in.
    fn push_aside(
        &mut self,
        cells: impl IntoIterator<Item = (IVector<N>, Packed)>,
        arrived: impl Fn(IVector<N>) -> bool,
        search: &mut RoomSearch<N>,
    ) {
        let passable =
            |cells: &mut Accessor<N>, cell| cells.is_passable(cell) || (cells.can_hold(cell) && arrived(cell));
        let mut trapped = self.push_up(cells, passable, search);
        if !trapped.iter().all(|&(cell, _)| search.sealed.has(cell)) {
            let (mut way, mut joined) = (WayRound::from(&trapped), None);
            self.push_round(&mut trapped, &mut way, passable, |_, cell| {
                joined = search.long_ways.iter().position(|known| known.seen.has(cell));
                joined.is_some()
            });
            if let Some(number) = joined {
                let near = std::mem::replace(&mut way, search.long_ways.swap_remove(number));
                way.is_resumed = true;
                way.seen.unite(&near.seen);
                way.pending.extend(near.pending);
                way.beyond.extend(near.beyond);
                self.push_round(&mut trapped, &mut way, passable, |_, _| false);
            }
            if !trapped.is_empty() {
                search.sealed.unite(&way.seen);
            } else if search.shuts_in && way.seen.count() >= LONG_WAY {
                search.long_ways.push(way);
            }
        }
        if search.shuts_in {
            return search.shut_in.append(&mut trapped);
        }
        for (start, contents) in trapped {
            match self.air_above(start) {
                Some(cell) => self.put(cell, contents),
                None => self.accounts.remove_cell(Removal::crushed(Crush::NoRoom), start, contents),
            }
        }
    }

    /// Puts each cell in the first air straight above it, and returns the cells whose way up is not `passable`.
    fn push_up(
        &mut self,
        cells: impl IntoIterator<Item = (IVector<N>, Packed)>,
        passable: impl Fn(&mut Accessor<N>, IVector<N>) -> bool,
        search: &mut RoomSearch<N>,
    ) -> Vec<(IVector<N>, Packed)> {
        let mut trapped = Vec::new();
        for (start, contents) in cells {
            let (known, count) = search.columns.entry(start.horizontal()).or_default();
            let spills = search.spills && *count >= MOST_ON_TOP;
            if !known.contains(&start[Y]) || (spills && *count == MOST_ON_TOP) {
                *known = start[Y]..start[Y];
            }
            *count += 1;
            let mut cell = start.with(Y, known.end);
            let (mut cells, mut room) = (self.grid.accessor(), None);
            while room.is_none() && passable(&mut cells, cell) {
                if cells.is_vacant(cell) {
                    room = Some(cell);
                } else if spills {
                    room = beside(cell).find(|&side| side[Y] == cell[Y] && cells.is_vacant(side));
                }
                if room.is_none() {
                    cell = cells.up_through_liquid(cell + IVector::UP, spills);
                }
            }
            known.end = cell[Y];
            match room {
                Some(cell) => self.put(cell, contents),
                None => trapped.push((start, contents)),
            }
        }
        trapped
    }

    /// Puts `trapped` cells in air that any `passable` way leads to, and leaves in the list the cells that find none.
    /// It ends early at a cell that `stops` it, which is left in the search.
    fn push_round(
        &mut self,
        trapped: &mut Vec<(IVector<N>, Packed)>,
        way: &mut WayRound<N>,
        passable: impl Fn(&mut Accessor<N>, IVector<N>) -> bool,
        mut stops: impl FnMut(&WayRound<N>, IVector<N>) -> bool,
    ) {
        let mut cells = self.grid.accessor();
        while let Some(&(_, contents)) = trapped.last() {
            let upcoming = way.pending.peek().map(|&(.., cell)| cell).or(way.beyond.front().copied());
            let Some(cell) = upcoming.filter(|&cell| !stops(way, cell)).and_then(|_| way.next()) else { return };
            if way.is_resumed && !passable(&mut cells, cell) {
                continue;
            }
            let is_air = cells.phase_at(cell).is_none();
            if is_air {
                self.put(cell, contents);
                trapped.pop();
                cells = self.grid.accessor();
            }
            for next in beside(cell) {
                if !passable(&mut cells, next) {
                    continue;
                }
                if is_air && cells.phase_at(next).is_none() {
                    way.beyond.extend((!way.seen.has(next)).then_some(next));
                } else if way.seen.add(next) {
                    way.queue(next);
                }
            }
        }
    }

    /// The first air straight above a cell, through anything destructible.
    fn air_above(&self, start: IVector<N>) -> Option<IVector<N>> {
        let column = (1..=FURTHEST_SEEP).map(|up| start + Vector::vertical(up));
        let is_open = |&cell: &IVector<N>| {
            let byte = self.grid.packed(cell).byte;
            self.grid.can_hold(cell) && (byte == 0 || self.materials.of(byte).destructible)
        };
        column.take_while(is_open).find(|&cell| self.grid.phase_at(cell).is_none())
    }
}
