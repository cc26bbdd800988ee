//! One piece of debris: its [cells](PieceCells), and [how it moves](Movement).

mod body_state;
mod cells;
mod falling;
mod footprint;
mod hull;
mod manifold;
mod mass;
mod movement;
mod path;
mod pose;
mod rigid;
mod sampling;
mod saved;
mod stillness;
mod transform;
mod tumbling;

use std::sync::Arc;

pub use body_state::BodyState;
pub(crate) use cells::PieceCells;
pub(crate) use falling::Falling;
pub(crate) use hull::{Draft, Feeler};
pub(crate) use manifold::{ContactPoint, MOST_POINTS, Manifold};
pub(crate) use mass::Mass;
pub(crate) use movement::Movement;
pub use path::Path;
pub use pose::Pose;
pub(crate) use rigid::Rigid;
pub(crate) use saved::{SavedPiece, checked_cells};
pub(crate) use transform::Transform;
pub(crate) use tumbling::Tumbling;

use crate::base::error::Result;
use crate::base::limits;
use crate::base::rotation::{self, Rotation};
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{CellSet, Grid, Region, Space};
use crate::data::id::DebrisId;
use crate::data::material::Materials;
use crate::data::shape::{Placed, Shape};
use crate::operations::support;

/// A piece floats if this share of its weight is lifted.
pub(crate) const AFLOAT: f64 = 0.9;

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

    /// Hands the piece to a physics engine, if that does not have it yet.
    pub fn make_rigid(&mut self) -> &mut Rigid<N> {
        if self.movement.as_rigid().is_none() {
            let knock = if let Movement::Falling(falling) = &self.movement { falling.hardest_knock } else { 0.0 };
            let mut rigid = Rigid::new(self.cells.center, self.transform(), self.movement.velocity(), knock);
            rigid.angular_velocity = self.movement.angular_velocity();
            self.movement = Movement::Rigid(Box::new(rigid));
        }
        match &mut self.movement {
            Movement::Rigid(rigid) => rigid,
            _ => unreachable!("the piece has just been made rigid"),
        }
    }

    /// Hands the piece to the engine's own solver, if that does not have it yet.
    pub fn make_tumbling(&mut self) -> &mut Tumbling<N> {
        if self.movement.as_tumbling().is_none() {
            let (velocity, spin) = (self.movement.velocity(), self.movement.angular_velocity());
            let mut tumbling = Tumbling::new(self.cells.center, self.transform(), velocity, spin);
            tumbling.is_prop = self.movement.is_persistent();
            self.movement = Movement::Tumbling(Box::new(tumbling));
        }
        self.movement.as_tumbling_mut().expect("the piece has just been made to tumble")
    }

    /// Where its center is, and how it is turned. A spin that is only drawn does not count.
    pub fn transform(&self) -> Transform<N> {
        let rotation = match &self.movement {
            Movement::Falling(_) => Rotation::IDENTITY,
            Movement::Rigid(rigid) => rigid.transform.rotation,
            Movement::Tumbling(tumbling) => tumbling.transform.rotation,
        };
        Transform { position: self.center(), rotation }
    }

    /// The same, but on whole cells if the piece keeps to the grid.
    pub fn filled_transform(&self) -> Transform<N> {
        Transform { position: self.movement.filled_frame().outer(self.cells.center), ..self.transform() }
    }

    /// Whether it is floating dust that has not grown into a body. As dust, it stops no character and no game's body.
    pub fn is_flotsam(&self) -> bool {
        self.movement.as_tumbling().is_some_and(|tumbling| tumbling.is_flotsam) && self.cells.count < 1 << N
    }

    /// Whether liquid bore it when it last went to sleep.
    pub fn has_slept_afloat(&self, materials: &Materials) -> bool {
        let is_borne = |lift: f64| lift > 0.0 && lift > AFLOAT * self.cells.weight(materials);
        self.movement.as_tumbling().is_some_and(|tumbling| is_borne(tumbling.lift))
    }

    /// The terrain's cells whose centers are in it.
    pub fn imprint(&self) -> CellSet<N> {
        self.cells.footprint.imprint(&self.movement.filled_frame())
    }

    /// A piece of some of these cells, which go on as they did. It has the same id and origin.
    pub fn part(&self, cells: Grid<N>) -> Self {
        let cells = Arc::new(PieceCells::new(cells));
        let mut movement = self.movement.clone();
        match &mut movement {
            Movement::Falling(_) => {}
            Movement::Rigid(rigid) => {
                let arm = rigid.frame().outer_vector(cells.center - self.cells.center);
                rigid.velocity += rotation::tangential_velocity(rigid.angular_velocity, arm);
            }
            Movement::Tumbling(tumbling) => tumbling.move_origin(cells.center),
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
        match &mut self.movement {
            Movement::Falling(_) => {}
            Movement::Rigid(rigid) => **rigid = rigid.for_part(self.cells.center, position),
            Movement::Tumbling(tumbling) => **tumbling = tumbling.for_part(),
        }
    }

    /// The cells of its grid that a shape covers.
    pub fn under(&self, shape: &Shape<N>, terrain: &Space<N>) -> Result<Placed<N>> {
        match &self.movement {
            Movement::Falling(_) => shape.place(&self.space(terrain), &self.cells.grid.region()),
            turned => shape.place_in(terrain, &turned.frame(), &self.cells.grid),
        }
    }

    /// Its center, in the terrain's cell space.
    pub fn center(&self) -> Vector<N> {
        self.cells.center + self.offset()
    }

    /// Its velocity at a point of the terrain's cell space.
    pub fn velocity_at(&self, point: Vector<N>) -> Vector<N> {
        match self.movement.as_tumbling() {
            Some(tumbling) => tumbling.velocity_at(point),
            None => {
                self.movement.velocity()
                    + rotation::tangential_velocity(self.movement.angular_velocity(), point - self.center())
            }
        }
    }

    /// The box of the terrain's cells that it fills.
    #[inline]
    pub fn region(&self) -> Region<N> {
        match &self.movement {
            Movement::Falling(falling) => self.cells.grid.region().shifted(falling.at),
            turned => turned.frame().outer_region(&self.cells.grid.region()),
        }
    }

    /// The corners of a box around its [region](Self::region), for less than that costs.
    #[inline]
    pub fn rough_box(&self) -> [Vector<N>; 2] {
        let Some(tumbling) = self.movement.as_tumbling() else {
            let Region { min, max } = self.region();
            return [Vector(min).as_f64(), Vector(max).as_f64()];
        };
        let cells = self.cells.grid.region();
        let side = |axis: usize, end: [i32; N]| (f64::from(end[axis]) - tumbling.origin[axis]).abs();
        let extent = (0..N).map(|axis| side(axis, cells.min).max(side(axis, cells.max))).sum::<f64>() + 1.0;
        [tumbling.transform.position - Vector::splat(extent), tumbling.transform.position + Vector::splat(extent)]
    }

    /// Whether its [region](Self::region) meets another. It is quick to tell that a far one does not.
    #[inline]
    pub fn meets(&self, region: &Region<N>) -> bool {
        let [min, max] = self.rough_box();
        let is_near = |axis: usize| (min[axis] < region.max[axis].into()) & (max[axis] > region.min[axis].into());
        (0..N).fold(true, |all, axis| all & is_near(axis)) && self.region().meets(region)
    }

    /// Where its own grid would stand in the world, if it were not turned.
    pub fn space(&self, terrain: &Space<N>) -> Space<N> {
        Space { origin: terrain.world(self.offset()), ..*terrain }
    }

    pub fn mass(&self, materials: &Materials, space: &Space<N>) -> f64 {
        self.cells.weight(materials) * space.cell_measure()
    }

    /// Whether it is in, lies on, or is about to tumble into a chunk that is not loaded.
    pub fn waits(&self, grid: &Grid<N>) -> bool {
        match &self.movement {
            Movement::Falling(Falling { at, .. }) => {
                !(self.cells.footprint.is_loaded(*at, grid) && self.cells.footprint.is_loaded(*at - IVector::UP, grid))
            }
            Movement::Rigid(_) => !grid.has_loaded(&self.region().grown(1)),
            Movement::Tumbling(_) if !grid.is_infinite() => false,
            Movement::Tumbling(tumbling) => {
                let way = tumbling.velocity.map(|part| part.clamp(-limits::CELLS_PER_TICK, limits::CELLS_PER_TICK));
                let here = self.region().grown(2);
                !grid.has_loaded(&here.union(&here.shifted(way.floor())))
            }
        }
    }

    /// How far its center is from where its grid has that.
    #[inline]
    fn offset(&self) -> Vector<N> {
        match &self.movement {
            Movement::Falling(falling) => falling.offset(),
            turned => turned.frame().outer(self.cells.center) - self.cells.center,
        }
    }
}
