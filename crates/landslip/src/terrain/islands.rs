//! Finding what has no anchor, and lifting it out of the terrain.

use std::sync::Arc;

use super::{Command, Island, Terrain, TerrainEvent};
use crate::base::error::Result;
use crate::base::vector::Vector;
use crate::data::grid::{CellSet, Grid};
use crate::data::material::Phase;
use crate::data::settings::Motion;
use crate::operations::edit::{Brush, Rule};
use crate::operations::support::{self, Anchors, Structure, Survey};

impl<const N: usize> Terrain<N> {
    /// Counts the terrain's solid cells, the pieces that they form, and those with no anchor.
    #[inline(never)]
    pub fn survey(&self) -> Survey {
        support::survey(self.structure())
    }

    /// Every piece of the terrain that has no anchor, lowest first. One that reaches into a chunk
    /// that is not loaded counts as anchored.
    #[inline(never)]
    pub fn find_unanchored(&self) -> Vec<Island<N>> {
        self.unanchored(&self.anchors)
    }

    /// Like [`find_unanchored`](Self::find_unanchored), by other anchors than the terrain's.
    pub fn find_unanchored_by(&self, anchors: &Anchors<N>) -> Result<Vec<Island<N>>> {
        anchors.validate().map(|()| self.unanchored(anchors))
    }

    /// Sets loose every piece that has no anchor, lowest first. This works whether or not pieces
    /// [come loose by themselves](crate::Settings::detach).
    pub fn extract_unanchored(&mut self) -> Vec<Island<N>> {
        self.apply_infallible(&Command::ExtractUnanchored(None)).islands
    }

    /// Like [`extract_unanchored`](Self::extract_unanchored), by other anchors than the terrain's.
    pub fn extract_unanchored_by(&mut self, anchors: &Anchors<N>) -> Result<Vec<Island<N>>> {
        self.apply(&Command::ExtractUnanchored(Some(anchors.clone()))).map(|outcome| outcome.islands)
    }

    /// Sets loose the destructible solid cells under a shape or a [`Brush`], as if they had been
    /// cut all round. Each joined group of them is an island.
    pub fn loosen(&mut self, brush: impl Into<Brush<N>>) -> Result<Vec<Island<N>>> {
        self.apply(&Command::Loosen(brush.into())).map(|outcome| outcome.islands)
    }

    pub(super) fn run_extract(&mut self, anchors: Option<&Anchors<N>>) -> Result<Vec<Island<N>>> {
        let anchors = anchors.unwrap_or(&self.anchors);
        anchors.validate()?;
        let pieces = support::unanchored(Structure { anchors, ..self.structure() });
        Ok(self.set_loose_now(pieces))
    }

    pub(super) fn run_loosen(&mut self, brush: &Brush<N>) -> Result<Vec<Island<N>>> {
        let (rule, shape) = (brush.rule()?, self.place(&brush.shape)?);
        self.reaching(shape.chunks(), |terrain| {
            let materials = terrain.materials();
            let chosen = crate::operations::query::select(terrain.grid(), &shape, |phase, byte| {
                phase == Phase::Solid && rule.allows(materials, phase, byte)
            });
            let pieces = support::pieces(&terrain.grid().part(&chosen), materials);
            terrain.set_loose_now(pieces)
        })
    }

    pub(super) fn support_is_due(&self) -> bool {
        self.store.cuts.as_ref().is_some_and(|cuts| !cuts.is_empty()) || self.edge.has_due(self.grid())
    }

    /// The support step of a tick.
    pub(super) fn detach_unsupported(&mut self) {
        let is_due = self.support_is_due();
        let Some(cuts) = self.store.cuts.as_mut().filter(|_| is_due) else { return };
        let structure = Structure { grid: &self.store.grid, materials: &self.store.materials, anchors: &self.anchors };
        for cells in support::cut_loose(structure, cuts, &mut self.edge, self.settings.floating) {
            // A whole piece held nothing else, so taking it leaves no cut.
            let grid = self.grid().part(&cells);
            self.store.grid.clear(&cells);
            self.set_loose(cells, grid);
        }
        self.limit_pieces();
    }

    /// Between ticks, the cells that go may have held others, so support is told of them.
    fn set_loose_now(&mut self, pieces: Vec<CellSet<N>>) -> Vec<Island<N>> {
        let islands = pieces.into_iter().map(|cells| {
            let grid = self.grid().part(&cells);
            self.store.transfer(Rule::EVERYTHING, |editor| editor.erase(&cells));
            self.set_loose(cells, grid)
        });
        let islands = islands.collect();
        self.limit_pieces();
        islands
    }

    /// Takes over `grid`, whose `cells` have just left the terrain.
    fn set_loose(&mut self, cells: CellSet<N>, grid: Grid<N>) -> Island<N> {
        let mut island = self.island(cells, &grid);
        match self.settings.motion {
            Motion::Vanish => self.store.removed.merge(&island.tally),
            Motion::Fall | Motion::Rigid => island.debris = self.launch(grid, Vector::ZERO),
        }
        self.coming_events.push(TerrainEvent::Detached(island.clone()));
        island
    }

    fn unanchored(&self, anchors: &Anchors<N>) -> Vec<Island<N>> {
        let pieces = support::unanchored(Structure { anchors, ..self.structure() });
        let grids = pieces.into_iter().map(|cells| (self.grid().part(&cells), cells));
        grids.map(|(grid, cells)| self.island(cells, &grid)).collect()
    }

    fn island(&self, cells: CellSet<N>, grid: &Grid<N>) -> Island<N> {
        let region = grid.region();
        Island {
            tally: grid.tally(),
            region,
            bounds: self.space.bounds(&region),
            debris: Vec::new(),
            cells: Arc::new(cells),
        }
    }
}
