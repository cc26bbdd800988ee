//! Saves Survival as it is played.

use std::collections::BTreeMap;
use std::path::Path;

use bevy::prelude::*;
use bevy_landslip::landslip_io::{self, WorldFile};
use bevy_landslip::prelude::*;
use serde::{Deserialize, Serialize};

use super::bag::Bag;
use super::chests::Chests;
use crate::hud::Status;
use crate::options::Mode;

const SECONDS_BETWEEN_SAVES: f32 = 5.0;

/// The game's own part of a save.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// The middle of the player.
    pub position: Option<[f32; 2]>,
    /// How many blocks the player carries, by the names of the materials.
    pub bag: BTreeMap<String, u32>,
    pub chests: Chests,
    pub hour: Option<f32>,
}

#[derive(Resource)]
pub struct Saves {
    file: WorldFile<2>,
    due: Timer,
}

impl Progress {
    pub fn of(game_data: &[u8]) -> Self {
        serde_json::from_slice(game_data).unwrap_or_default()
    }
}

impl Saves {
    /// Opens the file to save to, and gives the world that is in it, if any. A file that does not open is left as it
    /// is.
    pub fn open(path: &Path) -> Result<(Self, Option<landslip_io::SavedWorld<2>>), landslip_io::Error> {
        let (file, world) = match path.exists() {
            true => WorldFile::open(path, &default()).map(|(file, world)| (file, Some(world)))?,
            false => (WorldFile::create(path)?, None),
        };
        Ok((Self { file, due: Timer::from_seconds(SECONDS_BETWEEN_SAVES, TimerMode::Repeating) }, world))
    }
}

pub fn save(
    mut saves: ResMut<Saves>,
    (time, next, exits): (Res<Time<Real>>, Res<NextState<Mode>>, MessageReader<AppExit>),
    (land, chests): (Single<(&Landslip2, &Lighting)>, Res<Chests>),
    player: Single<(&Transform, &Bag)>,
    mut status: ResMut<Status>,
    mut failures: MessageReader<bevy_landslip::TerrainFailed>,
) -> Result {
    if let Some(failure) = failures.read().last() {
        status.0 = failure.error.to_string();
    }
    let is_leaving = !exits.is_empty() || !matches!(*next, NextState::Unchanged);
    if saves.due.tick(time.delta()).just_finished() || is_leaving {
        let ((transform, bag), (terrain, lighting)) = (*player, *land);
        let position = Some(transform.translation.truncate().into());
        let progress = Progress { position, bag: bag.counts(), chests: chests.clone(), hour: Some(lighting.hour) };
        let saved = saves.file.save(terrain, serde_json::to_vec(&progress)?);
        let saved = if is_leaving { saves.file.wait() } else { saved };
        status.0 = saved.as_ref().err().map_or_else(String::new, |error| format!("Not saved: {error}"));
        saved?;
    }
    Ok(())
}
