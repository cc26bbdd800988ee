//! The colliders of one tile, and of the walls.

use std::marker::PhantomData;

use super::shell::{Shell, SurfaceGroup};
use super::{GroundCollider, GroundShape, PhysicsSettings, contour, faces};
use crate::base::dimension::PerDimension;
use crate::base::vector::{Vector, Y};
use crate::data::grid::{Grid, Probe, Region, Space, sides};
use crate::data::material::{MaterialFilter, MaterialId};
use crate::terrain::Terrain;

/// How many cells the side walls rise above the terrain, to stop what is thrown over it.
const WALL: i32 = 1024;
/// The thickness of a wall, in cells.
const THICKNESS: i32 = 32;

/// Everything that a tile's colliders depend on, apart from the cells.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Recipe<const N: usize> {
    groups: Vec<SurfaceGroup>,
    /// The materials whose changes are watched. A material can come under the filter later, by changing its phase.
    pub materials: MaterialFilter,
    space: Space<N>,
    smooth_steps: bool,
}

pub(super) fn walls<const N: usize>(terrain: &Terrain<N>, settings: &PhysicsSettings) -> Vec<GroundCollider<N>> {
    if !settings.walls || terrain.generator().is_some() {
        return Vec::new();
    }
    let Ok(bedrock) = terrain.materials().get(MaterialId::BEDROCK) else { return Vec::new() };
    let closed = sides::<N>().filter(|&(axis, step)| (axis, step) != (Y, 1) && !terrain.settings().is_open(axis, step));
    let walls = closed.map(|(axis, step)| {
        let room = terrain.region();
        let mut wall = room;
        wall.max[Y] += WALL;
        (wall.min[axis], wall.max[axis]) = if step < 0 {
            (room.min[axis] - THICKNESS, room.min[axis])
        } else {
            (room.max[axis], room.max[axis] + THICKNESS)
        };
        let bounds = terrain.cells_to_world(wall);
        let size = Vector(bounds.max) - Vector(bounds.min);
        GroundCollider {
            origin: bounds.center(),
            shape: GroundShape::Cuboid(size.map(|side| side as f32).into()),
            surface: settings.surface(MaterialId::BEDROCK, bedrock, settings.ground_layers),
        }
    });
    walls.collect()
}

impl<const N: usize> Recipe<N> {
    pub fn of(terrain: &Terrain<N>, settings: &PhysicsSettings) -> Self {
        let surfaces: Vec<_> = settings.ground(terrain.materials()).collect();
        let mut groups: Vec<SurfaceGroup> = Vec::new();
        for &(_, surface) in &surfaces {
            if groups.iter().all(|group| group.surface != surface) {
                let own = surfaces.iter().filter(|(_, other)| *other == surface).map(|&(id, _)| id);
                let covers = surfaces.iter().filter(|(_, other)| other.layers == surface.layers).map(|&(id, _)| id);
                groups.push(SurfaceGroup {
                    surface,
                    own: MaterialFilter::only(own),
                    covers: MaterialFilter::only(covers),
                });
            }
        }
        Self { groups, materials: settings.materials, space: *terrain.space(), smooth_steps: settings.smooth_steps }
    }

    pub fn build(&self, grid: &Grid<N>, tile: &Region<N>) -> Vec<GroundCollider<N>> {
        let mut colliders = Vec::new();
        for group in &self.groups {
            if !Probe::new(grid, &group.own).has_any(tile) {
                continue;
            }
            let (mut vertices, indices) = BuildShell::run::<N>((grid, tile, group, self.smooth_steps));
            if indices.is_empty() {
                continue;
            }
            for part in vertices.as_flattened_mut() {
                *part *= self.space.cell_size as f32;
            }
            colliders.push(GroundCollider {
                origin: self.space.world(Vector(tile.min).as_f64()).into(),
                shape: GroundShape::Shell { vertices, indices },
                surface: group.surface,
            });
        }
        colliders
    }
}

/// Builds the shell of one group's cells in a tile: segments in 2D, and triangles in 3D.
struct BuildShell<'a>(PhantomData<&'a ()>);

impl<'a> PerDimension for BuildShell<'a> {
    type Input<const N: usize> = (&'a Grid<N>, &'a Region<N>, &'a SurfaceGroup, bool);
    type Output<const N: usize> = Shell<N>;

    fn in_2d((grid, tile, group, smooth_steps): Self::Input<2>) -> Shell<2> {
        contour::shell(grid, tile, group, smooth_steps)
    }

    fn in_3d((grid, tile, group, _): Self::Input<3>) -> Shell<3> {
        faces::shell(grid, tile, group)
    }
}
