//! `[[walker]]` and `[[mob]]`, and keeping those in a world file.

use std::path::Path;

use landslip::character::{Behavior, Character, CharacterSettings, Intent, Mob, Stepped};
use landslip::{Brush, Preset, Terrain};
use serde::{Deserialize, Serialize};

use super::values::{Table, Value};
use crate::error::{Error, Result};

/// What a world file's game data starts with when it is a scene's walkers.
const MARK: &[u8] = b"landslip walkers 1\n";

/// A character that walks one way for the whole run, or a mob.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Walker<const N: usize> {
    /// Where the walker is, and how it moves.
    pub character: Character<N>,
    /// What the walker wants at each step.
    pub intent: Intent<N>,
    /// For a mob, what steers it in place of `intent`. Its own character is a copy of this one's.
    pub mob: Option<(Mob<N>, Behavior<N>)>,
}

const KEYS: [&str; 4] = ["position", "size", "step_height", "max_slope"];

impl<const N: usize> Walker<N> {
    /// Takes a step, and gives the hole that a mob digs.
    pub(crate) fn step(&mut self, terrain: &Terrain<N>) -> landslip::Result<(Stepped<N>, Option<Brush<N>>)> {
        let seconds = terrain.settings().tick_length;
        let Some((mob, behavior)) = &mut self.mob else {
            return Ok((self.character.step(terrain, self.intent, seconds)?, None));
        };
        mob.character.clone_from(&self.character);
        let step = mob.step(terrain, *behavior, seconds)?;
        self.character.clone_from(&mob.character);
        Ok((step.stepped, step.dig))
    }
}

/// Mobs with different `number`s wander differently.
pub(super) fn read_mob<const N: usize>(
    table: Table,
    terrain: &Terrain<N>,
    preset: Preset,
    number: u64,
) -> Result<Walker<N>> {
    let own = ["chase", "flee", "speed", "jump_height", "max_drop", "dig_power", "flies"];
    let keys = [&KEYS[..], &own].concat();
    let table = table.with_keys(&keys)?;
    let mut settings = settings(&table, terrain, preset)?;
    settings.jump_height = table.optional("jump_height", Value::not_negative)?.unwrap_or(settings.jump_height);
    settings.flies = table.optional("flies", Value::flag)?.unwrap_or(false);
    let behavior = match (table.optional("chase", Value::point)?, table.optional("flee", Value::point)?) {
        (Some(_), Some(_)) => return Err(table.error("a mob has `chase` or `flee`, and not both")),
        (Some(target), None) => Behavior::Chase(target),
        (None, threat) => threat.map_or(Behavior::Wander, Behavior::Flee),
    };
    let character =
        Character::new(table.need("position")?.point::<N>()?, settings).map_err(|cause| table.error(cause))?;
    let mut mob = Mob::new(character.clone(), number);
    for (key, number) in [("speed", &mut mob.settings.speed), ("max_drop", &mut mob.settings.max_drop)] {
        *number = table.optional(key, Value::not_negative)?.unwrap_or(*number);
    }
    mob.settings.dig_power = table.optional("dig_power", Value::not_negative)?;
    let walker = Walker { character, intent: Intent::STILL, mob: Some((mob, behavior)) };
    walker.clone().step(terrain).map_err(|cause| table.error(cause))?;
    Ok(walker)
}

fn settings<const N: usize>(table: &Table, terrain: &Terrain<N>, preset: Preset) -> Result<CharacterSettings<N>> {
    let mut settings = CharacterSettings::for_terrain(terrain, preset);
    settings.size = table.optional("size", Value::point)?.unwrap_or(settings.size);
    for (key, number) in [("step_height", &mut settings.step_height), ("max_slope", &mut settings.max_slope)] {
        *number = table.optional(key, Value::not_negative)?.unwrap_or(*number);
    }
    settings.steps_onto_blocks = table.get("step_height").is_none();
    Ok(settings)
}

pub(super) fn read<const N: usize>(walker: Table, terrain: &Terrain<N>, preset: Preset) -> Result<Walker<N>> {
    let keys = [&KEYS[..], &["velocity"]].concat();
    let walker = walker.with_keys(&keys)?;
    let mut settings = settings(&walker, terrain, preset)?;
    // A scene's walker is at its speed at once.
    settings.acceleration = 1e9;
    settings.air_acceleration = 1e9;

    let mut intent = Intent::walk(walker.optional("velocity", Value::point)?.unwrap_or([0.0; N]));
    intent.velocity[1] = 0.0;
    let character =
        Character::new(walker.need("position")?.point::<N>()?, settings).map_err(|cause| walker.error(cause))?;
    character.clone().step(terrain, intent, 1e-6).map_err(|cause| walker.error(cause))?;
    Ok(Walker { character, intent, mob: None })
}

#[derive(Serialize, Deserialize)]
struct Saved<const N: usize>(Character<N>, Intent<N>, #[serde(default)] Option<(Mob<N>, Behavior<N>)>);

/// The walkers in the game data of the file at `path`. A game's own data has none.
pub(super) fn saved_in<const N: usize>(game_data: &[u8], path: &Path) -> Result<Vec<Walker<N>>> {
    let Some(json) = game_data.strip_prefix(MARK) else { return Ok(Vec::new()) };
    let saved: Vec<Saved<N>> = serde_json::from_slice(json)
        .map_err(|cause| Error::in_file(path, format!("its saved walkers cannot be read: {cause}")))?;
    Ok(saved.into_iter().map(|Saved(character, intent, mob)| Walker { character, intent, mob }).collect())
}

/// The game data that keeps a scene's walkers in a world file or a replay. `old` is the scene's
/// [`game_data`](crate::Scene::game_data). If a game wrote `old`, it is returned unchanged, without the walkers.
pub fn game_data_with_walkers<const N: usize>(old: &[u8], walkers: &[Walker<N>]) -> Vec<u8> {
    if walkers.is_empty() || !(old.is_empty() || old.starts_with(MARK)) {
        return old.to_vec();
    }
    let walkers = Vec::from_iter(walkers.iter().map(|it| Saved(it.character.clone(), it.intent, it.mob.clone())));
    [MARK, &serde_json::to_vec(&walkers).unwrap_or_default()].concat()
}
