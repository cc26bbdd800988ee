//! Characters, and the ground that they walk on.

use landslip::character::{Character, CharacterSettings, DebrisHit, Intent, Stepped};
use landslip::ground::{Column, GroundHit, GroundSurface};
use landslip::{CharacterId, Materials, Terrain};
use serde::Deserialize;
use wasm_bindgen::JsValue;

use crate::Result;
use crate::arguments::{Call, Options, Point, Variant, patched, shown};
use crate::dimension::{Ground, Particulars};
use crate::handles::{self, Handle, hold};
use crate::output::{ToJs, json, object, variant};

const FILTER: &str = "blockers";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct IntentOptions {
    velocity: Option<Point>,
    jump: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct GroundOptions {
    material: Option<String>,
    x: f64,
    z: f64,
    spacing: Option<f64>,
    columns: usize,
    width: f64,
    banks: Vec<f64>,
}

impl<const N: usize> ToJs for GroundHit<N> {
    fn to_js(&self, materials: &Materials) -> JsValue {
        object!(materials; height: self.height, normal: self.normal, material: self.material, surface: self.surface)
    }
}

impl<const N: usize> ToJs for DebrisHit<N> {
    fn to_js(&self, materials: &Materials) -> JsValue {
        object!(materials; piece: self.debris, velocity: self.velocity, mass: self.mass)
    }
}

impl<const N: usize> ToJs for Stepped<N> {
    fn to_js(&self, materials: &Materials) -> JsValue {
        object!(materials;
            jumped: self.jumped, landed: self.landed, fell: self.fell, blocked: self.blocked, cramped: self.cramped,
            pushed: self.pushed, liquid: self.liquid, hits: self.hits,
        )
    }
}

pub fn call<const N: usize>(terrain: &mut Terrain<N>, call: &Call) -> Result
where
    Terrain<N>: Particulars<N>,
{
    let materials = terrain.materials();
    let only_character = || handles::get::<Character<N>>(call.read::<(Handle,)>()?.0);
    let material_of = |options: &GroundOptions| materials.id(options.material.as_deref().unwrap_or("stone"));
    let outcome: &dyn ToJs = match call.method {
        "createCharacter" => {
            let (position, preset, changes): (Point, Option<Variant>, Options) = call.read()?;
            let preset = preset.map_or(Ok(terrain.default_preset()), |preset| preset.get())?;
            let settings = serde_json::to_value(CharacterSettings::for_terrain(terrain, preset))?;
            &hold(Character::<N>::new(position.get::<N>()?, patched(settings, changes, FILTER, materials)?)?)
        }
        "configure" => {
            let (character, changes): (Handle, Options) = call.read()?;
            let character = handles::get::<Character<N>>(character)?;
            let character = &mut *character.borrow_mut();
            let settings = patched(serde_json::to_value(&character.settings)?, changes, FILTER, materials)?;
            // A character checks its settings only when it is made, or steps.
            character.settings = Character::<N>::new(character.position(), settings)?.settings;
            &()
        }
        "settings" => &json(&shown(serde_json::to_value(&only_character()?.borrow().settings)?, FILTER))?,
        "state" => {
            let character = only_character()?;
            let it = character.borrow();
            &object!(materials;
                position: it.position(), velocity: it.velocity(), bounds: it.bounds(), footing: variant(&it.footing()),
                floor: it.floor(),
            )
        }
        "setPosition" | "setVelocity" => {
            let (character, vector): (Handle, Point) = call.read()?;
            let (character, vector) = (handles::get::<Character<N>>(character)?, vector.get::<N>()?);
            let character = &mut *character.borrow_mut();
            &if call.method == "setPosition" {
                character.set_position(vector)?
            } else {
                character.set_velocity(vector)?
            }
        }
        "step" => {
            let (handle, id, intent, seconds, others): (Handle, u64, IntentOptions, f64, Vec<Handle>) = call.read()?;
            let character = handles::get::<Character<N>>(handle)?;
            let character = &mut *character.borrow_mut();
            let intent = Intent::walk(intent.velocity.map_or(Ok([0.0; N]), |it| it.get())?).with_jump(intent.jump);
            let stepped = on_ground(terrain, &others, |ground| character.step(ground, intent, seconds))??;
            character.act_on(terrain, 0, CharacterId(id), &stepped)?;
            &{ stepped }
        }
        "sampleGround" => {
            let ([x, z], near, band, others): ([f64; 2], Option<f64>, Option<[f64; 2]>, Vec<Handle>) = call.read()?;
            &on_ground(terrain, &others, |ground| match band {
                Some([low, high]) => ground.sample_band(Column::from((x, z)), low..high),
                None => ground.sample(Column::from((x, z)), near),
            })?
        }
        "createHeightfield" => {
            let (it,): (GroundOptions,) = call.read()?;
            let heights = call.bytes.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();
            &hold(Terrain::<N>::heightfield(
                material_of(&it)?,
                [it.x, it.z],
                it.spacing.unwrap_or(1.0),
                it.columns,
                heights,
            )?)
        }
        "createRibbon" => {
            let (points, it): (Vec<Point>, GroundOptions) = call.read()?;
            &hold(Terrain::<N>::ribbon(material_of(&it)?, &points, it.width, &it.banks)?)
        }
        _ => return call.unknown(),
    };
    Ok(outcome.to_js(terrain.materials()))
}

/// Runs some work on the union of a terrain and other surfaces.
fn on_ground<const N: usize, T>(
    terrain: &Terrain<N>,
    others: &[Handle],
    work: impl FnOnce(&[&dyn GroundSurface<N>]) -> T,
) -> Result<T> {
    let others = others.iter().map(|&handle| handles::get::<Ground<N>>(handle)).collect::<Result<Vec<_>>>()?;
    let others: Vec<_> = others.iter().map(|other| other.borrow()).collect();
    let mut all: Vec<&dyn GroundSurface<N>> = vec![terrain];
    all.extend(others.iter().map(|other| &***other));
    Ok(work(&all))
}
