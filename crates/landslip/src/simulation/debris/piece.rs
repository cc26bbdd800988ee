//! One piece in flight.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::rigid::OVERHANG;
use super::{Body, Rigid, Transform};
use crate::base::error::Result;
use crate::base::random::Random;
use crate::base::rotation::{self, Rotation};
use crate::base::vector::{IVector, Vector};
use crate::data::grid::{Frame, Grid, Region, Space};
use crate::data::shape::{Placed, Shape};

/// Names a piece of debris. It is the same on every machine and in every copy of the terrain, and
/// once the piece is gone it names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DebrisId(u64);

impl DebrisId {
    /// The id as a number, to store or send.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The id that [`to_bits`](Self::to_bits) gave.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// A piece further than this from its center to a corner, in cells, turns more slowly in
/// proportion, so that it is not drawn far from where it collides.
const NIMBLE_RADIUS: f64 = 6.0;

/// A piece that falls by itself always fills whole cells, so it collides exactly. It slides between them only in `lag`.
#[derive(Clone)]
pub(crate) struct Piece<const N: usize> {
    pub id: DebrisId,
    pub body: Arc<Body<N>>,
    /// From the cells of its grid to the cells of the terrain that it fills.
    pub at: IVector<N>,
    /// From there to where it is: half a cell either way sideways, and up to a cell upward.
    pub lag: Vector<N>,
    pub velocity: Vector<N>,
    /// For how many more ticks it may slide off steep ground instead of landing. Only fragments do.
    pub slides: u16,
    /// The greatest speed at which it has met the ground.
    pub hardest_knock: f64,
    /// A unit vector, the radians about it each tick, and those so far. They are only drawn.
    pub spin_axis: Vector<3>,
    pub spin: f64,
    pub angle: f64,
    /// The offset and the angle before the last tick.
    pub before: (Vector<N>, f64),
    /// Where it is if a physics engine moves it. Of the rest, only its velocity and its knock then count.
    pub rigid: Option<Box<Rigid<N>>>,
}

impl<const N: usize> Piece<N> {
    pub fn new(body: Arc<Body<N>>) -> Self {
        let still = Vector::ZERO;
        Self {
            id: DebrisId(0),
            body,
            at: IVector::ZERO,
            lag: still,
            velocity: still,
            slides: 0,
            hardest_knock: 0.0,
            spin_axis: Vector([0.0, 0.0, 1.0]),
            spin: 0.0,
            angle: 0.0,
            before: (still, 0.0),
            rigid: None,
        }
    }

    /// Sets it turning at up to `fastest` radians a tick.
    pub fn start_spin(&mut self, fastest: f64, mut random: Random) {
        let radius = Vector(self.body.grid.region().size()).as_f64().length() / 2.0;
        self.spin = fastest * random.signed() * (NIMBLE_RADIUS / radius).min(1.0);
        if N == 3 {
            self.spin_axis = Vector::from_fn(|_| random.signed()).normalized().unwrap_or(self.spin_axis);
        }
    }

    /// One tick of turning. A piece that is held up hardly turns, and one that has met the ground
    /// turns back, so that it does not jump when it lands as it collides.
    pub fn turn(&mut self, gravity: f64) {
        if self.hardest_knock > 0.0 {
            self.angle -= self.angle.clamp(-self.spin.abs(), self.spin.abs());
        } else {
            let (speed, falling_freely) = (self.velocity.length(), 8.0 * gravity);
            self.angle += if speed < falling_freely { self.spin * speed / falling_freely } else { self.spin };
        }
    }

    pub fn make_rigid(&mut self) -> &mut Rigid<N> {
        let (origin, stance) = (self.body.center, Transform { position: self.center(), rotation: Rotation::IDENTITY });
        self.rigid.get_or_insert_with(|| Box::new(Rigid::new(origin, stance, [0.0; 3])))
    }

    pub fn is_persistent(&self) -> bool {
        self.rigid.as_ref().is_some_and(|rigid| rigid.persistent)
    }

    /// Keeps a rigid piece from landing before the physics engine has seen what was done to it.
    pub fn stir(&mut self) {
        self.rigid.iter_mut().for_each(|rigid| rigid.stir());
    }

