//! Four small games, built on `bevy_landslip` as any other would be.

// A system's parameters are its list of inputs, and long ones are usual.
#![allow(clippy::type_complexity, clippy::too_many_arguments)]

mod art;
mod artillery;
mod bridge;
mod clock;
mod controls;
mod demolition;
mod hud;
mod level;
mod menu;
mod options;
mod survival;

use artillery::Role;
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy_landslip::prelude::*;
use bevy_landslip::{avian2d, avian3d};
use clap::Parser;
use options::{Mode, Options};

fn main() -> AppExit {
    run(Options::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        AppExit::error()
    })
}

fn run(options: Options) -> Result<AppExit, Box<dyn std::error::Error>> {
    if let Some(path) = &options.screenshot {
        clock::check_screenshot(path)?;
    }
    let opened = level::Opened::read(options.file.as_deref())?;
    if let Some(screenshot) = options.screenshot.as_ref().filter(|path| opened.was_read_from(path)) {
        return Err(format!("{}: the screenshot would destroy this input", screenshot.display()).into());
    }
    let role = options.host.map(Role::Host).or(options.join.map(Role::Guest)).unwrap_or(Role::Alone);
    let online = (role != Role::Alone).then_some(Mode::Artillery);
    if online.is_some() && opened.mode().is_some_and(|mode| mode != Mode::Artillery) {
        return Err("only a bounded 2D map can be hosted".into());
    }

    if cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none_or(|name| name.is_empty()) {
        return Err("there is no display to open a window on; `landslip run` needs none".into());
    }

    let window = Window { title: "Landslip".into(), ..default() };
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        .set(LogPlugin { level: Level::WARN, ..default() })
        .set(ImagePlugin::default_nearest())
        // A picture must not be taken while a shader is missing.
        .set(RenderPlugin { synchronous_pipeline_compilation: options.screenshot.is_some(), ..default() });
    // The two Avians would each add the same interpolation.
    let physics_2d =
        avian2d::PhysicsPlugins::default().build().disable::<avian2d::prelude::PhysicsInterpolationPlugin>();
    Ok(App::new()
        .add_plugins((plugins, LandslipPlugin::default(), physics_2d, avian3d::PhysicsPlugins::default()))
        // An edit that the engine refuses, such as one far outside the world, is no reason to stop.
        .set_error_handler(bevy::ecs::error::warn)
        .insert_state(opened.mode().or(options.mode).or(online).unwrap_or(Mode::Menu))
        .insert_resource(role)
        .insert_resource(opened)
        .insert_resource(options)
        .add_plugins((clock::plugin, controls::plugin, hud::plugin, level::plugin, menu::plugin))
        .add_plugins((artillery::plugin, survival::plugin, demolition::plugin, bridge::plugin))
        .run())
}
