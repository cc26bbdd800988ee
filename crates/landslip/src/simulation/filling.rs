//! What is in a cell, among the terrain and the pieces, for code that reads many cells near each other.

use crate::base::vector::{IVector, X};
use crate::data::grid::{Band, ChunkPos, Grid, Layout, Plane, Region, Values};
use crate::data::material::Phase;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Filling {
    /// Air or gas.
    Air,
    /// Each with its material's byte.
    Liquid(u8),
    Powder(u8),
    Piece,
    /// A solid cell, or one that is outside the terrain or not loaded.
    Wall,
}

/// Remembers the last chunk.
pub(crate) struct Fillings<'a, const N: usize> {
    grid: &'a Grid<N>,
    position: ChunkPos<N>,
    /// Those of the chunk's cells that can hold anything.
    room: Region<N>,
    planes: &'a [Plane<N>],
    imprint: Band<'a>,
    /// The cells and the material of its liquid, if it has nothing else. That is then not among the planes.
    plain: (Band<'a>, u8),
}

impl<'a, const N: usize> Fillings<'a, N> {
    pub fn of(grid: &'a Grid<N>) -> Self {
        Self {
            grid,
            position: ChunkPos([i32::MIN; N]),
            room: Region::EMPTY,
            planes: &[],
            imprint: Band::default(),
            plain: Default::default(),
        }
    }

    #[inline(always)]
    pub fn at(&mut self, cell: IVector<N>) -> Filling {
        if ChunkPos::of_cell(cell) != self.position {
            self.enter(ChunkPos::of_cell(cell));
        }
        let index = Layout::index(cell);
        if self.plain.0.contains(index) {
            return Filling::Liquid(self.plain.1);
        }
        match self.planes.iter().find(|plane| plane.band().contains(index)) {
            Some(plane) => match plane.phase {
                Phase::Liquid => Filling::Liquid(plane.bytes.get(index)),
                Phase::Powder => Filling::Powder(plane.bytes.get(index)),
                Phase::Gas => Filling::Air,
                Phase::Solid => Filling::Wall,
            },
            None if self.imprint.contains(index) => Filling::Piece,
            None if self.room.contains(cell) => Filling::Air,
            None => Filling::Wall,
        }
    }

    /// How many cells after `cell` along x are pieces or one liquid, for as far as that can be seen at a glance.
    #[inline]
    pub fn run_after(&mut self, cell: IVector<N>, toward: i32, liquid: u8) -> i32 {
        if ChunkPos::of_cell(cell) != self.position || !self.planes.is_empty() || self.plain.1 != liquid {
            return 0;
        }
        let (row, x) = (Layout::row(cell), (cell[X] - self.position.origin()[X]) as u32);
        let cells = self.plain.0.row::<N>(row) | self.imprint.row::<N>(row);
        (if toward > 0 {
            cells.unbounded_shr(x + 1).trailing_ones()
        } else {
            cells.unbounded_shl(64 - x).leading_ones()
        }) as i32
    }

    fn enter(&mut self, position: ChunkPos<N>) {
        let grid = self.grid;
        let room = if grid.is_loaded(position) { grid.region() } else { Region::EMPTY };
        let (planes, plain) = match grid.planes(position) {
            [only @ Plane { phase: Phase::Liquid, bytes: Values::Same(byte), .. }] => (&[][..], (only.band(), *byte)),
            planes => (planes, Default::default()),
        };
        *self = Self { grid, position, room, planes, imprint: grid.imprint(position), plain };
    }
}
