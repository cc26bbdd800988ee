//! `landslip inspect`.

use landslip_scene::Result;
use landslip_scene::map::{AnyMap, Map};
use serde_json::{Value, json};

use super::{MapFile, print};

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    map: MapFile,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Options {
    pub fn run(&self) -> Result<()> {
        match self.map.read()? {
            AnyMap::Flat(map) => self.describe(&map),
            AnyMap::Deep(map) => self.describe(&map),
        }
    }

    fn describe<const N: usize>(&self, map: &Map<N>) -> Result<()> {
        let facts = facts(map);
        if self.json {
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
        Ok(())
    }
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
