//! Liquid gets down between the pieces of a crowd.
//!
//! Pieces that touch are tight on the grid, though no real ones would be. Without this a crowd of crates would pump a pool
//! onto its own top and carry it there, and rubble under water would keep air in its cracks.

use smallvec::SmallVec;

use super::Context;
use crate::base::random::Random;
use crate::base::vector::{IVector, Y};
use crate::data::grid::{Grid, Layout, Packed};
use crate::data::material::Phase;
use crate::simulation::buoyancy;
use crate::simulation::filling::{Filling, Fillings};
use crate::simulation::setup::Purpose;

/// The tallest air that is a crack: over liquid, and over a piece or the ground.
const TALLEST_CRACK: [i32; 2] = [8, 2];
/// Liquid this deep is what the crowd floats on.
const OPEN_WATER: i32 = 6;
/// No more liquid than this on a piece is taken for a pool that the crowd carries.
const DEEPEST_POOL: i32 = 16;

impl<const N: usize> Context<'_, N> {
    /// Tries one column of the liquid that lies on each piece. A cell only ever goes down, so this keeps nothing awake.
    pub(super) fn percolate(&mut self) {
        let (debris, grid) = (&*self.debris, &mut self.store.grid);
        for print in debris.prints.iter().filter(|print| print.is_in_flow && self.setup.settings.flow) {
            let mut wet = SmallVec::<[_; 32]>::new();
            buoyancy::each_covered_cell(&print.cells, grid, Phase::Liquid, |cell| wet.push(cell + IVector::UP));
            if wet.is_empty() {
                continue;
            }
            let mut random = self.setup.random(Purpose::Percolation, self.tick).with(print.id.to_bits());
            let start = wet[random.below(wet.len() as i32) as usize];
            if let Some([source, place]) = way_down(start, grid, random)
                && grid.phase_at(place).is_none()
                && debris.get(print.id).is_some_and(|piece| !piece.movement.is_driven())
                && [start, place].iter().all(|cell| !debris.is_in_a_hollow(cell.center(), None))
            {
                let contents = grid.packed(source);
                grid.put(source, Phase::Liquid, Packed::default());
                grid.put(place, Phase::Liquid, contents);
            }
        }
    }
}

/// The top of the liquid that has the cell `start`, and a place for it: a crack under that, or the lower surface of the
/// liquid that is under the pieces.
fn way_down<const N: usize>(start: IVector<N>, grid: &Grid<N>, random: Random) -> Option<[IVector<N>; 2]> {
    let (mut cells, mut depth) = (Fillings::of(grid), 0);
    for cell in (1..Layout::<N>::EDGE).map(|down| start - IVector::vertical(down)) {
        match cells.at(cell) {
            Filling::Piece => depth = 0,
            Filling::Liquid(_) if depth < OPEN_WATER => depth += 1,
            Filling::Liquid(_) => {
                let over = first_dry(&mut cells, start, IVector::UP, DEEPEST_POOL);
                let source = Some(over - IVector::UP).filter(|_| cells.at(over) == Filling::Air)?;
                return Some([source, surface_near(&mut cells, cell, source[Y] - 1, random)?]);
            }
            Filling::Air if is_crack(&mut cells, cell) => {
                return Some([first_dry(&mut cells, start, IVector::UP, 4 * Layout::<N>::EDGE) - IVector::UP, cell]);
            }
            Filling::Air | Filling::Powder(_) | Filling::Wall => break,
        }
    }
    None
}

fn is_crack<const N: usize>(cells: &mut Fillings<N>, top: IVector<N>) -> bool {
    let mut under = (1..=TALLEST_CRACK[0]).map(|down| (down, cells.at(top - IVector::vertical(down))));
    let floor = under.find(|&(_, it)| it != Filling::Air);
    floor.is_some_and(|(height, floor)| height <= TALLEST_CRACK[1] || matches!(floor, Filling::Liquid(_)))
}

/// Goes some way sideways through the liquid that has a cell, and then up to air that is under a height.
fn surface_near<const N: usize>(
    cells: &mut Fillings<N>,
    start: IVector<N>,
    height: i32,
    mut random: Random,
) -> Option<IVector<N>> {
    let side = random.below(2 * (N as i32 - 1));
    let way = IVector::along(2 * (side / 2) as usize, 2 * (side % 2) - 1);
    let foot = first_dry(cells, start, way, 1 + random.below(Layout::<N>::EDGE)) - way;
    let over = first_dry(cells, foot, IVector::UP, height - foot[Y]);
    (over[Y] < height && cells.at(over) == Filling::Air).then_some(over)
}

/// The first cell from `start` that is not liquid, or the one that is `most` steps away.
fn first_dry<const N: usize>(cells: &mut Fillings<N>, start: IVector<N>, way: IVector<N>, most: i32) -> IVector<N> {
    start + way * (0..most).take_while(|&far| matches!(cells.at(start + way * far), Filling::Liquid(_))).count() as i32
}
