//! A piece as the solver sees it during one tick.

use std::sync::Arc;

use super::World;
use crate::base::rotation::{self, Rotation};
use crate::base::vector::Vector;
use crate::data::grid::{CellSet, Frame, Region};
use crate::data::id::DebrisId;

use crate::simulation::buoyancy::Buoyancy;
use crate::simulation::piece::{Mass, Movement, Piece, PieceCells, Transform};

/// A reach is this much wider than the way that its body is expected to go, in cells.
pub(super) const LEEWAY: f64 = 1.0;

/// A floating body is in balance within this many cells of where it would be.
const BALANCE: f64 = 0.3;

/// Of two bodies, the one whose role comes first keeps their manifold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// The solver moves it.
    Dynamic,
    /// A path or a physics engine moves it.
    Kinematic,
    /// It stays where it is, unless a touch wakes it first.
    Asleep,
    /// It stays where it is: it is held, or waits for a chunk to load.
    Fixed,
}

/// What the liquid and the powder around a piece do to it in a tick.
pub(crate) struct Immersion<const N: usize> {
    pub id: DebrisId,
    pub buoyancy: Buoyancy<N>,
    /// Whether there is powder near that does not give way to it.
    pub meets_powder: bool,
    /// Its imprint, if it floats.
    pub raft: Option<Arc<CellSet<N>>>,
}

pub(crate) struct Body<const N: usize> {
    pub id: DebrisId,
    pub role: Role,
    pub cells: Arc<PieceCells<N>>,
    /// With that of the liquid and powder which move with it.
    pub mass: Mass<N>,
    /// By how much its speed of fall grows in a tick, and the moment that liquid and powder give it.
    pub gravity: f64,
    pub torque: Vector<3>,
    /// By how much its velocity grows in a tick from the liquid that it holds back.
    pub thrust: Vector<N>,
    pub is_afloat: bool,
    /// Whether it floats, and is too high or too low to stay so unless something holds it.
    pub is_bobbing: bool,
    pub meets_powder: bool,
    pub frame: Frame<N>,
    /// Of its center of mass.
    pub transform: Transform<N>,
    pub velocity: Vector<N>,
    pub angular_velocity: Vector<3>,
    /// How far its cells can be from its center of mass.
    pub radius: f64,
    /// How fast any of them can be.
    pub speed: f64,
    pub squeeze: f64,
    pub has_nearly_rested: bool,
    pub is_in_pile: bool,
    /// Whether it is a dynamic body that [dozes](super::dozing), and is there only for others to lean on.
    pub is_pinned: bool,
    pub is_trembling: bool,
    /// The terrain's cells that it may touch in this tick.
    pub reach: Region<N>,
}

impl<const N: usize> Body<N> {
    /// `None` for a piece that keeps to the grid.
    pub fn of(piece: &Piece<N>, world: &World<N>) -> Option<Self> {
        let is_moving = piece.movement.velocity() != Vector::ZERO || piece.movement.angular_velocity() != Vector::ZERO;
        let (role, rotation, squeeze) = match &piece.movement {
            Movement::Falling(_) => return None,
            // A physics engine says no more of a body that it has put to sleep, so its last velocity stays.
            Movement::Rigid(rigid) if is_moving && rigid.still_ticks < world.flight.rest_ticks => {
                (Role::Kinematic, rigid.transform.rotation, 0.0)
            }
            Movement::Rigid(rigid) => (Role::Fixed, rigid.transform.rotation, 0.0),
            Movement::Tumbling(tumbling) => {
                let role = match (&tumbling.drive, tumbling.island) {
                    (Some(_), _) if is_moving && !piece.waits(world.grid) => Role::Kinematic,
                    (Some(_), _) => Role::Fixed,
                    (None, Some(_)) => Role::Asleep,
                    (None, None) if piece.waits(world.grid) => Role::Fixed,
                    (None, None) => Role::Dynamic,
                };
                (role, tumbling.transform.rotation, tumbling.squeeze)
            }
        };
        Some(Self::new(piece, role, rotation, squeeze, world))
    }

