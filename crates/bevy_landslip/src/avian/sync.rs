//! Carries out a [`PhysicsLink`](landslip::physics::PhysicsLink)'s orders in Avian.

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::lifecycle::Discard;
use bevy::ecs::system::SystemParam;
use bevy::math::DQuat;
use bevy::prelude::*;
use landslip::physics::{
    BodyBox, BodyContact, BodyKey, BodyPart, BodyState, Floater, GroundShape, Layers, Mover, PhysicsOrder, Surface,
};
use landslip::{Bounds, DebrisId};

use super::backend::avian::dynamics::solver::islands::WakeBody;
use super::backend::avian::math::Vector;
use super::backend::avian::prelude::*;
use super::backend::{N, cuboid, read_turning, shell, turning};
use crate::avian::components::{DebrisBody, DebrisBodyAdded, Ground, KinematicPiece, TerrainColliders};
use crate::error::report;
use crate::sets::LandslipSystems;
use crate::terrain::{Backdrop, Landslip, PartOf, keep_state, retire};

/// Ground whose normal points up by less than this is a wall.
const LEAST_BEARING: f32 = 0.1;

/// What a body had before it was locked in place, to wait for its ground. The body is not disabled
/// instead, as Avian panics on disabling a body whose ground is taken away.
#[derive(Component)]
struct Waiting(Option<LockedAxes>, LinearVelocity, AngularVelocity);

