//! Apps whose frames are of a set length.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_landslip::prelude::*;
use bevy_landslip::{Landslip, TerrainFailed};

/// Every failure so far.
#[derive(Resource, Default)]
pub struct Failures(pub Vec<String>);

/// A server's app, at 60 frames a second.
pub fn app(setup: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, LandslipPlugin::default())).init_resource::<Failures>();
    app.add_systems(Last, |mut failed: MessageReader<TerrainFailed>, mut all: ResMut<Failures>| {
        all.0.extend(failed.read().map(|it| it.error.to_string()));
    });
    set_frame_rate(&mut app, 60.0);
    setup(&mut app);
    app.finish();
    app.cleanup();
    app.update();
    app
}

pub fn set_frame_rate(app: &mut App, hertz: f64) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / hertz)));
}

pub fn run(app: &mut App, frames: u32) {
    (0..frames).for_each(|_| app.update());
}

/// Runs frames until work on other threads has brought something about.
#[track_caller]
pub fn run_until(app: &mut App, is_done: impl Fn(&mut App) -> bool) {
    for _ in 0..20_000 {
        app.update();
        if is_done(app) {
            return;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    panic!("it never happened");
}

pub fn terrain<const N: usize>(app: &mut App, entity: Entity) -> &mut Terrain<N> {
    &mut app.world_mut().get_mut::<Landslip<N>>(entity).unwrap().into_inner().0
}

pub fn transform(app: &mut App, entity: Entity) -> &mut Transform {
    app.world_mut().get_mut::<Transform>(entity).unwrap().into_inner()
}

pub fn all<C: Component>(app: &mut App) -> Vec<Entity> {
    app.world_mut().query_filtered::<Entity, With<C>>().iter(app.world()).collect()
}

/// 128 by 128, with stone up to 20.
pub fn floor() -> Landslip2 {
    let mut terrain = Landslip2::bounded([128, 128]).unwrap();
    terrain.deposit(Shape::cuboid([0, 0], [128, 20]), MaterialId::STONE).unwrap();
    terrain
}
