//! Carries out a [`PhysicsLink`]'s orders in Rapier.

use std::collections::BTreeMap;

use landslip::physics::{
    BodyBox, BodyContact, BodyKey, BodyPart, BodyState, ColliderId, Floater, GroundCollider, GroundShape, Layers,
    Mover, PhysicsLink, PhysicsOrder, PhysicsSettings, Surface, Touched,
};
use landslip::{Bounds, DebrisId, Error, Terrain};
use rustc_hash::{FxHashMap, FxHashSet};

use super::rapier::parry::bounding_volume::BoundingVolume;
use super::rapier::prelude::*;
use super::{N, read_turning, rotation, shell, spin};

/// Ground whose normal points up by less than this is a wall.
const LEAST_BEARING: Real = 0.1;

/// One terrain's colliders and debris in a Rapier world, whose coordinates are the terrain's world units.
///
/// It leaves `user_data` to the game, and steps nothing itself.
#[derive(Clone, Debug, Default)]
pub struct TerrainPhysics {
    link: PhysicsLink<N>,
    ground: BTreeMap<ColliderId, ColliderHandle>,
    bodies: BTreeMap<DebrisId, RigidBodyHandle>,
    /// The bodies that show tumbling pieces to the game's own.
    kinematic: BTreeMap<DebrisId, RigidBodyHandle>,
    /// The piece of each body, of either kind.
    pieces: FxHashMap<RigidBodyHandle, DebrisId>,
    /// Every collider that was made for the terrain, with the piece that the collider is part of.
    colliders: FxHashMap<ColliderHandle, Option<DebrisId>>,
    /// The bodies that are disabled until their ground is loaded.
    waiting: FxHashSet<RigidBodyHandle>,
}

/// The parts of a Rapier world. A `&mut PhysicsWorld` converts into them.
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is that of a `PhysicsWorld`")]
pub struct WorldParts<'a> {
    pub bodies: &'a mut RigidBodySet,
    pub colliders: &'a mut ColliderSet,
    pub islands: &'a mut IslandManager,
    pub impulse_joints: &'a mut ImpulseJointSet,
    pub multibody_joints: &'a mut MultibodyJointSet,
    pub soft_bodies: &'a mut SoftBodySet,
    pub narrow_phase: &'a NarrowPhase,
    /// The seconds of the next step, and its gravity.
    step: Option<(Real, Vector)>,
}

/// A [rigid](landslip::Motion::Rigid) piece has got a body, or lost it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are the piece and its body")]
pub enum BodyEvent {
    /// The body is in the world, and joints can be attached to it.
    #[non_exhaustive]
    Added { debris: DebrisId, body: RigidBodyHandle },
    /// The body is gone, with its joints.
    #[non_exhaustive]
    Removed { debris: DebrisId, body: RigidBodyHandle },
}

impl<'a> WorldParts<'a> {
    /// Gathers the parts, for a game that keeps Rapier's sets itself.
    pub fn new(
        bodies: &'a mut RigidBodySet,
        colliders: &'a mut ColliderSet,
        islands: &'a mut IslandManager,
        impulse_joints: &'a mut ImpulseJointSet,
        multibody_joints: &'a mut MultibodyJointSet,
        soft_bodies: &'a mut SoftBodySet,
        narrow_phase: &'a NarrowPhase,
    ) -> Self {
        Self { bodies, colliders, islands, impulse_joints, multibody_joints, soft_bodies, narrow_phase, step: None }
    }

    /// These parts, with what the next step is given. Bodies float only if that is known.
    #[must_use]
    pub fn with_step(self, gravity: Vector, parameters: &IntegrationParameters) -> Self {
        Self { step: Some((parameters.dt, gravity)), ..self }
    }
}

impl<'a> From<&'a mut PhysicsWorld> for WorldParts<'a> {
    fn from(world: &'a mut PhysicsWorld) -> Self {
        let PhysicsWorld {
            bodies,
            colliders,
            islands,
            impulse_joints,
            multibody_joints,
            soft_bodies,
            narrow_phase,
            gravity,
            integration_parameters,
            ..
        } = world;
        Self::new(bodies, colliders, islands, impulse_joints, multibody_joints, soft_bodies, narrow_phase)
            .with_step(*gravity, integration_parameters)
    }
}

