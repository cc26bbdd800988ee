//! The plugin, its sets, and how it reports what goes wrong.

use bevy::asset::AssetEventSystems;
use bevy::prelude::*;

use crate::{asset, debris, placement, smoothing, terrain, viewer, walker};

/// Runs and draws every [`Landslip2`](crate::Landslip2) and [`Landslip3`](crate::Landslip3). It uses what
/// it finds: it draws if the app renders, and makes colliders if it has Avian's plugins.
#[derive(Clone, Copy, Debug, Default)]
pub struct LandslipPlugin;

/// When the plugin's systems run, in this order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LandslipSystems {
    /// In `PreUpdate` and `FixedUpdate`: terrains are loaded and placed, and viewers moved.
    Prepare,
    /// In `PreUpdate`: the cell under the pointer is found.
    Point,
    /// In `FixedUpdate`: the ticks that are due run, and their messages are written.
    Tick,
    /// In `FixedUpdate`: walkers and roamers take a step.
    Walk,
    /// In `FixedPostUpdate`, before Avian's step: colliders and bodies are brought up to date.
    Physics,
    /// In `PostUpdate`: debris entities, pictures and meshes are brought up to date.
    Draw,
}

/// Something that the plugin was asked to do has failed. It is logged too, once.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct TerrainFailed {
    /// The terrain, the viewer or the walker.
    pub entity: Entity,
    /// Why.
    pub error: TerrainError,
}

/// What the plugin cannot do.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TerrainError {
    /// The terrain does not tick until this is mended.
    #[error("a terrain cannot be rotated: take the rotation out of its Transform and those of its parents")]
    Rotated,
    /// The terrain does not tick until this is mended.
    #[error("a terrain's scale is {0}, but must be positive and the same along each axis")]
    UnevenScale(Vec3),
    /// Its asset did not load.
    #[error("{0}")]
    NotLoaded(String),
    /// The engine refused a value.
    #[error(transparent)]
    Refused(#[from] landslip::Error),
}

/// The failures that an entity has had. One that repeats in every frame is reported once.
#[derive(Component, Default)]
struct Reported(Vec<String>);

pub(crate) fn report(commands: &mut Commands, entity: Entity, error: impl Into<TerrainError>) {
    let error = error.into();
    commands.queue(move |world: &mut World| {
        let (Ok(mut failed), text) = (world.get_entity_mut(entity), error.to_string()) else { return };
        let mut reported = failed.entry::<Reported>().or_default();
        let mut reported = reported.get_mut();
        if !reported.0.contains(&text) {
            error!("{entity}: {text}");
            reported.0.insert(0, text);
            reported.0.truncate(4);
            world.write_message(TerrainFailed { entity, error });
        }
    });
}

impl Plugin for LandslipPlugin {
    fn build(&self, app: &mut App) {
        use LandslipSystems::{Draw, Point, Prepare, Tick, Walk};
        app.add_message::<TerrainFailed>()
            .configure_sets(PreUpdate, (Prepare, Point).chain())
            .configure_sets(FixedUpdate, (Prepare, Tick, Walk).chain())
            .configure_sets(PostUpdate, Draw.before(TransformSystems::Propagate).before(AssetEventSystems));
        // So that a game can ask for a terrain while its own plugins are built.
        asset::declare::<2>(app);
        asset::declare::<3>(app);
        app.add_plugins((smoothing::plugin, in_dimension::<2>, in_dimension::<3>));
        #[cfg(any(feature = "avian2d", feature = "avian3d"))]
        app.add_plugins(crate::avian::plugin);
    }

    // What these depend on may have been added after this plugin.
    fn finish(&self, app: &mut App) {
        if app.world().contains_resource::<AssetServer>() {
            asset::plugin::<2>(app);
            asset::plugin::<3>(app);
        }
        #[cfg(any(feature = "2d", feature = "3d"))]
        crate::view::plugin(app);
        #[cfg(feature = "2d")]
        crate::flat::plugin(app);
        #[cfg(feature = "3d")]
        crate::deep::plugin(app);
        #[cfg(feature = "gizmos")]
        crate::gizmos::plugin(app);
    }
}

fn in_dimension<const N: usize>(app: &mut App) {
    app.add_plugins((
        terrain::plugin::<N>,
        placement::plugin::<N>,
        viewer::plugin::<N>,
        debris::plugin::<N>,
        walker::plugin::<N>,
    ));
}
