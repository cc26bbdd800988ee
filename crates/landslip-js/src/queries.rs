//! Asking about cells.

use landslip::{Hit, MaterialFilter, Materials, Scope, Terrain};
use landslip_io::hex_color;
use serde::Deserialize;
use wasm_bindgen::JsValue;

use crate::Result;
use crate::arguments::{Call, Cells, Filter, Point};
use crate::dimension::Particulars;
use crate::output::{ToJs, object, typed};
use crate::shapes::ShapeOptions;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct QueryOptions {
    only: Option<Filter>,
    moving_pieces: bool,
    unloaded: bool,
    max_distance: Option<f64>,
}

impl QueryOptions {
    fn filter(&self, materials: &Materials) -> Result<MaterialFilter> {
        Filter::or(self.only.as_ref(), MaterialFilter::SOLID, materials)
    }

    fn scope(&self, materials: &Materials) -> Result<Scope> {
        let filter = self.filter(materials)?;
        let scope = if self.moving_pieces { filter.and_debris() } else { filter.into() };
        Ok(if self.unloaded { scope.and_unloaded() } else { scope })
    }
}

impl<const N: usize> ToJs for Hit<N> {
    fn to_js(&self, materials: &Materials) -> JsValue {
        object!(materials;
            cell: self.cell, point: self.point, normal: self.normal, material: self.material, distance: self.distance,
            piece: self.debris, loaded: self.loaded,
        )
    }
}

pub fn call<const N: usize>(terrain: &Terrain<N>, call: &Call) -> Result
where
    Terrain<N>: Particulars<N>,
{
    let materials = terrain.materials();
    let point = || call.read::<(Point,)>()?.0.get::<N>();
    let shape = || call.read::<(ShapeOptions,)>()?.0.get::<N>();
    let region = || call.read::<(Cells,)>()?.0.get::<N>();
    let answer: &dyn ToJs = match call.method {
        "materialAt" => &terrain.material_at(point()?)?,
        "liquidSurface" => &terrain.liquid_surface(point()?)?,
        "flowVelocity" => &terrain.flow_velocity(point()?)?,
        "tally" => &terrain.tally(shape()?)?,
        "submergedShare" => &terrain.submerged_share(shape()?)?,
        "isLoaded" => &terrain.is_loaded(region()?),
        "cell" => {
            let cell = terrain.cell(call.read::<(Point,)>()?.0.cell::<N>()?);
            let damage = f64::from(cell.damage) / 65_536.0;
            &object!(materials; material: cell.material, color: cell.color.map(hex_color), tag: cell.tag, damage: damage)
        }
        "readCells" => {
            let region = call.read::<(Cells,)>()?.0.listed()?;
            let cells = terrain.copy_cells(region)?.read(region)?;
            &typed!(Uint16Array, cells.iter().map(|cell| cell.material.to_bits()).collect::<Vec<_>>())
        }
        "castRay" => {
            let (origin, direction, options): (Point, Point, QueryOptions) = call.read()?;
            let reach = options.max_distance.unwrap_or(f64::INFINITY);
            &terrain.cast_ray(origin.get::<N>()?, direction.get::<N>()?, reach, options.scope(materials)?)?
        }
        "sweepBall" => {
            let (center, radius, motion, options): (Point, f64, Point, QueryOptions) = call.read()?;
            &terrain.sweep_ball(center.get::<N>()?, radius, motion.get::<N>()?, options.scope(materials)?)?
        }
        "sweepBox" => {
            let (center, size, motion, options): (Point, Point, Point, QueryOptions) = call.read()?;
            &terrain.sweep_cuboid(
                center.get::<N>()?,
                size.get::<N>()?,
                motion.get::<N>()?,
                options.scope(materials)?,
            )?
        }
        "overlaps" | "piecesOverlapping" => {
            let (shape, options): (ShapeOptions, QueryOptions) = call.read()?;
            if call.method == "overlaps" {
                &terrain.overlaps(shape.get::<N>()?, options.scope(materials)?)?
            } else {
                &terrain.debris_overlapping(shape.get::<N>()?, options.filter(materials)?)?
            }
        }
        "normalAt" => {
            let (point, radius, options): (Point, f64, QueryOptions) = call.read()?;
            &terrain.normal_at(point.get::<N>()?, radius, options.filter(materials)?)?
        }
        "ledger" => {
            let it = terrain.ledger();
            &object!(materials;
                start: it.start, added: it.added, removed: it.removed, loaded: it.loaded, unloaded: it.unloaded,
                terrain: it.terrain, pieces: it.debris, particles: it.particles, isBalanced: it.is_balanced(),
            )
        }
        _ => return call.unknown(),
    };
    Ok(answer.to_js(materials))
}
