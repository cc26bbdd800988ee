//! An entity for each piece of debris.

use std::collections::BTreeMap;

use bevy::prelude::*;
use landslip::{DebrisId, DebrisPiece, Terrain};

use crate::sets::LandslipSystems;
use crate::smoothing::Smoothed;
use crate::terrain::{Landslip, PartOf, keep_state, retire};
use crate::vectors::{between, in_cells};

/// A piece of debris. It is a child of its terrain, so a unit of its `Transform` is a cell, and it moves
/// smoothly between ticks. It is despawned, with any children that the game gave it, when the piece is gone.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Debris {
    /// The terrain.
    pub terrain: Entity,
    /// The piece.
    pub id: DebrisId,
}

/// Each piece's entity, and the point of its grid that is the entity's origin. The origin stays put when the piece is
/// carved.
#[derive(Component, Default)]
pub(crate) struct Pieces<const N: usize>(pub BTreeMap<DebrisId, (Entity, [f64; N])>);

/// The systems that spawn and despawn the pieces' entities, which drawing has to follow.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TrackDebris;

pub(crate) fn plugin<const N: usize>(app: &mut App) {
    keep_state::<N, Pieces<N>>(app);
    app.add_systems(FixedLast, (track::<N>, sample::<N>).chain())
        .add_systems(PostUpdate, track::<N>.in_set(LandslipSystems::Draw).in_set(TrackDebris));
}

fn transform<const N: usize>(terrain: &Terrain<N>, piece: &DebrisPiece<N>, anchor: [f64; N]) -> Transform {
    // A body moves once in each fixed step, and any other piece moves once in each tick.
    let pose = if piece.body().is_some() { piece.latest_pose() } else { piece.pose() };
    let rotation = Quat::from_array(pose.quaternion().map(|part| part as f32));
    let translation = in_cells(terrain, pose.position) + rotation * between(piece.pivot_in_cells(), anchor);
    Transform { translation, rotation, ..default() }
}

fn track<const N: usize>(mut terrains: Query<(Entity, &Landslip<N>, &mut Pieces<N>)>, mut commands: Commands) {
    for (entity, terrain, mut pieces) in &mut terrains {
        for (_, (gone, _)) in pieces.0.extract_if(.., |&id, _| terrain.debris(id).is_none()) {
            retire(&mut commands, gone);
        }
        for piece in terrain.all_debris() {
            pieces.0.entry(piece.id()).or_insert_with(|| {
                let debris = Debris { terrain: entity, id: piece.id() };
                let transform = transform(terrain, &piece, piece.pivot_in_cells());
                let smoothed = Smoothed { written: transform.translation, ..default() };
                let spawned = commands.spawn((debris, transform, smoothed, ChildOf(entity), PartOf(entity)));
                (spawned.id(), piece.pivot_in_cells())
            });
        }
    }
}

fn sample<const N: usize>(terrains: Query<(&Landslip<N>, &Pieces<N>)>, mut entities: Query<&mut Smoothed>) {
    for (terrain, pieces) in &terrains {
        for (piece, &(entity, anchor)) in terrain.all_debris().zip(pieces.0.values()) {
            let Ok(mut smoothed) = entities.get_mut(entity) else { continue };
            let transform = transform(terrain, &piece, anchor);
            smoothed.step_to(transform.translation);
            smoothed.turn_to(transform.rotation);
        }
    }
}
