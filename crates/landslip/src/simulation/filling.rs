//! What is in a cell, among the terrain and the pieces, for code that reads many cells near each other.

use crate::base::vector::IVector;
use crate::data::grid::{Band, ChunkPos, Grid, Layout, Plane, Region};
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
}

impl<'a, const N: usize> Fillings<'a, N> {
    pub fn of(grid: &'a Grid<N>) -> Self {
        Self { grid, position: ChunkPos([i32::MIN; N]), room: Region::EMPTY, planes: &[], imprint: Band::default() }
    }

    #[inline(always)]
    pub fn at(&mut self, cell: IVector<N>) -> Filling {
        if ChunkPos::of_cell(cell) != self.position {
            self.enter(ChunkPos::of_cell(cell));
        }
        let index = Layout::index(cell);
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

    fn enter(&mut self, position: ChunkPos<N>) {
        let grid = self.grid;
        let room = if grid.is_loaded(position) { grid.region() } else { Region::EMPTY };
        *self = Self { grid, position, room, planes: grid.planes(position), imprint: grid.imprint(position) };
    }
}
