//! One piece of debris: its [cells](PieceCells), and [how it moves](Movement).

mod body_state;
mod cells;
mod falling;
mod footprint;
mod movement;
mod pose;
mod rigid;
mod saved;

use std::sync::Arc;

pub use body_state::BodyState;
pub(crate) use cells::PieceCells;
pub(crate) use falling::Falling;
pub(crate) use movement::Movement;
pub use pose::Pose;
pub(crate) use rigid::Rigid;
use rigid::Transform;
pub(crate) use saved::SavedPiece;

use crate::base::error::Result;
use crate::base::rotation::{self, Rotation};
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{Grid, Region, Space};
use crate::data::id::DebrisId;
use crate::data::material::Materials;
use crate::data::shape::{Placed, Shape};
use crate::operations::support;

#[derive(Clone)]
pub(crate) struct Piece<const N: usize> {
    pub id: DebrisId,
    pub cells: Arc<PieceCells<N>>,
    pub movement: Movement<N>,
}

impl<const N: usize> Piece<N> {
    /// A piece that is where its cells are, and at rest. It gets its id when it is added to the debris.
    pub fn new(cells: Grid<N>) -> Self {
        Self::falling(Arc::new(PieceCells::new(cells)), Falling::new(Vector::ZERO))
    }

    pub fn falling(cells: Arc<PieceCells<N>>, falling: Falling<N>) -> Self {
        Self { id: DebrisId::from_bits(0), cells, movement: Movement::Falling(falling) }
    }

    /// Hands the piece to a physics engine, if it falls by itself so far.
    pub fn make_rigid(&mut self) -> &mut Rigid<N> {
        if let Movement::Falling(falling) = &self.movement {
            let transform = Transform { position: self.center(), rotation: Rotation::IDENTITY };
            let rigid = Rigid::new(self.cells.center, transform, falling.velocity, falling.hardest_knock);
            self.movement = Movement::Rigid(Box::new(rigid));
        }
        match &mut self.movement {
            Movement::Rigid(rigid) => rigid,
            Movement::Falling(_) => unreachable!("the piece has just been made rigid"),
        }
    }

    /// A piece of some of these cells, which go on as they did. It has the same id and origin.
    pub fn part(&self, cells: Grid<N>) -> Self {
        let cells = Arc::new(PieceCells::new(cells));
        let mut movement = self.movement.clone();
        if let Movement::Rigid(rigid) = &mut movement {
            let arm = rigid.frame().outer_vector(cells.center - self.cells.center);
            rigid.velocity += rotation::tangential_velocity(rigid.angular_velocity, arm);
        }
        Self { id: self.id, cells, movement }
    }

    /// The [parts](Self::part) that the piece falls into when only `rest` of its grid is left.
    pub fn remains(&self, rest: &Grid<N>, materials: &Materials) -> Vec<Self> {
        support::pieces(rest, materials).iter().map(|cells| self.part(rest.part(cells))).collect()
    }

    /// Makes a part a body of its own, with its origin at its center.
    pub fn set_apart(&mut self) {
        let position = self.center();
        if let Movement::Rigid(rigid) = &mut self.movement {
            **rigid = rigid.for_part(self.cells.center, position);
        }
    }

    /// The cells of its grid that a shape covers.
    pub fn under(&self, shape: &Shape<N>, terrain: &Space<N>) -> Result<Placed<N>> {
        match &self.movement {
            Movement::Falling(_) => shape.place(&self.space(terrain), &self.cells.grid.region()),
            Movement::Rigid(rigid) => shape.place_in(terrain, &rigid.frame(), &self.cells.grid),
        }
    }

    /// Its center, in the terrain's cell space.
    pub fn center(&self) -> Vector<N> {
        self.cells.center + self.offset()
    }

    /// The box of the terrain's cells that it fills.
    #[inline]
    pub fn region(&self) -> Region<N> {
        match &self.movement {
            Movement::Falling(falling) => self.cells.grid.region().shifted(falling.at),
            Movement::Rigid(rigid) => rigid.frame().outer_region(&self.cells.grid.region()),
        }
    }

    /// Where its own grid would stand in the world, if it were not turned.
    pub fn space(&self, terrain: &Space<N>) -> Space<N> {
        Space { origin: terrain.world(self.offset()), ..*terrain }
    }

    pub fn mass(&self, materials: &Materials, space: &Space<N>) -> f64 {
        self.cells.weight(materials) * space.cell_measure()
    }

    /// Whether it is in, or lies on, a chunk that is not loaded.
    pub fn waits(&self, grid: &Grid<N>) -> bool {
        match &self.movement {
            Movement::Falling(Falling { at, .. }) => {
                !(self.cells.footprint.is_loaded(*at, grid) && self.cells.footprint.is_loaded(*at - IVector::UP, grid))
            }
            Movement::Rigid(_) => !grid.has_loaded(&self.region().grown(1)),
        }
    }

    /// How far its center is from where its grid has that.
    #[inline]
    fn offset(&self) -> Vector<N> {
        match &self.movement {
            Movement::Falling(falling) => falling.offset(),
            Movement::Rigid(rigid) => rigid.frame().outer(self.cells.center) - self.cells.center,
        }
    }
}
