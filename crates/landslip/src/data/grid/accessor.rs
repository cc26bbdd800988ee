//! Reading many single cells that are near each other.

use super::{Band, Chunk, ChunkPos, Grid, Layout, Packed};
use crate::base::vector::IVector;
use crate::data::material::Phase;

/// Answers as its grid does, but looks a chunk up only when it is asked about another than the last.
pub(crate) struct Accessor<'a, const N: usize> {
    grid: &'a Grid<N>,
    position: ChunkPos<N>,
    chunk: Option<&'a Chunk<N>>,
    /// By phase.
    planes: [Band<'a>; 4],
    imprint: Band<'a>,
    is_loaded: bool,
}

impl<const N: usize> Grid<N> {
    #[inline]
    pub(crate) fn accessor(&self) -> Accessor<'_, N> {
        let (planes, imprint) = Default::default();
        Accessor { grid: self, position: ChunkPos([i32::MIN; N]), chunk: None, planes, imprint, is_loaded: false }
    }
}

impl<const N: usize> Accessor<'_, N> {
    #[inline(always)]
    pub fn phase_at(&mut self, cell: IVector<N>) -> Option<Phase> {
        const PHASES: [Option<Phase>; 5] =
            [None, Some(Phase::Solid), Some(Phase::Powder), Some(Phase::Liquid), Some(Phase::Gas)];
        let index = self.visit(cell);
        // Which plane has the cell could not be predicted, so all are read.
        let number = (1..).zip(self.planes).map(|(number, plane)| number * usize::from(plane.contains(index)));
        PHASES[number.sum::<usize>().min(4)]
    }

    #[inline(always)]
    pub fn has(&mut self, phase: Phase, cell: IVector<N>) -> bool {
        let index = self.visit(cell);
        self.planes[phase as usize].contains(index)
    }

    #[inline]
    pub fn packed(&mut self, cell: IVector<N>) -> Packed {
        let index = self.visit(cell);
        self.chunk.map_or(Packed::default(), |chunk| chunk.get(index))
    }

    #[inline(always)]
    pub fn is_imprinted(&mut self, cell: IVector<N>) -> bool {
        let index = self.visit(cell);
        self.imprint.contains(index)
    }

    #[inline(always)]
    pub fn has_loaded_cell(&mut self, cell: IVector<N>) -> bool {
        self.visit(cell);
        self.is_loaded
    }

    #[inline(always)]
    pub fn can_hold(&mut self, cell: IVector<N>) -> bool {
        self.grid.region.contains(cell) && self.has_loaded_cell(cell)
    }

    #[inline(always)]
    pub fn is_open(&mut self, cell: IVector<N>) -> bool {
        self.can_hold(cell) && !self.is_imprinted(cell)
    }

    /// Whether a cell is neither a wall nor a piece.
    #[inline(always)]
    pub fn is_passable(&mut self, cell: IVector<N>) -> bool {
        !self.has(Phase::Solid, cell) && self.is_open(cell)
    }

    /// Whether a cell has nothing, and something can be put in it.
    #[inline(always)]
    pub fn is_vacant(&mut self, cell: IVector<N>) -> bool {
        // Most searches for room go through liquid.
        !self.has(Phase::Liquid, cell) && self.phase_at(cell).is_none() && self.is_open(cell)
    }

    /// Goes to a cell's chunk, and returns the cell's index there.
    #[inline(always)]
    fn visit(&mut self, cell: IVector<N>) -> usize {
        let position = ChunkPos::of_cell(cell);
        if (0..N).fold(0, |differing, axis| differing | (position.0[axis] ^ self.position.0[axis])) != 0 {
            self.enter(position);
        }
        Layout::index(cell)
    }

    #[inline(never)]
    fn enter(&mut self, position: ChunkPos<N>) {
        (self.position, self.chunk) = (position, self.grid.chunk(position));
        self.imprint = self.grid.imprint(position);
        self.planes.fill(Band::default());
        for plane in self.chunk.map_or(&[][..], Chunk::planes) {
            self.planes[plane.phase as usize] = plane.band();
        }
        self.is_loaded = self.grid.is_loaded(position);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Random;
    use crate::data::grid::{Bits, Region};

    #[test]
    fn it_answers_as_its_grid_does() {
        let (mut grid, mut random) = (Grid::<3>::infinite(), Random::new(1));
        let cells = Region::new([-4; 3], [4; 3]);
        for chunk in cells.chunks().skip(1) {
            grid.mark_loaded(chunk, true);
            let mut imprint = Bits::default();
            for cell in cells.intersection(&chunk.region()).iter() {
                match random.below(6) as usize {
                    kind @ 0..4 => {
                        let phase = [Phase::Solid, Phase::Powder, Phase::Liquid, Phase::Gas][kind];
                        grid.put(cell, phase, Packed::plain(1 + random.below(3) as u8));
                    }
                    4 => imprint.add_cell(Layout::index(cell)),
                    _ => {}
                }
            }
            grid.set_imprint(chunk, imprint.band());
        }
        let mut accessor = grid.accessor();
        for cell in cells.grown(1).iter() {
            assert_eq!((accessor.phase_at(cell), accessor.packed(cell)), (grid.phase_at(cell), grid.packed(cell)));
            assert_eq!((accessor.can_hold(cell), accessor.is_open(cell)), (grid.can_hold(cell), grid.is_open(cell)));
            assert_eq!(accessor.is_vacant(cell), grid.phase_at(cell).is_none() && grid.is_open(cell));
        }
    }
}
