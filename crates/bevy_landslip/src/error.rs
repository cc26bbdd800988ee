//! How the plugin reports what goes wrong.

use bevy::prelude::*;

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
    /// A terrain is rotated, and does not tick until the rotation is taken out.
    #[error("a terrain cannot be rotated: take the rotation out of its Transform and those of its parents")]
    Rotated,
    /// A terrain's scale is uneven or not positive, and the terrain does not tick until the scale is mended.
    #[error("a terrain's scale is {0}, but must be positive and the same along each axis")]
    UnevenScale(Vec3),
    /// A terrain's asset did not load.
    #[error("{0}")]
    NotLoaded(String),
    /// A [block atlas](crate::BlockAtlas) names a tile that it does not have, and is not used until that is mended.
    #[cfg(feature = "3d")]
    #[error("a block atlas has no tile {tile}: its tiles are numbered from 0, and it can use {count}")]
    NoSuchTile {
        /// The tile.
        tile: u8,
        /// The tiles in its grid, up to 255.
        count: u32,
    },
    /// The engine refused a value.
    #[error(transparent)]
    Engine(#[from] landslip::Error),
}

/// The failures that an entity has had. A failure that repeats in every frame is reported once.
#[derive(Component, Default)]
struct Reported(Vec<String>);

pub(crate) fn report(commands: &mut Commands, entity: Entity, error: impl Into<TerrainError>) {
    let error = error.into();
    commands.queue(move |world: &mut World| {
        let Ok(mut failed) = world.get_entity_mut(entity) else { return };
        let text = error.to_string();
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
