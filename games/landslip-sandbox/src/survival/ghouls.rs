//! Ghouls: they rise in the dark, hunt the player wherever there is a way, and cannot bear the sun.

use bevy::prelude::*;
use bevy_landslip::landslip::character::Habitat;
use bevy_landslip::prelude::*;

use super::hands::REACH;
use super::{Block, Pictures, walks_on};
use crate::controls::Controls;
use crate::hud::Status;
use crate::options::Mode;

const MOST_GHOULS: usize = 3;
/// The luminance below which one may rise, and that of the sky's light at which one is gone.
const DARK: f32 = 0.06;
const SUNLIT: f32 = 0.5;
pub const FULL_HEALTH: u32 = 5;
/// The ticks after a bite in which the player takes no other.
const RESPITE: u64 = 60;

/// The blows that it can still take.
#[derive(Component)]
pub struct Ghoul(u32);

#[derive(Component)]
pub struct Health {
    pub hearts: u32,
    pub bitten_at: u64,
    /// Where the player wakes when no heart is left.
    pub home: Vec2,
}

pub fn rise(
    (block, pictures): (Res<Block>, Res<Pictures>),
    land: Single<(&Landslip2, &TerrainLight2)>,
    player: Single<&Walker2>,
    ghouls: Query<(), With<Ghoul>>,
    mut commands: Commands,
) -> Result {
    let ((terrain, light), size) = (*land, f64::from(block.size));
    if ghouls.iter().len() >= MOST_GHOULS || !terrain.tick_count().is_multiple_of(120) {
        return Ok(());
    }
    let mut settings = CharacterSettings::platformer().scaled(size / 8.0);
    (settings.step_height, settings.blockers) = (1.05 * size, walks_on());
    let (prey, seed) = (player.character.position(), terrain.tick_count());
    let Some(feet) = Habitat::default().find_place(terrain, &settings, prey, 20.0 * size..45.0 * size, seed)? else {
        return Ok(());
    };
    if light.color_at(terrain.world_to_cell(feet)?).luminance() < DARK {
        let mut ghoul = Roamer2::new(settings, seed)?;
        (ghoul.mob.settings.speed, ghoul.mob.settings.max_drop) = (5.0 * size, 20.0 * size);
        // Earth stops it only for a while, and planks and stone for good.
        (ghoul.mob.settings.dig_power, ghoul.mob.settings.dig_time) = (Some(10.0), 3.0);
        let sprite =
            Sprite { image: pictures.ghoul.clone(), custom_size: Some(vec2(1.0, 1.75) * block.size), ..default() };
        let place = Transform::from_translation((feet.to_vector() + Vec2::Y * 0.875 * block.size).extend(1.0));
        commands.spawn((
            (ghoul, Ghoul(3), Lamp::new(Color::srgb(0.12, 0.3, 0.1))),
            sprite,
            place,
            DespawnOnExit(Mode::Survival),
        ));
    }
    Ok(())
}

pub fn hunt(
    (block, mut status): (Res<Block>, ResMut<Status>),
    land: Single<(&Landslip2, &TerrainLight2)>,
    player: Single<(&mut Walker2, &mut Health, &mut Transform)>,
    mut ghouls: Query<(Entity, &mut Roamer2, &mut Sprite), With<Ghoul>>,
    mut commands: Commands,
) -> Result {
    let ((terrain, light), (mut walker, mut health, mut transform)) = (*land, player.into_inner());
    let (prey, tick) = (walker.character.position(), terrain.tick_count());
    for (entity, mut ghoul, mut sprite) in &mut ghouls {
        ghoul.behavior = Behavior::Chase(prey);
        let (feet, heading) = (ghoul.mob.character.position(), ghoul.mob.character.velocity()[0]);
        sprite.flip_x = heading < 0.0 || (heading == 0.0 && sprite.flip_x);
        let away = (prey.to_vector() - feet.to_vector()) / block.size;
        let sky = f32::from(light.at(terrain.world_to_cell(feet)?).sky) / 255.0 * light.daylight().sky[1];
        if away.length() > 65.0 || sky > SUNLIT {
            commands.entity(entity).despawn();
        } else if away.abs().cmplt(vec2(0.8, 1.6)).all() && tick >= health.bitten_at + RESPITE {
            walker.character.set_velocity(vec2(9f32.copysign(away.x), 12.0) * block.size)?;
            (health.hearts, health.bitten_at) = (health.hearts - 1, tick);
            status.0 = format!("Bitten: {} of {FULL_HEALTH} hearts", health.hearts);
            if health.hearts == 0 {
                (health.hearts, transform.translation) = (FULL_HEALTH, health.home.extend(1.0));
                status.0 = "You wake where you began".into();
            }
        }
    }
    Ok(())
}

/// A click on a ghoul within reach knocks it back.
pub fn fend_off(
    controls: Controls,
    (pointer, block): (Res<TerrainPointer2>, Res<Block>),
    player: Single<&Walker2>,
    mut ghouls: Query<(Entity, &mut Roamer2, &mut Ghoul)>,
    mut commands: Commands,
) -> Result {
    let Some(point) = pointer.point.filter(|_| controls.clicks(MouseButton::Left)) else { return Ok(()) };
    for (entity, mut roamer, mut ghoul) in &mut ghouls {
        let center = roamer.mob.character.bounds().center().to_vector();
        let away = center - player.character.bounds().center().to_vector();
        if center.distance(point.to_vector()) < 1.5 * block.size && away.length() < REACH * block.size {
            roamer.mob.character.set_velocity(vec2(12f32.copysign(away.x), 12.0) * block.size)?;
            ghoul.0 -= 1;
            if ghoul.0 == 0 {
                commands.entity(entity).despawn();
            }
        }
    }
    Ok(())
}
