//! `landslip inspect`.

use landslip_io::{Background, MapColors, Swatch, hex_color};
use landslip_scene::Result;
use landslip_scene::map::{self, AnyMap, Map};
use serde_json::{Value, json};

use super::map_file::MapFile;
use super::print::print;

/// The most colors of an image that are listed. A .vox has all of its palette entries listed.
const MOST_COLORS: usize = 16;

#[derive(clap::Args)]
pub(super) struct InspectOptions {
    #[command(flatten)]
    map: MapFile,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl InspectOptions {
    pub fn run(mut self) -> Result<()> {
        let colors = if self.map.heightmap.is_none() { map::colors(&self.map.file)? } else { None };
        // An image with no air is described as it is, where the other commands ask what its background is.
        if colors.as_ref().is_some_and(MapColors::is_opaque_image) && !self.map.air.is_given() {
            self.map.air.background = Some(Background::None);
        }
        let swatches = colors.as_ref().map(MapColors::swatches);
        match self.map.read()? {
            AnyMap::Dim2(map) => self.describe(&map, swatches.map(|all| &all[..all.len().min(MOST_COLORS)])),
            AnyMap::Dim3(map) => self.describe(&map, swatches),
        }
    }

    fn describe<const N: usize>(&self, map: &Map<N>, swatches: Option<&[Swatch]>) -> Result<()> {
        let mut facts = facts(map);
        if self.json {
            if let Some(swatches) = swatches {
                facts.push(("colors", swatches.iter().map(swatch_as_json).collect()));
            }
            return print(Value::from_iter(facts));
        }
        for (name, value) in facts {
            match value {
                Value::String(text) => print(format!("{name:10} {text}"))?,
                Value::Array(size) if name == "size" => {
                    print(format!("{name:10} {}", Vec::from_iter(size.iter().map(Value::to_string)).join("x")))?
                }
                other => print(format!("{name:10} {other}"))?,
            }
        }
        for (id, cells) in map.terrain.grid().tally().iter() {
            print(format!("material   {}: {cells}", map.terrain.materials().get(id)?.name))?;
        }
        for Swatch { color, index, count, .. } in swatches.unwrap_or_default() {
            match index {
                Some(index) => print(format!("palette    {index} {}: {count}", hex_color(*color)))?,
                None => print(format!("color      {}: {count}", hex_color(*color)))?,
            }
        }
        Ok(())
    }
}

fn swatch_as_json(swatch: &Swatch) -> Value {
    let mut object = json!({ "color": hex_color(swatch.color), "count": swatch.count });
    if let Some(index) = swatch.index {
        object["index"] = index.into();
    }
    object
}

fn facts<const N: usize>(map: &Map<N>) -> Vec<(&'static str, Value)> {
    let terrain = &map.terrain;
    let mut facts = match terrain.generator() {
        Some(generator) => vec![
            ("generator", json!(generator.name)),
            ("version", json!(generator.version)),
            ("dimensions", json!(N)),
            ("seed", json!(terrain.world_seed())),
            ("loaded", json!(terrain.loaded_chunks().len())),
        ],
        None => {
            let survey = terrain.survey();
            vec![
                ("size", json!(&terrain.region().size()[..])),
                ("solid", json!(survey.solid_cells)),
                ("components", json!(survey.pieces)),
                ("floating", json!(survey.floating_cells)),
            ]
        }
    };
    if map.game_data.is_some() {
        facts
            .extend([("tick", json!(terrain.tick_count())), ("hash", json!(format!("{:016x}", terrain.state_hash())))]);
    }
    if !map.damaged.is_empty() {
        facts.push(("damaged", map.damaged.iter().map(|chunk| json!(&chunk.0[..])).collect()));
    }
    facts
}
