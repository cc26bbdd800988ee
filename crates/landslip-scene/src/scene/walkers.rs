//! `[[walker]]`, and keeping walkers in a world file.

use std::path::Path;

use landslip::character::{Character, CharacterSettings, Intent};
use landslip::{Preset, Terrain};

use super::values::{Table, Value};
use crate::error::{Error, Result};

/// What a world file's game data starts with when it is a scene's walkers.
const MARK: &[u8] = b"landslip walkers 1\n";

/// A character that walks one way for the whole run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Walker<const N: usize> {
    /// Where the walker is, and how it moves.
    pub character: Character<N>,
    /// What the walker wants at each step.
    pub intent: Intent<N>,
}

pub(super) fn read<const N: usize>(walker: Table, terrain: &Terrain<N>, preset: Preset) -> Result<Walker<N>> {
    let walker = walker.with_keys(&["position", "size", "velocity", "step_height", "max_slope"])?;
    let mut settings = CharacterSettings::for_terrain(terrain, preset);
    settings.size = walker.optional("size", Value::point)?.unwrap_or(settings.size);
    for (key, number) in [("step_height", &mut settings.step_height), ("max_slope", &mut settings.max_slope)] {
        *number = walker.optional(key, Value::not_negative)?.unwrap_or(*number);
    }
    settings.steps_onto_blocks = walker.get("step_height").is_none();
    // A scene's walker is at its speed at once.
    settings.acceleration = 1e9;
    settings.air_acceleration = 1e9;

    let mut intent = Intent::walk(walker.optional("velocity", Value::point)?.unwrap_or([0.0; N]));
    intent.velocity[1] = 0.0;
    let character =
        Character::new(walker.need("position")?.point::<N>()?, settings).map_err(|cause| walker.error(cause))?;
    character.clone().step(terrain, intent, 1e-6).map_err(|cause| walker.error(cause))?;
    Ok(Walker { character, intent })
}

/// The walkers in the game data of the file at `path`. A game's own data has none.
pub(super) fn saved_in<const N: usize>(game_data: &[u8], path: &Path) -> Result<Vec<Walker<N>>> {
    let Some(json) = game_data.strip_prefix(MARK) else { return Ok(Vec::new()) };
    let saved: Vec<_> = serde_json::from_slice(json)
        .map_err(|cause| Error::in_file(path, format!("its saved walkers cannot be read: {cause}")))?;
    Ok(saved.into_iter().map(|(character, intent)| Walker { character, intent }).collect())
}

/// The game data that keeps a scene's walkers in a world file or a replay. `old` is the scene's
/// [`game_data`](crate::Scene::game_data). If a game wrote `old`, it is returned unchanged, without the walkers.
pub fn game_data_with_walkers<const N: usize>(old: &[u8], walkers: &[Walker<N>]) -> Vec<u8> {
    if walkers.is_empty() || !(old.is_empty() || old.starts_with(MARK)) {
        return old.to_vec();
    }
    let walkers = Vec::from_iter(walkers.iter().map(|walker| (&walker.character, walker.intent)));
    [MARK, &serde_json::to_vec(&walkers).unwrap_or_default()].concat()
}
