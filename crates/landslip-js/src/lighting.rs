//! Light maps. What they draw is with the other drawing.

use landslip::Terrain;
use landslip::light::{Daylight, LampId, LightMap, LightSettings};
use serde::Deserialize;

use crate::Result;
use crate::arguments::{Call, Color, Point};
use crate::handles::{self, Handle, hold};
use crate::output::ToJs;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LightOptions {
    reach: Option<f64>,
    depth: Option<f64>,
}

pub fn call<const N: usize>(terrain: &Terrain<N>, call: &Call) -> Result {
    let map = handles::get::<LightMap<N>>;
    let outcome: &dyn ToJs = match call.method {
        "createLightMap" => {
            let ((LightOptions { reach, depth },), mut settings) = (call.read()?, LightSettings::default());
            (settings.reach, settings.depth) = (reach, depth);
            &hold(LightMap::<N>::new(settings))
        }
        "update" => &map(call.read::<(Handle,)>()?.0)?.borrow_mut().update(terrain)?,
        "at" => {
            let (light, cell, hour): (Handle, Point, f64) = call.read()?;
            &map(light)?.borrow().at(cell.cell::<N>()?).under(Daylight::at_hour(hour)?)
        }
        "setLamp" => {
            let (light, id, cell, Color(color)): (Handle, u64, Point, _) = call.read()?;
            &map(light)?.borrow_mut().set_lamp(LampId(id), cell.cell::<N>()?, color)
        }
        "removeLamp" => {
            let (light, id): (Handle, u64) = call.read()?;
            &map(light)?.borrow_mut().remove_lamp(LampId(id))
        }
        _ => return call.unknown(),
    };
    Ok(outcome.to_js(terrain.materials()))
}
