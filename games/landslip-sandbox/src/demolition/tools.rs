//! What the player wrecks the town with.

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy_landslip::avian3d::prelude::{
    AngularDamping, Collider, ColliderDensity, LinearVelocity, RigidBody, TransformInterpolation,
};
use bevy_landslip::prelude::*;

use super::Metre;
use crate::controls::Controls;
use crate::hud::{Palette, Slot};
use crate::options::Mode;

const POURED: [MaterialId; 4] = [MaterialId::WATER, MaterialId::SAND, MaterialId::FIRE, MaterialId::STONE];
/// In metres and seconds.
const ROCKET_SPEED: f32 = 45.0;
const BLAST_RADIUS: f32 = 1.9;
const FLASH_SECONDS: f32 = 0.22;
const BULLET_HOLE: f32 = 0.3;
const PADDLING: f32 = 2.5;
/// About how long a raft takes to get up to speed.
const PADDLING_SECONDS: f32 = 0.2;

#[derive(Component)]
pub struct Rocket(Vec3);

#[derive(Component)]
pub struct Flash;

/// The seconds until the entity is despawned.
#[derive(Component)]
pub struct Life(f32);

#[derive(Resource)]
pub struct Looks {
    ball: Handle<Mesh>,
    fire: Handle<StandardMaterial>,
    iron: Handle<StandardMaterial>,
}

impl FromWorld for Looks {
    fn from_world(world: &mut World) -> Self {
        let fire = StandardMaterial {
            base_color: Color::srgba(1.0, 0.72, 0.25, 0.8),
            unlit: true,
            alpha_mode: AlphaMode::Blend,
            ..default()
        };
        let iron = Color::srgb(0.2, 0.21, 0.25);
        Self { ball: world.add_asset(Sphere::new(1.0)), fire: world.add_asset(fire), iron: world.add_asset(iron) }
    }
}

impl Looks {
    fn ball(&self, material: &Handle<StandardMaterial>, center: Vec3, radius: f32, seconds: f32) -> impl Bundle {
        let place = Transform::from_translation(center).with_scale(Vec3::splat(radius));
        (
            Mesh3d(self.ball.clone()),
            MeshMaterial3d(material.clone()),
            place,
            Life(seconds),
            DespawnOnExit(Mode::Demolition),
        )
    }
}

pub fn slots(terrain: &Terrain3) -> Result<Vec<Slot>> {
    let tools = [
        ("rocket", Srgba::rgb(1.0, 0.6, 0.2)),
        ("cutter", Srgba::WHITE),
        ("ball", Srgba::gray(0.3)),
        ("rifle", Srgba::gray(0.6)),
        ("paddle", Srgba::rgb(0.6, 0.42, 0.25)),
    ];
    let tools = tools.map(|(name, color)| Ok(Slot::of_tool(name, color.into())));
    tools.into_iter().chain(POURED.map(|material| Slot::of_material(terrain, material))).collect()
}

pub fn wield(
    (controls, time): (Controls, Res<Time>),
    (palette, metre, looks, pointer): (Res<Palette>, Res<Metre>, Res<Looks>, Res<TerrainPointer3>),
    (mut terrain, player): (Single<&mut Landslip3>, Single<&Walker3>),
    mut commands: Commands,
) -> Result {
    if !controls.presses(MouseButton::Left) {
        return Ok(());
    }
    let Some(ray) = pointer.ray else { return Ok(()) };
    let Metre(metre) = *metre;
    let hand = ray.get_point(metre);
    let is_click = controls.clicks(MouseButton::Left);
    let hit = terrain.cast_ray(ray.origin, *ray.direction, 60.0 * metre, MaterialFilter::FIRM.and_debris())?;
    match (palette.chosen, hit) {
        (0, _) if is_click => {
            commands.spawn((Rocket(*ray.direction), looks.ball(&looks.fire, hand, 0.12 * metre, 6.0), NotShadowCaster));
        }
        (1, Some(hit)) => {
            terrain.carve(Shape::ball(hit.point, 0.6 * metre))?;
        }
        (2, _) if is_click => {
            let body = (
                RigidBody::Dynamic,
                Collider::sphere(1.0),
                ColliderDensity(40.0),
                AngularDamping(1.0),
                TransformInterpolation,
            );
            commands.spawn((
                body,
                LinearVelocity(ray.direction * 20.0 * metre),
                looks.ball(&looks.iron, hand, 0.45 * metre, 30.0),
            ));
        }
        (3, Some(hit)) if is_click => {
            terrain.carve(Brush::new(Shape::ball(hit.point, BULLET_HOLE * metre)).only(MaterialFilter::FIRM))?;
        }
        (4, _) => {
            if let Some(raft) = player.character.floor() {
                paddle(&mut terrain, raft, *ray.direction, metre, time.delta_secs())?;
            }
        }
        (poured @ 5.., Some(hit)) if is_click || POURED[poured - 5] != MaterialId::STONE => {
            let center = hit.point.to_vector() + hit.normal.to_vector() * 0.4 * metre;
            terrain.deposit(Brush::new(Shape::ball(center, 0.6 * metre)).air_only(), POURED[poured - 5])?;
        }
        _ => {}
    }
    Ok(())
}

