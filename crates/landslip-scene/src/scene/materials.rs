//! `[material.NAME]` and `[[reaction]]`.

use landslip::{Form, Fracture, MaterialDef, Materials, Phase, Reaction, Rubble, Strength, Texture, Transition};
use landslip_io::{RgbaImage, read_with};

use super::values::{Table, Value};
use crate::error::Result;

const KEYS: &[&str] = &[
    "standard",
    "color",
    "letter",
    "texture",
    "noise",
    "opacity",
    "glow",
    "phase",
    "form",
    "density",
    "hardness",
    "strength",
    "friction",
    "restitution",
    "destructible",
    "anchor",
    "fracture",
    "rubble",
    "viscosity",
    "decay",
    "hardening",
];
const PHASES: &[(&str, Phase)] =
    &[("solid", Phase::Solid), ("powder", Phase::Powder), ("liquid", Phase::Liquid), ("gas", Phase::Gas)];
const FORMS: &[(&str, Form)] =
    &[("wall", Form::Wall), ("fixture", Form::Fixture), ("platform", Form::Platform), ("ladder", Form::Ladder)];

pub(super) fn read(top: &Table, mut materials: Materials) -> Result<Materials> {
    if let Some(all) = top.get("material") {
        define_all(all.table()?, &mut materials)?;
    }
    top.each("reaction", |reaction| {
        let reaction = reaction.with_keys(&["between", "into", "chance", "needs_air", "blast"])?;
        let pair = |key| {
            let names = reaction.need(key)?;
            names.list(|name| name.material(&materials))?.try_into().map_err(|_| names.expected("two materials"))
        };
        let chance = reaction.optional("chance", Value::number)?.unwrap_or(1.0);
        let mut defined = Reaction::new(pair("between")?, pair("into")?, chance);
        defined.needs_air = reaction.optional("needs_air", Value::flag)?.unwrap_or(false);
        defined.blast = reaction.optional("blast", Value::number)?.unwrap_or(0.0);
        materials.define_reaction(defined).map_err(|cause| reaction.error(cause))
    })?;
    Ok(materials)
}

fn define_all(all: Table, materials: &mut Materials) -> Result<()> {
    // Every name is known first, so that a material may name another that is further down.
    for entry in all.values() {
        declare(entry, materials)?;
    }
    for entry in all.values() {
        let mut material = materials.get(materials.id(entry.key)?)?.clone();
        let mut values: Vec<_> = entry.table()?.with_keys(KEYS)?.values().filter(|it| it.key != "standard").collect();
        // The phase is set first, as it decides whether a material may be an anchor, or harden.
        values.sort_by_key(|value| value.key != "phase");
        for value in values {
            set(&mut material, value, materials)?;
            value.blame(materials.define(material.clone()))?;
        }
    }
    Ok(())
}

/// Adds the material that an entry names, unless the entry changes one that is there.
fn declare(entry: Value, materials: &mut Materials) -> Result<()> {
    let new = MaterialDef::new(entry.decoded(entry.key)?, [160; 3]);
    let standard = entry.table()?.get("standard");
    let wants_standard = standard.map(Value::flag).transpose()?;
    if wants_standard != Some(true) && materials.replaced_by(&new).is_none() {
        entry.blame(materials.define(new))?;
    }
    let is_standard = entry.blame(materials.id(entry.key))?.is_standard();
    match standard {
        Some(key) if wants_standard != Some(is_standard) => {
            let what = if is_standard { "always the standard material" } else { "not a standard material here" };
            Err(key.error(format!("`{}` is {what}", entry.key)))
        }
        _ => Ok(()),
    }
}

fn set(material: &mut MaterialDef, value: Value, materials: &Materials) -> Result<()> {
    match value.key {
        "color" => material.color = value.color()?,
        "letter" => material.letter = Some(value.text()?.parse().map_err(|_| value.expected("one letter"))?),
        "texture" => material.texture = Some(texture(value)?),
        "noise" => material.noise = value.number()? as f32,
        "opacity" => material.opacity = value.number()? as f32,
        "glow" => material.glow = value.number()? as f32,
        "phase" => {
            material.phase = value.choice(PHASES)?;
            material.anchor &= material.phase == Phase::Solid;
        }
        "form" => material.form = value.choice(FORMS)?,
        "density" => material.density = value.number()?,
        "viscosity" => material.viscosity = value.number()?,
        "decay" => material.decay = transition(value, materials)?,
        "hardening" => material.hardening = transition(value, materials)?,
        "hardness" => material.hardness = value.number()?,
        "strength" => material.strength = strength(value, material.strength)?,
        "friction" => material.friction = value.number()?,
        "restitution" => material.restitution = value.number()?,
        "destructible" => material.destructible = value.flag()?,
        "anchor" => material.anchor = value.flag()?,
        "fracture" => material.fracture = fracture(value)?,
        _ if value.text()? == "none" => material.rubble = Rubble::None,
        _ => material.rubble = Rubble::Other(value.material(materials)?),
    }
    Ok(())
}

/// Either length may be left as it is.
fn strength(value: Value, old: Strength) -> Result<Strength> {
    let table = value.table()?.with_keys(&["tension", "compression"])?;
    Ok(Strength {
        tension: table.optional("tension", Value::number)?.unwrap_or(old.tension),
        compression: table.optional("compression", Value::number)?.unwrap_or(old.compression),
    })
}

fn transition(value: Value, materials: &Materials) -> Result<Option<Transition>> {
    if !value.is_table() {
        return value
            .choice(&[("none", None)])
            .map_err(|_| value.expected("\"none\" or { into = material, seconds = time }"));
    }
    let table = value.table()?.with_keys(&["into", "seconds"])?;
    Ok(Some(Transition::new(table.need("into")?.material(materials)?, table.need("seconds")?.number()?)))
}

fn texture(value: Value) -> Result<Texture> {
    let image = value.blame(read_with(value.path()?, RgbaImage::from_png))?;
    let pixels: Vec<_> = image.rgba.as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
    value.blame(Texture::new(image.size, pixels))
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
