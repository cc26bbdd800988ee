//! Reading debris and dust.

use super::Terrain;
use crate::data::grid::{Bounds, Cell, Grid, Region};
use crate::data::material::{MaterialFilter, Tally};
use crate::operations::paint::{Look, Picture};
use crate::simulation::debris::{DebrisId, Piece, Pose};

/// A piece of debris in flight.
#[derive(Clone, Copy)]
pub struct DebrisPiece<'a, const N: usize> {
    pub(super) terrain: &'a Terrain<N>,
    pub(crate) piece: &'a Piece<N>,
}

/// One cell of dust in flight.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle<const N: usize> {
    /// Where to draw its center, in the world.
    pub position: [f64; N],
    /// Its velocity, in world units a second.
    pub velocity: [f64; N],
    /// Its material and its own color.
    pub contents: Cell,
    /// How to draw it: as it looked in the terrain.
    pub look: Look,
}

impl<const N: usize> Terrain<N> {
    /// A piece of debris, or `None` if it is gone.
    pub fn debris(&self, id: DebrisId) -> Option<DebrisPiece<'_, N>> {
        self.debris.find(id).map(|place| DebrisPiece { terrain: self, piece: &self.debris.pieces[place] })
    }

    /// Every piece in flight, oldest first.
    pub fn all_debris(&self) -> impl ExactSizeIterator<Item = DebrisPiece<'_, N>> {
        self.debris.pieces.iter().map(|piece| DebrisPiece { terrain: self, piece })
    }

    /// Every particle in flight, oldest first.
    pub fn particles(&self) -> impl ExactSizeIterator<Item = Particle<N>> {
        let per_second = self.flight().world_speed(1.0);
        self.dust.grains.iter().map(move |grain| Particle {
            velocity: (grain.velocity * per_second).0,
            position: self.space.world(grain.before.lerp(grain.position, self.clock.progress)).0,
            contents: grain.contents.unpack(),
            look: self.painter().look(grain.home, grain.contents),
        })
    }

    /// The most cells that a piece falls in a tick.
    pub(crate) fn longest_fall(&self) -> f64 {
        self.flight().terminal_speed
    }

    pub(super) fn mass_of(&self, piece: &Piece<N>) -> f64 {
        piece.body.weight(self.materials()) * self.space.cell_measure()
    }
}

impl<'a, const N: usize> DebrisPiece<'a, N> {
    /// Its handle.
    pub fn id(&self) -> DebrisId {
        self.piece.id
    }

    /// Its cells, at the coordinates that they had when they came loose, in a tight region.
    pub fn grid(&self) -> &'a Grid<N> {
        &self.piece.body.grid
    }

    /// Its cells by material.
    pub fn tally(&self) -> &'a Tally {
        &self.piece.body.materials
    }

    /// Its mass.
    pub fn mass(&self) -> f64 {
        self.terrain.mass_of(self.piece)
    }

    /// Its velocity, in world units a second.
    pub fn velocity(&self) -> [f64; N] {
        let flight = self.terrain.flight();
        self.piece.velocity.map(|part| flight.world_speed(part)).0
    }

    /// The box around it in the world after the last tick. A spin that is only drawn does not count.
    pub fn bounds(&self) -> Bounds<N> {
        let [min, max] =
            self.piece.frame().outer_box(&self.grid().region()).map(|corner| self.terrain.space.world(corner));
        Bounds { min: min.0, max: max.0 }
    }

    /// The point that it turns about, in the cells of its [grid](Self::grid): their mean.
    pub fn pivot_in_cells(&self) -> [f64; N] {
        self.piece.body.center.0
    }

    /// Where to draw it. After [`advance`](Terrain::advance) that is between the last two ticks.
    pub fn pose(&self) -> Pose<N> {
        Pose::of(self.piece, self.terrain.clock.progress, &self.terrain.space)
    }

    /// Where it is after its last move.
    pub fn latest_pose(&self) -> Pose<N> {
        Pose::of(self.piece, 1.0, &self.terrain.space)
    }
}

impl DebrisPiece<'_, 2> {
    /// A picture of its [grid](Self::grid). It fails for a piece whose box is too large to paint.
    pub fn paint(&self) -> crate::base::error::Result<Picture> {
        self.paint_only(self.grid().region(), MaterialFilter::ALL)
    }

    /// A picture of some materials in a region of its grid.
    pub fn paint_only(&self, region: Region<2>, materials: MaterialFilter) -> crate::base::error::Result<Picture> {
        region.validate_bulk().map(|()| self.terrain.painter().paint(self.grid(), region, &materials))
    }
}

impl<const N: usize> std::fmt::Debug for DebrisPiece<'_, N> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("DebrisPiece");
        fields.field("id", &self.id()).field("grid", self.grid()).field("pose", &self.pose()).finish()
    }
}
