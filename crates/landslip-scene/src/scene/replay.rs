//! A replay as a scene.

use std::io::Read;
use std::path::Path;

use landslip::save::Opener;
use landslip_net::Replay;

use super::{AnyScene, MAX_TICKS, Scene, walkers};
use crate::error::{Error, Result};

/// A replay may have any name, so it is known by how it starts.
pub(super) fn is_replay(path: &Path) -> bool {
    let mut start = [0; 8];
    // A pipe could not be read a second time.
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && Replay::is_replay(&start)
}

pub(super) fn load(path: &Path) -> Result<AnyScene> {
    let replay = landslip_io::read_with(path, |bytes| Ok(Replay::from_bytes(bytes)))?;
    let replay = replay.map_err(|cause| Error::in_file(path, cause))?;
    match replay.dimensions() {
        2 => open(path, &replay).map(AnyScene::Flat),
        _ => open(path, &replay).map(AnyScene::Deep),
    }
}

fn open<const N: usize>(path: &Path, replay: &Replay) -> Result<Scene<N>> {
    let (terrain, playback) = replay.open(&Opener::new()).map_err(|cause| Error::in_file(path, cause))?;
    Ok(Scene {
        path: path.into(),
        inputs: vec![path.into()],
        world_file: None,
        terrain,
        ticks: replay.tick_count().min(MAX_TICKS),
        cues: Vec::new(),
        walkers: walkers::saved_in(replay.game_data(), path)?,
        light: None,
        game_data: replay.game_data().to_vec(),
        playback: Some(playback),
    })
}
