//! What drawing has in common in 2D and 3D.

use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;
use bevy::shader::load_shader_library;
use landslip::DebrisId;

use crate::debris::{Debris, Pieces, TrackDebris};
use crate::light::Relight;
use crate::sets::LandslipSystems;
use crate::vectors::between;

/// Holds the picture of a piece, with its origin at `pivot` in the piece's grid. The picture outlasts the
/// piece until the terrain that the piece has landed in is drawn.
#[derive(Component)]
pub(crate) struct PieceView<const N: usize> {
    pub terrain: Entity,
    pub id: DebrisId,
    pub pivot: [f64; N],
}

/// The systems that draw. The pieces' pictures are posed after them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Redraw;

pub(crate) fn plugin(app: &mut App) {
    if app.world().contains_resource::<Assets<Shader>>() {
        load_shader_library!(app, "light.wgsl");
    }
    let draw = LandslipSystems::Draw;
    app.configure_sets(PostUpdate, Redraw.in_set(draw).after(TrackDebris).after(Relight))
        .configure_sets(PostUpdate, draw.before(VisibilitySystems::CalculateBounds))
        .configure_sets(PostUpdate, draw.before(VisibilitySystems::VisibilityPropagate));
    app.add_observer(|added: On<Add, Debris>, mut commands: Commands| {
        commands.entity(added.entity).try_insert_if_new(Visibility::default());
    });
    in_dimension::<2, Camera2d>(app);
    in_dimension::<3, Camera3d>(app);
}

fn in_dimension<const N: usize, Lens: Component>(app: &mut App) {
    crate::pointer::plugin::<N, Lens>(app);
    app.add_systems(PostUpdate, follow::<N>.after(Redraw).in_set(LandslipSystems::Draw));
}

fn follow<const N: usize>(
    mut views: Query<(&PieceView<N>, &mut Transform), Without<Debris>>,
    terrains: Query<&Pieces<N>>,
    debris: Query<&Transform, With<Debris>>,
) {
    for (view, mut transform) in &mut views {
        let Some(&(entity, anchor)) = terrains.get(view.terrain).ok().and_then(|it| it.0.get(&view.id)) else {
            continue;
        };
        if let Ok(piece) = debris.get(entity) {
            transform.set_if_neq(*piece * Transform::from_translation(between(anchor, view.pivot)));
        }
    }
}

/// A color's bytes as the linear light that a vertex takes.
pub(crate) fn linear([red, green, blue, alpha]: [u8; 4]) -> Vec4 {
    static CHANNEL: std::sync::LazyLock<[f32; 256]> =
        std::sync::LazyLock::new(|| std::array::from_fn(|byte| Srgba::gamma_function(byte as f32 / 255.0)));
    Vec3::from([red, green, blue].map(|byte| CHANNEL[usize::from(byte)])).extend(f32::from(alpha) / 255.0)
}
