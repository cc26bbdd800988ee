//! What the colors of an image or a .vox are made of.

use landslip::{MaterialId, Materials};
use landslip_io::{Background, MaterialTable};
use landslip_scene::map::{BACKGROUNDS, parse_background};
use serde::Deserialize;

use crate::Result;
use crate::arguments::Color;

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
