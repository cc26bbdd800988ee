//! Where a character's box can be, and what holds it there. It is worked out for 64 heights at a time, when first asked for.

use rustc_hash::FxHashMap;

use super::lattice::Lattice;
use super::still::Still;
use super::strata::{HARD, HAZARD, KINDS, Kinds, LADDER, LIQUID, PLATFORM, Strata, WALL};
use crate::base::error::Result;
use crate::base::vector::{IVector, Vector, Y};
use crate::base::{limits, math};
use crate::data::grid::{Bounds, Layout, Region, kernels};
use crate::readers::character::abilities::MobSettings;
use crate::readers::character::cells::{LONGEST_RUN, TerrainCells, toe};
use crate::readers::character::{CharacterSettings, Footing};
use crate::terrain::Terrain;

/// The bit that marks a column's slot as out of date.
const UNKNOWN: u16 = 1 << 15;

/// A bit for each of some places above each other, with the lowest in bit 0.
#[derive(Clone, Copy, Default)]
pub(super) struct Heights<T> {
    /// The box meets no wall.
    pub free: T,
    /// It has a wall or a platform under it.
    pub floored: T,
    /// It is in, on or beside something that the character avoids.
    pub risky: T,
    pub swims: T,
    pub climbs: T,
    /// It meets a wall that cannot be dug.
    pub hard: T,
    /// It would slide off its floor.
    pub steep: T,
}

#[derive(Default)]
struct Tile {
    strata: Option<Strata>,
    /// For each column, its place in `words`. It is all ones if there is none yet.
    slots: Vec<u16>,
    words: Vec<Heights<u64>>,
}

pub(super) struct Places<const N: usize> {
    pub character: CharacterSettings<N>,
    pub mob: MobSettings,
    pub lattice: Lattice<N>,
    pub still: Still<N>,
    pub kinds: Kinds,
    /// By their least cells.
    numbers: FxHashMap<IVector<N>, usize>,
    tiles: Vec<Tile>,
    /// The last tiles to be asked for, each in a slot that no tile near it shares.
    latest: [(IVector<N>, usize); 64],
}

impl<const N: usize> Places<N> {
    const TILE: IVector<N> = {
        let mut size = [Layout::<N>::EDGE; N];
        size[Y] = 64;
        Vector(size)
    };

    pub fn new(terrain: &Terrain<N>, character: &CharacterSettings<N>, mob: &MobSettings) -> Result<Self> {
        let (lattice, kinds) = (Lattice::new(character, mob, *terrain.space())?, Kinds::of(terrain, character, mob));
        Ok(Self {
            character: character.clone(),
            mob: mob.clone(),
            lattice,
            still: Still::of(terrain, kinds.filter()),
            kinds,
            numbers: FxHashMap::default(),
            tiles: Vec::new(),
            latest: [(IVector::splat(1), 0); 64],
        })
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.len()
    }

    /// Whether a box in some cells is as near as it can be to a chunk that is not loaded.
    pub fn is_near_edge(&self, cells: &Region<N>) -> bool {
        let grid = self.still.terrain.grid();
        grid.is_infinite() && !grid.has_loaded(&cells.grown(2))
    }

    /// The cells that decide what is so of the place at the origin.
    pub fn surroundings(&self) -> Region<N> {
        let Lattice { size, step, feels_slopes, .. } = self.lattice;
        let run = if feels_slopes { LONGEST_RUN } else { 1 };
        let slope = (self.character.max_slope * f64::from(run - 1)).min(limits::CHARACTER_CELLS);
        let mut cells = Region::new(IVector::ZERO, size).grown(run);
        // The box may step up, and powder is strewn or not by its depth, which is less than a step.
        (cells.min[Y], cells.max[Y]) = (-1 - step, size[Y].max(math::ceil(slope) + 1) + 2 * step);
        cells
    }

    /// The places that depend on some cells.
    pub fn felt_from(&self, cells: &Region<N>) -> Region<N> {
        let own = self.surroundings();
        Region::new(Vector(cells.min) - Vector(own.max) + IVector::splat(1), Vector(cells.max) - Vector(own.min))
    }

