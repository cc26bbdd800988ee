//! The plugin, which adds the systems of every other module.

use bevy::asset::AssetEventSystems;
use bevy::prelude::*;

use crate::error::TerrainFailed;
use crate::sets::LandslipSystems;
use crate::{asset, debris, placement, smoothing, terrain, viewer, walker};

/// Runs and draws every [`Landslip2`](crate::Landslip2) and [`Landslip3`](crate::Landslip3). The plugin
/// draws if the app renders, and makes colliders if it has Avian's plugins.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LandslipPlugin {}

impl Plugin for LandslipPlugin {
    fn build(&self, app: &mut App) {
        use LandslipSystems::{Draw, Point, Prepare, Tick, Walk};
        app.add_message::<TerrainFailed>()
            .configure_sets(PreUpdate, (Prepare, Point).chain())
            .configure_sets(FixedUpdate, (Prepare, Tick, Walk).chain())
            .configure_sets(PostUpdate, Draw.before(TransformSystems::Propagate).before(AssetEventSystems));
        // The asset types are declared early, so that a game can ask for a terrain while its own plugins are built.
        asset::declare::<2>(app);
        asset::declare::<3>(app);
        app.add_plugins((smoothing::plugin, in_dimension::<2>, in_dimension::<3>));
        #[cfg(any(feature = "2d", feature = "3d"))]
        app.add_plugins((crate::light::plugin::<2>, crate::light::plugin::<3>));
        #[cfg(any(feature = "avian2d", feature = "avian3d"))]
        app.add_plugins(crate::avian::plugin);
    }

    // Bevy's asset, render and gizmo plugins may be added after this plugin, so what needs them is set up last.
    fn finish(&self, app: &mut App) {
        if app.world().contains_resource::<AssetServer>() {
            asset::plugin::<2>(app);
            asset::plugin::<3>(app);
        }
        #[cfg(any(feature = "2d", feature = "3d"))]
        crate::view::plugin(app);
        #[cfg(feature = "2d")]
        crate::dim2::plugin(app);
        #[cfg(feature = "3d")]
        crate::dim3::plugin(app);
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
