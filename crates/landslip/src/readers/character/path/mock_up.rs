//! Among blocks, the same few jumps and drops come up again and again. Each is rehearsed once, on a mock-up of the blocks
//! that it passes. The first place to have it would not do, as rounding could make the outcome depend on which that was.

use rustc_hash::FxHashMap;

use super::moves::Step;
use super::places::Places;
use super::route::Move;
use super::strata::{HAZARD, LADDER, LIQUID, PLATFORM, WALL};
use crate::base::vector::{IVector, X, Y};
use crate::data::grid::{Chunk, ChunkPos, Layout, Packed, Region, kernels};
use crate::data::material::Phase;
use crate::readers::character::Footing;
use crate::terrain::Terrain;

/// The most columns and rows of a mock-up, and how far it is from the sides of its chunk.
const COLUMNS: usize = 8;
const ROWS: i32 = 16;
const INSET: i32 = 8;
/// A taller character wades through grains, which a mock-up has only as walls.
const TALLEST: i32 = 6;

/// A move along a row of columns, with heights counted from the row under its lower end.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Shape {
    by: Move,
    length: i32,
    heights: [i32; 2],
    walls: [u16; COLUMNS],
}

pub(super) struct MockUps<const N: usize> {
    terrain: Terrain<N>,
    /// `None` is for a move that leaves its mock-up.
    outcomes: FxHashMap<Shape, Option<bool>>,
}

impl<const N: usize> MockUps<N> {
    pub fn like(terrain: &Terrain<N>) -> Self {
        Self { terrain: terrain.without_contents(true), outcomes: FxHashMap::default() }
    }

    pub fn count(&self) -> usize {
        self.outcomes.len()
    }

    /// Whether a move through the air works. It is `None` if a mock-up cannot tell.
    pub fn works(&mut self, places: &mut Places<N>, from: IVector<N>, footing: Footing, step: Step<N>) -> Option<bool> {
        let size = places.lattice.size;
        let is_small = size.with(Y, 1) == IVector::splat(1) && size[Y] <= TALLEST;
        // A mock-up lies along one axis, and stands for a move along either.
        let is_square = places.character.size[X] == places.character.size[if N == 3 { N - 1 } else { X }];
        if !is_small || !is_square || [footing, step.footing] != [Footing::Grounded; 2] {
            return None;
        }
        let shape = Shape::of(places, from, step)?;
        self.outcomes.get(&shape).copied().unwrap_or_else(|| {
            let outcome = self.rehearse(places, &shape, step);
            *self.outcomes.entry(shape).or_insert(outcome)
        })
    }

    fn rehearse(&mut self, places: &Places<N>, shape: &Shape, step: Step<N>) -> Option<bool> {
        let cell = |distance: i32, height: i32| {
            IVector::splat(INSET) + IVector::along(X, distance) + IVector::vertical(height)
        };
        let materials = places.still.terrain.materials();
        let wall = places.kinds.walls().iter().find(|&byte| materials.of(byte).phase == Phase::Solid)?;
        let mut chunk = Chunk::default();
        for (distance, &walls) in (0..).zip(&shape.walls) {
            for height in kernels::ones(walls.into()) {
                chunk.put(Layout::index(cell(distance, height as i32)), Phase::Solid, Packed::plain(wall));
            }
        }
        self.terrain.copy_chunk(ChunkPos([0; N]), Some(chunk));
        let room = Region::of_cell(cell(0, 0)).union(&Region::of_cell(cell(shape.length, shape.row_count(places) - 1)));
        let (from, to) = (cell(0, shape.heights[0]), cell(shape.length, shape.heights[1]));
        places.rehearse(&self.terrain, room, (from, Footing::Grounded), Step { to, ..step })
    }
}

impl Shape {
    /// The rows of a move's mock-up: up to the highest that the head can reach.
    fn row_count<const N: usize>(&self, places: &Places<N>) -> i32 {
        let rise = if self.by == Move::Drop { 0 } else { places.lattice.jump[0] + 1 };
        self.heights[0] + rise + places.lattice.size[Y]
    }

    /// It is `None` for a move that is too large, or that passes anything but walls.
    fn of<const N: usize>(places: &mut Places<N>, from: IVector<N>, step: Step<N>) -> Option<Shape> {
        let (offset, lowest) = ((step.to - from).horizontal(), from[Y].min(step.to[Y]) - 1);
        let (length, heights) = (offset.iter().map(|part| part.abs()).sum(), [from[Y] - lowest, step.to[Y] - lowest]);
        let mut shape = Shape { by: step.by, length, heights, walls: [0; COLUMNS] };
        let rows = shape.row_count(places);
        let is_loaded = !places.is_near_edge(&places.lattice.airspace(from, step.to));
        if length >= COLUMNS as i32 || rows > ROWS || !is_loaded {
            return None;
        }
        for distance in 0..=length {
            let column = (from + offset.map(i32::signum) * distance).with(Y, lowest & -64);
            let cells =
                places.rows(column).map(|cells| (cells >> (1 + (lowest & 63))) as u16 & u16::MAX >> (ROWS - rows));
            shape.walls[distance as usize] = cells[WALL];
            if [PLATFORM, LADDER, LIQUID, HAZARD].iter().any(|&kind| cells[kind] != 0) {
                return None;
            }
        }
        Some(shape)
    }
}