    /// A piece of some of its cells, which go on as they did.
    pub fn part(&self, body: Body<N>) -> Self {
        let arm = self.frame().outer_vector(body.center - self.body.center);
        let mut part = Self { body: Arc::new(body), ..self.clone() };
        if let Some(rigid) = &self.rigid {
            part.velocity = part.velocity + rotation::tangential_velocity(Vector(rigid.spin), arm);
        }
        part
    }

    /// Makes a part a body of its own, with its origin at its center.
    pub fn set_apart(&mut self) {
        let position = self.center();
        if let Some(rigid) = &mut self.rigid {
            **rigid = Rigid::new(self.body.center, Transform { position, ..rigid.stance }, rigid.spin);
        }
    }

    /// Where its grid stands in the terrain's.
    #[inline]
    pub fn frame(&self) -> Frame<N> {
        self.rigid.as_ref().map_or_else(|| Frame::shifted(self.offset()), |rigid| rigid.frame())
    }

    /// The same, but on whole cells if it falls by itself.
    #[inline]
    pub fn filled_frame(&self) -> Frame<N> {
        self.rigid
            .as_ref()
            .map_or_else(|| Frame::shifted(Vector::from_fn(|axis| self.at[axis].into())), |rigid| rigid.frame())
    }

    /// The cells of its grid that a shape covers.
    pub fn under(&self, shape: &Shape<N>, terrain: &Space<N>) -> Result<Placed<N>> {
        match &self.rigid {
            Some(rigid) => shape.place_in(terrain, &rigid.frame(), &self.body.grid),
            None => shape.place(&self.space(terrain), &self.body.grid.region()),
        }
    }

    /// How far its center is from where its grid has it.
    #[inline]
    pub fn offset(&self) -> Vector<N> {
        match &self.rigid {
            Some(rigid) => rigid.frame().outer(self.body.center) - self.body.center,
            None => Vector::from_fn(|axis| f64::from(self.at[axis]) + self.lag[axis]),
        }
    }

    /// How far it came in the last tick.
    pub fn moved(&self) -> Vector<N> {
        match &self.rigid {
            Some(rigid) => rigid.stance.position - rigid.drawn(0.0).position,
            None => self.offset() - self.before.0,
        }
    }

    /// Its center, in the terrain's cell space.
    pub fn center(&self) -> Vector<N> {
        self.body.center + self.offset()
    }

    /// The box of the terrain's cells that it fills.
    #[inline]
    pub fn region(&self) -> Region<N> {
        match &self.rigid {
            Some(rigid) => rigid.frame().outer_region(&self.body.grid.region()),
            None => self.body.grid.region().shifted(self.at),
        }
    }

    /// Whether cells in this region of its grid would be about its origin, and in or near the valid cells.
    pub fn could_have(&self, cells: &Region<N>) -> bool {
        let is_about = |rigid: &Rigid<N>| Region::of_cell(rigid.origin.floor()).grown(OVERHANG).encloses(cells);
        Region::ALL.grown(OVERHANG).encloses(&cells.shifted(self.at)) && self.rigid.as_deref().is_none_or(is_about)
    }

    /// Where its own grid would stand in the world, if it were not turned.
    pub fn space(&self, terrain: &Space<N>) -> Space<N> {
        Space { origin: terrain.world(self.offset()), ..*terrain }
    }

    /// Whether it is in, or lies on, a chunk that is not loaded.
    pub fn waits(&self, grid: &Grid<N>) -> bool {
        if self.rigid.is_some() {
            return !grid.has_loaded(&self.region().grown(1));
        }
        ![0, -1].into_iter().all(|by| self.body.footprint.is_loaded(self.at + Vector::vertical(by), grid))
    }

    /// Whether it shares a cell with another, if it is moved by `step`.
    #[inline]
    pub fn meets(&self, step: IVector<N>, other: &Self) -> bool {
        self.region().shifted(step).meets(&other.region())
            && self.body.footprint.meets(self.at - other.at + step, &other.body.footprint)
    }
}
