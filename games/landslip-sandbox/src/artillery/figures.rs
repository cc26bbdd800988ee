//! Draws the tanks, the shells, the blasts and the player's aim.

use bevy::prelude::*;
use bevy_landslip::prelude::*;

use super::Duel;
use super::battle::{FLASH, Tank};
use crate::art;
use crate::hud::{Palette, Status};
use crate::options::Mode;

const TEAMS: [(&str, Color); 4] = [
    ("Gold", Color::srgb(1.0, 0.82, 0.25)),
    ("Red", Color::srgb(0.95, 0.32, 0.28)),
    ("Blue", Color::srgb(0.35, 0.6, 1.0)),
    ("Violet", Color::srgb(0.8, 0.5, 1.0)),
];
/// The ticks of a shell's way that the player is shown.
const FORESIGHT: usize = 48;

/// A sprite that shows whatever needs one in this frame.
#[derive(Component)]
pub struct Figure;

#[derive(Resource)]
pub struct FigureImages {
    tank: Handle<Image>,
    disc: Handle<Image>,
}

impl FromWorld for FigureImages {
    fn from_world(world: &mut World) -> Self {
        let disc = art::image(UVec2::splat(32), |x, y| {
            [255, 255, 255, if uvec2(x, y).as_vec2().distance(Vec2::splat(15.5)) < 16.0 { 255 } else { 0 }]
        });
        Self { tank: world.add_asset(art::figure(art::TANK)), disc: world.add_asset(disc) }
    }
}

fn team(tank: &Tank) -> (&'static str, Color) {
    TEAMS[tank.number as usize % TEAMS.len()]
}

pub fn draw(
    (duel, pictures, palette): (Res<Duel>, Res<FigureImages>, Res<Palette>),
    terrain: Single<&Landslip2, Without<Backdrop>>,
    mut figures: Query<(Entity, &mut Sprite, &mut Transform), With<Figure>>,
    mut status: ResMut<Status>,
    mut commands: Commands,
) {
    let battle = &duel.battle;
    let unit = duel.battle.scale as f32;
    let mut wanted = Vec::new();
    let mut add = |image: &Handle<Image>, color, center: Vec2, size: Vec2, angle| {
        let transform = Transform::from_translation(center.extend(1.0 + wanted.len() as f32 / 1e3));
        let sprite = Sprite { image: image.clone(), color, custom_size: Some(size), ..default() };
        wanted.push((sprite, transform.with_rotation(Quat::from_rotation_z(angle))));
    };
    let plain = &Handle::default();
    let ink = Color::srgb(0.12, 0.12, 0.15);
    for tank in battle.tanks.values().filter(|tank| tank.health > 0.0) {
        let center = tank.center().as_vec2();
        let color = team(tank).1;
        let health = tank.share_of_health() as f32;
        let aim = (Vec2::from(tank.orders.aim.map(f32::from)) - center).normalize_or(Vec2::Y);
        add(plain, ink, center + (vec2(0.0, 3.0) + 6.0 * aim) * unit, vec2(12.0, 2.5) * unit, aim.to_angle());
        add(&pictures.tank, color, center, vec2(18.0, 12.0) * unit, 0.0);
        add(plain, ink, center + vec2(0.0, 20.0) * unit, vec2(24.0, 4.0) * unit, 0.0);
        add(plain, color, center + vec2(11.0 * (health - 1.0), 20.0) * unit, vec2(22.0 * health, 2.0) * unit, 0.0);
    }
    for shell in &battle.shells {
        add(&pictures.disc, ink, shell.position.to_vector(), Vec2::splat(shell.radius as f32 / 4.0), 0.0);
    }
    for &(center, radius, age) in &battle.blasts {
        let left = 1.0 - f32::from(age) / f32::from(FLASH);
        let color = Color::srgba(1.0, 0.5 + 0.45 * left, 0.7 * left, left);
        let size = radius as f32 * (2.4 - left);
        add(&pictures.disc, color, center.to_vector(), Vec2::splat(size), 0.0);
    }
    if palette.chosen < 2
        && let Some(mut shell) = battle.shell_of(&terrain, duel.player, 0.0)
    {
        for tick in 0..FORESIGHT {
            if shell.fly(&terrain).is_some() {
                break;
            }
            if tick % 4 == 0 {
                add(&pictures.disc, Color::WHITE, shell.position.to_vector(), Vec2::splat(3.0 * unit), 0.0);
            }
        }
    }

    let mut wanted = wanted.into_iter();
    for (entity, mut sprite, mut transform) in &mut figures {
        match wanted.next() {
            Some(next) => (*sprite, *transform) = next,
            None => commands.entity(entity).despawn(),
        }
    }
    for figure in wanted {
        commands.spawn((figure, Figure, DespawnOnExit(Mode::Artillery)));
    }

    let score = battle.tanks.iter().map(|(&player, tank)| {
        format!("{}{} lost {}", team(tank).0, if player == duel.player { " (you)" } else { "" }, tank.losses)
    });
    status.0 = Vec::from_iter(score).join("     ");
}
