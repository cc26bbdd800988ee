//! Reading many single cells that are near each other.

use super::{Band, Chunk, ChunkPos, Grid, Layout, Packed, Region, kernels};
use crate::base::vector::{IVector, Vector, X, Y, horizontal_axes};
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

    /// True only if the box around two cells is loaded, and has nothing but air and gas, and no piece.
    #[inline(always)]
    pub fn is_clear_between(&mut self, from: IVector<N>, to: IVector<N>) -> bool {
        let min = IVector::<N>::from_fn(|axis| from[axis].min(to[axis]));
        let max = IVector::<N>::from_fn(|axis| from[axis].max(to[axis]) + 1);
        let (chunk, way) = (ChunkPos::of_cell(from), Region::new(min, max));
        if chunk == ChunkPos::of_cell(to) {
            return self.is_clear(chunk, &way.shifted(-chunk.origin()));
        }
        // The box around a very long way has more chunks than the way has cells.
        way.size().iter().all(|&side| side <= 2 * ChunkPos::<N>::EDGE)
            && way.chunks().all(|chunk| self.is_clear(chunk, &chunk.clip(&way)))
    }

    #[inline(always)]
    fn is_clear(&mut self, chunk: ChunkPos<N>, local: &Region<N>) -> bool {
        self.visit(chunk.origin());
        let [solid, powder, liquid, _] = self.planes;
        let (mut first, mut filled) = (Layout::row(Vector(local.min)), 0);
        for _ in local.min[Y]..local.max[Y] {
            for row in first..first + local.depth() {
                let (at, start) = Layout::<N>::word_of_row(row);
                filled |= (solid.word(at) | powder.word(at) | liquid.word(at) | self.imprint.word(at)) >> start;
            }
            first += Layout::<N>::DEPTH;
        }
        self.is_loaded && filled & kernels::span(local.min[X], local.max[X]) == 0
    }

    /// The first cell from `cell` up that may not be liquid outside any piece, or that may not have liquid on all its
    /// sides if those count. It looks no further than the chunk.
    #[inline]
    pub fn up_through_liquid(&mut self, cell: IVector<N>, with_sides: bool) -> IVector<N> {
        let (index, liquid) = (self.visit(cell), self.planes[Phase::Liquid as usize]);
        let is_at_a_side = |axis| Layout::<N>::local(index)[axis] % (Layout::<N>::EDGE - 1) == 0;
        if with_sides && horizontal_axes::<N>().any(is_at_a_side) {
            return cell;
        }
        let is_passed = |&index: &usize| {
            let mut strides = horizontal_axes::<N>().map(Layout::<N>::stride);
            liquid.contains(index)
                && !self.imprint.contains(index)
                && (!with_sides || strides.all(|by| liquid.contains(index - by) & liquid.contains(index + by)))
        };
        let passed = (index..Layout::<N>::CELLS).step_by(Layout::<N>::stride(Y)).take_while(is_passed).count();
        cell + IVector::vertical(passed as i32)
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
        self.planes = Default::default();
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
    use crate::data::grid::Bits;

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
            let other = cell + IVector::from_fn(|_| random.below(3) - 1);
            let is_clear = |cell| grid.is_open(cell) && matches!(grid.phase_at(cell), None | Some(Phase::Gas));
            let way = Region::of_cell(cell).union(&Region::of_cell(other));
            assert_eq!(accessor.is_clear_between(cell, other), way.iter().all(is_clear));
        }
    }
}
