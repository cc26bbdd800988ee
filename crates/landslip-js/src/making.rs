//! New terrains.

use landslip::generate::{Archipelago, Relief};
use landslip::save::{Opener, SaveInfo};
use landslip::{Materials, Terrain};
use serde::Deserialize;

use crate::Result;
use crate::arguments::{Call, Point};
use crate::dimension::Particulars;
use crate::handles::hold;
use crate::output::object;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WorldOptions {
    seed: u64,
    scale: Option<u32>,
    relief: Land,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Land {
    #[default]
    Varied,
    Sine,
}

pub fn call<const N: usize>(call: &Call) -> Result
where
    Terrain<N>: Particulars<N>,
{
    let mut materials = Materials::default();
    let terrain = match call.method {
        "bounded" => Terrain::<N>::bounded(call.read::<(Point,)>()?.0.cell::<N>()?)?,
        "infinite" => {
            let (WorldOptions { seed, scale, relief },) = call.read()?;
            let relief = if let Land::Sine = relief { Relief::SineHills } else { Relief::Varied };
            Terrain::infinite(Archipelago::default().with_scale(scale.unwrap_or(1))?.with_relief(relief), seed)?
        }
        "fromImage" | "fromVox" => Terrain::from_grid(&Terrain::<N>::map(call, &mut materials)?, materials)?,
        "dimensionsOf" => return Ok(SaveInfo::from_bytes(call.bytes)?.dimensions.into()),
        "fromBytes" => {
            let opened = Opener::<N>::new().open(call.bytes)?;
            return Ok(object!(&materials; handle: hold(opened.terrain), damaged: opened.damaged));
        }
        "parseScene" => {
            let (text, name): (String, String) = call.read()?;
            let mut scene = Terrain::<N>::scene(&text, name.as_ref())?;
            // JavaScript holds the terrain by itself, and lends it to the scene for each tick.
            let (terrain, ticks) = (std::mem::replace(&mut scene.terrain, Terrain::bounded([1; N])?), scene.ticks);
            return Ok(object!(&materials; handle: hold(terrain), ticks: ticks, scene: hold(scene)));
        }
        _ => return call.unknown(),
    };
    Ok(hold(terrain).into())
}
