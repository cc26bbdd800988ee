//! New terrains.

use landslip::generate::{Archipelago, Relief};
use landslip::save::{Opener, SaveInfo};
use landslip::{MaterialId, Materials, Terrain};
use landslip_io::{Background, MaterialTable};
use landslip_scene::map::{BACKGROUNDS, parse_background};
use serde::Deserialize;

use crate::Result;
use crate::arguments::{Call, Color, Point};
use crate::dimension::Particulars;
use crate::handles::hold;
use crate::output::object;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct MapOptions {
    material: Option<String>,
    /// The entries of the objects that the caller gave.
    colors: Vec<(Color, String)>,
    palette: Vec<(u8, String)>,
    background: Option<String>,
    tolerance: Option<u8>,
    keep_colors: Option<bool>,
}

impl MapOptions {
    pub fn table(&self, materials: &Materials) -> Result<MaterialTable> {
        let material = self.material.as_ref().map_or(Ok(MaterialId::STONE), |name| materials.id(name))?;
        let mut table = MaterialTable::new(material).with_map_colors(self.keep_colors.unwrap_or(true));
        for (color, name) in &self.colors {
            table = table.with_color(color.0, materials.id(name)?);
        }
        for (index, name) in &self.palette {
            table = table.with_index(*index, materials.id(name)?);
        }
        if let Some(tolerance) = self.tolerance {
            table = table.with_tolerance(tolerance);
        }
        let background = self.background.as_deref().map_or(Some(Background::Transparent), parse_background);
        Ok(table.with_background(background.ok_or(format!("`background` must be {BACKGROUNDS}"))?))
    }
}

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