impl TerrainPhysics {
    /// An adapter with these settings. It adds nothing to a world until it is [synced](Self::sync).
    pub fn new(settings: PhysicsSettings) -> Self {
        Self { link: PhysicsLink::new(settings), ..Self::default() }
    }

    /// What gets colliders, and when.
    pub fn settings(&self) -> &PhysicsSettings {
        &self.link.settings
    }

    /// The settings, to change.
    pub fn settings_mut(&mut self) -> &mut PhysicsSettings {
        &mut self.link.settings
    }

    /// Brings the colliders and the debris up to date. Call it after the terrain's tick and after adding
    /// or moving bodies, right before the world's step, and always with the same world.
    ///
    /// A dynamic body whose ground is not loaded is disabled until it is. If the game has removed a rigid
    /// piece's body, the piece is removed too. It fails if a setting is wrong.
    pub fn sync<'a>(
        &mut self,
        terrain: &mut Terrain<N>,
        world: impl Into<WorldParts<'a>>,
    ) -> Result<Vec<BodyEvent>, Error> {
        let mut sets = world.into();
        for (&id, _) in self.bodies.iter().filter(|(_, body)| !sets.bodies.contains(**body)) {
            // The game has removed the piece's body. It may have removed the piece too, which is no error.
            let _ = terrain.remove_debris(id);
        }
        self.waiting.retain(|&body| sets.bodies.contains(body));
        self.report_contacts(&sets);
        if let Some((seconds, gravity)) = sets.step {
            self.link.report_step(seconds.into(), (-gravity.y).into());
        }
        let pieces = self.bodies.iter().filter_map(|(&id, &handle)| {
            let body = sets.bodies.get(handle).filter(|body| body.is_enabled() && !body.is_sleeping())?;
            let mut state = state_of(body);
            let own = body.colliders();
            for pair in own.iter().flat_map(|&it| sets.narrow_phase.contact_pairs_with(it)) {
                state.knock += f64::from(pair.total_impulse_magnitude() / body.mass().max(Real::MIN_POSITIVE));
                state.is_grounded |= bears_on_ground(pair, |it| self.colliders.get(&it) == Some(&None));
            }
            Some((id, state))
        });
        let others = sets.bodies.iter().filter(|(handle, body)| {
            !body.is_fixed()
                && !self.pieces.contains_key(handle)
                && (body.is_enabled() || self.waiting.contains(handle))
        });
        let movers = others.filter_map(|(handle, body)| mover(handle, body, sets.colliders));
        let orders = self.link.update(terrain, pieces, movers)?;
        let mut events = Vec::new();
        for order in orders {
            if let Some(event) = self.carry_out(order, &mut sets) {
                events.push(event);
            }
        }
        Ok(events)
    }

    /// Takes all that the adapter has added out of the world, and enables the bodies that were waiting.
    pub fn clear<'a>(&mut self, world: impl Into<WorldParts<'a>>) {
        let ground = self.ground.keys().copied().map(PhysicsOrder::RemoveGround);
        let mut orders: Vec<_> = ground.chain(self.bodies.keys().copied().map(PhysicsOrder::RemoveBody)).collect();
        orders.extend(self.kinematic.keys().copied().map(PhysicsOrder::RemoveKinematic));
        let mut sets = world.into();
        for order in orders {
            self.carry_out(order, &mut sets);
        }
        for &body in &self.waiting {
            if let Some(body) = sets.bodies.get_mut(body) {
                body.set_enabled(true);
            }
        }
        *self = Self::new(self.link.settings.clone());
    }

    /// The dynamic body of a [rigid](landslip::Motion::Rigid) piece.
    pub fn body(&self, piece: DebrisId) -> Option<RigidBodyHandle> {
        self.bodies.get(&piece).copied()
    }

    /// The piece that a body is, whether that is a rigid piece's or the kinematic one of a tumbling piece.
    pub fn debris(&self, body: RigidBodyHandle) -> Option<DebrisId> {
        self.pieces.get(&body).copied()
    }

    /// The colliders of the terrain and its walls.
    pub fn ground(&self) -> impl ExactSizeIterator<Item = ColliderHandle> {
        self.ground.values().copied()
    }

    /// The cell at a point on a collider, or `None` if that is a wall or one of the game's own.
    pub fn touched(&self, terrain: &Terrain<N>, collider: ColliderHandle, point: Vector) -> Option<Touched<N>> {
        self.link.touched(terrain, *self.colliders.get(&collider)?, point.to_array())
    }

    /// The cell at the deepest contact of a pair, if either collider is the terrain's or a piece's.
    pub fn contact(&self, terrain: &Terrain<N>, colliders: &ColliderSet, pair: &ContactPair) -> Option<Touched<N>> {
        if !pair.has_any_active_contact() {
            return None;
        }
        let (manifold, contact) = pair.find_deepest_contact()?;
        let ends = [
            (pair.collider1, manifold.subshape_pos1(), contact.local_p1),
            (pair.collider2, manifold.subshape_pos2(), contact.local_p2),
        ];
        ends.into_iter().find_map(|(collider, part, point)| {
            let point = colliders.get(collider)?.position() * part.map_or(point, |part| part * point);
            self.touched(terrain, collider, point)
        })
    }

    /// Tells the link where the game's own bodies bore on the ground and on tumbling pieces.
    fn report_contacts(&mut self, sets: &WorldParts) {
        let is_games = |handle: &RigidBodyHandle| !self.pieces.contains_key(handle);
        let bodies =
            sets.bodies.iter().filter(|(handle, body)| body.is_dynamic() && !body.is_sleeping() && is_games(handle));
        for (handle, own) in bodies.flat_map(|(handle, body)| body.colliders().iter().map(move |&own| (handle, own))) {
            for pair in sets.narrow_phase.contact_pairs_with(own) {
                let is_first = pair.collider1 != own;
                let other = if is_first { pair.collider1 } else { pair.collider2 };
                let Some((&debris, collider)) = self.colliders.get(&other).zip(sets.colliders.get(other)) else {
                    continue;
                };
                if debris.is_some_and(|id| !self.kinematic.contains_key(&id)) {
                    continue;
                }
                for manifold in pair.solver_manifolds() {
                    let normal = if is_first { manifold.data.normal } else { -manifold.data.normal };
                    let part = if is_first { manifold.subshape_pos1() } else { manifold.subshape_pos2() };
                    for contact in &manifold.points {
                        let point = if is_first { contact.local_p1 } else { contact.local_p2 };
                        let point = collider.position() * part.map_or(point, |part| part * point);
                        let contact = BodyContact::new(debris, wide(point), wide(normal), contact.data.impulse.into());
                        self.link.report_contact(number(handle), contact);
                    }
                }
            }
        }
    }

    fn carry_out(&mut self, order: PhysicsOrder<N>, sets: &mut WorldParts) -> Option<BodyEvent> {
        match order {
            PhysicsOrder::AddGround(id, ground) => {
                let handle = sets.colliders.insert(ground_collider(&ground)?);
                self.colliders.insert(handle, None);
                self.ground.insert(id, handle);
            }
            PhysicsOrder::RemoveGround(id) => {
                let handle = self.ground.remove(&id)?;
                self.remove_collider(handle, sets);
            }
            PhysicsOrder::AddBody { debris: id, state, parts, .. } => {
                let body = sets
                    .bodies
                    .insert(RigidBodyBuilder::dynamic().angular_damping(self.link.settings.spin_damping as Real));
                self.bodies.insert(id, body);
                self.pieces.insert(body, id);
                set_state(&mut sets.bodies[body], &state);
                self.reshape(id, body, parts, sets);
                return Some(BodyEvent::Added { debris: id, body });
            }
            PhysicsOrder::Reshape { debris: id, parts, .. } => self.reshape(id, self.body(id)?, parts, sets)?,
            PhysicsOrder::SetBody { debris: id, state, .. } => set_state(sets.bodies.get_mut(self.body(id)?)?, &state),
            PhysicsOrder::RemoveBody(id) => {
                let body = self.bodies.remove(&id)?;
                self.remove_body(id, body, sets);
                return Some(BodyEvent::Removed { debris: id, body });
            }
            PhysicsOrder::AddKinematic { debris: id, state, parts, .. } => {
                let body = sets.bodies.insert(RigidBodyBuilder::kinematic_position_based().pose(pose(&state)));
                self.kinematic.insert(id, body);
                self.pieces.insert(body, id);
                self.reshape(id, body, parts, sets);
            }
            PhysicsOrder::MoveKinematic { debris: id, to, .. } => {
                sets.bodies.get_mut(*self.kinematic.get(&id)?)?.set_next_kinematic_position(pose(&to));
            }
            PhysicsOrder::RemoveKinematic(id) => {
                let body = self.kinematic.remove(&id)?;
                self.remove_body(id, body, sets);
            }
            PhysicsOrder::SetVelocity { body: key, velocity, spin: angular_velocity, .. } => {
                let body = sets.bodies.get_mut(self.handle(key)?)?;
                body.set_linvel(vector(velocity), true);
                body.set_angvel(spin(angular_velocity), true);
            }
            // Rapier keeps a force until the game resets it, so this is an impulse.
            PhysicsOrder::Push { body: key, force, torque, .. } => {
                let (seconds, body) =
                    (sets.step?.0, sets.bodies.get_mut(self.handle(key)?).filter(|it| it.is_enabled())?);
                body.apply_impulse(vector(force) * seconds, false);
                body.apply_torque_impulse(spin(torque) * seconds, false);
            }
            PhysicsOrder::Wait(key) => {
                let handle = self.handle(key)?;
                sets.bodies.get_mut(handle).filter(|body| body.is_enabled())?.set_enabled(false);
                self.waiting.insert(handle);
            }
            PhysicsOrder::Resume(key) => {
                let body = sets.bodies.get_mut(self.waiting.take(&self.handle(key)?)?)?;
                body.set_enabled(true);
                body.wake_up(true);
            }
            PhysicsOrder::Wake(key) => sets.bodies.get_mut(self.handle(key)?)?.wake_up(true),
            PhysicsOrder::Lift { body: key, by, .. } => {
                let body = sets.bodies.get_mut(self.handle(key)?)?;
                body.set_translation(body.translation() + vector(by), true);
                body.set_vels(RigidBodyVelocity::zero(), true);
            }
            _ => {}
        }
        None
    }

    /// Replaces the colliders of a piece's body. Colliders that the game has added to the body stay.
    fn reshape(
        &mut self,
        id: DebrisId,
        body: RigidBodyHandle,
        parts: Vec<BodyPart<N>>,
        sets: &mut WorldParts,
    ) -> Option<()> {
        let old = sets.bodies.get(body)?.colliders().to_vec();
        for collider in old {
            self.remove_collider(collider, sets);
        }
        for part in parts {
            let boxes = part
                .boxes
                .iter()
                .map(|&BodyBox { center, size }| (Pose::from_translation(center.into()), cuboid(size)));
            let collider = with_surface(ColliderBuilder::compound(boxes.collect()), &part.surface);
            let handle = sets.colliders.insert_with_parent(collider.density(part.density as Real), body, sets.bodies);
            self.colliders.insert(handle, Some(id));
        }
        sets.bodies[body].recompute_mass_properties_from_colliders(sets.colliders);
        Some(())
    }

    fn remove_body(&mut self, id: DebrisId, body: RigidBodyHandle, sets: &mut WorldParts) {
        self.reshape(id, body, Vec::new(), sets);
        self.pieces.remove(&body);
        let WorldParts { bodies, colliders, islands, impulse_joints, multibody_joints, soft_bodies, .. } = sets;
        if bodies.remove(body, islands, colliders, impulse_joints, multibody_joints, soft_bodies, true).is_none() {
            self.colliders.retain(|&collider, _| colliders.contains(collider));
        }
    }

    fn remove_collider(&mut self, collider: ColliderHandle, sets: &mut WorldParts) {
        if self.colliders.remove(&collider).is_some() {
            sets.colliders.remove(collider, sets.islands, sets.bodies, sets.soft_bodies, true);
        }
    }

    fn handle(&self, key: BodyKey) -> Option<RigidBodyHandle> {
        match key {
            BodyKey::Debris(id) => self.body(id),
            BodyKey::Other(number) => Some(RigidBodyHandle::from_raw_parts((number >> 32) as u32, number as u32)),
        }
    }
}

