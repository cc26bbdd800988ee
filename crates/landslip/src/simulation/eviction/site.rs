//! The cells around one stroke, as bits.

use super::{Stroke, Swept};
use crate::base::vector::IVector;
use crate::data::grid::{Grid, Raster, Region};
use crate::data::material::Phase;

pub(super) struct Site<const N: usize> {
    /// The cells that are neither solid, in a piece, nor outside the terrain.
    pub open: Raster<N>,
    /// The cells of any stroke, and those of this one.
    pub swept: Raster<N>,
    pub own: Raster<N>,
    pub powder: Raster<N>,
    pub liquid: Raster<N>,
    pub gas: Raster<N>,
}

impl<const N: usize> Site<N> {
    #[inline]
    pub fn read(grid: &Grid<N>, region: Region<N>, stroke: &Stroke<N>, all: &Swept<N>) -> Self {
        let blank = || Raster::new(region);
        let mut site =
            Self { open: blank(), swept: blank(), own: blank(), powder: blank(), liquid: blank(), gas: blank() };
        let (Self { open, swept, own, powder, liquid, gas }, walls) = (&mut site, &mut blank());
        for position in region.chunks().filter(|&position| grid.is_loaded(position)) {
            open.add_box(&position.region().intersection(&grid.region()));
            walls.add(position, grid.imprint(position));
            swept.add(position, all.0.get(&position).map(|cells| cells.band()).unwrap_or_default());
            for plane in grid.planes(position) {
                match plane.phase {
                    Phase::Solid => &mut *walls,
                    Phase::Powder => &mut *powder,
                    Phase::Liquid => &mut *liquid,
                    Phase::Gas => &mut *gas,
                }
                .add(position, plane.band());
            }
        }
        for (position, cells) in stroke.cells.bands() {
            own.add(position, cells);
        }
        open.subtract(walls);
        site
    }

    pub fn cells_of(&self, phase: Phase) -> &Raster<N> {
        match phase {
            Phase::Solid | Phase::Powder => &self.powder,
            Phase::Liquid => &self.liquid,
            Phase::Gas => &self.gas,
        }
    }

    /// The open cells whose place a cell of a phase can take: air, and the phases after its own.
    pub fn vacant_for(&self, phase: Phase) -> Raster<N> {
        let mut vacant = self.open.clone();
        for firmer in [Phase::Powder, Phase::Liquid, Phase::Gas].into_iter().filter(|&other| other <= phase) {
            vacant.subtract(self.cells_of(firmer));
        }
        vacant
    }

    /// Notes what a cell holds from here on. `None` is air.
    pub fn note(&mut self, cell: IVector<N>, phase: Option<Phase>) {
        self.powder.set(cell, phase == Some(Phase::Powder));
        self.liquid.set(cell, phase == Some(Phase::Liquid));
        self.gas.set(cell, phase == Some(Phase::Gas));
    }
}