    /// Forgets all that depends on some cells.
    pub fn forget(&mut self, cells: &Region<N>) {
        let (places, strewn) = (self.felt_from(cells), IVector::vertical(self.lattice.step));
        let cells = Region::new(Vector(cells.min) - strewn, Vector(cells.max) + strewn);
        let boxes = Region::<N>::new(
            IVector::<N>::from_fn(|axis| places.min[axis].div_euclid(Self::TILE[axis])),
            IVector::<N>::from_fn(|axis| (places.max[axis] - 1).div_euclid(Self::TILE[axis]) + 1),
        );
        for first in boxes.iter().map(|number| Vector::from_fn(|axis| number[axis] * Self::TILE[axis])) {
            let Some(tile) = self.numbers.get(&first).map(|&number| &mut self.tiles[number]) else { continue };
            let region = Region::new(first, first + Self::TILE);
            tile.strata.take_if(|_| region.meets(&cells));
            let mut columns = region.intersection(&places);
            columns.max[Y] = columns.min[Y] + i32::from(!tile.slots.is_empty());
            columns.iter().for_each(|place| tile.slots[Self::column_of(place)] |= UNKNOWN);
        }
    }

    /// What is so of one place.
    #[inline(always)]
    pub fn at(&mut self, place: IVector<N>) -> Heights<bool> {
        self.word(place).at(place[Y])
    }

    /// Two facts about `count` places from one up, which are at most 64. Higher bits may be anything.
    #[inline(always)]
    pub fn window(&mut self, place: IVector<N>, count: i32, facts: impl Fn(&Heights<u64>) -> [u64; 2]) -> [u64; 2] {
        let (by, low) = (place[Y] & 63, facts(self.word(place)));
        let high = if by + count > 64 { facts(self.word(place + IVector::vertical(64))) } else { [0; 2] };
        let join = |fact: usize| low[fact] >> by | high[fact] << 1 << (63 - by);
        [join(0), join(1)]
    }

    /// What holds the character at a place, if anything does.
    #[inline]
    pub fn footing(&self, here: Heights<bool>) -> Option<Footing> {
        match here {
            Heights { free: false, .. } => None,
            _ if self.lattice.flies => Some(Footing::Flying),
            Heights { swims: true, .. } => Some(Footing::Swimming),
            Heights { floored: true, steep: false, .. } => Some(Footing::Grounded),
            Heights { climbs: true, .. } => Some(Footing::Climbing),
            _ => None,
        }
    }

    /// Whether the controller takes the step that is ahead of a place. It does not onto a steep slope.
    pub fn takes_step(&mut self, from: IVector<N>, to: IVector<N>, axis: usize, way: i32) -> bool {
        if !self.lattice.feels_slopes {
            return true;
        }
        let has_tread = toe(self.character.max_slope) == 1 && self.at(to + IVector::along(axis, way)).free;
        let highest = self.character.highest_step(self.lattice.space.cell_size);
        let steps = |(mut cells, body): (TerrainCells<N>, Bounds<N>)| {
            cells.step_up(&body, axis, way, highest, self.character.max_slope).is_some()
        };
        debug_assert!(!has_tread || self.body_at(from).is_some_and(steps), "the step from {from:?} has a tread");
        has_tread || self.body_at(from).is_some_and(steps)
    }

    pub fn slides(&self, place: IVector<N>) -> bool {
        let slides = |(mut cells, body): (TerrainCells<N>, _)| cells.slide(&body, self.character.max_slope).is_some();
        self.lattice.feels_slopes && self.body_at(place).is_some_and(slides)
    }

    fn body_at(&self, place: IVector<N>) -> Option<(TerrainCells<'_, N>, Bounds<N>)> {
        let feet = self.lattice.position(place);
        let cells = TerrainCells::new(&self.still.terrain, 0, &self.character, feet).ok()?;
        Some((cells, Bounds::standing(feet, Vector(self.character.size))))
    }

    #[inline]
    fn column_of(cell: IVector<N>) -> usize {
        Layout::index(cell.with(Y, 0))
    }

    #[inline(always)]
    fn tile(&mut self, cell: IVector<N>) -> (IVector<N>, usize) {
        let first = Vector::from_fn(|axis| cell[axis] & -Self::TILE[axis]);
        let slot = (0..N).fold(0, |slot, axis| slot * 4 + (cell[axis] >> Self::TILE[axis].ilog2() & 3) as usize) % 64;
        if self.latest[slot].0 != first {
            self.latest[slot] = (first, self.find_tile(first));
        }
        (first, self.latest[slot].1)
    }

    #[inline(never)]
    fn find_tile(&mut self, first: IVector<N>) -> usize {
        *self.numbers.entry(first).or_insert_with(|| {
            self.tiles.push(Tile::default());
            self.tiles.len() - 1
        })
    }

    /// The 64 places that one is among, from a height that 64 divides.
    #[inline(always)]
    pub fn word(&mut self, place: IVector<N>) -> &Heights<u64> {
        let (number, column) = (self.tile(place).1, Self::column_of(place));
        let tile = &self.tiles[number];
        let slot = match tile.slots.get(column) {
            Some(&slot) if slot < UNKNOWN => slot,
            _ => self.find_word(place, number, column),
        };
        &self.tiles[number].words[usize::from(slot)]
    }

