//! Where a character's box can be, and what holds it there. It is worked out for 64 heights at a time, when first asked for.

use rustc_hash::FxHashMap;

use super::lattice::Lattice;
use super::still::Still;
use super::strata::{HARD, HAZARD, KINDS, Kinds, LADDER, LIQUID, PLATFORM, Strata, WALL};
use crate::base::error::Result;
use crate::base::vector::{IVector, Vector, Y};
use crate::data::grid::{Bounds, Layout, Region, kernels};
use crate::readers::character::abilities::MobSettings;
use crate::readers::character::cells::TerrainCells;
use crate::readers::character::{CharacterSettings, Footing};
use crate::terrain::Terrain;

/// How far from a box the controller looks to tell a slope, or a layer that it wades through.
pub(super) const SLOPE_MARGIN: i32 = 12;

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
    /// For each column, its place in `known` plus one, or zero.
    slots: Vec<u16>,
    known: Vec<Option<Heights<u64>>>,
}

pub(super) struct Places<const N: usize> {
    pub character: CharacterSettings<N>,
    pub mob: MobSettings,
    pub lattice: Lattice<N>,
    pub still: Still<N>,
    kinds: Kinds,
    /// By their least cells.
    numbers: FxHashMap<IVector<N>, usize>,
    tiles: Vec<Tile>,
    /// The last tile to be asked for at an even height, and at an odd one.
    latest: [(IVector<N>, usize); 2],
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
            latest: [(IVector::splat(1), 0); 2],
        })
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.len()
    }

    pub fn is_infinite(&self) -> bool {
        self.still.terrain.grid().is_infinite()
    }

    /// Whether a box at a place is as near as it can be to a chunk that is not loaded.
    pub fn is_at_edge(&self, place: IVector<N>) -> bool {
        !self.still.terrain.grid().has_loaded(&self.lattice.cells(place).grown(2))
    }

    /// How far from a box a cell can be, and still decide what it is there.
    pub fn margin(&self) -> i32 {
        if self.lattice.feels_slopes { SLOPE_MARGIN } else { 1 }
    }

    /// Forgets all that depends on some cells.
    pub fn forget(&mut self, cells: &Region<N>) {
        // Powder is strewn or not by its depth, which is up to a step.
        let cells = cells.grown(self.lattice.step);
        let places = self.lattice.places_near(&cells, self.margin());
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
            for slot in columns.iter().filter_map(|place| tile.slots[Self::column_of(place)].checked_sub(1)) {
                tile.known[usize::from(slot)] = None;
            }
        }
    }

    /// What is so of one place.
    #[inline]
    pub fn at(&mut self, place: IVector<N>) -> Heights<bool> {
        self.word(place).map(|word| word >> (place[Y] & 63) & 1 == 1)
    }

    /// The 128 places from one up.
    #[inline]
    pub fn window(&mut self, place: IVector<N>) -> Heights<u128> {
        let [low, middle, high] = [0, 64, 128].map(|up| self.word(place + IVector::vertical(up)));
        let by = (place[Y] & 63) as u32;
        let join = |of: fn(&Heights<u64>) -> u64| {
            (u128::from(of(&low)) | u128::from(of(&middle)) << 64) >> by | u128::from(of(&high)) << 1 << (127 - by)
        };
        Heights {
            free: join(|it| it.free),
            floored: join(|it| it.floored),
            risky: join(|it| it.risky),
            swims: join(|it| it.swims),
            climbs: join(|it| it.climbs),
            hard: 0,
            steep: join(|it| it.steep),
        }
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
    pub fn takes_step(&self, place: IVector<N>, axis: usize, way: i32) -> bool {
        let highest = self.character.highest_step(self.lattice.space.cell_size);
        let steps = |(mut cells, body): (TerrainCells<N>, Bounds<N>)| {
            cells.step_up(&body, axis, way, highest, self.character.max_slope).is_some()
        };
        !self.lattice.feels_slopes || self.body_at(place).is_some_and(steps)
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

    #[inline]
    fn tile(&mut self, cell: IVector<N>) -> (IVector<N>, usize) {
        let first = Vector::from_fn(|axis| cell[axis] & -Self::TILE[axis]);
        let latest = &mut self.latest[(cell[Y] >> 6 & 1) as usize];
        if latest.0 != first {
            let number = *self.numbers.entry(first).or_insert_with(|| {
                self.tiles.push(Tile::default());
                self.tiles.len() - 1
            });
            *latest = (first, number);
        }
        *latest
    }

    #[inline]
    fn word(&mut self, place: IVector<N>) -> Heights<u64> {
        let (number, column) = (self.tile(place).1, Self::column_of(place));
        let tile = &self.tiles[number];
        let slot = tile.slots.get(column).and_then(|slot| slot.checked_sub(1));
        slot.and_then(|slot| tile.known[usize::from(slot)]).unwrap_or_else(|| self.find_word(place, number, column))
    }

    #[inline(never)]
    fn find_word(&mut self, place: IVector<N>, number: usize, column: usize) -> Heights<u64> {
        let word = self.work_out(place.with(Y, place[Y] & -64));
        let tile = &mut self.tiles[number];
        tile.slots.resize(64 * Layout::<N>::LAYER_WORDS, 0);
        if tile.slots[column] == 0 {
            tile.known.push(None);
            tile.slots[column] = tile.known.len() as u16;
        }
        tile.known[usize::from(tile.slots[column] - 1)] = Some(word);
        word
    }

    fn strata(&mut self, cell: IVector<N>) -> [u64; KINDS] {
        let (first, number) = self.tile(cell);
        let read = || {
            let tile = Region::new(first, first + Self::TILE);
            Strata::of(&self.still.terrain, tile, &self.kinds, (&self.character, &self.lattice))
        };
        self.tiles[number].strata.get_or_insert_with(read).column(Self::column_of(cell))
    }

    fn work_out(&mut self, lowest: IVector<N>) -> Heights<u64> {
        let size = self.lattice.size;
        let footprint = Region::new(lowest, lowest + size.with(Y, 1));
        let mut around = footprint.grown(1);
        (around.min[Y], around.max[Y]) = (lowest[Y], lowest[Y] + 1);
        let middle = lowest + size.map(|side| side / 2).horizontal();
        // Each is what any column under the box has, from the row below the lowest place up.
        let (mut under, mut beside, mut wet) = ([0; KINDS], 0, 0);
        for column in around.iter() {
            let [below, own, above] = [-64, 0, 64].map(|up| self.strata(column + IVector::vertical(up)));
            let mut rows: [u128; KINDS] = std::array::from_fn(|kind| {
                u128::from(below[kind] >> 63) | u128::from(own[kind]) << 1 | u128::from(above[kind]) << 65
            });
            beside |= rows[HAZARD];
            if footprint.contains(column) {
                let tops = |cells: u128| cells & !(cells >> 1);
                rows[PLATFORM] = tops(rows[PLATFORM] & rows[LADDER]) | tops(rows[PLATFORM] & !rows[LADDER]);
                under = std::array::from_fn(|kind| under[kind] | rows[kind]);
            }
            wet = if column == middle { rows[LIQUID] } else { wet };
        }
        let in_rows = |cells: u128, rows: i32| (1..=rows).fold(0, |any, row| any | (cells >> row) as u64);
        let (free, floored) = (!in_rows(under[WALL], size[Y]), (under[WALL] | under[PLATFORM]) as u64);
        let stands = kernels::ones(if self.lattice.feels_slopes && !self.lattice.flies { free & floored } else { 0 });
        Heights {
            free,
            floored,
            // A box that swings out in a turn may step up there.
            risky: in_rows(beside, size[Y] + self.lattice.step) | under[HAZARD] as u64,
            swims: free & !in_rows(!wet, self.lattice.wet_rows),
            climbs: free & in_rows(under[LADDER], size[Y]),
            hard: in_rows(under[HARD], size[Y]),
            steep: stands.filter(|&y| self.slides(lowest + IVector::vertical(y as i32))).map(|y| 1 << y).sum(),
        }
    }
}

impl<T: Copy> Heights<T> {
    #[inline]
    fn map<U>(self, change: impl Fn(T) -> U) -> Heights<U> {
        let Self { free, floored, risky, swims, climbs, hard, steep } = self;
        let [free, floored, risky, swims, climbs, hard, steep] =
            [free, floored, risky, swims, climbs, hard, steep].map(change);
        Heights { free, floored, risky, swims, climbs, hard, steep }
    }
}