/// What the link knows a body by.
fn number(handle: RigidBodyHandle) -> u64 {
    let (index, generation) = handle.into_raw_parts();
    u64::from(index) << 32 | u64::from(generation)
}

fn pose(state: &BodyState<N>) -> Pose {
    Pose::from_parts(vector(state.position), rotation(state))
}

fn vector(wide: [f64; N]) -> Vector {
    wide.map(|part| part as Real).into()
}

fn wide(vector: Vector) -> [f64; N] {
    vector.to_array().map(f64::from)
}

fn cuboid(size: [f32; N]) -> SharedShape {
    SharedShape::new(Cuboid::new(Vector::from(size) / 2.0))
}

fn with_surface(collider: ColliderBuilder, surface: &Surface) -> ColliderBuilder {
    let [member_of, meets] = [surface.layers.member_of, surface.layers.meets].map(Group::from_bits_retain);
    let groups = InteractionGroups::all().with_memberships(member_of).with_filter(meets);
    collider.friction(surface.friction as Real).restitution(surface.restitution as Real).collision_groups(groups)
}

fn ground_collider(ground: &GroundCollider<N>) -> Option<ColliderBuilder> {
    let collider = match &ground.shape {
        GroundShape::Shell { vertices, indices, .. } => {
            shell(vertices.iter().map(|&it| it.into()).collect(), indices.clone())?
        }
        GroundShape::Cuboid(size) => ColliderBuilder::new(cuboid(*size)),
        _ => return None,
    };
    Some(with_surface(collider, &ground.surface).translation(vector(ground.origin)))
}

