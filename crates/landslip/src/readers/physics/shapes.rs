//! The colliders of one tile, and of the walls.

use std::any::Any;

use super::{GroundCollider, GroundShape, PhysicsSettings, Surface, contour, faces};
use crate::base::vector::{Vector, Y};
use crate::data::grid::{Grid, Probe, Region, Space, sides};
use crate::data::material::{MaterialFilter, MaterialId};
use crate::terrain::Terrain;

/// In cells. The side walls are this much higher than the terrain, too, for what is thrown over it.
const WALL: i32 = 1024;
/// Of a wall, in cells.
const THICKNESS: i32 = 32;

/// Corners in cells, and segments or triangles of them.
pub(super) type Shell<const N: usize> = (Vec<[f32; N]>, Vec<[u32; N]>);

/// All but the cells that a tile's colliders depend on.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Recipe<const N: usize> {
    kinds: Vec<Kind>,
    /// Those whose changes are watched. A material can come under it later, by changing its phase.
    pub materials: MaterialFilter,
    space: Space<N>,
    smooth_steps: bool,
}

/// The materials that have one surface.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Kind {
    surface: Surface,
    pub own: MaterialFilter,
    /// Those on the same layers. A body may pass through the others, so they hide no face.
    pub covers: MaterialFilter,
}

pub(super) fn walls<const N: usize>(terrain: &Terrain<N>, settings: &PhysicsSettings) -> Vec<GroundCollider<N>> {
    let Ok(bedrock) = terrain.materials().get(MaterialId::BEDROCK) else { return Vec::new() };
    let closed = sides::<N>().filter(|&(axis, step)| (axis, step) != (Y, 1) && !terrain.settings().is_open(axis, step));
    let walls = closed.filter(|_| settings.walls && terrain.generator().is_none()).map(|(axis, step)| {
        let (room, mut wall) = (terrain.region(), terrain.region());
        wall.max[Y] += WALL;
        (wall.min[axis], wall.max[axis]) = if step < 0 {
            (room.min[axis] - THICKNESS, room.min[axis])
        } else {
            (room.max[axis], room.max[axis] + THICKNESS)
        };
        let bounds = terrain.cells_to_world(wall);
        GroundCollider {
            origin: bounds.center(),
            shape: GroundShape::Cuboid((Vector(bounds.max) - Vector(bounds.min)).map(|side| side as f32).0),
            surface: settings.surface(MaterialId::BEDROCK, bedrock, settings.ground_layers),
        }
    });
    walls.collect()
}

impl<const N: usize> Recipe<N> {
    pub fn of(terrain: &Terrain<N>, settings: &PhysicsSettings) -> Self {
        let surfaces: Vec<_> = settings.ground(terrain.materials()).collect();
        let mut kinds: Vec<Kind> = Vec::new();
        for &(_, surface) in &surfaces {
            if kinds.iter().all(|kind| kind.surface != surface) {
                let own = surfaces.iter().filter(|(_, other)| *other == surface).map(|&(id, _)| id);
                let covers = surfaces.iter().filter(|(_, other)| other.layers == surface.layers).map(|&(id, _)| id);
                kinds.push(Kind { surface, own: MaterialFilter::only(own), covers: MaterialFilter::only(covers) });
            }
        }
        Self { kinds, materials: settings.materials, space: *terrain.space(), smooth_steps: settings.smooth_steps }
    }

    pub fn build(&self, grid: &Grid<N>, tile: &Region<N>) -> Vec<GroundCollider<N>> {
        let present = self.kinds.iter().filter(|kind| Probe::new(grid, &kind.own).has_any(tile));
        let colliders = present.filter_map(|kind| {
            let (mut vertices, indices) = self.shell(grid, tile, kind).filter(|(_, indices)| !indices.is_empty())?;
            vertices.as_flattened_mut().iter_mut().for_each(|part| *part *= self.space.cell_size as f32);
            let origin = self.space.world(Vector(tile.min).as_f64());
            Some(GroundCollider {
                origin: origin.0,
                shape: GroundShape::Shell { vertices, indices },
                surface: kind.surface,
            })
        });
        colliders.collect()
    }

    fn shell(&self, grid: &Grid<N>, tile: &Region<N>, kind: &Kind) -> Option<Shell<N>> {
        // The compiler cannot tell from the match that `N` is 2 or 3.
        let (grid, tile): (&dyn Any, &dyn Any) = (grid, tile);
        let shell: Box<dyn Any> = match N {
            2 => Box::new(contour::shell(grid.downcast_ref()?, tile.downcast_ref()?, kind, self.smooth_steps)),
            _ => Box::new(faces::shell(grid.downcast_ref()?, tile.downcast_ref()?, kind)),
        };
        shell.downcast().ok().map(|shell| *shell)
    }
}