    #[inline(never)]
    fn find_word(&mut self, place: IVector<N>, number: usize, column: usize) -> u16 {
        let word = self.work_out(place.with(Y, place[Y] & -64));
        let Tile { slots, words, .. } = &mut self.tiles[number];
        slots.resize(64 * Layout::<N>::LAYER_WORDS, u16::MAX);
        if slots[column] == u16::MAX {
            slots[column] = words.len() as u16;
            words.push(word);
        }
        slots[column] &= !UNKNOWN;
        words[usize::from(slots[column])] = word;
        slots[column]
    }

    #[inline(always)]
    fn strata(&mut self, cell: IVector<N>) -> &Strata {
        let (first, number) = self.tile(cell);
        self.tiles[number].strata.get_or_insert_with(|| {
            let tile = Region::new(first, first + Self::TILE);
            Strata::of(&self.still.terrain, tile, &self.kinds, (&self.character, &self.lattice))
        })
    }

    /// The cells of each kind in a column, from the row below a word's lowest up.
    #[inline(always)]
    pub fn rows(&mut self, lowest: IVector<N>) -> [u128; KINDS] {
        let (mut rows, column) = ([0; KINDS], Self::column_of(lowest));
        self.strata(lowest - IVector::vertical(64)).each_kind(column, |kind, it| rows[kind] = u128::from(it >> 63));
        self.strata(lowest).each_kind(column, |kind, it| rows[kind] |= u128::from(it) << 1);
        self.strata(lowest + IVector::vertical(64)).each_kind(column, |kind, it| rows[kind] |= u128::from(it) << 65);
        rows
    }

    fn work_out(&mut self, lowest: IVector<N>) -> Heights<u64> {
        let size = self.lattice.size;
        let footprint = Region::new(lowest, lowest + size.with(Y, 1));
        let mut around = footprint.grown(1);
        (around.min[Y], around.max[Y]) = (lowest[Y], lowest[Y] + 1);
        let middle = lowest + size.map(|side| side / 2).horizontal();
        // Each is what any column under the box has.
        let (mut under, mut beside, mut walls_beside, mut wet) = ([0; KINDS], 0, 0, 0);
        for column in around.iter() {
            let mut rows = self.rows(column);
            (beside, walls_beside) = (beside | rows[HAZARD], walls_beside | rows[WALL]);
            if footprint.contains(column) {
                let tops = |cells: u128| cells & !(cells >> 1);
                rows[PLATFORM] = tops(rows[PLATFORM] & rows[LADDER]) | tops(rows[PLATFORM] & !rows[LADDER]);
                (0..KINDS).for_each(|kind| under[kind] |= rows[kind]);
            }
            wet = if column == middle { rows[LIQUID] } else { wet };
        }
        let (free, floored) = (!in_rows(under[WALL], size[Y]), (under[WALL] | under[PLATFORM]) as u64);
        // A slope is steep only if it rises within a toehold of the feet.
        let may_rise = if toe(self.character.max_slope) == 1 { in_rows(walls_beside, 1) } else { u64::MAX };
        let stands = if self.lattice.feels_slopes && !self.lattice.flies { free & floored } else { 0 };
        let slides = |&y: &usize| self.slides(lowest + IVector::vertical(y as i32));
        debug_assert!(!kernels::ones(stands & !may_rise).any(|y| slides(&y)));
        Heights {
            free,
            floored,
            // A box that swings out in a turn may step up there.
            risky: in_rows(beside, size[Y] + self.lattice.step) | under[HAZARD] as u64,
            swims: free & !in_rows(!wet, self.lattice.wet_rows),
            climbs: free & in_rows(under[LADDER], size[Y]),
            hard: in_rows(under[HARD], size[Y]),
            steep: kernels::ones(stands & may_rise).filter(slides).map(|y| 1 << y).sum(),
        }
    }
}

/// The places that have any of some cells in their lowest `rows` rows. The cells are from the row below the lowest place up.
#[inline]
fn in_rows(cells: u128, rows: i32) -> u64 {
    let (mut any, mut covered) = (cells >> 1, 1);
    while covered < rows && any != 0 {
        let more = covered.min(rows - covered);
        (any, covered) = (any | any >> more, covered + more);
    }
    any as u64
}

impl Heights<u64> {
    #[inline(always)]
    fn at(&self, height: i32) -> Heights<bool> {
        let bit = |word: u64| word >> (height & 63) & 1 == 1;
        Heights {
            free: bit(self.free),
            floored: bit(self.floored),
            risky: bit(self.risky),
            swims: bit(self.swims),
            climbs: bit(self.climbs),
            hard: bit(self.hard),
            steep: bit(self.steep),
        }
    }
}