fn bears_on_ground(pair: &ContactPair, is_ground: impl Fn(ColliderHandle) -> bool) -> bool {
    let mut ends = [(pair.collider1, 1.0), (pair.collider2, -1.0)].into_iter();
    let Some((_, outward)) = ends.find(|&(collider, _)| is_ground(collider)) else { return false };
    pair.solver_manifolds()
        .iter()
        .any(|it| !it.data.solver_contacts.is_empty() && it.data.normal.y * outward > LEAST_BEARING)
}

fn state_of(body: &RigidBody) -> BodyState<N> {
    let mut state = BodyState::at(wide(body.translation()));
    read_turning(body, &mut state);
    state.velocity = wide(body.linvel());
    state
}

fn set_state(body: &mut RigidBody, state: &BodyState<N>) {
    body.set_position(pose(state), true);
    body.set_linvel(vector(state.velocity), true);
    body.set_angvel(spin(state.spin), true);
}

fn mover(handle: RigidBodyHandle, body: &RigidBody, colliders: &ColliderSet) -> Option<Mover<N>> {
    // A collider's own pose follows its body only in the next step.
    let solid = body.colliders().iter().filter_map(|&it| colliders.get(it)).filter(|it| !it.is_sensor());
    let mut placed = solid.map(|it| (it, it.position_wrt_parent().copied().unwrap_or_default()));
    let boxes = placed.clone().map(|(it, pose)| it.shape().compute_aabb(&(body.position() * pose)));
    let aabb = boxes.reduce(|all, next| all.merged(&next))?;
    let aabb = if body.is_kinematic() {
        aabb.merged(&aabb.translated(body.next_position().translation - body.translation()))
    } else {
        aabb
    };

    let bounds = Bounds { min: wide(aabb.mins), max: wide(aabb.maxs) };
    let mut mover = Mover::new(number(handle), bounds, wide(body.linvel()));
    mover.is_dynamic = body.is_dynamic();
    mover.mass = body.mass().into();
    mover.spin = state_of(body).spin;
    mover.is_asleep = body.is_sleeping();
    mover.gravity_scale = body.gravity_scale().into();
    mover.floater = floater(body, placed.clone());
    if let Some((convex, pose)) = placed.find(|(it, _)| it.shape().is_convex()) {
        mover.core = Some(wide(body.position() * (pose * convex.shape().compute_local_aabb().center())));
        let groups = convex.collision_groups();
        mover.layers = Layers { member_of: groups.memberships.bits(), meets: groups.filter.bits() };
    }
    Some(mover)
}

/// The box that fits a body's colliders, each of which comes with its pose on the body.
fn floater<'a>(body: &RigidBody, colliders: impl Iterator<Item = (&'a Collider, Pose)> + Clone) -> Option<Floater<N>> {
    let boxes = colliders.clone().map(|(it, pose)| it.shape().compute_aabb(&pose));
    let (own, state) = (boxes.reduce(|all, next| all.merged(&next))?, state_of(body));
    let mut floater = Floater::cuboid(wide(body.position() * own.center()), wide(own.extents()), body.mass().into());
    floater.volume = colliders.clone().map(|(it, _)| f64::from(it.volume())).sum();
    floater.is_round = colliders.map(|(it, _)| it.shape().as_ball().is_some()).eq([true]);
    floater.center_of_mass = wide(body.position() * body.local_center_of_mass());
    (floater.rotation, floater.velocity, floater.spin) = (state.rotation, state.velocity, state.spin);
    Some(floater)
}
