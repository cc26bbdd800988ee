//! The grains that lie on a piece go where it goes.

use super::{Evicted, Outlets, Stroke};
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{Grid, Layout, Packed};
use crate::data::material::Phase;
use crate::simulation::buoyancy;

/// The columns of grains on one piece, while they are out of the terrain.
#[derive(Default)]
pub(super) struct Riders<const N: usize> {
    /// How many cells the piece has gone. Its turn is left to tip them off.
    step: IVector<N>,
    /// The foremost first, so that none finds its place taken by one behind it.
    grains: Vec<(IVector<N>, Packed)>,
}

impl<const N: usize> Riders<N> {
    pub fn pick_up(grid: &mut Grid<N>, stroke: &Stroke<N>) -> Self {
        let (step, mut grains) = (stroke.step(), Vec::new());
        let Some(start) = stroke.first_imprint.filter(|_| step != IVector::ZERO) else { return Self::default() };
        let mut cells = grid.accessor();
        buoyancy::each_covered_cell(start, grid, Phase::Powder, |bed| {
            let column = (1..Layout::<N>::EDGE).map(|up| bed + IVector::vertical(up));
            grains.extend(column.map_while(|cell| cells.has(Phase::Powder, cell).then(|| (cell, cells.packed(cell)))));
        });
        for &(cell, _) in &grains {
            grid.put(cell, Phase::Powder, Packed::default());
        }
        grains.sort_by_key(|(cell, _)| -(0..N).map(|axis| i64::from(cell[axis]) * i64::from(step[axis])).sum::<i64>());
        Self { step, grains }
    }

    /// A grain evicts the liquid or gas that is in its way. One that cannot go stays behind, or is evicted itself.
    pub fn set_down(self, grid: &mut Grid<N>, Outlets { stroke, vessels }: Outlets<N>, evicted: &mut Vec<Evicted<N>>) {
        let is_free =
            |grid: &Grid<N>, cell| grid.is_open(cell) && grid.phase_at(cell).is_none_or(|it| it > Phase::Powder);
        let strides = self.step.iter().map(|part| part.abs()).max().unwrap_or(0);
        for (cell, contents) in self.grains {
            let mut way = (1..strides).map(|far| {
                cell + (self.step.as_f64() * f64::from(far) / f64::from(strides) + Vector::splat(0.5)).floor()
            });
            let ahead = Some(cell + self.step).filter(|_| !way.any(|cell| grid.phase_at(cell) == Some(Phase::Solid)));
            let mut places = ahead.into_iter().chain([cell]);
            match places.find(|&place| {
                is_free(grid, place)
                    && stroke.keeps_its_side(cell.center(), place.center())
                    && vessels.before(cell.center()) == vessels.after(place.center())
            }) {
                Some(place) => {
                    evicted.extend(Evicted::at(place, grid));
                    grid.put(place, Phase::Powder, contents);
                }
                None => evicted.push(Evicted { cell, phase: Phase::Powder, contents, is_displaced: false }),
            }
        }
    }
}
