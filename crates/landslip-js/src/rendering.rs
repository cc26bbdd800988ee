//! Pictures, outlines and meshes.

use landslip::draw::{CellMesh, Meshing, Outline, Outlining, Picture, Triangles};
use landslip::light::{Daylight, LightMap};
use landslip::{ChunkPos, DebrisId, MaterialFilter, Materials, Terrain2, Terrain3};
use serde::Deserialize;
use wasm_bindgen::JsValue;

use crate::Result;
use crate::arguments::{Call, Cells, Filter, Point};
use crate::handles::{self, Handle, hold};
use crate::output::{ToJs, list, object, typed};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct DrawOptions {
    only: Option<Filter>,
    tolerance: Option<f64>,
    occlusion: Option<bool>,
    noise: bool,
    light: Option<Handle>,
    hour: Option<f64>,
}

impl DrawOptions {
    fn meshing(&self, materials: &Materials) -> Result<Meshing> {
        let mut meshing = Meshing::only(Filter::or(self.only.as_ref(), MaterialFilter::ALL, materials)?);
        (meshing.occlusion, meshing.noise) = (self.occlusion.unwrap_or(meshing.occlusion), self.noise);
        Ok(meshing)
    }

    fn outlining(&self, materials: &Materials) -> Result<Outlining> {
        let mut outlining = Outlining::default();
        outlining.materials = Filter::or(self.only.as_ref(), outlining.materials, materials)?;
        outlining.tolerance = self.tolerance;
        Ok(outlining)
    }
}

impl ToJs for Picture {
    fn to_js(&self, materials: &Materials) -> JsValue {
        let [width, height] = self.region.size();
        object!(materials; region: self.region, width: width, height: height, data: typed!(Uint8ClampedArray, self.rgba))
    }
}

impl ToJs for Outline {
    fn to_js(&self, materials: &Materials) -> JsValue {
        let ring = |points: &Vec<[f32; 2]>| typed!(Float32Array, points.as_flattened());
        let polygons = self
            .polygons
            .iter()
            .map(|it| object!(materials; outer: ring(&it.outer), holes: list(it.holes.iter().map(ring))));
        object!(materials; origin: self.origin, polygons: list(polygons))
    }
}

impl ToJs for Triangles {
    fn to_js(&self, materials: &Materials) -> JsValue {
        if self.indices.is_empty() {
            return JsValue::NULL;
        }
        let light: Vec<_> = self.light.iter().flat_map(|light| light.to_bytes()).collect();
        object!(materials;
            positions: typed!(Float32Array, self.positions.as_flattened()), normals: typed!(Float32Array, self.normals.as_flattened()),
            colors: typed!(Uint8Array, self.colors.as_flattened()), openness: typed!(Float32Array, self.openness),
            light: typed!(Uint8Array, light), indices: typed!(Uint32Array, self.indices),
        )
    }
}

impl ToJs for CellMesh {
    fn to_js(&self, materials: &Materials) -> JsValue {
        object!(materials; origin: self.origin, opaque: self.opaque, glow: self.glow, water: self.water, glass: self.glass)
    }
}

/// Single cells to draw: the center of each in the world, and its color.
pub fn dots<const N: usize>(all: impl Iterator<Item = ([f64; N], [u8; 4])>, materials: &Materials) -> JsValue {
    let (positions, colors): (Vec<_>, Vec<_>) = all.unzip();
    object!(materials;
        count: positions.len(), positions: typed!(Float64Array, positions.as_flattened()),
        colors: typed!(Uint8Array, colors.as_flattened()),
    )
}

pub fn call_2d(terrain: &Terrain2, call: &Call) -> Result {
    let materials = terrain.materials();
    let drawn: &dyn ToJs = match call.method {
        "watchChunks" => {
            let (options,): (DrawOptions,) = call.read()?;
            &hold(terrain.redraw_queue().only(options.meshing(materials)?.materials))
        }
        "paint" => {
            let (region, options): (Cells, DrawOptions) = call.read()?;
            let mut picture = terrain.paint_only(region.get()?, options.meshing(materials)?.materials)?;
            if let Some(light) = options.light {
                let daylight = Daylight::at_hour(options.hour.unwrap_or(12.0))?;
                handles::get::<LightMap<2>>(light)?.borrow().illuminate(&mut picture, daylight)?;
            }
            &{ picture }
        }
        "paintLight" => {
            let (light, region, hour): (Handle, Cells, f64) = call.read()?;
            &handles::get::<LightMap<2>>(light)?.borrow().paint(region.get()?, Daylight::at_hour(hour)?)?
        }
        "paintPiece" => {
            let Some(piece) = terrain.debris(call.read::<(DebrisId,)>()?.0) else { return Ok(JsValue::NULL) };
            &object!(materials; picture: piece.paint()?, pivot: piece.pivot_in_cells())
        }
        "cellsBehindPieces" => {
            let cells = terrain.cells_behind_pieces().into_iter();
            &dots(cells.map(|(cell, it)| (terrain.cell_center(cell), terrain.cell_look(cell, it).rgba)), materials)
        }
        "outline" => {
            let (region, options): (Cells, DrawOptions) = call.read()?;
            &terrain.outline(region.get()?, options.outlining(materials)?)?
        }
        "outlinePiece" => {
            let (id, options): (DebrisId, DrawOptions) = call.read()?;
            let outlining = options.outlining(materials)?;
            &terrain.debris(id).map(|piece| piece.outline(outlining)).transpose()?
        }
        _ => return call.unknown(),
    };
    Ok(drawn.to_js(materials))
}

pub fn call_3d(terrain: &Terrain3, call: &Call) -> Result {
    let materials = terrain.materials();
    let drawn: &dyn ToJs = match call.method {
        "watchChunks" => &hold(terrain.mesh_queue(call.read::<(DrawOptions,)>()?.0.meshing(materials)?)),
        "mesh" => {
            let (chunk, options): (Point, DrawOptions) = call.read()?;
            let (chunk, meshing) = (ChunkPos(chunk.cell()?), options.meshing(materials)?);
            &match options.light {
                Some(light) => handles::get::<LightMap<3>>(light)?.borrow().mesh(terrain, chunk, meshing),
                None => terrain.mesh(chunk, meshing),
            }
        }
        "meshPiece" => {
            let (id, options): (DebrisId, DrawOptions) = call.read()?;
            let meshing = options.meshing(materials)?;
            &terrain.debris(id).map(|piece| piece.mesh(meshing))
        }
        _ => return call.unknown(),
    };
    Ok(drawn.to_js(materials))
}