#[derive(SystemParam)]
struct Bodies<'w, 's> {
    all: Query<
        'w,
        's,
        (Entity, &'static RigidBody, &'static RigidBodyColliders, Option<&'static DebrisBody>),
        (Without<RigidBodyDisabled>, Without<KinematicPiece>),
    >,
    awake: Query<'w, 's, (), (Without<Sleeping>, Without<RigidBodyDisabled>, Without<Waiting>)>,
    waiting: Query<'w, 's, &'static Waiting>,
    motions: Query<'w, 's, (&'static Position, &'static Rotation, &'static LinearVelocity, &'static AngularVelocity)>,
    colliders:
        Query<'w, 's, (&'static Collider, &'static ColliderTransform, &'static CollisionLayers), Without<Sensor>>,
    masses: Query<'w, 's, &'static ComputedMass>,
    weights: Query<'w, 's, (&'static ComputedCenterOfMass, Option<&'static GravityScale>)>,
    contacts: Res<'w, ContactGraph>,
}

pub(super) fn plugin(app: &mut App) {
    keep_state::<N, TerrainColliders<N>>(app);
    app.add_observer(clear);
    let systems = (sync, hold, push).chain().run_if(resource_exists::<ContactGraph>).in_set(LandslipSystems::Physics);
    app.add_systems(FixedPostUpdate, systems.before(PhysicsSystems::First));
}

/// Despawns the colliders and bodies of a `TerrainColliders` that is replaced or removed.
fn clear(old: On<Discard, TerrainColliders<N>>, terrains: Query<&TerrainColliders<N>>, mut commands: Commands) {
    let Ok(own) = terrains.get(old.entity) else { return };
    for &entity in own.ground.values().chain(own.bodies.values().chain(own.kinematic.values()).map(|(body, _)| body)) {
        retire(&mut commands, entity);
    }
}

fn sync(
    mut terrains: Query<(Entity, &mut Landslip<N>, &mut TerrainColliders<N>, Has<Backdrop>)>,
    bodies: Bodies,
    (time, gravity): (Res<Time>, Res<Gravity>),
    mut commands: Commands,
) {
    for (entity, mut terrain, own, is_backdrop) in &mut terrains {
        let own = own.into_inner();
        if is_backdrop {
            if !own.colliders.is_empty() || !own.waiting.is_empty() {
                commands.entity(entity).try_insert(TerrainColliders::<N>::new(own.link.settings.clone()));
            }
            continue;
        }
        for (&id, _) in own.bodies.iter().filter(|(_, (body, _))| !bodies.motions.contains(*body)) {
            // The game has despawned the piece's body. It may have removed the piece too, which is no error.
            let _ = terrain.remove_debris(id);
        }
        own.waiting.retain(|&body| bodies.motions.contains(body));
        bodies.report_contacts(own);
        own.link.report_step(time.delta_secs_f64(), (-gravity.0.y).into());
        let pieces = own.bodies.iter().filter_map(|(&id, (body, parts))| {
            let mut state = bodies.state(*body)?;
            let mass = bodies.masses.get(*body).ok()?;
            for pair in parts.iter().flat_map(|&part| bodies.contacts.contact_pairs_with(part)) {
                state.knock += f64::from(pair.total_normal_impulse_magnitude() * mass.inverse()).abs();
                let mut ends = [(pair.collider1, 1.0), (pair.collider2, -1.0)].into_iter();
                let Some((_, outward)) = ends.find(|(it, _)| own.colliders.get(it) == Some(&None)) else { continue };
                state.is_grounded |= pair
                    .manifolds
                    .iter()
                    .any(|it| it.normal.y * outward > LEAST_BEARING && it.total_normal_impulse() > 0.0);
            }
            Some((id, state))
        });
        let others = bodies
            .all
            .iter()
            .filter(|(_, kind, _, piece)| !kind.is_static() && piece.is_none_or(|it| it.terrain != entity));
        let movers = others.filter_map(|(body, kind, colliders, _)| bodies.mover(body, kind, colliders));
        match own.link.update(&mut terrain, pieces, movers) {
            Ok(orders) => {
                for order in orders {
                    carry_out(order, entity, own, time.delta_secs(), &mut commands);
                }
            }
            Err(error) => report(&mut commands, entity, error),
        }
    }
}

/// Holds the bodies that any terrain has told to wait, and no others.
fn hold(
    terrains: Query<&TerrainColliders<N>>,
    held: Query<(Entity, &Waiting)>,
    free: Query<(Option<&LockedAxes>, &LinearVelocity, &AngularVelocity), Without<Waiting>>,
    mut commands: Commands,
) {
    let waiting: EntityHashSet = terrains.iter().flat_map(|own| &own.waiting).copied().collect();
    for &body in &waiting {
        let Ok((locks, velocity, spin)) = free.get(body) else { continue };
        let still = (LockedAxes::ALL_LOCKED, LinearVelocity::ZERO, AngularVelocity::ZERO);
        commands.entity(body).try_insert((Waiting(locks.copied(), *velocity, *spin), still));
    }
    for (body, &Waiting(locks, velocity, spin)) in held.iter().filter(|(body, _)| !waiting.contains(body)) {
        commands.entity(body).try_remove::<Waiting>().try_insert((locks.unwrap_or_default(), velocity, spin));
        commands.queue_silenced(WakeBody(body));
    }
}

/// Applies the forces of liquids. They last for one step, and keep no body awake.
fn push(mut terrains: Query<&mut TerrainColliders<N>>, mut bodies: Query<Forces>) {
    for mut own in &mut terrains {
        for (body, force, torque) in own.pushes.drain(..) {
            let Ok(mut forces) = bodies.get_mut(body) else { continue };
            forces.non_waking().apply_force(vector(force));
            forces.non_waking().apply_torque(angular(torque).0);
        }
    }
}

impl Bodies<'_, '_> {
    fn state(&self, body: Entity) -> Option<BodyState<N>> {
        if !self.awake.contains(body) {
            return None;
        }
        let (position, rotation, velocity, spin) = self.motions.get(body).ok()?;
        let mut state = BodyState::at(position.0);
        read_turning(rotation, spin, &mut state);
        state.velocity = wide(velocity.0);
        Some(state)
    }

    /// Tells the link where the game's own bodies bore on the ground and on tumbling pieces.
    fn report_contacts(&self, own: &mut TerrainColliders<N>) {
        let games = self
            .all
            .iter()
            .filter(|&(body, kind, _, piece)| kind.is_dynamic() && piece.is_none() && self.awake.contains(body));
        for (body, collider) in games.flat_map(|(body, _, colliders, _)| colliders.iter().map(move |it| (body, it))) {
            for pair in self.contacts.contact_pairs_with(collider) {
                let (other, outward) =
                    if pair.collider1 == collider { (pair.collider2, -1.0) } else { (pair.collider1, 1.0) };
                let Some(&debris) = own.colliders.get(&other) else { continue };
                if debris.is_some_and(|id| !own.kinematic.contains_key(&id)) {
                    continue;
                }
                for manifold in &pair.manifolds {
                    let normal = manifold.normal * outward;
                    for contact in &manifold.points {
                        // Avian's point is midway between the two surfaces, which may have been far apart.
                        let point = contact.point + normal * (contact.penetration / 2.0);
                        let contact =
                            BodyContact::new(debris, wide(point), wide(normal), contact.normal_impulse.into());
                        own.link.report_contact(body.to_bits(), contact);
                    }
                }
            }
        }
    }

    fn mover(&self, body: Entity, kind: &RigidBody, colliders: &RigidBodyColliders) -> Option<Mover<N>> {
        let (position, rotation, velocity, _) = self.motions.get(body).ok()?;
        let velocity = self.waiting.get(body).map_or(velocity, |waiting| &waiting.1);
        // A collider's own pose follows its body only in the next step.
        let placed = self.colliders.iter_many(colliders).map(|(collider, offset, layers)| {
            let turned = Rotation::from(Quat::from(*rotation) * Quat::from(offset.rotation));
            (collider, collider.aabb(position.0 + *rotation * offset.translation, turned), layers)
        });
        let placed: Vec<_> = placed.collect();
        let aabb = placed.iter().map(|(_, aabb, _)| *aabb).reduce(ColliderAabb::merged)?;
        let mut mover =
            Mover::new(body.to_bits(), Bounds { min: wide(aabb.min), max: wide(aabb.max) }, wide(velocity.0));
        mover.is_dynamic = kind.is_dynamic();
        mover.mass = self.masses.get(body).map_or(0.0, |mass| mass.value().into());
        mover.spin = self.state(body).map_or([0.0; 3], |state| state.spin);
        if let Some((_, aabb, layers)) = placed.iter().find(|(collider, ..)| collider.shape().is_convex()) {
            mover.core = Some(wide(aabb.center()));
            mover.layers = Layers { member_of: layers.memberships.0, meets: layers.filters.0 };
        }
        mover.is_asleep = !self.awake.contains(body);
        mover.gravity_scale = self.weights.get(body).ok().and_then(|(_, scale)| scale).map_or(1.0, |it| it.0.into());
        mover.floater = self.floater(body, colliders, mover.mass);
        Some(mover)
    }

    /// The box that fits a body's colliders.
    fn floater(&self, body: Entity, colliders: &RigidBodyColliders, mass: f64) -> Option<Floater<N>> {
        let ((position, rotation, velocity, spin), (center, _)) =
            (self.motions.get(body).ok()?, self.weights.get(body).ok()?);
        let colliders = || self.colliders.iter_many(colliders);
        let own = colliders()
            .map(|(it, offset, _)| it.aabb(offset.translation, offset.rotation))
            .reduce(ColliderAabb::merged)?;
        let mut floater = Floater::cuboid(wide(position.0 + *rotation * own.center()), wide(own.size()), mass);
        floater.volume = colliders().map(|(it, ..)| f64::from(it.mass(1.0))).sum();
        floater.is_round = colliders().map(|(it, ..)| it.shape_scaled().as_ball().is_some()).eq([true]);
        floater.center_of_mass = wide(position.0 + *rotation * center.0);
        let mut state = BodyState::at(position.0);
        read_turning(rotation, spin, &mut state);
        (floater.rotation, floater.velocity, floater.spin) = (state.rotation, wide(velocity.0), state.spin);
        Some(floater)
    }
}

fn carry_out(
    order: PhysicsOrder<N>,
    terrain: Entity,
    own: &mut TerrainColliders<N>,
    seconds: f32,
    commands: &mut Commands,
) -> Option<()> {
    let entity = |key| match key {
        BodyKey::Debris(id) => own.bodies.get(&id).map(|(body, _)| *body),
        BodyKey::Other(bits) => Entity::try_from_bits(bits),
    };
    match order {
        PhysicsOrder::AddGround(id, ground) => {
            let collider = match &ground.shape {
                GroundShape::Shell { vertices, indices, .. } => {
                    shell(vertices.iter().map(|&it| it.into()).collect(), indices.clone())?
                }
                GroundShape::Cuboid(size) => cuboid(*size),
                _ => return None,
            };
            let place = Transform::from_translation(crate::vectors::vec3(ground.origin));
            let entity = commands
                .spawn((RigidBody::Static, Ground, collider, place, surface(&ground.surface), PartOf(terrain)))
                .id();
            own.ground.insert(id, entity);
            own.colliders.insert(entity, None);
        }
        PhysicsOrder::RemoveGround(id) => {
            let collider = own.ground.remove(&id)?;
            own.colliders.remove(&collider);
            retire(commands, collider);
        }
        PhysicsOrder::AddBody { debris: id, state, parts, .. } => {
            let piece = DebrisBody { terrain, id };
            let damping = AngularDamping(own.link.settings.spin_damping as f32);
            let body = commands.spawn((RigidBody::Dynamic, damping, motion(&state), piece, PartOf(terrain))).id();
            own.bodies.insert(id, (body, add_parts(id, body, parts, &mut own.colliders, commands)));
            commands.write_message(DebrisBodyAdded { body, debris: piece });
        }
        // Colliders that the game has added to the body stay.
        PhysicsOrder::Reshape { debris: id, parts, .. } => {
            let (body, colliders) = own.bodies.get_mut(&id)?;
            let old = std::mem::replace(colliders, add_parts(id, *body, parts, &mut own.colliders, commands));
            remove_parts(old, &mut own.colliders, commands);
        }
        PhysicsOrder::SetBody { debris: id, state, .. } => {
            commands.get_entity(own.body(id)?).ok()?.try_insert(motion(&state));
        }
        PhysicsOrder::RemoveBody(id) => {
            let (body, colliders) = own.bodies.remove(&id)?;
            remove_parts(colliders, &mut own.colliders, commands);
            retire(commands, body);
        }
        PhysicsOrder::AddKinematic { debris: id, state, parts, .. } => {
            let body = commands.spawn((RigidBody::Kinematic, KinematicPiece, motion(&state), PartOf(terrain))).id();
            own.kinematic.insert(id, (body, add_parts(id, body, parts, &mut own.colliders, commands)));
        }
        PhysicsOrder::MoveKinematic { debris: id, from, to, .. } => {
            commands.get_entity(own.kinematic.get(&id)?.0).ok()?.try_insert(motion(&bound_for(from, &to, seconds)));
        }
        PhysicsOrder::RemoveKinematic(id) => {
            let (body, colliders) = own.kinematic.remove(&id)?;
            remove_parts(colliders, &mut own.colliders, commands);
            retire(commands, body);
        }
        PhysicsOrder::SetVelocity { body: key, velocity, spin, .. } => {
            commands.get_entity(entity(key)?).ok()?.try_insert((LinearVelocity(vector(velocity)), angular(spin)));
        }
        PhysicsOrder::Push { body: key, force, torque, .. } => own.pushes.push((entity(key)?, force, torque)),
        PhysicsOrder::Wait(key) => {
            own.waiting.insert(entity(key)?);
        }
        PhysicsOrder::Resume(key) => {
            own.waiting.remove(&entity(key)?);
        }
        PhysicsOrder::Wake(key) => commands.queue_silenced(WakeBody(entity(key)?)),
        PhysicsOrder::Lift { body: key, by, .. } => {
            let mut body = commands.get_entity(entity(key)?).ok()?;
            body.try_insert((LinearVelocity::ZERO, AngularVelocity::ZERO));
            body.entry::<Position>().and_modify(move |mut position| position.0 += vector(by));
        }
        _ => {}
    }
    Some(())
}

/// Gives a piece's body a collider for each part, and returns those. They are noted among the `known`.
fn add_parts(
    id: DebrisId,
    body: Entity,
    parts: Vec<BodyPart<N>>,
    known: &mut EntityHashMap<Option<DebrisId>>,
    commands: &mut Commands,
) -> Vec<Entity> {
    let mut colliders = Vec::new();
    for part in parts {
        let boxes =
            part.boxes.iter().map(|&BodyBox { center, size }| (Vector::from(center), Rotation::IDENTITY, cuboid(size)));
        let collider =
            (Collider::compound(boxes.collect()), ColliderDensity(part.density as f32), surface(&part.surface));
        colliders.push(commands.spawn((collider, Transform::default(), ChildOf(body))).id());
    }
    known.extend(colliders.iter().map(|&collider| (collider, Some(id))));
    colliders
}

fn remove_parts(colliders: Vec<Entity>, known: &mut EntityHashMap<Option<DebrisId>>, commands: &mut Commands) {
    for collider in colliders {
        known.remove(&collider);
        retire(commands, collider);
    }
}

/// A pose with the velocities that take it to another in some seconds. Avian moves a kinematic body by those alone.
fn bound_for(mut from: BodyState<N>, to: &BodyState<N>, seconds: f32) -> BodyState<N> {
    let per_second = if seconds > 0.0 { 1.0 / f64::from(seconds) } else { 0.0 };
    let turn = DQuat::from_array(to.rotation) * DQuat::from_array(from.rotation).inverse();
    let short_way = if turn.w < 0.0 { -turn } else { turn };
    from.spin = (short_way.to_scaled_axis() * per_second).to_array();
    from.velocity = std::array::from_fn(|axis| (to.position[axis] - from.position[axis]) * per_second);
    from
}

fn angular(wide: [f64; 3]) -> AngularVelocity {
    let mut state = BodyState::at([0.0; N]);
    state.spin = wide;
    turning(&state).1
}

fn vector(wide: [f64; N]) -> Vector {
    wide.map(|part| part as f32).into()
}

fn wide(vector: Vector) -> [f64; N] {
    vector.to_array().map(f64::from)
}

fn surface(Surface { friction, restitution, layers, .. }: &Surface) -> impl Bundle {
    let layers = CollisionLayers::from_bits(layers.member_of, layers.meets);
    (Friction::new(*friction as f32), Restitution::new(*restitution as f32), layers)
}

fn motion(state: &BodyState<N>) -> impl Bundle {
    let (rotation, spin) = turning(state);
    let transform = Transform::from_translation(crate::vectors::vec3(state.position)).with_rotation(rotation.into());
    (transform, Position(vector(state.position)), rotation, LinearVelocity(vector(state.velocity)), spin)
}
