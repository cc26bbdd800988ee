//! Lines that show what a terrain is doing.

use bevy::color::palettes::css::{GOLD, RED, SLATE_GRAY};
use bevy::gizmos::config::GizmoConfigStore;
use bevy::prelude::*;
use landslip::{Region, Terrain};

use crate::sets::LandslipSystems;
use crate::stress;
use crate::terrain::Landslip;
use crate::vectors::vec3;

/// What is outlined in every terrain. The default is nothing.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TerrainGizmos {
    /// The chunks that have cells, in gray.
    pub chunks: bool,
    /// Where flow is awake, in gold.
    pub awake: bool,
    /// The floor and the regions that are anchors, and in each chunk the box of its anchor materials, in red.
    pub anchors: bool,
    /// The ground's colliders in Avian, in green.
    pub colliders: bool,
    /// How near to breaking each cell is, from blue to red. It is worked out a little in each frame.
    pub stress: bool,
}

impl TerrainGizmos {
    /// Everything.
    pub const ALL: Self = Self { chunks: true, awake: true, anchors: true, colliders: true, stress: true };
}

pub(crate) fn plugin(app: &mut App) {
    if app.init_resource::<TerrainGizmos>().world().contains_resource::<GizmoConfigStore>() {
        let shows_stress = |shown: Res<TerrainGizmos>| shown.stress;
        let stress = (shows_stress.pipe(stress::draw::<2>), shows_stress.pipe(stress::draw::<3>));
        app.add_systems(PostUpdate, (outline::<2>, outline::<3>, stress).in_set(LandslipSystems::Draw));
        #[cfg(any(feature = "avian2d", feature = "avian3d"))]
        app.add_systems(PostUpdate, (outline_colliders::<2>, outline_colliders::<3>).in_set(LandslipSystems::Draw));
    }
}

fn outline<const N: usize>(terrains: Query<&Landslip<N>>, shown: Res<TerrainGizmos>, mut gizmos: Gizmos) {
    for terrain in &terrains {
        let mut draw = |region: Region<N>, color| {
            let bounds = terrain.cells_to_world(region);
            cuboid::<N>(&mut gizmos, vec3(bounds.center()), vec3(bounds.max) - vec3(bounds.min), color);
        };
        if shown.chunks {
            for chunk in terrain.grid().filled_chunks() {
                draw(chunk.region(), SLATE_GRAY);
            }
        }
        if shown.awake {
            for region in terrain.awake_regions() {
                draw(region, GOLD);
            }
        }
        if shown.anchors {
            for region in anchors(terrain) {
                draw(region, RED);
            }
        }
    }
}

fn anchors<const N: usize>(terrain: &Terrain<N>) -> Vec<Region<N>> {
    let anchors = terrain.anchors();
    let mut regions = anchors.regions.clone();
    if anchors.floor && terrain.generator().is_none() {
        let mut floor = terrain.region();
        floor.max[1] = floor.min[1] + 1;
        regions.push(floor);
    }
    if anchors.materials {
        regions
            .extend(terrain.grid().filled_chunks().into_iter().filter_map(|chunk| anchor_box(terrain, chunk.region())));
    }
    regions
}

/// The box around a chunk's cells of anchor materials, if the chunk has any.
fn anchor_box<const N: usize>(terrain: &Terrain<N>, chunk: Region<N>) -> Option<Region<N>> {
    let is_anchor = |material| terrain.materials().get(material).is_ok_and(|it| it.anchor);
    let cells = terrain.grid().copy(chunk).ok()?;
    let tally = cells.tally();
    if !tally.iter().any(|(material, _)| is_anchor(material)) {
        return None;
    }
    if tally.iter().all(|(material, _)| is_anchor(material)) {
        return Some(cells.filled_region());
    }
    let anchored = cells.iter().filter(|(_, it)| is_anchor(it.material));
    anchored.map(|(cell, _)| Region::of_cell(cell)).reduce(|all, next| all.union(&next))
}

fn cuboid<const N: usize>(gizmos: &mut Gizmos, center: Vec3, size: Vec3, color: Srgba) {
    match N {
        2 => gizmos.rect_2d(center.truncate(), size.truncate(), color),
        _ => gizmos.cube(Transform::from_translation(center).with_scale(size), color),
    }
}

#[cfg(any(feature = "avian2d", feature = "avian3d"))]
fn outline_colliders<const N: usize>(
    terrains: Query<&crate::avian::TerrainColliders<N>>,
    shown: Res<TerrainGizmos>,
    mut gizmos: Gizmos,
) {
    if !shown.colliders {
        return;
    }
    let color = bevy::color::palettes::css::LIME;
    for (_, collider) in terrains.iter().flat_map(|colliders| colliders.link.ground()) {
        let place = |offset: [f32; N]| vec3(collider.origin) + vec3(offset.map(f64::from));
        match &collider.shape {
            landslip::physics::GroundShape::Cuboid(size) => {
                cuboid::<N>(&mut gizmos, place([0.0; N]), vec3(size.map(f64::from)), color)
            }
            landslip::physics::GroundShape::Shell { vertices, indices, .. } => {
                for face in indices.iter() {
                    gizmos.lineloop(face.map(|corner| place(vertices[corner as usize])), color);
                }
            }
            _ => {}
        }
    }
}
