//! Keeps a terrain where its `Transform` says.

use bevy::prelude::*;
use landslip::Terrain;

use crate::error::{TerrainError, report};
use crate::sets::LandslipSystems;
use crate::terrain::{Landslip, Misplaced};
use crate::vectors::{point, vec3};

pub(crate) fn plugin<const N: usize>(app: &mut App) {
    app.add_observer(adopt::<N>)
        .add_systems(PreUpdate, place::<N>.in_set(LandslipSystems::Prepare))
        .add_systems(FixedUpdate, place::<N>.in_set(LandslipSystems::Prepare))
        .add_systems(PostUpdate, place::<N>.before(LandslipSystems::Draw));
}

/// The parts of an entity's `Transform` that were taken from an earlier terrain, and not set by the game.
#[derive(Component, Clone, Copy, Default)]
struct Adopted(Transform);

/// What a `Transform` leaves at its default is taken from the terrain.
fn adopt<const N: usize>(
    inserted: On<Insert, Landslip<N>>,
    mut terrains: Query<(&Landslip<N>, &mut Transform, Option<&Adopted>)>,
    mut commands: Commands,
) {
    let Ok((terrain, mut transform, old)) = terrains.get_mut(inserted.entity) else { return };
    let Adopted(mut adopted) = old.copied().unwrap_or_default();
    if point::<N>(transform.translation) == point(adopted.translation) {
        adopted.translation = vec3(terrain.origin());
        for axis in 0..N {
            transform.translation[axis] = adopted.translation[axis];
        }
    }
    if transform.scale == adopted.scale {
        for axis in 0..N {
            adopted.scale[axis] = terrain.cell_size() as f32;
        }
        transform.scale = adopted.scale;
    }
    commands.entity(inserted.entity).try_insert(Adopted(adopted));
    commands.run_system_cached(place::<N>);
}

pub(crate) fn place<const N: usize>(
    mut terrains: Query<(Entity, &mut Landslip<N>, Has<Misplaced>)>,
    transforms: TransformHelper,
    mut commands: Commands,
) {
    for (entity, mut terrain, was_misplaced) in &mut terrains {
        let Ok(transform) = transforms.compute_global_transform(entity) else { continue };
        match follow(&mut terrain.bypass_change_detection().0, &transform) {
            Ok(()) if was_misplaced => {
                commands.entity(entity).try_remove::<Misplaced>();
            }
            Err(error) if !was_misplaced => {
                commands.entity(entity).try_insert(Misplaced);
                report(&mut commands, entity, error);
            }
            _ => {}
        }
    }
}

fn follow<const N: usize>(terrain: &mut Terrain<N>, transform: &GlobalTransform) -> Result<(), TerrainError> {
    let axes = transform.affine().matrix3.to_cols_array_2d();
    let scale = Vec3::from_array([0, 1, 2].map(|axis| axes[axis][axis]));
    let slack = 1e-5 * Vec3::from(axes[0]).length();
    if (0..N).any(|axis| (0..3).any(|part| part != axis && axes[axis][part].abs() > slack)) {
        return Err(TerrainError::Rotated);
    }
    if !(0..N).all(|axis| scale[axis] > 0.0 && (scale[axis] - scale.x).abs() <= slack) {
        return Err(TerrainError::UnevenScale(scale));
    }
    // A terrain's own numbers are finer than a `Transform`'s, so they stay for as long as the two agree.
    let corner = point::<N>(transform.translation());
    let size = terrain.cell_size();
    let origin = if point(vec3(terrain.origin())) == corner { terrain.origin() } else { corner };
    // The scale goes through its decimal text, so that `0.1f32` gives a cell size of 0.1, and not 0.10000000149.
    let as_written = || scale.x.to_string().parse().unwrap_or(scale.x.into());
    let cell_size = if size as f32 == scale.x { size } else { as_written() };
    if (origin, cell_size) != (terrain.origin(), size) {
        terrain.set_placement(origin, cell_size)?;
    }
    Ok(())
}
