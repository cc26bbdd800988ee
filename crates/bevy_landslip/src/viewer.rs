//! Entities that an infinite world is loaded around.

use bevy::prelude::*;
use landslip::ViewerId;

use crate::error::report;
use crate::sets::LandslipSystems;
use crate::terrain::{Landslip, TickedByGame};
use crate::vectors::point;

/// Keeps every infinite terrain loaded around its entity.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct TerrainViewer {
    /// How far, in world units.
    pub radius: f32,
}

impl TerrainViewer {
    /// A viewer that sees this far.
    pub const fn new(radius: f32) -> Self {
        Self { radius }
    }
}

/// The bit that marks a viewer as the plugin's. Viewers that the game sets itself are left alone.
const OURS: u64 = 1 << 63;

pub(crate) fn plugin<const N: usize>(app: &mut App) {
    app.add_systems(FixedUpdate, follow::<N>.in_set(LandslipSystems::Prepare).after(crate::placement::place::<N>));
}

fn follow<const N: usize>(
    mut terrains: Query<&mut Landslip<N>, Without<TickedByGame>>,
    viewers: Query<(Entity, &TerrainViewer)>,
    transforms: TransformHelper,
    mut commands: Commands,
) {
    let id = |entity: Entity| ViewerId(entity.to_bits() | OURS);
    for mut terrain in terrains.iter_mut().filter(|terrain| terrain.generator().is_some()) {
        let ours = terrain.viewers().map(|(id, _)| id).filter(|id| id.0 & OURS != 0);
        let gone: Vec<_> = ours.filter(|&old| viewers.iter().all(|(entity, _)| id(entity) != old)).collect();
        for id in gone {
            terrain.remove_viewer(id);
        }
        for (entity, viewer) in &viewers {
            let Ok(transform) = transforms.compute_global_transform(entity) else { continue };
            if let Err(error) = terrain.set_viewer(id(entity), point::<N>(transform.translation()), viewer.radius) {
                report(&mut commands, entity, error);
            }
        }
    }
}
