//! The player's own file, and a scene's events.

use std::collections::VecDeque;
use std::path::Path;

use bevy::prelude::*;
use bevy_landslip::prelude::*;
use bevy_landslip::{Landslip, avian2d, avian3d};
use landslip_scene::{AnyScene, Cue, Scene};

use crate::options::Mode;

/// The file that was named on the command line. Each visit to its game starts from it afresh.
#[derive(Resource)]
pub struct Opened(Option<AnyScene>);

/// What is still to happen in a terrain's scene, and the tick that the scene started at.
#[derive(Component)]
pub struct Script<const N: usize>(VecDeque<Cue<N>>, u64);

impl Opened {
    pub fn read(path: Option<&Path>) -> Result<Self, landslip_scene::Error> {
        let mut scene = path.map(AnyScene::load).transpose()?;
        // A map comes with a barrage, which is left to the player.
        let is_scene = path.and_then(Path::extension).is_some_and(|it| it.eq_ignore_ascii_case("toml"));
        match &mut scene {
            Some(AnyScene::Flat(map)) if !is_scene => map.cues.clear(),
            Some(AnyScene::Deep(map)) if !is_scene => map.cues.clear(),
            _ => {}
        }
        Ok(Self(scene))
    }

    pub fn was_read_from(&self, path: &Path) -> bool {
        let inputs = match &self.0 {
            Some(AnyScene::Flat(scene)) => &scene.inputs,
            Some(AnyScene::Deep(scene)) => &scene.inputs,
            None => return false,
        };
        inputs.iter().any(|input| same_file::is_same_file(input, path).unwrap_or(false))
    }

    pub fn mode(&self) -> Option<Mode> {
        self.0.as_ref().map(|scene| match scene {
            AnyScene::Flat(scene) if scene.terrain.generator().is_some() => Mode::Survival,
            AnyScene::Flat(_) => Mode::Artillery,
            AnyScene::Deep(_) => Mode::Demolition,
        })
    }

    pub fn scene_2d(&self, mode: Mode) -> Option<Scene<2>> {
        let Some(AnyScene::Flat(scene)) = &self.0 else { return None };
        (self.mode() == Some(mode)).then(|| scene.clone())
    }

    pub fn scene_3d(&self) -> Option<Scene<3>> {
        let Some(AnyScene::Deep(scene)) = &self.0 else { return None };
        Some(scene.clone())
    }
}

/// A scene's terrain, which plays its events. The player is its only viewer.
pub fn staged<const N: usize>(Scene { mut terrain, mut cues, .. }: Scene<N>) -> (Landslip<N>, Script<N>) {
    cues.retain(|cue| !matches!(cue.command, bevy_landslip::landslip::Command::SetViewer { .. }));
    for (id, _) in Vec::from_iter(terrain.viewers()) {
        terrain.remove_viewer(id);
    }
    let script = Script(cues.into(), terrain.tick_count());
    (Landslip(terrain), script)
}

/// Makes both Avians agree with a terrain, of which this many units are a metre.
pub fn match_physics<const N: usize>(terrain: &Terrain<N>, metre: f32, commands: &mut Commands) {
    let gravity = terrain.settings().gravity as f32;
    commands.insert_resource(avian2d::prelude::Gravity(Vec2::NEG_Y * gravity));
    commands.insert_resource(avian3d::prelude::Gravity(Vec3::NEG_Y * gravity));
    commands.insert_resource(avian2d::prelude::PhysicsLengthUnit(metre));
    commands.insert_resource(avian3d::prelude::PhysicsLengthUnit(metre));
}

pub fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, (play::<2>, play::<3>).before(LandslipSystems::Tick));
}

fn play<const N: usize>(mut terrains: Query<(&mut Landslip<N>, &mut Script<N>)>) -> Result {
    for (mut terrain, mut script) in &mut terrains {
        let tick = terrain.tick_count().saturating_sub(script.1);
        while let Some(cue) = script.0.pop_front_if(|cue| cue.tick <= tick) {
            terrain.apply(&cue.command)?;
        }
    }
    Ok(())
}
