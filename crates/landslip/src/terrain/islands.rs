//! Finding what has no anchor, and lifting it out of the terrain.

use super::{Command, Terrain};
use crate::base::error::Result;
use crate::operations::edit::Brush;
use crate::operations::support::{self, Anchors, Survey};
use crate::simulation::event::Island;

impl<const N: usize> Terrain<N> {
    /// Counts the terrain's solid cells, the pieces that they form, and those with no anchor.
    #[inline(never)]
    pub fn survey(&self) -> Survey {
        support::survey(self.state.structure(self.anchors()))
    }

    /// Every piece of the terrain that has no anchor, lowest first. One that reaches into a chunk
    /// that is not loaded counts as anchored.
    #[inline(never)]
    pub fn find_unanchored(&self) -> Vec<Island<N>> {
        self.unanchored(self.anchors())
    }

    /// Like [`find_unanchored`](Self::find_unanchored), by other anchors than the terrain's.
    pub fn find_unanchored_by(&self, anchors: &Anchors<N>) -> Result<Vec<Island<N>>> {
        anchors.validate()?;
        Ok(self.unanchored(anchors))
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
    /// cut all round. Each joined group of them is an island. Those of a piece at rest are no island: the piece
    /// [splits](crate::TerrainEvent::Split).
    pub fn loosen(&mut self, brush: impl Into<Brush<N>>) -> Result<Vec<Island<N>>> {
        self.apply(&Command::Loosen(brush.into())).map(|outcome| outcome.islands)
    }

    pub(super) fn run_extract(&mut self, anchors: Option<&Anchors<N>>) -> Result<Vec<Island<N>>> {
        let anchors = anchors.unwrap_or(self.anchors());
        anchors.validate()?;
        let groups = support::unanchored(self.state.structure(anchors));
        Ok(self.debris_context().extract(groups))
    }

    pub(super) fn run_loosen(&mut self, brush: &Brush<N>) -> Result<Vec<Island<N>>> {
        let (rule, shape) = (brush.rule()?, self.place(&brush.shape)?);
        self.reaching_pieces(&shape.region, |terrain| {
            let pieces = terrain.pieces_at_rest_under(brush, &shape);
            let islands = terrain.reaching(shape.chunks(), |terrain| terrain.debris_context().loosen(&shape, rule))?;
            terrain.debris_context().loosen_from_pieces(&pieces, &brush.shape, rule);
            Ok(islands)
        })
    }

    fn unanchored(&self, anchors: &Anchors<N>) -> Vec<Island<N>> {
        let groups = support::unanchored(self.state.structure(anchors));
        let grids = groups.into_iter().map(|cells| (self.grid().part(&cells), cells));
        grids.map(|(grid, cells)| Island::new(cells, &grid, self.space())).collect()
    }
}
