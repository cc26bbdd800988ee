//! Rabbits: they come and go out of sight, wander, and run from the player.

use bevy::prelude::*;
use bevy_landslip::landslip::character::Habitat;
use bevy_landslip::prelude::*;

use super::ghouls::Ghoul;
use super::{Block, Pictures, walks_on};
use crate::options::Mode;

const MOST_RABBITS: usize = 8;

pub fn roam(
    (block, pictures): (Res<Block>, Res<Pictures>),
    terrain: Single<&Landslip2, Without<Backdrop>>,
    player: Single<&Walker2>,
    mut rabbits: Query<(Entity, &mut Roamer2, &mut Sprite), Without<Ghoul>>,
    mut commands: Commands,
) -> Result {
    let threat = player.character.position();
    let size = f64::from(block.size);
    for (entity, mut rabbit, mut sprite) in &mut rabbits {
        let distance = rabbit.mob.character.position().to_vector().distance(threat.to_vector()) / block.size;
        rabbit.behavior = if distance < 4.0 { Behavior::Flee(threat) } else { Behavior::Wander };
        let heading = rabbit.mob.character.velocity()[0];
        sprite.flip_x = heading < 0.0 || (heading == 0.0 && sprite.flip_x);
        if distance > 70.0 {
            commands.entity(entity).despawn();
        }
    }
    let count = rabbits.iter().len();
    if count >= MOST_RABBITS || !terrain.tick_count().is_multiple_of(20) {
        return Ok(());
    }
    let mut settings = CharacterSettings::platformer().scaled(size / 8.0);
    settings.size = [0.8 * size, 0.8 * size];
    settings.jump_height = 2.4 * size;
    settings.blockers = walks_on();
    let mut habitat = Habitat::default();
    let nearest = if count < 3 { 8.0 } else { 30.0 };
    habitat.floors = MaterialFilter::only([MaterialId::GRASS, MaterialId::SAND]);
    if let Some(feet) =
        habitat.find_place(&terrain, &settings, threat, nearest * size..55.0 * size, terrain.tick_count())?
    {
        let mut rabbit = Roamer2::new(settings, terrain.tick_count())?;
        rabbit.mob.settings.speed = 5.0 * size;
        rabbit.mob.settings.max_drop = 4.0 * size;
        rabbit.mob.settings.avoids = rabbit.mob.settings.avoids.with(MaterialId::WATER);
        let sprite =
            Sprite { image: pictures.rabbit.clone(), custom_size: Some(vec2(0.92, 0.8) * block.size), ..default() };
        let place = Transform::from_translation((feet.to_vector() + Vec2::Y * 0.4 * block.size).extend(1.0));
        commands.spawn((rabbit, sprite, place, DespawnOnExit(Mode::Survival)));
    }
    Ok(())
}