/// Brings a piece toward the speed of paddling along a heading, if it has water under it.
fn paddle(terrain: &mut Terrain3, raft: DebrisId, heading: Vec3, metre: f32, seconds: f32) -> Result {
    let Some(piece) = terrain.debris(raft) else { return Ok(()) };
    let wanted = heading.with_y(0.0).normalize_or_zero() * PADDLING * metre;
    let change = (wanted - piece.velocity().to_vector()).with_y(0.0) * (seconds / PADDLING_SECONDS).min(1.0);
    let under = piece.pose().position.to_vector().with_y(piece.bounds().min[1] as f32 - metre / 4.0);
    if terrain.submerged_share(Shape::ball(under, metre / 4.0))? > 0.0 {
        terrain.push_debris(raft, change)?;
    }
    Ok(())
}

pub fn fly(
    (time, metre, looks): (Res<Time>, Res<Metre>, Res<Looks>),
    mut terrain: Single<&mut Landslip3>,
    mut rockets: Query<(Entity, &Rocket, &mut Transform)>,
    mut commands: Commands,
) -> Result {
    let way = ROCKET_SPEED * metre.0 * time.delta_secs();
    let radius = BLAST_RADIUS * metre.0;
    for (entity, &Rocket(direction), mut transform) in &mut rockets {
        let hit = terrain.cast_ray(transform.translation, direction, way, MaterialFilter::FIRM.and_debris())?;
        transform.translation += direction * way;
        if let Some(hit) = hit {
            let mut explosion = Explosion::new(hit.point, radius);
            explosion.dust = 0.15;
            explosion.speed = f64::from(5.0 * radius);
            terrain.explode(explosion)?;
            commands.entity(entity).try_despawn();
            commands.spawn((
                Flash,
                looks.ball(&looks.fire, hit.point.to_vector(), radius, FLASH_SECONDS),
                NotShadowCaster,
            ));
        }
    }
    Ok(())
}

pub fn age(
    time: Res<Time>,
    mut things: Query<(Entity, &mut Life, &mut Transform, Has<Flash>)>,
    mut commands: Commands,
) {
    for (entity, mut life, mut transform, is_flash) in &mut things {
        life.0 -= time.delta_secs();
        if life.0 <= 0.0 {
            commands.entity(entity).try_despawn();
        } else if is_flash {
            transform.scale *= life.0 / (life.0 + time.delta_secs() / 2.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paddling_moves_the_raft_and_no_barrel() {
        let mut terrain = crate::demolition::town::build().unwrap();
        (0..300).for_each(|_| terrain.tick());
        let starts: Vec<_> = terrain.all_debris().map(|piece| (piece.id(), piece.pose().position[0])).collect();
        for _ in 0..180 {
            for &(id, _) in &starts {
                paddle(&mut terrain, id, Vec3::X, 4.0, 1.0 / 60.0).unwrap();
            }
            terrain.tick();
        }
        let moved: Vec<_> = starts.iter().map(|&(id, x)| terrain.debris(id).unwrap().pose().position[0] - x).collect();
        assert!(moved[0] > 15.0 && moved[1..] == [0.0; 2], "{moved:?}");
    }
}
