//! The `[light]` table.

use landslip::light::{Daylight, LampId, LightMap};
use landslip::{ChunkPos, Terrain};

use super::values::{Table, Value};
use crate::error::Result;

/// How a scene's pictures are lit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneLight<const N: usize> {
    /// The light of the scene's hour.
    pub daylight: Daylight,
    /// A map that has the scene's settings and lamps, and has yet to be updated.
    pub map: LightMap<N>,
}

pub(super) fn read<const N: usize>(light: Value, terrain: &Terrain<N>) -> Result<SceneLight<N>> {
    let table = light.table()?.with_keys(&["hour", "ambient", "reach", "depth", "lamp"])?;
    let mut daylight =
        table.optional("hour", |hour| hour.blame(Daylight::at_hour(hour.number()?)))?.unwrap_or_default();
    if let Some(ambient) = table.optional("ambient", Value::color)? {
        daylight.ambient = ambient.map(|part| f32::from(part) / 255.0);
    }

    let mut map = LightMap::default();
    map.settings.reach = table.optional("reach", Value::number)?;
    map.settings.depth = table.optional("depth", Value::number)?;
    // A terrain of one chunk has the settings checked without lighting the scene's.
    let mut sample = Terrain::bounded([ChunkPos::<N>::EDGE; N])?;
    sample.configure(|settings| settings.smooth_steps = terrain.settings().smooth_steps)?;
    map.clone().update(&sample).map_err(|cause| table.error(cause))?;

    let lamp = |lamp: Table| {
        let lamp = lamp.with_keys(&["at", "color"])?;
        let at = lamp.need("at")?;
        Ok((
            at.blame(terrain.world_to_cell(at.point::<N>()?))?,
            lamp.optional("color", Value::color)?.unwrap_or([255; 3]),
        ))
    };
    for (id, (cell, color)) in (0..).zip(table.each("lamp", lamp)?) {
        map.set_lamp(LampId(id), cell, color);
    }
    Ok(SceneLight { daylight, map })
}