    fn new(piece: &Piece<N>, role: Role, rotation: Rotation, squeeze: f64, world: &World<N>) -> Self {
        let (mass, frame) = (piece.cells.mass(world.materials), piece.movement.frame());
        let radius = piece.cells.radius_about(mass.center);
        let (velocity, angular_velocity) = match role {
            Role::Dynamic | Role::Kinematic => {
                world.flight.limit_tumbling(piece.movement.velocity(), piece.movement.angular_velocity(), radius)
            }
            Role::Asleep | Role::Fixed => (Vector::ZERO, Vector::ZERO),
        };
        let swing = radius * angular_velocity.length();
        let stillness = piece.movement.as_tumbling().map(|tumbling| &tumbling.stillness);
        let mut body = Self {
            id: piece.id,
            role,
            cells: piece.cells.clone(),
            mass,
            gravity: world.flight.tumbling_gravity(),
            torque: Vector::ZERO,
            thrust: Vector::ZERO,
            is_afloat: false,
            is_bobbing: false,
            meets_powder: false,
            frame,
            transform: Transform { position: frame.outer(mass.center), rotation },
            velocity,
            angular_velocity,
            radius,
            speed: velocity.length() + swing,
            squeeze,
            is_trembling: stillness.is_some_and(|it| it.is_trembling(world.flight.rest_ticks)),
            has_nearly_rested: stillness.is_some_and(|it| it.has_nearly_rested(world.flight.rest_ticks)),
            is_in_pile: stillness.is_some_and(|it| it.is_in_pile),
            is_pinned: false,
            reach: Region::EMPTY,
        };
        if let Ok(place) = world.immersions.binary_search_by_key(&piece.id, |it| it.id) {
            body.immerse(&world.immersions[place]);
            // A crumb in a small pool moves the level by a whole cell as it dips, and so has no balance.
            body.is_bobbing &= !stillness.is_some_and(|it| it.has_dithered(world.flight.rest_ticks));
        }
        let (center, way) = (body.transform.position, body.way());
        let [min, max] = frame.outer_box(&piece.cells.grid.region());
        body.reach = Region::around([
            Vector::from_fn(|axis| (min[axis] - swing).max(center[axis] - radius) + way[axis].min(0.0) - LEEWAY),
            Vector::from_fn(|axis| (max[axis] + swing).min(center[axis] + radius) + way[axis].max(0.0) + LEEWAY),
        ]);
        body
    }

    fn immerse(&mut self, Immersion { buoyancy, meets_powder, .. }: &Immersion<N>) {
        let (own, inertia) = (self.mass.mass, buoyancy.inertia(self.mass.mass, self.gravity));
        self.mass.mass = inertia;
        self.mass.inertia = self.mass.inertia * (inertia / own);
        self.torque = buoyancy.moment * self.gravity;
        self.thrust = buoyancy.thrust * (self.gravity / inertia);
        self.gravity *= (own - buoyancy.lift()) / inertia;
        let is_near_balance = (own - buoyancy.lift()).abs() <= (BALANCE * buoyancy.stiffness).max(0.01 * own);
        self.is_afloat = buoyancy.floats(own) || (is_near_balance && buoyancy.displaced > 0.0);
        self.is_bobbing = self.is_afloat && !is_near_balance;
        self.meets_powder = *meets_powder;
    }

    /// Whether the balls around two bodies come near each other in this tick.
    #[inline]
    pub fn may_meet(&self, other: &Self, gravity: f64) -> bool {
        self.comes_near(other, self.velocity - other.velocity, gravity + LEEWAY / 2.0)
    }

    /// Whether those balls come within `margin` of each other, if it goes this way against the other.
    #[inline]
    pub fn comes_near(&self, other: &Self, way: Vector<N>, margin: f64) -> bool {
        let (offset, near) = (self.transform.position - other.transform.position, self.radius + other.radius + margin);
        let share = (-offset.dot(way) / way.length_squared().max(1e-12)).clamp(0.0, 1.0);
        (offset + way * share).length_squared() < near * near
    }

    /// By how much its velocity grows in a tick, if it touches nothing.
    #[inline]
    pub fn acceleration(&self) -> Vector<N> {
        self.thrust - Vector::vertical(self.gravity)
    }

    /// How far its center goes in this tick, at most, if nothing is in the way.
    #[inline]
    pub fn way(&self) -> Vector<N> {
        if self.role == Role::Dynamic { self.velocity + self.acceleration() } else { self.velocity }
    }

    /// Its velocity at a point of the terrain's cell space, as the tick starts.
    #[inline]
    pub fn velocity_at(&self, point: Vector<N>) -> Vector<N> {
        self.velocity + rotation::tangential_velocity(self.angular_velocity, point - self.transform.position)
    }
}
