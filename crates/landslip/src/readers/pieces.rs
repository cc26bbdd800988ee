//! Reading debris and dust.

use crate::data::grid::{Bounds, Cell, Grid};
use crate::data::id::DebrisId;
use crate::data::material::Tally;
use crate::operations::paint::Look;
use crate::simulation::piece::{BodyState, Piece, Pose};
use crate::terrain::Terrain;

/// A piece of debris, moving or asleep.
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
        self.state().debris.get(id).map(|piece| DebrisPiece { terrain: self, piece })
    }

    /// Every piece, moving or asleep, oldest first.
    pub fn all_debris(&self) -> impl ExactSizeIterator<Item = DebrisPiece<'_, N>> {
        self.state().debris.iter().map(|piece| DebrisPiece { terrain: self, piece })
    }

    pub(super) fn awake_debris(&self) -> impl Iterator<Item = DebrisPiece<'_, N>> {
        self.state().debris.pieces.iter().map(|piece| DebrisPiece { terrain: self, piece })
    }

    /// Every particle in flight, oldest first.
    pub fn particles(&self) -> impl ExactSizeIterator<Item = Particle<N>> {
        let per_second = self.state().flight().world_speed(1.0);
        self.state().dust.particles.iter().map(move |particle| Particle {
            velocity: (particle.velocity * per_second).into(),
            position: self.space().world(particle.before.lerp(particle.position, self.progress())).into(),
            contents: particle.contents.unpack(),
            look: self.state().painter().look(particle.home, particle.contents),
        })
    }
}

impl<'a, const N: usize> DebrisPiece<'a, N> {
    /// Its handle.
    pub fn id(&self) -> DebrisId {
        self.piece.id
    }

    /// Its cells, at the coordinates that they had when they came loose, in a tight region.
    pub fn grid(&self) -> &'a Grid<N> {
        &self.piece.cells.grid
    }

    /// Its cells by material.
    pub fn tally(&self) -> &'a Tally {
        &self.piece.cells.tally
    }

    /// Its mass.
    pub fn mass(&self) -> f64 {
        self.piece.mass(self.terrain.materials(), self.terrain.space())
    }

    /// Its velocity, in world units a second.
    pub fn velocity(&self) -> [f64; N] {
        let flight = self.terrain.state().flight();
        self.piece.movement.velocity().map(|part| flight.world_speed(part)).into()
    }

    /// Its angular velocity, in radians a second. In 2D that is along z. A spin that is only drawn does not count.
    pub fn spin(&self) -> [f64; 3] {
        (self.piece.movement.angular_velocity() / self.terrain.settings().tick_length).into()
    }

    /// Whether it has come to rest. It is then part of the world, and costs nothing until it is touched or undermined.
    pub fn is_asleep(&self) -> bool {
        self.piece.movement.is_asleep()
    }

    /// Whether it follows a [path](Terrain::drive_debris), or is held at the end of one.
    pub fn is_driven(&self) -> bool {
        self.piece.movement.is_driven()
    }

    /// The box around it in the world after the last tick. A spin that is only drawn does not count.
    pub fn bounds(&self) -> Bounds<N> {
        let [min, max] = self
            .piece
            .movement
            .frame()
            .outer_box(&self.grid().region())
            .map(|corner| self.terrain.space().world(corner));
        Bounds { min: min.into(), max: max.into() }
    }

    /// The point that it turns about, in the cells of its [grid](Self::grid): their mean.
    pub fn pivot_in_cells(&self) -> [f64; N] {
        self.piece.cells.center.into()
    }

    /// Where to draw it. After [`advance`](Terrain::advance) that is between the last two ticks.
    pub fn pose(&self) -> Pose<N> {
        Pose::of(self.piece, self.terrain.progress(), self.terrain.space())
    }

    /// Where it is after its last move.
    pub fn latest_pose(&self) -> Pose<N> {
        Pose::of(self.piece, 1.0, self.terrain.space())
    }

    /// Where it is and how it moves, if it is [rigid](crate::Motion::Rigid).
    pub fn body(&self) -> Option<BodyState<N>> {
        let rigid = self.piece.movement.as_rigid()?;
        Some(BodyState {
            position: self.terrain.space().world(rigid.transform.position).into(),
            rotation: rigid.transform.rotation.to_array(),
            velocity: self.velocity(),
            spin: self.spin(),
            knock: 0.into(),
            is_grounded: rigid.is_grounded,
        })
    }

    /// Whether it is [marked](Terrain::set_persistent) to stay a body.
    pub fn is_persistent(&self) -> bool {
        self.piece.movement.is_persistent()
    }
}

impl<const N: usize> std::fmt::Debug for DebrisPiece<'_, N> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("DebrisPiece");
        fields.field("id", &self.id()).field("grid", self.grid()).field("pose", &self.pose()).finish()
    }
}
