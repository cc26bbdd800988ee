//! Pausing, stepping, and running for a set number of ticks.

use std::path::Path;
use std::time::Duration;

use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy_landslip::landslip_io::{RgbaImage, write_whole};

use crate::options::Options;

/// The frames between the last tick and the picture, in which the last meshes are made.
const FRAMES_TO_SETTLE: u32 = 12;

/// The fixed steps so far. Each is one tick.
#[derive(Resource, Default)]
pub struct Ticks(pub u64);

pub fn plugin(app: &mut App) {
    app.insert_resource(Time::<Fixed>::from_hz(60.0))
        .init_resource::<Ticks>()
        .add_systems(FixedLast, count)
        .add_systems(First, finish.before(bevy::time::TimeSystems))
        .add_systems(Update, pause_and_step.run_if(not(is_over)));
}

/// Finds a mistake in the picture's name before the run, and not after it.
pub fn check_screenshot(path: &Path) -> Result<(), String> {
    match path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
        _ if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("png")) => {
            Err(format!("{}: a screenshot is a .png", path.display()))
        }
        Some(folder) if !folder.is_dir() => Err(format!("{}: there is no such folder", folder.display())),
        _ => Ok(()),
    }
}

pub fn is_running(time: Res<Time<Virtual>>) -> bool {
    !time.is_paused()
}

fn is_over(ticks: Res<Ticks>, options: Res<Options>) -> bool {
    options.ticks.is_some_and(|last| ticks.0 >= last)
}

fn count(mut ticks: ResMut<Ticks>, options: Res<Options>, mut fixed: ResMut<Time<Fixed>>) {
    ticks.0 += 1;
    if options.ticks == Some(ticks.0) {
        fixed.discard_overstep(Duration::MAX);
    }
}

fn pause_and_step(keys: Res<ButtonInput<KeyCode>>, mut time: ResMut<Time<Virtual>>, mut fixed: ResMut<Time<Fixed>>) {
    if keys.just_pressed(KeyCode::KeyN) {
        time.pause();
        let step = fixed.timestep();
        fixed.accumulate_overstep(step);
    } else if keys.just_pressed(KeyCode::KeyP) {
        time.toggle();
    }
}

fn finish(
    (ticks, options): (Res<Ticks>, Res<Options>),
    mut time: ResMut<Time<Virtual>>,
    mut frames: Local<u32>,
    mut commands: Commands,
) {
    if options.ticks.is_none_or(|last| ticks.0 < last) {
        return;
    }
    time.set_relative_speed(0.0);
    *frames += 1;
    match options.screenshot.clone() {
        None => {
            commands.write_message(AppExit::Success);
        }
        Some(path) if *frames == FRAMES_TO_SETTLE => {
            commands.spawn(Screenshot::primary_window()).observe(
                move |shot: On<ScreenshotCaptured>, mut commands: Commands| {
                    let exit = match save(&shot.image, &path) {
                        Ok(()) => AppExit::Success,
                        Err(error) => {
                            eprintln!("error: {error}");
                            AppExit::error()
                        }
                    };
                    commands.write_message(exit);
                },
            );
        }
        Some(_) => {}
    }
}

fn save(image: &Image, path: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let mut rgba = image.clone().try_into_dynamic()?.into_rgba8().into_raw();
    for alpha in rgba.iter_mut().skip(3).step_by(4) {
        *alpha = u8::MAX;
    }
    Ok(write_whole(path, &RgbaImage { size: image.size().as_ivec2().into(), rgba }.to_png()?)?)
}
