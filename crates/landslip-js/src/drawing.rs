//! Pictures, outlines and meshes, and what has to be drawn again.

use landslip::draw::{CellMesh, Meshing, Outline, Outlining, Picture, RedrawQueue, Triangles};
use landslip::light::{Daylight, LightMap};
use landslip::{
    ChunkPos, DebrisChange, DebrisCursor, DebrisId, MaterialFilter, Materials, StressMap, Terrain, Terrain2, Terrain3,
};
use serde::Deserialize;
use wasm_bindgen::JsValue;

use crate::Result;
use crate::arguments::{Call, Cells, Filter, Point};
use crate::dimension::Particulars;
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
fn dots<const N: usize>(all: impl Iterator<Item = ([f64; N], [u8; 4])>, materials: &Materials) -> JsValue {
    let (positions, colors): (Vec<_>, Vec<_>) = all.unzip();
    object!(materials;
        count: positions.len(), positions: typed!(Float64Array, positions.as_flattened()),
        colors: typed!(Uint8Array, colors.as_flattened()),
    )
}

pub fn call<const N: usize>(terrain: &Terrain<N>, call: &Call) -> Result
where
    Terrain<N>: Particulars<N>,
{
    let materials = terrain.materials();
    match call.method {
        "particles" => Ok(dots(terrain.particles().map(|it| (it.position, it.look.rgba)), materials)),
        "watchPieces" => Ok(hold(terrain.watch_debris()).into()),
        "pieceChanges" => {
            let changes = handles::get::<DebrisCursor<N>>(call.read::<(Handle,)>()?.0)?.borrow_mut().changes(terrain);
            let (mut retired, mut reshaped, mut moved, mut poses) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
            for change in changes {
                match change {
                    DebrisChange::Retired { id, .. } => retired.push(id),
                    DebrisChange::Born { id, pose, .. }
                    | DebrisChange::Changed { id, pose, .. }
                    | DebrisChange::Moved { id, pose, .. } => {
                        reshaped.extend((!matches!(change, DebrisChange::Moved { .. })).then_some(id));
                        moved.push(id.to_bits() as f64);
                        Terrain::<N>::write_pose(&pose, &mut poses);
                    }
                    _ => {}
                }
            }
            Ok(
                object!(materials; retired: retired, reshaped: reshaped, moved: typed!(Float64Array, moved), poses: typed!(Float64Array, poses)),
            )
        }
        "takeChunks" => {
            let (queue, focus, budget): (Handle, Point, Option<usize>) = call.read()?;
            let queue = handles::get::<RedrawQueue<N>>(queue)?;
            let due = queue.borrow_mut().draw(terrain, focus.get::<N>()?, budget.unwrap_or(usize::MAX), |_| ());
            let described = |chunk: ChunkPos<N>, is_empty| object!(materials; chunk: chunk, region: chunk.region(), isEmpty: is_empty);
            Ok(list(due.iter().map(|it| described(it.chunk, it.drawn.is_none()))))
        }
        "createStressMap" => Ok(hold(StressMap::<N>::default()).into()),
        "updateStress" => {
            let (map, region, gradually): (Handle, Cells, bool) = call.read()?;
            let (map, region) = (handles::get::<StressMap<N>>(map)?, region.get()?);
            let map = &mut *map.borrow_mut();
            Ok(if gradually { map.update_gradually(terrain, region) } else { map.update(terrain, region) }.into())
        }
        "stressAt" => {
            let (map, cell): (Handle, Point) = call.read()?;
            Ok(handles::get::<StressMap<N>>(map)?.borrow().at(cell.cell::<N>()?).into())
        }
        "stressedCells" => {
            let (map, least): (Handle, f64) = call.read()?;
            let colored = |(cell, stress): ([i32; N], f64)| {
                let [red, green, blue] = StressMap::<N>::color(stress);
                (terrain.cell_center(cell), [red, green, blue, u8::MAX])
            };
            Ok(dots(handles::get::<StressMap<N>>(map)?.borrow().cells_above(least).map(colored), materials))
        }
        _ => call.unknown(),
    }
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
