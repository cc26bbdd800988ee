//! A piece's cells as boxes, for a physics engine.

use super::{BodyBox, BodyPart, PhysicsSettings, Surface};
use crate::base::vector::Vector;
use crate::data::grid::Window;
use crate::data::material::{MaterialFilter, Materials};
use crate::simulation::piece::PieceCells;

/// The density and the surface of each of a piece's materials.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Makeup(Vec<(f64, Surface)>);

impl Makeup {
    pub fn of<const N: usize>(cells: &PieceCells<N>, materials: &Materials, settings: &PhysicsSettings) -> Self {
        let own = cells.tally.iter().filter_map(|(id, _)| Some((id, materials.get(id).ok()?)));
        Self(Vec::from_iter(own.map(|(id, material)| {
            (material.density.clamp(1e-6, 1e9), settings.surface(id, material, settings.debris_layers))
        })))
    }
}

/// A part for each material, measured from `origin` of the piece's grid.
pub(super) fn of<const N: usize>(
    piece: &PieceCells<N>,
    origin: Vector<N>,
    makeup: &Makeup,
    cell_size: f64,
) -> Vec<BodyPart<N>> {
    let parts = piece.tally.iter().zip(&makeup.0).map(|((material, _), &(density, surface))| {
        let filter = MaterialFilter::only([material]);
        let windows = piece.footprint.regions().map(|region| Window::of(&piece.grid, region, &filter));
        let boxes = windows.flat_map(Window::into_boxes).map(|cells| {
            let size = Vector(cells.size()).as_f64();
            let center = Vector(cells.min).as_f64() - origin + size * 0.5;
            let in_world_units = |cells: Vector<N>| cells.map(|part| (part * cell_size) as f32).into();
            BodyBox { center: in_world_units(center), size: in_world_units(size) }
        });
        BodyPart { boxes: boxes.collect(), density, surface }
    });
    parts.collect()
}
