//! Settings, materials, anchors and viewers.

use landslip::growth::Growth;
use landslip::{
    Anchors, Fracture, MaterialDef, Materials, Reaction, Rubble, Settings, Terrain, Transition, ViewerId, WeightId,
};
use landslip_io::hex_color;
use serde::Deserialize;
use wasm_bindgen::JsValue;

use crate::Result;
use crate::arguments::{Call, Cells, Color, Options, Point, Variant, patched, shown};
use crate::output::{ToJs, json, list, object, variant};

const FILTER: &str = "debrisBlockers";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct MaterialOptions {
    phase: Option<Variant>,
    form: Option<Variant>,
    color: Option<Color>,
    noise: Option<f32>,
    opacity: Option<f32>,
    glow: Option<f32>,
    density: Option<f64>,
    hardness: Option<f64>,
    tension: Option<f64>,
    compression: Option<f64>,
    friction: Option<f64>,
    restitution: Option<f64>,
    viscosity: Option<f64>,
    destructible: Option<bool>,
    anchor: Option<bool>,
    fracture: Option<FractureOptions>,
    rubble: Option<String>,
    decay: Option<TransitionOptions>,
    hardening: Option<TransitionOptions>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum FractureOptions {
    Whole,
    Chunks(u32),
    Shards(u32),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TransitionOptions {
    into: String,
    seconds: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ReactionOptions {
    between: [String; 2],
    into: [String; 2],
    chance: Option<f64>,
    needs_air: Option<bool>,
    blast: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct AnchorOptions {
    floor: Option<bool>,
    materials: Option<bool>,
    regions: Vec<Cells>,
}

pub fn call<const N: usize>(terrain: &mut Terrain<N>, call: &Call) -> Result {
    let materials = terrain.materials();
    match call.method {
        "settings" => return json(&shown(serde_json::to_value(terrain.settings())?, FILTER)),
        "materials" => return Ok(describe(materials)),
        "region" => return Ok(terrain.generator().is_none().then(|| terrain.region()).to_js(materials)),
        "placement" => return Ok(object!(materials; origin: terrain.origin(), cellSize: terrain.cell_size())),
        "configure" => {
            let (changes,): (Options,) = call.read()?;
            let new: Settings = patched(serde_json::to_value(terrain.settings())?, changes, FILTER, materials)?;
            terrain.configure(|settings| *settings = new)?;
        }
        "setPreset" => terrain.set_preset(call.read::<(Variant,)>()?.0.get()?)?,
        "setPlacement" => {
            let (origin, cell_size): (Point, f64) = call.read()?;
            terrain.set_placement(origin.get::<N>()?, cell_size)?;
        }
        "addMargin" => terrain.add_margin(call.read::<(u32,)>()?.0)?,
        "markStart" => terrain.mark_start(),
        "defineMaterial" => {
            let (name, options) = call.read()?;
            terrain.define_material(material_of(name, options, materials)?)?;
        }
        "defineReaction" => {
            let (ReactionOptions { between, into, chance, needs_air, blast },) = call.read()?;
            let pair = |[first, second]: [String; 2]| Result::Ok([materials.id(&first)?, materials.id(&second)?]);
            let mut reaction = Reaction::new(pair(between)?, pair(into)?, chance.unwrap_or(1.0));
            (reaction.needs_air, reaction.blast) = (needs_air.unwrap_or(false), blast.unwrap_or(0.0));
            terrain.define_reaction(reaction)?;
        }
        "setAnchors" => {
            let (AnchorOptions { floor, materials, regions },) = call.read()?;
            let mut anchors = Anchors::default();
            anchors.floor = floor.unwrap_or(anchors.floor);
            anchors.materials = materials.unwrap_or(anchors.materials);
            anchors.regions = regions.iter().map(Cells::get).collect::<Result<_>>()?;
            terrain.set_anchors(anchors)?;
        }
        "setGrowth" => {
            let (scale,): (Option<u32>,) = call.read()?;
            terrain.set_growth(scale.map_or(Ok(Growth::default()), Growth::standard)?)?;
        }
        "setViewer" => {
            let (id, center, radius): (u64, Point, f64) = call.read()?;
            terrain.set_viewer(ViewerId(id), center.get::<N>()?, radius)?;
        }
        "removeViewer" => terrain.remove_viewer(ViewerId(call.read::<(u64,)>()?.0)),
        "viewers" => {
            let described = |(id, it): (ViewerId, landslip::Viewer<N>)| object!(materials; id: id.0, center: it.center, radius: it.radius);
            return Ok(list(terrain.viewers().map(described)));
        }
        "loadInView" => terrain.load_in_view(),
        "setWeight" => {
            let (id, point, mass): (u64, Point, f64) = call.read()?;
            terrain.set_weight(WeightId(id), point.get::<N>()?, mass)?;
        }
        "removeWeight" => terrain.remove_weight(WeightId(call.read::<(u64,)>()?.0)),
        _ => return call.unknown(),
    }
    Ok(JsValue::UNDEFINED)
}

fn describe(materials: &Materials) -> JsValue {
    list(materials.iter().map(|(id, it)| {
        object!(materials;
            id: u32::from(id.to_bits()), name: it.name, phase: variant(&it.phase), form: variant(&it.form), color: hex_color(it.color),
            noise: it.noise, opacity: it.opacity, glow: it.glow, density: it.density, hardness: it.hardness,
            tension: it.strength.tension, compression: it.strength.compression, friction: it.friction,
            restitution: it.restitution, viscosity: it.viscosity, destructible: it.destructible, anchor: it.anchor,
        )
    }))
}

/// The material of a name with some changes, or a new gray one with those.
fn material_of(name: String, options: MaterialOptions, materials: &Materials) -> Result<MaterialDef> {
    let known = materials.id(&name).and_then(|id| materials.get(id)).cloned();
    let mut material = known.unwrap_or_else(|_| MaterialDef::new(name, [128; 3]));
    macro_rules! take {
        ($target:expr; $($field:ident),*) => { $($target.$field = options.$field.unwrap_or($target.$field);)* };
    }
    take!(material; noise, opacity, glow, density, hardness, friction, restitution, viscosity, destructible, anchor);
    take!(material.strength; tension, compression);
    material.phase = options.phase.map_or(Ok(material.phase), |phase| phase.get())?;
    material.form = options.form.map_or(Ok(material.form), |form| form.get())?;
    material.color = options.color.map_or(material.color, |color| color.0);
    material.fracture = match options.fracture {
        None => material.fracture,
        Some(FractureOptions::Whole) => Fracture::Whole,
        Some(FractureOptions::Chunks(edge)) => Fracture::Chunks(edge),
        Some(FractureOptions::Shards(count)) => Fracture::Shards(count),
    };
    material.rubble = match options.rubble.as_deref() {
        None => material.rubble,
        Some("none") => Rubble::None,
        Some(name) if name == material.name => Rubble::Same,
        Some(name) => Rubble::Other(materials.id(name)?),
    };
    for (field, given) in [(&mut material.decay, options.decay), (&mut material.hardening, options.hardening)] {
        if let Some(TransitionOptions { into, seconds }) = given {
            *field = Some(Transition::new(materials.id(&into)?, seconds));
        }
    }
    Ok(material)
}
