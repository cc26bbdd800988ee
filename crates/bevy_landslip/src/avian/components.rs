//! The components and messages that both Avians share.

use std::collections::BTreeMap;

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::prelude::*;
use landslip::physics::{ColliderId, PhysicsLink, PhysicsSettings, Touched};
use landslip::{DebrisId, Terrain};

/// A terrain's colliders and debris in Avian. A terrain without this component gets the default, unless it is a
/// [`Backdrop`](crate::Backdrop). Tumbling pieces are kinematic bodies while one of the game's is near.
#[derive(Component, Debug, Default)]
pub struct TerrainColliders<const N: usize> {
    pub(crate) link: PhysicsLink<N>,
    pub(super) ground: BTreeMap<ColliderId, Entity>,
    /// Each piece's body, and the colliders that it was given.
    pub(super) bodies: BTreeMap<DebrisId, (Entity, Vec<Entity>)>,
    /// The same for the kinematic bodies that show tumbling pieces to the game's own.
    pub(super) kinematic: BTreeMap<DebrisId, (Entity, Vec<Entity>)>,
    /// Every collider that was made for the terrain, with the piece that the collider is part of.
    pub(super) colliders: EntityHashMap<Option<DebrisId>>,
    pub(super) waiting: EntityHashSet,
    /// The force and the torque of the liquids on some bodies, for the next step.
    pub(super) pushes: Vec<(Entity, [f64; N], [f64; 3])>,
}

/// For `avian2d`.
pub type TerrainColliders2 = TerrainColliders<2>;
/// For `avian3d`.
pub type TerrainColliders3 = TerrainColliders<3>;

/// The dynamic body of a [rigid](landslip::Motion::Rigid) piece, which joints can be attached to. Despawning it removes the piece.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DebrisBody {
    /// The terrain.
    pub terrain: Entity,
    /// The piece.
    pub id: DebrisId,
}

/// A collider of a terrain, or of its walls.
#[derive(Component)]
pub(super) struct Ground;

/// The body that shows a tumbling piece to the game's own.
#[derive(Component)]
pub(super) struct KinematicPiece;

/// A rigid piece has become a body.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DebrisBodyAdded {
    /// The body's entity.
    pub body: Entity,
    /// The terrain and the piece that the body belongs to.
    pub debris: DebrisBody,
}

impl<const N: usize> TerrainColliders<N> {
    /// With settings other than the default.
    pub fn new(settings: PhysicsSettings) -> Self {
        Self { link: PhysicsLink::new(settings), ..default() }
    }

    /// What gets colliders, and when.
    pub fn settings(&self) -> &PhysicsSettings {
        &self.link.settings
    }

    /// The settings, to change.
    pub fn settings_mut(&mut self) -> &mut PhysicsSettings {
        &mut self.link.settings
    }

    /// The dynamic body of a rigid piece.
    pub fn body(&self, piece: DebrisId) -> Option<Entity> {
        self.bodies.get(&piece).map(|(body, _)| *body)
    }

    /// The cell at a point of contact on a collider, or `None` if that is a wall or not this terrain's.
    pub fn touched<T: Into<f64>>(
        &self,
        terrain: &Terrain<N>,
        collider: Entity,
        point: impl Into<[T; N]>,
    ) -> Option<Touched<N>> {
        self.link.touched(terrain, *self.colliders.get(&collider)?, point)
    }
}
