//! What goes between a link and an adapter.

use std::sync::Arc;

use super::{Floater, Layers, Surface};
use crate::data::grid::Bounds;
use crate::data::id::DebrisId;
use crate::data::material::MaterialId;
use crate::simulation::piece::BodyState;

/// Names a body of the physics engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BodyKey {
    /// The body of a piece of debris.
    Debris(DebrisId),
    /// A body of the game's, by the number that the adapter gave it.
    Other(u64),
}

/// A body of the game's that needs ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mover<const N: usize> {
    pub(super) key: BodyKey,
    /// The box around the body's colliders.
    pub bounds: Bounds<N>,
    /// The body's velocity.
    pub velocity: [f64; N],
    /// Whether the engine moves the body. Only such a body is told to wait, or lifted. The default is true.
    pub is_dynamic: bool,
    /// A point well inside the body, by which to tell that it is buried. The default is none.
    pub core: Option<[f64; N]>,
    /// The body's collision groups. It is buried only in what it collides with. The default is all groups.
    pub layers: Layers,
    /// The body's mass. With the default, zero, it strikes and pushes nothing.
    pub mass: f64,
    /// The body's angular velocity, in radians a second. In 2D only z counts. The default is zero.
    pub spin: [f64; 3],
    /// The body as a liquid meets it. With the default, none, it does not float.
    pub floater: Option<Floater<N>>,
    /// The share of the engine's gravity that pulls the body. The default is 1.
    pub gravity_scale: f64,
    /// Whether the engine has put the body to sleep. The default is false.
    pub is_asleep: bool,
}

impl<const N: usize> Mover<N> {
    /// A dynamic body. `number` names it in orders, and has to be the same in each update.
    pub fn new(number: u64, bounds: Bounds<N>, velocity: [f64; N]) -> Self {
        Self {
            key: BodyKey::Other(number),
            bounds,
            velocity,
            is_dynamic: true,
            core: None,
            layers: Layers { member_of: u32::MAX, meets: u32::MAX },
            mass: 0.0,
            spin: [0.0; 3],
            floater: None,
            gravity_scale: 1.0,
            is_asleep: false,
        }
    }
}

/// A point at which a [`Mover`] bore on the ground or on a kinematic piece in the engine's last step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyContact<const N: usize> {
    /// The piece, or `None` for the ground.
    pub debris: Option<DebrisId>,
    /// The point of the world, on the surface of the ground or the piece.
    pub point: [f64; N],
    /// The unit vector out of that surface.
    pub normal: [f64; N],
    /// The impulse along the normal.
    pub impulse: f64,
}

impl<const N: usize> BodyContact<N> {
    /// A contact with these fields.
    pub fn new(debris: Option<DebrisId>, point: [f64; N], normal: [f64; N], impulse: f64) -> Self {
        Self { debris, point, normal, impulse }
    }
}

/// Names a collider of the ground. A link never gives one out twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColliderId(pub(super) u64);

/// A fixed collider: a wall, or the faces of one tile that have the same surface.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroundCollider<const N: usize> {
    /// The point of the world that the shape is measured from.
    pub origin: [f64; N],
    /// The collider's shape, in world units.
    pub shape: GroundShape<N>,
    /// What the collider is like to touch.
    pub surface: Surface,
}

/// The shape of a [`GroundCollider`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum GroundShape<const N: usize> {
    /// An open surface with one side. In 2D it is segments with the cells on their left, which run on
    /// for a cell along the next collider's segments. In 3D it is counter-clockwise triangles with no T-junction.
    #[non_exhaustive]
    Shell {
        /// The corners.
        vertices: Vec<[f32; N]>,
        /// The corners of each segment or triangle.
        indices: Vec<[u32; N]>,
    },
    /// A solid box with these sides, centered on the origin.
    Cuboid([f32; N]),
}

/// The cells of a piece that are of one material.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyPart<const N: usize> {
    /// Boxes that fill the cells exactly.
    pub boxes: Vec<BodyBox<N>>,
    /// The material's [density](crate::MaterialDef::density), held to what `f32` can work with.
    pub density: f64,
    /// What the cells are like to touch.
    pub surface: Surface,
}

/// A box of a [`BodyPart`], in world units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyBox<const N: usize> {
    /// The middle of the box, from the [body's origin](BodyState::position).
    pub center: [f32; N],
    /// The sides of the box.
    pub size: [f32; N],
}

/// What an adapter has to do in its physics engine. Orders are carried out in turn.
///
/// An adapter can pass over a kind of order or of shape that it does not know. It then lacks only what that kind is for:
/// no other order names what such an order has added.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant says what its fields are for")]
pub enum PhysicsOrder<const N: usize> {
    /// Add a fixed collider.
    AddGround(ColliderId, Arc<GroundCollider<N>>),
    /// Remove a fixed collider.
    RemoveGround(ColliderId),
    /// Add a dynamic body with these colliders, and the settings' [damping](crate::physics::PhysicsSettings::spin_damping).
    #[non_exhaustive]
    AddBody { debris: DebrisId, state: BodyState<N>, parts: Vec<BodyPart<N>> },
    /// Give a body these colliders in place of those that it was given before.
    #[non_exhaustive]
    Reshape { debris: DebrisId, parts: Vec<BodyPart<N>> },
    /// Set a body's pose and velocities, and wake it.
    #[non_exhaustive]
    SetBody { debris: DebrisId, state: BodyState<N> },
    /// Remove a body.
    RemoveBody(DebrisId),
    /// Take a body out of the simulation, as it is: its ground is not loaded.
    Wait(BodyKey),
    /// Put a body that waits back into the simulation.
    Resume(BodyKey),
    /// Wake a body: the ground near it has changed.
    Wake(BodyKey),
    /// Move a body by this much and stop it: it is buried.
    #[non_exhaustive]
    Lift { body: BodyKey, by: [f64; N] },
    /// Add a kinematic body with these colliders, for a [tumbling](crate::Motion::Tumble) piece. It is no [`Mover`].
    #[non_exhaustive]
    AddKinematic { debris: DebrisId, state: BodyState<N>, parts: Vec<BodyPart<N>> },
    /// Have a kinematic body go from one pose to another in the next step, so that it carries what lies on it. When it
    /// stops, it gets one more order in which the two are the same.
    #[non_exhaustive]
    MoveKinematic { debris: DebrisId, from: BodyState<N>, to: BodyState<N> },
    /// Remove a kinematic body.
    RemoveKinematic(DebrisId),
    /// Set a body's velocity and its spin, and wake it: what stopped it in the last step has given way.
    #[non_exhaustive]
    SetVelocity { body: BodyKey, velocity: [f64; N], spin: [f64; 3] },
    /// Have a force act on a body's center of mass, and a torque, through the next step alone: it is in a liquid. They must
    /// not keep the body awake.
    #[non_exhaustive]
    Push { body: BodyKey, force: [f64; N], torque: [f64; 3] },
}

/// The cell that a contact is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Touched<const N: usize> {
    /// The cell, in the terrain's grid or else in that of `debris`.
    pub cell: [i32; N],
    /// What the cell is made of.
    pub material: MaterialId,
    /// The piece, or `None` for the terrain.
    pub debris: Option<DebrisId>,
}
