//! `[material.NAME]`.

use landslip::{Fracture, MaterialDef, Materials, Phase, Rubble, Tile};
use landslip_io::{Image, read_with};

use super::values::{Table, Value};
use crate::error::Result;

const KEYS: &[&str] = &[
    "color",
    "texture",
    "noise",
    "opacity",
    "glow",
    "phase",
    "density",
    "hardness",
    "destructible",
    "anchor",
    "fracture",
    "rubble",
];
const PHASES: &[(&str, Phase)] =
    &[("solid", Phase::Solid), ("powder", Phase::Powder), ("liquid", Phase::Liquid), ("gas", Phase::Gas)];

pub(super) fn read(top: &Table) -> Result<Materials> {
    let mut materials = Materials::default();
    let Some(all) = top.optional("material", Value::table)? else { return Ok(materials) };
    // Every name is known first, so that rubble may be of a material further down.
    for entry in all.values() {
        if materials.id(entry.key).is_err() {
            entry.blame(materials.define(MaterialDef::new(entry.key, [160; 3])))?;
        }
    }
    for entry in all.values() {
        let mut material = materials.get(materials.id(entry.key)?)?.clone();
        let mut values: Vec<_> = entry.table()?.with_keys(KEYS)?.values().collect();
        // Whether it may be an anchor depends on its phase.
        values.sort_by_key(|value| value.key == "anchor" && value.flag().unwrap_or(true));
        for value in values {
            set(&mut material, value, &materials)?;
            value.blame(materials.define(material.clone()))?;
        }
    }
    Ok(materials)
}

fn set(material: &mut MaterialDef, value: Value, materials: &Materials) -> Result<()> {
    match value.key {
        "color" => material.color = value.color()?,
        "texture" => material.texture = Some(texture(value)?),
        "noise" => material.noise = value.number()? as f32,
        "opacity" => material.opacity = value.number()? as f32,
        "glow" => material.glow = value.number()? as f32,
        "phase" => {
            material.phase = value.choice(PHASES)?;
            material.anchor &= material.phase == Phase::Solid;
        }
        "density" => material.density = value.number()?,
        "hardness" => material.hardness = value.number()?,
        "destructible" => material.destructible = value.flag()?,
        "anchor" => material.anchor = value.flag()?,
        "fracture" => material.fracture = fracture(value)?,
        _ if value.text()? == "none" => material.rubble = Rubble::None,
        _ => material.rubble = Rubble::Other(value.material(materials)?),
    }
    Ok(())
}

fn texture(value: Value) -> Result<Tile> {
    let image = value.blame(read_with(value.path()?, Image::decode))?;
    let pixels: Vec<_> = image.rgba.as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
    value.blame(Tile::new(image.size, pixels))
}

fn fracture(value: Value) -> Result<Fracture> {
    let wrong = || value.expected("\"whole\", { chunks = edge } or { shards = count }");
    if !value.is_table() {
        return value.choice(&[("whole", Fracture::Whole)]).map_err(|_| wrong());
    }
    match value.table()?.with_keys(&["chunks", "shards"])?.values().collect::<Vec<_>>()[..] {
        [edge] if edge.key == "chunks" => Ok(Fracture::Chunks(edge.not_negative()?.round() as u32)),
        [count] => Ok(Fracture::Shards(count.whole(1..=256)?)),
        _ => Err(wrong()),
    }
}
